//! Gathers what a page shows of one case: first its answer and its solution, then the extras that there is time for.

mod answer;
mod chart;
mod drawings;
mod passes;

use super::pretty::question;
use super::reply::Document;
use crate::answer::outcome::Outcome;
use crate::base::{Budget, Result};
use crate::report::page::{Gist, Page, Section};
use crate::session::load::spec::Spec;
use crate::session::run::exhibit::Exhibit;
use crate::session::run::job::Job;
use crate::session::run::options::Options;
use crate::session::run::usage::Usage;

/// A text of up to so many lines stands above the pictures, and a longer one below.
const FEW_LINES: usize = 8;

impl Spec {
    /// One case as a self-contained HTML page. At a limit it is the page of the best solution so far, and says
    /// that this is not proved.
    ///
    /// # Errors
    /// If the case is bad, or a limit is reached before any solution.
    pub fn report(&self, options: &Options) -> Result<String> {
        self.page(options, &Usage::default()).map(|report| report.text)
    }

    pub(crate) fn page(&self, options: &Options, usage: &Usage) -> Result<Document> {
        let ((mut page, sources, report), siblings) = self.among_cases(options, |case| {
            let (job, budget) = (&Job { spec: self, options, usage }, &options.budget());
            let mut exhibit = Exhibit::solve(job, case, job.model(case, budget)?, budget)?;
            let page = budget.write_out(|unhurried| exhibit.page(self.title(case), unhurried))?;
            Ok((page, self.sources(case), exhibit.report(self, String::new())))
        })?;
        page.origin =
            [vec![self.name().into()], Vec::from_iter(siblings.position()), sources].concat().join(" · ");
        page.sections.extend(siblings.section());
        Ok(Document { text: page.html(), ..report })
    }
}

impl Exhibit<'_> {
    /// A state space numbers its states afresh for each question, so each part is put into words before the next
    /// one is worked out. Only the memory limit holds for the `unhurried` budget.
    fn page(&mut self, title: String, unhurried: &Budget) -> Result<Page> {
        let (status, answer) = (self.rendering(unhurried).status().name(), self.answer(unhurried)?);
        let solution = self.solution();
        let example = solution.as_ref().filter(|_| !answer.has_solution).map(|it| self.example(it));
        let drawings = self.drawings(solution.as_ref(), unhurried);
        let (chart, run) = if self.is_about_chances() { self.chart() } else { Default::default() };

        let is_drawn = chart.is_some() || !drawings.sections.is_empty();
        let is_long = answer.text.lines().count() > FEW_LINES;
        let text_leads =
            answer.text.is_empty() || !is_drawn || !(is_long || chart.is_some() || drawings.has_board);
        let stop = self
            .stop
            .iter()
            .map(|_| format!("The search ended early, so this answer is not proved: {}.", self.cause));
        let warnings =
            Vec::from_iter(stop.chain(self.warnings.iter().map(|it| format!("Warning: {}.", it.message()))));
        let remark = (self.ignores_cost && self.outcome.is_possible()).then(|| {
            "A solution on this page need not be the best, as this question does not look at the cost.".into()
        });
        let mut sections = vec![Section::answer(Gist {
            question: &question(self.case, &*self.solver, self.ask),
            verdict: answer.verdict.as_deref(),
            text: Some(&*answer.text).filter(|text| text_leads && !text.is_empty()),
            notes: &Vec::from_iter(answer.part.iter().filter(|_| text_leads).cloned().chain(remark)),
            warnings: &warnings,
        })];
        let text = (!text_leads)
            .then(|| Section::text("text", "The answer as text", &answer.text, answer.part.as_slice()));
        sections.extend(self.reason());
        // The figures of a log are only about its model.
        match chart {
            Some(chart) => {
                sections.extend([chart].into_iter().chain(text).chain(run).chain(drawings.sections))
            }
            None => sections.extend(drawings.sections.into_iter().chain(text)),
        }
        sections.extend(example.flatten());
        sections.extend(self.passes(&drawings.replays));
        sections.extend(answer.plain.map(|plain| {
            Section::folded(
                "plain",
                "As plain text, for programs",
                &plain,
                (plain.lines().count() <= FEW_LINES, &[]),
            )
        }));
        sections.extend((!self.omissions.is_empty()).then(|| Section::notes(&self.omissions)));
        let is_best = matches!(self.outcome, Outcome::Best { optimum: Some(_), .. });
        Ok(Page { title, origin: String::new(), status, is_best, sections })
    }
}
