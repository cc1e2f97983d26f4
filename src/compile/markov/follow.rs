//! `--follow`: the forward algorithm on the rows of a log as they arrive.

use foldhash::HashMap;

use super::forecast::Forecaster;
use super::tabulated::Tabulated;
use super::weigher::Weigher;
use crate::answer::chances::{Filtered, Follow};
use crate::base::error::Place;
use crate::base::{Budget, Error, Result};
use crate::compile::system::evidence::Evidence;
use crate::hmm::dense::{Belief, Chances, Entry, Sight, Stage, Weights};
use crate::input::{Arrivals, Batch};

pub(super) struct Follower {
    arrivals: Arrivals,
    filter: Filter,
    /// Why a row that had been read could not be taken. The later ones would count their moves from it.
    failure: Option<Error>,
}

struct Filter {
    model: Tabulated,
    /// By sequence.
    beliefs: HashMap<String, Belief>,
    forecaster: Forecaster,
    ahead: u64,
    /// For each column, whether it has had a value, and so had the total of its chances checked.
    is_audited: Vec<bool>,
}

impl Follower {
    pub fn new(name: &str, model: Tabulated, ahead: u64) -> Self {
        let (arrivals, is_audited) = (
            Arrivals::new(name, model.checked.columns.clone(), model.checked.clock.clone()),
            vec![false; model.checked.readings.len()],
        );
        Self {
            arrivals,
            failure: None,
            filter: Filter {
                model,
                beliefs: HashMap::default(),
                forecaster: Forecaster::default(),
                ahead,
                is_audited,
            },
        }
    }
}

impl Follow for Follower {
    fn feed(
        &mut self,
        text: &str,
        is_last: bool,
        show: &mut dyn FnMut(Filtered),
        budget: &Budget,
    ) -> Result<()> {
        let name = self.arrivals.name().to_owned();
        self.failure.clone().map_or(Ok(()), Err)?;
        let take = &mut |batch| {
            self.filter.take(&name, batch, show, budget).inspect_err(|it| self.failure = Some(it.clone()))
        };
        self.arrivals.take(text, is_last, take, budget)
    }
}

impl Filter {
    fn take(
        &mut self,
        file: &str,
        Batch { log, first, left_out }: Batch,
        show: &mut dyn FnMut(Filtered),
        budget: &Budget,
    ) -> Result<()> {
        let (Self { model, beliefs, forecaster, ahead, is_audited }, evidence) =
            (self, &Evidence::Logged(log.into()));
        let (Evidence::Logged(log), table) = (evidence, &model.table) else { return Ok(()) };
        let (mut weigher, mut weights) = (Weigher::new(model, evidence, (&[], 1)), Weights::default());
        let mut take_row = |row: usize| {
            let sequence = log.sequences().get(log.sequence(row));
            let name = sequence.map_or("", String::as_str);
            let is_first = !beliefs.contains_key(name);
            model.checked.check_row(evidence, row, is_first)?;
            let is_read = |place: usize| evidence.value(row, place).is_some();
            if is_audited
                .iter_mut()
                .enumerate()
                .fold(false, |any, (place, it)| any | (is_read(place) && !std::mem::replace(it, true)))
            {
                model.audit((evidence, row..row + 1), &[], budget)?;
            }
            let moves = log.moves_before(row);
            let entry = if is_first {
                Entry::Start
            } else if moves > 0 {
                Entry::Move
            } else {
                Entry::Stay
            };
            weigher.weigh(&[Stage { look: row as u32, entry, sight: Sight::Look }], &mut weights, budget)?;
            let mut belief = beliefs.get(name).cloned().unwrap_or_else(|| Belief::start(table, &weights, 0));
            belief.advance(table, (&weights, 0), moves, budget)?;
            let ln = belief.observe(&weights.emissions).ok_or_else(|| {
                Error::new("this row is impossible, given those before it").help(
                    "give each reading some chance of a wild value, so that one bad row does not end the log",
                )
            })?;
            let (states, probabilities) =
                belief.states().map(|(state, it)| (model.names[state].clone(), it)).unzip();
            let has_read =
                model.checked.readings.iter().enumerate().any(|(place, it)| !it.is_input && is_read(place));
            show(Filtered {
                look: (left_out.0 + row + 1) as u64,
                sequence: sequence.cloned(),
                time: log.time(row).map(String::from),
                states,
                probabilities,
                surprise: has_read.then_some(0.0 - ln),
                forecast: if *ahead > 0 {
                    forecaster.ahead(model, (evidence, row), (belief.clone(), *ahead), budget)?
                } else {
                    Vec::new()
                },
            });
            beliefs.insert(name.into(), belief);
            Ok(())
        };
        (first..log.rows()).try_for_each(|row| {
            take_row(row).map_err(|error: Error| match error.is_limit() {
                true => error,
                false => error.placed(|_| Place::new(file, left_out.1 + log.line(row).unwrap_or(1), 1)),
            })
        })
    }
}
