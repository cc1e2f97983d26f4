//! The trait by which a plugin states a chain.

use super::transition::Transition;
use crate::answer::chances::Contrast;
use crate::base::set::StateSet;
use crate::sweep::gap::Gap;

/// A hidden state that is looked at several times, with some steps between the looks.
///
/// A solution is one state for each look. Looks and states count from 0.
pub trait Timeline {
    /// The states, and what one step does to them.
    fn transition(&self) -> &Transition;

    /// The number of looks.
    fn looks(&self) -> usize;

    /// Removes the states that this look rules out.
    fn observe(&self, look: usize, states: &mut StateSet);

    /// The steps between the previous look and this one, which is not the first.
    fn gap(&self, look: usize) -> Gap;

    /// What users call a state.
    fn name(&self, state: usize) -> String;

    /// Reads a state's name. Without this, the engine compares with every state's name.
    fn parse(&self, _name: &str) -> Option<usize> {
        None
    }

    /// What users call steps, such as `min`.
    fn unit(&self) -> &str {
        "steps"
    }

    /// What users call its states in the plural, such as `times`.
    fn plural(&self) -> &str {
        "states"
    }

    /// What a look saw, for a trace, such as `the lamp is lit`.
    fn sight(&self, _look: usize) -> Option<String> {
        None
    }

    /// Lines of text that draw what a look saw, for a trace.
    fn sketch(&self, _look: usize) -> Vec<String> {
        Vec::new()
    }

    /// What the look saw that rules the state out, such as `the lamp is dark`.
    fn objection(&self, _look: usize, _state: usize) -> Option<String> {
        None
    }

    /// Whether it has an [`ln_likelihood`](Self::ln_likelihood). Then `Sample` draws by probability.
    fn has_chances(&self) -> bool {
        false
    }

    /// The natural logarithm of the chance of what a look saw, in a state that it does not rule out. It is finite.
    fn ln_likelihood(&self, _look: usize, _state: usize) -> f64 {
        0.0
    }

    /// For a suspect look: what it saw, beside what this state would have shown.
    fn contrast(&self, _look: usize, _state: usize) -> Contrast {
        Contrast::default()
    }
}
