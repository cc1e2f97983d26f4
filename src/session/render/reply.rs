//! Answers as typed values.

use serde_json::Value;

use crate::answer::Cost;
use crate::answer::chances::{History, Posterior};
use crate::answer::fitted::Fitted;
use crate::answer::outcome::Run;
use crate::base::error::Error;

/// How a case ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// It has a solution.
    Solved,
    /// It is proved to have none.
    Impossible,
    /// A limit was reached first.
    Unknown,
    /// The case is bad.
    Error,
}

impl Status {
    /// As JSON has it, such as `solved`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Solved => "solved",
            Self::Impossible => "impossible",
            Self::Unknown => "unknown",
            Self::Error => "error",
        }
    }
}

/// The answer to one case.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Answer {
    /// The case's number, from 1.
    pub case: u64,
    /// The case's name, if it has one.
    pub name: Option<String>,
    /// How it ended.
    pub status: Status,
    /// What the question comes to. An impossible case has it where one exists, such as a count of 0.
    /// An unknown one has none, but see [`so_far`](Self::so_far).
    pub reply: Option<Reply>,
    /// A solution, if [`Options::witness`](crate::Options::witness) asked for one.
    pub witness: Option<Witness>,
    /// What had been found when a limit stopped the case: a solution, a part of a list, or the first ranks.
    pub so_far: Option<Reply>,
    /// The best solution so far, if a limit has stopped `Minimize` or `Maximize`.
    pub best: Option<Costed>,
    /// In that case too, a cost that no solution can beat.
    pub bound: Option<i64>,
    /// The same with its decimal places and its priorities.
    pub exact_bound: Option<Cost>,
    /// What `engine solve` prints for it.
    pub text: String,
    /// What `engine solve --format json` prints for it.
    pub json: Value,
    /// The same as text, which is far smaller, under [`Options::lean`](crate::Options::lean).
    pub line: String,
    /// Under that option too: any solution that was at hand, in the form that [`Spec::draw`](crate::Spec::draw) takes.
    pub handle: Option<String>,
    /// Why the status is `Unknown` or `Error`.
    pub error: Option<Error>,
    /// What `engine solve` would remark on standard error.
    pub warnings: Vec<Error>,
}

/// The answer to a question.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Reply {
    /// The problem's own question, in the form that its plugin gives.
    Verdict(Value),
    /// For each look or variable, what is possible.
    Candidates(Vec<Candidates>),
    /// The number of solutions, in decimal.
    Count(String),
    /// The best cost.
    #[non_exhaustive]
    Best {
        /// The least for `Minimize`, the greatest for `Maximize`, as [`Cost::units`] has it.
        cost: i64,
        /// The same with its decimal places and its priorities.
        exact: Cost,
        /// The best solutions in order, if [`Options::best`](crate::Options::best) or the case asked for them.
        ranked: Vec<Costed>,
    },
    /// Solutions drawn at random.
    Samples(Vec<Witness>),
    /// Distinct solutions.
    #[non_exhaustive]
    List {
        /// As many as were asked for, unless there are fewer.
        listed: Vec<Witness>,
        /// Whether there is no other.
        complete: bool,
    },
    /// How likely each state is at each look.
    Probabilities(Posterior),
    /// The likeliest run or, if they were asked for, the likeliest ones in order.
    Likeliest(Vec<History>),
    /// The constants under which the log is likeliest.
    Fit(Fitted),
}

/// The states of one look, or the values of one variable, that lie on some solution.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidates {
    /// What users call the look or the variable.
    pub name: String,
    /// How many there are.
    pub count: usize,
    /// All of them.
    pub states: Vec<String>,
    /// For each of those, its share of the solutions, if [`Options::shares`](crate::Options::shares) asked for that.
    pub shares: Option<Vec<f64>>,
}

/// One solution.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Witness {
    /// As [`Solution::values`](crate::Solution::values) has them.
    pub values: Vec<i64>,
    /// The moves and states, if it is a run of a space.
    pub run: Option<Run>,
    /// As `engine solve` prints it.
    pub text: String,
    /// As `engine verify` reads it.
    pub json: Value,
}

/// A solution's cost.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Costed {
    /// The cost, as [`Cost::units`] has it.
    pub cost: i64,
    /// The same with its decimal places and its priorities.
    pub exact: Cost,
    /// The solution, if it was asked for.
    pub witness: Option<Witness>,
}

/// A page, a picture or a new spec.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Document {
    /// The content of its file.
    pub text: String,
    /// The limit that left its solution unproved, or its cases fewer than were asked for.
    pub limit: Option<Error>,
    /// What the command line would remark on standard error.
    pub warnings: Vec<Error>,
}
