//! Bounds consistency for all different: some variables that lie within as many values take them all.

use crate::network::propagators::prelude::*;

/// It needs no literal for a value, so it suits any width.
pub(crate) struct HallIntervals {
    vars: Vec<View>,
    /// Only where other propagators keep the values apart may runs be skipped.
    backoff: Option<Backoff>,
    /// For lower and for upper bounds, the variables with their bounds. They stay nearly sorted from run to run.
    sorted: [Vec<Span>; 2],
    /// The maximal intervals of values that have been given out, and those among them that are Hall intervals.
    used: Vec<(i128, i128)>,
    full: Vec<(i128, i128)>,
    facts: Vec<Lit>,
}

/// A variable's bounds. For upper bounds, all values are read with the opposite sign.
#[derive(Clone, Copy)]
struct Span {
    low: i128,
    high: i128,
    var: View,
}

impl HallIntervals {
    pub fn new(vars: Vec<View>, backoff: Option<Backoff>) -> Self {
        let spans = Vec::from_iter(vars.iter().map(|&var| Span { low: 0, high: 0, var }));
        Self {
            vars,
            backoff,
            sorted: [spans.clone(), spans],
            used: Vec::new(),
            full: Vec::new(),
            facts: Vec::new(),
        }
    }

    /// In the order of their upper bounds, each variable is given the least value that is still free.
    fn raise_bounds(&mut self, is_mirrored: bool, cx: &mut Propagation) -> Result<(), Halt> {
        let Self { sorted, used, full, facts, backoff, .. } = self;
        let (spans, sign) = (&mut sorted[usize::from(is_mirrored)], if is_mirrored { -1 } else { 1 });
        let reaches =
            |var: View, value: i128| if is_mirrored { var.at_most(-value) } else { var.at_least(value) };
        for span in spans.iter_mut() {
            let [a, b] = [cx.min(span.var), cx.max(span.var)].map(|end| sign * i128::from(end));
            (span.low, span.high) = (a.min(b), a.max(b));
        }
        spans.sort_by_key(|span| span.high);
        used.clear();
        full.clear();
        for (done, &Span { low, high, var }) in spans.iter().enumerate() {
            let mut at = used.partition_point(|it| it.1 + 1 < low);
            match used.get_mut(at) {
                Some(interval) if interval.0 <= low => interval.1 += 1,
                _ => used.insert(at, (low, low)),
            }
            let value = used[at].1;
            if used.get(at + 1).is_some_and(|next| next.0 == value + 1) {
                used[at].1 = used.remove(at + 1).1;
            }
            let blocking = match value > high {
                true => Some((used[at].0, high)),
                false => full.get(full.partition_point(|it| it.1 < low)).filter(|it| it.0 <= low).copied(),
            };
            if let Some((from, to)) = blocking {
                let inside = spans[..done].iter().filter(|it| from <= it.low && it.high <= to);
                facts.clear();
                facts.extend(
                    inside
                        .flat_map(|it| [reaches(it.var, from), !reaches(it.var, to + 1)])
                        .chain([reaches(var, from)]),
                );
                backoff.iter_mut().for_each(Backoff::paid);
                cx.tick(done + facts.len())?;
                cx.set(reaches(var, to + 1), Because::Of(facts))?;
            }
            at = used.len() - 1;
            if used[at].1 == high {
                full.truncate(full.partition_point(|it| it.0 < used[at].0));
                full.push(used[at]);
            }
        }
        Ok(())
    }
}

impl Propagator for HallIntervals {
    fn wakes(&self) -> Vec<Wake> {
        self.vars.iter().copied().map(Wake::Bounds).collect()
    }

    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        if !self.backoff.as_mut().is_none_or(Backoff::is_due) {
            return Ok(());
        }
        cx.spend(25 * self.vars.len());
        self.raise_bounds(false, cx).and_then(|()| self.raise_bounds(true, cx))
    }

    fn priority(&self) -> Priority {
        Priority::Dear
    }

    fn residue(&mut self, _: &Domains, _: bool, _: &mut Residue) -> bool {
        self.backoff.is_some()
    }
}
