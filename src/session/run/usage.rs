//! Which of the options that suit only some questions have had an effect.

use std::sync::atomic::{AtomicU16, Ordering::Relaxed};

use super::options::Options;
use crate::base::Error;

#[derive(Default)]
pub(crate) struct Usage(AtomicU16);

impl Usage {
    /// One for each option that had no effect. After a cancel, an option may only not have had its turn.
    pub fn warnings(&self, options: &Options) -> Vec<Error> {
        let warning = |(option, purpose)| {
            Error::new(format_args!("{option} has no effect")).help(format_args!("it is for {purpose}"))
        };
        self.idle(options).filter(|_| !options.is_cancelled()).map(warning).collect()
    }
    pub(super) const WITNESS: u16 = 1;
    pub(super) const SHARES: u16 = 2;
    pub(super) const SAMPLES: u16 = 4;
    pub(super) const SEED: u16 = 8;
    pub(super) const BEST: u16 = 16;
    pub(super) const PORTFOLIO: u16 = 32;
    pub(super) const SEARCH: u16 = 64;
    pub(super) const GRID: u16 = 128;
    pub(super) const START: u16 = 256;
    pub(super) const GAP: u16 = 512;
    pub(super) const RESTARTS: u16 = 1024;
    pub(super) const AHEAD: u16 = 2048;

    #[inline]
    pub(super) fn note(&self, options: u16) {
        if self.0.load(Relaxed) & options != options {
            self.0.fetch_or(options, Relaxed);
        }
    }

    /// The options that were given in vain, each with the questions that it is for.
    pub fn idle(&self, options: &Options) -> impl Iterator<Item = (&'static str, &'static str)> {
        let used = self.0.load(Relaxed);
        let all = [
            (
                Self::WITNESS,
                options.witness,
                "--witness",
                "every question but `Count`, `Probabilities` and `Fit`",
            ),
            (Self::SHARES, options.shares, "--shares", "`Candidates`"),
            (
                Self::GRID,
                options.style.grid,
                "--grid",
                "`Candidates` of a nonogram, of constraints with a grid to `show`, or of a plugin that has `candidate_grid`",
            ),
            (Self::SAMPLES, options.samples.is_some(), "--samples", "`Sample` and `List`"),
            (
                Self::SEED,
                options.seed.is_some(),
                "--seed",
                "`Sample` and `Fit`, and `Satisfy`, `Minimize` and `Maximize` on variables and constraints",
            ),
            (
                Self::START,
                options.start.is_some(),
                "--start",
                "`Satisfy`, `Minimize` and `Maximize` on variables and constraints",
            ),
            (Self::RESTARTS, options.restarts.is_some(), "--restarts", "`Fit`"),
            (Self::AHEAD, options.ahead.is_some(), "--ahead", "`Probabilities` of a `model`"),
            (Self::GAP, options.gap.is_some(), "--gap", "`Minimize` and `Maximize`"),
            (Self::BEST, options.best.is_some(), "--best", "`Minimize`, `Maximize` and `Likeliest`"),
            (
                Self::PORTFOLIO,
                options.portfolio.is_some(),
                "--portfolio",
                "`Satisfy`, `Minimize` and `Maximize` on variables and constraints",
            ),
            (
                Self::SEARCH,
                options.search.is_some(),
                "--search",
                "`Minimize` and `Maximize` on states and moves, without `best` or a huge gap",
            ),
        ];
        all.into_iter().filter(move |it| it.1 && used & it.0 == 0).map(|it| (it.2, it.3))
    }
}
