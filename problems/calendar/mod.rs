//! Calendars as data: weekdays on planets, conversion, day numbers and date search.

mod case;
mod clue;
mod contest;
mod date;
mod definition;
mod draw;
mod reckoning;
mod search;
mod shelf;
mod words;

use std::collections::BTreeMap;

use engine::{
    Bounds, Budget, Figure, Framing, Input, Inspect, Model, Problem, Result, Solution, Style, Verdict,
};
use serde::Deserialize;
use serde_json::{Value, json};

pub use case::Case;
use definition::Definition;
use shelf::Shelf;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    calendars: BTreeMap<String, Definition>,
}

pub struct Calendars(Shelf);

impl Problem for Calendars {
    const NAME: &'static str = "calendar";
    const ABOUT: &'static str = include_str!("about.txt");
    const EXAMPLE: &'static str = include_str!("../../specs/calendar.ron");
    const FRAMING: Framing = Framing::Counted;

    type Rules = Rules;
    type Case = Case;

    fn new(rules: Rules) -> Result<Self> {
        Shelf::new(rules.calendars).map(Self).map_err(|error| error.within("calendars"))
    }

    #[inline]
    fn model<'a>(&'a self, case: &'a Case, budget: &'a Budget) -> Result<Model<'a>> {
        case.model(&self.0, budget)
    }

    #[inline]
    fn read(&self, input: &mut Input) -> Result<Option<Case>> {
        contest::read(&self.0, input).map(|(planets, date)| Some(Case::Weekdays { planets, date }))
    }

    fn check_strict(&self, case: &Case, bounds: &mut Bounds) -> Result<()> {
        let Case::Weekdays { planets, date } = case else { return Ok(()) };
        bounds.total("the number of cases", 1, 100)?;
        contest::check_strict(planets, date.get(&self.0)?, bounds)
    }

    fn show(&self, case: &Case, solution: Solution, style: Style) -> String {
        let mut text = String::new();
        match case {
            Case::Search { .. } => text = solution.to_string(),
            _ => case.write(&self.0, solution.values(), style, &mut text),
        }
        text
    }

    fn witness(&self, case: &Case, solution: Solution) -> Value {
        if matches!(case, Case::Search { .. }) { json!({ "states": solution.names() }) } else { Value::Null }
    }

    #[inline]
    fn write_verdict(&self, case: &Case, verdict: Verdict, out: &mut String) {
        match (case, verdict.solution()) {
            (Case::Weekdays { planets, .. }, Some(solution)) if verdict.style().pretty => {
                contest::write_in_words(planets, solution.values(), out)
            }
            (_, Some(solution)) => case.write(&self.0, solution.values(), verdict.style(), out),
            (_, None) => {}
        }
        out.push('\n');
    }

    fn verdict_json(&self, case: &Case, verdict: Verdict) -> Value {
        verdict.solution().map_or(Value::Null, |solution| case.json(&self.0, solution.values()))
    }

    fn draw(&self, case: &Case, solution: Option<Solution>) -> Vec<Figure> {
        solution.and_then(|solution| case.draw(&self.0, solution.values()).ok()).unwrap_or_default()
    }

    fn inspect(&self) -> &dyn Inspect<Case> {
        self
    }
}

impl Inspect<Case> for Calendars {
    fn question(&self, case: &Case) -> Option<String> {
        case.question_in_words(&self.0)
    }
}
