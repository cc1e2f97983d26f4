//! The problems that a program knows, by name.

use std::marker::PhantomData;
use std::path::Path;
use std::sync::Arc;

use super::erased::{Plugin, Typed};
use super::problem::{Library, Problem};
use crate::base::error::{Error, Result};
use crate::base::text::shortened;

/// The problems that specs may name.
#[derive(Default)]
pub struct Registry {
    plugins: Vec<Arc<dyn Plugin>>,
}

impl Registry {
    /// Adds a problem.
    ///
    /// # Errors
    /// If one of that name is already there.
    pub fn with<P: Problem>(mut self) -> Result<Self> {
        if self.named(P::NAME).is_some() {
            return Err(Error::new(format_args!("two plugins are named `{}`", P::NAME))
                .help("change the `NAME` of one"));
        }
        self.plugins.push(Arc::new(Typed::<P>(PhantomData)));
        Ok(self)
    }

    pub(crate) fn of(plugin: Arc<dyn Plugin>) -> Self {
        Self { plugins: vec![plugin] }
    }

    pub(crate) fn plugins(&self) -> impl Iterator<Item = &Arc<dyn Plugin>> {
        self.plugins.iter()
    }

    /// The problem whose native files have names like this one.
    pub fn problem_of(&self, path: &Path) -> Option<&'static str> {
        let is_its = |own: &str| path.extension().is_some_and(|it| it.eq_ignore_ascii_case(own));
        self.plugins().find(|plugin| plugin.extensions().into_iter().any(is_its)).map(|plugin| plugin.name())
    }

    /// The problem that answers to MiniZinc, and its library.
    pub(crate) fn minizinc_solver(&self) -> Result<(&'static str, Library)> {
        let found = self.plugins().find_map(|plugin| Some((plugin.name(), plugin.minizinc_library()?)));
        found.ok_or_else(|| Error::new("none of this program's problems reads FlatZinc"))
    }

    fn named(&self, name: &str) -> Option<&Arc<dyn Plugin>> {
        self.plugins().find(|plugin| plugin.name().eq_ignore_ascii_case(name.trim()))
    }

    pub(crate) fn find(&self, name: &str) -> Result<&Arc<dyn Plugin>> {
        self.named(name).ok_or_else(|| {
            Error::new(format_args!("unknown problem `{}`", shortened(name)))
                .suggest(name, self.plugins().map(|plugin| plugin.name()))
        })
    }
}

impl std::fmt::Debug for Registry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.plugins().map(|plugin| plugin.name())).finish()
    }
}
