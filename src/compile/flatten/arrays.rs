//! Arrays of what varies, and arrays that a variable chooses or indexes.

use super::form::Flat;
use super::gates::Gates;
use crate::lang::Arithmetic::{Max, Min};
use crate::network::{Literal, Relation};

impl Gates {
    pub fn length(&mut self, array: &Flat) -> Flat {
        match array {
            Flat::Choice(index, rows) => {
                let lengths = rows.iter().map(|row| self.length(row)).collect();
                self.pick(*index, lengths)
            }
            Flat::Fixed(collection) => (collection.length() as i64).into(),
            _ => (array.most_items() as i64).into(),
        }
    }

    /// The item at a position, if the array can be so long. Where it is not, the item is some other.
    pub fn item(&mut self, array: &Flat, at: usize) -> Option<Flat> {
        match array {
            Flat::Fixed(array) => array.elements().get(at).cloned().map(Flat::Fixed),
            Flat::Row(items) => items.get(at).cloned(),
            Flat::Choice(index, rows) => {
                let items = Vec::from_iter(rows.iter().map(|row| self.item(row, at)));
                let filler = items.iter().flatten().next()?.clone();
                Some(self.pick(
                    *index,
                    items.into_iter().map(|item| item.unwrap_or_else(|| filler.clone())).collect(),
                ))
            }
            _ => None,
        }
    }

    /// Each item that the array can have, with the literal that it has it.
    pub fn possible_items(&mut self, array: &Flat) -> Vec<(Literal, Flat)> {
        let length = self.length(array);
        let item = |at: usize| {
            let is_there = if length.constant().is_some() {
                Literal::TRUE
            } else {
                self.compare([length.clone(), (at as i64).into()], Relation::Greater)
            };
            Some((is_there, self.item(array, at)?))
        };
        (0..array.most_items()).map_while(item).collect()
    }

    /// `None` if its length varies.
    pub fn items(&mut self, array: &Flat) -> Option<Vec<Flat>> {
        let length = self.length(array).constant()?;
        (0..length as usize).map(|at| self.item(array, at)).collect()
    }

    /// Appends all that is no array in it. `None` if a length varies.
    pub fn append_scalars(&mut self, value: Flat, scalars: &mut Vec<Flat>) -> Option<()> {
        if value.is_array() {
            return self.items(&value)?.into_iter().try_for_each(|item| self.append_scalars(item, scalars));
        }
        scalars.push(value);
        Some(())
    }

    pub fn has_index(&mut self, array: &Flat, index: &Flat) -> Literal {
        let length = self.length(array);
        if let (Some(index), Some(length)) = (index.constant(), length.constant()) {
            return Literal::of((0..length).contains(&index));
        }
        let ends = [
            self.compare([index.clone(), 0.into()], Relation::AtLeast),
            self.compare([index.clone(), length], Relation::Less),
        ];
        self.all(ends)
    }

    /// The item at an index. Where that is out of range, it is some other.
    pub fn index(&mut self, array: &Flat, index: Flat) -> Flat {
        let last = array.most_items().saturating_sub(1) as i64;
        let item =
            |gates: &mut Self, at: i64| gates.item(array, at.clamp(0, last) as usize).unwrap_or(0.into());
        let (low, high) = self.bounds(&index);
        if low.clamp(0, last) == high.clamp(0, last) {
            return item(self, low);
        } else if let Some((var, positions)) = self.tabulated(&index) {
            let options = positions.iter().map(|&at| item(self, at)).collect();
            return self.pick(var, options);
        }
        let index = if low < 0 { self.extremum(Max, &[index, 0.into()]) } else { index };
        let index = if high > last { self.extremum(Min, &[index, last.into()]) } else { index };
        let var = self.var(&index);
        let (low, high) = self.network.bounds(var);
        let options = (low..=high).map(|at| item(self, at)).collect();
        // The variable lies within an array, so the shift cannot overflow.
        self.pick(var.affine(1, -low).unwrap_or(var), options)
    }

    pub fn equal(&mut self, a: Flat, b: Flat) -> Literal {
        if !a.is_array() && !b.is_array() {
            return self.compare([a, b], Relation::Equal);
        }
        let lengths = [self.length(&a), self.length(&b)];
        let mut conditions = vec![self.compare(lengths, Relation::Equal)];
        for ((is_there, a), (_, b)) in self.possible_items(&a).into_iter().zip(self.possible_items(&b)) {
            let is_same = self.equal(a, b);
            conditions.push(self.any(vec![!is_there, is_same]));
        }
        self.all(conditions)
    }
}
