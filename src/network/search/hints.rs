//! Decisions in the order that a model suggests.

use crate::base::Random;
use crate::base::set::ones;
use crate::network::kernel::{Domains, Lit, View};
use crate::network::model::{Hint, Pick, Prefer};

/// A hint and a position in it, before which every variable is fixed.
pub(super) type Cursor = (usize, usize);

/// The next variable and its hint's preference. The cursor moves on, and `work` grows.
pub(super) fn pick(
    hints: &[Hint<View>],
    (number, position): &mut Cursor,
    (domains, activity): (&Domains, &dyn Fn(View) -> f64),
    work: &mut usize,
) -> Option<(View, Prefer)> {
    let hint = loop {
        let hint = hints.get(*number)?;
        match hint.vars.get(*position) {
            Some(&var) if domains.is_fixed(var) => (*position, *work) = (*position + 1, *work + 1),
            Some(_) => break hint,
            None => (*number, *position) = (*number + 1, 0),
        }
    };
    let mut open = hint.vars[*position..].iter().copied().filter(|&var| !domains.is_fixed(var));
    *work += if hint.pick == Pick::InOrder { 0 } else { 2 * (hint.vars.len() - *position) };
    let calm = |var: View| (domains.spread(var) as f64 + 1.0) / (activity(var) + 1.0);
    let var = match hint.pick {
        Pick::InOrder => open.next(),
        Pick::Fewest => open
            .clone()
            .find(|&var| domains.spread(var) == 1)
            .or_else(|| open.min_by_key(|&var| domains.spread(var))),
        Pick::Most => open.min_by_key(|&var| !domains.spread(var)),
        Pick::Least => open.min_by_key(|&var| domains.min(var)),
        Pick::Greatest => open.min_by_key(|&var| !domains.max(var)),
        Pick::Regret => open.min_by_key(|&var| !nth(var, 1, domains).abs_diff(domains.min(var))),
        Pick::Busiest => open.min_by(|&a, &b| calm(a).total_cmp(&calm(b))),
    };
    var.zip(Some(hint.prefer))
}

/// The value left that has so many below it. A wide variable's holes count as values.
fn nth(var: View, below: u64, domains: &Domains) -> i64 {
    let below = if var.scale() > 0 { below } else { domains.spread(var) - below };
    var.value(match var.is_wide() {
        true => domains.min(var.base()).wrapping_add_unsigned(below),
        false => ones(domains.bits(var)).nth(below as usize).unwrap_or(0) as i64,
    })
}

pub(super) fn preferred(var: View, prefer: Prefer, domains: &Domains, random: &mut Random) -> Lit {
    let (min, max) = (domains.min(var), domains.max(var));
    let mean = min.wrapping_add_unsigned(max.abs_diff(min) / 2);
    let value = match prefer {
        Prefer::Least => min,
        Prefer::Greatest => max,
        Prefer::Split => return var.at_most(mean),
        Prefer::UpperSplit => return !var.at_most(mean),
        Prefer::Median => nth(var, domains.spread(var) / 2, domains),
        Prefer::Middle if var.is_wide() => mean,
        Prefer::Middle => {
            let distance = |&value: &i64| value.abs_diff(min).abs_diff(max.abs_diff(value));
            ones(domains.bits(var)).map(|bit| var.value(bit as i64)).min_by_key(distance).unwrap_or(min)
        }
        Prefer::Random if var.is_wide() => random.range(min..=max),
        Prefer::Random => nth(var, random.below(domains.spread(var) as usize + 1) as u64, domains),
    };
    toward(var, value, domains)
}

/// A decision that brings an open variable closer to a value.
pub(super) fn toward(var: View, value: i64, domains: &Domains) -> Lit {
    let (min, max) = (domains.min(var), domains.max(var));
    match domains.known_equality(var, value) {
        _ if value <= min => var.at_most(min),
        _ if value >= max => var.at_least(max),
        Some(is_equal) if !domains.is_false(is_equal) && !domains.is_true(is_equal) => is_equal,
        _ => var.at_least(value),
    }
}
