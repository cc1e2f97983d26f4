//! The layers of a pass, kept so that paths can be traced back through them: at random, or by rank.

use num_bigint::BigUint;
use petgraph::Direction::{self, Outgoing};
use smallvec::SmallVec;

use super::gap::Gap;
use super::graph::{Digraph, Link, Weight};
use super::layer::{Layer, find, sorted};
use super::semiring::{Counting, KBest, MinPlus, Semiring};
use crate::base::big;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::growth::make_room;
use crate::base::random::Random;

/// The most arcs within gaps that are spelled out one by one.
pub(crate) const MOST_MOVES: u64 = 5_000_000;

/// A path in the graph's own direction.
#[derive(Clone, Default)]
pub(crate) struct Trajectory {
    pub nodes: Vec<u32>,
    /// For each node but the last, the label of the arc that leaves it.
    pub labels: Vec<u32>,
    /// How many arcs each gap takes.
    pub lengths: Vec<u64>,
}

/// What a pass held before it crossed a joint of one arc, or after 0, 1, 2, … arcs of a gap.
enum Crossed<V> {
    Arc(usize, Layer<V>),
    Gap(usize, Gap, Vec<Layer<V>>),
}

pub(crate) struct Trellis<V> {
    pub(super) direction: Direction,
    /// Each layer is sorted by node.
    crossed: Vec<Crossed<V>>,
    moves: u64,
    /// There is no answer without it.
    essential: bool,
}

/// Decides the forks on the way back through a trellis.
pub(crate) trait Picker<G: Digraph, S: Semiring> {
    /// One of the branches, given the value of the paths that come by each and the weight of its last arc.
    fn pick(&mut self, semiring: S, branches: &[(&S::Value, Weight)], budget: &Budget) -> Result<usize>;

    fn choose<T: Copy>(
        &mut self,
        semiring: S,
        options: Vec<(T, (&S::Value, Weight))>,
        budget: &Budget,
    ) -> Result<T> {
        let (names, branches): (Vec<_>, Vec<_>) = options.into_iter().unzip();
        budget.tick(20 * branches.len())?;
        Ok(names[self.pick(semiring, &branches, budget)?])
    }

    /// The node in which the path ends.
    fn end(&mut self, (_, semiring): (&mut G, S), ends: &Layer<S::Value>, budget: &Budget) -> Result<u32> {
        self.choose(
            semiring,
            ends.iter().map(|(node, value)| (*node, (value, Weight::NEUTRAL))).collect(),
            budget,
        )
    }

    /// An arc from the node, against the pass, to one in the layer before.
    fn link(
        &mut self,
        (graph, semiring): (&mut G, S),
        (way, node): ((usize, Direction), u32),
        before: &Layer<S::Value>,
        budget: &Budget,
    ) -> Result<Link> {
        self.link_to((graph, semiring), (way, node), |node| find(before, node), budget)
    }

    /// Picks such an arc, where the caller looks up the nodes of the layer before.
    #[inline]
    fn link_to<'v>(
        &mut self,
        (graph, semiring): (&mut G, S),
        (way, node): ((usize, Direction), u32),
        before: impl Fn(u32) -> Option<&'v S::Value>,
        budget: &Budget,
    ) -> Result<Link>
    where
        S::Value: 'v,
    {
        let (mut links, mut branches) = (SmallVec::<[Link; 8]>::new(), SmallVec::<[_; 8]>::new());
        graph.links(way, node, budget, |link| {
            if let Some(value) = before(link.node) {
                links.push(link);
                branches.push((value, link.weight));
            }
            budget.tick(4)
        })?;
        Ok(links[self.pick(semiring, &branches, budget)?])
    }
}

/// Every path is as likely as any other.
impl<G: Digraph> Picker<G, Counting> for Random {
    fn pick(&mut self, _: Counting, branches: &[(&BigUint, Weight)], budget: &Budget) -> Result<usize> {
        budget.tick(branches.iter().map(|branch| big::words(branch.0)).sum())?;
        Ok(self.weighted(branches.iter().map(|branch| branch.0)))
    }
}

/// Picks a path of this value, with so many such paths before it in the order of the branches.
pub(crate) struct Rank {
    pub value: i128,
    pub ties: usize,
}

impl Rank {
    fn among<'v>(
        &mut self,
        order: impl MinPlus,
        branches: impl Iterator<Item = (&'v [i128], Weight)>,
    ) -> usize {
        for (branch, (values, weight)) in branches.enumerate() {
            let wanted = self.value - order.extended(&0, weight);
            let equal =
                values.partition_point(|&it| it <= wanted) - values.partition_point(|&it| it < wanted);
            if self.ties < equal {
                self.value = wanted;
                return branch;
            }
            self.ties -= equal;
        }
        0
    }
}

impl<G: Digraph, O: MinPlus> Picker<G, O> for Rank {
    fn pick(&mut self, order: O, branches: &[(&i128, Weight)], _: &Budget) -> Result<usize> {
        Ok(self.among(order, branches.iter().map(|&(value, weight)| (std::slice::from_ref(value), weight))))
    }
}

impl<G: Digraph, O: MinPlus> Picker<G, KBest<O>> for Rank {
    fn pick(&mut self, semiring: KBest<O>, branches: &[(&Vec<i128>, Weight)], _: &Budget) -> Result<usize> {
        Ok(self.among(semiring.order, branches.iter().map(|&(values, weight)| (&values[..], weight))))
    }
}

impl<V: Clone> Trellis<V> {
    /// A trellis that gives an error if the paths are too long for it.
    pub fn essential() -> Self {
        Self { essential: true, ..Self::optional() }
    }

    /// A trellis that the pass drops if the paths are too long for it.
    pub fn optional() -> Self {
        Self { direction: Outgoing, crossed: Vec::new(), moves: 0, essential: false }
    }

    pub(super) fn record_arc(&mut self, joint: usize, before: Layer<V>, budget: &Budget) -> Result<()> {
        make_room(&mut self.crossed, 1, budget)?;
        self.crossed.push(Crossed::Arc(joint, sorted(before)));
        Ok(())
    }

    pub(super) fn begin_gap(&mut self, joint: usize, gap: Gap) {
        self.crossed.push(Crossed::Gap(joint, gap, Vec::new()));
    }

    pub(super) fn record_in_gap(&mut self, layer: &Layer<V>, budget: &Budget) -> Result<()> {
        let Some(Crossed::Gap(.., layers)) = self.crossed.last_mut() else { return Ok(()) };
        budget.reserve(size_of_val(&layer[..]))?;
        self.moves += u64::from(!layers.is_empty());
        make_room(layers, 1, budget)?;
        layers.push(sorted(layer.clone()));
        Ok(())
    }

    pub(super) fn is_full(&self) -> bool {
        self.moves > MOST_MOVES
    }

    pub(super) fn give_up(self) -> Result<()> {
        if self.essential { Err(too_long()) } else { Ok(()) }
    }

    /// A path to one of the nodes in which the pass ended.
    pub fn trace<G: Digraph, S: Semiring<Value = V>>(
        &self,
        (graph, semiring): (&mut G, S),
        ends: &Layer<V>,
        picker: &mut impl Picker<G, S>,
        budget: &Budget,
    ) -> Result<Trajectory> {
        let end = picker.end((graph, semiring), ends, budget)?;
        self.trace_from((graph, semiring), end, picker, budget)
    }

    pub fn trace_from<G: Digraph, S: Semiring<Value = V>>(
        &self,
        (graph, semiring): (&mut G, S),
        mut node: u32,
        picker: &mut impl Picker<G, S>,
        budget: &Budget,
    ) -> Result<Trajectory> {
        let mut path = Trajectory { nodes: vec![node], ..Trajectory::default() };
        for crossed in self.crossed.iter().rev() {
            let (joint, layers) = match crossed {
                Crossed::Arc(joint, before) => (*joint, std::slice::from_ref(before)),
                Crossed::Gap(joint, gap, layers) => {
                    let lengths = layers.iter().enumerate().skip(gap.min as usize);
                    let lengths = lengths
                        .filter_map(|(length, layer)| Some((length, (find(layer, node)?, Weight::NEUTRAL))));
                    let length = picker.choose(semiring, lengths.collect(), budget)?;
                    path.lengths.push(length as u64);
                    (*joint, &layers[..length])
                }
            };
            for before in layers.iter().rev() {
                let back = (joint, self.direction.opposite());
                let link = picker.link((graph, semiring), (back, node), before, budget)?;
                node = link.node;
                path.nodes.push(node);
                path.labels.push(link.label);
            }
        }
        if self.direction == Outgoing {
            path.nodes.reverse();
            path.labels.reverse();
            path.lengths.reverse();
        }
        Ok(path)
    }
}

pub(crate) fn too_long() -> Error {
    Error::new(format_args!("a run here can be longer than the limit of {MOST_MOVES} moves for listing one"))
        .help("shorten the gaps")
}
