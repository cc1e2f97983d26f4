//! Contradictions that arithmetic shows at once, where a search might never end.

use super::runs::Runs;
use super::term::Literal;
use crate::base::text::counted;
use crate::base::{Error, Result};

/// Constraints that cannot all hold, because some numbers do not add up.
#[derive(Clone, Debug)]
pub(crate) struct Imbalance {
    pub constraints: Vec<usize>,
    pub reason: String,
}

impl Imbalance {
    /// Runs that are too long for their line.
    pub fn overfull(constraint: usize, name: &str, runs: &Runs) -> Option<Self> {
        runs.slack.is_none().then(|| {
            let (needed, cells) = (counted(runs.needed(), "cell"), runs.cells);
            Self {
                constraints: vec![constraint],
                reason: format!("{name} needs {needed} for its runs of {runs}, but has {cells}"),
            }
        })
    }

    /// Compares the totals of two groups of lines, after checking that they cover the same cells.
    pub fn between<'a>(
        groups: [(&str, &[usize]); 2],
        line: impl Fn(usize) -> Option<(&'a [Literal], &'a Runs)>,
    ) -> Result<Option<Self>> {
        let (mut totals, mut covers) = ([0; 2], [Vec::new(), Vec::new()]);
        for (side, (_, members)) in groups.into_iter().enumerate() {
            for &member in members {
                let (cells, runs) = line(member).ok_or_else(|| {
                    Error::new(format_args!("there is no runs constraint with number {member}"))
                })?;
                totals[side] += runs.total();
                covers[side].extend(cells.iter().map(|cell| cell.var()));
            }
            covers[side].sort_unstable();
        }
        let [(first, firsts), (second, seconds)] = groups;
        if covers[0] != covers[1] {
            return Err(Error::new(format_args!("`{second}` cover other variables")));
        }
        let mut constraints = [firsts, seconds].concat();
        constraints.sort_unstable();
        constraints.dedup();
        let reason = format!("{first} fill {}, but {second} fill {}", counted(totals[0], "cell"), totals[1]);
        Ok((totals[0] != totals[1]).then_some(Self { constraints, reason }))
    }
}
