//! The forward-backward algorithm: each state's posterior probability at each look, given everything seen.

use petgraph::Direction::Incoming;

use super::dense::{self, Explored};
use super::filter::{Filter, Forward, Visit, forward};
use super::model::Hmm;
use super::posterior::{PosteriorBuilder, Share};
use super::transitions::Transitions;
use crate::answer::chances::Posterior;
use crate::base::budget::Budget;
use crate::base::error::{Result, unless_faulty};
use crate::sweep::graph::{Digraph, Joint, Layered};
use crate::sweep::layer::Layer;
use crate::sweep::real::{Real, Scaled};
use crate::sweep::step::pull;

/// The posterior, or `None` if what was seen is impossible.
pub(super) fn probabilities(hmm: &mut dyn Hmm, budget: &Budget) -> Result<Option<Posterior>> {
    let (looks, mut found) = (hmm.steps(), None);
    if let Some((table, stages, mut chances)) = Explored::of(hmm, budget)? {
        // A fault may lie in a state that is not possible there.
        found = unless_faulty(dense::smooth((&table, &stages), &mut chances, looks, budget))?.map(Result::ok);
    }
    let posterior = match found.map_or_else(|| smooth(hmm, Some(Scaled::ZERO), budget), Ok) {
        // A look may guard against a fault, which only a ghost would meet.
        Err(fault) if !fault.is_limit() => smooth(hmm, None, budget)?,
        posterior => posterior?,
    };
    posterior.map(|posterior| posterior.finish(hmm, budget)).transpose()
}

fn smooth(hmm: &mut dyn Hmm, ghost: Option<Scaled>, budget: &Budget) -> Result<Option<PosteriorBuilder>> {
    let (looks, graph) = (hmm.steps(), &mut Transitions::new(hmm));
    let Some(Forward { pass, total, ln_scale }) = forward(graph, (Real, ghost), budget)? else {
        return Ok(None);
    };
    let nodes = pass.recursion.sweep.graph.nodes();
    budget.reserve(nodes * size_of::<Scaled>())?;
    let mut posterior =
        PosteriorBuilder::new(ln_scale + total.ln_over(Scaled::ONE), (looks, looks), nodes, budget)?;
    posterior.bounded = pass.recursion.gave_up_at;
    let mut backward = Backward::default();
    pass.rewind(budget, |filter, stage, visits, scale| {
        if stage > 0 {
            backward.retreat(filter, stage, visits)?;
        }
        if !(1..=looks).contains(&stage) {
            return Ok(());
        }
        // A state's weight given all other looks, and then given this one too.
        let (mut unseen, mut seen) = (Scaled::ZERO, Scaled::ZERO);
        for (visit, through) in visits.iter().zip(&mut backward.betas) {
            *through = through.times(visit.predicted);
            (unseen, seen) = (unseen.plus(*through), seen.plus(through.times(visit.fit)));
        }
        let shares = visits.iter().zip(&backward.betas).map(|(visit, through)| {
            let with = Some(through.times(visit.fit)).filter(|it| !it.is_zero()).map(|it| it.over(seen));
            Share { node: visit.node, with, without: through.over(unseen) }
        });
        posterior.record(stage - 1, shares, scale.emission.map(|top| unseen.ln_over(seen) - top), budget)
    })?;
    Ok(Some(posterior))
}

/// The backward algorithm, over the states that the forward one has visited.
#[derive(Default)]
struct Backward {
    /// For the states of the stage after this one, the probability of all that is seen from there on.
    later: Layer<Scaled>,
    /// Zero but while it holds `later`.
    by_node: Vec<Scaled>,
    /// For each state of this stage, the probability of all that is seen after it.
    betas: Vec<Scaled>,
}

impl Backward {
    /// Goes back to this stage from the one after it.
    #[inline]
    fn retreat(&mut self, filter: &mut Filter<Real>, stage: usize, visits: &[Visit<Real>]) -> Result<()> {
        let sweep = &mut filter.sweep;
        self.betas.clear();
        if stage > sweep.graph.hmm.steps() {
            self.betas.resize(visits.len(), Scaled::ONE);
        } else {
            let is_one_move = matches!(sweep.graph.joint(stage), Joint::Arc);
            if !is_one_move {
                self.later = sweep.across((stage, Incoming), std::mem::take(&mut self.later))?;
            }
            self.by_node.resize(sweep.graph.nodes(), Scaled::ZERO);
            self.later.iter().for_each(|&(node, value)| self.by_node[node as usize] = value);
            let later = |node: u32| Some(&self.by_node[node as usize]);
            for visit in visits {
                let beta = match is_one_move {
                    true => pull(sweep.graph, Real, (stage, visit.node), later, sweep.budget)?,
                    false => later(visit.node).copied(),
                };
                self.betas.push(beta.unwrap_or(Scaled::ZERO));
            }
            self.later.drain(..).for_each(|(node, _)| self.by_node[node as usize] = Scaled::ZERO);
        }
        let seen = visits.iter().zip(&self.betas).map(|(visit, beta)| (visit.node, beta.times(visit.fit)));
        self.later.extend(seen.filter(|entry| !entry.1.is_zero()));
        Ok(())
    }
}
