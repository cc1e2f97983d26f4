//! What the built-in functions and the global constraints mean, on plain values.

use std::collections::BTreeMap;

use num_integer::Integer;

use super::datum::Datum;
use super::gaussian::Gaussian;
use super::operators::Arithmetic;
use super::real::{HUGE, Logarithmic, plain};
use crate::base::predicates;

/// Why something has no value.
type Fault = String;

/// A function whose arguments are all evaluated first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Function {
    /// `flat(array)`, or `flat(a, b, …)` for several in turn
    Flat,
    /// `insert(set, member)`
    Insert,
    /// `remove(set, member)`
    Remove,
    /// `real(number)`
    Real,
    /// `exp(x)`
    Exp,
    /// `ln(x)`
    Ln,
    /// `sqrt(x)`
    Sqrt,
    /// `normal(x, mean, sd)`, the density.
    Normal,
    /// `floor(x)`, or `floor(a / b)` with the two integers
    Floor,
    /// `ceil`, likewise
    Ceil,
    /// `round`, likewise. A half goes away from 0.
    Round,
    /// `a / b` on two integers, where a remainder is a fault.
    ExactQuotient,
}

impl Function {
    pub(super) fn apply(self, arguments: &[Datum]) -> Result<Datum, Fault> {
        let (first, real) = (&arguments[0], |at: usize| arguments[at].real());
        let others = || first.members().iter().copied().filter(|&member| member != arguments[1].int());
        let no_value =
            || format!("`{}` of {} is no finite number", format!("{self:?}").to_lowercase(), real(0));
        let size =
            || Some(Logarithmic::of(first)).filter(|it| !it.is_negative).map(|it| it.ln).ok_or_else(no_value);
        let unless_far =
            |real: f64, ln| if real.is_normal() { plain(real) } else { Logarithmic::positive(ln).datum() };
        Ok(match self {
            Self::Flat => arguments.iter().flat_map(Datum::scalars).collect(),
            Self::Insert => Datum::set(others().chain([arguments[1].int()])),
            Self::Remove => Datum::set(others()),
            Self::Real if matches!(first, Datum::Int(_)) => plain(real(0)),
            Self::Real => first.clone(),
            Self::Exp => Logarithmic::positive(real(0).clamp(-HUGE, HUGE)).datum(),
            Self::Ln => plain(Some(size()?).filter(|ln| ln.is_finite()).ok_or_else(no_value)?),
            Self::Sqrt => unless_far(if real(0).is_normal() { real(0).sqrt() } else { 0.0 }, size()? / 2.0),
            Self::Normal => {
                let gaussian = Gaussian::normal(real(1), real(2))
                    .ok_or_else(|| format!("the deviation {} is not positive", real(2)))?;
                Logarithmic::positive(gaussian.ln_at(real(0))).datum()
            }
            Self::Floor | Self::Ceil | Self::Round | Self::ExactQuotient => self.integer(arguments)?.into(),
        })
    }

    fn integer(self, arguments: &[Datum]) -> Result<i64, Fault> {
        let rounded = match arguments {
            [a, Datum::Int(0)] => return Err(Arithmetic::Divide.fault(a.int(), 0)),
            [a, b] => {
                let (a, b) = (i128::from(a.int()), i128::from(b.int()));
                match self {
                    Self::Ceil => Integer::div_ceil(&a, &b),
                    Self::Round => (2 * a.abs() + b.abs()) / (2 * b.abs()) * (a * b).signum(),
                    Self::ExactQuotient if a % b != 0 => {
                        return Err(format!("{a} / {b} divides integers, and so is {}", a.div_euclid(b)));
                    }
                    _ => Integer::div_floor(&a, &b),
                }
            }
            _ => {
                (match self {
                    Self::Floor => arguments[0].real().floor(),
                    Self::Ceil => arguments[0].real().ceil(),
                    _ => arguments[0].real().round(),
                }) as i128
            }
        };
        rounded.try_into().map_err(|_| "overflow: the result does not fit in a 64-bit integer".into())
    }
}

pub(super) fn on_sets(operator: Arithmetic, a: &Datum, b: &Datum) -> Datum {
    let (a, b) = (a.members(), b.members());
    Datum::Set(
        match operator {
            Arithmetic::Or => a | b,
            Arithmetic::And => a & b,
            _ => a - b,
        }
        .into(),
    )
}

/// A global constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Predicate {
    /// `distinct(a)`
    Distinct,
    /// `table(a, rows)`
    Table,
    /// `circuit(next)`
    Circuit,
    /// `disjunctive(start, length)`
    Disjunctive,
    /// `cumulative(start, length, need, capacity)`
    Cumulative,
    /// `connected(grid)` or `connected(on, edges)`
    Connected,
    /// `one_loop(used, edges)`
    OneLoop,
    /// `runs(line, lengths)`
    Runs,
    /// `lex_less(a, b)`
    LexLess,
}

impl Predicate {
    /// Checks the arguments' lengths, and the values of those that are constant.
    pub(crate) fn check(self, arguments: &[Datum]) -> Result<(), Fault> {
        let length = arguments[0].length();
        let as_long = |arrays: &[Datum], length: usize, what: &str| match arrays
            .iter()
            .find(|it| it.length() != length)
        {
            Some(odd) => Err(format!("{what} has length {}, not {length}", odd.length())),
            None => Ok(()),
        };
        match (self, arguments) {
            (Self::Table, [_, rows]) => as_long(rows.elements(), length, "a row of the table"),
            (Self::Disjunctive | Self::Cumulative, _) => {
                as_long(&arguments[1..arguments.len().min(3)], length, "an array of the tasks")
            }
            (Self::Connected, [grid]) => as_long(
                grid.elements(),
                grid.elements().first().map_or(0, Datum::length),
                "a row of the grid",
            ),
            (Self::Connected, [_, edges]) => {
                as_long(edges.elements(), 2, "an edge")?;
                let stray =
                    edges.scalars().into_iter().find(|node| !(0..length as i64).contains(&node.int()));
                stray.map_or(Ok(()), |node| {
                    Err(format!("an edge ends at {}, but there are {length} nodes", node.int()))
                })
            }
            (Self::OneLoop, [_, edges]) => as_long(&arguments[1..], length, "the array of edges")
                .and(as_long(edges.elements(), 2, "an edge")),
            (Self::Runs, [_, lengths]) => match lengths.elements().iter().find(|run| run.int() < 1) {
                Some(run) => {
                    Err(format!("a run cannot have length {}; a line without runs has `[]`", run.int()))
                }
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    /// The graph of `connected` or `one_loop`, whose arguments have been checked.
    pub(crate) fn edges(self, arguments: &[Datum]) -> Vec<[usize; 2]> {
        let [_, edges] = arguments else {
            let rows = arguments[0].elements();
            let width = rows.first().map_or(0, Datum::length);
            let cells = 0..rows.len() * width;
            let across = cells.clone().filter(|cell| cell % width > 0).map(|cell| [cell - 1, cell]);
            return across.chain(cells.skip(width).map(|cell| [cell - width, cell])).collect();
        };
        // A loop's nodes may have any numbers.
        let mut numbers = BTreeMap::new();
        let mut number = |node: i64| {
            let next = numbers.len();
            if self == Self::OneLoop { *numbers.entry(node).or_insert(next) } else { node as usize }
        };
        edges.elements().iter().map(|edge| [0, 1].map(|end| number(edge.elements()[end].int()))).collect()
    }

    pub(crate) fn holds(self, arguments: &[Datum]) -> Result<bool, Fault> {
        self.check(arguments)?;
        let numbers = |at: usize| Vec::from_iter(arguments[at].scalars().iter().map(Datum::int));
        let truths = || Vec::from_iter(numbers(0).into_iter().map(|truth| truth != 0));
        Ok(match self {
            Self::Distinct => predicates::distinct(&numbers(0)),
            Self::Table => arguments[1].elements().contains(&arguments[0]),
            Self::Circuit => predicates::circuit(&numbers(0)),
            Self::Disjunctive => predicates::disjunctive(&numbers(0), &numbers(1)),
            Self::Cumulative => {
                predicates::cumulative(&numbers(0), &numbers(1), &numbers(2), arguments[3].int())
            }
            Self::Connected => predicates::connected(&truths(), &self.edges(arguments)),
            Self::OneLoop => predicates::one_loop(&truths(), &self.edges(arguments)),
            Self::Runs => {
                predicates::runs(&truths(), &Vec::from_iter(numbers(1).into_iter().map(|run| run as usize)))
            }
            Self::LexLess => numbers(0) < numbers(1),
        })
    }
}
