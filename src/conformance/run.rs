//! Running the cases of a test, and shrinking the first that fails.

use std::fmt::Debug;

use super::audit::Audit;
use super::harness::Conformance;
use super::shrink;
use crate::base::guard::guarded;
use crate::base::{Budget, Error, Random, Result};
use crate::plugin::Problem;

impl<P: Problem<Case: Debug>> Conformance<'_, P> {
    /// Runs the cases, for use in a `#[test]`.
    ///
    /// # Panics
    /// With the error of [`check`](Self::check).
    #[track_caller]
    pub fn run(&self) {
        if let Err(error) = self.check() {
            panic!("{error}");
        }
    }

    /// Runs the cases.
    ///
    /// # Errors
    /// At the first disagreement, with its seed and the smallest failing case that shrinking finds.
    pub fn check(&self) -> Result<()> {
        for seed in (0..self.cases).map(|index| self.seed.wrapping_add(index)) {
            let mut random = Random::recording(seed);
            if let Some(failure) = self.failure(&mut random) {
                // Each try at a case that is too large would take as long again.
                let fails = |random: &mut Random| !failure.is_limit() && self.failure(random).is_some();
                let choices = shrink::shrink(&random.into_choices(), fails);
                let smallest = (!failure.is_limit()).then(|| self.failure(&mut Random::replaying(choices)));
                let failure = smallest.flatten().unwrap_or(failure);
                let error =
                    Error::new(format_args!("`{}` fails at seed {seed}: {}", P::NAME, failure.message()));
                return Err(error.help(format_args!("repeat it with .seed({seed}).cases(1)")));
            }
        }
        if self.reasons.take() == Some(false) {
            let error = Error::new(format_args!(
                "`{}` has cases too large to check any reason that `why` gives",
                P::NAME
            ));
            return Err(error.help("generate some smaller cases too"));
        }
        Ok(())
    }

    /// What is wrong with the case that these choices make.
    fn failure(&self, random: &mut Random) -> Option<Error> {
        let case = (self.generate)(random);
        let error = guarded(|| Audit::new(self, &case, &Budget::default())?.run()).err()?;
        Some(Error::of_kind(error.kind(), format_args!("{}\n  in the case {case:?}", error.message())))
    }
}
