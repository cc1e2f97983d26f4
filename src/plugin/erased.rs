//! The blanket adapter. A plugin's types are erased here, once, and the commands see trait objects.

use std::collections::BTreeSet;
use std::marker::PhantomData;
use std::time::Duration;

use serde_json::Value;

use super::checks::{Bounds, Claim};
use super::figure::Figure;
use super::generator::{Draft, Generator};
use super::problem::{Library, Problem};
use super::views::{Look, Solution, Style, Verdict};
use crate::answer::Phrasebook;
use crate::answer::ask::Ask;
use crate::answer::solver::Model;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::input::ron::{Common, Document, Entry, Header, SpecText};
use crate::input::{Framing, Input, Logs, Tables};

/// A kind of problem, as the registry holds it.
pub(crate) trait Plugin: Send + Sync {
    fn name(&self) -> &'static str;
    fn about(&self) -> &'static str;
    fn example(&self) -> &'static str;
    fn framing(&self) -> Framing;
    fn extensions(&self) -> Vec<&'static str>;
    fn is_spaced(&self) -> bool;
    fn minizinc_library(&self) -> Option<Library>;
    fn load(&self, source: &SpecText) -> Result<(Header, Box<dyn Loaded>)>;
    fn generate(&self, generator: &mut Generator) -> Result<Vec<Draft>>;
}

/// A problem with one spec's rules and listed cases.
pub(crate) trait Loaded: Send + Sync {
    fn define(&mut self, name: &str, expression: &str, has_listed_cases: bool) -> Result<()>;
    fn warnings(&self, budget: &Budget) -> Result<Vec<Error>>;
    fn logs(&mut self) -> Option<&mut Logs>;
    fn named_logs(&self) -> Vec<&str>;
    fn tables(&self) -> Option<&Tables>;
    /// Lists the case `()`, and tells whether the problem has such a case.
    fn list_blank_case(&mut self) -> bool;
    fn derive(&self, generator: &mut Generator) -> Result<Draft>;
    fn batch(&self) -> Box<dyn Batch + '_>;
}

/// Some cases of one spec.
pub(crate) trait Batch {
    fn len(&self) -> usize;
    fn get(&self, index: usize) -> &dyn AnyCase;
    fn truncate(&mut self, length: usize);
    /// Adds a listed case. This and `read` tell whether there was a case to add.
    fn push_listed(&mut self, number: u64) -> bool;
    fn read(&mut self, input: &mut Input, number: u64, place: &NativePlace) -> Result<bool>;
}

/// What the engine knows of a case without its plugin.
pub(crate) struct Label {
    pub number: u64,
    /// Boxed, because labels are moved about and most cases have neither name nor question.
    pub common: Option<Box<Common>>,
    pub native: Option<NativePlace>,
    /// The time and the bytes that reading it took, where those count.
    pub spent: Option<Box<(Duration, u64)>>,
}

/// The index of a case's native file, and the line and column at which it starts there.
#[derive(Clone, Copy)]
pub(crate) struct NativePlace {
    pub file: u32,
    pub line: u64,
    pub column: u64,
}

impl Label {
    pub fn name(&self) -> Option<&str> {
        self.common.as_ref()?.name.as_deref()
    }

    #[inline]
    pub fn ask(&self) -> Option<Ask> {
        self.common.as_ref()?.ask
    }

    #[inline]
    pub fn best(&self) -> Option<u64> {
        self.common.as_ref()?.best
    }
}

/// One case with its problem: [`Problem`]'s methods, with the case already filled in.
pub(crate) trait AnyCase {
    fn label(&self) -> &Label;
    fn model<'a>(&'a self, budget: &'a Budget) -> Result<Model<'a>>;
    fn check_strict(&self, bounds: &mut Bounds) -> Result<()>;
    fn warnings(&self) -> Vec<Error>;
    fn log(&self) -> Option<&str>;
    fn has_constants(&self) -> bool;
    fn lacks_constant(&self, name: &str) -> bool;
    fn show(&self, solution: Solution, style: Style) -> String;
    fn reread(&self, shown: &str) -> Option<Vec<String>>;
    fn phrasebook(&self, budget: &Budget) -> Result<Phrasebook>;
    fn witness(&self, solution: Solution) -> Value;
    fn verify(&self, claim: &Claim) -> Result<()>;
    fn question(&self) -> Option<String>;
    fn write_verdict(&self, verdict: Verdict, out: &mut String);
    fn verdict_json(&self, verdict: Verdict) -> Value;
    fn write_look(&self, look: Look, out: &mut String);
    fn candidate_grid(&self, looks: &[Look]) -> Option<String>;
    fn picture(&self, solution: Option<Solution>) -> Vec<Figure>;
    fn draw(&self, solution: Option<Solution>) -> Vec<Figure>;
    fn derive(&self, generator: &mut Generator) -> Result<Draft>;
}

pub(crate) struct Typed<P>(pub PhantomData<P>);

impl<P: Problem> Plugin for Typed<P> {
    fn name(&self) -> &'static str {
        P::NAME
    }

    fn about(&self) -> &'static str {
        P::ABOUT
    }

    fn example(&self) -> &'static str {
        P::EXAMPLE
    }

    fn framing(&self) -> Framing {
        P::FRAMING
    }

    fn extensions(&self) -> Vec<&'static str> {
        P::EXTENSION.iter().chain(P::OTHER_EXTENSIONS).copied().collect()
    }

    fn is_spaced(&self) -> bool {
        P::SPACED
    }

    fn minizinc_library(&self) -> Option<Library> {
        P::MINIZINC_LIBRARY
    }

    fn load(&self, source: &SpecText) -> Result<(Header, Box<dyn Loaded>)> {
        let Document { rules, cases, input, ask, expect, .. } = source.parse()?;
        let header = Header { listed: cases.as_ref().map(Vec::len), input, ask, expect };
        Ok((header, Box::new(Instance { problem: P::new(rules)?, listed: cases.unwrap_or_default() })))
    }

    fn generate(&self, generator: &mut Generator) -> Result<Vec<Draft>> {
        // Cases are generated under the default rules, which some problems do not have.
        let no_default = |_| Error::new(format_args!("`{}` has no generator", P::NAME));
        P::new(P::Rules::default()).map_err(no_default)?.generate(generator)
    }
}

struct Instance<P: Problem> {
    problem: P,
    listed: Vec<Entry<P::Case>>,
}

impl<P: Problem> Loaded for Instance<P> {
    fn define(&mut self, name: &str, expression: &str, has_listed_cases: bool) -> Result<()> {
        self.problem.define(name, expression)?;
        let mut known = BTreeSet::new();
        for entry in &self.listed {
            let Some(constants) = self.problem.inspect().constants(&entry.case) else { return Ok(()) };
            known.extend(constants);
        }
        if !has_listed_cases || self.listed.is_empty() || known.contains(name) {
            return Ok(());
        }
        Err(Error::new("the spec has no such constant").suggest(name, known))
    }

    fn warnings(&self, budget: &Budget) -> Result<Vec<Error>> {
        self.problem.warnings(&self.listed.iter().map(|entry| &entry.case).collect::<Vec<_>>(), budget)
    }

    fn logs(&mut self) -> Option<&mut Logs> {
        self.problem.logs()
    }

    fn named_logs(&self) -> Vec<&str> {
        self.listed.iter().filter_map(|entry| self.problem.inspect().log_of(&entry.case)).collect()
    }

    fn tables(&self) -> Option<&Tables> {
        self.problem.inspect().tables().filter(|tables| !tables.is_empty())
    }

    fn list_blank_case(&mut self) -> bool {
        ron::from_str("()").map(|case| self.listed.push(case)).is_ok()
    }

    fn derive(&self, generator: &mut Generator) -> Result<Draft> {
        self.problem.puzzles().derive(None, generator)
    }

    fn batch(&self) -> Box<dyn Batch + '_> {
        Box::new(TypedBatch { instance: self, cases: Vec::new() })
    }
}

struct TypedBatch<'a, P: Problem> {
    instance: &'a Instance<P>,
    cases: Vec<BoundCase<'a, P>>,
}

impl<P: Problem> Batch for TypedBatch<'_, P> {
    fn len(&self) -> usize {
        self.cases.len()
    }

    fn get(&self, index: usize) -> &dyn AnyCase {
        &self.cases[index]
    }

    fn truncate(&mut self, length: usize) {
        self.cases.truncate(length);
    }

    fn push_listed(&mut self, number: u64) -> bool {
        let Some(Entry { common, case }) = self.instance.listed.get(number as usize - 1) else {
            return false;
        };
        let label = Label { number, common: Some(Box::new(common.clone())), native: None, spent: None };
        self.cases.push(BoundCase { problem: &self.instance.problem, case: Held::Listed(case), label });
        true
    }

    fn read(&mut self, input: &mut Input, number: u64, place: &NativePlace) -> Result<bool> {
        let problem = &self.instance.problem;
        let Some(case) = problem.read(input)? else { return Ok(false) };
        let common = input.take_name().map(|name| Box::new(Common { name: Some(name), ..Common::default() }));
        self.cases.push(BoundCase {
            problem,
            case: Held::Read(case),
            label: Label {
                number,
                common,
                native: Some(*place),
                spent: input.surroundings.spent.take().map(Box::new),
            },
        });
        Ok(true)
    }
}

enum Held<'a, C> {
    Listed(&'a C),
    Read(C),
}

struct BoundCase<'a, P: Problem> {
    problem: &'a P,
    case: Held<'a, P::Case>,
    label: Label,
}

impl<P: Problem> BoundCase<'_, P> {
    fn case(&self) -> &P::Case {
        match &self.case {
            Held::Listed(case) => case,
            Held::Read(case) => case,
        }
    }
}

impl<P: Problem> AnyCase for BoundCase<'_, P> {
    fn label(&self) -> &Label {
        &self.label
    }

    fn model<'a>(&'a self, budget: &'a Budget) -> Result<Model<'a>> {
        self.problem.model(self.case(), budget)
    }

    fn check_strict(&self, bounds: &mut Bounds) -> Result<()> {
        self.problem.check_strict(self.case(), bounds)
    }

    fn log(&self) -> Option<&str> {
        self.problem.inspect().log_of(self.case())
    }

    fn has_constants(&self) -> bool {
        self.problem.inspect().constants(self.case()).is_some()
    }

    fn lacks_constant(&self, name: &str) -> bool {
        self.problem.inspect().constants(self.case()).is_some_and(|known| !known.contains(&name))
    }

    fn warnings(&self) -> Vec<Error> {
        self.problem.inspect().case_warnings(self.case())
    }

    fn show(&self, solution: Solution, style: Style) -> String {
        self.problem.show(self.case(), solution, style)
    }

    fn phrasebook(&self, budget: &Budget) -> Result<Phrasebook> {
        self.problem.puzzles().phrasebook(self.case(), budget)
    }

    fn reread(&self, shown: &str) -> Option<Vec<String>> {
        self.problem.puzzles().reread(self.case(), shown)
    }

    fn witness(&self, solution: Solution) -> Value {
        self.problem.witness(self.case(), solution)
    }

    fn verify(&self, claim: &Claim) -> Result<()> {
        self.problem.verify(self.case(), claim)
    }

    fn question(&self) -> Option<String> {
        self.problem.inspect().question(self.case())
    }

    fn write_verdict(&self, verdict: Verdict, out: &mut String) {
        self.problem.write_verdict(self.case(), verdict, out);
    }

    fn verdict_json(&self, verdict: Verdict) -> Value {
        self.problem.verdict_json(self.case(), verdict)
    }

    fn write_look(&self, look: Look, out: &mut String) {
        self.problem.write_look(self.case(), look, out);
    }

    fn candidate_grid(&self, looks: &[Look]) -> Option<String> {
        self.problem.puzzles().candidate_grid(self.case(), looks)
    }

    fn picture(&self, solution: Option<Solution>) -> Vec<Figure> {
        self.problem.picture(self.case(), solution)
    }

    fn derive(&self, generator: &mut Generator) -> Result<Draft> {
        self.problem.puzzles().derive(Some(self.case()), generator)
    }

    fn draw(&self, solution: Option<Solution>) -> Vec<Figure> {
        self.problem.draw(self.case(), solution)
    }
}
