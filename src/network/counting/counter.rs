//! Branches until the subproblems are known or trivial.

use std::rc::Rc;

use foldhash::HashMap;
use num_bigint::BigUint;

use super::subproblem::{Splitter, Subproblem};
use crate::answer::outcome::{Assignment, Shares};
use crate::base::error::Kind;
use crate::base::set::ones;
use crate::base::{Error, Random, Result, big};
use crate::network::definition::Network;
use crate::network::kernel::literal::{Literal, Var};
use crate::network::kernel::store::Kernel;
use crate::network::search::probe::Prober;

/// Each level of branching is a few stack frames, of about this many bytes in all.
const BYTES_A_LEVEL: usize = 2000;
/// The counts remembered are dropped when they take more bytes than this.
const MOST_REMEMBERED: usize = 1 << 30;

/// Its kernel has learnt nothing: a learnt clause could carry one component's failure into another's count.
pub(crate) struct Counter<'a> {
    network: &'a Network,
    kernel: Kernel<'a>,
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
    pub fn new(network: &'a Network, mut kernel: Kernel<'a>, probes: bool) -> Result<Self> {
        let (mut prober, named) = (
            (probes && !network.has_auxiliaries).then(Prober::default),
            Vec::from_iter(network.variables.iter().map(|it| it.var)),
        );
        let is_viable = match &mut prober {
            Some(prober) => prober.settle(&mut kernel, &named)?,
            None => kernel.propagate()?,
        };
        kernel.budget.reserve(200 * kernel.domains.vars().len())?;
        let mut splitter = Splitter::new(&kernel, named.into_iter());
        let roots = is_viable.then(|| splitter.roots(&mut kernel, !network.has_auxiliaries).into());
        Ok(Self {
            network,
            kernel,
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
        self.until = self.kernel.budget.work().saturating_add(effort);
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
        Ok(big::product(&factors, self.kernel.budget)?)
    }

    fn ways(&mut self, part: &Subproblem) -> Result<BigUint, Pause> {
        let key = match part {
            Subproblem::Free(var) if !self.splitter.is_named(*var) => return Ok(1u8.into()),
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
            if self.network.has_auxiliaries && !self.splitter.is_named(choice.var()) && ways != BigUint::ZERO
            {
                break;
            }
        }
        self.remembered += 8 * (key.len() + big::words(&ways)) + 120;
        // Remembering only saves time, so it gives way to a tight memory limit.
        if self.remembered > MOST_REMEMBERED || self.kernel.budget.reserve(self.remembered).is_err() {
            (self.known, self.remembered) = (HashMap::default(), 0);
        }
        self.known.insert(key[..].into(), ways.clone());
        Ok(ways)
    }

    fn ways_with(&mut self, part: &Subproblem, literals: &[Literal]) -> Result<BigUint, Pause> {
        self.assuming(part, literals, |counter, children| counter.product(children))
            .map(Option::unwrap_or_default)
    }

    /// The ways to narrow one variable of a subproblem, of which each solution takes exactly one.
    fn choices(&self, part: &Subproblem) -> Vec<Literal> {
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
        literals: &[Literal],
        then: impl FnOnce(&mut Self, &[Subproblem]) -> Result<T, Pause>,
    ) -> Result<Option<T>, Pause> {
        let (level, budget) = (self.kernel.domains.level(), self.kernel.budget);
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
        let is_viable = literals.iter().all(|&literal| self.kernel.suppose(literal))
            && match (&mut self.prober, part) {
                (Some(prober), Subproblem::Component { vars, .. }) => {
                    prober.settle(&mut self.kernel, vars)?
                }
                _ => self.kernel.propagate()?,
            };
        let result = is_viable.then(|| {
            let children = self.splitter.children(&mut self.kernel, part);
            budget.tick(self.splitter.take_work())?;
            then(self, &children)
        });
        if self.prober.is_some() {
            self.kernel.retreat(level)
        } else {
            self.kernel.backtrack(level)
        }
        result.transpose()
    }

    /// Draws solutions uniformly and independently. There must be one.
    pub fn sample(&mut self, count: usize, random: &mut Random) -> Result<Vec<Assignment>> {
        self.kernel.budget.reserve(count.saturating_mul(8 * self.network.variables.len() + 80))?;
        let given = Assignment::new(
            self.network.variables.iter().map(|it| self.kernel.domains.min(it.var)).collect(),
        );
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
        self.kernel.budget.tick(50 * samples.len())?;
        if let Subproblem::Free(var) = *part {
            let domains = &self.kernel.domains;
            let value = |random: &mut Random| match var.is_wide() {
                true => random.range(domains.min(var)..=domains.max(var)),
                false => ones(domains.bits(var))
                    .nth(random.below(domains.spread(var) as usize + 1))
                    .unwrap_or(0) as i64,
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
                let changed = domains.changes[domains.start_of(domains.level())..]
                    .iter()
                    .map(|change| change.literal.var());
                for var in changed.filter(|&var| domains.is_fixed(var)) {
                    counter.kernel.budget.tick(10 * group.len())?;
                    group.iter_mut().for_each(|sample| counter.record(var, domains.min(var), sample));
                }
                children.iter().try_for_each(|child| counter.draw(child, &mut group, random))
            })?;
        }
        Ok(())
    }

    fn record(&self, var: Var, raw: i64, sample: &mut Assignment) {
        if let Some(number) = self.network.number_of(var) {
            sample.values[number] = raw.wrapping_add(self.network.variables[number].var.offset());
        }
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
            for number in vars.iter().filter_map(|&var| self.network.number_of(var)) {
                let var = self.network.variables[number].var;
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
