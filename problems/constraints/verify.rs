//! Checks a solution by evaluating each constraint on it, with nothing of the solver's.

use engine::lang::{Datum, Evaluator, Expr, Partial, Scalar, Scope, Variable, excerpt};
use engine::{Claim, Error, Result, Value};

use super::checked::Checked;

pub fn witness(checked: &Checked, claim: &Claim) -> Result<()> {
    let (scope, budget, whole) = (&checked.scope, claim.budget(), claim.witness());
    // An answer holds the values, while a sample is them. No variable's value is an object.
    let state = state(scope, whole.get("values").filter(|values| values.is_object()).unwrap_or(whole))?;
    let evaluate = |expr: &Expr, parameters: &[Datum]| {
        Evaluator::new(scope, &state, budget).with_locals(parameters.to_vec()).value(expr)
    };
    let unless_faulty = |value: Result<Datum>| {
        value.map(Some).or_else(|error| if error.is_limit() { Err(error) } else { Ok(None) })
    };
    let no_cost = || Error::new("the cost has no value");

    let mut cost = i128::from(unless_faulty(evaluate(&checked.cost, &[]))?.ok_or_else(no_cost)?.int());
    checked.each_instance(budget, |constraint, parameters| {
        match (unless_faulty(evaluate(&constraint.holds, parameters))? == Some(true.into()), &constraint.soft)
        {
            (true, _) => {}
            (false, Some(price)) => {
                cost += i128::from(unless_faulty(evaluate(price, parameters))?.ok_or_else(no_cost)?.int())
            }
            (false, None) => return Err(broken(&checked.name(constraint, parameters))),
        }
        Ok(())
    })?;
    for clue in checked.clues.iter().filter(|it| !it.is_hidden()) {
        agree(&clue.name, &Evaluator::new(scope, &state, budget).defined_part(&clue.expr)?, &clue.revealed)?;
    }
    match claim.cost() {
        Some(claimed) if i128::from(claimed) != cost => {
            Err(Error::new(format_args!("the solution costs {cost}, not {claimed}")))
        }
        _ => Ok(()),
    }
}

fn broken(name: &str) -> Error {
    Error::new(format_args!("the values break `{}`", excerpt(name)))
}

fn agree(name: &str, value: &Partial, revealed: &Partial) -> Result<()> {
    match revealed {
        Partial::Known(known) if !matches!(value, Partial::Known(value) if value == known) => {
            Err(broken(name))
        }
        Partial::Hidden | Partial::Known(_) => Ok(()),
        Partial::Row(parts, _) => parts
            .iter()
            .enumerate()
            .try_for_each(|(at, part)| agree(&format!("{name}[{at}]"), value.entry(at), part)),
    }
}

fn state(scope: &Scope, values: &Value) -> Result<Vec<Datum>> {
    let values = values.as_object().ok_or_else(|| Error::new("the witness is no object of values"))?;
    values.keys().try_for_each(|name| scope.variable(name).map(drop))?;
    let mut state = Vec::new();
    for variable in scope.variables() {
        let read = values
            .get(&variable.name)
            .and_then(|value| read(scope, variable, &variable.ty.lengths, value, &mut state));
        read.ok_or_else(|| Error::new(format_args!("`{}` has no value of its type", variable.name)))?;
    }
    Ok(state)
}

fn read(
    scope: &Scope,
    variable: &Variable,
    lengths: &[usize],
    value: &Value,
    state: &mut Vec<Datum>,
) -> Option<()> {
    if let Some((&length, inner)) = lengths.split_first() {
        let items = value.as_array().filter(|items| items.len() == length)?;
        return items.iter().try_for_each(|item| read(scope, variable, inner, item, state));
    }
    let scalar = match variable.ty.scalar {
        Scalar::Int => Datum::Int(value.as_i64()?),
        Scalar::Bool => value.as_bool()?.into(),
        _ => scope.symbol(value.as_str()?)?,
    };
    variable.allows(&scalar).then(|| state.push(scalar))
}
