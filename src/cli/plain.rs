//! Stands in for `terminal` without that feature: no colour, no spinner, and an error as its text.

use std::io::{self, Write};

use crate::base::Watcher;
use crate::base::error::Error;
use crate::base::text::printable;

pub fn complain(label: &str, error: &Error) -> io::Result<()> {
    format!("{label}: {error}").lines().try_for_each(|line| writeln!(io::stderr(), "{}", printable(line)))
}

pub fn has_color() -> bool {
    false
}

pub fn progress() -> Option<Watcher> {
    None
}

pub fn clear_progress() {}
