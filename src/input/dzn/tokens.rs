//! The words and signs of a data file.

use super::value::DznResult;
use crate::base::Error;
use crate::base::text::shortened;

/// A sign stands before any that it begins with.
const SIGNS: [&str; 33] = [
    ",", "|", ";", "[", "]", "{", "}", "(", ")", "..", "<->", "->", "<-", "<>", "<=", ">=", "==", "!=",
    "\\/", "/\\", "++", "::", "=", "<", ">", "+", "-", "*", "/", "^", ":", "∪", "∩",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum DznToken<'t> {
    /// Without its sign, so that the least integer fits.
    Int(u64),
    Real(f64),
    Word(&'t str),
    /// A name in single quotes, which is never a keyword.
    Quoted(&'t str),
    /// What stands between double quotes.
    Text(&'t str),
    Sign(&'static str),
    /// A character that begins no token.
    Stray,
    End,
}

#[derive(Clone)]
pub(super) struct DznTokens<'t> {
    pub text: &'t str,
    at: usize,
}

impl<'t> DznTokens<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0 }
    }

    /// The next token, and its offset.
    pub fn next(&mut self) -> DznResult<(usize, DznToken<'t>)> {
        loop {
            let rest = self.text[self.at..].trim_start();
            let start = self.text.len() - rest.len();
            let unclosed = |what| (start, Error::new(format_args!("this {what} is never closed")));
            let (length, token) = match rest.as_bytes() {
                [] => (0, Some(DznToken::End)),
                [b'%', ..] => (rest.find('\n').unwrap_or(rest.len()), None),
                [b'/', b'*', ..] => (rest[2..].find("*/").ok_or_else(|| unclosed("comment"))? + 4, None),
                [b'0'..=b'9', ..] => {
                    number(rest).map(|it| (it.0, Some(it.1))).map_err(|error| (start, error))?
                }
                [b'\'', ..] => {
                    let (name, _) = rest[1..].split_once('\'').ok_or_else(|| unclosed("name"))?;
                    (name.len() + 2, Some(DznToken::Quoted(name)))
                }
                [b'"', inside @ ..] => {
                    let mut is_escaped = false;
                    let closes = |&byte: &u8| {
                        let was_escaped = std::mem::replace(&mut is_escaped, false);
                        is_escaped = byte == b'\\' && !was_escaped;
                        byte == b'"' && !was_escaped
                    };
                    let length = inside.iter().position(closes).ok_or_else(|| unclosed("string"))?;
                    (length + 2, Some(DznToken::Text(&rest[1..=length])))
                }
                _ => match (word(rest), SIGNS.into_iter().find(|sign| rest.starts_with(sign))) {
                    ("", Some(sign)) => (sign.len(), Some(DznToken::Sign(sign))),
                    ("", None) => (0, Some(DznToken::Stray)),
                    (word, _) => (word.len(), Some(DznToken::Word(word))),
                },
            };
            self.at = start + length;
            if let Some(token) = token {
                return Ok((start, token));
            }
        }
    }
}

fn word(text: &str) -> &str {
    &text[..text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len())]
}

/// The number that a text begins with, and its length.
fn number(text: &str) -> Result<(usize, DznToken<'static>), Error> {
    let mut length = word(text).len();
    if text[length..].starts_with('.') && !text[length..].starts_with("..") {
        length += 1 + word(&text[length + 1..]).len();
    }
    if text[..length].ends_with(['e', 'E'])
        && text[length..].starts_with(['+', '-'])
        && !text.starts_with("0x")
    {
        length += 1 + word(&text[length + 1..]).len();
    }
    let written = &text[..length];
    let in_radix = |(prefix, radix)| u64::from_str_radix(written.strip_prefix(prefix)?, radix).ok();
    let real = || written.parse().ok().filter(|it: &f64| it.is_finite() && written.contains(['.', 'e', 'E']));
    let token = [("", 10), ("0x", 16), ("0o", 8)].into_iter().find_map(in_radix).map(DznToken::Int);
    let token = token.or_else(|| real().map(DznToken::Real));
    Ok((length, token.ok_or_else(|| no_number(written))?))
}

pub(super) fn no_number(written: &str) -> Error {
    Error::new(format_args!("`{}` is no 64-bit number", shortened(written)))
}
