//! A seven-segment clock, seen several times with some segments hidden (CTU Open 2010, "Bus Clock Display").

mod bus;
mod draw;
mod face;
mod generate;
mod verify;

pub use bus::Bus;

use std::borrow::Cow;

use engine::{
    Bounds, Budget, Claim, Contrast, Draft, Error, Figure, Framing, Gap, Generator, Input, Look, Model,
    Problem, Result, Solution, StateSet, Style, Timeline, Transition,
};
use serde::Deserialize;

use bus::Sighting;
use face::{Display, MINUTES, PLACES, parse_time, segments, time_name, write_time};

const GLYPHS: [&str; 10] =
    ["abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg"];

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    /// The digits that differ from the contest's.
    glyphs: std::collections::BTreeMap<u8, String>,
    leading_zero: bool,
    jumps: Vec<(String, String)>,
    misread: f64,
}

pub struct Clock {
    glyphs: Vec<String>,
    leading_zero: bool,
    jumps: Vec<(usize, usize)>,
    /// The logarithms of the chances that a segment is read rightly and wrongly, unless none is ever misread.
    misread: Option<[f64; 2]>,
    display: Display,
    transition: Transition,
}

impl Problem for Clock {
    const NAME: &str = "clock";
    const ABOUT: &str = r#"The times that a half-hidden seven-segment clock can have shown.

Rules:
  glyphs        digits drawn otherwise than in the contest, by segment: {7: "abcf", 9: "abcfg"}
  leading_zero  whether 9:05 shows as 09:05; false by default
  jumps         times that may also follow each other in one minute: [("1:59", "3:00")]
  misread       the chance that a segment which is seen is seen wrongly, such as 0.01; 0 by default
Case:
  seen          Look("28 marks") and Gap(min, max), in minutes, in turn. The marks go row by row
                across the four digits: `-` and `|` are lit, `.` is dark, `?` is hidden"#;
    const EXAMPLE: &str = include_str!("../../specs/clock.ron");
    const FRAMING: Framing = Framing::Open { between: "", end: "0\n" };
    const SPACED: bool = true;

    type Rules = Rules;
    type Case = Bus;

    fn new(rules: Rules) -> Result<Self> {
        let mut glyphs = GLYPHS.map(String::from).to_vec();
        for (digit, letters) in rules.glyphs {
            let at = |error: Error| error.within(digit).within("glyphs");
            let glyph = glyphs.get_mut(usize::from(digit));
            let glyph =
                glyph.ok_or_else(|| at(Error::new(format_args!("{digit} is not a digit")).on_key()))?;
            *glyph = letters.to_ascii_lowercase();
            if let Some((index, letter)) =
                glyph.chars().enumerate().find(|(_, letter)| !('a'..='g').contains(letter))
            {
                return Err(at(Error::new(format_args!("`{letter}` is not a segment"))
                    .help("use a to g")
                    .at_character(index)));
            }
        }
        let mut jumps = Vec::new();
        for (index, (from, to)) in rules.jumps.iter().enumerate() {
            let time = |end: usize, name: &str| {
                let error = || Error::new(format_args!("`{name}` is not a time")).help("write it like 1:59");
                parse_time(name).ok_or_else(|| error().within(end).within(index).within("jumps"))
            };
            jumps.push((time(0, from)?, time(1, to)?));
        }
        let ticks = (0..MINUTES).map(|time| (time, (time + 1) % MINUTES));
        let transition = match jumps[..] {
            [] => Transition::ring(MINUTES),
            _ => Transition::graph(MINUTES, ticks.chain(jumps.iter().copied())),
        };
        if !(0.0..1.0).contains(&rules.misread) {
            let error = Error::new(format_args!("the chance {} is not from 0 up to 1", rules.misread));
            return Err(error.help("write 1% as 0.01").within("misread"));
        }
        let misread = (rules.misread > 0.0).then(|| [(-rules.misread).ln_1p(), rules.misread.ln()]);
        let display = Display::new(&glyphs, rules.leading_zero);
        Ok(Self { glyphs, leading_zero: rules.leading_zero, jumps, misread, display, transition })
    }

    fn model<'a>(&'a self, bus: &'a Bus, budget: &Budget) -> Result<Model<'a>> {
        budget.reserve(bus.dropped)?;
        Ok(Model::chain(Ride { clock: self, sightings: bus.sightings()? }))
    }

    fn read(&self, input: &mut Input) -> Result<Option<Bus>> {
        Bus::read(input)
    }

    fn check_strict(&self, bus: &Bus, bounds: &mut Bounds) -> Result<()> {
        let sightings = bus.sightings()?;
        bounds.each("the number of looks", sightings.len(), 1..=100)?;
        sightings.iter().enumerate().skip(1).try_for_each(|(look, sighting)| {
            let checked =
                bounds.each(&format!("Tmax before look {}", look + 1), sighting.after.max(), 0..=120);
            checked.map_err(|error| error.within(2 * look - 1).within("seen"))
        })
    }

    fn write_look(&self, _: &Bus, look: Look, out: &mut String) {
        match look.states().count() {
            1 => write_time(look.states().iter().next().unwrap_or(0), out),
            count => out.extend(["ambiguous, ", itoa::Buffer::new().format(count), " possibilities"]),
        }
        out.push('\n');
    }

    fn show(&self, bus: &Bus, solution: Solution, style: Style) -> String {
        match bus.sightings() {
            Ok(sightings) if style.terminal => {
                draw::faces(&self.display, &sightings, solution.values(), style.color)
            }
            _ => solution.to_string(),
        }
    }

    fn verify(&self, bus: &Bus, claim: &Claim) -> Result<()> {
        verify::timeline(self, &bus.sightings()?, claim)
    }

    fn draw(&self, bus: &Bus, solution: Option<Solution>) -> Vec<Figure> {
        draw::figures(&bus.sightings().unwrap_or_default(), solution.map(Solution::values))
    }

    fn generate(&self, generator: &mut Generator) -> Result<Vec<Draft>> {
        Ok(vec![bus::draft(&generate::sightings(self, generator)?)])
    }
}

struct Ride<'a> {
    clock: &'a Clock,
    sightings: Cow<'a, [Sighting]>,
}

impl Timeline for Ride<'_> {
    fn transition(&self) -> &Transition {
        &self.clock.transition
    }

    fn looks(&self) -> usize {
        self.sightings.len()
    }

    #[inline]
    fn observe(&self, look: usize, times: &mut StateSet) {
        if self.clock.misread.is_none() {
            let fit = self.clock.display.fit(self.sightings[look].face);
            times.retain_product(fit.hours, fit.minutes, 60);
        }
    }

    fn gap(&self, look: usize) -> Gap {
        self.sightings[look].after
    }

    fn name(&self, time: usize) -> String {
        time_name(time)
    }

    fn parse(&self, name: &str) -> Option<usize> {
        parse_time(name)
    }

    fn unit(&self) -> &str {
        "min"
    }

    fn plural(&self) -> &str {
        "times"
    }

    fn sight(&self, look: usize) -> Option<String> {
        Some(self.clock.display.digits(self.sightings[look].face))
    }

    fn sketch(&self, look: usize) -> Vec<String> {
        self.sightings[look].face.lines().into()
    }

    fn objection(&self, look: usize, time: usize) -> Option<String> {
        // The leftmost digit changes slowest, so one objection to it covers many times.
        let (segment, is_lit) = self.clashes(look, time).into_iter().next()?;
        Some(format!("{segment} is {}", shade(is_lit)))
    }

    fn has_chances(&self) -> bool {
        self.clock.misread.is_some()
    }

    #[inline]
    fn ln_likelihood(&self, look: usize, time: usize) -> f64 {
        let (face, [right, wrong]) = (self.sightings[look].face, self.clock.misread.unwrap_or_default());
        let (seen, clashes) =
            ((face.lit | face.dark).count_ones(), face.clashes(self.clock.display.shows(time)).count_ones());
        f64::from(seen - clashes) * right + f64::from(clashes) * wrong
    }

    fn contrast(&self, look: usize, time: usize) -> Contrast {
        let (clashes, mut contrast) = (self.clashes(look, time), Contrast::default());
        let told = |is_seen: bool| {
            let parts =
                clashes.iter().map(|(segment, is_lit)| format!("{segment} {}", shade(*is_lit == is_seen)));
            Some(Vec::from_iter(parts).join(", ")).filter(|told| !told.is_empty())
        };
        (contrast.read, contrast.expected) = (told(true), told(false));
        contrast
    }
}

impl Ride<'_> {
    /// The segments in which a look differs from a time, from the left, and whether it saw each lit.
    fn clashes(&self, look: usize, time: usize) -> Vec<(String, bool)> {
        let face = self.sightings[look].face;
        let clashes = face.clashes(self.clock.display.shows(time));
        let mut clashing = Vec::from_iter(segments().zip(0..).filter(|(_, index)| clashes >> index & 1 == 1));
        clashing.sort_unstable();
        let told = |((digit, letter), index): ((usize, char), u32)| {
            (format!("segment {letter} of the {} digit", PLACES[digit]), face.lit >> index & 1 == 1)
        };
        clashing.into_iter().map(told).collect()
    }
}

fn shade(is_lit: bool) -> &'static str {
    if is_lit { "lit" } else { "dark" }
}
