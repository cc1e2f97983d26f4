//! What solving a case gives: a full answer, or the incumbent and the bound at a limit.

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::ask::Ask;
pub(crate) use super::assignment::Assignment;
pub use super::assignment::Run;
use super::chances::{History, Posterior};
use super::cost::{Cost, CostForm};
use super::fitted::Fitted;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::set::StateSet;
use crate::base::text::counted;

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

/// For each step and candidate, in the order of their numbers, the share of all solutions that passes through it.
pub(crate) type Shares = Vec<Vec<f64>>;

/// The cost of a solution, with the solution if it was wanted and can be shown.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Scored {
    pub cost: i64,
    /// The costs that come before that one, where there are priorities.
    pub earlier: Vec<i64>,
    pub witness: Option<Assignment>,
}

impl Scored {
    pub fn new(cost: i64, witness: Option<Assignment>) -> Self {
        Self { cost, earlier: Vec::new(), witness }
    }

    pub fn exact(&self, form: &CostForm) -> Cost {
        form.cost(&self.earlier, self.cost)
    }
}

/// The fewest constraints without which there is a solution.
pub(crate) struct Mended {
    /// Their names and the solution. `None` if none was found.
    pub found: Option<(Vec<String>, Assignment)>,
    /// The limit that has left it unproved, and how many must go at least.
    pub stop: Option<(Error, i64)>,
}

/// How far a question had got when a limit stopped it.
#[derive(Debug)]
pub(crate) struct Unfinished {
    pub limit: Error,
    /// The solutions found until then, in the form of an answer. Nothing but its ranks is proved best.
    pub found: Option<Outcome>,
    /// No solution can beat this cost.
    pub bound: Option<i64>,
    /// The same for the costs that come before it.
    pub earlier_bounds: Vec<i64>,
}

/// An optimisation's best solution so far, with all that an answer needs if the search ends there.
#[derive(Serialize, Deserialize)]
pub(crate) struct Incumbent {
    pub best: Scored,
    /// For each cost, the most important first.
    pub bounds: Vec<i64>,
    /// Which of those the search is now raising. None, if it has passed over a cost that is not proved.
    pub rising: Option<usize>,
}

impl Incumbent {
    /// What is known if the search ends now. `risen` is the last that was heard of the rising bound.
    pub fn stopped(mut self, limit: Error, risen: Option<i64>) -> Unfinished {
        if let Some((known, risen)) = self.rising.and_then(|at| self.bounds.get_mut(at)).zip(risen) {
            *known = risen;
        }
        let found = Some(Outcome::Best { optimum: Some(self.best), ranked: Vec::new() });
        Unfinished { limit, found, bound: self.bounds.pop(), earlier_bounds: self.bounds }
    }
}

impl Unfinished {
    pub fn exact_bound(&self, form: &CostForm) -> Option<Cost> {
        self.bound.map(|bound| form.cost(&self.earlier_bounds, bound))
    }

    /// Adds to a limit's message what had been found and proved.
    pub fn tell(limit: Error, found: Option<&Outcome>, bound: Option<&Cost>, form: &CostForm) -> Error {
        let proved = bound.map(|bound| match bound.is_vacuous() {
            true => "no bound is proved".into(),
            false => format!("the bound is {}", bound.in_words()),
        });
        let told = match (found, proved) {
            (Some(Outcome::Best { optimum: Some(best), ranked }), Some(proved)) => {
                let (cost, is_best) = (best.exact(form).in_words(), bound == Some(&best.exact(form)));
                match ranked.len() {
                    _ if !is_best => {
                        format!("the best so far costs {cost}, and {proved}, so it is not proved best")
                    }
                    0 => format!("the best costs {cost}"),
                    ranks => format!("the best costs {cost}, and the ranking ends after {ranks}"),
                }
            }
            (Some(Outcome::List { solutions, .. }), _) => {
                format!("the list has {}, and is not proved complete", counted(solutions.len(), "solution"))
            }
            (Some(Outcome::Samples(solutions)), _) => {
                format!("the answer has only {}", counted(solutions.len(), "sample"))
            }
            (Some(Outcome::Fit(_)), _) => "the constants are the likeliest so far".into(),
            (Some(_), _) => "there is a solution, but it is not proved to be the only one".into(),
            (None, Some(proved)) => format!("no solution was found, and {proved}"),
            (None, None) => return limit,
        };
        limit.suffixed(told)
    }

    /// The bound before anything is proved, if the question has one.
    pub fn vacuous_bound(ask: Ask) -> Option<Cost> {
        match ask {
            Ask::Minimize => Some(CostForm::default().cost(&[], i64::MIN)),
            Ask::Maximize => Some(CostForm::default().cost(&[], i64::MAX)),
            _ => None,
        }
    }
}

#[derive(Debug)]
pub(crate) enum Outcome {
    Own(Finding),
    Candidates {
        looks: Vec<StateSet>,
        witness: Option<Assignment>,
    },
    /// A count modulo some number can be 0 although there are solutions.
    Count {
        count: BigUint,
        possible: bool,
    },
    Best {
        optimum: Option<Scored>,
        /// The best solutions in order, if several were asked for.
        ranked: Vec<Scored>,
    },
    Stopped(Box<Unfinished>),
    Probabilities(Option<Box<Posterior>>),
    /// The likeliest first. They are `ranked` if several were asked for.
    Likeliest {
        histories: Vec<History>,
        ranked: bool,
    },
    Fit(Option<Box<Fitted>>),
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

    /// Turns a stopped outcome into its limit's error, for a caller that has no use for half an answer.
    pub fn finished(self) -> Result<Self> {
        match self {
            Self::Stopped(it) => {
                let (form, bound) = (&CostForm::default(), it.exact_bound(&CostForm::default()));
                Err(Unfinished::tell(it.limit, it.found.as_ref(), bound.as_ref(), form))
            }
            outcome => Ok(outcome),
        }
    }

    /// What is left of a question that an error has ended. Only a limit leaves anything.
    pub fn stopped(limit: Error, found: Self, bound: Option<i64>) -> Result<Self> {
        if !limit.is_limit() {
            return Err(limit);
        }
        let found = found.is_possible().then_some(found);
        Ok(Self::Stopped(Box::new(Unfinished { limit, found, bound, earlier_bounds: Vec::new() })))
    }

    /// Draws `n` samples, or as many as the limits allow.
    pub fn samples(n: u64, budget: &Budget, mut draw: impl FnMut() -> Result<Assignment>) -> Result<Self> {
        let mut samples = Vec::new();
        match (0..n).try_for_each(|_| draw().and_then(|sample| sample.join(&mut samples, budget))) {
            Ok(()) => Ok(Self::Samples(samples)),
            Err(limit) => Self::stopped(limit, Self::Samples(samples), None),
        }
    }

    /// The solutions of a list, of a sample or of a ranking.
    pub fn several(&self) -> Vec<&Assignment> {
        match self {
            Self::Samples(solutions) | Self::List { solutions, .. } => solutions.iter().collect(),
            Self::Best { ranked, .. } => ranked.iter().filter_map(|it| it.witness.as_ref()).collect(),
            _ => Vec::new(),
        }
    }

    /// Keeps only the first of [`several`](Self::several) solutions, and gives the others.
    pub fn split_off(&mut self, most: usize) -> Vec<Assignment> {
        match self {
            Self::Samples(all) | Self::List { solutions: all, .. } => all.split_off(most.min(all.len())),
            Self::Best { ranked, .. } => {
                ranked.drain(most.min(ranked.len())..).filter_map(|it| it.witness).collect()
            }
            _ => Vec::new(),
        }
    }

    /// What a user must know before relying on it.
    #[inline]
    pub fn add_doubts(&self, doubts: &mut Vec<Error>) {
        match self {
            Self::Fit(Some(fitted)) => doubts.extend(fitted.doubts()),
            Self::Probabilities(Some(posterior)) => {
                let unknown = posterior.forecast.iter().flat_map(|it| &it.expected).find(|it| it.1.is_null());
                let doubt = |name| {
                    Error::new(format_args!("`{name}` has no forecast, as its chances do not sum to 1 in every state"))
                        .help("make its chance a whole distribution; of a real, only 0 may have a probability of its own")
                };
                doubts.extend(unknown.map(|it| doubt(it.0).within("readings").in_rules()));
            }
            _ => {}
        }
    }

    /// Whether a solution is known.
    #[inline]
    pub fn is_possible(&self) -> bool {
        match self {
            Self::Own(finding) => !matches!(finding, Finding::None(_)),
            Self::Candidates { looks, .. } => looks.first().is_none_or(|look| !look.is_empty()),
            Self::Count { possible, .. } => *possible,
            Self::Best { optimum, .. } => optimum.is_some(),
            Self::Stopped(unfinished) => unfinished.found.is_some(),
            Self::Probabilities(posterior) => posterior.is_some(),
            Self::Fit(fitted) => fitted.is_some(),
            Self::Likeliest { histories, .. } => !histories.is_empty(),
            Self::Samples(solutions) | Self::List { solutions, .. } => !solutions.is_empty(),
        }
    }

    /// The witness, or the first of several solutions.
    pub fn some_solution(&self) -> Option<&Assignment> {
        match self {
            Self::Samples(solutions) | Self::List { solutions, .. } => solutions.first(),
            Self::Stopped(unfinished) => unfinished.found.as_ref()?.some_solution(),
            other => other.witness(),
        }
    }

    pub fn witness(&self) -> Option<&Assignment> {
        match self {
            Self::Own(finding) => finding.first(),
            Self::Candidates { witness, .. } => witness.as_ref(),
            Self::Best { optimum, .. } => optimum.as_ref()?.witness.as_ref(),
            Self::Stopped(unfinished) => unfinished.found.as_ref()?.witness(),
            Self::Likeliest { histories, .. } => histories.first()?.run.as_ref(),
            Self::Count { .. }
            | Self::Probabilities(_)
            | Self::Fit(_)
            | Self::Samples(_)
            | Self::List { .. } => None,
        }
    }
}
