//! A page's figures and, for a puzzle, the steps on them.

use crate::answer::ask::Ask;
use crate::answer::outcome::Assignment;
use crate::answer::solver::Solver;
use crate::answer::walkthrough::Request;
use crate::base::Budget;
use crate::plugin::{Figure, Solution};
use crate::report::page::Section;
use crate::report::{steps, table};
use crate::session::render::picture::{state_graph, states_of};
use crate::session::run::exhibit::Exhibit;
use crate::session::run::explain::summary;

pub(super) struct Drawings {
    pub sections: Vec<Section>,
    /// The figures whose cells fill in with the passes.
    pub replays: Vec<Figure>,
    /// The plugin has drawn the solution on a board.
    pub has_board: bool,
}

impl Exhibit<'_> {
    pub(super) fn drawings(&mut self, assignment: Option<&Assignment>, unhurried: &Budget) -> Drawings {
        let solution = assignment.map(|assignment| Solution { assignment, names: &*self.solver });
        let states = assignment.map(|it| states_of(it, &*self.solver));
        let [mut pictures, drawn] = [self.case.picture(solution), self.case.draw(solution)]
            .map(|figures| Vec::from_iter(figures.into_iter().filter(|it| !it.is_listing())));
        let is_bare = pictures.iter().chain(&drawn).all(Figure::is_note);
        // A figure that only replays the passes repeats the puzzle's own picture.
        let (replays, mut figures): (Vec<_>, Vec<_>) = drawn.into_iter().partition(|it| it.replayed);
        figures.extend(replays.iter().filter(|_| pictures.is_empty()).cloned());
        figures.extend(
            state_graph(
                &mut *self.solver,
                assignment,
                &unhurried.for_salvage(self.budget.params().page_brief_work),
            )
            .ok()
            .flatten(),
        );

        let is_puzzle = self.solver.has_variables() && !matches!(self.ask, Ask::Minimize | Ask::Maximize);
        let table = (is_puzzle && is_bare).then(|| table::draw(&*self.solver)).flatten();
        let case = self.case;
        let explain = |solver: &mut dyn Solver, budget: &Budget| {
            let course = solver.course((&Request::default(), &case.phrasebook(budget)?), &[], budget)?;
            course.limit.clone().filter(|_| course.steps.is_empty()).map_or(Ok(course), Err)
        };
        let has_board = !pictures.iter().all(Figure::is_note);
        let course = (is_puzzle && has_board || table.is_some())
            .then(|| self.extra(("the steps", self.budget.params().page_extra_work), explain))
            .flatten();
        let mut sections = Vec::new();
        if let Some(course) = course.filter(|course| !course.steps.is_empty()) {
            let summary = match course.limit {
                Some(_) => format!(
                    "The page has the first {} steps. `engine explain` goes on from there.",
                    course.steps.len()
                ),
                None => summary(&course),
            };
            pictures.extend(table);
            sections.push(steps::section(
                &pictures,
                (&course.steps, &summary),
                states.as_deref(),
                &*self.solver,
            ));
        } else {
            figures.splice(0..0, pictures);
        }
        sections.extend((!figures.is_empty()).then(|| Section::figures(&figures, states.as_deref())));
        Drawings { sections, replays, has_board }
    }
}
