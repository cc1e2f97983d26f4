//! For a problem with several native formats: a look at a file before it is read.

use std::any::Any;
use std::path::Path;

use super::Input;
use super::tape::Replayable;
use crate::base::error::{Error, Kind, Result};

impl Input<'_> {
    /// The end of the file's name in lower case, such as `png`, if it has one.
    pub fn extension(&self) -> Option<String> {
        Some(Path::new(self.file.as_deref()?).extension()?.to_str()?.to_ascii_lowercase())
    }

    /// The text that comes next, which stays unread. It has at least this many bytes, unless the file
    /// ends first. [`mark`](Self::mark) is then its start.
    ///
    /// ```
    /// let mut input = engine::Input::from_text("v2 17");
    /// assert!(input.peek(2)?.starts_with("v2"));
    /// input.skip(2);
    /// assert_eq!(input.word("a number")?, "17");
    /// # Ok::<(), engine::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the file cannot be read, or so much of it does not fit in the memory limit.
    pub fn peek(&mut self, bytes: usize) -> Result<&str> {
        self.token = self.cursor;
        while self.unread().len() < bytes && self.read_more()? {
            self.make_room(self.buffer.len().saturating_mul(2))?;
        }
        Ok(&self.buffer[self.cursor..])
    }

    /// Moves past this many bytes of the text that [`peek`](Self::peek) showed.
    pub fn skip(&mut self, bytes: usize) {
        self.cursor = self.buffer.len().min(self.cursor.saturating_add(bytes));
        while !self.buffer.is_char_boundary(self.cursor) {
            self.cursor += 1;
        }
    }

    /// The file's first 16 bytes as they were saved, by which a format that is not text is told.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn signature(&mut self) -> Result<Vec<u8>> {
        let start = Vec::from_iter(self.peek(16)?.bytes().take(16));
        Ok(self.tape.as_ref().map_or(start, Replayable::signature))
    }

    /// The whole file as it was saved, for a format that is not text. Nothing is left to read after it.
    /// Call it once [`signature`](Self::signature) has told the format.
    ///
    /// # Errors
    /// If the file has more than `most` bytes or cannot be read, or if over 64 KiB were read as text.
    pub fn bytes(&mut self, most: usize) -> Result<Vec<u8>> {
        let (Some(tape), Some(file)) = (&self.tape, &self.file) else {
            return Ok(self.rest()?.as_bytes().to_vec());
        };
        let bytes = tape.replay(most).map_err(|cause| Error::io("read", file, &cause))?;
        // What was decoded is no text, and must not be quoted in an error.
        (self.decoder, self.buffer, self.token, self.cursor) = (None, String::new(), 0, 0);
        if bytes.len() > most {
            return Err(Error::new(format_args!("the file is past the limit of {most} bytes")));
        }
        Ok(bytes)
    }

    /// Requires that what a reader is about to hold is within the memory limit.
    ///
    /// # Errors
    /// If this many bytes are not.
    pub fn make_room(&self, bytes: usize) -> Result<()> {
        if self.fits(bytes) {
            return Ok(());
        }
        Err(Error::of_kind(Kind::Memory, "the file does not fit in the memory limit")
            .help("raise --max-memory"))
    }

    /// Keeps something for the reading of this file's next case, such as which format the file has.
    pub fn keep(&mut self, memo: impl Any + Send) {
        self.memo = Some(Box::new(memo));
    }

    /// Takes back what [`keep`](Self::keep) was given. It is `None` for the first case of a file.
    pub fn take_kept<T: Any>(&mut self) -> Option<T> {
        self.memo.take()?.downcast().ok().map(|memo| *memo)
    }
}
