//! Where a chart's looks stand in time, and where its gaps are.

use std::collections::BTreeMap;
use std::ops::Range;

use serde_json::{Value, json};

use crate::answer::logbook::Logbook;
use crate::base::text::counted;

/// A wait is a gap if it is more than so many times as long as three quarters of the waits are.
const GAP: f64 = 4.0;
const MOST_GAPS: usize = 2000;

pub(super) struct TimeAxis {
    /// For each look. Looks that share a move are spread over it, so the unit is a part of a move.
    places: Vec<f64>,
    /// The median distance between two looks.
    usual: f64,
    /// Each look that follows a gap, with the gap's length in words.
    gaps: BTreeMap<usize, String>,
}

impl TimeAxis {
    pub fn new(logbook: &Logbook, looks: usize, notes: &mut Vec<String>) -> Self {
        let moves =
            Vec::from_iter((0..looks).map(|look| logbook.moves.get(look).map_or(look as f64, |&it| it)));
        let ties = || moves.chunk_by(|a, b| a == b);
        let parts = ties().map(<[_]>::len).max().unwrap_or(1);
        let spread = |tie: &[f64]| {
            let (start, looks) = (tie[0] * parts as f64, tie.len());
            (0..looks).map(move |look| start + (look * parts / looks) as f64)
        };
        let places = Vec::from_iter(ties().flat_map(spread));
        let mut waits = Vec::from_iter((1..looks).map(|look| (places[look] - places[look - 1], look)));
        waits.sort_by(|a, b| a.0.total_cmp(&b.0));
        let quantile = |quarters: usize| {
            waits.get(waits.len().saturating_sub(1) * quarters / 4).map_or(1.0, |it| it.0.max(1.0))
        };
        let least_gap = (GAP * quantile(3)).max(parts as f64);
        let gaps = &waits[waits.partition_point(|wait| wait.0 <= least_gap)..];
        if gaps.len() > MOST_GAPS {
            notes.push(format!("The longest {MOST_GAPS} of {} gaps are marked.", gaps.len()));
        }
        let words = |look: usize| duration(moves[look] - moves[look - 1], logbook.move_seconds);
        let gaps = gaps.iter().rev().take(MOST_GAPS).map(|&(_, look)| (look, words(look))).collect();
        Self { usual: quantile(2), places, gaps }
    }

    /// The looks of each column. No column spans a gap.
    pub fn columns(&self, most_looks: usize) -> Vec<Range<usize>> {
        let ends =
            Vec::from_iter([0].into_iter().chain(self.gaps.keys().copied()).chain([self.places.len()]));
        let cut = |ends: &[usize]| {
            let end = ends[1];
            (ends[0]..end).step_by(most_looks).map(move |first| first..end.min(first + most_looks))
        };
        ends.windows(2).flat_map(cut).collect()
    }

    /// Each column's distance from the one before, and its own length and number of looks unless all have one look.
    pub fn data(&self, columns: &[Range<usize>]) -> Value {
        let distance = |from: usize, to: usize| (self.places[to] - self.places[from]) as u64;
        let wide = if columns.len() < self.places.len() { columns } else { &[] };
        let gap = |(column, looks): (usize, &Range<usize>)| Some((column, self.gaps.get(&looks.start)?));
        json!({
            "leads": Vec::from_iter(columns.iter().map(|looks| distance(looks.start.saturating_sub(1), looks.start))),
            "spans": Vec::from_iter(wide.iter().map(|looks| distance(looks.start, looks.end - 1))),
            "sizes": Vec::from_iter(wide.iter().map(Range::len)),
            "usual": self.usual,
            "gaps": Vec::from_iter(columns.iter().enumerate().filter_map(gap)),
        })
    }
}

/// Such as `30 days` or `2.5 hours`, and in moves if their length is not known.
fn duration(moves: f64, move_seconds: Option<f64>) -> String {
    let Some(seconds) = move_seconds.map(|it| it * moves) else { return counted(moves, "move") };
    let units = [("day", 86_400.0), ("hour", 3600.0), ("minute", 60.0), ("second", 1.0)];
    let (unit, length) =
        units.into_iter().find(|unit| seconds >= 2.0 * unit.1).unwrap_or(("millisecond", 0.001));
    counted((seconds / length * 10.0).round() / 10.0, unit)
}
