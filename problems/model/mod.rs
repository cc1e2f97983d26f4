//! A problem written in the spec itself: variables, moves and conditions, as expressions.
//!
//! The engine's `compile` checks the expressions and turns them into a space. This plugin shows the runs.

mod show;
mod verify;

use engine::compile::{self, Case, Rules, System};
use engine::input::{Logs, Tables};
use engine::lang::{Field, Origin};
use engine::{
    Budget, Claim, Error, Figure, Framing, Input, Inspect, Model, Problem, Result, Solution, Style, Value,
};

/// The `model` problem.
pub struct Declarative {
    rules: System,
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
        Ok(Self { logs: rules.logs(), rules })
    }

    fn read(&self, input: &mut Input) -> Result<Option<Case>> {
        self.rules.tables.data(input)?.map(Case::of).transpose()
    }

    fn define(&mut self, name: &str, expression: &str) -> Result<()> {
        self.rules.consts.define(name, expression)
    }

    fn logs(&mut self) -> Option<&mut Logs> {
        Some(&mut self.logs)
    }

    fn model<'a>(&'a self, case: &'a Case, budget: &'a Budget) -> Result<Model<'a>> {
        let checked = self.rules.check(case, &self.logs, budget)?;
        compile::model(case.checked.keep(checked), budget)
    }

    fn warnings(&self, cases: &[&Case], budget: &Budget) -> Result<Vec<Error>> {
        self.rules.warnings(cases, budget)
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
        verify::witness(&self.rules.check(case, &self.logs, claim.budget())?, claim)
    }

    fn inspect(&self) -> &dyn Inspect<Case> {
        self
    }
}

impl Inspect<Case> for Declarative {
    fn constants<'a>(&'a self, case: &'a Case) -> Option<Vec<&'a str>> {
        Some(self.rules.consts.names().chain(case.constants()).collect())
    }

    fn tables(&self) -> Option<&Tables> {
        Some(&self.rules.tables)
    }

    fn log_of<'a>(&'a self, case: &'a Case) -> Option<&'a str> {
        case.log.as_deref()
    }
}
