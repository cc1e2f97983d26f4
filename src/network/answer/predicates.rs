//! A network's constraints read literally, for `verify`.

use std::collections::BTreeSet;

use serde_json::Value;

use super::questions::Answerer;
use crate::answer::solver::Predicates;
use crate::base::{Budget, Result};
use crate::network::model::{Rule, Var};

/// For a network that a plugin has stated rule by rule, so that its constraints read no hidden variable.
impl Predicates for Answerer {
    fn constraints(&self) -> Vec<Value> {
        self.network.constraints.iter().map(|constraint| constraint.name.as_str().into()).collect()
    }

    fn broken(&self, kept: &[bool], values: &[i64], budget: &Budget) -> Result<Option<String>> {
        let network = &self.network;
        let by_last = self.last_variables.get_or_init(|| {
            let mut by_last = Vec::new();
            for (constraint, rule) in (0..kept.len()).filter_map(|it| Some((it, network.rule_of(it)?))) {
                let numbers =
                    BTreeSet::from_iter(rule.scope().into_iter().filter_map(|var| network.number_of(var)));
                let last = numbers.last().copied().unwrap_or(0);
                let earlier = numbers.range(..last).filter(|_| matches!(rule, Rule::Distinct(_)));
                by_last.extend(earlier.chain([&last]).map(|&number| (number, constraint)));
            }
            by_last.sort_unstable();
            by_last
        });
        let of = |var| network.number_of(var).map_or(0, |number| values[number]);
        let ending = by_last[by_last.partition_point(|it| it.0 + 1 < values.len())..]
            .iter()
            .take_while(|it| it.0 < values.len());
        for &(_, constraint) in ending.filter(|it| kept[it.1]) {
            budget.tick(200)?;
            let is_known = |var: &Var| network.number_of(*var).is_none_or(|number| number < values.len());
            let holds = |rule: &Rule| match rule {
                Rule::Distinct(vars) => {
                    Rule::Distinct(vars.iter().copied().filter(is_known).collect()).holds(&of)
                }
                rule => rule.holds(&of),
            };
            if !network.rule_of(constraint).is_none_or(holds) {
                return Ok(Some(network.constraints[constraint].name.clone()));
            }
        }
        Ok(None)
    }

    fn unread(&self, kept: &[bool]) -> Vec<usize> {
        let rules = (0..kept.len()).filter(|&it| kept[it]).filter_map(|it| self.network.rule_of(it));
        let read =
            BTreeSet::from_iter(rules.flat_map(Rule::scope).filter_map(|var| self.network.number_of(var)));
        (0..self.network.variables.len()).filter(|step| !read.contains(step)).collect()
    }

    fn cost(&self, values: &[i64]) -> Option<i128> {
        let term =
            |&(coefficient, variable): &(i64, usize)| i128::from(coefficient) * i128::from(values[variable]);
        Some(self.network.stated_cost.as_ref()?.iter().map(term).fold(0, i128::saturating_add))
    }
}
