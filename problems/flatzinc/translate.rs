//! States a program as a network.

use std::collections::BTreeMap;
use std::sync::Arc;

use engine::network::Literal;
use engine::{Budget, Network, Result};

use super::bindings::{Binding, Bindings};
use super::builtins::Form;
use super::meaning;
use super::poster::Poster;
use super::program::{Operand, Program};
use super::{globals, wording};

pub fn network(program: &Arc<Program>, named: Vec<(usize, String)>, budget: &Budget) -> Result<Network> {
    budget.reserve(100 * program.variables.len() + 250 * program.constraints.len())?;
    let (names, mut bindings) =
        (Arc::new(wording::Names::new(program.clone(), &named)), Bindings::new(program, named, budget)?);
    for variable in 0..program.variables.len() {
        budget.tick(10)?;
        confine(&mut bindings, variable, &names);
    }
    // The constraints that share a name came from one of the model's, and are cited together.
    let mut groups = BTreeMap::<&str, Vec<usize>>::new();
    for (number, constraint) in program.constraints.iter().enumerate() {
        match program.name(constraint.name) {
            _ if bindings.is_absorbed[number] => {}
            "" => {
                bindings.network.constraint(format!("line {}", constraint.line), names.constraint(number, 1));
                post(program, &mut bindings, number, budget)?;
            }
            name => groups.entry(name).or_default().push(number),
        }
    }
    for (name, members) in groups {
        bindings.network.constraint(name, names.constraint(members[0], members.len()));
        members.into_iter().try_for_each(|number| post(program, &mut bindings, number, budget))?;
    }
    for branching in &program.search {
        let vars = bindings.vars(&branching.operands);
        bindings.network.branch(vars, branching.pick, branching.prefer);
    }
    if let Some((cost, is_least)) = program.objective {
        let cost = bindings.var(cost);
        if is_least { bindings.network.minimize(cost) } else { bindings.network.maximize(cost) }
    }
    Ok(bindings.network)
}

/// Requires what a variable's declaration says beyond the bounds that its binding has.
fn confine(bindings: &mut Bindings, variable: usize, names: &Arc<wording::Names>) {
    let (domain, binding) =
        (bindings.program.domain(variable), bindings.binding(Operand::Variable(variable as u32)));
    let (low, high) = if let Binding::Integer(var) = binding { bindings.network.bounds(var) } else { (0, 1) };
    if !domain.iter().any(|interval| interval.0 <= low && high <= interval.1) {
        let var = bindings.var(Operand::Variable(variable as u32));
        bindings.network.constraint(format!("the domain of {}", names.of(variable)), names.domain(variable));
        bindings.network.when(Literal::TRUE).within(var, domain);
    }
}

fn post(program: &Arc<Program>, bindings: &mut Bindings, number: usize, budget: &Budget) -> Result<()> {
    let constraint = &program.constraints[number];
    let (call, kind, count) =
        (program.call(constraint), constraint.builtin.kind, constraint.builtin.signature.len());
    let guard = if constraint.form == Form::Plain { Literal::TRUE } else { bindings.literal(call.last()) };
    budget.tick(50 + 10 * call.array(0).len())?;
    let mut poster = Poster { bindings, guard };
    if !poster.logic(kind, call, count, true) {
        globals::post(&mut poster, kind, call);
    }
    poster.guard = !guard;
    if constraint.form == Form::Reified && !poster.logic(kind, call, count, false) {
        let mut variables = Vec::from_iter(call.operands(count).filter_map(Operand::variable));
        variables.sort_unstable();
        variables.dedup();
        let (vars, program) = (
            Vec::from_iter(variables.iter().map(|&it| poster.bindings.var(Operand::Variable(it as u32)))),
            program.clone(),
        );
        poster.rules().test(vars, move |values| {
            !meaning::predicate(&program, &program.constraints[number], &|variable| {
                values[variables.partition_point(|&it| it < variable)]
            })
        });
    }
    Ok(())
}
