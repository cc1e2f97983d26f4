//! The answers to `Probabilities` and `Likeliest`.

use std::ops::Range;

use super::assignment::Assignment;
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
    /// The median of the looks' surprises.
    pub(crate) usual_surprise: f64,
    pub(crate) rows: Vec<PosteriorRow>,
    pub(crate) listed: Vec<(u32, f64)>,
    pub(crate) names: StateNames,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PosteriorRow {
    pub listed: Range<usize>,
    /// How many states are possible, and the probability of those that are not listed.
    pub count: u32,
    pub omitted: f64,
    /// `None` if the look saw nothing.
    pub surprise: Option<f64>,
}

impl Posterior {
    /// The number of looks.
    pub fn looks(&self) -> usize {
        self.rows.len()
    }

    /// The states that some look lists, in the order of their values.
    pub fn states(&self) -> &[String] {
        &self.names.0
    }

    /// The possible states at a look, with their probabilities. A large answer leaves out those below 10⁻¹⁰.
    pub fn at(&self, look: usize) -> impl Iterator<Item = (&str, f64)> {
        self.listed_at(look).iter().map(|&(state, probability)| (self.names.get(state), probability))
    }

    pub(crate) fn listed_at(&self, look: usize) -> &[(u32, f64)] {
        self.rows.get(look).map_or(&[], |row| &self.listed[row.listed.clone()])
    }

    /// The surprise above which a look is worth telling of. Among many looks, some fit rather badly by chance.
    fn alarming_surprise(&self) -> f64 {
        self.usual_surprise + 1.0 + (self.looks() as f64).log10()
    }

    /// Every look with such a surprise. They may be more than `suspects` lists.
    pub(crate) fn alarming_looks(&self) -> Vec<usize> {
        let least = Some(self.alarming_surprise());
        (0..self.looks()).filter(|&look| self.rows[look].surprise > least).collect()
    }

    /// The suspects whose surprise is alarming.
    pub(crate) fn outstanding(&self) -> impl Iterator<Item = &Suspect> {
        self.suspects.iter().filter(|it| it.surprise > self.alarming_surprise())
    }

    /// The likeliest state at a look, and its probability. Of equals, it is the first.
    pub(crate) fn likeliest_at(&self, look: usize) -> (u32, f64) {
        self.listed_at(look).iter().fold((0, -1.0), |best, &it| if it.1 > best.1 { it } else { best })
    }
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
