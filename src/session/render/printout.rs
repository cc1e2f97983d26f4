//! Answers as the command line prints them. They go straight into text, with no value made for each.

use std::borrow::Cow;

use super::json::JsonLine;
use super::pretty;
use super::rendering::Rendering;
use super::reply::Status;
use super::table::Sheet;
use crate::base::text::printable_json;
use crate::base::{Error, Result};
use crate::plugin::{Label, Style};
use crate::session::load::spec::Spec;
use crate::session::run::batch::{self, Audience, Sink};
use crate::session::run::failure::Failure;
use crate::session::run::job::{Collector, Job, Usage};
use crate::session::run::options::Options;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Format {
    #[default]
    Text,
    Pretty,
    Json,
    Csv,
}

/// The forms in which answers are wanted.
#[derive(Clone, Copy, Default)]
pub(crate) struct Forms {
    pub format: Format,
    /// The text without witnesses or shares is wanted too, to compare with `expect`.
    pub plain: bool,
}

/// The answers to some cases. Where a problem's answers are spaced, each starts with its blank line.
#[derive(Default)]
pub(crate) struct Printout {
    forms: Forms,
    style: Style,
    /// The lengths of `text` and `plain` after the last whole answer.
    whole: (usize, usize),
    pub text: String,
    /// Where each table begins in `text`.
    tables: Vec<usize>,
    pub plain: String,
    /// Why cases were left unanswered, each with the length that `plain` had then.
    pub failures: Vec<(Error, usize)>,
    pub warnings: Vec<Error>,
}

impl Spec {
    /// Answers the cases, and hands their text over in order, batch by batch.
    pub(crate) fn print(
        &self,
        (options, forms): (&Options, Forms),
        usage: &Usage,
        audience: Option<&mut dyn Audience>,
        sink: Sink<Printout>,
    ) -> Result<()> {
        let mut skips_blank =
            self.plugin.is_spaced() && forms.format == Format::Text || forms.format == Format::Pretty;
        let fresh = || Printout { forms, style: options.style, ..Printout::default() };
        batch::run(&Job { spec: self, options, usage }, audience, &fresh, &mut |mut printout| {
            if !printout.text.is_empty() && std::mem::take(&mut skips_blank) {
                printout.text.remove(0);
            }
            sink(printout)
        })
    }
}

impl Printout {
    #[inline]
    fn write(&mut self, spec: &Spec, rendering: Rendering) -> Result<()> {
        match self.forms.format {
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
        let table = Sheet::of(rendering)?;
        if table.lines().nth(1).is_some() {
            self.tables.push(self.text.len());
            self.append(table);
        } else if rendering.status() == Status::Impossible {
            let warning =
                Error::new("it is impossible, so it has no rows").help("`engine why` gives the reason");
            self.warnings.push(spec.place(rendering.case.label(), warning));
        }
        Ok(())
    }

    /// A huge answer is not copied.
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

impl Collector for Printout {
    #[inline]
    fn answered(&mut self, spec: &Spec, rendering: Rendering, warnings: Vec<Error>) -> Result<()> {
        self.write(spec, rendering)?;
        self.whole = (self.text.len(), self.plain.len());
        self.warnings.extend(warnings);
        Ok(())
    }

    fn discard(&mut self) {
        self.tables.pop_if(|start| *start >= self.whole.0);
        self.text.truncate(self.whole.0);
        self.plain.truncate(self.whole.1);
    }

    fn failed(&mut self, spec: &Spec, label: &Label, failure: Failure) {
        if self.forms.format == Format::Json {
            // A line without a list cannot fail.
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

    fn size(&self) -> usize {
        self.text.len() + 256
    }
}
