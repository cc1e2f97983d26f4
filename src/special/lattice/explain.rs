//! Why the targets cannot be met.

use super::crossing::Crossing;
use super::goal::REGIONS;
use super::search::Junction;
use super::sweep::{Corner, CornerSweep, Sums};
use crate::answer::conflict::{Feasibility, minimise};
use crate::answer::explanation::{CornerRange, Explanation, Fact};
use crate::base::error::Result;

impl Crossing<'_> {
    pub(super) fn why<S: Sums>(&self, sweep: &CornerSweep<S>, pin: Option<Junction>) -> Result<Explanation> {
        let above = sweep.sums_above();
        let story = match self.goal([true; 4], &above) {
            None => {
                Fact::Totals { targets: self.targets.iter().sum::<i64>().into(), board: above[sweep.side] }
            }
            Some(goal) => {
                if let Some(lines) = sweep.lines(&goal, pin)? {
                    return Ok(Explanation::possible(lines));
                }
                let mut closest = ((i64::MAX, 0, 0), [(0, 0); 4]);
                sweep.find(pin, |site| {
                    let rank = (goal.miss(&site), site.row, site.column);
                    if rank < closest.0 {
                        closest = (rank, goal.ranges(&site));
                    }
                    None::<()>
                })?;
                let ((miss, row, column), ranges) = closest;
                let ranges = Corner::ALL.into_iter().zip(ranges);
                let ranges =
                    ranges.map(|(corner, (low, high))| CornerRange { corner: corner.name(), low, high });
                Fact::Closest { row, column, pinned: pin.is_some(), ranges: ranges.collect(), miss }
            }
        };
        let conflict = minimise(4, &[3, 2, 1, 0], |kept, _| {
            let goal = self.goal(std::array::from_fn(|region| kept[region]), &above);
            goal.map_or(Ok(false), |goal| sweep.is_possible(&goal, pin)).map(Feasibility::of)
        })?;
        Ok(Explanation { story: vec![story], ..Explanation::impossible(&conflict, |region| REGIONS[region]) })
    }
}
