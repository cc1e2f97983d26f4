//! A model's suggestions on how to branch.

use serde::Deserialize;

use super::term::Var;

/// Which open variable a search takes next.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[non_exhaustive]
pub enum Pick {
    /// The first.
    #[default]
    InOrder,
    /// The one with the fewest values left.
    Fewest,
    /// The one that can have the least value.
    Least,
    /// The one that can have the greatest value.
    Greatest,
    /// The one with the most values left.
    Most,
    /// The one whose two least values are furthest apart.
    Regret,
    /// The one with the greatest part in recent failures, for each of its values.
    Busiest,
}

/// Which of a variable's values a search tries first.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq)]
#[non_exhaustive]
pub enum Prefer {
    /// The least.
    #[default]
    Least,
    /// The greatest.
    Greatest,
    /// The lower half.
    Split,
    /// The upper half.
    UpperSplit,
    /// The middle one of the values left.
    Median,
    /// The one nearest to the mean of its bounds.
    Middle,
    /// Any, by chance. The same seed makes the same choices.
    Random,
}

#[derive(Clone, Debug)]
pub(crate) struct Hint<V = Var> {
    pub vars: Vec<V>,
    pub pick: Pick,
    pub prefer: Prefer,
}
