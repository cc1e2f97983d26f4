//! Chooses the clauses and propagators for each kind of rule.

use std::collections::BTreeMap;

use foldhash::HashMap;

use crate::base::{Budget, Error, Result};
use crate::network::automaton::Automaton;
use crate::network::definition::{Network, Statement, equality_clauses};
use crate::network::kernel::domains::Domains;
use crate::network::kernel::literal::{Literal, MOST_BITS, Var};
use crate::network::kernel::store::Kernel;
use crate::network::kernel::views::Aligned;
use crate::network::propagators::arithmetic::{Application, Extremum, PositiveProduct, Product};
use crate::network::propagators::check::{FinalTest, Foreign};
use crate::network::propagators::circuit::{Arcs, Circuit};
use crate::network::propagators::connected::Connected;
use crate::network::propagators::cumulative::{Task, Timetable, is_modest};
use crate::network::propagators::disjunctive::EdgeFinding;
use crate::network::propagators::distinct::Distinct;
use crate::network::propagators::element::{Element, WordElement};
use crate::network::propagators::hall::{HallIntervals, HallSets};
use crate::network::propagators::lex::LexLess;
use crate::network::propagators::line::Runs;
use crate::network::propagators::loops::{NoEarlyLoop, NoneOrTwo};
use crate::network::propagators::regular::Regular;
use crate::network::propagators::runs;
use crate::network::propagators::table::CompactTable;
use crate::network::rule::{Relation, Rule, Sum};

/// Among this many variables, search finds a shortage of values sooner than a matching does.
const FEW_DISTINCT: usize = 9;
/// The most variables times values for which all different has a literal for each pair.
const MOST_DISTINCT_PAIRS: u128 = 1 << 20;
/// The most variables whose Hall intervals are worth their quadratic time beside those literals.
const MOST_FOR_INTERVALS: usize = 100;
/// The most tasks of which each pair gets a literal for its order.
const MOST_ORDERED: usize = 150;
/// The limit on the literals of one automaton or circuit.
const MOST_LITERALS: usize = 1 << 26;

/// Values for some variables.
pub(in crate::network) type Proposal = Vec<Literal>;

pub(super) struct Builder<'a> {
    pub kernel: Kernel<'a>,
    equalities: HashMap<(usize, i64), Literal>,
    /// Tables and the like may become clauses, on new variables if need be. A search learns more from
    /// those, while a count or an explanation is better off with each constraint in one piece.
    pub encodes: bool,
}

impl Network {
    /// A kernel in which every constraint holds. It has not propagated yet.
    pub(in crate::network) fn build<'a>(&self, budget: &'a Budget) -> Result<Kernel<'a>> {
        Ok(self.build_with(0, false, budget)?.0.kernel)
    }

    /// The same, in the form that suits clause learning, and parts of solutions that are worth a try.
    pub(in crate::network) fn build_for_search<'a>(
        &self,
        budget: &'a Budget,
    ) -> Result<(Kernel<'a>, Vec<Proposal>)> {
        let mut builder = self.build_with(0, true, budget)?.0;
        builder.encode_indexes(&self.statements)?;
        let proposals = builder.bound_tours(&self.statements)?;
        Ok((builder.kernel, proposals))
    }

    /// A kernel in which each constraint holds only where its selector is true, and those selectors.
    pub(in crate::network) fn build_selectable<'a>(
        &self,
        budget: &'a Budget,
    ) -> Result<(Kernel<'a>, Vec<Literal>)> {
        self.build_with(self.constraints.len(), false, budget)
            .map(|(builder, selectors)| (builder.kernel, selectors))
    }

    fn build_with<'a>(
        &self,
        selectors: usize,
        encodes: bool,
        budget: &'a Budget,
    ) -> Result<(Builder<'a>, Vec<Literal>)> {
        budget.reserve((self.ranges.len() + selectors).saturating_mul(250))?;
        budget.tick(10 * self.ranges.len())?;
        let mut builder =
            Builder { kernel: Kernel::new(budget), equalities: self.equalities.clone(), encodes };
        self.ranges.iter().for_each(|&(low, high)| _ = builder.kernel.variable(low, high));
        let selectors: Vec<Literal> = (0..selectors).map(|_| builder.kernel.boolean()).collect();
        budget.reached(self.constraints.len(), "constraint read");
        // For a search, what the simple rules imply is known before the others are spelt out.
        let is_early = |it: &&Statement| !encodes || matches!(it.rule, Rule::Clause(_) | Rule::Linear(..));
        let (early, late): (Vec<_>, Vec<_>) = self.statements.iter().partition(is_early);
        for (posted, statement) in early.iter().chain(&late).enumerate() {
            if posted == early.len() {
                builder.kernel.propagate()?;
            }

            let selector = statement.owner.and_then(|owner| selectors.get(owner as usize));
            let guard =
                selector.map_or(Ok(statement.guard), |&selector| builder.both(selector, statement.guard))?;
            builder.post(&statement.rule, guard)?;
        }
        Ok((builder, selectors))
    }
}

impl Builder<'_> {
    pub fn range(&self, var: Var) -> (i64, i64) {
        (self.kernel.domains.min(var), self.kernel.domains.max(var))
    }

    pub fn clause(&mut self, guard: Literal, literals: impl IntoIterator<Item = Literal>) -> Result<()> {
        self.kernel.clause(literals.into_iter().chain([!guard]))
    }

    fn both(&mut self, a: Literal, b: Literal) -> Result<Literal> {
        if b == Literal::TRUE {
            return Ok(a);
        }
        let both = self.kernel.boolean();
        self.clause(both, [a])?;
        self.clause(both, [b])?;
        self.kernel.clause([both, !a, !b]).map(|()| both)
    }

    /// A new boolean that is true exactly where the literal is.
    pub fn copy(&mut self, literal: Literal) -> Result<Literal> {
        let copy = self.kernel.boolean();
        self.clause(copy, [literal])?;
        self.clause(literal, [copy]).map(|()| copy)
    }

    pub fn equals(&mut self, var: Var, value: i64) -> Result<Literal> {
        let (low, high) = self.range(var);
        let key = (var.index(), value.wrapping_sub(var.offset()));
        Ok(match var.equals(value) {
            _ if !(low..=high).contains(&value) => Literal::FALSE,
            Some(literal) => literal,
            None if self.equalities.contains_key(&key) => self.equalities[&key],
            None => {
                let is_equal = self.kernel.boolean();
                equality_clauses(is_equal, var, value)
                    .into_iter()
                    .try_for_each(|clause| self.kernel.clause(clause))?;
                self.equalities.insert(key, is_equal);
                is_equal
            }
        })
    }

    /// Requires one of these values, which are in rising order, and returns their literals.
    pub fn among(&mut self, var: Var, values: &[i64], guard: Literal) -> Result<Vec<Literal>> {
        let literals = values.iter().map(|&value| self.equals(var, value)).collect::<Result<Vec<_>>>()?;
        self.clause(guard, literals.iter().copied())?;
        if let (true, Some(&first), Some(&last)) = (var.is_wide(), values.first(), values.last()) {
            self.clause(guard, [var.at_least(first)])?;
            self.clause(guard, [var.at_most(last)])?;
            for pair in values.windows(2).filter(|pair| pair[0] + 1 < pair[1]) {
                self.clause(guard, [var.at_most(pair[0]), var.at_least(pair[1])])?;
            }
        }
        Ok(literals)
    }

    pub fn post(&mut self, rule: &Rule, guard: Literal) -> Result<()> {
        if self.kernel.domains.is_false(guard) {
            return Ok(());
        }
        let guard = if self.kernel.domains.is_true(guard) { Literal::TRUE } else { guard };
        match rule {
            Rule::Clause(literals) => self.clause(guard, literals.iter().copied()),
            Rule::Linear(sum, relation) => self.linear(sum, *relation, guard),
            Rule::Count { vars, value, least, most } => self.count(vars, *value, (*least, *most), guard),
            Rule::Distinct(vars) => self.distinct(vars, guard),
            Rule::Element { index, entries, result } => self.element(*index, entries, *result, guard),
            &Rule::Extremum { result, ref operands, is_least } => {
                let relation = if is_least { Relation::AtMost } else { Relation::AtLeast };
                for &operand in operands {
                    self.linear(&Sum::of([(1, result), (-1, operand)], 0), relation, guard)?;
                }
                self.kernel
                    .post(Extremum { result, operands: operands.clone(), is_least, facts: Vec::new() }, guard)
            }
            &Rule::Product { factors, result } => self.product(factors, result, guard),
            &Rule::Application { function, operands, result } => {
                self.kernel.post(Application { function, operands, result }, guard)
            }
            Rule::Table { vars, rows } => self.table(vars, rows, guard),
            Rule::Regular { vars, automaton, origin } => self.regular(vars, automaton, *origin, guard),
            Rule::Runs { filled, runs } => self.runs(filled, runs, guard),
            Rule::Circuit { next, may_skip } => self.circuit(next, *may_skip, guard),
            Rule::Disjunctive(tasks) => self.disjunctive(tasks, guard),
            Rule::Cumulative { tasks, capacity } if tasks.iter().all(|task| self.range(task.need).0 >= 0) => {
                self.timetable(tasks.clone(), *capacity, guard)
            }
            Rule::Connected { on, edges } => {
                self.kernel.post(Connected::new(on.clone(), edges.iter().copied()), guard)
            }
            Rule::OneLoop { used, edges } => self.one_loop(used, edges, guard),
            Rule::LexLess(sequences) => self.kernel.post(LexLess(sequences.clone()), guard),
            Rule::Custom { vars, rule: custom } => match custom.propagator(vars) {
                Some(propagator) => self.kernel.post(Foreign { scope: vars.clone(), propagator }, guard),
                None => self.final_test(rule, guard),
            },
            Rule::Cumulative { .. } | Rule::Not(_) => self.final_test(rule, guard),
        }
    }

    fn final_test(&mut self, rule: &Rule, guard: Literal) -> Result<()> {
        let (scope, rule) = (rule.scope(), rule.clone());
        let holds = move |domains: &Domains| rule.holds(&|var| domains.min(var));
        self.kernel.post(FinalTest { scope, holds }, guard)
    }

    fn count(
        &mut self,
        vars: &[Var],
        value: i64,
        (least, most): (usize, usize),
        guard: Literal,
    ) -> Result<()> {
        if let ([var], 1, 1..) = (vars, least, most) {
            let is_equal = self.equals(*var, value)?;
            return self.clause(guard, [is_equal]);
        }
        let weights = vars.iter().map(|&var| Ok((1, self.equals(var, value)?))).collect::<Result<_>>()?;
        let sum = Sum { weights, constant: -(least as i128), ..Sum::default() };
        if least == most {
            return self.linear(&sum, Relation::Equal, guard);
        }
        self.linear(&sum, Relation::AtLeast, guard)?;
        self.linear(&Sum { constant: -(most as i128), ..sum }, Relation::AtMost, guard)
    }

    fn distinct(&mut self, vars: &[Var], guard: Literal) -> Result<()> {
        let Some((low, high)) =
            vars.iter().map(|&var| self.range(var)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
        else {
            return Ok(());
        };
        if high.abs_diff(low) < MOST_BITS && !vars.iter().any(|var| var.is_wide()) {
            let aligned = Vec::from_iter(vars.iter().map(|&var| Aligned::new(var, Var::constant(low))));
            if vars.len() > FEW_DISTINCT {
                self.kernel.post(HallSets::new(aligned.clone()), guard)?;
            }
            return self.kernel.post(Distinct(aligned), guard);
        }
        let pairs: u128 = vars.iter().map(|&var| u128::from(self.kernel.domains.spread(var)) + 1).sum();
        let is_redundant = pairs <= MOST_DISTINCT_PAIRS.min(16 * (vars.len() as u128).pow(2) + 1000);
        if !is_redundant || vars.len() <= MOST_FOR_INTERVALS {
            self.kernel.post(HallIntervals { vars: vars.to_vec(), is_redundant }, guard)?;
        }
        let mut takers = BTreeMap::<i64, Vec<(i64, Literal)>>::new();
        for &var in vars.iter().filter(|_| is_redundant) {
            for value in self.range(var).0..=self.range(var).1 {
                takers.entry(value).or_default().push((1, self.equals(var, value)?));
            }
        }
        let relation = if takers.len() <= vars.len() { Relation::Equal } else { Relation::AtMost };
        takers.into_values().try_for_each(|weights| {
            self.linear(&Sum { weights, constant: -1, ..Sum::default() }, relation, guard)
        })
    }

    fn product(&mut self, factors: [Var; 2], result: Var, guard: Literal) -> Result<()> {
        if !factors.iter().chain([&result]).all(|&var| self.range(var).0 >= 0) {
            return self.kernel.post(Product { factors, result }, guard);
        } else if factors.iter().any(|&factor| self.range(factor).1 > 1) {
            return self.kernel.post(PositiveProduct(Product { factors, result }), guard);
        }
        self.clause(guard, [result.at_most(1)])?;
        self.equate(result.at_most(0), factors.map(|factor| factor.at_most(0)).into(), guard)
    }

    fn element(&mut self, index: Var, entries: &[Var], result: Var, guard: Literal) -> Result<()> {
        let choices = self.among(index, &Vec::from_iter(0..entries.len() as i64), guard)?;
        let choices = choices.into_iter().zip(entries.iter().copied());
        let choices = Vec::from_iter(choices.filter(|it| !self.kernel.domains.is_false(it.0)));
        if self.encodes && choices.iter().all(|it| self.kernel.domains.is_fixed(it.1)) {
            let values = choices.iter().map(|&(choice, entry)| (self.range(entry).0, choice)).collect();
            return self.encode_function(values, result, guard);
        }
        match WordElement::new(index, entries, result).filter(|_| guard == Literal::TRUE) {
            Some(element) => self.kernel.post(element, guard),
            None => self.kernel.post(Element { choices, result }, guard),
        }
    }

    fn table(&mut self, vars: &[Var], rows: &[Vec<i64>], guard: Literal) -> Result<()> {
        self.kernel.budget.tick(10 * rows.len() * vars.len())?;
        let is_possible = |row: &&Vec<i64>| {
            row.iter().zip(vars).all(|(&value, &var)| self.kernel.domains.contains(var, value))
        };
        let (rows, mut columns) = (Vec::from_iter(rows.iter().filter(is_possible)), Vec::new());
        if self.encodes && guard == Literal::TRUE && self.encode_table(vars, &rows)? {
            return Ok(());
        }
        for (column, &var) in vars.iter().enumerate() {
            let mut with = BTreeMap::<i64, Vec<usize>>::new();
            rows.iter()
                .enumerate()
                .for_each(|(number, row)| with.entry(row[column]).or_default().push(number));
            self.kernel.budget.reserve(with.len().saturating_mul(rows.len() / 8))?;
            let literals = self.among(var, &Vec::from_iter(with.keys().copied()), guard)?;
            columns.push(literals.into_iter().zip(with.into_values()).collect());
        }
        self.kernel.post(CompactTable::new(rows.len(), columns), guard)
    }

    fn regular(&mut self, vars: &[Var], automaton: &Automaton, origin: i64, guard: Literal) -> Result<()> {
        if vars.is_empty() || automaton.letters() == 0 {
            let accepts = vars.is_empty() && automaton.starts().iter().any(|&state| automaton.accepts(state));
            return self.clause(guard, [Literal::of(accepts)]);
        }
        self.make_room(vars.len(), automaton.letters())?;
        let alphabet =
            Vec::from_iter(automaton.alphabet().iter().map(|&letter| origin.wrapping_add(letter as i64)));
        let letters =
            vars.iter().map(|&var| self.among(var, &alphabet, guard)).collect::<Result<Vec<_>>>()?;
        if self.encodes && guard == Literal::TRUE && self.encode_automaton(automaton, &letters)? {
            return Ok(());
        }
        self.kernel.post(Regular::new(automaton.clone(), vars.to_vec(), letters.concat()), guard)
    }

    fn runs(&mut self, filled: &[Literal], runs: &Runs, guard: Literal) -> Result<()> {
        if runs.slack.is_none() {
            return self.clause(guard, []);
        }
        if filled.len() > runs::MOST_CELLS {
            let cells = filled.iter().map(|&cell| self.as_bit(cell)).collect::<Result<Vec<_>>>()?;
            return self.regular(&cells, &runs.automaton(), 0, guard);
        }
        let cells = filled
            .iter()
            .map(|&cell| if cell.is_wide() { self.copy(cell) } else { Ok(cell) })
            .collect::<Result<_>>()?;
        runs::post(&mut self.kernel, runs.clone(), cells, guard)
    }

    fn circuit(&mut self, next: &[Var], may_skip: bool, guard: Literal) -> Result<()> {
        if next.is_empty() {
            return Ok(());
        }
        self.make_room(next.len(), next.len())?;
        let nodes = Vec::from_iter(0..next.len() as i64);
        let arcs = next.iter().map(|&var| self.among(var, &nodes, guard)).collect::<Result<Vec<_>>>()?;
        for node in (0..next.len()).filter(|_| next.len() > 1 && !may_skip) {
            self.clause(guard, [!arcs[node][node]])?;
        }
        self.distinct(next, guard)?;
        self.kernel.post(Circuit::new(Arcs::new(next.to_vec(), arcs.concat()), may_skip), guard)
    }

    fn disjunctive(&mut self, tasks: &[Task], guard: Literal) -> Result<()> {
        let tasks = Vec::from_iter(tasks.iter().copied().filter(|task| self.range(task.length).1 > 0));
        if tasks.len() > MOST_ORDERED {
            return self.timetable(tasks, Var::constant(1), guard);
        }
        let precedes = |a: &Task, b: &Task| Sum::of([(1, a.start), (1, a.length), (-1, b.start)], 0);
        for (a, b) in
            (0..tasks.len()).flat_map(|b| (0..b).map(move |a| (a, b))).map(|(a, b)| (&tasks[a], &tasks[b]))
        {
            let empty = [a.length.at_most(0), b.length.at_most(0)];
            if guard == Literal::TRUE && empty.iter().all(|&it| self.kernel.domains.is_false(it)) {
                let is_first = self.kernel.boolean();
                self.linear(&precedes(a, b), Relation::AtMost, is_first)?;
                self.linear(&precedes(b, a), Relation::AtMost, !is_first)?;
            } else {
                let orders = [self.reified(&precedes(a, b))?, self.reified(&precedes(b, a))?];
                self.clause(guard, orders.into_iter().chain(empty))?;
            }
        }
        match is_modest(&tasks, Var::constant(1), &self.kernel.domains) {
            _ if tasks.len() <= 2 => Ok(()),
            true => self.kernel.post(EdgeFinding::<i64>::new(tasks), guard),
            false => self.kernel.post(EdgeFinding::<i128>::new(tasks), guard),
        }
    }

    fn timetable(&mut self, tasks: Vec<Task>, capacity: Var, guard: Literal) -> Result<()> {
        match is_modest(&tasks, capacity, &self.kernel.domains) {
            true => self.kernel.post(Timetable::<i64>::new(tasks, capacity), guard),
            false => self.kernel.post(Timetable::<i128>::new(tasks, capacity), guard),
        }
    }

    /// The used edges hang together, as nodes of the line graph, and each node has none or two.
    fn one_loop(&mut self, used: &[Literal], edges: &[[usize; 2]], guard: Literal) -> Result<()> {
        let mut meeting = BTreeMap::<usize, Vec<usize>>::new();
        edges
            .iter()
            .enumerate()
            .for_each(|(edge, ends)| ends.iter().for_each(|&end| meeting.entry(end).or_default().push(edge)));
        let (nodes, mut touching) = (Vec::from_iter(meeting.keys().copied()), Vec::new());
        for at_node in meeting.values() {
            self.make_room(at_node.len(), at_node.len())?;
            touching.extend((0..at_node.len()).flat_map(|b| (0..b).map(move |a| [at_node[a], at_node[b]])));
            self.kernel.post(NoneOrTwo(at_node.iter().map(|&edge| used[edge]).collect()), guard)?;
        }
        let edges =
            edges.iter().map(|ends| ends.map(|end| nodes.partition_point(|&node| node < end))).collect();
        self.clause(guard, used.iter().copied())?;
        self.kernel.post(NoEarlyLoop { used: used.to_vec(), edges, nodes: nodes.len() }, guard)?;
        self.kernel.post(Connected::new(used.to_vec(), touching), guard)
    }

    pub fn make_room(&self, rows: usize, columns: usize) -> Result<()> {
        let literals = rows.saturating_mul(columns);
        if literals > MOST_LITERALS {
            return Err(Error::new(format_args!(
                "a constraint is over the limit of {MOST_LITERALS} pairs of a variable and a value"
            )));
        }
        self.kernel.budget.reserve(2 * literals * size_of::<Literal>())?;
        self.kernel.budget.tick(literals)
    }
}
