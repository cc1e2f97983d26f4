//! From files to cases: the streaming tokenizer of the native formats, and the reading of RON.

mod ahead;
mod cells;
mod clock;
mod data;
mod decode;
mod dzn;
mod file;
mod grid;
mod json;
mod log;
mod marks;
mod numbers;
mod position;
pub(crate) mod ron;
mod table;
mod tables;
mod tape;
mod tidy;
mod whole;

pub use clock::LogClock;
pub(crate) use data::Attached;
pub use data::Data;
pub(crate) use decode::Decoder;
pub(crate) use file::{open, open_regular};
pub(crate) use log::{Arrivals, Batch, LogFiles};
pub use log::{Chunk, FrameColumn};
pub use log::{Column, Log, Logs, Quantity};
pub(crate) use position::Position;
pub use table::DecimalMark;
pub(crate) use table::folded;
pub use tables::{TableRules, Tables};
pub(crate) use tidy::{is_unusual_space, plain_form};

use std::any::Any;
use std::io::Read;
use std::sync::Arc;

use self::ron::outline;
use self::tape::Replayable;
use crate::base::budget::Limits;
use crate::base::error::{Error, Place, Result};
use crate::base::excerpt::Excerpt;
use crate::base::text::shortened;

/// The longest word or line, in bytes.
const MOST_TOKEN: usize = 64 << 20;
/// Bytes kept before the last word, so that an error can still point at the words before it.
const LOOK_BACK: usize = 4096;

/// How a native file holds its cases.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Framing {
    /// There is no native format.
    None,
    /// The number of cases comes first. The engine reads it.
    Counted,
    /// Cases run to the end of the file, or until [`Problem::read`](crate::Problem::read) gives `None`.
    Open {
        /// What `engine generate --native` writes between two cases.
        between: &'static str,
        /// What it writes after the last.
        end: &'static str,
    },
}

impl Framing {
    /// Cases follow one another to the end of the file, with nothing in between, such as one a line.
    pub const LINES: Self = Self::Open { between: "", end: "" };
}

/// A place in an [`Input`], for an error that is only noticed a few words later.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mark(u64);

impl Mark {
    /// The place this many bytes further on.
    #[must_use]
    pub fn plus(self, bytes: usize) -> Self {
        Self(self.0.saturating_add(bytes as u64))
    }
}

/// Text in a native format, read a word or a line at a time.
///
/// It is already clean: byte-order marks, UTF-16, CRLF, no-break spaces and typographic minus signs
/// are gone. Memory follows the longest word or line, not the file.
///
/// ```
/// let mut input = engine::Input::from_text("8\u{a0}lis \u{2212}2008");
/// assert_eq!(input.int("a day", 1..=31)?, 8);
/// assert_eq!(input.word("a month")?, "lis");
/// assert_eq!(input.int("a year", 1..=9999).unwrap_err().message(), "a year must be from 1 to 9999, not -2008");
/// # Ok::<(), engine::Error>(())
/// ```
pub struct Input<'a> {
    /// `None` once the file has ended.
    decoder: Option<Decoder<'a>>,
    /// The decoder's source, for [`bytes`](Self::bytes).
    tape: Option<Replayable<'a>>,
    /// `None` for a string from a spec, whose errors are placed by the spec.
    file: Option<Arc<str>>,
    limits: Limits,
    /// What a file that is one case also depends on.
    pub(crate) surroundings: Surroundings,
    buffer: String,
    /// Where `buffer` starts in the file.
    base: Position,
    /// The start of the current case. Lines are counted on from here.
    case_start: Position,
    /// The start of the word or line last read, and the next byte to read, in `buffer`.
    token: usize,
    cursor: usize,
    /// The offset at which the last block of the file was appended.
    fresh_from: u64,
    name: Option<String>,
    memo: Option<Box<dyn Any + Send>>,
}

#[derive(Default)]
pub(crate) struct Surroundings {
    pub cancel: Option<crate::base::Cancel>,
    /// Where the file is, if those beside it may be read.
    pub path: Option<std::path::PathBuf>,
    /// The time and the bytes that the last case took to read, if it was read whole.
    pub spent: Option<(std::time::Duration, u64)>,
}

impl Input<'static> {
    /// Reads a string from a spec. Errors point at their character once [`Error::within`] names the string.
    pub fn from_text(text: &str) -> Self {
        let plain = |c: char| if matches!(c, '\n' | ' '..='~') { c } else { plain_form(c).unwrap_or(' ') };
        Self::with(None, None, Limits::default(), text.chars().map(plain).collect())
    }
}

impl<'a> Input<'a> {
    pub(crate) fn new(source: impl Read + Send + 'a, file: Arc<str>, limits: Limits) -> Self {
        let tape = Replayable::new(source);
        let decoder = Decoder::new(tape.clone(), plain_form);
        Self { tape: Some(tape), ..Self::with(Some(decoder), Some(file), limits, String::new()) }
    }

    fn with(decoder: Option<Decoder<'a>>, file: Option<Arc<str>>, limits: Limits, buffer: String) -> Self {
        let start = Position::START;
        Self {
            decoder,
            tape: None,
            file,
            limits,
            surroundings: Surroundings::default(),
            buffer,
            base: start,
            case_start: start,
            token: 0,
            cursor: 0,
            fresh_from: 0,
            name: None,
            memo: None,
        }
    }

    /// Skips whitespace, and tells whether that was all there is.
    ///
    /// # Errors
    /// If the file cannot be read.
    #[inline]
    pub fn at_end(&mut self) -> Result<bool> {
        loop {
            while let Some(&byte) = self.buffer.as_bytes().get(self.cursor) {
                if byte > b' ' {
                    return Ok(false);
                }
                self.cursor += 1;
            }
            if self.cursor - self.token > LOOK_BACK {
                self.token = self.cursor;
            }
            if !self.refill()? {
                return Ok(true);
            }
        }
    }

    /// The next run of characters between whitespace. `what` names it in errors, as in `a month`.
    ///
    /// # Errors
    /// If the file ends first.
    #[inline]
    pub fn word(&mut self, what: &str) -> Result<&str> {
        if self.at_end()? {
            return Err(self.cut_short(what));
        }
        self.scan(|rest| rest.iter().position(|&byte| byte <= b' '))?;
        Ok(&self.buffer[self.token..self.cursor])
    }

    /// The rest of the current line, without its line end. `None` at the end of the file.
    ///
    /// # Errors
    /// If the file cannot be read.
    pub fn line(&mut self) -> Result<Option<&str>> {
        self.scan(|rest| memchr::memchr(b'\n', rest))?;
        let end = self.cursor;
        self.cursor = self.buffer.len().min(end + 1);
        Ok((self.cursor > self.token).then(|| &self.buffer[self.token..end]))
    }

    /// All that is left of the file, for a format that has one case.
    ///
    /// # Errors
    /// If the file cannot be read, or does not fit in the memory limit.
    pub fn rest(&mut self) -> Result<&str> {
        self.make_room(2 * self.buffer.len())?;
        self.cursor += self.peek(usize::MAX)?.len();
        Ok(&self.buffer[self.token..])
    }

    /// The line on which the next character stands, from 1.
    pub fn line_number(&self) -> u64 {
        self.position(self.cursor).line
    }

    /// Its column, from 1. At the start of a case, that tells of the indent which has been skipped.
    pub fn column_number(&self) -> u64 {
        self.position(self.cursor).column
    }

    /// Requires that only whitespace is left. `what` names what came before, as in `the year`.
    ///
    /// # Errors
    /// At the word that follows it.
    pub fn end_after(&mut self, what: &str) -> Result<()> {
        if self.at_end()? {
            return Ok(());
        }
        let error = Error::new(format_args!("`{}` comes after {what}", shortened(self.word("more")?)));
        Err(self.place(self.mark(), error.help("remove it")))
    }

    /// Gives the last line or word back, to be read again.
    pub fn unread_line(&mut self) {
        self.cursor = self.token;
    }

    /// Names the case that is being read.
    pub fn name_case(&mut self, name: impl Into<String>) {
        self.name = Some(name.into());
    }

    /// The start of the word or line last read.
    #[inline]
    pub fn mark(&self) -> Mark {
        Mark(self.base.offset + self.token as u64)
    }

    /// Puts an error at a mark. One that lies more than a few kilobytes back becomes the start of the case.
    #[cold]
    pub fn place(&self, mark: Mark, error: Error) -> Error {
        let index = mark.0.checked_sub(self.base.offset).map(|index| self.buffer.len().min(index as usize));
        let Some(file) = self.file.clone() else {
            let characters = self.buffer.char_indices().take_while(|&(at, _)| Some(at) < index).count();
            return if error.route().character.is_some() { error } else { error.at_character(characters) };
        };
        let error = decode::unless_undecoded(&self.buffer, error);
        let position = index.map_or(self.case_start, |index| self.position(index));
        let excerpt = index.and_then(|index| Excerpt::around(&self.buffer, index));
        error.placed(|_| Place { excerpt, ..Place::new(file, position.line, position.column) })
    }

    /// Puts an error in the word or line last read, at the character that it names.
    pub(crate) fn place_in_last(&self, error: Error) -> Error {
        let last = self.buffer.get(self.token..self.cursor).unwrap_or_default();
        let offset = last.char_indices().nth(error.route().character.unwrap_or(0)).map_or(0, |(at, _)| at);
        self.place(self.mark().plus(offset), error)
    }

    /// Puts an error inside the last line, read as JSON, at the field that [`Error::within`] names.
    pub fn place_in_line(&self, error: Error) -> Error {
        let offset = outline::locate(&self.buffer[self.token..self.cursor], 0, error.route());
        self.place(self.mark().plus(offset), error)
    }

    #[cold]
    pub(crate) fn cut_short(&self, what: &str) -> Error {
        let whole = if self.file.is_some() { "file" } else { "text" };
        let error = Error::new(format_args!("the {whole} ends where {what} should be"));
        let end = self.base.offset + self.buffer.trim_end().len() as u64;
        self.place(Mark(end), error.help("it is cut short, or a count before this place is too large"))
    }

    /// Starts a token at the cursor, and moves on to where `find` says that it ends.
    #[inline]
    fn scan(&mut self, find: impl Fn(&[u8]) -> Option<usize>) -> Result<()> {
        self.token = self.cursor;
        loop {
            if let Some(length) = find(self.unread()) {
                self.cursor += length;
                return Ok(());
            }
            self.cursor = self.buffer.len();
            if !self.refill()? {
                return Ok(());
            }
        }
    }

    /// Drops what has been read and appends more. False at the end of the file.
    #[cold]
    fn refill(&mut self) -> Result<bool> {
        if self.decoder.is_none() {
            return Ok(false);
        }
        if self.buffer.len() - self.token > MOST_TOKEN {
            let error =
                Error::new(format_args!("this word or line is past the limit of {} MiB", MOST_TOKEN >> 20));
            return Err(self.place(self.mark(), error));
        }
        let mut cut = self.token.saturating_sub(LOOK_BACK);
        while !self.buffer.is_char_boundary(cut) {
            cut -= 1;
        }
        self.base = self.position(cut);
        self.buffer.drain(..cut);
        (self.token, self.cursor) = (self.token - cut, self.cursor - cut);
        self.read_more()
    }

    fn read_more(&mut self) -> Result<bool> {
        self.fresh_from = self.base.offset + self.buffer.len() as u64;
        let more = self.decoder.as_mut().map_or(Ok(false), |decoder| decoder.read(&mut self.buffer));
        let more =
            more.map_err(|cause| Error::io("read", self.file.as_deref().unwrap_or_default(), &cause))?;
        if !more {
            self.decoder = None;
        }
        Ok(more)
    }

    #[inline(always)]
    fn position(&self, index: usize) -> Position {
        let known = (self.base.offset..=self.base.offset + index as u64).contains(&self.case_start.offset);
        let from = if known { self.case_start } else { self.base };
        let start = (from.offset - self.base.offset) as usize;
        let (text, length) = (&self.buffer.as_bytes()[start..], index - start);
        from.after_short_lines(text, length).unwrap_or_else(|| from.after(&text[..length]))
    }

    #[inline(always)]
    pub(crate) fn start_case(&mut self) -> Position {
        let start = self.position(self.cursor);
        (self.token, self.case_start) = (self.cursor, start);
        start
    }

    #[inline]
    pub(crate) fn take_name(&mut self) -> Option<String> {
        self.name.take()
    }

    /// Whether the current case lay within the last block read, and more text follows it there.
    #[inline]
    pub(crate) fn holds_more(&self) -> bool {
        self.case_start.offset >= self.fresh_from && self.unread().iter().any(|&byte| byte > b' ')
    }

    /// The buffered bytes from the cursor on. They may end in the middle of a word.
    #[inline]
    pub(crate) fn unread(&self) -> &[u8] {
        &self.buffer.as_bytes()[self.cursor..]
    }

    /// Moves past ASCII bytes of [`unread`](Self::unread).
    #[inline]
    pub(crate) fn advance(&mut self, bytes: usize) {
        self.cursor += bytes;
    }

    /// Whether a case of this many bytes is within the memory limit. A plugin that finds it is not
    /// reads on without storing, and has [`Budget::reserve`](crate::Budget::reserve) refuse the case.
    #[inline]
    pub fn fits(&self, bytes: usize) -> bool {
        self.limits.allow(bytes as u64)
    }
}

/// Finds a place in a file again, for an error that was noticed after its text had been dropped.
#[cfg(feature = "terminal")]
pub(crate) fn reread(file: &str, line: u64, column: u64) -> Option<Excerpt> {
    let path = Some(std::path::Path::new(file)).filter(|path| path.is_file())?;
    let mut input = Input::new(std::fs::File::open(path).ok()?, file.into(), Limits::default());
    (1..line).try_for_each(|_| input.line().ok()?.map(drop))?;
    let text = input.line().ok()??;
    Excerpt::around(text, text.char_indices().nth(column as usize - 1).map_or(text.len(), |(at, _)| at))
}
