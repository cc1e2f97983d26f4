//! Reads FlatZinc's expressions into a program's pools.

use engine::lang::excerpt;
use engine::{Budget, Error, Result};
use foldhash::HashMap;

use super::program::{Argument, Interval, Operand, Program, Slice};
use super::scanner::Scanner;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    Bool,
    Set,
    /// A parameter may be one, as long as nothing uses it.
    Float,
    /// That of the elements of `[]`.
    Any,
}

#[derive(Clone, Copy, Debug)]
pub struct Typed {
    pub argument: Argument,
    /// That of a scalar, or of an array's elements.
    pub ty: Type,
    pub is_fixed: bool,
}

pub struct Reader<'t> {
    pub scanner: Scanner<'t>,
    pub program: Program,
    pub declared: HashMap<&'t str, Typed>,
    pub budget: &'t Budget,
}

impl Typed {
    pub fn constant(value: i64, ty: Type) -> Self {
        Self { argument: Argument::Scalar(Operand::Constant(value)), ty, is_fixed: true }
    }

    pub fn is_array(self) -> bool {
        matches!(self.argument, Argument::Array(_))
    }

    /// Whether it suits a letter of a [signature](super::builtins::Builtin::signature).
    pub fn fits(self, letter: u8) -> bool {
        self.is_array() == letter.is_ascii_uppercase()
            && match (letter.to_ascii_lowercase(), self.ty) {
                (b'c', Type::Int) => self.is_fixed,
                (b'i', Type::Int) | (b'b', Type::Bool) | (b's', Type::Set) | (_, Type::Any) => true,
                _ => false,
            }
    }
}

pub fn unsupported_float(subject: impl std::fmt::Display) -> Error {
    Error::new(format_args!("{subject}, and floats are not supported")).help("scale the model to integers")
}

impl Reader<'_> {
    pub fn name(&mut self, text: &str) -> Slice {
        let start = self.program.names.len() as u32;
        self.program.names.push_str(text);
        Slice { start, end: self.program.names.len() as u32 }
    }

    /// Keeps a set. The intervals may be empty, out of order or overlapping.
    pub fn set(&mut self, intervals: &mut [Interval]) -> Slice {
        intervals.sort_unstable();
        let (start, pool) = (self.program.intervals.len(), &mut self.program.intervals);
        for &(low, high) in intervals.iter().filter(|it| it.0 <= it.1) {
            match pool[start..].last_mut().filter(|last| low <= last.1.saturating_add(1)) {
                Some(last) => last.1 = last.1.max(high),
                None => pool.push((low, high)),
            }
        }
        Slice { start: start as u32, end: pool.len() as u32 }
    }

    /// Calls `item` for each of a list with commas, which `close` ends.
    #[inline]
    pub fn list(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        while !self.scanner.eat(close) {
            self.budget.tick(5)?;
            item(self)?;
            if !self.scanner.eat(",") && self.scanner.peek() != close.as_bytes()[0] {
                return Err(self.scanner.expected(&format!("`,` or `{close}`")));
            }
        }
        Ok(())
    }

    pub fn integer(&mut self) -> Result<i64> {
        let place = self.scanner.place();
        self.scanner
            .number()?
            .map_or_else(|| self.scanner.fail_at(place, Error::new("expected an integer, found a float")), Ok)
    }

    pub fn interval(&mut self) -> Result<Interval> {
        let low = self.integer()?;
        self.scanner.expect("..")?;
        Ok((low, self.integer()?))
    }

    pub fn value(&mut self) -> Result<Typed> {
        if !self.scanner.eat("[") {
            return self.element();
        }
        let (start, mut ty, mut is_fixed) = (self.program.operands.len() as u32, Type::Any, true);
        self.list("]", |reader| {
            let (place, element) = (reader.scanner.place(), reader.element()?);
            if element.is_array() || (ty != Type::Any && ty != element.ty) {
                return reader
                    .scanner
                    .fail_at(place, Error::new("an array's elements must be scalars of one type"));
            }
            (ty, is_fixed) = (element.ty, is_fixed && element.is_fixed);
            reader.program.operands.push(if let Argument::Scalar(it) = element.argument {
                it
            } else {
                Operand::Constant(0)
            });
            Ok(())
        })?;
        Ok(Typed {
            argument: Argument::Array(Slice { start, end: self.program.operands.len() as u32 }),
            ty,
            is_fixed,
        })
    }

    /// Anything but an array that is written out.
    #[inline]
    fn element(&mut self) -> Result<Typed> {
        let set = |slice: Option<Slice>| match slice {
            Some(slice) => Typed { argument: Argument::Set(slice), ty: Type::Set, is_fixed: true },
            None => Typed::constant(0, Type::Float),
        };
        if self.scanner.is_at_number() {
            let first = self.scanner.number()?;
            if !self.scanner.eat("..") {
                return Ok(first.map_or(set(None), |value| Typed::constant(value, Type::Int)));
            }
            return Ok(set(first.zip(self.scanner.number()?).map(|interval| self.set(&mut [interval]))));
        } else if self.scanner.eat("{") {
            let mut members = Vec::new();
            self.list("}", |reader| reader.scanner.number().map(|it| members.push(it.zip(it))))?;
            return Ok(set(members.into_iter().collect::<Option<Vec<_>>>().map(|mut it| self.set(&mut it))));
        }
        let (place, name) = (self.scanner.place(), self.scanner.word("a value")?);
        let Some(&named) = self.declared.get(name) else {
            return self
                .scanner
                .fail_at(place, Error::new(format_args!("`{}` is not declared", excerpt(name))));
        };
        let Argument::Array(slice) = named.argument else { return Ok(named) };
        if !self.scanner.eat("[") {
            return Ok(named);
        }
        let (index, operands) = (self.integer()?, &self.program.operands[slice.range()]);
        let Some(&operand) =
            usize::try_from(index).ok().and_then(|index| operands.get(index.checked_sub(1)?))
        else {
            return self
                .scanner
                .fail_at(place, Error::new(format_args!("`{}` has no element {index}", excerpt(name))));
        };
        let ty = if named.ty == Type::Set { Type::Float } else { named.ty };
        self.scanner.expect("]").map(|()| Typed {
            argument: Argument::Scalar(operand),
            ty,
            is_fixed: operand.constant().is_some(),
        })
    }
}
