//! The best run, the k best, and what is known when a limit comes first.

use super::definition::{Space, end_value};
use super::explorer::Explorer;
use super::graph::RunGraph;
use super::guides::Guides;
use super::path::spell_out;
use super::ranked::best_runs;
use super::search::{NO_RUN, Objective, Planner};
use super::timed::{Timed, least_value, leg_lengths, untimed};
use crate::answer::event::{Context, Found};
use crate::answer::names::Names;
use crate::answer::outcome::{Assignment, Incumbent, Outcome, Scored};
use crate::answer::tactics::{Strategy, Tactics};
use crate::base::budget::Budget;
use crate::base::error::{Error, Kind, Result};
use crate::base::set::StateSet;
use crate::sweep::layer::Layer;
use crate::sweep::pass::{Sweep, unvisited};
use crate::sweep::semiring::{KBest, Tropical};
use crate::sweep::trellis::{MOST_MOVES, Rank, Trajectory, Trellis, too_long};

/// One optimisation, with what it has found and proved so far.
pub(super) struct Optimiser<'s, 'a> {
    graph: &'s mut RunGraph<'a>,
    order: Tropical,
    incumbent: Option<Scored>,
    /// No run has a lower value in `order`.
    bound: i128,
    potentials: Vec<i128>,
    /// The states of the best run that a search found by the promises, for their trial.
    pub guided_path: Vec<u64>,
}

impl<'s, 'a> Optimiser<'s, 'a> {
    pub fn new(graph: &'s mut RunGraph<'a>, order: Tropical) -> Self {
        let space = &graph.explorer.space;
        let bound = least_value(space.scoring(), order, graph.schedule.length());
        Self { graph, order, incumbent: None, bound, potentials: Vec::new(), guided_path: Vec::new() }
    }

    pub fn answer(&mut self, cx: &mut Context) -> Result<Outcome> {
        let mut ranked = Vec::new();
        let solved = self.optimum(cx).and_then(|optimum| match (optimum, cx.ranks) {
            (Some(_), Some(k)) => self.rank(k, &mut ranked, cx.budget).map(|()| ranked.first().cloned()),
            (optimum, _) => Ok(optimum),
        });
        match solved {
            Ok(optimum) => Ok(Outcome::Best { optimum, ranked }),
            Err(limit) if limit.is_limit() => self.stopped(limit, ranked, cx),
            Err(error) => Err(error),
        }
    }

    /// The best cost, with a run that has it if one is wanted and is not too long to list.
    pub fn optimum(&mut self, cx: &mut Context) -> Result<Option<Scored>> {
        cx.budget.improved(self.known_cost(), Some(self.order.bound(self.bound)));
        // Promises are made for the best of all runs.
        let is_plain = cx.ranks.is_none() && self.graph.held.is_none();
        let is_promised = is_plain && self.graph.is_promised;
        let guides = if is_promised { self.graph.explorer.space.guides() } else { Guides::default() };
        let strategy = if is_plain { cx.tactics.strategy } else { Strategy::Auto };
        let (fewest, most) = self.graph.schedule.length();
        // Only a sweep leaps over a huge gap.
        let is_searchable = is_plain && fewest <= MOST_MOVES.into();
        let is_guided = !guides.is_empty() && most <= MOST_MOVES.into();
        let optimum = if !self.graph.schedule.has_timeline
            || is_searchable && (is_guided || strategy != Strategy::Auto)
        {
            self.search(guides, strategy, cx)?
        } else {
            match self.sweep(cx) {
                Err(error)
                    if error.kind() == Kind::Memory
                        && is_searchable
                        && !cx.budget.has_rivals()
                        && most <= MOST_MOVES.into() =>
                {
                    self.graph.restart();
                    self.search(guides, Strategy::Beam, cx)?
                }
                swept => swept?,
            }
        };
        self.incumbent.clone_from(&optimum);
        Ok(optimum)
    }

    fn known_cost(&self) -> Option<i64> {
        self.incumbent.as_ref().map(|incumbent| incumbent.cost)
    }

    fn scored(&mut self, value: i128, path: Option<Trajectory>, budget: &Budget) -> Result<Scored> {
        let cost = self.order.cost(value)?;
        Ok(Scored::new(cost, path.map(|path| self.graph.witness(path, budget)).transpose()?))
    }

    /// Keeps a solution if it is better than the incumbent, or as good and can be shown.
    fn offer(&mut self, value: i128, witness: Option<Assignment>) {
        let rank = |it: &Scored| (self.order.value(it.cost), it.witness.is_none());
        let offered = self.order.cost(value).ok().map(|cost| Scored::new(cost, witness));
        self.incumbent = self.incumbent.take().into_iter().chain(offered).min_by_key(rank);
    }

    fn sweep(&mut self, cx: &Context) -> Result<Option<Scored>> {
        if cx.budget.is_watched() {
            self.first_solution(cx.budget.params().search_first_work, cx.budget);
            if let Some(best) = self.incumbent.as_ref().filter(|it| it.witness.is_some()) {
                announce(cx.found, best, self.order.bound(self.bound));
            }
        }
        let (order, length, known_cost) = (self.order, self.graph.schedule.length(), self.known_cost());
        let (space, bound) = (&self.graph.explorer.space, &mut self.bound);
        let costs = space.scoring();
        let on_cut = &mut |cut: &Layer<i128>, passed: (u128, u128)| {
            let Some(best) = cut.iter().map(|entry| entry.1).min() else { return };
            let rest = least_value(costs.clone(), order, (length.0 - passed.0, length.1 - passed.1));
            *bound = best.saturating_add(rest).max(*bound);
            cx.budget.improved(known_cost, Some(order.bound(*bound)));
        };
        let trellis = (cx.witness && length.0 <= MOST_MOVES.into()).then(Trellis::optional);
        let swept = Sweep::new(self.graph, order, cx.budget)
            .recording(trellis)
            .watching(on_cut)
            .forward(unvisited)?;
        let totals = swept
            .ends
            .iter()
            .map(|&(node, value)| Ok((value + self.end_value(node, cx.budget)?, value, node)));
        let totals = totals.collect::<Result<Vec<_>>>()?;
        let Some((total, value, end)) = totals.into_iter().min_by_key(|end| end.0) else { return Ok(None) };
        self.bound = total;
        self.offer(total, None);
        let trace = |trellis: Trellis<_>| {
            trellis.trace_from((self.graph, order), end, &mut Rank { value, ties: 0 }, cx.budget)
        };
        let path = swept.trellis.map(trace).transpose()?;
        self.scored(total, path, cx.budget).map(Some)
    }

    fn end_value(&mut self, node: u32, budget: &Budget) -> Result<i128> {
        let Explorer { space, states, .. } = &mut self.graph.explorer;
        end_value(&mut **space, self.order, states.get(node), budget)
    }

    /// Leaves what it has found and proved, also when it is stopped.
    fn search(&mut self, guides: Guides, strategy: Strategy, cx: &mut Context) -> Result<Option<Scored>> {
        let RunGraph { explorer, schedule, held, .. } = &mut *self.graph;
        let (order, is_timed, is_traced) =
            (self.order, schedule.has_timeline, cx.listening() && !schedule.has_timeline);
        let is_guided = !guides.is_empty();
        let quiet = &Context { listener: None, tactics: Tactics { strategy, ..cx.tactics }, ..*cx };
        let found = cx.found.filter(|_| cx.witness);
        let on_better = |space: &mut dyn Space, path: &[u64], bound| {
            let lengths = if is_timed { leg_lengths(path, space.words(), schedule) } else { Vec::new() };
            if let Ok((value, run)) =
                spell_out(space, order, (path, schedule.written(lengths)), &salvage(path, cx.budget))
                && let Ok(cost) = order.cost(value)
            {
                announce(found, &Scored::new(cost, Some(run)), order.bound(bound));
            }
        };
        let mut plan = |explorer: &mut Explorer, guides| {
            let mut objective = Objective::new(&*explorer.space, order, guides);
            objective.end = held.clone().map(|held| held.1);
            objective.keeps_paths = cx.witness || is_guided;
            let mut planner = Planner::new(explorer, objective, is_timed, quiet);
            planner.on_better = found.is_some().then_some(&on_better);
            let finished =
                planner.run().and_then(|()| if is_traced { planner.tell_states(cx.budget) } else { Ok(()) });
            self.bound = self.bound.max(planner.bound());
            self.potentials = std::mem::take(&mut planner.potentials);
            (finished, planner.board().best, std::mem::take(&mut planner.board().path))
        };
        let (finished, value, path) = if is_timed {
            let timed = Timed::new(&mut *explorer.space, order, guides);
            let guides = timed.guides();
            plan(&mut Explorer::new(Box::new(timed)), guides)
        } else {
            plan(explorer, guides)
        };
        if value != NO_RUN {
            self.offer(value, None);
        }
        if is_guided {
            self.guided_path.clone_from(&path);
        }
        if let Err(error) = finished {
            let budget = &salvage(&path, cx.budget);
            if error.is_limit()
                && cx.witness
                && value != NO_RUN
                && let Ok((value, run)) = self.spell_out(&path, budget)
            {
                self.offer(value, Some(run));
            }
            return Err(error);
        }
        if is_traced {
            self.narrate(&path, is_guided, cx)?;
        }
        if value == NO_RUN {
            return Ok(None);
        }
        let (value, witness) = match cx.witness {
            true => self.spell_out(&path, cx.budget).map(|(value, run)| (value, Some(run)))?,
            false => (value, None),
        };
        Ok(Some(Scored::new(order.cost(value)?, witness)))
    }

    /// The run through the states that a search has left, and its value.
    fn spell_out(&mut self, path: &[u64], budget: &Budget) -> Result<(i128, Assignment)> {
        let (space, schedule) = (&mut *self.graph.explorer.space, &self.graph.schedule);
        let (path, lengths) = match schedule.has_timeline {
            true => untimed(path, space.words(), schedule),
            false => (path.into(), Vec::new()),
        };
        spell_out(space, self.order, (&path, schedule.written(lengths)), budget)
    }

    fn narrate(&mut self, path: &[u64], is_guided: bool, cx: &mut Context) -> Result<()> {
        let explorer = &mut self.graph.explorer;
        let end =
            path.rchunks(explorer.space.words()).next().map(|end| explorer.states.intern(end, cx.budget));
        let (end, states) = (end.transpose()?, self.graph.states(0));
        let sets = (&StateSet::full(states), &StateSet::of(states, end.map(|end| end as usize)));
        cx.narrowed(self.graph, (0, "search"), sets, || match end {
            Some(end) => format!("of the states met, a best run ends in {}", self.graph.explorer.name(end)),
            None if is_guided => "no state that the promises leave meets the goal".into(),
            None => "no state that can be reached meets the goal".into(),
        })
    }

    /// Appends the `k` best runs as they are proved. The optimum has been found, and is the bound.
    fn rank(&mut self, k: usize, ranked: &mut Vec<Scored>, budget: &Budget) -> Result<()> {
        let advise = |error: Error| {
            if error.is_limit() { error } else { error.help("leave out `best`, or shorten the gaps") }
        };
        let mut runs = Vec::new();
        let searched = if !self.graph.schedule.has_timeline {
            best_runs(
                &mut self.graph.explorer,
                (self.order, k),
                (&self.potentials, self.bound),
                &mut runs,
                budget,
            )
        } else if self.graph.schedule.length().0 > MOST_MOVES.into() {
            return Err(advise(too_long()));
        } else {
            self.graph.restart();
            let semiring = KBest { order: self.order, k };
            let swept = Sweep::new(self.graph, semiring, budget)
                .recording(Some(Trellis::optional()))
                .forward(unvisited)?;
            let trellis = swept.trellis.ok_or_else(|| advise(too_long()))?;
            // Each of the best runs to an end, with the number of its equals before it.
            let mut ends = Vec::new();
            for (node, values) in &swept.ends {
                let end = self.end_value(*node, budget)?;
                let ties = |rank: usize| rank - values.partition_point(|&other| other < values[rank]);
                ends.extend(
                    (0..values.len()).map(|rank| (values[rank] + end, *node, values[rank], ties(rank))),
                );
                if ends.len() > 2 * k {
                    ends.sort_by_key(|end| end.0);
                    ends.truncate(k);
                }
            }
            ends.sort_by_key(|end| end.0);
            ends.into_iter().take(k).try_for_each(|(total, node, value, ties)| {
                budget.reached(runs.len(), "run ranked");
                let picker = &mut Rank { value, ties };
                let path = trellis.trace_from((&mut *self.graph, semiring), node, picker, budget);
                path.map(|path| runs.push((total, path)))
            })
        };
        let salvage = searched.is_err().then(|| budget.for_salvage(10 * budget.params().search_salvage_work));
        for (value, path) in runs {
            match self.scored(value, Some(path), salvage.as_ref().unwrap_or(budget)) {
                Ok(scored) => ranked.push(scored),
                Err(error) => return searched.and(Err(error)),
            }
        }
        searched
    }

    /// Looks for some run with a narrow beam. A fault ends that as its limit does, and what it has found stands.
    fn first_solution(&mut self, work: u64, budget: &Budget) {
        let (budget, bound) = (&budget.for_salvage(work), self.bound);
        let found = self.search(
            Guides::default(),
            Strategy::Beam,
            &mut Context { witness: true, ..Context::quiet(budget) },
        );
        if let Ok(Some(Scored { cost, witness, .. })) = found {
            self.offer(self.order.value(cost), witness);
        }
        self.bound = bound;
    }

    fn stopped(&mut self, limit: Error, ranked: Vec<Scored>, cx: &Context) -> Result<Outcome> {
        // Who asks for a witness is better served by a worse run than by a bare cost.
        let bare = self.incumbent.take_if(|incumbent| cx.witness && incumbent.witness.is_none());
        self.graph.restart();
        if self.known_cost().is_none_or(|cost| self.order.value(cost) > self.bound) {
            self.first_solution(cx.budget.params().search_salvage_work, cx.budget);
        }
        let optimum = ranked.first().cloned().or(self.incumbent.take()).or(bare);
        Outcome::stopped(limit, Outcome::Best { optimum, ranked }, Some(self.order.bound(self.bound)))
    }
}

/// Enough work to spell out a path, apart from that of the search.
fn salvage(path: &[u64], budget: &Budget) -> Budget {
    budget.for_salvage(budget.params().search_salvage_work + 1000 * path.len().min(1 << 16) as u64)
}

fn announce(found: Option<Found>, best: &Scored, bound: i64) {
    found.inspect(|found| {
        found(None, &Incumbent { best: best.clone(), bounds: vec![bound], rising: Some(0) })
    });
}
