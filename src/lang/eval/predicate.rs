//! What the global constraints mean, on plain values.

use std::collections::BTreeMap;

use super::datum::Datum;
use crate::base::predicates;

/// A global constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Predicate {
    /// `distinct(a)`
    Distinct,
    /// `table(a, rows)`
    Table,
    /// `circuit(next)`
    Circuit,
    /// `subcircuit(next)`
    Subcircuit,
    /// `routes(goes, depot)`
    Routes,
    /// `pack(bin, size, load)`
    Pack,
    /// `no_overlap(x, y, width, height)`
    NoOverlap,
    /// `inverse(a, b)`
    Inverse,
    /// `disjunctive(start, length)`, which may go on with `present` and `setup`
    Disjunctive,
    /// `cumulative(start, length, need, capacity)`, which may go on with `present`
    Cumulative,
    /// `connected(grid)` or `connected(on, edges)`
    Connected,
    /// `one_loop(used, edges)`
    OneLoop,
    /// `runs(line, lengths)`
    Runs,
    /// `lex_less(a, b)`
    LexLess,
}

impl Predicate {
    /// Checks the arguments' lengths, and the values of those that are constant.
    pub(crate) fn check(self, arguments: &[Datum]) -> Result<(), String> {
        let length = arguments[0].length();
        let as_long = |arrays: &[Datum], length: usize, what: &str| match arrays
            .iter()
            .find(|it| it.length() != length)
        {
            Some(odd) => Err(format!("{what} has length {}, not {length}", odd.length())),
            None => Ok(()),
        };
        match (self, arguments) {
            (Self::Table, [_, rows]) => as_long(rows.elements(), length, "a row of the table"),
            (Self::Disjunctive, [_, _, _, setup]) => as_long(
                &arguments[1..],
                length,
                "an array of the tasks",
            )
            .and(as_long(setup.elements(), length, "a row of the setups")),
            (Self::Disjunctive | Self::Cumulative, _) => {
                as_long(&arguments[1..arguments.len().min(3)], length, "an array of the tasks").and(as_long(
                    arguments.get(4..).unwrap_or_default(),
                    length,
                    "an array of the tasks",
                ))
            }
            (Self::Routes, [_, depot]) if !(0..length as i64).contains(&depot.int()) => {
                Err(format!("the depot is {}, but there are {length} places", depot.int()))
            }
            (Self::Routes, [goes, _]) => as_long(goes.elements(), length, "a row of the arcs"),
            (Self::Pack, _) => as_long(&arguments[1..2], length, "the array of sizes"),
            (Self::NoOverlap, _) => as_long(arguments, length, "an array of the boxes"),
            (Self::Connected, [grid]) => as_long(
                grid.elements(),
                grid.elements().first().map_or(0, Datum::length),
                "a row of the grid",
            ),
            (Self::Connected, [_, edges]) => {
                as_long(edges.elements(), 2, "an edge")?;
                let stray =
                    edges.scalars().into_iter().find(|node| !(0..length as i64).contains(&node.int()));
                stray.map_or(Ok(()), |node| {
                    Err(format!("an edge ends at {}, but there are {length} nodes", node.int()))
                })
            }
            (Self::OneLoop, [_, edges]) => as_long(&arguments[1..], length, "the array of edges")
                .and(as_long(edges.elements(), 2, "an edge")),
            (Self::Runs, [_, lengths]) => match lengths.elements().iter().find(|run| run.int() < 1) {
                Some(run) => {
                    Err(format!("a run cannot have length {}; a line without runs has `[]`", run.int()))
                }
                None => Ok(()),
            },
            _ => Ok(()),
        }
    }

    /// The graph of `connected` or `one_loop`, whose arguments have been checked.
    pub(crate) fn edges(self, arguments: &[Datum]) -> Vec<[usize; 2]> {
        let [_, edges] = arguments else {
            let rows = arguments[0].elements();
            let width = rows.first().map_or(0, Datum::length);
            let cells = 0..rows.len() * width;
            let across = cells.clone().filter(|cell| cell % width > 0).map(|cell| [cell - 1, cell]);
            return across.chain(cells.skip(width).map(|cell| [cell - width, cell])).collect();
        };
        // A loop's nodes may have any numbers.
        let mut numbers = BTreeMap::new();
        let mut number = |node: i64| {
            let next = numbers.len();
            if self == Self::OneLoop { *numbers.entry(node).or_insert(next) } else { node as usize }
        };
        edges.elements().iter().map(|edge| [0, 1].map(|end| number(edge.elements()[end].int()))).collect()
    }

    pub(crate) fn holds(self, arguments: &[Datum]) -> Result<bool, String> {
        self.check(arguments)?;
        let numbers = |at: usize| Vec::from_iter(arguments[at].scalars().iter().map(Datum::int));
        let truths = || Vec::from_iter(numbers(0).into_iter().map(|truth| truth != 0));
        // An absent task takes up nothing.
        let lengths = |present: usize| match arguments.get(present) {
            Some(present) => numbers(1).iter().zip(present.elements()).map(|it| it.0 * it.1.int()).collect(),
            None => numbers(1),
        };
        Ok(match self {
            Self::Distinct => predicates::distinct(&numbers(0)),
            Self::Table => arguments[1].elements().contains(&arguments[0]),
            Self::Circuit => predicates::circuit(&numbers(0)),
            Self::Subcircuit => predicates::subcircuit(&numbers(0)),
            Self::Routes => predicates::routes(&truths(), arguments[1].int() as usize),
            Self::Pack => predicates::pack(&numbers(0), &numbers(1), &numbers(2)),
            Self::NoOverlap => {
                predicates::no_overlap(&[[numbers(0), numbers(2)], [numbers(1), numbers(3)]], false)
            }
            Self::Inverse => predicates::inverse(&numbers(0), &numbers(1)),
            Self::Disjunctive if arguments.len() == 4 => {
                predicates::setups(&numbers(0), &lengths(2), &numbers(3))
            }
            Self::Disjunctive => predicates::disjunctive(&numbers(0), &lengths(2)),
            Self::Cumulative => {
                predicates::cumulative(&numbers(0), &lengths(4), &numbers(2), arguments[3].int())
            }
            Self::Connected => predicates::connected(&truths(), &self.edges(arguments)),
            Self::OneLoop => predicates::one_loop(&truths(), &self.edges(arguments)),
            Self::Runs => {
                predicates::runs(&truths(), &Vec::from_iter(numbers(1).into_iter().map(|run| run as usize)))
            }
            Self::LexLess => numbers(0) < numbers(1),
        })
    }
}
