//! Large neighbourhood search: most of the best solution is kept, and the rest is searched. Each kind of neighbourhood
//! adapts its size, and gets work by how often it has brought a better solution of late.

use super::cdcl::{Allowance, Role};
use super::neighbourhoods::{Kind, Structure};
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
        Ok(Self { structure, scheduler: Scheduler::new(1, 1, (0..arms.len()).map(|it| (it, 2))), arms })
    }

    /// Searches one neighbourhood of the target. It is `Infeasible` only if no solution is left anywhere.
    pub fn explore(&mut self, search: &mut Search, may_relax: bool, budget: &Budget) -> Result<Feasibility> {
        let start = budget.work();
        if !search.settle(budget)? {
            return Ok(Infeasible);
        }
        budget.tick(1000)?;
        let next = self
            .scheduler
            .next(|it| !self.structure.decisions.is_empty() && (may_relax || !self.arms[it].is_relaxed));
        let Some((number, _)) = next else { return Ok(Undecided) };
        let found = self.search(&self.arms[number], search, budget)?;
        if std::env::var_os("DBG2").is_some() {
            let a = &self.arms[number];
            eprintln!(
                "  arm {:?} {:?} {} {:.2} {found:?} {}k",
                a.kind,
                a.hold,
                a.is_relaxed,
                a.size,
                (budget.work() - start) / 1000
            );
        }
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
        let is_loose = |var: &View| *hold == Hold::Orders && structure.is_quantity[var.index()];
        let (mut kept, mut is_held) = (Vec::new(), vec![false; structure.is_quantity.len()]);
        // Times and choices have no scale in common, so a band is taken of each by itself.
        let (first, second): (Vec<_>, Vec<_>) =
            all.iter().partition(|var| *kind != Kind::Band || is_loose(var));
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

    fn search(&self, arm: &Arm, search: &mut Search, budget: &Budget) -> Result<Feasibility> {
        let Search { cdcl, kernel, .. } = search;
        let Some(best) = &cdcl.brancher.target else { return Ok(Undecided) };
        let relaxation = cdcl.relaxation.as_ref().filter(|_| arm.kind == Kind::Disputed);
        let disputed = relaxation.map(|it| it.disputed(best, &kernel.domains)).unwrap_or_default();
        let kept =
            self.kept(arm, best, &|var| disputed.contains(&var.index()), &mut cdcl.brancher.random, budget)?;

        // What the better cost has ruled out is given up, so that the neighbourhood is seldom empty.
        let (mut assumptions, conflicts) = (Vec::new(), cdcl.conflicts + budget.params().lns_conflicts);
        for mut group in kept {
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
        let until = budget.work().saturating_add(budget.params().lns_work);
        let allowance = Allowance { conflicts: conflicts.saturating_sub(cdcl.conflicts), until };
        search.learn_as(
            if arm.is_relaxed { Role::Branches } else { Role::Idle },
            &assumptions,
            allowance,
            budget,
        )
    }
}
