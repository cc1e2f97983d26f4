//! States each rule, or something that follows from it, as linear constraints on variables and literals.

use smallvec::SmallVec;

use super::makespans::Makespans;
use super::program::Dimension;
use crate::base::{Budget, Result};
use crate::network::model::{
    Automaton, Domain, Formula, Literal, Operator, Relation, Rule, Statement, Sum, Task, Unrolled, Var,
};
use crate::sweep::reach::Reachability;

/// `low ≤ sum ≤ high`, where all of the conditions are true.
pub(super) struct Constraint {
    pub sum: Sum,
    pub ends: (i128, i128),
    pub conditions: SmallVec<[Literal; 2]>,
    pub owner: Option<u32>,
}

/// A circuit, or routes from a depot.
pub(super) struct Tours {
    /// By their two ends.
    pub arcs: Vec<Vec<Literal>>,
    pub depot: Option<usize>,
    pub dimensions: Vec<Dimension>,
}

pub(super) const AT_MOST_0: (i128, i128) = (i128::MIN, 0);
pub(super) const AT_LEAST_0: (i128, i128) = (0, i128::MAX);

/// Its variables are the formula's, then the selectors, and then some of its own.
pub(super) struct Linearisation<'a> {
    pub domains: Vec<Domain>,
    pub constraints: Vec<Constraint>,
    pub circuits: Vec<Tours>,
    pub is_partial: bool,
    /// About the number of terms.
    pub size: usize,
    /// Those of the rule in hand.
    conditions: SmallVec<[Literal; 2]>,
    owner: Option<u32>,
    formula: &'a Formula,
    has_all_rules: bool,
    /// They are looked for once a task may be absent.
    makespans: Option<Makespans<'a>>,
    budget: &'a Budget,
}

fn weighted(weights: impl IntoIterator<Item = (i64, Literal)>) -> Sum {
    Sum { weights: weights.into_iter().collect(), ..Sum::default() }
}

fn counted(literals: impl IntoIterator<Item = Literal>) -> Sum {
    weighted(literals.into_iter().map(|literal| (1, literal)))
}

impl<'a> Linearisation<'a> {
    /// It is empty if it would be too large. The domains are those of the formula's variables, and then of a selector for each constraint, if it has those.
    pub fn new(
        formula: &'a Formula,
        domains: Vec<Domain>,
        is_kept: &dyn Fn(&Statement) -> bool,
        budget: &'a Budget,
    ) -> Result<Self> {
        let (constraints, circuits, is_partial, size, conditions, owner) = Default::default();
        let has_all_rules = domains.len() == formula.domains.len() && formula.statements.iter().all(is_kept);
        let mut it = Self {
            has_all_rules,
            domains,
            constraints,
            circuits,
            is_partial,
            size,
            conditions,
            owner,
            formula,
            makespans: None,
            budget,
        };
        let selectors = formula.domains.len()..it.domains.len();
        for statement in formula.statements.iter().filter(|statement| is_kept(statement)) {
            let selector = statement.owner.and_then(|owner| selectors.clone().nth(owner as usize));
            let conditions =
                selector.map(|index| Var::at(index).at_least(1)).into_iter().chain([statement.guard]);
            it.conditions =
                conditions.map(|literal| it.canonical(literal)).filter(|&it| it != Literal::TRUE).collect();
            it.owner = statement.owner;
            let first = it.constraints.len();
            if it.size > budget.params().lp_most_terms {
                (it.constraints, it.circuits) = Default::default();
                break;
            } else if !it.conditions.contains(&Literal::FALSE) {
                it.rule(&statement.rule)?;
            }
            let size = |it: &Constraint| 4 + it.sum.terms.len() + it.sum.weights.len();
            let added = it.constraints[first..].iter().map(size).sum::<usize>();
            it.size += added;
            budget.tick(20 + 10 * added)?;
        }
        Ok(it)
    }

    pub fn canonical(&self, literal: Literal) -> Literal {
        literal.canonical(&self.domains[literal.var().index()])
    }

    fn bounds(&self, var: Var) -> (i64, i64) {
        let [a, b] = <[_; 2]>::from(self.domains[var.index()].bounds()).map(|end| var.value(end));
        (a.min(b), a.max(b))
    }

    fn values(&self, var: Var) -> impl Iterator<Item = i64> + use<> {
        Vec::from_iter(self.domains[var.index()].values().map(|it| var.value(it))).into_iter()
    }

    /// Whether these variables have so few values that each may get a column.
    fn are_narrow(&self, vars: &[Var]) -> bool {
        let pairs = vars.iter().map(|var| self.domains[var.index()].size()).sum::<u128>();
        pairs <= self.budget.params().lp_most_pairs.into() && self.has_room()
    }

    /// Whether rows that only add strength are still welcome.
    fn has_room(&self) -> bool {
        self.size < self.budget.params().lp_most_terms / 8
    }

    /// A variable of its own, which has the number of one of so many alternatives.
    fn choice(&mut self, alternatives: usize) -> Var {
        self.domains.push(Domain::range(0, (alternatives as i64 - 1).max(0)));
        Var::at(self.domains.len() - 1)
    }

    fn add(&mut self, sum: Sum, ends: (i128, i128)) {
        self.add_where(Literal::TRUE, sum, ends);
    }

    fn add_where(&mut self, condition: Literal, sum: Sum, ends: (i128, i128)) {
        let conditions =
            self.conditions.iter().copied().chain((condition != Literal::TRUE).then_some(condition));
        self.constraints.push(Constraint { sum, ends, conditions: conditions.collect(), owner: self.owner });
    }

    fn rule(&mut self, rule: &Rule) -> Result<()> {
        match rule {
            Rule::Clause(literals) => self.add(counted(literals.iter().copied()), (1, i128::MAX)),
            Rule::Linear(sum, relation) => self.linear(sum, *relation),
            &Rule::Count { ref vars, value, least, most } => {
                self.add(counted(vars.iter().map(|var| var.equals(value))), (least as i128, most as i128));
            }
            Rule::Within(var, values) => {
                let (low, high) = values.bounds();
                self.is_partial |= !self.conditions.is_empty();
                self.add(Sum::of([(1, *var)], 0), (low.into(), high.into()));
            }
            Rule::Element { index, entries, result } => self.element(*index, entries, *result),
            Rule::Distinct(vars) => self.distinct(vars),
            Rule::Pack { .. } => self.equations(rule),
            _ => {
                self.is_partial = true;
                return self.weakened(rule);
            }
        }
        Ok(())
    }

    fn weakened(&mut self, rule: &Rule) -> Result<()> {
        match rule {
            Rule::Extremum { result, operands, is_least } => self.extremum(*result, operands, *is_least),
            &Rule::Operation { operator: Operator::Product, operands, result } => {
                self.product(operands, result)
            }
            Rule::Table { vars, rows } => self.table(vars, rows),
            Rule::Regular { vars, automaton, origin } => return self.regular(vars, automaton, *origin),
            Rule::Circuit { next, may_skip } if self.are_narrow(next) => {
                self.distinct(next);
                let arcs = |var: &Var| (0..next.len() as i64).map(|to| var.equals(to)).collect();
                if self.conditions.is_empty() && (*may_skip || next.len() > 1) && next.len() <= 1000 {
                    self.circuits.push(Tours {
                        arcs: next.iter().map(arcs).collect(),
                        depot: None,
                        dimensions: Vec::new(),
                    });
                }
            }
            &Rule::Routes { ref goes, depot } => {
                self.equations(rule);
                if self.conditions.is_empty() {
                    let arcs = goes.chunks(goes.len().isqrt()).map(Vec::from).collect();
                    self.circuits.push(Tours { arcs, depot: Some(depot), dimensions: Vec::new() });
                }
            }
            Rule::Disjunctive(tasks) | Rule::Setups { tasks, .. } => self.energy(tasks, Var::constant(1)),
            Rule::Cumulative { tasks, capacity } => self.energy(tasks, *capacity),
            _ => {}
        }
        Ok(())
    }

    fn equations(&mut self, rule: &Rule) {
        rule.equations(|var| self.bounds(var)).into_iter().for_each(|sum| self.add(sum, (0, 0)));
    }

    fn linear(&mut self, sum: &Sum, relation: Relation) {
        let ends = match (relation, &sum.terms[..], &sum.weights[..]) {
            (Relation::Less, ..) => (i128::MIN, -1),
            (Relation::AtMost, ..) => AT_MOST_0,
            (Relation::Equal, ..) => (0, 0),
            (Relation::AtLeast, ..) => AT_LEAST_0,
            (Relation::Greater, ..) => (1, i128::MAX),
            (Relation::Unequal, &[(1, a), (-1, b)] | &[(-1, b), (1, a)], []) if sum.constant == 0 => {
                return self.distinct(&[a, b]);
            }
            (Relation::Unequal, ..) => return self.is_partial = true,
        };
        self.add(sum.clone(), ends);
    }

    fn element(&mut self, index: Var, entries: &[Var], result: Var) {
        let choice =
            |(at, &entry): (i64, &Var)| (self.canonical(index.equals(at)), entry, self.bounds(entry));
        let choices = Vec::from_iter((0..).zip(entries).map(choice).filter(|it| it.0 != Literal::FALSE));
        self.add(Sum::of([(1, index)], 0), (0, entries.len() as i128 - 1));
        let less_result = |end: fn((i64, i64)) -> i64| Sum {
            terms: vec![(-1, result)],
            ..weighted(choices.iter().map(|it| (end(it.2), it.0)))
        };
        if choices.iter().all(|it| it.2.0 == it.2.1) {
            return self.add(less_result(|it| it.0), (0, 0));
        }
        self.add(less_result(|it| it.0), AT_MOST_0);
        self.add(less_result(|it| it.1), AT_LEAST_0);
        for (is_chosen, entry, _) in choices {
            self.add_where(is_chosen, Sum::of([(1, entry), (-1, result)], 0), (0, 0));
        }
    }

    /// Each value is taken at most once, and the sum is no less than that of the least values.
    fn distinct(&mut self, vars: &[Var]) {
        let ends = vars.iter().map(|&var| self.bounds(var));
        let Some((low, high)) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else { return };
        let (count, spread) = (vars.len() as i128, (vars.len() * (vars.len() - 1) / 2) as i128);
        let most_values = self.budget.params().lp_values_of_a_pair as u128;
        if count > 2 {
            let ends = (count * i128::from(low) + spread, count * i128::from(high) - spread);
            self.add(Sum::of(vars.iter().map(|&var| (1, var)), 0), ends);
        }
        if !self.are_narrow(vars)
            || count == 2 && vars.iter().any(|it| self.domains[it.index()].size() > most_values)
        {
            return self.is_partial = true;
        }
        let mut pairs =
            Vec::from_iter(vars.iter().flat_map(|&var| self.values(var).map(move |it| (it, var))));
        pairs.sort_unstable();
        let takers = Vec::from_iter(pairs.chunk_by(|a, b| a.0 == b.0));
        for group in &takers {
            let least = if takers.len() <= vars.len() { 1 } else { i128::MIN };
            self.add(counted(group.iter().map(|&(value, var)| var.equals(value))), (least, 1));
        }
    }

    /// The result exceeds the greatest lower bound by no more than all operands together exceed theirs.
    fn extremum(&mut self, result: Var, operands: &[Var], is_least: bool) {
        let sign = if is_least { -1 } else { 1 };
        let ends = |&var: &Var| {
            let [a, b] = <[_; 2]>::from(self.bounds(var)).map(|end| i128::from(sign) * i128::from(end));
            (var, a.min(b), a.max(b))
        };
        let operands = Vec::from_iter(operands.iter().map(ends));
        let floor = operands.iter().map(|it| it.1).max().unwrap_or(0);
        let mut sum = Sum::of([(sign, result)], -floor);
        for (operand, low, high) in operands {
            self.add(Sum::of([(sign, result), (-sign, operand)], 0), AT_LEAST_0);
            if high > floor {
                sum.terms.push((-sign, operand));
                sum.constant += low;
            }
        }
        self.add(sum, AT_MOST_0);
    }

    /// McCormick's envelope.
    fn product(&mut self, [a, b]: [Var; 2], result: Var) {
        let ((a_low, a_high), (b_low, b_high)) = (self.bounds(a), self.bounds(b));
        let corners = [
            (a_low, b_low, AT_MOST_0),
            (a_high, b_high, AT_MOST_0),
            (a_low, b_high, AT_LEAST_0),
            (a_high, b_low, AT_LEAST_0),
        ];
        for (x, y, ends) in corners {
            self.add(Sum::of([(y, a), (x, b), (-1, result)], -i128::from(x) * i128::from(y)), ends);
        }
    }

    /// Requires that a variable has the value which goes with a choice.
    fn channel(&mut self, var: Var, mut ways: Vec<(i64, Literal)>) {
        if !self.are_narrow(&[var]) || self.domains[var.index()].size() > 2 * ways.len() as u128 + 64 {
            return self.add(Sum { terms: vec![(-1, var)], ..weighted(ways) }, (0, 0));
        }
        ways.sort_unstable();
        for value in self.values(var) {
            let own = ways[ways.partition_point(|it| it.0 < value)..].iter().take_while(|it| it.0 == value);
            self.add(weighted(own.map(|it| (1, it.1)).chain([(-1, var.equals(value))])), (0, 0));
        }
    }

    fn table(&mut self, vars: &[Var], rows: &[Vec<i64>]) {
        if rows.len() > self.budget.params().lp_most_choices || !self.has_room() {
            return;
        }
        let is_possible = |row: &&Vec<i64>| {
            row.iter().zip(vars).all(|(&value, var)| self.canonical(var.equals(value)) != Literal::FALSE)
        };
        let rows = Vec::from_iter(rows.iter().filter(is_possible));
        let choice = self.choice(rows.len());
        for (column, &var) in vars.iter().enumerate() {
            self.channel(
                var,
                (0..).zip(&rows).map(|(number, row)| (row[column], choice.equals(number))).collect(),
            );
        }
    }

    /// A flow through the unrolled automaton.
    fn regular(&mut self, vars: &[Var], automaton: &Automaton, origin: i64) -> Result<()> {
        let (positions, letters) = (vars.len(), automaton.letters());
        if positions.saturating_mul(automaton.states()).saturating_mul(letters)
            > 10 * self.budget.params().lp_most_choices
            || !self.has_room()
        {
            return Ok(());
        }
        let value = |letter: usize| origin.wrapping_add(automaton.alphabet()[letter] as i64);
        let pairs = vars.iter().flat_map(|var| (0..letters).map(move |letter| var.equals(value(letter))));
        let allowed = Vec::from_iter(pairs.map(|literal| self.canonical(literal) != Literal::FALSE));
        let layers = Reachability::new(&mut Unrolled { automaton, positions, allowed: &allowed })
            .prune(None, self.budget)?;
        let mut arrivals = Vec::new();
        for (position, &var) in vars.iter().enumerate() {
            let leaving = layers[position]
                .iter()
                .flat_map(|from| automaton.leaving(from).iter().map(move |it| (from, it)));
            let edges = Vec::from_iter(leaving.filter(|(_, edge)| {
                allowed[position * letters + edge.letter] && layers[position + 1].contains(edge.to)
            }));
            let choice = self.choice(edges.len());
            let taken =
                || (0..).zip(&edges).map(|(number, &(from, edge))| (from, edge, choice.equals(number)));
            self.channel(var, taken().map(|it| (value(it.1.letter), it.2)).collect());
            let mut balances =
                std::mem::replace(&mut arrivals, taken().map(|it| (it.1.to, 1, it.2)).collect());
            balances.extend(taken().filter(|_| position > 0).map(|it| (it.0, -1, it.2)));
            balances.sort_unstable();
            for state in balances.chunk_by(|a, b| a.0 == b.0) {
                self.add(weighted(state.iter().map(|it| (it.1, it.2))), (0, 0));
            }
        }
        Ok(())
    }

    /// What the tasks take up must fit between the earliest start and the latest end.
    fn energy(&mut self, tasks: &[Task], capacity: Var) {
        // With selectors, the rules that lead to a makespan may be switched off.
        if self.has_all_rules && tasks.iter().any(|task| self.canonical(task.present) != Literal::TRUE) {
            let makespans =
                self.makespans.take().unwrap_or_else(|| Makespans::new(self.formula, &self.domains));
            let rows = makespans.energies(tasks, self.bounds(capacity).1, |var| self.bounds(var));
            rows.into_iter().for_each(|sum| self.add(sum, AT_MOST_0));
            self.makespans = Some(makespans);
        }
        let end = |it: &Task| i128::from(self.bounds(it.start).1) + i128::from(self.bounds(it.length).1);
        let span = tasks.iter().map(end).max().zip(tasks.iter().map(|it| self.bounds(it.start).0).min());
        let Some(span @ 1..) = span.and_then(|(end, start)| i64::try_from(end - i128::from(start)).ok())
        else {
            return;
        };
        let mut sum = Sum::of([(-span, capacity)], 0);
        for task in tasks {
            let ((length, longest), need) = (self.bounds(task.length), self.bounds(task.need).0);
            match length.checked_mul(need) {
                _ if length < 0 || need < 0 || self.bounds(capacity).0 < 0 => return,
                Some(energy) if self.canonical(task.present) != Literal::TRUE => {
                    sum.weights.push((energy, task.present))
                }
                Some(_) if length == longest => sum.terms.push((length, task.need)),
                Some(_) => sum.terms.push((need, task.length)),
                None => return,
            }
        }
        self.add(sum, AT_MOST_0);
    }
}
