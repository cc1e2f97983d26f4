//! MiniZinc's data files: assignments of constant expressions, which may use each other in any order.

mod calls;
mod evaluate;
mod operators;
mod syntax;
mod tokens;
mod value;

use super::Input;
use crate::base::budget::{Budget, Limits};
use crate::base::error::Result;
pub(super) use evaluate::Assigned;
use evaluate::DznEvaluator;
use tokens::{DznToken, DznTokens};
use value::DznResult;

/// Whether the text begins with an assignment, or has only comments.
pub(super) fn is_likely(text: &str) -> bool {
    let mut tokens = DznTokens::new(text);
    let mut next = || tokens.next().map(|it| it.1);
    matches!(
        (next(), next()),
        (Ok(DznToken::End), _) | (Ok(DznToken::Word(_) | DznToken::Quoted(_)), Ok(DznToken::Sign("=")))
    )
}

fn read(text: &str, budget: &Budget) -> DznResult<Assigned> {
    let assignments = syntax::assignments(text, budget)?;
    DznEvaluator::new(&assignments, text.len(), budget)?.all()
}

impl Input<'_> {
    /// Reads the word last scanned, which is the rest of the file.
    pub(super) fn dzn(&self) -> Result<Assigned> {
        let budget = Budget::new(Limits { work: None, ..self.limits }, None, None);
        read(&self.buffer[self.token..self.cursor], &budget)
            .map_err(|(at, error)| self.place(self.mark().plus(at), error))
    }
}
