//! Depth-first search through a tree of choices, which can stop and go on.

use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::base::{Budget, Result};
use crate::network::model::Literal;

pub(super) struct Choice<H> {
    /// What the tree knows it by.
    pub handle: H,
    /// What its first branch says. `None` once the solution is decided, and only some way to complete it is wanted.
    pub literal: Option<Literal>,
    /// About how many branches there are like its first.
    pub ways: u32,
}

pub(super) trait Tree {
    type Handle: Copy;

    /// `None` in a solution.
    fn choose(&mut self) -> Option<Choice<Self::Handle>>;

    /// Goes a level down, into one of a choice's two branches. `false` on a conflict.
    fn descend(&mut self, handle: Self::Handle, is_first: bool, budget: &Budget) -> Result<bool>;

    /// Goes a level up.
    fn undo(&mut self);

    /// The outputs' values in a solution.
    fn read(&mut self, values: &mut Vec<i64>);
}

pub(super) trait Walk {
    /// Goes on to the next solution, unless the work reaches `until`.
    fn next(&mut self, until: u64, values: &mut Vec<i64>, budget: &Budget) -> Result<Feasibility>;

    /// Whether it has met the solution in which the formula's variables have these values.
    fn has_passed(&self, values: &[i64]) -> bool;

    /// About what part of the tree is behind it, were all the branches of a choice of one size (Knuth, 1975).
    fn progress(&self) -> f64;
}

pub(super) struct Backtracker<T: Tree> {
    tree: T,
    /// Each choice, with whether it is in its second branch.
    path: Vec<(Choice<T::Handle>, bool)>,
    /// Nothing is left below the end of the path.
    is_at_dead_end: bool,
}

impl<T: Tree> Backtracker<T> {
    pub fn new(tree: T) -> Self {
        Self { tree, path: Vec::new(), is_at_dead_end: false }
    }
}

impl<T: Tree> Walk for Backtracker<T> {
    fn next(&mut self, until: u64, values: &mut Vec<i64>, budget: &Budget) -> Result<Feasibility> {
        while budget.work() < until {
            let (choice, is_second) = if self.is_at_dead_end {
                let Some((choice, is_second)) = self.path.pop() else { return Ok(Infeasible) };
                self.tree.undo();
                if is_second {
                    continue;
                }
                (choice, true)
            } else if let Some(choice) = self.tree.choose() {
                (choice, false)
            } else {
                self.tree.read(values);
                while self.path.pop_if(|last| last.0.literal.is_none()).is_some() {
                    self.tree.undo();
                }
                self.is_at_dead_end = true;
                return budget.tick(10 + 2 * values.len()).map(|()| Feasible);
            };
            self.is_at_dead_end = !self.tree.descend(choice.handle, !is_second, budget)?;
            self.path.push((choice, is_second));
        }
        Ok(Undecided)
    }

    fn has_passed(&self, values: &[i64]) -> bool {
        let mut turns = self.path.iter().map_while(|(choice, is_second)| Some((choice.literal?, *is_second)));
        match turns
            .find(|&(literal, is_second)| literal.holds_for(values[literal.var().index()]) == is_second)
        {
            Some((_, is_second)) => is_second,
            // It lies below the end of the path, where a dead end can only be this solution itself.
            None => self.is_at_dead_end && self.path.last().is_none_or(|last| last.0.literal.is_some()),
        }
    }

    fn progress(&self) -> f64 {
        let step = |(done, size): (f64, f64), (choice, is_second): &(Choice<T::Handle>, bool)| {
            let first = size / f64::from(choice.ways.max(2));
            if *is_second { (done + first, size - first) } else { (done, first) }
        };
        self.path.iter().fold((0.0, 1.0), step).0
    }
}
