//! The tokens of RON's grammar, which also covers JSON.

use std::borrow::Cow;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum RonKind {
    Open,
    Close,
    Comma,
    Colon,
    /// A string, a character or a byte, raw or not.
    Quoted,
    Word,
}

#[derive(Clone, Copy)]
pub(super) struct RonToken<'a> {
    pub kind: RonKind,
    pub at: usize,
    pub text: &'a str,
}

impl<'a> RonToken<'a> {
    pub fn end(self) -> usize {
        self.at + self.text.len()
    }

    /// A text that is the same for every way to spell one value, such as `7`, `0x7` and `7u8`.
    pub fn meaning(self) -> Cow<'a, str> {
        let text = self.text;
        let respelt = match (self.kind, text.as_bytes()) {
            (RonKind::Word, [b'0'..=b'9' | b'+' | b'-' | b'.', ..]) => number(text),
            (RonKind::Word, [b'r', b'#', ..]) => return text[2..].into(),
            (RonKind::Quoted, [b'"', ..]) if text.contains('\\') => {
                ron::from_str(text).ok().or_else(|| serde_json::from_str(text).ok())
            }
            (RonKind::Quoted, [b'\'', ..]) => ron::from_str::<char>(text).ok().map(String::from),
            (RonKind::Quoted, [b'b', b'\'', ..]) => {
                ron::from_str::<u8>(text).ok().map(|byte| byte.to_string())
            }
            _ => None,
        };
        respelt.map_or(self.content().into(), Cow::Owned)
    }

    /// The text without its quotes.
    pub fn content(self) -> &'a str {
        match (self.kind, self.text.find('"'), self.text.rfind('"')) {
            (RonKind::Quoted, Some(open), Some(close)) if open < close => &self.text[open + 1..close],
            _ => self.text,
        }
    }

    /// Where a character of a string's value stands in the text, escapes counted.
    pub fn character_offset(self, index: usize) -> usize {
        let (mut at, mut left) = (self.text.find('"').map_or(0, |quote| quote + 1), index);
        let has_escapes = self.text.starts_with('"');
        while let Some(rest) = self.text.get(at..).filter(|rest| !rest.is_empty()) {
            let (bytes, characters) = match rest.as_bytes() {
                [b'\\', b'\n', ..] if has_escapes => {
                    (rest.len() - rest[1..].trim_start_matches([' ', '\t', '\n']).len(), 0)
                }
                // A later byte of a character in UTF-8.
                [b'\\', b'x', b'8' | b'9' | b'a' | b'b' | b'A' | b'B', ..] if has_escapes => (4, 0),
                [b'\\', b'x', ..] if has_escapes => (4, 1),
                [b'\\', b'u', b'{', ..] if has_escapes => (rest.find('}').map_or(3, |brace| brace + 1), 1),
                [b'\\', b'u', ..] if has_escapes => (6, 1),
                [b'\\', ..] if has_escapes => (2, 1),
                _ => (rest.chars().next().map_or(1, char::len_utf8), 1),
            };
            let Some(fewer) = left.checked_sub(characters) else { break };
            (at, left) = (at + bytes, fewer);
        }
        self.at + at.min(self.text.len())
    }
}

fn number(text: &str) -> Option<String> {
    let whole = text.find(['i', 'u']).map_or(text, |suffix| &text[..suffix]);
    let signed = ron::from_str::<i64>(whole).map(|number| number.to_string());
    let unsigned = |_| ron::from_str::<u64>(whole).map(|number| number.to_string());
    let real = |_| ron::from_str::<f64>(text).map(|number| number.to_string());
    signed.or_else(unsigned).or_else(real).ok()
}

/// The tokens from an offset on, without comments and attributes such as `#![enable(implicit_some)]`.
#[derive(Clone)]
pub(super) struct RonTokens<'a> {
    pub text: &'a str,
    pub at: usize,
}

impl<'a> Iterator for RonTokens<'a> {
    type Item = RonToken<'a>;

    fn next(&mut self) -> Option<RonToken<'a>> {
        let mut token = self.any()?;
        while token.text == "#" {
            let mut ahead = self.clone();
            if ahead.any().is_none_or(|bang| bang.text != "!") {
                break;
            }
            while ahead.any()?.text != "]" {}
            *self = ahead;
            token = self.any()?;
        }
        Some(token)
    }
}

impl<'a> RonTokens<'a> {
    fn any(&mut self) -> Option<RonToken<'a>> {
        loop {
            let (at, rest) = (self.at, &self.text.as_bytes()[self.at..]);
            let (kind, length) = match rest {
                [] => return None,
                [..=b' ', ..] => (None, 1),
                [b'/', b'/', ..] => (None, length_through(rest, 2, b"\n")),
                [b'/', b'*', ..] => (None, comment_length(rest)),
                [b'(' | b'[' | b'{', ..] => (Some(RonKind::Open), 1),
                [b')' | b']' | b'}', ..] => (Some(RonKind::Close), 1),
                [b',', ..] => (Some(RonKind::Comma), 1),
                [b':', ..] => (Some(RonKind::Colon), 1),
                [b'#' | b'!' | b'/', ..] => (Some(RonKind::Word), 1),
                _ => match quoted_length(rest) {
                    Some(length) => (Some(RonKind::Quoted), length),
                    None => (Some(RonKind::Word), word_length(&self.text[at..])),
                },
            };
            self.at += length;
            if let Some(kind) = kind {
                return Some(RonToken { kind, at, text: &self.text[at..self.at] });
            }
        }
    }
}

fn length_through(text: &[u8], from: usize, end: &[u8]) -> usize {
    memchr::memmem::find(&text[from..], end).map_or(text.len(), |found| from + found + end.len())
}

/// A space from beyond ASCII is a word of its own, which tidying then turns into a plain one.
fn word_length(text: &str) -> usize {
    let ends = |c: char| c <= ' ' || "()[]{},:\"'/".contains(c) || crate::input::is_unusual_space(c);
    let first = text.chars().next().map_or(0, char::len_utf8);
    text.find(ends).unwrap_or(text.len()).max(first)
}

fn comment_length(text: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1usize);
    while depth > 0 && at < text.len() {
        (at, depth) = match &text[at..] {
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    at
}

/// The length of the literal in quotes with which the text starts, if it does.
fn quoted_length(text: &[u8]) -> Option<usize> {
    let prefix = usize::from(text[0] == b'b');
    match &text[prefix..] {
        [quote @ (b'"' | b'\''), ..] => {
            let mut at = prefix + 1;
            while at < text.len() && text[at] != *quote {
                at += if text[at] == b'\\' { 2 } else { 1 };
            }
            Some(text.len().min(at + 1))
        }
        [b'r', rest @ ..] => {
            let hashes = rest.iter().position(|&byte| byte != b'#').filter(|&hashes| rest[hashes] == b'"')?;
            Some(length_through(text, prefix + hashes + 2, &[b"\"", &rest[..hashes]].concat()))
        }
        _ => None,
    }
}
