//! The trace: the crossing points that each target leaves, and the sums that the other points can reach.

use std::collections::BTreeMap;

use super::crossing::Crossing;
use super::goal::REGIONS;
use super::sweep::{CornerSweep, Meeting, Stretches, Sums, join_touching};
use crate::answer::event::{Context, Verbosity};
use crate::answer::names::Names;
use crate::base::error::Result;
use crate::base::set::StateSet;
use crate::base::text::{counted, listed};

/// The reason is told for so many of the points that a target removes, and for so many under `-vv`.
const MOST_EXPLAINED: [usize; 2] = [24, 10_000];
/// A line lists no more stretches of points, or of sums, than this.
const MOST_LISTED: usize = 12;
/// Beyond this many pairs of stretches, only the least and the greatest sum are worked out.
const MOST_PAIRS: usize = 4096;

impl Crossing<'_> {
    /// Narrows the crossing points by one target after another.
    pub(super) fn trace<S: Sums>(
        &self,
        sweep: &CornerSweep<S>,
        above: &[i64],
        cx: &mut Context,
    ) -> Result<()> {
        let (side, total) = (sweep.side, above[sweep.side]);
        cx.say_once("The two lines always share a point. Points are written (row,column), with (0,0) at the top left corner.");
        cx.say_once("Each target in turn removes the points through which no lines give it and the earlier ones; `25 -> 19` counts the points.");
        let wanted =
            listed(REGIONS.iter().zip(self.targets).map(|(region, target)| format!("{region} {target}")));
        cx.say(|| format!("the board is {side} by {side} and adds up to {total}; the targets are {wanted}"))?;

        let goals = (0..4).map_while(|last| self.goal(std::array::from_fn(|region| region <= last), above));
        let mut left = vec![StateSet::full(self.states(0))];
        left.extend(sweep.crossings(&goals.collect::<Vec<_>>())?);
        left.resize(5, StateSet::empty(self.states(0)));
        let reasons = self.reasons(sweep, above, &left, cx.verbosity())?;
        let rest = total - self.targets[..3].iter().sum::<i64>();
        for (region, (name, target)) in REGIONS.into_iter().zip(self.targets).enumerate() {
            let (before, after) = (&left[region], &left[region + 1]);
            let cause = || match region {
                3 => format!("up must be {target}, but the other three leave {rest} of the board's total"),
                _ => format!(
                    "{name} must be {target}, which removes {}",
                    counted(before.count() - after.count(), "point")
                ),
            };
            if let Some(event) = cx.event(self, (0, "meet"), (before, after), cause)? {
                cx.emit(event)?;
                if let Some(reasons) = reasons.get(region) {
                    self.tell_removed(region, reasons, before.count() - after.count(), cx)?;
                }
            } else if region == 3 && !after.is_empty() {
                cx.say(|| format!("up gets the rest of the board's total, which is {rest} as wanted"))?;
            } else if !after.is_empty() {
                cx.say(|| format!("{name} must be {target}, which all of these points allow"))?;
            }
        }
        let most = if cx.verbosity() == Verbosity::States { usize::MAX } else { MOST_LISTED };
        cx.say(|| match left[4].is_empty() {
            true => "no point remains, so no two lines give these sums".into(),
            false => {
                format!("so lines that give all four sums can meet at {}", self.points(left[4].iter(), most))
            }
        })
    }

    /// For each of the first three targets, the first points that it removes, each with the sums that it can reach.
    fn reasons<S: Sums>(
        &self,
        sweep: &CornerSweep<S>,
        above: &[i64],
        left: &[StateSet],
        verbosity: Verbosity,
    ) -> Result<Vec<BTreeMap<usize, String>>> {
        if verbosity == Verbosity::Silent {
            return Ok(Vec::new());
        }
        let most = MOST_EXPLAINED[usize::from(verbosity == Verbosity::States)];
        let removed = |region: usize| left[region].without(&left[region + 1]);
        let blanks = |region| removed(region).iter().take(most).map(|point| (point, String::new())).collect();
        let mut reasons: Vec<BTreeMap<_, _>> = (0..3).map(blanks).collect();
        sweep.find(None, |site| {
            for (region, reasons) in reasons.iter_mut().enumerate() {
                if let Some(reason) = reasons.get_mut(&(site.row * (sweep.side + 1) + site.column)) {
                    *reason = self.reach(region, &site, above[sweep.side] - above[site.row]);
                }
            }
            None::<()>
        })?;
        Ok(reasons)
    }

    /// The sums that a region can have with lines through this point that meet the earlier targets, in words.
    ///
    /// Each region is the difference of two corners' sums: left is top left minus bottom left, down is bottom
    /// left minus bottom right plus all the cells `below` the point, and right is bottom right minus top right.
    fn reach<S: Sums>(&self, region: usize, site: &Meeting<S>, below: i64) -> String {
        let [top_left, top_right, bottom_left, bottom_right] = site.sums.map(S::stretches);
        let (corners, offsets) = ([bottom_left, bottom_right, top_right], [0, below, 0]);
        let mut known = top_left;
        for earlier in 0..region {
            known = common(&shifted(&known, offsets[earlier] - self.targets[earlier]), &corners[earlier]);
        }
        let (known, corner) = (shifted(&known, offsets[region]), &corners[region]);
        let sums = (known.len() * corner.len() <= MOST_PAIRS).then(|| differences(&known, corner));
        if let Some(sums) = sums.filter(|sums| sums.len() <= MOST_LISTED) {
            let stretch = |&(low, high): &(i64, i64)| {
                if low == high { low.to_string() } else { format!("{low} to {high}") }
            };
            let choices = listed(sums.iter().map(stretch)).replace(" and ", " or ");
            return format!("can only be {choices}");
        }
        let (low, high) = (known[0].0 - corner[corner.len() - 1].1, known[known.len() - 1].1 - corner[0].0);
        format!("has sums from {low} to {high}, but never {}", self.targets[region])
    }

    /// A line for each group of points that can reach the same sums.
    fn tell_removed(
        &self,
        region: usize,
        reasons: &BTreeMap<usize, String>,
        removed: usize,
        cx: &mut Context,
    ) -> Result<()> {
        let mut groups = BTreeMap::<&str, Vec<usize>>::new();
        reasons.iter().for_each(|(&point, reason)| groups.entry(reason).or_default().push(point));
        let mut groups = Vec::from_iter(groups);
        groups.sort_by_key(|(_, points)| points[0]);
        let earlier = listed((0..region).map(|it| format!("{} {}", REGIONS[it], self.targets[it])));
        let given = if region == 0 { String::new() } else { format!("with {earlier}, ") };
        for (reason, points) in groups {
            let points = self.points(points.into_iter(), usize::MAX);
            cx.say(|| format!("  removed {points}: {given}{} {reason} there", REGIONS[region]))?;
        }
        match removed - reasons.len() {
            0 => Ok(()),
            more => cx.say(|| format!("  and likewise removed {}", counted(more, "more point"))),
        }
    }

    /// Such as `(0,0) to (0,3), (1,0)`. Only neighbours in one row are folded.
    fn points(&self, points: impl Iterator<Item = usize>, most: usize) -> String {
        let (points, width) = (Vec::from_iter(points), self.side() + 1);
        let mut rows = points.chunk_by(|a, b| a + 1 == *b && b % width != 0);
        let name = |point: &usize| format!("({})", self.name(0, *point));
        let mut words = Vec::from_iter(rows.by_ref().take(most).map(|row| match row {
            [first, _, .., last] => format!("{} to {}", name(first), name(last)),
            few => Vec::from_iter(few.iter().map(name)).join(", "),
        }));
        let more: usize = rows.map(<[_]>::len).sum();
        words.extend((more > 0).then(|| format!("and {more} more")));
        words.join(", ")
    }
}

fn shifted(sums: &Stretches, by: i64) -> Stretches {
    sums.iter().map(|(low, high)| (low + by, high + by)).collect()
}

fn common(a: &Stretches, b: &Stretches) -> Stretches {
    let within = |&(low, high): &(i64, i64)| {
        let meeting = b[b.partition_point(|it| it.1 < low)..].iter().take_while(move |it| it.0 <= high);
        meeting.map(move |it| (it.0.max(low), it.1.min(high)))
    };
    a.iter().flat_map(within).collect()
}

/// Each of `a` minus each of `b`.
fn differences(a: &Stretches, b: &Stretches) -> Stretches {
    let mut all = Vec::from_iter(a.iter().flat_map(|a| b.iter().map(|b| (a.0 - b.1, a.1 - b.0))));
    all.sort_unstable();
    join_touching(&mut all);
    all
}
