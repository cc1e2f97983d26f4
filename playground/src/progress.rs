//! Tells the page how a long case is getting on, with a picture of its best plan, and listens for Stop.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use engine::session::{Cancel, Progress, Start, Watcher};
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
}

pub fn watcher(spec: Arc<Spec>, options: &Options, cancel: Cancel) -> Watcher {
    let (soon, options) = (Instant::now() + TELL_EVERY, options.clone());
    let pace = Mutex::new(Pace { next_news: soon, next_picture: soon, plan: None });
    let watch = move |mut progress: Progress| {
        let (pace, now) = (&mut *pace.lock().unwrap_or_else(PoisonError::into_inner), Instant::now());
        if let Some(values) = progress.solution.take() {
            let plan = Plan { case: progress.case.max(1), values: values.to_string() };
            Message::Plan(&plan).post();
            pace.plan = Some(plan);
        }
        if now < pace.next_news {
            return;
        }
        pace.next_news = now + TELL_EVERY;
        Message::Progress { case: progress.case, text: progress.to_string() }.post();
        if is_stopped() {
            cancel.cancel();
        } else if let Some(plan) = pace.plan.take_if(|_| now >= pace.next_picture) {
            let picture = stopping_at(&plan, &options).and_then(|mut options| {
                options.witness = true;
                spec.picture(&options)
            });
            picture.into_iter().for_each(|svg| Message::Picture { case: plan.case, svg }.post());
            pace.next_picture = Instant::now() + SEARCH_SHARE * now.elapsed();
        }
    };
    Watcher::new(watch).with_solutions()
}

/// A search that starts from the plan has it as its first incumbent, and is stopped there.
pub fn stopping_at(plan: &Plan, options: &Options) -> Result<Options> {
    let (mut options, cancel) = (options.clone(), Cancel::default());
    options.case.get_or_insert(plan.case);
    options.start = Some(Start::parse("the plan", &plan.values)?.into());
    options.cancel = Some(cancel.clone());
    options.watcher =
        Some(Watcher::new(move |progress| progress.incumbent.iter().for_each(|_| cancel.cancel())).eager());
    Ok(options)
}
