//! The constants that the rules' `fit` names.

use crate::base::{Error, Result};
use crate::lang::{Checker, Datum, Definition, Evaluator, Type, excerpt};

/// Each has a coordinate, and their standard errors take a matrix of the pairs of those.
const MOST_NUMBERS: usize = 2000;
/// Shares that were written with few digits may be off by so much.
const ROUNDING: f64 = 0.011;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    Real,
    Positive,
    Chance,
    /// Chances that sum to 1 along an array's last index.
    Shares,
}

const RANGES: [(&str, Range); 4] = [
    ("real", Range::Real),
    ("positive", Range::Positive),
    ("chance", Range::Chance),
    ("shares", Range::Shares),
];

impl Range {
    pub fn named(name: &str) -> Result<Self> {
        RANGES.iter().find(|it| it.0 == name.trim()).map(|it| it.1).ok_or_else(|| {
            Error::new(format_args!("`{}` is no range", excerpt(name)))
                .help("use `real`, `positive`, `chance` or `shares`")
                .suggest(name, RANGES.map(|it| it.0))
        })
    }
}

#[derive(Debug)]
pub struct Unknown {
    pub name: String,
    pub range: Range,
    pub ty: Type,
    /// Row by row.
    pub start: Vec<f64>,
}

impl Unknown {
    /// Has later chances take these constants from the places after so many columns.
    pub fn check_all(
        checker: &mut Checker,
        declared: &[(Definition, Range)],
        columns: usize,
    ) -> Result<Vec<Self>> {
        let mut all = Vec::<Self>::new();
        for (place, &(ref definition, range)) in (columns..).zip(declared) {
            let start = checker.give_constant(place, definition)?;
            let value = Evaluator::new(checker.scope(), &[], checker.budget()).value(&start)?;
            all.push(Self {
                name: definition.name.clone(),
                range,
                ty: start.ty,
                start: value.scalars().iter().map(Datum::real).collect(),
            });
            if all.iter().map(|it| it.start.len()).sum::<usize>() > MOST_NUMBERS {
                return Err(definition
                    .blame(Error::new(format_args!("the fit is over the limit of {MOST_NUMBERS} numbers"))));
            }
            all[all.len() - 1].check_start().map_err(|error| definition.blame(error))?;
        }
        Ok(all)
    }

    fn check_start(&self) -> Result<()> {
        let (range, words) = match self.range {
            Range::Real => return Ok(()),
            Range::Positive => (0.0..=f64::MAX, "positive"),
            Range::Chance | Range::Shares => (0.0..=1.0, "from 0 to 1"),
        };
        if let Some((at, value)) = self.start.iter().enumerate().find(|it| !range.contains(it.1)) {
            return Err(Error::new(format_args!(
                "`{}` starts at {value}, which is not {words}",
                self.name_of(at)
            )));
        }
        let mut sums = self
            .start
            .chunks(self.row())
            .map(|row| row.iter().sum::<f64>())
            .filter(|_| self.range == Range::Shares);
        match sums.find(|sum| (sum - 1.0).abs() > ROUNDING) {
            Some(sum) => Err(Error::new(format_args!(
                "shares sum to 1, but a row of `{}` starts with a sum of {sum:.3}",
                self.name
            ))),
            None => Ok(()),
        }
    }

    /// The length of its innermost arrays.
    pub fn row(&self) -> usize {
        self.ty.lengths.last().map_or(1, |&it| it.max(1))
    }

    /// Such as `mean[2]`.
    pub fn name_of(&self, at: usize) -> String {
        let (mut name, mut stride) = (self.name.clone(), self.start.len());
        for (length, axis) in self.ty.lengths.iter().zip(&self.ty.axes) {
            stride /= length;
            axis.append(at / stride % length, &mut name);
        }
        name
    }
}
