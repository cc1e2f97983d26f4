//! A rotation as a network, with a variable for each position.
//!
//! Unlike the flow, this tells one cycle from another, so it can count them. It also finds a cycle sooner
//! where the laps are so few that a flow seldom holds together.

use super::constraint::{CyclicConstraint, count_bounds};
use super::dimensions::Dimensions;
use crate::base::{Budget, Error, Result};
use crate::network::model::{Domain, Rule};
use crate::network::{Literal, Network, Var};

const MOST_LITERALS: usize = 1 << 23;

pub(super) fn is_in_reach(rules: &[CyclicConstraint], size: Dimensions) -> bool {
    let length = size.length();
    let per_position = |rule: &CyclicConstraint| match rule {
        CyclicConstraint::Runs { symbols, least, most } => {
            3 * length.min(*least) + if *most < length { most + 1 } else { 0 } + symbols.len()
        }
        _ => rule.extent(),
    };
    let local = rules.iter().filter(|rule| !matches!(rule, CyclicConstraint::Count { .. }));
    let counted = rules.len().saturating_mul(size.laps);
    local
        .map(per_position)
        .fold(size.symbols, usize::saturating_add)
        .saturating_mul(length)
        .saturating_add(counted)
        <= MOST_LITERALS
}

pub(super) fn network(rules: &[CyclicConstraint], size: Dimensions, budget: &Budget) -> Result<Network> {
    if !is_in_reach(rules, size) {
        let error = Error::new(format_args!(
            "written out day by day, the rules are over the limit of {MOST_LITERALS} terms"
        ));
        return Err(error.help("`Solve` and `Candidates` have no such limit"));
    }
    let (mut network, length) = (Network::new(), size.length());
    let vars = Vec::from_iter(
        (0..length).map(|_| network.named(String::new(), Domain::range(0, size.symbols as i64 - 1), None)),
    );
    let count = |phase: usize, symbol: usize, least, most| Rule::Count {
        vars: vars[phase..].iter().step_by(size.period).copied().collect(),
        value: symbol as i64,
        least,
        most,
    };
    for rule in rules {
        network.begin(String::new(), None);
        let before = network.extent()[0];
        match *rule {
            CyclicConstraint::Runs { ref symbols, least, most } => {
                let inside = Vec::from_iter(vars.iter().map(|&var| among(&mut network, var, symbols)));
                for start in 0..length {
                    let after = |steps: usize| inside[(start + steps) % length];
                    let mut require = |clause| network.require(Literal::TRUE, Rule::Clause(clause));
                    if least > most.min(length) {
                        require(vec![!after(0)]);
                        continue;
                    }
                    (1..least).for_each(|steps| require(vec![after(length - 1), !after(0), after(steps)]));
                    if most < length {
                        require((0..=most).map(|steps| !after(steps)).collect());
                    }
                }
            }
            CyclicConstraint::Forbid { ref sequence } => {
                for start in 0..length {
                    let clause = (start..)
                        .zip(sequence)
                        .map(|(at, &symbol)| !vars[at % length].equals(symbol as i64))
                        .collect();
                    network.require(Literal::TRUE, Rule::Clause(clause));
                }
            }
            CyclicConstraint::Count { phase, symbol, least, most } => {
                network.require(Literal::TRUE, count(phase, symbol, least, most))
            }
        }
        budget.tick(size.laps + 20 * (network.extent()[0] - before))?;
    }
    // What the counts leave over for a symbol is implied, but the search would not see it.
    for (phase, bounds) in count_bounds(rules, size).chunks(size.symbols).enumerate() {
        let (least_sum, most_sum) = bounds.iter().fold((0, 0), |sums, it| (sums.0 + it.0, sums.1 + it.1));
        for (symbol, &(least, most)) in bounds.iter().enumerate() {
            let left =
                (size.laps.saturating_sub(most_sum - most), size.laps.saturating_sub(least_sum - least));
            if left.0 > least || left.1 < most {
                network.formula.define(count(phase, symbol, left.0, left.1));
                budget.tick(size.laps)?;
            }
        }
    }
    Ok(network)
}

/// The literal that a position holds one of these symbols.
fn among(network: &mut Network, var: Var, symbols: &[usize]) -> Literal {
    let each = Vec::from_iter(symbols.iter().map(|&symbol| var.equals(symbol as i64)));
    network.formula.any(each)
}
