//! Solutions one by one, as the search finds them.

use super::job::{Job, Usage};
use super::options::Options;
use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::tactics::{Statistics, Tactics};
use crate::base::Result;
use crate::plugin::Solution;
use crate::session::load::spec::Spec;

/// Hears how the search of one case goes.
pub(crate) trait Follower: Send {
    /// The case has been read and modelled. Returns whether several solutions are wanted if it has no cost.
    fn begin(&mut self, optimises: bool) -> bool;

    /// Returns whether to go on.
    fn found(&mut self, solution: String, statistics: &Statistics) -> Result<bool>;

    /// The search has ended, in whatever way.
    fn end(&mut self, statistics: &Statistics);
}

impl Spec {
    /// Asks a case its own question, and tells whether no further solution is left. The time limit includes reading.
    pub(crate) fn stream(
        &self,
        options: &Options,
        tactics: Tactics,
        follower: &mut dyn Follower,
    ) -> Result<bool> {
        let follower = std::sync::Mutex::new(follower);
        self.about_one_case(options, |case| {
            let mut follower = follower.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            let budget = &options.budget();
            let (solver, ask) = Job { spec: self, options, usage: &Usage::default() }.model(case, budget)?;
            let wants_several = follower.begin(ask != Ask::Solve);
            let ask = if ask == Ask::Solve && !wants_several { Ask::Satisfy } else { ask };
            let (cx, mut statistics) =
                (&Context { tactics, ..Context::quiet(budget) }, Statistics::default());
            let is_complete = solver.stream(ask, cx, &mut statistics, &mut |assignment, statistics| {
                follower.found(
                    case.show(Solution { assignment: &assignment, names: &*solver }, options.style),
                    statistics,
                )
            });
            follower.end(&statistics);
            is_complete
        })
    }
}
