//! Column generation, for a program that falls into blocks with few rows between them (Dantzig and Wolfe, 1960).
//!
//! In a roster a block is one person's line, and the linking rows are the cover. Each block becomes a decision diagram,
//! whose cheapest path under the master's prices is a new column. A dive holds one block after another to a path, and
//! what it ends with is only a proposal. The bound is Lagrange's, summed in integers, so any prices give a true one.
//!
//! | file | its job |
//! |---|---|
//! | `partition`, `blocks` | find the blocks, and what their variables' values do |
//! | `diagram` | a block's rows as a decision diagram |
//! | `master` | the linear program over the known paths |

mod blocks;
mod diagram;
mod master;
mod partition;

use blocks::{Decomposition, Effect};
use master::{Master, Pattern};

use super::relaxation::Relaxation;
use super::simplex::Status;
use crate::base::{Budget, Random, Result};
use crate::network::kernel::{Domains, Lit, View};

/// Prices are integers in this part of a unit of cost.
const SCALE: i128 = 1 << 16;
/// With no price beyond this, a path's total fits its diagram, and every other sum fits 128 bits.
const MOST_PRICE: i128 = 1 << 49;

/// Until then, the master has too few columns for its objective to mean anything.
const FIRST_ROUNDS: u32 = 8;

pub(crate) struct Pricer {
    program: Decomposition,
    /// So many blocks have their diagrams. Once all do, there is a master.
    compiled: usize,
    /// The work that they have taken.
    compiling: u64,
    master: Option<Master>,
    node: Node,
    /// Each block's part of the incumbent.
    incumbent: Vec<Option<Vec<u8>>>,
    /// The least that the columns' costs can add up to.
    pub bound: Option<i128>,
    dives: u64,
    /// It is yet to finish its first bound, and that is within reach and may bring a better plan.
    pub is_promising: bool,
    /// It can do no more.
    pub is_spent: bool,
    rests: Vec<i64>,
}

/// The generation of columns while the same blocks are held.
#[derive(Default)]
struct Node {
    rounds: u32,
    /// The highest bound, and its prices. Those damp the master's, which swing widely (Wentges, 1997).
    centre: Option<(f64, Vec<f64>)>,
}

impl Pricer {
    /// At a fixpoint of the root. `None` unless the program has blocks.
    pub fn new(
        relaxation: &Relaxation,
        decisions: &[View],
        domains: &Domains,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        let terms: usize = relaxation.rows().map(|it| 4 + it.terms.len()).sum();
        budget.tick(40 * terms)?;
        budget.reserve(100 * terms)?;
        let program = Decomposition::find(
            relaxation.columns(),
            relaxation.rows().cloned().collect(),
            decisions,
            domains,
        );
        let (compiled, compiling, master, node, incumbent, bound, dives, is_spent, rests) =
            Default::default();
        Ok(program.map(|program| Self {
            program,
            compiled,
            compiling,
            is_promising: true,
            master,
            node,
            incumbent,
            bound,
            dives,
            is_spent,
            rests,
        }))
    }

    /// Takes an incumbent, as a value for each of the kernel's variables.
    pub fn adopt(&mut self, solution: &[i64]) {
        self.incumbent = self.program.blocks.iter().map(|it| it.path_in(solution)).collect();
    }

    /// Goes on until the work reaches `until`, or it has a plan whose columns seem to cost no more than `room`.
    pub fn run(
        &mut self,
        room: i128,
        until: u64,
        random: &mut Random,
        budget: &Budget,
    ) -> Result<Option<Vec<Lit>>> {
        while budget.work() < until && !self.is_spent && self.bound.is_none_or(|it| it <= room) {
            if self.compiled < self.program.blocks.len() {
                let (start, blocks, begun) = (budget.work(), self.program.blocks.len(), self.compiled + 1);
                self.compiled += usize::from(self.program.compile(self.compiled, until, budget)?);
                self.compiling += budget.work() - start;
                self.is_promising =
                    self.compiling / begun as u64 <= budget.params().pricing_diagram_work / blocks as u64;
                continue;
            }
            let mut master = self.master.take().unwrap_or_else(|| {
                self.program.link();
                log::debug!(
                    "{} blocks with {} cells, and {} rows between them",
                    self.compiled,
                    self.program.blocks.iter().map(|it| it.diagram.size()).sum::<usize>(),
                    self.program.ends.len()
                );
                Master::new(&self.program)
            });
            let plan = self.advance(&mut master, (room as f64, until), random, budget);
            self.master = Some(master);
            if let plan @ Some(_) = plan? {
                return Ok(plan);
            }
        }
        Ok(None)
    }

    /// One round: solves the master, and then adds columns or goes deeper.
    fn advance(
        &mut self,
        master: &mut Master,
        (room, until): (f64, u64),
        random: &mut Random,
        budget: &Budget,
    ) -> Result<Option<Vec<Lit>>> {
        let (params, is_root) = (budget.params(), master.held.iter().all(Option::is_none));
        let is_first = self.bound.is_none();
        match if is_first { Status::Optimal } else { master.solve(until, budget)? } {
            Status::Optimal => {}
            Status::Unfinished => return Ok(None),
            Status::Infeasible | Status::CutOff => {
                self.is_spent = true;
                return Ok(None);
            }
        }
        if let Some(plan) = self.plan(master) {
            let is_better = master.objective() < room + 0.5;
            log::debug!("a dive ends at {:.1}, where {room} would be better", master.objective());
            if is_better {
                self.incumbent =
                    master.held.iter().map(|&it| Some(master.pattern(it?)?.path.clone())).collect();
            }
            self.restart(master, random);
            return Ok(is_better.then_some(plan));
        }
        let (objective, multipliers) = match is_first {
            true => (f64::INFINITY, vec![0.0; self.program.ends.len()]),
            false => (master.objective(), master.multipliers()),
        };
        let mut columns = Vec::new();
        for damping in [params.pricing_damping, 0.0] {
            let own = multipliers[..self.program.ends.len()].iter();
            let prices = match &self.node.centre {
                Some((_, centre)) => {
                    own.zip(centre).map(|(it, centre)| it + damping * (centre - it)).collect()
                }
                None => Vec::from_iter(own.copied()),
            };
            let Some((total, patterns)) = self.price(master, &prices, budget)? else {
                self.is_spent = true;
                return Ok(None);
            };
            self.bound = self.bound.max(is_root.then(|| -(-total).div_euclid(SCALE)));
            let bound = total as f64 / SCALE as f64;
            if self.node.centre.as_ref().is_none_or(|it| it.0 < bound) {
                self.node.centre = Some((bound, prices));
            }
            let gains = |(pattern, effect): &(Pattern, Effect)| {
                let terms = effect.entries.iter().map(|&(row, it)| multipliers[row as usize] * it as f64);
                effect.cost as f64 + terms.sum::<f64>() + multipliers[self.program.ends.len() + pattern.block]
                    < -1e-4
            };
            let with_effect =
                |it: Pattern| self.program.blocks[it.block].effect(&it.path).map(|effect| (it, effect));
            columns.extend(patterns.into_iter().filter_map(with_effect).filter(|it| is_first || gains(it)));
            if !columns.is_empty() {
                break;
            }
        }
        self.node.rounds += 1;
        self.is_promising =
            is_root && self.dives == 0 && (self.node.rounds <= FIRST_ROUNDS || objective < room);
        let bound = self.node.centre.as_ref().map_or(f64::MIN, |it| it.0);
        let most_rounds = if is_root { params.pricing_root_rounds } else { params.pricing_rounds };
        let is_settled =
            columns.is_empty() || objective - bound < params.pricing_gap || self.node.rounds > most_rounds;
        log::trace!(
            "round {}: from {bound:.2} to {objective:.2}, at work {}",
            self.node.rounds,
            budget.work()
        );
        if bound > room + 1e-6 {
            self.restart(master, random);
        } else if is_settled && !is_first {
            self.descend(master, random);
        } else {
            budget.tick(columns.len() * (1000 + 10 * multipliers.len()))?;
            columns.into_iter().for_each(|(pattern, effect)| _ = master.add(pattern, effect));
        }
        Ok(None)
    }

    /// The Lagrangian bound of some prices, times the scale, and the cheapest path of each block that is not held. `None`
    /// if a block has no path, or a number is too large.
    fn price(
        &mut self,
        master: &Master,
        prices: &[f64],
        budget: &Budget,
    ) -> Result<Option<(i128, Vec<Pattern>)>> {
        let Decomposition { blocks, ends, others, .. } = &mut self.program;
        let whole = |it: &f64| i128::from((it * SCALE as f64) as i64).clamp(-MOST_PRICE, MOST_PRICE);
        let prices = Vec::from_iter(prices.iter().map(whole));
        let price = |it: &Effect| {
            let mut terms = it.entries.iter().map(|&(row, times)| prices[row as usize] * i128::from(times));
            terms.try_fold(SCALE * i128::from(it.cost), i128::checked_add).filter(|it| it.abs() <= MOST_PRICE)
        };
        let rows = prices
            .iter()
            .zip(&*ends)
            .map(|(&it, ends)| Some(-it * i128::from(if it > 0 { ends.1 } else { ends.0 })));
        let columns = others
            .iter()
            .map(|(ends, it)| price(it).map(|it| it * i128::from(if it > 0 { ends.0 } else { ends.1 })));
        let (mut total, mut patterns) =
            (rows.chain(columns).try_fold(0i128, |sum, it| sum.checked_add(it?)), Vec::new());
        for (number, (block, held)) in blocks.iter_mut().zip(&master.held).enumerate() {
            let least = match held.and_then(|slot| master.pattern(slot)) {
                Some(held) => block
                    .choices
                    .iter()
                    .zip(&held.path)
                    .map(|(it, &at)| price(&it.options[at as usize].1))
                    .sum(),
                None => {
                    let options = block.choices.iter().flat_map(|it| &it.options);
                    let own = options.map(|it| price(&it.1).map(|it| it as i64)).collect::<Option<Vec<_>>>();
                    own.and_then(|it| block.diagram.cheapest(&it, &mut self.rests)).map(|(least, path)| {
                        patterns.push(Pattern { block: number, path });
                        least.into()
                    })
                }
            };
            total = total.zip(least).and_then(|(total, least)| total.checked_add(least));
            budget.tick(30 * block.choices.len() + std::mem::take(&mut block.diagram.work))?;
        }
        Ok(total.map(|total| (total, patterns)))
    }

    /// Holds the block whose mixture is nearest to one path, and any others that are as good as there.
    fn descend(&mut self, master: &mut Master, random: &mut Random) {
        let noise = if self.dives == 0 { 0.0 } else { 0.2 };
        let merit = |(slot, it, weight): (usize, &Pattern, f64)| {
            let is_allowed = self.program.blocks[it.block].rules.iter().all(|rule| rule.1.allows(&it.path));
            (weight + noise * random.fraction() - f64::from(!is_allowed), weight, it.block, slot)
        };
        let mut all = Vec::from_iter(master.mixtures().map(merit));
        all.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.is_spent |= all.is_empty();
        for (rank, (_, weight, block, slot)) in all.into_iter().enumerate() {
            if master.held[block].is_none() && (rank == 0 || weight > 0.999) {
                master.hold(block, Some(slot));
            }
        }
        self.leave_node();
    }

    /// The next node's best prices are likely to be near these.
    fn leave_node(&mut self) {
        self.node = Node { rounds: 0, centre: self.node.centre.take().map(|it| (f64::MIN, it.1)) };
    }

    /// Begins the next dive. Most keep some blocks as the incumbent has them.
    fn restart(&mut self, master: &mut Master, random: &mut Random) {
        (self.dives, self.is_promising) = (self.dives + 1, false);
        self.leave_node();
        let kept = if self.dives.is_multiple_of(8) { 0 } else { random.range(10..=70) as usize };
        (0..master.held.len()).for_each(|block| master.hold(block, None));
        for (block, path) in self.incumbent.iter().enumerate() {
            let Some(path) = path.clone().filter(|_| random.chance(kept)) else { continue };
            let slot = self.program.blocks[block]
                .effect(&path)
                .and_then(|it| master.add(Pattern { block, path }, it));
            master.hold(block, slot);
        }
    }

    /// The decisions' values, once every block is held.
    fn plan(&self, master: &Master) -> Option<Vec<Lit>> {
        let paths = master.held.iter().map(|&it| master.pattern(it?)).collect::<Option<Vec<_>>>()?;
        let choices =
            self.program.blocks.iter().zip(paths).flat_map(|(block, it)| block.choices.iter().zip(&it.path));
        let values =
            choices.filter(|it| it.0.is_decision).map(|(it, &at)| (it.var, it.options[at as usize].0));
        Some(values.map(|(var, value)| var.within(var.bit(value))).collect())
    }
}
