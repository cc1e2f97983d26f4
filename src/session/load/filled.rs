//! Reads what a player has entered in a grid.

use std::path::Path;

use foldhash::HashMap;
use serde_json::Value;

use crate::answer::names::Names;
use crate::base::budget::Limits;
use crate::base::text::{counted, shortened};
use crate::base::{Error, Result};
use crate::input::{Input, open};

/// The text of a file, or of standard input for `-`.
pub(crate) fn read(path: &Path) -> Result<String> {
    let (name, limits) = (path.display().to_string().into(), Limits::default());
    let mut input = match path == Path::new("-") {
        true => Input::new(std::io::stdin(), name, limits),
        false => Input::new(open(path)?, name, limits),
    };
    Ok(input.rest()?.into())
}

/// A file's bytes as the text that the engine reads in them, whatever their encoding.
///
/// # Errors
/// If they are no text. The error is placed in `name`.
pub fn decode(name: &str, content: &[u8]) -> Result<String> {
    Ok(Input::new(content, name.into(), Limits::default()).rest()?.into())
}

/// Reads a filled grid, or a JSON object, as pairs of a variable's number and a value.
pub(crate) fn parse(text: &str, names: &dyn Names) -> Result<Vec<(usize, i64)>> {
    let entries = if text.trim_start().starts_with('{') { object(text, names) } else { grid(text, names) };
    entries.map_err(|error| error.prefixed("in the filled grid"))
}

/// The value that a word stands for, or `None` for a mark of an open cell. A variable's own value wins.
fn value(word: &str, variable: usize, names: &dyn Names) -> Result<Option<i64>> {
    let word = word.strip_suffix(".0").filter(|it| it.parse::<i64>().is_ok()).unwrap_or(word);
    let as_bool =
        [("#", "true"), ("1", "true"), (".", "false"), ("0", "false")].into_iter().find(|it| it.0 == word);
    match names.value(variable, word).or_else(|| names.value(variable, as_bool?.1)) {
        None if !["_", "?", ".", "0", ""].contains(&word) => {
            let error = Error::new(format_args!(
                "`{}` is no value of {}",
                shortened(word),
                names.step_name(variable)
            ));
            Err(error.help("write values as answers print them, and `_` for one that is open"))
        }
        known => Ok(known),
    }
}

fn grid(text: &str, names: &dyn Names) -> Result<Vec<(usize, i64)>> {
    let is_rule = |line: &str| line.contains("--") && line.chars().all(|c| "-+| ".contains(c));
    let lines = || (1..).zip(text.lines()).filter(|it| !is_rule(it.1) && !it.1.starts_with("sep="));
    let is_gap = |c: char| c.is_whitespace() || "|,;[]\"".contains(c);
    let words = Vec::from_iter(
        lines().flat_map(|(at, line)| line.split(is_gap).filter(|it| !it.is_empty()).map(move |it| (at, it))),
    );
    // `12` may be two values only where it cannot be one.
    let is_long_value = |word: &str| {
        word.chars().nth(1).is_some() && !word.starts_with('0') && names.value(0, word).is_some()
    };
    let marks = match words.iter().any(|it| is_long_value(it.1)) {
        true => words.clone(),
        false => words
            .iter()
            .flat_map(|&(at, word)| word.split_inclusive(|_| true).map(move |it| (at, it)))
            .collect(),
    };
    // A spreadsheet leaves the field of an open cell empty, and may end each row with a separator.
    const SEPARATORS: [char; 3] = [',', ';', '\t'];
    let fields =
        |ends: &[char]| {
            let rows = lines().filter(|it| !it.1.trim_matches(' ').is_empty());
            let rows = rows.map(|(at, line)| (at, line.strip_suffix(ends).unwrap_or(line)));
            Vec::from_iter(rows.flat_map(|(at, line)| {
                line.split(SEPARATORS).map(move |it| (at, it.trim_matches([' ', '"'])))
            }))
        };
    let found = match text.contains(SEPARATORS) && !text.contains('[') {
        true => fields(&[]).len(),
        false if words.len() < names.steps() / 2 => marks.len(),
        false => words.len(),
    };
    let wanted = names.steps();
    let Some(cells) =
        [words, fields(&[]), fields(&SEPARATORS), marks].into_iter().find(|it| it.len() == wanted)
    else {
        let error = Error::new(format_args!("expected {}, found {found}", counted(wanted, "value")));
        return Err(error.help(
            "give one for each variable, in order, with `_` for one that is open, and no title or spare rows",
        ));
    };
    let entry = |(variable, (line, word))| {
        let value = value(word, variable, names).map_err(|error| error.prefixed(format_args!("line {line}")));
        value.map(|value| value.map(|it| (variable, it))).transpose()
    };
    cells.into_iter().enumerate().filter_map(entry).collect()
}

fn object(text: &str, names: &dyn Names) -> Result<Vec<(usize, i64)>> {
    let mut input = Input::from_text(text);
    let object: serde_json::Map<String, Value> = input.json()?.unwrap_or_default();
    input.end_after("the object")?;
    let numbers = HashMap::from_iter((0..names.steps()).map(|it| (names.step_name(it), it)));
    let (mut open, mut entries) = (Vec::from_iter(object), Vec::new());
    while let Some((name, entry)) = open.pop() {
        if let Value::Array(items) = entry {
            open.extend(items.into_iter().enumerate().map(|(at, item)| (format!("{name}[{at}]"), item)));
            continue;
        }
        let unknown = || {
            Error::new(format_args!("there is no variable `{}`", shortened(&name)))
                .help(format_args!("the first is `{}`", names.step_name(0)))
        };
        let variable = *numbers.get(&name).ok_or_else(unknown)?;
        if !entry.is_null() {
            let word = entry.as_str().map_or_else(|| entry.to_string(), String::from);
            entries.extend(value(&word, variable, names)?.map(|it| (variable, it)));
        }
    }
    entries.sort_unstable();
    entries.dedup();
    Ok(entries)
}
