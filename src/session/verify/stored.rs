//! Checks stored answers. It hands witnesses to the plugin's checker and never asks the solver anything.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::consistency::{check_consistent, check_listed, check_probabilities, check_unsolved};
use crate::answer::solver::Solver;
use crate::base::error::Place;
use crate::base::guard::{guarded, on_deep_stack};
use crate::base::{Budget, Error, Result};
use crate::input::Decoder;
use crate::plugin::{AnyCase, Claim};
use crate::session::load::spec::Spec;
use crate::session::run::options::Options;

/// What [`Spec::verify`] finds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Verification {
    /// How many witnesses hold.
    pub valid: usize,
    /// How many answers show nothing that can be checked.
    pub skipped: usize,
    /// For each answer that is wrong, the rule that it breaks.
    pub broken: Vec<Error>,
    /// Bad cases, answers to cases that do not exist, and limits that were reached.
    pub errors: Vec<Error>,
}

/// One line of `solve --format json`.
#[derive(Deserialize)]
struct StoredLine {
    spec: Option<String>,
    problem: Option<String>,
    case: u64,
    status: String,
    #[serde(default)]
    answer: Value,
    witness: Option<Value>,
    best: Option<Value>,
    bound: Option<Value>,
    #[serde(skip)]
    number: u64,
}

impl Spec {
    /// Checks the output of `engine solve --format json --witness`. Errors in it are placed in the file `name`.
    ///
    /// # Errors
    /// If the answers cannot be read, or none is to this spec.
    pub fn verify(&self, name: &str, answers: impl Read + Send, options: &Options) -> Result<Verification> {
        let at = |line: &StoredLine, error: Error| error.placed(|_| Place::new(name, line.number, 1));
        let mut by_case = BTreeMap::<u64, Vec<StoredLine>>::new();
        for line in lines_of(self, read_lines(answers, name)?) {
            if let Some(problem) = line.problem.as_ref().filter(|&problem| problem != self.problem()) {
                return Err(at(
                    &line,
                    Error::new(format_args!("this answers `{problem}`, not `{}`", self.problem())),
                ));
            }
            by_case.entry(line.case).or_default().push(line);
        }
        if by_case.is_empty() {
            return Err(Error::new(format_args!("{name} has no answer to {}", self.name())));
        }

        let mut found = Verification::default();
        let mut check_case = |case: &dyn AnyCase| {
            self.note_constants(case);
            for line in by_case.remove(&case.label().number).unwrap_or_default() {
                match guarded(|| judge(case, &line, &options.budget())) {
                    Ok(Judgement::Holds { witnesses: 0 }) => found.skipped += 1,
                    Ok(Judgement::Holds { witnesses }) => found.valid += witnesses,
                    Ok(Judgement::Broken(rule)) => {
                        found.broken.push(at(&line, rule.prefixed(format_args!("case {}", line.case))))
                    }
                    Err(error) => found.errors.push(self.place(case.label(), error)),
                }
            }
            Ok(())
        };
        if let Err(unreadable) = on_deep_stack(|| self.cases(options)?.for_each(&mut check_case)) {
            found.errors.push(unreadable);
        } else if let Some(line) =
            by_case.values().flatten().next().filter(|_| options.case.is_none() && options.shard.is_none())
        {
            let error = Error::new(format_args!("{} has no case {}", self.name(), line.case));
            found.errors.push(at(line, error.help("give verify the same --input as solve")));
        }
        Ok(found)
    }
}

enum Judgement {
    Holds { witnesses: usize },
    Broken(Error),
}

fn judge(case: &dyn AnyCase, line: &StoredLine, budget: &Budget) -> Result<Judgement> {
    let checked = if line.status == "solved" {
        check(case, &*case.model(budget)?.0, (&line.answer, line.witness.as_ref()), budget)
    } else if let Err(broken) = check_unsolved(&line.status, &line.answer, line.witness.as_ref()) {
        Err(broken)
    } else if line.status != "unknown" && (line.best.is_some() || line.bound.is_some()) {
        Err(Error::new(format_args!(
            "the status is `{}`, but only `unknown` has `best` and `bound`",
            line.status
        )))
    } else if let Some(best) = line.best.as_ref().filter(|best| !is_bare_cost(best)) {
        let mut answer = best.clone();
        let witness = answer.as_object_mut().and_then(|fields| fields.shift_remove("witness"));
        check(case, &*case.model(budget)?.0, (&answer, witness.as_ref()), budget)
    } else {
        Ok(0)
    };
    match checked {
        Ok(witnesses) => Ok(Judgement::Holds { witnesses }),
        Err(error) if error.is_limit() => Err(error),
        Err(rule) => Ok(Judgement::Broken(rule)),
    }
}

fn is_bare_cost(best: &Value) -> bool {
    best.as_object().is_none_or(|fields| fields.keys().all(|field| field == "cost" || field == "changes"))
}

/// Checks an object with a `cost` and a `witness`.
fn check_costed(case: &dyn AnyCase, solver: &dyn Solver, costed: &Value, budget: &Budget) -> Result<()> {
    if costed.get("log_probability").is_some() {
        return check_history(case, solver, (costed, &costed["witness"]), budget);
    }
    let costs = &costs_of(&costed["cost"], solver)?;
    case.verify(&Claim { witness: &costed["witness"], costs, history: None, solver, budget })
}

fn costs_of(cost: &Value, solver: &dyn Solver) -> Result<Vec<i64>> {
    let form = solver.cost_form();
    let wanted = if form.is_list {
        "a number for each priority"
    } else if form.places == [0] {
        "a whole number"
    } else {
        "one that the case's decimals can make"
    };
    form.parse(cost).ok_or_else(|| Error::new(format_args!("the cost is not {wanted}")))
}

/// Checks a run against what a part of a `Likeliest` answer says of it.
fn check_history(
    case: &dyn AnyCase,
    solver: &dyn Solver,
    (history, witness): (&Value, &Value),
    budget: &Budget,
) -> Result<()> {
    if !history["log_probability"].is_number()
        || history["states"].as_array().map(Vec::len) != Some(solver.steps())
    {
        return Err(Error::new("a run needs a `log_probability`, and a state for each look"));
    } else if witness.get("moves").is_none() && witness["states"] != history["states"] {
        return Err(Error::new("the witness has other states than the answer"));
    }
    case.verify(&Claim { witness, costs: &[], history: Some(history), solver, budget })
}

/// Checks every solution that an answer gives, and returns their number.
fn check(
    case: &dyn AnyCase,
    solver: &dyn Solver,
    (answer, witness): (&Value, Option<&Value>),
    budget: &Budget,
) -> Result<usize> {
    let has = |field: &str| answer.get(field).is_some();
    if has("log_likelihood") {
        return check_probabilities(answer).map(|()| 0);
    }
    let drawn = ["samples", "listed"].into_iter().filter_map(|field| answer[field].as_array()).flatten();
    let is_own = answer.is_object() && !["looks", "count", "samples", "listed"].into_iter().any(has);
    let own = (is_own && solver.answer_is_witness() && !is_bare_cost(answer)).then_some(answer);
    let witnesses: Vec<&Value> = witness.into_iter().chain(drawn).chain(own).collect();
    let ranked = answer["ranked"].as_array().map_or(&[][..], |ranked| ranked);
    if witnesses.is_empty()
        && ranked.is_empty()
        && ["looks", "cost", "possible", "log_probability"].into_iter().any(has)
    {
        return Err(Error::new("the answer has no witness").help("solve with --witness"));
    }
    if answer["possible"] == false || answer["solutions"] == "none" {
        return Err(Error::new("the status is `solved`, but the answer says that there is no solution"));
    }
    check_consistent(answer, &solver.cost_form())?;
    let costs = &answer.get("cost").map(|cost| costs_of(cost, solver)).transpose()?.unwrap_or_default();
    witnesses.iter().try_for_each(|witness| match has("log_probability") {
        true => check_history(case, solver, (answer, witness), budget),
        false => case.verify(&Claim { witness, costs, history: None, solver, budget }),
    })?;
    witness.into_iter().try_for_each(|witness| check_listed(answer, witness))?;
    ranked.iter().try_for_each(|costed| check_costed(case, solver, costed, budget))?;
    // An answer that spells out its witness again counts once.
    Ok(witnesses.len() + ranked.len()
        - usize::from((own.is_some() || !ranked.is_empty()) && witness.is_some()))
}

/// The output of a run on several specs is sorted out by the specs' names.
fn lines_of(spec: &Spec, mut lines: Vec<StoredLine>) -> Vec<StoredLine> {
    if lines.windows(2).any(|pair| pair[0].spec != pair[1].spec) {
        let ours = Path::new(spec.name());
        let exact = lines.iter().any(|line| line.spec.as_deref().map(Path::new) == Some(ours));
        let same = |path: &Path| if exact { path == ours } else { path.file_name() == ours.file_name() };
        lines.retain(|line| line.spec.as_deref().map(Path::new).is_none_or(same));
    }
    lines
}

fn read_lines(file: impl Read + Send, name: &str) -> Result<Vec<StoredLine>> {
    let unreadable = |cause| Error::io("read", name, &cause);
    let (mut decoder, mut text) = (Decoder::new(file, Some), String::new());
    let budget = Budget::default();
    while decoder.read(&mut text).map_err(unreadable)? {
        // As a tree of values, JSON takes up to this many times its text.
        budget.reserve(text.len().saturating_mul(16))?;
    }
    let (mut stream, mut lines) =
        (serde_json::Deserializer::from_str(&text).into_iter::<StoredLine>(), Vec::new());
    let (mut number, mut passed) = (1, 0);
    while let Some(line) = stream.next() {
        let line = line.map_err(|cause| {
            let message = cause.to_string();
            let error = Error::new(message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause));
            let place = Place::new(name, cause.line() as u64, cause.column().max(1) as u64);
            error
                .help("the answers are the output of `engine solve --format json --witness`")
                .placed(|_| place)
        })?;
        number += text[passed..stream.byte_offset()].matches('\n').count() as u64;
        passed = stream.byte_offset();
        lines.push(StoredLine { number, ..line });
    }
    Ok(lines)
}
