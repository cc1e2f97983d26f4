//! Picks the method for each question about a space.

use num_bigint::BigUint;

use super::count_best::count_best;
use super::definition::Space;
use super::explorer::Explorer;
use super::graph::RunGraph;
use super::optimise::Optimiser;
use super::pattern::Pattern;
use super::promises::{Breach, broken_promises};
use super::replay::replay;
use super::state_graph::state_graph;
use super::timed::Timed;
use crate::answer::ask::Ask;
use crate::answer::cost::CostForm;
use crate::answer::event::Context;
use crate::answer::explanation::{Explanation, Fact, Summary};
use crate::answer::logbook::Logbook;
use crate::answer::names::Names;
use crate::answer::outcome::{Assignment, Outcome, Scored, Shares};
use crate::answer::solver::{ClaimedRun, LogAnalysis, Model, Pin, Rehearsal, Solver, StateGraph};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result, unless_faulty, unless_limited};
use crate::base::random::Random;
use crate::base::set::StateSet;
use crate::base::text::{counted, shortened};
use crate::hmm;
use crate::sweep::explain::{dead_end, explain};
use crate::sweep::leap::Leap;
use crate::sweep::looks::Looks;
use crate::sweep::marginals::marginals;
use crate::sweep::pass::{Sweep, unvisited};
use crate::sweep::reach::{Passage, Reachability};
use crate::sweep::real::Real;
use crate::sweep::semiring::{Counting, Modular, Optimal, Tropical};
use crate::sweep::trellis::{MOST_MOVES, Trellis, too_long};

/// Over longer runs rounding errors could add up to something visible, so shares come from exact counts.
const MOST_MOVES_IN_FLOATS: u128 = 1_000_000;

impl<'a> Model<'a> {
    /// The model of a [`Space`].
    ///
    /// # Errors
    /// If its states have no words, or its modulus is not from 1 to 2⁶² − 1.
    pub fn space(space: impl Space + 'a) -> Result<Self> {
        Self::analysed_space(Box::new(space), None)
    }

    pub(crate) fn analysed_space(
        space: Box<dyn Space + 'a>,
        analysis: Option<Box<dyn LogAnalysis>>,
    ) -> Result<Self> {
        if space.words() == 0 {
            return Err(Error::new("a state must have at least one word"));
        }
        if let Some(modulo) = space.scoring().modulo.filter(|modulo| !(1..1 << 62).contains(modulo)) {
            return Err(Error::new(format_args!(
                "the modulus {modulo} is outside the limit of 1 to 2^62 - 1"
            )));
        }
        let mut graph = RunGraph::new(space);
        graph.analysis = analysis;
        Ok(Self(Box::new(graph)))
    }
}

impl RunGraph<'_> {
    /// The value of all runs together, if there are any.
    fn total<S: Leap>(&mut self, semiring: S, budget: &Budget) -> Result<Option<S::Value>> {
        let ends = Sweep::new(self, semiring, budget).forward(unvisited)?.ends;
        Ok(semiring.sum(ends.into_iter().map(|(_, value)| value)))
    }

    fn count(&mut self, cx: &Context) -> Result<Outcome> {
        let space = &self.explorer.space;
        let count = match (space.scoring().counts_best.and_then(objective), space.scoring().modulo) {
            (None, Some(modulo)) => self.total(Modular(modulo), cx.budget)?.map(BigUint::from),
            (None, None) => self.total(Counting, cx.budget)?,
            (Some(order), Some(modulo)) => {
                count_best(self, Optimal { order, counting: Modular(modulo) }, cx)?
            }
            (Some(order), None) => count_best(self, Optimal { order, counting: Counting }, cx)?,
        };
        Ok(Outcome::Count { possible: count.is_some(), count: count.unwrap_or_default() })
    }

    fn sample(&mut self, n: u64, seed: u64, budget: &Budget) -> Result<Outcome> {
        if self.schedule.length().0 > MOST_MOVES.into() {
            let is_possible = !Reachability::new(self).prune(None, budget)?[0].is_empty();
            return if is_possible { Err(too_long()) } else { Ok(Outcome::Samples(Vec::new())) };
        }
        let swept =
            Sweep::new(self, Counting, budget).recording(Some(Trellis::essential())).forward(unvisited)?;
        let Some(trellis) = swept.trellis.filter(|_| !swept.ends.is_empty()) else {
            return Ok(Outcome::Samples(Vec::new()));
        };
        let mut random = Random::new(seed);
        Outcome::samples(n, budget, || {
            let path = trellis.trace((&mut *self, Counting), &swept.ends, &mut random, budget)?;
            self.witness(path, budget)
        })
    }

    /// A sweep prunes nothing aloud, so the passes over sets show which states its runs go through.
    /// They keep more than a sweep does, and may meet a limit that the answer did not.
    fn narrate(&mut self, cx: &mut Context) -> Result<()> {
        self.restart();
        if !cx.retell(|cx| Reachability::new(self).candidates(cx).map(drop))? {
            self.explorer.forget_moves();
        }
        Ok(())
    }

    fn broken_promises(
        &mut self,
        tried @ (order, _): (Tropical, &[u64]),
        work: u64,
        budget: &Budget,
    ) -> Vec<Breach> {
        let guides = self.explorer.space.guides();
        if guides.is_empty() || !self.is_promised {
            return Vec::new();
        } else if !self.schedule.has_timeline {
            return broken_promises(&mut self.explorer, tried, work, budget);
        }
        let timed = Timed::new(&mut *self.explorer.space, order, guides);
        broken_promises(&mut Explorer::new(Box::new(timed)), tried, work, budget)
    }

    /// The best run, unless a promise that the search relied on proves false in a brief trial.
    fn optimise(&mut self, order: Tropical, cx: &mut Context) -> Result<Outcome> {
        let mut optimiser = Optimiser::new(self, order);
        let (outcome, path) = (optimiser.answer(cx)?, optimiser.guided_path);
        if cx.ranks.is_some() || !self.is_promised || self.explorer.space.guides().is_empty() {
            return Ok(outcome);
        }
        self.restart();
        let params = cx.budget.params();
        let work = (cx.budget.work() / params.trial_share)
            .clamp(params.trial_least_work, cx.budget.params().trial_most_work);
        let breaches = self.broken_promises((order, &path), work, &cx.budget.for_salvage(u64::MAX));
        breaches.into_iter().find(|it| it.is_false).map_or(Ok(outcome), |it| Err(it.error))
    }

    /// Reads the name of a state, or of a part of one.
    fn parse_part(&self, name: &str) -> Result<Pattern> {
        let space = &self.explorer.space;
        let whole = || Ok(Pattern::new(space.parse(name)?, vec![u64::MAX; space.words()]));
        space.commentary().parse_part(name).unwrap_or_else(whole)
    }

    /// Plainer words than the looks' for a case that fails whatever its looks say.
    fn blame_the_rules(&mut self, pinned: bool, budget: &Budget) -> Result<Option<String>> {
        if self.explorer.starts(budget)?.is_empty() {
            return Ok(Some("there is no start state".into()));
        }
        if self.schedule.has_looks || pinned {
            return Ok(None);
        }
        let (ends, moves) = (Reachability::new(self).arrive(0, None, budget)?, self.gap_name(0));
        Ok(Some(match ends.is_empty() {
            true => format!("no run lasts for {moves}"),
            false => format!(
                "after {moves} a run is in {}, and that misses the goal",
                Summary::new(self, 0, &ends)
            ),
        }))
    }
}

fn objective(ask: Ask) -> Option<Tropical> {
    match ask {
        Ask::Minimize => Some(Tropical::LEAST),
        Ask::Maximize => Some(Tropical::GREATEST),
        _ => None,
    }
}

impl Solver for RunGraph<'_> {
    fn questions(&self) -> &'static [&'static str] {
        let all =
            &["Candidates", "Count", "Minimize", "Maximize", "Sample", "Probabilities", "Likeliest", "Fit"];
        &all[..all.len() - usize::from(self.analysis.is_none())]
    }

    fn noun(&self) -> &str {
        "run"
    }

    fn count_in_words(&self, count: &str) -> String {
        let space = &self.explorer.space;
        let best = space.scoring().counts_best.map_or("", |ask| {
            if ask == Ask::Maximize { " of the greatest cost" } else { " of the least cost" }
        });
        let modulo = space.scoring().modulo.map(|modulo| format!(", modulo {modulo}")).unwrap_or_default();
        format!("{}{best}{modulo}", counted(count, "run"))
    }

    fn check(&self, ask: Ask) -> Result<()> {
        self.analysis.iter().try_for_each(|it| it.check(ask))?;
        let counts_all = ask == Ask::Count && self.explorer.space.scoring().counts_best.is_none();
        if self.schedule.has_timeline || !(counts_all || ask == Ask::Fit || hmm::is_asked(ask, true)) {
            return Ok(());
        }
        Err(Error::new(format_args!("`{}` needs a timeline", ask.name()))
            .help("give the case one; a `model` has `steps`, `seen` and `log` for that, and the cases of --input take a log from --log"))
    }

    fn rehearse(&mut self, ask: Ask, work: u64, budget: &Budget) -> Rehearsal {
        let (mut found, brief) = (Rehearsal::default(), &budget.for_extras().capped(work));
        if ask != Ask::Count && self.explorer.space.scoring().counts_best.is_some() {
            let idle = "only `Count` can be held to the best runs, so `optimal` does nothing here";
            found.warnings.push(Error::new(idle));
        }
        let solved = match objective(ask) {
            None => self.solve(ask, &mut Context::quiet(brief)).map(drop),
            Some(order) => {
                let mut optimiser = Optimiser::new(self, order);
                let (solved, path) = (optimiser.optimum(&mut Context::quiet(brief)), optimiser.guided_path);
                self.restart();
                for Breach { error, is_false } in self.broken_promises((order, &path), work, budget) {
                    if is_false { &mut found.errors } else { &mut found.warnings }.push(error);
                }
                solved.map(drop)
            }
        };
        found.errors.extend(solved.err().filter(|error| !error.is_limit()));
        found
    }

    fn cost_form(&self) -> CostForm {
        CostForm::single(self.explorer.space.scoring().places)
    }

    fn follows_strategy(&self) -> bool {
        !self.schedule.has_timeline || self.schedule.length().0 <= MOST_MOVES.into()
    }

    fn expect_objective(&mut self, asked: Ask, written: Ask) -> Result<()> {
        // Promises that were made for the opposite question say nothing about this one.
        self.is_promised = objective(written).is_none() || asked == written;
        Ok(())
    }

    fn has_chances(&self) -> bool {
        self.explorer.space.has_chances()
    }

    fn solve(&mut self, ask: Ask, cx: &mut Context) -> Result<Outcome> {
        self.check(ask)?;
        (self.explorer.lists_all_starts, self.held) = (false, None);
        if let Some(outcome) = self.analysis.as_ref().map_or(Ok(None), |it| it.answer(ask, cx))? {
            return Ok(outcome);
        } else if hmm::is_asked(ask, self.has_chances()) {
            let outcome = hmm::answer(self, ask, cx)?;
            if cx.listening() {
                self.narrate(cx)?;
                hmm::narrate(self, &outcome, cx)?;
            }
            return Ok(outcome);
        }
        self.restart();
        let outcome = match (ask, objective(ask)) {
            (_, Some(order)) => self.optimise(order, cx)?,
            (Ask::Count, _) => self.count(cx)?,
            (Ask::Sample { n, seed }, _) => self.sample(n, seed, cx.budget)?,
            _ => return Reachability::new(self).answer(cx),
        };
        if cx.listening() && self.schedule.has_timeline && !matches!(outcome, Outcome::Stopped(_)) {
            self.narrate(cx)?;
        }
        Ok(outcome)
    }

    fn shares(&mut self, looks: &[StateSet], budget: &Budget) -> Result<Option<Shares>> {
        Ok(match self.schedule.length().1 {
            _ if !self.schedule.has_timeline => None,
            ..=MOST_MOVES_IN_FLOATS => Some(marginals(self, Real, looks, budget)?),
            _ => Some(marginals(self, Counting, looks, budget).map_err(|error| {
                if error.is_limit() {
                    error.help("leave out --shares, which needs the exact count")
                } else {
                    error
                }
            })?),
        })
    }

    fn analysis(&self) -> Option<&dyn LogAnalysis> {
        self.analysis.as_deref()
    }

    fn first_break(&mut self, budget: &Budget) -> Result<Option<usize>> {
        if let Some(analysis) = self.analysis().filter(|it| !it.is_plain()) {
            return analysis.first_break(budget);
        }
        self.restart();
        let believed = vec![true; self.steps()];
        dead_end(&mut Reachability::new(self), &believed, None, budget)
    }

    fn check_witness(&self, outcome: &Outcome) -> Result<()> {
        match outcome {
            Outcome::Best { optimum: Some(Scored { witness: None, .. }), .. } => {
                Err(too_long().help("leave out --witness, or shorten the gaps"))
            }
            Outcome::Likeliest { .. } => {
                self.check(Ask::Candidates).map_err(|it| it.help("leave out --witness"))
            }
            _ => Ok(()),
        }
    }

    fn explain(&mut self, ask: Ask, pin: Option<Pin>, budget: &Budget) -> Result<Explanation> {
        self.check(Ask::Candidates)?;
        self.explorer.lists_all_starts = true;
        let name = pin.map_or("", |pin| pin.state.trim());
        let parse =
            |pin: Pin| pin.check_step(self).and_then(|()| Ok((pin.step, self.parse_part(pin.state)?)));
        let pin = pin.map(parse).transpose()?;
        if pin.as_ref().is_some_and(|(_, part)| part.words.len() != self.explorer.space.words()) {
            return Err(Error::new(format_args!("`{}` is no state: its length is wrong", shortened(name))));
        }
        if let Some(order) = objective(ask) {
            self.restart();
            self.held.clone_from(&pin);
            let cx = &mut Context { witness: true, ..Context::quiet(budget) };
            let optimum = Optimiser::new(self, order).optimum(cx);
            self.held = None;
            // Even where no run is the best, the passes can tell what is possible.
            if let Some(Scored { cost, witness: Some(witness), .. }) = unless_faulty(optimum)?.flatten() {
                let text =
                    format!("the best {} costs {cost}", if pin.is_some() { "such run" } else { "run" });
                return Ok(Explanation {
                    story: vec![Fact::Remark { text }],
                    ..Explanation::possible(witness)
                });
            }
        }
        self.restart();
        let number = |(step, part): (usize, Pattern)| {
            if part.is_whole() {
                return Ok((step, Passage::Node(self.explorer.states.intern(&part.words, budget)? as usize)));
            }
            self.marked = Some((part, name.into()));
            Ok((step, Passage::Marked))
        };
        let pin = pin.map(number).transpose()?;
        let mut explanation = explain(&mut Reachability::new(self), pin, budget)?;
        if !explanation.possible
            && explanation.because.is_empty()
            && let Some(text) = self.blame_the_rules(pin.is_some(), budget)?
        {
            explanation.story = vec![Fact::Remark { text }];
            if self.explorer.starts(budget)?.is_empty() {
                let names =
                    unless_limited(self.explorer.space.commentary().clashing_conditions(budget))?.flatten();
                explanation.conditions = names.unwrap_or_default();
            }
        }
        Ok(explanation)
    }

    fn replay(&mut self, told: &ClaimedRun, budget: &Budget) -> Result<()> {
        self.check(Ask::Candidates)?;
        replay(&mut *self.explorer.space, told, budget)
    }

    fn has_moves(&self) -> bool {
        true
    }

    /// A whole run if one can be listed, and otherwise a state for each look.
    fn example(&mut self, budget: &Budget) -> Result<Option<Assignment>> {
        if let Some(best) = self.explorer.space.scoring().counts_best {
            return self.any_solution(best, budget);
        }
        // Promises hold only for the question that they were made for.
        self.is_promised = false;
        let ask = if self.schedule.has_timeline { Ask::Sample { n: 1, seed: 1 } } else { Ask::Minimize };
        match unless_limited(unless_faulty(self.any_solution(ask, &budget.for_extras())))?.flatten().flatten()
        {
            Some(run) => Ok(Some(run)),
            None => self.any_solution(Ask::Candidates, budget),
        }
    }

    fn logbook(&self) -> Logbook {
        let moves = self.schedule.stretches().take(self.steps()).scan(0.0, |moves, legs| {
            *moves += legs.iter().map(|leg| leg.gap.min as f64).sum::<f64>();
            Some(*moves)
        });
        let space = &self.explorer.space;
        Logbook {
            moves: moves.collect(),
            move_seconds: space.commentary().move_seconds(),
            series: space.commentary().readings(),
        }
    }

    fn state_graph(&mut self, budget: &Budget) -> Result<Option<StateGraph>> {
        // The graph ignores the looks, so it may meet a fault that no run does.
        Ok(unless_faulty(state_graph(&mut *self.explorer.space, self.schedule.length().1, budget))?.flatten())
    }
}
