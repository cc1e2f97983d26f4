//! A space with its timeline folded into its states, so that a search can find its best run.

use std::ops::DerefMut;
use std::sync::Arc;

use super::commentary::Commentary;
use super::definition::{Shortcuts, Space, Successors};
use super::guides::{Guides, Resource};
use super::schedule::Schedule;
use super::scoring::Scoring;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::sweep::gap::Gap;
use crate::sweep::semiring::Tropical;

/// The words after a state's own: a leg of the timeline, the moves that it required so far, and those beyond.
type Progression = [u64; 3];

/// A leg, or else the step whose look or goal is tested, with the fewest and the most moves after it.
type Station = (Result<Gap, usize>, (u128, u128));

pub(super) struct Timed<P> {
    space: P,
    order: Tropical,
    schedule: Arc<Schedule>,
    stations: Arc<[Station]>,
    /// The space's own promises, as far as they are kept.
    guides: Guides,
    found: Successors,
    /// Where the next move can be counted.
    openings: Vec<Progression>,
    state: Vec<u64>,
}

impl<P: DerefMut<Target: Space>> Timed<P> {
    pub fn new(space: P, order: Tropical, guides: Guides) -> Self {
        let (schedule, mut stations, mut later) = (Schedule::new(space.timeline()), Vec::new(), (0, 0));
        for (step, legs) in schedule.stretches().enumerate().rev() {
            stations.push((Err(step), later));
            for leg in legs.iter().rev() {
                stations.push((Ok(leg.gap), later));
                later = (later.0 + u128::from(leg.gap.min), later.1 + u128::from(leg.gap.max));
            }
        }
        stations.reverse();
        let (found, schedule, stations) = (Successors::new(space.words()), schedule.into(), stations.into());
        Self { space, order, schedule, stations, guides, found, openings: Vec::new(), state: Vec::new() }
    }

    /// Takes a state as far along the timeline as it goes without a move. Tells whether that is to the end.
    fn proceed(&mut self, timed: &[u64], budget: &Budget) -> Result<bool> {
        let (state, [first, mut required, mut beyond]) = split(timed);
        self.openings.clear();
        for (station, at) in self.stations[first as usize..].iter().zip(first..) {
            budget.tick(2)?;
            match station.0 {
                Ok(gap) if required < gap.min => {
                    self.openings.push([at, required + 1, 0]);
                    return Ok(false);
                }
                Ok(gap) if required + beyond < gap.max => self.openings.push([at, required, beyond + 1]),
                Err(step) if !self.schedule.admits(&mut *self.space, step, state, budget)? => {
                    return Ok(false);
                }
                _ => {}
            }
            (required, beyond) = (0, 0);
        }
        Ok(true)
    }

    /// Adds each state that the space has listed at each opening, unless it is stuck there.
    fn place(&mut self, found: &mut Successors, budget: &Budget) -> Result<()> {
        let openings = smallvec::SmallVec::<[_; 2]>::from_slice(&self.openings);
        let mut timed = std::mem::take(&mut self.state);
        for index in 0..self.found.len() {
            for opening in &openings {
                timed.clear();
                timed.extend(self.found.state(index).iter().chain(opening));
                if self.proceed(&timed, budget)? || !self.openings.is_empty() {
                    found.push(&timed, self.found.costs[index], budget)?;
                }
            }
        }
        self.state = timed;
        Ok(())
    }

    fn follow(
        &mut self,
        timed: &[u64],
        is_guided: bool,
        found: &mut Successors,
        budget: &Budget,
    ) -> Result<()> {
        self.proceed(timed, budget)?;
        if self.openings.is_empty() {
            return Ok(());
        }
        self.found.cleared().add_moves(&mut *self.space, split(timed).0, is_guided, budget)?;
        self.place(found, budget)
    }
}

fn split(timed: &[u64]) -> (&[u64], Progression) {
    timed.split_last_chunk().map_or((timed, [0; 3]), |(state, progression)| (state, *progression))
}

/// A path of timed states as one of the space's own, and the length of each leg.
pub(super) fn untimed(path: &[u64], words: usize, schedule: &Schedule) -> (Vec<u64>, Vec<u64>) {
    let words = words + size_of::<Progression>() / 8;
    (
        path.chunks_exact(words).flat_map(|it| split(it).0).copied().collect(),
        leg_lengths(path, words, schedule),
    )
}

/// The moves in each leg, for a path of timed states of so many words.
pub(super) fn leg_lengths(path: &[u64], words: usize, schedule: &Schedule) -> Vec<u64> {
    let mut moves = vec![0; schedule.stretches().map(|legs| legs.len() + 1).sum()];
    path.chunks_exact(words).map(split).skip(1).for_each(|(_, [station, ..])| moves[station as usize] += 1);
    let is_leg = schedule.stretches().flat_map(|legs| (0..=legs.len()).map(|at| at < legs.len()));
    moves.into_iter().zip(is_leg).filter_map(|(moves, is_leg)| is_leg.then_some(moves)).collect()
}

impl<P: DerefMut<Target: Space>> Space for Timed<P> {
    fn words(&self) -> usize {
        self.space.words() + size_of::<Progression>() / 8
    }

    fn starts(&mut self, found: &mut Successors, budget: &Budget) -> Result<()> {
        let listed = self.found.cleared().add_observed_starts(&mut *self.space, budget);
        self.openings = vec![[0; 3]];
        self.place(found, budget).and(listed)
    }

    fn moves(&mut self, timed: &[u64], found: &mut Successors, budget: &Budget) -> Result<()> {
        self.follow(timed, false, found, budget)
    }

    fn name(&self, timed: &[u64]) -> String {
        self.space.name(split(timed).0)
    }

    /// That of the space's own move to the same state at the same cost.
    fn move_name(&mut self, timed: &[u64], index: usize, budget: &Budget) -> Result<String> {
        let mut placed = Successors::new(self.words());
        self.moves(timed, &mut placed, budget)?;
        let own = self.found.iter().position(|it| it == (split(placed.state(index)).0, placed.costs[index]));
        let own = own.ok_or_else(|| Error::new("this problem has listed other moves for the same state"))?;
        self.space.move_name(split(timed).0, own, budget)
    }

    fn is_goal(&mut self, timed: &[u64], budget: &Budget) -> Result<bool> {
        self.proceed(timed, budget)
    }

    fn end_cost(&mut self, timed: &[u64], budget: &Budget) -> Result<i64> {
        self.space.end_cost(split(timed).0, budget)
    }

    /// The timeline adds a bound, from the moves that are left, and a resource: to have moves to spare.
    fn guides(&self) -> Guides {
        let mut guides = Guides { bounds: self.guides.bounds + 1, ..self.guides.clone() };
        if self.stations.iter().any(|station| station.0.is_ok_and(|gap| gap.min < gap.max)) {
            guides.resources.push(Resource::less(self.words() - 1, u64::MAX));
        }
        guides
    }

    fn bound(&mut self, index: usize, timed: &[u64], budget: &Budget) -> Result<i64> {
        let (state, [station, required, beyond]) = split(timed);
        if index < self.guides.bounds {
            return self.space.bound(index, state, budget);
        }
        let (leg, (fewest, most)) = self.stations[station as usize];
        let left = leg.map_or((0, 0), |gap| (gap.min - required, gap.max - required - beyond));
        let moves = (fewest + u128::from(left.0), most + u128::from(left.1));
        Ok(self.order.bound(least_value(self.scoring(), self.order, moves)))
    }

    fn scoring(&self) -> Scoring {
        self.space.scoring()
    }

    fn shortcuts(&mut self) -> Option<&mut dyn Shortcuts> {
        Some(self)
    }

    fn commentary(&self) -> &dyn Commentary {
        self.space.commentary()
    }
}

impl<P: DerefMut<Target: Space>> Shortcuts for Timed<P> {
    fn worthwhile_moves(&mut self, timed: &[u64], found: &mut Successors, budget: &Budget) -> Result<()> {
        self.follow(timed, true, found, budget)
    }
}

/// The least value that from `fewest` to `most` moves and the end of a run can have, given their costs.
pub(super) fn least_value(
    Scoring { costs, end_costs, .. }: Scoring,
    order: Tropical,
    (fewest, most): (u128, u128),
) -> i128 {
    let best_move = order.least(costs);
    let moves = (if best_move >= 0 { fewest } else { most }).try_into().unwrap_or(i128::MAX);
    best_move.saturating_mul(moves).saturating_add(order.least(end_costs))
}
