//! Tells the page how a long case is getting on, with a picture of its best plan, and listens for Stop.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use engine::session::{Cancel, Printout, Progress, Watcher};
use engine::{Options, Result, Spec};
use web_time::Instant;

use crate::host::{Message, Plan, is_stopped};

const TELL_EVERY: Duration = Duration::from_millis(100);
/// The search gets so many times as long as drawing has taken.
const SEARCH_SHARE: u32 = 8;

struct Pace {
    next_news: Instant,
    next_picture: Instant,
    /// One that is not yet drawn.
    plan: Option<Plan>,
    bound: Option<i64>,
}

pub fn watcher(spec: Arc<Spec>, options: &Options, cancel: Cancel) -> Watcher {
    let (soon, options) = (Instant::now() + TELL_EVERY, options.clone());
    let pace = Mutex::new(Pace { next_news: soon, next_picture: soon, plan: None, bound: None });
    let watch = move |mut progress: Progress| {
        let (pace, now) = (&mut *pace.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        let is_raised = std::mem::replace(&mut pace.bound, progress.bound) != progress.bound;
        let (case, bound) = (progress.case.max(1), progress.bound.map(|it| it.to_string()));
        if let Some(best) = progress.plan.take() {
            Message::Plan(pace.plan.insert(Plan { case, best, bound })).post();
        } else if let Some(bound) = bound.filter(|_| is_raised) {
            Message::Bound { case, bound }.post();
        }
        if now < pace.next_news {
            return;
        }
        pace.next_news = now + TELL_EVERY;
        Message::Progress { case: progress.case, text: progress.to_string() }.post();
        if is_stopped() {
            cancel.cancel();
        } else if let Some(plan) = pace.plan.take_if(|_| now >= pace.next_picture) {
            draft(&spec, &plan, &options).inspect(Message::post);
            pace.next_picture = Instant::now() + SEARCH_SHARE * now.elapsed();
        }
    };
    Watcher::new(watch).with_plans()
}

fn draft(spec: &Spec, plan: &Plan, options: &Options) -> Option<Message<'static>> {
    let (mut printout, mut options) = (stopped_at(spec, plan, "", options).ok()?, options.clone());
    options.case = Some(plan.case);
    let svg = printout.answers.pop()?.handle.and_then(|handle| spec.draw(&handle, &options).ok());
    Some(
        svg.map_or(Message::Draft { text: printout.pretty }, |svg| Message::Picture { case: plan.case, svg }),
    )
}

pub fn stopped_at(spec: &Spec, plan: &Plan, csv_header: &str, options: &Options) -> Result<Printout> {
    let mut options = options.clone();
    options.case.get_or_insert(plan.case);
    spec.print_stopped(&plan.best, plan.bound.as_ref().and_then(|it| it.parse().ok()), csv_header, &options)
}
