//! A log as JSON, with an object for each row.

use serde_json::{Map, Value};

use super::rows::Collation;
use crate::base::error::Place;
use crate::base::text::{nearest, shortened};
use crate::base::{Error, Result};
use crate::input::Input;
use crate::input::table::{Cell, column_named, no_column, trimmed};

pub(super) fn is_json(text: &str) -> bool {
    // A title above JSON is to be refused as that, and not as a header without the readings.
    let is_titled =
        text.lines().nth(1).is_some_and(|second| second.starts_with("{\"") || second.trim_end() == "[");
    is_titled
        || text.trim() == "[]"
        || text.trim_start().trim_start_matches('[').trim_start().starts_with('{')
}

pub(super) fn read(file: &str, text: &str, rows: &mut Collation) -> Result<()> {
    let (mut input, fields) = (Input::new(text.as_bytes(), file.into(), rows.budget.limits()), rows.fields());
    let (mut is_supplied, mut first_keys) = (vec![false; fields.len()], None);
    // The keys of the last row, and the one that each field has among them.
    let (mut keys, mut places) = (Vec::<String>::new(), vec![None; fields.len()]);
    if text.trim() == "[]" {
        return Ok(());
    }
    while let Some(object) = input.json::<Map<String, Value>>()? {
        rows.budget.tick(100 * object.len())?;
        if !object.keys().eq(&keys) {
            keys = object.keys().cloned().collect();
            let headings = Vec::from_iter(keys.iter().map(String::as_str));
            let found = fields.iter().map(|field| column_named(field, &headings));
            places = found.collect::<Result<_>>().map_err(|error| input.place_in_line(error))?;
            is_supplied
                .iter_mut()
                .zip(&places)
                .for_each(|(is_supplied, place)| *is_supplied |= place.is_some());
            first_keys.get_or_insert_with(|| keys.clone());
        }
        let key = |field: usize| places.get(field).copied().flatten().map(|place| &keys[place]);
        let mut cells = Vec::new();
        for field in 0..fields.len() {
            cells.push(match key(field).map(|key| (key, &object[key])) {
                None | Some((_, Value::Null)) => (String::new(), false),
                Some((_, Value::String(text))) => (trimmed(text).into(), false),
                Some((key, Value::Object(_) | Value::Array(_))) => {
                    return Err(input.place_in_line(nested(key)));
                }
                Some((_, value)) => (value.to_string(), value.is_number()),
            });
        }
        let cell = |field: usize| match &cells[field] {
            (number, true) => Cell::Number(number),
            (text, false) => Cell::Text(text),
        };
        rows.push(input.line_number(), cell).map_err(|(field, error)| match key(field) {
            _ if error.is_limit() => error,
            Some(key) => input.place_in_line(error.within(key)),
            None => input.place_in_line(error),
        })?;
    }
    let headings = Vec::from_iter(first_keys.iter().flatten().map(String::as_str));
    // In a log that is followed, a key may be yet to come, unless it seems to be misspelt.
    let strays = Vec::from_iter(headings.iter().copied().filter(|it| !fields.contains(it)));
    let is_due = |field: &str| {
        rows.rows_left_out.is_none() || !is_supplied.contains(&true) || nearest(field, &strays).is_some()
    };
    let Some((field, _)) = fields.iter().zip(&is_supplied).find(|it| !it.1 && is_due(it.0)) else {
        return Ok(());
    };
    Err(no_column(field, &headings).placed(|_| Place::new(file, 1, 1)))
}

fn nested(key: &str) -> Error {
    Error::new(format_args!("`{}` has many values", shortened(key)))
        .help("write an object for each row, as pandas does with orient=\"records\"")
        .within(key)
}
