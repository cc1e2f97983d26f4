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
/// The work waits once it is so many messages ahead of the caller.
const MOST_AHEAD: usize = 256;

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
    listen_to(py, settings, |options, _| work(options), |()| Ok(()))
}

/// The same for work that tells of things on its way. The caller's thread hears each of them, in order.
pub fn listen_to<T: Send, M: Send>(
    py: Python,
    settings: &Settings,
    work: impl FnOnce(&Options, &dyn Fn(M)) -> Result<T> + Send,
    mut hear: impl FnMut(M) -> PyResult<()>,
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
        let (sender, mut messages) = mpsc::sync_channel(MOST_AHEAD);
        // Nobody hears a message after an exception, and the work is then cancelled.
        let worker = spawn_deep(scope, move || work(&options, &|message| drop(sender.send(message))))?;
        let mut attended = Ok(());
        while attended.is_ok() {
            attended = match next(py, &mut messages) {
                Err(RecvTimeoutError::Disconnected) => break,
                message => {
                    message.map_or(Ok(()), &mut hear).and_then(|()| attend(py, settings, &news, &cancel))
                }
            };
        }
        if attended.is_err() {
            cancel.cancel();
        }
        drop(messages);
        let joined = py.detach(|| worker.join());
        attended.map(|()| joined)
    })?;
    attend(py, settings, &news, &cancel)?;
    joined.map_err(|payload| panicked(&*payload))?.map_err(exception)
}

/// The sender is gone once the work has returned or panicked.
fn next<M: Send>(py: Python, messages: &mut Receiver<M>) -> Result<M, RecvTimeoutError> {
    messages.try_recv().or_else(|_| py.detach(move || messages.recv_timeout(WAKE_EVERY)))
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
