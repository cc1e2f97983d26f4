//! What every engine part offers to the commands, and the [`Model`] that hides which part it is.

use num_bigint::BigUint;

use crate::ask::Ask;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::event::{Context, Names};
use crate::explanation::Explanation;
use crate::report::Figure;
use crate::set::StateSet;

/// One case, stated in one of the engine's parts and ready for questions.
///
/// | constructor | for | answers |
/// |---|---|---|
/// | [`Model::network`] | variables under crossing constraints | none, one or many; `Candidates`, `Count`, `Sample`, `List` |
/// | [`Model::chain`] | numbered states seen through looks | `Candidates`, `Count`, `Sample` |
/// | [`Model::space`] | states found by making moves | `Candidates`, `Count`, `Minimize`, `Maximize`, `Sample` |
/// | [`Model::rotation`] | a cyclic sequence with counts | one solution, or the rules in conflict |
/// | [`Model::crossing`] | two monotone paths over a grid | whether they exist |
/// | [`Model::jumps`] | offset arithmetic on cycles | the values computed |
pub struct Model<'a>(pub(crate) Box<dyn Solver + 'a>);

impl std::fmt::Debug for Model<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Model").field("questions", &self.0.questions()).finish_non_exhaustive()
    }
}

pub(crate) trait Solver: Names {
    /// The names of the questions it answers. The first is what `Ask::Solve` means.
    fn questions(&self) -> &'static [&'static str];

    /// Refuses a question that this particular case cannot answer.
    fn check(&self, _ask: Ask) -> Result<()> {
        Ok(())
    }

    fn solve(&mut self, ask: Ask, cx: &mut Context) -> Result<Outcome>;

    /// Refuses an outcome that lacks the witness for which the user has asked.
    fn check_witness(&self, _outcome: &Outcome) -> Result<()> {
        Ok(())
    }

    /// Why the pinned state, or the whole case, is or is not possible. `ask` is the case's question.
    fn explain(&mut self, ask: Ask, pin: Option<Pin>, budget: &Budget) -> Result<Explanation>;

    fn plain(&self) -> Option<&dyn Plain> {
        None
    }

    /// Whether the answer to its own question spells out a solution, which `verify` can check.
    fn answer_is_witness(&self) -> bool {
        false
    }

    /// A drawing that needs no help from the plugin.
    fn draw(&mut self, _solution: Option<&Assignment>, _budget: &Budget) -> Result<Option<Figure>> {
        Ok(None)
    }
}

/// A model's constraints read literally, without any pass or search, for checking solutions.
pub(crate) trait Plain {
    /// The looks or constraints, as `because` cites them.
    fn constraints(&self) -> Vec<serde_json::Value>;

    /// What the last of these values breaks, given the earlier ones, among the constraints kept.
    fn broken(&self, kept: &[bool], values: &[i64], budget: &Budget) -> Result<Option<String>>;
}

/// A state, by name, that is held fixed at a step.
#[derive(Clone, Copy)]
pub(crate) struct Pin<'a> {
    pub step: usize,
    pub state: &'a str,
}

impl Pin<'_> {
    pub fn check_step(self, names: &dyn Names) -> Result<()> {
        if self.step < names.steps() {
            return Ok(());
        }
        Err(Error::new(format_args!("there is no step {}", self.step + 1))
            .help(format_args!("this case has steps 1 to {}", names.steps())))
    }

    /// The step and the state as numbers.
    pub fn resolve(self, names: &dyn Names) -> Result<(usize, usize)> {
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

/// One solution.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Assignment {
    pub values: Vec<i64>,
    pub run: Option<Box<Run>>,
}

/// A solution of a state space, already in the problem's words.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub(crate) struct Run {
    pub moves: Vec<String>,
    pub states: Vec<String>,
    pub gaps: Vec<u64>,
}

impl Assignment {
    #[inline]
    pub fn new(values: Vec<i64>) -> Self {
        Self { values, run: None }
    }

    pub fn of(states: impl IntoIterator<Item = usize>) -> Self {
        Self::new(states.into_iter().map(|state| state as i64).collect())
    }
}

/// The answer to a problem's own question.
#[derive(Debug)]
pub(crate) enum Finding {
    /// No solution, perhaps with the reason in words.
    None(Option<String>),
    /// At least one solution, which is given only where it was wanted.
    Some(Option<Assignment>),
    One(Assignment),
    Many(Assignment, Assignment),
}

impl Finding {
    #[inline]
    pub fn first(&self) -> Option<&Assignment> {
        match self {
            Self::None(_) => None,
            Self::Some(first) => first.as_ref(),
            Self::One(first) | Self::Many(first, _) => Some(first),
        }
    }
}

#[derive(Debug)]
pub(crate) enum Outcome {
    Own(Finding),
    Candidates {
        looks: Vec<StateSet>,
        shares: Vec<Vec<f64>>,
        witness: Option<Assignment>,
    },
    /// A count modulo some number can be 0 although there are solutions.
    Count {
        count: BigUint,
        possible: bool,
    },
    Best {
        cost: Option<i64>,
        witness: Option<Assignment>,
    },
    Samples(Vec<Assignment>),
    List {
        solutions: Vec<Assignment>,
        complete: bool,
    },
}

impl Outcome {
    pub fn count(count: BigUint) -> Self {
        Self::Count { possible: count != BigUint::ZERO, count }
    }

    #[inline]
    pub fn is_possible(&self) -> bool {
        match self {
            Self::Own(finding) => !matches!(finding, Finding::None(_)),
            Self::Candidates { looks, .. } => looks.first().is_none_or(|look| !look.is_empty()),
            Self::Count { possible, .. } => *possible,
            Self::Best { cost, .. } => cost.is_some(),
            Self::Samples(solutions) | Self::List { solutions, .. } => !solutions.is_empty(),
        }
    }

    pub fn witness(&self) -> Option<&Assignment> {
        match self {
            Self::Own(finding) => finding.first(),
            Self::Candidates { witness, .. } | Self::Best { witness, .. } => witness.as_ref(),
            Self::Count { .. } | Self::Samples(_) | Self::List { .. } => None,
        }
    }
}
