//! A case: the looks and the gaps of one bus, from RON or from the native format.

use std::borrow::Cow;
use std::fmt::Write;

use engine::{Draft, Error, Gap, Input, Result};
use serde::Deserialize;

use super::face::Face;

pub const MOST_LOOKS: usize = 10_000_000;

/// One look, with the minutes since the previous one.
#[derive(Clone, Copy, Debug)]
pub struct Sighting {
    pub after: Gap,
    pub face: Face,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bus {
    seen: Vec<Seen>,
    /// Filled in place of `seen` when the bus does not come from RON.
    #[serde(skip)]
    sightings: Vec<Sighting>,
    /// The bytes of looks that were read but did not fit in memory.
    #[serde(skip)]
    pub dropped: usize,
}

#[derive(Debug, Deserialize)]
enum Seen {
    Look(String),
    Gap(u64, u64),
}

impl Bus {
    pub fn new(sightings: Vec<Sighting>) -> Self {
        Self { seen: Vec::new(), sightings, dropped: 0 }
    }

    /// Reads one bus, or gives `None` at the `0` that ends the buses.
    pub fn read(input: &mut Input) -> Result<Option<Self>> {
        let looks = input.int("the number of looks", 0..=MOST_LOOKS as i64)? as usize;
        let bytes = looks * size_of::<Sighting>();
        let dropped = if input.fits(bytes) { 0 } else { bytes };
        let mut sightings = Vec::with_capacity(looks.min(128));
        for look in 0..looks {
            let mut after = Gap::exactly(0);
            if look > 0 {
                let (min, start) = (input.int("Tmin", 0..=i64::MAX)?, input.mark());
                let max = input.int("Tmax", 0..=i64::MAX)?;
                after = Gap::new(min as u64, max as u64).map_err(|error| input.place(start, error))?;
            }
            let face = Face::read(input)?;
            if dropped == 0 {
                sightings.push(Sighting { after, face });
            }
        }
        Ok((looks > 0).then(|| Self { dropped, ..Self::new(sightings) }))
    }

    pub fn sightings(&self) -> Result<Cow<'_, [Sighting]>> {
        if !self.sightings.is_empty() {
            return Ok(Cow::Borrowed(&self.sightings));
        }
        let (mut sightings, mut gap) = (Vec::new(), Some(Gap::exactly(0)));
        for (index, seen) in self.seen.iter().enumerate() {
            let added = match (seen, gap.take()) {
                (Seen::Look(marks), Some(after)) => {
                    parse_look(marks).map(|face| sightings.push(Sighting { after, face }))
                }
                (Seen::Look(_), None) => {
                    Err(Error::new("two looks follow each other").help("put Gap(min, max) between them"))
                }
                (&Seen::Gap(min, max), None) if index + 1 < self.seen.len() => {
                    Gap::new(min, max).map(|it| gap = Some(it))
                }
                (Seen::Gap(..), _) => {
                    Err(Error::new("this gap is not between two looks").help("remove it, or add the look"))
                }
            };
            added.map_err(|error| error.within(index).within("seen"))?;
        }
        match sightings.len() {
            0 => Err(Error::new("the bus has no look").help(r#"add Look("…") with 28 marks"#).within("seen")),
            1..=MOST_LOOKS => Ok(sightings.into()),
            _ => {
                Err(Error::new(format_args!("the bus is past the limit of {MOST_LOOKS} looks"))
                    .within("seen"))
            }
        }
    }
}

fn parse_look(marks: &str) -> Result<Face> {
    let mut input = Input::from_text(marks);
    let face = Face::read(&mut input)?;
    input.end_after("the look's 28 marks").map(|()| face)
}

/// Writes a bus as RON and in the native format.
pub fn draft(sightings: &[Sighting]) -> Draft {
    let (mut ron, mut native) = (String::from("(seen: [\n"), format!("{}\n", sightings.len()));
    for (look, Sighting { after, face }) in sightings.iter().enumerate() {
        if look > 0 {
            let _ = writeln!(ron, "    Gap({}, {}),", after.min(), after.max());
            let _ = writeln!(native, "{} {}", after.min(), after.max());
        }
        let _ = writeln!(ron, "    Look(\"{}\"),", face.lines().join("\n          "));
        let _ = writeln!(native, "{}", face.lines().join("\n"));
    }
    Draft::new(ron + "])").native(native)
}
