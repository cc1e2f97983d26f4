//! One value of a table.

use std::borrow::Cow;

use crate::input::tidy::plain_form;

/// A cell of a CSV file is always text. JSON and frames know more of theirs.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Cell<'t> {
    Text(&'t str),
    /// A number as a program writes it: a point is its decimal mark.
    Number(&'t str),
    Int(i64),
    /// NaN is a missing value.
    Real(f64),
    /// A date or a time in ISO's form.
    Time(&'t str),
    /// A duration, as a number of seconds.
    Seconds(&'t str),
}

impl<'t> Cell<'t> {
    #[inline]
    pub fn text(self) -> Cow<'t, str> {
        match self {
            Self::Text(text) | Self::Number(text) | Self::Time(text) | Self::Seconds(text) => text.into(),
            Self::Int(number) => number.to_string().into(),
            Self::Real(number) if number.is_nan() => "".into(),
            Self::Real(number) => number.to_string().into(),
        }
    }

    /// The cell as a bool, or `None` if it is neither true nor false.
    pub fn truth(self) -> Option<bool> {
        let text = self.text();
        let among = |words: [&str; 4]| words.iter().any(|word| word.eq_ignore_ascii_case(&text));
        if among(["true", "yes", "1", "1.0"]) {
            Some(true)
        } else {
            among(["false", "no", "0", "0.0"]).then_some(false)
        }
    }
}

/// Whether the text says that there is no value.
pub(crate) fn is_nothing(text: &str) -> bool {
    const NOTHING: [&str; 12] = ["", "NA", "N/A", "#N/A", "<NA>", "NaN", "null", "None", "-", "–", "—", "−"];
    NOTHING.iter().any(|word| word.eq_ignore_ascii_case(text))
}

/// A cell's text without the spaces around it, whether or not they can be seen, or the zeros that pad it.
#[inline]
pub(crate) fn trimmed(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] | [] => text,
        _ => text.trim_matches(|c| c == '\0' || plain_form(c).is_none_or(|plain| plain == ' ')),
    }
}

/// Whether the text begins as a number, a date or a time does.
pub(super) fn is_figure(text: &str) -> bool {
    text.trim_start_matches(['-', '+', '−', '.', ',']).starts_with(|c: char| c.is_ascii_digit())
}
