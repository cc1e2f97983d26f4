//! Compares a spec's answers with its `expect`.

use crate::base::error::Error;
use crate::base::text::shortened;
use crate::session::Collector;

/// The plain text answers so far.
#[derive(Default)]
pub struct Transcript {
    text: String,
    /// Where in `text` the first and the last case without an answer would stand.
    holes: Option<(usize, usize)>,
}

impl Transcript {
    pub fn add(&mut self, collected: &Collector) {
        for at in collected.failures.iter().map(|(_, length)| self.text.len() + length) {
            self.holes = Some((self.holes.map_or(at, |(first, _)| first), at));
        }
        self.text.push_str(&collected.plain);
    }

    /// The first difference. A missing answer is not a wrong one and has no known length, so only
    /// the lines before the first hole and after the last are compared.
    pub fn difference(&self, expected: &str) -> Option<Error> {
        let (head, tail) = match self.holes {
            Some((first, last)) => (lines(&self.text[..first]), lines(&self.text[last..])),
            None => (lines(&self.text), Vec::new()),
        };
        let expected = lines(expected);
        let compared = if self.holes.is_some() { head.len() } else { head.len().max(expected.len()) };
        let tail_start = expected.len().saturating_sub(tail.len()).max(head.len());
        let mut pairs =
            (0..compared).map(|at| (at, head.get(at))).chain((tail_start..).zip(tail.iter().map(Some)));
        let (at, got) = pairs.find(|&(at, got)| got != expected.get(at))?;
        let [got, expected] = [got, expected.get(at)]
            .map(|line| line.map_or("nothing more".into(), |line| format!("`{}`", shortened(line))));
        Some(Error::new(format_args!("line {} of the answers is {got}, but `expect` has {expected}", at + 1)))
    }
}

/// A long `expect` reads best when it starts on a line of its own, and spaced answers start that way too.
fn lines(text: &str) -> Vec<&str> {
    text.trim_end().lines().map(str::trim_end).skip_while(|line| line.is_empty()).collect()
}
