//! A program as blocks, and the rows that link them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::diagram::{Diagram, Rule};
use super::partition::Partition;
use crate::base::{Budget, Result};
use crate::network::kernel::{Domains, View};
use crate::network::lp::program::{Column, Row};
use crate::network::lp::tableau::Link;

/// A variable with more values is left to the master.
const MOST_OPTIONS: u64 = 32;
const MOST_LAYERS: usize = 1 << 10;

/// What something adds to the cost, and to each linking row.
#[derive(Clone, Default)]
pub(super) struct Effect {
    pub cost: i64,
    pub entries: Vec<(u32, i64)>,
}

/// A variable of a block.
pub(super) struct Choice {
    pub var: View,
    pub is_decision: bool,
    /// Its base's values, with what each does.
    pub options: Vec<(i64, Effect)>,
}

pub(super) struct Block {
    pub choices: Vec<Choice>,
    pub diagram: Diagram,
    /// Its rows for which the diagram has no room, and those that are yet to be tried, with their numbers.
    pub rules: Vec<(usize, Rule)>,
    waiting: Vec<(usize, Rule)>,
}

pub(super) struct Decomposition {
    pub blocks: Vec<Block>,
    /// The ends of each linking row.
    pub ends: Vec<(i64, i64)>,
    /// The columns that are in no block, with their bounds.
    pub others: Vec<((i64, i64), Effect)>,
    /// The program, until its linking rows are known: each column's link and its place, and the rows.
    columns: Vec<(Link, Place)>,
    rows: Vec<Row>,
    linking: Vec<usize>,
}

#[derive(Clone, Copy)]
enum Place {
    /// A block and one of its choices.
    Inside(usize, usize),
    Other(usize),
}

impl Decomposition {
    /// `None` if the program has no such form. Its diagrams hold no rows yet.
    pub fn find(
        columns: impl Iterator<Item = (Column, Link)>,
        rows: Vec<Row>,
        decisions: &[View],
        domains: &Domains,
    ) -> Option<Self> {
        let columns = Vec::from_iter(
            columns.map(|(it, link)| (link, link.bounds(domains).unwrap_or(it.bounds), it.cost)),
        );
        let is_narrow = |var: &View| {
            !var.is_wide() && domains.as_block(*var).is_none() && domains.spread(*var) <= MOST_OPTIONS
        };
        let (mut vars, mut numbers) = (Vec::new(), HashMap::default());
        let number = |&(link, (low, high), _): &(Link, (i64, i64), i64)| {
            let var = link.var().map(View::base).filter(|it| low < high && is_narrow(it))?;
            Some(*numbers.entry(var.index()).or_insert_with(|| (vars.push(var), vars.len() - 1).1))
        };
        let var_of = Vec::from_iter(columns.iter().map(number));
        let mut ranks = vec![None; vars.len()];
        for (rank, var) in decisions.iter().enumerate().rev() {
            numbers.get(&var.index()).inspect(|&&at| ranks[at] = Some(rank));
        }
        let scope = |row: &Row| {
            let open =
                row.terms.iter().map(|it| it.0 as usize).filter(|&it| columns[it].1.0 < columns[it].1.1);
            let mut scope = open.map(|it| var_of[it]).collect::<Option<Vec<_>>>()?;
            scope.sort_unstable();
            scope.dedup();
            Some(scope)
        };
        let scopes = Vec::from_iter(rows.iter().map(scope));
        let Partition { blocks: members, homes } = Partition::find(&ranks, &scopes)?;
        members.iter().all(|it| it.len() <= MOST_LAYERS).then_some(())?;

        let (mut blocks, mut places) = (Vec::new(), vec![None; vars.len()]);
        for (block, members) in members.iter().enumerate() {
            let choice = |(at, &own): (usize, &usize)| {
                let var = vars[own];
                let values = (domains.min(var)..=domains.max(var)).filter(|&it| domains.contains(var, it));
                places[own] = Some(Place::Inside(block, at));
                Choice {
                    var,
                    is_decision: ranks[own].is_some(),
                    options: values.map(|it| (it, Effect::default())).collect(),
                }
            };
            let choices = Vec::from_iter(members.iter().enumerate().map(choice));
            blocks.push(Block {
                diagram: Diagram::new(choices.iter().map(|it| it.options.len())),
                choices,
                rules: Vec::new(),
                waiting: Vec::new(),
            });
        }
        let (ends, others, linking) = Default::default();
        let mut it = Self { blocks, ends, others, columns: Vec::new(), rows, linking };
        for (column, (&(link, bounds, cost), var)) in columns.iter().zip(var_of).enumerate() {
            let place = var.and_then(|var| places[var]).unwrap_or_else(|| {
                it.others.push((bounds, Effect::default()));
                Place::Other(it.others.len() - 1)
            });
            it.columns.push((link, place));
            it.each_effect(column, |effect, times| {
                effect.cost.checked_add(cost.checked_mul(times)?).map(|sum| effect.cost = sum)
            })?;
        }
        for (row, (home, scope)) in homes.into_iter().zip(scopes).enumerate() {
            match home {
                Some(block) => {
                    let rule = it.rule(row);
                    it.blocks[block].waiting.push((row, rule));
                }
                None => it.linking.extend(scope.is_none_or(|it| !it.is_empty()).then_some(row)),
            }
        }
        for Block { waiting, .. } in &mut it.blocks {
            waiting.sort_by_key(|(row, it)| {
                Reverse((it.span().1 - it.span().0, it.high - it.low, it.span(), *row))
            });
        }
        Some(it)
    }

    /// Shows what a column counts towards, and how many times.
    fn each_effect(
        &mut self,
        column: usize,
        mut show: impl FnMut(&mut Effect, i64) -> Option<()>,
    ) -> Option<()> {
        match self.columns[column] {
            (_, Place::Other(at)) => show(&mut self.others[at].1, 1),
            (link, Place::Inside(block, at)) => self.blocks[block].choices[at]
                .options
                .iter_mut()
                .try_for_each(|it| show(&mut it.1, link.value_at(it.0))),
        }
    }

    /// A row whose columns are in one block, or are fixed.
    fn rule(&self, row: usize) -> Rule {
        let (Row { terms, low, high, .. }, mut amounts, mut fixed) = (&self.rows[row], BTreeMap::new(), 0);
        for &(column, times) in terms {
            match self.columns[column as usize] {
                (_, Place::Other(at)) => fixed += times * self.others[at].0.0,
                (link, Place::Inside(block, at)) => {
                    let options = &self.blocks[block].choices[at].options;
                    let own = amounts.entry(at).or_insert_with(|| vec![0; options.len()]);
                    own.iter_mut().zip(options).for_each(|(sum, it)| *sum += times * link.value_at(it.0));
                }
            }
        }
        Rule { terms: amounts.into_iter().collect(), low: low - fixed, high: high - fixed }
    }

    /// Puts a block's rows into its diagram, the narrowest first. Those for which it has no room become linking rows.
    /// Tells whether it is done before the work reaches `until`.
    pub fn compile(&mut self, block: usize, until: u64, budget: &Budget) -> Result<bool> {
        let most = budget.params().pricing_cells / self.blocks.len();
        let Block { diagram, rules, waiting, .. } = &mut self.blocks[block];
        budget.reserve(32 * most)?;
        while let Some((row, rule)) = waiting.pop() {
            if !diagram.restrict(&rule, most) {
                self.linking.push(row);
                rules.push((row, rule));
            }
            budget.tick(std::mem::take(&mut diagram.work))?;
            if budget.work() >= until {
                return Ok(false);
            }
        }
        diagram.reduce();
        Ok(true)
    }

    /// Once every block is compiled: enters the linking rows into the effects.
    pub fn link(&mut self) {
        let rows = std::mem::take(&mut self.rows);
        for (number, row) in (0..).zip(std::mem::take(&mut self.linking).into_iter().map(|it| &rows[it])) {
            self.ends.push((row.low, row.high));
            for &(column, coefficient) in &row.terms {
                self.each_effect(column as usize, |effect, times| {
                    effect.entries.extend((times != 0).then_some((number, coefficient * times)));
                    Some(())
                });
            }
        }
    }
}

impl Block {
    /// What a path does, unless its cost overflows.
    pub fn effect(&self, path: &[u8]) -> Option<Effect> {
        let mut total = Effect::default();
        for (choice, &option) in self.choices.iter().zip(path) {
            let Effect { cost, entries } = &choice.options[option as usize].1;
            total.cost = total.cost.checked_add(*cost)?;
            total.entries.extend(entries);
        }
        total.entries.sort_unstable();
        total.entries.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 += next.1).is_some());
        total.entries.retain(|it| it.1 != 0);
        Some(total)
    }

    /// Its part of a solution, unless that takes a value which had been ruled out before.
    pub fn path_in(&self, solution: &[i64]) -> Option<Vec<u8>> {
        let option = |it: &Choice| {
            it.options.iter().position(|option| Some(&option.0) == solution.get(it.var.index()))
        };
        self.choices.iter().map(|it| option(it).map(|at| at as u8)).collect()
    }
}
