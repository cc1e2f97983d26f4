//! What the names in expressions stand for.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use crate::base::{Error, Result};

use crate::lang::eval::datum::Datum;
use crate::lang::syntax::field::Definition;
use crate::lang::syntax::parser::{Node, Syntax};

use super::expr::{Expr, Remainder, Scalar, Term, Type};
use super::universe::Universe;
use crate::lang::syntax::source::{Site, excerpt};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Symbol,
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
        for length in &self.ty.lengths {
            stride /= length;
            name.extend(["[", itoa::Buffer::new().format((slot - self.slots.start) / stride % length), "]"]);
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

    /// Numbers the symbols in the state's types, and returns the type of each. They come first, as
    /// constants may use them while the types may use constants.
    pub(super) fn gather_symbols(&mut self, state: &[&Definition]) -> Result<Vec<Type>> {
        let inherited = self.symbols.iter().filter_map(|name| match &self.globals.get(name)?.meaning {
            Some((Type { scalar: Scalar::Symbol(set), .. }, _)) => Some(set.clone()),
            _ => None,
        });
        let mut companions: Vec<Arc<BTreeSet<i64>>> = inherited.collect();
        for definition in state {
            let mut node = &definition.value;
            while matches!(node.syntax, Syntax::Repeat) {
                node = &node.children[0];
            }
            if !matches!(node.syntax, Syntax::Symbols) {
                continue;
            }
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
                    .error_with("expected the name of a symbol", "numbers go in a range, as in `1..=6`"));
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

    /// Claims a name, which gets its meaning later.
    pub(crate) fn declare(&mut self, name: &str, role: Role) -> Result<()> {
        self.check_free(name)?;
        self.globals.insert(
            name.into(),
            Global {
                role,
                meaning: None,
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

    pub(crate) fn names(&self, role: Role) -> impl Iterator<Item = &String> {
        self.globals.iter().filter(move |(_, global)| global.role == role).map(|(name, _)| name)
    }

    /// A type as messages put it, such as `an array [int; 3]`.
    pub(super) fn describe(&self, ty: &Type) -> String {
        let (alone, element) = match &ty.scalar {
            Scalar::Int => ("an integer".into(), "int".into()),
            Scalar::Bool => ("a bool".into(), "bool".into()),
            Scalar::Real => ("a real".into(), "real".into()),
            Scalar::Set => ("a set".into(), "set".into()),
            Scalar::Never => ("nothing".into(), "_".into()),
            Scalar::Symbol(symbols) => {
                let names: Vec<&str> =
                    symbols.iter().map(|&symbol| &*self.symbols[symbol as usize]).collect();
                let set = format!("{{{}}}", excerpt(&names.join(", ")));
                (format!("a symbol of {set}"), set)
            }
        };
        let array = ty.lengths.iter().rfold(element, |inner: String, &length| match length {
            Type::RAGGED => format!("[{inner}]"),
            _ => format!("[{inner}; {length}]"),
        });
        if ty.is_array() { format!("an array {array}") } else { alone }
    }
}
