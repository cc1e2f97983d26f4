//! The fewest variables, or else the fewest values, whose pencil marks a deduction has to follow.

use super::graph::ConstraintGraph;
use super::lead::Load;
use super::notes::Notes;
use super::oracle::Oracle;
use super::pencil::sorted;
use crate::answer::conflict::minimise_fully;
use crate::answer::walkthrough::Candidate;
use crate::base::Result;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Thread {
    Value(i64),
    Variable(usize),
}

/// The marks of an oracle's variables.
pub(super) struct Marks<'m> {
    pub all: Vec<Candidate>,
    pub graph: &'m ConstraintGraph,
    pub notes: &'m Notes,
}

impl<'m> Marks<'m> {
    pub fn of(variables: &[usize], graph: &'m ConstraintGraph, notes: &'m Notes) -> Self {
        Self { all: notes.marks(variables), graph, notes }
    }

    /// Those of the variables, and those of the values.
    pub fn threads(&self) -> [Vec<Thread>; 2] {
        [
            sorted(self.all.iter().map(|it| Thread::Variable(it.variable))),
            sorted(self.all.iter().map(|&it| Thread::Value(self.graph.value(it)))),
        ]
    }

    /// The load of following some threads of one kind, which are in order, and their marks.
    pub fn along(&self, threads: &[Thread]) -> (Load, Vec<Candidate>) {
        let is_on = |it: &Candidate| {
            [Thread::Variable(it.variable), Thread::Value(self.graph.value(*it))]
                .iter()
                .any(|it| threads.binary_search(it).is_ok())
        };
        let values = Vec::from_iter(
            threads.iter().filter_map(|it| if let Thread::Value(value) = it { Some(*value) } else { None }),
        );
        let load = if values.is_empty() { Load::Variables(threads.len()) } else { Load::Values(values) };
        (load, self.all.iter().copied().filter(is_on).collect())
    }

    /// With all the marks, the constraints rule out the target.
    pub fn lightest(
        &self,
        oracle: &mut Oracle,
        constraints: &[usize],
        target: &[Candidate],
        conflicts: u64,
    ) -> Result<(Load, Vec<Candidate>)> {
        let mut lightest = None::<(Load, Vec<Candidate>)>;
        for threads in self.threads() {
            let needed = minimise_fully(threads.len(), &Vec::from_iter(0..threads.len()), |kept, _| {
                let marks = self
                    .along(&Vec::from_iter(threads.iter().zip(kept).filter(|it| *it.1).map(|it| *it.0)))
                    .1;
                oracle.allows_any(
                    &oracle.premises(|it| constraints.binary_search(&it).is_ok(), self.notes.knowing(&marks)),
                    target,
                    conflicts,
                )
            })?;
            let found = self.along(&Vec::from_iter(needed.into_iter().map(|it| threads[it])));
            lightest = lightest.into_iter().chain([found]).min_by_key(|it| it.0.size());
            if lightest.as_ref().is_some_and(|it| it.0.size() < 2) {
                break;
            }
        }
        Ok(lightest.unwrap_or((Load::NONE, Vec::new())))
    }
}
