//! A space as a layered graph: a layer for each look, with the timeline's gaps between them.

use petgraph::Direction::{Incoming, Outgoing};

use super::definition::Space;
use super::explorer::Explorer;
use super::pattern::Pattern;
use super::schedule::Schedule;
use super::states::States;
use crate::answer::names::{Names, Order};
use crate::answer::outcome::Assignment;
use crate::answer::solver::LogAnalysis;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::set::StateSet;
use crate::sweep::graph::{Digraph, Joint, Layered, Link, Weight};
use crate::sweep::layer::{Accumulator, Layer};
use crate::sweep::looks::Looks;
use crate::sweep::semiring::Semiring;
use crate::sweep::step::{Carries, Hop, Numbering, step_by_arcs};
use crate::sweep::trellis::Trajectory;

/// How many states of a layer are watched for coming back.
const SENTINELS: usize = 8;

/// The paths of this graph are the space's runs.
pub(super) struct RunGraph<'a> {
    pub explorer: Explorer<'a>,
    pub schedule: Schedule,
    /// A step, and the states that every run must be in there.
    pub held: Option<(usize, Pattern)>,
    /// The states that `why` asks about, and their name.
    pub marked: Option<(Pattern, String)>,
    /// Whether the space's guides are for the question that is asked.
    pub is_promised: bool,
    pub analysis: Option<Box<dyn LogAnalysis>>,
    forgetting: Forgetting,
}

/// Many models never return to a state, because some variable counts the moves. So a pass begins by
/// forgetting each layer once it has the next, and keeps the graph only after it sees a state come back.
struct Forgetting {
    has_ended: bool,
    sentinels: Vec<Vec<u64>>,
    /// The numbering of the previous layer.
    forgotten: States,
    moves: u64,
}

impl Forgetting {
    fn new(words: usize) -> Self {
        Self { has_ended: false, sentinels: Vec::new(), forgotten: States::new(words), moves: 0 }
    }

    /// Looks for the sentinels in a new layer, and picks fresh ones at ever longer intervals.
    fn watch<S: Semiring>(&mut self, states: &States, layer: &Layer<S::Value>, sums: &Accumulator<S>) {
        let mut nodes = self.sentinels.iter().filter_map(|state| states.find(state));
        self.has_ended = nodes.any(|node| sums.position(node, layer).is_some());
        if self.moves.is_power_of_two() {
            let spread = layer.iter().step_by(layer.len() / SENTINELS + 1);
            self.sentinels = spread.map(|&(node, _)| states.get(node).to_vec()).collect();
        }
    }
}

impl<'a> RunGraph<'a> {
    pub fn new(space: Box<dyn Space + 'a>) -> Self {
        let (schedule, forgetting) = (Schedule::new(space.timeline()), Forgetting::new(space.words()));
        Self {
            schedule,
            forgetting,
            explorer: Explorer::new(space),
            held: None,
            marked: None,
            is_promised: true,
            analysis: None,
        }
    }

    /// Forgets every state. Searches and sweeps number the states for themselves.
    pub fn restart(&mut self) {
        self.explorer.clear();
        self.forgetting = Forgetting::new(self.explorer.space.words());
    }

    pub fn witness(&mut self, mut path: Trajectory, budget: &Budget) -> Result<Assignment> {
        path.lengths = self.schedule.written(path.lengths);
        self.explorer.describe(path, budget).map(Assignment::of_run)
    }
}

impl Digraph for RunGraph<'_> {
    #[inline]
    fn nodes(&self) -> usize {
        self.explorer.states.len()
    }

    #[inline]
    fn expand(&mut self, node: u32, budget: &Budget) -> Result<()> {
        self.explorer.expand(node, budget)
    }

    fn unexpanded(&self) -> usize {
        self.explorer.unexpanded()
    }

    #[inline]
    fn departures(
        &mut self,
        _: usize,
        node: u32,
        _: &Budget,
        each: impl FnMut(Link) -> Result<()>,
    ) -> Result<()> {
        self.explorer.links(node, Outgoing).try_for_each(each)
    }

    #[inline]
    fn arrivals(
        &mut self,
        _: usize,
        node: u32,
        _: &Budget,
        each: impl FnMut(Link) -> Result<()>,
    ) -> Result<()> {
        self.explorer.links(node, Incoming).try_for_each(each)
    }
}

impl Layered for RunGraph<'_> {
    fn layers(&self) -> usize {
        self.schedule.steps()
    }

    fn joint(&self, joint: usize) -> Joint {
        Joint::Gaps(self.schedule.gaps(joint))
    }

    fn sources(&mut self, budget: &Budget) -> Result<StateSet> {
        let starts = self.explorer.starts(budget)?;
        Ok(StateSet::of(self.nodes(), starts.into_iter().map(|node| node as usize)))
    }

    #[inline]
    fn admits(&mut self, step: usize, node: u32, budget: &Budget) -> Result<bool> {
        let state = self.explorer.states.get(node);
        let is_allowed = self.held.as_ref().is_none_or(|(held, only)| *held != step || only.matches(state));
        Ok(is_allowed && self.schedule.admits(&mut *self.explorer.space, step, state, budget)?)
    }

    fn is_marked(&self, node: u32) -> bool {
        self.marked.as_ref().is_some_and(|marked| marked.0.matches(self.explorer.states.get(node)))
    }
}

impl<S: Semiring> Carries<S> for RunGraph<'_> {
    fn step(
        &mut self,
        hop: Hop,
        from: &Layer<S::Value>,
        sums: &mut Accumulator<S>,
        budget: &Budget,
    ) -> Result<Layer<S::Value>> {
        let is_retraced = hop.numbering == Numbering::Retraced;
        self.forgetting.has_ended |= is_retraced;
        if hop.direction == Incoming {
            return step_by_arcs(self, hop, from, sums, budget);
        }
        let Self { explorer, forgetting, .. } = self;
        let forgets = hop.numbering == Numbering::Passing
            && !forgetting.has_ended
            && explorer.states.len() > budget.params().sweep_forget_from;
        if forgets {
            forgetting.forgotten.clear();
            std::mem::swap(&mut forgetting.forgotten, &mut explorer.states);
        }
        for (node, value) in from {
            if forgetting.has_ended
                && (is_retraced || explorer.all_edges().len() < budget.params().sweep_kept_moves)
            {
                explorer.expand(*node, budget)?;
            }
            budget.reached(forgetting.moves as usize, "move of the timeline swept");
            let mut add = |to, cost| sums.add(to, value, Weight::costing(cost), budget);
            match explorer.edges(*node) {
                Some(edges) => {
                    edges.iter().try_for_each(|edge| add(edge.target().index() as u32, edge.weight))?
                }
                None => explorer.follow((*node, forgets.then_some(&forgetting.forgotten)), budget, add)?,
            }
        }
        let layer = sums.take();
        forgetting.moves += 1;
        if !forgetting.has_ended {
            forgetting.watch(&explorer.states, &layer, sums);
        }
        Ok(layer)
    }

    fn is_settled(&self) -> bool {
        self.forgetting.has_ended
    }
}

impl Looks for RunGraph<'_> {
    const ALL_STATES_KNOWN: bool = false;

    fn gap_name(&self, look: usize) -> String {
        self.schedule.stretch_name(look)
    }

    fn objection(&self, look: usize, state: usize) -> Option<String> {
        self.explorer.space.commentary().objection(look, self.explorer.states.get(state as u32))
    }

    fn marked_name(&self) -> String {
        self.marked.as_ref().map(|marked| format!("any state with {}", marked.1)).unwrap_or_default()
    }
}

impl Names for RunGraph<'_> {
    fn steps(&self) -> usize {
        self.schedule.steps()
    }

    fn states(&self, _: usize) -> usize {
        self.explorer.states.len()
    }

    fn step_name(&self, step: usize) -> String {
        if self.schedule.has_looks { format!("look {}", step + 1) } else { "end".into() }
    }

    fn name(&self, _: usize, state: usize) -> String {
        self.explorer.name(state as u32)
    }

    fn time(&self, step: usize) -> Option<&str> {
        self.explorer.space.commentary().time(step)
    }

    fn sequence(&self, step: usize) -> Option<&str> {
        self.analysis.as_ref()?.sequence(step)
    }

    fn sight(&self, step: usize) -> Option<String> {
        self.explorer.space.commentary().sight(step).filter(|_| self.schedule.has_looks)
    }

    fn order(&self) -> Order {
        Order::Arbitrary
    }

    fn listed(&self, states: &StateSet, most: usize) -> Vec<usize> {
        let words = |&state: &usize| self.explorer.states.get(state as u32);
        let mut listed: Vec<usize> = states.iter().collect();
        if most < listed.len() {
            listed.select_nth_unstable_by_key(most, words);
            listed.truncate(most);
        }
        listed.sort_unstable_by_key(words);
        listed
    }

    fn state(&self, _: usize, name: &str) -> Option<usize> {
        self.explorer.states.find(&self.explorer.space.parse(name).ok()?).map(|node| node as usize)
    }
}
