//! Which clues a solution needs in order to be the only one.
//!
//! "Some other solution exists" conflicts with enough clues, so this is a search for a minimal conflict.

use super::draw::exactly;
use crate::answer::conflict::Feasibility::{self, Infeasible, Undecided};
use crate::answer::conflict::minimise_fully;
use crate::base::{Budget, Random, Result};
use crate::network::kernel::{Kernel, Lit};
use crate::network::lower::{Purpose, decomposed};
use crate::network::model::{Literal, Network};
use crate::network::search::{Search, UNLIMITED};

/// Something that a puzzle may show or hide.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Clue {
    /// Some that are shown together.
    Constraints(Vec<usize>),
    /// The value of a variable.
    Value(usize),
}

/// A network, one of its solutions, and the clues that may be hidden. Clues go by their positions.
pub(crate) struct Puzzle<'a> {
    /// It has no cost.
    pub network: &'a Network,
    pub solution: &'a [i64],
    pub clues: Vec<Clue>,
    pub budget: &'a Budget,
}

/// A search in which each clue is some literals to assume.
struct Setting {
    search: Search,
    clues: Vec<Vec<Lit>>,
}

impl Puzzle<'_> {
    /// The network that shows only these clues.
    pub fn showing(&self, shown: &[usize]) -> Network {
        let (mut network, mut is_hidden) = (self.network.clone(), self.droppable());
        for &clue in shown {
            match self.clues[clue] {
                Clue::Constraints(ref numbers) => numbers.iter().for_each(|&it| is_hidden[it] = false),
                Clue::Value(number) => {
                    let variable = &self.network.variables[number];
                    let given = network.constraint(&variable.name, "it is given");
                    network
                        .when(Literal::TRUE)
                        .within(variable.var, &[(self.solution[number], self.solution[number])]);
                    network.as_clue(given);
                }
            }
        }
        network.retain(|_, statement| {
            statement.owner.is_none_or(|owner| is_hidden.get(owner as usize) != Some(&true))
        });
        network
    }

    fn droppable(&self) -> Vec<bool> {
        let mut is_clue = vec![false; self.network.constraints.len()];
        for clue in &self.clues {
            if let Clue::Constraints(numbers) = clue {
                numbers.iter().for_each(|&it| is_clue[it] = true);
            }
        }
        is_clue
    }

    fn setting(&self) -> Result<Setting> {
        let (mut formula, is_clue) =
            (decomposed(&self.network.formula, self.budget)?.into_owned(), self.droppable());
        formula
            .statements
            .iter_mut()
            .for_each(|it| it.owner = it.owner.filter(|&owner| is_clue[owner as usize]));
        let purpose = if is_clue.contains(&true) {
            Purpose::Explain { constraints: is_clue.len() }
        } else {
            Purpose::Search
        };
        let mut search = Search::new(&formula, purpose, self.budget)?;
        let unused = Vec::from_iter(search.map.selection(|_| false).zip(is_clue).filter(|it| !it.1));
        unused.into_iter().for_each(|(is_off, _)| search.require([is_off]));
        let lits = |clue: &Clue| match *clue {
            Clue::Constraints(ref numbers) => numbers.iter().map(|&it| search.map.selectors[it]).collect(),
            Clue::Value(number) => exactly(search.outputs[number], self.solution[number]).to_vec(),
        };
        Ok(Setting { clues: self.clues.iter().map(lits).collect(), search })
    }

    /// Hides those of the shown clues, in their order, without which a search still proves that the solution is the
    /// only one. All searches share the work, and a clue stays if its part does not suffice. `None` if there is another
    /// solution even with all of them.
    pub fn thin_by_search(&self, shown: &[usize], work: u64) -> Result<Option<Vec<usize>>> {
        let (Setting { mut search, clues }, budget) = (self.setting()?, self.budget);
        let differences = search
            .outputs
            .iter()
            .zip(self.solution)
            .flat_map(|(&var, &value)| exactly(var, value))
            .map(|it| !it);
        search.require(Vec::from_iter(differences));
        let (end, mut is_in_core, mut undecided) =
            (budget.work().saturating_add(work), vec![true; clues.len()], shown.len() as u64);
        let mut has_rival = |kept: &[bool], dropped: &[usize]| {
            let mut premises = Vec::new();
            for (clue, lits) in clues.iter().enumerate() {
                match self.clues[clue] {
                    _ if kept[clue] => premises.extend(lits),
                    Clue::Constraints(_) => premises.extend(lits.iter().map(|&it| !it)),
                    // The solution is the only one with this value, so a rival has another.
                    Clue::Value(_) if dropped == [clue] && lits[1] == Lit::TRUE => premises.push(!lits[0]),
                    Clue::Value(_) => {}
                }
            }
            budget.tick(2 * clues.len())?;
            let effort = match work {
                _ if !dropped.is_empty() && !dropped.iter().any(|&it| is_in_core[it]) => {
                    return Ok(Infeasible);
                }
                UNLIMITED => UNLIMITED,
                _ if dropped.len() != 1 || budget.work() >= end => return Ok(Undecided),
                _ => (end - budget.work()) / undecided.max(1),
            };
            undecided = undecided.saturating_sub(1);
            search.premise(premises);
            let found = search.find(&[], effort, budget)?;
            if found == Infeasible
                && work == UNLIMITED
                && dropped.iter().all(|&it| matches!(self.clues[it], Clue::Constraints(_)))
            {
                let core = foldhash::HashSet::from_iter(search.core());
                is_in_core = clues.iter().map(|lits| lits.iter().any(|it| core.contains(it))).collect();
            }
            Ok(found)
        };
        let mut kept = vec![false; clues.len()];
        shown.iter().for_each(|&clue| kept[clue] = true);
        if has_rival(&kept, &[])? == Feasibility::Feasible {
            return Ok(None);
        }
        minimise_fully(clues.len(), shown, has_rival).map(Some)
    }

    /// Some clues from which propagation finds the solution, and without any of which it would not. `None` if all are
    /// too few. It never searches, so it suits networks on which a search about a barely unique puzzle may never end.
    pub fn thin_by_propagation(&self, random: &mut Random) -> Result<Option<Vec<usize>>> {
        let (Setting { mut search, clues }, budget) = (self.setting()?, self.budget);
        let (kernel, outputs) = (&mut search.kernel, &search.outputs);
        // No conflict can come of this, since the clues are true of a solution.
        let show = |kernel: &mut Kernel, clue: usize| {
            kernel.assume_all(&clues[clue]);
            kernel.propagate(budget).map(|_| kernel.domains.trail.len())
        };
        let is_known =
            |kernel: &Kernel, clue: usize| clues[clue].iter().all(|&it| kernel.domains.is_true(it));
        let (mut open, mut shown) = (Vec::from_iter(0..clues.len()), Vec::new());
        kernel.propagate(budget)?;
        while !open.is_empty() {
            let (mut best, mut compared) = (None, 0);
            while compared < budget.params().reveal_compared.min(open.len()) {
                let drawn = compared + random.below(open.len() - compared);
                if is_known(kernel, open[drawn]) {
                    open.swap_remove(drawn);
                    continue;
                }
                open.swap(compared, drawn);
                best = best.max(Some((show(kernel, open[compared])?, !compared, open[compared])));
                kernel.backtrack(shown.len());
                compared += 1;
            }
            shown.extend(best.map(|(.., clue)| show(kernel, clue).map(|_| clue)).transpose()?);
        }
        if !outputs.iter().all(|&var| kernel.domains.is_fixed(var)) {
            return Ok(None);
        }
        // The levels that the next test shares are kept, so each clue is shown only about log n times.
        let (mut levels, mut is_on) = (shown.clone(), vec![false; clues.len()]);
        levels.iter().for_each(|&clue| is_on[clue] = true);
        let leaves_doubt = |kept: &[bool], dropped: &[usize]| {
            let level = levels.iter().position(|&clue| !kept[clue]).unwrap_or(levels.len());
            kernel.backtrack(level);
            levels.drain(level..).for_each(|clue| is_on[clue] = false);
            let position =
                dropped.first().and_then(|first| shown.iter().position(|it| it == first)).unwrap_or(0);
            for &clue in shown[..position].iter().chain(shown[position..].iter().rev()) {
                if kept[clue] && !std::mem::replace(&mut is_on[clue], true) {
                    levels.push(clue);
                    show(kernel, clue)?;
                }
            }
            budget.tick(3 * shown.len())?;
            Ok(Feasibility::of(!dropped.iter().all(|&clue| is_known(kernel, clue))))
        };
        minimise_fully(clues.len(), &shown, leaves_doubt).map(Some)
    }
}
