//! Checks a solution by evaluating each constraint on it.
//!
//! An answer holds only the output variables. The solver is asked to suggest values for the others, but
//! it is the evaluation that accepts them.

use std::sync::Arc;

use engine::network::{Literal, Relation};
use engine::{Budget, Claim, Error, Result, Value};

use super::program::{Operand, Program, contains};
use super::{meaning, translate};

pub fn witness(program: &Arc<Program>, claim: &Claim) -> Result<()> {
    let whole = claim.witness();
    let given = whole.get("values").filter(|values| values.is_object()).unwrap_or(whole);
    let mut known = vec![None; program.variables.len()];
    let mut assign = |operand: Operand, value: i64| match operand {
        Operand::Constant(constant) => constant == value,
        Operand::Variable(number) => *known[number as usize].get_or_insert(value) == value,
    };
    // An answer goes by the file's own names if the model's were not beside it then.
    let has_own_names = program.own_outputs.iter().all(|it| given.get(program.name(it.name)).is_some());
    for output in
        if has_own_names && !program.own_outputs.is_empty() { &program.own_outputs } else { &program.outputs }
    {
        let (name, operands, mut values) =
            (program.name(output.name), &program.operands[output.operands.range()], Vec::new());
        flatten(&given[name], output.is_bool, &mut values);
        if values.len() != operands.len()
            || !operands.iter().zip(values).all(|(&it, value)| value.is_some_and(|value| assign(it, value)))
        {
            return Err(Error::new(format_args!("`{name}` has no value that suits its declaration")));
        }
    }
    if let Some(((cost, _), claimed)) = program.objective.zip(claim.cost())
        && !assign(cost, claimed)
    {
        return Err(Error::new(format_args!("the solution does not cost {claimed}")));
    }
    check(program, &known, claim.budget())?;
    if known.contains(&None) {
        check(program, &completed(program, &known, claim.budget())?, claim.budget())
    } else {
        Ok(())
    }
}

fn flatten(value: &Value, is_bool: bool, scalars: &mut Vec<Option<i64>>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| flatten(item, is_bool, scalars)),
        _ => scalars.push(if is_bool { value.as_bool().map(Into::into) } else { value.as_i64() }),
    }
}

/// Evaluates what has only known variables.
fn check(program: &Program, known: &[Option<i64>], budget: &Budget) -> Result<()> {
    if let Some(stray) =
        (0..known.len()).find(|&it| known[it].is_some_and(|value| !contains(program.domain(it), value)))
    {
        return Err(Error::new(format_args!(
            "`{}` is outside its domain",
            program.name(program.variables[stray].name)
        )));
    }
    for constraint in &program.constraints {
        let call = program.call(constraint);
        let variables = || call.operands(call.arguments.len()).filter_map(Operand::variable);
        budget.tick(100 + 20 * variables().count())?;
        if variables().all(|it| known[it].is_some())
            && !meaning::holds(program, constraint, &|it| known[it].unwrap_or(0))
        {
            return Err(Error::new(format_args!(
                "the values break `{}` on line {}",
                constraint.builtin.name, constraint.line
            )));
        }
    }
    Ok(())
}

fn completed(program: &Arc<Program>, known: &[Option<i64>], budget: &Budget) -> Result<Vec<Option<i64>>> {
    let (mut network, mut found) = (
        translate::network(program, (0..known.len()).map(|it| (it, String::new())).collect(), budget)?,
        None,
    );
    network.constraint("the answer", "");
    for (number, value) in known.iter().enumerate().filter_map(|(number, value)| Some((number, (*value)?))) {
        let var = network.var(number);
        network.when(Literal::TRUE).linear([(1, var)], Relation::Equal, value);
    }
    network.each_solution(budget, |values| {
        Ok(found.replace(values.iter().copied().map(Some).collect()).is_some())
    })?;
    found.ok_or_else(|| Error::new("no values of the variables that are not shown go with these"))
}
