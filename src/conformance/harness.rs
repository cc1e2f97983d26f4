//! Setting up a plugin's test.

use std::cell::Cell;

use std::fmt::Debug;

use crate::base::random::Random;
use crate::plugin::{Problem, Solution};

type Maker<'a, C> = Box<dyn Fn(&mut Random) -> C + 'a>;
type OfValues<'a, C, T> = Box<dyn Fn(&C, &[i64]) -> T + 'a>;
type Reader<'a, C> = Box<dyn Fn(&C, Solution) -> Vec<i64> + 'a>;
type PerCase<'a, C, T> = Box<dyn Fn(&C) -> T + 'a>;

/// Tests a plugin on random small cases against a plain predicate.
///
/// For each case it enumerates every assignment, keeps those that the predicate accepts, and holds
/// the plugin's verdict, candidates, count, list, samples, shares, best costs, ranks, witnesses, checker, reasons and
/// trace to them. Each question is asked with and without a trace and a witness, since either may turn
/// a fast path off. It suits any model whose solutions are one value for each of a fixed number of steps.
///
/// ```
/// use engine::{Budget, Conformance, Gap, Model, Problem, Result, StateSet, Timeline, Transition};
///
/// /// A dial of six positions, turned by one or two between looks that see only odd or even.
/// struct Dial(Transition);
/// struct Turns<'a>(&'a Dial, &'a [usize]);
///
/// impl Timeline for Turns<'_> {
///     fn transition(&self) -> &Transition { &self.0.0 }
///     fn looks(&self) -> usize { self.1.len() }
///     fn observe(&self, look: usize, states: &mut StateSet) { states.retain(|at| at % 2 == self.1[look]) }
///     fn gap(&self, _: usize) -> Gap { Gap::new(1, 2).unwrap() }
///     fn name(&self, at: usize) -> String { at.to_string() }
/// }
///
/// impl Problem for Dial {
///     const NAME: &str = "dial";
///     const ABOUT: &str = "a dial, seen as odd or even";
///     const EXAMPLE: &str = r#"(problem: "dial", cases: [[0, 1, 1]])"#;
///     type Rules = ();
///     type Case = Vec<usize>;
///
///     fn new((): ()) -> Result<Self> { Ok(Self(Transition::ring(6))) }
///     fn model<'a>(&'a self, seen: &'a Vec<usize>, _: &Budget) -> Result<Model<'a>> {
///         Ok(Model::chain(Turns(self, seen)))
///     }
/// }
///
/// Conformance::new(
///     Dial::new(())?,
///     |random| (0..1 + random.below(3)).map(|_| random.below(2)).collect(),
///     |seen, at| {
///         at.iter().zip(seen).all(|(&at, &parity)| at as usize % 2 == parity)
///             && at.windows(2).all(|pair| matches!((pair[1] + 6 - pair[0]) % 6, 1 | 2))
///     },
/// )
/// .run();
/// # Ok::<(), engine::Error>(())
/// ```
pub struct Conformance<'a, P: Problem> {
    pub(super) problem: P,
    pub(super) generate: Maker<'a, P::Case>,
    pub(super) is_solution: OfValues<'a, P::Case, bool>,
    pub(super) viable: Option<OfValues<'a, P::Case, bool>>,
    pub(super) domains: Option<PerCase<'a, P::Case, Vec<usize>>>,
    pub(super) cost: Option<OfValues<'a, P::Case, i64>>,
    pub(super) read_run: Option<Reader<'a, P::Case>>,
    pub(super) cases: u64,
    pub(super) seed: u64,
    /// Whether enumeration has confirmed some reason, if any has been given.
    pub(super) reasons: Cell<Option<bool>>,
}

impl<P: Problem> Conformance<'_, P> {
    pub(super) fn is_viable(&self, case: &P::Case, values: &[i64]) -> bool {
        self.viable.as_ref().is_none_or(|viable| viable(case, values))
    }
}

impl<'a, P: Problem<Case: Debug>> Conformance<'a, P> {
    /// `generate` makes a small case from its choices alone; smaller choices should make simpler
    /// cases. `is_solution` judges complete values, as [`Solution::values`](crate::Solution::values) has them.
    pub fn new(
        problem: P,
        generate: impl Fn(&mut Random) -> P::Case + 'a,
        is_solution: impl Fn(&P::Case, &[i64]) -> bool + 'a,
    ) -> Self {
        let (generate, is_solution) = (Box::new(generate), Box::new(is_solution));
        Self {
            problem,
            generate,
            is_solution,
            viable: None,
            domains: None,
            cost: None,
            read_run: None,
            cases: 100,
            seed: 0,
            reasons: Cell::new(None),
        }
    }

    /// Lets the enumeration skip every assignment whose first values fail this test. Shorter
    /// beginnings have already passed it.
    #[must_use]
    pub fn viable(self, viable: impl Fn(&P::Case, &[i64]) -> bool + 'a) -> Self {
        Self { viable: Some(Box::new(viable)), ..self }
    }

    /// Says how many values each place of a solution can take, for a model such as a crossing
    /// whose solutions are not one state for each step.
    #[must_use]
    pub fn domains(self, sizes: impl Fn(&P::Case) -> Vec<usize> + 'a) -> Self {
        Self { domains: Some(Box::new(sizes)), ..self }
    }

    /// Gives a solution's cost, to which `Minimize` and `Maximize` are held. Without it, their cost
    /// is held only to the plugin's own checker.
    #[must_use]
    pub fn cost(self, cost: impl Fn(&P::Case, &[i64]) -> i64 + 'a) -> Self {
        Self { cost: Some(Box::new(cost)), ..self }
    }

    /// For a [`Space`](crate::Space), whose solutions are runs: `sizes` is as for
    /// [`domains`](Self::domains), and `read` turns a run into such values, one way for each run.
    /// The cases need a timeline, such as a gap of a few moves, so that their runs are few.
    #[must_use]
    pub fn runs(
        self,
        sizes: impl Fn(&P::Case) -> Vec<usize> + 'a,
        read: impl Fn(&P::Case, Solution) -> Vec<i64> + 'a,
    ) -> Self {
        Self { read_run: Some(Box::new(read)), ..self.domains(sizes) }
    }

    /// Sets the number of cases, which is 100 at first.
    #[must_use]
    pub fn cases(self, cases: u64) -> Self {
        Self { cases, ..self }
    }

    /// Sets the seed of the first case, which is 0 at first. Later cases count on from it.
    #[must_use]
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }
}
