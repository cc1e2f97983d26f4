//! Why a state, or a whole case, is or is not possible.

use serde_json::{Value, json};

use super::job::Job;
use super::options::Options;
use super::usage::Usage;
use crate::answer::solver::Pin;
use crate::base::text::shortened;
use crate::base::{Error, Result, printable};
use crate::session::load::spec::Spec;
use crate::session::render::rendering::witness_of;
use crate::session::render::reply::Witness;

/// What [`Spec::why`] finds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Reason {
    /// Whether there is a solution, with the pinned state if there is one.
    pub possible: bool,
    /// If not, what cannot all hold.
    pub because: Vec<Cause>,
    /// Whether it is proved that none of those can be dropped.
    pub minimal: bool,
    /// The fewest looks, from 1, without which the case is possible.
    pub distrust: Option<Vec<usize>>,
    /// The argument, a sentence at a time.
    pub story: Vec<String>,
    /// A solution, if it is possible.
    pub witness: Option<Witness>,
    /// What `engine why` prints.
    pub text: String,
    /// What `engine why --format json` prints.
    pub json: Value,
}

/// One member of a conflict.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// A look, from 1.
    Look(usize),
    /// A constraint, by its name.
    Constraint(String),
}

impl Spec {
    /// The variable or look of one case that has this name, such as `cell[0][2]`, for a [`Pin`]. The name that
    /// an explanation has for it, such as `r1c3`, will also do.
    ///
    /// # Errors
    /// If the case is bad, or has none of that name.
    pub fn step_named(&self, name: &str, options: &Options) -> Result<usize> {
        self.about_one_case(options, |case| {
            let (budget, bare) = (&options.budget(), |name: &str| name.replace(char::is_whitespace, ""));
            let solver = case.model(budget)?.0;
            let names = || (0..solver.steps()).map(|step| solver.step_name(step));
            if let Some(step) = names().position(|known| bare(&known) == bare(name)) {
                return Ok(step);
            }
            let spoken = case.phrasebook(budget)?.names;
            let is_called_so = |known: &String| spoken.get(known).is_some_and(|it| bare(it) == bare(name));
            let (error, example) = match &Vec::from_iter(names().enumerate().filter(|it| is_called_so(&it.1)))
                [..]
            {
                [(step, _)] => return Ok(*step),
                [(_, first), ..] => ("several variables are called", Some(first.clone())),
                [] => {
                    ("there is no variable", names().find(|known| known.starts_with(name)).or(names().next()))
                }
            };
            Err(Error::new(format_args!("{error} `{}`", shortened(name)))
                .help(format_args!("name one scalar, such as `{}`", example.unwrap_or_default())))
        })
    }

    /// The variable in a row and a column of a grid, both from 1, and its states if it has at most two.
    pub(crate) fn cell(
        &self,
        row: usize,
        column: usize,
        options: &Options,
    ) -> Result<(usize, Option<Vec<String>>)> {
        self.about_one_case(options, |case| {
            let budget = &options.budget();
            let (solver, name) = (case.model(budget)?.0, format!("row {row}, column {column}"));
            let indexes = format!("[{}][{}]", row - 1, column - 1);
            let is_there =
                |it: &str| it == name || it.strip_suffix(&indexes).is_some_and(|stem| !stem.ends_with(']'));
            let steps = 0..if solver.has_variables() { solver.steps() } else { 0 };
            match Vec::from_iter(steps.filter(|&step| is_there(&solver.step_name(step))))[..] {
                [] => Err(Error::new(format_args!("there is no cell in {name}"))
                    .help("--var takes any variable by its name")),
                [step] => {
                    let states = (0..solver.states(step)).map(|state| solver.name(step, state));
                    Ok((step, (1..=2).contains(&states.len()).then(|| states.collect())))
                }
                [first, ..] => Err(Error::new(format_args!("several arrays have a cell in {name}"))
                    .help(format_args!("name one, as in --var '{}'", solver.step_name(first)))),
            }
        })
    }

    /// Explains one case or, with a pin, one state of it.
    ///
    /// # Errors
    /// If the case or the pin is bad, or a limit is reached.
    pub fn why(&self, pin: Option<Pin>, options: &Options) -> Result<Reason> {
        self.about_one_case(options, |case| {
            let (budget, number) = (&options.budget(), case.label().number);
            let (mut solver, ask) =
                Job { spec: self, options, usage: &Usage::default() }.model(case, budget)?;
            let explanation = solver.explain(ask, pin, budget)?;
            let witness =
                explanation.witness.as_ref().map(|it| witness_of(case, &*solver, it, options.style));
            let witness = witness.filter(|witness| !witness.json.is_null());

            let mut json = json!({ "spec": self.name(), "problem": self.problem(), "case": number });
            let mut subject = format!("case {number}");
            if let Some(Pin { step, state }) = pin {
                (json["step"], json["state"]) = (json!(step + 1), json!(state));
                if solver.has_variables() {
                    json["var"] = solver.step_name(step).into();
                }
                subject = format!("{state} at {}", solver.step_name(step));
            }
            explanation.write_json(&mut json);
            let mut text: String =
                explanation.lines(&subject).iter().map(|line| printable(line).into_owned() + "\n").collect();
            if let Some(witness) = &witness {
                json["witness"] = witness.json.clone();
                text.extend([&witness.text, "\n"]);
            }
            let cause = |cited: &Value| match cited.as_u64() {
                Some(look) => Cause::Look(look as usize),
                None => Cause::Constraint(cited.as_str().unwrap_or_default().into()),
            };
            Ok(Reason {
                possible: explanation.possible,
                because: explanation.because.iter().map(cause).collect(),
                minimal: explanation.minimal,
                story: explanation.story.iter().map(ToString::to_string).collect(),
                distrust: explanation.distrust,
                witness,
                text,
                json,
            })
        })
    }
}
