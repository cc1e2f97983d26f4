//! A spec's constants, as its rules, a case and the command line give them.

use std::collections::BTreeSet;

use super::scope::Scope;
use crate::base::text::{counted, listed};
use crate::base::{Error, Result};
use crate::lang::syntax::field::{Definition, Field};
use crate::lang::syntax::parser::{Node, Syntax, is_whole};
use crate::lang::syntax::source::{Origin, excerpt};
use crate::lang::syntax::written::Entries;

/// The constants of some rules, with those of `--const`.
#[derive(Debug)]
pub struct Constants {
    declared: Vec<Definition>,
    overrides: Vec<Definition>,
    /// The names of those that a data file gives all or none of.
    data: Vec<String>,
}

impl Constants {
    /// Parses the constants of the rules.
    ///
    /// # Errors
    /// As for [`Field::definitions`].
    pub fn new(field: &Field, entries: &Entries) -> Result<Self> {
        Ok(Self { declared: field.definitions(entries)?, overrides: Vec::new(), data: Vec::new() })
    }

    /// Takes the rules' `data`: the constants whose values are one example, so that a data file gives all or none.
    ///
    /// # Errors
    /// If one of them is not declared.
    pub fn with_data(self, data: Vec<String>) -> Result<Self> {
        match data.iter().enumerate().find(|(_, name)| self.names().all(|known| known != *name)) {
            None => Ok(Self { data, ..self }),
            Some((index, name)) => {
                let error = Error::new(format_args!("the rules have no constant `{}`", excerpt(name)));
                Err(error
                    .help("list only names of `consts`")
                    .suggest(name, self.names())
                    .within(index)
                    .within("data"))
            }
        }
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

    /// All of a case's constants. Its own replace those of the rules, and `--const` replaces both. New ones
    /// come last, but plain values, as data has them, come first, so that the rules' constants can use them.
    pub fn with<'a>(&'a self, of_case: &'a [Definition]) -> Vec<&'a Definition> {
        let declared = || self.declared.iter().chain(of_case);
        let overrides = self.overrides.iter().filter(|it| declared().any(|known| known.name == it.name));
        let mut all = Definition::merged(declared().chain(overrides));
        let names = BTreeSet::from_iter(all.iter().map(|it| &*it.name));
        let is_computed = |syntax: &Syntax| {
            matches!(syntax, Syntax::Call(_))
                || matches!(syntax, Syntax::Name(name) if names.contains(&**name))
        };

        let (plain, computed): (Vec<_>, Vec<_>) =
            all.drain(self.declared.len()..).partition(|it| !it.value.has(&is_computed));
        [plain, all, computed].concat()
    }

    /// Runs `check` on a case's constants. Many programs write every number with a point, so if it fails or has a
    /// decimal cost, the data's whole reals are tried as integers, but for those of constants that the rules declare as reals.
    ///
    /// # Errors
    /// Those of `check`, and if a data file gives only a part of the rules' `data`.
    pub fn checked<T: AsRef<Scope>>(
        &self,
        of_case: &[Definition],
        mut check: impl FnMut(&[&Definition]) -> Result<T>,
    ) -> Result<T> {
        self.refuse_part_of_data(of_case)?;
        let as_written = check(&self.with(of_case));
        let is_real = |syntax: &Syntax| matches!(syntax, Syntax::Real(..));
        let may_be_whole = |it: &Definition| {
            is_data(it)
                && it.value.has(&|syntax| match syntax {
                    Syntax::Real(real, _) => is_whole(*real),
                    Syntax::Packed(array) => array.reals().any(is_whole),
                    _ => false,
                })
                && !self.declared.iter().any(|own| own.name == it.name && own.value.has(&is_real))
        };
        let is_plain = |checked: &T| !checked.as_ref().has_varying_decimals;
        if as_written.as_ref().map_or_else(Error::is_limit, is_plain) || !of_case.iter().any(may_be_whole) {
            return as_written;
        }
        let mut of_case = of_case.to_vec();
        of_case.iter_mut().filter(|it| may_be_whole(it)).for_each(|it| make_whole(&mut it.value));
        match check(&self.with(&of_case)) {
            Ok(whole) if is_plain(&whole) => Ok(whole),
            whole => as_written.or(whole),
        }
    }

    /// The constants that a case or the command line gives in place of the rules' own.
    pub fn changed<'a>(&'a self, of_case: &'a [Definition]) -> Vec<&'a Definition> {
        let is_own = |it: &Definition| self.declared.as_ptr_range().contains(&std::ptr::from_ref(it));
        self.with(of_case).into_iter().filter(|it| !is_own(it)).collect()
    }

    fn is_replaced(&self, name: &str, of_case: &[Definition]) -> bool {
        of_case.iter().chain(&self.overrides).any(|it| it.name == name)
    }

    fn refuse_part_of_data(&self, of_case: &[Definition]) -> Result<()> {
        let Some(given) = of_case.iter().find(|it| is_data(it) && self.data.contains(&it.name)) else {
            return Ok(());
        };
        let lacking = Vec::from_iter(self.data.iter().filter(|name| !self.is_replaced(name, of_case)));
        if lacking.is_empty() {
            return Ok(());
        }
        let lacking = listed(lacking.iter().map(|name| format!("`{name}`")));
        let error = Error::new(format_args!("the data gives `{}`, but lacks {lacking}", given.name));
        let help = "the rules list these as `data`, so their own values are only an example, and a data file must give all of them; to change just one, use --const";
        Err(given.blame(error.help(help)))
    }

    /// Catches an array that a data file has left out, once all of a case's expressions have been checked. Two arrays
    /// belong together if the rules write them out with one length, and index them by one name.
    ///
    /// # Errors
    /// If the data gives one of them another length, and lacks the other.
    pub fn refuse_leftovers(&self, of_case: &[Definition], scope: &Scope) -> Result<()> {
        let written =
            |it: &Definition| matches!(it.value.syntax, Syntax::List).then_some(it.value.children.len());
        // An array of equal values is a default, and no example.
        let varies = |name: &str| {
            scope.constant(name).is_some_and(|it| it.1.elements().windows(2).any(|pair| pair[0] != pair[1]))
        };
        for given in of_case.iter().filter(|it| is_data(it)) {
            let Some(old) = self.declared.iter().find(|it| it.name == given.name).and_then(written) else {
                continue;
            };
            let new =
                scope.constant(&given.name).and_then(|(ty, _)| ty.lengths.first().copied()).unwrap_or(old);
            let is_left = |it: &&Definition| {
                written(it) == Some(old)
                    && varies(&it.name)
                    && scope.share_index(&given.name, &it.name)
                    && !self.is_replaced(&it.name, of_case)
            };
            if let Some(Definition { name, .. }) = self.declared.iter().find(is_left).filter(|_| new != old) {
                let error = Error::new(format_args!(
                    "the data gives `{}` {}, but lacks `{name}`, which would keep the rules' own {old}",
                    given.name,
                    counted(new, "element")
                ));
                return Err(given.blame(error.help(format_args!("give `{name}` too"))));
            }
        }
        Ok(())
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

fn is_data(constant: &Definition) -> bool {
    constant.value.site.source.origin == Origin::Data
}

fn make_whole(node: &mut Node) {
    match node.syntax {
        Syntax::Real(real, _) if is_whole(real) => node.syntax = Syntax::Number(real as i64),
        Syntax::Packed(ref mut array) if array.reals().all(is_whole) => array.make_whole(),
        _ => node.children.iter_mut().for_each(make_whole),
    }
}
