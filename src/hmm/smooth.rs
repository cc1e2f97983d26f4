//! Each state's probability at each look given everything seen, and the looks that fit the rest worst.

use petgraph::Direction::Incoming;

use super::filter::{ForwardPass, Stopover};
use super::ledger::{Ledger, Share};
use super::markov::{Interlude, Markov};
use super::narrow::FewStates;
use super::source::Hidden;
use crate::answer::chances::Posterior;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::sweep::graph::Digraph;
use crate::sweep::layer::Layer;
use crate::sweep::real::{Real, Scaled};
use crate::sweep::semiring::Semiring;

/// `None` if what was seen is impossible.
pub(super) fn probabilities(hidden: &mut impl Hidden, budget: &Budget) -> Result<Option<Posterior>> {
    let quick = FewStates::of(hidden, budget)?.map_or(Ok(None), |few| few.probabilities(hidden, budget))?;
    let ledger = match quick.map_or_else(|| smooth(hidden, Some(Scaled::ZERO), budget), |it| Ok(Some(it))) {
        // A look may guard against a fault, which only a ghost would meet.
        Err(fault) if !fault.is_limit() => smooth(hidden, None, budget)?,
        ledger => ledger?,
    };
    ledger.map(|ledger| ledger.finish(hidden, budget)).transpose()
}

fn smooth(hidden: &mut impl Hidden, ghost: Option<Scaled>, budget: &Budget) -> Result<Option<Ledger>> {
    let mut pass = ForwardPass::new(hidden, Real, ghost, budget);
    let Some((total, ln)) = pass.run()? else { return Ok(None) };
    let (looks, nodes) = (pass.last_stage() - 1, pass.markov.nodes());
    budget.reserve(nodes * size_of::<Scaled>())?;
    let mut smoother = Smoother {
        ledger: Ledger::new(ln + total.ln_over(Scaled::ONE), (looks, nodes)),
        by_node: vec![Scaled::ZERO; nodes],
        later: Vec::new(),
        futures: Vec::new(),
    };
    smoother.ledger.bounded = pass.gave_up_at;
    pass.rewind(|markov, stop| {
        if stop.stage > 0 {
            smoother.look_ahead(markov, &stop, budget)?;
        }
        if (1..=looks).contains(&stop.stage) { smoother.weigh(&stop, budget) } else { Ok(()) }
    })?;
    Ok(Some(smoother.ledger))
}

struct Smoother {
    ledger: Ledger,
    /// For the states of the stage after this one, the chance of all that is seen from there on.
    later: Layer<Scaled>,
    /// Zero but while it holds `later`.
    by_node: Vec<Scaled>,
    /// For each state of this stage, the chance of all that is seen after it.
    futures: Vec<Scaled>,
}

impl Smoother {
    fn look_ahead<H: Hidden>(
        &mut self,
        markov: &mut Markov<H>,
        stop: &Stopover<Real>,
        budget: &Budget,
    ) -> Result<()> {
        self.futures.clear();
        if stop.stage > markov.hidden.steps() {
            self.futures.resize(stop.visits.len(), Scaled::ONE);
        } else {
            let interlude = Interlude::of(&markov.hidden.gaps(stop.stage));
            if interlude == Interlude::Longer {
                let later = std::mem::take(&mut self.later);
                self.later = markov.cross((Real, None), (stop.stage, Incoming), later, budget)?.ends;
            }
            self.by_node.resize(markov.nodes(), Scaled::ZERO);
            self.later.iter().for_each(|&(node, value)| self.by_node[node as usize] = value);
            for visit in stop.visits {
                let mut future = self.by_node[visit.node as usize];
                if interlude == Interlude::OneMove {
                    let edges = markov.edges(visit.node).unwrap_or_default();
                    let onward =
                        edges.iter().map(|it| Real.extended(&self.by_node[it.target().index()], it.weight));
                    future = onward.reduce(Scaled::plus).unwrap_or(Scaled::ZERO);
                    budget.tick(edges.len())?;
                }
                self.futures.push(future);
            }
            self.later.drain(..).for_each(|(node, _)| self.by_node[node as usize] = Scaled::ZERO);
        }
        let seen = stop
            .visits
            .iter()
            .zip(&self.futures)
            .map(|(visit, future)| (visit.node, future.times(visit.fit)));
        self.later.extend(seen.filter(|entry| !entry.1.is_zero()));
        Ok(())
    }

    fn weigh(&mut self, stop: &Stopover<Real>, budget: &Budget) -> Result<()> {
        let (mut unseen, mut seen) = (Scaled::ZERO, Scaled::ZERO);
        for (visit, through) in stop.visits.iter().zip(&mut self.futures) {
            *through = through.times(visit.arrived);
            (unseen, seen) = (unseen.plus(*through), seen.plus(through.times(visit.fit)));
        }
        let shares = stop.visits.iter().zip(&self.futures).map(|(visit, through)| {
            let with = Some(through.times(visit.fit)).filter(|it| !it.is_zero()).map(|it| it.over(seen));
            Share { node: visit.node, with, without: through.over(unseen) }
        });
        self.ledger.record((shares, 1.0), stop.top.map(|top| unseen.ln_over(seen) - top), budget)
    }
}
