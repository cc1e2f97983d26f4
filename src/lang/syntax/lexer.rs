//! Cuts an expression into tokens.

use std::fmt::{self, Display};

use super::source::excerpt;
use crate::base::{Budget, Error, Result};

const MOST_CHARACTERS: usize = 4_000_000;
const KEYWORDS: [&str; 5] = ["if", "else", "in", "true", "false"];
/// Longer signs come before those that they start with.
const SIGNS: [&str; 31] = [
    "..=", "..", "=>", "==", "!=", "<=", ">=", "<<", ">>", "&&", "||", "+", "-", "*", "/", "%", "&", "|",
    "^", "!", "<", ">", "(", ")", "[", "]", "{", "}", ",", ";", "=",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Token {
    Number(u64),
    /// By its bits, with the digits after its point unless it has an exponent.
    Real(u64, Option<u8>),
    Name(String),
    /// What stands between single quotes.
    Text(String),
    /// An operator, a bracket or a keyword.
    Sign(&'static str),
    End,
}

impl Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => write!(f, "`{number}`"),
            Self::Text(text) => write!(f, "`'{}'`", excerpt(text)),
            Self::Real(bits, _) => write!(f, "`{:?}`", f64::from_bits(*bits)),
            Self::Name(name) => write!(f, "`{}`", excerpt(name)),
            Self::Sign(sign) => write!(f, "`{sign}`"),
            Self::End => f.write_str("the end"),
        }
    }
}

fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub(crate) fn is_name(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(is_word_character)
        && !KEYWORDS.contains(&text)
}

/// The tokens, each with the index of its first character. The last is [`Token::End`].
pub(crate) fn tokens(text: &str) -> Result<Vec<(Token, usize)>> {
    if text.chars().count() > MOST_CHARACTERS {
        return Err(Error::new(format_args!(
            "the expression is over the limit of {MOST_CHARACTERS} characters"
        )));
    }
    // Rules are parsed before any case has a budget, and a token's node takes about this much.
    Budget::default().reserve(text.len() * 200)?;
    let text = text.replace('\u{2212}', "-");
    let (mut tokens, mut rest, mut at) = (Vec::new(), text.as_str(), 0);
    while let Some(first) = rest.chars().next() {
        let word = &rest[..rest.find(|c| !is_word_character(c)).unwrap_or(rest.len())];
        let length = if first.is_whitespace() || matches!(first, '\u{200b}' | '\u{feff}') {
            first.len_utf8()
        } else if let Some(real) = leading_real(rest) {
            let value = real.replace('_', "").parse::<f64>().ok().filter(|value| value.is_finite());
            let has_digits =
                || real.split(['e', 'E']).next().is_some_and(|it| it.contains(|c| ('1'..='9').contains(&c)));
            if value == Some(0.0) && has_digits() {
                let error = Error::new(format_args!("`{}` is too small for a number", excerpt(real)));
                return Err(error.help("write it with `exp`, as in `exp(-1000)`").at_character(at));
            }
            let bad = || Error::new(format_args!("`{}` is not a number", excerpt(real))).at_character(at);
            let fraction = real.split_once('.').filter(|_| !real.contains(['e', 'E']));
            let places = fraction.and_then(|it| it.1.replace('_', "").len().try_into().ok());
            tokens.push((Token::Real(value.ok_or_else(bad)?.to_bits(), places), at));
            real.len()
        } else if first == '\'' {
            let quoted = leading_text(rest)
                .ok_or_else(|| Error::new("this quote is never closed").at_character(at))?;
            tokens.push((Token::Text(quoted.replace("''", "'")), at));
            quoted.len() + 2
        } else if first == '.' && rest[1..].starts_with(|c: char| is_word_character(c) && !c.is_ascii_digit())
        {
            tokens.push((Token::Sign("."), at));
            1
        } else if !word.is_empty() {
            tokens.push((word_token(word).map_err(|error| error.at_character(at))?, at));
            word.len()
        } else {
            if let Some(arrow) = ["->", "<->"].into_iter().find(|arrow| rest.starts_with(arrow)) {
                let error = Error::new(format_args!("there is no operator `{arrow}`"));
                return Err(error
                    .help("\"a implies b\" is `a => b`, and \"a exactly if b\" is `a == b`")
                    .at_character(at));
            }
            let sign = SIGNS.into_iter().find(|sign| rest.starts_with(sign));
            let sign = sign.ok_or_else(|| stray(first).at_character(at))?;
            tokens.push((Token::Sign(sign), at));
            sign.len()
        };
        at += rest[..length].chars().count();
        rest = &rest[length..];
    }
    tokens.push((Token::End, at));
    Ok(tokens)
}

/// The real that the text starts with, such as `0.5` or `1e-9`.
fn leading_real(text: &str) -> Option<&str> {
    fn after_digits(text: &str) -> Option<&str> {
        let digits = text.strip_prefix(|c: char| c.is_ascii_digit())?;
        Some(digits.trim_start_matches(|c: char| c.is_ascii_digit() || c == '_'))
    }
    let whole = after_digits(text)?;
    let fraction = whole.strip_prefix('.').and_then(after_digits).unwrap_or(whole);
    let exponent =
        fraction.strip_prefix(['e', 'E']).map(|rest| rest.strip_prefix(['+', '-']).unwrap_or(rest));
    let rest = exponent.and_then(after_digits).unwrap_or(fraction);
    (rest.len() < whole.len()).then(|| &text[..text.len() - rest.len()])
}

/// What stands between the quote that the text starts with and the closing one. A quote inside is doubled.
fn leading_text(text: &str) -> Option<&str> {
    let mut end = 0;
    while text[end..].starts_with('\'') {
        end += 2 + text[end + 1..].find('\'')?;
    }
    Some(&text[1..end - 1])
}

fn word_token(word: &str) -> Result<Token> {
    if !word.starts_with(|c: char| c.is_ascii_digit()) {
        return Ok(KEYWORDS
            .into_iter()
            .find(|&keyword| keyword == word)
            .map_or_else(|| Token::Name(word.into()), Token::Sign));
    }
    let digits = word.replace('_', "");
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        Some(("0b", digits)) => (digits, 2),
        _ => (digits.as_str(), 10),
    };
    u64::from_str_radix(digits, radix).map(Token::Number).map_err(|cause| match cause.kind() {
        std::num::IntErrorKind::PosOverflow => too_large(excerpt(word)),
        _ => Error::new(format_args!("`{}` is not a number", excerpt(word))),
    })
}

pub(super) fn too_large(number: impl Display) -> Error {
    Error::new(format_args!("overflow: `{number}` does not fit in a 64-bit integer"))
}

fn stray(c: char) -> Error {
    let error = Error::new(format_args!("unexpected character `{}`", c.escape_debug()));
    match c {
        '.' => error.help("a real is `0.5`, a range is `a..b`, and functions are called as in `len(a)`"),
        '?' | ':' => error.help("write `if condition { a } else { b }`"),
        '"' => error.help("a symbol is written without quotes, and a table's text or key in single ones"),
        '~' => error.help("`!` flips the bits of an integer"),
        '≤' | '≥' | '≠' | '×' | '–' => error.help("write `<=`, `>=`, `!=`, `*` and `-` in ASCII"),
        _ => error,
    }
}
