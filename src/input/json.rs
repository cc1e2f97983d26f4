//! Reads JSON objects one at a time, however the file lays them out.

use std::borrow::Cow;
use std::collections::HashSet;

use serde::de::DeserializeOwned;
use serde_json::error::Category;

use super::Input;
use crate::base::error::{Error, Result};
use crate::base::text::shortened;

const MOST_NESTING: usize = 64;

impl Input<'_> {
    /// The next JSON object, or `None` if there are no more.
    ///
    /// Objects may follow one another, as in JSON Lines, or stand in an array, and each may take any
    /// number of lines. Only one is held at a time. Until the next read,
    /// [`place_in_line`](Self::place_in_line) puts an error at a field of this one.
    ///
    /// ```
    /// let mut input = engine::Input::from_text("[{\"n\": 1},\n {\"n\": 2}]");
    /// assert_eq!(input.json()?, Some(engine::json!({ "n": 1 })));
    /// assert_eq!(input.json()?, Some(engine::json!({ "n": 2 })));
    /// assert_eq!(input.json::<engine::Value>()?, None);
    /// # Ok::<(), engine::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the text is not such JSON, repeats a key in an object, or does not fit `T`.
    pub fn json<T: DeserializeOwned>(&mut self) -> Result<Option<T>> {
        // A comma is only ever passed inside an array.
        let mut in_array = self.buffer[..self.cursor].trim_ascii_end().ends_with(',');
        loop {
            if self.at_end()? {
                return if in_array { Err(self.open_array()) } else { Ok(None) };
            }
            match (self.unread()[0], in_array) {
                (b'{', _) => break,
                (b'[', false) | (b']', true) => in_array = !in_array,
                _ => return Err(self.unexpected("a JSON object")),
            }
            self.cursor += 1;
        }
        let object = self.object()?;
        if in_array {
            self.leave_item()?;
        }
        Ok(Some(object))
    }

    /// Parses the object at the cursor, which becomes the last word read.
    fn object<T: DeserializeOwned>(&mut self) -> Result<T> {
        self.token = self.cursor;
        let mut extent = Extent::default();
        loop {
            let has_ended = extent.grow(&self.buffer[self.token..]);
            self.cursor = self.token + extent.length;
            if has_ended || !self.refill()? {
                break;
            }
        }
        let text = self.buffer[self.token..self.cursor].trim_ascii_end();
        // As a tree of values, a large object takes many times its text.
        self.make_room(if text.len() < 1 << 20 {
            0
        } else {
            memchr::memchr_iter(b',', text.as_bytes()).count() * size_of::<serde_json::Value>()
        })?;
        let text = &*with_nulls(text, &extent.nans);
        let (offset, error) = match (serde_json::from_str(text), extent.fault) {
            (Ok(object), None) => return Ok(object),
            (Err(cause), _) if cause.is_syntax() => reworded(&cause, text),
            (_, Some(fault)) => fault,
            (Err(cause), None) => reworded(&cause, text),
        };
        Err(self.place(self.mark().plus(offset), error))
    }

    /// Moves on to an array's next item, or past its end. Nothing is read after the last case of a
    /// file, so an array that is cut short has to be noticed now.
    fn leave_item(&mut self) -> Result<()> {
        match self.next_byte()? {
            b']' => self.cursor += 1,
            b',' => {
                self.cursor += 1;
                if self.next_byte()? == b']' {
                    return Err(self.unexpected("a JSON object").help("remove the comma before it"));
                }
            }
            _ => return Err(self.unexpected("`,` or `]`")),
        }
        Ok(())
    }

    /// Skips whitespace in an array. Unlike [`at_end`](Self::at_end), this keeps the last object.
    fn next_byte(&mut self) -> Result<u8> {
        loop {
            self.cursor += self.unread().iter().take_while(|&&byte| byte <= b' ').count();
            if let Some(&byte) = self.unread().first() {
                return Ok(byte);
            }
            if !self.refill()? {
                return Err(self.open_array());
            }
        }
    }

    fn open_array(&self) -> Error {
        self.cut_short("the array's `]`").help("it is cut short, or the bracket is missing")
    }

    fn unexpected(&mut self, wanted: &str) -> Error {
        self.token = self.cursor;
        let found = self.buffer[self.cursor..].split_whitespace().next().unwrap_or_default();
        let error = Error::new(format_args!("expected {wanted}, found `{}`", shortened(found)))
            .help("write objects one after another, or in one `[…]` with commas between them");
        self.place(self.mark(), error)
    }
}

/// Finds where an object ends, a block of the file at a time, and the repeated keys that serde
/// would let through.
#[derive(Default)]
struct Extent {
    length: usize,
    /// The keys within each open bracket.
    keys: Vec<HashSet<String>>,
    string_start: usize,
    in_string: bool,
    escaped: bool,
    /// The last byte outside strings that is not whitespace.
    previous: u8,
    /// Where an `N` stands outside strings.
    nans: Vec<usize>,
    fault: Option<(usize, Error)>,
}

impl Extent {
    /// Goes on through `text`, which begins with the object. True once that has ended, or cannot go on.
    fn grow(&mut self, text: &str) -> bool {
        let bytes = text.as_bytes();
        while let Some(&byte) = bytes.get(self.length) {
            let at = self.length;
            // A line of JSON Lines that is cut short must not take the following ones with it.
            let begins_next =
                byte == b'{' && bytes[..at].ends_with(b"\n") && !b",:[".contains(&self.previous);
            if begins_next || (self.in_string && byte == b'\n') {
                return true;
            }
            self.length += 1;
            if self.in_string {
                self.in_string = self.escaped || byte != b'"';
                self.escaped = !self.escaped && byte == b'\\';
                continue;
            }
            match byte {
                ..=b' ' => continue,
                b'"' => (self.in_string, self.string_start) = (true, at),
                b':' if self.previous == b'"' => self.add_key(&text[self.string_start..at]),
                b'{' | b'[' if self.keys.len() == MOST_NESTING => {
                    let error = Error::new(format_args!("brackets nest past the limit of {MOST_NESTING}"));
                    self.fault = Some((at, error));
                    return true;
                }
                b'{' | b'[' => self.keys.push(HashSet::new()),
                b'N' if self.previous != b'a' => self.nans.push(at),
                b'}' | b']' => drop(self.keys.pop()),
                _ => {}
            }
            if self.keys.is_empty() {
                return true;
            }
            self.previous = byte;
        }
        false
    }

    fn add_key(&mut self, literal: &str) {
        if let (None, Some(keys), Ok(key)) =
            (&self.fault, self.keys.last_mut(), serde_json::from_str(literal))
            && let Some(key) = keys.replace(key)
        {
            let error = Error::new(format_args!("the key `{}` is repeated", shortened(&key)));
            self.fault = Some((self.string_start, error.help("remove one of the two")));
        }
    }
}

/// Python writes `NaN` for a missing number, which JSON has no word for.
fn with_nulls<'t>(text: &'t str, nans: &[usize]) -> Cow<'t, str> {
    let (mut changed, mut copied) = (String::new(), 0);
    for &at in nans.iter().filter(|&&at| text[at..].starts_with("NaN")) {
        changed.extend([&text[copied..at], "null"]);
        copied = at + 3;
    }
    if copied == 0 { text.into() } else { (changed + &text[copied..]).into() }
}

/// An error of serde_json without Rust's names for types, and its offset in `text`.
fn reworded(cause: &serde_json::Error, text: &str) -> (usize, Error) {
    let line: usize = text.split_inclusive('\n').take(cause.line().saturating_sub(1)).map(str::len).sum();
    let offset = line + cause.column().saturating_sub(1);
    let message = cause.to_string();
    let message = message.rsplit_once(" at line ").map_or(&message[..], |(message, _)| message);
    let error = Error::new(match message.rsplit_once(", expected ") {
        Some((found, "usize" | "u64" | "u32")) => format!("{found}, expected a whole number from 0"),
        Some((found, "isize" | "i64" | "i32")) => format!("{found}, expected a whole number"),
        Some((found, wanted)) if wanted.starts_with("struct ") => format!("{found}, expected an object"),
        _ => message.to_owned(),
    });
    let help = match cause.classify() {
        Category::Data => "`engine describe` with the problem's name lists the fields",
        Category::Eof => "close every bracket and string",
        _ if text.get(offset..).is_some_and(|rest| rest.starts_with("Infinity")) => {
            "write a finite number, or null"
        }
        _ => {
            "JSON has straight double quotes round keys and strings, commas only between items, and no comments"
        }
    };
    (offset, error.help(help))
}
