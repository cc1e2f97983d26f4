//! FlatZinc, to which MiniZinc compiles its models.
//!
//! | files | their job |
//! |---|---|
//! | `scanner`, `values`, `annotations`, `items` | read a file into a `program`, whose predicates are in `builtins` |
//! | `bindings`, `poster`, `arithmetic`, `globals`, `translate` | state it as a network |
//! | `ozn` | finds the model's names and shapes of the outputs |
//! | `output`, `wording` | write solutions and constraints |
//! | `meaning`, `verify` | evaluate it on plain values |
//! | `library/` | tells MiniZinc which global constraints to leave whole |

mod annotations;
mod bindings;
mod builtins;
mod globals;
mod items;
mod meaning;
mod output;
mod ozn;
mod poster;
mod program;
mod scanner;
mod translate;
mod values;
mod verify;
mod wording;

use std::sync::Arc;

use engine::{
    Budget, Claim, Error, Framing, Input, Library, Model, Problem, Result, Solution, Style, Value, Verdict,
};
use include_dir::{Dir, include_dir};
use program::Program;
use serde::Deserialize;

/// The `flatzinc` problem.
pub struct FlatZinc;

/// A model. In a spec it is the text of a file.
#[derive(Deserialize)]
#[serde(try_from = "Written")]
pub struct Case(
    /// The error is the limit that stopped the reading.
    Result<Parsed>,
);

struct Parsed {
    program: Arc<Program>,
    /// The variable behind each of the network's.
    shown: Vec<usize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    model: String,
}

impl TryFrom<Written> for Case {
    type Error = String;

    fn try_from(Written { model }: Written) -> Result<Self, String> {
        let placed = |(at, error): (usize, Error)| {
            format!("line {} of the model: {}", 1 + model[..at].matches('\n').count(), error.message())
        };
        items::parse(&model, 1, &Budget::default())
            .map(|program| Self(Ok(Parsed::new(program))))
            .map_err(placed)
    }
}

impl Case {
    fn parsed(&self) -> Result<&Parsed> {
        self.0.as_ref().map_err(Error::clone)
    }
}

impl Parsed {
    fn new(program: Program) -> Self {
        Self { shown: program.shown().map(|it| it.0).collect(), program: Arc::new(program) }
    }

    /// A solution's values, indexed by the file's numbers for its variables.
    fn values(&self, solution: Solution) -> Vec<i64> {
        let mut values = vec![0; self.program.variables.len()];
        self.shown.iter().zip(solution.values()).for_each(|(&shown, &value)| values[shown] = value);
        values
    }
}

impl Problem for FlatZinc {
    const NAME: &'static str = "flatzinc";
    const ABOUT: &'static str = "\
A model that MiniZinc has compiled to FlatZinc, on integers and bools.

There are no `rules`. Native input is a FlatZinc file, and one whose name ends in `.fzn` needs no spec.
A case in RON has:
  model   the text of such a file

Solutions differ in their output variables. A file that minimizes or maximizes is asked that by default.
`engine flatzinc` answers in FlatZinc's own format, and `engine minizinc` sets the engine up as MiniZinc's solver.";
    const EXAMPLE: &'static str = include_str!("../../specs/flatzinc.ron");
    const FRAMING: Framing = Framing::LINES;
    const EXTENSION: Option<&'static str> = Some("fzn");
    const MINIZINC_LIBRARY: Option<Library> = Some(|| {
        static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/problems/flatzinc/library");
        FOLDER.files().filter_map(|file| file.path().to_str().zip(file.contents_utf8())).collect()
    });

    type Rules = ();
    type Case = Case;

    fn new((): ()) -> Result<Self> {
        Ok(Self)
    }

    fn read(&self, input: &mut Input) -> Result<Option<Case>> {
        let (line, names) = (u32::try_from(input.line_number()).unwrap_or(0), input.beside("ozn")?);
        let parsed = input.parse_rest(|text, budget| {
            let mut program = items::parse(text, line, budget)?;
            names
                .iter()
                .try_for_each(|it| ozn::rename(&mut program, it, budget))
                .map_err(|limit| (0, limit))?;
            Ok(Parsed::new(program))
        })?;
        Ok(Some(Case(parsed)))
    }

    fn model<'a>(&'a self, case: &'a Case, budget: &'a Budget) -> Result<Model<'a>> {
        let program = &case.parsed()?.program;
        let named = program.shown().map(|(variable, name)| budget.tick(50).map(|()| (variable, name())));
        Model::network(translate::network(program, named.collect::<Result<_>>()?, budget)?)
    }

    fn show(&self, case: &Case, solution: Solution, _: Style) -> String {
        case.parsed().map(|it| output::text(&it.program, &it.values(solution))).unwrap_or_default()
    }

    fn witness(&self, case: &Case, solution: Solution) -> Value {
        case.parsed().map(|it| output::json(&it.program, &it.values(solution))).unwrap_or_default()
    }

    fn verdict_json(&self, case: &Case, verdict: Verdict) -> Value {
        verdict.with_values(|solution| self.witness(case, solution))
    }

    fn verify(&self, case: &Case, claim: &Claim) -> Result<()> {
        verify::witness(&case.parsed()?.program, claim)
    }
}
