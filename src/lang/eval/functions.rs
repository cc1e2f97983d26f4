//! What the built-in functions mean, on plain values.

use num_integer::Integer;

use super::datum::Datum;
use super::density::Density;
use super::gaussian::Gaussian;
use super::operators::Arithmetic;
use super::real::{HUGE, Logarithmic, plain};
use crate::base::dates;

/// Why something has no value.
pub(super) type Fault = String;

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
    /// `real(number)`. A decimal comes as its units, and the units in 1.
    Real,
    /// `date(year, month, day)`
    Date,
    /// `region_size(grid, row, column)`
    RegionSize,
    /// `exp(x)`
    Exp,
    /// `ln(x)`
    Ln,
    /// `sqrt(x)`
    Sqrt,
    /// `normal(x, mean, sd)`, the density.
    Normal,
    /// `poisson` and the other families.
    Density(Density),
    /// What a chance is given from outside: a column of the row, or a constant that is being fitted. It has this place
    /// among an evaluator's givens and, where there is none, the value of its argument.
    Given(usize),
    /// `floor(x)`, or `floor(a / b)` with the two integers
    Floor,
    /// `ceil`, likewise
    Ceil,
    /// `round`, likewise. A half goes away from 0.
    Round,
    /// `a / b` on two integers, where a remainder is a fault.
    ExactQuotient,
}

/// The position of a row and a column among the cells of a grid of this height and width.
pub(crate) fn cell_at([row, column]: [i64; 2], [height, width]: [usize; 2]) -> Result<usize, String> {
    let is_inside = (0..height as i64).contains(&row) && (0..width as i64).contains(&column);
    is_inside
        .then(|| row as usize * width + column as usize)
        .ok_or_else(|| format!("a grid of {height} rows and {width} columns has no cell [{row}][{column}]"))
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
            Self::RegionSize => {
                let (cells, size) = (
                    Vec::from_iter(first.scalars().iter().map(Datum::int)),
                    [first.length(), first.elements().first().map_or(0, Datum::length)],
                );
                (crate::base::predicates::region_size(
                    &cells,
                    size[1],
                    cell_at([1, 2].map(|at| arguments[at].int()), size)?,
                ) as i64)
                    .into()
            }
            Self::Date => {
                let [year, month, day] = [0, 1, 2].map(|at| arguments[at].int());
                let fault =
                    || format!("there is no date({year}, {month}, {day}); the order is year, month and day");
                dates::day_of_parts(year, month, day).filter(|_| year >= 100).ok_or_else(fault)?.into()
            }
            Self::Real if arguments.len() == 2 => plain(real(0) / real(1)),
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
            Self::Density(family) => {
                Logarithmic::positive(family.ln_at(real(0), [real(1), real(arguments.len() - 1)])?).datum()
            }
            Self::Given(_) => first.clone(),
            Self::Floor | Self::Ceil | Self::Round | Self::ExactQuotient => self.integer(arguments)?.into(),
        })
    }

    /// For a distribution: about where its values lie, and how widely.
    pub(super) fn landmark(self, arguments: &[Datum]) -> Option<[f64; 2]> {
        let parameters = || [&arguments[1], &arguments[arguments.len() - 1]].map(Datum::real);
        match self {
            Self::Normal => Some(parameters()),
            Self::Density(family) => Some(family.landmark(parameters())),
            _ => None,
        }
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
