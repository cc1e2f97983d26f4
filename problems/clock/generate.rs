//! Makes a bus with exactly one timeline, in which no further segment can be hidden.

use engine::{Gap, Generator, Result};

use super::Clock;
use super::bus::{Bus, Sighting};
use super::face::{Face, MARKS, MINUTES};

pub fn sightings(clock: &Clock, generator: &mut Generator) -> Result<Vec<Sighting>> {
    let looks = generator.length(4, 1000)?;
    let random = generator.random();
    let (mut time, mut sightings) = (random.below(MINUTES), Vec::new());
    for _ in 0..looks {
        let min = random.range(0..=100);
        let max = min + random.range(0..=20);
        time = (time + random.range(min..=max) as usize) % MINUTES;
        let lit = clock.display.shows(time);
        sightings.push(Sighting {
            after: Gap::new(min as u64, max as u64)?,
            face: Face { lit, dark: !lit & !0 >> (32 - MARKS) },
        });
    }

    // Hiding only ever adds timelines, so a segment that is needed now stays needed: one round is enough.
    let mut marks: Vec<_> = (0..looks * MARKS).map(|mark| (mark / MARKS, 1 << (mark % MARKS))).collect();
    random.shuffle(&mut marks);
    for (look, mark) in marks {
        let shown = sightings[look].face;
        sightings[look].face = Face { lit: shown.lit & !mark, dark: shown.dark & !mark };
        if !generator.solve(clock, &Bus::new(sightings.clone()))?.unique {
            sightings[look].face = shown;
        }
    }
    Ok(sightings)
}
