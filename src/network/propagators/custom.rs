//! Propagators that know nothing of their constraint: a test of the finished values, and a plugin's own.

use super::prelude::*;
use crate::base::IS_CHECKED;
use crate::network::model::{self, Cell, Domain, Literal, Reader, Store, Var};

/// A test of the values of some variables.
pub(crate) type Test = Box<dyn Fn(&[i64]) -> bool + Send>;

/// Waits until every variable is fixed. It serves the rare forms, such as a negated global constraint.
pub(crate) struct FinalTest {
    pub scope: Vec<View>,
    pub holds: Test,
}

impl Propagator for FinalTest {
    fn wakes(&self) -> Vec<Wake> {
        self.scope.iter().copied().map(Wake::Fixed).collect()
    }

    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        if !self.scope.iter().all(|&var| cx.is_fixed(var)) {
            return Ok(());
        }
        cx.spend(30 * self.scope.len());
        match (self.holds)(&Vec::from_iter(self.scope.iter().map(|&var| cx.min(var)))) {
            true => Ok(()),
            false => cx.fail(Because::Of(&Vec::from_iter(self.scope.iter().flat_map(|&var| cx.facts(var))))),
        }
    }

    fn priority(&self) -> Priority {
        Priority::Dear
    }
}

/// Runs a plugin's propagator, which speaks in the model's literals. Its variable `i + 1` is position `i` of the scope.
pub(crate) struct Adapter {
    scope: Vec<View>,
    propagator: Box<dyn model::Propagator + Send>,
    /// The literals whose reasons were put off, with their hints. A cell tells how many of them still stand.
    deferred: Vec<(Literal, u32)>,
    standing: Cells,
    cells: Vec<Cells>,
}

/// The scope at some time.
#[derive(Clone, Copy)]
struct Snapshot<'a> {
    scope: &'a [View],
    past: Past<'a>,
}

struct Run<'a, 'k> {
    scope: &'a [View],
    cx: &'a mut Propagation<'k>,
    changed: Vec<usize>,
    deferred: &'a mut Vec<(Literal, u32)>,
    standing: Cells,
    cells: &'a mut Vec<Cells>,
}

impl Adapter {
    pub fn new(scope: Vec<View>, rule: &dyn model::CustomRule, domains: &mut Domains) -> Option<Self> {
        let propagator = rule.propagator(&Vec::from_iter((1..=scope.len()).map(Var::at)))?;
        Some(Self {
            scope,
            propagator,
            deferred: Vec::new(),
            standing: domains.add_cells([0]),
            cells: Vec::new(),
        })
    }
}

fn view(scope: &[View], var: Var) -> View {
    scope.get(var.index().wrapping_sub(1)).copied().unwrap_or(View::constant(0))
}

/// A literal as the bounds that it implies, and the values between those that it rules out.
fn parts(literal: Literal, var: View) -> ([Lit; 2], Domain) {
    let values = literal.values();
    let (low, high) = values.bounds();
    let bounds = if values.is_empty() { [Lit::FALSE; 2] } else { [var.at_least(low), var.at_most(high)] };
    (bounds, Domain::of_intervals(values.gaps()))
}

impl Snapshot<'_> {
    /// Adds the kernel's facts that make a literal true, and tells whether it is.
    fn justify(self, literal: Literal, facts: &mut Vec<Lit>) -> bool {
        let var = view(self.scope, literal.var());
        let (bounds, holes) = parts(literal, var);
        let reasons = holes.values().map(|value| self.past.why_absent(var, value).unwrap_or(Lit::FALSE));
        bounds.into_iter().chain(reasons).all(|fact| {
            facts.push(fact);
            self.past.is_true(fact)
        })
    }

    /// The same for a whole reason. One that is not true is replaced by all that was known.
    fn justify_all(self, reason: Option<&[Literal]>, facts: &mut Vec<Lit>) {
        let known = facts.len();
        if !reason.is_some_and(|reason| reason.iter().all(|&literal| self.justify(literal, facts))) {
            assert!(!IS_CHECKED || reason.is_none(), "a reason is not true");
            facts.truncate(known);
            self.scope.iter().for_each(|&var| self.past.describe(var, facts));
        }
    }
}

impl Reader for Snapshot<'_> {
    fn bounds(&self, var: Var) -> (i64, i64) {
        let view = view(self.scope, var);
        (var.value(self.past.min(view)), var.value(self.past.max(view)))
    }

    fn is_true(&self, literal: Literal) -> bool {
        self.justify(literal, &mut Vec::new())
    }
}

impl Run<'_, '_> {
    fn now(&self) -> Snapshot<'_> {
        Snapshot { scope: self.scope, past: self.cx.before(self.cx.trail.len()) }
    }
}

impl Reader for Run<'_, '_> {
    fn bounds(&self, var: Var) -> (i64, i64) {
        self.now().bounds(var)
    }

    fn is_true(&self, literal: Literal) -> bool {
        self.now().is_true(literal)
    }
}

impl Store for Run<'_, '_> {
    fn set(&mut self, literal: Literal, because: model::Because) -> Result<(), Halt> {
        let (var, mut facts) = (view(self.scope, literal.var()), Vec::new());
        let because = match because {
            _ if self.is_true(literal) => return Ok(()),
            model::Because::Of(reason) => {
                self.now().justify_all(Some(reason), &mut facts);
                Because::Of(&facts)
            }
            model::Because::Later(hint) => {
                self.deferred.truncate(self.cx.get(self.standing) as usize);
                self.deferred.push((literal, hint));
                self.cx.put(self.standing, self.deferred.len() as u64);
                Because::Later(self.deferred.len() as u32 - 1)
            }
        };
        let (bounds, holes) = parts(literal, var);
        bounds.into_iter().try_for_each(|bound| self.cx.set(bound, because))?;
        for value in holes.values() {
            if self.cx.contains(var, value) {
                let is_equal = self.cx.equals(var, value);
                self.cx.set(!is_equal, because)?;
            }
        }
        Ok(())
    }

    fn changed(&self) -> &[usize] {
        &self.changed
    }

    fn cell(&mut self, value: u64) -> Cell {
        self.cells.push(self.cx.add_cells([value]));
        Cell(self.cells.len() as u32 - 1)
    }

    fn get(&self, cell: Cell) -> u64 {
        self.cells.get(cell.0 as usize).map_or(0, |&cell| self.cx.get(cell))
    }

    fn put(&mut self, cell: Cell, value: u64) {
        self.cells.get(cell.0 as usize).inspect(|&&cell| self.cx.put(cell, value));
    }

    fn spend(&mut self, work: usize) {
        self.cx.spend(work);
    }
}

impl Propagator for Adapter {
    fn wakes(&self) -> Vec<Wake> {
        self.scope.iter().copied().map(Wake::Any).collect()
    }

    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let Self { scope, propagator, deferred, standing, cells } = self;
        let changed = cx
            .changed
            .map_or_else(|| (0..scope.len()).collect(), |it| it.iter().map(|&at| at as usize).collect());
        cx.spend(20 + 4 * scope.len());
        propagator.propagate(&mut model::Propagation(&mut Run {
            scope,
            cx,
            changed,
            deferred,
            standing: *standing,
            cells,
        }))
    }

    fn explain(&mut self, hint: u32, _: Lit, past: Past, facts: &mut Vec<Lit>) -> usize {
        let ((wanted, hint), then) = (self.deferred[hint as usize], Snapshot { scope: &self.scope, past });
        let mut reason = Vec::new();
        let is_given = self.propagator.explain(hint, wanted, model::Past(&then), &mut reason);
        then.justify_all(is_given.then_some(&reason), facts);
        20 * reason.len()
    }

    fn is_incremental(&self) -> bool {
        true
    }
}
