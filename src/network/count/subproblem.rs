//! Parts of a network that can be counted on their own, and the keys by which they are known again.

use std::rc::Rc;

use super::order::arrange;
use super::residual::{GUARD, Residuals};
use crate::network::kernel::{Domains, Kernel, View};

/// Two subproblems with the same key have the same solutions. It is exact, not a hash.
pub(super) enum Subproblem {
    /// One variable, free to take any value left.
    Free(View),
    /// Variables that are tied to each other and to no others, in the order of their ranks.
    Component { vars: Vec<View>, key: Vec<u64> },
    /// What is left of a narrow component from one of its variables on.
    Suffix { order: Rc<[View]>, from: usize, frontier: Frontier, key: Vec<u64> },
}

/// All in which a suffix differs from how it was at the start.
#[derive(Default)]
pub(super) struct Frontier {
    narrowed: Vec<View>,
    constraints: Vec<u32>,
}

pub(super) struct Splitter {
    residuals: Residuals,
    is_named: Vec<bool>,
    /// For each variable, its place in its first component's order.
    ranks: Vec<usize>,
    /// For each variable, the last split that met it.
    met: Vec<u64>,
    splits: u64,
}

fn write_domain(var: View, domains: &Domains, key: &mut Vec<u64>) {
    let tag = (var.index() as u64) << 32;
    match domains.bits(var) {
        _ if domains.is_fixed(var) => key.push(tag | 1),
        _ if domains.has_holes(var) => {
            let values = domains.base_values(var);
            key.extend([tag, values.intervals().len() as u64]);
            key.extend(values.intervals().iter().flat_map(|&(low, high)| [low as u64, high as u64]));
        }
        _ if var.is_wide() => key.extend([tag, 1, domains.min(var) as u64, domains.max(var) as u64]),
        bits @ ..0x1_0000_0000 => key.push(tag | bits),
        bits => key.extend([tag, bits]),
    }
}

impl Splitter {
    pub fn new(kernel: &Kernel, named: impl Iterator<Item = View>) -> Self {
        let count = kernel.domains.vars().len();
        let mut is_named = vec![false; count];
        named.for_each(|var| is_named[var.index()] = true);
        Self {
            residuals: Residuals::new(kernel),
            is_named,
            ranks: Vec::from_iter(0..count),
            met: vec![0; count],
            splits: 0,
        }
    }

    pub fn is_named(&self, var: View) -> bool {
        self.is_named[var.index()]
    }

    /// The work done since this was last asked.
    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.residuals.work)
    }

    /// The subproblems of the whole network, at the fixpoint of level 0. A sweep would count the values of auxiliaries.
    pub fn roots(&mut self, kernel: &mut Kernel, may_sweep: bool) -> Vec<Subproblem> {
        let all = Vec::from_iter(
            kernel
                .domains
                .vars()
                .iter()
                .map(|var| var.base())
                .filter(|&var| kernel.domains.as_block(var).is_none()),
        );
        let mut roots = Vec::new();
        self.each_component(kernel, &all, |splitter, domains, mut vars, ties| {
            if ties.is_empty() {
                return roots.push(Subproblem::Free(vars[0]));
            }
            vars.sort_unstable_by_key(|var| var.index());
            let members = |&tie: &usize| {
                let open = &splitter.residuals.open[splitter.residuals.ties[tie].open.clone()];
                let mut members = Vec::from_iter(
                    open.iter().map(|var| vars.partition_point(|it| it.index() < var.index())),
                );
                members.sort_unstable();
                members.dedup();
                members
            };
            let (order, is_narrow) = arrange(
                &vars,
                |var| splitter.is_named(var),
                &Vec::from_iter(ties.iter().map(members)),
                domains,
            );
            order.iter().enumerate().for_each(|(rank, var)| splitter.ranks[var.index()] = rank);
            roots.push(match is_narrow && may_sweep {
                true => Subproblem::Suffix {
                    key: vec![!(order[0].index() as u64), 0],
                    order: order.into(),
                    from: 0,
                    frontier: Frontier::default(),
                },
                false => splitter.component(order, ties, domains),
            });
        });
        roots
    }

    /// What is left of a subproblem after the changes of the current level.
    pub fn children(&mut self, kernel: &mut Kernel, parent: &Subproblem) -> Vec<Subproblem> {
        let mut children = Vec::new();
        match parent {
            Subproblem::Free(_) => {}
            Subproblem::Component { vars, .. } => {
                self.each_component(kernel, vars, |splitter, domains, vars, ties| {
                    children.push(if ties.is_empty() {
                        Subproblem::Free(vars[0])
                    } else {
                        splitter.component(vars, ties, domains)
                    });
                })
            }
            Subproblem::Suffix { order, from, frontier, .. } => {
                children.extend(self.advance(kernel, order, *from, frontier))
            }
        }
        children
    }

    fn component(&self, mut vars: Vec<View>, mut ties: Vec<usize>, domains: &Domains) -> Subproblem {
        vars.sort_unstable_by_key(|var| self.ranks[var.index()]);
        ties.retain(|&tie| !self.residuals.ties[tie].is_implied);
        ties.sort_unstable_by_key(|&tie| (self.residuals.ties[tie].constraint, tie));
        let mut key = Vec::with_capacity(1 + vars.len() + 2 * ties.len());
        key.push(vars.len() as u64);
        vars.iter().for_each(|&var| write_domain(var, domains, &mut key));
        ties.into_iter().for_each(|tie| self.residuals.write(tie, &mut key));
        Subproblem::Component { vars, key }
    }

    /// Shows `each` the components of the open ones among these variables, with their ties.
    fn each_component(
        &mut self,
        kernel: &mut Kernel,
        among: &[View],
        mut each: impl FnMut(&mut Self, &Domains, Vec<View>, Vec<usize>),
    ) {
        self.residuals.refresh();
        self.splits += 1;
        self.residuals.work += 50 + 10 * among.len();
        for &seed in among {
            if kernel.domains.is_fixed(seed)
                || std::mem::replace(&mut self.met[seed.index()], self.splits) == self.splits
            {
                continue;
            }
            let (mut vars, mut ties, mut done) = (vec![seed], Vec::new(), 0);
            while let Some(&var) = vars.get(done) {
                done += 1;
                for at in 0..self.residuals.uses[var.index()].len() {
                    let (constraint, position) = self.residuals.uses[var.index()][at];
                    for number in self.residuals.describe(kernel, constraint) {
                        let (tie, open) = (&mut self.residuals.ties[number], &self.residuals.open);
                        let is_in = || {
                            (position == GUARD || tie.positions.contains(&(position as usize)))
                                && open[tie.open.clone()].iter().any(|it| it.index() == var.index())
                        };
                        if tie.is_visited || !is_in() {
                            continue;
                        }
                        tie.is_visited = true;
                        ties.push(number);
                        let is_new = |other: &&View| {
                            std::mem::replace(&mut self.met[other.index()], self.splits) != self.splits
                        };
                        vars.extend(open[tie.open.clone()].iter().filter(is_new).map(|other| other.base()));
                    }
                }
            }
            each(self, &kernel.domains, vars, ties);
        }
    }

    fn advance(
        &mut self,
        kernel: &mut Kernel,
        order: &Rc<[View]>,
        from: usize,
        earlier: &Frontier,
    ) -> Option<Subproblem> {
        let domains = &kernel.domains;
        let from = from + order[from..].iter().position(|&var| !domains.is_fixed(var))?;
        let changed = domains.trail[domains.start_of(domains.level())..]
            .iter()
            .map(|change| domains.owner(change.lit.var()));
        let is_ahead =
            |var: &View| self.ranks[var.index()] >= from && order.get(self.ranks[var.index()]) == Some(var);
        let mut narrowed =
            Vec::from_iter(changed.clone().chain(earlier.narrowed.iter().copied()).filter(is_ahead));
        narrowed.sort_unstable();
        narrowed.dedup();
        let touched = changed.flat_map(|var| &self.residuals.uses[var.index()]).map(|it| it.0);
        let mut constraints = Vec::from_iter(touched.chain(earlier.constraints.iter().copied()));
        constraints.sort_unstable();
        constraints.dedup();

        let mut key = vec![!(order[from].index() as u64), narrowed.len() as u64];
        narrowed.iter().for_each(|&var| write_domain(var, domains, &mut key));
        self.residuals.refresh();
        constraints.retain(|&constraint| {
            let ties = self.residuals.describe(kernel, constraint);
            ties.clone().for_each(|tie| self.residuals.write(tie, &mut key));
            !ties.is_empty()
        });
        self.residuals.work += 100 + 4 * key.len();
        Some(Subproblem::Suffix {
            order: order.clone(),
            from,
            frontier: Frontier { narrowed, constraints },
            key,
        })
    }
}
