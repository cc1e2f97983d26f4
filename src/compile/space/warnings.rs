//! What is legal but probably a slip. Each warning is proved; what is too large to explore gets none.

use std::collections::BTreeSet;

use super::compiled::CompiledSpace;
use crate::base::{Budget, Error, Result};
use crate::compile::system::checked::Checked;
use crate::compile::system::rules::{Case, System};
use crate::compile::vm::Fuel;
use crate::lang::excerpt;
use crate::space::explore;

impl System {
    /// Finds unused variables, moves that are never available and cases without a start state.
    ///
    /// # Errors
    /// If there are no cases, and the rules are bad.
    pub fn warnings(&self, cases: &[&Case], budget: &Budget) -> Result<Vec<Error>> {
        find(self, cases, budget)
    }
}

fn find(rules: &System, cases: &[&Case], budget: &Budget) -> Result<Vec<Error>> {
    let bare = [&Case::default()];
    let mut unused: BTreeSet<&String> = rules.state.iter().map(|variable| &variable.name).collect();
    let mut may_be_made = vec![false; rules.moves.len()];
    let (mut warnings, mut startless, mut fuel) =
        (Vec::new(), Vec::new(), Fuel { left: budget.params().check_instructions, is_rationed: true });
    for (number, case) in (1..).zip(if cases.is_empty() { &bare } else { cases }) {
        let mut space = match Checked::new(rules, case, budget)
            .and_then(|model| CompiledSpace::new(model.into(), budget))
        {
            Ok(space) => space,
            Err(error) if cases.is_empty() => return Err(error),
            // The case reports that for itself, and nothing can be proved of all cases.
            Err(_) => return Ok(Vec::new()),
        };
        unused.retain(|&name| !space.program.layout.model.scope.is_used(name));
        space.vm.fuel = fuel;
        if !may_start(&mut space, budget) {
            startless.push(number);
        }
        find_moves(&mut space, &mut may_be_made, budget);
        fuel = space.vm.fuel;
    }

    for variable in rules.state.iter().filter(|variable| unused.contains(&variable.name)) {
        let warning = Error::new(format_args!("the variable `{}` is unused", variable.name));
        warnings.push(variable.blame(warning.help("no move reads or sets it, and no condition mentions it")));
    }
    let no_start = |whose: String| {
        let help = "no state has the `start` values and meets `always`";
        Error::new(format_args!("{whose} has no start state")).help(help).within("always")
    };
    if startless.len() == cases.len().max(1) {
        warnings.push(no_start("the model".into()));
        return Ok(warnings);
    }
    warnings.extend(startless.iter().map(|number| no_start(format!("case {number}"))));
    for (index, declaration) in rules.moves.iter().enumerate().filter(|&(index, _)| !may_be_made[index]) {
        let warning =
            Error::new(format_args!("the move `{}` is never available", excerpt(&declaration.name)));
        let help = "in every reachable state, its `when` fails or it would break a type or `always`";
        warnings.push(warning.help(help).within("name").within(index).within("moves"));
    }
    Ok(warnings)
}

fn may_start(space: &mut CompiledSpace, budget: &Budget) -> bool {
    let mut found = false;
    let search = space.each_start(false, budget, |_| {
        found = true;
        Ok(false)
    });
    found || search.is_err()
}

/// Marks the moves that are made, or that the case is too large to rule out.
fn find_moves(space: &mut CompiledSpace, may_be_made: &mut [bool], budget: &Budget) {
    let mut in_doubt: Vec<usize> = space.program.attempts.iter().map(|attempt| attempt.index).collect();
    in_doubt.retain(|&index| !may_be_made[index]);
    in_doubt.dedup();
    let compiled = in_doubt.clone();
    let enough = |space: &CompiledSpace| {
        while in_doubt.pop_if(|index| space.was_made[*index]).is_some() {}
        in_doubt.is_empty()
    };
    let is_complete = compiled.is_empty() || explore(space, enough, budget) == Ok(true);
    compiled.into_iter().for_each(|index| may_be_made[index] = space.was_made[index] || !is_complete);
}
