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
}

impl Default for Params {
    fn default() -> Self {
        Self::DEFAULT
    }
}
