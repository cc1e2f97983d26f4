//! The trait by which a plugin states a space.

use super::commentary::Commentary;
use super::guides::Guides;
use super::scoring::Scoring;
use super::states::{Met, States, append};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::growth::make_room;
use crate::sweep::gap::Gap;
use crate::sweep::semiring::Tropical;

/// Where a problem starts and which moves it has. Only the states that runs reach are ever stored.
///
/// A state is a fixed number of words. Two states are the same if their words are, and answers list
/// states in the order of their words. A *run* is a start state, a sequence of moves and the length
/// of each gap; it ends in a goal.
///
/// Four methods are required. Costs and goals, a timeline, chances and promises each add a few, and the rest is
/// in [`Scoring`], [`Shortcuts`] and [`Commentary`].
///
/// Each method must give the same answer whenever it is asked. Its errors end the case.
///
/// ```
/// use engine::{Budget, Model, Result, Space, Successors};
///
/// /// From 1 to 100, by doubling or by adding 1.
/// struct Climb;
///
/// impl Space for Climb {
///     fn words(&self) -> usize {
///         1
///     }
///     fn starts(&mut self, found: &mut Successors, budget: &Budget) -> Result<()> {
///         found.push(&[1], 0, budget)
///     }
///     fn moves(&mut self, state: &[u64], found: &mut Successors, budget: &Budget) -> Result<()> {
///         let mut next = [state[0] + 1, state[0] * 2].into_iter().filter(|&next| next <= 100);
///         next.try_for_each(|next| found.push(&[next], 1, budget))
///     }
///     fn is_goal(&mut self, state: &[u64], _: &Budget) -> Result<bool> {
///         Ok(state[0] == 100)
///     }
///     fn name(&self, state: &[u64]) -> String {
///         state[0].to_string()
///     }
/// }
///
/// let model = Model::space(Climb)?;
/// # Ok::<(), engine::Error>(())
/// ```
pub trait Space {
    /// The number of words in a state, at least 1.
    fn words(&self) -> usize;

    /// Lists the start states. Their costs are ignored.
    ///
    /// # Errors
    /// If the problem is at fault, or a limit is reached.
    fn starts(&mut self, found: &mut Successors, budget: &Budget) -> Result<()>;

    /// Lists where each available move leads. Two moves to one state make two runs.
    ///
    /// # Errors
    /// If the problem is at fault, or a limit is reached.
    fn moves(&mut self, state: &[u64], found: &mut Successors, budget: &Budget) -> Result<()>;

    /// What users call a state.
    fn name(&self, state: &[u64]) -> String;

    /// What users call one of a state's [`moves`](Self::moves), counted from 0.
    ///
    /// # Errors
    /// If a limit is reached.
    fn move_name(&mut self, _state: &[u64], index: usize, _budget: &Budget) -> Result<String> {
        Ok(format!("move {}", index + 1))
    }

    /// Reads a state's name, for `engine why`.
    ///
    /// # Errors
    /// If it names no state.
    fn parse(&self, _name: &str) -> Result<Vec<u64>> {
        Err(Error::new("this problem cannot read the name of a state")
            .help("its plugin needs `Space::parse`"))
    }

    /// Whether a run may end in this state.
    ///
    /// # Errors
    /// If the problem is at fault, or a limit is reached.
    fn is_goal(&mut self, _state: &[u64], _budget: &Budget) -> Result<bool> {
        Ok(true)
    }

    /// What it costs to end a run in this goal. It must lie within [`Scoring::end_costs`].
    ///
    /// # Errors
    /// If the problem is at fault, or a limit is reached.
    fn end_cost(&mut self, _state: &[u64], _budget: &Budget) -> Result<i64> {
        Ok(0)
    }

    /// What a search for the best run may rely on.
    fn guides(&self) -> Guides {
        Guides::default()
    }

    /// A cost that no run from this state can beat, with its end cost: a lower bound for `Minimize`, and an
    /// upper one for `Maximize`. The index is below [`Guides::bounds`].
    ///
    /// # Errors
    /// If the problem is at fault, or a limit is reached. A fault in a goal only means that there is no bound.
    fn bound(&mut self, _index: usize, _state: &[u64], _budget: &Budget) -> Result<i64> {
        Err(Error::new("this problem promises a bound, but has none"))
    }

    /// What happens from the start state on. With `None`, a run may have any length.
    fn timeline(&self) -> Option<&[Moment]> {
        None
    }

    /// Whether the state agrees with one of the timeline's looks, counted from 0.
    ///
    /// # Errors
    /// If the problem is at fault, or a limit is reached.
    fn fits(&mut self, _look: usize, _state: &[u64], _budget: &Budget) -> Result<bool> {
        Ok(true)
    }

    /// Whether it [weighs](Successors::weigh) its starts or moves, or [its looks](Self::weigh). Then `Sample`
    /// draws by probability.
    fn has_chances(&self) -> bool {
        false
    }

    /// Adds to each of `out` the natural logarithm of the likelihood of what a look saw, in each of these
    /// states. That must be minus infinity exactly where the state does not [fit](Self::fits).
    ///
    /// # Errors
    /// If the problem is at fault, or a limit is reached.
    fn weigh(&mut self, look: usize, states: Met, out: &mut [f64], budget: &Budget) -> Result<()> {
        for (&number, ln) in states.numbers().iter().zip(out) {
            if !self.fits(look, states.state(number), budget)? {
                *ln = f64::NEG_INFINITY;
            }
        }
        Ok(())
    }

    /// What costs there can be, and how runs are counted.
    fn scoring(&self) -> Scoring {
        Scoring::default()
    }

    /// `Some(self)`, if it implements [`Shortcuts`].
    fn shortcuts(&mut self) -> Option<&mut dyn Shortcuts> {
        None
    }

    /// `self`, if it implements [`Commentary`].
    fn commentary(&self) -> &dyn Commentary {
        &()
    }
}

/// Ways in which a [`Space`] can list fewer states, where the engine needs only some.
pub trait Shortcuts: Space {
    /// Lists the start states, but may leave out any that do not fit the first look. Solving uses this
    /// if the timeline opens with that look; `engine why` does not.
    ///
    /// # Errors
    /// If the problem is at fault, or a limit is reached.
    fn observed_starts(&mut self, found: &mut Successors, budget: &Budget) -> Result<()> {
        self.starts(found, budget)
    }

    /// Lists the start states, but may leave out any that have another name. `engine verify` uses this.
    ///
    /// # Errors
    /// If the problem is at fault, or a limit is reached.
    fn starts_named(&mut self, _name: &str, found: &mut Successors, budget: &Budget) -> Result<()> {
        self.starts(found, budget)
    }

    /// Lists some of the [`moves`](Space::moves), with one of which a best run from this state begins.
    /// It is used if [`Guides::has_forced_moves`].
    ///
    /// # Errors
    /// If the problem is at fault, or a limit is reached.
    fn worthwhile_moves(&mut self, state: &[u64], found: &mut Successors, budget: &Budget) -> Result<()> {
        self.moves(state, found, budget)
    }
}

/// Makes the moves of each reachable state once, breadth first, until the space has seen `enough`. Tells whether that
/// was all of them.
pub(crate) fn explore<S: Space>(
    space: &mut S,
    mut enough: impl FnMut(&S) -> bool,
    budget: &Budget,
) -> Result<bool> {
    let (mut states, mut found) = (States::new(space.words()), Successors::new(space.words()));
    space.starts(&mut found, budget)?;
    for node in 0.. {
        found.iter().try_for_each(|(state, _)| states.intern(state, budget).map(drop))?;
        if node == states.len() || enough(space) {
            return Ok(node == states.len());
        }
        space.moves(states.get(node as u32), found.cleared(), budget)?;
    }
    Ok(false)
}

/// The value of ending a run in this goal.
#[inline]
pub(super) fn end_value(
    space: &mut dyn Space,
    order: Tropical,
    state: &[u64],
    budget: &Budget,
) -> Result<i128> {
    match space.end_cost(state, budget)? {
        cost if space.scoring().end_costs.contains(&cost) => Ok(order.value(cost)),
        cost => Err(Error::new(format_args!("the end cost {cost} is outside the problem's `end_costs`"))),
    }
}

/// One entry of a [`Space`]'s timeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Moment {
    /// The current state is observed. Two looks in a row are one move apart.
    Look,
    /// Some moves pass.
    Gap(Gap),
}

/// The list into which a [`Space`] puts states.
#[derive(Debug)]
pub struct Successors {
    width: usize,
    pub(super) words: Vec<u64>,
    pub(super) costs: Vec<i64>,
    /// As far as any state has been weighed.
    ln_chances: Vec<f64>,
}

impl Successors {
    pub(super) fn new(width: usize) -> Self {
        Self { width, words: Vec::new(), costs: Vec::new(), ln_chances: Vec::new() }
    }

    /// Adds a state, with the cost of the move to it.
    ///
    /// # Errors
    /// If a limit is reached.
    ///
    /// # Panics
    /// If the state does not have [`Space::words`] words.
    #[inline(always)]
    pub fn push(&mut self, state: &[u64], cost: i64, budget: &Budget) -> Result<()> {
        assert_eq!(state.len(), self.width, "a state has the wrong number of words");
        make_room(&mut self.costs, 1, budget)?;
        append(&mut self.words, state, budget)?;
        self.costs.push(cost);
        Ok(())
    }

    /// Makes the chance of the state added last proportional to the power of e with this finite exponent.
    /// The others have the exponent 0.
    #[inline]
    pub fn weigh(&mut self, ln_chance: f64) {
        self.ln_chances.resize(self.len().saturating_sub(1), 0.0);
        self.ln_chances.push(ln_chance);
    }

    pub(crate) fn ln_chance(&self, index: usize) -> f64 {
        self.ln_chances.get(index).copied().unwrap_or(0.0)
    }

    /// The start states, perhaps without those that an opening look rules out.
    pub(super) fn observed_starts(space: &mut dyn Space, budget: &Budget) -> Result<Self> {
        let mut found = Self::new(space.words());
        found.add_observed_starts(space, budget).map(|()| found)
    }

    pub(super) fn add_observed_starts(
        &mut self,
        space: &mut (impl Space + ?Sized),
        budget: &Budget,
    ) -> Result<()> {
        match space.timeline() {
            Some([Moment::Look, ..]) => match space.shortcuts() {
                Some(shortcuts) => shortcuts.observed_starts(self, budget),
                None => space.starts(self, budget),
            },
            _ => space.starts(self, budget),
        }
    }

    #[inline]
    pub(super) fn add_moves(
        &mut self,
        space: &mut (impl Space + ?Sized),
        state: &[u64],
        is_guided: bool,
        budget: &Budget,
    ) -> Result<()> {
        match is_guided.then(|| space.shortcuts()).flatten() {
            Some(shortcuts) => shortcuts.worthwhile_moves(state, self, budget),
            None => space.moves(state, self, budget),
        }
    }

    /// How many have been added.
    #[inline]
    #[expect(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.costs.len()
    }

    #[inline]
    pub(crate) fn state(&self, index: usize) -> &[u64] {
        &self.words[index * self.width..][..self.width]
    }

    pub(super) fn truncate(&mut self, len: usize) {
        self.words.truncate(len * self.width);
        self.costs.truncate(len);
        self.ln_chances.truncate(len);
    }

    #[inline]
    pub(super) fn cleared(&mut self) -> &mut Self {
        self.words.clear();
        self.costs.clear();
        self.ln_chances.clear();
        self
    }

    #[inline]
    pub(super) fn iter(&self) -> impl Iterator<Item = (&[u64], i64)> {
        self.costs.iter().enumerate().map(|(at, &cost)| (self.state(at), cost))
    }
}
