//! A forecast as figures: the last readings, the expected ones with their band, and the states to come.

use crate::answer::chances::Forecast;
use crate::answer::logbook::{Logbook, Series};
use crate::answer::names::Names;
use crate::base::text::{counted, shortened};
use crate::plugin::Figure;

const MOST_SEQUENCES: usize = 6;
const MOST_STATES: usize = 12;
/// A longer forecast is drawn at every so many moves.
const MOST_COLUMNS: usize = 300;
const WIDTH: f64 = 60.0;
const HEIGHT: f64 = 16.0;
const LETTER: f64 = 1.5;
const INK: u32 = 0x1f2328;
const LINE: u32 = 0x1a56c4;
const BAND: u32 = 0xc5d8f7;
const RULE: u32 = 0x8c959f;

pub(crate) fn figures(forecast: &[Forecast], logbook: &Logbook, names: &dyn Names) -> Vec<Figure> {
    let (mut figures, all) = (Vec::new(), Vec::from_iter(forecast.chunk_by(|a, b| a.sequence == b.sequence)));
    for own in all.iter().take(MOST_SEQUENCES) {
        let of = own[0].sequence.as_ref().map(|it| format!(" of {}", shortened(it))).unwrap_or_default();
        let looks = Vec::from_iter(
            (0..names.steps()).filter(|&look| names.sequence(look) == own[0].sequence.as_deref()),
        );
        let drawn = Vec::from_iter(own.iter().rev().step_by(own.len().div_ceil(MOST_COLUMNS)).rev());
        figures.extend(logbook.series.iter().filter_map(|series| reading((series, &looks), &drawn, &of)));
        figures.push(states(&drawn, &of));
    }
    figures.extend(
        (all.len() > MOST_SEQUENCES).then(|| {
            Figure::note(format!("These are the first {MOST_SEQUENCES} of {} sequences.", all.len()))
        }),
    );
    figures
}

fn frame(title: String, height: f64, moves: u64, start: f64) -> Figure {
    let mut figure = Figure::new(title, WIDTH as usize, height.ceil() as usize);
    figure.scale(8.0).margins([1.0, 7.0, 3.0, 12.0]);
    figure.text((start, height + 1.5), LETTER, INK, "now").text(
        (WIDTH, height + 1.5),
        LETTER,
        INK,
        &format!("+{}", counted(moves, "move")),
    );
    figure
}

/// `None` unless it is a number. The last looks are drawn one move apart.
fn reading((series, looks): (&Series, &[usize]), forecast: &[&Forecast], of: &str) -> Option<Figure> {
    let point = |it: &&Forecast| {
        let (band, mean) = (it.band.get(&series.name)?, it.expected[&series.name].as_f64()?);
        Some((it.ahead as f64, [band[0].as_f64()?, mean, band[1].as_f64()?]))
    };
    let (points, moves) = (forecast.iter().map(point).collect::<Option<Vec<_>>>()?, forecast.last()?.ahead);
    let recent = looks.iter().rev().take((2 * moves as usize).clamp(20, MOST_COLUMNS)).zip(0..);
    let past = Vec::from_iter(
        recent.clone().filter_map(|(&look, back)| Some((-f64::from(back), series.values[look]?))),
    );
    let values = points.iter().flat_map(|it| it.1).chain(past.iter().map(|it| it.1));
    let (least, most, back) =
        (values.clone().fold(f64::MAX, f64::min), values.fold(f64::MIN, f64::max), recent.count() as f64);
    let x = |moves_on: f64| WIDTH * (back + moves_on) / (back + moves as f64);
    let y = |value: f64| if most > least { HEIGHT * (most - value) / (most - least) } else { HEIGHT / 2.0 };
    let mut figure =
        frame(format!("{}{of}: the mean, and a band of 90%", series.name), HEIGHT, moves, x(0.0));
    let mut left = x(0.0);
    for &(ahead, [low, _, high]) in &points {
        figure.rectangle((left, y(high)), (x(ahead) - left + 0.05, y(low) - y(high)), BAND);
        left = x(ahead);
    }
    figure.dashes([(x(0.0), 0.0), (x(0.0), HEIGHT)], RULE);
    figure.line(
        [(x(0.0), y(points[0].1[1]))].into_iter().chain(points.iter().map(|it| (x(it.0), y(it.1[1])))),
        2.0,
        LINE,
    );
    past.iter().for_each(|&(at, value)| _ = figure.disc((x(at), y(value)), 0.25, INK));
    for end in [least, most] {
        figure.text(
            (-5.0, y(end)),
            LETTER,
            INK,
            &format!("{end:.3e}").parse::<f64>().unwrap_or(end).to_string(),
        );
    }
    Some(figure)
}

/// A strip for each of the likeliest states, filled as high as its probability.
fn states(forecast: &[&Forecast], of: &str) -> Figure {
    const STRIP: f64 = 3.0;
    let mut peaks = std::collections::BTreeMap::<&str, f64>::new();
    for (state, &probability) in forecast.iter().flat_map(|it| it.states.iter().zip(&it.probabilities)) {
        peaks.entry(state).and_modify(|peak| *peak = peak.max(probability)).or_insert(probability);
    }
    let mut shown = Vec::from_iter(peaks);
    shown.sort_by(|a, b| b.1.total_cmp(&a.1));
    shown.truncate(MOST_STATES);
    let (moves, width) = (forecast.last().map_or(0, |it| it.ahead), WIDTH / forecast.len() as f64);
    let mut figure = frame(format!("The states{of}, from 0 to 100%"), STRIP * shown.len() as f64, moves, 0.0);
    for (row, (state, _)) in (1..).zip(shown) {
        let floor = STRIP * f64::from(row);
        for (column, it) in (0..).zip(forecast) {
            let height = it.states.iter().position(|it| it == state).map_or(0.0, |at| it.probabilities[at])
                * (STRIP - 0.4);
            figure.rectangle((width * f64::from(column), floor - height), (width + 0.05, height), BAND);
        }
        figure.line([(0.0, floor), (WIDTH, floor)], 1.0, RULE).text(
            (WIDTH / 2.0, floor - STRIP / 2.0),
            LETTER,
            INK,
            &shortened(state),
        );
    }
    figure
}
