//! Checks a witness by making its moves, with no search or sweep of the engine's.

use std::collections::BTreeSet;

use engine::lang::{Datum, excerpt};
use engine::{Claim, Error, Gap, Moment, Result, Value};

use super::grid;
use super::interpreter::{Interpreter, NEVER, State};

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
    let at_looks = follow_timeline(model, states, &claim.field::<Vec<u64>>("gaps")?)?;
    if let Some(claimed) = claim.log_probability() {
        compare_looks(model, &at_looks, claim)?;
        compare_probability(model, (states, &moves, &at_looks), claimed)?;
    }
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

fn compare_looks(model: &Interpreter, at_looks: &[&State], claim: &Claim) -> Result<()> {
    let differing =
        (0..).zip(at_looks).find(|&(look, state)| claim.state_at(look) != Some(&model.name(state)));
    differing.map_or(Ok(()), |(look, state)| {
        Err(blame(model, state, &format!("is the run's state at look {}, but not the answer's", look + 1)))
    })
}

fn compare_probability(
    model: &Interpreter,
    (states, moves, at_looks): (&[State], &[String], &[&State]),
    claimed: f64,
) -> Result<()> {
    let share = |own: f64, all: Vec<f64>| {
        let top = all.iter().copied().fold(own, f64::max);
        own - top - all.iter().map(|ln| (ln - top).exp()).sum::<f64>().ln()
    };
    let starts = model.starts()?.iter().map(|start| model.ln_start_chance(start)).collect::<Result<_>>()?;
    let mut ln = share(model.ln_start_chance(&states[0])?, starts);
    // Moves that share a name and a target leave a range of probabilities.
    let mut slack = 0.0;
    for (pair, name) in states.windows(2).zip(moves) {
        let all = model.successors(&pair[0], None)?;
        let alike = || all.iter().filter(|it| it.state == pair[1] && it.name == *name).map(|it| it.ln_chance);
        let likeliest = alike().fold(NEVER, f64::max);
        slack += likeliest - alike().fold(likeliest, f64::min);
        ln += share(likeliest, all.iter().map(|it| it.ln_chance).collect());
    }
    for (look, state) in at_looks.iter().enumerate() {
        for (reading, value) in model.checked.read_at(look) {
            ln += model.ln_likelihood(reading, value, state)?;
        }
    }
    for stage in stages(model)? {
        if let Stage::Written(gap) = stage {
            ln -= ((gap.max() - gap.min()) as f64).ln_1p();
        }
    }
    let rounding = 1e-8 * (1.0 + ln.abs() + states.len() as f64);
    if (ln - slack - rounding..=ln + rounding).contains(&claimed) {
        return Ok(());
    }
    Err(Error::new(format_args!("the run's log probability is {ln}, not {claimed}")))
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
    let condition = model.checked.looks.get(look);
    if condition.map_or(Ok(true), |it| model.holds(it, state))? && model.misreading(look, state)?.is_none() {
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

/// Gives the state at each look or, with no look, the last.
fn follow_timeline<'s>(model: &Interpreter, states: &'s [State], gaps: &[u64]) -> Result<Vec<&'s State>> {
    let (stages, moves) = (stages(model)?, states.len() as u64 - 1);
    let written = stages.iter().filter(|stage| matches!(stage, Stage::Written(_))).count();
    if gaps.len() != written {
        return Err(Error::new(format_args!("{} lengths are given for {written} gaps", gaps.len())));
    }
    let (mut lengths, mut at, mut at_looks) = (gaps.iter().copied(), 0u64, Vec::new());
    for stage in stages {
        match stage {
            Stage::Look(look) if at <= moves => {
                observe(model, look, &states[at as usize])?;
                at_looks.push(&states[at as usize]);
            }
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
        Ok(if at_looks.is_empty() { Vec::from_iter(states.last()) } else { at_looks })
    } else {
        Err(Error::new(format_args!("the timeline takes {at} moves, but the run has {moves}")))
    }
}

/// Checks one state for each look or, with no look, a state in which a run can end.
fn candidates(model: &Interpreter, states: &[State]) -> Result<()> {
    let looks = model.checked.evidence.looks();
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
