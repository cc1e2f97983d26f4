//! A network as a model: its names and its answers.

use std::collections::BTreeSet;

use super::best::{Optimisation, Plan, fixing};
use crate::answer::ask::Ask;
use crate::answer::conflict::Feasibility;
use crate::answer::cost::CostForm;
use crate::answer::event::Context;
use crate::answer::explanation::Explanation;
use crate::answer::names::{NamedArray, Names, Order};
use crate::answer::outcome::{Assignment, Finding, Mended, Outcome, Shares};
use crate::answer::phrasebook::Phrasebook;
use crate::answer::solver::{Model, OnSolution, Pin, Predicates, Solver};
use crate::answer::start::StartValues;
use crate::answer::tactics::Statistics;
use crate::answer::walkthrough::{Course, Request};
use crate::base::{Budget, Error, Result, StateSet};
use crate::network::explain::Tracer;
use crate::network::model::{Literal, NamedVariable, Network, Sense};
use crate::network::presolve::Keep;
use crate::network::search::{self, Objective};

impl Model<'_> {
    /// The model of a [`Network`]. A step is a variable, and its states are its values.
    ///
    /// # Errors
    /// If the network has no variable, or one of its methods was misused.
    pub fn network(network: Network) -> Result<Self> {
        network.check()?;
        if network.variables.is_empty() {
            return Err(Error::new("a network needs at least one variable"));
        }
        Ok(Self(Box::new(Answerer {
            network,
            candidates: Vec::new(),
            may_mistake_prices: false,
            start: Vec::new(),
            incumbent: None,
            start_warning: None,
            kept: Vec::new(),
            last_variables: Default::default(),
        })))
    }
}

pub(super) struct Answerer {
    pub network: Network,
    /// The candidates last found. They serve as the states of a variable with too many values to list.
    candidates: Vec<Vec<i64>>,
    may_mistake_prices: bool,
    /// The values to start from, and the same as a plan if they are a solution.
    start: Vec<Literal>,
    incumbent: Option<Plan>,
    start_warning: Option<Error>,
    /// By variable, the values of which the fewest are to change.
    kept: Vec<Option<i64>>,
    /// The number of a variable at which a constraint can be checked, and the constraint's, in order.
    pub last_variables: std::cell::OnceCell<Vec<(usize, usize)>>,
}

impl Names for Answerer {
    fn steps(&self) -> usize {
        self.network.variables.len()
    }

    fn states(&self, step: usize) -> usize {
        self.network.variables[step].states().unwrap_or_else(|| self.candidates.get(step).map_or(0, Vec::len))
    }

    fn step_name(&self, step: usize) -> String {
        self.network.variables[step].name.clone()
    }

    fn name(&self, step: usize, state: usize) -> String {
        self.value_name(step, self.value_of(step, state))
    }

    fn value_of(&self, step: usize, state: usize) -> i64 {
        let variable = &self.network.variables[step];
        variable.states().map_or_else(|| self.candidates[step][state], |_| variable.value(state))
    }

    fn value_name(&self, step: usize, value: i64) -> String {
        self.network.variables[step].label(value)
    }

    fn value(&self, step: usize, name: &str) -> Option<i64> {
        self.network.variables[step].parse(name)
    }

    fn order(&self) -> Order {
        Order::Arbitrary
    }

    fn has_variables(&self) -> bool {
        true
    }

    fn arrays(&self) -> &[NamedArray] {
        &self.network.arrays
    }
}

impl Answerer {
    fn request(&self, ask: Ask, cx: &Context) -> search::Request<'_> {
        let cost = self.network.formula.cost.filter(|_| matches!(ask, Ask::Minimize | Ask::Maximize));
        let objective = cost.map(|cost| Objective { cost, is_least: ask == Ask::Minimize });
        search::Request { objective, within: &[], start: &self.start, tactics: cx.tactics }
    }

    fn optimisation(&self, ask: Ask) -> Optimisation<'_> {
        Optimisation::new(
            (&self.network, self),
            ask == Ask::Minimize,
            self.start.clone(),
            self.incumbent.clone(),
        )
    }

    fn nothing(&self) -> Finding {
        Finding::None(self.network.imbalance(|_| true).map(|it| it.reason.clone()))
    }

    fn answer(&mut self, ask: Ask, cx: &Context) -> Result<Outcome> {
        let (network, budget) = (&self.network, cx.budget);
        Ok(match (ask, &self.incumbent) {
            (Ask::Candidates, _) => {
                let (values, witness) = network.candidates(budget)?;
                let set = |(variable, values): (&NamedVariable, &BTreeSet<i64>)| match variable.states() {
                    Some(states) => {
                        StateSet::of(states, values.iter().filter_map(|&value| variable.state(value)))
                    }
                    None => StateSet::full(values.len()),
                };
                let looks = network.variables.iter().zip(&values).map(set).collect();
                self.candidates = values.into_iter().map(Vec::from_iter).collect();
                Outcome::Candidates { looks, witness }
            }
            (Ask::Count, _) => Outcome::count(network.count_solutions(budget)?),
            (Ask::Sample { n, seed }, _) => network.sample(n, seed, budget)?,
            (Ask::List { n }, _) => network.list(n as usize, budget)?,
            (Ask::Minimize | Ask::Maximize, _) => self.optimisation(ask).answer(cx)?,
            (Ask::Satisfy, Some(plan)) => {
                Outcome::Own(Finding::Some(Some(Assignment::new(plan.values.clone()))))
            }
            (Ask::Satisfy, _) => {
                let (request, mut found) = (self.request(ask, cx), None);
                let keep = &mut |solution, _: &Statistics| Ok((found = Some(solution), true).1);
                search::Solver::keeping(request.keep(), &network.without_cost(), budget)?.stream(
                    (request, false),
                    &[],
                    &mut Statistics::default(),
                    keep,
                    budget,
                )?;
                Outcome::Own(if found.is_some() { Finding::Some(found) } else { self.nothing() })
            }
            _ => {
                let mut solver = search::Solver::keeping(Keep::Solutions, network, budget)?;
                let solutions = &mut solver.solutions(&[], budget)?;
                Outcome::Own(match solver.next(solutions, budget)? {
                    None => self.nothing(),
                    Some(first) => match solver.next(solutions, budget) {
                        Ok(Some(second)) => Finding::Many(first, second),
                        Ok(None) => Finding::One(first),
                        Err(limit) => {
                            return Outcome::stopped(limit, Outcome::Own(Finding::Some(Some(first))), None);
                        }
                    },
                })
            }
        })
    }
}

impl Solver for Answerer {
    fn questions(&self) -> &'static [&'static str] {
        const ALL: [&str; 8] =
            ["Solve", "Satisfy", "Candidates", "Count", "Sample", "List", "Minimize", "Maximize"];
        if self.network.formula.cost.is_some() { &ALL } else { &ALL[..6] }
    }

    fn doubts(&self) -> Vec<Error> {
        self.network
            .doubt
            .iter()
            .chain(self.network.reward.iter().filter(|_| self.may_mistake_prices))
            .chain(&self.start_warning)
            .cloned()
            .collect()
    }

    fn cost_form(&self) -> CostForm {
        self.network.cost_form.clone()
    }

    fn kept(&self) -> &[Option<i64>] {
        &self.kept
    }

    fn start_from(&mut self, start: StartValues, fewest_changes: bool, budget: &Budget) -> Result<()> {
        if fewest_changes {
            self.network.count_changes(&start);
            self.kept.clone_from(&start.values);
        }
        self.incumbent = self.network.plan_of(&start.values, budget)?;
        self.start = fixing(
            self.network.variables.iter().zip(start.values).filter_map(|(it, value)| Some((it.var, value?))),
        );
        self.start_warning = start.warning;
        Ok(())
    }

    fn repair(&self, only: &[String], cx: &Context) -> Result<Mended> {
        self.network.repair(only, self, cx)
    }

    fn expect_objective(&mut self, asked: Ask, written: Ask) -> Result<()> {
        // Who maximises a spec that minimises wants its worst solution.
        self.may_mistake_prices = asked == Ask::Maximize && written != Ask::Minimize;
        self.network.reward.clone().filter(|_| [asked, written] == [Ask::Maximize; 2]).map_or(Ok(()), Err)
    }

    fn solve(&mut self, ask: Ask, cx: &mut Context) -> Result<Outcome> {
        if !cx.listening() {
            return self.answer(ask, cx);
        }
        // The trace has a kernel of its own, so that listening cannot change which solution is found.
        let network = self.network.clone();
        let listener = cx.listener.as_deref_mut().map(|listener| listener as _);
        let cx = &mut Context { listener, ..*cx };
        let tracer = match Tracer::deduce(&network, self, cx) {
            Err(limit) if matches!(ask, Ask::Minimize | Ask::Maximize) => {
                return self.optimisation(ask).outcome(Some(limit), Vec::new());
            }
            tracer => tracer?,
        };
        let outcome = self.answer(ask, cx)?;
        let (left, cause) = match (&outcome, outcome.witness()) {
            (Outcome::Stopped(_), _) => return Ok(outcome),
            (Outcome::Own(Finding::None(Some(reason))), _) => {
                (vec![BTreeSet::new(); self.steps()], &**reason)
            }
            _ if !outcome.is_possible() => (vec![BTreeSet::new(); self.steps()], "there is no solution"),
            (Outcome::Candidates { .. }, _) => (
                self.candidates.iter().map(|it| it.iter().copied().collect()).collect(),
                "no solution has it",
            ),
            (_, Some(witness)) => (
                witness.values.iter().map(|&value| BTreeSet::from([value])).collect(),
                "the search settles on another value",
            ),
            _ if network.variables.iter().any(|it| it.states().is_none()) => return Ok(outcome),
            _ => (network.candidates(cx.budget)?.0, "no solution has it"),
        };
        tracer.conclude(&left, cause, self, cx)?;
        Ok(outcome)
    }

    fn own_question(&self) -> Ask {
        self.network
            .sense
            .map_or(Ask::Solve, |sense| if sense == Sense::Least { Ask::Minimize } else { Ask::Maximize })
    }

    fn stream(&self, ask: Ask, cx: &Context, statistics: &mut Statistics, found: OnSolution) -> Result<bool> {
        if matches!(ask, Ask::Satisfy | Ask::Minimize | Ask::Maximize) {
            let request = self.request(ask, cx);
            let mut solver = search::Solver::keeping(request.keep(), &self.network, cx.budget)?;
            let is_complete = solver.stream((request, false), &[], statistics, found, cx.budget)?;
            statistics.is_runaway = is_complete
                && request.objective.zip(statistics.cost).is_some_and(|(objective, cost)| {
                    let (low, high) = self.network.bounds(objective.cost);
                    high.abs_diff(low) >= u64::MAX - 1 && objective.value(cost) < -(1 << 62)
                });
            return Ok(is_complete);
        }
        let is_ordered = cx.tactics.obeys_hints && !self.network.formula.hints.is_empty();
        let mut listing = search::Listing::new(&self.network, !is_ordered, cx.budget)?;
        listing.search(cx.budget)?.adopt(cx.tactics);
        loop {
            let next = listing.next(search::UNLIMITED, cx.budget);
            listing.search(cx.budget)?.tally(statistics);
            if next? != Feasibility::Feasible {
                return Ok(true);
            } else if !found(Assignment::new(listing.values.clone()), statistics)? {
                return Ok(false);
            }
        }
    }

    fn shares(&mut self, candidates: &[StateSet], budget: &Budget) -> Result<Option<Shares>> {
        let values = candidates
            .iter()
            .enumerate()
            .map(|(step, set)| set.iter().map(|state| self.value_of(step, state)).collect());
        self.network.shares(&Vec::from_iter(values), budget).map(Some)
    }

    fn explain(&mut self, _: Ask, pin: Option<Pin>, budget: &Budget) -> Result<Explanation> {
        let resolve = |pin: Pin| {
            pin.check_step(self)?;
            let variable = &self.network.variables[pin.step];
            let value = variable.parse(pin.state).ok_or_else(|| {
                let ends = variable.states().map_or([variable.low, variable.high], |states| {
                    [0, states - 1].map(|it| variable.value(it))
                });
                let error = Error::new(format_args!("`{}` is no state of {}", pin.state, variable.name));
                error.help(format_args!(
                    "states go from `{}` to `{}`",
                    variable.label(ends[0]),
                    variable.label(ends[1])
                ))
            });
            Ok((pin.step, value?))
        };
        self.network.explain(pin.map(resolve).transpose()?, budget)
    }

    fn course(
        &self,
        request: (&Request, &Phrasebook),
        entries: &[(usize, i64)],
        budget: &Budget,
    ) -> Result<Course> {
        self.network.course(request, entries, budget)
    }

    fn predicates(&self) -> Option<&dyn Predicates> {
        self.network.constraints.iter().all(|it| it.caption.is_none()).then_some(self)
    }

    fn answer_is_witness(&self) -> bool {
        true
    }
}
