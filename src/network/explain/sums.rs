//! Tells a conflict as a sum: these constraints need more than those allow.

use std::collections::BTreeMap;

use super::wording::some_of;
use crate::base::text::counted;
use crate::base::{Budget, Result};
use crate::network::lower::decomposed;
use crate::network::lp::{Shortfall, shortfall};
use crate::network::model::{Literal, Network, Statement};

impl Network {
    /// The sentences, if the members and the pins add up to a contradiction.
    pub(super) fn tell_shortfall(
        &self,
        members: &[usize],
        pins: &[Literal],
        budget: &Budget,
    ) -> Result<Option<Vec<String>>> {
        let mut formula = decomposed(&self.formula, budget)?.into_owned();
        for pin in pins {
            let domain = &mut formula.domains[pin.var().index()];
            *domain = Some(domain.intersection(&pin.values()))
                .filter(|it| !it.is_empty())
                .unwrap_or_else(|| domain.clone());
        }
        let is_kept =
            |it: &Statement| it.owner.is_none_or(|owner| members.binary_search(&(owner as usize)).is_ok());
        let Some(Shortfall { needs, allows, has_ranges }) = shortfall(&formula, &is_kept, budget)? else {
            return Ok(None);
        };
        let ranges = if pins.is_empty() {
            "the values that the variables can have"
        } else {
            "the value asked about and those that the others can have"
        };
        let side = |(constraints, amount): &(BTreeMap<usize, u64>, i128), verb: &str, has_ranges: bool| {
            let subject = match constraints.len() {
                0 => format!("{ranges} {}", verb.replace("{s}", "")),
                1 => format!("{} {}", self.name_times(constraints), verb.replace("{s}", "s")),
                count => format!("these {} {}", counted(count, "constraint"), verb.replace("{s}", "")),
            };
            let beside = if has_ranges && !constraints.is_empty() {
                format!(", given {ranges}")
            } else {
                String::new()
            };
            let names = if constraints.len() > 1 {
                format!(": {}", self.name_times(constraints))
            } else {
                String::new()
            };
            format!("{subject} {amount}{beside}{names}")
        };
        let need = side(&needs, "need{s} a total of at least", false);
        let allow = side(&allows, "allow{s} at most", has_ranges && !needs.0.is_empty());
        Ok(Some(vec![format!("added up, {need}"), format!("but of the same total, {allow}")]))
    }

    fn name_times(&self, constraints: &BTreeMap<usize, u64>) -> String {
        let name = |(&number, &times): (&usize, &u64)| match (&self.constraints[number].name, times) {
            (name, 1) => name.clone(),
            (name, _) => format!("{times} × {name}"),
        };
        some_of(constraints.iter().map(name).collect(), "and")
    }
}
