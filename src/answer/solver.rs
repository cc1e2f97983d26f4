//! What every engine part offers to the commands, and the [`Model`] that hides which part it is.

use std::collections::BTreeMap;

use super::ask::Ask;
use super::chances::Follow;
use super::cost::CostForm;
use super::event::Context;
use super::explanation::Explanation;
use super::logbook::Logbook;
use super::names::Names;
use super::outcome::{Assignment, Mended, Outcome, Shares};
use super::phrasebook::Phrasebook;
use super::start::StartValues;
use super::tactics::Statistics;
use super::walkthrough::{Course, Request};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::set::StateSet;
use crate::base::text::counted;

/// One case, stated in one of the engine's parts and ready for questions.
///
/// | constructor | for | answers |
/// |---|---|---|
/// | [`Model::network`] | variables under crossing constraints | none, one or many; `Candidates`, `Count`, `Sample`, `List` |
/// | [`Model::chain`] | numbered states seen through looks | `Candidates`, `Count`, `Sample`, `Probabilities`, `Likeliest` |
/// | [`Model::space`] | states found by making moves | `Candidates`, `Count`, `Minimize`, `Maximize`, `Sample`, `Probabilities`, `Likeliest` |
/// | [`Model::rotation`] | a cyclic sequence with counts | one solution, or the rules in conflict |
/// | [`Model::crossing`] | two monotone paths over a grid | whether they exist |
/// | [`Model::jumps`] | offset arithmetic on cycles | the values computed |
pub struct Model<'a>(pub(crate) Box<dyn Solver + 'a>);

impl std::fmt::Debug for Model<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model").field("questions", &self.0.questions()).finish_non_exhaustive()
    }
}

pub(crate) type OnSolution<'a> = &'a mut dyn FnMut(Assignment, &Statistics) -> Result<bool>;

pub(crate) trait Solver: Names {
    /// The names of the questions it answers. The first is what `Ask::Solve` means.
    fn questions(&self) -> &'static [&'static str];

    /// What `Ask::Solve` stands for in this particular case.
    fn own_question(&self) -> Ask {
        Ask::Solve
    }

    /// What one of its solutions is called.
    fn noun(&self) -> &str {
        "solution"
    }

    /// What its states are called, in the plural.
    fn plural(&self) -> &str {
        "states"
    }

    /// A count's digits, with what they count.
    fn count_in_words(&self, count: &str) -> String {
        counted(count, self.noun())
    }

    /// Refuses a question that this particular case cannot answer.
    fn check(&self, _ask: Ask) -> Result<()> {
        Ok(())
    }

    /// Begins to solve, for the faults that only show then. It spends about this much work on each of its trials.
    fn rehearse(&mut self, _ask: Ask, _work: u64, _budget: &Budget) -> Rehearsal {
        Rehearsal::default()
    }

    /// Whether a [`Strategy`](super::tactics::Strategy) has a say in its best solution.
    fn follows_strategy(&self) -> bool {
        false
    }

    /// Hears which way it is to optimise, and the question that its spec was `written` for.
    fn expect_objective(&mut self, _asked: Ask, _written: Ask) -> Result<()> {
        Ok(())
    }

    fn cost_form(&self) -> CostForm {
        CostForm::default()
    }

    /// For each step, the value that it should keep, if the fewest changes are asked for.
    fn kept(&self) -> &[Option<i64>] {
        &[]
    }

    /// Has a search over variables start from these values, and perhaps change the fewest of them.
    fn start_from(&mut self, _start: StartValues, _fewest_changes: bool, _budget: &Budget) -> Result<()> {
        Ok(())
    }

    /// Drops the fewest constraints, of these families if any are named, so that there is a solution.
    fn repair(&self, _only: &[String], _cx: &Context) -> Result<Mended> {
        Err(Error::new("only variables and constraints can be repaired")
            .help("`engine why` names what to distrust"))
    }

    /// What is doubtful about the case as it was read.
    fn doubts(&self) -> Vec<Error> {
        Vec::new()
    }

    /// Whether some solutions are likelier than others.
    fn has_chances(&self) -> bool {
        false
    }

    fn solve(&mut self, ask: Ask, cx: &mut Context) -> Result<Outcome>;

    /// Shows `found` each solution as it comes, for as long as that returns true: ever better ones for
    /// `Minimize` and `Maximize`, one for `Satisfy`, and otherwise all. Tells whether there is no further one.
    fn stream(
        &self,
        _ask: Ask,
        _cx: &Context,
        _statistics: &mut Statistics,
        _found: OnSolution,
    ) -> Result<bool> {
        Err(Error::new("only variables and constraints are solved step by step"))
    }

    /// The shares of the candidates that `solve` has just found. `None` if it cannot count solutions.
    fn shares(&mut self, _candidates: &[StateSet], _budget: &Budget) -> Result<Option<Shares>> {
        Ok(None)
    }

    /// In an impossible case, the step at which nothing is left when the steps are taken in order.
    fn first_break(&mut self, _budget: &Budget) -> Result<Option<usize>> {
        Ok(None)
    }

    /// Refuses an outcome that lacks the witness for which the user has asked.
    fn check_witness(&self, _outcome: &Outcome) -> Result<()> {
        Ok(())
    }

    /// Why the pinned state, or the whole case, is or is not possible. `ask` is the case's question.
    fn explain(&mut self, ask: Ask, pin: Option<Pin>, budget: &Budget) -> Result<Explanation>;

    /// Solves the case step by step. `entries` are a player's: each a variable's number and a value.
    fn course(
        &self,
        _request: (&Request, &Phrasebook),
        _entries: &[(usize, i64)],
        _budget: &Budget,
    ) -> Result<Course> {
        Err(Error::new("only variables and constraints are explained step by step")
            .help("`engine why` and `engine solve -v` explain this problem"))
    }

    fn predicates(&self) -> Option<&dyn Predicates> {
        None
    }

    /// Checks a witness of a model that has no [`predicates`](Self::predicates).
    fn replay(&mut self, _told: &ClaimedRun, _budget: &Budget) -> Result<()> {
        Err(Error::new("this problem has no checker of witnesses").help("its plugin needs `Problem::verify`"))
    }

    /// Whether the answer to its own question spells out a solution, which `verify` can check.
    fn answer_is_witness(&self) -> bool {
        false
    }

    /// Whether its solutions are runs of moves, of which a witness of `Candidates` has only the states at the looks.
    fn has_moves(&self) -> bool {
        false
    }

    /// Some solution of a case that is known to have one, for a question whose answer shows none.
    fn example(&mut self, budget: &Budget) -> Result<Option<Assignment>> {
        let ask = if self.questions().contains(&"Satisfy") { Ask::Satisfy } else { Ask::Solve };
        self.any_solution(ask, budget)
    }

    fn any_solution(&mut self, ask: Ask, budget: &Budget) -> Result<Option<Assignment>> {
        let outcome = self.solve(ask, &mut Context { witness: true, ..Context::quiet(budget) })?;
        match outcome.some_solution() {
            Some(solution) => Ok(Some(solution.clone())),
            None => outcome.finished().map(|_| None),
        }
    }

    fn analysis(&self) -> Option<&dyn LogAnalysis> {
        None
    }

    fn logbook(&self) -> Logbook {
        Logbook::default()
    }

    /// `None` if there is no such graph, or it is too large to draw.
    fn state_graph(&mut self, _budget: &Budget) -> Result<Option<StateGraph>> {
        Ok(None)
    }
}

/// What can be done with a log where the chances are known as formulas.
pub(crate) trait LogAnalysis {
    /// Refuses a question that suits neither it nor the model's own passes.
    fn check(&self, ask: Ask) -> Result<()>;

    /// Whether the model's own passes can take the case, and so tell of runs and of reasons.
    fn is_plain(&self) -> bool;

    /// `None` leaves the question to those.
    fn answer(&self, ask: Ask, cx: &Context) -> Result<Option<Outcome>>;

    /// In an impossible case, a look at which nothing is left.
    fn first_break(&self, budget: &Budget) -> Result<Option<usize>>;

    fn sequence(&self, look: usize) -> Option<&str>;

    /// For a log of this name. It forecasts so many moves at each row.
    fn follower(&self, name: &str, ahead: u64, budget: &Budget) -> Result<Box<dyn Follow>>;
}

/// A model's constraints read literally, without any pass or search, for checking solutions.
pub(crate) trait Predicates {
    /// The looks or constraints, as `because` cites them.
    fn constraints(&self) -> Vec<serde_json::Value>;

    /// What the last of these values breaks, given the earlier ones, among the constraints kept.
    fn broken(&self, kept: &[bool], values: &[i64], budget: &Budget) -> Result<Option<String>>;

    /// Steps whose values make no difference to the constraints kept.
    fn unread(&self, _kept: &[bool]) -> Vec<usize> {
        Vec::new()
    }

    /// The cost of a solution, if the model knows one.
    fn cost(&self, _values: &[i64]) -> Option<i128> {
        None
    }
}

/// What an answer says of one of a space's runs or, without moves, of the states at its looks.
pub(crate) struct ClaimedRun {
    pub states: Vec<String>,
    pub moves_and_gaps: Option<(Vec<String>, Vec<u64>)>,
    /// The number of moves before each look.
    pub looks: Option<Vec<u64>>,
    pub cost: Option<i64>,
    /// The logarithm of its probability, and the state at each look.
    pub likeliest: Option<(f64, Vec<Option<String>>)>,
}

/// A state, by name, that is held fixed at a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pin<'a> {
    /// The look or the variable, from 0.
    pub step: usize,
    /// The state or the value, as answers print it.
    pub state: &'a str,
}

impl Pin<'_> {
    pub(crate) fn check_step(self, names: &dyn Names) -> Result<()> {
        if self.step < names.steps() {
            return Ok(());
        }
        Err(Error::new(format_args!("there is no step {}", self.step as u128 + 1))
            .help(format_args!("this case has steps 1 to {}", names.steps())))
    }

    /// The step and the state as numbers.
    pub(crate) fn resolve(self, names: &dyn Names) -> Result<(usize, usize)> {
        self.check_step(names)?;
        let state = names.state(self.step, self.state).ok_or_else(|| {
            let name = |state| names.name(self.step, state);
            let error =
                Error::new(format_args!("`{}` is no state of {}", self.state, names.step_name(self.step)));
            match names.states(self.step) {
                0 => error,
                states => error.help(format_args!("states go from `{}` to `{}`", name(0), name(states - 1))),
            }
        })?;
        Ok((self.step, state))
    }
}

/// All of a small model's states and moves, for a report to draw.
#[derive(Default)]
pub(crate) struct StateGraph {
    /// Nearest first.
    pub names: Vec<String>,
    /// For each state, the fewest moves from a start.
    pub depths: Vec<usize>,
    /// For each pair of states, one of the moves between them, and how many there are.
    pub arrows: BTreeMap<(usize, usize), (String, usize)>,
}

/// What the first moments of solving a case have shown.
#[derive(Default)]
pub(crate) struct Rehearsal {
    /// The faults for which the case is refused.
    pub errors: Vec<Error>,
    /// What is legal but probably a mistake.
    pub warnings: Vec<Error>,
}
