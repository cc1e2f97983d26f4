//! A cyclic sequence under local rules and counts, found as a flow.
//!
//! The local rules become one automaton ([`automaton`]), which is crossed with the phases
//! ([`graph`]). A solution is a closed walk in that graph. The counts only care how often the walk
//! takes each arc, so the search ([`search`]) looks for a connected integer flow and then tours it.
//! The number of laps is a number in one equation: it does not make the graph any larger.

mod answer;
mod automaton;
mod flow;
mod graph;
mod lattice;
mod rule;
mod search;
mod walk;

use std::ops::RangeInclusive;

use crate::error::{Error, Result};
use crate::solver::Model;
use rule::Rule;

const MOST_POSITIONS: usize = 10_000_000;

/// A cyclic sequence of symbols that goes round the same phases for some laps, such as shifts on
/// the days of some weeks. Its rules hold across the join of the last position and the first.
///
/// Symbols and phases are numbered from 0. Each rule has a name, by which a conflict cites it.
/// Give the broadest rules first: a hard case is also tried with only the first two, and the counts.
///
/// ```
/// let mut rotation = engine::Rotation::new(["rest", "play"], ["Sat", "Sun"], "weekend", 3);
/// rotation.runs("stamina", [1], 1..=2);
/// rotation.forbid("no long rest", [0, 0]);
/// rotation.count("Sunday matches", 1, 1, 2..=2);
/// let model = engine::Model::rotation(rotation)?;
/// # Ok::<(), engine::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Rotation {
    symbols: Vec<String>,
    phases: Vec<String>,
    lap: String,
    laps: usize,
    rules: Vec<Rule>,
    rule_names: Vec<String>,
}

impl Rotation {
    /// A sequence of `laps` times the phases, without any rule. `lap` is what users call one.
    pub fn new(
        symbols: impl IntoIterator<Item = impl Into<String>>,
        phases: impl IntoIterator<Item = impl Into<String>>,
        lap: impl Into<String>,
        laps: usize,
    ) -> Self {
        Self {
            symbols: symbols.into_iter().map(Into::into).collect(),
            phases: phases.into_iter().map(Into::into).collect(),
            lap: lap.into(),
            laps,
            rules: Vec::new(),
            rule_names: Vec::new(),
        }
    }

    /// Bounds the length of every maximal run of positions that hold any of these symbols. A run
    /// that fills the whole cycle has the cycle's length.
    pub fn runs(
        &mut self,
        name: impl Into<String>,
        symbols: impl IntoIterator<Item = usize>,
        lengths: RangeInclusive<usize>,
    ) {
        let (least, most) = lengths.into_inner();
        self.add(name.into(), Rule::Runs { symbols: symbols.into_iter().collect(), least, most });
    }

    /// Forbids these symbols in a row. A sequence longer than the cycle goes round it again.
    pub fn forbid(&mut self, name: impl Into<String>, sequence: impl IntoIterator<Item = usize>) {
        self.add(name.into(), Rule::Forbid { sequence: sequence.into_iter().collect() });
    }

    /// Bounds the number of laps that hold this symbol at this phase.
    pub fn count(
        &mut self,
        name: impl Into<String>,
        phase: usize,
        symbol: usize,
        laps: RangeInclusive<usize>,
    ) {
        let (least, most) = laps.into_inner();
        self.add(name.into(), Rule::Count { phase, symbol, least, most });
    }

    fn add(&mut self, name: String, rule: Rule) {
        self.rule_names.push(name);
        self.rules.push(rule);
    }

    fn shape(&self) -> Shape {
        Shape { symbols: self.symbols.len(), period: self.phases.len(), laps: self.laps }
    }
}

/// The sizes of a rotation.
#[derive(Clone, Copy)]
struct Shape {
    symbols: usize,
    period: usize,
    laps: usize,
}

impl Shape {
    fn length(self) -> usize {
        self.period.saturating_mul(self.laps)
    }
}

impl Model<'_> {
    /// The model of a [`Rotation`]. A solution's values are its symbols, lap after lap.
    ///
    /// # Errors
    /// If it has no symbol, no position or too many, or if a rule names a symbol or phase that it
    /// does not have, or forbids the empty sequence.
    pub fn rotation(rotation: Rotation) -> Result<Self> {
        let shape = rotation.shape();
        if shape.symbols == 0 || shape.length() == 0 {
            return Err(Error::new("a rotation needs at least one symbol, one phase and one lap"));
        }
        if shape.length() > MOST_POSITIONS {
            return Err(Error::new(format_args!("the cycle is longer than the limit of {MOST_POSITIONS}")));
        }
        for (rule, name) in rotation.rules.iter().zip(&rotation.rule_names) {
            rule.check(shape).map_err(|error| error.prefixed(format_args!("the rule `{name}`")))?;
        }
        Ok(Self(Box::new(rotation)))
    }
}
