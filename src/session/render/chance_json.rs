//! Probabilities and likeliest runs as JSON. They go out look by look, with no tree of values.

use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::answer::chances::{Forecast, History, Posterior};
use crate::answer::names::Names;

/// A list that is made afresh as it is written.
struct Streamed<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Streamed<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

pub(super) enum ChanceAnswer<'a> {
    /// With whether its looks are written.
    Probabilities(&'a Posterior, &'a dyn Names, bool),
    /// The likeliest run and, if they were asked for, the ranked ones with their witnesses.
    Likeliest(&'a History, Vec<(&'a History, Value)>),
}

#[derive(Serialize)]
struct PosteriorJson<'a, L, S> {
    log_likelihood: f64,
    looks: L,
    suspects: S,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    forecast: &'a [Forecast],
}

#[derive(Serialize)]
struct RowJson<'a, S, P> {
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<&'a str>,
    count: u32,
    states: S,
    probabilities: P,
    #[serde(skip_serializing_if = "Option::is_none")]
    omitted: Option<f64>,
}

#[derive(Serialize)]
struct SuspectJson<'a> {
    look: usize,
    surprise: f64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    at_least: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    time: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    read: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<&'a str>,
    state: &'a str,
}

#[derive(Serialize)]
struct HistoryJson<'a> {
    log_probability: f64,
    states: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<&'a Value>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    ranked: Vec<Self>,
}

impl<'a> HistoryJson<'a> {
    fn of(history: &'a History, witness: Option<&'a Value>, ranked: Vec<Self>) -> Self {
        Self { log_probability: history.log_probability, states: history.states().collect(), witness, ranked }
    }
}

impl Posterior {
    fn look_json<'a>(&'a self, look: usize, names: &'a dyn Names) -> impl Serialize {
        let (count, omitted) = self.marginals.tally(look);
        RowJson {
            sequence: names.sequence(look),
            time: names.time(look),
            count,
            states: Streamed(move || self.at(look).map(|it| it.0)),
            probabilities: Streamed(move || self.at(look).map(|it| it.1)),
            omitted,
        }
    }

    /// The JSON of the `looks` that the line of a [lean](crate::Options::lean) answer leaves out.
    pub fn looks_json(&self) -> String {
        let looks = || (0..self.looks()).map(|look| self.look_json(look, self));
        serde_json::to_string(&Streamed(looks)).unwrap_or_default()
    }
}

impl Serialize for ChanceAnswer<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (posterior, names, has_looks) = match self {
            &Self::Probabilities(posterior, names, has_looks) => (posterior, names, has_looks),
            Self::Likeliest(first, ranked) => {
                let ranked =
                    ranked.iter().map(|(it, witness)| HistoryJson::of(it, Some(witness), Vec::new()));
                return HistoryJson::of(first, None, ranked.collect()).serialize(serializer);
            }
        };
        let looks = || {
            (0..if has_looks { posterior.looks() } else { 0 }).map(|look| posterior.look_json(look, names))
        };
        let suspects = || {
            posterior.suspects.iter().map(|it| SuspectJson {
                look: it.look + 1,
                surprise: it.surprise,
                at_least: it.is_lower_bound,
                sequence: names.sequence(it.look),
                time: names.time(it.look),
                line: it.contrast.line,
                read: it.contrast.read.as_deref(),
                expected: it.contrast.expected.as_deref(),
                state: &it.state,
            })
        };
        let log_likelihood = posterior.log_likelihood;
        PosteriorJson {
            log_likelihood,
            looks: Streamed(looks),
            suspects: Streamed(suspects),
            forecast: &posterior.forecast,
        }
        .serialize(serializer)
    }
}
