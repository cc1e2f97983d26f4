//! Parsing the strings of a spec, each with the way to it.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Map, Value};

use super::lexer::{is_name, too_large};
use super::parser::{Node, Syntax, node, parse};
use super::source::{Origin, Site, Source, excerpt};
use super::written::Entries;
use crate::base::{Error, Result};
use crate::lang::eval::packed::PackedArray;

/// The way to some value of a spec. What is parsed through it reports its errors there.
#[derive(Clone, Debug)]
pub struct Field {
    origin: Origin,
    route: Vec<String>,
}

impl Field {
    /// A field of the rules or of a case.
    pub fn top(origin: Origin, name: &str) -> Self {
        Self { origin, route: vec![name.into()] }
    }

    /// A field, a map entry or a list item (from 0) inside this one.
    #[must_use]
    pub fn inner(&self, key: impl ToString) -> Self {
        Self { origin: self.origin, route: [&self.route[..], &[key.to_string()]].concat() }
    }

    fn source(self, text: &str, is_key: bool) -> Arc<Source> {
        Arc::new(Source { text: text.into(), origin: self.origin, route: self.route, is_key })
    }

    /// Parses the field's value.
    ///
    /// # Errors
    /// At a fault in the syntax.
    pub fn expression(self, text: &str) -> Result<Node> {
        parse(self.source(text, false))
    }

    /// Parses a key of this map, such as the place that a move assigns.
    ///
    /// # Errors
    /// At a fault in the syntax.
    pub fn key(&self, text: &str) -> Result<Node> {
        parse(self.inner(text).source(text, true))
    }

    /// Parses an entry of this map.
    ///
    /// # Errors
    /// If the key is no name, or at a fault in the value's syntax.
    pub fn definition(&self, name: &str, text: &str) -> Result<Definition> {
        self.check_name(name)?;
        Ok(Definition { name: name.into(), value: self.inner(name).expression(text)?, is_helper: false })
    }

    /// Entries of this map that come from a data file. `null` is read as `_`.
    ///
    /// # Errors
    /// If a key is no name, or a value holds an object or too large a number.
    pub fn given(&self, entries: &Map<String, Value>) -> Result<Vec<Definition>> {
        let entry = |(name, value): (&String, &Value)| {
            self.check_name(name)?;
            Ok(Definition {
                name: name.clone(),
                value: self.tree(value, &mut name.clone(), &self.site_of(name))?,
                is_helper: false,
            })
        };
        entries.iter().map(entry).collect()
    }

    /// Parses this map as `defs`, whose keys are such as `total` or `far(a, b)`.
    ///
    /// # Errors
    /// If a key is neither, or at a fault in the syntax.
    pub fn defs(&self, entries: &Entries) -> Result<Vec<Def>> {
        let def = |(key, text): (&str, &str)| {
            let head = self.key(key)?;
            let bad = |node: &Node| {
                node.start().error_with("expected a name", "a def's key is such as `total` or `far(a, b)`")
            };
            let (Syntax::Name(name) | Syntax::Call(name)) = &head.syntax else { return Err(bad(&head)) };
            let mut parameters = Vec::new();
            for parameter in &head.children {
                match &parameter.syntax {
                    Syntax::Name(name) if parameters.contains(name) => {
                        return Err(parameter.site.error(format_args!("`{name}` is listed twice")));
                    }
                    Syntax::Name(name) => parameters.push(name.clone()),
                    _ => return Err(bad(parameter)),
                }
            }
            Ok(Def {
                name: name.clone(),
                parameters,
                body: self.inner(key).expression(text)?,
                site: head.site,
            })
        };
        entries.iter().map(def).collect()
    }

    /// Checks that a key of this map is a name.
    ///
    /// # Errors
    /// If it is not.
    pub fn check_name(&self, name: &str) -> Result<()> {
        if !is_name(name) {
            let help = "a name is letters, digits and `_`, does not start with a digit, and is no keyword";
            let error = Error::new(format_args!("`{}` cannot be a name here", excerpt(name))).help(help);
            return Err(self.inner(name).source(name, true).place(error));
        }
        Ok(())
    }

    /// Parses all of its entries.
    ///
    /// # Errors
    /// As for [`definition`](Self::definition).
    pub fn definitions(&self, entries: &Entries) -> Result<Vec<Definition>> {
        entries.iter().map(|(name, text)| self.definition(name, text)).collect()
    }
}

impl Field {
    fn site_of(&self, key: &str) -> Site {
        Site { source: self.inner(key).source("", false), at: 0 }
    }

    /// `path` is the value's key and indexes. Numbers and arrays are too many to have a site each, so they share one.
    fn tree(&self, value: &Value, path: &mut String, shared: &Site) -> Result<Node> {
        let own = (!value.is_i64() && !value.is_f64() && !value.is_array()).then(|| self.site_of(path));
        let site = own.as_ref().unwrap_or(shared);
        let syntax = match value {
            Value::Null => Syntax::Name("_".into()),
            Value::Bool(truth) => Syntax::Bool(*truth),
            Value::Number(number) if number.is_u64() || number.is_i64() => {
                Syntax::Number(number.as_i64().ok_or_else(|| site.place(too_large(number)))?)
            }
            Value::Number(number) => Syntax::Real(number.as_f64().unwrap_or_default(), Some(1)),
            Value::String(text) => Syntax::Quoted(text.clone()),
            Value::Array(_) => Syntax::List,
            Value::Object(_) => {
                return Err(site.error_with(
                    "an object is not a value",
                    "data is numbers, bools, symbols as strings, and arrays of them; a list of objects replaces one of the rules' `tables`",
                ));
            }
        };
        let item = |(at, item)| {
            let stem = path.len();
            path.extend(["[", itoa::Buffer::new().format::<usize>(at), "]"]);
            let node = self.tree(item, path, shared);
            path.truncate(stem);
            node
        };
        node(
            site.clone(),
            syntax,
            value.as_array().into_iter().flatten().enumerate().map(item).collect::<Result<_>>()?,
        )
    }
}

/// A named expression, with or without parameters.
#[derive(Debug)]
pub struct Def {
    pub(crate) name: String,
    pub(crate) parameters: Vec<String>,
    pub(crate) body: Node,
    /// Its key.
    pub(crate) site: Site,
}

/// A map entry whose key is a name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Definition {
    /// The key.
    pub name: String,
    /// The expression or type under it.
    pub value: Node,
    /// Its data file uses it, so the rules need not.
    pub(crate) is_helper: bool,
}

impl Definition {
    /// Gives it this value in place of its own.
    pub(crate) fn pack(&mut self, array: PackedArray) {
        (self.value.syntax, self.value.children) = (Syntax::Packed(array.into()), Vec::new());
    }

    /// Cuts its flat list into rows, by index sets that are expressions of the constants.
    pub(crate) fn reshape(&mut self, index_sets: &[String]) -> Result<()> {
        let (site, field) = (self.value.site.clone(), Field::top(Origin::Data, &self.name));
        let flat = std::mem::replace(&mut self.value, node(site.clone(), Syntax::List, Vec::new())?);
        let sets = index_sets.iter().map(|set| field.clone().expression(set));
        self.value = node(site, Syntax::Reshape, [Ok(flat)].into_iter().chain(sets).collect::<Result<_>>()?)?;
        Ok(())
    }

    /// Points an error at the name.
    pub fn blame(&self, error: Error) -> Error {
        self.value.site.source.place(error.on_key())
    }

    /// Later definitions replace earlier ones of the same name, and take their places.
    pub fn merged<'d>(definitions: impl IntoIterator<Item = &'d Self>) -> Vec<&'d Self> {
        let (mut merged, mut places) = (Vec::new(), BTreeMap::new());
        for definition in definitions {
            match *places.entry(&definition.name).or_insert(merged.len()) {
                place if place < merged.len() => merged[place] = definition,
                _ => merged.push(definition),
            }
        }
        merged
    }
}
