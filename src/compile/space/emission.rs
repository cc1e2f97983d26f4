//! Emission probabilities: how well each state fits a reading. What the evaluator has said of a state is kept for
//! the other looks.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::ops::RangeInclusive;

use super::layout::Layout;
use crate::answer::{Contrast, Series};
use crate::base::chance::NEVER;
use crate::base::{Budget, Result};
use crate::compile::system::checked::Checked;
use crate::compile::system::evidence::Reading;
use crate::compile::system::interpreter::Interpreter;
use crate::compile::system::totals::{check_area, check_bells, check_reading, check_total};
use crate::lang::{Datum, Gaussian, Scalar, excerpt};
use crate::space::Met;

/// The most values of a reading among which the likeliest is looked for.
const MOST_TRIED: u64 = 1 << 12;
/// So many chances are computed only to be summed. Beyond that, each state gets as many as this.
const MOST_SUMMED: u64 = 1 << 18;
const ALWAYS_SUMMED: u64 = 16;
/// In so many states, the total is checked of a chance that differs from row to row.
pub const MOST_MEASURED: usize = 64;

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
                let (interpreter, state) =
                    (&Interpreter::new(&layout.model, budget), &layout.state(states.state(number)));
                let gaussians = interpreter.gaussians(reading, state)?;
                if reading.is_real() {
                    check_bells(interpreter, reading, state, gaussians.as_deref().unwrap_or_default())?;
                } else {
                    let most = MOST_SUMMED.saturating_sub(self.summed).max(ALWAYS_SUMMED);
                    self.summed +=
                        check_total(interpreter, (reading, value), state, gaussians.as_deref(), most)?;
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

    /// The same for a reading whose chance depends on other columns of its row, so that nothing can be kept.
    pub fn weigh_in_row(
        &mut self,
        (layout, reading, value): (&Layout, &Reading, i64),
        look: usize,
        states: Met,
        out: &mut [f64],
        budget: &Budget,
    ) -> Result<()> {
        let givens = &layout.model.row(&layout.model.evidence, look);
        let interpreter = &Interpreter { givens, ..Interpreter::new(&layout.model, budget) };
        for (&number, ln) in states.numbers().iter().zip(out).filter(|it| *it.1 > NEVER) {
            let state = &layout.state(states.state(number));
            if self.measured.len() < MOST_MEASURED && self.measured.insert(number) {
                check_reading(interpreter, (reading, value), state)?;
            }
            *ln += interpreter.ln_likelihood(reading, value, state)?;
        }
        Ok(())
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
        let interpreter = Interpreter::new(&layout.model, budget);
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
                        let span = self.span.get_or_insert_with(|| layout.model.span_of(reading));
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

/// The likeliest value of a reading in words, by its name, a state and the other columns that its chance uses.
pub type Expectations<'m> = foldhash::HashMap<(&'m str, Vec<Datum>), Option<String>>;

/// What a look has read, beside the likeliest value of each of those readings in this state.
pub fn contrast<'m>(
    model: &'m Checked,
    (look, state): (usize, &[Datum]),
    known: &mut Expectations<'m>,
    budget: &Budget,
) -> Result<Contrast> {
    let (givens, mut read, mut expected) = (&model.row(&model.evidence, look), Vec::new(), Vec::new());
    let interpreter = &Interpreter { givens, ..Interpreter::new(model, budget) };
    for (reading, value) in model.read_at(look) {
        read.push(reading.show(&reading.datum(value), &model.scope));
        let causes = state.iter().chain(reading.needs.iter().map(|&it| &givens[it])).cloned().collect();
        expected.extend(match known.entry((&reading.variable.name, causes)) {
            Entry::Occupied(words) => words.get().clone(),
            Entry::Vacant(place) => {
                let value = likeliest_value(interpreter, reading, state)?;
                place.insert(value.map(|it| reading.show(&it, &model.scope))).clone()
            }
        });
    }
    read.extend(model.looks.get(look).filter(|_| read.is_empty()).map(|it| excerpt(it.site.text())));
    let joined = |words: Vec<String>| (!words.is_empty()).then(|| words.join(" "));
    let mut contrast = Contrast::default();
    (contrast.read, contrast.expected) = (joined(read), joined(expected));
    contrast.line = model.evidence.log().and_then(|log| log.line(look));
    Ok(contrast)
}

fn likeliest_value(interpreter: &Interpreter, reading: &Reading, state: &[Datum]) -> Result<Option<Datum>> {
    let means = interpreter.gaussians(reading, state)?.into_iter().flatten().filter_map(Gaussian::mean);
    let bits = |mean: f64| match reading.is_real() {
        // A fitted mean has more digits than anybody reads.
        true => format!("{mean:.6e}").parse().unwrap_or(mean).to_bits() as i64,
        false => mean.round() as i64,
    };
    let mut values = Vec::from_iter(means.map(bits));
    if values.is_empty() && !reading.is_real() && reading.variable.last_code() < MOST_TRIED {
        values.extend((0..=reading.variable.last_code()).map(|code| reading.variable.value(code).int()));
    } else if values.is_empty() {
        values.extend(interpreter.landmarks(reading, state)?.into_iter().map(|[centre, _]| bits(centre)));
    }

    let mut best = (NEVER, None);
    for value in values {
        match interpreter.ln_likelihood(reading, value, state) {
            Ok(ln) if ln > best.0 => best = (ln, Some(reading.datum(value))),
            Err(limit) if limit.is_limit() => return Err(limit),
            _ => {}
        }
    }
    Ok(best.1)
}

/// Each reading over all looks, for a chart.
pub fn series(checked: &Checked) -> Vec<Series> {
    let looks = checked.looks();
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
