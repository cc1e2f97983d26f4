//! The rows of a log, whatever its format.

use bitvec::vec::BitVec;
use foldhash::HashMap;
use unicode_normalization::UnicodeNormalization;

use super::chunk::Chunk;
use super::quantity::Quantity;
use crate::base::growth::make_room;
use crate::base::text::shortened;
use crate::base::{Budget, Decimal, Error, Result};
use crate::input::clock::{LogClock, Timestamps};
use crate::input::table::{Cell, DecimalMark, Habit, Notation, Numeral, is_nothing};

const MOST_ROWS: usize = 100_000_000;

/// A column that a log must have.
#[derive(Clone, Debug)]
pub struct Column {
    name: String,
    quantity: Quantity,
    decimal_mark: Option<DecimalMark>,
    /// The codes for a missing value, each with its number if it is one.
    missing: Vec<(String, Option<f64>)>,
    /// What an empty cell is read as.
    pub(in crate::input) empty: Option<String>,
    /// Its texts name the sequences.
    parts_log: bool,
}

impl Column {
    /// The name is looked for in any letter case.
    pub fn new(name: &str, quantity: Quantity) -> Self {
        Self {
            name: name.into(),
            quantity,
            decimal_mark: None,
            missing: Vec::new(),
            empty: None,
            parts_log: false,
        }
    }

    /// The column whose values part a log into independent sequences.
    pub fn of_sequences(name: &str) -> Self {
        Self { parts_log: true, ..Self::new(name, Quantity::Text) }
    }

    /// Says how its numbers are written. Without that, one such as `1.250` may be refused as ambiguous.
    #[must_use]
    pub fn with_decimal_mark(self, decimal_mark: Option<DecimalMark>) -> Self {
        Self { decimal_mark, ..self }
    }

    /// Says which values stand for nothing read, such as `-200`. A number does so however it is written.
    #[must_use]
    pub fn with_missing(self, codes: &[impl AsRef<str>]) -> Self {
        let codes = codes.iter().map(|code| code.as_ref().trim());
        Self {
            missing: codes.map(|code| (code.into(), code.replace('−', "-").parse().ok())).collect(),
            ..self
        }
    }

    /// Whether a cell is one of those codes. A frame may have held it in single precision.
    #[inline]
    fn is_missing(&self, cell: Cell) -> bool {
        self.missing.iter().any(|(code, number)| {
            let text = cell.text();
            let is_equal = |code: f64| {
                text.parse().is_ok_and(|it: f64| {
                    it == code || it == f64::from(code as f32) && matches!(cell, Cell::Real(_))
                })
            };
            code.eq_ignore_ascii_case(&text) || number.is_some_and(is_equal)
        })
    }

    /// The names that a file may hold for it.
    pub(super) fn words(&self) -> impl Iterator<Item = &str> {
        let symbols = if let Quantity::Symbol(symbols) = &self.quantity { &symbols[..] } else { &[] };
        symbols.iter().map(|it| &*it.0).chain([&*self.name])
    }
}

/// What was read at each look. Rows and columns count from 0.
#[derive(Debug, Default)]
pub struct Log {
    columns: usize,
    /// Row by row.
    values: Vec<i64>,
    /// It may end early.
    is_missing: BitVec,
    rows: usize,
    /// The rows that are not on the line after the one before, with their lines.
    lines: Vec<(usize, u64)>,
    texts: Vec<String>,
    /// With a clock: each row's timestamp, and the moves before it.
    times: Timestamps,
    moves: Vec<u64>,
    /// Unless it is all one sequence without a name: their names, and each row's.
    sequences: Vec<String>,
    sequence_of: Vec<u32>,
    /// The first row of each file, and its name.
    pub(super) files: Vec<(usize, String)>,
}

impl Log {
    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// A value as its [`Quantity`] gives it, unless nothing was read.
    #[inline]
    pub fn value(&self, row: usize, column: usize) -> Option<i64> {
        self.column(column)(row)
    }

    /// The same for any row of one column.
    #[inline]
    pub(crate) fn column(&self, column: usize) -> impl Fn(usize) -> Option<i64> {
        let (values, is_missing, width) = (&self.values[..], &self.is_missing[..], self.columns);
        move |row| {
            let at = row * width + column;
            values.get(at).copied().filter(|_| at >= is_missing.len() || !is_missing[at])
        }
    }

    #[inline]
    fn push(&mut self, value: Option<i64>) {
        if value.is_none() {
            self.is_missing.resize(self.values.len(), false);
            self.is_missing.push(true);
        }
        self.values.push(value.unwrap_or(0));
    }

    /// The different texts of its columns of [`Quantity::Text`].
    pub fn texts(&self) -> &[String] {
        &self.texts
    }

    /// The number that a value of [`Quantity::Decimal`] stands for.
    pub fn decimal(value: i64) -> Decimal {
        Decimal { units: value >> 4, places: (value & 15) as u8 }
    }

    /// The names of its sequences, in the order of their first rows. It has none unless it has been parted.
    pub fn sequences(&self) -> &[String] {
        &self.sequences
    }

    /// The place of a row's sequence among those, or else 0.
    #[inline]
    pub fn sequence(&self, row: usize) -> usize {
        self.sequence_of.get(row).map_or(0, |&it| it as usize)
    }

    /// The rows of each sequence.
    pub(crate) fn parts(&self) -> Vec<Vec<u32>> {
        if self.sequences.len() < 2 {
            return vec![(0..self.rows() as u32).collect()];
        }
        let mut parts = vec![Vec::new(); self.sequences.len()];
        (0..self.rows()).for_each(|row| parts[self.sequence(row)].push(row as u32));
        parts
    }

    /// Adds the rows of another file, as sequences of their own.
    pub(super) fn append(&mut self, file: &str, other: Self, budget: &Budget) -> Result<()> {
        if self.rows() + other.rows() > MOST_ROWS {
            return Err(Error::new(format_args!("the logs are over the limit of {MOST_ROWS} rows")));
        }
        budget.reserve(other.rows() * 16 * (other.columns + 3))?;
        let known = self.sequences.len();
        self.files.push((self.rows(), file.into()));
        self.sequence_of.extend((0..other.rows()).map(|row| (known + other.sequence(row)) as u32));
        self.moves.extend((0..other.rows()).map(|row| other.moves_before(row)));
        self.sequences.extend(
            other
                .sequences
                .iter()
                .map(|name| format!("{file}: {name}"))
                .chain(other.sequences.is_empty().then(|| file.into())),
        );
        self.times.extend(&other.times, 0..other.times.len());
        self.is_missing.resize(self.values.len(), false);
        self.is_missing.extend_from_bitslice(&other.is_missing);
        self.columns = other.columns;
        self.values.extend(other.values);
        self.lines.extend(other.lines.iter().map(|&(row, line)| (self.rows + row, line)));
        self.rows += other.rows;
        Ok(())
    }

    /// The moves to this row from the last one of its sequence.
    #[inline]
    pub fn moves_before(&self, row: usize) -> u64 {
        self.moves.get(row).copied().unwrap_or(u64::from(row > 0))
    }

    /// The moves in all.
    pub(crate) fn moves(&self) -> u64 {
        self.moves.iter().copied().reduce(u64::saturating_add).unwrap_or(self.rows.saturating_sub(1) as u64)
    }

    /// The row's timestamp as it is written, if there is a clock.
    pub fn time(&self, row: usize) -> Option<&str> {
        self.times.get(row)
    }

    /// The row's file and its line there.
    pub(crate) fn source(&self, row: usize) -> Option<(&str, u64)> {
        Some((&self.files.iter().rfind(|it| it.0 <= row)?.1, self.line(row)?))
    }

    /// The row's line in the file, from 1.
    pub fn line(&self, row: usize) -> Option<u64> {
        let (first, line) = self.lines[..self.lines.partition_point(|it| it.0 <= row)].last()?;
        (row < self.rows).then(|| line + (row - first) as u64)
    }
}

/// A log that is being read. Its *fields* are the columns and then the clock's.
pub(super) struct Collation<'a> {
    pub budget: &'a Budget,
    pub habit: Habit,
    pub is_log: bool,
    pub rows_left_out: Option<usize>,
    text_numbers: HashMap<String, i64>,
    columns: &'a [Column],
    clock: Option<&'a LogClock>,
    /// For each column, how it writes numbers, and whether one that was in doubt did not fit.
    notations: Vec<(Notation, bool)>,
    /// What an earlier pass found wrong once it had all the rows. This pass stops there, so that it is placed.
    fault: Option<CellFault>,
    log: Log,
}

#[derive(Clone)]
pub(in crate::input) struct CellFault {
    pub row: usize,
    pub field: usize,
    pub error: Error,
}

/// What to read of a file.
#[derive(Clone, Copy)]
pub(in crate::input) struct Wanted<'a> {
    pub columns: &'a [Column],
    pub clock: Option<&'a LogClock>,
    /// Unlike a log, a table of data has no gaps.
    pub is_log: bool,
    /// What was found wrong after an earlier reading. This one is only to place it.
    pub fault: Option<&'a CellFault>,
    /// For a log that is followed: so many earlier rows are not in the text.
    pub rows_left_out: Option<usize>,
}

impl<'a> Collation<'a> {
    /// The log whose rows `pass` pushes. How numbers and times are written is only known after the last row, so
    /// `pass` is called again if they were misread or one of them is at fault.
    pub fn gather(
        Wanted { columns, clock, is_log, fault, rows_left_out }: Wanted<'a>,
        budget: &'a Budget,
        pass: impl Fn(&mut Self) -> Result<()>,
    ) -> Result<Log> {
        let (mut marks, mut fault) =
            (Vec::from_iter(columns.iter().map(|it| it.decimal_mark)), fault.cloned());
        loop {
            let notations = marks.iter().map(|&mark| (Notation::new(mark), false)).collect();
            let log = Log { columns: columns.len(), ..Log::default() };
            let (habit, text_numbers) = Default::default();
            let mut rows = Self {
                budget,
                habit,
                is_log,
                rows_left_out,
                text_numbers,
                columns,
                clock,
                notations,
                fault,
                log,
            };
            pass(&mut rows)?;
            fault = match rows.settle(&mut marks) {
                Ok(true) => return Ok(rows.log),
                Ok(false) => None,
                Err(fault) if fault.error.is_limit() => return Err(fault.error),
                Err(fault) => Some(fault),
            };
        }
    }

    /// Settles the columns' decimal marks. If the values stand as they were read, it also counts the moves.
    fn settle(&mut self, marks: &mut [Option<DecimalMark>]) -> Result<bool, CellFault> {
        let (habit, mut stands) = (self.habit.beside(self.notations.iter().map(|it| &it.0)), true);
        let at = |field| move |(row, error)| CellFault { row, field, error };
        for (field, (notation, has_misfit)) in self.notations.iter().enumerate() {
            if let Some(mark) = notation.settle(habit).map_err(at(field))? {
                stands &= !has_misfit && !notation.has_misread(mark);
                marks[field] = Some(mark);
            }
        }
        let log = &mut self.log;
        if let Some(field) = self.columns.iter().position(|it| it.parts_log) {
            let nameless = |row| {
                at(field)((row, Error::new("the row has no sequence").help("give it one, or remove the row")))
            };
            log.sequence_of = (0..log.rows())
                .map(|row| log.value(row, field).map(|it| it as u32).ok_or_else(|| nameless(row)))
                .collect::<Result<_, _>>()?;
            log.sequences = log.texts.clone();
            let mut is_met = vec![false; log.sequences.len()];
            log.moves = log
                .sequence_of
                .iter()
                .map(|&it| u64::from(std::mem::replace(&mut is_met[it as usize], true)))
                .collect();
        }
        if let Some(clock) = self.clock.filter(|_| stands) {
            let parts = if log.sequences.len() > 1 { log.parts() } else { Vec::new() };
            log.moves =
                clock.moves((&log.times, &parts), habit, self.budget).map_err(at(self.columns.len()))?;
        }
        Ok(stands)
    }

    pub fn fields(&self) -> Vec<&'a str> {
        let of_clock = self.clock.into_iter().flat_map(LogClock::columns);
        self.columns.iter().map(|column| &*column.name).chain(of_clock).collect()
    }

    /// The first of the clock's fields.
    pub fn clock_field(&self) -> Option<usize> {
        self.clock.map(|_| self.columns.len())
    }

    /// Whether a text may be a value of a field.
    pub fn fits(&self, field: usize, text: &str) -> bool {
        match self.columns.get(field) {
            Some(it) => it.quantity.value(Cell::Text(text)).is_some() || it.is_missing(Cell::Text(text)),
            None => LogClock::may_be_time(text),
        }
    }

    /// Adds a row, given the cell of each field. An error comes with the field at fault.
    #[inline]
    pub fn push<'t>(&mut self, line: u64, cell: impl Fn(usize) -> Cell<'t>) -> Result<(), (usize, Error)> {
        let (row, width, budget) = (self.log.rows(), self.columns.len(), self.budget);
        let room = make_room(&mut self.log.values, width, budget)
            .and_then(|()| make_room(&mut self.log.lines, 1, budget));
        room.and_then(|()| budget.tick(20 + 10 * width)).map_err(|limit| (0, limit))?;
        if row == MOST_ROWS {
            return Err((0, Error::new(format_args!("the file is over the limit of {MOST_ROWS} rows"))));
        } else if let Some(CellFault { field, error, .. }) = self.fault.take_if(|fault| fault.row == row) {
            return Err(self.named(field, error));
        }
        for field in 0..width {
            let value = self.value(field, cell(field)).map_err(|error| self.named(field, error))?;
            self.log.push(value);
        }
        match self.clock.map_or(0, |clock| clock.columns().len()) {
            0 => {}
            1 => self.log.times.push(cell(width), budget).map_err(|error| self.named(width, error))?,
            parts => {
                let pushed =
                    self.log.times.push_parts(&Vec::from_iter((width..width + parts).map(cell)), budget);
                pushed.map_err(|(part, error)| self.named(width + part, error))?;
            }
        }
        if self.log.lines.last().is_none_or(|&(first, its)| its + (row - first) as u64 != line) {
            self.log.lines.push((row, line));
        }
        self.log.rows += 1;
        Ok(())
    }

    /// Takes all the rows at once, if each field is a column of plain numbers with no fault. Tells whether it did.
    pub fn take_numbers(&mut self, rows: usize, fields: &[&[Chunk]]) -> Result<bool> {
        let width = self.columns.len();
        let is_plain = |it: &Column| it.missing.is_empty() && it.empty.is_none() && it.quantity.is_number();
        if fields.len() != width
            || rows > MOST_ROWS
            || self.fault.is_some()
            || !self.columns.iter().all(is_plain)
        {
            return Ok(false);
        }
        self.budget.reserve(rows * width * size_of::<i64>())?;
        let (mut values, mut is_missing) = (vec![0; rows * width], BitVec::new());
        for (field, (Column { quantity, .. }, chunks)) in self.columns.iter().zip(fields).enumerate() {
            let (mut at, mut is_right) = (field, true);
            for chunk in *chunks {
                let count = chunk.each_number(
                    #[inline(always)]
                    |cell| {
                        match (values.get_mut(at), cell.map(|it| quantity.value(it))) {
                            (Some(out), Some(Some(value))) => *out = value,
                            (Some(_), None) => {
                                is_missing.resize(rows * width, false);
                                is_missing.set(at, true);
                            }
                            _ => is_right = false,
                        }
                        at += width;
                    },
                );
                is_right &= count.is_some();
                self.budget.tick(2 * count.unwrap_or(0))?;
            }
            if !is_right || at != field + rows * width {
                return Ok(false);
            }
        }
        self.log = Log { columns: width, values, is_missing, rows, lines: vec![(0, 1)], ..Log::default() };
        Ok(true)
    }

    /// Parses a cell of one of the columns. `None` if nothing was read there.
    #[inline]
    fn value(&mut self, field: usize, cell: Cell) -> Result<Option<i64>> {
        let column @ Column { quantity, empty, .. } = &self.columns[field];
        let cell = empty.as_deref().filter(|_| is_nothing(&cell.text())).map_or(cell, Cell::Number);
        if let Quantity::Text = quantity {
            return Ok(Some(cell.text()).filter(|text| !text.is_empty()).map(|text| self.number_text(&text)));
        }
        let (notation, has_misfit) = &mut self.notations[field];
        let value = match cell {
            _ if column.is_missing(cell) => return Ok(None),
            Cell::Text(text) if quantity.is_number() => {
                let Numeral { plain, is_doubtful } = notation.read(text, self.log.rows())?;
                if column.is_missing(Cell::Number(&plain)) {
                    return Ok(None);
                }
                let value = quantity.value(Cell::Number(&plain));
                if is_doubtful {
                    *has_misfit |= value.is_none();
                    return Ok(value);
                }
                value
            }
            _ => quantity.value(cell),
        };
        if value.is_some() || is_nothing(&cell.text()) {
            Ok(value)
        } else {
            Err(quantity.refusal(&cell.text()))
        }
    }

    /// Texts that look the same get one number.
    fn number_text(&mut self, text: &str) -> i64 {
        self.text_numbers.get(text).copied().unwrap_or_else(|| {
            let plain = Vec::from_iter(text.split_whitespace()).join(" ");
            let plain = if plain.is_ascii() { plain } else { plain.nfc().collect() };
            *self.text_numbers.entry(plain).or_insert_with_key(|plain| {
                self.log.texts.push(plain.clone());
                self.log.texts.len() as i64 - 1
            })
        })
    }

    #[cold]
    fn named(&self, field: usize, error: Error) -> (usize, Error) {
        let (row, name) =
            (self.rows_left_out.unwrap_or(0) + self.log.rows() + 1, shortened(self.fields()[field]));
        let column = if name.is_empty() { "the first column".into() } else { format!("column `{name}`") };
        (field, if error.is_limit() { error } else { error.prefixed(format_args!("row {row}, {column}")) })
    }
}
