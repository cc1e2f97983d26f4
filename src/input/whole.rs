//! A file that is one case, and may be so large that the case's limits must hold while it is read.

use web_time::Instant;

use super::{Input, decode};
use crate::base::{Budget, Error, Result};

impl Input<'_> {
    /// Parses all that is left of the file as one case. The time and memory of that count against its limits.
    /// An error of `parse` comes with its place in bytes.
    ///
    /// # Errors
    /// The outer one if the file is bad. The inner one is a limit, for [`Problem::model`](crate::Problem::model) to
    /// return, so that the case is `unknown`.
    pub fn parse_rest<T>(
        &mut self,
        parse: impl FnOnce(&str, &Budget) -> Result<T, (usize, Error)>,
    ) -> Result<Result<T>> {
        let (started, budget) =
            (Instant::now(), &Budget::new(self.limits, self.surroundings.cancel.clone(), None));
        self.token = self.cursor;
        let parsed = self.read_on(budget).and_then(|()| {
            parse(&self.buffer[self.token..], budget).map_err(|(at, error)| {
                if error.is_limit() { error } else { self.place(self.mark().plus(at), error) }
            })
        });
        (self.decoder, self.buffer, self.token, self.cursor) = Default::default();
        self.surroundings.spent = parsed.is_ok().then(|| (started.elapsed(), budget.held()));
        match parsed {
            Err(error) if !error.is_limit() => Err(error),
            parsed => Ok(parsed),
        }
    }

    fn read_on(&mut self, budget: &Budget) -> Result<()> {
        while self.read_more()? {
            budget.reserve(if self.buffer.capacity() - self.buffer.len() < 1 << 18 {
                self.buffer.len()
            } else {
                0
            })?;
            budget.poll()?;
        }
        Ok(())
    }

    /// The text of the file that has the same name but for this ending, if there is one.
    ///
    /// # Errors
    /// If it is there and cannot be read.
    pub fn beside(&self, extension: &str) -> Result<Option<String>> {
        let path = self.surroundings.path.as_ref().map(|path| path.with_extension(extension));
        let Some(path) = path.filter(|path| path.is_file()) else { return Ok(None) };
        let name = path.display().to_string();
        let bytes = std::fs::read(&path).map_err(|cause| Error::io("read", &name, &cause))?;
        decode::text_of(&name, &bytes, &[], &Budget::new(self.limits, None, None)).map(Some)
    }
}
