//! A page's passes, as a map or as the text of the trace.

use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::outcome::Outcome;
use crate::plugin::Figure;
use crate::report::map::{self, Recorder};
use crate::report::page::Section;
use crate::session::run::exhibit::Exhibit;

impl Exhibit<'_> {
    /// Solves the case again with a trace, and makes a section of that.
    pub(super) fn passes(&mut self, replays: &[Figure]) -> Option<Section> {
        // Passes hardly narrow a log, and say nothing of how a best run is found.
        let is_best_run = matches!(self.outcome, Outcome::Best { .. })
            && self.solver.has_moves()
            && self.solver.steps() == 1;
        if (self.is_about_chances() || is_best_run) && self.outcome.is_possible() {
            return None;
        }
        let (ask, tactics, mut recorder) = (self.ask, self.options.tactics(1), Recorder::default());
        let outcome =
            self.extra(("the passes", self.budget.params().page_extra_work), |solver, budget| {
                let cx = &mut Context {
                    listener: Some(&mut recorder),
                    witness: true,
                    tactics,
                    ..Context::quiet(budget)
                };
                match solver.solve(ask, cx).and_then(Outcome::finished) {
                    Err(limit) if limit.is_limit() && !recorder.is_empty() => Ok(None),
                    solved => solved.map(Some),
                }
            })?;
        recorder.is_cut_short |= outcome.is_none();
        let shares = match &outcome {
            Some(Outcome::Candidates { looks, .. })
                if !looks.is_empty() && map::fits(self.solver.states(0)) =>
            {
                self.extra(
                    ("each state's share of the solutions", self.budget.params().page_brief_work),
                    |solver, budget| solver.shares(looks, budget),
                )
            }
            _ => None,
        };
        // A calculation is told best in words.
        let is_calculation = ask == Ask::Solve && !self.solver.answer_is_witness();
        let is_open = !self.solver.answer_is_witness() && !matches!(ask, Ask::Minimize | Ask::Maximize);
        let map = || recorder.map(&*self.solver, &shares.flatten().unwrap_or_default(), replays, is_open);
        (!is_calculation).then(map).flatten().or_else(|| recorder.transcript(is_open))
    }
}
