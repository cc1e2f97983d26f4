//! Keeps the answers to a batch of cases in the form that the caller wants. Printed forms go straight into one text,
//! with no value made for each answer.

use std::borrow::Cow;

use super::json::JsonLine;
use super::pretty;
use super::rendering::{Rendering, witness_of};
use super::reply::{Answer, Costed, Reply, Status};
use super::table::Sheet;
use crate::answer::Cost;
use crate::answer::chances::Labels;
use crate::answer::names::Names;
use crate::answer::outcome::{Assignment, Outcome};
use crate::base::text::printable_json;
use crate::base::{Error, Result};
use crate::plugin::{Label, Style};
use crate::session::load::spec::Spec;
use crate::session::run::failure::Failure;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Format {
    #[default]
    Text,
    Pretty,
    Json,
    Csv,
    /// An [`Answer`] for each case.
    Values,
    /// The same under [`Options::lean`](crate::Options::lean).
    LeanValues,
}

/// The forms in which answers are wanted.
#[derive(Clone, Copy, Default)]
pub(crate) struct Forms {
    pub format: Format,
    /// Each of these gets a collector of its own.
    pub also: &'static [Format],
    /// The text without witnesses or shares is wanted too, to compare with `expect`.
    pub plain: bool,
}

/// The answers to some cases. Where a problem's answers are spaced, each starts with its blank line.
#[derive(Default)]
pub(crate) struct Collector {
    forms: Forms,
    style: Style,
    /// There is no other case, so a table by names needs no column for it.
    pub is_alone: bool,
    /// The lengths of `text` and `plain` after the last whole answer.
    whole: (usize, usize),
    pub text: String,
    pub answers: Vec<Answer>,
    /// Where each table begins in `text`.
    tables: Vec<usize>,
    pub plain: String,
    /// Why cases were left unanswered, each with the length that `plain` had then.
    pub failures: Vec<(Error, usize)>,
    pub warnings: Vec<Error>,
    /// For the further forms.
    pub others: Vec<Self>,
}

impl Collector {
    pub fn new(forms: Forms, style: Style) -> Self {
        let others = forms.also.iter().map(|&format| Self::new(Forms { format, ..Forms::default() }, style));
        Self { forms, style, others: others.collect(), ..Self::default() }
    }

    /// Takes an answer or, if the rendering has a [`stop`](Rendering::stop), what was found before it.
    #[inline(always)]
    pub fn answered(&mut self, spec: &Spec, rendering: &Rendering, warnings: &[Error]) -> Result<()> {
        let Forms { format, also, plain } = self.forms;
        // Batches of tiny cases spend a good part of their time here.
        if format == Format::Text
            && also.is_empty()
            && !plain
            && warnings.is_empty()
            && rendering.stop.is_none()
        {
            separate(spec, &mut self.text);
            return rendering.text(self.style, &mut self.text).map(|()| self.whole.0 = self.text.len());
        }
        self.take(spec, *rendering, warnings)
    }

    fn take(&mut self, spec: &Spec, rendering: Rendering, warnings: &[Error]) -> Result<()> {
        for other in &mut self.others {
            other.is_alone = self.is_alone;
            other.take(spec, rendering, &[])?;
        }
        let warnings = warnings.iter().map(|it| spec.place(rendering.case.label(), it.clone()));
        match self.forms.format {
            Format::Values | Format::LeanValues => {
                return self.add_answer(spec, rendering, warnings.collect());
            }
            Format::Text => {
                separate(spec, &mut self.text);
                rendering.text(self.style, &mut self.text)?;
            }
            Format::Pretty => {
                self.text.push('\n');
                rendering.pretty(self.style, &mut self.text)?;
            }
            Format::Json => self.write_json(JsonLine::answered(spec, rendering)?)?,
            Format::Csv => self.write_table(spec, rendering)?,
        }
        if let Some(stop) = rendering.stop {
            self.failures.push((stop.error.clone(), self.plain.len()));
        } else if self.forms.plain {
            separate(spec, &mut self.plain);
            Rendering { witness: false, shares: None, ..rendering }
                .text(Style::default(), &mut self.plain)?;
        }
        self.whole = (self.text.len(), self.plain.len());
        self.warnings.extend(warnings);
        Ok(())
    }

    /// Drops what an answer that failed halfway has left.
    pub fn discard(&mut self) {
        self.others.iter_mut().for_each(Self::discard);
        self.tables.truncate(self.tables.partition_point(|&start| start < self.whole.0));
        self.text.truncate(self.whole.0);
        self.plain.truncate(self.whole.1);
    }

    /// Takes a case that has no answer.
    pub fn failed(&mut self, spec: &Spec, label: &Label, failure: Failure) {
        self.others.iter_mut().for_each(|other| other.failed(spec, label, failure.clone()));
        if matches!(self.forms.format, Format::Values | Format::LeanValues) {
            // A line without a list cannot fail.
            let Ok(bare) = self.bare_answer(label, failure.status(), JsonLine::failed(spec, label, &failure))
            else {
                return;
            };
            let text = failure.text().into();
            return self.answers.push(Answer {
                text,
                bound: failure.bound.as_ref().map(Cost::units),
                exact_bound: failure.bound,
                error: Some(failure.error),
                ..bare
            });
        } else if self.forms.format == Format::Json {
            let _ = self.write_json(JsonLine::failed(spec, label, &failure));
        } else if self.forms.format == Format::Text && failure.status() == Status::Unknown {
            separate(spec, &mut self.text);
            self.text.push_str(failure.text());
        } else if self.forms.format == Format::Pretty {
            self.text.push('\n');
            pretty::heading(label, None, self.style, &mut self.text);
            self.text.push_str(if failure.error.is_limit() {
                "  unknown: a limit was reached\n"
            } else {
                "  error\n"
            });
        }
        self.whole = (self.text.len(), self.plain.len());
        self.failures.push((failure.error, self.plain.len()));
    }

    /// About how many bytes wait in it. Values are all kept in the end, so there is no use in pausing for them.
    pub fn size(&self) -> usize {
        if self.answers.is_empty() { self.text.len() + 256 } else { 0 }
    }

    /// An answer with its case, its status and its JSON.
    fn bare_answer(&self, label: &Label, status: Status, json: JsonLine) -> Result<Answer> {
        let (json, line) = match self.forms.format {
            Format::LeanValues => (Default::default(), json.without_looks().write(serde_json::to_string)?),
            _ => (json.write(|json| serde_json::to_value(json))?, String::new()),
        };
        let (reply, so_far, witness, best, bound, exact_bound, text, handle, error, warnings) =
            Default::default();
        let (case, name) = (label.number, label.name().map(String::from));
        Ok(Answer {
            case,
            name,
            status,
            reply,
            so_far,
            witness,
            best,
            bound,
            exact_bound,
            text,
            json,
            line,
            handle,
            error,
            warnings,
        })
    }

    fn add_answer(&mut self, spec: &Spec, rendering: Rendering, warnings: Vec<Error>) -> Result<()> {
        let Rendering { case, solver, outcome, stop, .. } = rendering;
        let mut answer =
            self.bare_answer(case.label(), rendering.status(), JsonLine::answered(spec, rendering)?)?;
        let is_lean = self.forms.format == Format::LeanValues;
        if !(is_lean
            && stop.is_none()
            && matches!(outcome, Outcome::Probabilities(Some(it)) if it.looks() > 1))
        {
            rendering.text(self.style, &mut answer.text)?;
        }
        if is_lean {
            answer.handle = outcome.some_solution().and_then(|it| handle(rendering, it));
        } else {
            answer.witness = rendering.shown_witness().map(|it| witness_of(case, solver, it, self.style));
        }
        if !is_lean || matches!(outcome, Outcome::Probabilities(_)) {
            answer.reply = rendering.reply(self.style)?;
        }
        if let Some(Reply::Probabilities(posterior)) = answer.reply.as_mut().filter(|_| is_lean) {
            posterior.labels = [Names::sequence, Names::time].map(|label| {
                Labels::of((0..posterior.looks()).map_while(|look| label(solver as &dyn Names, look)))
            });
        }
        if let Some(stop) = stop {
            let witness = answer.witness.take();
            if let Some(Reply::Best { cost, ref exact, .. }) = answer.reply {
                answer.best = Some(Costed { cost, exact: exact.clone(), witness });
            }
            (answer.bound, answer.exact_bound) = (stop.bound.as_ref().map(Cost::units), stop.bound.clone());
            (answer.so_far, answer.error) = (answer.reply.take(), Some(stop.error.clone()));
        }
        self.answers.push(Answer { warnings, ..answer });
        Ok(())
    }

    fn write_json(&mut self, line: JsonLine) -> Result<()> {
        let mut line = line.write(serde_json::to_string)?;
        if let Cow::Owned(safe) = printable_json(&line) {
            line = safe;
        }
        self.append(line + "\n");
        Ok(())
    }

    fn write_table(&mut self, spec: &Spec, rendering: Rendering) -> Result<()> {
        let tables = Sheet::of(rendering, self.is_alone)?;
        if tables.is_empty() && rendering.status() == Status::Impossible {
            let warning =
                Error::new("it is impossible, so it has no rows").help("`engine why` gives the reason");
            self.warnings.push(spec.place(rendering.case.label(), warning));
        }
        for table in tables {
            self.tables.push(self.text.len());
            self.append(table);
        }
        Ok(())
    }

    /// Appends to the text. A huge first answer becomes the text, and is not copied.
    fn append(&mut self, text: String) {
        if self.text.is_empty() && text.len() > self.text.capacity() {
            self.text = text
        } else {
            self.text += &text
        }
    }

    /// Tables with the same header become one, and a blank line parts the others. `header` is the last one so far.
    pub fn join_tables(&mut self, header: &mut String) {
        let (mut joined, ends) =
            (String::new(), self.tables.iter().skip(1).copied().chain([self.text.len()]));
        for table in self.tables.iter().zip(ends).map(|(&start, end)| &self.text[start..end]) {
            let (own, rows) = table.split_once('\n').unwrap_or_default();
            joined.extend(if own == header {
                ["", rows]
            } else {
                [if header.is_empty() { "" } else { "\n" }, table]
            });
            own.clone_into(header);
        }
        self.text = joined;
    }
}

#[inline]
fn separate(spec: &Spec, text: &mut String) {
    if spec.plugin.is_spaced() {
        text.push('\n');
    }
}

/// What [`Spec::draw`] needs of a solution. That includes its JSON only where there are neither variables nor a run.
fn handle(rendering: Rendering, solution: &Assignment) -> Option<String> {
    let run = solution.run.as_ref().map(|run| (&run.moves, &run.states, &run.gaps, &run.looks));
    let json =
        (run.is_none() && !rendering.solver.has_variables()).then(|| rendering.solution(solution).to_json());
    serde_json::to_string(&(&solution.values, run, json)).ok()
}
