//! Checks a witness by making its moves, with no search or sweep. A state is known by its name alone.

use std::collections::{BTreeMap, BTreeSet};

use super::definition::{Space, Successors};
use super::schedule::Schedule;
use super::states::{Met, States};
use crate::answer::solver::ClaimedRun;
use crate::base::Decimal;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, unless_faulty};
use crate::base::text::shortened;

type State = Vec<u64>;

/// What the runs to one state come to. There can be several, since states and moves may share a name.
struct Totals {
    costs: BTreeSet<i128>,
    /// The least and the greatest logarithm of a probability.
    ln: [f64; 2],
}

impl Default for Totals {
    fn default() -> Self {
        Self { costs: BTreeSet::new(), ln: [f64::INFINITY, f64::NEG_INFINITY] }
    }
}

impl Totals {
    fn add(&mut self, before: &Self, cost: i64, ln: f64) {
        self.costs.extend(before.costs.iter().map(|total| total + i128::from(cost)));
        self.ln = [self.ln[0].min(before.ln[0] + ln), self.ln[1].max(before.ln[1] + ln)];
    }
}

type RunEnds = BTreeMap<State, Totals>;

struct RunChecker<'a> {
    space: &'a mut dyn Space,
    schedule: &'a Schedule,
    told: &'a ClaimedRun,
    found: Successors,
    /// The states that looks have weighed, which keep their numbers.
    weighed: States,
    budget: &'a Budget,
}

/// The error is the rule that the witness breaks.
pub(crate) fn replay(space: &mut dyn Space, told: &ClaimedRun, budget: &Budget) -> Result<()> {
    let respelt = |name: &String| {
        Ok(unless_faulty(space.parse(name))?.map_or_else(|| name.clone(), |state| space.name(&state)))
    };
    let names = told.states.iter().map(respelt).collect::<Result<Vec<_>>>()?;
    let (schedule, words) = (&Schedule::new(space.timeline()), space.words());
    let (found, weighed) = (Successors::new(words), States::new(words));
    let mut checker = RunChecker { space, schedule, told, found, weighed, budget };
    match &told.moves_and_gaps {
        Some((moves, gaps)) => checker.run(&names, moves, gaps),
        None => checker.candidates(&names),
    }
}

fn blame(name: &str, fault: impl std::fmt::Display) -> Error {
    Error::new(format_args!("`{}` {fault}", shortened(name)))
}

fn has_name(space: &dyn Space, state: &[u64], name: &str, budget: &Budget) -> Result<bool> {
    let own = space.name(state);
    budget.tick(100 + state.len() + own.len())?;
    Ok(own == name)
}

/// The logarithm of the sum of the chances that have these logarithms.
fn ln_sum(lns: impl Iterator<Item = f64> + Clone) -> f64 {
    let top = lns.clone().fold(f64::NEG_INFINITY, f64::max);
    top + lns.map(|ln| (ln - top).exp()).sum::<f64>().ln()
}

impl RunChecker<'_> {
    fn run(&mut self, names: &[String], moves: &[String], gaps: &[u64]) -> Result<()> {
        if names.len() != moves.len() + 1 {
            return Err(Error::new(format_args!(
                "{} states are given for {} moves",
                names.len(),
                moves.len()
            )));
        }
        let at_looks = self.schedule.moves_to_looks(&self.schedule.lengths(gaps, moves.len() as u64)?);
        if self.told.looks.as_ref().is_some_and(|looks| *looks != at_looks) {
            return Err(Error::new("the witness's `looks` are not where its timeline has them"));
        }
        let (mut frontier, mut looks) = (self.start(&names[0])?, at_looks.iter().enumerate().peekable());
        for (at, name) in names.iter().enumerate() {
            while let Some((look, _)) = looks.next_if(|it| *it.1 == at as u64) {
                frontier = self.observe(frontier, look, name)?;
            }
            let Some(made) = moves.get(at) else { break };
            frontier = self.advance(&frontier, made, &names[at + 1])?;
            if frontier.is_empty() {
                let (from, made) = (shortened(name), shortened(made));
                let fault = format!("does not follow from `{from}` by move {}, `{made}`", at + 1);
                return Err(blame(&names[at + 1], fault));
            }
        }
        let totals = self.finish(frontier, &names[moves.len()])?;
        if let Some((claimed, states)) = &self.told.likeliest {
            let last = at_looks.is_empty().then_some(moves.len() as u64);
            compare_looks(at_looks.into_iter().chain(last).map(|at| &names[at as usize]), states)?;
            self.compare_probability(&totals, *claimed, names.len())?;
        }
        match (self.told.cost, totals.costs.first()) {
            (Some(claimed), Some(cost)) if !totals.costs.contains(&claimed.into()) => {
                let places = self.space.scoring().places;
                let shown = |cost: i128| {
                    i64::try_from(cost)
                        .map_or(cost.to_string(), |units| Decimal { units, places }.to_string())
                };
                Err(Error::new(format_args!("the run costs {}, not {}", shown(*cost), shown(claimed.into()))))
            }
            _ => Ok(()),
        }
    }

    /// The start states, or at least those of a name, with the logarithms of their chances.
    fn starts(&mut self, name: Option<&str>) -> Result<BTreeMap<State, f64>> {
        match name.zip(self.space.shortcuts()) {
            Some((name, shortcuts)) => shortcuts.starts_named(name, self.found.cleared(), self.budget)?,
            None => self.space.starts(self.found.cleared(), self.budget)?,
        }
        let start = |at| (self.found.state(at).to_vec(), self.found.ln_chance(at));
        Ok((0..self.found.len()).map(start).collect())
    }

    fn start(&mut self, name: &str) -> Result<RunEnds> {
        let listed = self.starts(Some(name))?;
        let mut frontier = self.named(listed.into_keys(), name)?;
        // Only a probability needs all the starts, which may be too many to list.
        let weights = if self.told.likeliest.is_some() { self.starts(None)? } else { BTreeMap::new() };
        let all = ln_sum(weights.values().copied());
        for (state, totals) in &mut frontier {
            *totals = Totals { costs: [0].into(), ln: [weights.get(state).map_or(0.0, |ln| ln - all); 2] };
        }
        if frontier.is_empty() { Err(blame(name, "is no start state")) } else { Ok(frontier) }
    }

    fn named(&self, states: impl IntoIterator<Item = State>, name: &str) -> Result<RunEnds> {
        let mut named = RunEnds::new();
        for state in states {
            if has_name(self.space, &state, name, self.budget)? {
                named.insert(state, Totals::default());
            }
        }
        Ok(named)
    }

    fn advance(&mut self, frontier: &RunEnds, made: &str, name: &str) -> Result<RunEnds> {
        let Self { space, found, budget, .. } = self;
        let mut later = RunEnds::new();
        for (state, totals) in frontier {
            space.moves(state, found.cleared(), budget)?;
            let all = ln_sum((0..found.len()).map(|at| found.ln_chance(at)));
            for (at, (next, cost)) in found.iter().enumerate() {
                budget.tick(20)?;
                if space.move_name(state, at, budget)? == made && has_name(*space, next, name, budget)? {
                    budget.tick(10 * totals.costs.len())?;
                    later.entry(next.into()).or_default().add(totals, cost, found.ln_chance(at) - all);
                }
            }
        }
        Ok(later)
    }

    fn observe(&mut self, frontier: RunEnds, look: usize, name: &str) -> Result<RunEnds> {
        let mut fitting = RunEnds::new();
        for (state, mut totals) in frontier {
            if !self.space.fits(look, &state, self.budget)? {
                continue;
            } else if self.told.likeliest.is_some() {
                let (numbers, mut seen) = (&[self.weighed.intern(&state, self.budget)?], [0.0]);
                self.space.weigh(look, Met { numbers, states: &self.weighed }, &mut seen, self.budget)?;
                totals.ln = totals.ln.map(|ln| ln + seen[0]);
            }
            fitting.insert(state, totals);
        }
        if fitting.is_empty() {
            Err(blame(name, format_args!("breaks look {}", look + 1)))
        } else {
            Ok(fitting)
        }
    }

    fn finish(&mut self, frontier: RunEnds, name: &str) -> Result<Totals> {
        let mut all = Totals::default();
        for (state, totals) in frontier {
            if self.space.is_goal(&state, self.budget)? {
                let end = self.told.cost.map_or(Ok(0), |_| self.space.end_cost(&state, self.budget))?;
                all.add(&totals, end, 0.0);
            }
        }
        if all.costs.is_empty() {
            Err(blame(name, "is the last state, and misses the goal"))
        } else {
            Ok(all)
        }
    }

    fn compare_probability(&self, totals: &Totals, claimed: f64, states: usize) -> Result<()> {
        let legs = self.schedule.stretches().flatten().filter(|leg| leg.written);
        let lengths: f64 = legs.map(|leg| ((leg.gap.max - leg.gap.min) as f64).ln_1p()).sum();
        let [least, most] = totals.ln.map(|ln| ln - lengths);
        let rounding = 1e-8 * (1.0 + most.abs() + states as f64);
        if (least - rounding..=most + rounding).contains(&claimed) {
            return Ok(());
        }
        Err(Error::new(format_args!("the run's log probability is {most}, not {claimed}")))
    }

    /// Checks one state for each look or, with no look, a state in which a run can end.
    fn candidates(&mut self, names: &[String]) -> Result<()> {
        let (schedule, steps, budget) = (self.schedule, self.schedule.steps(), self.budget);
        if names.len() != steps {
            return Err(Error::new(format_args!("{} states are given, but {steps} are needed", names.len())));
        }
        // The starts may be too many to list, so those of the first name have the first try.
        let opens_with_look = schedule.has_looks && schedule.gaps(0).is_empty();
        let mut possible = BTreeSet::from_iter(self.starts(Some(&names[0]))?.into_keys());
        if !schedule.has_timeline && self.has_goal(&possible, Some(&names[0]))? {
            return Ok(());
        } else if !opens_with_look {
            possible = self.starts(None)?.into_keys().collect();
        }
        for (step, legs) in schedule.stretches().enumerate() {
            for leg in legs {
                possible = leg.gap.reach(possible, |state| self.successors(state), budget)?;
            }
            let Some(name) = names.get(step).filter(|_| schedule.has_looks) else { continue };
            let reached = self.named(possible, name)?;
            if reached.is_empty() {
                return Err(blame(name, format_args!("cannot be reached at look {}", step + 1)));
            }
            possible = self.observe(reached, step, name)?.into_keys().collect();
        }
        match self.has_goal(&possible, (!schedule.has_looks).then_some(&names[0]))? {
            true => Ok(()),
            false => Err(blame(&names[steps - 1], "lies on no run that goes on to its end and the goal")),
        }
    }

    fn successors(&mut self, state: &[u64]) -> Result<Vec<State>> {
        self.space.moves(state, self.found.cleared(), self.budget)?;
        Ok(self.found.iter().map(|(next, _)| next.to_vec()).collect())
    }

    fn has_goal(&mut self, states: &BTreeSet<State>, name: Option<&str>) -> Result<bool> {
        for state in states {
            if name.map_or(Ok(true), |name| has_name(self.space, state, name, self.budget))?
                && self.space.is_goal(state, self.budget)?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn compare_looks<'n>(of_run: impl Iterator<Item = &'n String>, of_answer: &[Option<String>]) -> Result<()> {
    let differs =
        |&(look, name): &(usize, &String)| of_answer.get(look).and_then(Option::as_ref) != Some(name);
    of_run.enumerate().find(differs).map_or(Ok(()), |(look, name)| {
        Err(blame(name, format_args!("is the run's state at look {}, but not the answer's", look + 1)))
    })
}
