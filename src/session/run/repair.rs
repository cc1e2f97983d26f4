//! The least change to an impossible case that gives it a solution.

use serde_json::{Value, json};

use super::options::Options;
use crate::answer::event::Context;
use crate::answer::outcome::Mended;
use crate::base::text::counted;
use crate::base::{Error, Result, printable};
use crate::session::load::spec::Spec;
use crate::session::render::rendering::witness_of;
use crate::session::render::reply::Witness;

/// What [`Spec::repair`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Repair {
    /// The instances and clues without which there is a solution. `None` if no such set was found.
    pub drop: Option<Vec<String>>,
    /// Whether it is proved that no fewer will do or, without any, that nothing will.
    pub least: bool,
    /// A solution of all the others.
    pub witness: Option<Witness>,
    /// The limit that has left it unproved.
    pub limit: Option<Error>,
    /// What `engine repair` prints.
    pub text: String,
    /// What `engine repair --format json` prints.
    pub json: Value,
}

impl Spec {
    /// Finds the fewest instances of constraints and clues that one case must give up to have a solution. They are
    /// of the families that `only` names, if it names any. At a limit, it has the fewest so far.
    ///
    /// # Errors
    /// If the case is bad or has no constraints, or a name is no family's.
    pub fn repair(&self, only: &[String], options: &Options) -> Result<Repair> {
        self.about_one_case(options, |case| {
            let (budget, number) = (&options.budget(), case.label().number);
            self.note_constants(case);
            self.charge_case(case.label(), budget)?;
            let solver = case.model(budget)?.0;
            let Mended { found, stop } =
                solver.repair(only, &Context { tactics: options.tactics(1), ..Context::quiet(budget) })?;
            let (drop, solution) = found.unzip();
            let witness = solution.map(|it| witness_of(case, &*solver, &it, options.style));
            let mut text = summary(number, drop.as_ref().map(Vec::len), stop.as_ref().map(|it| it.1), only);
            drop.iter().flatten().for_each(|name| text.extend(["  ", &printable(name), "\n"]));
            witness.iter().for_each(|it| text.extend(["\n", &it.text, "\n"]));
            let json = json!({
                "spec": self.name(),
                "problem": self.problem(),
                "case": number,
                "drop": drop,
                "least": stop.is_none(),
                "values": witness.as_ref().map(|it| &it.json),
            });
            let limit = stop.map(|it| self.place(case.label(), it.0));
            Ok(Repair { drop, least: limit.is_none(), witness, limit, text, json })
        })
    }
}

/// `bound` is how many must go at least, where a limit has stopped the search.
fn summary(case: u64, dropped: Option<usize>, bound: Option<i64>, only: &[String]) -> String {
    let these = |count| {
        if count == 1 { "this constraint".into() } else { format!("these {}", counted(count, "constraint")) }
    };
    match (dropped, bound) {
        (Some(0), _) => format!("case {case} has a solution as it is\n"),
        (Some(count), None) => {
            format!("case {case} has a solution without {}, and no fewer will do:\n", these(count))
        }
        (Some(count), Some(bound)) => format!(
            "case {case} has a solution without {}; fewer may do, but not fewer than {bound}:\n",
            these(count)
        ),
        (None, Some(_)) => "unknown\n".into(),
        (None, None) if only.is_empty() => {
            format!("case {case} has no solution, even without any of its constraints\n")
        }
        (None, None) => {
            format!("case {case} has no solution, even without all of `{}`\n", printable(&only.join("`, `")))
        }
    }
}
