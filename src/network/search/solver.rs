//! The incremental solver.

use std::fmt::{self, Debug};
use std::sync::Arc;

use super::cdcl::{Allowance, Role};
use super::enumerate::Solutions;
use super::objective::Objective;
use super::portfolio::{OnValues, Portfolio, Request};
use super::satisfy::{GLANCE, Search, UNLIMITED};
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::answer::outcome::Assignment;
use crate::answer::solver::OnSolution;
use crate::answer::tactics::{Statistics, Tactics};
use crate::base::{Budget, Error, Result};
use crate::network::lower::{Purpose, decompose};
use crate::network::model::{Formula, Hint, Literal, Network, Rule, Statement, Var};
use crate::network::presolve::{Keep, eliminate, presolve};

/// Answers one question after another about a [`Network`], and keeps what it has learnt.
///
/// Each call has its own assumptions and its own budget. A call that ends at a limit can be made again.
///
/// ```
/// use engine::network::{Relation, Solver};
/// use engine::{Budget, Network};
///
/// let (mut network, budget) = (Network::new(), &Budget::default());
/// let [a, b, c] = ["a", "b", "c"].map(|name| network.integer(name, 0..=1000));
/// network.compare("a before b", a, Relation::Less, b);
/// let mut solver = Solver::new(&network, budget)?;
///
/// let [x, y, z] = [a, b, c].map(|number| network.var(number));
/// assert!(!solver.solve(&[x.at_least(500), z.equals(7), y.at_most(500)], budget)?);
/// assert_eq!(solver.core(), [x.at_least(500), y.at_most(500)]);
///
/// network.compare("b before c", b, Relation::Less, c);
/// solver.extend(&network, budget)?;
/// assert_eq!(solver.minimize(z, &[x.at_least(500)], budget)?, Some(502));
/// assert_eq!(solver.value(y), Some(501));
/// # Ok::<(), engine::Error>(())
/// ```
pub struct Solver {
    pub(crate) formula: Arc<Formula>,
    pub(crate) search: Search,
    /// For each of the network's variables, what it is in the formula.
    images: Vec<Var>,
    /// How many of the network's statements have been taken in.
    statements: usize,
    /// How many of the kernel's variables another worker would have too, and the work that it would take to make them.
    common: usize,
    setup: u64,
    /// By the formula's indexes. It is empty if there is none.
    solution: Vec<i64>,
    core: Vec<Literal>,
}

/// One question to a [`Solver`].
#[derive(Clone, Copy, Default)]
pub(crate) struct Query<'a> {
    pub assumptions: &'a [Literal],
    /// Values to try first.
    pub hints: &'a [(Var, i64)],
    /// A cost, and whether the least is best.
    pub objective: Option<(Var, bool)>,
    pub tactics: Tactics,
}

impl Debug for Solver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Solver").finish_non_exhaustive()
    }
}

/// The formula to search, and what each of the network's variables is in it.
pub(super) fn presolved(keep: Keep, network: &Network, budget: &Budget) -> Result<(Formula, Vec<Var>)> {
    network.check()?;
    let [statements, variables] = network.extent();
    budget.reserve(200 * statements)?;
    budget.tick(20 * statements + 4 * variables)?;
    let mut formula = network.formula.clone();
    if network.imbalance(|_| true).is_some() {
        formula.statements.clear();
        formula.define(Rule::Clause(Vec::new()));
    }
    eliminate(&mut formula, budget)?;
    decompose(&mut formula, 0, budget)?;
    let mut images = presolve(&mut formula, keep, budget)?;
    images.truncate(variables);
    Ok((formula, images))
}

impl Solver {
    /// A solver for the network as it is now.
    ///
    /// # Errors
    /// The first misuse of one of the network's methods, and a limit.
    pub fn new(network: &Network, budget: &Budget) -> Result<Self> {
        Self::keeping(Keep::Variables, network, budget)
    }

    /// A solver that presolve may leave fit for less.
    pub(crate) fn keeping(keep: Keep, network: &Network, budget: &Budget) -> Result<Self> {
        let (start, [statements, _]) = (budget.work(), network.extent());
        let (formula, images) = presolved(keep, network, budget)?;
        let formula = Arc::new(formula);
        let search = Search::relaxing(formula.clone(), Purpose::Search, budget)?;
        let (common, setup) = (search.kernel.domains.vars().len(), budget.work() - start);
        Ok(Self {
            formula,
            search,
            images,
            statements,
            common,
            setup,
            solution: Vec::new(),
            core: Vec::new(),
        })
    }

    /// Takes in the variables, constraints and hints that its network has gained.
    ///
    /// # Errors
    /// The first misuse of one of the network's methods, another network, and a limit.
    pub fn extend(&mut self, network: &Network, budget: &Budget) -> Result<()> {
        network.check()?;
        let stated = &network.formula;
        let new = stated.domains.get(self.images.len()..).zip(stated.statements.get(self.statements..));
        let (domains, statements) =
            new.ok_or_else(|| Error::new("the solver was made for another network"))?;
        if domains.is_empty() && statements.is_empty() && stated.hints.len() == self.formula.hints.len() {
            return Ok(());
        }
        let mut fits = true;
        for Statement { rule, .. } in statements {
            rule.visit(
                &mut |var| fits &= self.images.get(var.index()).is_none_or(|&it| var.through(it).is_some()),
                &mut |_| {},
            );
        }
        if !fits {
            return Err(Error::new("overflow: a view's offset is too large"));
        }
        self.search.formula = None;
        let (formula, images) = (Arc::make_mut(&mut self.formula), &mut self.images);
        images.extend(domains.iter().map(|domain| formula.variable(domain.clone())));
        for mut statement in statements.iter().cloned() {
            statement.substitute(|index| images[index]);
            formula.statements.push(statement);
        }
        let images =
            |vars: &[Var]| Vec::from_iter(vars.iter().filter_map(|var| var.through(images[var.index()])));
        formula.hints = stated.hints.iter().map(|hint| Hint { vars: images(&hint.vars), ..*hint }).collect();
        (formula.outputs, formula.has_auxiliaries) =
            (images(&stated.outputs), formula.has_auxiliaries | stated.has_auxiliaries);
        (self.statements, self.common) = (stated.statements.len(), 0);
        self.solution.clear();
        self.lower(budget)
    }

    /// Gives the search what the formula has gained.
    fn lower(&mut self, budget: &Budget) -> Result<()> {
        decompose(Arc::make_mut(&mut self.formula), self.search.lowered.statements(), budget)?;
        self.search.extend(&self.formula, budget)?;
        self.search.formula = Some(self.formula.clone());
        Ok(())
    }

    /// Whether there is a solution in which the assumptions hold. If so, [`value`](Self::value) reads it, and otherwise
    /// [`core`](Self::core) tells why not.
    ///
    /// # Errors
    /// A variable that the solver has not taken in, and a limit.
    pub fn solve(&mut self, assumptions: &[Literal], budget: &Budget) -> Result<bool> {
        self.answer(Query { assumptions, ..Query::default() }, &mut |_| {}, budget)
    }

    /// Shows `found` the outputs' values in a solution, or in ever better ones. Tells whether there is one.
    pub(crate) fn answer(
        &mut self,
        query: Query,
        found: &mut dyn FnMut(&[i64]),
        budget: &Budget,
    ) -> Result<bool> {
        let Query { assumptions, hints, objective, tactics } = query;
        let start =
            &Vec::from_iter(hints.iter().flat_map(|&(var, value)| [var.at_least(value), var.at_most(value)]));
        // The portfolio is the stronger, but it takes time to start and gives no core.
        let is_alone = objective.is_none() && !assumptions.is_empty();
        self.search.adopt(tactics);
        let first = self.decide(assumptions, start, if is_alone { UNLIMITED } else { GLANCE }, budget)?;
        let (mut best, outputs) = (std::mem::take(&mut self.solution), self.formula.outputs.clone());
        let mut tell =
            |values: &[i64]| found(&Vec::from_iter(outputs.iter().map(|var| var.value(values[var.index()]))));
        let (mut statistics, mut within) = (Statistics::default(), assumptions.to_vec());
        let objective = objective.map(|(cost, is_least)| Objective { cost, is_least });
        match (first, objective) {
            (Infeasible, _) => return Ok(false),
            (Undecided, _) => {}
            (Feasible, None) => {
                tell(&best);
                self.solution = best;
                return Ok(true);
            }
            (Feasible, Some(objective)) => {
                let cost = self.image(objective.cost).map(|it| it.value(best[it.index()]))?;
                tell(&best);
                budget.improved(Some(cost), None);
                within.push(objective.at_most(objective.value(cost) - 1));
            }
        }
        let keep = &mut |values: &[i64], _: &Statistics| {
            tell(values);
            values.clone_into(&mut best);
            Ok(true)
        };
        let result = self.run(
            Request { objective, within: &within, start, tactics },
            true,
            &mut statistics,
            keep,
            budget,
        );
        self.solution = best;
        result?;
        if self.solution.is_empty() && !assumptions.is_empty() {
            self.decide(assumptions, &[], UNLIMITED, budget)?;
        }
        Ok(!self.solution.is_empty())
    }

    /// Looks for a solution or a core, near the `start` first.
    fn decide(
        &mut self,
        assumptions: &[Literal],
        start: &[Literal],
        effort: u64,
        budget: &Budget,
    ) -> Result<Feasibility> {
        self.begin(budget)?;
        let (premises, start) =
            (self.search.lits(self.literals(assumptions)?), self.search.lits(self.literals(start)?));
        self.search.premise(premises.clone());
        let is_near = !start.is_empty() && self.search.follow(&start, budget)? == Feasible;
        let found = if is_near { Feasible } else { self.search.find(&[], effort, budget)? };
        if found == Feasible {
            self.solution = self.search.map.values(&self.search.kernel.domains);
        } else if found == Infeasible {
            let core = foldhash::HashSet::from_iter(self.search.core());
            self.core
                .extend(assumptions.iter().zip(premises).filter(|it| core.contains(&it.1)).map(|it| *it.0));
        }
        Ok(found)
    }

    /// Looks for a solution with the relaxation in the lead, until the work reaches `until`.
    pub(crate) fn dive(&mut self, until: u64, budget: &Budget) -> Result<Feasibility> {
        self.begin(budget)?;
        let is_ready =
            !self.search.relax(&self.formula, None, budget)? || self.search.strengthen(until, budget)?;
        let allowance = if is_ready { Allowance { conflicts: u64::MAX, until } } else { Allowance::NONE };
        let found = self.search.learn_as(Role::Dives, &[], allowance, budget)?;
        if found == Feasible {
            self.solution = self.search.map.values(&self.search.kernel.domains);
        }
        Ok(found)
    }

    /// The least value that a variable has where the assumptions hold, or `None` if they cannot.
    ///
    /// # Errors
    /// As for [`solve`](Self::solve). After a limit, [`value`](Self::value) reads the best solution so far.
    pub fn minimize(&mut self, cost: Var, assumptions: &[Literal], budget: &Budget) -> Result<Option<i64>> {
        self.best((cost, true), assumptions, budget)
    }

    /// The same for the greatest value.
    ///
    /// # Errors
    /// As for [`minimize`](Self::minimize).
    pub fn maximize(&mut self, cost: Var, assumptions: &[Literal], budget: &Budget) -> Result<Option<i64>> {
        self.best((cost, false), assumptions, budget)
    }

    /// A variable's value in the solution of the last call, if that found one.
    pub fn value(&self, var: Var) -> Option<i64> {
        let var = self.image(var).ok()?;
        self.solution.get(var.index()).map(|&base| var.value(base))
    }

    /// If the last call found that there is no solution: those of its assumptions that are enough for that, in order.
    pub fn core(&self) -> &[Literal] {
        &self.core
    }

    fn best(
        &mut self,
        objective: (Var, bool),
        assumptions: &[Literal],
        budget: &Budget,
    ) -> Result<Option<i64>> {
        self.image(objective.0)?;
        self.answer(
            Query { assumptions, objective: Some(objective), ..Query::default() },
            &mut |_| {},
            budget,
        )?;
        Ok(self.value(objective.0))
    }

    /// Forgets the last question, and finishes what a limit has left of [`extend`](Self::extend).
    fn begin(&mut self, budget: &Budget) -> Result<()> {
        self.solution.clear();
        self.core.clear();
        self.search.premise(Vec::new());
        self.search.close_scope();
        if self.search.formula.is_none() { self.lower(budget) } else { Ok(()) }
    }

    fn image(&self, var: Var) -> Result<Var> {
        let image = self.images.get(var.index()).and_then(|image| var.through(*image));
        image.ok_or_else(|| {
            Error::new("the solver does not know this variable").help("call `extend` after adding it")
        })
    }

    pub(crate) fn literals(&self, literals: &[Literal]) -> Result<Vec<Literal>> {
        literals.iter().map(|literal| Ok(literal.about(self.image(literal.var())?))).collect()
    }

    /// Unless it is `scoped`, the solver is good for nothing afterwards, as it keeps the cuts on the objective.
    fn run(
        &mut self,
        request: Request,
        is_scoped: bool,
        statistics: &mut Statistics,
        found: OnValues,
        budget: &Budget,
    ) -> Result<bool> {
        self.begin(budget)?;
        if is_scoped {
            self.search.open_scope();
        }
        let objective = request
            .objective
            .map(|it| self.image(it.cost).map(|cost| Objective { cost, ..it }))
            .transpose()?;
        let (within, start) = (&self.literals(request.within)?, &self.literals(request.start)?);
        let request = Request { objective, within, start, ..request };
        let (formula, common, setup) = (&*self.formula, self.common, self.setup);
        Portfolio { formula, request, common, setup, statistics, found }.run(&mut self.search, budget)
    }

    /// Shows `found` a solution, or ever better ones, with the values of `more` after the variables'. Tells whether none
    /// is left. See [`run`](Self::run).
    pub(crate) fn stream(
        &mut self,
        (request, is_scoped): (Request, bool),
        more: &[Var],
        statistics: &mut Statistics,
        found: OnSolution,
        budget: &Budget,
    ) -> Result<bool> {
        let mut outputs = self.formula.outputs.clone();
        more.iter().try_for_each(|&var| self.image(var).map(|it| outputs.push(it)))?;
        let found = &mut |values: &[i64], statistics: &Statistics| {
            found(
                Assignment::new(outputs.iter().map(|var| var.value(values[var.index()])).collect()),
                statistics,
            )
        };
        self.run(request, is_scoped, statistics, found, budget)
    }

    /// Starts to go through the solutions in which these hold.
    pub(crate) fn solutions(&mut self, within: &[Literal], budget: &Budget) -> Result<Solutions> {
        self.begin(budget)?;
        let premises = self.search.lits(self.literals(within)?);
        self.search.premise(premises);
        Ok(Solutions::default())
    }

    pub(crate) fn next(&mut self, solutions: &mut Solutions, budget: &Budget) -> Result<Option<Assignment>> {
        Ok((solutions.next(&mut self.search, UNLIMITED, budget)? == Feasible)
            .then(|| self.search.assignment()))
    }
}
