//! Variables and constraints, written in the spec itself.
//!
//! The engine's `lang` checks the expressions ([`checked`]), and its `flatten` turns them into a network.
//! To check a witness, [`verify`] evaluates the expressions themselves.

mod board;
mod charts;
mod checked;
mod clues;
mod costs;
mod derive;
mod grids;
mod show;
mod spec;
mod verify;
mod voice;

use std::sync::OnceLock;

use engine::input::Tables;
use engine::{
    Budget, Claim, Draft, Error, Figure, Framing, Generator, Input, Inspect, Look, Model, Phrasebook,
    Problem, Puzzles, Result, Solution, Style, Value, Verdict,
};

use checked::Checked;
use grids::Blank;
use spec::{Case, Declarations, Rules};

/// The `constraints` problem.
pub struct Constraints {
    rules: Declarations,
    /// What a text grid fills, under the rules' own constants.
    blank: OnceLock<Option<Blank>>,
}

impl Problem for Constraints {
    const NAME: &'static str = "constraints";
    const ABOUT: &'static str = include_str!("about.txt");
    const EXAMPLE: &'static str = include_str!("../../specs/money.ron");
    const FRAMING: Framing = Framing::LINES;

    type Rules = Rules;
    type Case = Case;

    fn new(rules: Rules) -> Result<Self> {
        Ok(Self { rules: rules.parse()?, blank: OnceLock::new() })
    }

    fn read(&self, input: &mut Input) -> Result<Option<Case>> {
        let of_rules = || Blank::of(&Checked::new(&self.rules, &Case::default(), &Budget::brief()).ok()?);
        let is_grid = !self.rules.clues.is_empty() && Blank::is_next(input)?;
        let data = match is_grid.then(|| self.blank.get_or_init(of_rules).as_ref()).flatten() {
            Some(blank) => blank.read(input)?,
            None => self.rules.tables.data(input)?,
        };
        Ok(data.map(Case::of))
    }

    fn define(&mut self, name: &str, expression: &str) -> Result<()> {
        self.blank.take();
        self.rules.consts.define(name, expression)
    }

    fn model<'a>(&'a self, case: &'a Case, budget: &'a Budget) -> Result<Model<'a>> {
        Model::network(case.checked.keep(Checked::new(&self.rules, case, budget)?).network(budget)?)
    }

    fn warnings(&self, cases: &[&Case], budget: &Budget) -> Result<Vec<Error>> {
        checked::warnings(&self.rules, cases, budget)
    }

    fn show(&self, case: &Case, solution: Solution, style: Style) -> String {
        case.checked
            .get()
            .map_or_else(|| solution.to_string(), |checked| show::text(&checked, solution.values(), style))
    }

    fn witness(&self, case: &Case, solution: Solution) -> Value {
        case.checked.get().map_or(Value::Null, |checked| show::json(&checked, solution.values()))
    }

    fn verdict_json(&self, case: &Case, verdict: Verdict) -> Value {
        verdict.with_values(|solution| self.witness(case, solution))
    }

    fn verify(&self, case: &Case, claim: &Claim) -> Result<()> {
        verify::witness(&Checked::new(&self.rules, case, claim.budget())?, claim)
    }

    fn picture(&self, case: &Case, solution: Option<Solution>) -> Vec<Figure> {
        let values = solution.map(Solution::values);
        case.checked.get().map(|checked| show::figures(&checked, values)).unwrap_or_default()
    }

    fn puzzles(&self) -> &dyn Puzzles<Case> {
        self
    }

    fn inspect(&self) -> &dyn Inspect<Case> {
        self
    }
}

impl Inspect<Case> for Constraints {
    fn constants<'a>(&'a self, case: &'a Case) -> Option<Vec<&'a str>> {
        Some(self.rules.consts.names().chain(case.constants()).collect())
    }

    fn tables(&self) -> Option<&Tables> {
        Some(&self.rules.tables)
    }
}

impl Puzzles<Case> for Constraints {
    fn reread(&self, case: &Case, shown: &str) -> Option<Vec<String>> {
        case.checked.get().map(|checked| show::names_in(&checked, shown))
    }

    fn candidate_grid(&self, case: &Case, looks: &[Look]) -> Option<String> {
        show::candidates(&*case.checked.get()?, looks)
    }

    fn phrasebook(&self, case: &Case, budget: &Budget) -> Result<Phrasebook> {
        Checked::new(&self.rules, case, budget)?.phrasebook(&self.rules, budget)
    }

    fn derive(&self, case: Option<&Case>, generator: &mut Generator) -> Result<Draft> {
        derive::puzzle(&self.rules, case.unwrap_or(&Case::default()), generator)
    }
}
