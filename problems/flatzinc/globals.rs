//! States the integer functions, and the global constraints that the MiniZinc library passes on whole.

use engine::Automaton;
use engine::network::Relation::Equal;
use engine::network::Var;

use super::builtins::Kind;
use super::poster::Poster;
use super::program::{Call, contains};

/// Does nothing for the kinds that [`Poster::logic`] takes.
pub fn post(poster: &mut Poster, kind: Kind, call: Call) {
    let length = call.array(0).len();
    let mut vars = |at: usize| poster.bindings.vars(call.array(at));
    match kind {
        Kind::Times | Kind::Quotient | Kind::Remainder | Kind::Power => {
            let [a, b, result] = [0, 1, 2].map(|at| vars(at)[0]);
            match kind {
                Kind::Times => poster.rules().product([a, b], result),
                Kind::Quotient => poster.rules().quotient([a, b], result),
                Kind::Remainder => poster.rules().remainder([a, b], result),
                _ => poster.rules().power([a, b], result),
            }
        }
        Kind::Absolute => {
            let [value, size] = [0, 1].map(|at| vars(at)[0]);
            poster.rules().absolute(value, size);
        }
        Kind::Extremum { is_least, result } => {
            let (operands, result) =
                (if result == 0 { vars(1) } else { [vars(0), vars(1)].concat() }, vars(result)[0]);
            if is_least {
                poster.rules().minimum(operands, result)
            } else {
                poster.rules().maximum(operands, result)
            }
        }
        Kind::Element => {
            let ([index, result], entries) = ([0, 2].map(|at| vars(at)[0]), call.array(1));
            // An index into a flattened matrix often reaches only one row of it.
            let (low, high) = poster.network().bounds(index);
            let [first, last] = [low.max(1), high.min(entries.len() as i64)];
            let entries = poster.bindings.vars(if first <= last {
                &entries[first as usize - 1..last as usize]
            } else {
                &[]
            });
            let index = poster.counted_from(index, first, entries.len());
            poster.rules().element(index, entries, result);
        }
        Kind::Distinct => {
            let vars = vars(0);
            poster.rules().all_different(vars);
        }
        Kind::Table => {
            let (vars, values) = (vars(0), Vec::from_iter(call.constants(1)));
            poster.rules().table(vars, values.chunks_exact(length).map(<[_]>::to_vec));
        }
        Kind::Regular => {
            let (vars, states, letters) = (vars(0), call.constant(1) as usize, call.constant(2) as usize);
            let edges = call.constants(3).enumerate().filter(|it| it.1 > 0);
            let edges = edges.map(|(at, to)| (at / letters + 1, at % letters + 1, to as usize));
            let accepting = (1..=states).filter(|&state| contains(call.set(5), state as i64));
            poster.rules().automaton(vars, Automaton::new([call.constant(4) as usize], accepting, edges));
        }
        Kind::Circuit { may_skip } => {
            let next = Vec::from_iter(
                vars(0).into_iter().map(|it| poster.counted_from(it, call.constant(1), length)),
            );
            match (may_skip, length) {
                (true, _) => poster.rules().subcircuit(next),
                (false, 1) => poster.rules().clause([]),
                (false, _) => poster.rules().circuit(next),
            }
        }
        Kind::Inverse => {
            let [forward, backward] =
                [(vars(0), call.constant(3)), (vars(1), call.constant(2))].map(|(vars, first)| {
                    Vec::from_iter(vars.into_iter().map(|it| poster.counted_from(it, first, length)))
                });
            poster.rules().inverse(forward, backward);
        }
        Kind::Cumulative if length > 0 => {
            let [starts, lengths, needs, capacity] = [0, 1, 2, 3].map(vars);
            let [lengths, needs] = [lengths, needs].map(|it| poster.sizes(it));
            poster
                .rules()
                .cumulative((0..length).map(|at| [starts[at], lengths[at], needs[at]]), capacity[0]);
        }
        Kind::Disjunctive { is_strict } => {
            let [starts, lengths] = [0, 1].map(vars);
            let tasks = starts.into_iter().zip(poster.sizes(lengths));
            poster.rules().no_overlap(tasks.map(|(start, length)| [[start, length]]), is_strict);
        }
        Kind::OptionalCumulative if length > 0 => {
            let [starts, lengths, needs, present, capacity] = [0, 1, 2, 3, 4].map(vars);
            let [lengths, needs] = [lengths, needs].map(|it| poster.sizes(it));
            let task = |at: usize| ([starts[at], lengths[at], needs[at]], present[at].at_least(1));
            poster.rules().optional_cumulative((0..length).map(task), capacity[0]);
        }
        Kind::OptionalDisjunctive => {
            let [starts, lengths, present] = [0, 1, 2].map(vars);
            let lengths = poster.sizes(lengths);
            poster.rules().optional_disjunctive(
                (0..length).map(|at| ([starts[at], lengths[at]], present[at].at_least(1))),
            );
        }
        Kind::Pack => {
            let [loads, bins] = [0, 1].map(vars);
            let bins =
                Vec::from_iter(bins.into_iter().map(|it| poster.counted_from(it, call.constant(3), length)));
            poster.rules().pack(bins.into_iter().zip(call.constants(2)), loads);
        }
        Kind::Boxes { is_strict } => {
            let [x, y, widths, heights] = [0, 1, 2, 3].map(vars);
            poster
                .rules()
                .no_overlap((0..length).map(|at| [[x[at], widths[at]], [y[at], heights[at]]]), is_strict);
        }
        Kind::Cardinality => {
            let (vars, counts) = (vars(0), vars(2));
            poster.rules().cardinality(vars, call.constants(1).zip(counts));
        }
        Kind::Lex { is_strict } => {
            let (first, mut second) = (vars(0), vars(1));
            // Equal sequences differ in that one goes on.
            second.extend((!is_strict && length == second.len()).then(|| Var::constant(0)));
            poster.rules().lex_less(first, second);
        }
        _ => {}
    }
}

impl Poster<'_, '_> {
    /// An index that counts from `first`, as one that counts from 0.
    fn counted_from(&mut self, index: Var, first: i64, length: usize) -> Var {
        let (low, high) = self.network().bounds(index);
        let shifted = first.checked_neg().and_then(|by| self.network().affine(index, 1, by));
        shifted.filter(|_| high.abs_diff(low) < 64 || length > 64).unwrap_or_else(|| {
            let copy = self.network().auxiliary(0..=(length as i64 - 1).max(0));
            self.rules().linear([(1, index), (-1, copy)], Equal, first);
            copy
        })
    }

    /// The same values, in variables that cannot be negative.
    fn sizes(&mut self, vars: Vec<Var>) -> Vec<Var> {
        let size = |var: Var| match self.network().bounds(var) {
            (0.., _) => var,
            (_, high) => {
                let size = self.network().auxiliary(0..=high.max(0));
                self.rules().linear([(1, size), (-1, var)], Equal, 0);
                size
            }
        };
        vars.into_iter().map(size).collect()
    }
}
