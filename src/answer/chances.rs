//! The answers to `Probabilities` and `Likeliest`, and to the rows of a log that is followed.

use std::sync::Arc;

use serde::Serialize;
use serde_json::{Map, Value};

use super::assignment::Assignment;
use super::marginals::Marginals;
use super::names::Names;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::StateSet;

/// How likely each state is at each look, given everything seen. Looks count from 0 here.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Posterior {
    /// The natural logarithm of the probability, or the density, of everything seen.
    pub log_likelihood: f64,
    /// The looks that fit the rest worst, worst first.
    pub suspects: Vec<Suspect>,
    /// What is to come after the last look, if that was asked for: move by move, for one sequence after another.
    pub forecast: Vec<Forecast>,
    /// The median of the looks' surprises.
    pub(crate) usual_surprise: f64,
    pub(crate) marginals: Arc<Marginals>,
    pub(crate) names: StateNames,
    /// The looks' sequences and times, for one that outlives its model before its text or its JSON is written.
    pub(crate) labels: [Labels; 2],
}

/// Many short texts.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Labels {
    text: String,
    ends: Vec<usize>,
}

impl Labels {
    pub fn of<'t>(texts: impl Iterator<Item = &'t str>) -> Self {
        let mut labels = Self::default();
        for text in texts {
            labels.text.push_str(text);
            labels.ends.push(labels.text.len());
        }
        labels
    }

    pub fn get(&self, at: usize) -> Option<&str> {
        Some(
            &self.text
                [at.checked_sub(1).map_or(Some(0), |it| self.ends.get(it).copied())?..*self.ends.get(at)?],
        )
    }
}

impl Posterior {
    /// The number of looks.
    pub fn looks(&self) -> usize {
        self.marginals.looks()
    }

    /// The states that some look lists, in the order of their values.
    pub fn states(&self) -> &[String] {
        &self.names.0
    }

    /// The possible states at a look, with their probabilities. A large answer leaves out those below 10⁻¹⁰.
    pub fn at(&self, look: usize) -> impl Iterator<Item = (&str, f64)> {
        self.listed_at(look).map(|(state, probability)| (self.names.get(state), probability))
    }

    /// The same, with each state as its place among the [`states`](Self::states).
    pub(crate) fn listed_at(&self, look: usize) -> impl Iterator<Item = (u32, f64)> {
        self.marginals.at(look)
    }

    /// Shows each look with each state that it lists, as its place among the [`states`](Self::states), and its probability.
    #[inline]
    pub fn for_each(&self, show: impl FnMut(usize, u32, f64)) {
        self.marginals.for_each(show);
    }

    /// The surprise above which a look is worth telling of. Among many looks, some fit rather badly by chance.
    fn alarming_surprise(&self) -> f64 {
        self.usual_surprise + 1.0 + (self.looks() as f64).log10()
    }

    /// Every look with such a surprise. They may be more than `suspects` lists.
    pub(crate) fn alarming_looks(&self) -> Vec<usize> {
        let least = Some(self.alarming_surprise());
        (0..self.looks()).filter(|&look| self.marginals.surprise(look) > least).collect()
    }

    /// The suspects whose surprise is alarming.
    pub(crate) fn outstanding(&self) -> impl Iterator<Item = &Suspect> {
        self.suspects.iter().filter(|it| it.surprise > self.alarming_surprise())
    }

    /// The likeliest state at a look, and its probability. Of equals, it is the first.
    #[inline]
    pub(crate) fn likeliest_at(&self, look: usize) -> (u32, f64) {
        self.listed_at(look).fold((0, -1.0), |best, it| if it.1 > best.1 { it } else { best })
    }
}

impl Names for Posterior {
    fn steps(&self) -> usize {
        self.looks()
    }

    fn states(&self, _: usize) -> usize {
        self.names.0.len()
    }

    fn name(&self, _: usize, state: usize) -> String {
        self.names.0[state].clone()
    }

    fn sequence(&self, step: usize) -> Option<&str> {
        self.labels[0].get(step)
    }

    fn time(&self, step: usize) -> Option<&str> {
        self.labels[1].get(step)
    }
}

/// What is expected some moves after the last look.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Forecast {
    /// Where the log has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sequence: Option<String>,
    /// How many moves on it lies, from 1.
    pub ahead: u64,
    /// Those that are possible.
    pub states: Vec<String>,
    /// For each of those.
    pub probabilities: Vec<f64>,
    /// By reading: a number's mean, and any other's likeliest value. It is null where the chance does not tell.
    pub expected: Map<String, Value>,
    /// For each reading that is a number, the two values between which it lies with a probability of 90%.
    pub band: Map<String, Value>,
    /// For each other reading, the probability of each of its values.
    pub chances: Map<String, Value>,
}

/// What is known as a row of a log arrives.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Filtered {
    /// From 1.
    pub look: u64,
    /// Where the rules name such a column.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sequence: Option<String>,
    /// As the log has it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<String>,
    /// Those that are possible.
    pub states: Vec<String>,
    /// For each of those, given the rows so far.
    pub probabilities: Vec<f64>,
    /// Minus the natural logarithm of the likelihood of the row, given those before it. `None` if it read nothing.
    pub surprise: Option<f64>,
    /// If it was asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forecast: Vec<Forecast>,
}

/// Takes a log as it is being written.
pub(crate) trait Follow: Send {
    /// Takes more of its text, and shows the rows that this completes. With `is_last`, that is all the rest.
    fn feed(
        &mut self,
        text: &str,
        is_last: bool,
        show: &mut dyn FnMut(Filtered),
        budget: &Budget,
    ) -> Result<()>;
}

/// A look that fits the others badly.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Suspect {
    /// From 0.
    pub look: usize,
    /// Minus the natural logarithm of the probability, or the density, of what it saw, given all other looks.
    pub surprise: f64,
    /// The states that only this look rules out were too many to follow, so the surprise may be greater.
    pub is_lower_bound: bool,
    /// The state that the other looks make likeliest there.
    pub state: String,
    /// How likely they make it.
    pub probability: f64,
    /// What it saw, beside what that state would have shown.
    pub contrast: Contrast,
}

/// What a look saw, beside what some state would have shown. Start from `Contrast::default()`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Contrast {
    /// Such as `lamp=lit watts=61.5`.
    pub read: Option<String>,
    /// Such as `lamp=dark watts=5`.
    pub expected: Option<String>,
    /// The look's line in its log.
    pub line: Option<u64>,
}

/// A run that is the likeliest, or among the likeliest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct History {
    /// The natural logarithm of the probability, or the density, of the run together with everything seen.
    pub log_probability: f64,
    pub(crate) states: Vec<u32>,
    pub(crate) names: StateNames,
    pub(crate) run: Option<Assignment>,
}

impl History {
    /// The run's state at each look.
    pub fn states(&self) -> impl Iterator<Item = &str> {
        self.states.iter().map(|&state| self.names.get(state))
    }
}

/// The names of the states that an answer mentions, in the order in which answers list them.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct StateNames(pub Vec<String>);

impl StateNames {
    /// Changes each of a model's numbers for a state into an index of the names.
    pub fn numbering<T>(
        model: &(impl Names + ?Sized),
        items: &mut [T],
        node: impl Fn(&mut T) -> &mut u32,
        budget: &Budget,
    ) -> Result<Self> {
        budget.reserve(model.states(0) * size_of::<u32>())?;
        let used = StateSet::of(model.states(0), items.iter_mut().map(|item| *node(item) as usize));
        let (mut indexes, mut names) = (vec![0; used.universe()], Vec::new());
        for (node, index) in model.listed(&used, usize::MAX).into_iter().zip(0..) {
            indexes[node] = index;
            names.push(model.name(0, node));
            budget.tick(100)?;
        }
        items.iter_mut().map(node).for_each(|node| *node = indexes[*node as usize]);
        Ok(Self(names))
    }

    #[inline]
    pub fn get(&self, index: u32) -> &str {
        &self.0[index as usize]
    }
}
