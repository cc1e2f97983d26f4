//! Declarations: the symbols, the constants and the variables' types.

use std::collections::BTreeSet;

use super::check::Checker;
use super::expr::{Expr, Term};
use super::scope::{Role, Scope, Variable};
use super::tables::Dataset;
use super::ty::Type;
use super::universe::Universe;
use crate::base::{Budget, Error, Result};
use crate::lang::eval::datum::Datum;
use crate::lang::eval::operators::Interval;
use crate::lang::syntax::field::{Def, Definition};
use crate::lang::syntax::parser::{Node, Syntax};
use crate::lang::syntax::source::Origin;

const MOST_SCALARS: usize = 1 << 20;

impl<'b> Checker<'b> {
    /// Evaluates the constants, each of which may use the earlier ones, and declares the variables,
    /// whose definitions are types, and the defs.
    ///
    /// # Errors
    /// If a name is taken twice or unknown, a constant has no value or a type is bad.
    pub fn new(
        constants: &[&Definition],
        variables: &[Definition],
        defs: &'b [Def],
        budget: &'b Budget,
    ) -> Result<Self> {
        Self::with_data((&Dataset::default(), constants), (variables, &[]), defs, budget)
    }

    /// As [`new`](Self::new), but it also knows some tables, and the symbols in the types of some [inputs](Self::input).
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn with_data(
        data: (&Dataset, &[&Definition]),
        (variables, inputs): (&[Definition], &[&Definition]),
        defs: &'b [Def],
        budget: &'b Budget,
    ) -> Result<Self> {
        Self::empty(budget).declare(data, (variables, inputs), defs)
    }

    /// A scalar that is no part of the state, by its name and its type, which may also be `real`.
    ///
    /// # Errors
    /// If the name is taken, or the type is bad.
    pub fn input(&mut self, definition @ Definition { name, value, .. }: &Definition) -> Result<Variable> {
        self.scope.check_free(name).map_err(|error| definition.blame(error))?;
        let variable = match &value.syntax {
            Syntax::Name(ty) if ty == "real" => Variable {
                name: name.clone(),
                ty: Type::REAL,
                universe: Universe::within(Interval::ANY),
                slots: 0..1,
            },
            Syntax::Name(ty) if ty == "bool" => self.variable(definition, 0)?,
            Syntax::Binary(".." | "..=") | Syntax::Braces => self.variable(definition, 0)?,
            Syntax::Name(_) if self.collection(value)?.is_some() => self.variable(definition, 0)?,
            _ => {
                let help = "use `real`, `lo..=hi`, `lo..hi`, `bool` or `{a, b, c}`";
                return Err(value.start().error_with("expected the type of one value", help));
            }
        };
        Ok(variable)
    }

    /// The same, for a machine inside these rules. It sees their symbols, and those of their constants
    /// and defs whose names it does not take for itself.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn nested(
        &self,
        constants: &[&Definition],
        variables: &[Definition],
        defs: &'b [Def],
    ) -> Result<Self> {
        let mut inner = Self::empty(self.budget);
        let own = constants
            .iter()
            .copied()
            .chain(variables)
            .map(|it| &it.name)
            .chain(defs.iter().map(|it| &it.name));
        let own = BTreeSet::from_iter(own);
        inner.scope.globals = self.scope.globals.clone();
        inner
            .scope
            .globals
            .retain(|name, it| it.role == Role::Symbol || (it.role != Role::Variable && !own.contains(name)));
        (inner.scope.symbols, inner.scope.numbers) = (self.scope.symbols.clone(), self.scope.numbers.clone());
        (inner.scope.texts, inner.scope.text_numbers) =
            (self.scope.texts.clone(), self.scope.text_numbers.clone());
        inner.scope.columns = self.scope.columns.clone();
        inner.defs = self.defs.clone();
        inner.def_sizes = self.def_sizes.clone();
        inner.declare((&Dataset::default(), constants), (variables, &[]), defs)
    }

    /// Counts the names that a [`nested`](Self::nested) scope has used as used here.
    pub fn note_uses(&mut self, inner: &Scope) {
        self.scope.globals.iter_mut().for_each(|(name, global)| global.is_used |= inner.is_used(name));
    }

    fn declare(
        mut self,
        (dataset, constants): (&Dataset, &[&Definition]),
        (variables, inputs): (&[Definition], &[&Definition]),
        defs: &'b [Def],
    ) -> Result<Self> {
        self.claim_names((dataset, constants), (variables, inputs), defs)?;
        self.define_tables(dataset)?;
        self.has_data = constants.iter().any(|it| it.value.site.source.origin == Origin::Data);
        for Definition { name, value, .. } in constants {
            if let Some(collection) = self.collection(value)? {
                self.scope.define_collection(name, collection);
                continue;
            }
            let Expr { ty, term, remainder, .. } = self.evaluated(value)?;
            self.scope.define(name, ty, term);
            self.scope.globals.get_mut(name).into_iter().for_each(|it| it.remainder = remainder.clone());
        }
        let declared = variables.iter().try_fold(Vec::<Variable>::new(), |mut declared, definition| {
            declared.push(self.variable(definition, declared.last().map_or(0, |last| last.slots.end))?);
            Result::<_>::Ok(declared)
        })?;
        for (index, variable) in declared.iter().enumerate() {
            self.scope.define(&variable.name, variable.ty.clone(), Term::Variable(index));
        }
        self.scope.variables = declared;
        Ok(self)
    }

    /// A constant whose decimals overflow may still have a value as a real.
    fn evaluated(&mut self, node: &Node) -> Result<Expr> {
        let literal = |checker: &mut Self| {
            checker.as_constant(|it| it.check(node)).and_then(|mut it| checker.literal_of(&mut it))
        };
        literal(self).or_else(|error| {
            if error.is_limit() || !self.scope.has_decimals {
                return Err(error);
            }
            self.decimals_are_reals = true;
            let real = literal(self);
            self.decimals_are_reals = false;
            real.map_err(|other| if other.is_limit() { other } else { error })
        })
    }

    /// Declares every global name, and gives the symbols their values.
    fn claim_names(
        &mut self,
        (dataset, constants): (&Dataset, &[&Definition]),
        (variables, inputs): (&[Definition], &[&Definition]),
        defs: &'b [Def],
    ) -> Result<()> {
        let (inherited, mut typed) = (self.scope.symbols.len(), Vec::new());
        for mut ty in variables.iter().chain(inputs.iter().copied()).map(|it| &it.value) {
            let mut lengths = Vec::new();
            while matches!(ty.syntax, Syntax::Repeat) {
                lengths.push(&ty.children[1]);
                ty = &ty.children[0];
            }
            typed.extend([ty].into_iter().chain(lengths));
        }
        typed.extend(dataset.symbol_types().into_iter().chain(constants.iter().map(|it| &it.value)));
        for (number, ty) in self.scope.gather_symbols(&typed)?.into_iter().enumerate() {
            let name = self.scope.symbols[number].clone();
            if number >= inherited {
                self.scope.declare(&name, Role::Symbol)?;
            }
            self.scope.define(&name, ty, Term::Constant(Datum::Int(number as i64)));
        }
        let roles = dataset
            .0
            .iter()
            .map(|it| (&it.0, Role::Table))
            .chain(constants.iter().map(|&it| (it, Role::Constant)))
            .chain(variables.iter().map(|it| (it, Role::Variable)));
        for (definition, role) in roles {
            self.scope.declare(&definition.name, role).map_err(|error| definition.blame(error))?;
        }
        self.declare_defs(defs)
    }

    fn variable(
        &mut self,
        Definition { name, value, .. }: &Definition,
        first_slot: usize,
    ) -> Result<Variable> {
        let (ty, universe) = self.variable_type(value)?;
        let slots = first_slot..first_slot + ty.cells();
        if slots.end > MOST_SCALARS {
            return Err(value
                .start()
                .error(format_args!("the state is over the limit of {MOST_SCALARS} values")));
        }
        let no_values = || value.start().error(format_args!("the type of `{name}` has no values"));
        let universe =
            universe.or(slots.is_empty().then(|| Universe::within(Interval::BOOL))).ok_or_else(no_values)?;
        Ok(Variable { name: name.clone(), ty, universe, slots })
    }

    /// A type, and the values of its scalars unless there are none.
    fn variable_type(&mut self, node: &Node) -> Result<(Type, Option<Universe>)> {
        if let Some(collection) = self.collection(node)? {
            return Ok((Type::of(collection.element), collection.values));
        }
        match &node.syntax {
            Syntax::Name(name) if name == "bool" => Ok((Type::BOOL, Some(Universe::within(Interval::BOOL)))),
            Syntax::Call(name)
                if name == "set"
                    && matches!(&node.children[..], [Node { syntax: Syntax::Binary(".." | "..="), .. }]) =>
            {
                let (member, members) = self.variable_type(&node.children[0])?;
                if member != Type::INT {
                    return Err(node.site.error_with("a set holds only integers", "use an array of bools"));
                }
                if members.as_ref().is_some_and(|members| members.last_code() >= MOST_SCALARS as u64) {
                    return Err(node
                        .site
                        .error(format_args!("the set is over the limit of {MOST_SCALARS} members")));
                }
                // With no possible members, it still has one value.
                Ok((Type::SET, members.or(Some(Universe::within(Interval { low: 0, high: -1 })))))
            }
            Syntax::Repeat => {
                let (element, values) = self.variable_type(&node.children[0])?;
                Ok((self.repeated(element, &node.children[1])?.0, values))
            }
            _ => {
                let help = "a type is `lo..=hi`, `lo..hi`, `bool`, `{a, b, c}`, a table, `set(lo..hi)` or `[TYPE; length]`";
                let error = Error::new("expected a type").help(help);
                let tables = self.scope.names(Role::Table);
                Err(node.start().place(if let Ok(name) = node.name() {
                    error.suggest(name, tables)
                } else {
                    error
                }))
            }
        }
    }
}
