//! What the names of a model stand for.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use engine::{Error, Result};

use super::assembler::Value;
use super::parser::{Node, Syntax};
use super::source::excerpt;
use super::spec::Definition;
use super::typed::{Scalar, Type};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Symbol,
    Constant,
    Variable,
}

pub struct Global {
    pub role: Role,
    /// `None` until its definition has been compiled.
    pub meaning: Option<(Type, Value)>,
    pub is_used: bool,
}

#[derive(Default)]
pub struct Scope {
    pub globals: BTreeMap<String, Global>,
    /// The symbols of all `{…}` types, by their numbers.
    pub symbols: Vec<String>,
    numbers: BTreeMap<String, i64>,
}

impl Scope {
    /// Numbers the symbols in the state's types, and returns the type of each. They come first, as
    /// constants may use them while the types may use constants.
    pub fn gather_symbols(&mut self, state: &[Definition]) -> Result<Vec<Type>> {
        let mut companions: Vec<Rc<BTreeSet<i64>>> = Vec::new();
        for definition in state {
            let mut node = &definition.value;
            while matches!(node.syntax, Syntax::Repeat) {
                node = &node.children[0];
            }
            if !matches!(node.syntax, Syntax::Symbols) {
                continue;
            }
            let members = Rc::new(BTreeSet::from_iter(self.number_symbols(node)?));
            companions.resize(self.symbols.len(), members.clone());
            // Symbols that shared a set go on sharing one, so that the unions are few.
            let mut unions = BTreeMap::from([(Rc::as_ptr(&members), members.clone())]);
            let earlier: Vec<_> = members.iter().map(|&symbol| companions[symbol as usize].clone()).collect();
            for (&symbol, set) in members.iter().zip(&earlier) {
                let union = unions.entry(Rc::as_ptr(set)).or_insert_with(|| Rc::new(&**set | &*members));
                companions[symbol as usize] = union.clone();
            }
        }
        Ok(companions.into_iter().map(|set| Type::of(Scalar::Symbol(set))).collect())
    }

    /// The numbers of the symbols of a `{…}` type, in its order.
    pub fn number_symbols(&mut self, node: &Node) -> Result<Vec<i64>> {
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
    pub fn declare(&mut self, name: &str, role: Role) -> Result<()> {
        let Some(earlier) = self.globals.insert(name.into(), Global { role, meaning: None, is_used: false })
        else {
            return Ok(());
        };
        let what = match earlier.role {
            Role::Symbol => "a symbol",
            Role::Constant => "a constant",
            Role::Variable => "a variable",
        };
        Err(Error::new(format_args!("`{name}` is already the name of {what}")).help("rename one of them"))
    }

    pub fn define(&mut self, name: &str, ty: Type, value: Value) {
        if let Some(global) = self.globals.get_mut(name) {
            global.meaning = Some((ty, value));
        }
    }

    pub fn names(&self, role: Role) -> impl Iterator<Item = &String> {
        self.globals.iter().filter(move |(_, global)| global.role == role).map(|(name, _)| name)
    }

    /// A type as messages put it, such as `an array [int; 3]`.
    pub fn describe(&self, ty: &Type) -> String {
        let (alone, element) = match &ty.scalar {
            Scalar::Int => ("an integer".into(), "int".into()),
            Scalar::Bool => ("a bool".into(), "bool".into()),
            Scalar::Never => ("nothing".into(), "_".into()),
            Scalar::Symbol(symbols) => {
                let names: Vec<&str> =
                    symbols.iter().map(|&symbol| &*self.symbols[symbol as usize]).collect();
                let set = format!("{{{}}}", excerpt(&names.join(", ")));
                (format!("a symbol of {set}"), set)
            }
        };
        let array = ty.lengths.iter().rfold(element, |inner: String, length| format!("[{inner}; {length}]"));
        if ty.is_array() { format!("an array {array}") } else { alone }
    }
}
