//! Sums, congruences, extrema, products and the lexicographic order.

mod congruence;
mod functions;
mod lex;
mod linear;

pub(crate) use congruence::{Congruence, Equation};
pub(crate) use functions::{Application, Extremum, PositiveProduct, Product};
pub(crate) use lex::LexLess;
pub(crate) use linear::{AtMost, SameValue, Unequal};
