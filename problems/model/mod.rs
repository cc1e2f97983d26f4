//! A problem written in the spec itself: variables, moves and conditions, as expressions.
//!
//! The engine's `lang` checks the expressions ([`checked`]). The [`compiler`] turns them into routines for the
//! [`machine`], which the [`runner`] runs on the engine's packed states. The [`interpreter`] reads the
//! expressions themselves, to check a witness and wherever a routine meets a fault or has no instructions.

pub(super) mod checked;
mod compiler;
mod evidence;
pub(super) mod grid;
pub(super) mod interpreter;
mod layout;
mod likelihood;
mod machine;
mod members;
mod program;
mod runner;
mod show;
pub(super) mod spec;
mod starts;
mod verify;
mod warnings;

use engine::input::{LogClock, Logs};
use engine::lang::{Field, Origin};
use engine::{Budget, Claim, Error, Figure, Framing, Input, Model, Problem, Result, Solution, Style, Value};

use checked::Checked;
use interpreter::Interpreter;
use runner::Runner;
use spec::{Case, Declarations, Rules};

/// The `model` problem.
pub struct Declarative {
    rules: Declarations,
    logs: Logs,
}

impl Problem for Declarative {
    const NAME: &'static str = "model";
    const ABOUT: &'static str = include_str!("about.txt");
    const EXAMPLE: &'static str = include_str!("../../specs/model.ron");
    const FRAMING: Framing = Framing::LINES;

    type Rules = Rules;
    type Case = Case;

    fn new(rules: Rules) -> Result<Self> {
        let rules = rules.parse(|name| Field::top(Origin::Rules, name))?;
        let columns =
            rules.readings.iter().map(|it| &*it.column).chain(rules.clock.iter().map(LogClock::column));
        Ok(Self { logs: Logs::of_columns(columns), rules })
    }

    fn read(&self, input: &mut Input) -> Result<Option<Case>> {
        input.data()?.map(Case::of).transpose()
    }

    fn define(&mut self, name: &str, expression: &str) -> Result<()> {
        self.rules.consts.define(name, expression)
    }

    fn constants<'a>(&'a self, case: &'a Case) -> Option<Vec<&'a str>> {
        Some(self.rules.consts.names().chain(case.constants()).collect())
    }

    fn logs(&mut self) -> Option<&mut Logs> {
        Some(&mut self.logs)
    }

    fn log_of<'a>(&'a self, case: &'a Case) -> Option<&'a str> {
        case.log.as_deref()
    }

    fn model<'a>(&'a self, case: &'a Case, budget: &'a Budget) -> Result<Model<'a>> {
        let checked = Checked::with_log(&self.rules, (case, &self.logs), budget)?;
        Model::space(Runner::new(case.checked.keep(checked), budget)?).map_err(|error| error.within("modulo"))
    }

    fn warnings(&self, cases: &[&Case], budget: &Budget) -> Result<Vec<Error>> {
        warnings::find(&self.rules, cases, budget)
    }

    fn show(&self, case: &Case, solution: Solution, _: Style) -> String {
        case.checked
            .get()
            .and_then(|checked| show::text(&checked, solution))
            .unwrap_or_else(|| solution.to_string())
    }

    fn witness(&self, case: &Case, solution: Solution) -> Value {
        let mut witness = solution.to_json();
        if let Some(values) = case.checked.get().and_then(|checked| show::values(&checked, solution)) {
            witness["values"] = values;
        }
        witness
    }

    fn draw(&self, case: &Case, solution: Option<Solution>) -> Vec<Figure> {
        case.checked
            .get()
            .zip(solution)
            .map(|(checked, solution)| show::figures(&checked, solution))
            .unwrap_or_default()
    }

    fn verify(&self, case: &Case, claim: &Claim) -> Result<()> {
        let checked = &Checked::with_log(&self.rules, (case, &self.logs), claim.budget())?;
        verify::witness(&Interpreter { checked, budget: claim.budget() }, claim)
    }
}
