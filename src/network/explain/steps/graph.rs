//! Which constraints read which variables, and some of the constraints as a network of their own.

use std::collections::BTreeSet;

use crate::answer::walkthrough::Candidate;
use crate::base::{Budget, Error, Result};
use crate::network::model::{Constraint, Literal, MOST_STATES, NamedVariable, Network, Rule, Statement, Var};

pub(super) struct ConstraintGraph {
    pub network: Network,
    /// For each variable and state, the literal that it has it.
    has: Vec<Vec<Literal>>,
    /// For each constraint, the statements that it owns.
    owned: Vec<Vec<usize>>,
    /// By a variable's index: the statements without an owner that come with it.
    definitions: Vec<Vec<usize>>,
    /// For each constraint, the variables that it reads, in order.
    pub scopes: Vec<Vec<usize>>,
    /// For each constraint, the auxiliaries that it reads, by their indexes.
    pub auxiliaries: Vec<Vec<usize>>,
    /// For each variable, the constraints that read it.
    pub readers: Vec<Vec<usize>>,
}

/// Some constraints, with only the variables that they read.
pub(super) struct Extract {
    pub network: Network,
    /// The numbers that its constraints and variables have in the whole, in order.
    pub constraints: Vec<usize>,
    pub variables: Vec<usize>,
    pub has: Vec<Vec<Literal>>,
}

impl Extract {
    /// `None` if it does not read the variable.
    pub fn literal(&self, Candidate { variable, state }: Candidate) -> Option<Literal> {
        self.variables.binary_search(&variable).ok().map(|local| self.has[local][state])
    }
}

fn indexes(statement: &Statement) -> impl Iterator<Item = usize> {
    statement.rule.scope().into_iter().chain([statement.guard.var()]).map(Var::index)
}

impl ConstraintGraph {
    /// The network has no cost.
    pub fn new(network: Network, budget: &Budget) -> Result<Self> {
        let mut has = Vec::new();
        for number in 0..network.variables.len() {
            let variable = &network.variables[number];
            let states = variable.states().ok_or_else(|| {
                let name = &variable.name;
                Error::new(format_args!(
                    "`{name}` is over the limit of {MOST_STATES} values for a variable that is explained"
                ))
                .help("narrow its range, or ask `engine why` about one value")
            })?;
            budget.reserve(states * 64)?;
            budget.tick(20 * states)?;
            has.push(Vec::from_iter(
                (0..states).map(|it| network.formula.canonical(variable.var.equals(variable.value(it)))),
            ));
        }
        let mut is_named = vec![false; network.formula.domains.len()];
        network.variables.iter().for_each(|it| is_named[it.var.index()] = true);
        let mut owned = vec![Vec::new(); network.constraints.len()];
        let mut definitions = vec![Vec::new(); is_named.len()];
        for (number, statement) in network.formula.statements.iter().enumerate() {
            match (statement.owner, &statement.rule) {
                (Some(owner), _) => owned[owner as usize].push(number),

                (None, _) => {
                    // One without hidden variables limits a named one, or has no variable and so comes with all.
                    let (named, hidden): (Vec<_>, Vec<_>) =
                        indexes(statement).filter(|&it| it > 0).partition(|&it| is_named[it]);
                    let keys = [hidden, named].into_iter().find(|keys| !keys.is_empty()).unwrap_or(vec![0]);
                    budget.tick(20 * keys.len())?;
                    keys.into_iter().for_each(|key| definitions[key].push(number));
                }
            }
        }
        let readers = vec![Vec::new(); has.len()];
        let (scopes, auxiliaries) = Default::default();
        let mut graph = Self { network, has, owned, definitions, scopes, auxiliaries, readers };
        for constraint in 0..graph.owned.len() {
            let (statements, read) = graph.closure(&[constraint]);
            budget.tick(100 * (statements.len() + read.len()))?;
            let scope = Vec::from_iter(read.iter().filter_map(|&index| graph.variable_at(index)));
            let is_auxiliary =
                |&index: &usize| graph.network.formula.has_auxiliaries && index > 0 && !is_named[index];
            graph.auxiliaries.push(read.into_iter().filter(is_auxiliary).collect());
            scope.iter().for_each(|&variable| graph.readers[variable].push(constraint));
            graph.scopes.push(scope);
        }
        Ok(graph)
    }

    fn variable_at(&self, index: usize) -> Option<usize> {
        self.network.variables.binary_search_by_key(&index, |it| it.var.index()).ok()
    }

    pub fn states(&self) -> impl Iterator<Item = usize> {
        self.has.iter().map(Vec::len)
    }

    pub fn is_clue(&self, constraint: usize) -> bool {
        self.network.constraints[constraint].clue.is_some()
    }

    /// How many of these a grade counts.
    pub fn counted(&self, constraints: &[usize]) -> usize {
        constraints.iter().filter(|&&it| !self.is_clue(it)).count()
    }

    /// The variables that some of these read, in order.
    pub fn scope(&self, constraints: &[usize]) -> Vec<usize> {
        let mut scope = Vec::from_iter(constraints.iter().flat_map(|&it| &self.scopes[it]).copied());
        scope.sort_unstable();
        scope.dedup();
        scope
    }

    /// The variables of a constraint that is one rule on a sequence, in the order in which it reads them. Such a
    /// rule's propagation removes all that can be removed.
    pub fn sequence(&self, constraint: usize) -> Option<Vec<usize>> {
        let rule = self
            .network
            .rule_of(constraint)
            .filter(|it| matches!(it, Rule::Runs { .. } | Rule::Regular { .. }))?;
        let numbers = rule.scope().into_iter().map(|var| {
            self.network.number_of(var).filter(|_| self.network.formula.small_origin(var).is_some())
        });
        numbers.collect::<Option<Vec<_>>>().filter(|it| it.len() == self.scopes[constraint].len())
    }

    /// The statements that the constraints need, and the indexes of the variables in those.
    fn closure(&self, constraints: &[usize]) -> (BTreeSet<usize>, BTreeSet<usize>) {
        let (mut statements, mut read) = (BTreeSet::new(), BTreeSet::new());
        let (mut new_statements, mut new_indexes) =
            (Vec::from_iter(constraints.iter().flat_map(|&it| &self.owned[it]).copied()), vec![0]);
        loop {
            if let Some(number) = new_statements.pop() {
                if statements.insert(number) {
                    new_indexes.extend(indexes(&self.network.formula.statements[number]));
                }
            } else if let Some(index) = new_indexes.pop() {
                if read.insert(index) {
                    new_statements.extend(&self.definitions[index]);
                }
            } else {
                return (statements, read);
            }
        }
    }

    pub fn extract(&self, mut constraints: Vec<usize>, budget: &Budget) -> Result<Extract> {
        constraints.sort_unstable();
        let ((statements, read), whole) = (self.closure(&constraints), &self.network);
        budget.tick(200 * (statements.len() + read.len()))?;
        let read = Vec::from_iter(read);
        let index = &|index: usize| read.partition_point(|&it| it < index);
        let variables = Vec::from_iter(read.iter().filter_map(|&it| self.variable_at(it)));

        let mut network = Network::new();
        network.formula.domains = read.iter().map(|&it| whole.formula.domains[it].clone()).collect();
        network.formula.has_auxiliaries = whole.formula.has_auxiliaries;
        let mut has = Vec::new();
        for &number in &variables {
            let var = Var::at(index(whole.variables[number].var.index()));
            network.formula.outputs.push(var);
            network.variables.push(NamedVariable { var, ..whole.variables[number].clone() });
            has.push(self.has[number].iter().map(|it| it.about(var)).collect());
        }
        for mut statement in statements.into_iter().map(|it| whole.formula.statements[it].clone()) {
            statement.substitute(|old| Var::at(index(old)));
            statement.owner =
                statement.owner.map(|owner| constraints.partition_point(|&it| it < owner as usize) as u32);
            network.formula.statements.push(statement);
        }
        let moved = |&it: &usize| Constraint { first_statement: usize::MAX, ..whole.constraints[it].clone() };
        network.constraints = constraints.iter().map(moved).collect();
        Ok(Extract { network, constraints, variables, has })
    }
}
