//! A jump as it is told: a step whose states are the items of one turn of the cycle.

use std::ops::Range;

use super::measure::{COUNT, Item, LENGTH, Size, advanced};
use super::pattern::Descent;
use super::wording::Wording;
use crate::answer::event::Event;
use crate::answer::explanation::Fact;
use crate::base::text::{counted, listed};

#[derive(Debug)]
pub(super) struct Step {
    wording: Wording,
    /// The index of the item that is state 0.
    first_index: i64,
    /// From the whole turn down to one item.
    levels: Vec<Level>,
}

#[derive(Debug)]
struct Level {
    left: Range<usize>,
    /// What was jumped over to get here, if anything.
    skipped: Option<String>,
}

impl Step {
    pub fn new(hops: &[Descent], item: Item, wording: Wording) -> Self {
        let count = hops[0].part[COUNT].max(1);
        // A filler is told as the item whose index it shares.
        let landed = item.index.rem_euclid(count);
        let mut step = Self { wording, first_index: item.index - landed, levels: Vec::new() };
        let mut start = 0;
        for (depth, hop) in hops.iter().enumerate() {
            if depth > 0 {
                start += hop.earlier[COUNT] + hop.times * hop.part[COUNT];
            }
            let end = (start + hop.part[COUNT]).max(landed + 1);
            step.levels
                .push(Level { left: start.min(landed) as usize..end as usize, skipped: step.skipped(hop) });
        }
        step
    }

    /// Such as `count off 100 years (36524 days) and 2 × 4 years (2922 days)`.
    fn skipped(&self, &Descent { mut earlier, part, times }: &Descent) -> Option<String> {
        let Wording { item, unit, .. } = self.wording;
        let stretch = |times: i64, size: Size| {
            let (items, length) = (counted(size[COUNT], item), i128::from(times) * i128::from(size[LENGTH]));
            let items = if times == 1 { items } else { format!("{times} × {items}") };
            if item == unit { items } else { format!("{items} ({})", counted(length, unit)) }
        };
        let mut copies = times.abs();
        if part[COUNT] <= 1 {
            earlier = advanced(earlier, std::mem::take(&mut copies), part);
        }
        let stretches =
            [(1, earlier), (copies, part)].into_iter().filter(|&(times, size)| times > 0 && size != [0; 2]);
        let text = listed(stretches.map(|(times, size)| stretch(times, size)));
        (!text.is_empty()).then(|| format!("{} {text}", if times < 0 { "go back" } else { "count off" }))
    }

    pub fn subject(&self) -> String {
        self.wording.subject.clone()
    }

    pub fn states(&self) -> usize {
        self.levels[0].left.end
    }

    pub fn name(&self, state: usize) -> String {
        let (Wording { names, first, .. }, index) =
            (&self.wording, i128::from(self.first_index) + state as i128);
        match index.checked_rem_euclid(names.len() as i128) {
            Some(place) => names[place as usize].clone(),
            None => (index + i128::from(*first)).to_string(),
        }
    }

    pub fn state(&self, name: &str) -> Option<usize> {
        let mut named = 0..self.states().min(self.wording.names.len());
        named.find(|&state| self.name(state).eq_ignore_ascii_case(name)).or_else(|| {
            let index = name.parse::<i64>().ok()?.checked_sub(self.wording.first)?;
            usize::try_from(index.checked_sub(self.first_index)?).ok().filter(|&state| state < self.states())
        })
    }

    /// Why the jump does not land on this state, unless it does.
    pub fn refusal(&self, state: usize) -> Option<Fact> {
        let landed = self.levels.last()?.left.start;
        let text = format!("so {} is {}, not {}", self.wording.subject, self.name(landed), self.name(state));
        (state != landed).then_some(Fact::Remark { text })
    }

    pub fn fact(&self) -> Fact {
        Fact::Jump { cycle: self.subject(), text: self.told() }
    }

    /// What the jump skips, and where it lands.
    fn told(&self) -> String {
        let Wording { start, landing, item, tells_skips, .. } = &self.wording;
        let skips =
            Vec::from_iter(self.levels.iter().filter_map(|it| Some((it.skipped.as_deref()?, it.left.start))));
        let Some(((last, _), earlier)) = skips.split_last().filter(|_| *tells_skips) else {
            return landing.clone();
        };
        let earlier =
            earlier.iter().map(|&(skip, to)| format!("{skip} to reach {item} {}, then ", self.name(to)));
        let turn = match self.states() {
            turn if turn > 1 && self.levels[0].skipped.is_some() => {
                format!("the pattern repeats every {}; ", counted(turn, item))
            }
            _ => String::new(),
        };
        let start = start.as_ref().map_or(String::new(), |start| format!("{start}, "));
        format!("{turn}{start}{}{last}; {landing}", String::from_iter(earlier))
    }

    /// An event for each level that narrows the step. Their cause tells the whole jump.
    pub fn events(&self, step: usize) -> impl Iterator<Item = Event> {
        let (cause, levels) = (self.fact().to_string(), self.levels.windows(2));
        let narrowing =
            levels.map(|pair| (&pair[0].left, &pair[1].left)).filter(|(before, after)| before != after);
        narrowing.map(move |(before, after)| {
            let removed = [before.start..after.start, after.end..before.end];
            let removed: Vec<_> = removed.into_iter().filter(|run| !run.is_empty()).collect();
            let run_name = |run: &Range<usize>| match run.len() {
                1 => self.name(run.start),
                _ => format!("{}..={}", self.name(run.start), self.name(run.end - 1)),
            };
            Event {
                step,
                step_name: self.subject(),
                pass: "jump",
                before: before.len() as u64,
                after: after.len() as u64,
                removed_names: removed.iter().map(run_name).collect(),
                removed,
                cause: cause.clone(),
                grouped: true,
            }
        })
    }
}
