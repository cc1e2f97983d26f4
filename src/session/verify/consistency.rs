//! What an answer's fields must agree on, whatever the problem.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::answer::cost::CostForm;
use crate::base::text::{counted, shortened};
use crate::base::{Error, Result};

/// Answers up to format version 2 list only so many states of a look.
const LISTED_IN_VERSION_2: u64 = 10_000;

/// A case that is not solved shows no solution.
pub(super) fn check_unsolved(status: &str, answer: &Value, witness: Option<&Value>) -> Result<()> {
    if !["impossible", "unknown", "error"].contains(&status) {
        return Err(Error::new(format_args!("`{}` is no status", shortened(status))));
    }
    let is_empty = |field: &String, value: &Value| match (&**field, value) {
        ("count", count) => count == "0",
        ("solutions", solutions) => solutions == "none",
        ("possible", possible) => possible == false,
        ("looks", Value::Array(looks)) => {
            looks.iter().all(|look| look["count"] == 0 && look["states"] == json!([]))
        }
        ("cost", cost) => cost.is_null(),
        (_, Value::Array(solutions)) => solutions.is_empty(),
        _ => true,
    };
    let shown = answer.as_object().into_iter().flatten().find(|(field, value)| !is_empty(field, value));
    match witness.map(|_| "witness").or(shown.map(|(field, _)| &**field)) {
        Some(field) => {
            Err(Error::new(format_args!("the status is `{status}`, but `{field}` shows a solution")))
        }
        None => Ok(()),
    }
}

/// What a solved case's answer must meet, whatever the problem.
pub(super) fn check_consistent(answer: &Value, form: &CostForm) -> Result<()> {
    if let Some(field) = ["samples", "listed"].into_iter().find(|&field| answer[field] == json!([])) {
        return Err(Error::new(format_args!("the status is `solved`, but `{field}` is empty")));
    }
    if let Some(again) = first_repeat(&answer["listed"]) {
        return Err(Error::new(format_args!("solution {again} of `listed` repeats an earlier one")));
    }
    if let Some(ranked) = answer["ranked"].as_array() {
        let chances = Vec::from_iter(ranked.iter().map(|it| it["log_probability"].as_f64()));
        if chances.first().is_some_and(|&first| first != answer["log_probability"].as_f64())
            || !chances.iter().rev().is_sorted()
        {
            return Err(Error::new("`ranked` does not go in order from the likeliest run"));
        }
        let cost = |it: &Value| (it["changes"].as_i64(), form.parse(&it["cost"]));
        let costs = Vec::from_iter(ranked.iter().map(cost));
        if costs.first() != Some(&cost(answer))
            || !(costs.is_sorted() || costs.is_sorted_by_key(|it| (it.0, std::cmp::Reverse(&it.1))))
        {
            return Err(Error::new("`ranked` does not go in order from the best cost"));
        }
    }
    for (step, look) in (1..).zip(answer["looks"].as_array().into_iter().flatten()) {
        let (listed, count) = (look["states"].as_array().map_or(0, Vec::len), look["count"].as_u64());
        if first_repeat(&look["states"]).is_some() {
            return Err(Error::new(format_args!("step {step} lists a state twice")));
        }
        if let Some(shares) = look["shares"].as_array() {
            let parts = shares.iter().map(|share| share.as_f64().filter(|share| (0.0..=1.0).contains(share)));
            let is_whole = |total: f64| total < 1.0 + 1e-6 && (total > 1.0 - 1e-6 || look["count"] != listed);
            if shares.len() != listed || !parts.sum::<Option<f64>>().is_some_and(is_whole) {
                return Err(Error::new(format_args!(
                    "the shares of step {step} are no division among its states"
                )));
            }
        }
        if listed == 0
            || !count.is_some_and(|count| [count, count.min(LISTED_IN_VERSION_2)].contains(&(listed as u64)))
        {
            let listed = counted(listed, "state");
            return Err(Error::new(format_args!("step {step} lists {listed}, and counts {}", look["count"])));
        }
    }
    Ok(())
}

/// Checks that the probabilities of each look sum to 1.
pub(super) fn check_probabilities(answer: &Value) -> Result<()> {
    for (step, look) in (1..).zip(answer["looks"].as_array().into_iter().flatten()) {
        let parts = look["probabilities"]
            .as_array()
            .filter(|it| look["states"].as_array().map(Vec::len) == Some(it.len()));
        let share = |part: &Value| part.as_f64().filter(|part| (0.0..=1.0).contains(part));
        let total =
            parts.and_then(|parts| parts.iter().chain(look.get("omitted")).map(share).sum::<Option<f64>>());
        if total.is_none_or(|total| (total - 1.0).abs() > 1e-6) {
            return Err(Error::new(format_args!(
                "the probabilities of look {step} are no division among its states"
            )));
        }
    }
    Ok(())
}

/// The number, from 1, of the first item of a list that equals an earlier one.
fn first_repeat(list: &Value) -> Option<usize> {
    let mut met = HashSet::new();
    list.as_array()?.iter().position(|item| !met.insert(item)).map(|index| index + 1)
}

/// A witness of `Candidates` must pass through the states that the answer lists.
pub(super) fn check_listed(answer: &Value, witness: &Value) -> Result<()> {
    let (Some(looks), Some(states)) = (answer["looks"].as_array(), witness["states"].as_array()) else {
        return Ok(());
    };
    for (index, (look, state)) in looks.iter().zip(states).enumerate() {
        let complete = look["states"].as_array().filter(|listed| look["count"] == listed.len());
        if complete.is_some_and(|listed| !listed.contains(state)) {
            return Err(Error::new(format_args!(
                "the witness has {state} at step {}, which the answer leaves out",
                index + 1
            )));
        }
    }
    Ok(())
}
