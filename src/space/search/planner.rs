//! Shares the work between a method that proves and a beam that finds, by the progress that each makes.

use super::astar::AStar;
use super::beam::Beam;
use super::exhaustive::Exhaustive;
use super::expander::Expander;
use super::labels::LabelStore;
use super::objective::{NO_RUN, Objective, Scoreboard};
use crate::answer::event::Context;
use crate::answer::tactics::Strategy;
use crate::base::budget::Budget;
use crate::base::error::{Kind, Result};
use crate::base::scheduler::Scheduler;
use crate::space::definition::Space;
use crate::space::explorer::Explorer;

enum Prover {
    AStar(Box<AStar>),
    /// For promises without a bound on what moves can still gain.
    Layers(Box<Beam>),
    /// For no promises at all, where moves can gain.
    Exhaustive(Exhaustive),
}

/// The effort that a method has had.
#[derive(Clone, Copy, Default)]
struct Pace {
    spent: u64,
    /// What it had spent when it last raised the bound or, if it is the beam, improved the incumbent.
    progressed_at: Option<u64>,
}

pub(in crate::space) struct Planner<'s, 'a> {
    explorer: &'s mut Explorer<'a>,
    expander: Expander<'s>,
    prover: Option<Prover>,
    beam: Option<Beam>,
    paces: [Pace; 2],
    /// Whether the beam may go on alone when the prover runs out of memory.
    may_fall_back: bool,
    /// No run that has not been found has a lower value, unless it passes a fault.
    open: i128,
    /// The least value of a run to each of the explorer's states, if they all had to be found.
    pub potentials: Vec<i128>,
    pub on_better: Option<OnBetter<'s>>,
}

/// Hears of each better run's states, and of the bound at that time.
type OnBetter<'s> = &'s dyn Fn(&mut dyn Space, &[u64], i128);

impl<'s, 'a> Planner<'s, 'a> {
    /// The explorer must have met nothing. A space that `is_finite` has no run longer than some number of moves.
    pub fn new<'c: 's>(
        explorer: &'s mut Explorer<'a>,
        mut objective: Objective,
        is_finite: bool,
        cx: &Context<'c>,
    ) -> Self {
        objective.keeps_paths |= objective.may_improve();
        let prover = (cx.tactics.strategy != Strategy::Beam).then(|| match objective.guides.bounds {
            _ if objective.guides.is_empty() && (objective.may_improve() || !objective.order.minimises()) => {
                Prover::Exhaustive(Exhaustive::default())
            }
            0 if objective.may_improve() => Prover::Layers(Beam::unlimited(&objective).into()),
            _ => Prover::AStar(AStar::new(&objective).into()),
        });
        let beam = (cx.tactics.strategy != Strategy::AStar).then(|| Beam::narrow(&objective, is_finite));
        // A case that shares the memory is tried again with all of it, which keeps answers apart from threads.
        let may_fall_back = cx.ranks.is_none() && !cx.budget.has_rivals();

        let (expander, paces) = (Expander::new(objective, NO_RUN, cx.budget), Default::default());
        Self {
            explorer,
            expander,
            prover,
            beam,
            paces,
            may_fall_back,
            open: i128::MIN,
            potentials: Vec::new(),
            on_better: None,
        }
    }

    pub fn board(&mut self) -> &mut Scoreboard {
        &mut self.expander.board
    }

    /// The proved lower bound on the value of any run.
    pub fn bound(&self) -> i128 {
        let board = &self.expander.board;
        self.open.min(board.best).min(board.fault.as_ref().map_or(NO_RUN, |fault| fault.0))
    }

    /// Searches until the incumbent is proved to be the best, or that there is no run.
    pub fn run(&mut self) -> Result<()> {
        let (params, mut scheduler) =
            (self.expander.budget.params(), Scheduler::new(1, u64::MAX, [(0, 1), (1, 1)]));
        scheduler.delay(1, 1);
        while !self.is_done()? {
            let (shares, spent) = (self.shares(), self.paces.map(|pace| pace.spent));
            let beam_has_work = self
                .beam
                .as_ref()
                .is_some_and(|it| it.bound < self.expander.board.best || !self.awaits_prover());
            let Some((side, _)) = scheduler.next(|side| [self.prover.is_some(), beam_has_work][side]) else {
                break;
            };
            let round = params.planning_round.max((spent[0] + spent[1]) / params.planning_growth);
            let effort = if spent == [0; 2] { round } else { round * shares[side] / (shares[0] + shares[1]) };
            let turn = self.take_turn(side, spent[side] + effort.max(1));
            scheduler.set_share(side, shares[side]);
            scheduler.charge(side, self.paces[side].spent - spent[side]);
            match (turn, &mut self.beam) {
                (Err(error), Some(beam)) if error.kind() == Kind::Memory && self.may_fall_back => {
                    self.prover.take().ok_or(error)?;
                    self.explorer.clear();
                    beam.retreat(&self.expander.objective);
                }
                (turn, _) => turn?,
            }
        }
        Ok(())
    }

    /// Whether only the prover can end the search, since it also has to show that there is no cycle.
    fn awaits_prover(&self) -> bool {
        matches!(self.prover, Some(Prover::Exhaustive(_))) && self.open != NO_RUN
    }

    fn is_done(&self) -> Result<bool> {
        let Scoreboard { best, fault, .. } = &self.expander.board;
        match fault {
            _ if self.awaits_prover() => Ok(false),
            // No bound will ever pass an estimate that is itself unbounded.
            Some((estimate, error)) if estimate < best && self.open.max(-(1 << 96)) > *estimate => {
                Err(error.clone())
            }
            _ => Ok(self.open >= *best),
        }
    }

    /// Those of the prover and the beam, by the progress that each has made of late.
    fn shares(&self) -> [u64; 2] {
        let ([proving, finding], objective) = (&self.paces, &self.expander.objective);
        let is_blind = objective.guides.is_empty();
        let proves = is_blind || proving.progressed_at.is_some_and(|at| proving.spent <= at + at / 4);
        let finds = finding.progressed_at.map_or(!is_blind, |at| finding.spent <= 4 * at);
        match (proves, finds) {
            _ if is_blind && finding.progressed_at.is_none() => {
                [self.expander.budget.params().favour_over_blind_beam, 1]
            }
            _ if self.expander.board.best == NO_RUN => [1, 1],
            (true, _) if is_blind => [if finds { 8 } else { 24 }, 1],
            (true, false) => [12, 1],
            (true, true) => [4, 1],
            (false, false) => [2, 1],
            (false, true) => [1, 1],
        }
    }

    /// Lets the prover, which is side 0, or the beam work until it has spent so much in all.
    fn take_turn(&mut self, side: usize, allowed: u64) -> Result<()> {
        let mut result = Ok(());
        while result.is_ok() && self.paces[side].spent < allowed && self.is_done() == Ok(false) {
            let before = (self.expander.effort, self.open, self.expander.board.best);
            result = if side == 0 { self.prove() } else { self.find() };
            let (pace, best) = (&mut self.paces[side], self.expander.board.best);
            pace.spent += 1 + self.expander.effort - before.0;
            if [self.open > before.1, best < before.2][side] {
                pace.progressed_at = Some(pace.spent);
            }
            if let Some(on_better) = self.on_better.filter(|_| best < before.2) {
                self.settle(side);
                let bound = self.bound();
                on_better(&mut *self.explorer.space, &self.expander.board.path, bound);
            }
            let order = self.expander.objective.order;
            let incumbent = (best != NO_RUN).then(|| order.bound(best));
            self.expander.budget.improved(incumbent, Some(order.bound(self.bound())));
        }
        self.settle(side);
        result
    }

    /// Has a side spell out the incumbent, if it has found a new one.
    fn settle(&mut self, side: usize) {
        let Expander { objective, board, .. } = &mut self.expander;
        match (&self.prover, &self.beam) {
            (_, Some(beam)) if side == 1 => beam.settle(objective, board),
            (Some(Prover::AStar(search)), _) => search.settle(objective, board),
            (Some(Prover::Layers(layers)), _) => layers.settle(objective, board),
            _ => {}
        }
    }

    fn prove(&mut self) -> Result<()> {
        let (explorer, expander) = (&mut *self.explorer, &mut self.expander);
        let bound = match &mut self.prover {
            Some(Prover::AStar(search)) => {
                search.advance(&mut *explorer.space, expander, expander.board.best).map(|()| search.bound)?
            }
            Some(Prover::Layers(layers)) => {
                layers.advance(&mut *explorer.space, expander).map(|()| layers.bound)?
            }
            Some(Prover::Exhaustive(search)) => {
                if !search.advance(explorer, expander)? {
                    return Ok(());
                }
                expander.board.fault = None;
                if expander.objective.order.minimises()
                    && explorer.all_edges().iter().all(|edge| edge.weight >= 0)
                {
                    // No move improves a run after all, so cycles do no harm.
                    explorer.forget_moves();
                    expander.objective.least_move = 0;
                    self.prover = Some(Prover::AStar(AStar::new(&expander.objective).into()));
                    self.beam = None;
                    return Ok(());
                }
                self.potentials = search.conclude(explorer, expander)?;
                NO_RUN
            }
            None => return Ok(()),
        };
        self.open = self.open.max(bound);
        Ok(())
    }

    fn find(&mut self) -> Result<()> {
        let awaits_prover = self.awaits_prover();
        let Some(beam) = &mut self.beam else { return Ok(()) };
        if beam.bound >= self.expander.board.best && awaits_prover {
            return Ok(());
        }
        beam.advance(&mut *self.explorer.space, &mut self.expander)?;
        if !awaits_prover {
            self.open = self.open.max(beam.bound);
        }
        Ok(())
    }

    /// Has the explorer number the states that the prover has met, for a trace.
    pub fn tell_states(&mut self, budget: &Budget) -> Result<()> {
        let Some(Prover::AStar(search)) = &self.prover else { return Ok(()) };
        search.labels.states().try_for_each(|state| self.explorer.states.intern(state, budget).map(drop))
    }

    /// After a search without guides: the least value of a run to each state that can lie on a best run.
    pub fn distances(mut self) -> Result<Distances> {
        let (mut labels, ceiling) = (None, self.expander.board.best.saturating_add(1));
        if self.potentials.is_empty() {
            // The search has passed over the runs that only equal the incumbent.
            (self.prover, self.beam, self.expander.objective.is_uniform) = (None, None, false);
            let mut search = AStar::new(&self.expander.objective);
            while search.bound < ceiling {
                *self.board() = Scoreboard::new(ceiling);
                search.advance(&mut *self.explorer.space, &mut self.expander, ceiling)?;
                self.board()
                    .fault
                    .take()
                    .filter(|fault| fault.0 < ceiling)
                    .map_or(Ok(()), |fault| Err(fault.1))?;
            }
            labels = Some(search.labels);
        }
        Ok(Distances { labels, potentials: self.potentials })
    }
}

pub(in crate::space) struct Distances {
    labels: Option<LabelStore>,
    potentials: Vec<i128>,
}

impl Distances {
    pub fn to(&self, explorer: &Explorer, node: u32) -> Option<i128> {
        match &self.labels {
            Some(labels) => labels.value_of(explorer.states.get(node)),
            None => self.potentials.get(node as usize).copied(),
        }
    }
}
