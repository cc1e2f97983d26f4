//! `check`, `why`, `verify`, traces and limits on models, and the clock model against the clock plugin.

use engine::Random;
use serde_json::{Value, json};

use super::spec;
use crate::common::{engine, engine_on, scratch, shared_data, solve};

const LIFT: &str = "specs/model.ron";

#[test]
fn the_clock_model_agrees_with_the_clock_plugin() {
    let model = include_str!("../../specs/model-clock.ron");
    let digits = ["if hour < 10 { 10 } else { hour / 10 }", "hour % 10", "minute / 10", "minute % 10"];
    let rows = ["a", "fb", "g", "ec", "d"];
    let marks: Vec<(usize, char)> = rows
        .iter()
        .flat_map(|row| (0..4).flat_map(|digit| row.chars().map(move |segment| (digit, segment))))
        .collect();
    let (mut random, mut buses, mut cases) = (Random::new(1), String::new(), String::new());
    for _ in 0..40 {
        let (mut bus, mut case) = (Vec::new(), Vec::new());
        for look in 0..=random.below(4) {
            if look > 0 {
                let min = random.below(2000);
                let gap = format!("Gap({min}, {})", min + random.below(90));
                bus.push(gap.clone());
                case.push(gap);
            }
            let (mut face, mut condition) = (String::new(), String::from("true"));
            for &(digit, segment) in &marks {
                let (is_seen, is_lit) = (random.chance(12), random.chance(60));
                face += if !is_seen {
                    "? "
                } else if !is_lit {
                    ". "
                } else if "agd".contains(segment) {
                    "- "
                } else {
                    "| "
                };
                if is_seen {
                    condition += &format!(" && (lit[{}] & {segment} != 0) == {is_lit}", digits[digit]);
                }
            }
            bus.push(format!("Look({face:?})"));
            case.push(format!("Look({condition:?})"));
        }
        buses += &format!("(seen: [{}]),", bus.join(", "));
        cases += &format!("(seen: [{}]),", case.join(", "));
    }
    let by_model = solve(&format!("{} cases: [{cases}])", model.split_once("cases: [").unwrap().0));
    let by_plugin = solve(&format!("(problem: \"clock\", cases: [{buses}])"));
    assert!(by_plugin.iter().filter(|answer| answer["status"] == "solved").count() > 10);
    for (model, mut plugin) in by_model.into_iter().zip(by_plugin) {
        for look in plugin["answer"]["looks"].as_array_mut().unwrap() {
            for time in look["states"].as_array_mut().unwrap() {
                let (hour, minute) = time.as_str().unwrap().split_once(':').unwrap();
                *time = format!("hour={hour} minute={}", minute.parse::<u8>().unwrap()).into();
            }
        }
        assert_eq!(model["answer"], plugin["answer"]);
    }
}

#[test]
fn check_warns_only_of_what_it_proves() {
    let rules = r#"consts: { "top": "3" }, state: { "x": "0..1 << 60", "spare": "bool" }, start: { "x": "0" }, always: ["x <= top"],
        moves: [(name: "up", set: { "x": "x + 1" }), (name: "rare", when: "x == 1 << 50"), (name: "never", when: "top < 0")]"#;
    let warnings = |cases| {
        let output = engine_on(&spec(rules, cases), &["check", "{}"]);
        assert_eq!(output.code, 0, "{output:?}");
        ["`spare` is unused", "`up`", "`rare` is never", "`never` is never", "no start state"]
            .map(|words| output.stderr.contains(words))
    };
    assert_eq!(warnings("()"), [true, false, true, true, false]);
    assert_eq!(
        warnings(r#"(), (consts: { "top": "1 << 59" }, goal: "spare")"#),
        [false, false, false, true, false]
    );
    assert_eq!(warnings(r#"(consts: { "top": "-1" })"#), [true, false, false, false, true]);
}

#[test]
fn why_takes_a_state_by_its_name() {
    let why = |case, step, state| {
        engine(&["why", LIFT, "--case", case, "--step", step, "--state", state, "--format", "json"])
    };
    assert_eq!(why("1", "1", "door=shut, floor=1").json()[0]["witness"]["states"][0], "floor=1 door=shut");
    assert_eq!(why("1", "2", "floor=5 door=open").json()[0]["because"], json!([1]));
    assert_eq!(why("1", "2", "floor=4 door=open").json()[0]["because"], json!([]));
    assert_eq!(why("3", "1", "floor=9 door=open").json()[0]["possible"], true);
    assert_eq!(why("3", "1", "floor=8 door=open").json()[0]["possible"], false);
    assert!(
        ["floor=10 door=open", "floor", "flor=1 door=open"]
            .iter()
            .all(|state| why("1", "1", state).code == 2)
    );
}

#[test]
fn verify_rejects_each_kind_of_false_witness() {
    let answers = engine(&["solve", LIFT, "--format", "json", "--witness"]).json();
    let forgeries: [(usize, &str, Value, &str); 8] = [
        (2, "/witness/values/1/floor", json!(5), "does not agree with its `values`"),
        (0, "/witness/states/0", json!("floor=2 door=shut"), "breaks look 1"),
        (0, "/witness/states/1", json!("floor=8 door=open"), "cannot be reached"),
        (2, "/answer/cost", json!(27), "costs 28"),
        (2, "/witness/moves/0", json!("ride(d=-1)"), "does not follow"),
        (2, "/witness/states/0", json!("floor=2 door=shut"), "no start state"),
        (2, "/witness/gaps", json!([1, 2]), "gaps"),
        (
            2,
            "/witness",
            json!({ "moves": [], "states": ["floor=0 door=shut"], "gaps": [] }),
            "misses the goal",
        ),
    ];
    for (case, field, value, words) in forgeries {
        let mut answers = answers.clone();
        *answers[case].pointer_mut(field).unwrap() = value;
        let lines: String = answers.iter().map(|answer| format!("{answer}\n")).collect();
        let output = engine(&["verify", LIFT, "--answers", &scratch("answers.json", lines)]);
        assert!(
            output.code == 1 && (output.stdout.clone() + &output.stderr).contains(words),
            "{words}: {output:?}"
        );
    }
}

#[test]
fn verify_tells_apart_all_members_of_sets_of_any_size() {
    for (low, size) in [(0, 3), (0, 64), (1, 65), (-70, 128), (-1, 200), (i64::MAX - 130, 130)] {
        let top = low + (size - 1);
        let rules = format!(
            r#"state: {{ "held": "[set({low}..={top}); 2]", "n": "-1..=1" }},
            start: {{ "held": "[set([{low}]), set([])]", "n": "-1" }},
            moves: [(name: "take", set: {{ "held[1]": "set([{top}])", "n": "1" }})], goal: "{top} in held[1]""#
        );
        let text = spec(&rules, "(ask: Minimize)");
        let mut answer = solve(&text).remove(0);
        answer["witness"].as_object_mut().unwrap().remove("values");
        let verify =
            |line: String| engine_on(&text, &["verify", "{}", "--answers", &scratch("answers", line)]);
        let honest = verify(answer.to_string());
        assert!(honest.code == 0 && honest.stdout.contains("1 valid"), "{size}: {honest:?}");
        for other in [top - 1, low.max(top - 64)] {
            let forged = verify(answer.to_string().replace(&format!("{{{top}}}"), &format!("{{{other}}}")));
            assert!(forged.code == 1 && format!("{forged:?}").contains("does not follow"), "{forged:?}");
        }
    }
}

#[test]
fn traces_chain_up_and_change_no_answer() {
    let trace = scratch("trace.json", "");
    assert_eq!(engine(&["solve", LIFT, "--trace", &trace]), engine(&["solve", LIFT]));
    let mut left = std::collections::BTreeMap::new();
    for event in std::fs::read_to_string(trace).unwrap().lines().map(|line| line.parse::<Value>().unwrap()) {
        let earlier = left.insert((event["case"].as_u64(), event["step"].as_u64()), event["after"].clone());
        assert!(earlier.is_none_or(|after| after == event["before"]), "{event}");
    }
    assert_eq!(left.into_values().collect::<Vec<_>>()[..2], [2, 1]);
}

/// Millions of states, of which a sweep holds a few thousand.
const WIDE: &str = r#"state: { "i": "0..=9000", "w": "0..=1000" }, start: { "i": "0", "w": "0" },
    moves: [(name: "take", set: { "i": "i + 1", "w": "w + i % 7" }), (name: "skip", set: { "i": "i + 1" })]"#;

#[test]
fn a_trace_that_meets_a_limit_leaves_the_answer() {
    let output =
        engine_on(&spec(WIDE, "(ask: Minimize, steps: 1000)"), &["solve", "{}", "--max-memory", "4M", "-v"]);
    assert_eq!((output.code, &*output.stdout), (0, "1000\n"), "{output:?}");
    assert!(output.stderr.contains("the trace is partial"), "{output:?}");
}

#[test]
#[cfg(target_os = "linux")]
fn growing_tables_keep_within_the_memory_limit() {
    use std::process::{Command, Stdio};

    let path = scratch("wide.ron", spec(WIDE, "(steps: 6000)"));
    let mut command = Command::new(env!("CARGO_BIN_EXE_engine"));
    command.args(["solve", &path, "--max-memory", "100M"]).stdout(Stdio::null()).stderr(Stdio::null());
    let (mut child, mut peak) = (command.spawn().unwrap(), 0);
    while child.try_wait().unwrap().is_none() {
        let status = std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
        peak = line.map_or(peak, |kibibytes| kibibytes.trim().parse().unwrap());
        std::thread::sleep(std::time::Duration::from_millis(1));
    }
    assert_eq!(child.wait().unwrap().code(), Some(3));
    assert!(peak <= 105 << 10, "{peak} KiB");
}

#[test]
fn limits_stop_every_kind_of_long_loop() {
    let counter = r#"state: { "x": "0..1 << 62" }, moves: [(name: "up", set: { "x": "x + 1" })]"#;
    let cases = [
        "(steps: 1)",
        r#"(start: { "x": "0" })"#,
        r#"(start: { "x": "0" }, ask: Minimize, goal: "x < 0")"#,
        r#"(start: { "x": "0" }, ask: Maximize)"#,
        r#"(start: { "x": "0" }, ask: Count, steps: 1_000_000_000_000_000)"#,
        r#"(start: { "x": "0" }, steps: 0, goal: "all(i in 0..1 << 62, i >= x)")"#,
        r#"(consts: { "n": "count(i in 0..1 << 62, true)" })"#,
    ];
    let output = engine_on(
        &spec(counter, &cases.join(",")),
        &["solve", "{}", "--format", "json", "--time-limit", "0.1"],
    );
    assert!(
        output.code == 3 && output.json().iter().all(|answer| answer["status"] == "unknown"),
        "{output:?}"
    );
    let output = engine_on(
        &spec(counter, &cases[..4].join(",")),
        &["solve", "{}", "--format", "json", "--max-memory", "4M"],
    );
    assert!(
        output.code == 3 && output.json().iter().all(|answer| answer["status"] == "unknown"),
        "{output:?}"
    );
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_shared_models_give_the_answers_in_their_comments() {
    for model in ["dominoes", "eight-puzzle", "hanoi", "knapsack", "salbp", "tardiness", "tsptw"] {
        let text = std::fs::read_to_string(shared_data().join(format!("../models/{model}.ron"))).unwrap();
        let comments = text.lines().filter_map(|line| line.split_once("), // "));
        assert_eq!(
            engine_on(&text, &["solve", "{}"]).stdout,
            comments.map(|(_, answer)| format!("{answer}\n")).collect::<String>()
        );
    }
}

#[test]
fn why_keeps_a_look_that_guards_an_expression() {
    let rules = r#"state: {"x": "0..4"}, moves: [(name: "m", when: "6 / x > 0")]"#;
    for looks in [r#"Look("x > 0"), Look("x > 9")"#, r#"Look("x > 0"), Gap(0, 0), Look("6 / x > 9")"#] {
        let output = engine_on(&spec(rules, &format!("(seen: [{looks}])")), &["why", "{}", "--format=json"]);
        assert_eq!((output.code, &output.json()[0]["because"]), (0, &json!([1, 2])), "{output:?}");
    }
    let pinned = spec(rules, r#"(seen: [Look("x > 0"), Look("true")])"#);
    assert_eq!(engine_on(&pinned, &["why", "{}", "--step=1", "--state=x=0"]).code, 0);
}

#[test]
fn a_constant_is_overridden_in_the_cases_that_have_it() {
    let cases = r#"(consts: {"k": 1}, goal: "x == k"), (goal: "x == 0")"#;
    let text = spec(r#"state: {"x": "0..4"}, moves: []"#, cases);
    let output = engine_on(&text, &["solve", "{}", "--const=k=3"]);
    assert_eq!((output.code, &*output.stdout, &*output.stderr), (0, "end: x=3\nend: x=0\n", ""));
    let output = engine_on(&text, &["solve", "{}", "--const=kk=3"]);
    assert!(output.code == 2 && output.stderr.contains("did you mean `k`?"), "{output:?}");
}
