//! Emission probabilities: how well each state fits a reading. What the evaluator has said of a state is kept for
//! the other looks.

use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::layout::Layout;
use super::totals::{check_area, check_bells, check_total};
use crate::answer::{Contrast, Series};
use crate::base::{Budget, Result};
use crate::compile::system::checked::Checked;
use crate::compile::system::evidence::Reading;
use crate::compile::system::interpreter::{Interpreter, NEVER};
use crate::lang::{Datum, Evaluator, Gaussian, Scalar, excerpt};
use crate::space::{Met, Moment};

/// The most values of a reading among which the likeliest is looked for.
const MOST_TRIED: u64 = 1 << 12;
/// So many chances are computed only to be summed. Beyond that, each state gets as many as this.
const MOST_SUMMED: u64 = 1 << 18;
const ALWAYS_SUMMED: u64 = 16;

/// A reading's likelihood in one state, as a function of the value read.
#[derive(Clone)]
enum Curve {
    Unknown,
    One(Gaussian),
    Sum(Box<[Gaussian]>),
    Other,
}

/// What is known of one reading, by the numbers of the states.
#[derive(Clone, Default)]
pub struct Emissions {
    curves: Vec<Curve>,
    /// By the value read. What has not been worked out is not a number.
    tables: HashMap<i64, Vec<f64>>,
    kept: usize,
    summed: u64,
    /// The states in which the area under a real reading has been measured, and the span of the values read.
    measured: HashSet<u32>,
    span: Option<RangeInclusive<f64>>,
}

impl Emissions {
    /// Adds to `out` the logarithm of the likelihood of a value, but for the states that are ruled out already.
    #[inline]
    pub fn weigh(
        &mut self,
        (layout, reading, value): (&Layout, &Reading, i64),
        states: Met,
        out: &mut [f64],
        budget: &Budget,
    ) -> Result<()> {
        if self.curves.len() < states.bound() {
            budget.reserve((states.bound() - self.curves.len()) * size_of::<Curve>())?;
            self.curves.resize(states.bound(), Curve::Unknown);
        }
        let (x, mut has_others) =
            (if reading.is_real() { f64::from_bits(value as u64) } else { value as f64 }, false);
        for (&number, ln) in states.numbers().iter().zip(&mut *out).filter(|it| *it.1 > NEVER) {
            let curve = &mut self.curves[number as usize];
            if let Curve::Unknown = curve {
                let gaussians = gaussians(layout, reading, states.state(number), budget)?;
                if reading.is_real() {
                    check_bells(
                        (layout, reading),
                        states.state(number),
                        gaussians.as_deref().unwrap_or_default(),
                    )?;
                } else {
                    let most = MOST_SUMMED.saturating_sub(self.summed).max(ALWAYS_SUMMED);
                    self.summed += check_total(
                        (layout, reading, value),
                        states.state(number),
                        gaussians.as_deref(),
                        most,
                        budget,
                    )?;
                }
                *curve = match gaussians {
                    Some(gaussians) if gaussians.len() == 1 => Curve::One(gaussians[0]),
                    gaussians => gaussians.map_or(Curve::Other, |gaussians| Curve::Sum(gaussians.into())),
                };
            }
            match curve {
                Curve::One(gaussian) => *ln += gaussian.ln_at(x),
                Curve::Sum(gaussians) => *ln += Gaussian::ln_of_sum(gaussians, x),
                _ => has_others = true,
            }
        }
        if has_others { self.weigh_others((layout, reading, value), states, out, budget) } else { Ok(()) }
    }

    fn weigh_others(
        &mut self,
        (layout, reading, value): (&Layout, &Reading, i64),
        states: Met,
        out: &mut [f64],
        budget: &Budget,
    ) -> Result<()> {
        if self.kept > budget.params().emission_cache.max(4 * states.bound()) {
            (self.tables, self.kept) = Default::default();
        }
        let table = self.tables.entry(value).or_default();
        let size = if reading.is_real() {
            states.bound().min(budget.params().emission_cache_states)
        } else {
            states.bound()
        };
        if table.len() < size {
            budget.reserve(size * size_of::<f64>())?;
            self.kept += 8 + size - table.len();
            table.resize(size, f64::NAN);
        }
        let interpreter = Interpreter { checked: &layout.model, budget };
        for (&number, ln) in states.numbers().iter().zip(out).filter(|it| *it.1 > NEVER) {
            if let Curve::Other = self.curves[number as usize] {
                let mut unkept = f64::NAN;
                let known = table.get_mut(number as usize).unwrap_or(&mut unkept);
                if known.is_nan() {
                    let state = &layout.state(states.state(number));
                    *known = interpreter.ln_likelihood(reading, value, state)?;
                    // Only a density above 1 can be a percentage.
                    if *known > 0.0
                        && reading.is_real()
                        && self.summed < MOST_SUMMED
                        && self.measured.insert(number)
                    {
                        let span = self.span.get_or_insert_with(|| span_of(&layout.model, reading));
                        self.summed +=
                            check_area(&interpreter, (reading, span), state, (value, known.exp()))?;
                    }
                }
                *ln += *known;
            }
        }
        Ok(())
    }
}

/// From the least to the greatest value that a real reading has at any look.
fn span_of(checked: &Checked, reading: &Reading) -> RangeInclusive<f64> {
    let read = (0..looks(checked)).flat_map(|look| checked.read_at(look));
    let own = read.filter(|it| std::ptr::eq(it.0, reading)).map(|it| reading.datum(it.1).real());
    let (low, high) = own.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
    low..=high
}

fn looks(checked: &Checked) -> usize {
    checked.timeline.iter().flatten().filter(|moment| **moment == Moment::Look).count()
}

fn gaussians(
    layout: &Layout,
    reading: &Reading,
    state: &[u64],
    budget: &Budget,
) -> Result<Option<Vec<Gaussian>>> {
    let state = layout.state(state);
    Evaluator::new(&layout.model.scope, &state, budget)
        .with_locals(vec![Datum::Int(0)])
        .gaussians(&reading.chance)
}

/// What a look has read, beside the likeliest value of each of those readings in this state.
pub fn contrast(layout: &Layout, look: usize, state: &[u64], budget: &Budget) -> Result<Contrast> {
    let (model, mut read, mut expected) = (&*layout.model, Vec::new(), Vec::new());
    for (reading, value) in model.read_at(look) {
        read.push(reading.show(&reading.datum(value), &model.scope));
        expected.extend(
            likeliest_value(layout, reading, state, budget)?.map(|it| reading.show(&it, &model.scope)),
        );
    }
    read.extend(model.looks.get(look).filter(|_| read.is_empty()).map(|it| excerpt(it.site.text())));
    let joined = |words: Vec<String>| (!words.is_empty()).then(|| words.join(" "));
    let mut contrast = Contrast::default();
    (contrast.read, contrast.expected) = (joined(read), joined(expected));
    contrast.line = model.evidence.log().and_then(|log| log.line(look));
    Ok(contrast)
}

fn likeliest_value(
    layout: &Layout,
    reading: &Reading,
    state: &[u64],
    budget: &Budget,
) -> Result<Option<Datum>> {
    let means = gaussians(layout, reading, state, budget)?.into_iter().flatten().filter_map(Gaussian::mean);
    let mut values = Vec::from_iter(means.map(|mean| match reading.is_real() {
        // Sums of decimals leave noise in their last digits.
        true => format!("{mean:.9e}").parse().unwrap_or(mean).to_bits() as i64,
        false => mean.round() as i64,
    }));
    if values.is_empty() && !reading.is_real() && reading.variable.last_code() < MOST_TRIED {
        values.extend((0..=reading.variable.last_code()).map(|code| reading.variable.value(code).int()));
    }
    let (interpreter, state) = (Interpreter { checked: &layout.model, budget }, layout.state(state));
    let mut best = (NEVER, None);
    for value in values {
        match interpreter.ln_likelihood(reading, value, &state) {
            Ok(ln) if ln > best.0 => best = (ln, Some(reading.datum(value))),
            Err(limit) if limit.is_limit() => return Err(limit),
            _ => {}
        }
    }
    Ok(best.1)
}

/// Each reading over all looks, for a chart.
pub fn series(checked: &Checked) -> Vec<Series> {
    let looks = looks(checked);
    let series = checked.readings.iter().enumerate().map(|(index, reading)| {
        let variable = &reading.variable;
        let is_number = matches!(variable.ty.scalar, Scalar::Int | Scalar::Real);
        let symbols = if is_number {
            Vec::new()
        } else {
            (0..=variable.last_code()).map(|code| variable.value(code)).collect()
        };
        let number = |value: i64| match variable.ty.scalar {
            Scalar::Real => Some(reading.datum(value).real()),
            Scalar::Int => Some(value as f64),
            _ => symbols.iter().position(|symbol| symbol.int() == value).map(|code| code as f64),
        };
        let values = (0..looks).map(|look| number(checked.evidence.value(look, index)?));
        let words = symbols.iter().map(|symbol| checked.scope.show(&variable.ty.scalar, symbol));
        Series::new(&variable.name, values.collect(), words.collect())
    });
    series.collect()
}
