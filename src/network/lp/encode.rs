//! Gives variables and literals their columns, and makes constraints into rows.
//!
//! A variable whose single values matter gets a column for each, and any literal on it is a sum of those. Of another
//! variable, only the literals that occur get a column. A condition becomes a big-M term.

use std::collections::BTreeMap;

use super::linearise::{AT_LEAST_0, AT_MOST_0, Constraint, Linearisation, Tours};
use super::program::{Arc, Circuit, Column, MOST_VALUE, Meaning, Program, Row, activity};
use crate::base::{Budget, Result};
use crate::network::model::{Domain, Literal, Sum, Var};

const NONE: u32 = u32::MAX;

#[derive(Clone, Default)]
struct Expression {
    terms: Vec<(u32, i128)>,
    constant: i128,
}

struct Encoder<'a> {
    program: Program,
    domains: &'a [Domain],
    /// For each variable, the column of its value.
    own: Vec<u32>,
    /// For those that have a column for each value: the first of these, and the values.
    spelt_out: BTreeMap<usize, (u32, Vec<i64>)>,
    /// The other literals, each false at its variable's least value.
    truths: BTreeMap<Literal, u32>,
}

/// The program whose objective is this sum.
pub(super) fn encode(linear: &Linearisation, objective: &Sum, budget: &Budget) -> Result<Program> {
    let (program, domains) =
        (Program { is_partial: linear.is_partial, ..Program::default() }, &linear.domains[..]);
    let mut encoder = Encoder {
        program,
        domains,
        own: vec![NONE; domains.len()],
        spelt_out: BTreeMap::new(),
        truths: BTreeMap::new(),
    };
    encoder.spell_out(linear, budget)?;
    let is_small = |sum: &Expression| sum.terms.iter().all(|it| it.1.unsigned_abs() < MOST_VALUE.into());
    if let Some(Expression { terms, constant }) = encoder.expression(objective).filter(is_small) {
        terms
            .into_iter()
            .for_each(|(column, cost)| encoder.program.columns[column as usize].cost += cost as i64);
        encoder.program.constant = constant;
    }
    for constraint in &linear.constraints {
        let added = encoder.constraint(constraint);
        encoder.program.is_partial |= added.is_none();
        budget.tick(100 + 40 * added.unwrap_or(0))?;
    }
    for Tours { arcs: literals, depot, dimensions } in &linear.circuits {
        let (nodes, depot, dimensions) = (literals.len(), *depot, dimensions.clone());
        budget.tick(40 * nodes * nodes)?;
        let Some(arcs) = encoder.arcs(literals) else { continue };
        let mut has_arc = vec![false; nodes * nodes];
        arcs.iter().for_each(|arc| has_arc[arc.ends[0] * nodes + arc.ends[1]] = true);
        encoder.program.circuits.push(Circuit { nodes, depot, arcs, has_arc, dimensions });
    }
    encoder.link();
    Ok(encoder.program)
}

impl Encoder<'_> {
    fn column(&mut self, meaning: Meaning, bounds: (i64, i64)) -> u32 {
        self.program.columns.push(Column { meaning, bounds, cost: 0, priority: None });
        self.program.columns.len() as u32 - 1
    }

    /// Chooses the variables that get a column for each value.
    fn spell_out(&mut self, linear: &Linearisation, budget: &Budget) -> Result<()> {
        let mut literals = Vec::from_iter(linear.circuits.iter().flat_map(|it| &it.arcs).flatten().copied());
        for it in &linear.constraints {
            literals.extend(it.sum.weights.iter().map(|it| it.1).chain(it.conditions.iter().copied()));
        }
        budget.tick(30 * literals.len())?;
        literals.retain(|&it| {
            self.domains[it.var().index()].size() > 2 && linear.canonical(it).var().index() > 0
        });
        literals.retain(|it| it.as_bound().is_none());
        literals.sort_unstable();
        literals.dedup();
        for group in literals.chunk_by(|a, b| a.var() == b.var()) {
            let (var, domain) = (group[0].var(), &self.domains[group[0].var().index()]);
            if domain.size() <= (8 * group.len()).max(16) as u128 {
                let (first, values) = (self.program.columns.len() as u32, Vec::from_iter(domain.values()));
                let terms = values
                    .iter()
                    .map(|&it| (self.column(Meaning::Truth(var.equals(it)), (0, 1)), 1))
                    .collect();
                self.add(Expression { terms, constant: -1 }, (0, 0), None);
                self.spelt_out.insert(var.index(), (first, values));
            }
        }
        Ok(())
    }

    fn add_literal(&mut self, times: i128, literal: Literal, sum: &mut Expression) {
        let (var, domain) = (literal.var(), &self.domains[literal.var().index()]);
        if let Some((first, values)) = self.spelt_out.get(&var.index()) {
            let rank = |&(low, high): &(i64, i64)| {
                values.partition_point(|&it| it < low)..values.partition_point(|&it| it <= high)
            };
            let ranks = |literal: Literal| Vec::from_iter(literal.values().intervals().iter().map(rank));
            let is_common = 2 * ranks(literal).iter().map(|it| it.len()).sum::<usize>() > values.len();
            let (ranks, signed) =
                (ranks(literal.if_else_not(!is_common)), if is_common { -times } else { times });
            sum.terms.extend(ranks.into_iter().flatten().map(|rank| (first + rank as u32, signed)));
            return sum.constant += if is_common { times } else { 0 };
        }
        let is_negated = literal.holds_for(domain.bounds().0);
        let literal = literal.if_else_not(!is_negated).canonical(domain);
        sum.constant += if is_negated { times } else { 0 };
        if literal != Literal::FALSE {
            let known = self.truths.get(&literal).copied();
            let column = known.unwrap_or_else(|| self.column(Meaning::Truth(literal), (0, 1)));
            self.truths.insert(literal, column);
            sum.terms.push((column, if is_negated { -times } else { times }));
        }
    }

    /// `None` if its values are too large.
    fn add_var(&mut self, times: i64, var: Var, sum: &mut Expression) -> Option<()> {
        let domain = &self.domains[var.index()];
        let ((low, high), scaled) = (domain.bounds(), i128::from(times.checked_mul(var.scale())?));
        sum.constant = sum.constant.checked_add(i128::from(times) * i128::from(var.offset()))?;
        if low.unsigned_abs().max(high.unsigned_abs()) > MOST_VALUE {
            return None;
        } else if domain.size() <= 2 {
            sum.constant = sum.constant.checked_add(scaled * i128::from(low))?;
            self.add_literal(scaled * i128::from(high - low), !var.base().at_most(low), sum);
        } else {
            if self.own[var.index()] == NONE {
                self.own[var.index()] = self.column(Meaning::Value(var.base()), (low, high));
            }
            sum.terms.push((self.own[var.index()], scaled));
        }
        (sum.constant.unsigned_abs() < 1 << 110).then_some(())
    }

    fn expression(&mut self, sum: &Sum) -> Option<Expression> {
        let mut expression = Expression { terms: Vec::new(), constant: sum.constant };
        (sum.constant.unsigned_abs() < 1 << 110).then_some(())?;
        sum.terms.iter().try_for_each(|&(times, var)| self.add_var(times, var, &mut expression))?;
        sum.weights
            .iter()
            .for_each(|&(times, literal)| self.add_literal(times.into(), literal, &mut expression));
        Some(expression)
    }

    fn row(&self, Expression { terms, constant }: Expression, (low, high): (i128, i128)) -> Option<Row> {
        Row::new(terms, (low.saturating_sub(constant), high.saturating_sub(constant)), &self.program.columns)
    }

    fn add(&mut self, sum: Expression, ends: (i128, i128), owner: Option<u32>) -> Option<usize> {
        let row = Row { owner, ..self.row(sum, ends)? };
        let size = row.terms.len();
        self.program.rows.extend((!row.is_redundant(&self.program.columns)).then_some(row));
        Some(size)
    }

    /// Returns the number of terms, or `None` if it has been left out.
    fn constraint(&mut self, Constraint { sum, ends, conditions, owner }: &Constraint) -> Option<usize> {
        let expression = self.expression(sum)?;
        if conditions.is_empty() {
            return self.add(expression, *ends, *owner);
        }
        let row = self.row(expression, *ends)?;
        let (least, most) = activity(&row.terms, &self.program.columns);
        for (end, extreme, ends) in [(row.low, least, AT_LEAST_0), (row.high, most, AT_MOST_0)] {
            let terms = row.terms.iter().map(|it| (it.0, it.1.into())).collect();
            let mut sum = Expression { terms, constant: (-end).into() };
            if extreme != end.into() {
                conditions.iter().for_each(|&it| self.add_literal(i128::from(end) - extreme, !it, &mut sum));
                self.add(sum, ends, *owner)?;
            }
        }
        Some(2 * row.terms.len())
    }

    /// `None` unless each arc has at most one column.
    fn arcs(&mut self, circuit: &[Vec<Literal>]) -> Option<Vec<Arc>> {
        let mut arcs = Vec::new();
        for (from, literals) in circuit.iter().enumerate() {
            for (to, &literal) in literals.iter().enumerate() {
                let mut sum = Expression::default();
                self.add_literal(1, literal, &mut sum);
                let (term, constant) = (sum.terms.pop().map(|it| (it.0, it.1 as i64)), sum.constant as i64);
                sum.terms.is_empty().then_some(())?;
                arcs.extend((term.is_some() || constant != 0).then_some(Arc {
                    ends: [from, to],
                    term,
                    constant,
                }));
            }
        }
        Some(arcs)
    }

    /// Ties the columns of each variable together.
    fn link(&mut self) {
        for (index, (first, values)) in std::mem::take(&mut self.spelt_out) {
            if self.own[index] != NONE {
                let steps =
                    (first..).zip(&values).map(|(column, &value)| (column, i128::from(value - values[0])));
                let terms = steps.chain([(self.own[index], -1)]).collect();
                self.add(Expression { terms, constant: values[0].into() }, (0, 0), None);
            }
        }
        let truths = Vec::from_iter(std::mem::take(&mut self.truths));
        for group in truths.chunk_by(|a, b| a.0.var() == b.0.var()) {
            let index = group[0].0.var().index();
            self.program.is_partial |=
                self.domains[index].size() > 2 && group.iter().any(|it| it.0.as_bound().is_none());
            let valued = |value: fn(Literal) -> Option<(i64, bool)>| {
                Vec::from_iter(group.iter().filter_map(|it| Some((i128::from(value(it.0)?.0), it.1))))
            };
            let (bounds, values) = (valued(Literal::as_bound), valued(Literal::as_equality));
            for pair in bounds.windows(2) {
                self.add(
                    Expression { terms: vec![(pair[0].1, 1), (pair[1].1, -1)], constant: 0 },
                    AT_LEAST_0,
                    None,
                );
            }
            self.add(
                Expression { terms: values.iter().map(|it| (it.1, 1)).collect(), constant: -1 },
                AT_MOST_0,
                None,
            );
            if self.own[index] != NONE {
                self.link_value(self.own[index], &bounds, &values);
            }
        }
    }

    /// Bounds a variable's column by those of its lower bounds, which rise, and by those of some of its values.
    fn link_value(&mut self, own: u32, bounds: &[(i128, u32)], values: &[(i128, u32)]) {
        let [low, high] = <[_; 2]>::from(self.program.columns[own as usize].bounds).map(i128::from);
        let steps = Vec::from_iter([low].into_iter().chain(bounds.iter().map(|it| it.0)).chain([high + 1]));
        let stairs = |from: usize| {
            bounds.iter().zip(steps[from..].windows(2)).map(|(it, pair)| (it.1, pair[1] - pair[0]))
        };
        let jumps = |end: i128| values.iter().map(move |it| (it.1, it.0 - end));
        let sides: [(Vec<_>, _, _); 4] = [
            (stairs(0).collect(), low, AT_MOST_0),
            (stairs(1).collect(), steps[1] - 1, AT_LEAST_0),
            (jumps(low).collect(), low, AT_MOST_0),
            (jumps(high).collect(), high, AT_LEAST_0),
        ];
        for (mut terms, constant, ends) in sides {
            terms.push((own, -1));
            self.add(Expression { terms, constant }, ends, None);
        }
    }
}
