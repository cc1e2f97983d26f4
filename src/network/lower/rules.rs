//! Posts each kind of rule.

use foldhash::HashSet;

use super::decompose::decomposed;
use super::map::Map;
use crate::base::{Budget, Error, Result};
use crate::network::kernel::{Kernel, Lit, Propagator, View};
use crate::network::model::{Domain, Formula, Literal, Operator, Relation, Rule, Statement, Var};
use crate::network::propagators::Backoff;
use crate::network::propagators::arithmetic::{Application, Extremum, LexLess, PositiveProduct, Product};
use crate::network::propagators::custom::{Adapter, FinalTest};
use crate::network::propagators::graph::{Connected, Region, Routes};
use crate::network::propagators::packing::Knapsacks;

/// The limit on the literals of one automaton or circuit.
const MOST_LITERALS: usize = 1 << 26;

pub(super) type Sum = crate::network::model::Sum<View, Lit>;

/// What a kernel is made for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Tables and the like may become clauses on new variables, from which a search learns more.
    Search,
    /// Each constraint stays in one piece, and no propagator sits out a run.
    Count,
    /// The same, and each of so many constraints holds only where its selector is true.
    Explain { constraints: usize },
    /// The same for long searches, with redundant clauses that each follow from two constraints.
    Prove { constraints: usize },
}

/// How much of a formula a kernel holds.
pub(crate) struct Lowered {
    /// Parts of good solutions, perhaps, that have not been tried yet.
    pub proposals: Vec<Vec<Lit>>,
    purpose: Purpose,
    /// The statements before this one have been posted.
    statements: usize,
}

pub(super) struct Lowering<'a> {
    pub kernel: &'a mut Kernel,
    pub map: &'a mut Map,
    pub budget: &'a Budget,
    pub is_for_search: bool,
    /// The wide variables that equations have been posted on, by their indexes.
    pub equated: HashSet<usize>,
}

/// A kernel for any formula, which has not propagated yet.
pub(crate) fn lower(formula: &Formula, purpose: Purpose, budget: &Budget) -> Result<(Kernel, Map)> {
    let (mut kernel, mut map) = Default::default();
    Lowered::new(purpose)
        .extend(&*decomposed(formula, budget)?, &mut kernel, &mut map, budget)
        .map(|()| (kernel, map))
}

impl Lowered {
    pub fn new(purpose: Purpose) -> Self {
        Self { proposals: Vec::new(), purpose, statements: 0 }
    }

    pub fn statements(&self) -> usize {
        self.statements
    }

    /// At the root: posts what the formula has gained since the last call, which has been decomposed. The kernel may then
    /// have more to propagate. After a limit, it can be called again.
    pub fn extend(
        &mut self,
        formula: &Formula,
        kernel: &mut Kernel,
        map: &mut Map,
        budget: &Budget,
    ) -> Result<()> {
        let purpose = &self.purpose;
        let (domains, statements) =
            (&formula.domains[map.variables()..], &formula.statements[self.statements..]);
        let selectors = if let Purpose::Explain { constraints } | Purpose::Prove { constraints } = *purpose {
            constraints - map.selectors.len()
        } else {
            0
        };
        budget.reserve((domains.len() + selectors).saturating_mul(200))?;
        domains.iter().for_each(|domain| map.add(domain, kernel));
        map.selectors.extend((0..selectors).map(|_| kernel.boolean()));
        let lowering = &mut Lowering {
            kernel,
            map,
            budget,
            is_for_search: *purpose == Purpose::Search,
            equated: HashSet::default(),
        };
        // For a search, what the simple rules imply is known before the others are spelt out.
        let is_early = |it: &&Statement| {
            *purpose != Purpose::Search
                || matches!(it.rule, Rule::Clause(_) | Rule::Linear(..) | Rule::Within(..))
        };
        budget.reached(statements.len(), "rule read");
        statements.iter().filter(is_early).try_for_each(|it| lowering.statement(it))?;
        lowering.post_congruences(statements)?;
        if lowering.is_for_search && statements.iter().any(|it| !is_early(&it)) {
            lowering.kernel.propagate(budget)?;
            statements.iter().filter(|it| !is_early(it)).try_for_each(|it| lowering.statement(it))?;
            lowering.encode_indexes(statements)?;
            self.proposals.extend(lowering.bound_tours(statements)?);
        }
        if matches!(purpose, Purpose::Search | Purpose::Prove { .. }) {
            lowering.encode_combinations(statements)?;
        }
        self.statements = formula.statements.len();
        lowering.kernel.pay(0, budget)
    }
}

impl Lowering<'_> {
    pub fn bounds(&self, var: View) -> (i64, i64) {
        (self.kernel.domains.min(var), self.kernel.domains.max(var))
    }

    pub fn lit(&mut self, literal: Literal) -> Lit {
        self.map.lit(literal, self.kernel)
    }

    pub fn lits(&mut self, literals: &[Literal]) -> Vec<Lit> {
        literals.iter().map(|&literal| self.lit(literal)).collect()
    }

    pub fn clause(&mut self, guard: Lit, lits: impl IntoIterator<Item = Lit>) -> Result<()> {
        self.kernel.clause(lits.into_iter().chain([!guard]));
        self.kernel.pay(0, self.budget)
    }

    pub fn post(&mut self, propagator: impl Propagator + 'static, guard: Lit) -> Result<()> {
        self.kernel.post(Box::new(propagator), guard);
        self.kernel.pay(0, self.budget)
    }

    /// For a redundant propagator.
    pub fn backoff(&self) -> Backoff {
        Backoff::new(if self.is_for_search { self.budget.params().redundant_patience } else { 0 })
    }

    /// A new Boolean that is true exactly where both literals are.
    pub fn conjunction(&mut self, a: Lit, b: Lit) -> Lit {
        let both = self.kernel.boolean();
        [[!both, a, a], [!both, b, b], [both, !a, !b]]
            .into_iter()
            .for_each(|clause| self.kernel.clause(clause));
        both
    }

    /// Requires a variable to lie in a set.
    pub fn within(&mut self, var: View, values: &Domain, guard: Lit) -> Result<()> {
        let (low, high) = values.bounds();
        if values.is_empty() {
            return self.clause(guard, []);
        }
        self.clause(guard, [var.at_least(low)])?;
        self.clause(guard, [var.at_most(high)])?;
        for (first, last) in values.gaps() {
            self.clause(guard, [!var.at_least(first), !var.at_most(last)])?;
        }
        for block in Vec::from_iter(self.kernel.domains.blocks_of(var)) {
            let first = self.kernel.domains.as_block(block).map_or(0, |it| it.1);
            let is_kept = |bit: &i128| {
                i64::try_from(first + bit - 1).is_ok_and(|base| values.contains(var.value(base)))
            };
            self.clause(guard, [block.within((1..64).filter(is_kept).fold(1, |bits, bit| bits | 1 << bit))])?;
        }
        Ok(())
    }

    /// Requires one of these values, and returns their literals.
    pub fn among(&mut self, var: View, values: &[i64], guard: Lit) -> Result<Vec<Lit>> {
        let lits = Vec::from_iter(values.iter().map(|&value| self.kernel.equals(var, value)));
        self.kernel.pay(10 * lits.len(), self.budget)?;
        match var.is_wide() {
            true => self.within(var, &Domain::of_values(values.iter().copied()), guard)?,
            false => self.clause(guard, lits.iter().copied())?,
        }
        Ok(lits)
    }

    /// Checks that so many pairs of a variable and a value may get a literal each.
    pub fn make_room(&self, variables: usize, values: usize) -> Result<()> {
        let lits = variables.saturating_mul(values);
        if lits > MOST_LITERALS {
            return Err(Error::new(format_args!(
                "a constraint is over the limit of {MOST_LITERALS} pairs of a variable and a value"
            )));
        }
        self.budget.reserve(2 * lits * size_of::<Lit>())?;
        self.budget.tick(lits)
    }

    /// The literal under which a statement must hold.
    pub fn guard_of(&mut self, statement: &Statement) -> Lit {
        let selector = statement.owner.and_then(|owner| self.map.selectors.get(owner as usize).copied());
        match (self.lit(statement.guard), selector) {
            (guard, _) if self.kernel.domains.is_true(guard) => selector.unwrap_or(Lit::TRUE),
            (guard, None) => guard,
            (guard, Some(selector)) => self.conjunction(selector, guard),
        }
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        let (guard, rule) = (self.guard_of(statement), &statement.rule);
        if self.kernel.domains.is_false(guard) {
            return Ok(());
        }
        match rule {
            Rule::Clause(literals) => {
                let lits = smallvec::SmallVec::<[_; 4]>::from_iter(literals.iter().map(|&it| self.lit(it)));
                self.clause(guard, lits)
            }
            Rule::Within(var, values) => self.within(self.map.view(*var), values, guard),
            Rule::Linear(sum, relation) => {
                let sum = self.sum(sum);
                self.linear(sum, *relation, guard)
            }
            Rule::Count { vars, value, least, most } => self.count(vars, *value, (*least, *most), guard),
            Rule::Distinct(vars) => self.distinct(&self.map.views(vars), guard),
            Rule::Element { index, entries, result } => {
                self.element(self.map.view(*index), &self.map.views(entries), self.map.view(*result), guard)
            }
            Rule::Extremum { result, operands, is_least } => {
                self.extremum(self.map.view(*result), self.map.views(operands), *is_least, guard)
            }
            &Rule::Operation { operator, operands, result } => {
                let (operands, result) = (operands.map(|it| self.map.view(it)), self.map.view(result));
                match operator {
                    Operator::Product => self.product(operands, result, guard),
                    _ => self.post(Application { operator, operands, result }, guard),
                }
            }
            Rule::Table { vars, rows } => self.table(&self.map.views(vars), rows, guard),
            Rule::Regular { vars, automaton, origin } => {
                self.regular(&self.map.views(vars), automaton, *origin, guard)
            }
            Rule::Runs { filled, runs } => self.runs(filled, runs, guard),
            Rule::Circuit { next, may_skip } => self.circuit(&self.map.views(next), *may_skip, guard),
            Rule::Routes { goes, depot } => {
                self.equations(rule, guard)?;
                let arcs = self.lits(goes);
                self.post(Routes::new(arcs, *depot), guard)
            }
            &Rule::Region { ref cells, width, at, size } => self
                .post(Region { cells: self.map.views(cells), width, at, size: self.map.view(size) }, guard),
            Rule::Pack { bins, sizes, loads } => {
                self.make_room(bins.len(), loads.len())?;
                for bin in self.map.views(bins) {
                    [bin.at_least(0), bin.at_most(loads.len() as i64 - 1)]
                        .into_iter()
                        .for_each(|end| self.kernel.clause([!guard, end]));
                }
                self.equations(rule, guard)?;
                let (bins, loads, backoff) = (self.map.views(bins), self.map.views(loads), self.backoff());
                let knapsacks = Knapsacks::new(&bins, sizes, loads, backoff, &mut self.kernel.domains);
                knapsacks.map_or(Ok(()), |it| self.post(it, guard))
            }
            Rule::Disjunctive(tasks) => self.disjunctive(tasks, guard),
            Rule::Setups { tasks, setups } => self.setups(tasks, setups, guard),
            Rule::Cumulative { tasks, capacity }
                if tasks.iter().all(|it| self.bounds(self.map.view(it.need)).0 >= 0) =>
            {
                self.cumulative(tasks, self.map.view(*capacity), guard)
            }
            Rule::Connected { on, edges } => {
                let on = self.lits(on);
                self.post(Connected::new(on, edges.iter().copied()), guard)
            }
            Rule::OneLoop { used, edges } => self.one_loop(used, edges, guard),
            Rule::LexLess(sides) => {
                self.post(LexLess(sides.each_ref().map(|side| self.map.views(side))), guard)
            }
            Rule::Custom { vars, rule: custom } => {
                match Adapter::new(self.map.views(vars), &**custom, &mut self.kernel.domains) {
                    Some(adapter) => self.post(adapter, guard),
                    None => self.final_test(rule, guard),
                }
            }
            _ => self.final_test(rule, guard),
        }
    }

    fn equations(&mut self, rule: &Rule, guard: Lit) -> Result<()> {
        for equation in rule.equations(|var| self.bounds(self.map.view(var))) {
            let sum = self.sum(&equation);
            self.linear(sum, Relation::Equal, guard)?;
        }
        Ok(())
    }

    fn final_test(&mut self, rule: &Rule, guard: Lit) -> Result<()> {
        let (mut bases, rule) = (Vec::from_iter(rule.scope().into_iter().map(Var::base)), rule.clone());
        bases.sort_unstable();
        bases.dedup();
        let scope = self.map.views(&bases);
        let holds = move |values: &[i64]| rule.holds(&|var| values[bases.partition_point(|&it| it < var)]);
        self.post(FinalTest { scope, holds: Box::new(holds) }, guard)
    }

    fn count(&mut self, vars: &[Var], value: i64, (least, most): (usize, usize), guard: Lit) -> Result<()> {
        let weights = Vec::from_iter(vars.iter().map(|var| (1, self.lit(var.equals(value)))));
        if let (&[(_, only)], 1, 1..) = (&weights[..], least, most) {
            return self.clause(guard, [only]);
        }
        let sum = Sum { weights, constant: -(least as i128), ..Sum::default() };
        if least == most {
            return self.linear(sum, Relation::Equal, guard);
        }
        self.linear(sum.clone(), Relation::AtLeast, guard)?;
        self.linear(Sum { constant: -(most as i128), ..sum }, Relation::AtMost, guard)
    }

    fn extremum(&mut self, result: View, operands: Vec<View>, is_least: bool, guard: Lit) -> Result<()> {
        let relation = if is_least { Relation::AtMost } else { Relation::AtLeast };
        for &operand in &operands {
            self.linear(Sum::of([(1, result), (-1, operand)], 0), relation, guard)?;
        }
        self.post(Extremum { result, operands, is_least, facts: Vec::new() }, guard)
    }

    fn product(&mut self, factors: [View; 2], result: View, guard: Lit) -> Result<()> {
        if !factors.iter().chain([&result]).all(|&var| self.bounds(var).0 >= 0) {
            return self.post(Product { factors, result }, guard);
        } else if factors.iter().any(|&factor| self.bounds(factor).1 > 1) {
            return self.post(PositiveProduct(Product { factors, result }), guard);
        }
        self.clause(guard, [result.at_most(1)])?;
        self.equate(result.at_most(0), factors.map(|factor| factor.at_most(0)).into(), guard)
    }
}
