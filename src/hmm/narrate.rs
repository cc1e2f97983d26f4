//! The trace of a case with chances. Its looks seldom rule a state out, so the trace tells what each look read,
//! and which states that makes likely.

use std::collections::HashMap;

use super::forward_backward;
use super::model::Hmm;
use crate::answer::chances::{History, Posterior};
use crate::answer::event::{Context, Verbosity};
use crate::answer::explanation::percent;
use crate::answer::outcome::Outcome;
use crate::base::error::Result;

/// So few looks get a line each.
const FEW_LOOKS: usize = 30;
const MOST_STATES: usize = 3;

/// Tells a listener how the looks lead to this outcome.
pub(crate) fn narrate(hmm: &mut dyn Hmm, outcome: &Outcome, cx: &mut Context) -> Result<()> {
    if cx.verbosity() == Verbosity::Silent || !outcome.is_possible() {
        return Ok(());
    }
    let told = cx.retell(|cx| match outcome {
        Outcome::Probabilities(Some(posterior)) => tell_probabilities(hmm, posterior, cx),
        Outcome::Likeliest { histories, .. } => tell_run(hmm, &histories[0], cx),
        // Samples are drawn by these probabilities.
        _ => forward_backward::probabilities(hmm, cx.budget)?
            .map_or(Ok(()), |it| tell_probabilities(hmm, &it, cx)),
    });
    told.map(drop)
}

fn tell_probabilities(hmm: &dyn Hmm, posterior: &Posterior, cx: &mut Context) -> Result<()> {
    cx.say_once(
        "Each look has what it read, and then its likeliest states given all the looks, earlier and later.",
    );
    let suspects = HashMap::<_, _>::from_iter(posterior.outstanding().map(|it| (it.look, it)));
    let line = |look: usize| {
        let mut states = Vec::from_iter(posterior.at(look));
        states.sort_by(|a, b| b.1.total_cmp(&a.1));
        let likely =
            states.iter().enumerate().take(MOST_STATES).filter(|(rank, it)| *rank == 0 || it.1 >= 0.005);
        let likely =
            Vec::from_iter(likely.map(|(_, (state, chance))| format!("{state} {}", percent(*chance))));
        let doubt = suspects.get(&look).map_or(String::new(), |suspect| {
            let expected = suspect.contrast.expected.as_ref().unwrap_or(&suspect.state);
            format!("; a suspect, as the other looks lead one to expect {expected}")
        });
        format!("{}{doubt}", likely.join(", "))
    };
    let state = |look: usize| posterior.likeliest_at(look).0;
    let is_news = |look: usize| state(look) != state(look - 1) || suspects.contains_key(&look);
    let steady = |first: usize, last: usize| {
        let least = (first..=last).map(|look| posterior.likeliest_at(look).1).fold(1.0, f64::min);
        // Rounded down, so that "or more" is true.
        let least = percent((least * 1000.0).floor() / 1000.0);
        format!("still {}, at {least} or more", posterior.names.get(state(first)))
    };
    tell_looks(hmm, posterior.looks(), (is_news, line, steady), cx)
}

fn tell_run(hmm: &dyn Hmm, history: &History, cx: &mut Context) -> Result<()> {
    cx.say_once("Each look has what it read, and then the state of the likeliest run there.");
    let states = Vec::from_iter(history.states());
    let is_news = |look: usize| states[look] != states[look - 1];
    let steady = |first: usize, _| format!("still {}", states[first]);
    tell_looks(hmm, states.len(), (is_news, |look| states[look].into(), steady), cx)
}

/// A `line` for the first look and for each that `is_news`. The looks between those share one, which says what
/// is `steady` from the first of them to the last.
fn tell_looks(
    hmm: &dyn Hmm,
    looks: usize,
    (is_news, line, steady): (
        impl Fn(usize) -> bool,
        impl Fn(usize) -> String,
        impl Fn(usize, usize) -> String,
    ),
    cx: &mut Context,
) -> Result<()> {
    let tells_all = looks <= FEW_LOOKS || cx.verbosity() == Verbosity::States;
    let mut look = 0;
    while look < looks {
        let next_news = if tells_all || look == 0 {
            look
        } else {
            (look..looks).find(|&it| is_news(it)).unwrap_or(looks)
        };
        cx.budget.tick(10 * (next_news - look))?;
        if next_news > look + 1 {
            cx.say(|| format!("looks {}-{next_news}: {}", look + 1, steady(look, next_news - 1)))?;
            look = next_news;
            continue;
        }
        let time = hmm.time(look).map_or(String::new(), |time| format!(" at {time}"));
        let sight = hmm.sight(look).map_or(String::new(), |sight| format!("{sight} -> "));
        cx.say(|| format!("{}{time}: {sight}{}", hmm.step_name(look), line(look)))?;
        look += 1;
    }
    Ok(())
}
