//! Bin packing by subset sums (Shaw, 2004): a load is only what some of the items that may go into its bin add up to.

use crate::base::StateSet;
use crate::network::propagators::prelude::*;

/// A bin that may hold more gets no subset sums.
const MOST_LOAD: i64 = 1 << 12;

/// It adds strength to the sum of each load.
pub(crate) struct Knapsacks {
    bins: Vec<View>,
    /// Each load, with the size and the literal of each item that may be in it.
    loads: Vec<(View, Vec<(usize, Lit)>)>,
    backoff: Backoff,
}

impl Knapsacks {
    /// `None` if it would have nothing to say.
    pub fn new(
        bins: &[View],
        sizes: &[i64],
        loads: Vec<View>,
        backoff: Backoff,
        domains: &mut Domains,
    ) -> Option<Self> {
        sizes.iter().all(|&size| size >= 0).then_some(())?;
        let mut small = Vec::new();
        for (bin, load) in (0..).zip(loads).filter(|it| domains.max(it.1) <= MOST_LOAD).collect::<Vec<_>>() {
            let items = bins.iter().zip(sizes).filter(|it| *it.1 > 0);
            small.push((
                load,
                items
                    .map(|(&var, &size)| (size.min(MOST_LOAD + 1) as usize, domains.equals(var, bin)))
                    .collect(),
            ));
        }
        (!small.is_empty()).then(|| Self { bins: bins.into(), loads: small, backoff })
    }
}

/// The sums up to `most` that some of the sizes have, with `least` added.
fn subset_sums(sizes: impl Iterator<Item = usize>, (least, most): (usize, usize)) -> StateSet {
    let mut words = vec![0u64; most / 64 + 1];
    words[least / 64] = 1 << (least % 64);
    for size in sizes {
        let (whole, part) = (size / 64, size as u32 % 64);
        for at in (whole..words.len()).rev() {
            let carried = if at > whole { words[at - whole - 1].unbounded_shr(64 - part) } else { 0 };
            words[at] |= words[at - whole] << part | carried;
        }
    }
    StateSet::from_words(words, most + 1)
}

impl Propagator for Knapsacks {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        if !self.backoff.is_due() {
            return Ok(());
        }
        for &(load, ref items) in &self.loads {
            let packed = items.iter().filter(|it| cx.is_true(it.1)).map(|it| it.0).sum::<usize>();
            let (low, high) = (cx.min(load).max(0) as usize, cx.max(load).max(0) as usize);
            cx.spend(2 * items.len());
            // The sum of the load sees to these.
            if packed >= high {
                continue;
            }
            let is_open = |it: &&(usize, Lit)| !cx.is_true(it.1) && !cx.is_false(it.1);
            let sums = subset_sums(items.iter().filter(is_open).map(|it| it.0), (packed, high));
            cx.spend(items.len() * (1 + high / 64));
            if sums.contains(low) && sums.contains(high) {
                continue;
            }
            self.backoff.paid();
            let decided = |&(size, lit): &(usize, Lit)| match cx.is_true(lit) {
                true => Some(lit),
                false => (cx.is_false(lit) && packed + size <= high).then_some(!lit),
            };
            let mut facts =
                Vec::from_iter(items.iter().filter_map(decided).chain([load.at_most(cx.max(load))]));
            cx.set(load.at_most(sums.last().unwrap_or(0) as i64), Because::Of(&facts))?;
            facts.push(load.at_least(cx.min(load)));
            let least = sums.first_from(low, true).unwrap_or(high + 1);
            cx.set(load.at_least(least as i64), Because::Of(&facts))?;
        }
        Ok(())
    }

    fn wakes(&self) -> Vec<Wake> {
        let mut items = Vec::from_iter(
            self.loads
                .iter()
                .flat_map(|it| &it.1)
                .map(|it| it.1.var())
                .chain(self.bins.iter().map(|it| it.base())),
        );
        items.sort_unstable();
        items.dedup();
        items.into_iter().map(Wake::Any).chain(self.loads.iter().map(|it| Wake::Bounds(it.0))).collect()
    }

    fn priority(&self) -> Priority {
        Priority::Dear
    }

    fn residue(&mut self, _: &Domains, _: bool, _: &mut Residue) -> bool {
        true
    }
}
