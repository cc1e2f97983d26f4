//! Sends a trace to the log, for people, and its events to a file.

use std::collections::HashSet;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;

use log::Level;
use serde_json::json;

use crate::base::error::{Error, Result};
use crate::base::text::{printable, printable_json};
use crate::session::{CaseListener, Event, Label, Listener, Verbosity};

const TARGET: &str = "engine::pass";

#[derive(Default)]
pub(crate) struct Tracer {
    file: Option<(String, BufWriter<File>)>,
    /// A failed write. It ends the run, as a trace with a hole would mislead.
    failure: Option<Error>,
    spec: String,
    case: u64,
    /// The case's heading, until its first line is logged.
    heading: Option<String>,
    last_line: String,
    legends: HashSet<String>,
}

impl Tracer {
    /// A tracer for the log and for this file, or `None` if neither wants a trace.
    pub fn new(path: Option<&Path>) -> Result<Option<Self>> {
        let Some(path) = path else {
            return Ok(log::log_enabled!(target: TARGET, Level::Debug).then(Self::default));
        };
        let file = File::create(path).map_err(|cause| Error::io("write", path.display(), &cause))?;
        Ok(Some(Self { file: Some((path.display().to_string(), BufWriter::new(file))), ..Self::default() }))
    }

    fn write(&mut self, action: impl FnOnce(&mut BufWriter<File>) -> std::io::Result<()>) {
        if let Some((name, file)) = self.file.as_mut().filter(|_| self.failure.is_none()) {
            self.failure = action(file).err().map(|cause| Error::io("write", name, &cause));
        }
    }

    fn log(&mut self, event: &Event) {
        let sentence = event.sentence();
        if self.last_line != sentence {
            self.read(&sentence);
        }
        // A group has one sentence for all its steps, so what each step loses is not in it.
        if event.grouped && !event.removed_names.is_empty() {
            let line = format!("  removed from {}: {}", event.step_name, event.removed_names.join(", "));
            log::trace!(target: TARGET, "{}", printable(&line));
        }
    }
}

impl Listener for Tracer {
    fn wants_names(&self) -> bool {
        self.file.is_some() || self.verbosity() == Verbosity::States
    }

    fn hear(&mut self, event: Event) -> Result<()> {
        if self.verbosity() != Verbosity::Silent {
            self.log(&event);
        }
        if self.file.is_some() {
            let line = json!({
                "spec": self.spec,
                "case": self.case,
                "step": event.step + 1,
                "name": event.step_name,
                "pass": event.pass,
                "before": event.before,
                "after": event.after,
                "removed": event.removed_names,
                "cause": event.cause,
            });
            self.write(|file| writeln!(file, "{}", printable_json(&line.to_string())));
        }
        Ok(())
    }

    fn verbosity(&self) -> Verbosity {
        if log::log_enabled!(target: TARGET, Level::Trace) {
            Verbosity::States
        } else if log::log_enabled!(target: TARGET, Level::Debug) {
            Verbosity::Passes
        } else {
            Verbosity::Silent
        }
    }

    fn read(&mut self, line: &str) {
        for line in self.heading.take().as_deref().into_iter().chain([line]) {
            log::debug!(target: TARGET, "{}", printable(line));
        }
        line.clone_into(&mut self.last_line);
    }

    fn read_legend(&mut self, line: &str) {
        if self.legends.insert(line.into()) {
            self.read(line);
        }
    }
}

impl CaseListener for Tracer {
    fn start_case(&mut self, spec: &str, case: &Label) {
        spec.clone_into(&mut self.spec);
        let name = case.name().map_or(String::new(), |name| format!(": {name}"));
        (self.case, self.heading) = (case.number, Some(format!("{spec}, case {}{name}", case.number)));
        self.last_line.clear();
    }

    fn flush(&mut self) -> Result<()> {
        if self.heading.is_some() {
            self.read("no pass removed anything");
        }
        self.write(Write::flush);
        self.failure.clone().map_or(Ok(()), Err)
    }
}
