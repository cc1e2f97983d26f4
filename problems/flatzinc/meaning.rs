//! What each predicate means on plain values. It uses nothing of the solver's.

use std::collections::BTreeSet;

use engine::network::Relation;

use super::builtins::{Form, Kind};
use super::program::{Constraint, Operand, Program, contains};

type Values<'a> = &'a dyn Fn(usize) -> i64;

pub fn value(operand: Operand, of: Values) -> i64 {
    match operand {
        Operand::Constant(value) => value,
        Operand::Variable(number) => of(number as usize),
    }
}

pub fn holds(program: &Program, constraint: &Constraint, of: Values) -> bool {
    let is_asked = || value(program.call(constraint).last(), of) == 1;
    match constraint.form {
        Form::Plain => predicate(program, constraint, of),
        Form::Reified => is_asked() == predicate(program, constraint, of),
        Form::HalfReified => !is_asked() || predicate(program, constraint, of),
    }
}

/// Whether a constraint's relation holds, whatever the bool of a reified form says.
pub fn predicate(program: &Program, constraint: &Constraint, of: Values) -> bool {
    let (call, count) = (program.call(constraint), constraint.builtin.signature.len());
    let arrays = Vec::from_iter(
        (0..count).map(|at| Vec::from_iter(call.array(at).iter().map(|&it| i128::from(value(it, of))))),
    );
    let (first, scalar) = (&arrays[0], |at: usize| arrays[at][0]);
    let pairs = || (0..first.len()).flat_map(|b| (0..b).map(move |a| (a, b)));
    let are_apart = |(a, b): (usize, usize), starts: &[i128], lengths: &[i128]| {
        starts[a] + lengths[a] <= starts[b] || starts[b] + lengths[b] <= starts[a]
    };
    let entry =
        |array: &[i128], index: i128| usize::try_from(index).ok().and_then(|at| array.get(at).copied());
    match constraint.builtin.kind {
        Kind::Compare(relation) => compares(scalar(0), relation, scalar(1)),
        Kind::Linear(relation) => compares(
            first.iter().zip(&arrays[1]).map(|(a, b)| a * b).fold(0, i128::saturating_add),
            relation,
            scalar(2),
        ),
        Kind::Within => contains(call.set(1), scalar(0) as i64),
        Kind::Clause => first.contains(&1) || arrays[1].contains(&0),
        Kind::All => !arrays.concat().contains(&0),
        Kind::Any => arrays.concat().contains(&1),
        Kind::Odd => first.iter().sum::<i128>() % 2 == 1,
        Kind::Plus => scalar(0) + scalar(1) == scalar(2),
        Kind::Times => scalar(0) * scalar(1) == scalar(2),
        Kind::Quotient => scalar(0).checked_div(scalar(1)) == Some(scalar(2)),
        Kind::Remainder => scalar(0).checked_rem(scalar(1)) == Some(scalar(2)),
        Kind::Power => power(scalar(0), scalar(1)) == Some(scalar(2)),
        Kind::Absolute => scalar(0).abs() == scalar(1),
        Kind::Extremum { is_least, result } => {
            let operands = (0..count).filter(|&at| at != result).flat_map(|at| &arrays[at]);
            (if is_least { operands.min() } else { operands.max() }) == Some(&scalar(result))
        }
        Kind::Element => entry(&arrays[1], scalar(0) - 1) == Some(scalar(2)),
        Kind::Distinct => BTreeSet::from_iter(first).len() == first.len(),
        Kind::Table => arrays[1].chunks(first.len()).any(|row| row == first),
        Kind::Regular => {
            let step = |state: i128, &letter: &i128| {
                entry(&arrays[3], (state - 1) * scalar(2) + letter - 1)
                    .filter(|&to| to > 0 && (1..=scalar(2)).contains(&letter))
            };
            first.iter().try_fold(scalar(4), step).is_some_and(|end| contains(call.set(5), end as i64))
        }
        Kind::Circuit { may_skip } => {
            let moving = Vec::from_iter(
                (0..first.len() as i128).filter(|&node| first[node as usize] - scalar(1) != node),
            );
            let tour =
                std::iter::successors(moving.first().copied(), |&node| Some(entry(first, node)? - scalar(1)));
            let tour = Vec::from_iter(tour.take(moving.len() + 1));
            (may_skip || moving.len() == first.len())
                && tour.first() == tour.get(moving.len())
                && BTreeSet::from_iter(&tour).into_iter().eq(&moving)
        }
        Kind::Inverse => [(0, 1), (1, 0)].into_iter().all(|(own, other)| {
            (scalar(2 + own)..)
                .zip(&arrays[own])
                .all(|(index, to)| entry(&arrays[other], to - scalar(2 + other)) == Some(index))
        }),
        kind @ (Kind::Cumulative | Kind::OptionalCumulative) => {
            let is_present = |task: usize| kind == Kind::Cumulative || arrays[3][task] == 1;
            let load = |time: &i128| {
                (0..first.len())
                    .filter(|&it| is_present(it) && (first[it]..first[it] + arrays[1][it]).contains(time))
                    .map(|it| arrays[2][it])
                    .sum::<i128>()
            };
            arrays[1..3].concat().iter().all(|&it| it >= 0)
                && first.iter().all(|start| load(start) <= scalar(count - 1))
        }
        kind @ (Kind::Disjunctive { .. } | Kind::OptionalDisjunctive) => {
            let is_absent = |task: usize| kind == Kind::OptionalDisjunctive && arrays[2][task] == 0;
            let is_empty = |task: usize| {
                is_absent(task) || kind != Kind::Disjunctive { is_strict: true } && arrays[1][task] == 0
            };
            arrays[1].iter().all(|&it| it >= 0)
                && pairs().all(|(a, b)| is_empty(a) || is_empty(b) || are_apart((a, b), first, &arrays[1]))
        }
        Kind::Pack => {
            let mut loads = vec![0; first.len()];
            let mut add = |(bin, size): (&i128, &i128)| {
                usize::try_from(bin - scalar(3))
                    .ok()
                    .and_then(|at| loads.get_mut(at))
                    .map(|load| *load += size)
            };
            arrays[1].iter().zip(&arrays[2]).all(|item| add(item).is_some()) && loads == *first
        }
        Kind::Boxes { is_strict } => {
            let is_empty = |at: usize| !is_strict && (arrays[2][at] == 0 || arrays[3][at] == 0);
            pairs().all(|(a, b)| {
                is_empty(a)
                    || is_empty(b)
                    || (0..2).any(|axis| are_apart((a, b), &arrays[axis], &arrays[2 + axis]))
            })
        }
        Kind::Cardinality => arrays[1]
            .iter()
            .zip(&arrays[2])
            .all(|(value, &times)| first.iter().filter(|&it| it == value).count() as i128 == times),
        Kind::Lex { is_strict } => *first < arrays[1] || (!is_strict && *first == arrays[1]),
    }
}

fn compares(left: i128, relation: Relation, right: i128) -> bool {
    match relation {
        Relation::Less => left < right,
        Relation::AtMost => left <= right,
        Relation::Equal => left == right,
        Relation::Unequal => left != right,
        Relation::AtLeast => left >= right,
        Relation::Greater => left > right,
    }
}

/// A negative exponent divides 1 by the power.
fn power(base: i128, exponent: i128) -> Option<i128> {
    match base {
        -1 | 1 => Some(if exponent % 2 == 0 { 1 } else { base }),
        0 => (exponent >= 0).then_some((exponent == 0).into()),
        _ if exponent < 0 => Some(0),
        _ => base.checked_pow(exponent.try_into().ok()?),
    }
}
