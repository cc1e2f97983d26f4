//! Probabilities and likeliest runs as text for reading: stretches of time, and suspects.

use std::fmt::Write;

use foldhash::HashMap;
use serde_json::Value;

use crate::answer::chances::{Forecast, History, Posterior, Suspect};
use crate::answer::explanation::percent;
use crate::answer::names::Names;
use crate::base::text::{counted, printable};

/// So few looks get a line each, with so many of their states.
const FEW_LOOKS: usize = 30;
const MOST_STATES: usize = 4;
const MOST_SUSPECTS: usize = 10;

impl Posterior {
    /// The text that a [lean](crate::Options::lean) answer leaves out.
    pub fn text(&self) -> String {
        let mut text = String::new();
        write_probabilities(self, self, false, &mut text);
        text
    }
}

pub(super) fn write_probabilities(
    posterior: &Posterior,
    names: &dyn Names,
    is_pretty: bool,
    out: &mut String,
) {
    let _ = writeln!(out, "log likelihood {}", logarithm(posterior.log_likelihood));
    if posterior.looks() <= FEW_LOOKS {
        (0..posterior.looks()).for_each(|look| write_look(posterior, look, names, out));
    } else {
        let (states, chances): (Vec<_>, Vec<_>) =
            (0..posterior.looks()).map(|look| posterior.likeliest_at(look)).unzip();
        let tell = |looks: &[usize], out: &mut String| {
            let mean = percent(looks.iter().map(|&look| chances[look]).sum::<f64>() / looks.len() as f64);
            out.extend([
                &"      "[mean.len().min(6)..],
                &mean,
                "  ",
                &printable(posterior.names.get(states[looks[0]])),
            ]);
        };
        write_stretches(&states, names, tell, out);
    }
    let mut suspects = posterior.outstanding().take(MOST_SUSPECTS).peekable();
    if suspects.peek().is_some() {
        let heading = match is_pretty {
            true => "the looks that fit worst; `surprise` measures the misfit, and a typical look has",
            false => "suspects, where the usual surprise is",
        };
        let _ = writeln!(out, "{heading} {:.1}:", posterior.usual_surprise + 0.0);
    }
    suspects.for_each(|suspect| _ = writeln!(out, "  {}", printable(&accusation(suspect, names))));
    if let more @ 1.. = posterior.outstanding().skip(MOST_SUSPECTS).count()
        && is_pretty
    {
        let is_cut = more + MOST_SUSPECTS == posterior.suspects.len();
        let _ = writeln!(
            out,
            "  and {}{more} more; --format csv has every look's surprise",
            if is_cut { "at least " } else { "" }
        );
    }
    for own in posterior.forecast.chunk_by(|a, b| a.sequence == b.sequence) {
        let _ = writeln!(
            out,
            "forecast{}:",
            own[0].sequence.as_ref().map(|it| format!(" of {}", printable(it))).unwrap_or_default()
        );
        own.iter().for_each(|it| _ = writeln!(out, "  {}", printable(&forecast_in_words(it))));
    }
}

/// Such as `in 3 moves: pump=off 80.0%, pump=running 20.0%; watts=84 (-58.1 to 427)`.
pub(super) fn forecast_in_words(
    Forecast { ahead, states, probabilities, expected, band, .. }: &Forecast,
) -> String {
    let mut text = format!(
        "in {}: {}",
        counted(ahead, "move"),
        likeliest_states(states.iter().map(String::as_str).zip(probabilities.iter().copied()))
    );
    let short = |value: &Value| match value.as_f64().and_then(|it| format!("{it:.3e}").parse::<f64>().ok()) {
        Some(number) => number.to_string(),
        None if value.is_null() => "unknown".into(),
        None => value.to_string().replace('"', ""),
    };
    for (at, (name, value)) in expected.iter().enumerate() {
        let _ = write!(text, "{} {name}={}", if at == 0 { ";" } else { "," }, short(value));
        band.get(name).inspect(|it| _ = write!(text, " ({} to {})", short(&it[0]), short(&it[1])));
    }
    text
}

pub(super) fn accusation(suspect: &Suspect, names: &dyn Names) -> String {
    let Suspect { look, surprise, is_lower_bound, state, probability, contrast } = suspect;
    let mut text = look_name(*look, names);
    contrast.line.iter().for_each(|line| _ = write!(text, ", line {line}"));
    text.push_str(if *is_lower_bound { ": surprise at least " } else { ": surprise " });
    let _ =
        if surprise.abs() < 1e9 { write!(text, "{surprise:.1}; ") } else { write!(text, "{surprise:.1e}; ") };
    contrast.read.iter().for_each(|read| _ = write!(text, "read {read}; "));
    let expected = contrast.expected.as_ref().map(|it| format!("{it} from ")).unwrap_or_default();
    format!("{text}expected {expected}{state} ({})", percent(*probability))
}

pub(super) fn write_history(history: &History, names: &dyn Names, out: &mut String) {
    let _ = writeln!(out, "log probability {}", logarithm(history.log_probability));
    let tell = |looks: &[usize], out: &mut String| {
        out.push_str(&printable(history.names.get(history.states[looks[0]])))
    };
    write_stretches(&history.states, names, tell, out);
}

pub(super) fn logarithm(ln: f64) -> String {
    if ln.abs() < 1e12 { format!("{:.4}", (ln * 1e4).round() / 1e4 + 0.0) } else { format!("{ln:.4e}") }
}

fn look_name(look: usize, names: &dyn Names) -> String {
    names.step_name(look)
        + &names.sequence(look).map(|name| format!(" of {name}")).unwrap_or_default()
        + &names.time(look).map(|time| format!(" at {time}")).unwrap_or_default()
}

fn write_look(posterior: &Posterior, look: usize, names: &dyn Names, out: &mut String) {
    let _ = writeln!(
        out,
        "{}",
        printable(&format!("{}: {}", look_name(look, names), likeliest_states(posterior.at(look))))
    );
}

pub(super) fn likeliest_states<'s>(states: impl Iterator<Item = (&'s str, f64)>) -> String {
    let mut states = Vec::from_iter(states);
    // States that only rounding tells apart keep their order.
    states.sort_by_key(|state| std::cmp::Reverse((state.1 * 1e9).round() as u64));
    let shown = states.iter().take(MOST_STATES).enumerate().filter(|(rank, it)| *rank == 0 || it.1 >= 0.0005);
    let mut parts =
        Vec::from_iter(shown.map(|(_, (state, probability))| format!("{state} {}", percent(*probability))));
    let rest = 1.0 - states.iter().take(parts.len()).map(|it| it.1).sum::<f64>();
    parts.extend((rest >= 0.0005).then(|| format!("others {}", percent(rest))));
    parts.join(", ")
}

/// The looks of each sequence.
pub(super) fn sequences(names: &dyn Names, looks: usize) -> Vec<Vec<usize>> {
    if names.sequence(0).is_none() {
        return vec![(0..looks).collect()];
    }
    let (mut all, mut places) = (Vec::<Vec<usize>>::new(), HashMap::default());
    for look in 0..looks {
        let place = *places.entry(names.sequence(look)).or_insert(all.len());
        all.resize(all.len().max(place + 1), Vec::new());
        all[place].push(look);
    }
    all
}

/// For each sequence, a line for each stretch of its looks in one state.
fn write_stretches(
    states: &[u32],
    names: &dyn Names,
    tell: impl Fn(&[usize], &mut String),
    out: &mut String,
) {
    for looks in sequences(names, states.len()) {
        looks
            .first()
            .and_then(|&it| names.sequence(it))
            .inspect(|name| _ = writeln!(out, "sequence {}", printable(name)));
        write_sequence(looks.chunk_by(|&a, &b| states[a] == states[b]), names, &tell, out);
    }
}

fn write_sequence<'l>(
    stretches: impl Iterator<Item = &'l [usize]>,
    names: &dyn Names,
    tell: impl Fn(&[usize], &mut String),
    out: &mut String,
) {
    let (mut numbers, mut times, mut rows) = (String::new(), String::new(), Vec::new());
    for looks in stretches {
        let (first, last, starts) = (looks[0], looks[looks.len() - 1], (numbers.len(), times.len()));
        if first == last {
            numbers.push_str(&names.step_name(first));
        } else {
            numbers.extend([
                "looks ",
                itoa::Buffer::new().format(first + 1),
                "-",
                itoa::Buffer::new().format(last + 1),
            ]);
        }
        match (names.time(first), names.time(last)) {
            (Some(from), Some(to)) if first < last => {
                times.extend([&printable(from), " to ", &printable(to), "  "])
            }
            (from, _) => from.into_iter().for_each(|from| times.extend([&printable(from), "  "])),
        }
        rows.push((starts.0..numbers.len(), starts.1..times.len(), looks));
    }
    let widths = rows.iter().fold((0, 0), |(a, b), it| (it.0.len().max(a), it.1.len().min(80).max(b)));
    let pad = |text: &str, width: usize, out: &mut String| {
        out.push_str(text);
        out.extend(std::iter::repeat_n(' ', width.saturating_sub(text.chars().count())));
    };
    for (number, time, looks) in rows {
        pad(&numbers[number], widths.0 + 2, out);
        pad(&times[time], widths.1, out);
        tell(looks, out);
        out.push('\n');
    }
}
