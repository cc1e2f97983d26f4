//! A deduction, and how hard a person finds it.
//!
//! Its score is what it must hold in mind. Each constraint counts 1. So does the first variable or value whose pencil
//! marks it follows, which comes free with the constraint, and each doubling of those counts a little more than a
//! constraint. The fraction is for the looking that it takes.

use crate::answer::walkthrough::Candidate;

/// A lead of more units is a long argument, which is shrunk only when it is told.
pub(super) const MOST_IN_SHORT: usize = 16;

/// What each doubling of the load adds.
const LOAD_WEIGHT: f64 = 1.4;
/// Beyond so much in mind, a step is hard, and the score grows with the logarithm.
const MOST_AT_ONCE: f64 = 4.0;
/// The effort that counts half of what any can.
const TYPICAL_EFFORT: f64 = 6.0;

/// The pencil marks that a deduction follows. Placed variables are on the page, and so no load.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Load {
    /// What is left to so many variables.
    Variables(usize),
    /// Where these values can go.
    Values(Vec<i64>),
}

impl Load {
    pub const NONE: Self = Self::Variables(0);

    pub fn size(&self) -> usize {
        match self {
            Self::Variables(count) => *count,
            Self::Values(values) => values.len(),
        }
    }
}

#[derive(Clone)]
pub(super) struct Lead {
    pub units: Vec<usize>,
    /// What it needs of the variables that are not placed, in order.
    pub marks: Vec<Candidate>,
    /// In order. Some may be gone already.
    pub removes: Vec<Candidate>,
    pub load: Load,
    /// It leaves some variable one value.
    pub places: bool,
    pub score: f64,
}

impl Lead {
    pub fn new(
        units: Vec<usize>,
        (load, marks): (Load, Vec<Candidate>),
        removes: Vec<Candidate>,
        places: bool,
        effort: f64,
    ) -> Self {
        let held = units.len().max(1) as f64 + LOAD_WEIGHT * (load.size().max(1) as f64).log2();
        let looking = effort / (effort + TYPICAL_EFFORT);
        let score = match held {
            ..=1.0 if places => 1.0 + 0.7 * looking,
            ..=1.0 => 1.7 + 0.2 * looking,
            ..MOST_AT_ONCE => held + 0.1 * looking,
            _ => MOST_AT_ONCE + 2.0 * (held / MOST_AT_ONCE).log2() + 0.1 * looking,
        };
        Self { units, marks, removes, load, places, score: (100.0 * score).round() / 100.0 }
    }

    /// Orders leads from the easiest, and among equals from that which removes the most.
    pub fn rank(&self) -> (u32, std::cmp::Reverse<usize>) {
        ((100.0 * self.score).round() as u32, std::cmp::Reverse(self.removes.len()))
    }
}
