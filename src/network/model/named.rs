//! Short forms for a constraint that is one rule on numbered variables. Each returns the constraint's number.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use super::automaton::Automaton;
use super::builder::{Rules, listed};
use super::custom::Propagator;
use super::hint::{Pick, Prefer};
use super::imbalance::Imbalance;
use super::network::Network;
use super::rule::Rule;
use super::runs::Runs;
use super::sum::{Relation, Sum};
use super::term::{Literal, Var};
use super::variable::NamedVariable;
use crate::base::{Error, Result};

impl Network {
    /// Requires a variable to take this value. Like the other methods that take a name, it returns the constraint's
    /// number, and `why` cites the constraint by that name.
    pub fn fix(&mut self, name: impl Display, variable: usize, value: usize) -> usize {
        self.count(name, [variable], value, 1..=1)
    }

    /// Requires the variables to take different values. They must give a value the same name.
    pub fn all_different(&mut self, name: impl Display, variables: impl IntoIterator<Item = usize>) -> usize {
        self.constrain(name, |network| network.alike(variables), |rules, vars| rules.all_different(vars))
    }

    /// Bounds how many of the variables take this value. They must give a value the same name.
    pub fn count(
        &mut self,
        name: impl Display,
        variables: impl IntoIterator<Item = usize>,
        value: usize,
        times: RangeInclusive<usize>,
    ) -> usize {
        let checked = |network: &Self| match network.alike(variables)? {
            _ if times.is_empty() => Err(Error::new(format_args!("the range {times:?} is empty"))),
            vars => Ok((network.known_value(&vars, value)?, vars)),
        };
        let (least, most) = (*times.start(), *times.end());
        self.constrain(name, checked, |rules, (value, vars)| {
            rules.add(Rule::Count { vars, value, least, most })
        })
    }

    /// Requires the sum of the variables, each times its coefficient, to stand in a relation to a number.
    pub fn linear(
        &mut self,
        name: impl Display,
        terms: impl IntoIterator<Item = (i64, usize)>,
        relation: Relation,
        number: i64,
    ) -> usize {
        self.constrain(
            name,
            |network| network.terms(terms),
            |rules, terms| rules.linear(terms, relation, number),
        )
    }

    /// Requires one variable to stand in a relation to another.
    pub fn compare(&mut self, name: impl Display, left: usize, relation: Relation, right: usize) -> usize {
        self.linear(name, [(1, left), (-1, right)], relation, 0)
    }

    /// Requires `result` to equal the entry at `index`, from 0.
    pub fn element(
        &mut self,
        name: impl Display,
        index: usize,
        entries: impl IntoIterator<Item = usize>,
        result: usize,
    ) -> usize {
        self.constrain(
            name,
            |network| network.scope([index, result].into_iter().chain(entries)),
            |rules, vars| rules.element(vars[0], vars[2..].to_vec(), vars[1]),
        )
    }

    /// Requires the variables' values to be one of the rows.
    pub fn table(
        &mut self,
        name: impl Display,
        variables: impl IntoIterator<Item = usize>,
        rows: impl IntoIterator<Item = Vec<i64>>,
    ) -> usize {
        self.constrain(name, |network| network.scope(variables), |rules, vars| rules.table(vars, rows))
    }

    /// Requires the automaton to accept the variables' values, read in this order.
    pub fn automaton(
        &mut self,
        name: impl Display,
        variables: impl IntoIterator<Item = usize>,
        automaton: Automaton,
    ) -> usize {
        let last = automaton.alphabet().last().copied();
        let checked = |network: &Self| {
            let vars = network.scope(variables)?;
            last.map(|value| network.known_value(&vars, value)).transpose().map(|_| vars)
        };
        self.constrain(name, checked, |rules, vars| rules.automaton(vars, automaton))
    }

    /// Requires a line of two-valued variables to hold runs of value 1 with exactly these lengths,
    /// in order, with value 0 between them. It is much faster than the same rule as an automaton.
    pub fn runs(
        &mut self,
        name: impl Display,
        variables: impl IntoIterator<Item = usize>,
        lengths: impl IntoIterator<Item = usize>,
    ) -> usize {
        let filled = |network: &Self| network.switches("runs need", variables);
        let number = self.constrain(name, filled, |rules, filled| rules.runs(filled, lengths));
        let name = &self.constraints[number].name;
        let overfull = self.line(number).and_then(|(_, runs)| Imbalance::overfull(number, name, runs));
        self.imbalances.extend(overfull);
        number
    }

    /// Points out that two named groups of [`runs`](Self::runs) constraints cover the same variables,
    /// as rows and columns do, so that their lengths must add up to the same total.
    ///
    /// This changes no answer. It gives an immediate reason where a search might never end.
    pub fn same_total(&mut self, first: (&str, &[usize]), second: (&str, &[usize])) {
        match Imbalance::between([first, second], |number| self.line(number)) {
            Ok(imbalance) => self.imbalances.extend(imbalance),
            Err(misuse) => self.note(first.0, Err(misuse)),
        }
    }

    /// Points out that these constraints cannot all hold, for a reason that the plugin has worked out, such as
    /// sums that disagree. The engine takes its word, and gives the reason where a search might never end.
    ///
    /// ```
    /// use engine::{Budget, Network};
    ///
    /// let mut network = Network::new();
    /// let pigeons = Vec::from_iter((0..30).map(|it| network.integer(it, 1..=29)));
    /// let apart = network.all_different("apart", pigeons);
    /// network.cannot_all_hold([apart], "there are 30 pigeons, but 29 holes");
    /// assert_eq!(network.conflict(&Budget::default())?, Some(vec![apart]));
    /// # Ok::<(), engine::Error>(())
    /// ```
    pub fn cannot_all_hold(&mut self, constraints: impl IntoIterator<Item = usize>, reason: impl Display) {
        let mut constraints = listed(constraints);
        constraints.sort_unstable();
        constraints.dedup();
        match constraints.last() {
            Some(&last) if last < self.constraints.len() => {
                self.imbalances.push(Imbalance { constraints, reason: reason.to_string() });
            }
            _ => {
                self.note(&reason.to_string(), Err(Error::new("this needs the numbers of some constraints")))
            }
        }
    }

    /// Requires that following `next` from 0 visits each of its indexes once, and returns.
    pub fn circuit(&mut self, name: impl Display, next: impl IntoIterator<Item = usize>) -> usize {
        self.constrain(name, |network| network.scope(next), |rules, next| rules.circuit(next))
    }

    /// Requires that no two tasks share a moment. A task is the variables for its start and its length.
    pub fn disjunctive(&mut self, name: impl Display, tasks: impl IntoIterator<Item = [usize; 2]>) -> usize {
        self.constrain(
            name,
            |network| network.scope(tasks.into_iter().flatten()),
            |rules, vars| rules.disjunctive(vars.as_chunks().0.iter().copied()),
        )
    }

    /// Requires that the needs of the tasks under way never sum to more than the variable `capacity`.
    /// A task is the variables for its start, its length and its need.
    pub fn cumulative(
        &mut self,
        name: impl Display,
        tasks: impl IntoIterator<Item = [usize; 3]>,
        capacity: usize,
    ) -> usize {
        self.constrain(
            name,
            |network| network.scope([capacity].into_iter().chain(tasks.into_iter().flatten())),
            |rules, vars| rules.cumulative(vars[1..].as_chunks().0.iter().copied(), vars[0]),
        )
    }

    /// Requires the two-valued `nodes` that have value 1 to be joined, through such nodes, by the edges.
    /// An edge is two positions in `nodes`.
    pub fn connected(
        &mut self,
        name: impl Display,
        nodes: impl IntoIterator<Item = usize>,
        edges: impl IntoIterator<Item = [usize; 2]>,
    ) -> usize {
        self.constrain(
            name,
            |network| network.switches("nodes need", nodes),
            |rules, nodes| rules.connected(nodes, edges),
        )
    }

    /// Requires the edges whose two-valued variable has value 1 to form exactly one simple cycle.
    pub fn one_loop(
        &mut self,
        name: impl Display,
        edges: impl IntoIterator<Item = (usize, [usize; 2])>,
    ) -> usize {
        let (variables, edges): (Vec<_>, Vec<_>) = listed(edges).into_iter().unzip();
        self.constrain(
            name,
            |network| network.switches("edges need", variables),
            |rules, used| rules.one_loop(used.into_iter().zip(edges)),
        )
    }

    /// Requires the first sequence of values to come strictly before the second, as words do.
    pub fn lex_less(
        &mut self,
        name: impl Display,
        first: impl IntoIterator<Item = usize>,
        second: impl IntoIterator<Item = usize>,
    ) -> usize {
        self.constrain(
            name,
            |network| Ok([network.scope(first)?, network.scope(second)?]),
            |rules, [first, second]| rules.lex_less(first, second),
        )
    }

    /// Adds a constraint of the plugin's own. `holds` says what it means on the variables' values, for
    /// `verify`. `propagator` is given the same variables, in the same order.
    ///
    /// ```
    /// use engine::Network;
    /// use engine::network::{Because, Halt, Propagation, Propagator, Var};
    ///
    /// /// The second is at least the square of the first, which is not negative.
    /// struct AboveSquare(Var, Var);
    ///
    /// impl Propagator for AboveSquare {
    ///     fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
    ///         let least = cx.min(self.0);
    ///         cx.set(self.1.at_least(least * least), Because::Of(&[self.0.at_least(least)]))
    ///     }
    /// }
    ///
    /// let mut network = Network::new();
    /// let pair = [network.integer("x", 0..=999), network.integer("y", 0..=50)];
    /// network.custom("square", pair, |it| it[1] >= it[0] * it[0], |it| AboveSquare(it[0], it[1]));
    ///
    /// let mut solutions = 0;
    /// network.each_solution(&engine::Budget::default(), |_| Ok({ solutions += 1; true }))?;
    /// assert_eq!(solutions, 268);
    /// # Ok::<(), engine::Error>(())
    /// ```
    pub fn custom<P: Propagator + Send + 'static>(
        &mut self,
        name: impl Display,
        variables: impl IntoIterator<Item = usize>,
        holds: impl Fn(&[i64]) -> bool + Send + Sync + RefUnwindSafe + 'static,
        propagator: impl Fn(&[Var]) -> P + Send + Sync + RefUnwindSafe + 'static,
    ) -> usize {
        self.constrain(
            name,
            |network| network.scope(variables),
            |rules, vars| rules.custom(vars, holds, propagator),
        )
    }

    /// Gives solutions a cost, the sum of the variables times their coefficients, for `Minimize` and `Maximize`.
    pub fn cost(&mut self, terms: impl IntoIterator<Item = (i64, usize)>) {
        let (start, terms) = (self.extent(), listed(terms));
        self.stated_cost = Some(terms.clone());
        let too_large = || Error::new("overflow: it may not fit in a 64-bit integer");
        match self.terms(terms).and_then(|terms| self.formula.total(Sum::of(terms, 0)).ok_or_else(too_large))
        {
            Ok(cost) => self.set_cost(cost, Some(start)),
            Err(misuse) => self.note("the cost", Err(misuse)),
        }
    }

    /// Suggests how to branch on these variables, after those of earlier hints. The search takes turns
    /// between the hints and its own order, and no answer's truth depends on them.
    pub fn hint(&mut self, variables: impl IntoIterator<Item = usize>, pick: Pick, prefer: Prefer) {
        match self.scope(variables) {
            Ok(vars) => self.branch(vars, pick, prefer),
            Err(misuse) => self.note("a hint", Err(misuse)),
        }
    }

    /// Starts a constraint, and adds its rule if its arguments can be resolved.
    fn constrain<T>(
        &mut self,
        name: impl Display,
        resolve: impl FnOnce(&Self) -> Result<T>,
        add: impl FnOnce(&mut Rules, T),
    ) -> usize {
        let (number, arguments) = (self.begin(name.to_string(), None), resolve(self));
        let rules = &mut Rules { network: self, guard: Literal::TRUE };
        match arguments {
            Ok(arguments) => add(rules, arguments),
            Err(misuse) => rules.refuse(misuse),
        }
        number
    }

    fn variables(&self, numbers: impl IntoIterator<Item = usize>) -> Result<Vec<&NamedVariable>> {
        let missing = |number| {
            Error::new(format_args!("there is no variable {number}"))
                .help("use the numbers that `Network::variable` returns")
        };
        listed(numbers)
            .into_iter()
            .map(|number| self.variables.get(number).ok_or_else(|| missing(number)))
            .collect()
    }

    fn scope(&self, numbers: impl IntoIterator<Item = usize>) -> Result<Vec<Var>> {
        Ok(self.variables(numbers)?.iter().map(|it| it.var).collect())
    }

    fn terms(&self, terms: impl IntoIterator<Item = (i64, usize)>) -> Result<Vec<(i64, Var)>> {
        let (coefficients, numbers): (Vec<_>, Vec<_>) = listed(terms).into_iter().unzip();
        Ok(coefficients.into_iter().zip(self.scope(numbers)?).collect())
    }

    /// A scope whose variables give each value the same name.
    fn alike(&self, numbers: impl IntoIterator<Item = usize>) -> Result<Vec<Var>> {
        let variables = self.variables(numbers)?;
        let named = || variables.iter().filter_map(|it| Some((&it.name, it.labels.as_ref()?)));
        if let Some((widest, all)) = named().max_by_key(|it| it.1.len())
            && let Some((other, _)) = named().find(|it| !Arc::ptr_eq(all, it.1) && !all.starts_with(it.1))
        {
            let error = Error::new(format_args!("`{other}` and `{widest}` number their values differently"));
            return Err(error.help("give them the same list of values, and rule some out with a count of 0"));
        }
        Ok(variables.iter().map(|it| it.var).collect())
    }

    /// For each of these two-valued variables, the literal that it has its second value.
    fn switches(&self, subject: &str, numbers: impl IntoIterator<Item = usize>) -> Result<Vec<Literal>> {
        let switch = |variable: &NamedVariable| match variable.states() {
            Some(2) => Ok(variable.var.at_least(variable.high)),
            _ => Err(Error::new(format_args!("{subject} two values, which `{}` has not", variable.name))),
        };
        self.variables(numbers)?.into_iter().map(switch).collect()
    }

    fn line(&self, constraint: usize) -> Option<(&[Literal], &Runs)> {
        if let Rule::Runs { filled, runs } = self.rule_of(constraint)? { Some((filled, runs)) } else { None }
    }

    /// Refuses a value that is beyond all of the variables.
    fn known_value(&self, vars: &[Var], value: usize) -> Result<i64> {
        let highest = vars.iter().map(|&var| self.bounds(var).1).max().unwrap_or(i64::MAX);
        i64::try_from(value).ok().filter(|&value| value <= highest).ok_or_else(|| {
            Error::new(format_args!("there is no value {value}"))
                .help(format_args!("values go by their numbers, here up to {highest}"))
        })
    }
}
