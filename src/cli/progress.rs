//! The lines that `-v` logs as an optimisation gets on.

use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use crate::base::{Progress, Watcher};

const TARGET: &str = "engine::progress";

/// Logs each better plan or bound, if the log is wanted.
pub fn logged() -> Option<Watcher> {
    let (started, last) = (Instant::now(), Mutex::new(String::new()));
    let log = move |progress: Progress| {
        let (standing, mut last) = (progress.standing(), last.lock().unwrap_or_else(PoisonError::into_inner));
        let line = format!("case {}: {standing}", progress.case.max(1));
        if !standing.is_empty() && *last != line {
            // A quick run logs the same each time.
            match started.elapsed().as_secs_f64() {
                ..1.0 => log::debug!(target: TARGET, "{line}"),
                seconds => log::debug!(target: TARGET, "{line}, after {seconds:.1} s"),
            }
            *last = line;
        }
    };
    log::log_enabled!(target: TARGET, log::Level::Debug).then(|| Watcher::new(log).eager())
}
