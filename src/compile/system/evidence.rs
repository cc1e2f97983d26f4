//! What a case has read at each look: from its log, or from its `seen`.

use super::rules::ReadingDeclaration;
use crate::base::{Budget, Error, Result};
use crate::input::{Column, DecimalMark, Log, LogClock, Logs, Quantity};
use crate::lang::{Checker, Datum, Definition, Expr, Scalar, Scope, Variable, excerpt};
use crate::space::Moment;
use crate::sweep::Gap;

/// A column of the log. An input is one whose chance is 1, and which the chances of starts and moves may use too.
#[derive(Debug)]
pub struct Reading {
    /// Its name and its type.
    pub variable: Variable,
    column: String,
    missing: Vec<String>,
    decimal_mark: Option<DecimalMark>,
    /// Its parameter is the value read.
    pub chance: Expr,
    pub is_never_zero: bool,
    pub is_input: bool,
    /// The other columns that its chance uses.
    pub needs: Vec<usize>,
}

impl Reading {
    /// It is the column with this place, which later chances may use.
    pub fn check(checker: &mut Checker, place: usize, declared: &ReadingDeclaration) -> Result<Self> {
        let variable = checker.input(&declared.ty)?;
        if declared.decimal_mark.is_some() && !matches!(variable.ty.scalar, Scalar::Real | Scalar::Int) {
            let error = Error::new("only a reading that is a number has a `decimal_mark`");
            return Err(declared.ty.blame(error.help("remove it")));
        }
        checker.bind_input(&variable.name, variable.ty.clone());
        let chance = checker.chance(&declared.chance)?;
        checker.unbind();
        checker.give_column(place, &variable, &declared.ty)?;
        let (is_input, needs) =
            (declared.is_input, chance.givens().into_iter().filter(|&it| it < place).collect());
        let (column, decimal_mark) = (declared.column.clone(), declared.decimal_mark);
        let missing = declared.missing.clone();
        Ok(Self {
            variable,
            column,
            missing,
            decimal_mark,
            is_never_zero: chance.is_never_zero(),
            chance,
            is_input,
            needs,
        })
    }

    #[inline]
    pub fn is_real(&self) -> bool {
        matches!(self.variable.ty.scalar, Scalar::Real)
    }

    /// A value from its 64 bits.
    #[inline]
    pub fn datum(&self, value: i64) -> Datum {
        if self.is_real() { Datum::Real(value as u64) } else { Datum::Int(value) }
    }

    /// Shows a value with the reading's name, such as `lamp=lit`.
    pub fn show(&self, value: &Datum, scope: &Scope) -> String {
        match value {
            Datum::Real(_) if (1e-6..1e15).contains(&value.real().abs()) || value.real() == 0.0 => {
                format!("{}={}", self.variable.name, value.real())
            }
            _ => format!("{}={}", self.variable.name, scope.show(&self.variable.ty.scalar, value)),
        }
    }

    pub fn column(&self, scope: &Scope) -> Column {
        let Variable { ty, .. } = &self.variable;
        let symbol = |code| self.variable.value(code);
        let quantity = match ty.scalar {
            Scalar::Real => Quantity::Real,
            Scalar::Bool => Quantity::Bool,
            Scalar::Int => Quantity::Int(self.variable.members()),
            _ => {
                let symbols = (0..=self.variable.last_code()).map(symbol);
                Quantity::Symbol(symbols.map(|it| (scope.show(&ty.scalar, &it), it.int())).collect())
            }
        };
        Column::new(&self.column, quantity).with_decimal_mark(self.decimal_mark).with_missing(&self.missing)
    }
}

#[derive(Debug)]
pub enum Evidence {
    /// For each look, some readings' indexes and their values.
    Seen(Vec<Vec<(usize, i64)>>),
    Logged(Box<Log>),
}

impl Evidence {
    pub fn seen(checker: &mut Checker, readings: &[Reading], looks: &[Vec<Definition>]) -> Result<Self> {
        let mut value = |given: &Definition| {
            let names = || readings.iter().map(|it| &it.variable.name);
            let index = names().position(|name| *name == given.name).ok_or_else(|| {
                let error = Error::new(format_args!("`{}` is no reading", excerpt(&given.name)));
                given.blame(
                    error.help("declare it under `readings` in the rules").suggest(&given.name, names()),
                )
            })?;
            let variable = &readings[index].variable;
            match checker.constant(&given.value, &variable.ty)? {
                value if readings[index].is_real() => Ok((index, value.real().to_bits() as i64)),
                value if variable.allows(&value) => Ok((index, value.int())),
                _ => Err(given
                    .value
                    .start()
                    .error(format_args!("this is outside the type of `{}`", given.name))),
            }
        };
        looks.iter().map(|look| look.iter().map(&mut value).collect()).collect::<Result<_>>().map(Self::Seen)
    }

    /// The rows of a log and their timeline, if there is a log. Several sequences have no timeline in common, so that
    /// then only has a look for each row.
    pub fn logged(
        (logs, named): (&Logs, Option<&str>),
        (columns, clock): (&[Column], Option<&LogClock>),
        budget: &Budget,
    ) -> Result<Option<(Self, Vec<Moment>)>> {
        let Some(log) = logs.read(named, (columns, clock), budget)? else { return Ok(None) };
        budget.reserve(log.rows() * size_of::<Moment>())?;
        let is_regular = clock.is_none() || log.sequences().len() > 1;
        let mut timeline = vec![Moment::Look; if is_regular { log.rows() } else { 0 }];
        for row in timeline.len()..log.rows() {
            let moves = Some(log.moves_before(row)).filter(|&moves| row > 0 && moves != 1);
            timeline.extend(moves.map(|moves| Moment::Gap(Gap::exactly(moves))));
            timeline.push(Moment::Look);
        }
        Ok(Some((Self::Logged(log.into()), timeline)))
    }

    #[inline]
    pub fn value(&self, look: usize, reading: usize) -> Option<i64> {
        match self {
            Self::Seen(looks) => looks.get(look)?.iter().find(|it| it.0 == reading).map(|it| it.1),
            Self::Logged(log) => log.value(look, reading),
        }
    }

    pub fn log(&self) -> Option<&Log> {
        if let Self::Logged(log) = self { Some(log) } else { None }
    }
}
