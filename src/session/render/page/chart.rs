//! What the chart of a log needs besides the answer.

use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::outcome::Outcome;
use crate::answer::solver::Solver;
use crate::base::Budget;
use crate::report::chart::Chart;
use crate::report::forecast;
use crate::report::page::Section;
use crate::session::render::history::{accusation, sequences, write_history};
use crate::session::run::exhibit::Exhibit;

/// The chart is what a log's page is for, so only the user's limits hold for it.
const UNLIMITED: u64 = u64::MAX;
const MOST_SUSPECTS: usize = 100;

impl Exhibit<'_> {
    /// The chart shows the probabilities and the likeliest run, whichever was asked for.
    /// The second section has that run as text, unless it is the answer.
    pub(super) fn chart(&mut self) -> (Option<Section>, Option<Section>) {
        if !self.outcome.is_possible() || self.ask == Ask::Fit {
            return (None, None);
        }
        let others = [(Ask::Probabilities, "the probabilities"), (Ask::Likeliest, "the likeliest run")].map(
            |(ask, what)| {
                let solve =
                    |solver: &mut dyn Solver, budget: &Budget| solver.solve(ask, &mut Context::quiet(budget));
                (ask != self.ask).then(|| self.extra((what, UNLIMITED), solve)).flatten()
            },
        );
        let (mut posterior, mut run, names) = (None, None, &*self.solver);
        for outcome in others.iter().flatten().chain([&self.outcome]) {
            match outcome {
                Outcome::Probabilities(found) => posterior = found.as_deref(),
                Outcome::Likeliest { histories, .. } => run = histories.first(),
                _ => {}
            }
        }
        if posterior.is_none() && run.is_none() {
            return (None, None);
        }
        let suspects = posterior.iter().flat_map(|it| it.outstanding()).take(MOST_SUSPECTS);
        let suspects = &Vec::from_iter(suspects.map(|it| (it.look, accusation(it, names))));
        let (logbook, order) = (&names.logbook(), sequences(names, names.steps()).concat());
        let chart = Chart { posterior, run, logbook, suspects, names };
        let mut chart = if names.sequence(0).is_some() { chart.in_order(&order) } else { chart.section() };
        let forecast =
            posterior.map(|it| forecast::figures(&it.forecast, logbook, names)).filter(|it| !it.is_empty());
        forecast.inspect(|it| chart.append("forecast", "Forecast", it));
        let in_words = run.filter(|_| self.ask != Ask::Likeliest).map(|run| {
            let mut text = String::new();
            write_history(run, names, &mut text);
            Section::folded("run", "The likeliest run", &text, (false, &[]))
        });
        (Some(chart), in_words)
    }
}
