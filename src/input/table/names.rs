//! Finding a column by its heading.

use unicode_normalization::UnicodeNormalization;

use crate::base::text::shortened;
use crate::base::{Error, Result};
use crate::input::tidy::plain_form;

/// A name without what differs between keyboards and programs: letter case, the kinds of space, dash and
/// apostrophe, `_` for a space, how accents are composed, and the `#` before a header that NumPy writes.
pub(crate) fn folded(name: &str) -> String {
    let plain = name.nfkc().filter_map(|c| match c {
        '_' => Some(' '),
        '—' => Some('-'),
        '‘' | '’' => Some('\''),
        c => plain_form(c),
    });
    let lower = String::from_iter(plain).to_lowercase();
    let words = Vec::from_iter(
        lower.strip_prefix('#').filter(|it| !it.is_empty()).unwrap_or(&lower).split_whitespace(),
    );
    words.join(" ")
}

/// The column that has this name as it is written, or else once both are [`folded`]. The empty name stands
/// for the first column, if no heading is empty.
pub(crate) fn column_named(name: &str, headings: &[&str]) -> Result<Option<usize>> {
    let matching = |is_same: &dyn Fn(&str) -> bool| {
        Vec::from_iter((0..headings.len()).filter(|&at| is_same(headings[at])))
    };
    let mut found = matching(&|heading| heading == name);
    if found.len() != 1 && name.is_empty() {
        return Ok(Some(0));
    } else if found.is_empty() {
        let name = folded(name);
        found = matching(&|heading| folded(heading) == name);
    }
    if found.len() > 1 {
        let error = Error::new(format_args!("several columns are named `{}`", shortened(name)));
        return Err(error.help("rename all but one"));
    }
    Ok(found.pop())
}

pub(crate) fn no_column(name: &str, headings: &[&str]) -> Error {
    let headings = Vec::from_iter(headings.iter().copied().take(16).map(shortened)).join("`, `");
    Error::new(format_args!("no column supplies `{}`", shortened(name)))
        .help(format_args!("there are `{headings}`; rename one, or give its name as `column` in the rules"))
}
