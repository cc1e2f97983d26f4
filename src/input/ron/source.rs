//! A spec's text, and the placing of errors in it.

use std::borrow::Cow;
use std::io::Read;
use std::sync::{Arc, OnceLock};

use ron::error::{Error as RonError, SpannedError};
use ron::extensions::Extensions;
use serde::de::DeserializeOwned;

use super::outline::{self, MOST_NESTING, RonItem};
use super::slips;
use super::tokens::{RonKind, RonTokens};
use crate::base::budget::Budget;
use crate::base::error::{Error, Place, Result};
use crate::base::excerpt::Excerpt;
use crate::base::text::shortened;
use crate::input::decode::{Decoder, unless_undecoded};
use crate::input::position::Position;
use crate::input::tidy::plain_form;

const MOST_BYTES: usize = 256 << 20;

pub(crate) struct SpecText {
    pub name: Arc<str>,
    text: String,
    /// Where each case starts. Found at the first error, so that many errors stay cheap.
    cases: OnceLock<Vec<Position>>,
}

impl SpecText {
    pub fn read(name: &str, file: impl Read + Send) -> Result<Self> {
        let unreadable = |cause| Error::io("read", name, &cause);
        let (mut decoder, mut text) = (Decoder::new(file, Some), String::new());
        // No option limits a spec, but it must fit in what the process can have.
        let room = Budget::default();
        let fits =
            |bytes| room.reserve(bytes).map_err(|error| error.prefixed(format_args!("cannot load {name}")));
        while decoder.read(&mut text).map_err(unreadable)? {
            Self::check_size(name, text.len() as u64)?;
            fits(text.len())?;
        }
        text = outline::tidy(&text, |c| plain_form(c).unwrap_or(' '));
        let source = Self { name: name.into(), text, cases: OnceLock::new() };
        fits(outline::check(&source.text).map_err(|(offset, error)| source.refuse(offset, error))?)?;
        Ok(source)
    }

    pub fn check_size(name: &str, bytes: u64) -> Result<()> {
        if bytes <= MOST_BYTES as u64 {
            return Ok(());
        }
        let error = Error::new(format_args!("the spec is past the limit of {} MiB", MOST_BYTES >> 20));
        let error = error.help("put the cases in a native file and name it in `input`");
        Err(error.placed(|_| Place::new(name, 1, 1)))
    }

    /// The `problem` field, found without parsing the rest.
    pub fn problem(&self) -> Result<Cow<'_, str>> {
        #[derive(serde::Deserialize)]
        #[serde(rename = "Spec")]
        struct Named {
            problem: String,
        }
        if let Some(name) = self.field("problem").and_then(|item| item.string()) {
            return Ok(name);
        }
        let help = r#"a spec starts like this: (problem: "NAME", cases: […]); a native file goes with `engine solve SPEC --input FILE`"#;
        let keys = outline::items(&self.text, 0).filter_map(|item| item.key().zip(Some(item.start())));
        for (key, offset) in keys.filter(|(key, _)| key != "problem") {
            if crate::base::text::nearest(&key, &["problem"]).is_some() {
                return Err(self.at(offset, unknown("key", &key, &["problem"])));
            }
        }
        Err(match self.parse::<Named>() {
            Ok(Named { problem }) => {
                self.in_field("problem", Error::new(format_args!("unknown problem `{problem}`")))
            }
            Err(error)
                if slips::explain(&self.text, self.text.len()).is_some()
                    || self.text.contains(['\0', '␀']) =>
            {
                error
            }
            Err(error) => error.help(help),
        })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let options = ron::Options::default().with_default_extension(Extensions::IMPLICIT_SOME);
        options
            .with_recursion_limit(8 * MOST_NESTING)
            .from_str(&self.text)
            .map_err(|error| self.reword(error))
    }

    fn reword(&self, SpannedError { code, span }: SpannedError) -> Error {
        let [start, end] = [span.start, span.end].map(|at| self.offset(at.line, at.col));
        let at_end = end == self.text.len();
        if let RonError::InvalidValueForType { expected, found } = &code
            && found == "a unit value"
            && let Some(word) = (RonTokens { text: &self.text, at: 0 }).take_while(|it| it.at < end).last()
            && word.kind == RonKind::Word
        {
            let name = shortened(word.text);
            let error = Error::new(format_args!("expected {expected}, found the bare name `{name}`"));
            return self.refuse(word.at, error.help(format_args!("write \"{name}\"")));
        }
        let error = match &code {
            RonError::NoSuchStructField { expected, found, outer } => {
                let is_spec = outer.as_deref() == Some("Spec");
                let for_case = ["name", "ask", "best"]
                    .into_iter()
                    .filter(|name| !is_spec && strsim::osa_distance(name, found) == 1);
                unknown("key", found, &expected.iter().copied().chain(for_case).collect::<Vec<_>>())
            }
            RonError::NoSuchEnumVariant { expected, found, .. } => unknown("name", found, expected),
            RonError::MissingStructField { field, .. } => {
                Error::new(format_args!("the key `{field}` is missing"))
                    .help(format_args!("add `{field}: …` before this bracket"))
            }
            _ if at_end || code == RonError::Eof => {
                Error::new("the spec ends too early").help("close every bracket and string")
            }
            RonError::ExpectedNamedStructLike(_) | RonError::ExpectedDifferentStructName { .. } => {
                Error::new("expected an opening `(`")
                    .help("fields go in round brackets, with no name before them")
            }
            RonError::ExpectedString => {
                Error::new("expected a string").help("put it in straight double quotes")
            }
            RonError::ExpectedComma => Error::new("expected a comma")
                .help("separate items with commas, and close each bracket with its own kind"),
            RonError::ExpectedIdentifier => Error::new("expected a name")
                .help("write a key as `key: value`, and a name such as `Count` without quotes"),
            RonError::ExpectedMap => Error::new("expected a map").help(r#"write it like {"key": "value"}"#),
            RonError::ExpectedArray => Error::new("expected a list").help("write it like [a, b]"),
            RonError::ExpectedBoolean => Error::new("expected `true` or `false`"),
            RonError::IntegerOutOfBounds => Error::new("this number is outside the limit of its field")
                .help("look for a stray minus sign or too many digits"),
            RonError::TrailingCharacters => {
                Error::new("there is more after the spec's last bracket").help("a file holds one spec")
            }
            RonError::Message(message) => Error::new(message),
            other => {
                let message = other.to_string();
                let (first, rest) = message.split_at_checked(1).unwrap_or(("", &message));
                Error::new(format_args!("{}{rest}", first.to_lowercase()))
            }
        };
        // RON's span covers what it read last. That is the fault only if it could be read at all.
        let was_read = matches!(
            code,
            RonError::NoSuchStructField { .. }
                | RonError::NoSuchEnumVariant { .. }
                | RonError::InvalidValueForType { .. }
                | RonError::IntegerOutOfBounds
        );
        self.refuse(if was_read { start } else { end }, error)
    }

    fn offset(&self, line: usize, column: usize) -> usize {
        let start: usize = self.text.split_inclusive('\n').take(line.saturating_sub(1)).map(str::len).sum();
        let character = self.text[start..].char_indices().nth(column.saturating_sub(1));
        character.map_or(self.text.len(), |(at, _)| start + at)
    }

    /// Places a fault in the syntax, or the slip that caused it.
    fn refuse(&self, offset: usize, error: Error) -> Error {
        let (offset, error) = slips::explain(&self.text, offset).unwrap_or((offset, error));
        self.at(offset, error)
    }

    /// What is legal RON but probably a slip.
    pub fn warnings(&self) -> impl Iterator<Item = Error> {
        const MOST: usize = 10;
        slips::doubts(&self.text).take(MOST).map(|(offset, doubt)| self.at(offset, doubt))
    }

    /// A field's value as it is written.
    pub fn written(&self, name: &str) -> Option<&str> {
        let start = self.field(name)?.value_start();
        Some(&self.text[start..outline::value_end(&self.text, start)])
    }

    /// The comments before the spec itself, without any that tells of a seed.
    pub fn preamble(&self) -> String {
        let start = (RonTokens { text: &self.text, at: 0 }).next().map_or(0, |token| token.at);
        let lines = self.text[..start].lines().filter(|line| !line.starts_with("// Generated from seed"));
        lines.flat_map(|line| [line, "\n"]).collect()
    }

    fn field(&self, name: &str) -> Option<RonItem<'_>> {
        outline::items(&self.text, 0).find(|item| item.key().as_deref() == Some(name))
    }

    fn at(&self, offset: usize, error: Error) -> Error {
        self.after(Position::START, offset, error)
    }

    fn after(&self, known: Position, offset: usize, error: Error) -> Error {
        unless_undecoded(&self.text, error).placed(|_| {
            let Position { line, column, .. } =
                known.after(&self.text.as_bytes()[known.offset as usize..offset]);
            Place {
                excerpt: Excerpt::around(&self.text, offset),
                ..Place::new(self.name.clone(), line, column)
            }
        })
    }

    /// Places an error whose route starts at a field of the spec.
    pub fn in_field(&self, name: &str, error: Error) -> Error {
        let offset =
            self.field(name).map_or(0, |item| outline::locate(&self.text, item.value_start(), error.route()));
        self.at(offset, error)
    }

    /// Places an error whose route starts at one of the spec's `cases`.
    pub fn in_case(&self, index: usize, error: Error) -> Error {
        let cases = self.cases.get_or_init(|| {
            let items = self
                .field("cases")
                .into_iter()
                .flat_map(|list| outline::items(&self.text, list.value_start()));
            let positions = items.scan(Position::START, |position, item| {
                *position = position.after(&self.text.as_bytes()[position.offset as usize..item.start()]);
                Some(*position)
            });
            positions.collect()
        });
        let start = cases.get(index).copied().unwrap_or(Position::START);
        self.after(start, outline::locate(&self.text, start.offset as usize, error.route()), error)
    }
}

fn unknown(what: &str, found: &str, names: &[&str]) -> Error {
    Error::new(format_args!("unknown {what} `{}`", shortened(found))).suggest(found, names)
}
