//! From cells to values: keys become rows, dates days, and decimals get the same places.

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;

use super::declared::{Declared, Kind, Shape, Typed};
use crate::base::{Budget, Error, Result, dates};
use crate::input::clock::days;
use crate::input::log::{CellFault, Wanted};
use crate::input::{Column, Log, Logs, folded};
use crate::lang::{Cells, Contents, Dataset, Scalar, Table, excerpt};

/// A table, and where it is read from.
pub(super) struct Sheet<'a> {
    pub declared: &'a Declared,
    pub source: &'a Logs,
    /// Its rows come from a data file, in which they have no lines of their own.
    pub is_data: bool,
    pub budget: &'a Budget,
}

/// A table that has been read as far as it can be without the others.
struct Read<'a> {
    sheet: &'a Sheet<'a>,
    columns: Vec<Column>,
    log: Log,
}

/// Finds rows by their keys, as they are written or else in any letter case.
struct Keys {
    table: Arc<Table>,
    are_dates: bool,
    /// `None` where several keys fold to the same.
    by_folded: OnceCell<HashMap<String, Option<usize>>>,
}

impl Keys {
    fn row(&self, key: &str) -> Result<usize> {
        let fold = || {
            let mut rows = HashMap::default();
            for (row, key) in self.table.rows().iter().enumerate() {
                rows.entry(folded(key)).and_modify(|it| *it = None).or_insert(Some(row));
            }
            rows
        };
        let found =
            self.table.number_of(key).or_else(|| *self.by_folded.get_or_init(fold).get(&folded(key))?);
        found.map_or_else(|| self.table.row(key), Ok)
    }
}

/// Any table may name the keys of any other, so all keys are read first.
pub(super) fn dataset(sheets: &[Sheet]) -> Result<Dataset> {
    let (mut reads, mut keys) = (Vec::new(), Vec::new());
    for sheet in sheets {
        let (read, own) = match &sheet.declared.shape {
            Shape::Rows(columns, key) => {
                let key_column = key.iter().map(|it| Typed::plain(it, Kind::Text).column(None));
                let read =
                    sheet.read(columns.iter().map(|it| it.column(None)).chain(key_column).collect())?;
                let own = read.keys(columns, key.as_deref())?;
                (Some(read), Some(own))
            }
            Shape::Grid(..) => (None, None),
        };
        reads.push(read);
        keys.push(own);
    }
    let keys_of = &|at: usize| keys[at].as_ref().expect("only a table with a key is named");
    let contents = |(at, (sheet, read)): (usize, (&Sheet, Option<Read>))| {
        let contents = match (&sheet.declared.shape, read) {
            (Shape::Grid(sides, cells), _) => sheet.grid(sides.map(keys_of), cells, keys_of)?,
            (Shape::Rows(columns, _), read) => {
                let cells = |(field, it): (usize, &Typed)| {
                    Some((it.name.clone(), read.as_ref()?.cells(it, field..field + 1, keys_of)))
                };
                let cells =
                    columns.iter().enumerate().filter_map(cells).map(|(name, cells)| Ok((name, cells?)));
                Contents::Rows(keys_of(at).table.clone(), cells.collect::<Result<_>>()?)
            }
        };
        Ok((sheet.declared.name.clone(), contents))
    };
    sheets.iter().zip(reads).enumerate().map(contents).collect::<Result<_>>().map(Dataset)
}

impl<'a> Sheet<'a> {
    fn gather(&self, columns: &[Column], fault: Option<&CellFault>) -> Result<Log> {
        let (Declared { name, file, .. }, wanted) =
            (self.declared, Wanted { columns, clock: None, is_log: false, fault, rows_left_out: None });
        let log =
            self.source.gather(file.as_deref(), wanted, self.budget).map_err(|error| self.place(error))?;
        log.ok_or_else(|| {
            let error = Error::new(format_args!("the table `{}` has no `file`", name.name));
            name.blame(error.help(format_args!("name one, or pass --table {}=FILE", name.name)))
        })
    }

    fn place(&self, error: Error) -> Error {
        let name = &self.declared.name.name;
        match error.file() {
            _ if error.is_limit() => error,
            _ if self.is_data => error.unplaced().prefixed(format_args!("in `{name}`")),
            Some(_) => error,
            None => error.within(name).within("tables").in_rules(),
        }
    }

    fn read(&'a self, columns: Vec<Column>) -> Result<Read<'a>> {
        Ok(Read { sheet: self, log: self.gather(&columns, None)?, columns })
    }

    fn grid<'k>(
        &'a self,
        [rows, across]: [&Keys; 2],
        typed: &Typed,
        keys_of: &dyn Fn(usize) -> &'k Keys,
    ) -> Result<Contents> {
        let (label, width) = (Typed::plain("", Kind::Text).column(None), across.table.rows().len());
        let read = self.read(
            [label].into_iter().chain(across.table.rows().iter().map(|it| typed.column(Some(it)))).collect(),
        )?;
        let mut places = vec![None; rows.table.rows().len()];
        for (at, row) in read.rows_named(0..1, rows)?.into_iter().enumerate() {
            if let Some(earlier) = places[row as usize].replace(at) {
                return Err(read.repeat((at, 0), earlier, &rows.table.rows()[row as usize]));
            }
        }
        if let Some(lacking) = places.iter().position(Option::is_none) {
            let (name, key) = (&self.declared.name, excerpt(&rows.table.rows()[lacking]));
            let error = Error::new(format_args!("the grid `{}` has no row for `{key}`", name.name));
            return Err(
                name.blame(error.help(format_args!("give it one for each row of `{}`", rows.table.name())))
            );
        }
        let mut cells = read.cells(typed, 1..width + 1, keys_of)?;
        let (Cells::Plain(_, values) | Cells::Symbols(_, values) | Cells::Texts(_, values)) = &mut cells;
        *values =
            places.into_iter().flatten().flat_map(|at| &values[at * width..][..width]).copied().collect();
        Ok(Contents::Grid([rows.table.clone(), across.table.clone()], cells))
    }
}

impl Read<'_> {
    /// Reads the file again, as far as the cell at fault.
    fn blame(&self, (row, field): (usize, usize), error: Error) -> Error {
        self.sheet
            .gather(&self.columns, Some(&CellFault { row, field, error: error.clone() }))
            .err()
            .unwrap_or(error)
    }

    fn place_of(&self, row: usize) -> String {
        format!(
            "{} {}",
            if self.sheet.is_data { "row" } else { "line" },
            self.log.line(row).unwrap_or_default()
        )
    }

    fn repeat(&self, cell: (usize, usize), earlier: usize, key: &str) -> Error {
        let error =
            Error::new(format_args!("the key `{}` is also that of {}", excerpt(key), self.place_of(earlier)));
        self.blame(cell, error.help("give each row a key of its own"))
    }

    fn keys(&self, columns: &[Typed], key: Option<&str>) -> Result<Keys> {
        let (rows, field) = (0..self.log.rows(), columns.len());
        let own = columns.iter().find(|it| key.is_some_and(|key| it.has_heading(key)));
        let dated = own.filter(|it| matches!(it.kind, Kind::Date));
        self.sheet.budget.reserve(200 * rows.len())?;
        self.sheet.budget.tick(100 * rows.len())?;
        let names = match (key, dated) {
            (None, _) => rows.map(|row| self.place_of(row)).collect(),
            (_, Some(it)) => {
                self.days(field..field + 1, it.format.as_deref())?.into_iter().map(dates::name).collect()
            }
            _ => self
                .values(field..field + 1)?
                .into_iter()
                .map(|it| self.log.texts()[it as usize].clone())
                .collect(),
        };
        let table = Table::new(&self.sheet.declared.name.name, names);
        let repeated = table.rows().iter().enumerate().find_map(|(row, key)| {
            let last = table.number_of(key).filter(|&last| last != row)?;
            Some(self.repeat((last, field), row, key))
        });
        repeated.map_or_else(
            || Ok(Keys { table: table.into(), are_dates: dated.is_some(), by_folded: OnceCell::new() }),
            Err,
        )
    }

    /// The cells of some fields, row by row.
    fn places(&self, fields: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
        (0..self.log.rows()).flat_map(move |row| fields.clone().map(move |field| (row, field)))
    }

    fn values(&self, fields: Range<usize>) -> Result<Vec<i64>> {
        let help = "fill it in, or say what such a cell stands for, as in (type: \"int\", empty: \"0\")";
        let missing = |cell| self.blame(cell, Error::new("the cell has no value").help(help));
        self.places(fields).map(|cell| self.log.value(cell.0, cell.1).ok_or_else(|| missing(cell))).collect()
    }

    /// The value of each cell, where `convert` gives that of each different text.
    fn by_text(
        &self,
        fields: Range<usize>,
        convert: impl FnOnce(&[&str]) -> Result<Vec<i64>, (usize, Error)>,
    ) -> Result<Vec<i64>> {
        let (numbers, mut ranks) = (self.values(fields.clone())?, vec![usize::MAX; self.log.texts().len()]);
        let (mut texts, mut firsts) = (Vec::new(), Vec::new());
        for (cell, &number) in self.places(fields).zip(&numbers) {
            if ranks[number as usize] == usize::MAX {
                ranks[number as usize] = texts.len();
                texts.push(&*self.log.texts()[number as usize]);
                firsts.push(cell);
            }
        }
        self.sheet.budget.tick(100 * texts.len())?;
        let values = convert(&texts).map_err(|(at, error)| self.blame(firsts[at], error))?;
        Ok(numbers.iter().map(|&number| values[ranks[number as usize]]).collect())
    }

    fn days(&self, fields: Range<usize>, format: Option<&str>) -> Result<Vec<i64>> {
        self.by_text(fields, |texts| days(texts, format))
    }

    fn rows_named(&self, fields: Range<usize>, keys: &Keys) -> Result<Vec<i64>> {
        self.by_text(fields, |texts| {
            let dated = if keys.are_dates {
                Vec::from_iter(days(texts, None)?.into_iter().map(dates::name))
            } else {
                Vec::new()
            };
            let row = |(at, text): (usize, &&str)| {
                keys.row(dated.get(at).map_or(text, |it| it))
                    .map(|row| row as i64)
                    .map_err(|error| (at, error))
            };
            texts.iter().enumerate().map(row).collect()
        })
    }

    fn cells<'k>(
        &self,
        typed: &Typed,
        fields: Range<usize>,
        keys_of: &dyn Fn(usize) -> &'k Keys,
    ) -> Result<Cells> {
        Ok(match &typed.kind {
            Kind::Int => Cells::Plain(Scalar::Int, self.values(fields)?),
            Kind::Real => Cells::Plain(Scalar::Real, self.values(fields)?),
            Kind::Bool => Cells::Plain(Scalar::Bool, self.values(fields)?),
            Kind::Symbols(ty) => Cells::Symbols(ty.clone(), self.values(fields)?),
            Kind::Date => Cells::Plain(Scalar::Date, self.days(fields, typed.format.as_deref())?),
            &Kind::Rows(table) => Cells::Plain(
                Scalar::Row(keys_of(table).table.clone()),
                self.rows_named(fields, keys_of(table))?,
            ),
            Kind::Text => {
                let (mut texts, mut ranks) = (vec![String::new()], vec![0; self.log.texts().len()]);
                let rank = |(row, field)| {
                    let Some(number) = self.log.value(row, field).map(|it| it as usize) else { return 0 };
                    if ranks[number] == 0 {
                        ranks[number] = texts.len() as i64;
                        texts.push(self.log.texts()[number].clone());
                    }
                    ranks[number]
                };
                let values = self.places(fields).map(rank).collect();
                Cells::Texts(texts, values)
            }
            Kind::Decimal => {
                let numbers = Vec::from_iter(self.values(fields.clone())?.into_iter().map(Log::decimal));
                let places = numbers.iter().map(|it| it.places).fold(1, u8::max);
                let units = self.places(fields).zip(numbers).map(|(cell, number)| {
                    let error = || {
                        Error::new(format_args!(
                            "`{number}` is too large for the column's {places} decimal places"
                        ))
                    };
                    number.units_at(places).ok_or_else(|| self.blame(cell, error()))
                });
                Cells::Plain(Scalar::Decimal(places), units.collect::<Result<_>>()?)
            }
        })
    }
}
