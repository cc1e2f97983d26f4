//! Runs the engine on a thread of its own. The caller's thread waits without the GIL, and wakes to run
//! signal handlers and callbacks, so neither ever runs inside the engine.

use std::any::Any;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;
use std::{mem, thread};

use engine::session::{Cancel, Priority, Progress, Watcher, spawn_deep};
use engine::{Options, Result};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

use crate::faults::exception;
use crate::settings::Settings;

const WAKE_EVERY: Duration = Duration::from_millis(20);

/// The progress that the callback has yet to hear.
#[derive(Clone, Default)]
struct News(Arc<Mutex<Vec<Progress>>>);

impl News {
    /// Keeps every incumbent, but only the latest bound beside each, as a bound can move millions of times.
    fn add(&self, mut progress: Progress) {
        // The engine's way to say that nothing is proved yet.
        progress.bound.take_if(|bound| [i64::MIN, i64::MAX].contains(bound));
        let mut news = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let about = |it: &Progress| (it.case, it.priority, it.incumbent);
        if let Some(last) = news.pop_if(|last| about(last) == about(&progress) && progress.solution.is_none())
        {
            progress.solution = last.solution;
        }
        news.push(progress);
    }

    fn take(&self) -> Vec<Progress> {
        mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

fn attend(py: Python, settings: &Settings, news: &News, cancel: &Cancel) -> PyResult<()> {
    py.check_signals()?;
    if let Some(callback) = &settings.callback {
        for progress in news.take() {
            let priority = match progress.priority {
                Priority::Changes => Some(0),
                Priority::Numbered(number) => Some(number),
                _ => None,
            };
            let (costs, solution) = (
                (progress.incumbent, progress.bound, progress.places),
                progress.solution.as_ref().map(ToString::to_string),
            );
            callback.call1(py, (progress.case, costs, progress.to_string(), priority, solution))?;
        }
    }
    if let Some(is_stopped) = &settings.is_stopped
        && is_stopped.call0(py)?.is_truthy(py)?
    {
        cancel.cancel();
    }
    Ok(())
}

/// The work's result. An exception from a signal handler or a callback cancels the work, and is raised once
/// that has ended.
pub fn wait_for<T: Send>(
    py: Python,
    settings: &Settings,
    work: impl FnOnce(&Options) -> Result<T> + Send,
) -> PyResult<T> {
    let (mut options, cancel, news) =
        (settings.options().map_err(exception)?, Cancel::default(), News::default());
    options.cancel = Some(cancel.clone());
    if settings.callback.is_some() {
        let news = news.clone();
        options.watcher = Some(Watcher::new(move |progress| news.add(progress)).with_solutions());
    }
    attend(py, settings, &news, &cancel)?;
    let joined = thread::scope(|scope| {
        let (alive, mut ended) = mpsc::channel::<()>();
        let worker = spawn_deep(scope, move || {
            let _until_return_or_panic = alive;
            work(&options)
        })?;
        let mut attended = Ok(());
        while attended.is_ok() && is_still_running(py, &mut ended) {
            attended = attend(py, settings, &news, &cancel);
        }
        if attended.is_err() {
            cancel.cancel();
        }
        let joined = py.detach(|| worker.join());
        attended.map(|()| joined)
    })?;
    attend(py, settings, &news, &cancel)?;
    joined.map_err(|payload| panicked(&*payload))?.map_err(exception)
}

fn is_still_running(py: Python, ended: &mut Receiver<()>) -> bool {
    py.detach(move || ended.recv_timeout(WAKE_EVERY)) == Err(RecvTimeoutError::Timeout)
}

/// PyO3's own `PanicException` would slip past `except Exception`.
fn panicked(payload: &dyn Any) -> PyErr {
    let message = payload.downcast_ref::<String>().map(String::as_str);
    let message = message.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
    PyRuntimeError::new_err(format!("the engine panicked, which is its own fault: {message}"))
}

/// For the tests, since no input is known to cause a panic.
#[cfg(debug_assertions)]
#[pyfunction]
pub fn panic(py: Python, message: &str) -> PyResult<()> {
    wait_for(py, &Settings::default(), |_| panic!("{message}"))
}
