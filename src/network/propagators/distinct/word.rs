//! All different, where all the values fit in one word: taken values, and values with one place left.

use crate::network::propagators::prelude::*;

/// The hint of a removal of values that others have taken. Otherwise it is the position that is spared.
const TAKEN: u32 = u32::MAX;

/// All the values have room in the word that the variables are aligned with.
pub(crate) struct Distinct(pub Vec<Aligned>);

impl Propagator for Distinct {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let (vars, count) = (&self.0[..], self.0.len());
        loop {
            let (mut taken, mut clashing, mut once, mut twice) = (0, 0, 0, 0);
            for bits in vars.iter().map(|var| cx.aligned(var)) {
                let own = if bits & bits.wrapping_sub(1) == 0 { bits } else { 0 };
                (clashing, twice) = (clashing | taken & own, twice | once & bits);
                (taken, once) = (taken | own, once | bits);
            }
            if clashing != 0 {
                let value = 1 << clashing.trailing_zeros();
                let owners = vars.iter().filter(|var| cx.aligned(var) == value).take(2);
                return cx.fail(Because::Of(&Vec::from_iter(owners.map(|var| var.within(value)))));
            }
            if taken & twice != 0 {
                let mut has_fixed_more = false;
                for var in vars {
                    let bits = cx.aligned(var);
                    if (bits & taken != 0) & (bits & bits.wrapping_sub(1) != 0) {
                        cx.set(!var.within(bits & taken), Because::Later(TAKEN))?;
                        has_fixed_more |= (bits & !taken).is_power_of_two();
                    }
                }
                if has_fixed_more {
                    cx.spend(2 * count);
                    continue;
                }
            }
            let lonely = once & !twice & !taken;
            if (once.count_ones() as usize) < count {
                return cx.fail(Because::Later(count as u32));
            }
            if once.count_ones() as usize > count || lonely == 0 {
                return Ok(());
            }
            // The others need all the other values.
            let value = lonely & lonely.wrapping_neg();
            let Some(only) = vars.iter().position(|var| cx.aligned(var) & value != 0) else { return Ok(()) };
            cx.set(!vars[only].within(once & !value), Because::Later(only as u32))?;
        }
    }

    fn explain(&mut self, hint: u32, wanted: Lit, past: Past, facts: &mut Vec<Lit>) -> usize {
        if hint == TAKEN {
            let own = self.0.iter().filter(|var| var.var() == wanted.var());
            let mut removed = own.fold(0, |all, var| all | var.align(!wanted.bits()));
            for (var, value) in self.0.iter().map(|var| (var, past.present().aligned(var))) {
                if value & removed != 0 && value.is_power_of_two() && past.aligned(var) == value {
                    facts.push(var.within(value));
                    removed &= !value;
                }
            }
            return 0;
        }
        let others = self.0.iter().enumerate().filter(|it| it.0 != hint as usize).map(|it| it.1);
        let values = others.clone().fold(0, |all, var| all | past.aligned(var));
        facts.extend(others.map(|var| var.within(values)));
        0
    }

    fn wakes(&self) -> Vec<Wake> {
        self.0.iter().map(|it| Wake::Any(it.var())).collect()
    }

    fn priority(&self) -> Priority {
        Priority::Cheap
    }

    fn is_idempotent(&self) -> bool {
        true
    }

    fn residue(&mut self, domains: &Domains, is_enforced: bool, out: &mut Residue) -> bool {
        let all = self.0.iter().map(|var| domains.aligned(var));
        if is_enforced && all.fold((0, 0), |(once, twice), bits| (once | bits, twice | once & bits)).1 != 0 {
            out.close_whole();
        }
        is_enforced
    }
}
