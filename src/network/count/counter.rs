//! Branches until the subproblems are known or trivial.

use std::rc::Rc;

use foldhash::HashMap;
use num_bigint::BigUint;

use super::subproblem::{Splitter, Subproblem};
use crate::answer::outcome::{Assignment, Shares};
use crate::base::error::Kind;
use crate::base::set::ones;
use crate::base::{Budget, Error, Random, Result, big};
use crate::network::kernel::{Kernel, Lit, View};
use crate::network::lower::{Purpose, lower};
use crate::network::model::Formula;
use crate::network::search::Prober;

/// Each level of branching is a few stack frames, of about this many bytes in all.
const BYTES_A_LEVEL: usize = 2000;
/// The counts remembered are dropped when they take more bytes than this.
const MOST_REMEMBERED: usize = 1 << 30;

/// Its kernel has learnt nothing: a learnt clause could carry one component's failure into another's count.
pub(crate) struct Counter<'a> {
    kernel: Kernel,
    budget: &'a Budget,
    outputs: Vec<View>,
    /// For each of the kernel's variables, the numbers of the outputs that are views of it.
    views: HashMap<usize, Vec<usize>>,
    has_auxiliaries: bool,
    prober: Option<Prober>,
    splitter: Splitter,
    /// `None` if there is plainly no solution.
    roots: Option<Rc<[Subproblem]>>,
    known: HashMap<Box<[u64]>, BigUint>,
    remembered: usize,
    branches: usize,
    until: u64,
}

/// Why a count was not finished.
enum Pause {
    TurnIsOver,
    Stopped(Error),
}

impl From<Error> for Pause {
    fn from(error: Error) -> Self {
        Self::Stopped(error)
    }
}

impl<'a> Counter<'a> {
    pub fn new(formula: &Formula, probes: bool, budget: &'a Budget) -> Result<Self> {
        let ((mut kernel, map), has_auxiliaries) =
            (lower(formula, Purpose::Count, budget)?, formula.has_auxiliaries);
        let (mut prober, outputs) =
            ((probes && !has_auxiliaries).then(|| Prober::fast(&kernel)), map.views(&formula.outputs));
        let is_viable = match &mut prober {
            Some(prober) => prober.settle(&mut kernel, &outputs, budget)?,
            None => kernel.propagate(budget)?,
        };
        budget.reserve(200 * kernel.domains.vars().len())?;
        let (mut splitter, mut views) =
            (Splitter::new(&kernel, outputs.iter().copied()), HashMap::<_, Vec<_>>::default());
        outputs
            .iter()
            .enumerate()
            .for_each(|(number, var)| views.entry(var.index()).or_default().push(number));
        let roots = is_viable.then(|| splitter.roots(&mut kernel, !has_auxiliaries).into());
        Ok(Self {
            kernel,
            budget,
            outputs,
            views,
            has_auxiliaries,
            prober,
            splitter,
            roots,
            known: HashMap::default(),
            remembered: 0,
            branches: 0,
            until: u64::MAX,
        })
    }

    /// The number of solutions, unless that takes more than `effort`. What it has found out is kept for the next try.
    pub fn count(&mut self, effort: u64) -> Result<Option<BigUint>> {
        let Some(roots) = self.roots.clone() else { return Ok(Some(BigUint::ZERO)) };
        self.until = self.budget.work().saturating_add(effort);
        let count = self.product(&roots);
        self.until = u64::MAX;
        match count {
            Ok(count) => Ok(Some(count)),
            Err(Pause::TurnIsOver) => Ok(None),
            Err(Pause::Stopped(error)) => Err(error),
        }
    }

    fn product(&mut self, parts: &[Subproblem]) -> Result<BigUint, Pause> {
        if let [only] = parts {
            return self.ways(only);
        }
        let mut factors = Vec::with_capacity(parts.len());
        for part in parts {
            factors.push(self.ways(part)?);
            if factors.last() == Some(&BigUint::ZERO) {
                return Ok(BigUint::ZERO);
            }
        }
        Ok(big::product(&factors, self.budget)?)
    }

    fn ways(&mut self, part: &Subproblem) -> Result<BigUint, Pause> {
        let key = match part {
            Subproblem::Free(var) if !self.splitter.is_named(*var) => return Ok(1u8.into()),
            Subproblem::Free(var) if self.kernel.domains.has_holes(*var) => {
                return Ok(self.kernel.domains.base_values(*var).size().into());
            }
            Subproblem::Free(var) => return Ok(BigUint::from(self.kernel.domains.spread(*var)) + 1u8),
            Subproblem::Component { key, .. } | Subproblem::Suffix { key, .. } => key,
        };
        if let Some(ways) = self.known.get(&key[..]) {
            return Ok(ways.clone());
        }
        let mut ways = BigUint::ZERO;
        for choice in self.choices(part) {
            ways += self.ways_with(part, &[choice])?;
            // Named variables are chosen first, so here it only matters whether there is a way.
            if self.has_auxiliaries && !self.splitter.is_named(choice.var()) && ways != BigUint::ZERO {
                break;
            }
        }
        self.remembered += 8 * (key.len() + big::words(&ways)) + 120;
        // Remembering only saves time, so it gives way to a tight memory limit.
        if self.remembered > MOST_REMEMBERED || self.budget.reserve(self.remembered).is_err() {
            (self.known, self.remembered) = (HashMap::default(), 0);
        }
        self.known.insert(key[..].into(), ways.clone());
        Ok(ways)
    }

    fn ways_with(&mut self, part: &Subproblem, literals: &[Lit]) -> Result<BigUint, Pause> {
        self.assuming(part, literals, |counter, children| counter.product(children))
            .map(Option::unwrap_or_default)
    }

    /// The ways to narrow one variable of a subproblem, of which each solution takes exactly one.
    fn choices(&self, part: &Subproblem) -> Vec<Lit> {
        let domains = &self.kernel.domains;
        let var = match part {
            Subproblem::Free(var) => *var,
            Subproblem::Suffix { order, from, .. } => order[*from],
            // Where no choice decides much, going in order makes the same components come up again.
            Subproblem::Component { vars, .. } => match &self.prober {
                Some(prober) => prober.best(&self.kernel, vars).filter(|&best| prober.is_decisive(best)),
                None => vars
                    .iter()
                    .copied()
                    .min_by_key(|&var| (!self.splitter.is_named(var), domains.spread(var))),
            }
            .unwrap_or(vars[0]),
        };
        if var.is_wide() {
            let lower = var.at_most(domains.min(var).wrapping_add_unsigned(domains.spread(var) / 2));
            return vec![lower, !lower];
        }
        ones(domains.bits(var)).map(|bit| var.within(1 << bit)).collect()
    }

    /// What `then` makes of the subproblems that are left once the literals hold. `None` on a contradiction.
    fn assuming<T>(
        &mut self,
        part: &Subproblem,
        literals: &[Lit],
        then: impl FnOnce(&mut Self, &[Subproblem]) -> Result<T, Pause>,
    ) -> Result<Option<T>, Pause> {
        let (level, budget) = (self.kernel.domains.level(), self.budget);
        if level * BYTES_A_LEVEL > crate::base::machine::stack_size() {
            return Err(Error::of_kind(
                Kind::Memory,
                format_args!("counting has reached the limit of {level} nested choices"),
            )
            .into());
        }
        if budget.work() >= self.until {
            return Err(Pause::TurnIsOver);
        }
        self.branches += 1;
        budget.reached(self.branches, "choice counted");
        self.kernel.open_level();
        let is_viable = literals.iter().all(|&literal| self.kernel.assume(literal))
            && match (&mut self.prober, part) {
                (Some(prober), Subproblem::Component { vars, .. }) => {
                    prober.settle(&mut self.kernel, vars, budget)?
                }
                _ => self.kernel.propagate(budget)?,
            };
        let result = is_viable.then(|| {
            let children = self.splitter.children(&mut self.kernel, part);
            budget.tick(self.splitter.take_work())?;
            then(self, &children)
        });
        if self.prober.is_some() {
            self.kernel.backtrack_touching(level)
        } else {
            self.kernel.backtrack(level)
        }
        result.transpose()
    }

    /// Draws solutions uniformly and independently. There must be one.
    pub fn sample(&mut self, count: usize, random: &mut Random) -> Result<Vec<Assignment>> {
        self.budget.reserve(count.saturating_mul(8 * self.outputs.len() + 80))?;
        let given = Assignment::new(self.outputs.iter().map(|&var| self.kernel.domains.min(var)).collect());
        let (mut samples, roots) = (vec![given; count], self.roots.clone().unwrap_or_default());
        roots
            .iter()
            .try_for_each(|root| self.draw(root, &mut Vec::from_iter(&mut samples), random))
            .map_err(Pause::into_error)?;
        Ok(samples)
    }

    /// Sends each sample down a branch, chosen in proportion to its solutions.
    fn draw(
        &mut self,
        part: &Subproblem,
        samples: &mut [&mut Assignment],
        random: &mut Random,
    ) -> Result<(), Pause> {
        self.budget.tick(50 * samples.len())?;
        if let Subproblem::Free(var) = *part {
            let values = self.kernel.domains.base_values(var);
            let last = i64::MIN.wrapping_add_unsigned((values.size() - 1) as u64);
            let value = |random: &mut Random| {
                values.nth(random.range(i64::MIN..=last).abs_diff(i64::MIN)).unwrap_or(0)
            };
            samples.iter_mut().for_each(|sample| self.record(var, value(random), sample));
            return Ok(());
        }
        let choices = self.choices(part);
        let ways =
            choices.iter().map(|&choice| self.ways_with(part, &[choice])).collect::<Result<Vec<_>, _>>()?;
        let mut groups: Vec<Vec<&mut Assignment>> = choices.iter().map(|_| Vec::new()).collect();
        samples.iter_mut().for_each(|sample| groups[random.weighted(ways.iter())].push(sample));
        for (choice, mut group) in choices.into_iter().zip(groups).filter(|(_, group)| !group.is_empty()) {
            self.assuming(part, &[choice], |counter, children| {
                let domains = &counter.kernel.domains;
                let changed =
                    domains.trail[domains.start_of(domains.level())..].iter().map(|change| change.lit.var());
                for var in changed.filter(|&var| domains.is_fixed(var)) {
                    counter.budget.tick(10 * group.len())?;
                    group.iter_mut().for_each(|sample| counter.record(var, domains.min(var), sample));
                }
                children.iter().try_for_each(|child| counter.draw(child, &mut group, random))
            })?;
        }
        Ok(())
    }

    fn outputs_on(&self, var: View) -> impl Iterator<Item = usize> {
        self.views.get(&var.index()).into_iter().flatten().copied()
    }

    fn record(&self, var: View, base: i64, sample: &mut Assignment) {
        self.outputs_on(var).for_each(|number| sample.values[number] = self.outputs[number].value(base));
    }

    /// For each variable and each of these values of it, the share of the solutions that have it.
    pub fn shares(&mut self, values: &[Vec<i64>]) -> Result<Shares> {
        let mut shares =
            Vec::from_iter(values.iter().map(|values| vec![1.0 / values.len() as f64; values.len()]));
        for root in self.roots.clone().unwrap_or_default().iter() {
            let vars = match root {
                Subproblem::Free(_) => continue,
                Subproblem::Component { vars, .. } => &vars[..],
                Subproblem::Suffix { order, .. } => order,
            };
            let total = self.ways(root).map_err(Pause::into_error)?;
            for number in Vec::from_iter(vars.iter().flat_map(|&var| self.outputs_on(var))) {
                let var = self.outputs[number];
                for (share, &value) in shares[number].iter_mut().zip(&values[number]) {
                    let through = self
                        .ways_with(root, &[var.at_least(value), var.at_most(value)])
                        .map_err(Pause::into_error)?;
                    *share = big::ratio(&through, &total);
                }
            }
        }
        Ok(shares)
    }
}

impl Pause {
    /// For work that has no turn.
    fn into_error(self) -> Error {
        match self {
            Self::Stopped(error) => error,
            Self::TurnIsOver => Error::of_kind(Kind::Time, "the work that can be counted is used up"),
        }
    }
}
