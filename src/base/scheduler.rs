//! Shares work between strategies that can each stop and resume, by stride scheduling.
//!
//! Work is counted and never timed, so the same problem always gets the same turns.

/// A strategy that has not paid has its share divided by this, each time.
const REST_FACTOR: u64 = 3;

struct Entry<S> {
    strategy: S,
    share: u64,
    /// What its share is divided by for now.
    rest: u64,
    /// The work that it has had, for each unit of its share. Whoever is furthest behind goes next.
    pass: u64,
}

pub(crate) struct Scheduler<S> {
    entries: Vec<Entry<S>>,
    /// The work in a turn for each unit of a share: this, and one in `growth` of what such a unit has had so far.
    first_turn: u64,
    growth: u64,
    clock: u64,
}

impl<S: Copy + PartialEq> Scheduler<S> {
    /// Among equals, the earlier strategy goes first.
    pub fn new(first_turn: u64, growth: u64, shares: impl IntoIterator<Item = (S, u64)>) -> Self {
        let entries = shares.into_iter().map(|(strategy, share)| Entry { strategy, share, rest: 1, pass: 0 });
        Self { entries: entries.collect(), first_turn, growth, clock: 0 }
    }

    fn change(&mut self, strategy: S, change: impl FnOnce(&mut Entry<S>)) {
        self.entries.iter_mut().find(|entry| entry.strategy == strategy).map(change);
    }

    /// The strategy that goes next, and its allowance of work. Those that are not ready save up no claim.
    pub fn next(&mut self, is_ready: impl Fn(S) -> bool) -> Option<(S, u64)> {
        let ready = self.entries.iter().filter(|entry| entry.share > 0 && is_ready(entry.strategy));
        let &Entry { strategy, share, pass, .. } = ready.min_by_key(|entry| entry.pass)?;
        self.clock = pass;
        self.entries.iter_mut().for_each(|entry| entry.pass = entry.pass.max(pass));
        Some((strategy, self.first_turn.saturating_add(pass / self.growth).saturating_mul(share)))
    }

    /// Records the work that a turn took, which may be more or less than its allowance.
    pub fn charge(&mut self, strategy: S, work: u64) {
        self.change(strategy, |it| {
            it.pass = it.pass.saturating_add(work.saturating_mul(it.rest) / it.share.max(1) + 1)
        });
    }

    /// Before [`charge`](Self::charge): gives a strategy its full share if it has paid, and otherwise less than it had,
    /// down to one in `most_rest`.
    pub fn judge(&mut self, strategy: S, has_paid: bool, most_rest: u64) {
        self.change(strategy, |it| {
            it.rest = if has_paid { 1 } else { most_rest.min(REST_FACTOR * it.rest).max(1) }
        });
    }

    /// With 0, it gets no more turns.
    pub fn set_share(&mut self, strategy: S, share: u64) {
        self.change(strategy, |it| it.share = share);
    }

    /// Holds a strategy back until each unit of the others' shares has had so much more work.
    pub fn delay(&mut self, strategy: S, work: u64) {
        let due = self.clock.saturating_add(work);
        self.change(strategy, |it| it.pass = it.pass.max(due));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_goes_by_the_shares_and_by_what_pays() {
        let mut scheduler = Scheduler::new(100, 50, [(0, 1), (1, 3), (2, 1), (3, 0)]);
        let mut spent = [0; 4];
        for _ in 0..600 {
            let (strategy, allowance) = scheduler.next(|_| true).unwrap();
            scheduler.judge(strategy, strategy != 2, 9);
            scheduler.charge(strategy, allowance);
            spent[strategy] += allowance;
        }
        let ratios = spent.map(|it| 9.0 * it as f64 / spent[0] as f64);
        assert!(
            ratios.iter().zip([9.0, 27.0, 1.0, 0.0]).all(|(it, wanted)| (it - wanted).abs() <= wanted / 10.0),
            "{ratios:?}"
        );
    }
}
