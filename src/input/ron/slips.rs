//! Slips of the hand that RON's own errors would describe badly, or that it would take without one.

use super::tokens::{RonKind, RonToken, RonTokens};
use crate::base::error::Error;
use crate::base::text::shortened;

const CURLY_QUOTES: [char; 9] = ['“', '”', '„', '‟', '‘', '’', '«', '»', '＂'];

/// The slip that explains why parsing failed at this offset, with its own offset.
pub(super) fn explain(text: &str, failed_at: usize) -> Option<(usize, Error)> {
    let read = || RonTokens { text, at: 0 }.take_while(|token| token.at <= failed_at);
    read().find_map(|token| curly_quote(token).or_else(|| foreign_comment(text, token))).or_else(|| {
        // The parser stops in a slip, or at the token after it.
        let near = read().fold([None; 4], |[_, a, b, c], token| [a, b, c, Some(token)]);
        let words = near.into_iter().rev().flatten().filter(|token| token.kind == RonKind::Word);
        let mut slips =
            words.filter_map(|word| grouped_digits(text, word).or_else(|| bare_range(text, word)));
        slips
            .find(|(_, end, _)| text.get(*end..failed_at).is_none_or(|between| between.trim().len() <= 1))
            .map(|(start, _, error)| (start, error))
    })
}

/// Numbers such as `1,000` in a list, where they are two numbers.
pub(super) fn doubts(text: &str) -> impl Iterator<Item = (usize, Error)> {
    let is_padded = |word: &RonToken| text[word.end()..].starts_with(",0");
    let words =
        RonTokens { text, at: 0 }.filter(move |token| token.kind == RonKind::Word && is_padded(token));
    words.filter_map(|word| grouped_digits(text, word)).map(|(start, end, error)| {
        let message = format!("`{}` is read as several numbers", shortened(&text[start..end]));
        (start, Error::new(message).help(error.fix().unwrap_or_default()))
    })
}

fn curly_quote(token: RonToken) -> Option<(usize, Error)> {
    let closes = |rest: &str| rest.trim_start_matches(' ').starts_with([',', ':', ')', ']', '}']);
    // In a string a curly quote is text, unless it stands where the closing quote would.
    let (at, quote) = token.text.match_indices(CURLY_QUOTES).find(|(at, quote)| match token.kind {
        RonKind::Quoted => {
            closes(&token.text[at + quote.len()..]) && !token.text[..*at].contains(CURLY_QUOTES)
        }
        _ => true,
    })?;
    let error = Error::new(format_args!("`{quote}` is a curly quote"));
    Some((
        token.at + at,
        error.help("write straight double quotes, `\"`, and turn off your editor's smart quotes"),
    ))
}

/// A comment as another language writes it, or the fence of a code block.
fn foreign_comment(text: &str, token: RonToken) -> Option<(usize, Error)> {
    let rest = Some(&text[token.at..]).filter(|_| token.kind == RonKind::Word)?;
    if rest.starts_with("```") {
        return Some((token.at, Error::new("this is the fence of a code block").help("remove both fences")));
    }
    let sign = ["#", "%", ";", "--"].into_iter().find(|sign| rest.starts_with(sign))?;
    let error = Error::new(format_args!("`{sign}` does not start a comment in a spec"));
    Some((token.at, error.help("start it with `//`")))
}

/// A number from this word on with its thousands set off, as its start, its end and the error.
fn grouped_digits(text: &str, word: RonToken) -> Option<(usize, usize, Error)> {
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    let start = word.at + usize::from(word.text.starts_with('-'));
    let first = start + digits(&text[start..]);
    let (name, mark) = [("comma", ','), ("space", ' '), ("apostrophe", '\''), ("point", '.')]
        .into_iter()
        .find(|(_, mark)| text[first..].starts_with(*mark))?;
    let mut end = first;
    while text[end..].strip_prefix(mark).is_some_and(|rest| digits(rest) == 3) {
        end += 4;
    }
    let continues = text[..start]
        .strip_suffix(mark)
        .is_some_and(|before| first - start == 3 && before.ends_with(|c: char| c.is_ascii_digit()));
    if end == first || continues || !(1..=3).contains(&(first - start)) {
        return None;
    }
    let written = shortened(&text[word.at..end]);
    let error = Error::new(format_args!("a whole number cannot hold the {name} in `{written}`"));
    let help = format!("write `{}` or `{}`", written.replace(mark, ""), written.replace(mark, "_"));
    Some((word.at, end, error.help(help)))
}

fn bare_range(text: &str, word: RonToken) -> Option<(usize, usize, Error)> {
    let range = shortened(Some(word.text).filter(|word| word.contains(".."))?);
    let error = Error::new(format_args!("the range `{range}` is missing its quotes"));
    let is_whole = text[word.end()..].trim_start().starts_with([',', ')', ']', '}']);
    let help = if is_whole { format!("write \"{range}\"") } else { "put it in double quotes".into() };
    Some((word.at, word.end(), error.help(help)))
}
