//! What a part of the engine supplies to be solved as a hidden Markov model.

use smallvec::SmallVec;

use crate::answer::chances::Contrast;
use crate::answer::names::Names;
use crate::answer::outcome::Assignment;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::sweep::gap::Gap;
use crate::sweep::trellis::Trajectory;

/// Numbered states, and the looks at them.
pub(crate) trait Witnessed: Names {
    /// What a look saw, and what it would have seen in this state.
    fn contrast(&mut self, look: usize, node: u32, budget: &Budget) -> Result<Contrast>;
}

/// Numbered states, their moves and the looks at them, which are its steps. Chances are given as natural logarithms, and minus infinity rules out.
pub(crate) trait Hmm: Witnessed {
    /// Whether a solution lists its moves, and not only its state at each look.
    fn spells_moves(&self) -> bool;

    /// The moves before a look, or after the last. Each of a gap's lengths is as likely as any other.
    fn gaps(&self, joint: usize) -> SmallVec<[Gap; 2]>;

    /// Appends the start states, each once and with a number to which its chance is in proportion.
    fn starts(&mut self, out: &mut Vec<(u32, f64)>, budget: &Budget) -> Result<()>;

    /// Appends where each move from a state leads, with its transition probability up to a common factor.
    fn moves(&mut self, node: u32, out: &mut Vec<(u32, f64)>, budget: &Budget) -> Result<()>;

    /// Adds to `out` each state's emission probability: the likelihood of what a look saw.
    /// After the last look comes the goal.
    fn weigh(&mut self, look: usize, nodes: &[u32], out: &mut [f64], budget: &Budget) -> Result<()>;

    /// The solution with these states at the looks and, if it spells its moves, this path.
    fn solution(&mut self, at_looks: &[u32], path: Trajectory, budget: &Budget) -> Result<Assignment>;
}
