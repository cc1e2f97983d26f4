//! Fits, inputs, sequences and forecasts, against sums over all runs and against planted constants.

use std::f64::consts::TAU;

use engine::Random;
use serde_json::{Value, json};

use crate::common::{Output, engine_on, scratch};

pub fn spec(rules: &str) -> String {
    format!("(problem: \"model\", rules: (\n{rules}\n))")
}

pub fn run(rules: &str, log: &str, more: &[&str]) -> Output {
    engine_on(
        &spec(rules),
        &[&["solve", "{}", "--format=json", "--log", &scratch("log.csv", log)], more].concat(),
    )
}

fn answer(rules: &str, log: &str, more: &[&str]) -> Value {
    let output = run(rules, log, more);
    assert_eq!(output.code, 0, "{output:?}");
    output.json().remove(0)["answer"].take()
}

pub fn uniform(random: &mut Random) -> f64 {
    (random.below(1 << 30) as f64 + 0.5) / f64::from(1 << 30)
}

fn gauss(random: &mut Random) -> f64 {
    (-2.0 * uniform(random).ln()).sqrt() * (TAU * uniform(random)).cos()
}

fn normal(x: f64, mean: f64, sd: f64) -> f64 {
    (-0.5 * ((x - mean) / sd).powi(2)).exp() / (sd * TAU.sqrt())
}

pub fn assert_near(found: &Value, wanted: f64, tolerance: f64) {
    assert!(found.as_f64().is_some_and(|it| (it - wanted).abs() <= tolerance), "{found} is not {wanted}");
}

pub const HEATER: &str = r#"state: { "on": "bool" }, inputs: { "cold": "real" }, sequence: "room", clock: (column: "t", move: "1"),
    start_chance: "if on { 0.1 + cold } else { 1 }",
    moves: [(name: "stay"), (name: "flip", set: { "on": "!on" }, chance: "if on { 0.3 } else { cold * cold }")],
    readings: {
        "fan": (type: "bool", chance: "if fan == on { 0.8 } else { 0.2 }"),
        "heat": (type: "real", chance: "normal(heat, int(on) * 2 + int(fan) - cold, 1.5)"),
    }"#;

/// A row under [`HEATER`].
#[derive(Clone)]
pub struct Row {
    pub room: usize,
    pub time: u64,
    pub cold: f64,
    pub read: Option<(bool, f64)>,
}

pub fn heater_log(random: &mut Random, rows: usize) -> (Vec<Row>, String) {
    let (mut times, mut log) = ([0; 2], String::from("room,t,cold,fan,heat\n"));
    let row = |_| {
        let (room, cold) = (random.below(2), random.below(4) as f64 / 2.0);
        times[room] += random.below(3) as u64;
        let read = random.chance(80).then(|| (random.chance(50), random.range(-20..=40) as f64 / 10.0));
        log += &format!(
            "r{room},{},{cold},{}\n",
            times[room],
            read.map_or(",".into(), |(fan, heat)| format!("{fan},{heat}"))
        );
        Row { room, time: times[room], cold, read }
    };
    (Vec::from_iter((0..rows).map(row)), log)
}

/// Each run of one room, as its states at the rows and its weight.
pub fn heater_runs(rows: &[&Row]) -> Vec<(Vec<bool>, f64)> {
    let whole = 1.1 + rows[0].cold;
    let mut runs = vec![(Vec::new(), false, 1.0 / whole), (Vec::new(), true, 1.0 - 1.0 / whole)];
    for (at, row) in rows.iter().enumerate() {
        for _ in rows[at.saturating_sub(1)].time..row.time {
            let both = |(states, on, weight): (Vec<bool>, bool, f64)| {
                let flip = if on { 0.3 } else { row.cold * row.cold };
                [(states.clone(), on, weight / (1.0 + flip)), (states, !on, weight * flip / (1.0 + flip))]
            };
            runs = runs.into_iter().flat_map(both).collect();
        }
        for (states, on, weight) in &mut runs {
            states.push(*on);
            *weight *= row.read.map_or(1.0, |(fan, heat)| {
                (if fan == *on { 0.8 } else { 0.2 })
                    * normal(heat, f64::from(*on) * 2.0 + f64::from(fan) - row.cold, 1.5)
            });
        }
    }
    runs.into_iter().map(|it| (it.0, it.2)).collect()
}

pub fn chance_of(look: &Value, state: &str) -> Value {
    look["states"]
        .as_array()
        .unwrap()
        .iter()
        .position(|it| it == state)
        .map_or(json!(0), |at| look["probabilities"][at].clone())
}

#[test]
fn mixed_sequences_with_inputs_and_gaps_are_the_sum_over_all_their_runs() {
    for seed in 0..12 {
        let (rows, log) = heater_log(&mut Random::new(seed), 9);
        let [smoothed, likeliest] =
            ["--ask=probabilities", "--ask=likeliest"].map(|ask| answer(HEATER, &log, &[ask]));
        let (mut ln, mut ln_best) = (0.0, 0.0);
        for room in 0..2 {
            let (looks, own): (Vec<_>, Vec<_>) =
                rows.iter().enumerate().filter(|it| it.1.room == room).unzip();
            let runs = if own.is_empty() { continue } else { heater_runs(&own) };
            let total: f64 = runs.iter().map(|it| it.1).sum();
            let best = runs.iter().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap();
            (ln, ln_best) = (ln + total.ln(), ln_best + best.1.ln());
            for (at, &look) in looks.iter().enumerate() {
                assert_eq!(smoothed["looks"][look]["sequence"], format!("r{room}"));
                assert_near(
                    &chance_of(&smoothed["looks"][look], "on=true"),
                    runs.iter().filter(|it| it.0[at]).map(|it| it.1 / total).sum(),
                    1e-12,
                );
            }
            let told = Vec::from_iter(looks.iter().map(|&look| likeliest["states"][look] == "on=true"));
            assert!(runs.iter().any(|it| it.0 == told && it.1 > best.1 * (1.0 - 1e-9)), "{log}");
        }
        assert_near(&smoothed["log_likelihood"], ln, 1e-10);
        assert_near(&likeliest["log_probability"], ln_best, 1e-10);
    }
}

const TWO_LEVELS: &str = r#"consts: { "mean": "[-1, 4]", "sd": "[2, 2]", "flip": "0.3" },
    fit: { "mean": "real", "sd": "positive", "flip": "chance" }, state: { "s": "0..2" },
    moves: [(name: "stay", chance: "1 - flip"), (name: "flip", set: { "s": "1 - s" }, chance: "flip")],
    readings: { "x": (type: "real", chance: "normal(x, mean[s], sd[s])") }"#;

fn two_levels(seed: u64, rows: usize) -> String {
    let (mut random, mut state) = (Random::new(seed), 0);
    let row = |_| {
        state ^= usize::from(random.chance(10));
        format!("{:.5}\n", [0.0, 3.0][state] + [1.0, 1.5][state] * gauss(&mut random))
    };
    format!("x\n{}", String::from_iter((0..rows).map(row)))
}

#[test]
fn planted_constants_come_back_within_their_standard_errors() {
    let mut deviations = Vec::new();
    for seed in 0..20 {
        let found = answer(TWO_LEVELS, &two_levels(seed, 1500), &["--ask=fit"]);
        assert_eq!(found["converged"], true);
        for (pointer, planted) in
            [("mean/0", 0.0), ("mean/1", 3.0), ("sd/0", 1.0), ("sd/1", 1.5), ("flip", 0.1)]
        {
            let [value, error] = ["consts", "errors"]
                .map(|it| found.pointer(&format!("/{it}/{pointer}")).unwrap().as_f64().unwrap());
            deviations.push((value - planted) / error);
        }
    }
    let spread = (deviations.iter().map(|it| it * it).sum::<f64>() / deviations.len() as f64).sqrt();
    assert!(
        (0.8..1.25).contains(&spread) && deviations.iter().all(|it| it.abs() < 4.0),
        "{spread}: {deviations:?}"
    );
}

#[test]
fn the_answer_is_a_data_file_under_which_the_log_has_that_likelihood() {
    let log = &two_levels(1, 300);
    let fitted = run(TWO_LEVELS, log, &["--ask=fit"]);
    let found = &fitted.json()[0]["answer"];
    for data in [&fitted.stdout, &found["consts"].to_string()] {
        let again =
            answer(TWO_LEVELS, log, &["--ask=probabilities", "--input", &scratch("fitted.json", data)]);
        assert_near(&again["log_likelihood"], found["log_likelihood"].as_f64().unwrap(), 1e-9);
    }
}

#[test]
fn a_limit_keeps_constants_that_are_no_worse_than_the_start() {
    let log = &two_levels(2, 2000);
    let start = answer(TWO_LEVELS, log, &["--ask=probabilities"])["log_likelihood"].as_f64();
    let stopped = run(TWO_LEVELS, log, &["--ask=fit", "--work-limit=250000"]);
    let best = &stopped.json()[0]["best"];
    assert!(
        stopped.code == 3 && best["converged"] == false && best["log_likelihood"].as_f64() > start,
        "{stopped:?}"
    );
}

#[test]
fn a_start_at_which_the_states_are_alike_is_left_and_restarts_lose_nothing() {
    let (log, alike) = (&two_levels(3, 600), &TWO_LEVELS.replace("[-1, 4]", "[1, 1]"));
    let best = answer(TWO_LEVELS, log, &["--ask=fit"])["log_likelihood"].as_f64().unwrap();
    for more in [&["--ask=fit"][..], &["--ask=fit", "--restarts=3", "--seed=5"]] {
        assert_near(&answer(alike, log, more)["log_likelihood"], best, 1e-3);
    }
}

#[test]
fn what_a_fit_cannot_tell_is_said() {
    let unused = TWO_LEVELS.replace("[-1, 4]", "[-1, 4, 9]");
    let output = run(&unused, &two_levels(4, 300), &["--ask=fit"]);
    let found = &output.json()[0]["answer"];
    assert_eq!((&found["undetermined"], &found["errors"]["mean"][2]), (&json!(["mean[2]"]), &Value::Null));
    assert!(
        output.stderr.contains("cannot determine `mean[2]`") && found["errors"]["mean"][1].is_f64(),
        "{output:?}"
    );

    let summed = TWO_LEVELS
        .replace("mean[s]", "mean[s] + shift")
        .replace("fit: {", r#"fit: { "shift": "real", "#)
        .replace("consts: {", r#"consts: { "shift": "0", "#);
    assert_eq!(
        answer(&summed, &two_levels(4, 300), &["--ask=fit"])["undetermined"],
        json!(["shift", "mean[0]", "mean[1]"])
    );

    let output = run(TWO_LEVELS, &(two_levels(5, 40) + &"-1\n".repeat(60)), &["--ask=fit"]);
    assert!(
        output.stderr.contains("`sd[0]` collapses to zero")
            && output.json()[0]["answer"]["converged"] == false,
        "{output:?}"
    );
}

#[test]
fn fits_and_logs_that_would_mislead_are_refused() {
    let die = |range: &str| {
        format!(
            r#"consts: {{ "p": "[0.3, 0.3, 0.4]" }}, fit: {{ "p": "{range}" }}, state: {{ "s": "0..1" }},
        moves: [(name: "stay")], readings: {{ "x": (type: "0..3", chance: "p[x]") }}"#
        )
    };
    let throws = "x\n0\n1\n1\n2\n2\n2\n2\n2\n";
    let found = answer(&die("shares"), throws, &["--ask=fit"]);
    assert_near(&found["consts"]["p"][2], 0.625, 1e-3);
    assert_near(&found["errors"]["p"][2], (0.625f64 * 0.375 / 8.0).sqrt(), 1e-3);
    let heater = "room,t,cold,fan,heat\na,0,1,yes,2\n";
    for (rules, log, ask, cause) in [
        (die("chance"), throws, "fit", "sum to"),
        (die("chances"), throws, "fit", "`chances` is no range"),
        (die("shares").replace("0.4", "0.6"), throws, "fit", "starts with a sum of 1.2"),
        (die("positive").replace("0.4", "-1"), throws, "fit", "`p[2]` starts at -1"),
        (
            die("shares").replace("\"stay\"", "\"stay\", when: \"p[0] > 0\""),
            throws,
            "fit",
            "only a chance may use it",
        ),
        (HEATER.into(), heater, "fit", "no constant to fit"),
        (HEATER.into(), heater, "count", "moves depend on inputs"),
        (
            HEATER.into(),
            &format!("{heater}a,1,,yes,2\n"),
            "probabilities",
            "log.csv:3:1: case 1: the row has no `cold`",
        ),
        (HEATER.into(), &format!("{heater}a,1,1,,2\n"), "probabilities", "depends on `fan`"),
        (HEATER.into(), &format!("{heater},1,1,no,2\n"), "probabilities", "the row has no sequence"),
    ] {
        let output = run(&rules, log, &["--ask", ask]);
        assert!(output.code == 2 && output.stderr.contains(cause), "{cause}: {output:?}");
    }
}

#[test]
fn files_are_sequences_and_threads_change_nothing() {
    let logs = Vec::from_iter((0..3).map(|seed| two_levels(seed, 4200)));
    let alone = logs
        .iter()
        .map(|log| answer(TWO_LEVELS, log, &["--ask=probabilities"])["log_likelihood"].as_f64().unwrap());
    let more = logs[1..].iter().map(|log| format!("--log={}", scratch("more.csv", log)));
    let more = Vec::from_iter(more);
    let together = |ask, threads| answer(TWO_LEVELS, &logs[0], &[ask, threads, &more[0], &more[1]]);
    let smoothed = together("--ask=probabilities", "--threads=2");
    assert_near(&smoothed["log_likelihood"], alone.sum(), 1e-7);
    assert!(smoothed["looks"][4200]["sequence"].as_str().unwrap().ends_with("more.csv"));
    assert_eq!(together("--ask=fit", "--threads=1"), together("--ask=fit", "--threads=3"));
}

#[test]
fn a_forecast_has_the_mean_and_the_band_of_each_family() {
    for (ty, chance, mean, band) in [
        ("real", "normal(x, 1000, 0.01)", 1000.0, [999.983_551, 1_000.016_449]),
        ("real", "exponential(x, 2)", 2.0, [0.102_587, 5.991_465]),
        ("real", "gamma(x, 0.5, 2)", 1.0, [0.003_932, 3.841_459]),
        ("real", "lognormal(x, 1, 0.5)", 1.125f64.exp(), [1.194_315, 6.186_855]),
        ("real", "exp(-abs(x - 700)) / 2", 700.0, [697.697_415, 702.302_585]),
        ("0..1000000", "poisson(x, 4)", 4.0, [1.0, 8.0]),
        ("0..=10", "binomial(x, 10, 0.3)", 3.0, [1.0, 5.0]),
    ] {
        let rules = format!(
            r#"state: {{ "s": "0..1" }}, moves: [(name: "stay")], readings: {{ "x": (type: "{ty}", chance: "{chance}") }}"#
        );
        let next = &answer(&rules, "x\n3\n", &["--ask=probabilities", "--ahead=1"])["forecast"][0];
        assert_near(&next["expected"]["x"], mean, 1e-4);
        (0..2).for_each(|end| assert_near(&next["band"]["x"][end], band[end], (band[1] - band[0]) / 200.0));
    }
}

#[test]
fn a_forecast_goes_on_from_the_last_look_of_each_sequence() {
    let (rows, log) = heater_log(&mut Random::new(7), 8);
    let found = answer(HEATER, &log, &["--ask=probabilities", "--ahead=3"]);
    assert_eq!(found["forecast"].as_array().unwrap().len(), 6);
    for next in found["forecast"].as_array().unwrap() {
        let mut own = Vec::from_iter(rows.iter().filter(|it| next["sequence"] == format!("r{}", it.room)));
        let last = own[own.len() - 1];
        let future = Row { time: last.time + next["ahead"].as_u64().unwrap(), read: None, ..last.clone() };
        own.push(&future);
        let runs = heater_runs(&own);
        let on = runs.iter().filter(|it| it.0[own.len() - 1]).map(|it| it.1).sum::<f64>()
            / runs.iter().map(|it| it.1).sum::<f64>();
        assert_near(&chance_of(next, "on=true"), on, 1e-12);
        assert_near(&next["chances"]["fan"]["true"], 0.2 + 0.6 * on, 1e-9);
        assert_near(&next["expected"]["heat"], 2.0 * on + 0.2 + 0.6 * on - last.cold, 1e-7);
    }
    let page = scratch("page.html", "");
    let output = engine_on(
        &spec(HEATER),
        &["report", "{}", "--log", &scratch("log.csv", log), "--ask=probabilities", "--ahead=3", "-o", &page],
    );
    assert!(
        output.stderr.is_empty()
            && std::fs::read_to_string(page).unwrap().contains("heat of r1: the mean, and a band"),
        "{output:?}"
    );
}

#[test]
fn a_state_that_is_far_too_unlikely_for_a_float_still_comes_back() {
    let rules = r#"state: { "s": "0..2" }, sequence: "run", moves: [(name: "stay")],
        readings: { "x": (type: "real", chance: "normal(x, 100 * s, 1)") }"#;
    let found = answer(rules, "run,x\na,0\nb,0\na,100\na,100\n", &["--ask=probabilities"]);
    assert_near(&chance_of(&found["looks"][0], "s=1"), 1.0, 1e-12);
    assert_near(&found["log_likelihood"], -5000.0 - 2.0 * TAU.ln() + 0.25f64.ln(), 1e-8);
}

#[test]
fn a_spread_with_a_floor_ends_on_it_and_its_mean_is_determined() {
    let floored = TWO_LEVELS.replace("sd[s])", "0.01 + sd[s])");
    let found = answer(&floored, &(two_levels(5, 40) + &"-1\n".repeat(100)), &["--ask=fit"]);
    assert_eq!(
        [&found["converged"], &found["at_end"], &found["undetermined"]],
        [&json!(true), &json!(["sd[0]"]), &json!([])]
    );
    assert_near(&found["errors"]["mean"][0], 0.01 / 10.0, 1e-4);
}

#[test]
fn a_chance_whose_maximum_is_0_or_1_has_no_standard_error() {
    let rules = TWO_LEVELS
        .replace("consts: {", r#"start_chance: "first[s]", consts: { "first": "[0.5, 0.5]", "#)
        .replace("fit: {", r#"fit: { "first": "shares", "#);
    let found = answer(&rules, &two_levels(6, 300), &["--ask=fit"]);
    assert_eq!((&found["at_end"], &found["undetermined"]), (&json!(["first[0]", "first[1]"]), &json!([])));
    assert!(found["errors"]["first"][1].is_null() && found["errors"]["flip"].is_f64(), "{found}");
}

#[test]
fn restarts_find_data_that_lies_far_from_the_guesses() {
    let (log, far) = (&two_levels(7, 400), &TWO_LEVELS.replace("[-1, 4]", "[272, 277]"));
    let best = answer(TWO_LEVELS, log, &["--ask=fit"])["log_likelihood"].as_f64().unwrap();
    assert_near(&answer(far, log, &["--ask=fit", "--restarts=5"])["log_likelihood"], best, 1e-3);
}

#[test]
fn forecasts_allow_for_a_chance_of_exactly_0_and_for_heavy_tails() {
    let forecast = |chance: &str| {
        let rules = format!(
            r#"state: {{ "s": "0..1" }}, moves: [(name: "stay")], readings: {{ "x": (type: "real", chance: "{chance}") }}"#
        );
        let output = run(&rules, "x\n2\n", &["--ask=probabilities", "--ahead=1"]);
        (output.json()[0]["answer"]["forecast"][0].clone(), output.stderr)
    };
    let (rain, _) = forecast("if x == 0 { 0.6 } else { 0.4 * exponential(x, 5) }");
    assert_near(&rain["expected"]["x"], 2.0, 1e-6);
    assert_near(&rain["band"]["x"][0], 0.0, 0.0);
    assert_near(&rain["band"]["x"][1], 5.0 * 8f64.ln(), 0.02);
    assert_near(&forecast("lognormal(x, 0, 8)").0["expected"]["x"], 32f64.exp(), 1e-4 * 32f64.exp());
    let (half, warning) = forecast("0.5 * normal(x, 0, 1)");
    assert!(half["expected"]["x"].is_null() && warning.contains("`x` has no forecast"), "{warning}");
}
