//! The model's variables and literals as the kernel's, and back.

use foldhash::HashMap;

use crate::network::kernel::{Domains, Kernel, Lit, View};
use crate::network::model::{Domain, Literal, Var};

#[derive(Default)]
pub(crate) struct Map {
    /// By the model's indexes. A variable with one value is a constant.
    views: Vec<View>,
    /// By the kernel's indexes, the model's. It is 0 for what lowering has added.
    origins: Vec<u32>,
    /// The Booleans for those literals on wide variables that are neither a bound nor one value.
    booleans: HashMap<Literal, Lit>,
    /// For each constraint, the Boolean that switches it on. They are in order.
    pub selectors: Vec<Lit>,
}

impl Map {
    pub fn variables(&self) -> usize {
        self.views.len()
    }

    pub(super) fn add(&mut self, domain: &Domain, kernel: &mut Kernel) {
        let (low, high) = domain.bounds();
        let view = if low == high { View::constant(low) } else { kernel.variable(domain) };
        if low != high {
            self.origins.resize(view.index(), 0);
            self.origins.push(self.views.len() as u32);
        }
        self.views.push(view);
    }

    #[inline]
    pub fn view(&self, var: Var) -> View {
        let base = self.views[var.index()];
        // The new offset is one of the variable's values, or its own offset, so it fits.
        if var == var.base() { base } else { base.affine(var.scale(), var.offset()).unwrap_or(base) }
    }

    pub fn views(&self, vars: &[Var]) -> Vec<View> {
        vars.iter().map(|&var| self.view(var)).collect()
    }

    /// It may add variables to the kernel. For a set of several values of a wide variable, that must be at the root.
    pub fn lit(&mut self, literal: Literal, kernel: &mut Kernel) -> Lit {
        let view = self.views[literal.var().index()];
        if view.index() == 0 {
            return Lit::of(literal.holds_for(view.offset()));
        } else if !view.is_wide() {
            return view.within(literal.window(view.offset()));
        }
        let (lit, is_itself) = match (literal.as_bound(), literal.as_equality()) {
            (Some((value, is_lower)), _) => (view.at_least(value), is_lower),
            (_, Some((value, is_equal))) => (kernel.equals(view, value), is_equal),
            _ => (
                *self.booleans.entry(literal).or_insert_with(|| membership(view, &literal.values(), kernel)),
                true,
            ),
        };
        if is_itself { lit } else { !lit }
    }

    /// The model's variable that one of the kernel's stands for, or is a block of.
    #[inline]
    pub fn origin(&self, var: View, domains: &Domains) -> Option<Var> {
        self.origins
            .get(domains.owner(var).index())
            .filter(|&&index| index > 0)
            .map(|&index| Var::at(index as usize))
    }

    /// A literal of the kernel in the model's terms, unless it is on something that lowering has added.
    pub fn lift(&self, lit: Lit, domains: &Domains) -> Option<Literal> {
        let (var, bits) = (self.origin(lit.var(), domains)?, lit.bits());
        let (index, first_bit) = (var.index() as u32, bits & 1 == 1);
        Some(match domains.as_block(lit.var()) {
            _ if lit.is_wide() && lit.slot().is_multiple_of(2) => {
                !var.at_most(lit.var().greatest_excluded(lit))
            }
            _ if lit.is_wide() => !var.at_least(lit.var().least_excluded(lit)),
            None => Literal::new(index, (first_bit, bits, bits >> 63 == 1), self.view(var).offset()),
            Some((_, first)) => {
                let (outside, start) = (u64::from(first_bit).wrapping_neg(), first.max(i64::MIN.into()));
                let inside = (bits ^ outside) >> 1 >> (start - first);
                Literal::new(index, (first_bit, inside ^ outside, first_bit), start as i64)
            }
        })
    }

    /// The constraint that a literal is on the selector of.
    pub fn constraint_of(&self, lit: Lit) -> Option<usize> {
        self.selectors.binary_search_by_key(&lit.slot(), |selector| selector.slot()).ok()
    }

    /// For each constraint, the literal that it is on or off.
    pub fn selection(&self, is_kept: impl Fn(usize) -> bool) -> impl Iterator<Item = Lit> {
        self.selectors.iter().enumerate().map(move |(number, &it)| if is_kept(number) { it } else { !it })
    }

    /// The values that each of the model's variables has left.
    pub fn domains(&self, domains: &Domains) -> Vec<Domain> {
        let shifted = |view: View| {
            let values = domains.base_values(view);
            Domain::of_intervals(values.intervals().iter().map(|it| (view.value(it.0), view.value(it.1))))
        };
        self.views.iter().copied().map(shifted).collect()
    }

    /// The value of each of the model's variables, once the kernel's are fixed.
    pub fn values(&self, domains: &Domains) -> Vec<i64> {
        self.views.iter().map(|&view| domains.min(view)).collect()
    }
}

/// A new Boolean that is true exactly where a wide variable lies in a set.
fn membership(var: View, values: &Domain, kernel: &mut Kernel) -> Lit {
    let is_member = kernel.boolean();
    for (lit, values) in [(is_member, values), (!is_member, &values.complement())] {
        values
            .intervals()
            .iter()
            .for_each(|&(low, high)| kernel.clause([!var.at_least(low), !var.at_most(high), lit]));
    }
    is_member
}
