//! A constraint of a plugin's own: its meaning, and its propagator.

use std::fmt::{self, Debug};
use std::panic::RefUnwindSafe;

use super::term::{Literal, Var};

/// Removes values that one constraint rules out, and gives a reason for each removal.
///
/// It is run once at the start, and again whenever one of its variables has changed. It must never remove a value
/// that some solution of its constraint has, and must fail once all of its variables are fixed to values that break
/// it. The rest is speed. What it wants to remember about the domains belongs in a [`Cell`], as backtracking
/// restores those and not its own fields.
///
/// [`Network::custom`](crate::Network::custom) has an example.
pub trait Propagator {
    /// Narrows the domains.
    ///
    /// # Errors
    /// It passes on the [`Halt`] of [`Propagation::set`] or [`Propagation::fail`].
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt>;

    /// Gives the reason that was put off with [`Because::Later`]: it adds to `facts` statements that
    /// were true in the `past` and that imply `wanted`, which is what was set.
    ///
    /// Returning `false`, as the default does, blames all that was known of its variables.
    fn explain(&mut self, _hint: u32, _wanted: Literal, _past: Past, _facts: &mut Vec<Literal>) -> bool {
        false
    }
}

/// The reason for a removal. The search learns from it, and `why` and traces tell it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Because<'a, L = Literal> {
    /// These statements are true now, and with the constraint they imply it.
    Of(&'a [L]),
    /// [`Propagator::explain`] will give them if they are needed, and gets this hint.
    Later(u32),
}

/// The order to return from [`Propagator::propagate`] at once.
#[derive(Debug)]
pub struct Halt(pub(crate) ());

/// A number that a propagator keeps between its runs, and that backtracking restores.
#[derive(Clone, Copy, Debug)]
pub struct Cell(pub(crate) u32);

/// The domains of a propagator's variables, as the solver holds them.
pub(crate) trait Reader {
    fn bounds(&self, var: Var) -> (i64, i64);
    fn is_true(&self, literal: Literal) -> bool;
}

/// What the solver lets a propagator do.
pub(crate) trait Store: Reader {
    fn set(&mut self, literal: Literal, because: Because) -> Result<(), Halt>;
    fn changed(&self) -> &[usize];
    fn cell(&mut self, value: u64) -> Cell;
    fn get(&self, cell: Cell) -> u64;
    fn put(&mut self, cell: Cell, value: u64);
    fn spend(&mut self, work: usize);
}

/// A propagator's access to the domains of its variables.
pub struct Propagation<'a>(pub(crate) &'a mut dyn Store);

/// The domains as they were just before some removal.
#[derive(Clone, Copy)]
pub struct Past<'a>(pub(crate) &'a dyn Reader);

macro_rules! readers {
    ($($name:ident),*) => {$(
        impl $name<'_> {
            /// The least value left.
            pub fn min(&self, var: Var) -> i64 {
                self.0.bounds(var).0
            }

            /// The greatest value left.
            pub fn max(&self, var: Var) -> i64 {
                self.0.bounds(var).1
            }

            /// Whether only one value is left.
            pub fn is_fixed(&self, var: Var) -> bool {
                self.min(var) == self.max(var)
            }

            /// Whether this value is left.
            pub fn contains(&self, var: Var, value: i64) -> bool {
                !self.is_false(var.equals(value))
            }

            /// Whether the statement holds for every value left.
            pub fn is_true(&self, literal: Literal) -> bool {
                self.0.is_true(literal)
            }

            /// Whether it holds for none.
            pub fn is_false(&self, literal: Literal) -> bool {
                self.0.is_true(!literal)
            }
        }

        impl Debug for $name<'_> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(stringify!($name))
            }
        }
    )*};
}

readers!(Propagation, Past);

impl Propagation<'_> {
    /// Makes a statement true, by removing the values that break it.
    ///
    /// # Errors
    /// If no value would be left, or the solver needs nothing more of this run.
    pub fn set(&mut self, literal: Literal, because: Because) -> Result<(), Halt> {
        self.0.set(literal, because)
    }

    /// Reports that the constraint cannot hold.
    ///
    /// # Errors
    /// Always.
    pub fn fail(&mut self, because: Because) -> Result<(), Halt> {
        self.set(Literal::FALSE, because)
    }

    /// The positions of the variables that may have changed since the last run. In the first run, that is all of them.
    pub fn changed(&self) -> Vec<usize> {
        self.0.changed().to_vec()
    }

    /// Makes a cell. Backtracking to before this call gives it this value again.
    pub fn cell(&mut self, value: u64) -> Cell {
        self.0.cell(value)
    }

    /// The value of a cell.
    pub fn get(&self, cell: Cell) -> u64 {
        self.0.get(cell)
    }

    /// Changes a cell, until the search backtracks.
    pub fn put(&mut self, cell: Cell, value: u64) {
        self.0.put(cell, value);
    }

    /// Accounts for small steps of work beyond one look at each variable, so that limits hold.
    pub fn spend(&mut self, work: usize) {
        self.0.spend(work);
    }
}

/// What a network stores of such a constraint.
pub(crate) trait CustomRule: Send + Sync + RefUnwindSafe {
    fn holds(&self, values: &[i64]) -> bool;

    /// Without a propagator, the rule is only tested once its variables are fixed.
    fn propagator(&self, _scope: &[Var]) -> Option<Box<dyn Propagator + Send>> {
        None
    }
}

impl<H: Fn(&[i64]) -> bool + Send + Sync + RefUnwindSafe> CustomRule for (H,) {
    fn holds(&self, values: &[i64]) -> bool {
        self.0(values)
    }
}

impl<H, M, P> CustomRule for (H, M)
where
    H: Fn(&[i64]) -> bool + Send + Sync + RefUnwindSafe,
    M: Fn(&[Var]) -> P + Send + Sync + RefUnwindSafe,
    P: Propagator + Send + 'static,
{
    fn holds(&self, values: &[i64]) -> bool {
        self.0(values)
    }

    fn propagator(&self, scope: &[Var]) -> Option<Box<dyn Propagator + Send>> {
        Some(Box::new(self.1(scope)))
    }
}

impl Debug for dyn CustomRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("CustomRule")
    }
}
