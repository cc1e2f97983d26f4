//! Vivification: a learnt clause gets shorter if propagation refutes the negations of only some of its literals.

use crate::base::{Budget, Result};
use crate::network::kernel::{Analysis, Antecedent, Kernel, Lit};

/// At the root: goes through the good clauses that have not had their turn, until the work reaches `until`.
pub(super) fn vivify(
    kernel: &mut Kernel,
    analysis: &mut Analysis,
    until: u64,
    budget: &Budget,
) -> Result<()> {
    for clause in kernel.unvivified_clauses(budget.params().tier_lbd) {
        if budget.work() >= until || !kernel.propagate(budget)? {
            break;
        }
        let lits = kernel.start_vivifying(clause);
        let shorter = needed(&lits, kernel, analysis, budget);
        kernel.backtrack(0);
        if let Some(shorter) = shorter?.filter(|it| it.len() < lits.len()) {
            kernel.replace_clause(clause, shorter);
        }
    }
    Ok(())
}

/// Those of a clause's literals that are enough to make it true.
fn needed(
    lits: &[Lit],
    kernel: &mut Kernel,
    analysis: &mut Analysis,
    budget: &Budget,
) -> Result<Option<Vec<Lit>>> {
    for &lit in lits {
        let (cone, implied) = match lit {
            _ if kernel.domains.is_false(lit) => continue,
            _ if kernel.domains.is_true(lit) => (analysis.cone_of(kernel, vec![lit], budget)?, Some(lit)),
            _ if kernel.decide(!lit, budget)? => continue,
            _ => (analysis.cone(kernel, budget)?, None),
        };
        let decided =
            cone.into_iter().filter(|it| kernel.domains.trail[it.0].antecedent == Antecedent::Decision);
        return Ok(Some(decided.map(|it| !it.1).chain(implied).collect()));
    }
    Ok(None)
}
