//! A state in its three forms: cells of the frame, packed words, and text.

use std::fmt::Write;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use engine::{Error, Result};

use super::lexer::{Token, tokens};
use super::operators::Interval;
use super::source::excerpt;
use super::typed::{Scalar, Type};

/// The values that one scalar of the state can have. Each has a code, from 0 in their order.
#[derive(Clone)]
pub struct Values {
    pub bounds: Interval,
    /// The numbers of its symbols, unless they are simply those within the bounds.
    listed: Option<Rc<[i64]>>,
}

impl Values {
    pub fn within(bounds: Interval) -> Self {
        Self { bounds, listed: None }
    }

    pub fn listed(numbers: &[i64]) -> Option<Self> {
        let bounds = numbers.iter().map(|&number| Interval::point(number)).reduce(Interval::hull)?;
        let is_run = numbers.iter().copied().eq(bounds.low..=bounds.high);
        Some(Self { bounds, listed: (!is_run).then(|| numbers.into()) })
    }

    fn last_code(&self) -> u64 {
        self.listed
            .as_ref()
            .map_or(self.bounds.high.abs_diff(self.bounds.low), |listed| listed.len() as u64 - 1)
    }

    /// Codes that cover all the values within these bounds.
    pub fn codes_around(&self, Interval { low, high }: Interval) -> RangeInclusive<u64> {
        match (self.code(low.max(self.bounds.low)), self.code(high.min(self.bounds.high))) {
            _ if self.listed.is_some() => 0..=self.last_code(),
            (Some(first), Some(last)) => first..=last,
            _ => RangeInclusive::new(1, 0),
        }
    }

    #[inline]
    pub fn code(&self, value: i64) -> Option<u64> {
        match &self.listed {
            None => {
                (self.bounds.low..=self.bounds.high).contains(&value).then(|| value.abs_diff(self.bounds.low))
            }
            Some(listed) => listed.iter().position(|&other| other == value).map(|code| code as u64),
        }
    }

    #[inline]
    fn value(&self, code: u64) -> i64 {
        self.listed
            .as_ref()
            .map_or(self.bounds.low.wrapping_add_unsigned(code), |listed| listed[code as usize])
    }
}

/// The bits of one scalar.
pub struct Slot {
    pub values: Values,
    word: usize,
    shift: u32,
    mask: u64,
}

impl Slot {
    #[inline]
    fn code(&self, state: &[u64]) -> u64 {
        self.code_in(state[self.word])
    }

    #[inline]
    fn code_in(&self, word: u64) -> u64 {
        word >> self.shift & self.mask
    }

    #[inline]
    pub fn read(&self, state: &[u64]) -> i64 {
        self.values.value(self.code(state))
    }

    #[inline]
    pub fn write_code(&self, state: &mut [u64], code: u64) {
        state[self.word] = state[self.word] & !(self.mask << self.shift) | code << self.shift;
    }

    /// Writes a value, if it is of the slot's type.
    #[inline]
    pub fn write(&self, state: &mut [u64], value: i64) -> bool {
        self.values.code(value).map(|code| self.write_code(state, code)).is_some()
    }
}

pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub slots: Range<usize>,
}

/// Scalars fill the words from the highest bit down, so words compare as the values do.
pub struct Layout {
    pub variables: Vec<Variable>,
    pub slots: Vec<Slot>,
    /// The frame's cell for the first slot. The others follow it.
    pub first_cell: usize,
    pub words: usize,
    free_bits: u32,
    has_listed_values: bool,
    symbols: Vec<String>,
}

impl Layout {
    pub fn new(symbols: Vec<String>) -> Self {
        Self {
            variables: Vec::new(),
            slots: Vec::new(),
            first_cell: 0,
            words: 1,
            free_bits: 64,
            has_listed_values: false,
            symbols,
        }
    }

    pub fn add(&mut self, name: &str, ty: Type, values: &Values) {
        let bits = u64::BITS - values.last_code().leading_zeros();
        let slots = self.slots.len()..self.slots.len() + ty.cells();
        for _ in slots.clone() {
            if bits > self.free_bits {
                (self.words, self.free_bits) = (self.words + 1, 64);
            }
            self.free_bits -= bits;
            let mask = u64::MAX.unbounded_shr(64 - bits);
            self.slots.push(Slot {
                values: values.clone(),
                word: self.words - 1,
                shift: self.free_bits % 64,
                mask,
            });
        }
        self.has_listed_values |= values.listed.is_some();
        self.variables.push(Variable { name: name.into(), ty, slots });
    }

    #[inline]
    pub fn unpack(&self, state: &[u64], frame: &mut [i64]) {
        let cells = frame[self.first_cell..].iter_mut().zip(&self.slots);
        match *state {
            [word] if !self.has_listed_values => {
                cells.for_each(|(cell, slot)| {
                    *cell = slot.values.bounds.low.wrapping_add_unsigned(slot.code_in(word))
                });
            }
            _ => cells.for_each(|(cell, slot)| *cell = slot.read(state)),
        }
    }

    pub fn name(&self, state: &[u64]) -> String {
        self.name_of(&mut self.slots.iter().map(|slot| slot.read(state)))
    }

    pub fn name_in(&self, frame: &[i64]) -> String {
        self.name_of(&mut frame[self.first_cell..].iter().copied())
    }

    fn name_of(&self, scalars: &mut dyn Iterator<Item = i64>) -> String {
        let mut text = String::new();
        for Variable { name, ty, .. } in &self.variables {
            let _ = write!(text, "{}{name}=", if text.is_empty() { "" } else { " " });
            self.print((&ty.scalar, &ty.lengths), scalars, &mut text);
        }
        text
    }

    /// Appends a value such as `[0,2,1]`.
    pub fn print(
        &self,
        (scalar, lengths): (&Scalar, &[usize]),
        scalars: &mut dyn Iterator<Item = i64>,
        text: &mut String,
    ) {
        let Some((&length, inner)) = lengths.split_first() else {
            let value = scalars.next().unwrap_or_default();
            let _ = match scalar {
                Scalar::Bool => write!(text, "{}", value != 0),
                Scalar::Symbol(_) => text.write_str(&self.symbols[value as usize]),
                Scalar::Int | Scalar::Never => write!(text, "{value}"),
            };
            return;
        };
        text.push('[');
        for index in 0..length {
            text.push_str(if index == 0 { "" } else { "," });
            self.print((scalar, inner), scalars, text);
        }
        text.push(']');
    }

    /// Reads a state's name. The variables may come in any order, and commas are optional.
    pub fn parse(&self, text: &str) -> Result<Vec<u64>> {
        let mut state = vec![0; self.words];
        let help = format!("a state is written like `{}`", excerpt(&self.name(&state)));
        let bad =
            |cause: &str| Error::new(format_args!("`{}` is no state: {cause}", excerpt(text))).help(&help);
        let tokens = tokens(text).map_err(|error| bad(error.message()))?;
        let mut tokens =
            tokens.into_iter().map(|(token, _)| token).filter(|token| *token != Token::Sign(","));
        let mut missing: Vec<&Variable> = self.variables.iter().collect();
        while let Some(token) = tokens.next().filter(|token| *token != Token::End) {
            let at = missing
                .iter()
                .position(|variable| matches!(&token, Token::Name(name) if *name == variable.name));
            let variable =
                missing.remove(at.ok_or_else(|| bad(&format!("{token} is no variable, or comes twice")))?);
            let mut slots = self.slots[variable.slots.clone()].iter();
            let mut store = |value| slots.next().is_some_and(|slot| slot.write(&mut state, value));
            let ty = (&variable.ty.scalar, &variable.ty.lengths[..]);
            if tokens.next() != Some(Token::Sign("=")) || !self.read(ty, &mut tokens, &mut store) {
                return Err(bad(&format!("`{}` needs a value of its type", variable.name)));
            }
        }
        missing.first().map_or(Ok(state), |variable| Err(bad(&format!("`{}` has no value", variable.name))))
    }

    fn read(
        &self,
        (scalar, lengths): (&Scalar, &[usize]),
        tokens: &mut dyn Iterator<Item = Token>,
        store: &mut dyn FnMut(i64) -> bool,
    ) -> bool {
        if let Some((&length, inner)) = lengths.split_first() {
            return tokens.next() == Some(Token::Sign("["))
                && (0..length).all(|_| self.read((scalar, inner), tokens, store))
                && tokens.next() == Some(Token::Sign("]"));
        }
        let value = match (scalar, tokens.next()) {
            (Scalar::Int, Some(Token::Number(number))) => number.try_into().ok(),
            (Scalar::Int, Some(Token::Sign("-"))) => match tokens.next() {
                Some(Token::Number(number)) => 0i64.checked_sub_unsigned(number),
                _ => None,
            },
            (Scalar::Bool, Some(Token::Sign(truth))) => truth.parse::<bool>().ok().map(i64::from),
            (Scalar::Symbol(_), Some(Token::Name(name))) => {
                self.symbols.iter().position(|symbol| *symbol == name).map(|number| number as i64)
            }
            _ => None,
        };
        value.is_some_and(store)
    }
}
