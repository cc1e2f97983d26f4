//! What a case has found is kept, in every form, when a limit stops it.

use std::collections::BTreeSet;

use serde_json::Value;

use crate::common::{engine, engine_on, scratch};

/// Thirteen pigeons are soon in thirteen holes, and it takes long to prove that twelve will not do.
const PIGEONS: &str = r#"(problem: "constraints", ask: Minimize, cases: [()], rules: (
    vars: { "hole": "[0..20; 13]" },
    constraints: [(name: "apart", each: { "a": "0..13", "b": "0..a" }, holds: "hole[a] * hole[a] != hole[b] * hole[b]")],
    cost: "max(hole)"))"#;

fn stopped(spec: &str, options: &[&str]) -> Value {
    let output = engine_on(spec, &[&["solve", "{}", "--format=json"], options].concat());
    let line = output.json().remove(0);
    assert!(output.code == 3 && line["status"] == "unknown" && line.get("answer").is_none(), "{output:?}");
    let verified = engine_on(spec, &["verify", "{}", "--answers", &scratch("answers", output.stdout)]);
    assert!(verified.code == 0 && !verified.stdout.starts_with("witnesses: 0"), "{verified:?}");
    line
}

#[test]
fn the_best_plan_so_far_is_a_full_answer() {
    let limit = "--work-limit=3000000";
    let best = &stopped(PIGEONS, &[limit])["best"];
    let holes = best["values"]["hole"].as_array().unwrap();
    assert_eq!(holes.iter().filter_map(Value::as_i64).max(), best["cost"].as_i64());

    let table = engine_on(PIGEONS, &["solve", "{}", limit, "--format=csv"]);
    let row =
        format!("1,1,{},{}", best["cost"], Vec::from_iter(holes.iter().map(Value::to_string)).join(","));
    assert_eq!((table.code, table.stdout.lines().nth(1)), (3, Some(&*row)));
    assert!(table.stderr.contains("not proved"), "{table:?}");

    let pretty = engine_on(PIGEONS, &["solve", "{}", limit, "--format=pretty"]).stdout;
    assert!(
        pretty.contains(&format!("cost {}, not proved", best["cost"])) && pretty.contains("hole = ["),
        "{pretty}"
    );
    assert_eq!(engine_on(PIGEONS, &["solve", "{}", limit]).stdout, "unknown\n");
}

#[test]
fn a_list_keeps_its_solutions_at_every_kind_of_limit() {
    let spec = r#"(problem: "constraints", ask: List(n: 10000000), cases: [()], rules: (vars: { "x": "[0..10; 9]" }))"#;
    for limit in ["--work-limit=300000", "--time-limit=0.05", "--max-memory=2M"] {
        let best = &stopped(spec, &[limit])["best"];
        let listed = best["listed"].as_array().unwrap();
        assert!(listed.len() > 1 && best["complete"] == false, "{limit}: {best}");
        assert_eq!(BTreeSet::from_iter(listed.iter().map(Value::to_string)).len(), listed.len());
    }
    let text = engine_on(spec, &["solve", "{}", "--work-limit=300000"]).stdout;
    assert!(text.starts_with("unknown\nx = [") && text.lines().count() > 2, "{text}");
}

#[test]
fn a_first_solution_is_kept_while_a_second_is_sought() {
    let spec = PIGEONS.replace("Minimize", "Solve").replace("0..20", "0..13").replace(
        "constraints: [",
        r#"constraints: [(name: "in order, or room to spare", holds: "all(i in 0..13, hole[i] == i) || max(hole) < 12"),"#,
    );
    let spec = spec.replace("cost:", r#"search: [(vars: "[hole[12]]", prefer: Greatest)], cost:"#);
    let best = &stopped(&spec, &["--work-limit=30000000"])["best"];
    assert!(best["values"]["hole"][12] == 12 && best.get("solutions").is_none(), "{best}");
}

#[test]
fn the_proved_ranks_and_the_samples_so_far_are_the_first_of_the_full_answer() {
    for (spec, field, options) in [
        ("specs/model-tour.ron", "ranked", &["--case=1", "--best=300"][..]),
        ("specs/nurses.ron", "ranked", &["--case=1", "--best=300"]),
        ("specs/model.ron", "samples", &["--case=2", "--ask=sample", "--samples=50"]),
    ] {
        let solve = |work: u64| {
            let limit = format!("--work-limit={work}");
            engine(&[&["solve", spec, "--format=json", &limit], options].concat()).json().remove(0)
        };
        let full = solve(u64::MAX)["answer"][field].as_array().unwrap().clone();
        let mut partial = 0;
        for line in (12..40).map(|power| solve(1 << power)).take_while(|line| line["status"] == "unknown") {
            let kept = line["best"][field].as_array().map_or(&[][..], |it| it);
            assert_eq!(kept, &full[..kept.len()], "{spec}");
            partial += usize::from((1..full.len()).contains(&kept.len()));
        }
        assert!(partial > 0, "{spec}");
    }
}

#[test]
fn the_limits_hold_while_flatzinc_is_read() {
    let variables = String::from_iter((0..50_000).map(|it| format!("var 0..9: v{it} :: output_var;\n")));
    // The fault at the end shows that reading stops before it.
    let file = scratch("big.fzn", variables + "no item;");
    assert_eq!(engine(&["solve", &file]).code, 2);
    for limit in ["--max-memory=2M", "--work-limit=1000", "--time-limit=0.000001"] {
        let output = engine(&["solve", &file, limit, "--format=json"]);
        assert_eq!((output.code, &output.json()[0]["status"]), (3, &"unknown".into()), "{output:?}");
    }
    assert_eq!(engine(&["flatzinc", &file, "--max-memory=2M"]).stdout, "=====UNKNOWN=====\n");
}
