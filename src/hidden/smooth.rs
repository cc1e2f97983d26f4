//! Each state's probability at each look given everything seen, and the looks that fit the rest worst.

use petgraph::Direction::Incoming;

use super::filter::{ForwardPass, Halt};
use super::markov::{Interlude, Markov};
use super::source::Hidden;
use crate::answer::chances::{Belief, Posterior, StateNames, Suspect};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::growth::make_room;
use crate::sweep::graph::Digraph;
use crate::sweep::layer::Layer;
use crate::sweep::real::{Real, Scaled};
use crate::sweep::semiring::Semiring;

/// While the looks times the states are no more than this, every possible state is listed.
const FEW: usize = 1 << 20;
/// Beyond that, a state below this probability is not, and nor are more than this in all, or than so many a look.
const NEGLIGIBLE: f64 = 1e-10;
const MOST_LISTED: usize = 1 << 23;
const ALWAYS_LISTED: usize = 8;
/// A hundredth of the looks are suspects, within these bounds.
const SUSPECTS: (usize, usize) = (100, 10_000);

/// `None` if what was seen is impossible.
pub(super) fn probabilities(hidden: &mut impl Hidden, budget: &Budget) -> Result<Option<Posterior>> {
    // A look may guard against a fault, which only a ghost would meet.
    match smooth(hidden, Some(Scaled::ZERO), budget) {
        Err(fault) if !fault.is_limit() => smooth(hidden, None, budget),
        smoothed => smoothed,
    }
}

fn smooth(hidden: &mut impl Hidden, ghost: Option<Scaled>, budget: &Budget) -> Result<Option<Posterior>> {
    let mut pass = ForwardPass::new(hidden, Real, ghost, budget);
    let Some((total, ln)) = pass.run()? else { return Ok(None) };
    let (looks, nodes) = (pass.last_stage() - 1, pass.markov.nodes());
    budget.reserve(nodes * size_of::<Scaled>())?;
    let mut smoother = Smoother {
        posterior: Posterior { log_likelihood: ln + total.ln_over(Scaled::ONE), ..Posterior::default() },
        quota: (looks.saturating_mul(nodes) > FEW).then(|| ALWAYS_LISTED.max(MOST_LISTED / looks)),
        by_node: vec![Scaled::ZERO; nodes],
        later: Vec::new(),
        futures: Vec::new(),
        listed: Vec::new(),
        misfits: Vec::new(),
    };
    pass.rewind(|markov, halt| {
        if halt.stage > 0 {
            smoother.look_ahead(markov, &halt, budget)?;
        }
        if (1..=looks).contains(&halt.stage) { smoother.weigh(&halt, budget) } else { Ok(()) }
    })?;
    drop(pass);
    smoother.finish(hidden, budget).map(Some)
}

/// How a look fits the others, and the state that they make likeliest, with its probability.
struct Misfit {
    look: usize,
    surprise: f64,
    expected: (u32, f64),
}

struct Smoother {
    /// Its looks are in reverse, and its states are nodes.
    posterior: Posterior,
    quota: Option<usize>,
    /// For the states of the stage after this one, the chance of all that is seen from there on.
    later: Layer<Scaled>,
    /// Zero but while it holds `later`.
    by_node: Vec<Scaled>,
    /// For each state of this stage, the chance of all that is seen after it.
    futures: Vec<Scaled>,
    listed: Vec<(u32, f64)>,
    misfits: Vec<Misfit>,
}

impl Smoother {
    fn look_ahead<H: Hidden>(
        &mut self,
        markov: &mut Markov<H>,
        halt: &Halt<Real>,
        budget: &Budget,
    ) -> Result<()> {
        self.futures.clear();
        if halt.stage > markov.hidden.steps() {
            self.futures.resize(halt.visits.len(), Scaled::ONE);
        } else {
            let interlude = Interlude::of(&markov.hidden.gaps(halt.stage));
            if interlude == Interlude::Longer {
                let later = std::mem::take(&mut self.later);
                self.later = markov.cross((Real, None), (halt.stage, Incoming), later, budget)?.ends;
            }
            self.by_node.resize(markov.nodes(), Scaled::ZERO);
            self.later.iter().for_each(|&(node, value)| self.by_node[node as usize] = value);
            for visit in halt.visits {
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
        let seen = halt
            .visits
            .iter()
            .zip(&self.futures)
            .map(|(visit, future)| (visit.node, future.times(visit.fit)));
        self.later.extend(seen.filter(|entry| !entry.1.is_zero()));
        Ok(())
    }

    fn weigh(&mut self, halt: &Halt<Real>, budget: &Budget) -> Result<()> {
        let (mut unseen, mut seen) = (Scaled::ZERO, Scaled::ZERO);
        for (visit, through) in halt.visits.iter().zip(&mut self.futures) {
            *through = through.times(visit.arrived);
            (unseen, seen) = (unseen.plus(*through), seen.plus(through.times(visit.fit)));
        }
        self.listed.clear();
        let (mut expected, mut count, mut omitted) = ((0, 0.0), 0, 0.0);
        for (visit, through) in halt.visits.iter().zip(&self.futures) {
            let (without, with) = (through.over(unseen), through.times(visit.fit));
            if without > expected.1 {
                expected = (visit.node, without);
            }
            count += usize::from(!with.is_zero());
            match with.over(seen).min(1.0) {
                _ if with.is_zero() => {}
                tiny if tiny < NEGLIGIBLE && self.quota.is_some() => omitted += tiny,
                probability => self.listed.push((visit.node, probability)),
            }
        }
        if let Some(quota) = self.quota.filter(|&quota| quota < self.listed.len()) {
            self.listed.select_nth_unstable_by(quota, |a, b| b.1.total_cmp(&a.1));
            omitted += self.listed.drain(quota..).map(|it| it.1).sum::<f64>();
        }
        let surprise = halt.top.map(|top| unseen.ln_over(seen) - top);
        let Posterior { beliefs, listed, .. } = &mut self.posterior;
        make_room(beliefs, 1, budget)?;
        make_room(listed, self.listed.len(), budget)?;
        beliefs.push(Belief {
            listed: listed.len()..listed.len() + self.listed.len(),
            count,
            omitted,
            surprise,
        });
        listed.extend_from_slice(&self.listed);
        make_room(&mut self.misfits, 1, budget)?;
        self.misfits.extend(surprise.map(|surprise| Misfit { look: halt.stage - 1, surprise, expected }));
        budget.tick(20 + 10 * halt.visits.len())
    }

    fn finish(self, hidden: &mut impl Hidden, budget: &Budget) -> Result<Posterior> {
        let Self { mut posterior, mut misfits, .. } = self;
        posterior.beliefs.reverse();
        posterior.names =
            StateNames::numbering(hidden, posterior.listed.iter_mut().map(|it| &mut it.0), budget)?;
        for belief in &posterior.beliefs {
            posterior.listed[belief.listed.clone()].sort_unstable_by_key(|it| it.0);
            budget.tick(4 * belief.listed.len())?;
        }
        let worse = |a: &Misfit, b: &Misfit| b.surprise.total_cmp(&a.surprise).then(a.look.cmp(&b.look));
        let (middle, most) =
            (misfits.len() / 2, (posterior.beliefs.len() / 100).clamp(SUSPECTS.0, SUSPECTS.1));
        if !misfits.is_empty() {
            posterior.usual_surprise = misfits.select_nth_unstable_by(middle, worse).1.surprise;
        }
        if most < misfits.len() {
            misfits.select_nth_unstable_by(most, worse);
            misfits.truncate(most);
        }
        misfits.sort_unstable_by(worse);
        for Misfit { look, surprise, expected: (node, probability) } in misfits {
            let (state, contrast) = (hidden.name(look, node as usize), hidden.contrast(look, node, budget)?);
            posterior.suspects.push(Suspect {
                look,
                surprise,
                state,
                probability: probability.min(1.0),
                contrast,
            });
        }
        Ok(posterior)
    }
}
