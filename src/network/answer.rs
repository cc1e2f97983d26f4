//! A network as a model: its names, its answers, and its constraints read literally.

use std::collections::BTreeSet;

use serde_json::Value;

use super::definition::{Network, Sense};
use super::kernel::literal::{Literal, Var};
use super::rule::Rule;
use super::search::objective::Objective;
use super::search::team::Quest;
use super::solver::Solutions;
use super::trace::Chronicle;
use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::explanation::Explanation;
use crate::answer::names::{Names, Order};
use crate::answer::outcome::{Finding, Outcome, Shares};
use crate::answer::solver::{Model, OnSolution, Pin, Predicates, Solver};
use crate::answer::tactics::Statistics;
use crate::answer::walkthrough::{Course, Request};
use crate::base::{Budget, Error, Result, StateSet};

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
        Ok(Self(Box::new(NetworkSolver {
            network,
            candidates: Vec::new(),
            may_mistake_prices: false,
            last_variables: Default::default(),
        })))
    }
}

struct NetworkSolver {
    network: Network,
    /// The candidates last found. They serve as the states of a variable with too many values to list.
    candidates: Vec<Vec<i64>>,
    may_mistake_prices: bool,
    /// The number of a variable at which a constraint can be checked, and the constraint's, in order.
    last_variables: std::cell::OnceCell<Vec<(usize, usize)>>,
}

impl Names for NetworkSolver {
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
}

impl NetworkSolver {
    fn quest(&self, ask: Ask, cx: &Context) -> Quest {
        let cost = self.network.cost.filter(|_| matches!(ask, Ask::Minimize | Ask::Maximize));
        let objective = cost.map(|cost| Objective { cost, is_least: ask == Ask::Minimize });
        Quest { objective, within: Literal::TRUE, tactics: cx.tactics }
    }

    fn nothing(&self) -> Finding {
        Finding::None(self.network.imbalance(|_| true).map(|it| it.reason.clone()))
    }

    fn answer(&mut self, ask: Ask, cx: &Context) -> Result<Outcome> {
        let (network, budget) = (&self.network, cx.budget);
        let quest = self.quest(ask, cx);
        Ok(match (ask, quest.objective) {
            (Ask::Candidates, _) => {
                let (values, witness) = network.candidates(budget)?;
                let set =
                    |(variable, values): (&super::variable::NamedVariable, &BTreeSet<i64>)| match variable
                        .states()
                    {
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
            (Ask::List { n }, _) => Solutions::new(network, budget)?.list(n as usize)?,
            (_, Some(objective)) => network.optimise(objective, cx)?,
            (Ask::Satisfy, _) => {
                let mut found = None;
                network.best(quest, budget, &mut Statistics::default(), &mut found)?;
                Outcome::Own(found.map_or_else(|| self.nothing(), |found| Finding::Some(found.witness)))
            }
            _ => {
                let mut solutions = Solutions::new(network, budget)?;
                Outcome::Own(match solutions.next()? {
                    None => self.nothing(),
                    Some(first) => match solutions.next() {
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

impl Solver for NetworkSolver {
    fn questions(&self) -> &'static [&'static str] {
        const ALL: [&str; 8] =
            ["Solve", "Satisfy", "Candidates", "Count", "Sample", "List", "Minimize", "Maximize"];
        if self.network.cost.is_some() { &ALL } else { &ALL[..6] }
    }

    fn doubts(&self) -> Vec<Error> {
        self.network
            .doubt
            .iter()
            .chain(self.network.reward.iter().filter(|_| self.may_mistake_prices))
            .cloned()
            .collect()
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
        let chronicle = Chronicle::deduce(&network, self, cx)?;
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
        chronicle.conclude(&left, cause, self, cx)?;
        Ok(outcome)
    }

    fn own_question(&self) -> Ask {
        self.network
            .sense
            .map_or(Ask::Solve, |sense| if sense == Sense::Least { Ask::Minimize } else { Ask::Maximize })
    }

    fn stream(&self, ask: Ask, cx: &Context, statistics: &mut Statistics, found: OnSolution) -> Result<bool> {
        if matches!(ask, Ask::Satisfy | Ask::Minimize | Ask::Maximize) {
            return self.network.pursue(self.quest(ask, cx), cx.budget, statistics, found);
        }
        let mut solutions = Solutions::new(&self.network, cx.budget)?;
        solutions.search.adopt(cx.tactics);
        loop {
            let next = solutions.next();
            solutions.search.tally(statistics);
            let Some(solution) = next? else { return Ok(true) };
            if !found(solution, statistics)? {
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

    fn course(&self, request: &Request, entries: &[(usize, i64)], budget: &Budget) -> Result<Course> {
        self.network.course(request, entries, budget)
    }

    fn predicates(&self) -> Option<&dyn Predicates> {
        self.network.constraints.iter().all(|it| it.caption.is_none()).then_some(self)
    }

    fn answer_is_witness(&self) -> bool {
        true
    }
}

/// For a network that a plugin has stated rule by rule, so that its constraints read no hidden variable.
impl Predicates for NetworkSolver {
    fn constraints(&self) -> Vec<Value> {
        self.network.constraints.iter().map(|constraint| constraint.name.as_str().into()).collect()
    }

    fn broken(&self, kept: &[bool], values: &[i64], budget: &Budget) -> Result<Option<String>> {
        let network = &self.network;
        let by_last = self.last_variables.get_or_init(|| {
            let mut by_last = Vec::new();
            for (constraint, rule) in (0..kept.len()).filter_map(|it| Some((it, network.rule_of(it)?))) {
                let numbers =
                    BTreeSet::from_iter(rule.scope().into_iter().filter_map(|var| network.number_of(var)));
                let last = numbers.last().copied().unwrap_or(0);
                let earlier = numbers.range(..last).filter(|_| matches!(rule, Rule::Distinct(_)));
                by_last.extend(earlier.chain([&last]).map(|&number| (number, constraint)));
            }
            by_last.sort_unstable();
            by_last
        });
        let raw = |var| {
            network
                .number_of(var)
                .map_or(0, |number| values[number].wrapping_sub(network.variables[number].var.offset()))
        };
        let ending = by_last[by_last.partition_point(|it| it.0 + 1 < values.len())..]
            .iter()
            .take_while(|it| it.0 < values.len());
        for &(_, constraint) in ending.filter(|it| kept[it.1]) {
            budget.tick(200)?;
            let is_known = |var: &Var| network.number_of(*var).is_none_or(|number| number < values.len());
            let holds = |rule: &Rule| match rule {
                Rule::Distinct(vars) => {
                    Rule::Distinct(vars.iter().copied().filter(is_known).collect()).holds(&raw)
                }
                rule => rule.holds(&raw),
            };
            if !network.rule_of(constraint).is_none_or(holds) {
                return Ok(Some(network.constraints[constraint].name.clone()));
            }
        }
        Ok(None)
    }

    fn unread(&self, kept: &[bool]) -> Vec<usize> {
        let rules = (0..kept.len()).filter(|&it| kept[it]).filter_map(|it| self.network.rule_of(it));
        let read =
            BTreeSet::from_iter(rules.flat_map(Rule::scope).filter_map(|var| self.network.number_of(var)));
        (0..self.steps()).filter(|step| !read.contains(step)).collect()
    }

    fn cost(&self, values: &[i64]) -> Option<i128> {
        let term =
            |&(coefficient, variable): &(i64, usize)| i128::from(coefficient) * i128::from(values[variable]);
        Some(self.network.stated_cost.as_ref()?.iter().map(term).fold(0, i128::saturating_add))
    }
}
