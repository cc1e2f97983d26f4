//! All of a spec's puzzles as a book to print.

use super::picture::states_of;
use super::reply::Document;
use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::outcome::{Finding, Outcome};
use crate::answer::walkthrough::Request;
use crate::base::guard::{guarded, on_deep_stack};
use crate::base::{Error, Result};
use crate::plugin::{AnyCase, Figure, Solution};
use crate::report::book::{self, Entry};
use crate::report::svg;
use crate::session::load::spec::Spec;
use crate::session::run::options::Options;

impl Spec {
    /// Every case on pages for print, with its number and its grade, and the solutions at the back.
    pub(crate) fn book(&self, options: &Options) -> Result<Document> {
        let (mut entries, mut warnings, mut limit) = (Vec::new(), Vec::new(), None);
        on_deep_stack(|| {
            self.cases(options)?.for_each(|case| {
                let (entry, remark) =
                    guarded(|| self.entry(case, options)).map_err(|error| self.place(case.label(), error))?;
                match remark.map(|it| self.place(case.label(), it)) {
                    Some(remark) if remark.is_limit() => limit = limit.take().or(Some(remark)),
                    remark => warnings.extend(remark),
                }
                entries.push(entry);
                Ok(())
            })
        })?;
        let stem = std::path::Path::new(self.name())
            .file_stem()
            .and_then(|it| it.to_str())
            .filter(|it| !it.starts_with('<'));
        Ok(Document { text: book::html(stem.unwrap_or("puzzles"), &entries), limit, warnings })
    }

    /// A puzzle, and why it has no grade, if it has none.
    fn entry(&self, case: &dyn AnyCase, options: &Options) -> Result<(Entry, Option<Error>)> {
        let budget = &options.budget();
        self.note_constants(case);
        self.charge_case(case.label(), budget)?;
        let (mut solver, number) = (case.model(budget)?.0, case.label().number);
        if !solver.has_variables() || case.picture(None).iter().all(Figure::is_note) {
            return Err(Error::new("this case has no blank picture, so it is no puzzle for a book")
                .help("give its rules a `show`"));
        }
        let (solution, remark) = match solver.solve(Ask::Solve, &mut Context::quiet(budget))?.finished()? {
            Outcome::Own(Finding::One(only)) => (only, None),
            Outcome::Own(Finding::Many(first, _)) => (
                first,
                Some(
                    Error::new("it has several solutions, so it has no grade")
                        .help("`--ask candidates --grid` shows the open cells"),
                ),
            ),
            _ => return Err(Error::new("it has no solution").help("`engine why` tells why")),
        };
        let course = remark
            .is_none()
            .then(|| solver.course((&Request::default(), &case.phrasebook(budget)?), &[], budget))
            .transpose()?
            .unwrap_or_default();
        let draw = |assignment: Option<_>| {
            let mut figures =
                case.picture(assignment.map(|assignment| Solution { assignment, names: &*solver }));
            if let [only] = &mut figures[..] {
                only.title.clear();
            }
            svg::file(
                &format!("Puzzle {number}"),
                &figures,
                assignment.map(|it| states_of(it, &*solver)).as_deref(),
            )
        };
        let entry = Entry {
            number,
            name: case.label().name().map(String::from),
            grade: course.grade(),
            pictures: [None, Some(&solution)].map(draw),
        };
        Ok((entry, remark.or(course.limit)))
    }
}
