//! What a search asks of the relaxation: a bound and cuts at the root, and pruning and a decision at each node.

use super::branching::Brancher;
use super::certificate::Goal;
use super::cuts::Separator;
use super::dimensions::Implications;
use super::encode::encode;
use super::lemmas::Lemmas;
use super::linearise::{Linearisation, Tours};
use super::program::{Column, Meaning, Row};
use super::simplex::{Effort, Status};
use super::tableau::{Link, Tableau};
use crate::base::{Budget, Result};
use crate::network::kernel::{Domains, Kernel, Lit};
use crate::network::lower::Map;
use crate::network::model::{Domain, Formula, Literal, Sum, Var};

/// What a statement's rows and columns take, at a guess.
const BYTES_A_STATEMENT: usize = 600;
/// Solving again at one node, because its last lemma has changed it, stops after so many times.
const MOST_ROUNDS: u32 = 4;

pub(crate) struct Relaxation {
    tableau: Tableau,
    goal: Option<Goal>,
    separator: Separator,
    brancher: Brancher,
    /// The number of the propagator that enforces its lemmas.
    lemmas: usize,
    status: Status,
    /// The goal's room when it was last solved.
    room: i128,
    /// How often it has been solved at the present node.
    rounds: u32,
    /// The objective before any cut and after the last, and the rounds of cuts in a row that have gained little.
    progress: Option<(f64, f64, u32)>,
    /// The work that cuts may still take. Solving again after them is taken to cost as much as finding them.
    cutting_credit: i64,
    /// The last optimum at the root, and its lower bound on the objective's value.
    pub root_values: Vec<f64>,
    pub root_bound: Option<i128>,
    /// The nodes that it has refuted.
    pub refutations: u64,
    /// Some rule has no rows, or only weaker ones.
    pub is_partial: bool,
}

impl Relaxation {
    /// At a fixpoint of the root. The objective is to make `sign × cost` least. `None` if no rule has a row.
    pub fn new(
        formula: &Formula,
        objective: Option<(i64, Var)>,
        (kernel, map): (&mut Kernel, &mut Map),
        budget: &Budget,
    ) -> Result<Option<Self>> {
        budget.reserve(BYTES_A_STATEMENT * (formula.statements.len() + formula.domains.len()))?;
        budget.tick(50 * formula.domains.len())?;
        let (variables, mut domains) = (formula.domains.len(), map.domains(&kernel.domains));
        domains.extend(map.selectors.iter().map(|_| Domain::range(0, 1)));
        let mut linear = Linearisation::new(formula, domains, &|_| true, budget)?;
        if !linear.circuits.is_empty() && map.selectors.is_empty() {
            let implications = Implications::new(formula, &linear.domains, budget)?;
            for Tours { arcs, depot, dimensions } in &mut linear.circuits {
                let is_skipped = |node: usize| {
                    Some(node) != *depot
                        && arcs[node][node].canonical(&linear.domains[arcs[node][node].var().index()])
                            != Literal::FALSE
                };
                if !(0..arcs.len()).any(is_skipped) {
                    *dimensions = implications.dimensions(arcs, *depot, budget)?;
                }
            }
        }
        let mut program = encode(&linear, &Sum::of(objective, 0), budget)?;
        drop(linear);
        let mut priorities = vec![None; variables];
        for (number, hint) in formula.hints.iter().enumerate().rev() {
            hint.vars.iter().for_each(|var| priorities[var.index()] = Some(number as u32));
        }
        for column in &mut program.columns {
            let var = match column.meaning {
                Meaning::Value(var) => var,
                Meaning::Truth(literal) => literal.var(),
            };
            column.priority = priorities.get(var.index()).copied().flatten();
        }
        program.reduce(budget)?;
        if program.rows.is_empty() {
            return Ok(None);
        }
        let link = |column: &Column| match column.meaning {
            Meaning::Value(var) if var.index() < variables => Link::Value(map.view(var)),
            Meaning::Truth(literal) => match literal.var().index().checked_sub(variables) {
                None => Link::Truth(map.lit(literal, kernel)),
                Some(number) => map.selectors.get(number).map_or(Link::None, |&it| Link::Truth(it)),
            },
            Meaning::Value(_) => Link::None,
        };
        let links = program.columns.iter().map(link).collect();
        let goal = objective
            .filter(|_| program.columns.iter().any(|column| column.cost != 0))
            .map(|(sign, cost)| Goal { sign, cost: map.view(cost), constant: program.constant });
        Ok(Some(Self {
            goal,
            is_partial: program.is_partial,
            separator: Separator::new(std::mem::take(&mut program.circuits)),
            brancher: Brancher::new(&program),
            tableau: Tableau::new(program, links),
            lemmas: Lemmas::post(kernel),
            status: Status::Unfinished,
            room: 0,
            rounds: 0,
            progress: None,
            cutting_credit: 0,
            root_values: Vec::new(),
            root_bound: None,
            refutations: 0,
        }))
    }

    pub fn columns(&self) -> impl ExactSizeIterator<Item = (Column, Link)> {
        self.tableau.columns.iter().copied().zip(self.tableau.links.iter().copied())
    }

    /// Its rows, without the cuts.
    pub fn rows(&self) -> impl Iterator<Item = &Row> + Clone {
        self.tableau.active.iter().chain(&self.tableau.pool).filter(|it| !it.is_cut).map(|it| &it.row)
    }

    /// The indexes of the variables in which a solution differs from the last optimum at the root.
    pub fn disputed(&self, phases: &[i64], domains: &Domains) -> foldhash::HashSet<usize> {
        let differs = |(link, value): (&Link, &f64)| {
            ((link.value_in(phases)? as f64 - value).abs() > 0.01)
                .then_some(domains.owner(link.var()?).index())
        };
        self.tableau.links.iter().zip(&self.root_values).filter_map(differs).collect()
    }

    /// Whether it has reached an optimum at the root.
    pub fn is_solved(&self) -> bool {
        self.progress.is_some()
    }

    /// The most that the columns' costs may add up to, if they have any.
    pub fn room(&self, domains: &Domains) -> Option<i128> {
        self.goal.map(|goal| goal.room(domains))
    }

    /// The objective's value where the columns' costs add up to this.
    pub fn value_of(&self, costs: i128) -> Option<i128> {
        self.goal.map(|goal| goal.constant + costs)
    }

    /// Solves for the bounds as last read, and submits the lemma. Returns whether there was one.
    fn solve(&mut self, kernel: &mut Kernel, effort: Effort, budget: &Budget) -> Result<bool> {
        let (tableau, room) = (&mut self.tableau, self.goal.map(|goal| goal.room(&kernel.domains)));
        let cutoff = room.map_or(f64::INFINITY, |room| room as f64 + 1e-3);
        (self.status, self.room) = (Status::Unfinished, room.unwrap_or(0));
        self.status = tableau.solve(cutoff, effort, budget)?;
        let simplex = &mut tableau.simplex;
        let is_close =
            kernel.domains.level() == 0 || simplex.objective() + simplex.greatest_penalty() > cutoff - 0.01;
        let lemma = match (self.status, self.goal) {
            (Status::Infeasible, _) => Some((simplex.ray(), None)),
            (_, goal @ Some(_)) if is_close => Some((simplex.dual_multipliers(), goal)),
            _ => None,
        };
        let lemma = lemma.and_then(|(multipliers, goal)| tableau.lemma(&multipliers, goal, &kernel.domains));
        budget.tick(std::mem::take(&mut tableau.sum.work))?;
        self.refutations +=
            u64::from(matches!(self.status, Status::Infeasible | Status::CutOff) && lemma.is_some());
        Ok(lemma.map(|lemma| Lemmas::submit(self.lemmas, lemma, kernel)).is_some())
    }

    /// At the root: solves, and adds cuts for as long as they gain enough. Returns whether it got as far as an optimum
    /// before the work reached `until`. Another call goes on from there.
    pub fn strengthen(&mut self, kernel: &mut Kernel, until: u64, budget: &Budget) -> Result<bool> {
        self.leave_node();
        self.cutting_credit += (until.saturating_sub(budget.work()).min(1 << 50) / 100
            * budget.params().lp_cutting_percent) as i64;
        while kernel.propagate(budget)? {
            self.tableau.read(&kernel.domains);
            self.solve(kernel, Effort { steps: usize::MAX, until }, budget)?;
            if !kernel.propagate(budget)? || self.status != Status::Optimal {
                return Ok(self.status != Status::Unfinished);
            }
            let objective = self.tableau.simplex.objective();
            self.root_values.clone_from(&self.tableau.values);
            self.root_bound = self
                .goal
                .map(|goal| goal.constant + (objective - 1e-6 * (1.0 + objective.abs())).ceil() as i128);
            let (first, last, stalls) = self.progress.get_or_insert((objective, f64::NEG_INFINITY, 0));
            let gap = if self.goal.is_some() { self.room as f64 + 1.0 - objective } else { f64::INFINITY };
            let has_gained = objective - *last
                > 1e-7 * objective.abs()
                    + budget.params().lp_least_gain * gap.min(4.0 * (objective - *first));
            (*last, *stalls) = (objective, if has_gained { 0 } else { *stalls + 1 });
            if *stalls >= budget.params().lp_stalled_rounds
                || budget.work() >= until
                || self.cutting_credit < 0
                || self.goal.is_none() && self.refutations == 0
            {
                break;
            }
            let start = budget.work();
            let cuts = self.separator.at_root(&mut self.tableau, kernel, budget)?;
            self.cutting_credit -= 2 * (budget.work() - start) as i64;
            if cuts.is_empty() {
                *stalls += budget.params().lp_stalled_rounds;
                kernel.propagate(budget)?;
                break;
            }
            self.tableau.add_cuts(cuts, true);
            self.status = Status::Unfinished;
        }
        Ok(true)
    }

    /// At a fixpoint. Returns whether it has given the kernel more to propagate.
    pub fn propagate(&mut self, kernel: &mut Kernel, budget: &Budget) -> Result<bool> {
        while !self.brancher.is_following() && self.rounds < MOST_ROUNDS {
            let is_kept = self.tableau.read(&kernel.domains) && self.status == Status::Optimal;
            if is_kept && self.room(&kernel.domains).unwrap_or(0) == self.room {
                let cuts = self.separator.at_node(&mut self.tableau);
                if cuts.is_empty() {
                    break;
                }
                self.tableau.add_cuts(cuts, false);
            }
            let effort = Effort { steps: budget.params().lp_node_steps, until: u64::MAX };
            let has_lemma = self.solve(kernel, effort, budget)?;
            self.rounds = if self.status == Status::Optimal { self.rounds + 1 } else { MOST_ROUNDS };
            if has_lemma {
                return Ok(true);
            }
        }
        self.brancher.observe(self.tableau.simplex.objective());
        Ok(false)
    }

    /// A decision, if it has an opinion. Unless it `branches`, it has one only about an optimum in whole numbers.
    pub fn choose(
        &mut self,
        domains: &Domains,
        branches: bool,
        dives: bool,
        budget: &Budget,
    ) -> Result<Option<Lit>> {
        self.rounds = 0;
        if self.status != Status::Optimal {
            return Ok(None);
        }
        let cutoff = self.goal.filter(|_| !dives).map(|_| self.room as f64 + 1e-3);
        self.brancher.choose(&mut self.tableau, domains, (branches, cutoff), budget)
    }

    /// Hears that the last decision has failed.
    pub fn note_conflict(&mut self) {
        self.brancher.observe_failure(self.room as f64 + 1.0);
    }

    /// Hears that the search has gone back.
    pub fn leave_node(&mut self) {
        self.rounds = 0;
        self.brancher.forget();
    }
}
