//! Large searches: their threads, their memory, and how their runs are shown.

use engine::session::{Progress, Watcher};
use engine::{Options, Random, Registry, Spec, Status, Strategy};
use serde_json::json;

use super::spec;
use crate::common::{engine, engine_on, scratch, shared_data, solve};

const FIFTEEN: &str = "specs/model-fifteen.ron";
const HARD_EIGHT: [&str; 2] = ["--const=n=3", "--const=board=[8, 7, 6, 0, 4, 1, 2, 5, 3]"];

/// Jobs without precedences, for `specs/model-tardiness.ron`.
fn jobs(count: usize) -> String {
    let random = &mut Random::new(1);
    let mut draw = |most| Vec::from_iter((0..count).map(|_| random.range(1..=most)));
    let data = json!({ "length": draw(9), "weight": draw(4), "due": draw(6), "after": vec![[0; 0]; count] });
    scratch("jobs.json", data.to_string())
}

#[test]
fn the_best_run_does_not_depend_on_the_threads() {
    let jobs = jobs(17);
    for search in ["auto", "astar", "beam"] {
        let run = |threads| {
            let options = ["--input", &jobs, "--witness", "--search", search, "--threads", threads];
            engine(&[&["solve", "specs/model-tardiness.ron"], &options[..]].concat())
        };
        let alone = run("1");
        assert_eq!((alone.code, alone.stdout.lines().count()), (0, 19), "{alone:?}");
        assert_eq!([run("2"), run("5")], [run("1"), alone]);
    }
}

#[test]
fn the_beam_goes_on_where_all_states_do_not_fit() {
    let rules = r#"state: { "x": "0..=700", "y": "0..=700" }, start: { "x": 0, "y": 0 }, goal: "x + y == 1400",
        moves: [(name: "across", set: { "x": "x + 1" }, cost: "1 + y % 2"), (name: "down", set: { "y": "y + 1" })]"#;
    let text = spec(rules, "(ask: Minimize)");
    let run = |search| engine_on(&text, &["solve", "{}", "--max-memory=4M", "--search", search]);
    assert_eq!((run("astar").stdout, run("auto").stdout), ("unknown\n".into(), "1400\n".into()));
}

/// The first limit leaves no room for a second thread. The second has none for a whole layer's successors.
#[test]
fn a_search_that_fits_on_one_thread_fits_on_two() {
    let rules = r#"state: { "x": "0..2000", "t": "0..=3" }, start: { "t": 0 }, goal: "t == 3",
        moves: [(name: "go", each: { "d": "0..600" }, set: { "x": "(x + d) % 2000", "t": "t + 1" })]"#;
    let text = spec(rules, "(ask: Minimize)");
    for limit in ["--max-memory=20M", "--max-memory=44M"] {
        let output = engine_on(&text, &["solve", "{}", "--search=astar", "--threads=2", limit]);
        assert_eq!(output.stdout, "3\n", "{output:?}");
    }
}

#[test]
fn a_plan_comes_early_and_the_bound_closes_in() {
    let (jobs, mut last) = (jobs(22), (i64::MAX, i64::MIN));
    for work in ["100000", "3000000", "30000000"] {
        let options = ["--input", &jobs, "--format=json", "--work-limit", work];
        let line = engine(&[&["solve", "specs/model-tardiness.ron"], &options[..]].concat()).json().remove(0);
        let now = (line["best"]["cost"].as_i64().unwrap(), line["bound"].as_i64().unwrap());
        assert!(now.0 <= last.0 && now.1 > last.1 && now.1 < now.0, "{last:?} {now:?}");
        last = now;
    }
}

#[test]
fn a_sliding_puzzle_takes_its_fewest_moves_by_every_search() {
    for search in ["auto", "astar", "beam"] {
        let output = engine(&[&["solve", FIFTEEN, "--case=2", "--search", search], &HARD_EIGHT[..]].concat());
        assert_eq!(output.stdout, "31\n", "{output:?}");
    }
}

#[test]
fn a_witness_draws_its_states_and_gives_their_values() {
    let rules = r#"state: { "lit": "set(0..2)", "mode": "{a, b}" }, start: { "lit": "set([])", "mode": "b" },
        moves: [(name: "light", set: { "lit": "insert(lit, 1)" })], goal: "1 in lit", show: (grid: "[[0 in lit, 1 in lit]]")"#;
    let text = spec(rules, "(ask: Minimize)");
    let expected = json!({
        "moves": ["light"], "states": ["lit={} mode=b", "lit={1} mode=b"], "gaps": [],
        "values": [{ "lit": [], "mode": "b" }, { "lit": [1], "mode": "b" }],
    });
    assert_eq!(solve(&text)[0]["witness"], expected);
    let shown = "1\nstart  lit={} mode=b\n  . .\nlight  lit={1} mode=b\n  . #\n";
    assert_eq!(engine_on(&text, &["solve", "{}", "--witness"]).stdout, shown);
}

#[test]
fn why_takes_part_of_a_state() {
    let why = |state| {
        engine(&["why", "specs/model.ron", "--step=2", "--format=json", "--state", state]).json().remove(0)
    };
    for (part, is_possible) in
        [("floor=3", true), ("door=open", true), ("floor=5", false), ("door=shut", false)]
    {
        assert_eq!(why(part)["possible"], is_possible, "{part}");
    }
    assert_eq!(why("door=shut")["because"], json!([2]));
}

#[test]
#[ignore = "needs ../shared/data"]
fn public_optima_lie_between_the_best_and_the_bound() {
    let (folder, mut proved) = (shared_data().join("planning"), 0);
    for line in std::fs::read_to_string(folder.join("optima.tsv")).unwrap().lines() {
        let (file, optimum) = line.split_once('\t').unwrap();
        let (Ok(optimum), data) = (optimum.parse::<i64>(), folder.join(file)) else { continue };
        let spec = match file.split_once('/').unwrap().0 {
            "tsptw" => "specs/model-windows.ron",
            "salbp" => "specs/model-assembly.ron",
            _ => "specs/model-tardiness.ron",
        };
        let case = [spec, "--input", data.to_str().unwrap()];
        let output = engine(
            &[&["solve"], &case[..], &["--format=json", "--witness", "--work-limit=50000000"]].concat(),
        );
        let answer = output.json().remove(0);
        let cost = answer["answer"]["cost"].as_i64();
        let (bound, best) = (cost.or(answer["bound"].as_i64()), cost.or(answer["best"]["cost"].as_i64()));
        assert!((bound.unwrap()..=best.unwrap()).contains(&optimum), "{answer}");
        let answers = scratch("answers.jsonl", output.stdout);
        assert_eq!(engine(&[&["verify"], &case[..], &["--answers", &answers]].concat()).code, 0, "{file}");
        proved += usize::from(cost.is_some());
    }
    assert!(proved > 15, "{proved}");
}

#[test]
fn a_watcher_hears_of_each_better_run_and_can_answer_with_it() {
    let jobs = r#"consts: { "n": "9" }, state: { "done": "set(0..n)" }, start: { "done": "set([])" }, goal: "len(done) == n",
        moves: [(name: "run", each: { "j": "set(0..n) - done" }, set: { "done": "insert(done, j)" },
            cost: "(1 + j * 3 % 5) * max(0, sum(k in done, 1 + k * 7 % 11) - j * 37 % 20)")]"#;
    let ways = [("", Strategy::Auto), ("steps: 9", Strategy::Beam), ("steps: 9", Strategy::Auto)];
    for (case, strategy) in ways {
        let text = format!(r#"(problem: "model", ask: Minimize, rules: ({jobs}), cases: [({case})])"#);
        let spec = Spec::parse(&Registry::builtin(), &text).unwrap();
        let (sender, heard) = std::sync::mpsc::channel();
        let mut options = Options::default();
        (options.witness, options.search) = (true, Some(strategy));
        let plain = options.clone();
        let watch =
            move |it: Progress| it.plan.into_iter().for_each(|run| sender.send((it.incumbent, run)).unwrap());
        options.watcher = Some(Watcher::new(watch).with_plans());
        assert_eq!(spec.solve(&options).unwrap()[0].text, spec.solve(&plain).unwrap()[0].text);

        let heard = Vec::from_iter(heard.try_iter());
        assert!(!heard.is_empty() && heard.is_sorted_by(|a, b| a.0 > b.0), "{case}: {heard:?}");
        for (cost, run) in heard {
            let printout = spec.print_stopped(&run, Some(1), "", &plain).unwrap();
            let line: serde_json::Value = serde_json::from_str(&printout.json).unwrap();
            assert_eq!((line["best"]["cost"].as_i64(), line["bound"].as_i64()), (cost, Some(1)));
            assert_eq!(printout.answers[0].status, Status::Unknown);
            let verified = engine(&[
                "verify",
                &scratch("jobs.ron", &text),
                "--answers",
                &scratch("run.jsonl", printout.json),
            ]);
            assert_eq!(verified.code, 0, "{case}: {run}");
        }
    }
}
