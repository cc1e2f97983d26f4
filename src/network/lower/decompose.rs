//! Replaces the rules that have no propagator by simpler ones. Those keep their owner, so `why` still names it.

use std::borrow::Cow;

use crate::base::{Budget, Result};
use crate::network::model::{Domain, Formula, Literal, Operator, Relation, Rule, Statement, Sum, Task, Var};

/// What one pair of boxes, or of an index and a value, takes in a formula and its kernel.
const BYTES_A_PAIR: usize = 1000;

/// Adds the rules that stand for one statement.
pub(super) struct Decomposer<'a> {
    pub formula: &'a mut Formula,
    pub guard: Literal,
    owner: Option<u32>,
    budget: &'a Budget,
}

fn is_composite(statement: &Statement) -> bool {
    matches!(
        statement.rule,
        Rule::Odd(_)
            | Rule::Cardinality { .. }
            | Rule::Inverse(_)
            | Rule::NoOverlap { .. }
            | Rule::Operation { operator: Operator::Quotient | Operator::Remainder | Operator::Power, .. }
    )
}

/// The same variables at the same indexes, and perhaps further hidden ones.
pub(crate) fn decomposed<'a>(formula: &'a Formula, budget: &Budget) -> Result<Cow<'a, Formula>> {
    let mut formula = Cow::Borrowed(formula);
    if formula.statements.iter().any(is_composite) {
        decompose(formula.to_mut(), 0, budget)?;
    }
    Ok(formula)
}

/// Decomposes the statements from this one on. At a limit, none is lost.
pub(crate) fn decompose(formula: &mut Formula, from: usize, budget: &Budget) -> Result<()> {
    let Some(first) = formula.statements[from..].iter().position(is_composite) else { return Ok(()) };
    let mut result = Ok(());
    for statement in formula.statements.split_off(from + first) {
        let is_replaced = result.is_ok() && is_composite(&statement);
        if is_replaced {
            result = Decomposer { formula, guard: statement.guard, owner: statement.owner, budget }
                .rule(statement.rule.clone());
        }
        formula.statements.extend((!is_replaced || result.is_err()).then_some(statement));
    }
    result
}

impl Decomposer<'_> {
    pub fn add(&mut self, rule: Rule) {
        self.formula.statements.push(Statement { rule, guard: self.guard, owner: self.owner });
    }

    pub fn clause(&mut self, literals: impl IntoIterator<Item = Literal>) {
        self.add(Rule::Clause(literals.into_iter().collect()));
    }

    pub fn linear(&mut self, terms: impl IntoIterator<Item = (i64, Var)>, relation: Relation, number: i64) {
        self.add(Rule::Linear(Sum::of(terms, -i128::from(number)), relation));
    }

    fn make_room(&self, rows: usize, columns: usize) -> Result<()> {
        self.budget.reserve(rows.saturating_mul(columns).saturating_mul(BYTES_A_PAIR))?;
        self.budget.tick(rows.saturating_mul(columns).saturating_mul(20))
    }

    fn rule(&mut self, rule: Rule) -> Result<()> {
        self.budget.tick(100)?;
        match rule {
            Rule::Odd(literals) => self.odd(&literals),
            Rule::Cardinality { vars, values, counts } => return self.cardinality(&vars, values, &counts),
            Rule::Inverse([forward, backward]) => return self.inverse(forward, &backward),
            Rule::NoOverlap { axes, is_strict } => return self.no_overlap(&axes, is_strict),
            Rule::Operation { operator: Operator::Power, operands: [base, exponent], result } => {
                self.power(base, exponent, result)
            }
            Rule::Operation { operator: Operator::Quotient, operands, result } => {
                self.quotient(operands, result)
            }
            Rule::Operation { operator: Operator::Remainder, operands, result } => {
                self.remainder(operands, result)
            }
            simple => self.add(simple),
        }
        Ok(())
    }

    fn odd(&mut self, literals: &[Literal]) {
        let parity = literals.iter().copied().reduce(|a, b| {
            let is_odd = self.formula.boolean();
            for clause in [[!a, !b, !is_odd], [a, b, !is_odd], [a, !b, is_odd], [!a, b, is_odd]] {
                self.formula.define(Rule::Clause(clause.into()));
            }
            is_odd
        });
        self.clause(parity);
    }

    fn cardinality(&mut self, vars: &[Var], mut values: Vec<i64>, counts: &[Var]) -> Result<()> {
        self.make_room(vars.len(), values.len() / 4)?;
        for (&value, &count) in values.iter().zip(counts) {
            let weights = vars.iter().map(|var| (1, var.equals(value))).collect();
            self.add(Rule::Linear(Sum { weights, ..Sum::of([(-1, count)], 0) }, Relation::Equal));
        }
        values.sort_unstable();
        if values.windows(2).all(|pair| pair[0] < pair[1]) {
            // The counts of different values must also add up.
            let uncounted = Domain::of_values(values).complement();
            let is_counted = |var: &&Var| {
                self.formula.domains[var.index()].intersection(&var.preimage(&uncounted)).is_empty()
            };
            for (relation, total) in
                [(Relation::AtLeast, vars.iter().filter(is_counted).count()), (Relation::AtMost, vars.len())]
            {
                self.linear(counts.iter().map(|&count| (1, count)), relation, total as i64);
            }
        }
        Ok(())
    }

    fn inverse(&mut self, forward: Vec<Var>, backward: &[Var]) -> Result<()> {
        if forward.len() != backward.len() {
            self.clause([]);
            return Ok(());
        }
        self.make_room(forward.len(), backward.len())?;
        let indexes = Domain::range(0, forward.len() as i64 - 1);
        forward.iter().chain(backward).for_each(|&var| self.add(Rule::Within(var, indexes.clone())));
        for (from, next) in (0..).zip(&forward) {
            for (to, previous) in (0..).zip(backward) {
                self.clause([!next.equals(to), previous.equals(from)]);
                self.clause([next.equals(to), !previous.equals(from)]);
            }
        }
        self.add(Rule::Distinct(forward));
        Ok(())
    }

    fn no_overlap(&mut self, axes: &[Vec<[Var; 2]>], is_strict: bool) -> Result<()> {
        let count = axes.first().map_or(0, Vec::len);
        let least_sizes = Vec::from_iter(
            (0..count).map(|at| axes.iter().map(|axis| self.formula.bounds(axis[at][1]).0).min()),
        );
        let is_solid = least_sizes.iter().all(|&size| size >= Some(0));
        // On a line, disjunctive keeps apart all but the boxes of size 0.
        let is_line = axes.len() == 1 && is_solid;
        let is_paired = |at: usize| !is_line || is_strict && least_sizes[at] == Some(0);
        self.make_room((0..count).filter(|&at| is_paired(at)).count(), count)?;
        for a in (0..count).filter(|&a| is_paired(a)) {
            for b in (0..count).filter(|&b| b > a || b < a && !is_paired(b)) {
                let mut ways = Vec::new();
                for ([start, size], [other, _]) in
                    axes.iter().flat_map(|axis| [(axis[a], axis[b]), (axis[b], axis[a])])
                {
                    ways.push(
                        self.formula
                            .reified(Sum::of([(1, start), (1, size), (-1, other)], 0), Relation::AtMost),
                    );
                    ways.extend((!is_strict).then(|| size.equals(0)));
                }
                self.clause(ways);
            }
        }
        match axes {
            [line] if is_line => {
                self.add(Rule::Disjunctive(
                    line.iter().map(|it| Task::new(it[0], it[1], Var::constant(1))).collect(),
                ));
            }
            [x, y] if is_solid => {
                [(x, y), (y, x)].into_iter().for_each(|(along, across)| self.project(along, across))
            }
            _ => {}
        }
        Ok(())
    }

    /// The boxes over any one place of an axis must fit side by side on the other.
    fn project(&mut self, along: &[[Var; 2]], across: &[[Var; 2]]) {
        let low = across.iter().map(|it| self.formula.bounds(it[0]).0).min();
        let ends = across
            .iter()
            .map(|it| i128::from(self.formula.bounds(it[0]).1) + i128::from(self.formula.bounds(it[1]).1));
        if let Some(room) =
            ends.max().zip(low).and_then(|(high, low)| i64::try_from(high - i128::from(low)).ok())
        {
            let tasks =
                along.iter().zip(across).map(|(own, other)| Task::new(own[0], own[1], other[1])).collect();
            self.add(Rule::Cumulative { tasks, capacity: Var::constant(room) });
        }
    }
}
