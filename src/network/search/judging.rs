//! Whether a strategy's turn has paid. One that has not rests for ever longer.

use super::objective::Objective;
use crate::base::Params;
use crate::base::scheduler::Scheduler;
use crate::network::kernel::View;
use crate::network::lp::Relaxation;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Strategy {
    BranchAndBound,
    BranchAndCut,
    Cores,
    Probe,
    Jump,
    Lns,
    /// Local search on routes or on bins.
    Heuristic,
    /// Column generation.
    Price,
}

/// What a turn is judged by.
#[derive(Clone, Copy)]
pub(super) struct Progress {
    pub best: Option<i64>,
    pub bound: Option<i64>,
    pub conflicts: u64,
    pub refutations: u64,
    pub facts: usize,
    /// Whether column generation is still promising, and its bound on the objective's value.
    pub priced: Option<(bool, Option<i128>)>,
}

/// What the relaxation is worth to this problem.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Worth {
    /// It has not been solved yet.
    #[default]
    Unknown,
    /// It raises the bound, and has hardly been tried in a search.
    Promising,
    /// It refutes much, and has the best bound or nearly so.
    Tight,
    Slight,
    Useless,
}

/// What the relaxation has shown in so many turns, and the bound before the first.
#[derive(Default)]
pub(super) struct Judge {
    pub worth: Worth,
    pub lp_turns: u32,
    first_bound: Option<i64>,
    /// Column generation has raised the bound.
    has_priced_higher: bool,
}

impl Judge {
    pub fn judge(
        &mut self,
        (strategy, scheduler): (Strategy, &mut Scheduler<Strategy>),
        [before, now]: [Progress; 2],
        (objective, relaxation): (Option<Objective<View>>, Option<&Relaxation>),
        params: &Params,
    ) {
        let distance = |a: Option<i64>, b: Option<i64>| a.zip(b).map_or(0, |(a, b)| a.abs_diff(b));

        let (rise, gap, is_better) =
            (distance(before.bound, now.bound), distance(now.bound, now.best), before.best != now.best);
        let is_closing = rise > 0 && rise.saturating_mul(params.cores_turns_to_close) >= gap;
        let (has_paid, most_rest) = match strategy {
            Strategy::BranchAndBound => (self.worth != Worth::Tight, 3),
            Strategy::BranchAndCut => {
                self.worth = relaxation
                    .map_or(Worth::Useless, |it| self.worth_of(it, objective, [before, now], params));
                (
                    matches!(self.worth, Worth::Tight | Worth::Promising) || is_better,
                    if self.worth == Worth::Unknown && self.lp_turns <= params.lp_trial_turns {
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
            Strategy::Heuristic => (is_better, params.heuristic_most_rest),
            Strategy::Price => {
                let ((is_promising, own), bound) = (now.priced.unwrap_or_default(), objective.zip(now.bound));
                self.has_priced_higher |= rise > 0;
                let leads = self.has_priced_higher && own >= bound.map(|(it, cost)| it.value(cost));
                (is_better || is_promising || leads, params.most_rest)
            }
        };
        let is_hopeless = match strategy {
            Strategy::BranchAndCut => self.worth == Worth::Useless,
            Strategy::Jump => relaxation.is_none_or(|it| it.is_partial),
            Strategy::Probe => now.facts == before.facts,
            _ => false,
        };
        (0..if is_hopeless { 3 } else { 1 }).for_each(|_| scheduler.judge(strategy, has_paid, most_rest));
    }

    fn worth_of(
        &mut self,
        relaxation: &Relaxation,
        objective: Option<Objective<View>>,
        [before, now]: [Progress; 2],
        params: &Params,
    ) -> Worth {
        if self.lp_turns == 0 {
            self.first_bound = before.bound;
        }
        self.lp_turns += 1;
        let (conflicts, refutations) =
            (now.conflicts - before.conflicts, now.refutations - before.refutations);
        let value = |cost: Option<i64>| objective.zip(cost).map(|(it, cost)| it.value(cost));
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
