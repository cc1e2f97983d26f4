//! Sets as bits. Every set of a model takes the same cells, with a bit for each member that a variable can have.

use std::ops::RangeInclusive;

use crate::base::{Error, Result};
use crate::lang::{Datum, Interval, Scalar, Scope, Universe};

const MOST_CELLS_OF_SETS: u128 = 1 << 22;

#[derive(Clone, Copy, Debug)]
pub struct Members {
    /// The member that has the lowest bit.
    pub first: i64,
    pub cells: usize,
}

impl Members {
    pub fn of(scope: &Scope) -> Result<Self> {
        let sets = || scope.variables().iter().filter(|it| it.ty.scalar == Scalar::Set);
        let bounds = sets()
            .filter(|it| !it.members().is_empty())
            .map(|it| it.universe.bounds())
            .reduce(Interval::hull);
        let Interval { low, high } = bounds.unwrap_or(Interval::BOOL);
        let cells = high.abs_diff(low) / 64 + 1;
        if u128::from(cells) * sets().map(|it| it.slots.len() as u128).sum::<u128>() > MOST_CELLS_OF_SETS
            || u128::from(cells) > MOST_CELLS_OF_SETS
        {
            let error = Error::new(format_args!(
                "the sets of the state are over the limit of {MOST_CELLS_OF_SETS} words"
            ));
            return Err(error
                .help("each takes a bit for every integer from the least member of any to the greatest")
                .within("state")
                .in_rules());
        }
        Ok(Self { first: low, cells: cells as usize })
    }

    /// A member's cell and bit, if it has one.
    fn place(self, member: i64) -> Option<(usize, i64)> {
        let bit = member.abs_diff(self.first);
        (member >= self.first && bit / 64 < self.cells as u64).then(|| ((bit / 64) as usize, 1 << (bit % 64)))
    }

    pub fn bounds(self) -> Interval {
        Interval { low: self.first, high: self.first.saturating_add(self.cells as i64 * 64 - 1) }
    }

    /// Appends the cells of a scalar. `None` if it is a real, or has a member without a bit.
    pub fn encode(self, scalar: &Datum, cells: &mut Vec<i64>) -> Option<()> {
        let start = cells.len();
        match scalar {
            Datum::Int(number) => cells.push(*number),
            Datum::Set(members) => {
                cells.resize(start + self.cells, 0);
                members.iter().try_for_each(|&member| {
                    self.place(member).map(|(cell, bit)| cells[start + cell] |= bit)
                })?;
            }
            _ => return None,
        }
        Some(())
    }

    pub fn decode(self, cells: &[i64]) -> Datum {
        let bits = std::iter::successors(next_bit(cells, 0), |bit| next_bit(cells, bit + 1));
        Datum::set(bits.map(|bit| self.first + bit as i64))
    }

    /// For each cell of a set with these possible members, its values without its lowest bits that are
    /// always clear, and the number of those.
    pub fn universes(self, members: RangeInclusive<i64>) -> Vec<(Universe, u32)> {
        let mut cells = Vec::new();
        self.encode(&Datum::set(members), &mut cells);
        let universe = |allowed: i64| match (allowed, allowed.trailing_zeros() % 64) {
            (-1, _) => (Universe::within(Interval::ANY), 0),
            (_, skipped) => {
                (Universe::within(Interval { low: 0, high: allowed.rotate_right(skipped) }), skipped)
            }
        };
        cells.into_iter().map(universe).collect()
    }
}

/// The first bit that is set, from this one on.
fn next_bit(cells: &[i64], from: usize) -> Option<usize> {
    let (mut cell, mut bits) = (from / 64, cells.get(from / 64)? & -1 << (from % 64));
    while bits == 0 {
        cell += 1;
        bits = *cells.get(cell)?;
    }
    Some(cell * 64 + bits.trailing_zeros() as usize)
}
