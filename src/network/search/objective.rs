//! A cost, and the sum that it stands for.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::network::kernel::{Domains, Lit, View};
use crate::network::model::{Formula, Literal, Relation, Rule, Sum, Var};

/// A variable to make least or greatest. Its *value* has the sign that makes lower better.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Objective<V> {
    pub cost: V,
    pub is_least: bool,
}

impl<V> Objective<V> {
    pub fn sign(&self) -> i64 {
        if self.is_least { 1 } else { -1 }
    }

    pub fn value(&self, cost: i64) -> i128 {
        i128::from(self.sign()) * i128::from(cost)
    }

    pub fn cost_of(&self, value: i128) -> i64 {
        (i128::from(self.sign()) * value) as i64
    }
}

impl Objective<View> {
    /// The literal that the value is at most this.
    pub fn at_most(self, value: i128) -> Lit {
        if self.is_least { self.cost.at_most(value) } else { self.cost.at_least(-value) }
    }

    pub fn lower_bound(self, domains: &Domains) -> i128 {
        self.value(if self.is_least { domains.min(self.cost) } else { domains.max(self.cost) })
    }

    pub fn upper_bound(self, domains: &Domains) -> i128 {
        self.value(if self.is_least { domains.max(self.cost) } else { domains.min(self.cost) })
    }

    pub fn root_lower_bound(self, domains: &Domains) -> i128 {
        let (low, high) = domains.root_bounds(self.cost);
        self.value(low).min(self.value(high))
    }
}

impl Objective<Var> {
    /// The literal that the value is at most this.
    pub fn at_most(self, value: i128) -> Literal {
        if self.is_least { self.cost.at_most(value) } else { self.cost.at_least(-value) }
    }

    /// A sum that equals the value in every solution, with totals replaced by their parts. It has one term for each
    /// variable, and no view. `None` if a coefficient overflows.
    pub fn summands(self, formula: &Formula) -> Option<Sum> {
        let mut definitions = self.totals(formula);
        let (mut open, mut terms, mut whole) =
            (vec![(self.sign(), self.cost)], BTreeMap::<Var, i64>::new(), Sum::default());
        while let Some((coefficient, var)) = open.pop() {
            whole.constant =
                whole.constant.checked_add(i128::from(coefficient) * i128::from(var.offset()))?;
            let coefficient = coefficient.checked_mul(var.scale())?;
            let Some((sum, at)) = definitions.remove(&var.index()) else {
                let term = terms.entry(var.base()).or_default();
                *term = term.checked_add(coefficient)?;
                continue;
            };
            // Adding a multiple of a sum that is 0 cancels the total.
            let (own, total) = sum.terms[at];
            let (times, mut rest) = (coefficient.checked_mul(-own * total.scale())?, Sum::default());
            rest.add(times, sum)?;
            rest.terms[at].1 = Var::constant(total.offset());
            whole.constant = whole.constant.checked_add(rest.constant)?;
            whole.weights.extend(rest.weights.into_iter().filter(|it| it.0 != 0));
            open.extend(rest.terms);
        }
        whole.terms =
            terms.into_iter().filter(|it| it.1 != 0 && it.0.index() > 0).map(|it| (it.1, it.0)).collect();
        Some(whole)
    }

    /// By a variable's index: an equation in which it looks like the total of the others, and its place there.
    fn totals(self, formula: &Formula) -> HashMap<usize, (&Sum, usize)> {
        let mut totals = HashMap::default();
        for statement in formula.statements.iter().filter(|it| it.guard == Literal::TRUE) {
            let Rule::Linear(sum, Relation::Equal) = &statement.rule else { continue };
            let merit = |at: usize| {
                let ((coefficient, var), (low, high)) = (sum.terms[at], formula.bounds(sum.terms[at].1));
                let reach = u128::from(coefficient.unsigned_abs()) * u128::from(high.abs_diff(low));
                (
                    self.cost.index() == var.index() && var.index() > 0,
                    reach,
                    coefficient.unsigned_abs() == 1 && var.scale().abs() == 1,
                )
            };
            if let Some(at) =
                (0..sum.terms.len()).max_by_key(|&at| merit(at)).filter(|&at| merit(at).2 && merit(at).1 > 1)
            {
                totals.entry(sum.terms[at].1.index()).or_insert((sum, at));
            }
        }
        totals
    }
}
