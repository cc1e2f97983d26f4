//! Chooses the propagators for all different, by how far apart the values lie.

use super::rules::Lowering;
use crate::base::Result;
use crate::base::set::low_bits;
use crate::network::kernel::{Aligned, BLOCK_VALUES, Lit, View, WORD_VALUES};
use crate::network::propagators::distinct::{
    Distinct, FixedValues, HallIntervals, Matching, Piece, WindowedDistinct,
};

impl Lowering<'_> {
    pub fn distinct(&mut self, vars: &[View], guard: Lit) -> Result<()> {
        let bounds = vars.iter().map(|&var| self.bounds(var));
        let Some((low, high)) = bounds.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))) else { return Ok(()) };
        let (params, backoff) = (self.budget.params(), self.backoff());
        let is_matched = vars.len() >= params.fewest_matched;
        if high.abs_diff(low) < WORD_VALUES && vars.iter().all(|var| var.is_bitset()) {
            let words = Vec::from_iter(vars.iter().map(|&var| Aligned::new(var, View::constant(low))));
            if is_matched {
                let pieces = (0..).zip(&words).map(|(variable, &word)| Piece { word, window: 0, variable });
                self.post(Matching::new(pieces.collect(), vars.len(), backoff), guard)?;
            }
            return self.post(Distinct(words), guard);
        }
        let windows = high.abs_diff(low) / BLOCK_VALUES as u64 + 2;
        let is_dense =
            windows <= 16 + vars.len() as u64 / 4 && windows * vars.len() as u64 <= params.most_blocks as u64;
        // Equations pass on bounds alone. Where values abound, holes in sums and differences only distract the search.
        let is_arithmetic = self.is_for_search
            && u128::from(high.abs_diff(low)) >= 2 * vars.len() as u128
            && 2 * vars.iter().filter(|var| self.equated.contains(&var.index())).count() > vars.len();
        if is_arithmetic || !is_dense || vars.iter().any(|var| var.scale() != 1) {
            let most_blocks = if is_arithmetic { 0 } else { params.most_blocks };
            self.post(FixedValues { vars: vars.to_vec(), most_blocks }, guard)?;
            return self.post(HallIntervals::new(vars.to_vec(), None), guard);
        }
        self.make_room(vars.len(), 10 * windows as usize)?;
        let pieces = self.pieces(vars, low);
        match is_matched && windows <= params.most_matched_windows {
            true => self.post(Matching::new(pieces.clone(), vars.len(), backoff), guard)?,
            false => self.post(HallIntervals::new(vars.to_vec(), Some(backoff)), guard)?,
        }
        self.post(WindowedDistinct::new(pieces, vars.len(), &self.kernel.domains), guard)
    }

    /// Cuts the values from `low` on into windows of a block's size, which line up with the first wide variable's blocks.
    fn pieces(&mut self, vars: &[View], low: i64) -> Vec<Piece> {
        let (size, shift) =
            (i128::from(BLOCK_VALUES), vars.iter().find(|var| var.is_wide()).map_or(low, |var| var.offset()));
        let origin = i128::from(low) - (i128::from(low) - i128::from(shift)).rem_euclid(size);
        let mut pieces = Vec::new();
        for (variable, &var) in (0..).zip(vars) {
            // Each word, with its bits for values and the value of its bit 0.
            let mut words = vec![(var.base(), u64::MAX, i128::from(var.offset()))];
            if var.is_wide() {
                let values = self.kernel.domains.base_values(var);
                let firsts = values.values().scan(None, |last, value| {
                    Some(Some(value).filter(|_| {
                        last.replace(value.div_euclid(BLOCK_VALUES)) != Some(value.div_euclid(BLOCK_VALUES))
                    }))
                });
                let block = |value: i64| {
                    let before_first = i128::from(value) - i128::from(value.rem_euclid(BLOCK_VALUES)) - 1;
                    (self.kernel.equals(var.base(), value).var(), !1, before_first + i128::from(var.offset()))
                };
                words = firsts.flatten().map(block).collect();
            }
            for (word, own, first) in words {
                for window in
                    (first - origin).div_euclid(size).max(0)..=(first - origin + 63).div_euclid(size)
                {
                    let word =
                        Aligned::shifted(word, own, first - origin - size * window, low_bits(size as usize));
                    let piece = Piece { word, window: window as u32, variable };
                    pieces.extend((self.kernel.domains.aligned(&word) != 0).then_some(piece));
                }
            }
        }
        pieces
    }
}
