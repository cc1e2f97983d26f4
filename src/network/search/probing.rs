//! Failed-literal probing: try each value of a variable, drop those that fail, and keep what all the others imply.
//!
//! Its conclusions have no reasons, so they must be undone before a conflict is analysed, unless they are at level 0.

use super::packed::Packed;
use crate::base::set::ones;
use crate::base::{Budget, Result};
use crate::network::kernel::{Kernel, Lit, View};

/// Inside a search, only variables with two values left repay the probes.
const PAIRS: u32 = 2;
pub(crate) const EVERY_VALUE: u32 = 64;

#[derive(Default)]
pub(crate) struct Prober {
    records: Vec<Record>,
    /// When each bit of [`Kernel::touched`] was last set by a change that was no probe.
    changed_at: Vec<u64>,
    clock: u64,
    /// Where in its list of variables the last round of probes ran out of work.
    resume: usize,
    /// Variables that every value tried so far narrows: the values left by any, and those before.
    common: Vec<(View, u64, u64)>,
    packed: Option<Packed>,
    /// For each of its decisions, the last probe whose first value made it.
    made_in: Vec<u64>,
    probes: u64,
    /// The probes that have narrowed something.
    pub facts: usize,
}

/// The last probe of a variable. It holds as long as the propagators that it touched are unchanged.
#[derive(Clone, Copy, Default)]
struct Record {
    touched: u64,
    at: u64,
    /// The product, over its values, of how much each decides.
    impact: u64,
    /// The fewest changes that any of its values makes.
    least: usize,
}

impl Prober {
    /// It takes the fast path if the kernel suits, and then tells of no conflict.
    pub fn fast(kernel: &Kernel) -> Self {
        let packed = Packed::new(kernel);
        Self {
            made_in: vec![0; if packed.is_some() { 2 * kernel.domains.vars().len() } else { 0 }],
            packed,
            ..Self::default()
        }
    }

    /// Propagates, then probes for a node of a search. `false` on a contradiction.
    pub fn settle(&mut self, kernel: &mut Kernel, vars: &[View], budget: &Budget) -> Result<bool> {
        let until = budget.work().saturating_add(budget.params().probing_at_a_node);
        self.exhaust(kernel, vars, PAIRS, until, budget)
    }

    /// Propagates, then probes the variables with at most `widest` values until that yields nothing
    /// more or the work reaches `until`. `false` on a contradiction.
    pub fn exhaust(
        &mut self,
        kernel: &mut Kernel,
        vars: &[View],
        widest: u32,
        until: u64,
        budget: &Budget,
    ) -> Result<bool> {
        if !kernel.propagate(budget)? {
            return Ok(false);
        }
        let mut fruitless = 0;
        for (index, &var) in vars.iter().enumerate().cycle().skip(self.resume.min(vars.len())) {
            if fruitless == vars.len() || budget.work() >= until {
                self.resume = if fruitless == vars.len() { 0 } else { index };
                break;
            }
            fruitless += 1;
            if !var.is_wide()
                && !kernel.domains.is_fixed(var)
                && kernel.domains.bits(var).count_ones() <= widest
            {
                let changes = kernel.domains.trail.len();
                if !self.probe(kernel, var, budget, |_, _| {})? {
                    return Ok(false);
                }
                if kernel.domains.trail.len() > changes {
                    (fruitless, self.facts) = (0, self.facts + 1);
                    if !kernel.propagate(budget)? {
                        return Ok(false);
                    }
                }
            }
        }
        budget.tick(2 * vars.len())?;
        Ok(true)
    }

    /// Probes one variable at a fixpoint, and leaves what it learns for the caller to propagate.
    /// `on_failure` sees the conflict of each value that fails. `false` if all do.
    #[inline]
    pub fn probe(
        &mut self,
        kernel: &mut Kernel,
        var: View,
        budget: &Budget,
        mut on_failure: impl FnMut(&mut Kernel, Lit),
    ) -> Result<bool> {
        if self.is_current(kernel, var) {
            return Ok(true);
        } else if let Some(holds) = self.probe_packed(kernel, var, budget)? {
            return Ok(holds);
        }
        let (level, mark) = (kernel.domains.level(), kernel.domains.trail.len());
        let (mut viable, mut impact, mut least) = (0u64, 1u64, usize::MAX);
        for value in ones(kernel.domains.bits(var)).map(|bit| 1 << bit) {
            if kernel.decide(var.within(value), budget)? {
                let (domains, changes) = (&kernel.domains, &kernel.domains.trail[mark..]);
                if viable == 0 {
                    let narrowed = changes.iter().filter(|it| !it.lit.is_wide());
                    self.common.clear();
                    self.common
                        .extend(narrowed.map(|it| (it.lit.var(), domains.bits(it.lit.var()), it.before)));
                } else {
                    self.common.retain_mut(|(other, left, before)| {
                        *left |= domains.bits(*other);
                        *left & *before != *before
                    });
                }
                viable |= value;
                impact = impact.saturating_mul(changes.len() as u64 + 1);
                least = least.min(changes.len());
            } else {
                on_failure(kernel, var.within(value));
            }
            kernel.backtrack(level);
        }
        self.records[var.index()] =
            Record { touched: std::mem::take(kernel.touched()), at: self.clock, impact, least };
        // With one value left, propagation draws the consequences, and has reasons for them.
        let shared = self
            .common
            .iter()
            .filter(|_| viable.count_ones() > 1)
            .map(|&(other, left, _)| other.within(left));
        Ok([var.within(viable)].into_iter().chain(shared).all(|literal| kernel.assume(literal)))
    }

    /// The same on the fast path, if there is one.
    #[inline]
    fn probe_packed(&mut self, kernel: &mut Kernel, var: View, budget: &Budget) -> Result<Option<bool>> {
        let Some(packed) = self.packed.as_mut().filter(|it| it.reads(var)) else { return Ok(None) };
        self.probes += 1;
        let mut sizes = [None; 2];
        for (value, size) in sizes.iter_mut().enumerate() {
            *size = packed.allows(var, value, kernel).then_some(packed.decided.len());
            packed
                .decided
                .iter()
                .filter(|_| value == 0)
                .for_each(|&it| self.made_in[it as usize] = self.probes);
        }
        let (impact, least) = (
            sizes.iter().flatten().map(|&it| it as u64 + 1).product(),
            sizes.iter().flatten().copied().min().unwrap_or(0),
        );
        self.records[var.index()] =
            Record { touched: std::mem::take(&mut packed.touched), at: self.clock, impact, least };
        budget.tick(std::mem::take(&mut packed.work))?;
        let [zero, one] = sizes.map(|size| u64::from(size.is_some()));
        let shared =
            packed.decided.iter().filter(|&&it| zero & one == 1 && self.made_in[it as usize] == self.probes);
        shared
            .for_each(|&it| _ = kernel.assume(kernel.domains.vars()[it as usize / 2].within(1 << (it % 2))));
        Ok(Some(kernel.assume(var.within(zero | one << 1))))
    }

    #[inline]
    fn is_current(&mut self, kernel: &mut Kernel, var: View) -> bool {
        if self.records.len() <= var.index() {
            self.records.resize(kernel.domains.vars().len(), Record::default());
            self.changed_at.resize(64, 0);
            self.clock += 1;
        }
        if *kernel.touched() != 0 {
            let touched = std::mem::take(kernel.touched());
            self.clock += 1;
            ones(touched).for_each(|bit| self.changed_at[bit] = self.clock);
            self.packed.iter_mut().for_each(|packed| packed.copy(kernel, touched));
        }
        let Record { touched, at, .. } = self.records[var.index()];
        at != 0 && touched != 0 && ones(touched).all(|bit| self.changed_at[bit] <= at)
    }

    /// How much the variable's values decided when it was last probed.
    pub fn impact(&self, var: View) -> u64 {
        self.records.get(var.index()).map_or(0, |record| record.impact)
    }

    /// Whether each of the variable's values decided some other when it was last probed.
    pub fn is_decisive(&self, var: View) -> bool {
        self.records.get(var.index()).is_some_and(|record| record.least > 1)
    }

    /// The open variable to branch on: among those with the fewest values, the one that decides most.
    pub fn best(&self, kernel: &Kernel, vars: &[View]) -> Option<View> {
        let open = vars.iter().copied().filter(|&var| !kernel.domains.is_fixed(var));
        open.min_by_key(|&var| (kernel.domains.spread(var), !self.impact(var)))
    }
}
