//! How a search goes about its work, and what it did. No answer's truth depends on either.

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tactics {
    /// How many searches work together. Both 0 and 1 mean one.
    pub workers: usize,
    /// With 0, nothing is left to chance but what a hint asks for.
    pub seed: u64,
    /// The model's own order is followed alone for as long as it gets somewhere.
    pub obeys_hints: bool,
    pub strategy: Strategy,
    /// From how many further starts a fit is tried.
    pub restarts: u64,
}

/// How the best run of a state space is searched for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Strategy {
    /// Both of the others take turns, and the beam goes on alone if memory runs short.
    #[default]
    Auto,
    /// A* with dominance, which repeats no work but keeps every state.
    AStar,
    /// Complete anytime beam search, which finds runs early and holds only a few layers.
    Beam,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Statistics {
    pub variables: usize,
    pub propagators: usize,
    pub decisions: u64,
    pub conflicts: u64,
    pub restarts: u64,
    /// The cost of the last solution, and one that no solution can beat.
    pub cost: Option<i64>,
    pub bound: Option<i64>,
    /// The cost has no bounds of its own, and has gone so far that only the end of the integers stops it.
    pub is_runaway: bool,
}
