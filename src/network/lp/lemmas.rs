//! Inequalities that hold everywhere, but are enforced only once, at the node where they were derived.

use crate::network::kernel::{Cells, Inequality, Kernel, Lit, Past, Priority, Propagation, Propagator, Wake};
use crate::network::model::Halt;

pub(super) struct Lemmas {
    /// Those that reasons may ask about, each with its first hint.
    kept: Vec<(u32, Inequality)>,
    /// How many of them belong to the present levels.
    count: Cells,
    next: Option<Inequality>,
}

impl Lemmas {
    /// Returns the propagator's number.
    pub fn post(kernel: &mut Kernel) -> usize {
        let count = kernel.domains.add_cells([0]);
        kernel.post(Box::new(Self { kept: Vec::new(), count, next: None }), Lit::TRUE);
        kernel.posted.len() - 1
    }

    /// Has the kernel's next propagation enforce a lemma.
    pub fn submit(number: usize, lemma: Inequality, kernel: &mut Kernel) {
        if let Some(lemmas) = kernel.wake::<Self>(number) {
            lemmas.next = Some(lemma);
        }
    }
}

impl Propagator for Lemmas {
    fn wakes(&self) -> Vec<Wake> {
        Vec::new()
    }

    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let Some(lemma) = self.next.take() else { return Ok(()) };
        self.kept.truncate(if cx.level() == 0 { 0 } else { cx.get(self.count) as usize });
        let size = |it: &Inequality| (it.terms.len() + it.weights.len()) as u32;
        // The hint before a lemma's first is that of its failure.
        let first = self.kept.last().map_or(1, |(first, last)| first + size(last) + 1);
        if first > u32::MAX / 2 {
            return Ok(());
        }
        cx.spend(4 * size(&lemma) as usize);
        let enforced = lemma.enforce(first, cx);
        self.kept.push((first, lemma));
        cx.put(self.count, if cx.level() == 0 { 0 } else { self.kept.len() as u64 });
        enforced.map(drop)
    }

    fn explain(&mut self, hint: u32, wanted: Lit, past: Past, facts: &mut Vec<Lit>) -> usize {
        let (first, lemma) = &self.kept[self.kept.partition_point(|it| it.0 <= hint + 1) - 1];
        lemma.explain(hint.wrapping_sub(*first), wanted, past, facts);
        10 + 8 * (lemma.terms.len() + lemma.weights.len())
    }

    fn priority(&self) -> Priority {
        Priority::Cheap
    }
}
