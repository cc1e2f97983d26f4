//! Recursive model rotation (Belov and Marques-Silva, 2011).
//!
//! Values that break just one of some conflicting constraints show that it is necessary. If a change to one variable
//! mends that one and breaks just one other, the other is necessary too. So a chain costs one search, not one per link.

use std::collections::BTreeSet;

use crate::base::{Budget, Result};
use crate::network::model::{Formula, Literal, Rule, Statement, Var};

/// No more values are tried for one variable, and no more hidden variables are recomputed after one change.
const MOST_TRIED: usize = 64;
/// The statements of larger constraints are too dear to evaluate for each of their variables.
const MOST_VARIABLES: usize = 32;

pub(super) struct Rotator<'a> {
    formula: &'a Formula,
    pins: &'a [Literal],
    /// For each variable, the statements that read it, and for each constraint, those that it owns.
    uses: Vec<Vec<usize>>,
    owned: Vec<Vec<usize>>,
    is_output: Vec<bool>,
    values: Vec<i64>,
    /// The earlier values of the variables that have been changed.
    trail: Vec<(usize, i64)>,
    pub is_necessary: Vec<bool>,
}

fn indexes(statement: &Statement) -> BTreeSet<usize> {
    let mut indexes = BTreeSet::new();
    statement.each_index(|index| _ = indexes.insert(index));
    indexes
}

impl<'a> Rotator<'a> {
    pub fn new(formula: &'a Formula, pins: &'a [Literal], constraints: usize) -> Self {
        let (mut uses, mut owned) = (vec![Vec::new(); formula.domains.len()], vec![Vec::new(); constraints]);
        for (number, statement) in formula.statements.iter().enumerate() {
            statement.each_index(|index| uses[index].push(number));
            statement.owner.inspect(|&owner| owned[owner as usize].push(number));
        }
        let mut is_output = vec![false; uses.len()];
        formula.outputs.iter().for_each(|var| is_output[var.index()] = true);
        Self {
            formula,
            pins,
            uses,
            owned,
            is_output,
            values: Vec::new(),
            trail: Vec::new(),
            is_necessary: vec![false; constraints],
        }
    }

    fn holds(&self, statement: usize) -> bool {
        self.formula.statements[statement].holds(&|var| self.values[var.index()])
    }

    fn is_broken(&self, constraint: usize) -> bool {
        !self.owned[constraint].iter().all(|&statement| self.holds(statement))
    }

    /// The values meet the kept constraints, which conflict together with the dropped ones.
    pub fn rotate(
        &mut self,
        values: Vec<i64>,
        (kept, dropped): (&[bool], &[usize]),
        budget: &Budget,
    ) -> Result<()> {
        self.values = values;
        budget.tick(self.values.len() + 50 * dropped.len())?;
        let &[first] = &Vec::from_iter(dropped.iter().copied().filter(|&it| self.is_broken(it)).take(2))[..]
        else {
            return Ok(());
        };
        let mut is_member = kept.to_vec();
        dropped.iter().for_each(|&it| is_member[it] = true);
        self.is_necessary[first] = true;
        let mut stack = vec![(first, 0, self.moves(first))];
        while let Some((constraint, mark, moves)) = stack.last_mut() {
            self.trail.drain(*mark..).rev().for_each(|(index, value)| self.values[index] = value);
            let (constraint, Some((index, value))) = (*constraint, moves.pop()) else {
                stack.pop();
                continue;
            };
            if let Some(next) =
                self.change(index, value, &is_member, budget)?.filter(|_| !self.is_broken(constraint))
                && !std::mem::replace(&mut self.is_necessary[next], true)
            {
                stack.push((next, self.trail.len(), self.moves(next)));
            }
        }
        self.trail.clear();
        Ok(())
    }

    /// The changes to one output that may mend a broken constraint.
    fn moves(&self, constraint: usize) -> Vec<(usize, i64)> {
        let (mut open, mut met, mut moves) = (self.owned[constraint].clone(), BTreeSet::new(), Vec::new());
        while let Some(number) = open.pop() {
            for index in indexes(&self.formula.statements[number]) {
                if met.len() == MOST_VARIABLES {
                    return Vec::new();
                } else if met.insert(index) && !self.is_output[index] {
                    open.extend(self.uses[index].iter().filter(|&&it| self.defined_by(it) == Some(index)));
                } else if self.is_output[index] {
                    moves.extend(self.values_to_try(number, index).into_iter().map(|value| (index, value)));
                }
            }
        }
        moves.sort_unstable();
        moves.dedup();
        moves
    }

    /// A definition's own variable is the newest that it reads.
    fn defined_by(&self, statement: usize) -> Option<usize> {
        let statement = &self.formula.statements[statement];
        indexes(statement)
            .last()
            .copied()
            .filter(|&newest| statement.owner.is_none() && !self.is_output[newest])
    }

    /// Other values of a variable: all of them if they are few, and otherwise those that are likely to suit a statement.
    fn values_to_try(&self, statement: usize, index: usize) -> Vec<i64> {
        let (domain, now, rule) =
            (&self.formula.domains[index], self.values[index], &self.formula.statements[statement].rule);
        let value = |var: Var| var.value(self.values[var.index()]);
        let mut values = match rule {
            _ if domain.size() <= MOST_TRIED as u128 => domain.values().collect(),
            Rule::Linear(sum, _) => {
                let at = |base: i64| {
                    sum.value(|var| if var.index() == index { base } else { self.values[var.index()] })
                };
                let other = if now == domain.bounds().0 { now + 1 } else { now - 1 };
                let slope = at(other).saturating_sub(at(now)).saturating_mul((other - now).into());
                let root = at(now)
                    .checked_div(slope)
                    .and_then(|steps| i64::try_from(i128::from(now).checked_sub(steps)?).ok());
                root.into_iter()
                    .flat_map(|root| [root.saturating_sub(1), root, root.saturating_add(1)])
                    .collect()
            }
            Rule::Operation { operator, operands: [a, b], .. } => {
                Vec::from_iter(operator.apply(value(*a), value(*b)))
            }
            _ => rule.scope().into_iter().take(MOST_TRIED).map(value).collect(),
        };
        values.retain(|&it| it != now && domain.contains(it));
        values
    }

    /// Changes a variable, and the hidden ones that depend on it. Returns the member that is then broken, if just one is.
    fn change(
        &mut self,
        index: usize,
        value: i64,
        is_member: &[bool],
        budget: &Budget,
    ) -> Result<Option<usize>> {
        let (mark, mut unchecked, mut broken) =
            (self.trail.len(), BTreeSet::from_iter(self.uses[index].iter().copied()), BTreeSet::new());
        self.trail.push((index, std::mem::replace(&mut self.values[index], value)));
        while let Some(number) = unchecked.pop_first() {
            let Statement { owner, rule, .. } = &self.formula.statements[number];
            budget.tick(100 + 10 * rule.scope().len())?;
            match owner.map(|owner| owner as usize) {
                Some(owner) => broken.extend((is_member[owner] && !self.holds(number)).then_some(owner)),
                None if self.holds(number) => {}
                None => {
                    let Some(hidden) =
                        self.defined_by(number).filter(|_| self.trail.len() - mark < MOST_TRIED)
                    else {
                        return Ok(None);
                    };
                    self.trail.push((hidden, self.values[hidden]));
                    let mends = |value: i64| {
                        self.formula.statements[number].holds(&|var| {
                            if var.index() == hidden { value } else { self.values[var.index()] }
                        })
                    };
                    let Some(value) = self.values_to_try(number, hidden).into_iter().find(|&it| mends(it))
                    else {
                        return Ok(None);
                    };
                    self.values[hidden] = value;
                    unchecked.extend(&self.uses[hidden]);
                }
            }
        }
        broken.retain(|&it| self.is_broken(it));
        let is_pinned = self.pins.iter().all(|pin| pin.holds_for(self.values[pin.var().index()]));
        Ok(broken.first().copied().filter(|_| broken.len() == 1 && is_pinned))
    }
}
