//! Rotating workforce scheduling: one cycle of weeks, which each employee enters at a different week.

mod case;
mod draw;
mod verify;
mod whole;

use engine::{
    Budget, Claim, Figure, Framing, Input, Inspect, Model, Problem, Puzzles, Result, Rotation, Solution,
    Style, Verdict,
};
use serde_json::{Value, json};

pub use case::Case;
use case::WEEKDAYS;

pub struct Roster;

impl Problem for Roster {
    const NAME: &'static str = "roster";
    const ABOUT: &'static str = "\
A rotating shift schedule that meets each weekday's demand, or the rules in conflict.

There are no `rules`. A case, in RON or as a JSON object in native input, has:
  employees    the number of weeks in the cycle; each employee starts in a different one
  shifts       a list of (name, demand, block):
                 demand  exactly how many work the shift on each weekday, Monday first
                 block   [least, most] days in a row on this shift
  work_block   [least, most] working days in a row, on any shifts
  off_block    [least, most] days off in a row
  forbidden    sequences that may not occur, such as [\"N\", \"-\", \"D\"]; \"-\" is a day off";
    const EXAMPLE: &'static str = include_str!("../../specs/roster.ron");
    const FRAMING: Framing = Framing::LINES;
    const SPACED: bool = true;

    type Rules = ();
    type Case = Case;

    fn new((): ()) -> Result<Self> {
        Ok(Self)
    }

    fn model<'a>(&'a self, case: &'a Case, _: &'a Budget) -> Result<Model<'a>> {
        case.check()?;
        let mut rotation = Rotation::new(case.symbols(), WEEKDAYS, "week", case.employees);
        rotation.runs("work block", 1..=case.shifts.len(), case.work_block.lengths());
        rotation.runs("off block", [0], case.off_block.lengths());
        for (symbol, shift) in (1..).zip(&case.shifts) {
            rotation.runs(format!("block of {}", shift.name), [symbol], shift.block.lengths());
        }
        let mut seen = std::collections::HashSet::new();
        for sequence in case.forbidden.iter().filter(|&sequence| seen.insert(&sequence[..])) {
            let symbols = sequence.iter().map(|name| case.symbol(name)).collect::<Result<Vec<_>>>()?;
            rotation.forbid(format!("no {}", sequence.join(" then ")), symbols);
        }
        for (symbol, shift) in (1..).zip(&case.shifts) {
            for (weekday, &demand) in shift.demand.iter().enumerate() {
                let name = format!("demand for {} on {}", shift.name, WEEKDAYS[weekday]);
                rotation.count(name, weekday, symbol, demand..=demand);
            }
        }
        Model::rotation(rotation)
    }

    fn read(&self, input: &mut Input) -> Result<Option<Case>> {
        let Some(case) = input.json::<Case>()? else { return Ok(None) };
        case.check().map_err(|error| input.place_in_line(error))?;
        if let Some(name) = &case.name {
            input.name_case(name);
        }
        Ok(Some(case))
    }

    fn show(&self, case: &Case, solution: Solution, _: Style) -> String {
        draw::table(case, solution.values())
    }

    fn witness(&self, _: &Case, solution: Solution) -> Value {
        json!({ "rows": solution.names().chunks(WEEKDAYS.len()).collect::<Vec<_>>() })
    }

    fn verify(&self, case: &Case, claim: &Claim) -> Result<()> {
        verify::verify(case, &claim.field::<Vec<Vec<String>>>("rows")?, claim.budget())
    }

    fn write_verdict(&self, case: &Case, verdict: Verdict, out: &mut String) {
        out.push_str(
            &verdict.solution().map_or_else(|| verdict.to_string(), |it| draw::table(case, it.values())),
        );
        out.push('\n');
    }

    fn verdict_json(&self, case: &Case, verdict: Verdict) -> Value {
        match verdict.solution() {
            Some(solution) => self.witness(case, solution),
            None => json!({ "rows": [], "reason": verdict.reason() }),
        }
    }

    fn draw(&self, case: &Case, solution: Option<Solution>) -> Vec<Figure> {
        solution.map_or_else(Vec::new, |solution| draw::figures(case, solution.values()))
    }

    fn puzzles(&self) -> &dyn Puzzles<Case> {
        self
    }

    fn inspect(&self) -> &dyn Inspect<Case> {
        self
    }
}

impl Inspect<Case> for Roster {
    fn question(&self, _: &Case) -> Option<String> {
        Some("is there a roster that keeps all the rules?".into())
    }
}

impl Puzzles<Case> for Roster {
    fn reread(&self, case: &Case, shown: &str) -> Option<Vec<String>> {
        Some(draw::days_of(case, shown))
    }
}
