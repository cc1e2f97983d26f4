//! Large neighbourhood search: most of the best solution is kept, and the rest is searched. Each kind of neighbourhood
//! adapts its size, and gets work by how often it has brought a better solution of late.

use super::cdcl::{Allowance, Role};
use super::neighbourhoods::{Kind, Structure};
use super::objective::Objective;
use super::satisfy::Search;
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::base::scheduler::Scheduler;
use crate::base::{Budget, Random, Result};
use crate::network::kernel::{Lit, View};
use crate::network::model::Formula;

/// What is kept of the variables that are not freed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Hold {
    Values,
    /// The same for the successors of a circuit, and nothing else.
    Successors,
    /// Times and amounts keep only their order, which makes a partial-order schedule.
    Orders,
}

struct Arm {
    kind: Kind,
    hold: Hold,
    is_relaxed: bool,
    /// The share of the variables that it frees.
    size: f64,
    credit: f64,
}

pub(super) struct Lns {
    structure: Structure,
    arms: Vec<Arm>,
    scheduler: Scheduler<usize>,
    /// A neighbourhood that has just brought a better solution, and so is searched on.
    current: Option<Neighbourhood>,
}

struct Neighbourhood {
    arm: usize,
    kept: Vec<[Lit; 2]>,
    /// By how much the next solution is to be better. While improvements come easily, ever larger ones are tried.
    stride: u64,
    /// The conflicts and the work that it may still take.
    conflicts: u64,
    work: u64,
}

impl Lns {
    pub fn new(search: &Search, formula: &Formula, cost: View, budget: &Budget) -> Result<Self> {
        use Kind::{Band, Disputed, Graph, Route, Scattered, Stretch, Values};
        budget.reserve(100 * formula.statements.len())?;
        let (structure, mut arms) = (Structure::new(search, formula, cost), Vec::new());
        budget.tick(30 * structure.size)?;
        let mut add = |hold, is_relaxed, kinds: &[Kind]| {
            arms.extend(kinds.iter().map(|&kind| Arm { kind, hold, is_relaxed, size: 0.2, credit: 0.0 }));
        };
        let has_quantities = structure.decisions.iter().any(|var| structure.is_quantity[var.index()]);
        if structure.successors.len() > 4 {
            add(Hold::Successors, true, &[Disputed, Route]);
            add(Hold::Successors, false, &[Route, Route, Scattered]);
            add(Hold::Values, false, &[Graph]);
        } else if has_quantities {
            add(Hold::Orders, true, &[Disputed]);
            add(Hold::Orders, false, &[Band, Scattered, Graph]);
            add(Hold::Values, false, &[Scattered, Stretch, Band]);
        } else {
            add(Hold::Values, true, &[Disputed, Values, Graph, Scattered]);
            add(Hold::Values, false, &[Scattered, Stretch, Band, Values, Graph]);
        }
        Ok(Self {
            structure,
            scheduler: Scheduler::new(1, 1, (0..arms.len()).map(|it| (it, 2))),
            arms,
            current: None,
        })
    }

    /// Searches a neighbourhood of the target, which has this value and this gap to the bound. It is `Infeasible` only if no
    /// solution is left anywhere.
    pub fn explore(
        &mut self,
        search: &mut Search,
        (objective, value, gap): (Objective<View>, i128, u64),
        may_relax: bool,
        budget: &Budget,
    ) -> Result<Feasibility> {
        let (start, conflicts, params) = (budget.work(), search.cdcl.conflicts, budget.params());
        if !search.settle(budget)? {
            return Ok(Infeasible);
        }
        budget.tick(1000)?;
        let is_new = self.current.is_none();
        let Some(mut it) =
            self.current.take().map_or_else(|| self.choose(search, may_relax, budget), |it| Ok(Some(it)))?
        else {
            return Ok(Undecided);
        };
        it.stride = it.stride.min(gap / 2).max(1);
        let aim = objective.at_most(value - i128::from(it.stride));
        let found = self.search(&it, aim, search, budget)?;
        self.scheduler.charge(it.arm, budget.work() - start);
        it.conflicts = it.conflicts.saturating_sub(search.cdcl.conflicts - conflicts);
        it.work = it.work.saturating_sub(budget.work() - start);
        let Arm { size, is_relaxed, .. } = &mut self.arms[it.arm];
        let growth = params.lns_growth.powi(1 + i32::from(*is_relaxed));
        match found {
            Feasible => {
                if is_new {
                    self.reward(it.arm);
                }
                let stride = if self.arms[it.arm].is_relaxed {
                    1
                } else {
                    it.stride.saturating_mul(params.lns_stride_growth)
                };
                self.current = Some(Neighbourhood {
                    stride,
                    conflicts: it.conflicts.max(params.lns_conflicts / 2),
                    ..it
                });
                return Ok(Feasible);
            }
            Infeasible if it.stride > 1 => self.current = Some(Neighbourhood { stride: it.stride / 8, ..it }),
            Undecided if it.stride > 1 => {}
            Infeasible => *size = (*size * growth).min(0.95),
            Undecided => *size = (*size / growth).max(0.001),
        }
        Ok(Undecided)
    }

    fn reward(&mut self, number: usize) {
        for (other, arm) in self.arms.iter_mut().enumerate() {
            arm.credit = 0.9 * arm.credit + f64::from(other == number);
            self.scheduler.set_share(other, 2 + (2.0 * arm.credit) as u64);
        }
    }

    fn choose(
        &mut self,
        search: &mut Search,
        may_relax: bool,
        budget: &Budget,
    ) -> Result<Option<Neighbourhood>> {
        let next = self
            .scheduler
            .next(|it| !self.structure.decisions.is_empty() && (may_relax || !self.arms[it].is_relaxed));
        let (Search { cdcl, kernel, .. }, params) = (search, budget.params());
        let Some(((arm, _), best)) = next.zip(cdcl.brancher.target.as_ref()) else { return Ok(None) };
        let relaxation = cdcl.relaxation.as_ref().filter(|_| self.arms[arm].kind == Kind::Disputed);
        let disputed = relaxation.map(|it| it.disputed(best, &kernel.domains)).unwrap_or_default();
        let kept = self.kept(
            &self.arms[arm],
            best,
            &|var| disputed.contains(&var.index()),
            &mut cdcl.brancher.random,
            budget,
        )?;
        Ok(Some(Neighbourhood {
            arm,
            kept,
            stride: 1,
            conflicts: params.lns_conflicts,
            work: params.lns_work,
        }))
    }

    /// The literals that keep part of the incumbent, in groups that stand or fall together.
    fn kept(
        &self,
        Arm { kind, hold, size, .. }: &Arm,
        best: &[i64],
        is_disputed: &dyn Fn(View) -> bool,
        random: &mut Random,
        budget: &Budget,
    ) -> Result<Vec<[Lit; 2]>> {
        let structure = &self.structure;
        let all = if *hold == Hold::Successors { &structure.successors } else { &structure.decisions };
        budget.tick(2 * all.len())?;
        let is_loose = |var: &View| *hold == Hold::Orders && structure.is_quantity[var.index()];
        let (mut kept, mut is_held) = (Vec::new(), vec![false; structure.is_quantity.len()]);
        // Times and choices have no scale in common, so a band is taken of each by itself.
        let (first, second): (Vec<_>, Vec<_>) = all
            .iter()
            .filter(|&&var| !structure.is_passed_over(var, best))
            .partition(|var| *kind != Kind::Band || is_loose(var));
        for vars in [first, second].into_iter().filter(|it| !it.is_empty()) {
            let freed = (vars.len() as f64 * size).ceil() as usize;
            let (order, work) = structure.order(*kind, (&vars, best), freed, is_disputed, random);
            budget.tick(work)?;
            for &(var, value) in &order[freed..] {
                is_held[var.index()] = true;
                match (is_loose(&var), structure.is_unordered_start[var.index()]) {
                    (false, _) => kept.push([var.base().at_least(value), var.base().at_most(value)]),
                    (true, true) => kept.push([var.at_most(var.value(value)), Lit::TRUE]),
                    (true, false) => {}
                }
            }
        }
        random.shuffle(&mut kept);
        if *hold == Hold::Orders {
            let is_kept = |&&(lit, pair): &&(Lit, [usize; 2])| {
                pair.iter().all(|&var| is_held[var])
                    && best.get(lit.var().index()).is_some_and(|&it| lit.holds_for(it))
            };
            kept.extend(structure.orders.iter().filter(is_kept).map(|it| [it.0, Lit::TRUE]));
            budget.tick(4 * structure.orders.len())?;
        }
        Ok(kept)
    }

    fn search(
        &self,
        it: &Neighbourhood,
        aim: Lit,
        search: &mut Search,
        budget: &Budget,
    ) -> Result<Feasibility> {
        let Search { cdcl, kernel, .. } = search;
        // What the better cost has ruled out is given up, so that the neighbourhood is seldom empty.
        let (mut assumptions, conflicts) = (Vec::new(), cdcl.conflicts + it.conflicts);
        for mut group in it.kept.iter().copied() {
            if !group[0].is_wide() && group[0].slot() == group[1].slot() {
                group = [group[0].and(group[1]), Lit::TRUE];
            }
            for lit in group {
                if !kernel.domains.is_true(lit) && !group.iter().any(|&it| kernel.domains.is_false(it)) {
                    assumptions.push(lit);
                    if let settled @ (Feasible | Infeasible) =
                        cdcl.resume(kernel, &assumptions, Allowance::NONE, budget)?
                    {
                        return Ok(settled);
                    }
                }
            }
        }
        assumptions.push(aim);
        let until = budget.work().saturating_add(it.work);
        let allowance = Allowance { conflicts: conflicts.saturating_sub(cdcl.conflicts), until };
        search.learn_as(
            if self.arms[it.arm].is_relaxed { Role::Branches } else { Role::Idle },
            &assumptions,
            allowance,
            budget,
        )
    }
}
