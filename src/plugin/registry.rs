//! The problems that a program knows, by name.

use std::marker::PhantomData;

use super::{Plugin, Problem, Typed};
use crate::error::{Error, Result};
use crate::text::shortened;

/// The problems that specs may name.
#[derive(Default)]
pub struct Registry {
    plugins: Vec<Box<dyn Plugin>>,
}

impl Registry {
    /// The problems that come with the engine. `Registry::default()` has none.
    pub fn builtin() -> Self {
        crate::problems::register(Self::default()).expect("the built-in problems have different names")
    }

    /// Adds a problem.
    ///
    /// # Errors
    /// If one of that name is already there.
    pub fn with<P: Problem>(mut self) -> Result<Self> {
        if self.find(P::NAME).is_ok() {
            return Err(Error::new(format_args!("two plugins are named `{}`", P::NAME))
                .help("change the `NAME` of one"));
        }
        self.plugins.push(Box::new(Typed::<P>(PhantomData)));
        Ok(self)
    }

    pub(crate) fn plugins(&self) -> impl Iterator<Item = &dyn Plugin> {
        self.plugins.iter().map(Box::as_ref)
    }

    pub(crate) fn find(&self, name: &str) -> Result<&dyn Plugin> {
        self.plugins().find(|plugin| plugin.name().eq_ignore_ascii_case(name.trim())).ok_or_else(|| {
            Error::new(format_args!("unknown problem `{}`", shortened(name)))
                .suggest(name, self.plugins().map(Plugin::name))
        })
    }
}

impl std::fmt::Debug for Registry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.plugins().map(Plugin::name)).finish()
    }
}
