//! Solutions one by one, as the search finds them.

use super::job::Job;
use super::options::Options;
use super::usage::Usage;
use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::tactics::{Statistics, Tactics};
use crate::base::Result;
use crate::plugin::Solution;
use crate::session::load::spec::Spec;

/// Hears how the search of one case goes.
pub(crate) trait SearchListener: Send {
    /// The case has been read and modelled. Returns whether several solutions are wanted if it has no cost.
    fn begin(&mut self, optimises: bool) -> bool;

    /// Takes a solution, and tells whether to go on.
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
        listener: &mut dyn SearchListener,
    ) -> Result<bool> {
        let listener = std::sync::Mutex::new(listener);
        self.about_one_case(options, |case| {
            let mut listener = listener.lock().unwrap_or_else(std::sync::PoisonError::into_inner);
            let budget = &options.budget();
            let (solver, ask) = Job { spec: self, options, usage: &Usage::default() }.model(case, budget)?;
            let wants_several = listener.begin(ask != Ask::Solve);
            let ask = if ask == Ask::Solve && !wants_several { Ask::Satisfy } else { ask };
            let (cx, mut statistics) =
                (&Context { tactics, ..Context::quiet(budget) }, Statistics::default());
            let is_complete = solver.stream(ask, cx, &mut statistics, &mut |assignment, statistics| {
                listener.found(
                    case.show(Solution { assignment: &assignment, names: &*solver }, options.style),
                    statistics,
                )
            });
            listener.end(&statistics);
            is_complete
        })
    }
}
