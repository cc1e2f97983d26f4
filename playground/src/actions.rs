//! What each of the page's buttons does.

use std::sync::Arc;
use std::time::Duration;

use engine::session::{self, Cancel, Form, Pin, Printout, Reply};
use engine::{Ask, Error, Grade, Options, Result, Spec};
use serde::Deserialize;

use crate::files::Files;
use crate::host::{Message, Plan, is_stopped, report, warn};
use crate::progress::{stopped_at, watcher};

/// A spec with more cases has pictures of its first ones.
const MOST_PICTURES: usize = 24;
const MOST_TRACED: usize = 5000;
/// For what is done beside the user's question: a check while they type, and a picture.
const MOMENT: Duration = Duration::from_secs(2);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Action {
    /// Tells what files the spec can take.
    Survey,
    Check,
    Solve,
    Why,
    Explain,
    Generate,
    Draw,
    Trace,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Request {
    action: Action,
    name: String,
    text: String,
    ask: Option<Ask>,
    case: Option<u64>,
    /// For `Why`: a variable's name or a step's number, and a value.
    about: Option<(String, String)>,
    seed: Option<u64>,
    grade: Option<String>,
    /// For `Solve`: the plan to answer with, from a search that had to be ended.
    plan: Option<Plan>,
    /// With a `plan`: that of the answers so far.
    #[serde(default)]
    csv_header: String,
}

pub fn carry_out(request: &Request, files: &Files) -> Result<()> {
    let (spec, cancel) = (Arc::new(files.open(&request.name, &request.text)?), Cancel::default());
    Message::Tables { names: spec.table_names() }.post();
    let mut options = Options::default();
    (options.ask, options.case, options.seed) = (request.ask, request.case, request.seed);
    if matches!(request.action, Action::Check) {
        options.time_limit = Some(MOMENT);
    } else {
        options.watcher = Some(watcher(spec.clone(), &options, cancel.clone()));
        options.cancel = Some(cancel.clone());
    }
    let (spec, options) = (&*spec, &options);
    match request.action {
        Action::Survey => {
            let foreign = files.problems().find(|&problem| problem != spec.problem());
            foreign.into_iter().for_each(|problem| Message::Foreign { problem }.post());
            return Ok(());
        }
        Action::Check => {
            let review = spec.check(options);
            review.errors.iter().filter(|error| !error.is_limit()).for_each(report);
            review.warnings.iter().for_each(warn);
            return Ok(());
        }
        Action::Solve => return solve(spec, request, options, &cancel),
        Action::Draw => return draw(spec, options),
        Action::Generate => return generate(spec, request.grade.as_deref(), options),
        Action::Why => why(spec, request.about.as_ref(), options)?,
        Action::Explain => {
            let walkthrough = spec.explain(&session::Request::default(), options)?;
            walkthrough.warnings.iter().for_each(warn);
            walkthrough.limit.iter().for_each(report);
            Message::text(walkthrough.text).post();
        }
        Action::Trace => trace(spec, options)?,
    }
    if cancel.is_cancelled() || request.about.is_some() { Ok(()) } else { page(spec, options) }
}

fn solve(spec: &Spec, request: &Request, options: &Options, cancel: &Cancel) -> Result<()> {
    let (mut drawn, mut has_chart) = (0, false);
    let take = &mut |Printout { answers, pretty, json, csv, csv_header, .. }| {
        Message::Answers { text: pretty, json, csv, csv_header }.post();
        for answer in answers {
            answer.warnings.iter().for_each(warn);
            answer.error.iter().for_each(report);
            has_chart |= matches!(answer.reply, Some(Reply::Probabilities(_)));
            // At once, since Stop may have to end the worker in a later case.
            if let Some(handle) = answer.handle.filter(|_| drawn < MOST_PICTURES) {
                draw_solution(spec, answer.case, &handle, options);
                drawn += 1;
            }
        }
        is_stopped().then(|| cancel.cancel());
    };
    match &request.plan {
        Some(plan) => take(stopped_at(spec, plan, &request.csv_header, options)?),
        None => spec.print_each(options, take)?.iter().for_each(warn),
    }
    if has_chart && !cancel.is_cancelled() { page(spec, options) } else { Ok(()) }
}

fn draw_solution(spec: &Spec, case: u64, handle: &str, options: &Options) {
    let mut drawing = Options::default();
    (drawing.ask, drawing.case, drawing.time_limit) = (options.ask, Some(case), Some(MOMENT));
    // A solution without a picture has its text.
    spec.draw(handle, &drawing).into_iter().for_each(|svg| Message::Picture { case, svg }.post());
}

fn draw(spec: &Spec, options: &Options) -> Result<()> {
    let mut options = options.clone();
    let case = *options.case.get_or_insert(1);
    Message::Picture { case, svg: spec.picture(&options)? }.post();
    Ok(())
}

fn why(spec: &Spec, about: Option<&(String, String)>, options: &Options) -> Result<()> {
    let step = |name: &str| match name.parse::<usize>() {
        Ok(number) => number.checked_sub(1).ok_or_else(|| Error::new("steps count from 1")),
        Err(_) => spec.step_named(name, options),
    };
    let pin = about.map(|(name, state)| step(name).map(|step| Pin { step, state })).transpose()?;
    Message::text(spec.why(pin, options)?.text).post();
    Ok(())
}

fn generate(spec: &Spec, grade: Option<&str>, options: &Options) -> Result<()> {
    let grades = [("easy", Grade::Easy), ("medium", Grade::Medium), ("hard", Grade::Hard)];
    let grade = grades.into_iter().find(|it| Some(it.0) == grade).map(|it| it.1);
    let made = spec.document(Form::Puzzle(grade), options)?;
    made.warnings.iter().for_each(warn);
    Message::Spec { text: made.text }.post();
    Ok(())
}

fn trace(spec: &Spec, options: &Options) -> Result<()> {
    let (mut options, mut lines, mut more) = (options.clone(), Vec::<String>::new(), 0u64);
    options.case.get_or_insert(1);
    let answers = spec.trace(&options, |_, event| match event.sentence() {
        sentence if lines.last().is_some_and(|last| *last == sentence) => {}
        sentence if lines.len() < MOST_TRACED => lines.push(sentence.into()),
        _ => more += 1,
    })?;
    lines.extend((more > 0).then(|| format!("… and {more} more removals, which `engine solve -v` prints")));
    lines.extend(lines.is_empty().then(|| "no pass removed anything".into()));
    answers.iter().filter_map(|answer| answer.error.as_ref()).for_each(report);
    Message::text(lines.join("\n")).post();
    Ok(())
}

fn page(spec: &Spec, options: &Options) -> Result<()> {
    Message::Page { html: spec.document(Form::Page, options)?.text }.post();
    Ok(())
}
