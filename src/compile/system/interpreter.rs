//! What a model means, read straight from its expressions. Nothing here touches the compiled code.

use std::collections::BTreeSet;
use std::ops::Range;

use super::checked::{Chance, Checked};
use super::evidence::Reading;
use crate::base::chance::NEVER;
use crate::base::error::unless_faulty;
use crate::base::{Budget, Result};
use crate::lang::{Datum, Evaluator, Expr, Gaussian, excerpt};
use crate::space::backtrack;

pub type State = Vec<Datum>;

#[derive(Clone, Copy)]
pub struct Interpreter<'a> {
    pub checked: &'a Checked,
    pub budget: &'a Budget,
    /// What chances are given: a row's columns, and then perhaps the constants of a fit.
    pub givens: &'a [Datum],
}

pub struct Successor {
    /// Which of the rules' moves it is.
    pub index: usize,
    pub name: String,
    pub state: State,
    pub cost: i64,
    pub ln_chance: f64,
}

impl<'a> Interpreter<'a> {
    pub fn new(checked: &'a Checked, budget: &'a Budget) -> Self {
        Self { checked, budget, givens: &[] }
    }

    /// About where the distributions in a reading's chance have their values, and how widely.
    pub fn landmarks(&self, reading: &Reading, state: &[Datum]) -> Result<Vec<[f64; 2]>> {
        let value = if reading.is_real() { Datum::Real(1f64.to_bits()) } else { reading.variable.value(0) };
        let mut evaluator = self.evaluator(state).with_locals(vec![value]);
        evaluator.landmarks = Some(Vec::new());
        unless_faulty(evaluator.ln_chance(&reading.chance))?;
        Ok(evaluator
            .landmarks
            .into_iter()
            .flatten()
            .filter(|it| it.iter().all(|it| it.is_finite()))
            .collect())
    }

    pub fn evaluator<'e>(&self, state: &'e [Datum]) -> Evaluator<'e>
    where
        'a: 'e,
    {
        Evaluator::new(&self.checked.scope, state, self.budget).with_givens(self.givens)
    }
    pub fn name(&self, state: &[Datum]) -> String {
        self.checked.scope.name_state(state.iter().cloned())
    }

    pub fn holds(&self, condition: &Expr, state: &[Datum]) -> Result<bool> {
        self.evaluator(state).holds(condition)
    }

    pub fn is_goal(&self, state: &[Datum]) -> Result<bool> {
        self.checked.goal.as_ref().map_or(Ok(true), |goal| self.holds(goal, state))
    }

    pub fn number(&self, expr: &Expr, state: &[Datum]) -> Result<i64> {
        Ok(self.evaluator(state).value(expr)?.int())
    }

    pub fn ln_start_chance(&self, state: &[Datum]) -> Result<f64> {
        let chance = self.checked.start_chance.as_ref();
        chance.map_or(Ok(0.0), |chance| self.evaluator(state).ln_chance(chance))
    }

    pub fn ln_likelihood(&self, reading: &Reading, value: i64, state: &[Datum]) -> Result<f64> {
        let evaluator = self.evaluator(state);
        evaluator.with_locals(vec![reading.datum(value)]).ln_chance(&reading.chance)
    }

    /// A reading's chance as a sum of Gaussians, if it has that form in this state.
    pub fn gaussians(&self, reading: &Reading, state: &[Datum]) -> Result<Option<Vec<Gaussian>>> {
        self.evaluator(state).with_locals(vec![Datum::Int(0)]).gaussians(&reading.chance)
    }

    /// The first of a look's readings that has no chance in the state, and its value.
    pub fn misreading(&self, look: usize, state: &[Datum]) -> Result<Option<(&Reading, i64)>> {
        let givens = &self.checked.row(&self.checked.evidence, look);
        for (reading, value) in self.checked.read_at(look).filter(|it| !it.0.is_never_zero) {
            if (Interpreter { givens, ..*self }).ln_likelihood(reading, value, state)? == NEVER {
                return Ok(Some((reading, value)));
            }
        }
        Ok(None)
    }

    /// If the state breaks one of the conditions, how many of its leading slots are to blame.
    pub fn breach(&self, conditions: &[Expr], state: &[Datum]) -> Result<Option<usize>> {
        for condition in conditions {
            let mut evaluator = self.evaluator(state);
            if !evaluator.holds(condition)? {
                return Ok(Some(evaluator.slots_read()));
            }
        }
        Ok(None)
    }

    pub fn is_start(&self, state: &[Datum]) -> Result<bool> {
        let Checked { first_start, free_slots, .. } = self.checked;
        let agrees =
            |slot: usize| state[slot] == first_start[slot] || free_slots.binary_search(&slot).is_ok();
        Ok((0..state.len()).all(agrees)
            && self.breach(&self.checked.always, state)?.is_none()
            && self.ln_start_chance(state)? > NEVER)
    }

    pub fn starts(&self) -> Result<BTreeSet<State>> {
        self.starts_where(|state| Ok(self.ln_start_chance(state)? > NEVER))
    }

    /// The states that the rules allow as a start, whatever their chance, and that pass a test.
    pub fn starts_where(&self, mut passes: impl FnMut(&[Datum]) -> Result<bool>) -> Result<BTreeSet<State>> {
        let (free_slots, mut state, mut starts) =
            (&self.checked.free_slots, self.checked.first_start.clone(), BTreeSet::new());
        let places: Vec<_> =
            free_slots.iter().map(|&slot| 0..=self.checked.scope.owner(slot).last_code()).collect();
        backtrack(&places, self.budget, |codes, changed| {
            for (&slot, &code) in free_slots[changed..].iter().zip(&codes[changed..]) {
                state[slot] = self.checked.scope.owner(slot).value(code);
            }
            let blamed = self.breach(&self.checked.always, &state)?;
            starts.extend((blamed.is_none() && passes(&state)?).then(|| state.clone()));
            Ok(free_slots.partition_point(|&slot| slot < blamed.unwrap_or(usize::MAX)))
        })?;
        Ok(starts)
    }

    /// `input` is what a machine reads. A model has none.
    pub fn successors(&self, state: &[Datum], input: Option<i64>) -> Result<Vec<Successor>> {
        self.successors_by(0..self.checked.moves.len(), state, input)
    }

    pub fn successors_by(
        &self,
        moves: Range<usize>,
        state: &[Datum],
        input: Option<i64>,
    ) -> Result<Vec<Successor>> {
        let (evaluator, mut found) = (self.evaluator(state), Vec::new());
        let mut evaluator = evaluator.with_locals(input.map(Datum::Int).into_iter().collect());
        for index in moves {
            evaluator.each_choice(&self.checked.moves[index].each, &mut |evaluator| {
                self.attempt(index, evaluator, state).map(|made| found.extend(made))
            })?;
        }
        Ok(found)
    }

    /// Where a move leads if it is available, whatever its chance. The evaluator holds its parameters.
    pub fn outcome(&self, index: usize, evaluator: &mut Evaluator, state: &[Datum]) -> Result<Option<State>> {
        let attempted = &self.checked.moves[index];
        if !evaluator.holds(&attempted.when)? {
            return Ok(None);
        }
        self.budget.tick(state.len())?;
        let (mut next, mut assigned) = (state.to_vec(), BTreeSet::new());
        for (place, value) in &attempted.set {
            for (slot, scalar) in evaluator.slots(place)?.zip(evaluator.value(value)?.scalars()) {
                if !assigned.insert(slot) {
                    let cause =
                        format!("`{}` is a place that this move assigns twice", excerpt(place.site.text()));
                    return Err(place.site.beginning().fault(&cause, Some(self.name(state))));
                }
                next[slot] = scalar;
            }
        }
        let fits = assigned.iter().all(|&slot| self.checked.scope.owner(slot).allows(&next[slot]));
        Ok((fits && self.breach(&self.checked.always, &next)?.is_none()).then_some(next))
    }

    fn attempt(&self, index: usize, evaluator: &mut Evaluator, state: &[Datum]) -> Result<Option<Successor>> {
        let (Some(next), attempted) = (self.outcome(index, evaluator, state)?, &self.checked.moves[index])
        else {
            return Ok(None);
        };
        let name = attempted.signature.name_with(evaluator.locals(), &self.checked.scope);
        let (cost, ln_chance) =
            (evaluator.value(&attempted.cost)?.int(), ln_chance(&attempted.chance, evaluator)?);
        Ok((ln_chance > NEVER).then_some(Successor { index, name, state: next, cost, ln_chance }))
    }
}

/// The logarithm of a move's chance. The evaluator holds the move's parameters.
pub fn ln_chance(chance: &Option<Chance>, evaluator: &mut Evaluator) -> Result<f64> {
    match chance {
        None => Ok(0.0),
        Some(Chance::Fixed(ln)) => Ok(*ln),
        Some(Chance::Varying(chance)) => evaluator.ln_chance(chance),
    }
}
