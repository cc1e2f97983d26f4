//! Shrinks a failing case by shrinking the random choices that made it (MacIver and Donaldson, 2020).

use crate::base::random::Random;

const MOST_TRIES: usize = 5000;

/// Drops and lowers choices for as long as `fails` holds for the case that they make.
pub(super) fn shrink(choices: &[u64], fails: impl Fn(&mut Random) -> bool) -> Vec<u64> {
    let (mut best, mut at, mut idle) = (choices.to_vec(), 0, 0);
    for _ in 0..MOST_TRIES {
        if idle >= best.len() {
            break;
        }
        at %= best.len();
        let (choice, with) = (best[at], |middle: &[u64]| [&best[..at], middle, &best[at + 1..]].concat());
        let lower = [0, choice / 2, choice.saturating_sub(1)].into_iter().filter(|&it| it < choice);
        let simpler = Vec::from_iter([with(&[])].into_iter().chain(lower.map(|it| with(&[it]))));
        match simpler.into_iter().find(|it| fails(&mut Random::replaying(it.clone()))) {
            Some(smaller) => (best, idle) = (smaller, 0),
            None => (at, idle) = (at + 1, idle + 1),
        }
    }
    best
}
