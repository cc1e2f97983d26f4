//! The answer to `Fit`.

use serde_json::{Value, json};

use crate::base::Error;
use crate::base::text::listed;

/// The constants under which a log is likeliest.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fitted {
    /// In the order of the rules' `fit`.
    pub consts: Vec<Estimate>,
    /// The natural logarithm of the probability, or the density, of the log under those.
    pub log_likelihood: f64,
    /// Whether they are a maximum. It need not be the highest one.
    pub converged: bool,
    /// The entries that the log does not determine, such as `mean[2]`.
    pub undetermined: Vec<String>,
    /// The entries whose likeliest value is an end of their range, where a standard error has no meaning.
    pub at_end: Vec<String>,
    /// The spreads that go to 0, as the likelihood grows without bound.
    pub collapsed: Vec<String>,
    /// The entries that start at an end of their range, and so stay there.
    pub held: Vec<String>,
}

/// A constant that has been fitted.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Estimate {
    /// As it was declared.
    pub name: String,
    /// Those of an array, from the outermost.
    pub lengths: Vec<usize>,
    /// Row by row.
    pub entries: Vec<Entry>,
}

/// One number of an [`Estimate`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// Such as `mean[2]`.
    pub name: String,
    /// The likeliest.
    pub value: f64,
    /// Its standard error, if the fit has converged and the log determines it.
    pub error: Option<f64>,
}

fn shaped(lengths: &[usize], scalars: &mut impl Iterator<Item = Value>) -> Value {
    match lengths.split_first() {
        Some((&length, inner)) => (0..length).map(|_| shaped(inner, scalars)).collect(),
        None => scalars.next().into(),
    }
}

impl Fitted {
    pub(crate) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.consts.iter().flat_map(|it| &it.entries)
    }

    pub(crate) fn json(&self) -> Value {
        let all = |part: fn(&Entry) -> Value| {
            Value::from_iter(
                self.consts
                    .iter()
                    .map(|it| (&it.name, shaped(&it.lengths, &mut it.entries.iter().map(part)))),
            )
        };
        json!({
            "consts": all(|it| it.value.into()),
            "log_likelihood": self.log_likelihood,
            "converged": self.converged,
            "errors": all(|it| it.error.into()),
            "undetermined": self.undetermined,
            "at_end": self.at_end,
        "collapsed": self.collapsed,
        })
    }

    /// What a user must know before relying on it.
    pub(crate) fn doubts(&self) -> Vec<Error> {
        let named = |names: &[String]| {
            const MOST: usize = 6;
            let rest = names.len().checked_sub(MOST).filter(|&it| it > 0).map(|more| format!("{more} more"));
            (!names.is_empty())
                .then(|| listed(names.iter().take(MOST).map(|it| format!("`{it}`")).chain(rest)))
        };
        let collapse = named(&self.collapsed).map(|names| {
            Error::new(format_args!("the fit has no maximum: the likelihood grows without bound as {names} collapses to zero"))
                .help("a state has taken rows that all read the same; add a floor to the spread, as in `0.01 + sd`, or use fewer states")
        });
        let stall = (!self.converged).then(|| {
            Error::new("the fit has not converged").help("start from its constants, or try --restarts")
        });
        let blind = named(&self.undetermined).map(|names| {
            Error::new(format_args!("the log cannot determine {names}: other values fit it as well"))
                .help("if a state is never visited, start nearer the data or try --restarts; if only ratios matter, as among a state's moves, use the range `shares`")
        });
        let held = named(&self.held).map(|names| {
            Error::new(format_args!("what starts at an end of its range stays there: {names}"))
                .help("to fit it, start inside the range")
        });
        [collapse.or(stall), blind, held]
            .into_iter()
            .flatten()
            .map(|it| it.within("fit").in_rules())
            .collect()
    }
}
