//! How rules are added to a network, with the checks on their arguments.

use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::automaton::Automaton;
use super::custom::Propagator;
use super::domain::Domain;
use super::formula::Statement;
use super::hint::{Hint, Pick, Prefer};
use super::network::{MOST_ITEMS, Network, Sense};
use super::rule::{Operator, Rule, Task};
use super::runs::Runs;
use super::sum::{Relation, Sum};
use super::term::{Literal, Var};
use crate::base::Error;

/// Adds rules to a network's latest constraint, which hold where a literal does. See [`Network::when`].
#[derive(Debug)]
pub struct Rules<'a> {
    pub(super) network: &'a mut Network,
    pub(super) guard: Literal,
}

/// Stops at the first item over the limit, so that an endless iterator is refused too.
pub(super) fn listed<T>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().take(MOST_ITEMS + 1).collect()
}

impl Network {
    /// For adding rules that hold where `guard` is true.
    ///
    /// ```
    /// use engine::network::Relation;
    ///
    /// let mut network = engine::Network::new();
    /// let x = network.integer("x", 1..=20);
    /// let (x, half) = (network.var(x), network.auxiliary(0..=10));
    /// network.constraint("parity", "above 10, x is even");
    /// network.when(x.at_least(11)).linear([(1, x), (-2, half)], Relation::Equal, 0);
    ///
    /// let mut solutions = 0;
    /// network.each_solution(&engine::Budget::default(), |_| Ok({ solutions += 1; true }))?;
    /// assert_eq!(solutions, 15);
    /// # Ok::<(), engine::Error>(())
    /// ```
    pub fn when(&mut self, guard: Literal) -> Rules<'_> {
        if self.constraints.last().is_none_or(|last| last.caption.is_none()) {
            self.note("when", Err(Error::new("no constraint has been started").help("call `constraint`")));
        }
        Rules { network: self, guard }
    }

    /// The least and the greatest value that a variable was made with.
    pub fn bounds(&self, var: Var) -> (i64, i64) {
        self.formula.bounds(var)
    }

    /// `scale × var + offset`, which needs no variable of its own. `None` if a number would be too large.
    pub fn affine(&self, var: Var, scale: i64, offset: i64) -> Option<Var> {
        self.formula.affine(var, scale, offset)
    }

    /// The literal that a variable stands in a relation to a number.
    pub fn comparison(&self, var: Var, relation: Relation, number: i64) -> Literal {
        self.formula.canonical(match relation {
            Relation::Less => !var.at_least(number),
            Relation::AtMost => var.at_most(number),
            Relation::Equal => var.equals(number),
            Relation::Unequal => !var.equals(number),
            Relation::AtLeast => var.at_least(number),
            Relation::Greater => !var.at_most(number),
        })
    }

    /// The literal that a variable lies in one of these intervals, each its least and its greatest value.
    pub fn membership(&mut self, var: Var, intervals: &[(i64, i64)]) -> Literal {
        let var = self.own(var);
        self.formula.membership(var, &Domain::of_intervals(intervals.iter().copied()))
    }

    /// A variable that is 1 where the literal is true, and otherwise 0.
    pub fn indicator(&mut self, literal: Literal) -> Var {
        let own = self.own(literal.var());
        self.formula.indicator(literal.about(own))
    }

    /// Like [`hint`](Self::hint), for any variables.
    pub fn branch(&mut self, vars: impl IntoIterator<Item = Var>, pick: Pick, prefer: Prefer) {
        let vars = listed(vars).into_iter().map(|var| self.own(var)).collect();
        self.formula.hints.push(Hint { vars, pick, prefer });
    }

    /// Makes a variable the cost, and `Minimize` the network's own question.
    pub fn minimize(&mut self, cost: Var) {
        self.aim(cost, Sense::Least);
    }

    /// Makes a variable the cost, and `Maximize` the network's own question.
    pub fn maximize(&mut self, cost: Var) {
        self.aim(cost, Sense::Greatest);
    }

    fn aim(&mut self, cost: Var, sense: Sense) {
        let cost = self.own(cost);
        self.set_cost(cost, None);
        self.sense = Some(sense);
    }

    fn own(&mut self, var: Var) -> Var {
        if var.index() < self.formula.domains.len() {
            return var;
        }
        self.note("a variable", Err(Error::new("it belongs to another network")));
        Var::constant(0)
    }
}

/// Indexes count from 0.
impl Rules<'_> {
    pub(super) fn add(&mut self, rule: Rule) {
        let statement = Statement { rule, guard: self.guard, owner: None };
        let (mut size, mut is_own) = (0, true);
        statement.each_index(|index| {
            (size, is_own) = (size + 1, is_own && index < self.network.formula.domains.len())
        });
        match (size, is_own) {
            (..=MOST_ITEMS, true) => self.network.require(self.guard, statement.rule),
            (_, true) => {
                self.refuse(Error::new(format_args!("the limit is {MOST_ITEMS} variables in a constraint")))
            }
            _ => self.refuse(Error::new("a variable belongs to another network")),
        }
    }

    pub(super) fn refuse(&mut self, misuse: Error) {
        let name = self.network.constraints.last().map(|it| it.name.clone()).unwrap_or_default();
        self.network.note(&name, Err(misuse));
    }

    /// One of the literals is true.
    pub fn clause(&mut self, literals: impl IntoIterator<Item = Literal>) {
        self.add(Rule::Clause(listed(literals)));
    }

    /// An odd number of the literals are true.
    pub fn odd(&mut self, literals: impl IntoIterator<Item = Literal>) {
        self.add(Rule::Odd(listed(literals)));
    }

    /// The variable lies in one of these intervals, each its least and its greatest value.
    pub fn within(&mut self, var: Var, intervals: &[(i64, i64)]) {
        self.add(Rule::Within(var, Domain::of_intervals(intervals.iter().copied())));
    }

    /// The sum of the variables, each times its coefficient, stands in a relation to a number.
    pub fn linear(&mut self, terms: impl IntoIterator<Item = (i64, Var)>, relation: Relation, number: i64) {
        self.weighted(terms, [], relation, number);
    }

    /// The same for a sum that also has a weight for each of some literals that is true.
    pub fn weighted(
        &mut self,
        terms: impl IntoIterator<Item = (i64, Var)>,
        weights: impl IntoIterator<Item = (i64, Literal)>,
        relation: Relation,
        number: i64,
    ) {
        let sum = Sum { terms: listed(terms), weights: listed(weights), constant: -i128::from(number) };
        self.add(Rule::Linear(sum, relation));
    }

    fn operation(&mut self, operator: Operator, operands: [Var; 2], result: Var) {
        self.add(Rule::Operation { operator, operands, result });
    }

    /// The result is the product of the factors.
    pub fn product(&mut self, factors: [Var; 2], result: Var) {
        self.operation(Operator::Product, factors, result);
    }

    /// The result is the first divided by the second, rounded toward 0.
    pub fn quotient(&mut self, operands: [Var; 2], result: Var) {
        self.operation(Operator::Quotient, operands, result);
    }

    /// The result is what that division leaves, which has the sign of the first.
    pub fn remainder(&mut self, operands: [Var; 2], result: Var) {
        self.operation(Operator::Remainder, operands, result);
    }

    /// The result is the first to the power of the second. A negative exponent divides 1 by the power.
    pub fn power(&mut self, operands: [Var; 2], result: Var) {
        self.operation(Operator::Power, operands, result);
    }

    /// The result is the variable without its sign.
    pub fn absolute(&mut self, var: Var, result: Var) {
        let opposite = self.network.affine(var, -1, 0).unwrap_or_else(|| {
            let (low, high) = self.network.bounds(var);
            let opposite = self.network.auxiliary(high.saturating_neg()..=low.saturating_neg());
            self.linear([(1, var), (1, opposite)], Relation::Equal, 0);
            opposite
        });
        self.clause([result.at_least(0)]);
        self.maximum([var, opposite], result);
    }

    /// The result is the least of the operands, of which there is one at least.
    pub fn minimum(&mut self, operands: impl IntoIterator<Item = Var>, result: Var) {
        self.extremum(listed(operands), result, true);
    }

    /// The result is the greatest of the operands, of which there is one at least.
    pub fn maximum(&mut self, operands: impl IntoIterator<Item = Var>, result: Var) {
        self.extremum(listed(operands), result, false);
    }

    fn extremum(&mut self, operands: Vec<Var>, result: Var, is_least: bool) {
        if operands.is_empty() {
            self.clause([])
        } else {
            self.add(Rule::Extremum { result, operands, is_least })
        }
    }

    /// The result is the entry at `index`.
    pub fn element(&mut self, index: Var, entries: impl IntoIterator<Item = Var>, result: Var) {
        self.add(Rule::Element { index, entries: listed(entries), result });
    }

    /// No two have the same value.
    pub fn all_different(&mut self, vars: impl IntoIterator<Item = Var>) {
        self.add(Rule::Distinct(listed(vars)));
    }

    /// Each of the values is taken by as many of the variables as its count says.
    pub fn cardinality(
        &mut self,
        vars: impl IntoIterator<Item = Var>,
        counts: impl IntoIterator<Item = (i64, Var)>,
    ) {
        let (values, counts) = listed(counts).into_iter().unzip();
        self.add(Rule::Cardinality { vars: listed(vars), values, counts });
    }

    /// The two are permutations of their indexes that undo each other.
    pub fn inverse(
        &mut self,
        forward: impl IntoIterator<Item = Var>,
        backward: impl IntoIterator<Item = Var>,
    ) {
        self.add(Rule::Inverse([listed(forward), listed(backward)]));
    }

    /// The values are one of the rows.
    pub fn table(&mut self, vars: impl IntoIterator<Item = Var>, rows: impl IntoIterator<Item = Vec<i64>>) {
        let (vars, rows) = (listed(vars), rows.into_iter().collect::<Arc<[_]>>());
        match rows.iter().find(|row| row.len() != vars.len()) {
            Some(row) => {
                self.refuse(Error::new(format_args!(
                    "a row has {} values for {} variables",
                    row.len(),
                    vars.len()
                )));
            }
            None => self.add(Rule::Table { vars, rows }),
        }
    }

    /// The automaton accepts the values, read in this order.
    pub fn automaton(&mut self, vars: impl IntoIterator<Item = Var>, automaton: Automaton) {
        match automaton.check() {
            Ok(()) => self.add(Rule::Regular { vars: listed(vars), automaton, origin: 0 }),
            Err(misuse) => self.refuse(misuse),
        }
    }

    /// The true literals form runs of exactly these lengths, in order, with false ones between them.
    pub fn runs(
        &mut self,
        filled: impl IntoIterator<Item = Literal>,
        lengths: impl IntoIterator<Item = usize>,
    ) {
        let (filled, lengths) = (listed(filled), listed(lengths));
        match lengths.contains(&0) {
            true => self.refuse(Error::new("a run has length 0")),
            false => self.add(Rule::Runs { runs: Runs::new(lengths, filled.len()), filled }),
        }
    }

    /// Following `next` from 0 visits each of its indexes once, and returns.
    pub fn circuit(&mut self, next: impl IntoIterator<Item = Var>) {
        self.add(Rule::Circuit { next: listed(next), may_skip: false });
    }

    /// The indexes that are not their own `next`, if there are any, form one such tour.
    pub fn subcircuit(&mut self, next: impl IntoIterator<Item = Var>) {
        self.add(Rule::Circuit { next: listed(next), may_skip: true });
    }

    /// No two tasks share a moment. A task is a start and a length.
    pub fn disjunctive(&mut self, tasks: impl IntoIterator<Item = [Var; 2]>) {
        let task = |[start, length]: [Var; 2]| Task::new(start, length, Var::constant(1));
        self.add(Rule::Disjunctive(listed(tasks.into_iter().map(task))));
    }

    /// The tasks under way never need more than the capacity. A task is a start, a length and a need.
    pub fn cumulative(&mut self, tasks: impl IntoIterator<Item = [Var; 3]>, capacity: Var) {
        let task = |[start, length, need]: [Var; 3]| Task::new(start, length, need);
        self.add(Rule::Cumulative { tasks: listed(tasks.into_iter().map(task)), capacity });
    }

    /// As [`disjunctive`](Self::disjunctive), for the tasks whose literal is true.
    pub fn optional_disjunctive(&mut self, tasks: impl IntoIterator<Item = ([Var; 2], Literal)>) {
        let task = |([start, length], present): ([Var; 2], _)| Task {
            start,
            length,
            need: Var::constant(1),
            present,
        };
        self.add(Rule::Disjunctive(listed(tasks.into_iter().map(task))));
    }

    /// As [`cumulative`](Self::cumulative), for the tasks whose literal is true.
    pub fn optional_cumulative(
        &mut self,
        tasks: impl IntoIterator<Item = ([Var; 3], Literal)>,
        capacity: Var,
    ) {
        let task = |([start, length, need], present): ([Var; 3], _)| Task { start, length, need, present };
        self.add(Rule::Cumulative { tasks: listed(tasks.into_iter().map(task)), capacity });
    }

    /// Each load is the sum of the sizes of the items whose bin is its index. An item is a bin and a size.
    pub fn pack(
        &mut self,
        items: impl IntoIterator<Item = (Var, i64)>,
        loads: impl IntoIterator<Item = Var>,
    ) {
        let (bins, sizes): (_, Vec<_>) = listed(items).into_iter().unzip();
        self.add(Rule::Pack { bins, sizes: sizes.into(), loads: listed(loads) });
    }

    /// The true arcs, of a square that goes row by row, enter and leave each place but the depot once, and each of their
    /// cycles passes the depot. A place whose own arc is true is left out.
    pub fn routes(&mut self, arcs: impl IntoIterator<Item = Literal>, depot: usize) {
        let goes = listed(arcs);
        match goes.len().isqrt() {
            places if places * places == goes.len() && depot < places => {
                self.add(Rule::Routes { goes, depot })
            }
            _ => self.refuse(Error::new("the arcs are no square that has the depot")),
        }
    }

    /// On some axis, one of any two boxes ends before the other starts. A box is a position and a size on each axis.
    /// Unless `is_strict`, a box with a size of 0 may lie anywhere.
    pub fn no_overlap<const AXES: usize>(
        &mut self,
        boxes: impl IntoIterator<Item = [[Var; 2]; AXES]>,
        is_strict: bool,
    ) {
        let boxes = listed(boxes);
        let axes = (0..AXES).map(|axis| boxes.iter().map(|it| it[axis]).collect()).collect();
        self.add(Rule::NoOverlap { axes, is_strict });
    }

    /// The true `nodes` are joined, through such nodes, by the edges. An edge is two positions in `nodes`.
    pub fn connected(
        &mut self,
        nodes: impl IntoIterator<Item = Literal>,
        edges: impl IntoIterator<Item = [usize; 2]>,
    ) {
        let (on, edges) = (listed(nodes), edges.into_iter().collect::<Arc<[_]>>());
        match edges.as_flattened().iter().find(|&&node| node >= on.len()) {
            Some(node) => self.refuse(Error::new(format_args!("there is no node {node}"))),
            None => self.add(Rule::Connected { on, edges }),
        }
    }

    /// The edges whose literal is true form exactly one simple cycle.
    pub fn one_loop(&mut self, edges: impl IntoIterator<Item = (Literal, [usize; 2])>) {
        let (used, edges): (Vec<_>, Vec<_>) = listed(edges).into_iter().unzip();
        self.add(Rule::OneLoop { used, edges: edges.into() });
    }

    /// The first sequence comes strictly before the second, as words do.
    pub fn lex_less(&mut self, first: impl IntoIterator<Item = Var>, second: impl IntoIterator<Item = Var>) {
        self.add(Rule::LexLess([listed(first), listed(second)]));
    }

    /// A constraint of the plugin's own, as for [`Network::custom`].
    pub fn custom<P: Propagator + Send + 'static>(
        &mut self,
        vars: impl IntoIterator<Item = Var>,
        holds: impl Fn(&[i64]) -> bool + Send + Sync + RefUnwindSafe + 'static,
        propagator: impl Fn(&[Var]) -> P + Send + Sync + RefUnwindSafe + 'static,
    ) {
        self.add(Rule::Custom { vars: listed(vars), rule: Arc::new((holds, propagator)) });
    }

    /// The values pass a test. It is only made once they are all known, so this is for rare constraints.
    pub fn test(
        &mut self,
        vars: impl IntoIterator<Item = Var>,
        holds: impl Fn(&[i64]) -> bool + Send + Sync + RefUnwindSafe + 'static,
    ) {
        self.add(Rule::Custom { vars: listed(vars), rule: Arc::new((holds,)) });
    }
}
