//! Runs of given lengths in a line of literals.

use std::marker::PhantomData;

use super::marginals::LineMarginals;
use super::word::{Wide, Word};
use crate::base::set::low_bits;
use crate::network::model::Runs;
use crate::network::propagators::prelude::*;

/// The longest line that the fast path takes. A longer one goes by its automaton.
pub(crate) const MOST_CELLS: usize = 1022;

/// The cells that can be blank, and those that can be filled.
type Openings<W> = [W; 2];

/// No literal is on a wide variable.
struct RunsInWords<W> {
    runs: Runs,
    filled: Vec<Lit>,
    /// The cells' variables, if each is 0 or 1, and is filled at 1.
    switches: Option<Box<[View]>>,
    marginals: LineMarginals,
    word: PhantomData<W>,
}

/// The propagator with the narrowest word that holds the line, an added blank and a place after that.
pub(crate) fn propagator(runs: Runs, filled: Vec<Lit>, domains: &Domains) -> Box<dyn Propagator> {
    fn new<W>(runs: Runs, filled: Vec<Lit>, domains: &Domains) -> RunsInWords<W> {
        let switch = |cell: &Lit| {
            (cell.bits() & 0b11 == 0b10 && domains.root_bits(cell.var()) < 4).then(|| cell.var())
        };
        let switches = filled.iter().map(switch).collect();
        RunsInWords { runs, filled, switches, marginals: LineMarginals::default(), word: PhantomData }
    }
    match filled.len() + 2 {
        ..=64 => Box::new(new::<u64>(runs, filled, domains)),
        65..=128 => Box::new(new::<u128>(runs, filled, domains)),
        129..=256 => Box::new(new::<Wide<4>>(runs, filled, domains)),
        _ => Box::new(new::<Wide<16>>(runs, filled, domains)),
    }
}

/// The bits at the even places, closed up.
#[inline(always)]
fn even_bits(mut word: u64) -> u64 {
    const KEPT: [u64; 5] = [
        0x5555_5555_5555_5555,
        0x3333_3333_3333_3333,
        0x0f0f_0f0f_0f0f_0f0f,
        0x00ff_00ff_00ff_00ff,
        0x0000_ffff_0000_ffff,
    ];
    for (step, kept) in KEPT.into_iter().enumerate() {
        word &= kept;
        word |= word >> (1 << step);
    }
    word & 0xffff_ffff
}

/// The words of up to 32 switches, side by side.
#[inline(always)]
fn pairs(switches: &[View], bits: impl Fn(View) -> u64) -> u64 {
    let (fours, rest) = switches.as_chunks::<4>();
    let last = rest.iter().rfold(0, |pairs, &var| 4 * pairs + bits(var));
    fours.iter().rfold(last, |pairs, &[a, b, c, d]| {
        pairs << 8 | (bits(a) + 4 * bits(b)) | (bits(c) + 4 * bits(d)) << 4
    })
}

impl<W: Word> RunsInWords<W> {
    #[inline(always)]
    fn gather(&self, bits: impl Fn(View) -> u64) -> Openings<W> {
        let mut cells = [W::ZERO; 2];
        if let Some(switches) = &self.switches {
            for (number, chunk) in switches.chunks(32).enumerate() {
                let pairs = pairs(chunk, &bits);
                cells = [0, 1].map(|value| cells[value] | W::of(even_bits(pairs >> value)) << (32 * number));
            }
            return cells;
        }
        for (cell, filled) in self.filled.iter().enumerate() {
            let bits = bits(filled.var());
            cells[0].set(cell, bits & !filled.bits() != 0);
            cells[1].set(cell, bits & filled.bits() != 0);
        }
        cells
    }

    /// Both words are 0 if there is no arrangement.
    #[inline(always)]
    fn narrow(&self, [blank, filled]: Openings<W>) -> Openings<W> {
        self.runs.narrow(blank, filled, |_| {}).map_or([W::ZERO; 2], |line| [line.blank, line.filled])
    }

    /// The values that have no arrangement, each as twice its cell plus itself. `None` if none has.
    #[inline(always)]
    fn losses(&self, domains: &Domains) -> Option<impl Iterator<Item = usize> + use<W>> {
        let before = self.gather(|var| domains.bits(var));
        let after = Some(self.narrow(before)).filter(|after| after[0] != W::ZERO)?;
        Some((0..2).flat_map(move |value| {
            before[value].ones_without(after[value]).map(move |cell| 2 * cell + value)
        }))
    }
}

impl<W: Word> Propagator for RunsInWords<W> {
    /// A hint is twice a cell, plus the value that it cannot have.
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        cx.spend(self.runs.lengths.len() * (size_of::<W>() / 8 + 2));

        let remove = |cx: &mut Propagation, hint: usize| {
            let filled = self.filled[hint / 2];
            cx.set(if hint.is_multiple_of(2) { filled } else { !filled }, Because::Later(hint as u32))
        };
        match self.losses(cx) {
            Some(mut losses) => losses.try_for_each(|hint| remove(cx, hint)),
            None => cx.fail(Because::Later(u32::MAX)),
        }
    }

    /// Forgets one known cell after another, the farthest first, and cites those that cannot be forgotten.
    fn explain(&mut self, hint: u32, _: Lit, past: Past, facts: &mut Vec<Lit>) -> usize {
        let (mut cells, own, count) =
            (self.gather(|var| past.bits(var)), hint as usize / 2, self.filled.len());
        if own < count {
            let value = hint as usize % 2;
            cells[value].set(own, true);
            cells[1 - value].clear(own);
        }
        let centre = own.min(count);
        let (mut left, mut right) = (0, count);
        while left < right {
            let cell = if centre.abs_diff(left) >= centre.abs_diff(right - 1) {
                left += 1;
                left - 1
            } else {
                right -= 1;
                right
            };
            let Some(value) = (0..2).find(|&value| !cells[value].get(cell)).filter(|_| cell != own) else {
                continue;
            };
            let fact = if value == 0 { self.filled[cell] } else { !self.filled[cell] };
            let mut relaxed = cells;
            relaxed[value].set(cell, true);
            if past.holds_at_root(fact) || self.runs.fits(relaxed[0], relaxed[1]) {
                facts.push(fact);
            } else {
                cells = relaxed;
            }
        }
        count * (4 + 2 * self.runs.lengths.len() * size_of::<W>() / 8)
    }

    fn wakes(&self) -> Vec<Wake> {
        self.filled.iter().map(|filled| Wake::Any(filled.var())).collect()
    }

    fn is_idempotent(&self) -> bool {
        true
    }

    /// A blank cell with a known number of runs before it parts the line.
    fn residue(&mut self, domains: &Domains, is_enforced: bool, out: &mut Residue) -> bool {
        let ([blank, filled], mut starts) = (self.gather(|var| domains.bits(var)), Vec::new());
        let Some(line) = self.runs.narrow(blank, filled, |run| starts.push(run)).filter(|_| is_enforced)
        else {
            return false;
        };
        let firsts: Vec<usize> =
            starts.iter().rev().filter_map(|run| run.ones_without(W::ZERO).next()).collect();
        let mut first = 0;
        for end in (0..=self.filled.len()).filter(|&cell| !line.filled.get(cell) && !line.drifting.get(cell))
        {
            let part = std::mem::replace(&mut first, end + 1)..end;
            if part.clone().any(|cell| blank.get(cell) && filled.get(cell)) {
                let ends = [part.start, part.end]
                    .map(|cell| (cell << 16 | firsts.partition_point(|&run| run < cell)) as u64);
                out.words.push(ends[0] << 32 | ends[1]);
                for chunk in part.clone().step_by(32).map(|from| from..part.end.min(from + 32)) {
                    out.words.push(chunk.fold(0, |word, cell| {
                        word << 2 | u64::from(blank.get(cell)) << 1 | u64::from(filled.get(cell))
                    }));
                }
                out.close(part);
            }
        }
        true
    }

    fn has_packed_filter(&self) -> bool {
        size_of::<W>() == 8 && self.switches.is_some()
    }

    fn packed_filter(&self, words: [u64; 2]) -> [u64; 2] {
        self.narrow(words.map(W::of)).map(|cells| cells.limb(0) & low_bits(self.filled.len()))
    }

    fn has_marginals(&self) -> bool {
        self.switches.is_some()
    }

    fn marginals(&mut self, weights: &mut Vec<[f64; 2]>) -> usize {
        let work = self.marginals.compute(&self.runs, weights.iter().copied());
        std::mem::swap(weights, &mut self.marginals.masses);
        work
    }
}
