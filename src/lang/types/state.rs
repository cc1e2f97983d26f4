//! Values and states as text, such as `floor=3 door=open peg=[0,2,1]`.

use serde_json::Value;

use std::fmt::Write;

use super::axis::Axis;
use super::scope::{Scope, Variable};
use super::ty::{Scalar, Type};
use crate::base::{Decimal, Error, Result, dates};
use crate::lang::eval::datum::Datum;
use crate::lang::syntax::lexer::{Token, is_name, tokens};
use crate::lang::syntax::source::excerpt;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Quotes {
    None,
    /// Around the keys that are neither a name nor a number, so that a state can be read back.
    Needed,
    All,
}

impl Scope {
    /// Shows a value whose scalars have this type.
    pub fn show(&self, scalar: &Scalar, value: &Datum) -> String {
        let mut text = String::new();
        self.print(scalar, value, Quotes::None, &mut text);
        text
    }

    /// The same as a spec writes it, with keys, texts and dates in quotes.
    pub fn spell(&self, scalar: &Scalar, value: &Datum) -> String {
        let mut text = String::new();
        self.print(scalar, value, Quotes::All, &mut text);
        text
    }

    /// The value of a symbol, a row or a date, by what [`show`](Self::show) calls it.
    pub fn named(&self, scalar: &Scalar, name: &str) -> Option<Datum> {
        match scalar {
            Scalar::Symbol(_) => self.symbol(name),
            Scalar::Row(table) => table.number_of(name).map(|row| Datum::Int(row as i64)),
            Scalar::Date => dates::parse(name).map(Datum::Int),
            _ => None,
        }
    }

    fn print(&self, scalar: &Scalar, value: &Datum, quotes: Quotes, text: &mut String) {
        let is_bare = |word: &str| {
            is_name(word) && word != "_" || word.parse::<u64>().is_ok_and(|it| it.to_string() == word)
        };
        let write = |word: &str, text: &mut String| match quotes {
            Quotes::None => text.write_str(word),
            Quotes::Needed if *scalar == Scalar::Date || is_bare(word) => text.write_str(word),
            _ => write!(text, "'{}'", word.replace('\'', "''")),
        };
        let _ = match (value, scalar) {
            (Datum::Array(elements), _) => {
                text.push('[');
                for (index, element) in elements.iter().enumerate() {
                    text.push_str(if index == 0 { "" } else { "," });
                    self.print(scalar, element, quotes, text);
                }
                text.write_char(']')
            }
            (Datum::Set(members), _) => {
                write!(text, "{{{}}}", Vec::from_iter(members.iter().map(i64::to_string)).join(","))
            }
            (Datum::Real(_) | Datum::Far { .. }, _) => write!(text, "{:?}", value.real()),
            (&Datum::Int(truth), Scalar::Bool) => write!(text, "{}", truth != 0),
            (&Datum::Int(number), Scalar::Symbol(_)) => text.write_str(&self.symbols[number as usize]),
            (&Datum::Int(units), &Scalar::Decimal(places)) => write!(text, "{}", Decimal { units, places }),
            (&Datum::Int(day), Scalar::Date) => write(&dates::name(day), text),
            (&Datum::Int(row), Scalar::Row(table)) => write(&table.rows()[row as usize], text),
            (&Datum::Int(number), Scalar::Text) => write(&self.texts[number as usize], text),
            (Datum::Int(number), _) => write!(text, "{number}"),
        };
    }

    /// The name of the state with these scalars.
    pub fn name_state(&self, scalars: impl IntoIterator<Item = Datum>) -> String {
        let (mut scalars, mut text) = (scalars.into_iter(), String::new());
        for Variable { name, ty, .. } in &self.variables {
            let _ = write!(text, "{}{name}=", if text.is_empty() { "" } else { " " });
            self.print(&ty.scalar, &Datum::shaped(&ty.lengths, &mut scalars), Quotes::Needed, &mut text);
        }
        text
    }

    /// The state in which every scalar has the first value of its type.
    pub fn first_state(&self) -> Vec<Datum> {
        let first = |it: &Variable| std::iter::repeat_n(it.value(0), it.slots.len());
        self.variables.iter().flat_map(first).collect()
    }

    /// Reads a state's name. The variables may come in any order, and commas are optional.
    ///
    /// # Errors
    /// If a variable is unknown, missing, repeated or outside its type.
    pub fn parse_state(&self, text: &str) -> Result<Vec<Datum>> {
        let state = self.parse_part_of_state(text)?;
        match state.iter().position(Option::is_none) {
            Some(slot) => Err(self.no_state(text, &format!("`{}` has no value", self.owner(slot).name))),
            None => Ok(state.into_iter().flatten().collect()),
        }
    }

    /// Reads some of a state's variables. Their values may have `_` for an element that is left open.
    ///
    /// # Errors
    /// If a variable is unknown, repeated or outside its type.
    pub fn parse_part_of_state(&self, text: &str) -> Result<Vec<Option<Datum>>> {
        let bad = |cause: &str| self.no_state(text, cause);
        let tokens = tokens(text).map_err(|error| bad(error.message()))?.into_iter().map(|(token, _)| token);
        let mut tokens = tokens.filter(|token| !matches!(token, Token::Sign(",") | Token::End));
        let (mut state, mut missing) = (vec![None; self.slots()], Vec::from_iter(&self.variables));
        while let Some(token) = tokens.next() {
            let at = missing.iter().position(|it| matches!(&token, Token::Name(name) if *name == it.name));
            let variable =
                missing.remove(at.ok_or_else(|| bad(&format!("{token} is no variable, or comes twice")))?);
            let slots = &mut state[variable.slots.clone()];
            let sign = tokens.next();
            if sign == Some(Token::Sign("[")) {
                return Err(bad("an array is given whole, with `_` for each element that is left open"));
            }
            if sign != Some(Token::Sign("="))
                || self.read(variable, &variable.ty.lengths, &mut tokens, slots).is_none()
            {
                return Err(bad(&format!("`{}` needs a value of its type", variable.name)));
            }
        }
        match missing.first() {
            Some(first) if missing.len() == self.variables.len() => {
                Err(bad(&format!("`{}` has no value", first.name)))
            }
            _ => Ok(state),
        }
    }

    fn no_state(&self, text: &str, cause: &str) -> Error {
        let help = format!("a state is written like `{}`", excerpt(&self.name_state(self.first_state())));
        Error::new(format_args!("`{}` is no state: {cause}", excerpt(text))).help(help)
    }

    fn read(
        &self,
        variable: &Variable,
        lengths: &[usize],
        tokens: &mut dyn Iterator<Item = Token>,
        slots: &mut [Option<Datum>],
    ) -> Option<()> {
        let first = tokens.next()?;
        if matches!(&first, Token::Name(name) if name == "_" && !self.numbers.contains_key(name)) {
            return Some(());
        } else if let Some((&length, inner)) = lengths.split_first() {
            let stride = (first == Token::Sign("[")).then(|| slots.len() / length.max(1))?;
            (0..length)
                .try_for_each(|at| self.read(variable, inner, tokens, &mut slots[at * stride..][..stride]))?;
            return tokens.next().filter(|token| *token == Token::Sign("]")).map(drop);
        }
        let value = match (&variable.ty.scalar, first) {
            (Scalar::Int, first) => Datum::Int(integer(first, tokens)?),
            (Scalar::Bool, Token::Sign(truth)) => truth.parse::<bool>().ok()?.into(),
            (scalar, Token::Name(name) | Token::Text(name)) => self.named(scalar, &name)?,
            (scalar @ Scalar::Row(_), Token::Number(key)) => self.named(scalar, &key.to_string())?,
            (Scalar::Date, Token::Number(year)) => {
                let [month, day] = [(); 2].map(|()| integer(tokens.next()?, tokens)?.checked_neg());
                Datum::Int(dates::day_of_parts(year.try_into().ok()?, month?, day?)?)
            }
            (Scalar::Set, Token::Sign("{")) => {
                let mut members = Vec::new();
                while let Some(first) = Some(tokens.next()?).filter(|token| *token != Token::Sign("}")) {
                    members.push(integer(first, tokens)?);
                }
                Datum::set(members)
            }
            _ => return None,
        };
        *slots.first_mut()? = Some(Some(value).filter(|value| variable.allows(value))?);
        Some(())
    }
}

fn integer(first: Token, rest: &mut dyn Iterator<Item = Token>) -> Option<i64> {
    match first {
        Token::Number(number) => number.try_into().ok(),
        Token::Sign("-") => match rest.next()? {
            Token::Number(number) => 0i64.checked_sub_unsigned(number),
            _ => None,
        },
        _ => None,
    }
}

impl Scope {
    /// A value of this scalar type, or an array of them, as JSON.
    pub fn json_of(&self, scalar: &Scalar, value: &Datum) -> Value {
        match (value, scalar) {
            (Datum::Array(elements), _) => elements.iter().map(|it| self.json_of(scalar, it)).collect(),
            (Datum::Set(members), _) => members.iter().copied().collect(),
            (_, Scalar::Int) => value.int().into(),
            (_, Scalar::Real) => value.real().into(),
            (_, &Scalar::Decimal(places)) => Decimal { units: value.int(), places }.json(),
            (_, Scalar::Bool) => (value.int() != 0).into(),
            _ => self.show(scalar, value).into(),
        }
    }

    /// The same, with an object for each array that goes by names.
    fn json_along(&self, scalar: &Scalar, axes: &[Axis], value: &Datum) -> Value {
        let Some((axis, inner)) = axes.split_first() else { return self.json_of(scalar, value) };
        let items = value.elements().iter().map(|it| self.json_along(scalar, inner, it));
        match axis {
            Axis::Position => items.collect(),
            named => items.enumerate().map(|(at, item)| (named.label(at), item)).collect(),
        }
    }

    /// A state as a JSON object with each variable's value.
    pub fn json(&self, state: &[Datum]) -> Value {
        let entry = |it: &Variable| {
            (it.name.clone(), self.json_along(&it.ty.scalar, &it.ty.axes, &it.value_in(state)))
        };
        self.variables().iter().map(entry).collect()
    }
}

impl Variable {
    /// Its value in a state.
    pub fn value_in(&self, state: &[Datum]) -> Datum {
        Datum::shaped(&self.ty.lengths, &mut state[self.slots.clone()].iter().cloned())
    }
}

/// The name and the parameters of a family of moves or constraints.
#[derive(Debug)]
pub struct Signature {
    /// What the spec calls the family.
    pub name: String,
    /// Each parameter's name and type, as [`Checker::unbind`](crate::lang::Checker::unbind) gives them.
    pub parameters: Vec<(String, Type)>,
}

impl Signature {
    /// The name of one member, such as `ride(d=-1)`.
    pub fn name_with(&self, arguments: &[Datum], scope: &Scope) -> String {
        let shown = self.parameters.iter().zip(arguments);
        let shown: Vec<_> =
            shown.map(|((name, ty), value)| format!("{name}={}", scope.show(&ty.scalar, value))).collect();
        if shown.is_empty() { self.name.clone() } else { format!("{}({})", self.name, shown.join(", ")) }
    }
}
