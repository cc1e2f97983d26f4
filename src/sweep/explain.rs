//! Why a state, or a whole chain of looks, is or is not possible: a minimal conflict among the looks, and the fewest
//! looks to drop.

use super::looks::Looks;
use super::reach::{Passage, Pinned, Reachability, hold};
use crate::answer::conflict::{Feasibility, minimise};
use crate::answer::explanation::{Explanation, Fact, Summary};
use crate::base::budget::Budget;
use crate::base::error::{Result, unless_faulty, unless_limited};
use crate::base::set::StateSet;

pub(crate) fn explain<G: Looks>(
    reach: &mut Reachability<G>,
    pin: Pinned,
    budget: &Budget,
) -> Result<Explanation> {
    let looks = reach.graph.steps();
    let Some(end) = dead_end(reach, &vec![true; looks], pin, budget)? else {
        let pruned = reach.prune(pin, budget)?;
        return Ok(Explanation::possible(reach.timeline(&pruned, budget)?.unwrap_or_default()));
    };
    // Dropping far looks first leaves a story that stays close to the question.
    let centre = pin.map_or(end, |(look, _)| look);
    let mut suspects: Vec<usize> = (0..=end).collect();
    suspects.sort_by_key(|look| std::cmp::Reverse(look.abs_diff(centre)));
    // A look that guards an expression against a fault cannot be dropped.
    let conflict = minimise(looks, &suspects, |kept, _| {
        Ok(unless_faulty(dead_end(reach, kept, pin, budget))?
            .map_or(Feasibility::Undecided, |end| Feasibility::of(end.is_none())))
    })?;

    let mut explanation = Explanation::impossible(&conflict, |look| look + 1);
    explanation.story = or_nothing(story(reach, &conflict.members, pin, budget))?;
    if pin.is_none() {
        explanation.distrust = or_nothing(distrust(reach, budget))?;
    }
    Ok(explanation)
}

/// A part of an explanation is left out if it meets a limit, or a fault that a dropped look guards against.
fn or_nothing<T: Default>(part: Result<T>) -> Result<T> {
    Ok(unless_limited(unless_faulty(part).map(Option::unwrap_or_default))?.unwrap_or_default())
}

/// The look at which nothing is left when only the kept looks are believed.
pub(crate) fn dead_end<G: Looks>(
    reach: &mut Reachability<G>,
    kept: &[bool],
    pin: Pinned,
    budget: &Budget,
) -> Result<Option<usize>> {
    let mut earlier = None;
    for (look, &believed) in kept.iter().enumerate() {
        let mut states = reach.arrive(look, earlier.as_ref(), budget)?;
        hold(reach.graph, pin, look, &mut states);
        if believed {
            reach.graph.admit(look, &mut states, budget)?;
        }
        if look + 1 == kept.len() {
            reach.finish(&mut states, budget)?;
        }
        if states.is_empty() {
            return Ok(Some(look));
        }
        earlier = Some(states);
    }
    Ok(None)
}

/// Follows a minimal conflict look by look. It lies on one side of the pin, so the story walks
/// outward from there where it can, and otherwise forward from the start.
fn story<G: Looks>(
    reach: &mut Reachability<G>,
    cited: &[usize],
    pin: Pinned,
    budget: &Budget,
) -> Result<Vec<Fact>> {
    let outward = match (pin, cited.first()) {
        (Some((look, Passage::Node(state))), Some(&first)) if G::ALL_STATES_KNOWN || first >= look => {
            Some((look, state))
        }
        _ => None,
    };
    let (mut look, mut states) = match outward {
        Some((look, state)) => (look, StateSet::of(reach.graph.states(look), [state])),
        None => (0, reach.arrive(0, None, budget)?),
    };
    let backward = cited.first().is_some_and(|&first| first < look);
    let mut known = outward.map(|_| (look, Summary::new(reach.graph, look, &states)));
    let mut facts = Vec::new();
    loop {
        let summary = |graph: &G, states: &StateSet| Summary::new(graph, look, states);
        let there = reach.graph.step_name(look);
        let reachable = pin.filter(|pin| pin.0 == look).map(|pin| (pin.1, summary(reach.graph, &states)));
        hold(reach.graph, pin, look, &mut states);
        if let Some((passage, reachable)) = reachable.filter(|_| states.is_empty()) {
            let state = match passage {
                Passage::Node(state) => reach.graph.name(look, state),
                Passage::Marked => reach.graph.marked_name(),
            };
            facts.push(Fact::Unreachable { state, at: there, reachable });
            return Ok(facts);
        }
        if cited.binary_search(&look).is_ok() {
            let arrived = states.clone();
            reach.graph.admit(look, &mut states, budget)?;
            let (needed, left) = (summary(reach.graph, &arrived), summary(reach.graph, &states));
            let objections =
                if states.is_empty() { objections(reach.graph, look, &arrived, budget)? } else { Vec::new() };
            facts.push(match known.replace((look, left.clone())).filter(|&(at, _)| at != look) {
                Some((at, states)) => {
                    Fact::Needs { states, at: reach.graph.step_name(at), needed, there, left, objections }
                }
                None if states.is_empty() => Fact::RulesOut { states: needed, at: there, objections },
                None => Fact::Allows { at: there, states: left },
            });
        } else if states.is_empty() {
            facts.push(Fact::Remark { text: format!("no run gets as far as {there}") });
        }
        if states.is_empty() {
            return Ok(facts);
        }
        if backward && look > 0 {
            let later = std::mem::replace(&mut states, StateSet::full(reach.graph.states(look)));
            reach.backward(look, &later, &mut states, budget)?;
            look -= 1;
        } else if !backward && look + 1 < reach.graph.steps() {
            look += 1;
            states = reach.forward(look, &states, budget)?;
        } else {
            facts.push(Fact::NoGoal {
                states: summary(reach.graph, &states),
                at: reach.graph.step_name(look),
            });
            return Ok(facts);
        }
    }
}

/// The look's first few distinct objections to these states.
fn objections<G: Looks>(graph: &G, look: usize, states: &StateSet, budget: &Budget) -> Result<Vec<String>> {
    const MOST: usize = 4;
    let mut found = Vec::new();
    for objection in states.iter().filter_map(|state| graph.objection(look, state)) {
        budget.tick(50)?;
        if found.contains(&objection) {
            continue;
        }
        if found.len() == MOST {
            found.push("the like".into());
            break;
        }
        found.push(objection);
    }
    Ok(found)
}

/// The fewest looks without which there is a timeline. `None` if even all of them are not enough,
/// or if the search would be too large.
fn distrust<G: Looks>(reach: &mut Reachability<G>, budget: &Budget) -> Result<Option<Vec<usize>>> {
    let looks = reach.graph.steps();
    if dead_end(reach, &vec![false; looks], None, budget)?.is_some() {
        return Ok(None);
    }
    // `arrivals[doubts][look]`: what comes up at the look with at most that many earlier ones ignored.
    let mut arrivals: Vec<Vec<StateSet>> = Vec::new();
    let mut wanted = StateSet::default();
    while wanted.is_empty() {
        if arrivals.len() * looks > budget.params().sweep_distrust_sets {
            return Ok(None);
        }
        let (mut row, mut left) = (Vec::new(), None);
        for look in 0..looks {
            let mut states = reach.arrive(look, left.as_ref(), budget)?;
            row.push(states.clone());
            reach.graph.admit(look, &mut states, budget)?;
            if let Some(fewer) = arrivals.last() {
                states.unite(&fewer[look]);
            }
            left = Some(states);
        }
        wanted = left.unwrap_or_default();
        reach.finish(&mut wanted, budget)?;
        arrivals.push(row);
    }

    let (mut doubts, mut ignored) = (arrivals.len() - 1, Vec::new());
    for look in (0..looks).rev() {
        let mut states = wanted.clone();
        states.intersect(&arrivals[doubts][look]);
        reach.graph.admit(look, &mut states, budget)?;
        if states.is_empty() {
            doubts -= 1;
            ignored.push(look + 1);
            states = wanted;
            states.intersect(&arrivals[doubts][look]);
        }
        wanted = StateSet::full(reach.graph.states(look));
        if look > 0 {
            reach.backward(look, &states, &mut wanted, budget)?;
        }
    }
    ignored.reverse();
    Ok(Some(ignored))
}
