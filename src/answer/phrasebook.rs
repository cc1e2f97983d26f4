//! The words in which a puzzle's steps are told.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

/// How the sentences of an explanation call things. The other fields of a step keep the network's own names.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Phrasebook {
    /// What to say for a variable or a constraint, by its name.
    pub names: HashMap<String, String>,
    /// What to say for each of a variable's values, in their order, by the variable's name.
    pub values: HashMap<String, Vec<String>>,
    /// The names of the variables that sentences and hints leave out.
    pub helpers: HashSet<String>,
    /// A step is called by the first that fits it.
    pub techniques: Vec<Technique>,
}

impl Phrasebook {
    pub(crate) fn spoken<'p>(&'p self, name: &'p str) -> &'p str {
        self.names.get(name).map_or(name, String::as_str)
    }
}

/// A name for the steps of one shape. A field that is left out fits any step.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Technique {
    /// Such as `hidden single`.
    pub name: String,
    /// The families to which its constraints must belong.
    #[serde(default)]
    pub uses: Vec<String>,
    /// How many constraints act together. Those that only rule out values at a glance are not counted.
    pub constraints: Option<usize>,
    /// How many variables it follows the pencil marks of.
    pub variables: Option<usize>,
    /// How many values it follows the places of.
    pub values: Option<usize>,
    /// Whether it leaves some variable one value.
    pub settles: Option<bool>,
}
