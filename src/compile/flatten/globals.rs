//! The global constraints, as the network's rules.

use super::form::Flat;
use super::gates::Gates;
use super::translate::{Translator, varying_length};
use crate::base::Result;
use crate::lang::{Datum, Expr, Predicate, Site, Term, cell_at};
use crate::network::model::{Rule, Runs, Task};
use crate::network::{Literal, Relation, Var};

/// Up to so many variables, the negation of `distinct` is stated pair by pair.
const MOST_PAIRED: usize = 40;

impl Translator<'_> {
    /// The rule that a call of `region_size` comes to this size.
    pub fn region(&mut self, arguments: &[Expr], size: Var, site: &Site) -> Result<Rule> {
        let (grid, place, mut cells) =
            (self.value(&arguments[0])?, self.values(&arguments[1..])?, Vec::new());
        let (Some(row), Some(column), &[height, width]) =
            (place[0].constant(), place[1].constant(), &arguments[0].ty.lengths[..])
        else {
            return Err(site.error("the row and the column of `region_size` cannot depend on a variable"));
        };
        let at = cell_at([row, column], [height, width]).map_err(|cause| site.error(cause))?;
        self.gates.append_scalars(grid, &mut cells).ok_or_else(|| varying_length(site))?;
        // Where computing the grid always faults, any cells will do.
        cells.resize(height * width, 0.into());
        self.budget.tick(10 * cells.len()).map(|()| Rule::Region {
            cells: self.gates.vars(&cells),
            width,
            at,
            size,
        })
    }

    /// The rule of a call of a global constraint.
    pub fn global(&mut self, call: &Expr) -> Result<Rule> {
        let (predicate, arguments) = match &call.term {
            Term::Holds(predicate, arguments) => (*predicate, arguments),
            Term::Follows(machine, array) => {
                let (value, mut scalars) = (self.value(array)?, Vec::new());
                self.gates.append_scalars(value, &mut scalars).ok_or_else(|| varying_length(&array.site))?;
                return self.unfoldings.regular(machine, &scalars, &call.site, &mut self.gates, self.budget);
            }
            _ => return self.truth(call).map(|truth| Rule::Clause(vec![truth])),
        };
        let (mut shapes, mut scalars) = (Vec::new(), Vec::new());
        for argument in arguments {
            let (value, mut all) = (self.value(argument)?, Vec::new());
            if argument.ty.is_array() && !value.is_array() {
                // Computing it always faults.
                return Ok(Rule::Clause(Vec::new()));
            }
            shapes.push(self.gates.shape(value, &mut all).ok_or_else(|| varying_length(&argument.site))?);
            self.budget.tick(10 * all.len())?;
            scalars.push(all);
        }
        predicate.check(&shapes).map_err(|cause| call.site.error(cause))?;
        if let Some((arcs, depot)) = call.routes() {
            let (name, arrays) =
                (&self.evaluator.scope.variables()[arcs].name, &mut self.gates.network.arrays);
            arrays.iter_mut().filter(|it| it.name == *name).for_each(|it| it.depot = Some(depot));
        }
        Ok(self.gates.rule(predicate, &shapes, &scalars))
    }
}

impl Gates {
    /// The value with 0 for whatever varies. Its scalars are appended. `None` if a length varies.
    fn shape(&mut self, value: Flat, scalars: &mut Vec<Flat>) -> Option<Datum> {
        if value.is_array() {
            return self.items(&value)?.into_iter().map(|item| self.shape(item, scalars)).collect();
        }
        scalars.push(value);
        Some(Datum::Int(scalars.last()?.constant().unwrap_or(0)))
    }

    fn vars(&mut self, scalars: &[Flat]) -> Vec<Var> {
        scalars.iter().map(|scalar| self.var(scalar)).collect()
    }

    fn truths(&mut self, scalars: &[Flat]) -> Vec<Literal> {
        scalars.iter().map(|scalar| self.truth(scalar)).collect()
    }

    /// The columns are starts, lengths and perhaps needs.
    fn tasks(&mut self, columns: &[Vec<Flat>], present: Option<&Vec<Flat>>) -> Vec<Task> {
        let task = |task: usize| {
            let [start, length, need] = [0, 1, 2]
                .map(|column| columns.get(column).map_or(Var::constant(1), |it| self.var(&it[task])));
            Task { start, length, need, present: present.map_or(Literal::TRUE, |it| self.truth(&it[task])) }
        };
        (0..columns[0].len()).map(task).collect()
    }

    fn rule(&mut self, predicate: Predicate, shapes: &[Datum], scalars: &[Vec<Flat>]) -> Rule {
        let (first, numbers) =
            (&scalars[0], |array: &Datum| Vec::from_iter(array.elements().iter().map(Datum::int)));
        match predicate {
            Predicate::Distinct => Rule::Distinct(self.vars(first)),
            Predicate::Table => Rule::Table {
                vars: self.vars(first),
                rows: shapes[1].elements().iter().map(numbers).collect(),
            },
            Predicate::Circuit | Predicate::Subcircuit => {
                Rule::Circuit { next: self.vars(first), may_skip: predicate == Predicate::Subcircuit }
            }
            Predicate::Routes => Rule::Routes { goes: self.truths(first), depot: shapes[1].int() as usize },
            Predicate::Pack => Rule::Pack {
                bins: self.vars(first),
                sizes: numbers(&shapes[1]).into(),
                loads: self.vars(&scalars[2]),
            },
            Predicate::Inverse => Rule::Inverse([self.vars(first), self.vars(&scalars[1])]),
            Predicate::NoOverlap => {
                let axis = |axis: usize| {
                    self.vars(&scalars[axis])
                        .into_iter()
                        .zip(self.vars(&scalars[axis + 2]))
                        .map(Into::into)
                        .collect()
                };
                Rule::NoOverlap { axes: (0..2).map(axis).collect(), is_strict: false }
            }
            Predicate::Disjunctive => match (self.tasks(&scalars[..2], scalars.get(2)), shapes.get(3)) {
                (tasks, Some(setups)) => {
                    Rule::Setups { tasks, setups: setups.scalars().iter().map(Datum::int).collect() }
                }
                (tasks, None) => Rule::Disjunctive(tasks),
            },
            Predicate::Cumulative => Rule::Cumulative {
                tasks: self.tasks(&scalars[..3], scalars.get(4)),
                capacity: self.var(&scalars[3][0]),
            },
            Predicate::Connected => {
                Rule::Connected { on: self.truths(first), edges: predicate.edges(shapes).into() }
            }
            Predicate::OneLoop => {
                Rule::OneLoop { used: self.truths(first), edges: predicate.edges(shapes).into() }
            }
            Predicate::Runs => {
                let lengths = numbers(&shapes[1]).into_iter().map(|length| length as usize).collect();
                Rule::Runs { filled: self.truths(first), runs: Runs::new(lengths, first.len()) }
            }
            Predicate::LexLess => Rule::LexLess([self.vars(first), self.vars(&scalars[1])]),
        }
    }

    /// The literal that a rule holds.
    pub fn reified(&mut self, rule: Rule) -> Literal {
        if let Rule::Distinct(vars) = &rule
            && vars.len() <= MOST_PAIRED
        {
            let pairs = (0..vars.len()).flat_map(|later| (0..later).map(move |earlier| [earlier, later]));
            let differences = Vec::from_iter(
                pairs.map(|pair| self.compare(pair.map(|at| self.scalar(vars[at])), Relation::Unequal)),
            );
            return self.all(differences);
        }
        let holds = self.network.formula.boolean();
        self.network.formula.define_where(holds, rule.clone());
        self.network.formula.define_where(!holds, Rule::Not(Box::new(rule)));
        holds
    }
}
