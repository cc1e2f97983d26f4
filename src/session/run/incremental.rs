//! A network that grows between questions, for a modelling library to build on.

use std::borrow::Cow;

use super::options::Options;
use crate::answer::outcome::Outcome;
use crate::base::Result;
use crate::base::progress::Aim;
use crate::network::search::Query;
use crate::network::{Literal, Network, Solver, Var};

/// A [`Network`] with its [`Solver`], under the limits, threads and watcher of [`Options`].
///
/// A solution is the values of the network's named variables, in order. Each question has assumptions of its own.
///
/// ```
/// use engine::Options;
/// use engine::network::Relation;
/// use engine::session::Incremental;
///
/// let (mut model, options) = (Incremental::default(), &Options::default());
/// let [a, b] = ["a", "b"].map(|name| model.network.integer(name, 1..=9));
/// model.network.compare("a before b", a, Relation::Less, b);
/// let late = model.network.var(a).at_least(7);
/// assert_eq!(model.count(&[late], options)?, "3");
///
/// let mut best = Vec::new();
/// let cost = model.network.var(b);
/// model.minimize(cost);
/// model.solve(&[late], options, |values| best = values.to_vec())?;
/// assert_eq!(best, [7, 8]);
/// # Ok::<(), engine::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct Incremental {
    /// It may gain variables and constraints at any time.
    pub network: Network,
    /// Values for [`solve`](Self::solve) to try first.
    pub hints: Vec<(Var, i64)>,
    /// A cost, and whether the least is best.
    objective: Option<(Var, bool)>,
    solver: Option<Solver>,
}

impl Incremental {
    /// From now on, [`solve`](Self::solve) is after the least value of a variable.
    pub fn minimize(&mut self, cost: Var) {
        self.objective = Some((cost, true));
    }

    /// The same for the greatest value.
    pub fn maximize(&mut self, cost: Var) {
        self.objective = Some((cost, false));
    }

    /// Shows `found` a solution or, with an objective, ever better ones up to the best. All that earlier calls have
    /// learnt is kept. If there is no solution, it returns the positions of assumptions that are enough for that.
    ///
    /// # Errors
    /// The first misuse of one of the network's methods, and a limit.
    pub fn solve(
        &mut self,
        assumptions: &[Literal],
        options: &Options,
        mut found: impl FnMut(&[i64]),
    ) -> Result<Option<Vec<usize>>> {
        let budget = &options.budget();
        let solver = match &mut self.solver {
            Some(solver) => solver.extend(&self.network, budget).map(|()| solver)?,
            None => self.solver.insert(Solver::new(&self.network, budget)?),
        };
        let (hints, objective) = (&self.hints[..], self.objective);
        budget.take_aim(Aim { is_least: objective.map(|it| it.1), gap: options.gap, ..Aim::default() }, None);
        let query = Query { assumptions, hints, objective, tactics: options.tactics(1) };
        if solver.answer(query, &mut found, budget)? {
            return Ok(None);
        }
        let mut core = foldhash::HashSet::from_iter(solver.core());
        Ok(Some((0..assumptions.len()).filter(|&at| core.remove(&assumptions[at])).collect()))
    }

    /// Shows `visit` each solution, for as long as it returns true.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn each_solution(
        &self,
        assumptions: &[Literal],
        options: &Options,
        mut visit: impl FnMut(&[i64]) -> bool,
    ) -> Result<()> {
        self.assuming(assumptions).each_solution(&options.budget(), |values| Ok(visit(values)))
    }

    /// The number of solutions, in decimal digits.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn count(&self, assumptions: &[Literal], options: &Options) -> Result<String> {
        Ok(self.assuming(assumptions).count_solutions(&options.budget())?.to_string())
    }

    /// As many solutions as [`Options::samples`], each drawn uniformly. If there is no solution, there are none.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn sample(&self, assumptions: &[Literal], options: &Options) -> Result<Vec<Vec<i64>>> {
        let (n, seed) = (options.samples.unwrap_or(1), options.seed.unwrap_or(1));
        let drawn =
            self.assuming(assumptions).sample(n, seed, &options.budget()).and_then(Outcome::finished)?;
        Ok(drawn.several().into_iter().map(|it| it.values.clone()).collect())
    }

    /// For each variable, the values that it has in some solution, in rising order.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve).
    pub fn candidates(&self, assumptions: &[Literal], options: &Options) -> Result<Vec<Vec<i64>>> {
        let (values, _) = self.assuming(assumptions).candidates(&options.budget())?;
        Ok(values.into_iter().map(Vec::from_iter).collect())
    }

    fn assuming(&self, assumptions: &[Literal]) -> Cow<'_, Network> {
        let mut network = Cow::Borrowed(&self.network);
        for &literal in assumptions {
            let network = network.to_mut();
            network.constraint("assumption", "it is assumed");
            network.when(Literal::TRUE).clause([literal]);
        }
        network
    }
}
