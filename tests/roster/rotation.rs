//! The engine's rotation part and the roster plugin, under the conformance harness.

use engine::{Budget, Conformance, Model, Problem, Random, Result, Rotation};

use super::rules::{Roster, occurs, run_lengths};
use crate::problems::roster as plugin;

/// Any rotation, with what rosters never have: other periods, overlapping sets and ranges of counts.
struct AnyRotation;

#[derive(Debug, serde::Deserialize)]
struct Case {
    period: usize,
    laps: usize,
    /// A bit for each of the three symbols, and the bounds.
    runs: Vec<(usize, usize, usize)>,
    forbidden: Vec<Vec<usize>>,
    /// The phase, the symbol and the bounds.
    counts: Vec<(usize, usize, usize, usize)>,
}

impl Problem for AnyRotation {
    const NAME: &str = "rotation";
    const ABOUT: &str = "";
    const EXAMPLE: &str = "";
    type Rules = ();
    type Case = Case;

    fn new((): ()) -> Result<Self> {
        Ok(Self)
    }

    fn model<'a>(&'a self, case: &'a Case, _: &'a Budget) -> Result<Model<'a>> {
        let mut rotation =
            Rotation::new(["a", "b", "c"], (0..case.period).map(|it| it.to_string()), "lap", case.laps);
        for (index, &(set, least, most)) in case.runs.iter().enumerate() {
            rotation.runs(format!("runs {index}"), (0..3).filter(|it| set >> it & 1 == 1), least..=most);
        }
        for (index, sequence) in case.forbidden.iter().enumerate() {
            rotation.forbid(format!("sequence {index}"), sequence.iter().copied());
        }
        for (index, &(phase, symbol, least, most)) in case.counts.iter().enumerate() {
            rotation.count(format!("count {index}"), phase, symbol, least..=most);
        }
        Model::rotation(rotation)
    }
}

fn some<T>(random: &mut Random, make: impl Fn(&mut Random) -> T) -> Vec<T> {
    (0..random.below(4)).map(|_| make(random)).collect()
}

fn any_case(random: &mut Random) -> Case {
    let period = 1 + random.below(4);
    Case {
        period,
        laps: 1 + random.below(8 / period),
        runs: some(random, |random| (random.below(8), random.below(4), random.below(9))),
        forbidden: some(random, |random| (0..=random.below(4)).map(|_| random.below(3)).collect()),
        counts: some(random, |random| {
            (random.below(period), random.below(3), random.below(3), random.below(5))
        }),
    }
}

fn symbols(values: &[i64]) -> Vec<usize> {
    values.iter().map(|&value| value as usize).collect()
}

fn is_solution(case: &Case, values: &[i64]) -> bool {
    let cycle = symbols(values);
    let count =
        |phase, symbol| cycle.chunks(case.period).filter(|lap: &&[usize]| lap[phase] == symbol).count();
    let lengths = |set: usize| run_lengths(&cycle, |symbol| set >> symbol & 1 == 1).into_iter();
    case.runs.iter().all(|&(set, least, most)| lengths(set).all(|it| (least..=most).contains(&it)))
        && !case.forbidden.iter().any(|sequence| occurs(&cycle, sequence))
        && case
            .counts
            .iter()
            .all(|&(phase, symbol, least, most)| (least..=most).contains(&count(phase, symbol)))
}

#[test]
fn any_rotation_conforms() {
    Conformance::new(AnyRotation, any_case, is_solution).cases(400).run();
}

#[test]
fn rosters_conform() {
    let (current, sizes) = (std::cell::RefCell::new(None), [(1, 1), (1, 2), (1, 3), (2, 1)]);
    let generate = |random: &mut Random| {
        let (employees, shifts) = sizes[random.below(4)];
        let mut roster = Roster::planted(random, employees, shifts);
        if random.chance(50) {
            roster.disturb(random);
        }
        serde_json::from_value(current.borrow_mut().insert(roster).json()).unwrap()
    };
    // The harness judges each case before it makes the next.
    let obeys = |_: &plugin::Case, values: &[i64]| {
        current.borrow().as_ref().is_some_and(|roster: &Roster| roster.broken(&symbols(values)).is_empty())
    };
    Conformance::new(plugin::Roster, generate, obeys).cases(30).run();
}
