//! A spec's constants, as its rules, a case and the command line give them.

use super::field::{Definition, Field};
use super::scope::Scope;
use super::source::Origin;
use super::written::Entries;
use crate::base::{Error, Result};

/// The constants of some rules, with those of `--const`.
#[derive(Debug)]
pub struct Constants {
    declared: Vec<Definition>,
    overrides: Vec<Definition>,
}

impl Constants {
    /// Parses them.
    ///
    /// # Errors
    /// As for [`Field::definitions`].
    pub fn new(field: &Field, entries: &Entries) -> Result<Self> {
        Ok(Self { declared: field.definitions(entries)?, overrides: Vec::new() })
    }

    /// Takes a `--const`, for [`Problem::define`](crate::Problem::define).
    ///
    /// # Errors
    /// As for [`Field::definition`].
    pub fn define(&mut self, name: &str, expression: &str) -> Result<()> {
        // The engine names the option in an error from here. Later errors have to name it themselves.
        Field::top(Origin::Rules, "consts").definition(name.trim(), expression)?;
        self.overrides.push(Field::top(Origin::Option, "consts").definition(name.trim(), expression)?);
        Ok(())
    }

    /// The names that the rules declare.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.declared.iter().map(|constant| &*constant.name)
    }

    /// All of a case's constants. Its own replace those of the rules, and `--const` replaces both.
    pub fn with<'a>(&'a self, of_case: &'a [Definition]) -> Vec<&'a Definition> {
        let declared = || self.declared.iter().chain(of_case);
        let overrides = self.overrides.iter().filter(|it| declared().any(|known| known.name == it.name));
        Definition::merged(declared().chain(overrides))
    }

    /// Those of [`with`](Self::with) that are not the rules' own.
    pub fn changed<'a>(&'a self, of_case: &'a [Definition]) -> Vec<&'a Definition> {
        let is_own = |it: &Definition| self.declared.as_ptr_range().contains(&std::ptr::from_ref(it));
        self.with(of_case).into_iter().filter(|it| !is_own(it)).collect()
    }

    /// Catches a misspelt name, once all of a case's expressions have been checked.
    ///
    /// # Errors
    /// If the case has a constant that the rules lack and nothing uses.
    pub fn refuse_strays(&self, of_case: &[Definition], scope: &Scope) -> Result<()> {
        let is_stray = |it: &&Definition| {
            !it.is_helper && !scope.is_used(&it.name) && self.names().all(|known| known != it.name)
        };
        of_case.iter().find(is_stray).map_or(Ok(()), |stray| {
            let error =
                Error::new(format_args!("the rules have no constant `{}`, and nothing uses it", stray.name));
            Err(stray.blame(error.help("remove it").suggest(&stray.name, self.names())))
        })
    }
}
