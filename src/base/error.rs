//! The one error type: a cause, a place and, where there is one, the fix.

use std::fmt::{self, Display};
use std::sync::Arc;

use super::excerpt::Excerpt;
use super::text::nearest;

/// The result of anything that can meet bad input or a limit.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input, or a limit that stopped the work.
///
/// A plugin never handles line numbers. It says which field is at fault, innermost first, and the
/// engine finds that field in the spec:
///
/// ```
/// let error = engine::Error::new("a gap cannot be negative").within(3).within("seen");
/// assert_eq!(error.to_string(), "a gap cannot be negative");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<Detail>);

#[derive(Clone, Debug, PartialEq, Eq)]
struct Detail {
    kind: Kind,
    message: String,
    help: Option<String>,
    route: Route,
    place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Input,
    Time,
    Memory,
    Interrupted,
    /// The best solution is as near its bound as was asked.
    Gap,
    /// A search is to go on to its next priority, which catches this.
    Turn,
    /// Nobody reads the output any more.
    Closed,
}

/// The way from a case, or from the rules, to the value at fault.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Route {
    pub from_rules: bool,
    /// Field names, map keys and list indexes, outermost first.
    pub keys: Vec<String>,
    pub on_key: bool,
    pub character: Option<usize>,
}

/// A position in a file. Lines and columns count from 1, columns in characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub file: Arc<str>,
    pub line: u64,
    pub column: u64,
    pub excerpt: Option<Excerpt>,
}

impl Place {
    pub fn new(file: impl Into<Arc<str>>, line: u64, column: u64) -> Self {
        Self { file: file.into(), line, column, excerpt: None }
    }
}

impl Error {
    /// Bad input. The message gives the cause, in lower case and without a full stop.
    #[cold]
    pub fn new(message: impl Display) -> Self {
        Self::of_kind(Kind::Input, message)
    }

    #[cold]
    pub(crate) fn of_kind(kind: Kind, message: impl Display) -> Self {
        let message = message.to_string();
        Self(Box::new(Detail { kind, message, help: None, route: Route::default(), place: None }))
    }

    /// Adds the fix.
    #[must_use]
    pub fn help(mut self, fix: impl Display) -> Self {
        self.0.help = Some(fix.to_string());
        self
    }

    /// Suggests the name nearest to `found`, or lists the names if none is near.
    #[must_use]
    pub fn suggest<S: AsRef<str>>(self, found: &str, names: impl IntoIterator<Item = S>) -> Self {
        const MOST_LISTED: usize = 16;
        let names: Vec<S> = names.into_iter().collect();
        let names: Vec<&str> = names.iter().map(AsRef::as_ref).collect();
        match nearest(found, &names) {
            Some(name) => self.help(format_args!("did you mean `{name}`?")),
            None if names.is_empty() || names.len() > MOST_LISTED => self,
            None => self.help(format_args!("use one of `{}`", names.join("`, `"))),
        }
    }

    /// Says that the fault lies inside this field, map entry or list item (from 0).
    #[must_use]
    pub fn within(mut self, key: impl Display) -> Self {
        self.0.route.keys.insert(0, key.to_string());
        self
    }

    /// Says that the fields named by [`within`](Self::within) belong to the rules, not to the case.
    #[must_use]
    pub fn in_rules(mut self) -> Self {
        self.0.route.from_rules = true;
        self
    }

    /// Points at the innermost map entry's key instead of its value.
    #[must_use]
    pub fn on_key(mut self) -> Self {
        self.0.route.on_key = true;
        self
    }

    /// Points at a character (from 0) inside the string at fault.
    #[must_use]
    pub fn at_character(mut self, index: usize) -> Self {
        self.0.route.character = Some(index);
        self
    }

    /// Whether a time or memory limit, or an interrupt, stopped the work. The input may be fine.
    pub fn is_limit(&self) -> bool {
        self.0.kind != Kind::Input
    }

    /// The cause, without the place and the fix.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The fix, if there is one.
    pub fn fix(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    /// The file at fault, if the error has a place.
    pub fn file(&self) -> Option<&str> {
        self.place().map(|place| &*place.file)
    }

    /// The line and the column at fault, from 1, if the error has a place.
    pub fn line_and_column(&self) -> Option<(u64, u64)> {
        self.place().map(|place| (place.line, place.column))
    }

    /// Puts some context before the cause, such as `in the second clue`.
    #[must_use]
    pub fn prefixed(mut self, prefix: impl Display) -> Self {
        self.0.message = format!("{prefix}: {}", self.0.message);
        self
    }

    pub(crate) fn suffixed(mut self, suffix: impl Display) -> Self {
        self.0.message = format!("{}; {suffix}", self.0.message);
        self
    }

    pub(crate) fn place(&self) -> Option<&Place> {
        self.0.place.as_ref()
    }

    pub(crate) fn kind(&self) -> Kind {
        self.0.kind
    }

    pub(crate) fn route(&self) -> &Route {
        &self.0.route
    }

    /// Sets the place, unless a more exact one is already known.
    pub(crate) fn placed(mut self, place: impl FnOnce(&Route) -> Place) -> Self {
        if self.0.place.is_none() {
            self.0.place = Some(place(&self.0.route));
        }
        self
    }

    /// Moves its place down by so many lines.
    pub(crate) fn lowered(mut self, lines: u64) -> Self {
        self.0.place.iter_mut().for_each(|place| place.line += lines);
        self
    }

    pub(crate) fn unplaced(mut self) -> Self {
        (self.0.place, self.0.route) = Default::default();
        self
    }

    pub(crate) fn lines(&self) -> (String, Option<&str>) {
        let first = match &self.0.place {
            Some(Place { file, line, column, .. }) => format!("{file}:{line}:{column}: {}", self.0.message),
            None => self.0.message.clone(),
        };
        (first, self.0.help.as_deref())
    }

    /// A failed read or write of the named file.
    pub(crate) fn io(action: &str, file: impl Display, cause: &std::io::Error) -> Self {
        Self::new(format_args!("cannot {action} {file}: {cause}"))
    }
}

/// Turns a time or memory limit into `None`, for work that only adds to an answer already found.
pub(crate) fn unless_limited<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), Kind::Time | Kind::Memory) => Ok(None),
        result => result.map(Some),
    }
}

/// Turns a fault into `None`, for a relaxed case, in which a model may fault on a state that no real run has.
pub(crate) fn unless_faulty<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if !error.is_limit() => Ok(None),
        result => result.map(Some),
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.lines() {
            (first, Some(help)) => write!(f, "{first}\n  help: {help}"),
            (first, None) => f.write_str(&first),
        }
    }
}

impl std::error::Error for Error {}
