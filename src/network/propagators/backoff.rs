//! Lets a redundant propagator sit out runs while it has nothing to say.

/// At least one run in so many is made.
const MOST_SKIPPED: u32 = 50;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Backoff {
    /// After each so many fruitless runs, one more is skipped between two that are made.
    patience: u32,
    fruitless: u32,
    skipped: u32,
}

impl Backoff {
    /// With a patience of 0, no run is ever skipped.
    pub fn new(patience: u32) -> Self {
        Self { patience, fruitless: 0, skipped: 0 }
    }

    /// Whether to make this run.
    #[inline]
    pub fn is_due(&mut self) -> bool {
        let is_due = self.skipped >= self.fruitless.checked_div(self.patience).unwrap_or(0).min(MOST_SKIPPED);
        self.skipped = if is_due { 0 } else { self.skipped + 1 };
        self.fruitless = self.fruitless.saturating_add(is_due.into());
        is_due
    }

    /// The runs made since the last that pruned or failed.
    pub fn fruitless(self) -> u32 {
        self.fruitless
    }

    pub fn paid(&mut self) {
        self.fruitless = 0;
    }
}
