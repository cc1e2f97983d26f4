//! Users' text and data as HTML, in which they stay text.

use html_escape::encode_safe;
use serde_json::Value;

use crate::base::text::printable;

/// The most bytes of one text that a page quotes.
const MOST_QUOTED: usize = 1_000_000;
/// A longer line wraps, even if it looks like a row of a grid.
const LONGEST_ROW: usize = 200;
/// So many letters fit on a phone.
const NARROW: usize = 40;

pub(super) fn escaped(text: &str) -> String {
    // XML has no way to write the last two.
    encode_safe(&printable(text)).replace("&#x2F;", "/").replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// Small print, a paragraph for each sentence. Backticks enclose a command.
pub(super) fn notes(sentences: &[String]) -> String {
    let part =
        |(at, text): (usize, &str)| if at % 2 == 1 { format!("<code>{text}</code>") } else { text.into() };
    let note = |sentence: &String| String::from_iter(escaped(sentence).split('`').enumerate().map(part));
    sentences.iter().map(|sentence| format!("<p class=\"note\">{}</p>\n", note(sentence))).collect()
}

/// A row of a grid keeps its shape. Any other line may wrap, if possible between its columns.
fn line(line: &str) -> String {
    if line.len() <= LONGEST_ROW && (line.len() <= NARROW || !line.contains(['=', ',', ':'])) {
        return escaped(line);
    }
    let cell = |text: &str| match text.trim_start_matches(' ') {
        "" => text.into(),
        words => {
            format!("{}<span class=\"cell\">{}</span>", &text[..text.len() - words.len()], escaped(words))
        }
    };
    let is_table = line.trim().contains("  ") && line.len() <= LONGEST_ROW;
    let content =
        if is_table { Vec::from_iter(line.split("  ").map(cell)).join("  ") } else { escaped(line) };
    format!("<span class=\"wraps\">{content}</span>")
}

/// Lines as a terminal would show them.
pub(super) fn preformatted(text: &str) -> String {
    let end = (0..=text.len().min(MOST_QUOTED)).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0);
    let lines = Vec::from_iter(text[..end].lines().map(line));
    let cut = (end < text.len()).then(|| {
        let (shown, all) = (text[..end].chars().count(), text.chars().count());
        format!("These are the first {shown} of {all} characters. `engine solve --witness` prints them all.")
    });
    format!("<pre>{}</pre>\n{}", lines.join("\n"), notes(cut.as_slice()))
}

/// The content of a `script` element of JSON.
pub(super) fn data(mut value: Value) -> String {
    spell_out_controls(&mut value);
    // Without a `<`, nothing in the data can end its element.
    value.to_string().replace('<', "\\u003c")
}

fn spell_out_controls(value: &mut Value) {
    match value {
        Value::String(text) => *text = Vec::from_iter(text.split('\n').map(printable)).join("\n"),
        Value::Array(items) => items.iter_mut().for_each(spell_out_controls),
        Value::Object(fields) => fields.values_mut().for_each(spell_out_controls),
        _ => {}
    }
}
