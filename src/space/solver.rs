//! Picks the method for each question about a space.

use num_bigint::BigUint;

use super::Space;
use super::algebra::{Algebra, Best, Exact, Modular};
use super::draw::state_graph;
use super::explorer::{Explorer, Path};
use super::history::{History, MOST_MOVES, too_long};
use super::schedule::{Held, Schedule};
use super::search::Search;
use super::sweep::Sweep;
use crate::ask::Ask;
use crate::budget::Budget;
use crate::chain::{self, Steps, Walker};
use crate::error::{Error, Kind, Result};
use crate::event::{Context, Names};
use crate::explanation::{Explanation, Fact, Summary};
use crate::random::Random;
use crate::report::Figure;
use crate::set::StateSet;
use crate::solver::{Assignment, Outcome, Pin, Solver};

/// The runs of a space.
pub(super) struct Runs<'a> {
    pub explorer: Explorer<'a>,
    pub schedule: Schedule,
    pub walker: Walker,
}

impl<'a> Runs<'a> {
    pub fn new(space: Box<dyn Space + 'a>) -> Self {
        Self {
            schedule: Schedule::new(space.timeline()),
            explorer: Explorer::new(space),
            walker: Walker::default(),
        }
    }

    /// Forgets every state. Searches and sweeps number the states for themselves.
    fn restart(&mut self) {
        self.explorer.clear();
        self.walker = Walker::default();
    }

    fn witness(&mut self, path: Path, budget: &Budget) -> Result<Assignment> {
        Ok(Assignment { values: Vec::new(), run: Some(Box::new(self.explorer.describe(path, budget)?)) })
    }

    /// The value of all runs together, if there are any.
    fn total<A: Algebra>(&mut self, algebra: A, budget: &Budget) -> Result<Option<A::Value>> {
        let ends = Sweep::new(&mut self.explorer, algebra, None, budget).run(&self.schedule, None)?;
        Ok(ends.into_iter().map(|(_, value)| value).reduce(|mut total, value| {
            algebra.add(&mut total, &value, 0);
            total
        }))
    }

    fn count(&mut self, budget: &Budget) -> Result<Outcome> {
        let count = match self.explorer.space.modulo() {
            Some(modulo) => self.total(Modular(modulo), budget)?.map(BigUint::from),
            None => self.total(Exact, budget)?,
        };
        Ok(Outcome::Count { possible: count.is_some(), count: count.unwrap_or_default() })
    }

    fn sample(&mut self, n: u64, seed: u64, budget: &Budget) -> Result<Vec<Assignment>> {
        if self.schedule.length().0 > MOST_MOVES.into() {
            if !chain::candidates(self, &mut Context::quiet(budget))?.0[0].is_empty() {
                return Err(too_long());
            }
            return Ok(Vec::new());
        }
        let mut sweep = Sweep::new(&mut self.explorer, Exact, Some(History::new(true)), budget);
        let ends = sweep.run(&self.schedule, None)?;
        let Some(history) = sweep.history.filter(|_| !ends.is_empty()) else { return Ok(Vec::new()) };
        let mut random = Random::new(seed);
        let draw = |drawn| {
            budget.reached(drawn as usize, "runs drawn");
            let path = history.trace(
                (&self.explorer, Exact),
                &ends,
                |counts| random.weighted(counts.iter()),
                budget,
            )?;
            self.witness(path, budget)
        };
        (0..n).map(draw).collect()
    }

    /// The best cost, with a run that has it if one is wanted and is not too long to list.
    fn best(
        &mut self,
        best: Best,
        held: Held,
        cx: &mut Context,
    ) -> Result<Option<(i64, Option<Assignment>)>> {
        let found = if self.schedule.has_timeline {
            self.sweep(best, held, cx)?
        } else {
            self.search(best, held, cx)?
        };
        let Some((value, path)) = found else { return Ok(None) };
        Ok(Some((best.cost(value)?, path.map(|path| self.witness(path, cx.budget)).transpose()?)))
    }

    fn sweep(&mut self, best: Best, held: Held, cx: &Context) -> Result<Option<(i128, Option<Path>)>> {
        let history =
            (cx.witness && self.schedule.length().0 <= MOST_MOVES.into()).then(|| History::new(false));
        let mut sweep = Sweep::new(&mut self.explorer, best, history, cx.budget);
        let ends = sweep.run(&self.schedule, held)?;
        let Some(value) = ends.iter().map(|entry| entry.1).min() else { return Ok(None) };
        let least = |values: &[i128]| (0..values.len()).min_by_key(|&at| values[at]).unwrap_or(0);
        let path =
            sweep.history.map(|history| history.trace((&self.explorer, best), &ends, least, cx.budget));
        Ok(Some((value, path.transpose()?)))
    }

    fn search(&mut self, best: Best, held: Held, cx: &mut Context) -> Result<Option<(i128, Option<Path>)>> {
        let found = Search::new(&mut self.explorer, best, held.map(|(_, state)| state), cx.budget).run()?;
        if cx.listening() {
            let end = found.as_ref().and_then(|(nodes, _)| nodes.last()).map(|&end| end as usize);
            let sets = (&StateSet::full(self.states(0)), &StateSet::of(self.states(0), end));
            cx.narrowed(self, (0, "search"), sets, || match end {
                Some(end) => format!("of the states met, a best run ends in {}", self.name(0, end)),
                None => "no state that can be reached meets the goal".into(),
            })?;
        }
        let Some((nodes, value)) = found else { return Ok(None) };
        let path = cx.witness.then(|| self.explorer.connect(nodes, best.value(1), cx.budget));
        Ok(Some((value, path.transpose()?)))
    }

    /// A sweep prunes nothing aloud, so the passes show which states its runs go through. They keep
    /// more than a sweep does, and may meet a limit that the answer did not.
    fn narrate(&mut self, cx: &mut Context) -> Result<()> {
        self.restart();
        let budget = &cx.budget.for_extras();
        let listener = cx.listener.as_deref_mut().map(|listener| listener as _);
        match chain::candidates(self, &mut Context { listener, ..Context::quiet(budget) }) {
            Err(error) if matches!(error.kind(), Kind::Time | Kind::Memory) => {
                log::warn!("warning: the trace is partial: {}", error.message());
                self.explorer.forget_moves();
                self.walker = Walker::default();
                Ok(())
            }
            passes => passes.map(drop),
        }
    }

    /// Plainer words than the chain's for a case that fails whatever its looks say.
    fn blame_the_rules(&mut self, pinned: bool, budget: &Budget) -> Result<Option<String>> {
        if self.explorer.starts(budget)?.is_empty() {
            return Ok(Some("there is no start state".into()));
        }
        if self.schedule.has_looks || pinned {
            return Ok(None);
        }
        let (ends, moves) = (self.first(budget)?, self.gap_name(0));
        Ok(Some(match ends.is_empty() {
            true => format!("no run lasts for {moves}"),
            false => format!(
                "after {moves} a run is in {}, and that misses the goal",
                Summary::new(self, 0, &ends)
            ),
        }))
    }
}

fn objective(ask: Ask) -> Option<Best> {
    match ask {
        Ask::Minimize => Some(Best::LEAST),
        Ask::Maximize => Some(Best::GREATEST),
        _ => None,
    }
}

impl Solver for Runs<'_> {
    fn questions(&self) -> &'static [&'static str] {
        &["Candidates", "Count", "Minimize", "Maximize", "Sample"]
    }

    fn check(&self, ask: Ask) -> Result<()> {
        if self.schedule.has_timeline || !matches!(ask, Ask::Count | Ask::Sample { .. }) {
            return Ok(());
        }
        let name = if ask == Ask::Count { "Count" } else { "Sample" };
        Err(Error::new(format_args!("`{name}` needs a timeline")).help("give the case `steps` or `seen`"))
    }

    fn solve(&mut self, ask: Ask, cx: &mut Context) -> Result<Outcome> {
        self.check(ask)?;
        self.explorer.lists_all_starts = false;
        self.restart();
        let outcome = match (ask, objective(ask)) {
            (_, Some(best)) => {
                let (cost, witness) = self.best(best, None, cx)?.unzip();
                Outcome::Best { cost, witness: witness.flatten() }
            }
            (Ask::Count, _) => self.count(cx.budget)?,
            (Ask::Sample { n, seed }, _) => Outcome::Samples(self.sample(n, seed, cx.budget)?),
            _ => {
                let (looks, witness) = chain::candidates(self, cx)?;
                return Ok(Outcome::Candidates { looks, shares: Vec::new(), witness });
            }
        };
        if cx.listening() && self.schedule.has_timeline {
            self.narrate(cx)?;
        }
        Ok(outcome)
    }

    fn check_witness(&self, outcome: &Outcome) -> Result<()> {
        match outcome {
            Outcome::Best { cost: Some(_), witness: None } => {
                Err(too_long().help("leave out --witness, or shorten the gaps"))
            }
            _ => Ok(()),
        }
    }

    fn explain(&mut self, ask: Ask, pin: Option<Pin>, budget: &Budget) -> Result<Explanation> {
        self.explorer.lists_all_starts = true;
        let parse = |pin: Pin| {
            pin.check_step(self).and_then(|()| Ok((pin.step, self.explorer.space.parse(pin.state)?)))
        };
        let pin = pin.map(parse).transpose()?;
        if let Some(best) = objective(ask) {
            self.restart();
            let held = pin.as_ref().map(|(step, state)| (*step, &state[..]));
            let cx = &mut Context { witness: true, ..Context::quiet(budget) };
            match self.best(best, held, cx) {
                Ok(Some((cost, Some(witness)))) => {
                    let text =
                        format!("the best {} costs {cost}", if pin.is_some() { "such run" } else { "run" });
                    return Ok(Explanation {
                        story: vec![Fact::Remark { text }],
                        ..Explanation::possible(witness)
                    });
                }
                Err(error) if error.is_limit() => return Err(error),
                // Even where no run is the best, the passes can tell what is possible.
                _ => {}
            }
        }
        self.restart();
        let number = |(step, state): (usize, Vec<u64>)| {
            Ok((step, self.explorer.states.intern(&state, budget)? as usize))
        };
        let pin = pin.map(number).transpose()?;
        let mut explanation = chain::explain(self, pin, budget)?;
        if !explanation.possible
            && explanation.because.is_empty()
            && let Some(text) = self.blame_the_rules(pin.is_some(), budget)?
        {
            explanation.story = vec![Fact::Remark { text }];
        }
        Ok(explanation)
    }

    fn draw(&mut self, solution: Option<&Assignment>, budget: &Budget) -> Result<Option<Figure>> {
        let run = solution.and_then(|solution| solution.run.as_deref());
        let looked_at =
            solution.iter().flat_map(|solution| &solution.values).map(|&state| self.name(0, state as usize));
        let marked: Vec<String> = run.map_or_else(|| looked_at.collect(), |run| run.states.clone());
        let moves = run.map_or(&[][..], |run| &run.moves);
        state_graph(&mut *self.explorer.space, self.schedule.length().1, (&marked, moves), budget)
    }
}
