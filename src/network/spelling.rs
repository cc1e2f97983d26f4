//! Counts and draws the ways to satisfy one constraint on its own, without listing them.
//!
//! Reading a scope is deterministic, even for an automaton that is not, so paths through the
//! readings are assignments.

use std::collections::HashMap;

use num_bigint::BigUint;

use super::rule::Constraint;
use super::store::Store;
use crate::big;
use crate::budget::Budget;
use crate::error::Result;
use crate::random::Random;
use crate::set::ones;

/// For each reading at one position, the values that can follow and the readings that they lead to.
type Layer = Vec<Vec<(usize, usize)>>;

pub(super) struct Spellings {
    layers: Vec<Layer>,
    /// For each reading at the end, 1 if it is accepted and otherwise 0.
    ends: Vec<BigUint>,
}

impl Spellings {
    pub fn new(store: &Store, Constraint { scope, rule, .. }: &Constraint) -> Result<Self> {
        let (mut readings, mut layers) = (vec![rule.start()], Vec::new());
        for &variable in scope {
            let (mut numbers, mut next, mut layer) = (HashMap::new(), Vec::new(), Layer::new());
            for reading in &readings {
                let mut moves = Vec::new();
                for value in ones(store.domains[variable]) {
                    store.budget.tick(30 + 4 * reading.len())?;
                    let Some(after) = rule.read(reading, value) else { continue };
                    let number = numbers.entry(after).or_insert_with_key(|after| {
                        next.push(after.clone());
                        next.len() - 1
                    });
                    moves.push((value, *number));
                }
                layer.push(moves);
            }
            layers.push(layer);
            readings = next;
        }
        Ok(Self {
            layers,
            ends: readings.iter().map(|reading| u8::from(rule.accepts(reading)).into()).collect(),
        })
    }

    pub fn count(&self, budget: &Budget) -> Result<BigUint> {
        let mut layers = self.layers.iter().rev();
        Ok(layers
            .try_fold(self.ends.clone(), |later, layer| step_back(layer, &later, budget))?
            .swap_remove(0))
    }

    /// Draws `count` assignments uniformly, and gives `record` each draw, position and value.
    pub fn draw(
        &self,
        count: usize,
        random: &mut Random,
        budget: &Budget,
        mut record: impl FnMut(usize, usize, usize),
    ) -> Result<()> {
        let mut ways = vec![self.ends.clone()];
        for layer in self.layers.iter().skip(1).rev() {
            ways.push(step_back(layer, &ways[ways.len() - 1], budget)?);
        }
        for draw in 0..count {
            let mut reading = 0;
            for (position, (layer, later)) in self.layers.iter().zip(ways.iter().rev()).enumerate() {
                let moves = &layer[reading];
                budget.tick(moves.iter().map(|&(_, next)| 20 + big::words(&later[next])).sum())?;
                let (value, next) = moves[random.weighted(moves.iter().map(|&(_, next)| &later[next]))];
                record(draw, position, value);
                reading = next;
            }
        }
        Ok(())
    }
}

/// The ways to finish from each reading of a layer, given those from the next layer.
fn step_back(layer: &Layer, later: &[BigUint], budget: &Budget) -> Result<Vec<BigUint>> {
    let ways = layer.iter().map(|moves| {
        let ways: BigUint = moves.iter().map(|&(_, next)| &later[next]).sum();
        budget.tick(moves.len() * (10 + big::words(&ways)))?;
        Ok(ways)
    });
    ways.collect()
}
