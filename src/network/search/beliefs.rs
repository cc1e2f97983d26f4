//! Belief propagation: an estimate of how likely each two-valued variable is to be 1.
//!
//! Each propagator that can counts its solutions, weighted by what the others believe, and tells its
//! variables the odds that result. The estimates only order the search, so they cannot change what is
//! possible. They use no operation but `+ - * /`, and so are the same on every machine.

use crate::base::{Budget, Random, Result};
use crate::network::kernel::{Kernel, View};

/// No propagator is more certain than this, which keeps products within range.
const MOST_ODDS: f64 = 1e6;

pub(super) struct Beliefs {
    /// The odds that each variable is 1: the product of the messages to it.
    odds: Vec<f64>,
    /// Each propagator that takes part, with its message to each position.
    messages: Vec<(usize, Vec<f64>)>,
    weights: Vec<[f64; 2]>,
    masses: Vec<[f64; 2]>,
}

impl Beliefs {
    /// `None` unless most of the propagators can give marginals.
    pub fn new(kernel: &Kernel) -> Option<Self> {
        let able = kernel.posted.iter().enumerate().filter(|(_, it)| it.propagator.has_marginals());
        let messages: Vec<_> = able.map(|(number, it)| (number, vec![1.0; it.scope.len()])).collect();
        (2 * messages.len() > kernel.posted.len()).then(|| Self {
            odds: Vec::new(),
            messages,
            weights: Vec::new(),
            masses: Vec::new(),
        })
    }

    /// Forgets all messages, and starts again from nearly even odds.
    pub fn reset(&mut self, kernel: &mut Kernel, random: &mut Random, budget: &Budget) -> Result<()> {
        self.odds = kernel.domains.vars().iter().map(|_| random.range(800..=1200) as f64 / 1000.0).collect();
        self.messages.iter_mut().for_each(|(_, messages)| messages.fill(1.0));
        (0..budget.params().belief_sweeps).try_for_each(|_| self.sweep(kernel, budget))
    }

    /// The likelier value of a variable, and the estimated chance that it is wrong.
    pub fn guess(&self, var: View) -> (usize, f64) {
        let odds = self.odds[var.index()];
        (usize::from(odds > 1.0), odds.min(1.0) / (1.0 + odds))
    }

    /// Lets every propagator renew its messages once.
    pub fn sweep(&mut self, kernel: &mut Kernel, budget: &Budget) -> Result<()> {
        let (domains, damping) = (&kernel.domains, budget.params().belief_damping);
        for (number, messages) in &mut self.messages {
            let posted = &mut kernel.posted[*number];
            if !domains.is_true(posted.guard) || posted.scope.iter().all(|&var| domains.is_fixed(var)) {
                continue;
            }
            self.weights.clear();
            self.weights.extend(posted.scope.iter().zip(&*messages).map(|(&var, message)| {
                match domains.bits(var) {
                    1 => [1.0, 0.0],
                    2 => [0.0, 1.0],
                    _ => {
                        let scale = 1.0 / (message + self.odds[var.index()]);
                        [message * scale, self.odds[var.index()] * scale]
                    }
                }
            }));
            self.masses.clone_from(&self.weights);
            budget.tick(posted.propagator.marginals(&mut self.masses))?;
            for ((&var, message), (weight, mass)) in
                posted.scope.iter().zip(messages).zip(self.weights.iter().zip(&self.masses))
            {
                let (blank, filled) = (mass[0] * weight[1], mass[1] * weight[0]);
                if !domains.is_fixed(var) && (blank + filled).is_normal() {
                    let (old, total) = (*message, blank + filled);
                    let (keep, fresh) = (damping * total, (1.0 - damping) * (1.0 + old));
                    *message = ((keep * old + fresh * filled) / (keep + fresh * blank))
                        .clamp(1.0 / MOST_ODDS, MOST_ODDS);
                    self.odds[var.index()] *= *message / old;
                }
            }
        }
        Ok(())
    }
}
