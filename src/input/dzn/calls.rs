//! MiniZinc's functions on constants, and the making and indexing of arrays.

use std::rc::Rc;

use super::operators::{apply, compare, finite, overflow};
use super::value::DznValue::{self, Bool, Int, Real};
use super::value::{DznArray, IndexSet, unassigned};
use crate::base::text::shortened;
use crate::base::{Error, Result};

const FUNCTIONS: &str = "abs, anon_enum, array1d to array6d, bool2int, card, ceil, exists, floor, forall, index_set, int2float, \
    length, max, min, pow, product, reverse, round, set2array, sort, sqrt and sum";

/// Whether the function takes each member of a set, however it is held.
pub(super) fn spells_out(function: &str) -> bool {
    !["card", "min", "max"].contains(&function)
}

pub(super) fn call<'t>(function: &str, arguments: &[DznValue<'t>]) -> Result<DznValue<'t>> {
    let fold = |sign, start, list: &DznValue<'t>| {
        let counted = |item| if let (Bool(truth), "+") = (&item, sign) { Int((*truth).into()) } else { item };
        list.items()?.try_fold(start, |so_far, item| apply(sign, &so_far, &counted(item)))
    };
    let whole = |number: f64| (number.abs() < 9e18).then_some(Int(number as i64)).ok_or_else(overflow);
    Ok(match (function, arguments) {
        ("+", [number]) => apply("*", &Int(1), number)?,
        ("-", [number]) => apply("-", &Int(0), number)?,
        ("not", [truth]) => Bool(!truth.truth()?),
        ("abs", [number]) => apply("*", &Int(if number.real()? < 0.0 { -1 } else { 1 }), number)?,
        ("pow", [base, power]) => apply("^", base, power)?,
        ("sqrt", [number]) => finite(number.real()?.sqrt())?,
        ("floor" | "ceil" | "round", [Int(number)]) => Int(*number),
        ("floor", [number]) => whole(number.real()?.floor())?,
        ("ceil", [number]) => whole(number.real()?.ceil())?,
        ("round", [number]) => whole(number.real()?.round())?,
        ("int2float", [number]) => Real(number.real()?),
        ("bool2int", [truth]) => Int(truth.truth()?.into()),
        ("sum", [list]) => fold("+", Int(0), list)?,
        ("product", [list]) => fold("*", Int(1), list)?,
        ("forall", [list]) => fold("/\\", Bool(true), list)?,
        ("exists", [list]) => fold("\\/", Bool(false), list)?,
        ("min" | "max", [DznValue::Set(ranges)]) => {
            extreme(function, ranges.iter().flat_map(|it| [Int(it.0), Int(it.1)]))?
        }
        ("min" | "max", [list]) => extreme(function, list.items()?)?,
        ("min" | "max", [_, _]) => extreme(function, arguments.iter().cloned())?,
        ("card" | "length", [list]) => Int(list.count()?.try_into().map_err(|_| overflow())?),
        ("anon_enum", [size]) => DznValue::of_ranges(vec![(1, size.int()?)]),
        ("index_set", [DznValue::Array(array)]) if array.axes.len() == 1 => {
            let (first, length) = numbered(array.axes[0])?;
            DznValue::of_ranges(vec![(first, first.saturating_add(length as i64 - 1))])
        }
        ("array1d" | "set2array", [list]) => DznValue::list(list.items()?.collect()),
        ("reverse", [list]) => DznValue::list(Vec::from_iter(list.items()?).into_iter().rev().collect()),
        ("sort", [list]) => {
            let mut numbers = list.items()?.map(|it| it.int()).collect::<Result<Vec<_>>>()?;
            numbers.sort_unstable();
            DznValue::list(numbers.into_iter().map(Int).collect())
        }
        _ => {
            let error =
                Error::new(format_args!("`{}` cannot be called so in a data file", shortened(function)));
            return Err(error.help(format_args!("write the value out; the functions are {FUNCTIONS}")));
        }
    })
}

fn extreme<'t>(function: &str, mut items: impl Iterator<Item = DznValue<'t>>) -> Result<DznValue<'t>> {
    let first =
        items.next().ok_or_else(|| Error::new(format_args!("`{function}` of nothing has no value")))?;
    items.try_fold(first, |best, item| {
        Ok(if compare(&item, &best)?.is_lt() == (function == "min") { item } else { best })
    })
}

pub(super) fn index_set<'t>(set: &DznValue<'t>) -> Result<IndexSet<'t>> {
    Ok(match set {
        DznValue::Symbol(name) => IndexSet::Named { first: None, name },
        DznValue::Set(ranges) if ranges.len() == 1 => {
            IndexSet::Sized { first: Some(ranges[0].0), length: set.count()? }
        }
        _ => IndexSet::Sized { first: None, length: set.count()? },
    })
}

/// A call such as `array2d(1..2, 1..3, [1, 2, 3, 4, 5, 6])`. The number of values tells the size of one index set
/// that the file does not assign.
pub(super) fn reshaped<'t>(mut axes: Vec<IndexSet<'t>>, cells: Vec<DznValue<'t>>) -> Result<DznValue<'t>> {
    let length =
        |axis: &IndexSet| if let IndexSet::Sized { length, .. } = *axis { Some(length) } else { None };
    let (places, dimensions) = (axes.iter().filter_map(length).fold(1, usize::saturating_mul), axes.len());
    let is_whole = axes.iter().all(|axis| length(axis).is_some());
    let mut named = axes.iter_mut().filter(|axis| length(axis).is_none());
    let fits = match (named.next(), named.next()) {
        (None, _) => cells.len() == places,
        (Some(only @ &mut IndexSet::Named { first, .. }), None) if places > 0 => {
            *only = IndexSet::Sized { first, length: cells.len() / places };
            cells.len().is_multiple_of(places)
        }
        _ => true,
    };
    if !fits {
        let values = cells.len();
        let places = if is_whole { format!("{places} places") } else { format!("rows of {places}") };
        return Err(Error::new(format_args!("`array{dimensions}d` has {values} values for {places}")));
    }
    Ok(DznValue::Array(Rc::new(DznArray { axes, cells })))
}

/// Rows of one shape make an array of one more dimension. Others stay an array of arrays.
pub(super) fn stacked<'t>(rows: Vec<DznValue<'t>>) -> DznValue<'t> {
    let arrays = Vec::from_iter(
        rows.iter().filter_map(|row| if let DznValue::Array(it) = row { Some(it) } else { None }),
    );
    match arrays.first().filter(|first| arrays.iter().all(|it| it.axes == first.axes)) {
        Some(first) => DznValue::Array(Rc::new(DznArray {
            axes: [&[IndexSet::from_1(arrays.len())], &first.axes[..]].concat(),
            cells: arrays.iter().flat_map(|it| it.cells.iter().cloned()).collect(),
        })),
        None => DznValue::list(rows),
    }
}

/// `[0: a, 1: b]`, from its keys and values in turn.
pub(super) fn keyed<'t>(parts: &[DznValue<'t>]) -> Result<DznValue<'t>> {
    let unordered = || {
        Error::new("the indexes of an array must be integers that count up")
            .help("write the values in order, without indexes")
    };
    let first = parts[0].int().map_err(|_| unordered())?;
    let (pairs, _) = parts.as_chunks::<2>();
    let is_in_turn = |(step, [key, _]): (i64, &[DznValue; 2])| {
        *key == DznValue::Absent || key.int().ok() == first.checked_add(step)
    };
    (0..).zip(pairs).all(is_in_turn).then_some(()).ok_or_else(unordered)?;
    let axes = vec![IndexSet::Sized { first: Some(first), length: pairs.len() }];
    reshaped(axes, pairs.iter().map(|pair| pair[1].clone()).collect())
}

fn numbered(axis: IndexSet) -> Result<(i64, usize)> {
    match axis {
        IndexSet::Sized { first: Some(first), length } => Ok((first, length)),
        IndexSet::Sized { length: 0, .. } => Ok((1, 0)),
        IndexSet::Sized { .. } => Err(Error::new("the file does not say which integers index this array")
            .help("give its index sets as ranges")),
        IndexSet::Named { name, .. } => Err(unassigned(name)),
    }
}

pub(super) fn element<'t>(array: &DznValue<'t>, indexes: &[DznValue<'t>]) -> Result<DznValue<'t>> {
    let DznValue::Array(array) = array else { return Err(array.mismatch("an array")) };
    if array.axes.len() != indexes.len() {
        return Err(Error::new(format_args!(
            "expected as many indexes as the array has, which is {}",
            array.axes.len()
        )));
    }
    let mut place = 0usize;
    for (&axis, index) in array.axes.iter().zip(indexes) {
        let ((first, length), index) = (numbered(axis)?, index.int()?);
        let step = index.checked_sub(first).and_then(|it| usize::try_from(it).ok()).filter(|&it| it < length);
        let step = step.ok_or_else(|| Error::new(format_args!("the index {index} is outside the array")))?;
        place = place.saturating_mul(length).saturating_add(step);
    }
    Ok(array.cells[place].clone())
}
