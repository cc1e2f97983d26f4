//! Rules that say less than they seem to.

use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use num_integer::Integer;

use crate::base::{Budget, Result};
use crate::network::model::{Domain, Formula, Literal, Relation, Rule, Statement, Sum};

/// A variable's domain takes no further hole once it has so many intervals, as each would cost a pass over them.
const MOST_INTERVALS: usize = 64;

/// Makes each guarded clause a plain one, and so too each comparison of one variable with a number.
pub(super) fn simplify(formula: &mut Formula, budget: &Budget) -> Result<()> {
    let mut statements = std::mem::take(&mut formula.statements);
    let mut work = 0;
    statements.retain_mut(|statement| is_needed(statement, formula, &mut work));
    formula.statements = statements;
    budget.tick(work)
}

fn is_needed(Statement { rule, guard, .. }: &mut Statement, formula: &mut Formula, work: &mut usize) -> bool {
    *work += 10;
    if *guard != Literal::TRUE {
        *guard = formula.canonical(*guard);
    }
    if let Rule::Linear(sum, relation) = rule
        && let Some(literal) = as_literal(sum, *relation, formula)
    {
        *rule = Rule::Clause(vec![literal]);
    }
    let (var, values) = match rule {
        _ if *guard == Literal::FALSE => return false,
        Rule::Within(var, values) if *guard == Literal::TRUE => (var.base(), var.preimage(values)),
        Rule::Clause(literals) => {
            literals
                .extend(Some(!std::mem::replace(guard, Literal::TRUE)).filter(|&it| it != Literal::FALSE));
            *work += 15 * literals.len();
            match formula.simplify_clause(literals) {
                Some(Literal::TRUE) => return false,
                Some(only) => (only.var(), only.values()),
                None => return true,
            }
        }
        _ => return true,
    };
    let domain: &mut Domain = &mut formula.domains[var.index()];
    if domain.intervals().len() > MOST_INTERVALS {
        return true;
    }
    let narrowed = domain.intersection(&values);
    *work += 20 + 4 * narrowed.intervals().len();
    narrowed.is_empty() || (*domain = narrowed, false).1
}

/// The literal that a comparison comes to, if it has at most one variable that is not fixed.
fn as_literal(sum: &Sum, relation: Relation, formula: &Formula) -> Option<Literal> {
    let (mut open, mut constant) = (None, sum.constant);
    sum.weights.is_empty().then_some(())?;
    for &(coefficient, var) in &sum.terms {
        match formula.bounds(var) {
            (low, high) if low == high => {
                constant = constant.checked_add(i128::from(coefficient) * i128::from(low))?
            }
            _ if coefficient == 0 => {}
            _ => open.replace((coefficient, var)).map_or(Some(()), |_| None)?,
        }
    }
    let Some((coefficient, var)) = open else { return Some(Literal::of(relation.holds(constant))) };
    let (size, sign) = (i128::from(coefficient).abs(), i128::from(coefficient.signum()));
    let number = constant.checked_mul(-sign).filter(|it| it.unsigned_abs() < 1 << 100)?;
    let (floor, ceiling) = (Integer::div_floor(&number, &size), Integer::div_ceil(&number, &size));
    let is_equal =
        i64::try_from(floor).ok().filter(|_| floor == ceiling).map_or(Literal::FALSE, |it| var.equals(it));
    Some(match if sign > 0 { relation } else { relation.mirrored() } {
        Relation::Less => !var.at_least(ceiling),
        Relation::AtMost => var.at_most(floor),
        Relation::Equal => is_equal,
        Relation::Unequal => !is_equal,
        Relation::AtLeast => var.at_least(ceiling),
        Relation::Greater => !var.at_most(floor),
    })
}

/// Of equal clauses one is kept, and of inequalities that differ only in their constant the tightest.
pub(super) fn drop_repeats(formula: &mut Formula, budget: &Budget) -> Result<()> {
    let (statements, mut firsts) = (&mut formula.statements, HashMap::<u64, usize>::default());
    budget.reserve(40 * statements.len())?;
    let mut is_repeat = vec![false; statements.len()];
    for number in 0..statements.len() {
        let Statement { rule, guard, .. } = &statements[number];
        let (hash, size) = match rule {
            Rule::Clause(literals) => (FixedState::default().hash_one(literals), literals.len()),
            Rule::Linear(Sum { terms, weights, .. }, relation) => (
                FixedState::default().hash_one((terms, weights, relation, guard)),
                terms.len() + weights.len(),
            ),
            _ => continue,
        };
        budget.tick(30 + 4 * size)?;
        let first = firsts.entry(hash).or_insert(number);
        if *first != number && implies(&statements[*first], &statements[number]) {
            is_repeat[number] = true;
        } else if *first != number && implies(&statements[number], &statements[*first]) {
            is_repeat[std::mem::replace(first, number)] = true;
        }
    }
    let mut verdicts = is_repeat.into_iter();
    statements.retain(|_| verdicts.next() == Some(false));
    Ok(())
}

fn implies(strong: &Statement, weak: &Statement) -> bool {
    strong.guard == weak.guard
        && match (&strong.rule, &weak.rule) {
            (Rule::Clause(a), Rule::Clause(b)) => a == b,
            (Rule::Linear(a, relation), Rule::Linear(b, other))
                if (&a.terms, &a.weights, relation) == (&b.terms, &b.weights, other) =>
            {
                match relation {
                    Relation::Less | Relation::AtMost => a.constant >= b.constant,
                    Relation::Greater | Relation::AtLeast => a.constant <= b.constant,
                    Relation::Equal | Relation::Unequal => a.constant == b.constant,
                }
            }
            _ => false,
        }
}
