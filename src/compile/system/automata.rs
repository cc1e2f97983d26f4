//! The machines of `follows`. Each is a model whose moves read a value.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;

use super::checked::Checked;
use super::interpreter::{Interpreter, State};
use super::rules::{Move, Rules, Setting, System};
use crate::base::{Budget, Result};
use crate::lang::{Acceptor, Automata, Checker, Datum, Entries, Field, Type, Written};

/// One entry of a spec's `automata`, as it is written.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MachineRules {
    reads: String,
    #[serde(default)]
    consts: Entries,
    #[serde(default)]
    defs: Entries,
    state: Entries,
    #[serde(default)]
    start: Entries,
    moves: Vec<Move>,
    #[serde(default)]
    always: Vec<Written>,
    goal: Option<Written>,
}

struct Machine {
    name: String,
    reads: String,
    rules: System,
}

/// Automata that are written as transition systems, for [`Checker::with_automata`].
pub struct Machines(Vec<Machine>);

impl Machines {
    /// Parses their expressions.
    ///
    /// # Errors
    /// If one is bad, or a move is forced or has a chance.
    pub fn parse(written: Entries<MachineRules>, field: &Field) -> Result<Self> {
        let machine = |(name, written): (String, MachineRules)| {
            let MachineRules { reads, consts, defs, state, start, moves, always, goal } = written;
            field.check_name(&name)?;
            field.inner(&name).inner("reads").expression(&reads)?.name()?;
            if let Some(forced) = moves.iter().position(|it| it.forced) {
                let place = field.inner(&name).inner("moves").inner(forced).key("forced")?;
                return Err(place.start().error("a machine has no best run, so it has no forced moves"));
            }
            if let Some(chancy) = moves.iter().position(|it| it.chance.is_some()) {
                let place = field.inner(&name).inner("moves").inner(chancy).key("chance")?;
                return Err(place
                    .start()
                    .error("a machine accepts or does not, so its moves have no chances"));
            }
            let rules = Rules {
                consts,
                defs,
                state: Some(state),
                start,
                moves: Some(moves),
                always,
                goal,
                ..Rules::default()
            };
            Ok(Machine {
                rules: rules.parse(|key| field.inner(&name).inner(key))?,
                reads: reads.trim().into(),
                name,
            })
        };
        written.into_iter().map(machine).collect::<Result<_>>().map(Self)
    }
}

impl Automata for Machines {
    fn names(&self) -> Vec<&str> {
        self.0.iter().map(|machine| &*machine.name).collect()
    }

    fn check<'b>(&'b self, index: usize, read: &Type, outer: &mut Checker<'b>) -> Result<Arc<dyn Acceptor>> {
        let Machine { reads, rules, .. } = &self.0[index];
        let checker = outer.nested(&rules.consts.with(&[]), &rules.state, &rules.defs)?;
        let checked = Checked::within(checker, rules, Setting::default(), Some((reads, read)))?;
        outer.note_uses(&checked.scope);
        Ok(Arc::new(Reader(checked)))
    }
}

#[derive(Debug)]
struct Reader(Checked);

impl Acceptor for Reader {
    fn starts(&self, budget: &Budget) -> Result<BTreeSet<State>> {
        Interpreter::new(&self.0, budget).starts()
    }

    fn after(&self, state: &[Datum], value: i64, budget: &Budget) -> Result<Vec<State>> {
        Ok(Interpreter::new(&self.0, budget)
            .successors(state, Some(value))?
            .into_iter()
            .map(|made| made.state)
            .collect())
    }

    fn accepts(&self, state: &[Datum], budget: &Budget) -> Result<bool> {
        Interpreter::new(&self.0, budget).is_goal(state)
    }
}
