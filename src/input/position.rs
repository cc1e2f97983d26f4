//! Lines and columns, worked out from offsets only when they are needed.

/// A byte offset with its line and column. Both count from 1, the column in characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Position {
    pub offset: u64,
    pub line: u64,
    pub column: u64,
}

impl Position {
    pub const START: Self = Self { offset: 0, line: 1, column: 1 };

    /// The position after this text.
    #[inline]
    pub fn after(self, text: &[u8]) -> Self {
        let offset = self.offset + text.len() as u64;
        let line = self.line + memchr::memchr_iter(b'\n', text).count() as u64;
        let last_line = text.iter().rev().take_while(|&&byte| byte != b'\n');
        let characters = last_line.filter(|&&byte| byte & 0xc0 != 0x80).count() as u64;
        Self { offset, line, column: characters + if line == self.line { self.column } else { 1 } }
    }
}
