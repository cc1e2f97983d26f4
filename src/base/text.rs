//! Small helpers for text that people read.

use std::borrow::Cow;
use std::fmt::{Display, Write};

/// Spells out control characters, so that a name from a spec cannot drive a terminal.
///
/// ```
/// assert_eq!(engine::printable("red\u{1b}[31m"), r"red\u{1b}[31m");
/// ```
pub fn printable(text: &str) -> Cow<'_, str> {
    escape_controls(text, |c| c.escape_default().to_string())
}

/// Escapes the controls in JSON text that its writer leaves, which are those from U+0020 on.
pub(crate) fn printable_json(json: &str) -> Cow<'_, str> {
    escape_controls(json, |c| format!("\\u{:04x}", u32::from(c)))
}

pub(crate) fn is_hazard(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape_controls(text: &str, escape: impl Fn(char) -> String) -> Cow<'_, str> {
    let is_plain = text.bytes().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(&byte));
    if is_plain || !text.contains(is_hazard) {
        return text.into();
    }
    let mut safe = String::new();
    for c in text.chars() {
        if is_hazard(c) { safe.push_str(&escape(c)) } else { safe.push(c) }
    }
    safe.into()
}

/// The name that `found` is most likely a slip for.
pub(crate) fn nearest<'a>(found: &str, names: &[&'a str]) -> Option<&'a str> {
    let found = shortened(found).to_lowercase();
    let allowed = ((found.chars().count() + 1) / 3).max(1);
    let distances = names.iter().map(|&name| (strsim::osa_distance(&found, &name.to_lowercase()), name));
    let (distance, name) = distances.min_by_key(|&(distance, _)| distance)?;
    (distance <= allowed).then_some(name)
}

/// Cuts text that is quoted in a message down to a readable length.
pub(crate) fn shortened(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// Joins items as `a`, `a and b`, or `a, b and c`.
pub(crate) fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter().enumerate().peekable();
    let mut text = String::new();
    while let Some((index, item)) = items.next() {
        let joint = match (index, items.peek()) {
            (0, _) => "",
            (_, None) => " and ",
            _ => ", ",
        };
        let _ = write!(text, "{joint}{item}");
    }
    text
}

/// A number with its noun, such as `1 state` or `2 states`.
pub(crate) fn counted(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}
