//! A reading's distribution in one state, from its chance: by a sum over its values, or by quadrature.

use crate::base::chance::NEVER;
use crate::base::error::unless_faulty;
use crate::base::{Budget, Result};
use crate::compile::system::checked::Checked;
use crate::compile::system::evidence::Reading;
use crate::compile::system::interpreter::Interpreter;
use crate::lang::Datum;

/// A reading with more values is only summed near those that its chance names.
const MOST_SUMMED: u64 = 1 << 12;
const MOST_NEAR: f64 = 1e6;
/// A reading that later ones depend on is taken in so many slices, and all such together in so many.
const SLICES: usize = 32;
const MOST_SCENARIOS: usize = 1 << 12;
/// A distribution that is further than this from a total of 1 has not all been found.
const TOLERANCE: f64 = 0.02;
/// Gauss and Legendre's rule of three points, on the unit interval.
const RULE: [(f64, f64); 3] =
    [(0.112_701_665_379_258_3, 5.0 / 18.0), (0.5, 8.0 / 18.0), (0.887_298_334_620_741_7, 5.0 / 18.0)];

/// Values in rising order, each with its probability.
type Masses = Vec<(f64, f64)>;

pub(super) struct Spread {
    pub mean: f64,
    /// Each value, with the probability up to it.
    cumulative: Masses,
    is_continuous: bool,
}

impl Spread {
    fn new(mut masses: Masses, is_continuous: bool) -> Self {
        masses.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (mean, mut total) = (masses.iter().map(|(value, mass)| value * mass).sum(), 0.0);
        let mut cumulative = Vec::new();
        for (value, mass) in masses.into_iter().filter(|it| it.1 > 1e-15) {
            match is_continuous {
                // A point of the quadrature has half of its mass on either side. None of them is 0.
                true if value != 0.0 => cumulative.push((value, total + mass / 2.0)),
                true => cumulative.extend([(value, total), (value, total + mass)]),
                false => cumulative.push((value, total + mass)),
            }
            total += mass;
        }
        Self { mean, cumulative, is_continuous }
    }

    /// The probability of no more than this.
    pub fn up_to(&self, value: f64) -> f64 {
        let after = self.cumulative.partition_point(|it| it.0 <= value);
        match (after.checked_sub(1).map(|it| self.cumulative[it]), self.cumulative.get(after)) {
            (Some(low), Some(high)) if self.is_continuous => {
                low.1 + (high.1 - low.1) * (value - low.0) / (high.0 - low.0)
            }
            (low, _) => low.map_or(0.0, |it| it.1),
        }
    }
}

/// For each column, its distribution, unless it is an input or that cannot be found. `row` has the inputs.
pub(super) fn spreads(
    checked: &Checked,
    state: &[Datum],
    row: &[Datum],
    budget: &Budget,
) -> Result<Vec<Option<Spread>>> {
    // The values that the earlier readings may have, with their probabilities.
    let (mut scenarios, mut spreads) = (vec![(row.to_vec(), 1.0)], Vec::<Option<Spread>>::new());
    let mut is_settled = Vec::from_iter(checked.readings.iter().map(|it| it.is_input));
    for (place, reading) in checked.readings.iter().enumerate() {
        let is_dependent = reading.needs.iter().any(|&it| !checked.readings[it].is_input);
        let mut found = Vec::new();
        for (givens, _) in scenarios.iter().take(if is_dependent { usize::MAX } else { 1 }) {
            let is_known = !reading.is_input && reading.needs.iter().all(|&it| is_settled[it]);
            found.push(if is_known {
                masses(&Interpreter { givens, ..Interpreter::new(checked, budget) }, reading, state)?
            } else {
                None
            });
        }
        let Some(found) = Option::<Vec<_>>::from_iter(found) else {
            spreads.push(None);
            continue;
        };
        let weighted = found.iter().zip(&scenarios).flat_map(|(masses, it)| {
            masses.iter().map(move |&(value, mass)| (value, mass * if is_dependent { it.1 } else { 1.0 }))
        });
        spreads.push(Some(Spread::new(weighted.collect(), reading.is_real())));
        if checked.readings.iter().any(|it| it.needs.contains(&place)) {
            let mut next = Vec::new();
            for ((givens, weight), masses) in scenarios.iter().zip(found.iter().cycle()) {
                for (value, mass) in if reading.is_real() { sliced(masses) } else { masses.clone() } {
                    let own = if reading.is_real() {
                        Datum::Real(value.to_bits())
                    } else {
                        Datum::Int(value as i64)
                    };
                    next.extend(
                        (mass > 1e-12).then(|| {
                            ([&givens[..place], &[own], &givens[place + 1..]].concat(), weight * mass)
                        }),
                    );
                }
            }
            is_settled[place] = next.len() <= MOST_SCENARIOS;
            scenarios = if is_settled[place] { next } else { scenarios };
        }
    }
    Ok(spreads)
}

/// Slices of about equal mass, each at its mean.
fn sliced(masses: &Masses) -> Masses {
    let (mut slices, mut total) = (vec![(0.0, 0.0); SLICES], 0.0);
    for &(value, mass) in masses {
        let slice = &mut slices[(((total + mass / 2.0) * SLICES as f64) as usize).min(SLICES - 1)];
        (*slice, total) = ((slice.0 + value * mass, slice.1 + mass), total + mass);
    }
    slices.into_iter().filter(|it| it.1 > 0.0).map(|(sum, mass)| (sum / mass, mass)).collect()
}

fn masses(interpreter: &Interpreter, reading: &Reading, state: &[Datum]) -> Result<Option<Masses>> {
    let bits = |value: f64| if reading.is_real() { value.to_bits() as i64 } else { value as i64 };
    let ln_at = |value: f64| {
        Ok(unless_faulty(interpreter.ln_likelihood(reading, bits(value), state))?.unwrap_or(NEVER))
    };
    let (variable, landmarks) = (&reading.variable, interpreter.landmarks(reading, state)?);
    let points = match (reading.is_real(), variable.last_code()) {
        (true, _) => nodes(landmarks, ln_at)?,
        (false, last @ ..MOST_SUMMED) => (0..=last).map(|code| (variable.value(code).real(), 1.0)).collect(),
        _ => {
            let near = |&[centre, width]: &[f64; 2]| {
                let reach = (12.0 * width + 20.0).min(MOST_NEAR);
                (centre - reach) as i64..=(centre + reach) as i64
            };
            let values = std::collections::BTreeSet::from_iter(
                landmarks.iter().flat_map(near).filter(|&it| variable.allows(&it.into())),
            );
            values.into_iter().map(|it| (it as f64, 1.0)).collect()
        }
    };
    let mut masses = points
        .into_iter()
        .map(|(value, width)| Ok((value, width * ln_at(value)?.exp())))
        .collect::<Result<Masses>>()?;
    let mut total: f64 = masses.iter().map(|it| it.1).sum();
    // Exactly 0 may have a probability of its own, as no rain has. It is then what the density lacks.
    let at_zero = if reading.is_real() { ln_at(0.0)?.exp() } else { 0.0 };
    if (total + at_zero - 1.0).abs() < (total - 1.0).abs() / 2.0 && (total - 1.0).abs() > 1e-6 {
        masses.insert(masses.partition_point(|it| it.0 < 0.0), (0.0, at_zero));
        total += at_zero;
    }
    masses.iter_mut().for_each(|it| it.1 /= total);
    Ok(((total - 1.0).abs() <= TOLERANCE).then_some(masses))
}

/// Points and weights for an integral over the reals. They are dense near each landmark, and near 0, where a density may end.
fn nodes(mut landmarks: Vec<[f64; 2]>, ln_at: impl Fn(f64) -> Result<f64>) -> Result<Masses> {
    // Only a heavy tail adds to the mean beyond 2^60.
    let far = 60f64.exp2();
    let half_powers = if ln_at(far)?.max(ln_at(-far)?) + 2.0 * far.ln() > -40.0 { 1000 } else { 120 };
    let edges = |landmarks: &[[f64; 2]]| {
        let powers = (-100..=half_powers).map(|it| (f64::from(it) / 2.0).exp2()).flat_map(|it| [it, -it]);
        let near = landmarks.iter().flat_map(|&[centre, width]| {
            (-100..=100).map(move |it| centre + width * (f64::from(it) / 16.0).sinh())
        });
        let mut edges = Vec::from_iter(powers.chain(near).chain([0.0]));
        edges.sort_by(f64::total_cmp);
        edges.dedup();
        edges
    };
    // A density that is written out is searched for its peak.
    for _ in 0..if landmarks.is_empty() { 4 } else { 0 } {
        let (edges, mut best) = (edges(&landmarks), (NEVER, [0.0; 2]));
        for around in edges.windows(3) {
            let ln = ln_at(around[1])?;
            best = if ln > best.0 { (ln, [around[1], (around[2] - around[0]) / 8.0]) } else { best };
        }
        landmarks.push(best.1);
    }
    let parts = |ends: &[f64]| {
        RULE.map(|(at, weight)| (ends[0] + at * (ends[1] - ends[0]), weight * (ends[1] - ends[0])))
    };
    Ok(edges(&landmarks).windows(2).flat_map(parts).collect())
}
