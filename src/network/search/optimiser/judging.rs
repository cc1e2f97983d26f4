//! Whether a strategy's turn has paid. One that has not rests for ever longer.

use super::{Optimiser, Strategy};
use crate::base::{Budget, Params};

/// What a turn is judged by.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    best: Option<i64>,
    bound: Option<i64>,
    conflicts: u64,
    refutations: u64,
    facts: usize,
    lp_turns: u32,
}

/// What the relaxation is worth to this problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Worth {
    /// It has not been solved yet.
    Unknown,
    /// It raises the bound, and has hardly been tried in a search.
    Promising,
    /// It refutes much, and has the best bound or nearly so.
    Tight,
    Slight,
    Useless,
}

impl Optimiser<'_> {
    pub(super) fn progress(&self) -> Progress {
        let Self { search, best, bound, .. } = self;
        Progress {
            best: *best,
            bound: *bound,
            conflicts: search.cdcl.conflicts,
            refutations: search.refutations(),
            facts: self.prober.facts,
            lp_turns: self.lp_turns,
        }
    }

    pub(super) fn judge(&mut self, strategy: Strategy, before: Progress, budget: &Budget) {
        let distance = |a: Option<i64>, b: Option<i64>| a.zip(b).map_or(0, |(a, b)| a.abs_diff(b));
        let (now, params) = (self.progress(), budget.params());
        let (rise, gap, is_better) =
            (distance(before.bound, now.bound), distance(now.bound, now.best), before.best != now.best);
        let is_closing = rise > 0 && rise.saturating_mul(params.cores_turns_to_close) >= gap;
        let (has_paid, most_rest) = match strategy {
            Strategy::BranchAndBound => (self.worth != Worth::Tight, 3),
            Strategy::BranchAndCut => {
                self.worth = self.worth_of_relaxation(before, params);
                (
                    matches!(self.worth, Worth::Tight | Worth::Promising) || is_better,
                    if self.worth == Worth::Unknown && before.lp_turns < params.lp_trial_turns {
                        3
                    } else {
                        params.most_rest
                    },
                )
            }
            Strategy::Cores => (is_closing, params.most_rest),
            Strategy::Probe => (now.facts > before.facts + 10, 10 * params.most_rest),
            Strategy::Jump => (is_better, 10 * params.most_rest),
            Strategy::Lns => (is_better, params.lns_most_rest),
        };
        let is_hopeless = match strategy {
            Strategy::BranchAndCut => self.worth == Worth::Useless,
            Strategy::Jump => self.search.cdcl.relaxation.as_ref().is_none_or(|it| it.is_partial),
            Strategy::Probe => now.facts == before.facts,
            _ => false,
        };
        (0..if is_hopeless { 3 } else { 1 })
            .for_each(|_| self.scheduler.judge(strategy, has_paid, most_rest));
    }

    fn worth_of_relaxation(&mut self, before: Progress, params: &Params) -> Worth {
        let (now, Some(relaxation)) = (self.progress(), &self.search.cdcl.relaxation) else {
            return Worth::Useless;
        };
        if self.lp_turns == 0 {
            self.first_bound = before.bound;
        }
        self.lp_turns += 1;
        let (conflicts, refutations) =
            (now.conflicts - before.conflicts, now.refutations - before.refutations);
        let value = |cost: Option<i64>| self.objective.zip(cost).map(|(it, cost)| it.value(cost));
        let (first, bound) = (value(self.first_bound).unwrap_or(0), value(now.bound).unwrap_or(0));
        let own = relaxation.root_bound.unwrap_or(if relaxation.is_solved() { first } else { bound });
        // It has closed a good part of the gap that it met, and nothing else has closed much more.
        let gap = value(now.best).map_or(0, |best| best - first);
        let is_strong = own > first + 1
            && 100 * (own - first) >= i128::from(params.lp_strong_percent) * gap
            && bound - own <= (own - first) / 4;
        let is_fruitful = conflicts >= 10 && 100 * refutations > params.lp_fruitful_percent * conflicts;
        match (relaxation.is_solved(), is_strong, is_fruitful) {
            (false, true, _) if now.bound != before.bound => Worth::Promising,
            (false, ..) => Worth::Unknown,
            (_, true, true) => Worth::Tight,
            (_, false, true) if bound <= own && 100 * refutations > 70 * conflicts => Worth::Tight,
            (_, true, false)
                if conflicts < 10
                    && (self.lp_turns < params.lp_trial_turns || 5 * (own - first) > 4 * gap) =>
            {
                Worth::Promising
            }
            (_, true, _) | (_, _, true) => Worth::Slight,
            _ => Worth::Useless,
        }
    }
}
