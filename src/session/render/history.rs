//! Probabilities and likeliest runs as text for reading: stretches of time, and suspects.

use std::fmt::Write;
use std::ops::Range;

use crate::answer::chances::{History, Posterior, Suspect};
use crate::answer::explanation::percent;
use crate::answer::names::Names;
use crate::base::text::printable;

/// So few looks get a line each, with so many of their states.
const FEW_LOOKS: usize = 30;
const MOST_STATES: usize = 4;
const MOST_SUSPECTS: usize = 10;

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
        let likeliest = Vec::from_iter((0..posterior.looks()).map(|look| posterior.likeliest_at(look)));
        let told = |looks: Range<usize>| {
            let mean = likeliest[looks.clone()].iter().map(|it| it.1).sum::<f64>() / looks.len() as f64;
            format!("{:>6}  {}", percent(mean), posterior.names.get(likeliest[looks.start].0))
        };
        write_stretches(&Vec::from_iter(likeliest.iter().map(|it| it.0)), names, told, out);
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
    write_stretches(
        &history.states,
        names,
        |looks| history.names.get(history.states[looks.start]).into(),
        out,
    );
}

fn logarithm(ln: f64) -> String {
    if ln.abs() < 1e12 { format!("{:.4}", (ln * 1e4).round() / 1e4 + 0.0) } else { format!("{ln:.4e}") }
}

fn look_name(look: usize, names: &dyn Names) -> String {
    names.step_name(look) + &names.time(look).map(|time| format!(" at {time}")).unwrap_or_default()
}

fn write_look(posterior: &Posterior, look: usize, names: &dyn Names, out: &mut String) {
    let mut states = Vec::from_iter(posterior.at(look));
    // States that only rounding tells apart keep their order.
    states.sort_by_key(|state| std::cmp::Reverse((state.1 * 1e9).round() as u64));
    let shown = states.iter().take(MOST_STATES).enumerate().filter(|(rank, it)| *rank == 0 || it.1 >= 0.0005);
    let mut parts =
        Vec::from_iter(shown.map(|(_, (state, probability))| format!("{state} {}", percent(*probability))));
    let rest = 1.0 - states.iter().take(parts.len()).map(|it| it.1).sum::<f64>();
    parts.extend((rest >= 0.0005).then(|| format!("others {}", percent(rest))));
    let _ = writeln!(out, "{}", printable(&format!("{}: {}", look_name(look, names), parts.join(", "))));
}

/// A line for each stretch of looks in one state.
fn write_stretches(
    states: &[u32],
    names: &dyn Names,
    told: impl Fn(Range<usize>) -> String,
    out: &mut String,
) {
    let mut end = 0;
    let stretches = states.chunk_by(|a, b| a == b).map(|same| {
        let looks = end..end + same.len();
        end = looks.end;
        let numbers = if same.len() == 1 {
            names.step_name(looks.start)
        } else {
            format!("looks {}-{end}", looks.start + 1)
        };
        let times = match (names.time(looks.start), names.time(end - 1)) {
            (Some(from), Some(to)) if same.len() > 1 => [from, " to ", to, "  "].concat(),
            (from, _) => from.map(|from| [from, "  "].concat()).unwrap_or_default(),
        };
        (numbers, times, told(looks))
    });
    let stretches = Vec::from_iter(stretches);
    let widest =
        |(a, b): (usize, usize), it: &(String, String, _)| (a.max(it.0.len()), b.max(it.1.len().min(80)));
    let (numbers_width, times_width) = stretches.iter().fold((0, 0), widest);
    for (numbers, times, told) in &stretches {
        let _ =
            writeln!(out, "{numbers:numbers_width$}  {:times_width$}{}", printable(times), printable(told));
    }
}
