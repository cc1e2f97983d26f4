//! Which constraints read which variables, and some of the constraints as a network of their own.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::pencil::{Pencil, sorted};
use crate::answer::phrasebook::{Phrasebook, Technique};
use crate::answer::walkthrough::Candidate;
use crate::base::{Budget, Error, Result, StateSet};
use crate::network::model::{Constraint, Literal, MOST_STATES, NamedVariable, Network, Rule, Statement, Var};

/// A clue on the same variables as a constraint, as a cage's total is, belongs with it if they are no more than these.
const MOST_SHARED: usize = 12;

/// A clue that gives a variable's value outright. A player reads that off the page.
pub(super) struct Printed {
    pub clue: usize,
    pub removes: Vec<Candidate>,
}

pub(super) struct ConstraintGraph {
    /// Its variables and constraints are called as sentences call them.
    pub network: Network,
    /// The constraints' own names.
    pub names: Vec<String>,
    pub techniques: Vec<Technique>,
    /// The values that the variables' types allow.
    pub blank: Pencil,
    /// These two are for each variable.
    pub is_helper: Vec<bool>,
    pub printed: Vec<Option<Printed>>,
    /// The constraints but for those clues, in the groups that a player takes as one.
    pub units: Vec<Vec<usize>>,
    unit_of: Vec<usize>,
    /// For each variable and state, the literal that it has it.
    has: Vec<Vec<Literal>>,
    /// For each constraint, the statements that it owns.
    owned: Vec<Vec<usize>>,
    /// By a variable's index: the statements without an owner that come with it.
    definitions: Vec<Vec<usize>>,
    /// For each constraint, the variables that it reads, in order.
    pub scopes: Vec<Vec<usize>>,
    /// For each variable, the units that read it.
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
    pub fn new(mut network: Network, words: &Phrasebook, budget: &Budget) -> Result<Self> {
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
        let (readers, printed) = (vec![Vec::new(); has.len()], has.iter().map(|_| None).collect());
        let possible = |has: &Vec<Literal>| {
            StateSet::of(has.len(), (0..has.len()).filter(|&it| has[it] != Literal::FALSE))
        };
        let (blank, is_helper) = (
            Pencil { left: has.iter().map(possible).collect() },
            Vec::from_iter(network.variables.iter().map(|it| words.helpers.contains(&it.name))),
        );
        for (variable, has) in network.variables.iter_mut().zip(&has) {
            if let Some(said) = words.values.get(&variable.name) {
                let label = |state| {
                    (
                        variable.value(state),
                        said.get(state).cloned().unwrap_or_else(|| variable.label(variable.value(state))),
                    )
                };
                variable.labels = Some((0..has.len()).map(label).collect());
            }
            variable.name = words.spoken(&variable.name).into();
        }
        let names = Vec::from_iter(network.constraints.iter().map(|it| it.name.clone()));
        network.constraints.iter_mut().for_each(|it| it.name = words.spoken(&it.name).into());
        let ((scopes, units, unit_of), techniques) = (Default::default(), words.techniques.clone());
        let mut graph = Self {
            network,
            names,
            techniques,
            blank,
            is_helper,
            printed,
            units,
            unit_of,
            has,
            owned,
            definitions,
            scopes,
            readers,
        };
        for constraint in 0..graph.owned.len() {
            let (statements, read) = graph.closure(&[constraint], &[]);
            budget.tick(100 * (statements.len() + read.len()))?;
            graph.scopes.push(read.iter().filter_map(|&index| graph.variable_at(index)).collect());
        }
        graph.find_units(budget).map(|()| graph)
    }

    fn find_units(&mut self, budget: &Budget) -> Result<()> {
        let mut by_scope = HashMap::<Vec<usize>, usize>::default();
        self.unit_of = vec![usize::MAX; self.scopes.len()];
        let mut order = Vec::from_iter(0..self.scopes.len());
        order.sort_by_key(|&it| self.is_clue(it));
        for constraint in order {
            let scope = &self.scopes[constraint];
            if let Some(printed) = self.as_printed(constraint, budget)? {
                self.printed[scope[0]] = Some(printed);
                continue;
            }
            let shared = by_scope
                .get(scope)
                .filter(|_| self.is_clue(constraint) && (2..=MOST_SHARED).contains(&scope.len()));
            let unit = shared.copied().unwrap_or(self.units.len());
            if unit == self.units.len() {
                self.units.push(Vec::new());
                scope.iter().for_each(|&variable| self.readers[variable].push(unit));
                by_scope.entry(scope.clone()).or_insert(unit);
            }
            self.units[unit].push(constraint);
            self.units[unit].sort_unstable();
            self.unit_of[constraint] = unit;
        }
        Ok(())
    }

    fn as_printed(&self, clue: usize, budget: &Budget) -> Result<Option<Printed>> {
        let &[variable] = &self.scopes[clue][..] else { return Ok(None) };
        if !self.is_clue(clue) || self.printed[variable].is_some() || !self.blank.is_open(variable) {
            return Ok(None);
        }
        let (statements, read) = self.closure(&[clue], &[]);
        let named = &self.network.variables[variable];
        let mut allowed = Vec::new();
        if read.len() <= 2 {
            let holds = |value: i64| {
                statements.iter().all(|&it| {
                    self.network.formula.statements[it]
                        .holds(&|var| var.value(if var.index() == 0 { 0 } else { value }))
                })
            };
            allowed
                .extend(self.blank.left_of(variable).map(|it| named.value(it.state)).filter(|&it| holds(it)));
        } else {
            allowed.extend(
                self.extract(vec![clue], &[], budget)?.network.candidates(budget)?.0.into_iter().flatten(),
            );
        }
        let removes = self.blank.left_of(variable).filter(|it| allowed != [named.value(it.state)]);
        Ok((allowed.len() == 1).then(|| Printed { clue, removes: removes.collect() }))
    }

    fn variable_at(&self, index: usize) -> Option<usize> {
        self.network.variables.binary_search_by_key(&index, |it| it.var.index()).ok()
    }

    pub fn value(&self, Candidate { variable, state }: Candidate) -> i64 {
        self.network.variables[variable].value(state)
    }

    pub fn is_clue(&self, constraint: usize) -> bool {
        self.network.constraints[constraint].clue.is_some()
    }

    /// The units of some constraints, in order.
    pub fn units_of(&self, constraints: &[usize]) -> Vec<usize> {
        sorted(constraints.iter().map(|&it| self.unit_of[it]))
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
    pub fn sequence(&self, constraints: &[usize]) -> Option<Vec<usize>> {
        let &[constraint] = constraints else { return None };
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
    fn closure(&self, constraints: &[usize], variables: &[usize]) -> (BTreeSet<usize>, BTreeSet<usize>) {
        let (mut statements, mut read) = (BTreeSet::new(), BTreeSet::new());
        let (mut new_statements, mut new_indexes) =
            (Vec::from_iter(constraints.iter().flat_map(|&it| &self.owned[it]).copied()), vec![0]);
        new_indexes.extend(variables.iter().map(|&it| self.network.variables[it].var.index()));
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

    pub fn extract(
        &self,
        mut constraints: Vec<usize>,
        variables: &[usize],
        budget: &Budget,
    ) -> Result<Extract> {
        constraints.sort_unstable();
        let ((statements, read), whole) = (self.closure(&constraints, variables), &self.network);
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
