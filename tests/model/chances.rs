//! Probabilities, likeliest runs and samples, against the plain list of a random model's runs.

use std::collections::BTreeMap;

use engine::{Options, Params, Random, Registry, Spec};
use serde_json::{Value, json};

use super::spec;
use crate::common::{engine_on, scratch, solve};

const STATES: usize = 4;

enum Entry {
    Gap(usize, usize),
    /// A state that is ruled out.
    Look(usize),
    Read(Option<usize>, Option<f64>),
}

/// Each state has two moves, a lamp of three colours and a noisy gauge. Weights may be 0.
struct Machine {
    start: [i64; STATES],
    moves: [[(usize, i64); 2]; STATES],
    lamp: [[i64; 3]; STATES],
    /// The state in which no run ends, unless it is none.
    unfinished: usize,
    seen: Vec<Entry>,
}

#[derive(Clone, Default)]
struct Course {
    moves: Vec<String>,
    states: Vec<usize>,
    gaps: Vec<usize>,
    looks: Vec<usize>,
    /// Of the moves, and then of what each look saw.
    prior: f64,
    fits: Vec<f64>,
}

impl Course {
    fn chance_without(&self, look: usize) -> f64 {
        self.fits.iter().enumerate().filter(|it| it.0 != look).fold(self.prior, |chance, it| chance * it.1)
    }

    fn chance(&self) -> f64 {
        self.chance_without(usize::MAX)
    }

    fn is(&self, witness: &Value) -> bool {
        witness["moves"] == json!(self.moves)
            && witness["gaps"] == json!(self.gaps)
            && witness["states"] == names(&self.states)
    }
}

fn names(states: &[usize]) -> Value {
    states.iter().map(|state| format!("x={state}")).collect()
}

fn normal(x: f64, mean: f64, deviation: f64) -> f64 {
    (-0.5 * ((x - mean) / deviation).powi(2)).exp() / deviation / std::f64::consts::TAU.sqrt()
}

fn assert_near(found: &Value, expected: f64, context: &str) {
    assert!((found.as_f64().unwrap() - expected).abs() < 1e-9, "{found} is not {expected} in {context}");
}

impl Machine {
    fn random(random: &mut Random) -> Self {
        let entry = |random: &mut Random| match (random.below(7), random.below(3)) {
            (0 | 1, min) => Entry::Gap(min, min + random.below(2)),
            (2, state) => Entry::Look(state),
            (_, lamp) => Entry::Read(
                random.chance(70).then_some(lamp),
                random.chance(60).then(|| random.range(-4..=16) as f64 / 4.0),
            ),
        };
        let mut seen = Vec::from_iter((0..random.below(5)).map(|_| entry(random)));
        seen.insert(random.below(seen.len() + 1), Entry::Read(Some(0), None));
        Self {
            start: std::array::from_fn(|_| random.range(0..=3)),
            moves: std::array::from_fn(|_| {
                std::array::from_fn(|_| (random.below(STATES + 1), random.range(0..=5)))
            }),
            lamp: std::array::from_fn(|_| std::array::from_fn(|_| random.range(0..=4))),
            unfinished: random.below(3 * STATES),
            seen,
        }
    }

    fn spec(&self, asks: &[&str]) -> String {
        let (to, weight) =
            (json!(self.moves.map(|it| it.map(|it| it.0))), json!(self.moves.map(|it| it.map(|it| it.1))));
        let Self { start, lamp, unfinished, .. } = self;
        // The gauge has the form of Gaussians in two states, and no such form in the others.
        let rules = format!(
            r#"state: {{ "x": "0..{STATES}" }}, dead_ends: true, start_chance: "{start:?}[x]", goal: "x != {unfinished}",
            moves: [(name: "go", each: {{ "k": "0..2" }}, set: {{ "x": "{to}[x][k]" }}, chance: "{weight}[x][k]")],
            readings: {{ "lamp": (type: "0..3", chance: "{lamp:?}[x][lamp] / 12.0"), "gauge": (type: "real", chance:
                "if x < 2 {{ 0.9 * normal(gauge, x, 0.5) + normal(gauge, 0, 4) / 10 }} else {{ exp(-abs(gauge - x)) / 2 }}") }}"#
        );
        let entries = self.seen.iter().map(|entry| match entry {
            Entry::Gap(min, max) => format!("Gap({min}, {max})"),
            Entry::Look(state) => format!("Look(\"x != {state}\")"),
            Entry::Read(lamp, gauge) => {
                let values =
                    [lamp.map(|it| format!("\"lamp\": {it},")), gauge.map(|it| format!("\"gauge\": {it},"))];
                format!("Read({{ {} }})", String::from_iter(values.into_iter().flatten()))
            }
        });
        let seen = Vec::from_iter(entries).join(", ");
        spec(&rules, &String::from_iter(asks.iter().map(|ask| format!("(ask: {ask}, seen: [{seen}]),"))))
    }

    fn extend(&self, courses: Vec<Course>) -> Vec<Course> {
        let mut longer = Vec::new();
        for course in courses {
            let all = self.moves[*course.states.last().unwrap()].into_iter().enumerate();
            let available = all.filter(|(_, (to, weight))| *to < STATES && *weight > 0);
            let total: i64 = available.clone().map(|it| it.1.1).sum();
            for (k, (to, weight)) in available {
                let mut course =
                    Course { prior: course.prior * weight as f64 / total as f64, ..course.clone() };
                course.moves.push(format!("go(k={k})"));
                course.states.push(to);
                longer.push(course);
            }
        }
        longer
    }

    fn fit(&self, entry: &Entry, x: usize) -> f64 {
        let gauge = |read: f64| match x {
            0 | 1 => 0.9 * normal(read, x as f64, 0.5) + 0.1 * normal(read, 0.0, 4.0),
            _ => (-(read - x as f64).abs()).exp() / 2.0,
        };
        match *entry {
            Entry::Read(lamp, read) => {
                lamp.map_or(1.0, |it| self.lamp[x][it] as f64 / 12.0) * read.map_or(1.0, gauge)
            }
            _ => f64::from(!matches!(*entry, Entry::Look(state) if state == x)),
        }
    }

    /// Also those that some look rules out.
    fn courses(&self) -> Vec<Course> {
        let prior = |x: usize| self.start[x] as f64 / self.start.iter().sum::<i64>() as f64;
        let starts = (0..STATES).filter(|&x| self.start[x] > 0);
        let mut courses =
            Vec::from_iter(starts.map(|x| Course { states: vec![x], prior: prior(x), ..Course::default() }));
        for (at, entry) in self.seen.iter().enumerate() {
            if let Entry::Gap(min, max) = *entry {
                let mut layer = std::mem::take(&mut courses);
                for length in 0..=max {
                    for mut course in layer.iter().filter(|_| length >= min).cloned() {
                        course.gaps.push(length);
                        courses.push(Course { prior: course.prior / (max - min + 1) as f64, ..course });
                    }
                    layer = self.extend(layer);
                }
                continue;
            } else if let [.., Entry::Look(_) | Entry::Read(..)] = self.seen[..at] {
                courses = self.extend(courses);
            }
            for course in &mut courses {
                let x = *course.states.last().unwrap();
                course.looks.push(x);
                course.fits.push(self.fit(entry, x));
            }
        }
        courses.retain(|course| course.states.last() != Some(&self.unfinished));
        courses
    }
}

fn machines(seed: u64, count: usize) -> impl Iterator<Item = Machine> {
    let mut random = Random::new(seed);
    (0..count).map(move |_| Machine::random(&mut random))
}

#[test]
fn probabilities_and_surprises_agree_with_the_list_of_runs() {
    let (mut possible, mut impossible) = (0, 0);
    for machine in machines(1, 600) {
        let (text, courses) = (machine.spec(&["Probabilities", "Candidates", "Count"]), machine.courses());
        let (answers, total) = (solve(&text), courses.iter().map(Course::chance).sum::<f64>());
        assert_eq!(
            answers[2]["answer"]["count"],
            courses.iter().filter(|it| it.chance() > 0.0).count().to_string(),
            "{text}"
        );
        if total == 0.0 {
            assert_eq!(answers[0]["status"], "impossible", "{text}");
            impossible += 1;
            continue;
        }
        let answer = &answers[0]["answer"];
        assert_near(&answer["log_likelihood"], total.ln(), &text);
        for look in 0..courses[0].looks.len() {
            let mut shares = BTreeMap::new();
            for course in courses.iter().filter(|it| it.chance() > 0.0) {
                *shares.entry(course.looks[look]).or_insert(0.0) += course.chance() / total;
            }
            let states = names(&Vec::from_iter(shares.keys().copied()));
            assert_eq!(
                [answer, &answers[1]["answer"]].map(|it| &it["looks"][look]["states"]),
                [&states; 2],
                "{text}"
            );
            (0..).zip(shares.values()).for_each(|(at, &it): (usize, _)| {
                assert_near(&answer["looks"][look]["probabilities"][at], it, &text)
            });
            let surprise = (courses.iter().map(|it| it.chance_without(look)).sum::<f64>() / total).ln();
            let suspect = answer["suspects"].as_array().unwrap().iter().find(|it| it["look"] == look + 1);
            assert_near(suspect.map_or(&json!(0.0), |it| &it["surprise"]), surprise, &text);
        }
        assert!(
            answer["suspects"].as_array().unwrap().iter().rev().map(|it| it["surprise"].as_f64()).is_sorted()
        );
        possible += 1;
    }
    assert!(possible > 300 && impossible > 30, "{possible} {impossible}");
}

#[test]
fn the_likeliest_runs_agree_with_the_list_of_runs() {
    let (registry, mut full) = (Registry::builtin(), 0);
    for machine in machines(2, 500) {
        let (text, mut courses) = (machine.spec(&["Likeliest", "Likeliest, best: 6"]), machine.courses());
        courses.retain(|course| course.chance() > 0.0);
        courses.sort_by(|a, b| b.chance().total_cmp(&a.chance()));
        let (answers, parsed) = (solve(&text), Spec::parse(&registry, &text).unwrap());
        let Some(first) = courses.first().map(Course::chance) else {
            assert!(answers.iter().all(|answer| answer["status"] == "impossible"), "{text}");
            continue;
        };
        // Without a witness, a gap is crossed in another way.
        let bare = parsed.solve(&Options::default()).unwrap().remove(0).json;
        for answer in [&answers[0]["answer"], &answers[1]["answer"], &bare["answer"]] {
            assert_near(&answer["log_probability"], first.ln(), &text);
            let mut best = courses.iter().take_while(|it| it.chance() > first * (1.0 - 1e-9));
            assert!(best.any(|it| names(&it.looks) == answer["states"]), "{text}");
        }
        let (ranked, mut left) = (answers[1]["answer"]["ranked"].as_array().unwrap(), courses.clone());
        assert_eq!(ranked.len(), courses.len().min(6), "{text}");
        for (entry, course) in ranked.iter().zip(&courses) {
            let own = left.remove(left.iter().position(|it| it.is(&entry["witness"])).expect(&text));
            [&own, course]
                .into_iter()
                .for_each(|it| assert_near(&entry["log_probability"], it.chance().ln(), &text));
        }
        let lines = format!("{}\n{}", answers[0], answers[1]);
        let found = parsed.verify("answers", lines.as_bytes(), &Options::default()).unwrap();
        assert_eq!((found.valid, found.broken), (1 + ranked.len(), Vec::new()), "{text}");
        full += usize::from(ranked.len() == 6);
    }
    assert!(full > 100, "{full}");
}

/// A gap of unknown length keeps a case off the fast path, and `best` does the same for the likeliest run.
/// The answers with some tuning numbers set.
fn solve_with(text: &str, settings: &[(&str, &str)]) -> Vec<Value> {
    let (mut params, mut options) = (Params::default(), Options::default());
    settings.iter().for_each(|(name, value)| params.set(name, value).unwrap());
    (options.params, options.witness) = (Some(params.into()), true);
    let answers = Spec::parse(&Registry::builtin(), text).unwrap().solve(&options).unwrap();
    answers.into_iter().map(|answer| answer.json).collect()
}

#[test]
fn the_fast_paths_and_the_checkpoints_agree_with_the_general_passes() {
    const NOT_DENSE: (&str, &str) = ("hmm_dense_looks", "1000");
    const STRIPED: (&str, &str) = ("hmm_striped_stages", "1");
    let variants: [&[_]; 6] = [
        &[],
        &[STRIPED],
        &[STRIPED, ("hmm_slab_cells", "100")],
        &[("hmm_dense_cells", "60")],
        &[NOT_DENSE, ("hmm_steady_every", "3")],
        &[NOT_DENSE, ("hmm_kept_states", "0")],
    ];
    let (random, mut solved) = (&mut Random::new(6), 0);
    for (mut machine, variant) in machines(4, 300).zip(variants.iter().cycle()) {
        // A run may have no dead end, or else the last gap would change its chance.
        machine.moves.iter_mut().for_each(|moves| moves[0] = (moves[0].0 % STATES, 1 + moves[0].1));
        machine.unfinished = STATES;
        machine.seen = Vec::from_iter((0..60).map(|_| match random.below(30) {
            moves @ 0..3 => Entry::Gap(moves, moves),
            3 => Entry::Look(random.below(STATES)),
            kind => Entry::Read(
                (kind < 7).then(|| random.below(3)),
                Some(random.range(-4..=if kind == 9 { 3000 } else { 16 }) as f64 / 4.0),
            ),
        }));
        let text = machine.spec(&["Probabilities", "Likeliest", "Likeliest, best: 1"]);
        let plain = [NOT_DENSE, ("hmm_steady_every", "1000")];
        let (quick, general) = (solve_with(&text, variant), solve_with(&text, &plain));
        let (ranked, general) = (&general[2], &general[0]);
        assert!(quick.iter().all(|answer| answer["status"] == general["status"]), "{text}");
        if general["status"] != "solved" {
            continue;
        }
        let [found, general] = [&quick[0], general].map(|it| &it["answer"]);
        assert_near(&found["log_likelihood"], general["log_likelihood"].as_f64().unwrap(), &text);
        assert_near(
            &quick[1]["answer"]["log_probability"],
            ranked["answer"]["log_probability"].as_f64().unwrap(),
            &text,
        );
        for (look, expected) in general["looks"].as_array().unwrap().iter().enumerate() {
            assert_eq!(found["looks"][look]["states"], expected["states"], "{text}");
            for (at, probability) in expected["probabilities"].as_array().unwrap().iter().enumerate() {
                assert_near(&found["looks"][look]["probabilities"][at], probability.as_f64().unwrap(), &text);
            }
        }
        (0..5).for_each(|at| {
            assert_near(
                &found["suspects"][at]["surprise"],
                general["suspects"][at]["surprise"].as_f64().unwrap(),
                &text,
            )
        });
        let parsed = Spec::parse(&Registry::builtin(), &text).unwrap();
        assert_eq!(
            parsed.verify("answers", quick[1].to_string().as_bytes(), &Options::default()).unwrap().valid,
            1,
            "{text}"
        );
        solved += 1;
    }
    assert!(solved > 100, "{solved}");
}

#[test]
fn runs_are_drawn_by_their_probability() {
    let mut compared = 0;
    for machine in machines(3, 30) {
        let (text, courses) = (machine.spec(&["Sample(n: 1500, seed: 4)"]), machine.courses());
        let (answer, total) = (solve(&text).remove(0), courses.iter().map(Course::chance).sum::<f64>());
        let mut tally = BTreeMap::<String, (&Value, f64)>::new();
        for sample in answer["answer"]["samples"].as_array().unwrap() {
            tally.entry(sample.to_string()).or_insert((sample, 0.0)).1 += 1.0;
        }
        for course in courses.iter().filter(|_| total > 0.0) {
            let (drawn, expected) = (
                tally.values().find(|it| course.is(it.0)).map_or(0.0, |it| it.1),
                1500.0 * course.chance() / total,
            );
            assert!(
                (drawn - expected).abs() <= 5.0 * expected.sqrt() + 2.0 * expected.min(1e-9) * 1e9,
                "{drawn} for {expected} in {text}"
            );
            compared += usize::from(expected > 50.0);
        }
    }
    assert!(compared > 50, "{compared}");
}

const SWITCH: &str = r#"state: { "on": "bool" }, moves: [(name: "stay", chance: 3), (name: "flip", set: { "on": "!on" })],
    readings: { "volts": (type: "real", chance: "normal(volts, int(on), 1)") }"#;

#[test]
fn a_state_that_a_reading_all_but_rules_out_comes_back() {
    for chance in [
        "normal(volts, 100 * int(on), 1)",
        "exp(-(volts - 100 * int(on)) * (volts - 100 * int(on)) / 2) / sqrt(6.283185307179586)",
    ] {
        let rules = format!(
            r#"state: {{ "on": "bool" }}, moves: [(name: "stay")], readings: {{ "volts": (type: "real", chance: "{chance}") }}"#
        );
        let seen = r#"seen: [Read({ "volts": 0 }), Read({ "volts": 0 }), Look("on")]"#;
        let answers = solve(&spec(
            &rules,
            &format!("(ask: Probabilities, {seen}), (ask: Likeliest, {seen}), (ask: Count, {seen})"),
        ));
        let ln = -10_000.0 - (2.0 * std::f64::consts::TAU).ln();
        assert_near(&answers[0]["answer"]["log_likelihood"], ln, chance);
        assert_eq!(
            answers[0]["answer"]["looks"][0],
            json!({ "count": 1, "states": ["on=true"], "probabilities": [1.0] })
        );
        assert_near(&answers[1]["answer"]["log_probability"], ln, chance);
        assert_eq!(answers[2]["answer"]["count"], "1");
    }
    let absurd = &solve(&spec(
        SWITCH,
        r#"(ask: Probabilities, seen: [Read({ "volts": "1e300" }), Read({ "volts": 1 })])"#,
    ))[0]["answer"];
    assert!(
        absurd["log_likelihood"].is_f64() && absurd["looks"][1]["probabilities"][1].as_f64() > Some(0.6),
        "{absurd}"
    );
}

#[test]
fn a_huge_gap_forgets_the_past_and_loses_no_probability() {
    for (gap, lengths) in
        [("1_000_000_000_000_000, 1_000_000_000_000_000", 1.0), ("0, 999_999_999_999_999", 1e15f64)]
    {
        let seen = format!(r#"seen: [Look("on"), Gap({gap}), Look("!on")]"#);
        let text = spec(SWITCH, &format!("(ask: Probabilities, {seen}), (ask: Likeliest, {seen})"));
        let answers = crate::common::answers(&Registry::builtin(), &text, &Options::default()).unwrap();
        assert_near(&answers[0].json["answer"]["log_likelihood"], 0.25f64.ln(), gap);
        let expected =
            (0.125 / lengths).ln() + if lengths == 1.0 { (1e15 - 1.0) * 0.75f64.ln() } else { 0.0 };
        let likeliest = &answers[1].json["answer"];
        assert!(
            (likeliest["log_probability"].as_f64().unwrap() / expected - 1.0).abs() < 1e-9,
            "{likeliest}"
        );
        assert_eq!(likeliest["states"], json!(["on=true", "on=false"]));
    }
}

#[test]
fn the_likeliest_run_pays_the_true_cost_of_a_very_unlikely_move() {
    let rules = r#"state: { "x": "0..3" }, start: { "x": 0 }, goal: "x > 0", moves: [(name: "stay"),
        (name: "far", when: "x == 0", set: { "x": 1 }, chance: "exp(-90000)"),
        (name: "near", when: "x == 0", set: { "x": 2 }, chance: "exp(-40000)")]"#;
    let looks = r#"Look("true"), "#.repeat(40);
    for seen in ["Gap(1, 1)", &looks, "Gap(1000000000000, 1000000000000)"] {
        let text = spec(rules, &format!("(ask: Likeliest, seen: [{seen}])"));
        let line = engine_on(&text, &["solve", "{}", "--format=json"]).json().remove(0);
        assert_near(&line["answer"]["log_probability"], -40000.0, seen);
        assert_eq!(line["answer"]["states"].as_array().unwrap().last().unwrap(), "x=2");
    }
}

/// So many states and looks that most layers are made twice.
#[test]
fn a_long_log_agrees_with_plain_passes() {
    const RING: usize = 400;
    let (random, mut at) = (&mut Random::new(5), 0);
    let read = Vec::from_iter((0..3000).map(|_| {
        at = (at + usize::from(random.chance(25))) % RING;
        at as f64 + random.range(-3000..=3000) as f64 / 1000.0
    }));
    let fit = |row: usize, x: usize| 0.99 * normal(read[row], x as f64, 2.0) + 1e-5;
    let pass = |rows: Vec<usize>, step: usize, join: fn(f64, f64) -> f64| {
        let (mut layer, mut ln, mut layers) = (vec![1.0 / RING as f64; RING], 0.0, Vec::new());
        for row in rows {
            let seen = Vec::from_iter((0..RING).map(|x| layer[x] * fit(row, x)));
            let total = seen.iter().copied().fold(0.0, join);
            ln += total.ln();
            let next =
                (0..RING).map(|x| join(0.75 * seen[x], 0.25 * seen[(x + step) % RING]) / total).collect();
            layers.push(std::mem::replace(&mut layer, next));
        }
        (ln, layers)
    };
    let (ln, past) = pass((0..3000).collect(), RING - 1, |a, b| a + b);
    let future = pass((0..3000).rev().collect(), 1, |a, b| a + b).1;

    let rules = r#"state: { "x": "0..400" }, moves: [(name: "stay", chance: 3), (name: "go", set: { "x": "(x + 1) % 400" })],
        readings: { "at": (type: "real", chance: "0.99 * normal(at, x, 2) + 0.00001") }"#;
    let log = scratch("log.csv", read.iter().fold("at\n".to_string(), |text, it| text + &format!("{it}\n")));
    let text = spec(rules, &format!("(ask: Probabilities, log: {log:?}), (ask: Likeliest, log: {log:?})"));
    let output = engine_on(&text, &["solve", "{}", "--format=json", "--witness"]);
    let answers = output.json();
    assert_near(&answers[0]["answer"]["log_likelihood"], ln, "the ring");
    assert_near(
        &answers[1]["answer"]["log_probability"],
        pass((0..3000).collect(), RING - 1, f64::max).0,
        "the ring",
    );
    for (row, look) in answers[0]["answer"]["looks"].as_array().unwrap().iter().enumerate() {
        let through = |x: usize| past[row][x] * fit(row, x) * future[2999 - row][x];
        let total: f64 = (0..RING).map(through).sum();
        for (state, found) in
            look["states"].as_array().unwrap().iter().zip(look["probabilities"].as_array().unwrap())
        {
            assert_near(found, through(state.as_str().unwrap()[2..].parse().unwrap()) / total, "the ring");
        }
        assert!(look["count"] == RING && look["omitted"].as_f64().is_none_or(|it| it < 1e-7), "{look}");
    }
    let verified = engine_on(&text, &["verify", "{}", "--answers", &scratch("answers", output.stdout)]);
    assert!(verified.code == 0 && verified.stdout.contains("1 valid"), "{verified:?}");
}

#[test]
fn verify_rejects_a_false_probability_or_history() {
    let text =
        spec(SWITCH, r#"(ask: Likeliest, seen: [Read({ "volts": 3 }), Gap(1, 2), Read({ "volts": -3 })])"#);
    let honest = solve(&text).remove(0);
    for (field, value, words) in [
        ("/answer/log_probability", json!(-1.5), "log probability is"),
        ("/answer/states/1", json!("on=true"), "at look 2"),
        ("/witness/looks/0", json!(1), "`looks` are not where"),
        ("/witness", json!({ "states": honest["answer"]["states"] }), "no `moves`"),
    ] {
        let mut line = honest.clone();
        *line.pointer_mut(field).unwrap() = value;
        let output = engine_on(&text, &["verify", "{}", "--answers", &scratch("answers", line.to_string())]);
        assert!(output.code == 1 && output.stderr.contains(words), "{output:?}");
    }
}

#[test]
fn why_names_the_reading_that_leaves_a_state_no_chance() {
    let rules = r#"state: { "on": "bool" }, moves: [(name: "stay"), (name: "flip", set: { "on": "!on" }, chance: 0)],
        readings: { "lamp": (type: "{dark, lit}", chance: "if on { 0.5 } else { real(int(lamp == dark)) }") }"#;
    let text =
        spec(rules, r#"(ask: Probabilities, seen: [Read({ "lamp": "dark" }), Read({ "lamp": "lit" })])"#);
    let why = engine_on(&text, &["why", "{}", "--step=1", "--state=on=false"]).stdout;
    assert!(why.contains("impossible because of look 2") && why.contains("lamp=lit has no chance"), "{why}");
}

#[test]
fn a_bad_chance_is_refused_at_its_place() {
    let faults = [
        ("chance: 3", r#"chance: "1 / 3""#, "1 / 3 divides integers"),
        ("chance: 3", r#"chance: "int(on) - 0.5""#, "the chance -0.5 is negative, in the state on=false"),
        ("chance: 3", r#"cost: "int(on) * sqrt(2)""#, "a real cannot depend on a variable"),
        ("int(on), 1)", "0, int(on))", "the deviation 0 is not positive"),
        (r#""volts": (type"#, r#""on": (type"#, "`on` is already the name of a variable"),
        (r#""real""#, r#""[bool; 2]""#, "the type of one value"),
        (r#""volts": 1"#, r#""volt": 1"#, "did you mean `volts`?"),
    ];
    for (right, wrong, words) in faults {
        let text = spec(SWITCH, r#"(ask: Probabilities, seen: [Read({ "volts": 1 }), Gap(1, 1)])"#)
            .replace(right, wrong);
        let output = engine_on(&text, &["solve", "{}"]);
        assert!(output.code == 2 && output.stderr.contains(words), "{output:?}");
    }
}
