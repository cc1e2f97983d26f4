//! A case's sequences as stages, in parts that threads can take. The parts do not depend on the threads, so nor do sums.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use crate::base::guard::{guarded, spawn_deep};
use crate::base::{Budget, Cancel, Error, Result};
use crate::compile::system::checked::Checked;
use crate::hmm::dense::{Entry, Sight, Stage};
use crate::space::Moment;

/// A part takes sequences until it has so many stages.
const PART: usize = 1 << 12;
const MOST_IN_GAPS: u64 = 100_000_000;

pub(super) struct Stages {
    pub parts: Vec<Vec<Stage>>,
    /// Of each sequence.
    pub last_looks: Vec<usize>,
    in_gaps: u64,
}

impl Stages {
    pub fn of(checked: &Checked, budget: &Budget) -> Result<Self> {
        let mut stages = Self { parts: vec![Vec::new()], last_looks: Vec::new(), in_gaps: 0 };
        budget.reserve(checked.looks() * 2 * size_of::<Stage>())?;
        if let Some(log) = checked.evidence.log() {
            for rows in log.parts() {
                stages.add(
                    rows.iter().map(|&row| (log.moves_before(row as usize), row)),
                    checked.goal.is_some().then_some(0),
                    budget,
                )?;
            }
            return Ok(stages);
        }
        let (mut looks, mut gap) = (Vec::new(), None);
        for moment in checked.timeline.iter().flatten() {
            match *moment {
                Moment::Gap(length) if length.min == length.max => {
                    gap = Some(length.min.saturating_add(gap.unwrap_or(0)))
                }
                Moment::Gap(_) => {
                    return Err(Error::new("this question needs each gap to have one length").within("seen"));
                }
                Moment::Look => {
                    looks.push((gap.take().unwrap_or((!looks.is_empty()).into()), looks.len() as u32))
                }
            }
        }
        if looks.is_empty() {
            return Err(Error::new("this question needs a look")
                .help("give the case a `log`, or some looks in `seen`"));
        }
        stages.add(looks.into_iter(), Some(gap.unwrap_or(0)), budget).map(|()| stages)
    }

    /// Each look comes with the moves before it, and so does the goal.
    fn add(
        &mut self,
        looks: impl Iterator<Item = (u64, u32)>,
        goal: Option<u64>,
        budget: &Budget,
    ) -> Result<()> {
        let (mut part, mut last) = (self.parts.pop_if(|it| it.len() < PART).unwrap_or_default(), None);
        part.reserve(looks.size_hint().0 + 1);
        let mut add = |part: &mut Vec<Stage>, moves: u64, is_first: bool, look, sight| {
            if moves > 1 {
                self.in_gaps = self.in_gaps.saturating_add(moves);
                if self.in_gaps > MOST_IN_GAPS {
                    let error = Error::new(format_args!(
                        "the gaps are over the limit of {MOST_IN_GAPS} moves for this question"
                    ));
                    return Err(error.help(
                        "make the clock's `move` longer, or part the log into sequences at its longest gaps",
                    ));
                }
                budget.reserve((part.len() + moves as usize) * size_of::<Stage>())?;
            }
            part.extend(Stage::after(moves, is_first, look, sight));
            Ok(())
        };
        for (moves, look) in looks {
            // Nearly every look of a long log is one move after the last.
            match (moves, last.replace(look)) {
                (1, Some(_)) => part.push(Stage { look, entry: Entry::Move, sight: Sight::Look }),
                (_, before) => add(&mut part, moves, before.is_none(), look, Sight::Look)?,
            }
        }
        last.zip(goal).map_or(Ok(()), |(look, moves)| add(&mut part, moves, false, look, Sight::Goal))?;
        self.last_looks.extend(last.map(|it| it as usize));
        self.parts.push(part);
        Ok(())
    }

    /// In the order of the parts.
    pub fn looks(&self) -> impl Iterator<Item = u32> + Clone {
        self.parts.iter().flatten().filter(|it| it.sight == Sight::Look).map(|it| it.look)
    }

    /// What some work makes of each part, which comes with its number. Each of so many threads first makes a tool for it.
    pub fn map<Tool, T: Send>(
        &self,
        workers: usize,
        tool: impl Fn() -> Tool + Sync,
        work: impl Fn(&mut Tool, (usize, &[Stage]), &Budget) -> Result<T> + Sync,
        budget: &Budget,
    ) -> Result<Vec<T>> {
        // Only one thread can count work exactly.
        let workers = if budget.limits_work() { 1 } else { workers.clamp(1, self.parts.len()) };
        let (next, stop, (sender, results)) = (AtomicUsize::new(0), Cancel::default(), mpsc::channel());
        let take_parts = |sender: mpsc::Sender<_>, budget: &Budget| {
            let mut tool = tool();
            while let Some((at, part)) =
                Some(next.fetch_add(1, Relaxed)).and_then(|at| Some((at, self.parts.get(at)?)))
            {
                let result = guarded(|| work(&mut tool, (at, part), budget));
                next.fetch_max(if result.is_err() { self.parts.len() } else { 0 }, Relaxed);
                let _ = sender.send((at, result));
            }
        };
        if workers == 1 {
            // A browser has no clock to wait by.
            let mut tool = tool();
            return self
                .parts
                .iter()
                .enumerate()
                .map(|(at, part)| work(&mut tool, (at, part), budget))
                .collect();
        }
        std::thread::scope(|scope| {
            for _ in 1..workers {
                let (share, sender, take_parts) =
                    (budget.share(workers, stop.clone()), sender.clone(), &take_parts);
                // Without a thread, the others take its parts.
                let _ = spawn_deep(scope, move || take_parts(sender, &share()));
            }
            take_parts(sender, budget);
            let mut done = Vec::new();
            loop {
                match results.recv_timeout(Duration::from_millis(10)) {
                    Ok(result) => done.push(result),
                    Err(RecvTimeoutError::Timeout) => budget.poll().inspect_err(|_| stop.cancel())?,
                    Err(RecvTimeoutError::Disconnected) => break,
                }
            }
            done.sort_by_key(|it| it.0);
            done.into_iter().map(|it| it.1).collect()
        })
    }
}
