//! `follows`: the states of a machine that an array can lead it to, as an automaton.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;

use super::form::Flat;
use super::gates::Gates;
use crate::base::{Budget, Result};
use crate::lang::{Acceptor, Site};
use crate::network::model::{Automaton, Rule};

const MOST_SPREAD: u64 = 1 << 16;

/// A machine by its address, the values that it may read, and how many it reads.
type Reading = (*const (), Vec<i64>, usize);

/// The automata made so far, by their machine's address, their values and the length that they read.
#[derive(Default)]
pub(super) struct Unfoldings(HashMap<Reading, (Arc<dyn Acceptor>, Automaton)>);

impl Unfoldings {
    pub fn regular(
        &mut self,
        machine: &Arc<dyn Acceptor>,
        scalars: &[Flat],
        site: &Site,
        gates: &mut Gates,
        budget: &Budget,
    ) -> Result<Rule> {
        let vars = Vec::from_iter(scalars.iter().map(|scalar| gates.var(scalar)));
        let ranges = BTreeSet::from_iter(vars.iter().map(|&var| gates.network.bounds(var)));
        let (origin, last) =
            ranges.iter().copied().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        if last.abs_diff(origin) >= MOST_SPREAD {
            return Err(site.error(format_args!(
                "the values that this machine reads are over the limit of {MOST_SPREAD} apart"
            )));
        }
        let mut values = BTreeSet::new();
        for (scalar, &var) in scalars.iter().zip(&vars) {
            let (low, high) = gates.network.bounds(var);
            budget.tick(high.abs_diff(low) as usize)?;
            match gates.tabulated(scalar) {
                Some((_, table)) => values.extend(table.iter()),
                None => values.extend(low..=high),
            }
        }
        let key = (Arc::as_ptr(machine).cast(), Vec::from_iter(values), vars.len());
        if !self.0.contains_key(&key) {
            let automaton = unfold(&**machine, &key.1, vars.len(), budget)?;
            automaton.check().map_err(|error| site.place(error))?;
            // Holding the machine keeps its address from being used again.
            self.0.insert(key.clone(), (machine.clone(), automaton));
        }
        Ok(Rule::Regular {
            vars,
            automaton: self.0[&key].1.clone(),
            origin: key.1.first().copied().unwrap_or(0),
        })
    }
}

/// The automaton reads each of the sorted values less the first.
fn unfold(machine: &dyn Acceptor, values: &[i64], length: usize, budget: &Budget) -> Result<Automaton> {
    let mut states = Vec::from_iter(machine.starts(budget)?);
    let mut numbers = HashMap::from_iter(states.iter().cloned().zip(0..));
    let (starts, mut edges, mut expanded) = (0..states.len(), Vec::new(), 0);
    for _ in 0..length {
        for from in std::mem::replace(&mut expanded, states.len())..states.len() {
            for &value in values {
                for next in machine.after(&states[from], value, budget)? {
                    budget.tick(50 + next.len())?;
                    let to = *numbers.entry(next).or_insert_with_key(|next| {
                        states.push(next.clone());
                        states.len() - 1
                    });
                    edges.push((from, value.abs_diff(values[0]) as usize, to));
                }
            }
        }
    }
    let mut accepting = Vec::new();
    for (number, state) in states.iter().enumerate() {
        accepting.extend(machine.accepts(state, budget)?.then_some(number));
    }
    Ok(Automaton::new(starts, accepting, edges))
}
