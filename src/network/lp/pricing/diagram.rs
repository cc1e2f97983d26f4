//! A multi-valued decision diagram: every way to choose one option in each layer so that some rows hold.

use foldhash::HashMap;

/// The node of each layer from which no path leads on.
const DEAD: u32 = 0;
/// The first layer's only other node, and that of the layer after the last.
const ROOT: u32 = 1;
/// Stands for a sum with which its row holds on every path.
const SAFE: i64 = i64::MIN;
const FAR: i64 = 1 << 62;

/// `low ≤ Σ ≤ high`, where each of some layers adds an amount that goes by its option.
pub(super) struct Rule {
    /// In the order of the layers. There is at least one.
    pub terms: Vec<(usize, Vec<i64>)>,
    pub low: i64,
    pub high: i64,
}

impl Rule {
    /// Its first layer and its last.
    pub fn span(&self) -> (usize, usize) {
        (self.terms[0].0, self.terms[self.terms.len() - 1].0)
    }

    pub fn allows(&self, path: &[u8]) -> bool {
        (self.low..=self.high)
            .contains(&self.terms.iter().map(|(layer, by)| by[path[*layer] as usize]).sum::<i64>())
    }
}

struct Layer {
    options: usize,
    /// By node and then by option, the node of the next layer.
    children: Vec<u32>,
}

impl Layer {
    fn nodes(&self) -> std::slice::ChunksExact<'_, u32> {
        self.children.chunks_exact(self.options)
    }
}

pub(super) struct Diagram {
    layers: Vec<Layer>,
    pub work: usize,
}

impl Diagram {
    /// Without any rule, for layers of so many options.
    pub fn new(options: impl Iterator<Item = usize>) -> Self {
        let layer =
            |options| Layer { options, children: [vec![DEAD; options], vec![ROOT; options]].concat() };
        Self { layers: options.map(layer).collect(), work: 0 }
    }

    pub fn size(&self) -> usize {
        self.layers.iter().map(|it| it.children.len()).sum()
    }

    /// Keeps the paths that a rule allows. Gives `false` and changes nothing if its layers would pass this size.
    pub fn restrict(&mut self, rule: &Rule, most: usize) -> bool {
        let (first, last) = rule.span();
        let mut amounts = Vec::from_iter(self.layers[first..=last].iter().map(|it| vec![0; it.options]));
        rule.terms.iter().for_each(|(layer, by)| amounts[layer - first].clone_from(by));
        let rests = self.rests(first, &amounts);
        let is_safe =
            |sum: i64, (least, most): (i64, i64)| rule.low - sum <= least && most <= rule.high - sum;
        rests[0].iter().all(|&rest| is_safe(0, rest)) || {
            let onward = |at: usize, option: usize, (child, sum): (u32, i64)| {
                let rest = rests.get(at + 1).map_or((0, 0), |it| it[child as usize]);
                match sum.saturating_add(amounts[at][option]) {
                    _ if sum == SAFE => Some(SAFE),
                    sum if rest.0 > rule.high - sum || rest.1 < rule.low - sum => None,
                    sum => Some(if is_safe(sum, rest) { SAFE } else { sum }),
                }
            };
            self.split(first..last + 1, onward, most)
        }
    }

    /// Drops the nodes that lie on no path, and merges those that are alike.
    pub fn reduce(&mut self) {
        self.split(0..self.layers.len(), |_, _, _| Some(SAFE), usize::MAX);
    }

    /// For each node from the `first` layer on, the least and the greatest sum of amounts on the way from it.
    fn rests(&mut self, first: usize, amounts: &[Vec<i64>]) -> Vec<Vec<(i64, i64)>> {
        let mut rests = Vec::<Vec<(i64, i64)>>::new();
        for (layer, amounts) in self.layers[first..].iter().zip(amounts).rev() {
            let rest = |children: &[u32]| {
                let arcs = children.iter().zip(amounts).filter(|it| *it.0 != DEAD);
                let ways =
                    arcs.map(|(&child, by)| (rests.last().map_or((0, 0), |it| it[child as usize]), by));
                ways.filter(|(it, _)| it.0 <= it.1)
                    .fold((FAR, -FAR), |all, (it, by)| (all.0.min(it.0 + by), all.1.max(it.1 + by)))
            };
            rests.push(layer.nodes().map(rest).collect());
            self.work += 60 + 2 * layer.children.len();
        }
        rests.reverse();
        rests
    }

    /// Gives a node of these layers a copy for each sum that it is reached with, and then merges the copies that are alike.
    fn split(
        &mut self,
        range: std::ops::Range<usize>,
        onward: impl Fn(usize, usize, (u32, i64)) -> Option<i64>,
        most: usize,
    ) -> bool {
        let mut copies =
            Vec::from_iter((0..self.layers[range.start].nodes().len() as u32).map(|node| (node, 0)));
        let (mut layers, mut size, mut numbers) = (Vec::new(), 0, HashMap::default());
        for (at, Layer { options, children: old }) in self.layers[range.clone()].iter().enumerate() {
            size += copies.len() * options;
            self.work += 100 + 8 * copies.len() * options;
            if size > most {
                return false;
            }
            let (mut next, mut children) = (vec![(DEAD, SAFE)], Vec::with_capacity(copies.len() * options));
            numbers.clear();
            for &(node, sum) in &copies {
                for (option, &child) in old[node as usize * options..][..*options].iter().enumerate() {
                    children.push(
                        match (child != DEAD).then(|| onward(at, option, (child, sum))).flatten() {
                            None => DEAD,
                            Some(_) if at + 1 == range.len() => child,
                            Some(sum) => *numbers.entry((child, sum)).or_insert_with(|| {
                                next.push((child, sum));
                                next.len() as u32 - 1
                            }),
                        },
                    );
                }
            }
            layers.push(Layer { options: *options, children });
            copies = next;
        }
        for at in (1..layers.len()).rev() {
            let (mut known, mut merged) = (HashMap::default(), Vec::new());
            let number = |children| {
                let count = known.len() as u32;
                *known.entry(children).or_insert_with(|| (merged.extend_from_slice(children), count).1)
            };
            let numbers = Vec::from_iter(layers[at].nodes().map(number));
            layers[at].children = merged;
            layers[at - 1].children.iter_mut().for_each(|child| *child = numbers[*child as usize]);
        }
        self.layers.splice(range, layers);
        true
    }

    /// Of a reduced diagram: the least cost of a path, and its options. There is a price for each option, layer by layer.
    /// Their sum on any path must stay below 2⁶⁰.
    pub fn cheapest(&mut self, prices: &[i64], rests: &mut Vec<i64>) -> Option<(i64, Vec<u8>)> {
        rests.clear();
        rests.extend([FAR, 0]);
        let (mut starts, mut end) = (vec![0], prices.len());
        for layer in self.layers.iter().rev() {
            let (known, prices) = (rests.len(), &prices[end - layer.options..end]);
            rests.resize(known + layer.nodes().len(), FAR);
            let (later, own) =
                rests[starts[starts.len() - 1]..].split_at_mut(known - starts[starts.len() - 1]);
            for (rest, children) in own.iter_mut().zip(layer.nodes()).skip(1) {
                *rest = children
                    .iter()
                    .zip(prices)
                    .fold(FAR, |least, (&it, price)| least.min(price + later[it as usize]));
            }
            starts.push(known);
            end -= layer.options;
            self.work += 20 + layer.children.len() / 2;
        }
        let (mut node, mut prices, mut path) = (ROOT as usize, prices, Vec::new());
        let total = Some(rests[starts.pop()? + node]).filter(|&it| it < FAR / 2)?;
        for (layer, later) in self.layers.iter().zip(starts.into_iter().rev()) {
            let children = &layer.children[node * layer.options..][..layer.options];
            let option =
                (0..layer.options).min_by_key(|&it| prices[it] + rests[later + children[it] as usize])?;
            path.push(option as u8);
            (node, prices) = (children[option] as usize, &prices[layer.options..]);
        }
        Some((total, path))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::Random;

    #[test]
    fn the_cheapest_path_is_the_cheapest_of_all_that_the_rules_allow() {
        let mut solved = 0;
        for random in &mut (0..400).map(Random::new).collect::<Vec<_>>() {
            let (mut diagram, mut rules) = (Diagram::new([3; 6].into_iter()), Vec::new());
            for _ in 0..random.range(1..=6) {
                let layers = Vec::from_iter((0..6).filter(|_| random.chance(50)));
                let amounts = |layer| (layer, (0..3).map(|_| random.range(-2..=4)).collect());
                let (terms, low) = (Vec::from_iter(layers.into_iter().map(amounts)), random.range(-4..=3));
                let rule = Rule { terms, low, high: low + random.range(0..=9) };
                if !rule.terms.is_empty() && diagram.restrict(&rule, 200) {
                    rules.push(rule);
                }
            }
            diagram.reduce();
            let prices = Vec::from_iter((0..18).map(|_| random.range(-20..=20)));
            let cost = |path: &[u8]| (0..6).map(|at| prices[3 * at + path[at] as usize]).sum::<i64>();
            let is_allowed = |path: &Vec<u8>| rules.iter().all(|it| it.allows(path));
            let paths = (0..729).map(|code| Vec::from_iter((0..6).map(|at| (code / 3u32.pow(at) % 3) as u8)));
            let found = diagram.cheapest(&prices, &mut Vec::new());
            assert_eq!(found.as_ref().map(|it| it.0), paths.filter(is_allowed).map(|it| cost(&it)).min());
            assert!(found.iter().all(|(total, path)| is_allowed(path) && cost(path) == *total));
            solved += usize::from(found.is_some());
        }
        assert!((200..400).contains(&solved), "{solved}");
    }
}
