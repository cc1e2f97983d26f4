//! Dual fixing: a variable that no rule and no cost keeps from going one way may as well go all the way.

use crate::base::{Budget, Result};
use crate::network::model::{Domain, Formula, Literal, Relation, Rule, Statement, Sum, Var};

const DOWN: u8 = 1;
const UP: u8 = 2;
const BOTH: u8 = DOWN | UP;
/// A bound beyond this is in truth none.
const MOST_VALUE: u64 = 1 << 40;

/// For each variable, the ways in which a move may break something.
struct Locks(Vec<u8>);

impl Locks {
    /// `ways` are those in which the view must not move.
    fn lock(&mut self, var: Var, is_mirrored: bool, ways: u8) {
        let is_mirrored = is_mirrored != (var.scale() < 0);
        self.0[var.index()] |= if is_mirrored && ways != BOTH { ways ^ BOTH } else { ways };
    }

    /// The same for a literal's truth.
    fn lock_literal(&mut self, literal: Literal, is_mirrored: bool, ways: u8, formula: &Formula) {
        match formula.canonical(literal).as_bound() {
            Some((_, is_lower)) => self.lock(literal.var(), is_mirrored == is_lower, ways),
            None => self.lock(literal.var(), false, BOTH),
        }
    }

    fn lock_sum(&mut self, sum: &Sum, ways: u8, formula: &Formula) {
        sum.terms.iter().for_each(|&(coefficient, var)| self.lock(var, coefficient < 0, ways));
        sum.weights
            .iter()
            .for_each(|&(weight, literal)| self.lock_literal(literal, weight < 0, ways, formula));
    }
}

/// `sign` times the cost is to be least. Returns whether it has fixed any variable.
pub(super) fn fix_dominated(formula: &mut Formula, sign: Option<i64>, budget: &Budget) -> Result<bool> {
    let (mut locks, cost) = (Locks(vec![0; formula.domains.len()]), formula.cost.zip(sign));
    let is_alone = |it: &(Var, i64)| formula.earlier_costs.iter().all(|other| other.index() != it.0.index());
    let definition = cost.filter(is_alone).and_then(|(cost, sign)| definition(formula, cost, sign));
    let mut work = formula.domains.len();
    for (number, statement @ Statement { rule, guard, .. }) in formula.statements.iter().enumerate() {
        if *guard != Literal::TRUE {
            locks.lock_literal(*guard, false, UP, formula);
        }
        match rule {
            Rule::Linear(sum, relation) => {
                let ways = match relation {
                    Relation::Less | Relation::AtMost => UP,
                    Relation::Greater | Relation::AtLeast => DOWN,
                    _ => definition.filter(|it| it.0 == number).map_or(BOTH, |it| it.1),
                };
                locks.lock_sum(sum, ways, formula);
                work += 10 + 4 * sum.terms.len() + 12 * sum.weights.len();
            }
            Rule::Clause(literals) => {
                literals.iter().for_each(|&literal| locks.lock_literal(literal, false, DOWN, formula));
                work += 12 * literals.len();
            }
            _ => statement.each_index(|index| (locks.0[index], work) = (BOTH, work + 5)),
        }
    }
    budget.tick(work)?;
    // A hint says which value is wanted where several will do.
    formula.hints.iter().flat_map(|hint| &hint.vars).for_each(|&var| locks.lock(var, false, BOTH));
    formula.earlier_costs.iter().for_each(|&var| locks.lock(var, false, BOTH));
    cost.inspect(|&(cost, sign)| locks.lock(cost, sign < 0, if definition.is_some() { BOTH } else { UP }));
    let mut has_fixed = false;
    for (domain, ways) in formula.domains.iter_mut().zip(locks.0).filter(|it| it.1 != BOTH) {
        let (low, high) = domain.bounds();
        let value = if ways & DOWN == 0 { low } else { high };
        // A task that starts at the horizon for no reason would be right, but would surprise.
        if low < high && value.unsigned_abs() < MOST_VALUE && value.abs_diff(low) <= 1 {
            (*domain, has_fixed) = (Domain::range(value, value), true);
        }
    }
    Ok(has_fixed)
}

/// The one statement that reads the cost, if it is an equation under which the cost can follow its other terms as
/// they get better. With it comes the way in which their sum gets worse.
fn definition(formula: &Formula, cost: Var, sign: i64) -> Option<(usize, u8)> {
    let reads = |statement: &Statement| {
        let mut count = 0;
        statement.each_index(|index| count += usize::from(index == cost.index()));
        count
    };
    let mut readers = formula.statements.iter().enumerate().filter(|it| reads(it.1) > 0);
    let (number, statement) = readers.next().filter(|it| reads(it.1) == 1 && readers.next().is_none())?;
    let (Rule::Linear(sum, Relation::Equal), Literal::TRUE) = (&statement.rule, statement.guard) else {
        return None;
    };
    let &(own, total) = sum.terms.iter().find(|term| term.1.index() == cost.index())?;
    let slope = own.checked_mul(total.scale()).filter(|it| it.unsigned_abs() == 1)?;
    let is_worse_up = slope * sign * cost.scale().signum() < 0;
    // With the cost at its best, the others must be unable to do better still.
    let (low, high) = formula.bounds(total.base());
    let best = total.value(if sign * cost.scale() > 0 { low } else { high });
    let (least, most) = sum.bounds(|var| if var == total { (best, best) } else { formula.bounds(var) });
    let has_room = if is_worse_up { least >= 0 } else { most <= 0 };
    (has_room && formula.domains[cost.index()].intervals().len() == 1)
        .then_some((number, if is_worse_up { UP } else { DOWN }))
}
