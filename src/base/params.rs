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
    // Presolve and lowering.

    /// The most rounds of presolve.
    presolve_rounds: usize = 4;

    /// A longer sum becomes a tree of partial sums.
    longest_sum: usize = 500;
    /// The terms in each of those.
    partial_sum: usize = 50, 2..=1_000_000;
    /// All different on fewer variables gets no matching, as search finds a shortage of values sooner.
    fewest_matched: usize = 10;
    /// With more windows of 63 values, all different uses Hall intervals in place of a matching.
    most_matched_windows: u64 = 4, 0..=32;
    /// The most blocks of 63 values that all different makes for holes in wide variables.
    most_blocks: usize = 200_000;
    /// A redundant propagator skips one more run between two after each so many fruitless runs. With 0 it skips none.
    redundant_patience: u32 = 100;
    /// The most tasks of a disjunctive for which each pair gets a literal for its order.
    most_ordered_tasks: usize = 150;
    /// The most tasks of a cumulative that gets time-table edge finding.
    most_energetic_tasks: usize = 200;
    /// Its patience, as for other redundant propagators.
    energy_patience: u32 = 3;
    /// A table with more rows, and few values in each column, stays a propagator and does not become clauses.
    most_encoded_rows: usize = 3000;
    /// The same for the edges of an unrolled automaton.
    most_encoded_edges: usize = 400_000, 0..=10_000_000;
    /// The most pairs of a row and a column for which an index into a matrix is tied to them value by value.
    most_digit_pairs: u64 = 10_000;

    // Clause learning.

    /// The conflicts allowed to a first try.
    glance_conflicts: u64 = 30, 1..;
    /// Restarts come after so many conflicts, times the terms of Luby's sequence.
    restart_unit: u64 = 100, 1..=1_000_000_000;
    /// What each conflict multiplies the earlier activities by.
    activity_decay: f64 = 0.95, 0.5..=1.0;
    /// Up to so many variables, a search without hints also looks for the one with the fewest values.
    most_scanned: usize = 1000;
    /// Conflicts under the hints for each one under activity, where both learn equally well.
    hinted_share: f64 = 0.35, 0.0..=100.0;
    /// Hints that are to be obeyed are followed alone for so many conflicts.
    obedient_conflicts: u64 = 10_000;
    /// The learnt clauses that are kept before the first reduction.
    first_clause_room: usize = 1500;
    /// How many more are kept after each.
    more_clause_room: usize = 100, 1..=1_000_000_000;

    /// A learnt clause with at most this LBD is vivified, and kept for as long as it is used.
    tier_lbd: u64 = 6, 0..=1000;
    /// The work for vivifying, in hundredths of the rest.
    vivifying_percent: u64 = 4, 0..=100;

    // The linear relaxation.

    /// The share of branch and cut.
    lp_share: u64 = 2, 0..=1000;
    /// It pays if it refutes so many nodes for each hundred conflicts.
    lp_fruitful_percent: u64 = 30, 0..=1000;
    /// In so many turns of a hundred it only prunes, and leaves the decisions to activity.
    lp_pruning_percent: usize = 25, 0..=100;
    /// In so many it dives.
    lp_diving_percent: usize = 35, 0..=100;
    /// Its bound is strong if it closes so many hundredths of the gap.
    lp_strong_percent: u64 = 30, 0..=100;
    /// It has the benefit of the doubt for so many turns.
    lp_trial_turns: u32 = 7;
    /// A larger problem is not relaxed. From an eighth of this on, tables, automata and all different get no more rows.
    lp_most_terms: usize = 3_000_000;
    /// A turn that has met few conflicts may go on for so many times its length.
    lp_overrun: u64 = 8, 0..=1000;
    /// The most pairs of a variable and a value that get columns for one constraint.
    lp_most_pairs: u64 = 40_000;
    /// Two variables that must differ get a row for each value only if they have at most so many.
    lp_values_of_a_pair: usize = 8;
    /// A table with more rows is not relaxed, nor an automaton of ten times the size.
    lp_most_choices: usize = 1000, 0..=1_000_000;
    /// At least so many broken rows come into use at once.
    lp_rows_at_once: usize = 300, 1..;
    /// A row goes out of use after so many optima that do not rest on it.
    lp_idle_solves: u32 = 50;
    /// The most steps of the simplex method at one node.
    lp_node_steps: usize = 500, 1..;
    /// The work for cuts, in hundredths of the relaxation's turns.
    lp_cutting_percent: u64 = 30, 0..=100;
    /// The most cuts by rounding in one round.
    lp_cuts_at_once: usize = 50, 0..=100_000;
    /// Those have at most so many terms, and a tenth of the columns.
    lp_densest_cut: usize = 200, 0..=1_000_000_000;
    /// The work of one round's probing for cliques.
    lp_probing_work: u64 = 3_000_000;
    /// A round of cuts stalls if it closes less than this part of the gap.
    lp_least_gain: f64 = 0.003, 0.0..=1.0;
    /// Cuts end after so many such rounds.
    lp_stalled_rounds: u32 = 3, 0..=1000;
    /// Strong branching tries the first so many candidates.
    lp_tried_branches: usize = 8;
    /// It does so until their pseudo-costs rest on so many trials.
    lp_reliability: u32 = 2;
    /// The steps of the simplex method for each trial.
    lp_tried_steps: usize = 20;
    /// A branch goes up first from this fraction on.
    lp_round_up: f64 = 0.3, 0.0..=1.0;
    /// A dive weighs a column's fraction by this power of the root of its number of rows.
    lp_dive_weight: u8 = 2, 0..=8;

    // Column generation.

    /// Its share, where the relaxation falls into blocks.
    pricing_share: u64 = 16, 0..=1000;
    /// The most cells in the decision diagrams of all blocks.
    pricing_cells: usize = 12_000_000, 0..=1 << 30;
    /// It gets little time if those promise to take more work than this.
    pricing_diagram_work: u64 = 250_000_000;
    /// The part of the best prices so far in those that columns are sought with.
    pricing_damping: f64 = 0.6, 0.0..1.0;
    /// The most rounds before a dive holds its first block.
    pricing_root_rounds: u32 = 100;
    /// The most before it holds each later one.
    pricing_rounds: u32 = 8;
    /// The rounds also end once the master is so near to its bound.
    pricing_gap: f64 = 0.3, 0.0..=1e9;

    // Lookahead, for networks whose propagators give marginals.

    /// The work of the first turn, for each unit of the four shares below.
    lookahead_turn: u64 = 6_000_000, 1..;
    /// The share of probing every value at the root.
    probing_share: u64 = 1;
    /// The share of depth-first search along the likeliest values.
    guessing_share: u64 = 4;
    /// The share of depth-first search for the smallest proof.
    proving_share: u64 = 1;
    /// The share of clause learning.
    learning_share: u64 = 2, 1..;
    /// The work after which one node stops probing and branches.
    probing_at_a_node: u64 = 5_000_000;
    /// The dead ends after which the shortest guesses give up.
    guess_failures: usize = 16, 1..=1_000_000;
    /// A guess under way may take so many times its turn.
    guess_overrun: u64 = 8, 1..;
    /// What is added to a value's estimated chance of being wrong, in every fifth guess. The others take multiples.
    guess_caution: f64 = 0.02, 0.0..=1.0;
    /// The sweeps of belief propagation before a guess.
    belief_sweeps: usize = 5, 0..=1000;
    /// The part of a message that its renewal keeps, so that crossing constraints do not swing to and fro.
    belief_damping: f64 = 0.2, 0.0..1.0;

    // Optimisation.

    /// The work of a strategy's first turn, for each unit of its share.
    turn: u64 = 5_000_000, 1..;
    /// The share of branch and bound without the relaxation.
    bounding_share: u64 = 1, 0..=1000;
    /// Turns grow by one in so many of the work done.
    turn_growth: u64 = 128, 1..;
    /// A strategy that does not pay has its share divided by up to this.
    most_rest: u64 = 27, 1..=1_000_000;
    /// The share of core-guided search.
    cores_share: u64 = 2, 0..=1000;
    /// Cores pay if so many turns like their last would close the gap.
    cores_turns_to_close: u64 = 30;
    /// The work of one try to do without a term of a core.
    trimming_work: u64 = 100_000;
    /// A larger core is not trimmed.
    most_trimmed: usize = 300;
    /// The share of large neighbourhood search.
    lns_share: u64 = 2, 0..=1000;
    /// The conflicts allowed in one neighbourhood.
    lns_conflicts: u64 = 60, 1..=1_000_000_000;
    /// A neighbourhood that is searched to the end is followed by one so much larger, and any other by one smaller.
    lns_growth: f64 = 1.1, 1.0..=10.0;

    /// The most work in one neighbourhood.
    lns_work: u64 = 40_000_000;
    /// After a better solution there, it asks for an improvement that is so many times as large.
    lns_stride_growth: u64 = 3, 1..=1000;
    /// While it does not pay, its share is divided by up to this.
    lns_most_rest: u64 = 27, 1..=1_000_000;
    /// The share of local search.
    jump_share: u64 = 1, 0..=1000;
    /// The moves that it compares for one broken row.
    jump_samples: usize = 30, 1..=100_000;
    /// Where no move helps, it makes the least bad one so many times in a hundred.
    jump_forced: usize = 100, 0..=100;
    /// Now and then it starts from a rounding of the relaxation's optimum.
    jump_rounds: bool = true;
    /// The share of local search on routes or on bins.
    heuristic_share: u64 = 6, 0..=1000;
    /// While it does not pay, its share is divided by up to this.
    heuristic_most_rest: u64 = 3, 1..=1_000_000;
    /// The conflicts allowed for completing what it proposes, or a start.
    start_conflicts: u64 = 300, 1..=1_000_000_000;
    /// Under a limit, a priority that is not the last may take so many hundredths of what is left before the next has a turn.
    priority_percent: u32 = 80, 1..=100;
    /// The share of probing at the root.
    root_probing_share: u64 = 1, 0..=1000;
    /// It tries variables with at most so many values.
    most_probed_values: u32 = 8;

    // The portfolio.

    /// The work after which the first worker gets company.
    work_alone: u64 = 20_000_000;
    /// By how many turns a worker may run ahead of the others' news.
    sharing_lag: u64 = 3, 1..=100;
    /// The greatest LBD of a nogood that workers share.
    shared_lbd: usize = 3;
    /// Its greatest length.
    shared_length: usize = 12;

    // Counting.

    /// The work of listing's first turn, in its race with counting by components.
    listing_turn: u64 = 12_000_000, 2..;
    /// Counting starts with half of listing's share, and doubles it each turn up to so many halves.
    most_counting_share: u64 = 16, 1..=1000;

    // Explaining and setting puzzles.

    /// The work for deciding whether a conflict can do without some constraints, besides four times the first proof's.
    shrinking_work: u64 = 40_000_000;
    /// The work after which a trace stops probing, and leaves the rest to the search.
    trace_probing: u64 = 200_000_000;
    /// Of so many variables, the one that settles most is revealed.
    reveal_compared: usize = 24, 1..;
    /// The work for the searches that show that revealed values can be spared.
    reveal_work: u64 = 1_000_000_000;
    /// The conflicts for each question about a step of an explanation that can do without the answer.
    step_conflicts: u64 = 100, 1..;
    /// The work for telling a step's argument in all its cases.
    step_argument_work: u64 = 3_000_000;
    /// The work that plain backtracking gets in a list of solutions, for each unit that clause learning gets.
    backtracking_share: u64 = 2, 0..=1000;
    /// The first turn of such a unit.
    backtracking_turn: u64 = 400_000, 1..=1 << 40;
    /// Backtracking leads while it promises to end within so many times the work that it has had.
    backtracking_patience: u64 = 3000, 0..=1 << 20;
    /// The method that does not lead a list, or a count, gets at least about one in so many parts of the work.
    listing_most_rest: u64 = 12, 1..=1000;

    // States and moves.

    /// The effort of the first round of turns between a prover and a beam.
    planning_round: u64 = 1 << 12, 1..=1 << 40;
    /// Later rounds have one in so many of the effort spent.
    planning_growth: u64 = 6, 1..;
    /// How many times its effort the prover gets while a beam without guides has found nothing.
    favour_over_blind_beam: u64 = 32, 1..=1000;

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
    /// The beam's first pass is cut off at this depth, and each later one may go four times as deep.
    beam_first_depth: usize = 1 << 12, 1..;
    /// Beyond so many states that differ only in a single resource, they are kept sorted.
    search_longest_list: usize = 12;
    /// The beam remembers at least so many states of earlier layers.
    beam_least_remembered: usize = 1 << 12;
    /// It also remembers one in so many of the states that its pass has expanded.
    beam_remembered_share: usize = 8, 1..=1024;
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
    /// From so many stages on, a pass over a few states is made in vector registers.
    hmm_striped_stages: usize = 256, 1..;
    /// The cells that such a pass holds at once. A fit holds 32 times as many.
    hmm_slab_cells: usize = 1 << 14, 1..=1 << 24;
    /// Up to so many moves times states, a gap's layers are kept for tracing several runs back through it.
    hmm_shared_trellis: u64 = 1 << 20;
    /// The steps of L-BFGS before a fit's coordinates are scaled anew. Each round has twice as many as the last.
    fit_first_round: u64 = 4, 1..=1000;
    /// The most steps in such a round.
    fit_longest_round: u64 = 32, 1..=1000;
    /// A fit that has not converged gives up after so many steps.
    fit_most_steps: u64 = 3000;
    /// A fit has converged once a step promises less than a unit in this decimal place of the log likelihood.
    fit_digits: u8 = 5, 0..=12;
}

impl Default for Params {
    fn default() -> Self {
        Self::DEFAULT
    }
}
