//! The names of months and weekdays, as people write them.

use engine::{Error, Result};

pub const POLISH_MONTHS: [&str; 12] =
    ["sty", "lut", "mar", "kwi", "maj", "cze", "lip", "sie", "wrz", "paz", "lis", "gru"];
pub const POLISH_WEEK: [&str; 7] = ["pon", "wto", "sro", "czw", "pia", "sob", "nie"];
pub const ENGLISH_WEEK: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// The number, from 1, of a month as the contest writes it.
#[inline]
pub fn polish_month(word: &str) -> Result<i64> {
    // Comparing with all twelve at once beats a search, whose end the processor cannot predict.
    let lower = |name: &[u8]| u32::from_le_bytes([name[0], name[1], name[2], 0]) | 0x20_2020;
    if word.len() == 3 {
        let matches = (1..)
            .zip(POLISH_MONTHS)
            .map(|(number, name)| number * i32::from(lower(name.as_bytes()) == lower(word.as_bytes())));
        if let number @ 1.. = matches.sum::<i32>() {
            return Ok(number.into());
        }
    }
    accented_month(word)
}

#[cold]
fn accented_month(word: &str) -> Result<i64> {
    if ["paź", "paz\u{301}"].contains(&word.to_lowercase().as_str()) {
        return Ok(10);
    }
    Err(unknown("month", word).suggest(word, POLISH_MONTHS))
}

/// The place of a name in a list, whatever its letter case. Three letters or more will do if they
/// begin only one name, and the Polish and English weekdays stand for each other.
pub fn position(what: &str, names: &[String], word: &str) -> Result<i64> {
    let find = |word: &str| {
        let word = word.trim().to_lowercase();
        let lower = || names.iter().map(|name| name.to_lowercase()).zip(0..);
        let mut begun = lower().filter(|(name, _)| word.chars().count() >= 3 && name.starts_with(&word));
        let exact = lower().find(|(name, _)| *name == word);
        exact.or_else(|| begun.next().filter(|_| begun.next().is_none())).map(|(_, place)| place)
    };
    let translated = || {
        let pairs = POLISH_WEEK
            .into_iter()
            .zip(ENGLISH_WEEK)
            .flat_map(|(polish, english)| [(polish, english), (english, polish)]);
        let mut meant =
            pairs.filter(|(name, _)| name.eq_ignore_ascii_case(word) || name[..3].eq_ignore_ascii_case(word));
        meant.find_map(|(_, translation)| find(translation))
    };
    find(word).or_else(translated).ok_or_else(|| unknown(what, word).suggest(word, names))
}

pub fn unknown(what: &str, word: &str) -> Error {
    let cut = word.char_indices().nth(40).map_or(word.len(), |(end, _)| end);
    Error::new(format_args!("`{}{}` is no {what}", &word[..cut], if cut < word.len() { "…" } else { "" }))
}
