//! Random rules on small domains, each with the strength that its propagators claim.

use std::sync::Arc;

use super::harness::Strength::{self, Bounds, Check, Timetable};
use crate::base::Random;
use crate::network::model::{
    Automaton, Domain, Literal, Network, Operator, Relation, Rule, Runs, Sum, Task, Var,
};

const MOST_ASSIGNMENTS: u64 = 1500;
pub const KINDS: usize = 29;
/// The kinds from this one on claim no strength.
pub const FIRST_UNCLAIMED: usize = 15;
const RELATIONS: [Relation; 6] = [
    Relation::Less,
    Relation::AtMost,
    Relation::AtLeast,
    Relation::Greater,
    Relation::Equal,
    Relation::Unequal,
];

pub struct Sketch {
    pub network: Network,
    pub random: Random,
    assignments: u64,
    /// Every variable so far is small, and none is scaled.
    is_plain: bool,
    is_scaled: bool,
}

impl Sketch {
    pub fn new(seed: u64) -> Self {
        Self {
            network: Network::new(),
            random: Random::new(seed),
            assignments: 1,
            is_plain: true,
            is_scaled: false,
        }
    }

    pub fn named(&mut self, domain: Domain) -> Var {
        self.network.named(format!("v{}", self.network.variables.len()), domain, None)
    }

    /// A view of a new variable while there is room, or else a constant or a variable that is there already.
    fn var(&mut self, low: i64, high: i64) -> Var {
        let is_wide = self.random.chance(14);
        let (low, high) =
            if is_wide { (low - self.random.range(0..=1) * 30, high + 64) } else { (low, high) };
        let (size, known) = (high.abs_diff(low) + 1, self.network.variables.len());
        if self.assignments * size <= MOST_ASSIGNMENTS && self.random.chance(88) {
            let (hole, scale) = (
                self.random.range(low..=high.min(4)),
                if self.random.chance(12) { [-1, 2][self.random.below(2)] } else { 1 },
            );
            let gap = if low < hole && hole + 1 < high && self.random.chance(25) {
                1 + self.random.range(0..=1)
            } else {
                0
            };
            (self.assignments, self.is_scaled) = (self.assignments * size, self.is_scaled || scale != 1);
            self.is_plain &= !is_wide && scale == 1;
            let offset = if scale < 0 { low + high.min(low + 4) } else { 0 };
            return self
                .named(Domain::of_intervals([(low, hole - 1), (hole + gap, high)]))
                .affine(scale, offset)
                .unwrap();
        } else if known > 0 && self.random.chance(40) {
            let var = self.network.variables[self.random.below(known)].var;
            return var.affine(1, self.random.range(-1..=1)).unwrap();
        }
        Var::constant(self.random.range(low..=high.min(low + 4)))
    }

    fn number(&mut self) -> Var {
        let low = self.random.range(-2..=1);
        let high = low + self.random.range(1..=4);
        self.var(low, high)
    }

    pub fn literal(&mut self) -> Literal {
        let var = self.var(0, 1);
        [var.at_most(0), var.at_least(1), var.at_least(1), var.equals(1)][self.random.below(4)]
    }

    fn some<T>(&mut self, most: usize, mut one: impl FnMut(&mut Self) -> T) -> Vec<T> {
        let count =
            if self.random.chance(70) { most - self.random.below(2) } else { self.random.below(most) };
        (0..count).map(|_| one(self)).collect()
    }

    fn amount(&mut self) -> Var {
        if self.random.chance(25) {
            self.var(-1, 1).affine(1, self.random.range(0..=1)).unwrap()
        } else {
            Var::constant(self.random.range(0..=3))
        }
    }

    fn tasks(&mut self, has_needs: bool) -> Vec<Task> {
        self.some(4, |it| Task {
            start: it.var(0, 4),
            length: it.amount(),
            need: if has_needs { it.amount() } else { Var::constant(1) },
            present: if it.random.chance(20) { it.literal() } else { Literal::TRUE },
        })
    }

    fn edges(&mut self, count: usize, nodes: usize) -> Arc<[[usize; 2]]> {
        (0..count).map(|_| [0; 2].map(|_| self.random.below(nodes))).collect()
    }

    fn linear(&mut self, terms: usize, relation: Relation) -> Rule {
        let terms = self.some(terms, |it| (it.random.range(-3..=3), it.number()));
        let weights = self.some(1 + terms.len() / 2, |it| (it.random.range(-3..=3), it.literal()));
        Rule::Linear(Sum { terms, weights, constant: self.random.range(-4..=4).into() }, relation)
    }

    pub fn rule(&mut self, kind: usize) -> (Rule, Strength) {
        let (relation, domain) = (RELATIONS[self.random.below(6)], Strength::Domain);
        let if_plain = |it: &Self, strength| if it.is_plain { strength } else { Check };
        match kind {
            0 => (Rule::Clause(self.some(4, Self::literal)), domain),
            1 => (self.linear(4, RELATIONS[relation as usize % 4]), if_plain(self, Bounds)),
            2 => (
                Rule::Linear(
                    Sum::of(self.some(3, |it| (it.random.range(-2..=2), it.number())), 1),
                    Relation::Unequal,
                ),
                domain,
            ),
            3 => {
                let (vars, least) = (self.some(5, Self::number), self.random.below(3));
                (Rule::Count { vars, value: 1, least, most: least + self.random.below(3) }, domain)
            }
            4 => {
                // So many variables get a matching.
                let vars = self.some(5, |it| it.var(2, 5)).into_iter().chain((5..15).map(Var::constant));
                (Rule::Distinct(vars.collect()), if self.is_scaled { Bounds } else { domain })
            }
            5 => (
                Rule::Distinct([self.some(5, Self::number), vec![Var::constant(1 << 40)]].concat()),
                if self.is_scaled { Check } else { Bounds },
            ),
            6 => {
                let (index, result, entries) = (self.var(-1, 3), self.number(), self.some(4, Self::number));
                (Rule::Element { index, result, entries }, if_plain(self, domain))
            }
            7 => {
                let (result, operands) = (self.number(), vec![self.number(), self.number(), self.number()]);
                (
                    Rule::Extremum { result, operands, is_least: self.random.chance(50) },
                    if self.is_scaled { Check } else { Bounds },
                )
            }
            8 => {
                let vars = self.some(4, Self::number);
                (
                    Rule::Table {
                        rows: self
                            .some(90, |it| vars.iter().map(|_| it.random.range(-1..=2)).collect())
                            .into(),
                        vars,
                    },
                    if_plain(self, domain),
                )
            }
            9 => {
                let (starts, ends) =
                    (self.some(2, |it| it.random.below(3)), self.some(3, |it| it.random.below(3)));
                let edges = self.some(10, |it| (it.random.below(3), it.random.below(3), it.random.below(3)));
                let (vars, origin) = (self.some(5, |it| it.var(-1, 2)), self.random.range(-1..=0));
                (Rule::Regular { vars, automaton: Automaton::new(starts, ends, edges), origin }, domain)
            }
            10 => {
                let filled = self.some(9, Self::literal);
                (
                    Rule::Runs {
                        runs: Runs::new(self.some(3, |it| 1 + it.random.below(2)), filled.len()),
                        filled,
                    },
                    domain,
                )
            }
            11 => {
                let (capacity, tasks) = (
                    self.var(1, 3).affine(1, -2 * i64::from(self.random.chance(10))).unwrap(),
                    self.tasks(true),
                );
                let is_modest = tasks.iter().all(|it| self.network.bounds(it.need).0 >= 0);
                (Rule::Cumulative { capacity, tasks }, if is_modest { Timetable } else { Check })
            }
            12 => {
                let on = self.some(8, Self::literal);
                (
                    Rule::Connected { edges: self.edges(if on.is_empty() { 0 } else { 9 }, on.len()), on },
                    domain,
                )
            }
            13 => (
                Rule::Within(self.var(-3, 9), Domain::of_values(self.some(9, |it| it.random.range(-5..=12)))),
                Bounds,
            ),
            14 => (Rule::Odd(self.some(5, Self::literal)), domain),
            15 => (self.linear(2 + 2 * (relation as usize % 2), relation), Check),
            16 => (Rule::Distinct(self.some(5, Self::number)), Check),
            17 => (
                Rule::Operation {
                    operator: Operator::Product,
                    operands: [self.number(), self.number()],
                    result: self.var(-4, 6),
                },
                Check,
            ),
            18 => {
                let operator = [Operator::Quotient, Operator::Remainder, Operator::Power, Operator::Xor]
                    [self.random.below(4)];
                (
                    Rule::Operation {
                        operator,
                        operands: [self.number(), self.number()],
                        result: self.number(),
                    },
                    Check,
                )
            }
            19 => {
                let nodes = self.random.range(1..=5);
                let next = (0..nodes).map(|_| self.var(0, (nodes - 1).clamp(1, 3 + nodes % 2))).collect();
                (Rule::Circuit { next, may_skip: self.random.chance(50) }, Check)
            }
            20 => (Rule::Disjunctive(self.tasks(false)), Check),
            21 => {
                let used = self.some(9, Self::literal);
                (Rule::OneLoop { edges: self.edges(used.len(), 5), used }, Check)
            }
            22 => (Rule::LexLess([self.some(3, |it| it.var(0, 2)), self.some(3, |it| it.var(0, 2))]), Check),
            23 if self.random.chance(50) => {
                (Rule::Inverse([0; 2].map(|_| (0..3).map(|_| self.var(0, 2)).collect())), Check)
            }
            23 => {
                let (values, counts) =
                    self.some(2, |it| (it.random.range(0..=2), it.var(0, 2))).into_iter().unzip();
                (Rule::Cardinality { vars: self.some(4, |it| it.var(0, 2)), values, counts }, Check)
            }
            24 => {
                let places = 2 + self.random.below(3);
                let arc = |arc: usize| {
                    if arc.is_multiple_of(places + 1) && self.random.chance(70) {
                        Literal::FALSE
                    } else {
                        self.literal()
                    }
                };
                (
                    Rule::Routes {
                        goes: (0..places * places).map(arc).collect(),
                        depot: self.random.below(places),
                    },
                    Check,
                )
            }
            25 => {
                let bins = self.some(3, |it| it.var(0, 2));
                let (sizes, loads) = (
                    bins.iter().map(|_| [0, 1, 1, 2, 3, -1][self.random.below(6)]).collect(),
                    self.some(3, |it| it.var(0, 4)),
                );
                (Rule::Pack { bins, sizes, loads }, Check)
            }
            27 => {
                let (width, at) = (2 + self.random.below(2), self.random.below(6));
                let cells = Vec::from_iter((0..6).map(|_| self.var(1, 3)));
                let size = if self.random.chance(50) { cells[at] } else { self.var(1, 4) };
                (Rule::Region { cells, width, at, size }, Check)
            }
            26 => {
                let tasks = self.tasks(false);
                let setups =
                    (0..tasks.len().pow(2)).map(|_| [0, 0, 1, 1, 3, -1][self.random.below(6)]).collect();
                (Rule::Setups { tasks, setups }, Check)
            }
            _ => {
                let axes = (0..=self.random.below(2))
                    .map(|_| (0..3).map(|_| [self.var(0, 2), self.amount()]).collect())
                    .collect();
                (Rule::NoOverlap { axes, is_strict: self.random.chance(50) }, Check)
            }
        }
    }
}
