//! Tries the walks of a short cycle one by one. With few laps, a fractional flow says little.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::Shape;
use super::graph::{Arc, Graph, grouped};
use super::rule::Rule;
use super::search::Found;
use crate::budget::Budget;
use crate::error::Result;

/// The longest cycle worth walking. Its counts fit in a byte.
const MOST_POSITIONS: usize = 100;

/// Searches for a closed walk, and gives up after entering `effort` positions.
pub(super) fn walk(
    graph: &Graph,
    rules: &[Rule],
    shape: Shape,
    effort: usize,
    budget: &Budget,
) -> Result<Found> {
    if shape.length() > MOST_POSITIONS {
        return Ok(Found::GaveUp);
    }
    let mut bounds = vec![(0, shape.laps); shape.period * shape.symbols];
    for rule in rules {
        if let Rule::Count { phase, symbol, least, most } = *rule {
            let bound = &mut bounds[phase * shape.symbols + symbol];
            *bound = (bound.0.max(least.min(shape.laps + 1)), bound.1.min(most));
        }
    }
    let exits = grouped(graph.arcs.iter().map(|&arc| (arc.from, arc)));
    let (counts, symbols, dead) = (vec![0; bounds.len()], Vec::new(), HashSet::default());
    let mut walker = Walker { exits: &exits, shape, bounds, budget, effort, start: 0, counts, symbols, dead };
    for (&start, _) in exits.iter().filter(|(_, arcs)| arcs[0].phase == 0) {
        walker.start = start;
        walker.dead.clear();
        if walker.closes(start)? {
            return Ok(Found::Cycle(walker.symbols));
        }
    }
    Ok(if walker.effort == 0 { Found::GaveUp } else { Found::Impossible })
}

struct Walker<'a> {
    exits: &'a BTreeMap<usize, Vec<Arc<'a>>>,
    shape: Shape,
    /// The least and most laps for each phase and symbol.
    bounds: Vec<(usize, usize)>,
    budget: &'a Budget,
    effort: usize,
    start: usize,
    /// The laps so far for each phase and symbol. Those that nothing bounds stay 0, so more walks meet.
    counts: Vec<u8>,
    symbols: Vec<usize>,
    /// The positions, nodes and counts that have been tried from this start.
    dead: HashSet<(usize, usize, Vec<u8>)>,
}

impl Walker<'_> {
    fn closes(&mut self, node: usize) -> Result<bool> {
        let (position, shape) = (self.symbols.len(), self.shape);
        if position == shape.length() {
            return Ok(node == self.start);
        }
        self.budget.tick(50)?;
        // Any lap can come first, so a walk through an earlier start has been tried already.
        if self.effort == 0 || node < self.start || !self.dead.insert((position, node, self.counts.clone())) {
            return Ok(false);
        }
        self.effort -= 1;
        let (first, laps_left) =
            (position % shape.period * shape.symbols, shape.laps - position / shape.period - 1);
        for arc in &self.exits[&node] {
            let slot = first + arc.edge.symbol;
            let counted = u8::from(self.bounds[slot] != (0, shape.laps));
            self.counts[slot] += counted;
            self.symbols.push(arc.edge.symbol);
            let owed = (first..first + shape.symbols)
                .map(|it| self.bounds[it].0.saturating_sub(self.counts[it].into()));
            let fits =
                usize::from(self.counts[slot]) <= self.bounds[slot].1 && owed.sum::<usize>() <= laps_left;
            if fits && self.closes(arc.to)? {
                return Ok(true);
            }
            self.symbols.pop();
            self.counts[slot] -= counted;
        }
        Ok(false)
    }
}
