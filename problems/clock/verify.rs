//! Checks a timeline straight from the rules, without the tables or the passes.

use std::collections::BTreeSet;

use engine::{Claim, Error, Result};

use super::Clock;
use super::bus::Sighting;
use super::face::{MINUTES, PLACES, parse_time, segments, time_name};

pub fn timeline(clock: &Clock, sightings: &[Sighting], claim: &Claim) -> Result<()> {
    let names: Vec<String> = claim.field("states")?;
    if names.len() != sightings.len() {
        return Err(Error::new(format_args!(
            "{} times are given for {} looks",
            names.len(),
            sightings.len()
        )));
    }
    let mut previous = None;
    for (look, (name, sighting)) in (1..).zip(names.iter().zip(sightings)) {
        let time = parse_time(name)
            .ok_or_else(|| Error::new(format_args!("`{name}` at look {look} is not a time")))?;
        let digits = [time / 600, time / 60 % 10, time % 60 / 10, time % 10];
        for (index, (place, letter)) in segments().enumerate().filter(|_| clock.misread.is_none()) {
            let blank = place == 0 && digits[0] == 0 && !clock.leading_zero;
            let seen =
                match (sighting.face.mark(index), !blank && clock.glyphs[digits[place]].contains(letter)) {
                    ('.', true) => "dark",
                    ('-' | '|', false) => "lit",
                    _ => continue,
                };
            let segment = format!("segment {letter} of the {} digit", PLACES[place]);
            return Err(Error::new(format_args!("{name} breaks look {look}, where {segment} is {seen}")));
        }
        if let Some(earlier) = previous.replace(time)
            && !follows(clock, earlier, sighting, time, claim)?
        {
            let (gap, earlier) = (sighting.after, time_name(earlier));
            return Err(Error::new(format_args!(
                "{name} at look {look} breaks the gap: it is not {gap} min after {earlier}"
            )));
        }
    }
    Ok(())
}

fn follows(clock: &Clock, earlier: usize, sighting: &Sighting, time: usize, claim: &Claim) -> Result<bool> {
    let (gap, day) = (sighting.after, MINUTES as u64);
    let beyond_min = (time as u64 + 2 * day - earlier as u64 - gap.min() % day) % day;
    if beyond_min <= gap.max() - gap.min() {
        return Ok(true);
    }
    let next = |&now: &usize| {
        let jumps = clock.jumps.iter().filter(|jump| jump.0 == now).map(|jump| jump.1);
        Ok(jumps.chain([(now + 1) % MINUTES]).collect())
    };
    Ok(gap.reach(BTreeSet::from([earlier]), next, claim.budget())?.contains(&time))
}
