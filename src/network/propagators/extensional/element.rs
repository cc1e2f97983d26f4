//! A result that equals the entry which an index chooses.

use crate::base::set::ones;
use crate::network::propagators::prelude::*;

const LOWER: u32 = 0;
const UPPER: u32 = 1;
const VALUES: u32 = 2;
/// The hints of the chosen entry's bounds.
const ENTRY_LOWER: u32 = 3;
const ENTRY_UPPER: u32 = 4;

/// Exactly one of the choices is true.
pub(crate) struct Element {
    pub choices: Vec<(Lit, View)>,
    pub result: View,
}

/// Facts by which two variables cannot be equal.
fn separation(a: View, b: View, domains: &Domains) -> Option<[Lit; 2]> {
    if a.is_bitset() && b.is_bitset() {
        let (a, b) = if domains.spread(a) <= domains.spread(b) { (a, b) } else { (b, a) };
        let theirs = b.translate(domains.bits(a), a);
        return (theirs & domains.bits(b) == 0).then(|| [a.within(domains.bits(a)), !b.within(theirs)]);
    }
    // Against a constant, the fact about the result is then the weakest that will do.
    let (min, max) = (domains.min(a), domains.max(a));
    match () {
        () if max < domains.min(b) => Some([a.at_most(max), !b.at_most(max)]),
        () if min > domains.max(b) => Some([a.at_least(min), !b.at_least(min)]),
        () if a.index() == 0 && (!b.is_wide() || domains.has_holes(b)) => {
            domains.why_absent(b, min).map(|it| [it, Lit::TRUE])
        }
        () if b.index() == 0 && (!a.is_wide() || domains.has_holes(a)) => {
            domains.why_absent(a, b.offset()).map(|it| [it, Lit::TRUE])
        }
        () => None,
    }
}

impl Element {
    fn chosen(&self, past: Past) -> Option<(Lit, View)> {
        self.choices.iter().copied().find(|it| past.present().is_true(it.0) && past.is_true(it.0))
    }
}

impl Propagator for Element {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let result = self.result;
        cx.spend(2 * self.choices.len());
        let (mut low, mut high, mut values, mut chosen) = (i64::MAX, i64::MIN, 0, None);
        for &(choice, entry) in &self.choices {
            if cx.is_false(choice) {
                continue;
            }
            if let Some(facts) = separation(entry, result, cx) {
                cx.set(!choice, Because::Of(&facts))?;
                continue;
            }
            (low, high) = (low.min(cx.min(entry)), high.max(cx.max(entry)));
            values |= if entry.is_bitset() { result.translate(cx.bits(entry), entry) } else { u64::MAX };
            chosen = chosen.or(cx.is_true(choice).then_some((choice, entry)));
        }
        if low > high {
            return Ok(());
        }
        if result.is_bitset() && values != u64::MAX {
            cx.set(result.within(values), Because::Later(VALUES))?;
        }
        cx.set(result.at_least(low), Because::Later(LOWER))?;
        cx.set(result.at_most(high), Because::Later(UPPER))?;
        let Some((choice, entry)) = chosen else { return Ok(()) };
        if entry.is_bitset() && result.is_bitset() {
            let bits = cx.bits(result);
            return cx.set(
                entry.within(entry.translate(bits, result)),
                Because::Of(&[choice, result.within(bits)]),
            );
        }
        let (min, max) = (cx.min(result), cx.max(result));
        cx.set(entry.at_least(min), Because::Later(ENTRY_LOWER))?;
        cx.set(entry.at_most(max), Because::Later(ENTRY_UPPER))
    }

    fn inequality_behind(&self, hint: u32, past: Past, facts: &mut Vec<Lit>) -> Option<Inequality> {
        let (choice, entry) = self.chosen(past).filter(|_| hint != VALUES)?;
        let sign = if matches!(hint, LOWER | ENTRY_UPPER) { 1 } else { -1 };
        facts.push(choice);
        Inequality::of([(sign, entry), (-sign, self.result)], 0)
    }

    fn explain(&mut self, hint: u32, wanted: Lit, past: Past, facts: &mut Vec<Lit>) -> usize {
        if let (ENTRY_LOWER | ENTRY_UPPER, Some((choice, entry))) = (hint, self.chosen(past)) {
            facts.extend([
                choice,
                match hint {
                    ENTRY_LOWER => !self.result.at_most(entry.greatest_excluded(wanted)),
                    _ => !self.result.at_least(entry.least_excluded(wanted)),
                },
            ]);
            return 0;
        }
        let same_of = |entry: View| match hint {
            LOWER => !entry.at_most(self.result.greatest_excluded(wanted)),
            UPPER => !entry.at_least(self.result.least_excluded(wanted)),
            _ if !entry.is_bitset() => Lit::FALSE,
            _ => !entry.within(entry.translate(!wanted.bits(), self.result)),
        };
        match self.chosen(past).map(|(choice, entry)| [choice, same_of(entry)]) {
            Some(chosen) if past.is_true(chosen[1]) => facts.extend(chosen),
            _ => facts.extend(self.choices.iter().map(|&(choice, entry)| match same_of(entry) {
                fact if past.holds_at_root(fact) || !past.is_false(choice) => fact,
                _ => !choice,
            })),
        }
        0
    }

    fn wakes(&self) -> Vec<Wake> {
        let mut vars: Vec<View> = self.choices.iter().map(|it| it.0.var()).collect();
        vars.dedup();
        let entries = self
            .choices
            .iter()
            .filter(|it| it.1.index() > 0)
            .map(|&(choice, entry)| Wake::While(entry, choice));
        vars.into_iter().chain([self.result]).map(Wake::Any).chain(entries).collect()
    }
}

/// Domain consistency for the same constraint, where all the variables are bitsets.
pub(crate) struct WordElement {
    /// The index's base. Each of its values has an entry.
    index: View,
    /// By the index's bits, and aligned with the result.
    entries: Vec<Aligned>,
    result: View,
}

impl WordElement {
    const UNSUPPORTED: u32 = 0;
    const APART: u32 = 1;

    /// `None` unless that is so, and the index and the result occur only once.
    pub fn new(index: View, entries: &[View], result: View) -> Option<Self> {
        let is_apart = |a: View, b: View| a.index() != b.index() || a.index() == 0;
        let suits = |&var: &View| var.is_bitset() && is_apart(var, index) && is_apart(var, result);
        let entry =
            |bit| usize::try_from(index.offset().checked_add(bit)?).ok().and_then(|at| entries.get(at));
        let aligned = (0..64).map(|bit| Aligned::new(*entry(bit).unwrap_or(&View::constant(0)), result));
        let length = usize::try_from((entries.len() as i64).checked_sub(index.offset())?).ok()?;
        (index.is_bitset() && result.is_bitset() && is_apart(index, result) && entries.iter().all(suits))
            .then(|| Self {
                index: index.base(),
                entries: aligned.take(length).collect(),
                result: result.base(),
            })
    }

    fn choices(&self, bits: u64) -> impl Iterator<Item = (u64, Aligned)> {
        ones(bits).map_while(|at| Some((1 << at, *self.entries.get(at)?)))
    }
}

impl Propagator for WordElement {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let (results, mut supported, mut apart) = (cx.bits(self.result), 0, 0);
        for (choice, entry) in self.choices(cx.bits(self.index)) {
            let bits = cx.aligned(&entry);
            (supported, apart) = (supported | bits, apart | if bits & results == 0 { choice } else { 0 });
        }
        cx.set(!self.index.within(apart), Because::Later(Self::APART))?;
        cx.set(self.result.within(supported), Because::Later(Self::UNSUPPORTED))?;
        match self.choices(cx.bits(self.index)).next().filter(|_| cx.is_fixed(self.index)) {
            Some((choice, entry)) => {
                cx.set(entry.within(results), Because::Later(2 + choice.trailing_zeros()))
            }
            None => Ok(()),
        }
    }

    fn explain(&mut self, hint: u32, wanted: Lit, past: Past, facts: &mut Vec<Lit>) -> usize {
        let (removed, open) = (!wanted.bits(), past.bits(self.index));
        match hint {
            Self::APART => {
                // Of the two domains that are apart, the smaller makes the more general reason.
                let (results, mut shunned) = (past.bits(self.result), 0);
                for (_, entry) in self.choices(removed) {
                    let own = past.aligned(&entry);
                    let others = if own.count_ones() < results.count_ones() { own } else { !results };
                    facts.push(!entry.within(!others));
                    shunned |= others;
                }
                facts.push(!self.result.within(shunned));
            }
            Self::UNSUPPORTED => {
                let mut allowed = open;
                for (choice, entry) in self.choices(u64::MAX) {
                    match !entry.within(removed) {
                        fact if open & choice != 0 => facts.push(fact),
                        fact if past.holds_at_root(fact) && open != 1 << open.trailing_zeros() => {
                            allowed |= choice
                        }
                        _ => {}
                    }
                }
                facts.push(self.index.within(allowed));
            }
            _ => facts.extend([
                self.index.within(1 << (hint - 2)),
                !self.result.within(self.entries[hint as usize - 2].align(removed)),
            ]),
        }
        0
    }

    fn wakes(&self) -> Vec<Wake> {
        let entries =
            self.choices(u64::MAX).map(|(choice, entry)| Wake::While(entry.var(), self.index.within(choice)));
        [self.index, self.result].map(Wake::Any).into_iter().chain(entries).collect()
    }

    fn is_idempotent(&self) -> bool {
        true
    }
}
