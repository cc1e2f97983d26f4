//! The data behind a page's chart of probabilities over time, cut down to what a browser can show.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::answer::chances::{History, Posterior};
use crate::answer::names::Names;
use crate::base::text::shortened;

/// Beyond these, neighbouring states share a band, and neighbouring looks a column.
const MOST_BANDS: usize = 200;
const MOST_CELLS: usize = 2_000_000;
const MOST_COLUMNS: usize = 200_000;
/// A probability is one of so many letters, from `(` on.
const SHADES: f64 = 50.0;

/// `suspects` are looks, each with the words that accuse it.
pub(crate) fn chart(
    posterior: &Posterior,
    run: Option<&History>,
    suspects: &[(usize, String)],
    names: &dyn Names,
) -> Value {
    let (states, looks) = (&posterior.names.0, posterior.looks());
    let per_band = states.len().div_ceil(MOST_BANDS).max(1);
    let bands = states.len().div_ceil(per_band);
    let per_column = looks.div_ceil(MOST_COLUMNS.min(MOST_CELLS / bands.max(1))).max(1);
    let firsts = || (0..looks).step_by(per_column);

    let mut cells = String::new();
    for first in firsts() {
        let (mut sums, within) = (vec![0.0; bands], first..looks.min(first + per_column));
        for &(state, probability) in within.clone().flat_map(|look| posterior.listed_at(look)) {
            sums[state as usize / per_band] += probability / within.len() as f64;
        }
        cells.extend(sums.iter().map(|sum| char::from(b'(' + (sum.min(1.0) * SHADES).round() as u8)));
    }
    let band_of: HashMap<&str, usize> =
        states.iter().enumerate().map(|(at, name)| (&**name, at / per_band)).collect();
    let run =
        run.map(|run| Vec::from_iter(firsts().map(|look| band_of.get(run.names.get(run.states[look])))));
    let label = |band: &[String]| match band {
        [first, .., last] => format!("{} to {}", shortened(first), shortened(last)),
        _ => shortened(&band[0]).into(),
    };
    json!({
        "looks": looks,
        "perColumn": per_column,
        "bands": Vec::from_iter(states.chunks(per_band).map(label)),
        "shades": SHADES,
        "cells": cells,
        "run": run,
        "times": Vec::from_iter(firsts().filter_map(|look| names.time(look).map(shortened))),
        "suspects": suspects,
    })
}
