//! Large neighbourhood search: most variables keep their values from the best solution, and the others are searched.
//! Each kind of neighbourhood adapts its size, and gets work by how often it has brought a better solution of late.

use super::cdcl::{Allowance, Role};
use super::hints::toward;
use super::neighbourhoods::{Graph, Kind, order};
use super::satisfy::Search;
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::base::scheduler::Scheduler;
use crate::base::{Budget, Result};
use crate::network::kernel::View;
use crate::network::model::Formula;

struct Arm {
    kind: Kind,
    is_relaxed: bool,
    /// The share of the variables that it frees.
    size: f64,
    credit: f64,
}

pub(super) struct Lns {
    vars: Vec<View>,
    graph: Graph,
    arms: Vec<Arm>,
    scheduler: Scheduler<usize>,
}

impl Lns {
    /// The variables are those that the model branches on, or else all that it names.
    pub fn new(search: &Search, formula: &Formula, cost: View, budget: &Budget) -> Result<Self> {
        let (domains, mut is_met) = (&search.kernel.domains, vec![false; search.kernel.domains.vars().len()]);
        let mut is_new = |var: &View| {
            var.index() != cost.index()
                && var.index() > 0
                && !std::mem::replace(&mut is_met[var.index()], true)
        };
        let hinted = search.cdcl.brancher.hints.iter().flat_map(|hint| &hint.vars);
        let mut vars = Vec::from_iter(hinted.copied().filter(&mut is_new));
        if vars.is_empty() {
            vars.extend(search.outputs.iter().copied().filter(is_new));
        }
        budget.reserve(100 * formula.statements.len())?;
        let graph = Graph::new(formula, &search.map, domains.vars().len(), cost);
        budget.tick(30 * graph.size)?;
        let plain =
            [Kind::Scattered, Kind::Stretch, Kind::Band, Kind::Values, Kind::Graph].map(|kind| (kind, false));
        let relaxed = [Kind::Disputed, Kind::Values, Kind::Graph, Kind::Scattered].map(|kind| (kind, true));
        let arm = |(kind, is_relaxed)| Arm {
            kind,
            is_relaxed,
            size: if is_relaxed { 0.3 } else { 0.2 },
            credit: 0.0,
        };
        let arms = Vec::from_iter(relaxed.into_iter().chain(plain).map(arm));
        Ok(Self { vars, graph, scheduler: Scheduler::new(1, 1, (0..arms.len()).map(|it| (it, 2))), arms })
    }

    /// Searches one neighbourhood of the target. It is `Infeasible` only if no solution is left anywhere.
    pub fn explore(&mut self, search: &mut Search, may_relax: bool, budget: &Budget) -> Result<Feasibility> {
        let start = budget.work();
        if !search.settle(budget)? {
            return Ok(Infeasible);
        }
        budget.tick(1000)?;
        let next =
            self.scheduler.next(|it| !self.vars.is_empty() && (may_relax || !self.arms[it].is_relaxed));
        let Some((number, _)) = next else { return Ok(Undecided) };
        let found = self.search(number, search, budget)?;
        let (size, growth) = (&mut self.arms[number].size, budget.params().lns_growth);
        match found {
            Infeasible => *size = (*size * growth).min(0.95),
            Undecided => *size = (*size / growth).max(0.001),
            Feasible => {
                for (other, arm) in self.arms.iter_mut().enumerate() {
                    arm.credit = 0.9 * arm.credit + f64::from(other == number);
                    self.scheduler.set_share(other, 2 + (2.0 * arm.credit) as u64);
                }
            }
        }
        self.scheduler.charge(number, budget.work() - start);
        Ok(if found == Feasible { found } else { Undecided })
    }

    fn search(&self, number: usize, search: &mut Search, budget: &Budget) -> Result<Feasibility> {
        let (Arm { kind, is_relaxed, size, .. }, cdcl) = (&self.arms[number], &mut search.cdcl);
        let Some(best) = &cdcl.brancher.target else { return Ok(Undecided) };
        let relaxation = cdcl.relaxation.as_ref().filter(|_| *kind == Kind::Disputed);
        let disputed = relaxation.map(|it| it.disputed(best, &search.kernel.domains)).unwrap_or_default();
        let (freed, is_disputed) =
            ((self.vars.len() as f64 * size).ceil() as usize, |var: View| disputed.contains(&var.index()));
        let random = &mut cdcl.brancher.random;
        let (mut kept, work) = order(*kind, (&self.vars, best), freed, (&self.graph, &is_disputed), random);
        budget.tick(work)?;
        kept.drain(..freed);
        random.shuffle(&mut kept);

        // A value that the better cost has ruled out is given up, so that the neighbourhood is seldom empty.
        let (mut assumptions, conflicts) = (Vec::new(), cdcl.conflicts + budget.params().lns_conflicts);
        for (var, value) in kept.into_iter().map(|it| (it.0.base(), it.1)) {
            while search.kernel.domains.contains(var, value) && !search.kernel.domains.is_fixed(var) {
                assumptions.push(toward(var, value, &search.kernel.domains));
                match cdcl.resume(&mut search.kernel, &assumptions, Allowance::NONE, budget)? {
                    Undecided => {}
                    settled => return Ok(settled),
                }
            }
        }
        let until = budget.work().saturating_add(budget.params().lns_work);
        let allowance = Allowance { conflicts: conflicts.saturating_sub(cdcl.conflicts), until };
        search.learn_as(
            if *is_relaxed { Role::Branches } else { Role::Idle },
            &assumptions,
            allowance,
            budget,
        )
    }
}
