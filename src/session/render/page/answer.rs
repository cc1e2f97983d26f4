//! A page's answer in words, with an example of a solution or the reason why there is none.

use std::collections::HashSet;

use crate::answer::outcome::{Assignment, Outcome};
use crate::base::{Budget, Result};
use crate::plugin::{Solution, Style};
use crate::report::page::Section;
use crate::session::render::rendering::Rendering;
use crate::session::run::exhibit::Exhibit;

const MOST_SOLUTIONS: usize = 100;
/// A count with more digits is no headline.
const LONGEST_VERDICT: usize = 160;

/// An answer as a page words it.
pub(super) struct Worded {
    pub verdict: Option<String>,
    pub text: String,
    /// What a program or a judge would get, where the other two do not have it.
    pub plain: Option<String>,
    /// How much of the answer the text has, if not all.
    pub part: Option<String>,
    pub has_solution: bool,
}

impl Exhibit<'_> {
    pub(super) fn rendering<'a>(&'a self, budget: &'a Budget) -> Rendering<'a> {
        let rendering = Rendering::of(self.case, &*self.solver, self.ask, &self.outcome, budget);
        Rendering { stop: self.stop.as_ref(), ..rendering }
    }

    pub(super) fn answer(&mut self, unhurried: &Budget) -> Result<Worded> {
        let (tally, all) = (self.rendering(unhurried).tally(), self.outcome.several().len());
        self.outcome.split_off(MOST_SOLUTIONS);
        let part = (all > MOST_SOLUTIONS).then(|| {
            format!(
                "These are the first {MOST_SOLUTIONS} of {all}. `engine solve --witness` prints them all."
            )
        });
        // A plan is written out whatever the limits. The digits of a count, or millions of candidates, are not.
        let is_plan = !matches!(self.outcome, Outcome::Count { .. } | Outcome::Candidates { .. });
        let rendering = self.rendering(if is_plan { unhurried } else { self.budget });
        let (mut text, mut plain) = (String::new(), String::new());
        let witness = is_plan && !self.is_about_chances();
        Rendering { witness, ..rendering }.in_words(Style { pretty: true, ..Style::default() }, &mut text)?;
        if matches!(self.outcome, Outcome::Own(_) | Outcome::Candidates { .. }) && self.stop.is_none() {
            rendering.text(Style::default(), &mut plain)?;
        }
        let lines = HashSet::<_>::from_iter(text.lines());
        let plain = Some(plain).filter(|plain| !plain.lines().all(|line| lines.contains(line)));

        let leads_with_verdict = match &self.outcome {
            outcome if !outcome.is_possible() => true,
            Outcome::Own(_) => self.solver.has_variables() || !self.solver.answer_is_witness(),
            Outcome::Count { .. } | Outcome::Best { .. } | Outcome::Samples(_) | Outcome::List { .. } => true,
            _ => false,
        };
        let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
        let (verdict, text) = match leads_with_verdict && first.len() <= LONGEST_VERDICT {
            true => (Some(tally.unwrap_or(first.into())), rest.trim_start_matches('\n').into()),
            false => (None, text),
        };
        Ok(Worded { verdict, text, plain, part, has_solution: is_plan })
    }

    /// A solution, for an answer that is about all of them.
    pub(super) fn example(&self, assignment: &Assignment) -> Option<Section> {
        let text = self.case.show(Solution { assignment, names: &*self.solver }, Style::default());
        let heading = format!("One possible {}", self.solver.noun());
        (!text.is_empty()).then(|| Section::text("example", &heading, &text, &[]))
    }

    pub(super) fn reason(&mut self) -> Option<Section> {
        let ask = Some(self.ask).filter(|_| !self.outcome.is_possible())?;
        let reason = self.extra(("the reason", self.budget.params().page_extra_work), |solver, budget| {
            solver.explain(ask, None, budget)
        })?;
        Some(Section::text("why", "Why", &reason.lines("the case").join("\n"), &[]))
    }
}
