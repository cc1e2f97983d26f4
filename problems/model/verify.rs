//! Checks a witness by making its moves, with no search or sweep of the engine's.

use std::collections::BTreeSet;

use engine::lang::{Datum, excerpt};
use engine::{Claim, Error, Gap, Moment, Result, Value};

use super::grid;
use super::interpreter::{Interpreter, State};

/// What a run goes through, with the move between two adjacent looks spelled out.
enum Stage {
    Look(usize),
    Written(Gap),
    Implied(Gap),
}

pub fn witness(model: &Interpreter, claim: &Claim) -> Result<()> {
    let states: Vec<String> = claim.field("states")?;
    let states =
        states.iter().map(|name| model.checked.scope.parse_state(name)).collect::<Result<Vec<_>>>()?;
    if claim.has("moves") || claim.cost().is_some() {
        run(model, &states, claim)?;
    } else {
        candidates(model, &states)?;
    }
    if claim.has("values") {
        compare_values(model, &states, &claim.field::<Vec<Value>>("values")?)
    } else {
        Ok(())
    }
}

fn run(model: &Interpreter, states: &[State], claim: &Claim) -> Result<()> {
    let moves: Vec<String> = claim.field("moves")?;
    if states.len() != moves.len() + 1 {
        return Err(Error::new(format_args!("{} states are given for {} moves", states.len(), moves.len())));
    }
    let costs = replay(model, states, &moves)?;
    follow_timeline(model, states, &claim.field::<Vec<u64>>("gaps")?)?;
    if !model.is_goal(&states[moves.len()])? {
        return Err(blame(model, &states[moves.len()], "is the last state, and misses the goal"));
    }
    let end = model.checked.end_cost.as_ref().filter(|_| claim.cost().is_some());
    let end = i128::from(end.map_or(Ok(0), |cost| model.number(cost, &states[moves.len()]))?);
    match (claim.cost(), costs.first()) {
        (Some(claimed), Some(cost)) if !costs.contains(&(i128::from(claimed) - end)) => {
            Err(Error::new(format_args!("the run costs {}, not {claimed}", cost + end)))
        }
        _ => Ok(()),
    }
}

fn compare_values(model: &Interpreter, states: &[State], values: &[Value]) -> Result<()> {
    if values.len() != states.len() {
        return Err(Error::new(format_args!(
            "{} `values` are given for {} states",
            values.len(),
            states.len()
        )));
    }
    let differing =
        states.iter().zip(values).find(|(state, values)| grid::json(&model.checked.scope, state) != **values);
    differing.map_or(Ok(()), |(state, _)| Err(blame(model, state, "does not agree with its `values`")))
}

fn blame(model: &Interpreter, state: &[Datum], fault: &str) -> Error {
    Error::new(format_args!("`{}` {fault}", excerpt(&model.name(state))))
}

fn stages(model: &Interpreter) -> Result<Vec<Stage>> {
    let Some(timeline) = model.checked.timeline.as_deref() else {
        return Ok(vec![Stage::Implied(Gap::new(0, u64::MAX)?)]);
    };
    let (mut stages, mut looks) = (Vec::new(), 0..);
    for moment in timeline {
        if let Moment::Gap(gap) = moment {
            stages.push(Stage::Written(*gap));
            continue;
        }
        if let Some(Stage::Look(_)) = stages.last() {
            stages.push(Stage::Implied(Gap::exactly(1)));
        }
        stages.extend(looks.next().map(Stage::Look));
    }
    Ok(stages)
}

fn observe(model: &Interpreter, look: usize, state: &[Datum]) -> Result<()> {
    if model.holds(&model.checked.looks[look], state)? {
        Ok(())
    } else {
        Err(blame(model, state, &format!("breaks look {}", look + 1)))
    }
}

/// The run's total cost. There can be several, since two moves may share a name.
fn replay(model: &Interpreter, states: &[State], moves: &[String]) -> Result<BTreeSet<i128>> {
    if !model.is_start(&states[0])? {
        return Err(blame(model, &states[0], "is no start state"));
    }
    let mut totals = BTreeSet::from([0]);
    for (index, (pair, name)) in states.windows(2).zip(moves).enumerate() {
        let mut later = BTreeSet::new();
        for made in
            model.successors(&pair[0], None)?.iter().filter(|it| it.state == pair[1] && it.name == *name)
        {
            model.budget.tick(10 * totals.len())?;
            later.extend(totals.iter().map(|total| total + i128::from(made.cost)));
        }
        if later.is_empty() {
            let (name, from) = (excerpt(name), excerpt(&model.name(&pair[0])));
            return Err(blame(
                model,
                &pair[1],
                &format!("does not follow from `{from}` by move {}, `{name}`", index + 1),
            ));
        }
        totals = later;
    }
    Ok(totals)
}

fn follow_timeline(model: &Interpreter, states: &[State], gaps: &[u64]) -> Result<()> {
    let (stages, moves) = (stages(model)?, states.len() as u64 - 1);
    let written = stages.iter().filter(|stage| matches!(stage, Stage::Written(_))).count();
    if gaps.len() != written {
        return Err(Error::new(format_args!("{} lengths are given for {written} gaps", gaps.len())));
    }
    let (mut lengths, mut at) = (gaps.iter().copied(), 0u64);
    for stage in stages {
        match stage {
            Stage::Look(look) if at <= moves => observe(model, look, &states[at as usize])?,
            Stage::Look(_) => {}
            Stage::Implied(gap) => at = at.saturating_add(moves.clamp(gap.min(), gap.max())),
            Stage::Written(gap) => match lengths.next().unwrap_or_default() {
                length if (gap.min()..=gap.max()).contains(&length) => at = at.saturating_add(length),
                length => {
                    return Err(Error::new(format_args!(
                        "a gap of {gap} moves is given the length {length}"
                    )));
                }
            },
        }
    }
    if at == moves {
        Ok(())
    } else {
        Err(Error::new(format_args!("the timeline takes {at} moves, but the run has {moves}")))
    }
}

/// Checks one state for each look or, with no look, a state in which a run can end.
fn candidates(model: &Interpreter, states: &[State]) -> Result<()> {
    let looks = model.checked.looks.len();
    if states.len() != looks.max(1) {
        return Err(Error::new(format_args!(
            "{} states are given, but {} are needed",
            states.len(),
            looks.max(1)
        )));
    }
    let mut possible = BTreeSet::new();
    let ends_at_once = model.checked.timeline.is_none() && model.is_start(&states[0])?;
    if ends_at_once && model.is_goal(&states[0])? {
        return Ok(());
    } else if let Some([Moment::Look, ..]) = model.checked.timeline.as_deref() {
        possible.extend(model.is_start(&states[0])?.then(|| states[0].clone()));
    } else {
        possible = model.starts()?;
    }
    for stage in stages(model)? {
        possible = match stage {
            Stage::Written(gap) | Stage::Implied(gap) => {
                let next = |state: &State| {
                    Ok(model.successors(state, None)?.into_iter().map(|it| it.state).collect())
                };
                gap.reach(possible, next, model.budget)?
            }
            Stage::Look(look) if possible.contains(&states[look]) => {
                observe(model, look, &states[look])?;
                BTreeSet::from([states[look].clone()])
            }
            Stage::Look(look) => {
                return Err(blame(model, &states[look], &format!("cannot be reached at look {}", look + 1)));
            }
        };
    }
    for end in possible.iter().filter(|&end| looks > 0 || *end == states[0]) {
        if model.is_goal(end)? {
            return Ok(());
        }
    }
    Err(blame(model, &states[states.len() - 1], "lies on no run that goes on to its end and the goal"))
}
