//! The states and the readings that are to come. The inputs are taken to stay as the last look has them.

use std::collections::hash_map::Entry::Vacant;

use foldhash::HashMap;
use serde_json::{Map, Value, json};

use super::spread::{Spread, spreads};
use super::tabulated::Tabulated;
use super::weigher::Weigher;
use crate::answer::chances::Forecast;
use crate::base::{Budget, Error, Result};
use crate::compile::system::evidence::{Evidence, Reading};
use crate::hmm::dense::{Belief, Chances, Entry, Sight, Stage, Weights};
use crate::lang::{Datum, Scalar, Scope};

/// The probability beyond each end of a band.
const TAIL: f64 = 0.05;
/// States with less probability in all may have readings that are not known.
const NEGLIGIBLE: f64 = 1e-9;

#[derive(Default)]
pub(super) struct Forecaster {
    inputs: Vec<Datum>,
    /// Under those inputs, by state and then by reading.
    spreads: HashMap<usize, Vec<Option<Spread>>>,
}

impl Forecaster {
    /// For each of so many moves after a look. It ends early where no run goes on.
    pub fn ahead(
        &mut self,
        model: &Tabulated,
        (evidence, look): (&Evidence, usize),
        (mut belief, moves): (Belief, u64),
        budget: &Budget,
    ) -> Result<Vec<Forecast>> {
        let (checked, mut weights) = (&*model.checked, Weights::default());
        let inputs = checked.readings.iter().take_while(|it| it.is_input).count();
        let is_used = |place: &usize| {
            checked.steering[1].contains(place) || checked.readings.iter().any(|it| it.needs.contains(place))
        };
        if let Some(place) = (0..inputs).filter(is_used).find(|&it| evidence.value(look, it).is_none()) {
            return Err(Error::new(format_args!(
                "a forecast goes on with the last row's `{}`, but it has none",
                checked.readings[place].variable.name
            )));
        }
        let row = checked.row(evidence, look);
        if row[..inputs] != self.inputs {
            *self = Self { inputs: row[..inputs].into(), ..Self::default() };
        }
        Weigher::new(model, evidence, (&[], 1)).weigh(
            &[Stage { look: look as u32, entry: Entry::Move, sight: Sight::Nothing }],
            &mut weights,
            budget,
        )?;
        let (mut forecasts, nothing) = (Vec::new(), vec![0.0; model.states.len()]);
        let sequence = evidence.log().and_then(|log| log.sequences().get(log.sequence(look)));
        for ahead in 1..=moves {
            belief.advance(&model.table, (&weights, 0), 1, budget)?;
            if belief.observe(&nothing).is_none() {
                break;
            }
            let (states, probabilities): (Vec<_>, Vec<_>) =
                belief.states().map(|(state, it)| (model.names[state].clone(), it)).unzip();
            budget.reserve(forecasts.len() * 64 * (states.len() + 4 * checked.readings.len()))?;
            let (expected, band, chances) = Default::default();
            let mut forecast = Forecast {
                sequence: sequence.cloned(),
                ahead,
                states,
                probabilities,
                expected,
                band,
                chances,
            };
            let likely =
                Vec::from_iter(belief.states().filter(|it| it.1 > NEGLIGIBLE / nothing.len() as f64));
            for &(state, _) in &likely {
                if let Vacant(unknown) = self.spreads.entry(state) {
                    unknown.insert(spreads(checked, &model.states[state], &row, budget)?);
                }
            }
            for (place, reading) in checked.readings.iter().enumerate().skip(inputs) {
                budget.tick(3000 * likely.len())?;
                let mixture = likely
                    .iter()
                    .map(|&(state, weight)| Some((self.spreads[&state][place].as_ref()?, weight)))
                    .collect::<Option<Vec<_>>>();
                forecast.expected.insert(reading.variable.name.clone(), Value::Null);
                mixture.inspect(|it| describe(it, (reading, &checked.scope), &mut forecast));
            }
            forecasts.push(forecast);
        }
        Ok(forecasts)
    }
}

/// Sums and quadrature leave noise in the digits after these.
fn rounded(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().unwrap_or(number)
}

fn describe(mixture: &[(&Spread, f64)], (reading, scope): (&Reading, &Scope), out: &mut Forecast) {
    let (name, scalar) = (|| reading.variable.name.clone(), &reading.variable.ty.scalar);
    let mixed = |part: &dyn Fn(&Spread) -> f64| {
        mixture.iter().map(|(spread, weight)| weight * part(spread)).sum::<f64>()
    };
    if matches!(scalar, Scalar::Real | Scalar::Int) {
        let quantile = |share: f64| {
            // Bisecting the bits of a size finds it to the last digit, whatever its scale.
            let is_reached = |value: f64| mixed(&|it| it.up_to(value)) >= share;
            let is_negative = is_reached(-f64::MIN_POSITIVE);
            let sized = |bits: u64| if is_negative { -f64::from_bits(bits) } else { f64::from_bits(bits) };
            let (mut low, mut high) = (0, f64::MAX.to_bits());
            while low < high {
                let middle = low.midpoint(high);
                if is_reached(sized(middle)) == is_negative { low = middle + 1 } else { high = middle }
            }
            let high = sized(high);
            if reading.is_real() { json!(rounded(high, 10)) } else { json!(high.round() as i64) }
        };
        out.expected.insert(name(), rounded(mixed(&|it| it.mean), 10).into());
        out.band.insert(name(), json!([quantile(TAIL), quantile(1.0 - TAIL)]));
        return;
    }
    let values = (0..=reading.variable.last_code()).map(|code| reading.variable.value(code));
    let chances = Vec::from_iter(
        values.map(|it| (mixed(&|spread| spread.up_to(it.real()) - spread.up_to(it.real() - 0.5)), it)),
    );
    let likeliest = chances.iter().rev().max_by(|a, b| a.0.total_cmp(&b.0));
    out.expected.insert(name(), likeliest.map(|it| scope.json_of(scalar, &it.1)).into());
    out.chances.insert(
        name(),
        Map::from_iter(chances.iter().map(|it| (scope.show(scalar, &it.1), rounded(it.0, 12).into()))).into(),
    );
}
