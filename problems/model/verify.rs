//! Checks a witness against the interpreter, which shares nothing with the compiled code that found it.

use engine::compile::Checked;
use engine::lang::{Datum, Scope, excerpt};
use engine::{Claim, Error, Result, Value};

pub fn witness(checked: &Checked, claim: &Claim) -> Result<()> {
    let states: Vec<String> = claim.field("states")?;
    let states = states.iter().map(|name| checked.scope().parse_state(name)).collect::<Result<Vec<_>>>()?;
    claim.replay(&mut checked.interpreted(claim.budget()))?;
    if claim.has("values") {
        compare_values(checked.scope(), &states, &claim.field::<Vec<Value>>("values")?)
    } else {
        Ok(())
    }
}

fn compare_values(scope: &Scope, states: &[Vec<Datum>], values: &[Value]) -> Result<()> {
    if values.len() != states.len() {
        return Err(Error::new(format_args!(
            "{} `values` are given for {} states",
            values.len(),
            states.len()
        )));
    }
    let differing = states.iter().zip(values).find(|(state, values)| scope.json(state) != **values);
    differing.map_or(Ok(()), |(state, _)| {
        Err(Error::new(format_args!(
            "`{}` does not agree with its `values`",
            excerpt(&scope.name_state(state.iter().cloned()))
        )))
    })
}
