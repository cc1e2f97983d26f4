//! What a terminal adds: colour, a spinner, and errors that show their source line.

use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use anstream::{AutoStream, ColorChoice};
use indicatif::ProgressBar;

use crate::base::Watcher;
use crate::base::error::{Error, Place};
use crate::base::text::printable;

static SPINNER: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Writes an error as rustc would: the cause, the source line with a caret, and the fix.
pub fn complain(label: &str, error: &Error) -> io::Result<()> {
    let level = if matches!(label, "error" | "failed") { Level::ERROR } else { Level::WARNING };
    let (first, help) = error.lines();
    let mut group = Group::with_title(level.with_name(label).primary_title(printable(&first).into_owned()));
    // A limit is the fault of no line.
    if let Some(Place { file, line, column, excerpt }) = error.place().filter(|_| !error.is_limit())
        && let Some(excerpt) = excerpt.clone().or_else(|| crate::session::reread(file, *line, *column))
    {
        let caret = AnnotationKind::Primary.span(excerpt.span);
        group = group.element(Snippet::source(excerpt.text).line_start(*line as usize).annotation(caret));
    }
    let help = help.map(|help| Level::HELP.message(printable(help).into_owned()));
    writeln!(anstream::stderr(), "{}", Renderer::styled().render(&[group.elements(help)]))
}

pub fn has_color() -> bool {
    AutoStream::choice(&io::stdout()) != ColorChoice::Never
}

/// Shows progress, if somebody is watching and no log is in the way.
pub fn progress() -> Option<Watcher> {
    let show = |progress| {
        let mut spinner = SPINNER.lock().unwrap_or_else(PoisonError::into_inner);
        let spinner = spinner.get_or_insert_with(ProgressBar::new_spinner);
        spinner.set_message(format!("working: {progress}"));
        spinner.tick();
    };
    (io::stderr().is_terminal() && !log::log_enabled!(log::Level::Debug)).then(|| Watcher::new(show))
}

pub fn clear_progress() {
    if let Some(spinner) = SPINNER.lock().unwrap_or_else(PoisonError::into_inner).take() {
        spinner.finish_and_clear();
    }
}
