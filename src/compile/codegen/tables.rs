//! Constants as blocks of the frame. Each is there once, however often it is named.

use super::assembler::Value;
use super::lower::{Arrangement, Lowering, is_block};
use crate::base::Result;
use crate::lang::{Datum, Interval, Scalar, Site, Type};

impl Lowering<'_> {
    /// Puts a constant into the frame. `None` if it is of a kind that does not go there.
    pub fn constant(&mut self, value: &Datum, ty: &Type, site: &Site) -> Result<Option<Value>> {
        match (value, ty.elements().filter(|_| ty.is_ragged())) {
            (&Datum::Int(number), _) => Ok(Some(self.assembler.constant(number))),
            (Datum::Array(items), Some((_, element))) => {
                self.cached(value, Arrangement::Ragged, |lowering| {
                    lowering.ragged_table(items, &element, site)
                })
            }
            (Datum::Array(_), None) => {
                self.cached(value, Arrangement::Flat, |lowering| lowering.flat_table(value, ty, site))
            }
            _ => self.flat_table(value, ty, site),
        }
    }

    /// An array of integers as a set, or an array of such rows as an array of sets.
    pub fn constant_sets(&mut self, value: &Datum, ty: &Type, site: &Site) -> Result<Option<Value>> {
        self.cached(value, Arrangement::Sets, |lowering| {
            let set = |row: &Datum| Datum::set(row.elements().iter().map(Datum::int));
            match ty.lengths.len() {
                1 => lowering.flat_table(&set(value), &Type::SET, site),
                _ => {
                    let rows = value.elements();
                    lowering.budget.tick(rows.iter().map(|row| 20 * row.elements().len()).sum())?;
                    lowering.flat_table(&rows.iter().map(set).collect(), &Type::SET.array(rows.len()), site)
                }
            }
        })
    }

    fn cached(
        &mut self,
        array: &Datum,
        arrangement: Arrangement,
        make: impl FnOnce(&mut Self) -> Result<Option<Value>>,
    ) -> Result<Option<Value>> {
        let key = (array.elements().as_ptr(), arrangement);
        if let Some(known) = self.tables.arrays.get(&key).filter(|_| !array.elements().is_empty()) {
            return Ok(known.1);
        }
        let table = make(self)?;
        self.tables.arrays.insert(key, (array.clone(), table));
        Ok(table)
    }

    fn flat_table(&mut self, value: &Datum, ty: &Type, site: &Site) -> Result<Option<Value>> {
        self.make_room(self.cells(ty), site)?;
        let (members, scalars, mut cells) = (self.layout.members, value.scalars(), Vec::new());
        if scalars.iter().try_for_each(|scalar| members.encode(scalar, &mut cells)).is_none() {
            return Ok(None);
        }
        let table = self.assembler.table(cells);
        let ends = scalars.iter().flat_map(|set| [set.members().first(), set.members().last()]).flatten();
        let held = ends.map(|&member| Interval::point(member)).reduce(Interval::hull);
        Ok(Some(if ty.scalar == Scalar::Set {
            table.holding(held.unwrap_or(Interval::point(members.first)))
        } else {
            table
        }))
    }

    fn ragged_table(&mut self, items: &[Datum], element: &Type, site: &Site) -> Result<Option<Value>> {
        self.make_room(items.len() + 1, site)?;
        let values = items
            .iter()
            .map(|item| self.constant(item, element, site))
            .collect::<Result<Option<Vec<_>>>>()?;
        let Some(values) = values else { return Ok(None) };
        self.tables.longest_row = self.tables.longest_row.max(items.len() as i64);
        self.assembler.cell(Interval::point(items.len() as i64));
        let table = self.assembler.block(values.iter().map(|value| value.bounds));
        if !is_block(element) || items.is_empty() {
            return Ok(Some(table));
        }
        self.tables.row_addresses = Some(table.items.hull(self.tables.row_addresses.unwrap_or(table.items)));
        // An empty row says nothing of the values.
        let filled = values.iter().zip(items).filter(|it| !element.is_array() || !it.1.elements().is_empty());
        Ok(Some(table.holding(filled.map(|it| it.0.items).reduce(Interval::hull).unwrap_or(Interval::ANY))))
    }

    /// A table that is made once for each purpose and key.
    pub fn derived<I: IntoIterator<Item = i64>>(
        &mut self,
        key: (&'static str, Vec<i64>),
        cells: impl FnOnce(&[i64]) -> I,
    ) -> Value {
        *self.tables.derived.entry(key).or_insert_with_key(|key| self.assembler.table(cells(&key.1)))
    }
}
