//! A plugin's words for a jump.

use std::sync::Arc;

/// How to tell of one jump in the problem's words.
#[derive(Clone, Debug)]
pub struct Wording {
    pub(super) subject: String,
    pub(super) item: &'static str,
    pub(super) unit: &'static str,
    pub(super) start: Option<String>,
    pub(super) landing: String,
    pub(super) tells_skips: bool,
    pub(super) first: i64,
    pub(super) names: Arc<[String]>,
}

impl Wording {
    /// `subject` names the jump, such as `Earth's year`. `item` and `unit` are the nouns for an item
    /// and for an offset, such as `year` and `day`. `landing` says what the jump has found.
    pub fn new(subject: String, (item, unit): (&'static str, &'static str), landing: String) -> Self {
        Self { subject, item, unit, start: None, landing, tells_skips: true, first: 1, names: Arc::default() }
    }

    /// Says where the jump sets out, such as `from the start of year 1`.
    #[must_use]
    pub fn starting(self, start: String) -> Self {
        Self { start: Some(start), ..self }
    }

    /// Leaves out what the jump skips, for a `landing` that tells the whole way.
    #[must_use]
    pub fn without_skips(self) -> Self {
        Self { tells_skips: false, ..self }
    }

    /// Gives item 0 this number in place of 1.
    #[must_use]
    pub fn numbered_from(self, first: i64) -> Self {
        Self { first, ..self }
    }

    /// Calls the items by these names, over and over, in place of numbers.
    #[must_use]
    pub fn named(self, names: &[String]) -> Self {
        Self { names: names.into(), ..self }
    }
}
