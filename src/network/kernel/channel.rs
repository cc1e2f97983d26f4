//! Keeps a wide variable's bounds and blocks in agreement, and lets its bounds hop over the gaps of its first domain.

use super::domains::{Antecedent, Domains, Past};
use super::holes::{BLOCK_VALUES, Block, Channel, OUTSIDE};
use super::lit::Lit;
use super::view::{SignedVar, View};
use crate::base::set::ones;
use crate::network::model::Domain;

type Conflict = (Lit, Antecedent);

impl Domains {
    /// The literal that a view has a value, at any width. It may add a block, also in the middle of a search.
    pub fn equals(&mut self, var: View, value: i64) -> Lit {
        let (low, high) = self.lasting_bounds(var);
        match var.base_value(value).filter(|_| (low..=high).contains(&value)) {
            None => Lit::FALSE,
            Some(base) => self.holes.equality(var, value).unwrap_or_else(|| {
                self.add_block(var.base(), base.div_euclid(BLOCK_VALUES))
                    .within(2 << base.rem_euclid(BLOCK_VALUES))
            }),
        }
    }

    /// The same without adding a block.
    #[inline]
    pub fn known_equality(&self, var: View, value: i64) -> Option<Lit> {
        self.holes.equality(var, value)
    }

    /// The bounds that no backtracking can widen.
    fn lasting_bounds(&self, var: View) -> (i64, i64) {
        if self.level() == 0 { (self.min(var), self.max(var)) } else { self.root_bounds(var) }
    }

    /// A block that is added during a search may keep values beyond the present bounds. That is safe, as only
    /// nogoods can mention it, and the channel refutes those values once they are chosen.
    fn add_block(&mut self, owner: View, number: i64) -> View {
        let (block, place) = (
            Block { word: View::new(self.vars().len(), 0, 1), owner, number },
            self.holes.blocks.len() as u32,
        );
        let (low, high) = self.lasting_bounds(owner);
        let (first, last) = (block.value(1), block.value(63));
        let own = self.holes.owner_mut(owner);
        let near =
            own.gaps_from(first.max(i64::MIN.into()) as i64).iter().take_while(|gap| last >= gap.0.into());
        let inner = near.fold(block.between(low.into(), high.into()), |bits, gap| {
            bits & !block.between(gap.0.into(), gap.1.into())
        });
        own.blocks.insert(own.blocks.partition_point(|it| it.0 < number), (number, place));
        let may_be_outside = inner == 0 || first > low.into() || last < high.into();
        self.push(block.word, [inner | u64::from(may_be_outside), 0]);
        self.holes.links[block.word.index()] = place;
        self.holes.blocks.push(block);
        block.word
    }

    /// How many blocks there are in all.
    pub fn block_count(&self) -> usize {
        self.holes.blocks.len()
    }

    /// The words of a wide variable's blocks.
    pub fn blocks_of(&self, var: View) -> impl Iterator<Item = View> {
        let blocks = self.holes.owner(var).into_iter().flat_map(|owner| &owner.blocks);
        blocks.map(|it| self.holes.blocks[it.1 as usize].word)
    }

    /// For the word of a block: its wide variable, and the value of that which bit 1 stands for.
    #[inline]
    pub fn as_block(&self, word: View) -> Option<(View, i128)> {
        self.holes.block(word).map(|block| (block.owner, block.value(1)))
    }

    /// The base of a variable, or for a block that of its wide variable.
    #[inline]
    pub fn owner(&self, var: View) -> View {
        self.holes.block(var).map_or(var.base(), |block| block.owner)
    }

    /// Whether a wide variable may lack values between its bounds.
    #[inline]
    pub fn has_holes(&self, var: View) -> bool {
        var.is_wide() && self.holes.concerns(var)
    }

    /// The values that a variable's base has left.
    pub fn base_values(&self, var: View) -> Domain {
        if !var.is_wide() {
            return Domain::of_values(ones(self.bits(var)).map(|bit| bit as i64));
        }
        let hull = Domain::range(self.min(var.base()), self.max(var.base()));
        let Some(owner) = self.holes.owner(var) else { return hull };
        let lost = owner.blocks.iter().map(|it| self.holes.blocks[it.1 as usize]).flat_map(|block| {
            let values = ones(!self.bits(block.word) & !OUTSIDE).map(move |bit| block.value(bit as u32));
            values.filter_map(|value| i64::try_from(value).ok()).map(|value| (value, value))
        });
        hull.intersection(&Domain::of_intervals(lost.chain(owner.gaps.iter().copied())).complement())
    }

    /// The values that a view has left, one by one, in the order of its base.
    #[cfg(test)]
    pub fn values(&self, var: View) -> Vec<i64> {
        self.base_values(var).values().map(|base| var.value(base)).collect()
    }

    #[inline]
    fn conclude(&mut self, lit: Lit, step: Channel) -> Result<(), Conflict> {
        if self.is_false(lit) {
            return Err((lit, Antecedent::Channel(step)));
        } else if !self.is_true(lit) {
            self.narrow(lit, Antecedent::Channel(step));
        }
        Ok(())
    }

    /// Draws the consequences of a change to a bound or a block, whose slot held `before`. Returns the work done.
    pub(super) fn channel(&mut self, changed: Lit, before: u64) -> Result<usize, Conflict> {
        let (var, place) = (changed.var(), self.holes.links[changed.var().index()]);
        if !changed.is_wide() {
            let (block, bits) = (self.holes.blocks[place as usize], self.bits(var));
            if bits & OUTSIDE == 0 {
                self.conclude(
                    block.owner.at_least(block.value(bits.trailing_zeros())),
                    Channel::Confine(place),
                )?;
                self.conclude(block.owner.at_most(block.value(bits.ilog2())), Channel::Confine(place))?;
            }
            return self.hop(place, false).and_then(|()| self.hop(place, true)).map(|()| 8);
        }
        let (is_upper, low, high) = (changed.side() % 2 == 1, self.min(var), self.max(var));
        let (bound, passed) =
            if is_upper { (high, (high, !before as i64)) } else { (low, (before as i64, low)) };
        let owner = &self.holes.owners[place as usize];
        let (first, gap) = (owner.position(passed.0), owner.gap_at(bound));
        let mut position = first;
        while let Some(&(number, own)) = self.holes.owners[place as usize].blocks.get(position)
            && number <= passed.1.div_euclid(BLOCK_VALUES)
        {
            let block = self.holes.blocks[own as usize];
            let kept =
                if is_upper { !block.from(i128::from(high) + 1) } else { block.from(low.into()) | OUTSIDE };
            self.conclude(block.word.within(kept), Channel::Trim { block: own, is_upper })?;
            if block.value(1) <= low.into() && block.value(63) >= high.into() {
                self.conclude(block.word.within(!OUTSIDE), Channel::Inside(own))?;
            }
            if gap.is_none() {
                self.hop(own, is_upper)?;
            }
            position += 1;
        }
        if let Some((start, end)) = gap {
            self.conclude(if is_upper { !var.at_least(start) } else { !var.at_most(end) }, Channel::Gap)?;
        }
        Ok(8 + 6 * (position - first))
    }

    /// If a bound lies on a value that this block has lost, moves it to the next one, or out of the block.
    #[inline]
    fn hop(&mut self, place: u32, is_upper: bool) -> Result<(), Conflict> {
        let block = self.holes.blocks[place as usize];
        let (bits, owner) = (self.bits(block.word), block.owner);
        let bound = i128::from(if is_upper { self.max(owner) } else { self.min(owner) });
        if !(block.value(1)..=block.value(63)).contains(&bound) {
            return Ok(());
        }
        let next = match is_upper {
            true => owner.at_most(block.value((bits & !block.from(bound + 1) | OUTSIDE).ilog2())),
            false => owner.at_least(block.value((bits & block.from(bound)).trailing_zeros())),
        };
        self.conclude(next, Channel::Hop(place))
    }
}

impl Channel {
    /// Adds literals that were true in the past and that imply `wanted`, which is part of what this step concluded.
    pub(super) fn explain(self, wanted: Lit, past: Past, facts: &mut Vec<Lit>) {
        let (domains, var) = (past.present(), wanted.var());
        let (block, is_upper) = (|place: u32| domains.holes.blocks[place as usize], wanted.side() % 2 == 1);
        match self {
            Self::Trim { block: place, is_upper } => {
                let (block, removed) = (block(place), !wanted.bits() & domains.root_bits(var));
                facts.push(match is_upper {
                    true => !block.owner.at_least(block.value(removed.trailing_zeros())),
                    false => !block.owner.at_most(block.value((removed | 1).ilog2())),
                });
            }
            Self::Inside(place) => {
                let block = block(place);
                facts.extend([block.owner.at_least(block.value(1)), block.owner.at_most(block.value(63))]);
            }
            Self::Confine(place) => facts.push(block(place).word.within(match is_upper {
                true => !block(place).from(var.least_excluded(wanted)) & !OUTSIDE,
                false => block(place).from(var.greatest_excluded(wanted) + 1),
            })),
            Self::Hop(place) => {
                let (signed, block) = (SignedVar::of(var, is_upper), block(place));
                let passed = match is_upper {
                    true => block.between(var.least_excluded(wanted), past.max(var).into()),
                    false => block.between(past.min(var).into(), var.greatest_excluded(wanted)),
                };
                facts.extend([signed.at_least(past.lower_bound(signed)), !block.word.within(passed)]);
            }
            Self::Gap => {
                let bound = if is_upper { past.max(var) } else { past.min(var) };
                let (start, end) =
                    domains.holes.owner(var).and_then(|it| it.gap_at(bound)).unwrap_or((bound, bound));
                facts.push(if is_upper { var.at_most(end) } else { var.at_least(start) });
            }
        }
    }
}
