//! Refuses chances whose total shows a slip: a forgotten move, or percentages in place of probabilities.

use std::ops::RangeInclusive;

use super::evidence::Reading;
use super::interpreter::{Interpreter, State, ln_chance};
use crate::base::error::unless_faulty;
use crate::base::{Error, Result};
use crate::lang::{Datum, Gaussian, excerpt};

/// The most values of a finite reading whose chances are summed in one state.
const MOST_IN_A_STATE: u64 = 1 << 12;
/// By how much a sum of chances may be off, for rounding.
const TOLERANCE: f64 = 1e-4;
/// The same for chances that were written with few digits, as in `0.33` three times.
const ROUGH_TOLERANCE: f64 = 0.05;
/// A state's moves whose chances sum to less than this have left something out.
const LEAST_SUM: f64 = 0.9;
/// A normal density that is cut off at its mean has to be doubled.
const MOST_AREA: f64 = 2.0;

fn rounded(total: f64) -> f64 {
    format!("{total:.3e}").parse().unwrap_or(total)
}

/// Refuses a state without a move, or whose moves have probabilities that leave out staying put: dividing by their sum
/// would make a rare move certain. Each move is the logarithm of its chance, and whether it stays.
#[inline]
pub fn check_moves(
    interpreter: &Interpreter,
    state: impl FnOnce() -> State,
    moves: impl ExactSizeIterator<Item = (f64, bool)>,
) -> Result<()> {
    let (checked, mut sum) = (interpreter.checked, 0.0);
    if checked.timeline.is_none() || !checked.has_probabilities && moves.len() > 0 {
        return Ok(());
    } else if moves.len() == 0 {
        return if checked.dead_ends || !checked.has_chances() {
            Ok(())
        } else {
            Err(dead_end(&interpreter.name(&state())))
        };
    }
    for (ln, stays) in moves {
        sum += ln.exp();
        if sum >= LEAST_SUM - TOLERANCE || stays {
            return Ok(());
        }
    }
    let state = &state();
    // A walk that has lost a step to a wall shares that step's chance among the others.
    if unless_faulty(sum_of_all_moves(interpreter, state))?
        .is_some_and(|all| (all - 1.0).abs() <= ROUGH_TOLERANCE)
    {
        return Ok(());
    }
    let error = Error::new(format_args!(
        "the chances of the moves from the state {} sum to only {}, and none of them stays there",
        excerpt(&interpreter.name(state)),
        rounded(sum)
    ));
    let help = format_args!(
        "give the other {} to a move that changes nothing or, if the chances are to be divided by their sum, add `weights: true` to the rules",
        rounded(1.0 - sum)
    );
    Err(error.help(help).within("moves").in_rules())
}

/// A state that loses its share of the chances makes all others look likelier, which is seldom meant.
#[cold]
pub fn dead_end(state: &str) -> Error {
    let error =
        Error::new(format_args!("the state {} has no move, so no run could stay in it", excerpt(state)));
    let help = "give it a move that changes nothing or, if its runs do end there, add `dead_ends: true` to the rules";
    error.help(help).within("moves").in_rules()
}

/// The sum of the chances of every move in a state, available or not.
fn sum_of_all_moves(interpreter: &Interpreter, state: &[Datum]) -> Result<f64> {
    let (mut evaluator, mut sum) = (interpreter.evaluator(state), 0.0);
    for declared in &interpreter.checked.moves {
        evaluator.each_choice(&declared.each, &mut |evaluator| {
            ln_chance(&declared.chance, evaluator).map(|ln| sum += ln.exp())
        })?;
    }
    Ok(sum)
}

/// Refuses a finite reading whose chances in a state sum to more than 1. It sums up to `most` of them, those
/// around the value that was read, and tells how many that was.
pub fn check_total(
    interpreter: &Interpreter,
    (reading, read): (&Reading, i64),
    state: &[Datum],
    gaussians: Option<&[Gaussian]>,
    most: u64,
) -> Result<u64> {
    let (variable, last) = (&reading.variable, reading.variable.last_code());
    if gaussians.is_some_and(|gaussians| {
        gaussians.iter().map(|it| it.most_over(last as f64 + 1.0)).sum::<f64>() <= 1.0 + TOLERANCE
    }) {
        return Ok(0);
    }

    let most = most.min(MOST_IN_A_STATE) - 1;
    let first =
        variable.universe.code(read).unwrap_or(0).saturating_sub(most / 2).min(last.saturating_sub(most));
    let mut total = 0.0;
    for code in first..=last.min(first + most) {
        match interpreter.ln_likelihood(reading, variable.value(code).int(), state) {
            Ok(ln) => total += ln.exp(),
            Err(limit) if limit.is_limit() => return Err(limit),
            // A value that is never read need not have a chance.
            Err(_) => {}
        }
    }
    if total <= 1.0 + TOLERANCE {
        return Ok(last.min(most) + 1);
    }
    let cause = format!("the chances of `{}` sum to {}, which is more than 1", variable.name, rounded(total));
    let help = "a reading's chances are probabilities, so divide weights by their sum; for a density, use the type `real`";
    Err(reading.chance.site.beginning().fault(&cause, Some(interpreter.name(state))).help(help))
}

/// Refuses a real reading whose normal densities in a state have weights that sum to more than 1.
pub fn check_bells(
    interpreter: &Interpreter,
    reading: &Reading,
    state: &[Datum],
    gaussians: &[Gaussian],
) -> Result<()> {
    let areas = || gaussians.iter().filter_map(|it| it.area());
    let (area, most) = (areas().sum::<f64>(), if areas().count() == 1 { MOST_AREA } else { 1.0 });
    if area <= most + ROUGH_TOLERANCE {
        return Ok(());
    }
    Err(no_density(reading, &rounded(area).to_string(), interpreter.name(state)))
}

/// Refuses any other real reading that stays too high around a value that was read, by the midpoint rule. It keeps
/// within the span of all values read, beyond which the formula need not hold. Tells how many chances it computed.
pub fn check_area(
    interpreter: &Interpreter,
    (reading, span): (&Reading, &RangeInclusive<f64>),
    state: &[Datum],
    (read, height): (i64, f64),
) -> Result<u64> {
    const STRIPS: u64 = 64;
    let (read, width, mut area) = (reading.datum(read).real(), 0.125 / height, 0.0);
    let middles = (0..STRIPS).map(|strip| read + (strip as f64 - (STRIPS - 1) as f64 / 2.0) * width);
    for x in middles.filter(|&x| span.contains(&x) && x != read) {
        let ln = unless_faulty(interpreter.ln_likelihood(reading, x.to_bits() as i64, state))?;
        // A pole must not count for its whole strip.
        area += ln.map_or(0.0, |ln| ln.exp().min(height) * width);
    }
    if area <= MOST_AREA + ROUGH_TOLERANCE {
        return Ok(STRIPS);
    }
    Err(no_density(reading, &format!("more than {MOST_AREA}"), interpreter.name(state)))
}

/// All of those checks, for a value that was read in a state.
pub fn check_reading(
    interpreter: &Interpreter,
    (reading, value): (&Reading, i64),
    state: &[Datum],
) -> Result<()> {
    match (interpreter.gaussians(reading, state)?, reading.is_real()) {
        (gaussians, false) => {
            check_total(interpreter, (reading, value), state, gaussians.as_deref(), MOST_IN_A_STATE).map(drop)
        }
        (Some(gaussians), true) => check_bells(interpreter, reading, state, &gaussians),
        (None, true) => match unless_faulty(interpreter.ln_likelihood(reading, value, state))? {
            Some(ln) if ln > 0.0 => check_area(
                interpreter,
                (reading, &interpreter.checked.span_of(reading)),
                state,
                (value, ln.exp()),
            )
            .map(drop),
            _ => Ok(()),
        },
    }
}

fn no_density(reading: &Reading, area: &str, state: String) -> Error {
    let cause = format!("the density of `{}` has an area of {area} in place of 1", reading.variable.name);
    let help = "write its weights as fractions that sum to 1, such as 0.95 for 95%";
    reading.chance.site.beginning().fault(&cause, Some(state)).help(help)
}
