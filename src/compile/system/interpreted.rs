//! The interpreter as a space. It shares nothing with the compiled code, so a witness is checked in it.

use std::iter::repeat_n;
use std::mem::replace;
use std::ops::Range;

use super::checked::Checked;
use super::interpreter::{Interpreter, State};
use crate::base::chance::NEVER;
use crate::base::set::ones;
use crate::base::{Budget, Result};
use crate::lang::{Datum, Scalar, Variable};
use crate::space::{Met, Moment, Shortcuts, Space, Successors};

impl Checked {
    /// The system as a space that evaluates its expressions directly. It is slow, and is for
    /// [`Claim::replay`](crate::Claim::replay).
    pub fn interpreted<'a>(&'a self, budget: &'a Budget) -> impl Space + 'a {
        Interpreted { model: Interpreter::new(self, budget), last_moves: None }
    }
}

/// The interpreter as a space, with a word for each number and a bit for each possible member of a set.
struct Interpreted<'a> {
    model: Interpreter<'a>,
    /// The state whose moves were made last, and their names.
    last_moves: Option<(Vec<u64>, Vec<String>)>,
}

/// The number of words that one of its scalars takes.
fn width(variable: &Variable) -> usize {
    if variable.ty.scalar == Scalar::Set { variable.members().count().div_ceil(64) } else { 1 }
}

impl Interpreted<'_> {
    /// The variable and the words of each scalar.
    fn places(&self) -> impl Iterator<Item = (&Variable, Range<usize>)> {
        let owners = self.model.checked.scope.variables().iter().flat_map(|it| repeat_n(it, it.slots.len()));
        owners.scan(0, |end, owner| Some((owner, replace(end, *end + width(owner))..*end)))
    }

    fn pack(&self, state: &[Datum]) -> Vec<u64> {
        let mut words = vec![0; self.words()];
        for ((variable, place), scalar) in self.places().zip(state) {
            match scalar {
                Datum::Set(members) => {
                    for member in members.iter() {
                        let bit = member.abs_diff(*variable.members().start()) as usize;
                        words[place.start + bit / 64] |= 1 << (bit % 64);
                    }
                }
                _ => words[place.start] = variable.universe.code(scalar.int()).unwrap_or_default(),
            }
        }
        words
    }

    fn unpack(&self, words: &[u64]) -> State {
        let scalar = |(variable, place): (&Variable, Range<usize>)| match variable.ty.scalar {
            Scalar::Set => {
                let bits = words[place]
                    .iter()
                    .enumerate()
                    .flat_map(|(at, &word)| ones(word).map(move |bit| 64 * at + bit));
                Datum::set(bits.map(|bit| variable.members().start() + bit as i64))
            }
            _ => variable.value(words[place.start]),
        };
        self.places().map(scalar).collect()
    }
}

impl Space for Interpreted<'_> {
    fn words(&self) -> usize {
        self.model.checked.scope.variables().iter().map(|it| it.slots.len() * width(it)).sum::<usize>().max(1)
    }

    fn starts(&mut self, found: &mut Successors, budget: &Budget) -> Result<()> {
        for start in self.model.starts()? {
            found.push(&self.pack(&start), 0, budget)?;
            found.weigh(self.model.ln_start_chance(&start)?);
        }
        Ok(())
    }

    fn moves(&mut self, state: &[u64], found: &mut Successors, budget: &Budget) -> Result<()> {
        let mut names = Vec::new();
        for made in self.model.successors(&self.unpack(state), None)? {
            found.push(&self.pack(&made.state), made.cost, budget)?;
            found.weigh(made.ln_chance);
            names.push(made.name);
        }
        self.last_moves = Some((state.into(), names));
        Ok(())
    }

    fn name(&self, state: &[u64]) -> String {
        self.model.name(&self.unpack(state))
    }

    fn move_name(&mut self, state: &[u64], index: usize, _: &Budget) -> Result<String> {
        match &self.last_moves {
            Some((from, names)) if from == state => Ok(names[index].clone()),
            _ => Ok(self.model.successors(&self.unpack(state), None)?.swap_remove(index).name),
        }
    }

    fn parse(&self, name: &str) -> Result<Vec<u64>> {
        self.model.checked.scope.parse_state(name).map(|state| self.pack(&state))
    }

    fn is_goal(&mut self, state: &[u64], _: &Budget) -> Result<bool> {
        self.model.is_goal(&self.unpack(state))
    }

    fn end_cost(&mut self, state: &[u64], _: &Budget) -> Result<i64> {
        self.model.checked.end_cost.as_ref().map_or(Ok(0), |it| self.model.number(it, &self.unpack(state)))
    }

    fn timeline(&self) -> Option<&[Moment]> {
        self.model.checked.timeline.as_deref()
    }

    fn fits(&mut self, look: usize, state: &[u64], _: &Budget) -> Result<bool> {
        let (model, state) = (&self.model, &self.unpack(state));
        let holds = model.checked.looks.get(look).map_or(Ok(true), |it| model.holds(it, state))?;
        Ok(holds && model.misreading(look, state)?.is_none())
    }

    fn weigh(&mut self, look: usize, states: Met, out: &mut [f64], budget: &Budget) -> Result<()> {
        for (&number, ln) in states.numbers().iter().zip(out) {
            if !self.fits(look, states.state(number), budget)? {
                *ln = NEVER;
            }
            let state = self.unpack(states.state(number));
            for (reading, value) in self.model.checked.read_at(look) {
                *ln += self.model.ln_likelihood(reading, value, &state)?;
            }
        }
        Ok(())
    }

    fn shortcuts(&mut self) -> Option<&mut dyn Shortcuts> {
        Some(self)
    }
}

impl Shortcuts for Interpreted<'_> {
    fn starts_named(&mut self, name: &str, found: &mut Successors, budget: &Budget) -> Result<()> {
        let state = self.model.checked.scope.parse_state(name)?;
        if self.model.is_start(&state)? { found.push(&self.pack(&state), 0, budget) } else { Ok(()) }
    }
}
