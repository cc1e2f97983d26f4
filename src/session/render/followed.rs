//! The rows of a log that is followed, a line each.

use std::fmt::Write;

use serde_json::Value;

use super::collector::Format;
use super::history::{forecast_in_words, likeliest_states};
use super::table::{inert, likeliest, plain};
use crate::answer::chances::{Filtered, Forecast};
use crate::base::text::{printable, printable_json};
use crate::base::{Error, Result};

impl Filtered {
    /// What `--follow --format json` prints for it.
    pub fn json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }
}

pub(crate) fn write_followed(rows: &[Filtered], format: Format) -> Result<String> {
    let mut out = String::new();
    if format == Format::Csv {
        return table(rows).map_err(Error::new);
    }
    for row @ Filtered { look, sequence, time, states, probabilities, surprise, forecast } in rows {
        if format == Format::Json {
            let _ = writeln!(out, "{}", printable_json(&row.json()));
            continue;
        }
        let mut line = format!("look {look}");
        sequence.iter().for_each(|it| _ = write!(line, " of {it}"));
        time.iter().for_each(|it| _ = write!(line, " at {it}"));
        let _ = write!(
            line,
            ": {}",
            likeliest_states(states.iter().map(String::as_str).zip(probabilities.iter().copied()))
        );
        surprise.iter().for_each(|it| _ = write!(line, "; surprise {it:.1}"));
        forecast.iter().for_each(|it| _ = write!(line, "; {}", forecast_in_words(it)));
        let _ = writeln!(out, "{}", printable(&line));
    }
    Ok(out)
}

/// The likeliest state and the expected readings, under headings such as `watts in 2`.
fn forecast_cells(
    Forecast { ahead, states, probabilities, expected, band, .. }: &Forecast,
) -> Vec<(String, String)> {
    let mut cells = Vec::new();
    let mut add = |heading: &str, cell: String| cells.push((format!("{heading} in {ahead}"), cell));
    if let Some((state, probability)) = likeliest(states, probabilities) {
        add("state", inert(state).into_owned());
        add("probability", probability.to_string());
    }
    for (name, value) in expected {
        add(name, plain(value));
        for (end, value) in
            ["low", "high"].into_iter().zip(band.get(name).and_then(Value::as_array).into_iter().flatten())
        {
            add(&format!("{name} {end}"), plain(value));
        }
    }
    cells
}

/// Each row has its likeliest state, and then its forecast.
fn table(rows: &[Filtered]) -> csv::Result<String> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for Filtered { look, sequence, time, states, probabilities, surprise, forecast } in rows {
        let likeliest = likeliest(states, probabilities);
        let texts =
            [("sequence", sequence.as_ref()), ("time", time.as_ref()), ("state", likeliest.map(|it| it.0))];
        let mut cells = vec![("look", look.to_string())];
        cells.extend(
            texts.into_iter().filter_map(|(heading, text)| Some((heading, inert(text?).into_owned()))),
        );
        cells.extend(
            [("probability", likeliest.map(|it| it.1)), ("surprise", *surprise)]
                .map(|(heading, it)| (heading, it.map(|it| it.to_string()).unwrap_or_default())),
        );
        let ahead = Vec::from_iter(forecast.iter().flat_map(forecast_cells));
        cells.extend(ahead.iter().map(|(heading, cell)| (&**heading, cell.clone())));
        if *look == 1 {
            writer.write_record(cells.iter().map(|it| it.0))?;
        }
        writer.write_record(cells.iter().map(|it| &it.1))?;
    }
    writer.flush()?;
    Ok(String::from_utf8_lossy(writer.get_ref()).into())
}
