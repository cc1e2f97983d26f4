//! Where a page's case comes from: its spec, its files, and the cases beside it.

use std::time::Duration;

use web_time::Instant;

use crate::base::guard::{guarded, on_deep_stack};
use crate::base::text::counted;
use crate::base::{Error, Result};
use crate::plugin::AnyCase;
use crate::report::page::Section;
use crate::session::load::spec::{NativeFile, Spec};
use crate::session::run::options::Options;

/// A page lists no more cases than this: those around its own.
const MOST_LISTED: usize = 30;
/// A native file may be endless, so the cases after the page's own are counted only for so long.
const PATIENCE: Duration = Duration::from_secs(1);

/// The cases of a spec, as far as they have been read.
pub(super) struct Siblings {
    own: u64,
    count: u64,
    is_complete: bool,
    /// The numbers and the names of those that are near the page's own.
    near: Vec<(u64, Option<String>)>,
}

impl Spec {
    /// As [`about_one_case`](Self::about_one_case), and reads on through the other cases.
    pub(super) fn among_cases<T: Send>(
        &self,
        options: &Options,
        work: impl Fn(&dyn AnyCase) -> Result<T> + Sync,
    ) -> Result<(T, Siblings)> {
        on_deep_stack(|| {
            let own = options.case.unwrap_or(1);
            let mut siblings = Siblings { own, count: 0, is_complete: false, near: Vec::new() };
            let mut cases = self.cases(&Options { case: None, shard: None, ..options.clone() })?;
            let (mut batch, mut done) = (self.loaded.batch(), None::<(T, Instant)>);
            let (is_listed, is_piped) =
                (self.header.listed.is_some(), self.inputs.iter().any(NativeFile::may_wait));
            while !cases.is_finished() {
                let is_late =
                    |(_, since): &(T, Instant)| options.is_cancelled() || since.elapsed() > PATIENCE;
                if !is_listed && done.as_ref().is_some_and(|done| is_piped || is_late(done)) {
                    break;
                }
                match cases.fill(&mut *batch, 1) {
                    Err(_) if done.is_some() => break,
                    filled => filled?,
                }
                siblings.is_complete = cases.is_finished();
                let Some(case) = (batch.len() > 0).then(|| batch.get(0)) else { continue };
                siblings.add(case);
                if case.label().number == own {
                    let result = guarded(|| work(case)).map_err(|error| self.place(case.label(), error))?;
                    done = Some((result, Instant::now()));
                }
            }
            let missing = || {
                let error = Error::new(format_args!("{} has no case {own}", self.name()));
                error.help(format_args!("it has {}", counted(siblings.count, "case")))
            };
            Ok((done.ok_or_else(missing)?.0, siblings))
        })
    }

    /// The files and the settings, besides the spec's own text, on which a case depends.
    pub(super) fn sources(&self, case: &dyn AnyCase) -> Vec<String> {
        let data = case.label().native.map(|place| (self.inputs[place.file as usize].name(), place.line));
        let data = data.filter(|(name, _)| name != self.name()).map(|(name, line)| match line {
            1 => format!("data {name}"),
            _ => format!("data {name}, from line {line}"),
        });
        let log = self.log_name(case).map(|name| format!("log {name}"));
        let tables = self.given_tables.iter().map(|it| format!("table {it}"));
        data.into_iter()
            .chain(log)
            .chain(tables)
            .chain(self.overrides.iter().map(|it| format!("with {it}")))
            .collect()
    }
}

impl Siblings {
    fn add(&mut self, case: &dyn AnyCase) {
        self.count = case.label().number;
        if self.near.len() == MOST_LISTED && self.count <= self.own + MOST_LISTED as u64 / 2 {
            self.near.remove(0);
        }
        if self.near.len() < MOST_LISTED {
            self.near.push((self.count, case.label().name().map(String::from)));
        }
    }

    fn total(&self) -> String {
        format!("{}{}", if self.is_complete { "" } else { "at least " }, self.count)
    }

    /// The case's place, such as `case 2 of 7`. `None` for the only case.
    pub fn position(&self) -> Option<String> {
        match self.is_complete || self.count > self.own {
            true => (self.count > 1).then(|| format!("case {} of {}", self.own, self.total())),
            false => Some(format!("case {}", self.own)),
        }
    }

    /// The page's list of the other cases, if there are any.
    pub fn section(&self) -> Option<Section> {
        let part = match self.near.len() {
            listed if (listed as u64) < self.count || !self.is_complete => {
                format!("These are {listed} of {} cases. ", self.total())
            }
            _ => String::new(),
        };
        let name = |(number, name): &(u64, Option<String>)| {
            (*number, name.clone().unwrap_or(format!("case {number}")))
        };
        let note = format!("{part}`engine report --case N` writes the page of another.");
        (self.count > 1)
            .then(|| Section::cases(&Vec::from_iter(self.near.iter().map(name)), self.own, &[note]))
    }
}
