//! Checks a solution by evaluating each constraint on it, with nothing of the solver's.

use engine::lang::{Axis, Datum, Evaluator, Partial, Scalar, Scope, Variable, excerpt};
use engine::{Claim, Decimal, Error, Result, Value};

use super::checked::Checked;
use super::costs::{Bill, value};

pub fn witness(checked: &Checked, claim: &Claim) -> Result<()> {
    let (scope, budget, whole) = (&checked.scope, claim.budget(), claim.witness());
    // An answer holds the values, while a sample is them.
    let is_answer = |values: &&Value| {
        values.as_object().is_some_and(|it| {
            it.keys().all(|name| scope.variable(name).is_ok()) || scope.variable("values").is_err()
        })
    };
    let state = state(scope, whole.get("values").filter(is_answer).unwrap_or(whole))?;
    checked.each_rule(budget, |rule, parameters| {
        match value(checked, &state, (&rule.holds, parameters), budget)? {
            Some(1) => Ok(()),
            _ => Err(broken(&checked.name(rule, parameters))),
        }
    })?;
    let bill = Bill::of(checked, &state, budget)?;
    for clue in checked.clues.iter().filter(|it| !it.is_hidden()) {
        agree(&clue.name, &Evaluator::new(scope, &state, budget).defined_part(&clue.expr)?, &clue.revealed)?;
    }
    let mut costs = checked.costs.iter().zip(bill.totals).zip(claim.costs());
    costs.find(|((_, total), claimed)| *total != i128::from(**claimed)).map_or(
        Ok(()),
        |((cost, total), &claimed)| {
            let spelt = |units| Decimal { units, places: cost.ty.scalar.places() }.to_string();
            let total = total.try_into().map_or(total.to_string(), spelt);
            Err(Error::new(format_args!("the solution costs {total}, not {}", spelt(claimed))))
        },
    )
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
        let read = values.get(&variable.name).and_then(|value| read(scope, variable, 0, value, &mut state));
        read.ok_or_else(|| Error::new(format_args!("`{}` has no value of its type", variable.name)))?;
    }
    Ok(state)
}

fn read(
    scope: &Scope,
    variable: &Variable,
    level: usize,
    value: &Value,
    state: &mut Vec<Datum>,
) -> Option<()> {
    if let Some((&length, axis)) = variable.ty.lengths.get(level).zip(variable.ty.axes.get(level)) {
        let items = match (axis, value) {
            (Axis::Position, Value::Array(items)) if items.len() == length => Vec::from_iter(items),
            (_, Value::Object(items)) if items.len() == length && *axis != Axis::Position => {
                (0..length).map(|at| items.get(&*axis.label(at))).collect::<Option<_>>()?
            }
            _ => return None,
        };
        return items.into_iter().try_for_each(|item| read(scope, variable, level + 1, item, state));
    }
    let scalar = match variable.ty.scalar {
        Scalar::Int => Datum::Int(value.as_i64()?),
        Scalar::Bool => value.as_bool()?.into(),
        ref scalar => scope.named(scalar, value.as_str()?)?,
    };
    variable.allows(&scalar).then(|| state.push(scalar))
}
