//! The constants of a fit, as formulas in coordinates that may have any value.

use super::formulas::{binary, unary};
use super::trace::Traced;
use crate::compile::system::fit::{Range, Unknown};
use crate::hmm::fit::Coordinate;
use crate::hmm::tape::Binary::{LnSum, Subtract};
use crate::hmm::tape::Unary::Exp;
use crate::hmm::tape::{Node, Op, Tape};
use crate::lang::Datum;

#[derive(Default)]
pub(super) struct Coordinates {
    pub kinds: Vec<Coordinate>,
    pub start: Vec<f64>,
    /// For each number of each constant, its formula and its coordinate. One at an end of its range has none.
    pub numbers: Vec<Option<(Node, usize)>>,
}

impl Coordinates {
    /// Adds those of a constant, and gives its value.
    pub fn add(&mut self, unknown: &Unknown, tape: &mut Tape) -> Traced {
        let (known, start) = (self.numbers.len(), &unknown.start);
        let extreme = |pick: fn(f64, f64) -> f64| start.iter().copied().reduce(pick).unwrap_or(0.0);
        let spread = (extreme(f64::max) - extreme(f64::min)) / 2.0;
        for row in start.chunks(unknown.row()) {
            let mut free = |kind, start: f64| {
                let place = self.start.len();
                start.is_finite().then(|| {
                    self.kinds.push(kind);
                    self.start.push(start);
                    (tape.add(Op::Parameter(place)), place)
                })
            };
            let coordinates = Vec::from_iter(row.iter().map(|&value| match unknown.range {
                Range::Real => free(Coordinate::Real { spread, array: known }, value),
                Range::Positive => free(Coordinate::Logarithm, value.ln()),
                Range::Chance => free(Coordinate::Logit, (value / (1.0 - value)).ln()),
                Range::Shares => free(Coordinate::Logit, value.ln()),
            }));
            let nodes =
                coordinates.iter().flatten().map(|it| it.0).filter(|_| unknown.range == Range::Shares);
            let total = nodes.reduce(|a, b| binary(tape, LnSum, a, b));
            let mut formula = |own: Node| {
                let ln_whole =
                    if unknown.range == Range::Chance { Some(binary(tape, LnSum, own, 0.0)) } else { total };
                let ln = ln_whole.map_or(own, |whole| binary(tape, Subtract, own, whole));
                if unknown.range == Range::Real { own } else { unary(tape, Exp, ln) }
            };
            self.numbers.extend(coordinates.iter().map(|it| it.map(|(own, place)| (formula(own), place))));
        }
        let scalar = |(number, start): (&Option<(Node, usize)>, &f64)| {
            number.map_or(Traced::Known(Datum::Real(start.to_bits())), |it| Traced::Node(it.0))
        };
        shaped(&unknown.ty.lengths, &mut self.numbers[known..].iter().zip(start).map(scalar))
    }
}

fn shaped(lengths: &[usize], scalars: &mut impl Iterator<Item = Traced>) -> Traced {
    match lengths.split_first() {
        Some((&length, inner)) => Traced::Array((0..length).map(|_| shaped(inner, scalars)).collect()),
        None => scalars.next().unwrap_or(Traced::Known(0.into())),
    }
}
