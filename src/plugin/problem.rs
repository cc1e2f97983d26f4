//! The trait that a plugin implements.

use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::checks::{Bounds, Claim};
use super::figure::Figure;
use super::generator::{Draft, Generator};
use super::views::{Look, Solution, Style, Verdict};
use crate::answer::Phrasebook;
use crate::answer::solver::Model;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::input::{Framing, Input, Logs, Tables};

/// Lists some files by their names and their texts.
pub type Library = fn() -> Vec<(&'static str, &'static str)>;

/// A kind of problem. It parses, models, names and draws; the engine does the solving.
///
/// Only [`new`](Self::new) and [`model`](Self::model) are required. With them alone a plugin has
/// the questions of its [`Model`], traces, `why` and reports. The rarer hooks are in [`Inspect`] and [`Puzzles`].
pub trait Problem: Sized + Send + Sync + 'static {
    /// What a spec's `problem` field says, in lower case.
    const NAME: &'static str;

    /// A one-line summary for `engine list`, then the fields of the rules and cases for `engine describe`.
    const ABOUT: &'static str;

    /// A small spec that runs as it is.
    const EXAMPLE: &'static str;

    /// How a native file holds its cases, if there is a native format. See [`read`](Self::read).
    const FRAMING: Framing = Framing::None;

    /// The end of a native file's name, such as `fzn`, by which the file can stand in for a spec. It is
    /// then read under the default rules.
    const EXTENSION: Option<&'static str> = None;

    /// Further endings that mean the same.
    const OTHER_EXTENSIONS: &'static [&'static str] = &[];

    /// Makes it the problem that `engine flatzinc` solves, and lists the name and the text of each file that
    /// `engine minizinc` installs as its library.
    const MINIZINC_LIBRARY: Option<Library> = None;

    /// Whether a blank line separates two text answers.
    const SPACED: bool = false;

    /// A spec's `rules`. Give it `#[serde(default, deny_unknown_fields)]`, or use `()`.
    type Rules: DeserializeOwned + Default;

    /// One of a spec's `cases`. Give it `#[serde(deny_unknown_fields)]`. The engine takes the
    /// fields `name` and `ask` for itself, and `best` unless the case has one.
    type Case: DeserializeOwned + Send + Sync;

    /// Checks the rules and prepares what all cases share.
    ///
    /// # Errors
    /// If the rules are bad. [`Error::within`] names a field of the rules.
    fn new(rules: Self::Rules) -> Result<Self>;

    /// Checks a case and states it in one of the engine's parts. `engine check` calls this too, so
    /// it should not solve anything.
    ///
    /// # Errors
    /// If the case is bad. [`Error::within`] names a field of the case.
    fn model<'a>(&'a self, case: &'a Self::Case, budget: &'a Budget) -> Result<Model<'a>>;

    /// Reads one case of the native format, or `None` at a mark that ends the cases.
    /// There is always some text left when this is called.
    ///
    /// # Errors
    /// If the text is bad. An error without a place is put at the last word or line read, in which
    /// [`Error::at_character`] then counts.
    fn read(&self, _input: &mut Input) -> Result<Option<Self::Case>> {
        Err(Error::new(format_args!("`{}` has no native format", Self::NAME)))
    }

    /// Takes a `--const NAME=EXPRESSION` from the command line.
    ///
    /// # Errors
    /// If the problem has no constants, or the expression is bad.
    fn define(&mut self, _name: &str, _expression: &str) -> Result<()> {
        Err(Error::new(format_args!("`{}` has no constants", Self::NAME)))
    }

    /// The reader of its cases' logs, if they have any. The engine points it at the spec's folder, or at `--log`.
    fn logs(&mut self) -> Option<&mut Logs> {
        None
    }

    /// Holds a case to a contest's bounds, for `engine check --strict`.
    ///
    /// # Errors
    /// At the first bound that is broken.
    fn check_strict(&self, _case: &Self::Case, _bounds: &mut Bounds) -> Result<()> {
        Ok(())
    }

    /// What is legal but probably a mistake, for `engine check`. `cases` are those written in the
    /// spec, and [`Error::within`] starts at the rules.
    ///
    /// # Errors
    /// If looking at the rules shows them to be bad, which a spec without cases would otherwise hide.
    fn warnings(&self, _cases: &[&Self::Case], _budget: &Budget) -> Result<Vec<Error>> {
        Ok(Vec::new())
    }

    /// One solution as text, without a final newline. Pass users' text through [`printable`](crate::printable).
    fn show(&self, _case: &Self::Case, solution: Solution, _style: Style) -> String {
        solution.to_string()
    }

    /// One solution as a JSON object.
    fn witness(&self, _case: &Self::Case, solution: Solution) -> Value {
        solution.to_json()
    }

    /// Checks a witness straight from the problem's rules. By default the model's constraints are
    /// evaluated one by one on the `states` of the default witness, and a space's run is [replayed](Claim::replay).
    ///
    /// # Errors
    /// With the rule that the witness breaks.
    fn verify(&self, case: &Self::Case, claim: &Claim) -> Result<()> {
        claim.check(|| self.model(case, claim.budget()))
    }

    /// Appends the text answer to the problem's own question, with a final newline.
    fn write_verdict(&self, case: &Self::Case, verdict: Verdict, out: &mut String) {
        out.push_str(&verdict.to_string());
        out.push('\n');
        if let Some(solution) = verdict.solution() {
            out.push_str(&self.show(case, solution, Style::default()));
            out.push('\n');
        }
    }

    /// The JSON answer to the problem's own question: by default `solutions`, and a witness's fields.
    fn verdict_json(&self, case: &Self::Case, verdict: Verdict) -> Value {
        let mut answer = json!({ "solutions": verdict.solutions() });
        if let Some(Value::Object(witness)) = verdict.solution().map(|solution| self.witness(case, solution))
        {
            witness.into_iter().for_each(|(field, value)| answer[field] = value);
        }
        if let Some(reason) = verdict.reason() {
            answer["reason"] = reason.into();
        }
        answer
    }

    /// Appends the text for the candidates of one step, with a final newline.
    fn write_look(&self, _case: &Self::Case, look: Look, out: &mut String) {
        out.push_str(&look.to_string());
        out.push('\n');
    }

    /// The puzzle as it is printed, for `engine report -o FILE.svg` and for the page that steps through its
    /// explanation. What only a solver sees goes under [`Figure::when`] or [`Figure::replay`], or else, if there
    /// is a `solution`, under [`Figure::when_solved`].
    fn picture(&self, _case: &Self::Case, _solution: Option<Solution>) -> Vec<Figure> {
        Vec::new()
    }

    /// Drawings for `engine report`. `solution` is `None` if the case is impossible, or for a blank SVG file.
    fn draw(&self, _case: &Self::Case, _solution: Option<Solution>) -> Vec<Figure> {
        Vec::new()
    }

    /// Makes one or more new cases, under the default rules, for `engine generate`.
    ///
    /// # Errors
    /// If the size asked for makes no sense, or a limit is reached.
    fn generate(&self, _generator: &mut Generator) -> Result<Vec<Draft>> {
        Err(Error::new(format_args!("`{}` has no generator", Self::NAME)).help(
            "to make a puzzle under the rules of a `constraints` spec, use `engine generate --from SPEC`",
        ))
    }

    /// `self`, if it implements [`Inspect`].
    fn inspect(&self) -> &dyn Inspect<Self::Case> {
        &()
    }

    /// `self`, if it implements [`Puzzles`].
    fn puzzles(&self) -> &dyn Puzzles<Self::Case> {
        &()
    }
}

/// What a [`Problem`] can tell of a case without solving it.
pub trait Inspect<Case> {
    /// The problem's own question in words, such as `is there a roster?`, for `--format pretty`.
    fn question(&self, _case: &Case) -> Option<String> {
        None
    }

    /// The constants that [`Problem::define`] overrides in this case, if the problem knows. With
    /// them, the engine refuses a `--const` that no case has.
    fn constants<'a>(&'a self, _case: &'a Case) -> Option<Vec<&'a str>> {
        None
    }

    /// The log that a case names, which the engine then takes care not to write over.
    fn log_of<'a>(&'a self, _case: &'a Case) -> Option<&'a str> {
        None
    }

    /// The tables of its rules, which the engine points at the spec's folder, or at `--table`.
    fn tables(&self) -> Option<&Tables> {
        None
    }

    /// What is legal in one case but probably a mistake, for `engine check`. Unlike
    /// [`Problem::warnings`], this also sees native cases. [`Error::within`] starts at the case.
    fn case_warnings(&self, _case: &Case) -> Vec<Error> {
        Vec::new()
    }
}

impl<Case> Inspect<Case> for () {}

/// What a [`Problem`] adds if its cases are puzzles: grids to read back, to mark with candidates, and to make anew.
pub trait Puzzles<Case> {
    /// The name of each step's value in a text that [`Problem::show`] made. With them, an `expect` may
    /// show another valid solution than the one found. By default they are looked for in the text, in
    /// order, which works unless it holds something else that looks like them.
    fn reread(&self, _case: &Case, _shown: &str) -> Option<Vec<String>> {
        None
    }

    /// The candidates of all steps as a grid, without a final newline, for `engine solve --grid`.
    fn candidate_grid(&self, _case: &Case, _looks: &[Look]) -> Option<String> {
        None
    }

    /// How an explanation's sentences call variables, constraints and steps.
    ///
    /// # Errors
    /// If the rules' own words are bad, or a limit is reached.
    fn phrasebook(&self, _case: &Case, _budget: &Budget) -> Result<Phrasebook> {
        Ok(Phrasebook::default())
    }

    /// Makes a new puzzle under a spec's own rules, for `engine generate --from`. `case` is one to start from:
    /// the one that the user has chosen or, in a spec without rules, the first. See [`Generator::puzzle`].
    ///
    /// # Errors
    /// If there is nothing to make a puzzle of, or a limit is reached.
    fn derive(&self, _case: Option<&Case>, _generator: &mut Generator) -> Result<Draft> {
        Err(Error::new("this problem makes no puzzles from a spec").help(
            "--from takes a `constraints` spec with `clues`, a nonogram, or a plugin that has `derive`",
        ))
    }
}

impl<Case> Puzzles<Case> for () {}
