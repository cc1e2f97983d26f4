//! What a puzzle may reveal, and what a case does.

use engine::lang::{Checker, Definition, Expr, Node, Partial, Scalar, Scope, Type};
use engine::{Error, Result};

pub struct Clue {
    pub name: String,
    pub expr: Expr,
    pub revealed: Partial,
    /// Where it is true, a new puzzle does not show the entry.
    pub secret: Option<Expr>,
}

impl Clue {
    pub fn named<'c>(name: &str, clues: &'c [Self]) -> Result<&'c Self> {
        clues.iter().find(|it| it.name == name).ok_or_else(|| {
            Error::new(format_args!("the rules have no clue `{}`", engine::lang::excerpt(name)))
                .help("declare it under `clues` in the rules")
                .suggest(name, clues.iter().map(|it| &it.name))
        })
    }

    /// Whether the clue's expression is written as this text.
    pub fn is_of(&self, text: &str) -> bool {
        self.expr.site.text().split_whitespace().eq(text.split_whitespace())
    }

    pub fn shows_some(&self) -> bool {
        fn shows(part: &Partial) -> bool {
            match part {
                Partial::Row(parts, _) => parts.iter().any(shows),
                scalar => matches!(scalar, Partial::Known(_)),
            }
        }
        shows(&self.revealed)
    }

    /// A part of what is revealed, as a case writes it.
    pub fn spell(&self, part: &Partial, scope: &Scope) -> String {
        match part {
            Partial::Hidden => "_".into(),
            Partial::Known(value) => scope.spell(&self.expr.ty.scalar, value),
            Partial::Row(parts, _) => {
                format!("[{}]", Vec::from_iter(parts.iter().map(|it| self.spell(it, scope))).join(", "))
            }
        }
    }

    pub fn is_hidden(&self) -> bool {
        matches!(self.revealed, Partial::Hidden)
    }
}

pub fn check(
    checker: &mut Checker,
    declared: &[Definition],
    secret: &[Definition],
    given: &[&Definition],
) -> Result<Vec<Clue>> {
    let mut clues = Vec::new();
    for Definition { name, value, .. } in declared {
        let expr = plain(checker, value)?;
        let revealed =
            given.iter().find(|it| it.name == *name).map(|it| checker.partial(&it.value, &expr.ty));
        let shape = expr.ty.lengths.iter().rfold(Type::BOOL, |inner, &length| inner.array(length));
        let secret = secret.iter().find(|it| it.name == *name).map(|it| checker.expect(&it.value, &shape));
        let revealed = revealed.transpose()?.unwrap_or(Partial::Hidden);
        clues.push(Clue { name: name.clone(), expr, revealed, secret: secret.transpose()? });
    }
    for entry in secret.iter().chain(given.iter().copied()) {
        Clue::named(&entry.name, &clues).map_err(|error| entry.blame(error))?;
    }
    Ok(clues)
}

/// Checks an expression of integers, bools or symbols.
pub fn plain(checker: &mut Checker, node: &Node) -> Result<Expr> {
    let expr = checker.check(node)?;
    match expr.ty.scalar {
        Scalar::Set | Scalar::Real => Err(node.start().error("expected integers, bools or symbols")),
        _ => Ok(expr),
    }
}
