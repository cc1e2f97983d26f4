//! What the names in expressions stand for.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use foldhash::HashMap;

use super::axis::Axis;
use super::collection::Collection;
use super::expr::{Expr, Remainder, Term};
use super::ty::{Scalar, Type};
use super::universe::Universe;
use crate::base::{Error, Result, dates};
use crate::lang::eval::datum::Datum;
use crate::lang::syntax::parser::{Node, Syntax};
use crate::lang::syntax::source::{Site, excerpt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Symbol,
    Table,
    Constant,
    Variable,
    /// The def with this index among the checker's.
    Def(usize),
}

#[derive(Clone, Debug)]
pub(super) struct Global {
    pub role: Role,
    /// `None` until its definition has been checked.
    pub meaning: Option<(Type, Term)>,
    /// What a table, or a constant that is a range or a `{…}`, has in place of that.
    pub collection: Option<Collection>,
    pub is_used: bool,
    /// The names by which it is indexed, such as the `j` of `time[j]`.
    pub indexes: BTreeSet<String>,
    pub remainder: Remainder,
}

/// A declared variable. A *state* is a list with a [`Datum`] for each scalar of each variable.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Variable {
    /// As it was declared.
    pub name: String,
    /// Its type.
    pub ty: Type,
    /// The values of each of its scalars or, if those are sets, the members that they may have.
    pub universe: Universe,
    /// Where those scalars are in a state.
    pub slots: Range<usize>,
}

impl Variable {
    /// Whether one of its scalars may have this value.
    pub fn allows(&self, scalar: &Datum) -> bool {
        match scalar {
            Datum::Set(members) => members.iter().all(|&member| self.members().contains(&member)),
            _ => self.universe.code(scalar.int()).is_some(),
        }
    }

    /// The members that its sets may have.
    pub fn members(&self) -> RangeInclusive<i64> {
        self.universe.bounds().low..=self.universe.bounds().high
    }

    /// One less than the number of values of a scalar, or else the greatest code there is.
    pub fn last_code(&self) -> u64 {
        match self.ty.scalar {
            Scalar::Set => !u64::MAX.unbounded_shl(self.members().count() as u32),
            _ => self.universe.last_code(),
        }
    }

    /// The value of a scalar with this code.
    pub fn value(&self, code: u64) -> Datum {
        match self.ty.scalar {
            Scalar::Set => {
                Datum::set(self.members().zip(0..64).filter(|it| code >> it.1 & 1 == 1).map(|it| it.0))
            }
            _ => Datum::Int(self.universe.value(code)),
        }
    }

    /// What users call the scalar in one of its slots, such as `cell[0][2]`.
    pub fn name_of(&self, slot: usize) -> String {
        let (mut name, mut stride) = (self.name.clone(), self.slots.len());
        for (length, axis) in self.ty.lengths.iter().zip(&self.ty.axes) {
            stride /= length;
            axis.append((slot - self.slots.start) / stride % length, &mut name);
        }
        name
    }
}

/// The symbols, constants and variables that expressions may name.
#[derive(Debug, Default)]
pub struct Scope {
    pub(super) globals: BTreeMap<String, Global>,
    pub(crate) variables: Vec<Variable>,
    /// The symbols of all `{…}` types, by their numbers.
    pub(crate) symbols: Vec<String>,
    pub(crate) numbers: BTreeMap<String, i64>,
    /// The same for the texts of tables and expressions.
    pub(super) texts: Vec<String>,
    pub(super) text_numbers: HashMap<String, i64>,
    /// For each table, its columns' names, types and cells.
    pub(super) columns: BTreeMap<String, Vec<(String, Scalar, Datum)>>,
    /// Some expression that has been checked is a decimal, and some cost or some expression of the variables is.
    pub(super) has_decimals: bool,
    pub(super) has_varying_decimals: bool,
}

impl Scope {
    /// The variables, in the order of their declarations.
    pub fn variables(&self) -> &[Variable] {
        &self.variables
    }

    /// Each of the variables as an expression, which is said to stand at this site.
    pub fn expressions(&self, site: &Site) -> impl Iterator<Item = Expr> {
        self.variables.iter().enumerate().map(|(at, it)| Expr::new(it.ty.clone(), Term::Variable(at), site))
    }

    /// The variable of this name.
    ///
    /// # Errors
    /// If there is none, with the nearest name.
    pub fn variable(&self, name: &str) -> Result<&Variable> {
        match self.globals.get(name) {
            Some(Global { meaning: Some((_, Term::Variable(index))), .. }) => Ok(&self.variables[*index]),
            _ => Err(Error::new(format_args!("`{}` is no variable of the state", excerpt(name)))
                .suggest(name, self.names(Role::Variable))),
        }
    }

    /// The type and the value of the constant of this name.
    pub fn constant(&self, name: &str) -> Option<(&Type, &Datum)> {
        match self.globals.get(name)? {
            Global { role: Role::Constant, meaning: Some((ty, Term::Constant(value))), .. } => {
                Some((ty, value))
            }
            _ => None,
        }
    }

    /// The symbol of this name.
    pub fn symbol(&self, name: &str) -> Option<Datum> {
        self.numbers.get(name).copied().map(Datum::Int)
    }

    /// The variable that has a slot.
    pub fn owner(&self, slot: usize) -> &Variable {
        &self.variables[self.variables.partition_point(|variable| variable.slots.end <= slot)]
    }

    /// The number of scalars in a state.
    pub fn slots(&self) -> usize {
        self.variables.last().map_or(0, |last| last.slots.end)
    }

    /// Whether some expression that has been checked mentions this constant or variable.
    pub fn is_used(&self, name: &str) -> bool {
        self.globals.get(name).is_some_and(|global| global.is_used)
    }

    /// Notes that an expression has this index on this array, if both are names.
    pub(super) fn note_index(&mut self, array: &Node, index: &Node) {
        if let (Syntax::Name(array), Syntax::Name(index)) = (&array.syntax, &index.syntax)
            && let Some(global) = self.globals.get_mut(array).filter(|it| !it.indexes.contains(index))
        {
            global.indexes.insert(index.clone());
        }
    }

    /// Whether the expressions that have been checked index both of these arrays by one name.
    pub(super) fn share_index(&self, a: &str, b: &str) -> bool {
        self.globals.get(a).zip(self.globals.get(b)).is_some_and(|(a, b)| !a.indexes.is_disjoint(&b.indexes))
    }

    /// Numbers the symbols of those nodes that are `{…}`, and returns the type of each. They come first, as
    /// constants may use them while the types may use constants.
    pub(super) fn gather_symbols(&mut self, nodes: &[&Node]) -> Result<Vec<Type>> {
        let inherited = self.symbols.iter().filter_map(|name| match &self.globals.get(name)?.meaning {
            Some((Type { scalar: Scalar::Symbol(set), .. }, _)) => Some(set.clone()),
            _ => None,
        });
        let mut companions: Vec<Arc<BTreeSet<i64>>> = inherited.collect();
        for node in nodes.iter().filter(|node| node.has_symbols()) {
            let members = Arc::new(BTreeSet::from_iter(self.number_symbols(node)?));
            companions.resize(self.symbols.len(), members.clone());
            // Symbols that shared a set go on sharing one, so that the unions are few.
            let mut unions = BTreeMap::from([(Arc::as_ptr(&members), members.clone())]);
            let earlier: Vec<_> = members.iter().map(|&symbol| companions[symbol as usize].clone()).collect();
            for (&symbol, set) in members.iter().zip(&earlier) {
                let union = unions.entry(Arc::as_ptr(set)).or_insert_with(|| Arc::new(&**set | &*members));
                companions[symbol as usize] = union.clone();
            }
        }
        Ok(companions.into_iter().map(|set| Type::of(Scalar::Symbol(set))).collect())
    }

    /// The numbers of the symbols of a `{…}` type, in its order.
    pub(super) fn number_symbols(&mut self, node: &Node) -> Result<Vec<i64>> {
        let mut met = BTreeSet::new();
        let number = |member: &Node| {
            let Syntax::Name(name) = &member.syntax else {
                return Err(member
                    .start()
                    .error_with("expected the name of a symbol", "a `{…}` has either symbols or integers"));
            };
            let number = *self.numbers.entry(name.clone()).or_insert_with(|| {
                self.symbols.push(name.clone());
                self.symbols.len() as i64 - 1
            });
            if met.insert(number) {
                Ok(number)
            } else {
                Err(member.site.error(format_args!("`{name}` is listed twice")))
            }
        };
        node.children.iter().map(number).collect()
    }

    pub(super) fn number_text(&mut self, text: &str) -> i64 {
        *self.text_numbers.entry(text.into()).or_insert_with(|| {
            self.texts.push(text.into());
            self.texts.len() as i64 - 1
        })
    }

    /// Claims a name, which gets its meaning later.
    pub(crate) fn declare(&mut self, name: &str, role: Role) -> Result<()> {
        self.check_free(name)?;
        self.globals.insert(
            name.into(),
            Global {
                role,
                meaning: None,
                collection: None,
                is_used: false,
                indexes: BTreeSet::new(),
                remainder: Remainder::Unknown,
            },
        );
        Ok(())
    }

    pub(super) fn check_free(&self, name: &str) -> Result<()> {
        let Some(earlier) = self.globals.get(name) else { return Ok(()) };
        let what = match earlier.role {
            Role::Symbol => "a symbol",
            Role::Table => "a table",
            Role::Constant => "a constant",
            Role::Variable => "a variable",
            Role::Def(_) => "a def",
        };
        Err(Error::new(format_args!("`{name}` is already the name of {what}")).help("rename one of them"))
    }

    pub(super) fn define(&mut self, name: &str, ty: Type, term: Term) {
        if let Some(global) = self.globals.get_mut(name) {
            global.meaning = Some((ty, term));
        }
    }

    pub(super) fn define_collection(&mut self, name: &str, collection: Collection) {
        if let Some(global) = self.globals.get_mut(name) {
            global.collection = Some(collection);
        }
    }

    /// The fault of a position that an array of this type and length does not have.
    pub(crate) fn out_of_range(&self, array: &Type, position: i64, length: usize) -> String {
        match array.axes.first() {
            Some(&Axis::Dates(first)) => {
                let [date, first, last] =
                    [position, 0, length as i64 - 1].map(|it| dates::name(first.saturating_add(it)));
                format!("the date {date} is out of range for an array from {first} to {last}")
            }
            Some(Axis::Symbols(_)) if position < 0 => {
                format!("the array has no entry for `{}`", self.symbols[!position as usize])
            }
            _ => format!("the index {position} is out of range for an array of length {length}"),
        }
    }

    pub(crate) fn names(&self, role: Role) -> impl Iterator<Item = &String> {
        self.globals.iter().filter(move |(_, global)| global.role == role).map(|(name, _)| name)
    }

    /// A type as messages put it, such as `an array [int; 3]`.
    pub(super) fn describe(&self, ty: &Type) -> String {
        let (alone, element) = match &ty.scalar {
            Scalar::Int => ("an integer".into(), "int".into()),
            Scalar::Bool => ("a bool".into(), "bool".into()),
            Scalar::Real => ("a real".into(), "real".into()),
            Scalar::Decimal(_) => ("a decimal".into(), "decimal".into()),
            Scalar::Date => ("a date".into(), "date".into()),
            Scalar::Text => ("a text".into(), "text".into()),
            Scalar::Row(table) => (format!("a row of `{}`", table.name()), table.name().into()),
            Scalar::Set => ("a set".into(), "set".into()),
            Scalar::Never => ("nothing".into(), "_".into()),
            Scalar::Symbol(symbols) => {
                let names: Vec<&str> =
                    symbols.iter().map(|&symbol| &*self.symbols[symbol as usize]).collect();
                let set = format!("{{{}}}", excerpt(&names.join(", ")));
                (format!("a symbol of {set}"), set)
            }
        };
        let array =
            ty.lengths.iter().zip(&ty.axes).rfold(element, |inner: String, (&length, axis)| match axis {
                _ if length == Type::RAGGED => format!("[{inner}]"),
                Axis::Position => format!("[{inner}; {length}]"),
                Axis::Rows(table) => format!("[{inner}; {}]", table.name()),
                _ => format!("[{inner}; {length} {}s]", axis.title()),
            });
        if ty.is_array() { format!("an array {array}") } else { alone }
    }
}
