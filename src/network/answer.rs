//! A network as a model: its names, its answers, and its constraints read literally.

use serde_json::Value;

use super::listing::assignment;
use super::rule::Constraint;
use super::search::{Found, Search, UNLIMITED};
use super::store::Store;
use super::tally::Tally;
use super::totals::Imbalance;
use super::trace::Tracer;
use super::{Network, explain};
use crate::ask::Ask;
use crate::budget::Budget;
use crate::error::Result;
use crate::event::{Context, Names, Order};
use crate::explanation::Explanation;
use crate::random::Random;
use crate::set::StateSet;
use crate::solver::{Assignment, Finding, Outcome, Pin, Plain, Solver};

impl Names for Network {
    fn steps(&self) -> usize {
        self.variables.len()
    }

    fn states(&self, step: usize) -> usize {
        self.variables[step].values.len()
    }

    fn step_name(&self, step: usize) -> String {
        self.variables[step].name.clone()
    }

    fn name(&self, step: usize, state: usize) -> String {
        self.variables[step].values[state].clone()
    }

    fn order(&self) -> Order {
        Order::Arbitrary
    }
}

impl Solver for Network {
    fn questions(&self) -> &'static [&'static str] {
        &["Solve", "Candidates", "Count", "Sample", "List"]
    }

    fn solve(&mut self, ask: Ask, cx: &mut Context) -> Result<Outcome> {
        let (kept, budget) = (vec![true; self.constraints.len()], cx.budget);
        // The trace has a store of its own, so that listening cannot change which solution is found.
        let tracer =
            cx.listening().then(|| Tracer::deduce(Store::new(self, &kept, budget)?, cx)).transpose()?;
        let reason = Imbalance::among(self, &kept).map(|imbalance| imbalance.reason);
        if reason.is_none()
            && let Some(mut search) = Search::new(Store::new(self, &kept, budget)?)?
            && let Found::Solution(first) = search.find(None, UNLIMITED)?
        {
            let outcome = self.answer(ask, &mut search, &first)?;
            match (tracer, &outcome) {
                (None, _) => {}
                (Some(tracer), Outcome::Own(_)) => {
                    tracer.conclude(&first, "the search settles on another value", cx)?
                }
                (Some(tracer), _) => {
                    tracer.conclude(&search.candidates(&first)?, "no solution has it", cx)?
                }
            }
            return Ok(outcome);
        }
        if let Some(tracer) = tracer {
            tracer.conclude(
                &vec![0; self.steps()],
                reason.as_deref().unwrap_or("there is no solution"),
                cx,
            )?;
        }
        Ok(match ask {
            Ask::Candidates => self.candidates(&vec![0; self.steps()], None),
            Ask::Count => Outcome::count(0u8.into()),
            Ask::Sample { .. } => Outcome::Samples(Vec::new()),
            Ask::List { .. } => Outcome::List { solutions: Vec::new(), complete: true },
            _ => Outcome::Own(Finding::None(reason)),
        })
    }

    fn explain(&mut self, _: Ask, pin: Option<Pin>, budget: &Budget) -> Result<Explanation> {
        explain::explain(self, pin.map(|pin| pin.resolve(self)).transpose()?, budget)
    }

    fn plain(&self) -> Option<&dyn Plain> {
        Some(self)
    }

    fn answer_is_witness(&self) -> bool {
        true
    }
}

impl Network {
    /// Answers a question about a network that has the solution `first`.
    fn answer(&self, ask: Ask, search: &mut Search, first: &[u64]) -> Result<Outcome> {
        Ok(match ask {
            Ask::Candidates => self.candidates(&search.candidates(first)?, Some(assignment(first))),
            // Proving a solution unique has stronger methods than counting has.
            Ask::Count if search.list(first, 2)?.len() == 1 => Outcome::count(1u8.into()),
            Ask::Count => {
                Outcome::count(Tally::new(&mut search.store, &mut search.prober).count(&search.variables)?)
            }
            Ask::Sample { n, seed } => {
                search.store.budget.reserve((n as usize).saturating_mul(8 * first.len() + 64))?;
                let mut samples = vec![assignment(first); n as usize];
                if search.list(first, 2)?.len() > 1 {
                    let (mark, mut blanks) = (search.store.mark(), Vec::from_iter(&mut samples));
                    let mut tally = Tally::new(&mut search.store, &mut search.prober);
                    tally.draw(&search.variables, &mut blanks, &mut Random::new(seed))?;
                    search.store.undo(mark);
                }
                Outcome::Samples(samples)
            }
            Ask::List { n } => {
                let mut solutions = search.list(first, n as usize + 1)?;
                let complete = solutions.len() <= n as usize;
                solutions.truncate(n as usize);
                Outcome::List { solutions, complete }
            }
            _ => Outcome::Own(match search.list(first, 2)?.into_iter().nth(1) {
                Some(second) => Finding::Many(assignment(first), second),
                None => Finding::One(assignment(first)),
            }),
        })
    }

    fn candidates(&self, domains: &[u64], witness: Option<Assignment>) -> Outcome {
        let looks = (0..).zip(domains).map(|(variable, &domain)| self.set(variable, domain)).collect();
        Outcome::Candidates { looks, shares: Vec::new(), witness }
    }

    pub(super) fn set(&self, variable: usize, domain: u64) -> StateSet {
        StateSet::from_words(vec![domain], self.states(variable))
    }
}

impl Plain for Network {
    fn constraints(&self) -> Vec<Value> {
        self.constraints.iter().map(|constraint| constraint.name.as_str().into()).collect()
    }

    fn broken(&self, kept: &[bool], values: &[i64], budget: &Budget) -> Result<Option<String>> {
        // The first variable also answers for the constraints that have none.
        let concerned: Vec<usize> = match values.len() - 1 {
            0 => (0..kept.len()).collect(),
            last => self.uses[last].iter().map(|place| place.constraint as usize).collect(),
        };
        for constraint in concerned.into_iter().filter(|&number| kept[number]).map(|it| &self.constraints[it])
        {
            budget.tick(10 * constraint.scope.len())?;
            if !may_hold(constraint, values) {
                return Ok(Some(constraint.name.clone()));
            }
        }
        Ok(None)
    }
}

/// Reads as much of the scope as the first variables' values allow.
fn may_hold(Constraint { scope, rule, .. }: &Constraint, values: &[i64]) -> bool {
    let known = |variable: &&usize| **variable < values.len();
    let mut readable =
        scope.iter().take_while(|variable| known(variable) || !rule.is_sequence()).filter(known);
    let reading =
        readable.try_fold(rule.start(), |so_far, &variable| rule.read(&so_far, values[variable] as usize));
    reading.is_some_and(|reading| rule.accepts(&reading) || !scope.iter().all(|variable| known(&variable)))
}
