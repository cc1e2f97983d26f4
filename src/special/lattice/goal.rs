//! The four targets, as a condition on the sums at a crossing point.
//!
//! Each region lies between the paths of two neighbouring corners, so its target fixes the
//! difference of their sums. All four targets leave one free parameter: the sum of the left region
//! above the point. Fewer of them cut the cycle of corners into arcs, with a parameter each.

use super::sweep::{Corner, Meeting, Sums};

/// The regions, in the order of the targets.
pub(super) const REGIONS: [&str; 4] = ["left", "down", "right", "up"];

/// The two corners of each region, as masks.
const BETWEEN: [u8; 4] = [0b0101, 0b1100, 0b1010, 0b0011];
const ALL_CORNERS: u8 = 0b1111;

/// Some or all of the targets.
pub(super) struct Goal<'a> {
    targets: [i64; 4],
    /// Masks of the corners that must agree on a parameter.
    arcs: [u8; 2],
    /// The sum of the cells above each row of points.
    above: &'a [i64],
}

impl<'a> Goal<'a> {
    /// The goal of meeting the kept targets. `None` if all four are kept and do not add up to the board's total.
    #[inline]
    pub fn new(mut targets: [i64; 4], kept: [bool; 4], above: &'a [i64]) -> Option<Self> {
        let excess = targets.iter().sum::<i64>() - above[above.len() - 1];
        if excess != 0 {
            targets[kept.iter().position(|&kept| !kept)?] -= excess;
        }
        let arcs = match kept {
            [true, false, true, false] => [BETWEEN[0], BETWEEN[2]],
            [false, true, false, true] => [BETWEEN[1], BETWEEN[3]],
            _ => [(0..4).filter(|&region| kept[region]).fold(0, |arc, region| arc | BETWEEN[region]), 0],
        };
        Some(Self { targets, arcs, above })
    }

    /// Whether the four corners share one parameter.
    #[inline]
    pub fn is_whole(&self) -> bool {
        self.arcs[0] == ALL_CORNERS
    }

    /// The largest size of a target.
    #[inline]
    pub fn reach(&self) -> i64 {
        self.targets.iter().fold(0, |reach, target| target.abs().max(reach))
    }

    /// What turns each corner's sum into the parameter, on this row of points.
    #[inline]
    pub fn shifts(&self, row: usize) -> [i64; 4] {
        let [left, _, right, up] = self.targets;
        [0, self.above[row] - up, left, self.above[row] - up - right]
    }

    /// The sets of an arc's corners, each with its shift.
    #[inline]
    fn shifted<'s, S>(&self, site: &Meeting<'s, S>, arc: u8) -> impl Iterator<Item = (&'s S, i64)> + Clone {
        let (sums, shifts) = (site.sums, self.shifts(site.row));
        (0..4).filter(move |corner| arc >> corner & 1 == 1).map(move |corner| (sums[corner], shifts[corner]))
    }

    /// Whether lines that cross here can meet the targets.
    #[inline]
    pub fn holds<S: Sums>(&self, site: &Meeting<S>) -> bool {
        self.arcs.iter().all(|&arc| arc == 0 || S::least_common(self.shifted(site, arc)).is_some())
    }

    /// A sum for each corner's path to this point with which all four targets are met.
    pub fn sums<S: Sums>(&self, site: &Meeting<S>) -> Option<[i64; 4]> {
        let parameter = S::least_common(self.shifted(site, ALL_CORNERS))?;
        Some(self.shifts(site.row).map(|shift| parameter - shift))
    }

    /// The range of the parameter that each corner allows here.
    pub fn ranges<S: Sums>(&self, site: &Meeting<S>) -> [(i64, i64); 4] {
        Corner::ALL.map(|corner| overlap(self.shifted(site, 1 << corner.0)))
    }

    /// How far those ranges are from having a number in common.
    #[inline]
    pub fn miss<S: Sums>(&self, site: &Meeting<S>) -> i64 {
        let (low, high) = overlap(self.shifted(site, ALL_CORNERS));
        (low - high).max(0)
    }
}

/// The greatest lower and the least upper bound of these shifted sets.
#[inline]
pub(super) fn overlap<'a, S: Sums + 'a>(sets: impl Iterator<Item = (&'a S, i64)>) -> (i64, i64) {
    sets.fold((i64::MIN, i64::MAX), |(low, high), (set, shift)| {
        let bounds = set.bounds();
        (low.max(bounds.0 + shift), high.min(bounds.1 + shift))
    })
}
