//! Tables that have been read, as constants and as the columns of rows.

use std::sync::Arc;

use super::axis::{Axis, Table};
use super::check::{Checker, array_along};
use super::collection::Collection;
use super::expr::{Expr, Term};
use super::ty::{Scalar, Type};
use crate::base::{Error, Result};
use crate::lang::eval::datum::Datum;
use crate::lang::syntax::field::Definition;
use crate::lang::syntax::parser::Node;

/// What the rules' tables hold in one case. See [`Tables::read`](crate::input::Tables::read).
#[derive(Default)]
pub struct Dataset(pub(crate) Vec<(Definition, Contents)>);

pub(crate) enum Contents {
    Rows(Arc<Table>, Vec<(String, Cells)>),
    /// The tables that head its rows and its columns, and its cells row by row.
    Grid([Arc<Table>; 2], Cells),
}

pub(crate) enum Cells {
    /// A real is held by its bits.
    Plain(Scalar, Vec<i64>),
    /// Positions in a `{…}` type.
    Symbols(Node, Vec<i64>),
    /// Positions among these texts.
    Texts(Vec<String>, Vec<i64>),
}

impl Dataset {
    /// The `{…}` types of its columns.
    pub(super) fn symbol_types(&self) -> Vec<&Node> {
        let all = self.0.iter().flat_map(|(_, contents)| match contents {
            Contents::Rows(_, columns) => columns.iter().map(|it| &it.1).collect(),
            Contents::Grid(_, cells) => vec![cells],
        });
        all.filter_map(|cells| if let Cells::Symbols(ty, _) = cells { Some(ty) } else { None }).collect()
    }
}

impl Checker<'_> {
    /// Gives the tables' names, which have been claimed, their meanings.
    pub(super) fn define_tables(&mut self, dataset: &Dataset) -> Result<()> {
        for (Definition { name, value, .. }, contents) in &dataset.0 {
            match contents {
                Contents::Rows(table, columns) => {
                    let mut constants = Vec::new();
                    for (heading, cells) in columns {
                        let (scalar, values) = self.cells(cells)?;
                        constants.push((heading.clone(), scalar, Datum::from_iter(values)));
                    }
                    self.scope.columns.insert(name.clone(), constants);
                    self.scope.define_collection(name, Collection::of_table(table));
                }
                Contents::Grid(sides, cells) => {
                    let (scalar, values) = self.cells(cells)?;
                    let ty = sides.iter().try_rfold(Type::of(scalar), |ty, side| {
                        array_along(ty, (Axis::Rows(side.clone()), side.rows().len()), &value.site)
                    })?;
                    let rows = Datum::shaped(&ty.lengths, &mut values.into_iter());
                    self.scope.define(name, ty, Term::Constant(rows));
                }
            }
        }
        Ok(())
    }

    fn cells(&mut self, cells: &Cells) -> Result<(Scalar, Vec<Datum>)> {
        let (Cells::Plain(_, values) | Cells::Symbols(_, values) | Cells::Texts(_, values)) = cells;
        self.budget.reserve(values.len() * size_of::<Datum>())?;
        self.budget.tick(4 * values.len())?;
        let renumbered = |numbers: &[i64]| values.iter().map(|&at| numbers[at as usize].into()).collect();
        Ok(match cells {
            Cells::Plain(Scalar::Real, _) => {
                (Scalar::Real, values.iter().map(|&bits| Datum::Real(bits as u64)).collect())
            }
            Cells::Plain(scalar, _) => (scalar.clone(), values.iter().copied().map(Datum::Int).collect()),
            Cells::Symbols(ty, _) => {
                let numbers = self.scope.number_symbols(ty)?;
                (Scalar::Symbol(Arc::new(numbers.iter().copied().collect())), renumbered(&numbers))
            }
            Cells::Texts(texts, _) => (
                Scalar::Text,
                renumbered(&Vec::from_iter(texts.iter().map(|text| self.scope.number_text(text)))),
            ),
        })
    }

    /// `row.column` is an index into the column.
    pub(super) fn cell(&mut self, column: &str, node: &Node) -> Result<(Type, Term)> {
        let row = self.check(&node.children[0])?;
        let (Scalar::Row(table), false) = (&row.ty.scalar, row.ty.is_array()) else {
            let error = self.mismatch("a row of a table", &row, &node.children[0]);
            return Err(error.help(format_args!("take one row, as in `sum(row in table, row.{column})`")));
        };
        let columns = self.scope.columns.get(table.name()).map_or(&[][..], Vec::as_slice);
        let (_, scalar, cells) = columns.iter().find(|it| it.0 == column).ok_or_else(|| {
            let error = Error::new(format_args!("`{}` has no column `{column}`", table.name()));
            node.site.place(
                error
                    .help("list it in the table's `columns`")
                    .suggest(column, columns.iter().map(|it| &it.0)),
            )
        })?;
        let ty = Type::of(scalar.clone());
        let cells = Expr::literal(ty.clone().array(table.rows().len()), cells.clone(), &node.site);
        Ok((ty, Term::Index(Box::new([cells, row]))))
    }
}
