//! One sequence comes strictly before another.

use crate::network::propagators::prelude::*;

pub(crate) struct LexLess(pub [Vec<View>; 2]);

impl Propagator for LexLess {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let ([firsts, seconds], mut facts) = (&self.0, Vec::new());
        for (at, (&a, &b)) in firsts.iter().zip(seconds).enumerate() {
            // The facts say that no earlier place has settled the order.
            let margin = i128::from(at + 1 == seconds.len());
            let (least, most) = (cx.min(a), cx.max(b));
            for (known, follows) in [
                (a.at_least(least), b.at_least(i128::from(least) + margin)),
                (b.at_most(most), a.at_most(i128::from(most) - margin)),
            ] {
                facts.push(known);
                cx.set(follows, Because::Of(&facts))?;
                facts.pop();
            }
            if least < most {
                return Ok(());
            }
            facts.extend([a.at_least(least), b.at_most(most)]);
        }
        if firsts.len() < seconds.len() { Ok(()) } else { cx.fail(Because::Of(&facts)) }
    }

    fn wakes(&self) -> Vec<Wake> {
        self.0.iter().flatten().copied().map(Wake::Bounds).collect()
    }
}
