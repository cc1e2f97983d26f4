//! The top level of a spec.

use serde::Deserialize;

use super::entry::Entry;
use crate::answer::ask::Ask;

/// A spec's text, parsed with its plugin's types.
#[derive(Deserialize)]
#[serde(rename = "Spec", deny_unknown_fields, bound = "R: Deserialize<'de> + Default, C: Deserialize<'de>")]
pub(crate) struct Document<R, C> {
    #[serde(rename = "problem")]
    _problem: String,
    #[serde(default)]
    pub rules: R,
    pub cases: Option<Vec<Entry<C>>>,
    pub input: Option<String>,
    pub ask: Option<Ask>,
    pub expect: Option<String>,
}

/// The fields of a spec that are the same for every problem.
#[derive(Clone)]
pub(crate) struct Header {
    /// How many cases are written in the spec.
    pub listed: Option<usize>,
    pub input: Option<String>,
    pub ask: Option<Ask>,
    pub expect: Option<String>,
}
