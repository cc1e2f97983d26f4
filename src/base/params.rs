//! Every tuning number. None changes a verdict, a count or an optimum, only the time to reach it.

use super::error::{Error, Result};

/// Declares [`Params`], so that a field's name, default and description each stand once.
macro_rules! params {
    ($($(#[doc = $about:literal])+ $name:ident: $ty:ty = $default:expr $(, $range:expr)?;)*) => {
        /// The numbers that steer the engine's methods, which `--param NAME=VALUE` sets. They are for experiments, and
        /// any release may change them. Work is counted as by [`Budget::tick`](super::Budget::tick).
        #[derive(Clone, Debug, PartialEq)]
        pub struct Params {
            $($(#[doc = $about])+ pub(crate) $name: $ty,)*
        }

        impl Params {
            pub(crate) const DEFAULT: Self = Self { $($name: $default,)* };

            /// Sets one by its name.
            ///
            /// # Errors
            /// If there is none of that name, or the value does not suit it.
            pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
                let bad = |wanted| Error::new(format_args!("`{value}` does not suit `{name}`, which is {wanted}"));
                match name {
                    $(stringify!($name) => {
                        let wanted = concat!("a ", stringify!($ty) $(, " in ", stringify!($range))?);
                        let parsed = value.trim().replace('_', "").parse::<$ty>().ok();
                        self.$name = parsed$(.filter(|it| $range.contains(it)))?.ok_or_else(|| bad(wanted))?;
                    })*
                    _ => {
                        let error = Error::new(format_args!("there is no parameter `{name}`"));
                        return Err(error.help("`engine params` lists them").suggest(name, [$(stringify!($name)),*]));
                    }
                }
                Ok(())
            }

            /// The name, the value and the description of each.
            pub fn list(&self) -> Vec<(&'static str, String, &'static str)> {
                vec![$((stringify!($name), self.$name.to_string(), concat!($($about),+).trim())),*]
            }
        }
    };
}

params! {
    // States and moves.

    /// Each part of the trial of a model's promises gets one in so many of the work that solving took.
    trial_share: u64 = 200, 1..;
    /// The least work for each part of that trial.
    trial_least_work: u64 = 100_000, 0..=10_000_000;

    // Sweeps.

    /// A pass forgets the states of earlier layers only if there are more than this.
    sweep_forget_from: usize = 2048;
    /// Beyond so many kept moves, a pass makes the others again each time.
    sweep_kept_moves: usize = 1 << 24;
    /// In a gap of so many moves, a pass looks ahead for the states that lie on no run.
    sweep_long_gap: u64 = 1 << 12;
    /// The work between two updates of a pass's lower bound.
    sweep_bound_every: u64 = 1 << 17;
    /// Up to so many states, sets cross a gap by powers of the adjacency matrix.
    sweep_power_states: usize = 4096, 0..=1 << 16;
    /// `why` keeps up to so many sets in its search for the fewest looks to distrust.
    sweep_distrust_sets: usize = 4_000_000;

    // The search for a best run.

    /// A* expands at once one in so many of the states that it has expanded before.
    astar_wave_share: usize = 128, 1..;
    /// The most states that A* or the beam expands under one incumbent.
    search_wave_states: usize = 1 << 14, 1..=1 << 20;
    /// A wave takes a further thread for each so many microseconds that it is expected to last.
    search_micros_per_thread: u128 = 200, 1..;
    /// The beam's first pass is cut off at this depth, and each later one may go four times as deep.
    beam_first_depth: usize = 1 << 12, 1..;
    /// Beyond so many states that differ only in a single resource, they are kept sorted.
    search_longest_list: usize = 12;
    /// The beam remembers at least so many states of earlier layers.
    beam_least_remembered: usize = 1 << 12;
    /// It also remembers one in so many of the states that its pass has expanded.
    beam_remembered_share: usize = 8, 1..=1024;
    /// Filling the open list takes a further thread for each so many states.
    search_queued_per_thread: usize = 1 << 12, 1..;
    /// The bytes that must be free for each further thread of a search.
    search_bytes_per_thread: usize = 16 << 20, 0..=1 << 30;
    /// The work for each part of keeping what a stopped search has found.
    search_salvage_work: u64 = 4_000_000, 0..=1 << 40;
    /// The work for a first solution to show in the progress of a sweep.
    search_first_work: u64 = 200_000;
    /// The most work for each part of the trial of a model's promises.
    trial_most_work: u64 = 10_000_000, 10_000_000..;
    /// That trial compares a state with so many others that differ from it only in resources.
    trial_rivals: usize = 32;
    /// The work for that trial in the first case of `engine check`. The nth case gets an nth of it.
    trial_check_work: u64 = 4_000_000;

    // Compiled models.

    /// A nest of loops is unrolled if that gives at most so many nodes.
    unroll_nodes: usize = 1 << 13, 0..=1 << 20;
    /// The same limit in conditions, where unrolling also lets start states be skipped.
    unroll_condition_nodes: usize = 1 << 15, 0..=1 << 20;
    /// No further loop is unrolled once a model has so many unrolled nodes.
    unroll_total_nodes: usize = 1 << 19;
    /// Both branches of an `if` are computed, without a jump, if they have at most so many instructions.
    codegen_speculated: usize = 24;
    /// A sum over a set with at most so many possible members is looked up in tables.
    codegen_table_members: u64 = 1024, 0..=1 << 16;
    /// That is done only if the sum's term has at most so many nodes.
    codegen_table_term: usize = 64;
    /// The most words in a table of precomputed sets.
    codegen_table_words: usize = 1 << 18, 0..=1 << 24;
    /// A routine is compiled to machine code once it has run so many steps of bytecode.
    jit_steps: u64 = 100_000, 0..=1 << 60;
    /// It waits so many steps more for each of its instructions.
    jit_steps_per_op: u64 = 2000, 0..=1 << 30;
    /// A longer routine stays bytecode, as compiling cannot be interrupted.
    jit_most_ops: usize = 1 << 16;
    /// Up to so many candidates for a start state are all listed, so that a trace shows what the first look removes.
    starts_listed: u64 = 4096;
    /// Backtracking may reject so many candidates for a start state before constraint solving takes over.
    starts_rejections: u64 = 20_000;
    /// It may reject so many more for each start state that it finds.
    starts_rejections_each: u64 = 2000;
    /// The instructions that `engine check` runs to find moves that are never available.
    check_instructions: u64 = 20_000_000;
    /// So many emission probabilities are kept for a reading that is no mixture of normal densities.
    emission_cache: usize = 1 << 22;
    /// For a real reading, they are kept for only so many states.
    emission_cache_states: usize = 1 << 12;

    // Batches and pages.

    /// A worker takes at most so many cases at once.
    batch_cases: usize = 2048, 1..=1 << 20;
    /// Batches grow until they take so many microseconds, which hides the locks and still shares out evenly.
    batch_micros: u64 = 500;
    /// Workers pause while so many bytes of answers wait for an earlier, slower case.
    batch_waiting_bytes: usize = 16 << 20;
    /// The work for a solution on the page of a question that needs none.
    page_example_work: u64 = 4_000_000_000;
    /// The work for a page's shares or its graph of states.
    page_brief_work: u64 = 300_000_000;
    /// The work for a page's trace, its steps or its reason.
    page_extra_work: u64 = 1_000_000_000;

    // Hidden Markov models.

    /// The forward pass keeps so many states between two checkpoints, which should fit in the cache.
    hmm_kept_states: usize = 1 << 14;
    /// So many looks pass between two tests of whether a move keeps a layer's states, which allows a faster step.
    hmm_steady_every: usize = 32, 3..;
    /// From so many looks on, up to 64 states are handled in plain floating point.
    hmm_dense_looks: usize = 32;
    /// That method keeps so many numbers between two checkpoints, and steps through gaps of so many moves times states.
    hmm_dense_cells: usize = 1 << 24, 0..=1 << 30;
    /// Up to so many moves times states, a gap's layers are kept for tracing several runs back through it.
    hmm_shared_trellis: u64 = 1 << 20;
}

impl Default for Params {
    fn default() -> Self {
        Self::DEFAULT
    }
}
