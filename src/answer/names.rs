//! The words for a model's steps and states.

use crate::base::set::StateSet;

/// How a model calls its steps and states. Both count from 0 here.
pub(crate) trait Names {
    fn steps(&self) -> usize;
    fn states(&self, step: usize) -> usize;
    fn name(&self, step: usize, state: usize) -> String;

    fn step_name(&self, step: usize) -> String {
        format!("look {}", step + 1)
    }

    /// When a look was taken, as its log has it.
    fn time(&self, _step: usize) -> Option<&str> {
        None
    }

    /// The name of a look's sequence, where its log has such names.
    fn sequence(&self, _step: usize) -> Option<&str> {
        None
    }

    /// What a look saw, such as `it read watts=4.2`.
    fn sight(&self, _step: usize) -> Option<String> {
        None
    }

    /// A solution's value at a step, in words. In most models that value is a state.
    fn value_name(&self, step: usize, value: i64) -> String {
        self.name(step, value as usize)
    }

    /// The value that a solution has where it is in this state.
    fn value_of(&self, _step: usize, state: usize) -> i64 {
        state as i64
    }

    /// The value with this name.
    fn value(&self, step: usize, name: &str) -> Option<i64> {
        self.state(step, name).map(|state| self.value_of(step, state))
    }

    /// Whether the steps are variables, which answers name.
    fn has_variables(&self) -> bool {
        false
    }

    /// The arrays among those that go by names.
    fn arrays(&self) -> &[NamedArray] {
        &[]
    }

    fn order(&self) -> Order {
        Order::Line
    }

    /// The first `most` states of a set, in the order in which answers list them.
    fn listed(&self, states: &StateSet, most: usize) -> Vec<usize> {
        states.iter().take(most).collect()
    }

    /// The state with this name, whatever its letter case.
    fn state(&self, step: usize, name: &str) -> Option<usize> {
        let among = |same: fn(&str, &str) -> bool| {
            (0..self.states(step)).find(|&state| same(&self.name(step, state), name.trim()))
        };
        among(|a, b| a == b).or_else(|| among(str::eq_ignore_ascii_case))
    }
}

/// An array of variables that rows, dates or symbols index.
#[derive(Clone, Debug)]
pub(crate) struct NamedArray {
    pub name: String,
    /// Its scalars, row by row.
    pub steps: std::ops::Range<usize>,
    /// Each index, with a heading for it and what its values are called.
    pub axes: Vec<(String, Vec<String>)>,
    /// If it is the arcs of some routes, their depot.
    pub depot: Option<usize>,
}

/// What it means for states to have neighbouring numbers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Order {
    Line,
    Ring,
    Arbitrary,
}

/// The first `most` runs of a set as pairs of first and last state. On a ring, a run may wrap.
pub(crate) fn folded(names: &dyn Names, states: &StateSet, most: usize) -> Vec<(usize, usize)> {
    if names.order() == Order::Arbitrary {
        return names.listed(states, most).into_iter().map(|state| (state, state)).collect();
    }
    // On a ring, the first run may be the end of the last.
    let needed = if names.order() == Order::Ring { usize::MAX } else { most };
    let mut runs: Vec<_> = states.runs().take(needed).map(|run| (run.start, run.end - 1)).collect();
    if let (Order::Ring, [(0, head_end), .., (_, tail_end)]) = (names.order(), &mut runs[..])
        && *tail_end + 1 == states.universe()
    {
        *tail_end = *head_end;
        runs.remove(0);
    }
    runs.truncate(most);
    runs
}

/// A set for people, such as `9:40 to 9:59, 10:07`. After `most` runs, the other states are only counted.
pub(crate) fn in_words(names: &dyn Names, step: usize, states: &StateSet, most: usize) -> String {
    let (mut words, mut more) = (Vec::new(), states.count());
    for (first, last) in folded(names, states, most) {
        let (from, length) =
            (names.name(step, first), (last + states.universe() - first) % states.universe() + 1);
        more -= length;
        words.push(match length {
            1 => from,
            2 => format!("{from}, {}", names.name(step, last)),
            _ => format!("{from} to {}", names.name(step, last)),
        });
    }
    words.extend((more > 0).then(|| format!("and {more} more")));
    if words.is_empty() { "nothing".into() } else { words.join(", ") }
}
