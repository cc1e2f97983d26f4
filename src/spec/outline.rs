//! The bracket structure of RON or JSON text, without its types.
//!
//! Serde gives no spans and lets a repeated map key win silently. This scan finds the position of a
//! field when an error needs it, and what serde would let through.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::error::{Error, Route};

pub(super) const MOST_NESTING: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Open,
    Close,
    Comma,
    Colon,
    Quoted,
    Word,
}

#[derive(Clone, Copy)]
struct Token<'a> {
    kind: Kind,
    at: usize,
    text: &'a str,
}

impl<'a> Token<'a> {
    /// The same for every way to spell one key, such as `7` and `07`.
    fn meaning(self) -> Cow<'a, str> {
        let respelt = match (self.kind, self.text.as_bytes()[0]) {
            (Kind::Word, b'0'..=b'9' | b'+' | b'-') => {
                ron::from_str::<i64>(self.text).ok().map(|it| it.to_string())
            }
            (Kind::Quoted, b'"') if self.text.contains('\\') => ron::from_str(self.text).ok(),
            _ => None,
        };
        respelt.map_or(self.content().into(), Cow::Owned)
    }

    /// The text without its quotes.
    fn content(self) -> &'a str {
        match (self.kind, self.text.find('"'), self.text.rfind('"')) {
            (Kind::Quoted, Some(open), Some(close)) if open < close => &self.text[open + 1..close],
            _ => self.text,
        }
    }
}

#[derive(Clone)]
struct Tokens<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let (at, rest) = (self.at, &self.text.as_bytes()[self.at..]);
            let until = |end: &[u8], from: usize| {
                memchr::memmem::find(&rest[from..], end).map_or(rest.len(), |found| from + found + end.len())
            };
            let (kind, length) = match rest {
                [] => return None,
                [..=b' ', ..] => (None, 1),
                [b'/', b'/', ..] => (None, until(b"\n", 2)),
                [b'/', b'*', ..] => (None, comment_length(rest)),
                [b'#', b'!', ..] => (None, until(b"]", 2)),
                [b'(' | b'[' | b'{', ..] => (Some(Kind::Open), 1),
                [b')' | b']' | b'}', ..] => (Some(Kind::Close), 1),
                [b',', ..] => (Some(Kind::Comma), 1),
                [b':', ..] => (Some(Kind::Colon), 1),
                [b'"' | b'\'', ..] => (Some(Kind::Quoted), quoted_length(rest)),
                [_, more @ ..] => match more.iter().position(|&byte| byte != b'#') {
                    Some(hashes) if rest[0] == b'r' && more[hashes] == b'"' => {
                        (Some(Kind::Quoted), until(&[b"\"", &more[..hashes]].concat(), hashes + 2))
                    }
                    _ => {
                        let in_word = |byte: &&u8| **byte > b' ' && !b"()[]{},:\"'/".contains(byte);
                        (Some(Kind::Word), 1 + more.iter().take_while(in_word).count())
                    }
                },
            };
            self.at += length;
            if let Some(kind) = kind {
                return Some(Token { kind, at, text: &self.text[at..self.at] });
            }
        }
    }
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

fn quoted_length(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != text[0] {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    text.len().min(at + 1)
}

/// One field, map entry or list item.
pub(super) struct Item<'a> {
    key: Option<Token<'a>>,
    value: Token<'a>,
}

impl<'a> Item<'a> {
    pub fn key(&self) -> Option<&'a str> {
        self.key.map(Token::content)
    }

    /// The offset of the key, or of the value if there is none.
    pub fn start(&self) -> usize {
        self.key.unwrap_or(self.value).at
    }

    pub fn value_start(&self) -> usize {
        self.value.at
    }

    /// The value, if it is a string.
    pub fn string(&self) -> Option<&'a str> {
        (self.value.kind == Kind::Quoted).then(|| self.value.content())
    }
}

/// The items in the brackets of the value that starts at this offset.
pub(super) fn items(text: &str, at: usize) -> impl Iterator<Item = Item<'_>> {
    let mut tokens = Tokens { text, at }.peekable();
    let name = tokens.next_if(|token| token.kind == Kind::Word);
    let mut open = tokens.next_if(|token| token.kind == Kind::Open).is_some();
    if name.is_some_and(|name| name.text == "Some") {
        tokens.next_if(|token| token.kind == Kind::Open);
    }
    let mut depth = None::<usize>;
    std::iter::from_fn(move || {
        // The previous item is skipped only now, so that finding an early field reads no further.
        while let Some(inside) = depth.filter(|_| open) {
            match (tokens.next()?.kind, inside) {
                (Kind::Comma, 0) => depth = None,
                (Kind::Close, 0) => open = false,
                (Kind::Close, _) => depth = Some(inside - 1),
                (Kind::Open, _) => depth = Some(inside + 1),
                _ => {}
            }
        }
        let first = tokens.next().filter(|token| open && token.kind != Kind::Close)?;
        let item = match tokens.next_if(|token| token.kind == Kind::Colon) {
            Some(_) => Item { key: Some(first), value: tokens.next()? },
            None => Item { key: None, value: first },
        };
        depth = Some(usize::from(item.value.kind == Kind::Open));
        Some(item)
    })
}

/// The offset to which a route leads from the value at `at`, or as far as it can be followed.
pub(crate) fn locate(text: &str, mut at: usize, route: &Route) -> usize {
    for (depth, key) in route.keys.iter().enumerate() {
        let mut items = items(text, at).enumerate();
        let wanted = |(index, item): &(usize, Item)| {
            item.key().map_or_else(|| key.parse() == Ok(*index), |it| it == key)
        };
        let Some((_, item)) = items.find(wanted) else { return at };
        at = if route.on_key && depth + 1 == route.keys.len() { item.start() } else { item.value_start() };
    }
    let string = Tokens { text, at }.find(|token| !matches!(token.kind, Kind::Word | Kind::Open));
    match (route.character, string) {
        (Some(index), Some(string)) if string.kind == Kind::Quoted => {
            string.at + character_offset(string.text, index)
        }
        _ => at,
    }
}

/// Where a character of a string's value stands in its literal, escapes counted.
fn character_offset(literal: &str, index: usize) -> usize {
    let mut at = literal.find('"').map_or(0, |quote| quote + 1);
    for _ in 0..index {
        let Some(rest) = literal.get(at..) else { break };
        at += match rest.as_bytes() {
            [b'\\', b'u', ..] if literal.starts_with('"') => rest.find('}').map_or(6, |brace| brace + 1),
            [b'\\', b'x', ..] if literal.starts_with('"') => 4,
            [b'\\', ..] if literal.starts_with('"') => 2,
            _ => rest.chars().next().map_or(0, char::len_utf8),
        };
    }
    at.min(literal.len())
}

/// Refuses repeated keys and deep nesting, giving the offset of the fault.
pub(super) fn check(text: &str) -> Result<(), (usize, Error)> {
    let mut keys: Vec<HashSet<Cow<str>>> = Vec::new();
    let mut previous = None::<Token>;
    for token in (Tokens { text, at: 0 }) {
        match (token.kind, previous.replace(token)) {
            (Kind::Open, _) if keys.len() == MOST_NESTING => {
                return Err((
                    token.at,
                    Error::new(format_args!("brackets nest past the limit of {MOST_NESTING}")),
                ));
            }
            (Kind::Open, _) => keys.push(HashSet::new()),
            (Kind::Close, _) => drop(keys.pop()),
            (Kind::Colon, Some(key @ Token { kind: Kind::Word | Kind::Quoted, .. })) => {
                let repeated = keys.last_mut().is_some_and(|keys| !keys.insert(key.meaning()));
                if repeated {
                    let error = Error::new(format_args!("the key `{}` is repeated", key.content()));
                    return Err((key.at, error.help("remove one of the two")));
                }
            }
            _ => {}
        }
    }
    Ok(())
}

/// Maps the characters outside strings one for one, and blanks the name before the outermost
/// bracket, which RON would compare with the name of a Rust type. Lines and columns stay as they are.
pub(super) fn tidy(text: &str, map: impl Fn(char) -> char) -> String {
    let (mut tidied, mut copied) = (String::with_capacity(text.len()), 0);
    for word in (Tokens { text, at: 0 }).filter(|token| token.kind == Kind::Word && !token.text.is_ascii()) {
        tidied.push_str(&text[copied..word.at]);
        tidied.extend(word.text.chars().map(&map));
        copied = word.at + word.text.len();
    }
    tidied.push_str(&text[copied..]);
    let mut tokens = Tokens { text: &tidied, at: 0 };
    if let (Some(name @ Token { kind: Kind::Word, .. }), Some(Token { text: "(", .. })) =
        (tokens.next(), tokens.next())
    {
        let (range, blank) = (name.at..name.at + name.text.len(), " ".repeat(name.text.chars().count()));
        tidied.replace_range(range, &blank);
    }
    tidied
}
