//! The section that charts a log over time: its states' probabilities, the likeliest run and the readings.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use serde_json::{Value, json};

use super::markup;
use super::page::{Section, ZOOM_CONTROLS, ZOOM_SCRIPT};
use super::time_axis::TimeAxis;
use crate::answer::chances::{History, Posterior};
use crate::answer::logbook::{Logbook, Series};
use crate::answer::names::Names;
use crate::base::text::{counted, shortened};

/// Beyond these, neighbouring states share a band, and neighbouring looks a column.
const MOST_BANDS: usize = 200;
const MOST_BYTES: usize = 5_000_000;
const MOST_SERIES: usize = 12;
/// Among more states than this, one that is never as likely as this gets no band.
const FEW_STATES: usize = 12;
const NOTICEABLE: f64 = 0.005;

/// What is known of a log. A limit may have left out its probabilities or its run, but not both.
pub(crate) struct Chart<'a> {
    pub posterior: Option<&'a Posterior>,
    pub run: Option<&'a History>,
    pub logbook: &'a Logbook,
    /// The worst suspects, each as its look and the words that accuse it.
    pub suspects: &'a [(usize, String)],
    pub names: &'a dyn Names,
}

impl Chart<'_> {
    /// With the looks in this order, which has one sequence after another.
    pub fn in_order(&self, order: &[usize]) -> Section {
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &look)| places[look] = place);
        let posterior = self
            .posterior
            .map(|it| Posterior { marginals: it.marginals.in_order(order).into(), ..it.clone() });
        let run = self
            .run
            .map(|it| History { states: order.iter().map(|&look| it.states[look]).collect(), ..it.clone() });
        let series = |it: &Series| Series {
            values: order.iter().map(|&look| it.values[look]).collect(),
            ..it.clone()
        };
        let label = |&look: &usize| {
            let when = self.names.time(look).map_or_else(|| self.names.step_name(look), String::from);
            format!("{}: {when}", self.names.sequence(look).unwrap_or_default())
        };
        let logbook =
            Logbook { series: self.logbook.series.iter().map(series).collect(), ..Logbook::default() };
        let suspects =
            Vec::from_iter(self.suspects.iter().map(|(look, words)| (places[*look], words.clone())));
        let chart = Chart {
            posterior: posterior.as_ref(),
            run: run.as_ref(),
            logbook: &logbook,
            suspects: &suspects,
            names: self.names,
        };
        chart.labelled(&|place| Some(label(&order[place]).into()))
    }

    pub fn section(&self) -> Section {
        self.labelled(&|look| self.names.time(look).map(Cow::Borrowed))
    }

    fn labelled<'t>(&self, time: &dyn Fn(usize) -> Option<Cow<'t, str>>) -> Section {
        let (run, mut notes) = (Vec::from_iter(self.run.iter().flat_map(|run| run.states())), Vec::new());
        let states = self.charted_states(&run, &mut notes);
        let per_band = states.len().div_ceil(MOST_BANDS).max(1);
        let bands = Vec::from_iter(states.chunks(per_band).map(|band| match band {
            [first, .., last] => format!("{} to {}", shortened(first), shortened(last)),
            _ => shortened(band[0]).into(),
        }));
        let band_of =
            HashMap::<_, _>::from_iter(states.iter().enumerate().map(|(at, &name)| (name, at / per_band)));
        notes.extend(
            (per_band > 1).then(|| format!("Each band stands for {per_band} of {} states.", states.len())),
        );

        let (looks, all_series) = (self.names.steps(), &self.logbook.series);
        let series = &all_series[..all_series.len().min(MOST_SERIES)];
        if series.len() < all_series.len() {
            notes.push(format!("The chart has the first {} of {} readings.", series.len(), all_series.len()));
        }
        let column_bytes = 8 + 3 * bands.len() + 7 * series.len() + time(0).map_or(0, |it| it.len());
        let per_column = looks.div_ceil(MOST_BYTES / column_bytes).max(1);
        if per_column > 1 {
            notes.push(format!(
                "Each column stands for up to {per_column} of the {looks} looks, with their mean probabilities and their least and greatest readings. `engine solve --format csv` has every look."
            ));
        }
        let axis = TimeAxis::new(self.logbook, looks, &mut notes);
        let columns = axis.columns(per_column);

        let marked = self.posterior.map(Posterior::alarming_looks).unwrap_or_default();
        notes.extend(match (self.suspects.len(), marked.len()) {
            (_, 0) => None,
            (listed, all) if listed < all => {
                Some(format!("The worst {listed} of {all} suspects, all of which are marked:"))
            }
            (_, all) => Some(format!("{}:", counted(all, "suspect"))),
        });
        let mut data = axis.data(&columns);
        let firsts = || columns.iter().map(|looks| looks.start);
        data["times"] =
            firsts().filter_map(|look| time(look).map(|it| shortened(&it).into_owned())).collect();
        data["thousandths"] = json!(self.thousandths(&columns, &band_of, bands.len()));
        data["run"] = firsts().filter_map(|look| Some(band_of[run.get(look)?])).collect();
        data["readings"] = series.iter().map(|series| reading(series, &columns, per_column > 1)).collect();
        (data["bands"], data["marked"], data["suspects"]) =
            (json!(bands), json!(marked), json!(self.suspects));
        let html = format!(
            include_str!("assets/chart.html"),
            zoom = ZOOM_CONTROLS,
            notes = markup::notes(&notes),
            data = markup::data(data),
        );
        Section { html, scripts: &[ZOOM_SCRIPT, include_str!("assets/chart.js")] }
    }

    /// The states that get a band, in the order in which answers list them.
    fn charted_states(&self, run: &[&str], notes: &mut Vec<String>) -> Vec<&str> {
        let lists = self.posterior.map(|it| &it.names).into_iter().chain(self.run.map(|it| &it.names));
        let (mut all, mut is_noticed) = (Vec::new(), HashMap::new());
        for name in lists.flat_map(|names| &names.0) {
            all.extend(is_noticed.insert(&**name, false).is_none().then_some(&**name));
        }
        if all.len() <= FEW_STATES {
            return all;
        }
        let chances = self.posterior.iter().flat_map(|it| (0..it.looks()).flat_map(|look| it.at(look)));
        let likely = chances.filter(|it| it.1 >= NOTICEABLE).map(|it| it.0);
        likely.chain(run.iter().copied()).for_each(|name| _ = is_noticed.insert(name, true));
        let noticed = Vec::from_iter(all.iter().copied().filter(|name| is_noticed[name]));
        // Where the probability is spread thinly over many states, only bands of them show it.
        let held =
            |it: &Posterior, look| it.at(look).filter(|it| is_noticed[it.0]).map(|it| it.1).sum::<f64>();
        let is_spread = self.posterior.is_some_and(|it| (0..it.looks()).any(|look| held(it, look) < 0.9));
        if is_spread || noticed.len() == all.len() {
            return all;
        }
        notes.push(format!(
            "The chart has the {} of {} states that are ever 0.5% likely.",
            noticed.len(),
            all.len()
        ));
        noticed
    }

    /// For each column and band, its mean probability.
    fn thousandths(
        &self,
        columns: &[Range<usize>],
        band_of: &HashMap<&str, usize>,
        bands: usize,
    ) -> Vec<u16> {
        let Some(posterior) = self.posterior else { return Vec::new() };
        let column = |looks: &Range<usize>| {
            let mut sums = vec![0.0; bands];
            for (state, probability) in looks.clone().flat_map(|look| posterior.at(look)) {
                band_of.get(state).inspect(|&&band| sums[band] += probability / looks.len() as f64);
            }
            sums.into_iter().map(|sum: f64| (1000.0 * sum).round() as u16)
        };
        columns.iter().flat_map(column).collect()
    }
}

/// The least value in each column and, if columns have several looks, the greatest.
fn reading(series: &Series, columns: &[Range<usize>], has_ranges: bool) -> Value {
    let ends = |pick: fn(f64, f64) -> f64| {
        let end =
            |looks: &Range<usize>| looks.clone().filter_map(|look| *series.values.get(look)?).reduce(pick);
        // A whole number is shorter without its point.
        let short =
            |value: f64| if value == (value as i64) as f64 { json!(value as i64) } else { json!(value) };
        Vec::from_iter(columns.iter().map(|looks| end(looks).map(short)))
    };
    let highs = if has_ranges { ends(f64::max) } else { Vec::new() };
    json!({ "name": shortened(&series.name), "words": series.words, "lows": ends(f64::min), "highs": highs })
}
