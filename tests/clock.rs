//! The clock against minute-by-minute timelines.

use crate::common::{engine, engine_on, scratch, solve};
use crate::problems::clock;
use engine::{Conformance, Problem, Random};
use serde_json::{Value, json};

const GLYPHS: [&str; 10] =
    ["abcdef", "bc", "abdeg", "abcdg", "bcfg", "acdfg", "acdefg", "abc", "abcdefg", "abcdfg"];
const HIDDEN: &str = "????????????????????????????";

fn face(time: usize) -> Vec<char> {
    let shown = format!("{:2}{:02}", time / 60, time % 60);
    let glyphs: Vec<_> =
        shown.chars().map(|digit| digit.to_digit(10).map_or("", |it| GLYPHS[it as usize])).collect();
    let mut marks = Vec::new();
    for (row, lit) in [("a", '-'), ("fb", '|'), ("g", '-'), ("ec", '|'), ("d", '-')] {
        for glyph in &glyphs {
            marks.extend(row.chars().map(|segment| if glyph.contains(segment) { lit } else { '.' }));
        }
    }
    marks
}

static FACES: std::sync::LazyLock<Vec<Vec<char>>> =
    std::sync::LazyLock::new(|| (0..1440).map(face).collect());

fn name(time: usize) -> String {
    format!("{}:{:02}", time / 60, time % 60)
}

fn look(time: usize) -> String {
    format!("Look({:?})", String::from_iter(face(time)))
}

#[derive(Clone, Debug)]
struct Ride {
    looks: Vec<Vec<char>>,
    gaps: Vec<(usize, usize)>,
    jumps: Vec<(usize, usize)>,
}

impl Ride {
    /// A true ride near an awkward time, with some looks then taken from the wrong minute.
    fn random(random: &mut Random, most_looks: usize, hidden: &[usize], widest: usize) -> Self {
        let mut time = [1435, 595, 115, random.below(1440)][random.below(4)];
        let mut ride = Self { looks: Vec::new(), gaps: Vec::new(), jumps: Vec::new() };
        for look in 0..1 + random.below(most_looks) {
            if look > 0 {
                let min = [0, random.below(12), random.below(130), 1440 + random.below(9)][random.below(4)];
                let max = min + random.below(widest + 1);
                ride.gaps.push((min, max));
                time = (time + min + random.below(max - min + 1)) % 1440;
            }
            let shown = if random.chance(12) { (time + 1 + random.below(40)) % 1440 } else { time };
            let hidden = hidden[random.below(hidden.len())];
            ride.looks.push(
                face(shown).into_iter().map(|mark| if random.chance(hidden) { '?' } else { mark }).collect(),
            );
        }
        ride
    }

    fn case(&self) -> String {
        let gap = |look: usize| {
            look.checked_sub(1).map_or(String::new(), |gap| format!("Gap{:?}, ", self.gaps[gap]))
        };
        let seen = self
            .looks
            .iter()
            .enumerate()
            .map(|(at, marks)| format!("{}Look({:?})", gap(at), String::from_iter(marks)));
        format!("(seen: [{}])", seen.collect::<Vec<_>>().join(", "))
    }

    fn spec(&self, ask: &str) -> String {
        let jumps: Vec<_> = self.jumps.iter().map(|&(from, to)| (name(from), name(to))).collect();
        format!(r#"(problem: "clock", rules: (jumps: {jumps:?}), ask: {ask}, cases: [{}])"#, self.case())
    }

    fn fits(&self, look: usize, time: usize) -> bool {
        self.looks[look].iter().zip(&FACES[time]).all(|(seen, shown)| *seen == '?' || seen == shown)
    }

    /// The times that can follow one across a gap, a minute at a time.
    fn after(&self, gap: usize, time: usize) -> Vec<usize> {
        let ((min, max), mut now, mut reached) = (self.gaps[gap], vec![time], Vec::new());
        if self.jumps.is_empty() {
            reached.extend((min..=max).map(|minutes| (time + minutes) % 1440));
        } else {
            for minutes in 0..=max {
                reached.extend(now.iter().filter(|_| minutes >= min));
                let jumped: Vec<_> =
                    self.jumps.iter().filter(|jump| now.contains(&jump.0)).map(|jump| jump.1).collect();
                now = now.iter().map(|time| (time + 1) % 1440).chain(jumped).collect();
                now.sort_unstable();
                now.dedup();
            }
        }
        reached.sort_unstable();
        reached.dedup();
        reached
    }

    fn timelines(&self) -> Vec<Vec<usize>> {
        let mut timelines: Vec<_> =
            (0..1440).filter(|&time| self.fits(0, time)).map(|time| vec![time]).collect();
        for look in 1..self.looks.len() {
            let extend = |line: &Vec<usize>| {
                let next =
                    self.after(look - 1, line[look - 1]).into_iter().filter(|&time| self.fits(look, time));
                next.map(|time| [&line[..], &[time]].concat()).collect::<Vec<_>>()
            };
            timelines = timelines.iter().flat_map(extend).collect();
        }
        timelines
    }

    /// Whether some timeline fits the believed looks, numbered from 1, and the pin.
    fn is_possible(&self, believed: &[usize], pin: Option<(usize, usize)>) -> bool {
        let mut times: Vec<usize> = (0..1440).collect();
        for look in 0..self.looks.len() {
            if look > 0 {
                times = times.iter().flat_map(|&time| self.after(look - 1, time)).collect();
                times.sort_unstable();
                times.dedup();
            }
            times.retain(|&time| !believed.contains(&(look + 1)) || self.fits(look, time));
            times.retain(|&time| pin.is_none_or(|pin| pin.0 != look || pin.1 == time));
        }
        !times.is_empty()
    }
}

#[test]
fn conforms() {
    // The harness hands the predicates the plugin's case, so the ride is kept beside it.
    let ride = std::cell::RefCell::new(None);
    let viable = |_: &clock::Bus, times: &[i64]| {
        let ride = ride.borrow();
        let (ride, look): (&Ride, _) = (ride.as_ref().unwrap(), times.len() - 1);
        let passed = |&(min, max): &(usize, usize)| {
            (min..=max).any(|it| (times[look - 1] + it as i64) % 1440 == times[look])
        };
        (look == 0 || passed(&ride.gaps[look - 1])) && ride.fits(look, times[look] as usize)
    };
    let generate = |random: &mut Random| {
        let made = Ride::random(random, 3, &[20, 50, 70], 6);
        ride.replace(Some(made.clone()));
        ron::from_str(&made.case()).unwrap()
    };
    let clock = clock::Clock::new(Default::default()).unwrap();
    Conformance::new(clock, generate, viable).viable(viable).cases(120).run();
}

#[test]
fn jumps_give_the_enumerated_candidates_counts_and_shares() {
    let (random, mut solved) = (&mut Random::new(2), 0);
    for _ in 0..60 {
        let mut ride = Ride::random(random, 3, &[40, 60], 8);
        ride.jumps = vec![(119, 180), (599, 590), (random.below(1440), random.below(1440))];
        let timelines = ride.timelines();
        solved += usize::from(!timelines.is_empty());
        assert_eq!(solve(&ride.spec("Count"))[0]["answer"]["count"], timelines.len().to_string(), "{ride:?}");

        let answer =
            &engine_on(&ride.spec("Candidates"), &["solve", "{}", "--shares", "--format", "json"]).json()[0];
        for (look, found) in answer["answer"]["looks"].as_array().unwrap().iter().enumerate() {
            let through = |time: &usize| timelines.iter().filter(|line| line[look] == *time).count();
            let times: Vec<_> = (0..1440).filter(|time| through(time) > 0).collect();
            assert_eq!(
                found["states"],
                json!(times.iter().copied().map(name).collect::<Vec<_>>()),
                "{ride:?}"
            );
            for (index, time) in times.iter().enumerate() {
                let share = through(time) as f64 / timelines.len() as f64;
                assert!((found["shares"][index].as_f64().unwrap() - share).abs() < 1e-12);
            }
        }
    }
    assert!((20..60).contains(&solved), "{solved} of the rides are possible");
}

#[test]
fn the_graph_agrees_with_the_window_when_it_has_no_real_jump() {
    let random = &mut Random::new(3);
    for round in 0..80 {
        let mut ride = Ride::random(random, 12, &[50, 90, 100], [3, 150, 2000][round % 3]);
        if let Some(gap) = ride.gaps.first_mut().filter(|_| round % 4 == 0) {
            *gap = (gap.0 + 1440 * 10usize.pow(15), gap.1 + 1440 * 10usize.pow(15));
        }
        let graph = Ride { jumps: vec![(7, 8)], ..ride.clone() };
        for ask in ["Candidates", "Count"].into_iter().take(if round % 3 == 0 { 2 } else { 1 }) {
            assert_eq!(solve(&graph.spec(ask)), solve(&ride.spec(ask)), "{ride:?}");
        }
    }
}

#[test]
fn reasons_are_enough_and_minimal_and_distrust_is_fewest() {
    let (random, mut longest) = (&mut Random::new(4), 0);
    for round in 0..150 {
        let ride = Ride::random(random, 6, &[60, 80, 90], 5);
        let all: Vec<_> = (1..=ride.looks.len()).collect();
        let step = random.below(all.len());
        let fitting: Vec<_> = (0..1440).filter(|&time| ride.fits(step, time)).collect();
        let pin = (round % 2 == 0).then(|| (step, fitting[random.below(fitting.len())]));
        let mut args = ["why", "{}", "--format", "json"].map(String::from).to_vec();
        args.extend(
            pin.into_iter()
                .flat_map(|(step, time)| [format!("--step={}", step + 1), format!("--state={}", name(time))]),
        );
        let why =
            &engine_on(&ride.spec("Candidates"), &args.iter().map(|it| &**it).collect::<Vec<_>>()).json()[0];

        assert_eq!(why["possible"], ride.is_possible(&all, pin), "{ride:?} {pin:?}");
        if why["possible"] == true {
            continue;
        }
        let numbers = |list: &Value| serde_json::from_value::<Vec<usize>>(list.clone()).unwrap();
        let without = |looks: &[usize], dropped: &[usize]| {
            looks.iter().copied().filter(|it| !dropped.contains(it)).collect::<Vec<_>>()
        };
        let because = numbers(&why["because"]);
        longest = longest.max(because.len());
        assert!(!ride.is_possible(&because, pin), "{ride:?} {why}");
        assert!(
            because.iter().all(|&look| ride.is_possible(&without(&because, &[look]), pin)),
            "{ride:?} {why}"
        );
        assert_eq!(why["story"].as_array().unwrap().len(), because.len(), "{why}");
        if pin.is_none() {
            let distrust = numbers(&why["distrust"]);
            assert!(ride.is_possible(&without(&all, &distrust), None), "{ride:?} {why}");
            for dropped in
                (0..1u32 << all.len()).filter(|mask| mask.count_ones() as usize + 1 == distrust.len())
            {
                let believed: Vec<_> =
                    all.iter().copied().filter(|look| dropped >> (look - 1) & 1 == 0).collect();
                assert!(!ride.is_possible(&believed, None), "{ride:?} {why}");
            }
        }
    }
    assert!(longest >= 3, "no reason cites three looks");
}

fn text(rules: &str, seen: &str) -> String {
    engine_on(
        &format!(r#"(problem: "clock", rules: ({rules}), cases: [(seen: [{seen}])])"#),
        &["solve", "{}"],
    )
    .stdout
}

#[test]
fn awkward_times_and_rules() {
    let hidden = format!("Look({HIDDEN:?})");
    assert_eq!(text("", &format!("{}, Gap(1, 1), {hidden}", look(1439))), "23:59\n0:00\n");
    assert_eq!(text("", &format!("{hidden}, Gap(1, 1), {}", look(600))), "9:59\n10:00\n");
    assert_eq!(text("", &format!("{}, Gap(0, 0), {hidden}", look(5))), "0:05\n0:05\n");
    assert_eq!(
        text("", &format!("{}, Gap(0, 0), {}", look(5), look(6))),
        "ambiguous, 0 possibilities\n".repeat(2)
    );
    assert_eq!(
        text("", &format!("{}, Gap(0, {}), {hidden}", look(5), u64::MAX)),
        "0:05\nambiguous, 1440 possibilities\n"
    );
    assert_eq!(text("leading_zero: true", &look(545)), "ambiguous, 0 possibilities\n");
    assert_eq!(
        text("leading_zero: true", r#"Look("-??? ||?????? .??? ||?????? -???")"#),
        "ambiguous, 600 possibilities\n"
    );
    assert_eq!(text(r#"glyphs: {7: "bc"}"#, &look(601)), "ambiguous, 2 possibilities\n");
}

#[test]
fn a_count_outgrows_a_machine_word() {
    let seen = vec![format!("Look({HIDDEN:?})"); 101].join(", Gap(0, 9), ");
    let answer = &solve(&format!(r#"(problem: "clock", cases: [(ask: Count, seen: [{seen}])])"#))[0];
    assert_eq!(answer["answer"]["count"], format!("1440{}", "0".repeat(100)));
}

#[test]
fn a_generated_bus_has_one_timeline_and_no_mark_to_spare() {
    let native = engine(&["generate", "clock", "--seed", "5", "--size", "3", "--native"]).stdout;
    let answers =
        |native: &str| engine(&["solve", "specs/clock.ron", "--input", &scratch("bus.txt", native)]).stdout;
    assert_eq!(answers(&native).matches(':').count(), 3);
    for (at, _) in native.match_indices(['-', '|', '.']) {
        assert!(answers(&format!("{}?{}", &native[..at], &native[at + 1..])).contains("ambiguous"));
    }
    let spec = engine(&["generate", "clock", "--seed", "5", "--size", "3"]).stdout;
    let solved = engine_on(&spec, &["solve", "{}"]);
    assert_eq!((solved.code, solved.stdout), (0, answers(&native)));
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_official_sample() {
    let folder = crate::common::shared_data().join("judge");
    let output = engine(&["solve", "specs/clock.ron", "--input", folder.join("clock.in").to_str().unwrap()]);
    assert_eq!(output.stdout, std::fs::read_to_string(folder.join("clock.out")).unwrap());
}

#[test]
fn misread_segments_give_the_probabilities_and_the_likeliest_times_of_every_timeline() {
    let mut random = Random::new(9);
    for _ in 0..12 {
        let ride = Ride::random(&mut random, 3, &[30, 70], 3);
        let fit = |look: usize, time: usize| {
            let marks = ride.looks[look].iter().zip(&FACES[time]).filter(|it| *it.0 != '?');
            marks.map(|(seen, shown)| if seen == shown { 0.95 } else { 0.05 }).product::<f64>()
        };
        let mut timelines = Vec::from_iter((0..1440).map(|time| (vec![time], fit(0, time) / 1440.0)));
        for (look, &(min, max)) in (1..).zip(&ride.gaps) {
            let longer = timelines.iter().flat_map(|(times, chance)| {
                let later = (min..=max).map(move |gap| (times[look - 1] + gap) % 1440);
                later.map(move |time| {
                    ([times, &[time][..]].concat(), chance * fit(look, time) / (max - min + 1) as f64)
                })
            });
            timelines = longer.collect();
        }
        let text = |ask| {
            format!("(problem: \"clock\", rules: (misread: 0.05), ask: {ask}, cases: [{}])", ride.case())
        };
        let [beliefs, likeliest] =
            ["Probabilities", "Likeliest"].map(|ask| solve(&text(ask))[0]["answer"].take());
        let is_near = |found: &Value, expected: f64| (found.as_f64().unwrap() - expected).abs() < 1e-9;
        let (total, most) =
            timelines.iter().fold((0.0, 0.0), |(total, most), it| (total + it.1, it.1.max(most)));
        assert!(
            is_near(&beliefs["log_likelihood"], total.ln())
                && is_near(&likeliest["log_probability"], most.ln()),
            "{ride:?}"
        );
        let mut best = timelines.iter().filter(|it| it.1 > most * 0.999_999);
        assert!(
            best.any(|it| likeliest["states"] == Value::from_iter(it.0.iter().copied().map(name))),
            "{ride:?}"
        );
        for look in 0..ride.looks.len() {
            let mut shares = [0.0; 1440];
            timelines.iter().for_each(|(times, chance)| shares[times[look]] += chance / total);
            let found = &beliefs["looks"][look]["probabilities"];
            assert!(shares.iter().enumerate().all(|(time, &share)| is_near(&found[time], share)), "{ride:?}");
        }
    }
    let aeons = format!(
        "(problem: \"clock\", cases: [(ask: Probabilities, seen: [{}, Gap(1, 1_440_000_000_000), {}])])",
        look(7),
        look(5)
    );
    assert!(
        (solve(&aeons)[0]["answer"]["log_likelihood"].as_f64().unwrap() + 2.0 * 1440f64.ln()).abs() < 1e-9
    );
}
