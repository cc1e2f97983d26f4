//! How a file writes its numbers: which of `.` and `,` is the decimal mark, and which marks thousands.

use std::borrow::Cow;

use crate::base::text::shortened;
use crate::base::{Error, Result};

const ONE_MARK: &str = "export the numbers with one decimal mark, and no mark for thousands";

/// What a file's numbers have shown of one mark.
#[derive(Default)]
struct MarkUse {
    is_decimal: bool,
    /// The first number in which it may as well mark thousands.
    doubtful: Option<String>,
}

#[derive(Default)]
pub(super) struct Notation {
    /// What parts the fields, if that leaves the comma free.
    pub delimiter: Option<u8>,
    point: MarkUse,
    comma: MarkUse,
}

impl Notation {
    /// The number with a point as its decimal mark, and no mark for thousands.
    #[inline]
    pub fn plain<'t>(&mut self, text: &'t str) -> Result<Cow<'t, str>> {
        let is_settled = self.delimiter.is_none() || self.point.is_decimal && !self.comma.is_decimal;
        if is_settled && !text.bytes().any(|byte| matches!(byte, b',' | b' ')) {
            Ok(text.into())
        } else {
            self.rewritten(text)
        }
    }

    fn rewritten<'t>(&mut self, text: &'t str) -> Result<Cow<'t, str>> {
        let Some(last) = text.rfind([',', '.', ' ']) else { return Ok(text.into()) };
        let (whole, mark, rest) = (&text[..last], char::from(text.as_bytes()[last]), &text[last + 1..]);
        let groups = Vec::from_iter(whole.trim_start_matches(['-', '+']).split([',', '.', ' ']));
        let is_grouped = (1..=3).contains(&groups[0].len())
            && !groups[0].starts_with('0')
            && groups[1..].iter().all(|group| group.len() == 3);
        let may_be_thousands =
            is_grouped && rest.len() == 3 && rest.bytes().all(|byte| byte.is_ascii_digit());
        if mark == ' ' || whole.contains(mark) {
            return Ok(if may_be_thousands { text.replace(mark, "").into() } else { text.into() });
        } else if groups.len() > 1 && !is_grouped {
            return Ok(text.into());
        }
        let used = if mark == ',' { &mut self.comma } else { &mut self.point };
        if groups.len() == 1 && may_be_thousands {
            used.doubtful.get_or_insert_with(|| text.into());
        } else {
            used.is_decimal = true;
        }
        let Self { point, comma, delimiter } = self;
        let has_commas = comma.is_decimal || comma.doubtful.is_some();
        let expects_commas = comma.is_decimal || *delimiter == Some(b';') && !point.is_decimal;
        match comma
            .doubtful
            .as_ref()
            .filter(|_| !expects_commas)
            .or(point.doubtful.as_ref().filter(|_| has_commas))
        {
            Some(number) => {
                Err(Error::new(format_args!("`{}` may be a decimal or be in thousands", shortened(number)))
                    .help(ONE_MARK))
            }
            None => Ok(format!("{}.{rest}", whole.replace([',', '.', ' '], "")).into()),
        }
    }

    /// Beside semicolons a point often marks thousands, and no number has shown that it does not.
    pub fn doubt(&self) -> Option<Error> {
        let number = self
            .point
            .doubtful
            .as_ref()
            .filter(|_| self.delimiter == Some(b';') && !self.point.is_decimal)?;
        Some(
            Error::new(format_args!("`{}` is read as a decimal, but may be in thousands", shortened(number)))
                .help(ONE_MARK),
        )
    }
}
