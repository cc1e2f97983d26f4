//! Turns the language's expressions into a [`Network`](crate::Network).
//!
//! Loops are unrolled and constants folded. A sum stays a linear form, and any function of one small
//! variable a table, until a constraint needs it. Only then does it get a hidden variable, which equal
//! subexpressions share. A hidden variable has exactly one value for any values of the declared ones,
//! also where the expression has none, so it never changes a count.
//!
//! | file | its job |
//! |---|---|
//! | `flattener`, `costs` | what a plugin calls |
//! | `post`, `translate` | expressions that must hold, and those whose value is needed |
//! | `arithmetic`, `arrays`, `globals`, `machines` | the operators and functions |
//! | `gates` | hidden variables, and the conditions under which an expression is reached |
//! | `form` | what an expression becomes |

mod arithmetic;
mod arrays;
mod costs;
mod flattener;
mod form;
mod gates;
mod globals;
mod machines;
mod post;
mod translate;

pub use costs::Pricing;
pub use flattener::Flattener;
