//! The model whose answer is computed by jumps, and the recorder through which a plugin makes them.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::measure::{COUNT, Item, LENGTH};
use super::pattern::Cycle;
use super::record::Step;
use super::wording::Wording;
use crate::answer::ask::Ask;
use crate::answer::event::Context;
use crate::answer::explanation::{Explanation, Fact};
use crate::answer::names::Names;
use crate::answer::outcome::{Assignment, Finding, Outcome};
use crate::answer::solver::{Model, Pin, Solver};
use crate::base::budget::Budget;
use crate::base::error::Result;

/// Makes the jumps of a [`Model::jumps`]. It asks for their words only when someone will read them.
#[derive(Debug, Default)]
pub struct Jumps {
    /// `None` while nobody listens.
    record: Option<Box<Record>>,
}

#[derive(Debug, Default)]
struct Record {
    steps: Vec<Step>,
    story: Vec<Fact>,
    /// Each list of names once, as thousands of jumps may bring the same long one.
    names: BTreeSet<Arc<[String]>>,
}

impl Jumps {
    /// Whether the jumps are recorded, so that one which only helps the reader is worth making.
    #[inline]
    pub fn are_heard(&self) -> bool {
        self.record.is_some()
    }

    /// Jumps to the item that covers an offset.
    ///
    /// # Errors
    /// Those of [`Cycle::locate`].
    #[inline(always)]
    pub fn locate(
        &mut self,
        cycle: &Cycle,
        offset: i64,
        words: impl FnOnce(Item) -> Wording,
    ) -> Result<Item> {
        Ok(if self.are_heard() {
            self.record::<LENGTH>(cycle, offset, words)?
        } else {
            cycle.locate(offset)?
        })
    }

    /// Jumps to the item with an index.
    ///
    /// # Errors
    /// Those of [`Cycle::find`].
    #[inline(always)]
    pub fn find(&mut self, cycle: &Cycle, index: i64, words: impl FnOnce(Item) -> Wording) -> Result<Item> {
        Ok(if self.are_heard() { self.record::<COUNT>(cycle, index, words)? } else { cycle.find(index)? })
    }

    /// Goes `offset` places round a ring of `size`, and returns the place reached.
    ///
    /// # Errors
    /// If the ring is empty.
    #[inline(always)]
    pub fn around(&mut self, size: u32, offset: i64, words: impl FnOnce(i64) -> Wording) -> Result<i64> {
        if size > 0 && !self.are_heard() {
            return Ok(offset.rem_euclid(size.into()));
        }
        self.record_around(size, offset, words)
    }

    /// Adds a sentence to the story, for what happens between two jumps.
    #[inline(always)]
    pub fn remark(&mut self, text: impl FnOnce() -> String) {
        if let Some(record) = &mut self.record {
            record.remark(text);
        }
    }

    #[cold]
    fn record_around(&mut self, size: u32, offset: i64, words: impl FnOnce(i64) -> Wording) -> Result<i64> {
        let ring = Cycle::runs([(&Cycle::item(1, 0), size.into())])?;
        let place = |item: Item| item.index.rem_euclid(size.into());
        self.record::<LENGTH>(&ring, offset, |item| words(place(item))).map(place)
    }

    #[cold]
    fn record<const BY: usize>(
        &mut self,
        cycle: &Cycle,
        to: i64,
        words: impl FnOnce(Item) -> Wording,
    ) -> Result<Item> {
        let mut hops = Vec::new();
        let item = cycle.descend::<BY>(to, |hop| hops.push(hop))?;
        let (mut wording, record) = (words(item), self.record.get_or_insert_default());
        match record.names.get(&wording.names) {
            Some(known) => wording.names = known.clone(),
            None => drop(record.names.insert(wording.names.clone())),
        }
        let step = Step::new(&hops, item, wording);
        record.story.push(step.fact());
        record.steps.push(step);
        Ok(item)
    }
}

impl Record {
    #[cold]
    fn remark(&mut self, text: impl FnOnce() -> String) {
        self.story.push(Fact::Remark { text: text() });
    }
}

impl<'a> Model<'a> {
    /// The model of a case whose answer is some numbers, computed by jumps over [`Cycle`]s.
    ///
    /// `compute` runs at once, and its numbers are the solution's values. For a trace or for `why`
    /// it runs again: each jump is then a step, which narrows one turn of its cycle down to one item.
    ///
    /// # Errors
    /// Those of `compute`.
    #[inline]
    pub fn jumps(compute: impl Fn(&mut Jumps) -> Result<Vec<i64>> + 'a) -> Result<Self> {
        let values = Some(compute(&mut Jumps::default())?);
        Ok(Self(Box::new(Computed { compute, values, steps: OnceCell::new() })))
    }
}

struct Computed<F> {
    compute: F,
    /// The first answer takes these.
    values: Option<Vec<i64>>,
    steps: OnceCell<Vec<Step>>,
}

impl<F: Fn(&mut Jumps) -> Result<Vec<i64>>> Computed<F> {
    #[cold]
    fn aloud(&self) -> Result<(Vec<i64>, Record)> {
        let mut jumps = Jumps { record: Some(Box::default()) };
        Ok(((self.compute)(&mut jumps)?, *jumps.record.unwrap_or_default()))
    }

    fn recorded(&self) -> &[Step] {
        self.steps.get_or_init(|| self.aloud().map(|it| it.1.steps).unwrap_or_default())
    }
}

impl<F: Fn(&mut Jumps) -> Result<Vec<i64>>> Names for Computed<F> {
    fn steps(&self) -> usize {
        self.recorded().len()
    }

    fn states(&self, step: usize) -> usize {
        self.recorded().get(step).map_or(0, Step::states)
    }

    fn step_name(&self, step: usize) -> String {
        self.recorded().get(step).map_or_else(String::new, Step::subject)
    }

    fn name(&self, step: usize, state: usize) -> String {
        self.recorded().get(step).map_or_else(String::new, |step| step.name(state))
    }

    fn state(&self, step: usize, name: &str) -> Option<usize> {
        self.recorded().get(step)?.state(name.trim())
    }

    fn value_name(&self, _: usize, value: i64) -> String {
        value.to_string()
    }
}

impl<F: Fn(&mut Jumps) -> Result<Vec<i64>>> Solver for Computed<F> {
    fn questions(&self) -> &'static [&'static str] {
        &["Solve"]
    }

    fn solve(&mut self, _: Ask, cx: &mut Context) -> Result<Outcome> {
        if cx.listening() {
            let Record { steps, story, .. } = self.aloud()?.1;
            let mut steps = steps.iter().enumerate();
            for fact in story {
                cx.say(|| fact.to_string())?;
                if let Some((number, step)) =
                    matches!(fact, Fact::Jump { .. }).then(|| steps.next()).flatten()
                {
                    step.events(number).try_for_each(|event| cx.emit(event))?;
                }
            }
        }
        let values = self.values.take().map_or_else(|| (self.compute)(&mut Jumps::default()), Ok)?;
        Ok(Outcome::Own(Finding::One(Assignment::new(values))))
    }

    fn explain(&mut self, _: Ask, pin: Option<Pin>, budget: &Budget) -> Result<Explanation> {
        let (values, Record { mut story, .. }) = self.aloud()?;
        budget.tick(story.len() * 500)?;
        if let Some((number, state)) = pin.map(|pin| pin.resolve(self)).transpose()? {
            let step = &self.recorded()[number];
            if let Some(refusal) = step.refusal(state) {
                let jumps = story.iter().enumerate().filter(|(_, fact)| matches!(fact, Fact::Jump { .. }));
                story.truncate(jumps.map(|(at, _)| at + 1).nth(number).unwrap_or(0));
                story.push(refusal);
                let because = vec![step.subject().into()];
                return Ok(Explanation { because, minimal: true, story, ..Explanation::default() });
            }
        }
        Ok(Explanation { story, ..Explanation::possible(Assignment::new(values)) })
    }
}
