//! FlatZinc's words, numbers and signs.

use engine::lang::excerpt;
use engine::{Error, Result};

/// A cursor in a FlatZinc text. After an error, `at` is the error's place.
pub struct Scanner<'t> {
    text: &'t str,
    pub at: usize,
    pub line: u32,
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

impl<'t> Scanner<'t> {
    pub fn new(text: &'t str, line: u32) -> Self {
        Self { text, at: 0, line }
    }

    #[inline]
    fn byte(&self, at: usize) -> u8 {
        self.text.as_bytes().get(at).copied().unwrap_or(0)
    }

    pub fn is_at_end(&mut self) -> bool {
        self.peek();
        self.at == self.text.len()
    }

    /// Skips space and comments, and gives the next byte, or 0 at the end.
    #[inline]
    pub fn peek(&mut self) -> u8 {
        loop {
            match self.byte(self.at) {
                byte @ 1..=b' ' => (self.at, self.line) = (self.at + 1, self.line + u32::from(byte == b'\n')),
                b'%' => {
                    self.at = self.text[self.at..].find('\n').map_or(self.text.len(), |end| self.at + end)
                }
                b'/' if self.skip_block_comment() => {}
                byte => return byte,
            }
        }
    }

    #[cold]
    fn skip_block_comment(&mut self) -> bool {
        let comment = self.text[self.at..].strip_prefix("/*").and_then(|rest| Some(rest.split_once("*/")?.0));
        comment
            .inspect(|it| {
                (self.at, self.line) = (self.at + it.len() + 4, self.line + it.matches('\n').count() as u32)
            })
            .is_some()
    }

    /// The place of what comes next.
    pub fn place(&mut self) -> usize {
        self.peek();
        self.at
    }

    #[cold]
    pub fn fail_at<T>(&mut self, place: usize, error: Error) -> Result<T> {
        self.at = place;
        Err(error)
    }

    #[inline]
    pub fn eat(&mut self, sign: &str) -> bool {
        self.peek();
        let is_there = self.text.as_bytes()[self.at..].starts_with(sign.as_bytes());
        self.at += if is_there { sign.len() } else { 0 };
        is_there
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let end = self.place() + word.len();
        !is_word_byte(self.byte(end)) && self.eat(word)
    }

    #[inline]
    pub fn expect(&mut self, sign: &str) -> Result<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    #[cold]
    pub fn expected(&mut self, what: &str) -> Error {
        let rest = &self.text[self.place()..];
        let length = rest.bytes().take_while(|&byte| is_word_byte(byte)).count();
        match rest.chars().next() {
            Some(first) => Error::new(format_args!(
                "expected {what}, found `{}`",
                excerpt(&rest[..length.max(first.len_utf8())])
            )),
            None => {
                self.at = self.text.trim_end().len();
                Error::new(format_args!("the file ends where {what} should be"))
            }
        }
    }

    #[inline]
    pub fn word(&mut self, what: &str) -> Result<&'t str> {
        if !matches!(self.peek(), b'a'..=b'z' | b'A'..=b'Z' | b'_') {
            return Err(self.expected(what));
        }
        Ok(self.run())
    }

    #[inline]
    fn run(&mut self) -> &'t str {
        let start = self.at;
        self.at += self.text.as_bytes()[start..].iter().take_while(|&&byte| is_word_byte(byte)).count();
        &self.text[start..self.at]
    }

    #[inline]
    pub fn is_at_number(&mut self) -> bool {
        matches!(self.peek(), b'0'..=b'9' | b'-' | b'+')
    }

    /// Reads a number. It gives `None` for a float.
    #[inline]
    pub fn number(&mut self) -> Result<Option<i64>> {
        let (start, is_negative) = (self.place(), self.byte(self.at) == b'-');
        self.at += usize::from(is_negative || self.byte(start) == b'+');
        if !self.byte(self.at).is_ascii_digit() {
            return Err(self.expected("a number"));
        }
        let written = self.run();
        let (digits, radix) = match written.split_at_checked(2) {
            Some(("0x", digits)) => (digits, 16),
            Some(("0o", digits)) => (digits, 8),
            _ => (written, 10),
        };
        let has_fraction = self.byte(self.at) == b'.' && self.byte(self.at + 1).is_ascii_digit();
        let size = u64::from_str_radix(digits, radix).ok();
        if has_fraction || (size.is_none() && radix == 10 && written.contains(['e', 'E'])) {
            while matches!((self.byte(self.at), self.byte(self.at + 1)), (b'.' | b'-' | b'+', b'0'..=b'9')) {
                self.at += 1;
                self.run();
            }
            return Ok(None);
        }
        match size
            .and_then(|size| if is_negative { 0i64.checked_sub_unsigned(size) } else { size.try_into().ok() })
        {
            Some(value) => Ok(Some(value)),
            None => self.fail_at(
                start,
                Error::new(format_args!("`{}` is no 64-bit integer", excerpt(&self.text[start..self.at]))),
            ),
        }
    }

    /// What stands between the quotes, with its escapes undone.
    pub fn string(&mut self) -> Result<String> {
        let start = self.place();
        self.expect("\"")?;
        let (mut characters, mut string) = (self.text[self.at..].chars(), String::new());
        loop {
            match characters.next() {
                Some('"') => break,
                Some('\\') => {
                    string.extend(characters.next().map(|it| if matches!(it, 'n' | 't') { ' ' } else { it }))
                }
                None | Some('\n') => return self.fail_at(start, Error::new("this string is never closed")),
                Some(character) => string.push(character),
            }
        }
        self.at = self.text.len() - characters.as_str().len();
        Ok(string)
    }

    /// Skips brackets with all that they hold, if they come next.
    pub fn skip_brackets(&mut self) -> Result<()> {
        let mut depth = 0usize;
        loop {
            match self.peek() {
                b'(' | b'[' | b'{' => depth += 1,
                _ if depth == 0 => return Ok(()),
                b')' | b']' | b'}' if depth == 1 => {
                    self.at += 1;
                    return Ok(());
                }
                b')' | b']' | b'}' => depth -= 1,
                b'"' => {
                    self.string()?;
                    continue;
                }
                0 | b';' | 128.. => return Err(self.expected("a closing bracket")),
                _ => {}
            }
            self.at += 1;
        }
    }
}
