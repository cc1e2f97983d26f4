//! Checks a witness by making its moves, with no search or sweep of the engine's.

use std::collections::BTreeSet;

use engine::{Budget, Claim, Error, Gap, Moment, Result, Space};

use super::evaluator::Evaluator;
use super::source::excerpt;

type State = Vec<u64>;

/// What a run goes through, with the move between two adjacent looks spelled out.
enum Stage {
    Look(usize),
    Written(Gap),
    Implied(Gap),
}

pub fn witness(model: &mut Evaluator, claim: &Claim) -> Result<()> {
    let states: Vec<String> = claim.field("states")?;
    let states = states.iter().map(|name| model.parse(name)).collect::<Result<Vec<_>>>()?;
    if !claim.has("moves") && claim.cost().is_none() {
        return candidates(model, &states, claim.budget());
    }
    let moves: Vec<String> = claim.field("moves")?;
    if states.len() != moves.len() + 1 {
        return Err(Error::new(format_args!("{} states are given for {} moves", states.len(), moves.len())));
    }
    let costs = replay(model, &states, &moves, claim.budget())?;
    follow_timeline(model, &states, &claim.field::<Vec<u64>>("gaps")?, claim.budget())?;
    if !model.is_goal(&states[moves.len()], claim.budget())? {
        return Err(blame(model, &states[moves.len()], "is the last state, and misses the goal"));
    }
    match (claim.cost(), costs.first()) {
        (Some(claimed), Some(cost)) if !costs.contains(&claimed.into()) => {
            Err(Error::new(format_args!("the run costs {cost}, not {claimed}")))
        }
        _ => Ok(()),
    }
}

fn blame(model: &Evaluator, state: &[u64], fault: &str) -> Error {
    Error::new(format_args!("`{}` {fault}", excerpt(&model.name(state))))
}

fn stages(model: &Evaluator) -> Result<Vec<Stage>> {
    let Some(timeline) = model.timeline() else { return Ok(vec![Stage::Implied(Gap::new(0, u64::MAX)?)]) };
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

fn observe(model: &mut Evaluator, look: usize, state: &[u64], budget: &Budget) -> Result<()> {
    if model.fits(look, state, budget)? {
        Ok(())
    } else {
        Err(blame(model, state, &format!("breaks look {}", look + 1)))
    }
}

/// The run's total cost. There can be several, since two moves may share a name.
fn replay(
    model: &mut Evaluator,
    states: &[State],
    moves: &[String],
    budget: &Budget,
) -> Result<BTreeSet<i128>> {
    if !model.is_start(&states[0], budget)? {
        return Err(blame(model, &states[0], "is no start state"));
    }
    let mut totals = BTreeSet::from([0]);
    for (index, (pair, name)) in states.windows(2).zip(moves).enumerate() {
        let mut later = BTreeSet::new();
        model.each_move(&pair[0], budget, |made| {
            if made.state == pair[1] && made.name() == *name {
                later.extend(totals.iter().map(|total| total + i128::from(made.cost)));
            }
            budget.tick(10 * totals.len())
        })?;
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

fn follow_timeline(model: &mut Evaluator, states: &[State], gaps: &[u64], budget: &Budget) -> Result<()> {
    let (stages, moves) = (stages(model)?, states.len() as u64 - 1);
    let written = stages.iter().filter(|stage| matches!(stage, Stage::Written(_))).count();
    if gaps.len() != written {
        return Err(Error::new(format_args!("{} lengths are given for {written} gaps", gaps.len())));
    }
    let (mut lengths, mut at) = (gaps.iter().copied(), 0u64);
    for stage in stages {
        match stage {
            Stage::Look(look) if at <= moves => observe(model, look, &states[at as usize], budget)?,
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
fn candidates(model: &mut Evaluator, states: &[State], budget: &Budget) -> Result<()> {
    let looks = model.program.looks.len();
    if states.len() != looks.max(1) {
        return Err(Error::new(format_args!(
            "{} states are given, but {} are needed",
            states.len(),
            looks.max(1)
        )));
    }
    let mut possible = BTreeSet::new();
    if let Some([Moment::Look, ..]) = model.timeline() {
        possible.extend(model.is_start(&states[0], budget)?.then(|| states[0].clone()));
    } else {
        model.each_start(None, budget, |state| {
            possible.insert(state.to_vec());
            Ok(true)
        })?;
    }
    for stage in stages(model)? {
        possible = match stage {
            Stage::Written(gap) | Stage::Implied(gap) => {
                gap.reach(possible, |state| successors(model, state, budget), budget)?
            }
            Stage::Look(look) if possible.contains(&states[look]) => {
                observe(model, look, &states[look], budget)?;
                BTreeSet::from([states[look].clone()])
            }
            Stage::Look(look) => {
                return Err(blame(model, &states[look], &format!("cannot be reached at look {}", look + 1)));
            }
        };
    }
    for end in possible.iter().filter(|&end| looks > 0 || *end == states[0]) {
        if model.is_goal(end, budget)? {
            return Ok(());
        }
    }
    Err(blame(model, &states[states.len() - 1], "lies on no run that goes on to its end and the goal"))
}

fn successors(model: &mut Evaluator, state: &[u64], budget: &Budget) -> Result<Vec<State>> {
    let mut successors = Vec::new();
    model.each_move(state, budget, |made| {
        successors.push(made.state.to_vec());
        Ok(())
    })?;
    Ok(successors)
}
