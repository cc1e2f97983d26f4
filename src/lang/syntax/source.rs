//! Where an expression was written, so that errors can point into it.

use std::fmt::Display;
use std::sync::Arc;

use crate::base::Error;

/// The part of the input that an expression belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// A spec's `rules`.
    Rules,
    /// One of its cases.
    Case,
    /// A data file.
    Data,
    /// `--const` on the command line.
    Option,
}

/// One string of a spec.
#[derive(Debug)]
pub(crate) struct Source {
    pub text: String,
    pub origin: Origin,
    /// The fields, keys and indexes that lead to it, outermost first.
    pub route: Vec<String>,
    /// The string is the last key of the route, not the value under it.
    pub is_key: bool,
}

impl Source {
    /// Points an error at the whole string.
    pub fn place(&self, error: Error) -> Error {
        if self.origin == Origin::Option {
            let name = self.route.last().map_or("", String::as_str);
            return error.prefixed(format_args!("in `--const {}`", excerpt(name)));
        }
        if self.origin == Origin::Data {
            return error
                .prefixed(format_args!("in `{}`", excerpt(self.route.last().map_or("", String::as_str))));
        }
        let error = self.route.iter().rev().fold(error, Error::within);
        let error = if self.is_key { error.on_key() } else { error };
        if self.origin == Origin::Rules { error.in_rules() } else { error }
    }
}

/// The place in a spec where a part of an expression was written.
#[derive(Clone, Debug)]
pub struct Site {
    pub(crate) source: Arc<Source>,
    /// The character, from 0.
    pub(crate) at: usize,
}

impl Site {
    /// The whole string that it lies in.
    pub fn text(&self) -> &str {
        &self.source.text
    }

    /// The first character of that string.
    #[must_use]
    pub fn beginning(&self) -> Self {
        Self { at: 0, ..self.clone() }
    }

    /// Points an error here.
    pub fn place(&self, error: Error) -> Error {
        self.source.place(error.at_character(self.at))
    }

    /// An error that points here.
    pub fn error(&self, message: impl Display) -> Error {
        self.place(Error::new(message))
    }

    /// An error that points here, and gives a fix.
    pub fn error_with(&self, message: impl Display, help: impl Display) -> Error {
        self.place(Error::new(message).help(help))
    }

    /// The error of an expression that has no value, in the named state if it reads one.
    #[cold]
    pub fn fault(&self, cause: &str, state: Option<String>) -> Error {
        let state = state.map(|state| format!(", in the state {}", excerpt(&state))).unwrap_or_default();
        self.error(format_args!("{cause}{state}"))
    }
}

/// Text on one line, and short enough to quote in a message.
pub fn excerpt(text: &str) -> String {
    const MOST_CHARACTERS: usize = 200;
    let line = text.split_whitespace().take(MOST_CHARACTERS).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(MOST_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
