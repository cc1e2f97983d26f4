//! Conditions that must hold. They need no literal of their own, so a rule can enforce them directly.

use super::form::Flat;
use super::translate::{Translator, relation};
use crate::base::Result;
use crate::lang::{Comparison, Expr, Function, Term};
use crate::network::model::Rule;
use crate::network::{Literal, Relation};

impl Translator<'_> {
    /// Requires the condition to come out as `wanted` wherever it is reached. `false` if it is plain that it
    /// cannot, so that what follows it is never evaluated.
    pub fn post(&mut self, condition: &Expr, wanted: bool) -> Result<bool> {
        let depth = self.gates.depth();
        let may_hold = match &condition.term {
            _ if !condition.varies() => self.post_truth(condition, wanted)?,
            Term::Not(operand) => self.post(operand, !wanted)?,
            // Where the first fails, so does the constraint, whatever the second does.
            Term::Logic { decisive, operands } if *decisive != wanted => {
                self.gates.shorten_path();
                self.post(&operands[0], wanted)? && self.post(&operands[1], wanted)?
            }
            Term::Logic { operands, .. } => {
                let mut steps = Vec::new();
                !self.suppose(&operands[0], !wanted, &mut steps)?
                    || self.post(&operands[1], wanted)?
                    || steps.iter().any(|&step| step != Literal::TRUE)
            }
            Term::Search { decisive, domain, body } if *decisive != wanted => {
                self.gates.shorten_path();
                self.each(domain, &mut |translator, is_there| translator.post_given(is_there, body, wanted))?
            }
            Term::Search { .. } => {
                let mut steps = Vec::new();
                !self.suppose(condition, !wanted, &mut steps)?
                    || self.post_literal(Literal::FALSE)
                    || steps.iter().any(|&step| step != Literal::TRUE)
            }
            Term::If(parts) => {
                let condition = self.truth(&parts[0])?;
                self.gates.shorten_path();
                self.post_given(condition, &parts[1], wanted)?
                    && self.post_given(!condition, &parts[2], wanted)?
            }
            Term::Let { arguments, body } => {
                let arguments = self.values(arguments)?;
                self.with_locals(arguments, |it| it.post(body, wanted))?
            }
            Term::Compare(Comparison::Equal, operands) if wanted => match &**operands {
                // A size that is the region's own value prunes far more if its rule knows that.
                [call @ Expr { term: Term::Apply(Function::RegionSize, arguments), .. }, size]
                | [size, call @ Expr { term: Term::Apply(Function::RegionSize, arguments), .. }] => {
                    let size = self.value(size).map(|it| self.gates.var(&it))?;
                    self.region(arguments, size, &call.site).map(|rule| self.post_rule(rule))?
                }
                _ => self.pair(operands).map(|pair| self.post_equal(pair))?,
            },
            Term::Compare(comparison, operands)
                if !operands[0].ty.is_array() && !operands[1].ty.is_array() =>
            {
                let (pair, relation) = (self.pair(operands)?, relation(*comparison));
                self.post_comparison(pair, if wanted { relation } else { relation.negated() })
            }
            Term::Holds(..) | Term::Follows(..) if wanted => {
                self.global(condition).map(|rule| self.post_rule(rule))?
            }
            _ => self.post_truth(condition, wanted)?,
        };
        self.gates.leave(depth);
        Ok(may_hold)
    }

    fn post_given(&mut self, guard: Literal, condition: &Expr, wanted: bool) -> Result<bool> {
        Ok(self.given(guard, |it| it.post(condition, wanted))? != Some(false) || guard != Literal::TRUE)
    }

    fn post_truth(&mut self, condition: &Expr, wanted: bool) -> Result<bool> {
        self.truth(condition).map(|truth| self.post_literal(if wanted { truth } else { !truth }))
    }

    pub fn post_literal(&mut self, literal: Literal) -> bool {
        if literal != Literal::TRUE {
            let clause = self.gates.unless_reached(literal);
            self.gates.network.require(Literal::TRUE, Rule::Clause(clause));
        }
        literal != Literal::FALSE
    }

    fn post_rule(&mut self, rule: Rule) -> bool {
        let guard = self.gates.reached();
        self.gates.network.require(guard, rule);
        true
    }

    pub fn post_equal(&mut self, [a, b]: [Flat; 2]) -> bool {
        if !a.is_array() && !b.is_array() {
            return self.post_comparison([a, b], Relation::Equal);
        }
        match (self.gates.items(&a), self.gates.items(&b)) {
            (Some(a), Some(b)) if a.len() == b.len() => {
                a.into_iter().zip(b).all(|pair| self.post_equal(pair.into()))
            }
            _ => {
                let is_equal = self.gates.equal(a, b);
                self.post_literal(is_equal)
            }
        }
    }

    fn post_comparison(&mut self, scalars: [Flat; 2], relation: Relation) -> bool {
        if let Some(literal) = self.gates.tabulated_comparison(&scalars, relation) {
            return self.post_literal(literal);
        }
        let difference = self.gates.difference(scalars);
        match self.gates.plain_comparison(&difference, relation) {
            Some(literal) => self.post_literal(literal),
            None => self.post_rule(Rule::Linear(difference, relation)),
        }
    }
}
