//! Every tuning number. None changes a verdict, a count or an optimum, only the time to reach it.

use super::error::{Error, Result};

/// Declares [`Params`], so that a field's name, default and description each stand once.
macro_rules! params {
    ($($(#[doc = $about:literal])+ $name:ident: $ty:ty = $default:expr $(, $range:expr)?;)*) => {
        /// The numbers that steer the engine's methods, which `--param NAME=VALUE` sets. They are for experiments, and
        /// any release may change them. Work is counted as by [`Budget::tick`](super::Budget::tick).
        #[derive(Clone, Debug, PartialEq)]
        pub struct Params {
            $($(#[doc = $about])+ pub(crate) $name: $ty,)*
        }

        impl Params {
            pub(crate) const DEFAULT: Self = Self { $($name: $default,)* };

            /// Sets one by its name.
            ///
            /// # Errors
            /// If there is none of that name, or the value does not suit it.
            pub fn set(&mut self, name: &str, value: &str) -> Result<()> {
                let bad = |wanted| Error::new(format_args!("`{value}` does not suit `{name}`, which is {wanted}"));
                match name {
                    $(stringify!($name) => {
                        let wanted = concat!("a ", stringify!($ty) $(, " in ", stringify!($range))?);
                        let parsed = value.trim().replace('_', "").parse::<$ty>().ok();
                        self.$name = parsed$(.filter(|it| $range.contains(it)))?.ok_or_else(|| bad(wanted))?;
                    })*
                    _ => {
                        let error = Error::new(format_args!("there is no parameter `{name}`"));
                        return Err(error.help("`engine params` lists them").suggest(name, [$(stringify!($name)),*]));
                    }
                }
                Ok(())
            }

            /// The name, the value and the description of each.
            pub fn list(&self) -> Vec<(&'static str, String, &'static str)> {
                vec![$((stringify!($name), self.$name.to_string(), concat!($($about),+).trim())),*]
            }
        }
    };
}

params! {
    // States and moves.

    /// Each part of the trial of a model's promises gets one in so many of the work that solving took.
    trial_share: u64 = 200, 1..;
    /// The least work for each part of that trial.
    trial_least_work: u64 = 100_000, 0..=10_000_000;

    // Hidden Markov models.

    /// The forward pass keeps so many states between two checkpoints, which should fit in the cache.
    hmm_kept_states: usize = 1 << 14;
    /// So many looks pass between two tests of whether a move keeps a layer's states, which allows a faster step.
    hmm_steady_every: usize = 32, 3..;
    /// From so many looks on, up to 64 states are handled in plain floating point.
    hmm_dense_looks: usize = 32;
    /// That method keeps so many numbers between two checkpoints, and steps through gaps of so many moves times states.
    hmm_dense_cells: usize = 1 << 24, 0..=1 << 30;
    /// Up to so many moves times states, a gap's layers are kept for tracing several runs back through it.
    hmm_shared_trellis: u64 = 1 << 20;
}

impl Default for Params {
    fn default() -> Self {
        Self::DEFAULT
    }
}
