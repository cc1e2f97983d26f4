//! Literals and constraints as sentences.

use std::collections::BTreeSet;

use crate::base::text::{counted, listed};
use crate::network::model::{Domain, Literal, Network, Rule};

/// A sentence names no more values, variables or facts than this.
const MOST_NAMED: usize = 6;

/// `a, b or c`, cut short.
pub(super) fn some_of(mut items: Vec<String>, joint: &str) -> String {
    if items.len() > MOST_NAMED + 1 {
        let more = items.split_off(MOST_NAMED).len();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, others @ [_, ..])) => format!("{} {joint} {last}", others.join(", ")),
        _ => items.concat(),
    }
}

impl Network {
    pub(super) fn name_constraints(&self, constraints: &BTreeSet<usize>) -> String {
        let names = Vec::from_iter(constraints.iter().map(|&it| self.constraints[it].name.clone()));
        if names.is_empty() { "arithmetic".into() } else { some_of(names, "and") }
    }

    /// A literal on a named variable, such as `x is not 3`.
    pub(super) fn tell(&self, literal: Literal) -> String {
        let Some(variable) = self.number_of(literal.var()).map(|number| &self.variables[number]) else {
            return String::new();
        };
        let (name, all) = (variable.mention(), &self.formula.domains[variable.var.index()]);
        let [allowed, excluded] = [literal, !literal].map(|it| all.intersection(&it.values()));
        let labels = |values: &Domain| {
            some_of(values.values().take(64).map(|it| variable.mention_value(it)).collect(), "or")
        };
        let is_ordered = variable.labels.is_none() && allowed.size().min(excluded.size()) > 1;
        let is_long_stretch = |values: &Domain| {
            is_ordered && values.intervals().len() == 1 && values.size() > MOST_NAMED as u128
        };
        let ((least, most), (first, last)) = (allowed.bounds(), excluded.bounds());
        match () {
            () if is_ordered && least > last => format!("{name} is at least {least}"),
            () if is_ordered && most < first => format!("{name} is at most {most}"),
            () if is_long_stretch(&allowed) => format!("{name} is from {least} to {most}"),
            () if is_long_stretch(&excluded) => format!("{name} is not from {first} to {last}"),
            () if allowed.size() <= excluded.size() && !allowed.is_empty() => {
                format!("{name} is {}", labels(&allowed))
            }
            () => format!("{name} is not {}", labels(&excluded)),
        }
    }

    /// What a constraint says.
    pub(super) fn describe(&self, constraint: usize) -> String {
        if let Some(wording) = &self.constraints[constraint].wording {
            return wording.to_string();
        }
        let Some(rule) = self.rule_of(constraint) else {
            return self.constraints[constraint]
                .caption
                .as_ref()
                .map(|it| it.0.to_string())
                .unwrap_or_default();
        };
        let scope = Vec::from_iter(
            rule.scope().into_iter().filter_map(|var| Some(&self.variables[self.number_of(var)?])),
        );
        let subject = match scope.len() {
            1..=4 => listed(scope.iter().map(|variable| &variable.name)),
            many => format!("its {many} variables"),
        };
        match rule {
            Rule::Distinct(_) => format!("{subject} all differ"),
            Rule::Regular { .. } => format!("{subject}, read in order, must be accepted by its automaton"),
            Rule::Runs { runs, .. } if runs.lengths.is_empty() => {
                format!("no runs in {}", counted(runs.cells, "cell"))
            }
            Rule::Runs { runs, .. } => format!("runs of {runs} in {}", counted(runs.cells, "cell")),
            &Rule::Count { value, least, most, .. } => {
                let name = scope.iter().find(|it| it.state(value).is_some()).map(|it| it.label(value));
                let value = name.map_or_else(|| format!("value {value}"), |name| format!("`{name}`"));
                match (scope.len(), least, most) {
                    (1, 1, _) => format!("{subject} is {value}"),
                    (1, 0, 0) => format!("{subject} is not {value}"),
                    _ if least == most => format!("exactly {least} of {subject} must be {value}"),
                    (all, ..) if most >= all => format!("at least {least} of {subject} must be {value}"),
                    _ => format!("{least} to {most} of {subject} must be {value}"),
                }
            }
            Rule::Linear(sum, relation) => {
                let terms =
                    sum.terms.iter().zip(&scope).map(|(&(coefficient, _), variable)| match coefficient {
                        1 => format!("+ {}", variable.name),
                        -1 => format!("- {}", variable.name),
                        _ => format!(
                            "{} {} {}",
                            if coefficient < 0 { '-' } else { '+' },
                            coefficient.unsigned_abs(),
                            variable.name
                        ),
                    });
                let terms = if scope.len() > 12 {
                    format!("a sum of {subject}")
                } else {
                    Vec::from_iter(terms).join(" ")
                };
                format!("{} {} {}", terms.trim_start_matches("+ "), relation.sign(), -sum.constant)
            }
            Rule::Element { .. } => {
                format!("{} is the entry that {} chooses", scope[scope.len() - 1].name, scope[0].name)
            }
            Rule::Table { rows, .. } => format!("{subject} must match one of {}", counted(rows.len(), "row")),
            Rule::Circuit { .. } => format!("{subject} must form one tour"),
            Rule::Disjunctive(tasks) => format!("no two of {} overlap", counted(tasks.len(), "task")),
            Rule::Cumulative { tasks, .. } => format!(
                "{} never need more than {}",
                counted(tasks.len(), "task"),
                scope[scope.len() - 1].name
            ),
            Rule::Connected { .. } => format!("the chosen among {subject} must hang together"),
            Rule::OneLoop { .. } => format!("the chosen among {subject} must form one loop"),
            Rule::LexLess(_) => "one sequence must come before the other".into(),
            _ => format!("a rule on {subject}"),
        }
    }
}
