//! Compiles the local rules into one automaton, whose closed walks are the cycles that obey them.

use foldhash::HashMap;

use super::components::strong_parts;
use super::constraint::CyclicConstraint;
use super::dimensions::Dimensions;
use super::grouping::push;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};

const MOST_STATES: usize = 200_000;

/// The state of a monitor that began inside a run, and so cannot know its length.
const UNSURE: u32 = u32::MAX;

/// Watches one rule, a symbol at a time.
enum Monitor<'a> {
    /// The state is the length of the current run. Without a `most` it stops growing at `least`.
    Runs { symbols: &'a [usize], least: u32, most: Option<u32> },
    /// The state is the length of the longest start of the sequence that has just been read.
    /// After a mismatch it falls back along `borders`, as in Knuth, Morris and Pratt's method.
    Forbid { sequence: &'a [usize], borders: Vec<usize> },
}

impl<'a> Monitor<'a> {
    fn new(rule: &'a CyclicConstraint, length: usize) -> Option<Self> {
        Some(match *rule {
            CyclicConstraint::Runs { ref symbols, least, most } if least > most.min(length) => {
                Self::Runs { symbols, least: 1, most: Some(0) }
            }
            CyclicConstraint::Runs { ref symbols, least, most } => Self::Runs {
                symbols,
                least: least.max(1) as u32,
                most: (most < length).then_some(most as u32),
            },
            CyclicConstraint::Forbid { ref sequence } => {
                Self::Forbid { sequence, borders: borders(sequence) }
            }
            CyclicConstraint::Count { .. } => return None,
        })
    }

    /// A state that objects to nothing which the unseen past could have made right.
    fn start(&self) -> u32 {
        match *self {
            Self::Runs { most: Some(_), .. } => UNSURE,
            Self::Runs { least, most: None, .. } => least,
            Self::Forbid { .. } => 0,
        }
    }

    fn step(&self, state: u32, symbol: usize) -> Option<u32> {
        match *self {
            Self::Runs { symbols, least, .. } if !symbols.contains(&symbol) => {
                (state == 0 || state >= least).then_some(0)
            }
            Self::Runs { .. } if state == UNSURE => Some(UNSURE),
            Self::Runs { most: Some(most), .. } => (state < most).then_some(state + 1),
            Self::Runs { least, most: None, .. } => Some(least.min(state + 1)),
            Self::Forbid { sequence, ref borders } => {
                let matched = extended(sequence, borders, state as usize, symbol);
                (matched < sequence.len()).then_some(matched as u32)
            }
        }
    }

    /// A bound on the work of one step from this state.
    fn cost(&self, state: u32) -> usize {
        match self {
            Self::Runs { symbols, .. } => 4 + symbols.len(),
            Self::Forbid { .. } => 4 + state as usize,
        }
    }

    fn opens_run(&self, state: u32, symbol: usize) -> bool {
        state == 0 && matches!(self, Self::Runs { symbols, .. } if symbols.contains(&symbol))
    }
}

/// For each start of the sequence, by its length, the longest shorter start that also ends it.
fn borders(sequence: &[usize]) -> Vec<usize> {
    let mut borders = vec![0, 0];
    for (read, &symbol) in sequence.iter().enumerate().skip(1) {
        borders.push(extended(sequence, &borders, borders[read], symbol));
    }
    borders
}

/// How much of the sequence is matched after one more symbol.
fn extended(sequence: &[usize], borders: &[usize], mut matched: usize, symbol: usize) -> usize {
    while matched > 0 && sequence[matched] != symbol {
        matched = borders[matched];
    }
    matched + usize::from(sequence[matched] == symbol)
}

pub(super) struct DfaEdge {
    pub from: usize,
    pub to: usize,
    pub symbol: usize,
    /// The rules, in some numbering, of which this edge begins a run. It only guides the search.
    pub opens: Vec<usize>,
}

pub(super) struct Dfa {
    pub states: usize,
    /// Ordered by `from`, then by `symbol`.
    pub edges: Vec<DfaEdge>,
}

impl Dfa {
    pub fn new(rules: &[CyclicConstraint], size: Dimensions, budget: &Budget) -> Result<Self> {
        let mut monitors = Vec::new();
        for rule in rules {
            budget.tick(4 + rule.extent())?;
            budget.reserve(rule.extent().saturating_mul(2 * size_of::<usize>()))?;
            monitors.extend(Monitor::new(rule, size.length()));
        }
        let mut automaton = Self::product(&monitors, size.symbols, budget)?;
        let ends = automaton.edges.iter().map(|edge| (edge.from, edge.to));
        let part = strong_parts(automaton.states, ends, budget)?;
        automaton.edges.retain(|edge| part[edge.from] == part[edge.to]);
        automaton.minimised(budget)
    }

    /// Runs the monitors side by side. Unsure states lead to the others but get no edges.
    fn product(monitors: &[Monitor], symbols: usize, budget: &Budget) -> Result<Self> {
        let start: Vec<u32> = monitors.iter().map(Monitor::start).collect();
        let mut numbers = HashMap::from_iter([(start.clone(), 0)]);
        let (mut pending, mut edges) = (std::collections::VecDeque::from([start]), Vec::new());
        let mut from = 0;
        while let Some(state) = pending.pop_front() {
            budget.reached(from, "state of the rules' automaton");
            let watching = || monitors.iter().zip(state.iter().copied());
            let cost = watching().map(|(monitor, at)| monitor.cost(at)).fold(20, usize::saturating_add);
            for symbol in 0..symbols {
                budget.tick(cost)?;
                let next: Option<Vec<u32>> =
                    watching().map(|(monitor, at)| monitor.step(at, symbol)).collect();
                let Some(next) = next else { continue };
                let fresh = numbers.len();
                if fresh == numbers.capacity() {
                    budget.reserve(fresh.saturating_mul(4 * size_of::<(Vec<u32>, usize)>()))?;
                }
                let to = *numbers.entry(next).or_insert_with_key(|next| {
                    pending.push_back(next.clone());
                    fresh
                });
                if !state.contains(&UNSURE) {
                    let opens =
                        (0..monitors.len()).filter(|&rule| monitors[rule].opens_run(state[rule], symbol));
                    push(&mut edges, DfaEdge { from, to, symbol, opens: opens.collect() }, budget)?;
                }
            }
            if numbers.len() > MOST_STATES {
                return Err(Error::new(format_args!(
                    "the rules need more than the limit of {MOST_STATES} states"
                ))
                .help("lower the longest bounds on runs, or shorten the forbidden sequences"));
            }
            from += 1;
        }
        Ok(Self { states: from, edges })
    }

    /// Merges the states that allow the same futures, by Moore's refinement.
    fn minimised(self, budget: &Budget) -> Result<Self> {
        let exits = || self.edges.chunk_by(|a, b| a.from == b.from);
        // Either the futures or the merged edges are held at one time, and the edges are the larger.
        budget.reserve(size_of_val(&self.edges[..]).saturating_add(self.states * 100))?;
        let (mut class, mut classes) = (vec![0; self.states], 1);
        loop {
            let (mut numbers, mut refined) = (HashMap::default(), class.clone());
            for exits in exits() {
                budget.tick(20 + 4 * exits.len())?;
                let future: Vec<_> = exits.iter().map(|edge| (edge.symbol, class[edge.to])).collect();
                let fresh = numbers.len();
                refined[exits[0].from] = *numbers.entry(future).or_insert(fresh);
            }
            class = refined;
            if std::mem::replace(&mut classes, numbers.len()) == numbers.len() {
                break;
            }
        }
        // Classes are numbered in the order of their first states, which stand for them.
        let (mut edges, mut states) = (Vec::new(), 0);
        for exits in exits() {
            budget.tick(10 * exits.len())?;
            if class[exits[0].from] == states {
                let merged =
                    |it: &DfaEdge| DfaEdge { from: states, to: class[it.to], opens: it.opens.clone(), ..*it };
                edges.extend(exits.iter().map(merged));
                states += 1;
            }
        }
        Ok(Self { states, edges })
    }
}
