//! The rules of a rotation, read literally and put into words.

use super::{Rotation, Shape};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::text::counted;

#[derive(Clone, Debug)]
pub(super) enum Rule {
    Runs { symbols: Vec<usize>, least: usize, most: usize },
    Forbid { sequence: Vec<usize> },
    Count { phase: usize, symbol: usize, least: usize, most: usize },
}

impl Rule {
    pub fn check(&self, shape: Shape) -> Result<()> {
        let symbols = match self {
            Self::Forbid { sequence } if sequence.is_empty() => {
                return Err(Error::new("its sequence is empty"));
            }
            Self::Count { phase, .. } if *phase >= shape.period => {
                return Err(Error::new(format_args!("there is no phase {phase}")));
            }
            Self::Runs { symbols, .. } | Self::Forbid { sequence: symbols } => &symbols[..],
            Self::Count { symbol, .. } => std::slice::from_ref(symbol),
        };
        match symbols.iter().find(|&&symbol| symbol >= shape.symbols) {
            Some(symbol) => Err(Error::new(format_args!("there is no symbol {symbol}"))),
            None => Ok(()),
        }
    }

    fn holds(&self, cycle: &[usize], period: usize) -> bool {
        let from = |start: usize| cycle[start..].iter().chain(cycle.iter().cycle());
        match self {
            Self::Runs { symbols, least, most } => {
                let outside = |symbol: &usize| !symbols.contains(symbol);
                let (before, after) = cycle.split_at(cycle.iter().position(outside).unwrap_or(0));
                let turned = [after, before].concat();
                turned.split(outside).all(|run| run.is_empty() || (*least..=*most).contains(&run.len()))
            }
            Self::Forbid { sequence } => {
                !(0..cycle.len()).any(|start| from(start).take(sequence.len()).eq(sequence))
            }
            Self::Count { phase, symbol, least, most } => {
                let held = cycle[*phase..].iter().step_by(period).filter(|&held| held == symbol);
                (*least..=*most).contains(&held.count())
            }
        }
    }

    pub fn in_words(&self, rotation: &Rotation) -> String {
        let named = |symbols: &[usize], joint: &str| {
            symbols.iter().map(|&symbol| &rotation.symbols[symbol][..]).collect::<Vec<_>>().join(joint)
        };
        let from = |least, most| if least == most { "exactly".into() } else { format!("{least} to") };
        match self {
            Self::Runs { symbols, least, most } => {
                format!("every run of {} is {} {most} long", named(symbols, " or "), from(least, most))
            }
            Self::Forbid { sequence } => format!("{} never occurs", named(sequence, " then ")),
            Self::Count { phase, symbol, least, most } => format!(
                "{} holds {} in {} {} of {}",
                rotation.phases[*phase],
                rotation.symbols[*symbol],
                from(least, most),
                most,
                counted(rotation.laps, &rotation.lap)
            ),
        }
    }
}

/// The index of the first of these rules that a whole cycle breaks.
pub(super) fn first_broken<'a>(
    rules: impl IntoIterator<Item = (usize, &'a Rule)>,
    cycle: &[usize],
    period: usize,
    budget: &Budget,
) -> Result<Option<usize>> {
    for (index, rule) in rules {
        budget.tick(cycle.len())?;
        if !rule.holds(cycle, period) {
            return Ok(Some(index));
        }
    }
    Ok(None)
}
