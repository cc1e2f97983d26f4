//! A log as JSON, with an object for each row.

use serde_json::{Map, Value};

use super::rows::{Collation, names, no_column};
use crate::base::budget::Limits;
use crate::base::error::Place;
use crate::base::text::shortened;
use crate::base::{Error, Result};
use crate::input::Input;

pub(super) fn read(file: &str, text: &str, rows: &mut Collation) -> Result<()> {
    let (mut input, fields) = (Input::new(text.as_bytes(), file.into(), Limits::default())?, rows.fields());
    let (mut is_supplied, mut first_keys) = (vec![false; fields.len()], None);
    while let Some(object) = input.json::<Map<String, Value>>()? {
        let mut cells = Vec::new();
        for (field, is_supplied) in fields.iter().zip(&mut is_supplied) {
            let mut alike = object.iter().filter(|(key, _)| names(key, field));
            let entry = object.get_key_value(*field).or_else(|| alike.next());
            if !object.contains_key(*field) && alike.next().is_some() {
                let error = Error::new(format_args!("several keys are named `{}`", shortened(field)));
                return Err(input.place_in_line(error));
            }
            if let Some((key, Value::Object(_) | Value::Array(_))) = entry {
                let error = Error::new(format_args!("`{}` has many values", shortened(key))).within(key);
                return Err(input.place_in_line(
                    error.help("write an object for each row, as pandas does with orient=\"records\""),
                ));
            }
            *is_supplied |= entry.is_some();
            cells.push(entry.map_or(("", String::new()), |(key, value)| match value {
                Value::Null => (&**key, String::new()),
                Value::String(text) => (key, text.trim().into()),
                value => (key, value.to_string()),
            }));
        }
        rows.budget.tick(100 * object.len())?;
        rows.push(input.line_number(), |field| &cells[field].1).map_err(|(field, error)| {
            match cells.get(field) {
                Some((key, _)) if !error.is_limit() => input.place_in_line(error.within(key)),
                _ => error,
            }
        })?;
        first_keys.get_or_insert_with(|| Vec::from_iter(object.keys().cloned()));
    }
    let Some((field, _)) = fields.iter().zip(is_supplied).find(|it| !it.1) else { return Ok(()) };
    Err(no_column(field, first_keys.iter().flatten().map(|key| &**key)).placed(|_| Place::new(file, 1, 1)))
}
