//! MiniZinc's binary operators on constants.

use std::cmp::Ordering;

use super::value::DznValue::{self, Bool, Int, Real};
use crate::base::{Error, Result};

pub(super) fn overflow() -> Error {
    Error::new("the result is no 64-bit number")
}

pub(super) fn finite<'t>(number: f64) -> Result<DznValue<'t>> {
    if number.is_finite() { Ok(Real(number)) } else { Err(overflow()) }
}

pub(super) fn apply<'t>(sign: &str, left: &DznValue<'t>, right: &DznValue<'t>) -> Result<DznValue<'t>> {
    Ok(match sign {
        "<->" => Bool(left.truth()? == right.truth()?),
        "xor" => Bool(left.truth()? != right.truth()?),
        "->" => Bool(!left.truth()? | right.truth()?),
        "<-" => Bool(left.truth()? | !right.truth()?),
        "\\/" => Bool(left.truth()? | right.truth()?),
        "/\\" => Bool(left.truth()? & right.truth()?),
        "=" | "==" => Bool(are_equal(left, right)?),
        "!=" => Bool(!are_equal(left, right)?),
        "<" => Bool(compare(left, right)?.is_lt()),
        "<=" => Bool(compare(left, right)?.is_le()),
        ">" => Bool(compare(left, right)?.is_gt()),
        ">=" => Bool(compare(left, right)?.is_ge()),
        "in" => Bool(match right {
            DznValue::Set(ranges) => {
                left.int().map(|it| ranges.iter().any(|&(low, high)| (low..=high).contains(&it)))?
            }
            _ => right
                .items()?
                .map(|item| are_equal(left, &item))
                .find(|it| *it != Ok(false))
                .transpose()?
                .is_some(),
        }),
        "subset" => Bool(combined("diff", left, right)?.count()? == 0),
        "superset" => Bool(combined("diff", right, left)?.count()? == 0),
        "union" | "∪" | "diff" | "symdiff" | "intersect" | "∩" => combined(sign, left, right)?,
        ".." => DznValue::of_ranges(vec![(left.int()?, right.int()?)]),
        "++" => match (left, right) {
            (DznValue::Text(left), DznValue::Text(right)) => DznValue::Text(format!("{left}{right}").into()),
            (DznValue::Members(left), DznValue::Members(right)) => DznValue::set([&**left, right].concat()),
            (DznValue::Array(left), DznValue::Array(right)) if left.axes.len() + right.axes.len() == 2 => {
                DznValue::list([&*left.cells, &right.cells].concat())
            }
            (DznValue::Array(_), odd) | (odd, _) => return Err(odd.mismatch("an array of one dimension")),
        },
        _ => arithmetic(sign, left, right)?,
    })
}

fn arithmetic<'t>(sign: &str, left: &DznValue, right: &DznValue) -> Result<DznValue<'t>> {
    if ["/", "div", "mod"].contains(&sign) && right.real()? == 0.0 {
        return Err(Error::new("this divides by zero"));
    }
    let is_whole = matches!((left, right), (Int(_), Int(_))) && sign != "/" || ["div", "mod"].contains(&sign);
    if is_whole {
        let (left, right) = (left.int()?, right.int()?);
        let result = match sign {
            "+" => left.checked_add(right),
            "-" => left.checked_sub(right),
            "*" => left.checked_mul(right),
            "div" => left.checked_div(right),
            "mod" => left.checked_rem(right),
            _ => u32::try_from(right).ok().and_then(|power| left.checked_pow(power)),
        };
        return result.map(Int).ok_or_else(overflow);
    }
    let (left, right) = (left.real()?, right.real()?);
    finite(match sign {
        "+" => left + right,
        "-" => left - right,
        "*" => left * right,
        "/" => left / right,
        _ => left.powf(right),
    })
}

pub(super) fn compare(left: &DznValue, right: &DznValue) -> Result<Ordering> {
    Ok(match (left, right) {
        (Int(left), Int(right)) => left.cmp(right),
        (Bool(left), Bool(right)) => left.cmp(right),
        _ => (left.real()? + 0.0).total_cmp(&(right.real()? + 0.0)),
    })
}

/// A name that the file does not assign may be a number in the model, so it is only compared with its like.
fn are_equal(left: &DznValue, right: &DznValue) -> Result<bool> {
    use DznValue::{Set, Symbol, Text};
    match (left, right) {
        (Set(_), Set(_)) | (Symbol(_), Symbol(_)) | (Text(_), Text(_)) => Ok(left == right),
        _ => compare(left, right).map(Ordering::is_eq),
    }
}

fn combined<'t>(sign: &str, left: &DznValue<'t>, right: &DznValue<'t>) -> Result<DznValue<'t>> {
    let keeps = |is_left: bool, is_right: bool| match sign {
        "diff" => is_left && !is_right,
        "symdiff" => is_left != is_right,
        "intersect" | "∩" => is_left && is_right,
        _ => is_left || is_right,
    };
    if let (DznValue::Members(_), DznValue::Members(_)) = (left, right) {
        let keys = |set: &DznValue| {
            set.items().map(|items| foldhash::HashSet::from_iter(items.map(|it| format!("{it:?}"))))
        };
        let (of_left, of_right) = (keys(left)?, keys(right)?);
        let is_kept = |it: &DznValue| {
            Some(format!("{it:?}")).is_some_and(|key| keeps(of_left.contains(&key), of_right.contains(&key)))
        };
        return Ok(DznValue::set(left.items()?.chain(right.items()?).filter(is_kept).collect()));
    }
    // Between two neighbouring ends of ranges, nothing changes.
    let sets = [left.ranges()?, right.ranges()?];
    let mut ends = Vec::from_iter(
        sets.concat().into_iter().flat_map(|(low, high)| [i128::from(low), i128::from(high) + 1]),
    );
    ends.sort_unstable();
    ends.dedup();
    let has = |ranges: &[(i64, i64)], number: i64| {
        ranges.get(ranges.partition_point(|it| it.1 < number)).is_some_and(|it| it.0 <= number)
    };
    let pieces = ends.windows(2).map(|pair| (pair[0] as i64, (pair[1] - 1) as i64));
    Ok(DznValue::of_ranges(pieces.filter(|it| keeps(has(sets[0], it.0), has(sets[1], it.0))).collect()))
}
