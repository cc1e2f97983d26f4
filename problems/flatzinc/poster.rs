//! Posts comparisons, sums and logic, each of which has a direct negation.

use engine::Network;
use engine::network::{Literal, Relation, Rules};

use super::bindings::{Binding, Bindings};
use super::builtins::Kind;
use super::program::{Call, Operand};

/// Its constraints are in force where the guard is true.
pub struct Poster<'a, 'p> {
    pub bindings: &'a mut Bindings<'p>,
    pub guard: Literal,
}

impl Poster<'_, '_> {
    pub fn rules(&mut self) -> Rules<'_> {
        self.bindings.network.when(self.guard)
    }

    pub fn network(&mut self) -> &mut Network {
        &mut self.bindings.network
    }

    /// Requires a predicate to have this truth. `false` if it is not one that has a direct negation.
    pub fn logic(&mut self, kind: Kind, call: Call, count: usize, truth: bool) -> bool {
        let asked = |relation: Relation| if truth { relation } else { relation.negated() };
        match kind {
            Kind::Compare(relation) => {
                self.linear([(1, call.scalar(0)), (-1, call.scalar(1))].into_iter(), asked(relation))
            }
            Kind::Linear(relation) => self.linear(
                call.constants(0).zip(call.array(1).iter().copied()).chain([(-1, call.scalar(2))]),
                asked(relation),
            ),
            Kind::Plus => self.linear([1, 1, -1].into_iter().zip(call.operands(3)), asked(Relation::Equal)),
            Kind::Within => {
                let var = self.bindings.var(call.scalar(0));
                if truth {
                    self.rules().within(var, call.set(1));
                    return true;
                }
                let is_member = self.network().membership(var, call.set(1));
                self.rules().clause([!is_member]);
            }
            Kind::Clause | Kind::Any | Kind::All => {
                let positives = if kind == Kind::Clause {
                    call.array(0).len()
                } else {
                    usize::MAX * usize::from(kind == Kind::Any)
                };
                let literals = call.operands(count).map(|operand| self.bindings.literal(operand)).enumerate();
                let alternatives =
                    Vec::from_iter(literals.map(|(at, it)| if at < positives { it } else { !it }));
                if truth == (kind == Kind::All) {
                    alternatives.into_iter().for_each(|alternative| self.rules().clause([!alternative]));
                } else {
                    self.rules().clause(alternatives);
                }
            }
            Kind::Odd => {
                let literals =
                    Vec::from_iter(call.array(0).iter().map(|&operand| self.bindings.literal(operand)));
                self.rules().odd(literals.into_iter().chain((!truth).then_some(Literal::TRUE)));
            }
            _ => return false,
        }
        true
    }

    /// Compares a sum with 0.
    fn linear(&mut self, summands: impl Iterator<Item = (i64, Operand)>, relation: Relation) {
        let (mut terms, mut weights) = (Vec::new(), Vec::new());
        for (coefficient, operand) in summands {
            match self.bindings.binding(operand) {
                Binding::Integer(var) => terms.push((coefficient, var)),
                Binding::Truth(literal) => weights.push((coefficient, literal)),
            }
        }
        self.rules().weighted(terms, weights, relation, 0);
    }
}
