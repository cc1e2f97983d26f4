//! Sums over the options of small variables.

use crate::base::set::ones;

/// Where a variable's options are. They lie in one word, in the order of their values.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub word: usize,
    pub mask: u64,
}

/// A sum of what each variable's value adds, which must lie within bounds.
pub(super) struct Total {
    pub terms: Vec<Term>,
    pub least: i64,
    pub most: i64,
}

pub(super) struct Term {
    pub place: Place,
    /// By the bits of its word.
    pub amounts: Box<[i64; 64]>,
    /// The amounts only rise, or only fall.
    pub is_monotone: bool,
    /// In an equation of small amounts: the options that have each.
    pub options: Vec<u64>,
}

impl Term {
    #[inline]
    fn bounds(&self, bits: u64) -> (i64, i64) {
        let (first, last) = (
            self.amounts[bits.trailing_zeros() as usize % 64],
            self.amounts[63 - bits.leading_zeros() as usize % 64],
        );
        match self.is_monotone {
            true => (first.min(last), first.max(last)),
            false => ones(bits)
                .map(|bit| self.amounts[bit])
                .fold((first, first), |(low, high), it| (low.min(it), high.max(it))),
        }
    }
}

impl Total {
    /// Whether one of its variables has an option in this set.
    #[inline]
    pub fn meets(&self, options: &[u64]) -> bool {
        self.terms.iter().any(|it| options[it.place.word] & it.place.mask != 0)
    }

    /// Whether it has removed an option. `None` on a conflict.
    #[inline]
    pub fn propagate(&self, open: &mut [u64], taken: &[u64]) -> Option<bool> {
        let bits =
            |term: &Term, open: &[u64]| (open[term.place.word] | taken[term.place.word]) & term.place.mask;
        let (mut low, mut high, mut widest, mut unsettled, mut count) =
            (0, 0, 0, [(&self.terms[0], 0); 2], 0);
        for term in &self.terms {
            let (least, most) = term.bounds(Some(bits(term, open)).filter(|&it| it != 0)?);
            (low, high, widest) = (low + least, high + most, widest.max(most - least));
            if least < most {
                (unsettled[count % 2], count) = ((term, least), count + 1);
            }
        }
        // Between two variables, each value that goes takes its partner along.
        if let (2, [(a, a_least), (b, b_least)], false) = (count, unsettled, self.terms[0].options.is_empty())
        {
            let (rest, before, mut kept) =
                (self.most - low + a_least + b_least, [bits(a, open), bits(b, open)], [0; 2]);
            for bit in ones(before[0]) {
                let partners =
                    b.options.get((rest - a.amounts[bit % 64]) as usize).map_or(0, |it| it & before[1]);
                kept = [kept[0] | u64::from(partners != 0) << bit, kept[1] | partners];
            }
            open[a.place.word] &= kept[0] | !a.place.mask;
            open[b.place.word] &= kept[1] | !b.place.mask;
            return (kept[0] != 0).then_some(kept != before);
        }
        let (above, below) = (self.most - low, high - self.least);
        if above.min(below) >= widest {
            return Some(false);
        } else if above.min(below) < 0 {
            return None;
        }
        for term in &self.terms {
            let (own, word) = (bits(term, open), term.place.word);
            let (least, most) = term.bounds(own);
            if most - least > above.min(below) {
                let is_out = |&bit: &usize| !(most - below..=least + above).contains(&term.amounts[bit]);
                open[word] &= !ones(own).filter(is_out).fold(0, |all, bit| all | 1 << bit);
            }
        }
        Some(true)
    }
}
