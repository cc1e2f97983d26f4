//! Values with gaps, such as `[[1, _], [_, 4]]`.

use super::check::Checker;
use super::ty::Type;
use crate::base::Result;
use crate::lang::eval::datum::Datum;
use crate::lang::syntax::parser::{Node, Syntax, is_whole};
use crate::lang::syntax::source::Site;

/// What a clue reveals of a value.
#[derive(Clone, Debug)]
pub enum Partial {
    /// Nothing.
    Hidden,
    /// A scalar.
    Known(Datum),
    /// Something of each element of an array, which was written there.
    Row(Vec<Partial>, Site),
}

impl Partial {
    /// What is known of an array's entry.
    pub fn entry(&self, at: usize) -> &Self {
        if let Self::Row(parts, _) = self { parts.get(at) } else { None }.unwrap_or(&Self::Hidden)
    }

    pub(crate) fn of(value: &Datum, site: &Site) -> Self {
        match value {
            Datum::Array(elements) => {
                Self::Row(elements.iter().map(|it| Self::of(it, site)).collect(), site.clone())
            }
            scalar => Self::Known(scalar.clone()),
        }
    }
}

impl Checker<'_> {
    /// Checks and evaluates a constant of this type in which `_` may stand for any part.
    ///
    /// # Errors
    /// As for [`constant`](Self::constant).
    pub fn partial(&mut self, node: &Node, ty: &Type) -> Result<Partial> {
        let (parts, length) = match (&node.syntax, ty.elements()) {
            (Syntax::Name(name), _) if name == "_" => return Ok(Partial::Hidden),
            // A column with gaps holds reals in most programs.
            (&Syntax::Real(real, _), None) if *ty == Type::INT && is_whole(real) => {
                return Ok(Partial::Known((real as i64).into()));
            }
            (Syntax::List, Some((length, element))) => (
                node.children
                    .iter()
                    .map(|child| self.partial(child, &element))
                    .collect::<Result<Vec<_>>>()?,
                length,
            ),
            (Syntax::Repeat, Some((length, element))) => {
                let part = self.partial(&node.children[0], &element)?;
                (vec![part; self.repeated(element, &node.children[1])?.1], length)
            }
            (Syntax::List | Syntax::Repeat, None) => {
                return Err(node
                    .site
                    .error(format_args!("expected {}, found an array", self.scope.describe(ty))));
            }
            _ => return Ok(Partial::of(&self.constant(node, ty)?, node.start())),
        };
        if length != Type::RAGGED && length != parts.len() {
            return Err(wrong_length(&node.site, parts.len(), length));
        }
        Ok(Partial::Row(parts, node.site.clone()))
    }
}

pub(crate) fn wrong_length(site: &Site, given: usize, wanted: usize) -> crate::base::Error {
    site.error_with(
        format_args!("expected a row of {wanted} entries, found {given}"),
        "write `_`, or `null` in JSON, for each that is hidden",
    )
}
