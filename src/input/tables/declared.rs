//! Tables as the rules write them, and with their columns' types parsed.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::base::{Error, Result};
use crate::input::{Column, DecimalMark, Quantity};
use crate::lang::{Definition, Entries, Field, Node, Written};

const TYPES: [(&str, Kind); 6] = [
    ("int", Kind::Int),
    ("decimal", Kind::Decimal),
    ("real", Kind::Real),
    ("bool", Kind::Bool),
    ("date", Kind::Date),
    ("text", Kind::Text),
];

/// One entry of a spec's `tables`, as it is written.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TableRules {
    file: Option<String>,
    key: Option<String>,
    columns: Option<Entries<WrittenColumn>>,
    rows: Option<String>,
    across: Option<String>,
    cells: Option<WrittenColumn>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct ColumnRules {
    r#type: String,
    column: Option<String>,
    empty: Option<Written>,
    format: Option<String>,
    decimal_mark: Option<DecimalMark>,
}

/// A type alone, or with more to say.
#[derive(Debug, Default)]
struct WrittenColumn(ColumnRules);

impl<'de> Deserialize<'de> for WrittenColumn {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for WrittenColumn {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a type such as "int", or (type: "int", column: "Hours")"#)
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Self, E> {
        Ok(Self(ColumnRules { r#type: text.into(), ..self.0 }))
    }

    fn visit_map<A: MapAccess<'de>>(self, fields: A) -> Result<Self, A::Error> {
        ColumnRules::deserialize(MapAccessDeserializer::new(fields)).map(Self)
    }
}

#[derive(Clone, Debug)]
pub(super) enum Kind {
    Int,
    Decimal,
    Real,
    Bool,
    Date,
    Text,
    Symbols(Node),
    /// The keys of the table with this index.
    Rows(usize),
}

#[derive(Debug)]
pub(super) struct Typed {
    pub name: String,
    pub kind: Kind,
    pub format: Option<String>,
    heading: String,
    empty: Option<String>,
    decimal_mark: Option<DecimalMark>,
}

#[derive(Debug)]
pub(super) enum Shape {
    /// The columns, and the heading of the key.
    Rows(Vec<Typed>, Option<String>),
    /// The indexes of the tables on its two sides.
    Grid([usize; 2], Typed),
}

#[derive(Debug)]
pub(super) struct Declared {
    pub name: Definition,
    pub file: Option<String>,
    pub shape: Shape,
}

/// Each table's name, and whether it has a key.
type Known = [(String, bool)];

fn keyed(node: &Node, known: &Known, error: Error) -> Result<usize> {
    let name = node.name().unwrap_or_default();
    match known.iter().position(|it| it.0 == name) {
        Some(at) if known[at].1 => Ok(at),
        Some(_) => Err(node
            .start()
            .error_with(format_args!("`{name}` has no `key`"), "name the column that tells its rows apart")),
        None => Err(node
            .start()
            .place(error.suggest(name, known.iter().map(|it| &*it.0).chain(TYPES.map(|it| it.0))))),
    }
}

impl Declared {
    pub fn all(field: &Field, written: Entries<TableRules>) -> Result<Vec<Self>> {
        let written = Vec::from_iter(written);
        let known = Vec::from_iter(written.iter().map(|(name, it)| (name.clone(), it.key.is_some())));
        written
            .into_iter()
            .map(|(name, it)| Self::new(field.definition(&name, "0")?, it, &field.inner(name), &known))
            .collect()
    }

    fn new(name: Definition, written: TableRules, field: &Field, known: &Known) -> Result<Self> {
        let shape =
            match written {
                TableRules {
                    key: None,
                    columns: None,
                    rows: Some(ref rows),
                    across: Some(ref across),
                    cells: Some(cells),
                    ..
                } => {
                    let side = |key, text| {
                        keyed(
                            &field.inner(key).expression(text)?,
                            known,
                            Error::new("expected the name of a table"),
                        )
                    };
                    Shape::Grid(
                        [side("rows", rows)?, side("across", across)?],
                        Typed::new(String::new(), cells, field.inner("cells"), known)?,
                    )
                }
                TableRules { key, columns, rows: None, across: None, cells: None, .. }
                    if key.is_some() || columns.is_some() =>
                {
                    let typed = |(column, it): (String, _)| {
                        field.inner("columns").check_name(&column)?;
                        Typed::new(column.clone(), it, field.inner("columns").inner(column), known)
                    };
                    let mut columns = columns.into_iter().flatten().map(typed).collect::<Result<Vec<_>>>()?;
                    let own =
                        columns.iter().find(|it| Some(&it.name) == key.as_ref()).map(|it| it.heading.clone());
                    if let (Some(key), None) = (&key, &own) {
                        columns.push(Typed::plain(key, Kind::Text));
                    }
                    Shape::Rows(columns, own.or(key))
                }
                _ => {
                    let error = Error::new(format_args!("`{}` is neither a table nor a grid", name.name));
                    return Err(name.blame(error.help(
                        "a table has `columns` or a `key`, and a grid has `rows`, `across` and `cells`",
                    )));
                }
            };
        Ok(Self { name, file: written.file, shape })
    }
}

impl Typed {
    pub fn plain(name: &str, kind: Kind) -> Self {
        Self { name: name.into(), kind, format: None, heading: name.into(), empty: None, decimal_mark: None }
    }

    fn new(name: String, WrittenColumn(written): WrittenColumn, field: Field, known: &Known) -> Result<Self> {
        let ColumnRules { r#type, column, empty, format, decimal_mark } = written;
        let node = field.expression(&r#type)?;
        let kind = match TYPES.into_iter().find(|it| it.0 == r#type.trim()) {
            Some((_, kind)) => kind,
            None if node.has_symbols() => Kind::Symbols(node.clone()),
            None => {
                let help = "a column is `int`, `decimal`, `real`, `bool`, `date`, `text`, `{a, b, c}` or a table with a key";
                Kind::Rows(keyed(&node, known, Error::new("expected the type of a column").help(help))?)
            }
        };
        if format.is_some() && !matches!(kind, Kind::Date) {
            return Err(node.start().error_with("only a column of dates has a `format`", "remove it"));
        } else if decimal_mark.is_some() && !matches!(kind, Kind::Int | Kind::Decimal | Kind::Real) {
            return Err(node
                .start()
                .error_with("only a column of numbers has a `decimal_mark`", "remove it"));
        }
        let (heading, empty) = (column.unwrap_or(name.clone()), empty.map(|it| it.to_string()));
        Ok(Self { name, kind, format, heading, empty, decimal_mark })
    }

    pub fn has_heading(&self, heading: &str) -> bool {
        self.heading == heading
    }

    /// What to read, under its own heading or another.
    pub fn column(&self, heading: Option<&str>) -> Column {
        let quantity = match &self.kind {
            Kind::Int => Quantity::Int(i64::MIN..=i64::MAX),
            Kind::Decimal => Quantity::Decimal,
            Kind::Real => Quantity::Real,
            Kind::Bool => Quantity::Bool,
            Kind::Symbols(ty) => Quantity::Symbol(
                ty.children.iter().map(|it| it.name().unwrap_or_default().into()).zip(0..).collect(),
            ),
            Kind::Date | Kind::Text | Kind::Rows(_) => Quantity::Text,
        };
        let mut column =
            Column::new(heading.unwrap_or(&self.heading), quantity).with_decimal_mark(self.decimal_mark);
        column.empty.clone_from(&self.empty);
        column
    }
}
