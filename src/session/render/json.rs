//! A case's line of JSON.

use std::cell::{Cell, RefCell};

use serde::ser::{Error as _, SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

use super::chance_json::ChanceAnswer;
use super::rendering::Rendering;
use super::reply::Status;
use crate::answer::Cost;
use crate::answer::outcome::{Assignment, Finding, Outcome, Scored};
use crate::base::big::decimal;
use crate::base::{Error, Result};
use crate::plugin::{Label, Style, Verdict};
use crate::session::load::spec::Spec;
use crate::session::run::failure::Failure;

#[derive(Serialize)]
pub(crate) struct JsonLine<'a> {
    spec: &'a str,
    problem: &'a str,
    case: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    status: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    answer: Option<AnswerObject<'a>>,
    #[serde(skip_serializing_if = "Option::is_none", rename = "answer")]
    chances: Option<ChanceAnswer<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    best: Option<AnswerObject<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bound: Option<Value>,
}

/// Some fields, and then perhaps a list. That goes out item by item, as a tree of it could be huge.
struct AnswerObject<'a> {
    fields: Value,
    list: Option<(&'static str, LazyList<'a>)>,
}

struct LazyList<'a> {
    items: RefCell<Box<dyn Iterator<Item = Result<Value>> + 'a>>,
    /// The limit that cut it short.
    stop: Cell<Option<Error>>,
}

impl<'a> AnswerObject<'a> {
    fn of(fields: Value) -> Self {
        Self { fields, list: None }
    }

    fn listing(fields: Value, name: &'static str, items: impl Iterator<Item = Result<Value>> + 'a) -> Self {
        Self {
            fields,
            list: Some((name, LazyList { items: RefCell::new(Box::new(items)), stop: Cell::new(None) })),
        }
    }
}

impl Serialize for AnswerObject<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Some((name, list)) = &self.list else { return self.fields.serialize(serializer) };
        let mut object = serializer.serialize_map(None)?;
        self.fields
            .as_object()
            .into_iter()
            .flatten()
            .try_for_each(|(key, value)| object.serialize_entry(key, value))?;
        object.serialize_entry(name, list)?;
        object.end()
    }
}

impl Serialize for LazyList<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(None)?;
        for item in &mut *self.items.borrow_mut() {
            let item = item.map_err(|limit| self.stop.set(Some(limit)));
            list.serialize_element(&item.map_err(|()| S::Error::custom("a limit was reached"))?)?;
        }
        list.end()
    }
}

impl<'a> JsonLine<'a> {
    fn head(spec: &'a Spec, label: &'a Label, status: Status) -> Self {
        let (answer, chances, witness, message, best, bound) = Default::default();
        let (case, name, status) = (label.number, label.name(), status.name());
        Self {
            spec: spec.name(),
            problem: spec.problem(),
            case,
            name,
            status,
            answer,
            chances,
            witness,
            message,
            best,
            bound,
        }
    }

    pub fn failed(spec: &'a Spec, label: &'a Label, failure: &Failure) -> Self {
        let message = Some(failure.error.lines().0);
        Self {
            message,
            bound: failure.bound.as_ref().map(Cost::json),
            ..Self::head(spec, label, failure.status())
        }
    }

    pub fn answered(spec: &'a Spec, rendering: Rendering<'a>) -> Result<Self> {
        let Rendering { case, solver: names, budget, .. } = rendering;
        let witness = move |it: &'a Assignment| {
            budget.tick(50 * (1 + it.values.len() + it.run.as_ref().map_or(0, |run| run.states.len())))?;
            Ok(case.witness(rendering.solution(it)))
        };
        let mut chances = None;
        let mut answer = match rendering.outcome {
            Outcome::Probabilities(posterior) => {
                chances = posterior.as_ref().map(|it| ChanceAnswer::Probabilities(it, names, true));
                budget.reserve(posterior.as_ref().map_or(0, |it| 40 * (it.marginals.size() + it.looks())))?;
                None
            }
            Outcome::Likeliest { histories, ranked } => {
                let runs = histories.iter().filter_map(|it| Some((it, it.run.as_ref().filter(|_| *ranked)?)));
                let ranked =
                    runs.map(|(history, run)| Ok((history, witness(run)?))).collect::<Result<_>>()?;
                chances = histories.first().map(|first| ChanceAnswer::Likeliest(first, ranked));
                None
            }
            Outcome::Fit(fitted) => fitted.as_ref().map(|it| AnswerObject::of(it.json())),
            Outcome::Own(finding) => {
                Some(AnswerObject::of(case.verdict_json(Verdict { finding, names, style: Style::default() })))
            }
            Outcome::Count { count, .. } => {
                Some(AnswerObject::of(json!({ "count": decimal(count, budget)? })))
            }
            Outcome::Best { optimum: Some(optimum), ranked } if !ranked.is_empty() => {
                let ranked = ranked.iter().map(move |it| {
                    let mut rank = cost_json(&rendering.cost(it));
                    rank["witness"] = it.witness.as_ref().map(witness).transpose()?.into();
                    Ok(rank)
                });
                Some(AnswerObject::listing(optimum_json(rendering, optimum), "ranked", ranked))
            }
            Outcome::Best { optimum, .. } => {
                optimum.as_ref().map(|it| AnswerObject::of(optimum_json(rendering, it)))
            }
            Outcome::Samples(solutions) => {
                Some(AnswerObject::listing(json!({}), "samples", solutions.iter().map(witness)))
            }
            Outcome::List { solutions, complete } => Some(AnswerObject::listing(
                json!({ "complete": complete }),
                "listed",
                solutions.iter().map(witness),
            )),
            Outcome::Candidates { looks, .. } => {
                let looks = (0..).zip(looks).map(move |(step, set)| {
                    let candidates = rendering.candidates(step, set)?;
                    let mut look = json!({ "count": candidates.count, "states": candidates.states });
                    if names.has_variables() {
                        look["name"] = candidates.name.into();
                    }
                    if let Some(shares) = candidates.shares {
                        look["shares"] = json!(shares);
                    }
                    Ok(look)
                });
                Some(AnswerObject::listing(json!({}), "looks", looks))
            }
            Outcome::Stopped(unfinished) => return Err(unfinished.limit.clone()),
        };
        let witness = rendering.outcome.witness().filter(|_| rendering.witness).map(witness).transpose()?;
        let witness = witness.filter(|witness| !witness.is_null());
        if let Some((stop, mut best)) = rendering.stop.and_then(|stop| Some((stop, answer.take()?))) {
            witness.into_iter().for_each(|witness| best.fields["witness"] = witness);
            // How many solutions there are is just what is not known.
            best.fields.as_object_mut().and_then(|fields| fields.shift_remove("solutions"));
            return Ok(Self { best: Some(best), ..Self::failed(spec, case.label(), stop) });
        }
        Ok(Self { answer, chances, witness, ..Self::head(spec, case.label(), rendering.status()) })
    }

    /// Leaves a posterior's `looks` empty.
    pub fn without_looks(mut self) -> Self {
        if let Some(ChanceAnswer::Probabilities(.., has_looks)) = &mut self.chances {
            *has_looks = false;
        }
        self
    }

    /// Hands the line to a function of `serde_json`, once.
    pub fn write<T>(self, write: impl FnOnce(&Self) -> serde_json::Result<T>) -> Result<T> {
        write(&self).map_err(|cause| {
            let stop = self.answer.or(self.best).and_then(|answer| answer.list?.1.stop.take());
            stop.unwrap_or_else(|| Error::new(cause))
        })
    }
}

fn cost_json(cost: &Cost) -> Value {
    [("cost", cost.json())].into_iter().chain(cost.changes.map(|it| ("changes", it.into()))).collect()
}

/// The cost and, where a solution is the values of variables, the fields that give them.
fn optimum_json(rendering @ Rendering { case, solver: names, .. }: Rendering, optimum: &Scored) -> Value {
    let mut answer = cost_json(&rendering.cost(optimum));
    let finding = &Finding::Some(optimum.witness.clone());
    if names.has_variables()
        && let Value::Object(fields) = case.verdict_json(Verdict { finding, names, style: Style::default() })
    {
        fields
            .into_iter()
            .filter(|(field, _)| field != "solutions")
            .for_each(|(field, value)| answer[field] = value);
    }
    answer
}
