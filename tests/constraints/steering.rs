//! Priorities, starts, gaps and repairs, against plain enumeration.

use engine::session::{Reply, Start, Watcher};
use engine::{Options, Random, Registry, Spec, Status};
use serde_json::json;

use super::plans::lists;
use super::spec;
use crate::common::{engine, engine_on, scratch};

/// Five variables below 3, some sums that each have a most, and two sums to make least.
struct Sums {
    limits: Vec<([i64; 5], i64)>,
    costs: [[i64; 5]; 2],
}

fn sum(weights: &[i64; 5], values: &[usize]) -> i64 {
    weights.iter().zip(values).map(|(weight, &value)| weight * value as i64).sum()
}

impl Sums {
    fn new(random: &mut Random, limits: usize) -> Self {
        let weights = |random: &mut Random| [(); 5].map(|()| random.range(-2..=2));
        let limits = (0..limits).map(|_| (weights(random), random.range(-4..=1))).collect();
        Self { limits, costs: [(); 2].map(|()| weights(random)) }
    }

    fn spec(&self) -> Spec {
        let limit = |(at, (weights, most))| {
            format!(r#"(name: "limit {at}", holds: "total({weights:?}) <= {most}"),"#)
        };
        let (limits, [first, second]) =
            (String::from_iter(self.limits.iter().copied().enumerate().map(limit)), self.costs);
        let rules = format!(
            r#"vars: {{ "x": "[0..3; 5]" }}, defs: {{ "total(w)": "sum(i in 0..5, w[i] * x[i])" }},
            constraints: [{limits}], cost: ["total({first:?})", "total({second:?})"]"#
        );
        Spec::parse(&Registry::builtin(), &spec(&rules, "(ask: Minimize)")).unwrap()
    }

    fn broken(&self, values: &[usize]) -> Vec<String> {
        let limits =
            self.limits.iter().enumerate().filter(|(_, (weights, most))| sum(weights, values) > *most);
        limits.map(|(at, _)| format!("limit {at}")).collect()
    }

    fn solutions(&self) -> impl Iterator<Item = Vec<usize>> {
        lists(5, 3).filter(|it| self.broken(it).is_empty())
    }

    fn cost(&self, values: &[usize]) -> [i64; 2] {
        self.costs.map(|weights| sum(&weights, values))
    }
}

fn starting(values: serde_json::Value) -> Options {
    let mut options = Options::default();
    options.start = Some(Start::parse("start", &json!({ "x": values }).to_string()).unwrap().into());
    options
}

#[test]
fn priorities_rank_as_words_do() {
    for seed in 0..60 {
        let (sums, mut options) = (Sums::new(&mut Random::new(seed), 2), Options::default());
        options.best = Some(12);
        let mut costs = Vec::from_iter(sums.solutions().map(|it| sums.cost(&it)));
        costs.sort();
        costs.truncate(12);
        let ranked = match sums.spec().solve(&options).unwrap().remove(0).reply {
            Some(Reply::Best { ranked, .. }) => Vec::from_iter(ranked.iter().map(|it| it.exact.json())),
            _ => Vec::new(),
        };
        assert_eq!(json!(ranked), json!(costs), "seed {seed}");
    }
}

#[test]
fn a_stopped_plan_has_each_priority_and_a_true_bound() {
    for seed in 0..40 {
        let (sums, mut options) = (Sums::new(&mut Random::new(seed), 2), Options::default());
        let (spec, (sender, heard)) = (sums.spec(), std::sync::mpsc::channel());
        options.watcher = Some(Watcher::new(move |it| sender.send(it).unwrap()).with_plans());
        spec.solve(&options).unwrap();

        let (least, mut plan, mut last) = (sums.solutions().map(|it| sums.cost(&it)).min(), None, None);
        for progress in heard.try_iter() {
            assert_eq!(progress.solution, None);
            plan = progress.plan.map(|it| (it, progress.priority)).or(plan);
            let Some((plan, _)) = plan.as_ref().filter(|it| it.1 == progress.priority) else { continue };
            let printout = spec.print_stopped(plan, progress.bound, "", &Options::default()).unwrap();
            let line: serde_json::Value = serde_json::from_str(&printout.json).unwrap();
            let costs = |it: &serde_json::Value| [0, 1].map(|at| it[at].as_i64().unwrap_or(i64::MIN));
            let (cost, bound) = (costs(&line["best"]["cost"]), costs(&line["bound"]));
            assert!(
                Some(bound) <= least && sums.solutions().any(|it| sums.cost(&it) == cost),
                "{seed}: {line}"
            );
            last = Some((cost, bound));
        }
        assert_eq!(last, least.zip(least), "seed {seed}");
    }
}

#[test]
fn the_fewest_changes_come_before_the_costs() {
    for seed in 0..60 {
        let random = &mut Random::new(seed);
        // A start may lack a value, or have one that the variable cannot.
        let (sums, start) =
            (Sums::new(random, 2), [(); 5].map(|()| Some(random.below(5)).filter(|&it| it < 4)));
        let changes = |values: &[usize]| {
            start.iter().zip(values).filter(|(old, new)| old.is_some_and(|it| it != **new)).count()
        };
        let best = sums.solutions().map(|it| (changes(&it), sums.cost(&it))).min();
        let mut options = starting(json!(start));
        options.fewest_changes = true;
        let answer = &sums.spec().solve(&options).unwrap()[0].json["answer"];
        assert_eq!(json!([answer["changes"], answer["cost"]]), json!(best.unzip()), "seed {seed}");
    }
}

#[test]
fn no_limit_loses_a_start_that_is_a_solution() {
    for seed in 0..40 {
        let sums = Sums::new(&mut Random::new(seed), 1);
        let Some(start) = sums.solutions().last() else { continue };
        let mut options = starting(json!(start));
        options.work_limit = Some(1 << (seed % 20));
        let answer = sums.spec().solve(&options).unwrap().remove(0);
        let found = &answer.json[if answer.status == Status::Unknown { "best" } else { "answer" }];
        assert!(
            serde_json::from_value::<[i64; 2]>(found["cost"].clone()).unwrap() <= sums.cost(&start),
            "seed {seed}"
        );
    }
}

#[test]
fn a_repair_drops_the_fewest() {
    for seed in 0..60 {
        let sums = Sums::new(&mut Random::new(seed), 7);
        let repair = sums.spec().repair(&[], &Options::default()).unwrap();
        let values: Vec<usize> = serde_json::from_value(repair.json["values"]["x"].clone()).unwrap();
        assert_eq!(repair.drop, Some(sums.broken(&values)), "seed {seed}");
        assert_eq!(
            (repair.least, repair.drop.map(|it| it.len())),
            (true, lists(5, 3).map(|it| sums.broken(&it).len()).min())
        );
    }
}

#[test]
fn the_ward_is_mended_within_the_named_family() {
    let repair = |only| {
        let course = "--table=absences=specs/jobs/ward/course.csv";
        engine(&["repair", "specs/jobs/ward/roster.ron", course, "--format=json", "--only", only])
    };
    let line = repair("leave").json().remove(0);
    let dropped = Vec::from_iter(line["drop"].as_array().unwrap().iter().filter_map(|it| it.as_str()));
    assert!(
        dropped.len() == 2
            && dropped.iter().all(|it| it.starts_with("leave(n=") && it.ends_with("d=2027-03-10)")),
        "{line}"
    );
    assert_eq!((&repair("hours").json()[0]["drop"], &line["least"]), (&json!(null), &json!(true)));
    assert!(repair("laeve").stderr.contains("did you mean `leave`"));
}

#[test]
fn a_gap_stops_as_a_limit_would_and_progress_is_logged() {
    let rules = r#"consts: { "w": "[1000003 * (i + 7) * (i + 3) % 999983 + 500000 for i in 0..60]" }, vars: { "x": "[bool; 60]" },
        defs: { "total": "sum(i in 0..60, 2 * w[i] * int(x[i]))" }, constraints: [(name: "room", holds: "total <= 40000001")], cost: "total""#;
    let output =
        engine_on(&spec(rules, "(ask: Maximize)"), &["solve", "{}", "--gap=5%", "--format=json", "-v"]);
    let line = &output.json()[0];
    let (cost, bound) = (line["best"]["cost"].as_i64().unwrap(), line["bound"].as_i64().unwrap());
    assert!(output.code == 3 && cost < bound && 20 * (bound - cost) <= cost, "{line}");
    assert!(
        output.stderr.contains(&format!("case 1: best {cost}"))
            && output.stderr.contains("the gap of 5% was reached")
    );
}

#[test]
fn steering_that_has_no_effect_says_so() {
    let start = scratch("start.json", r#"{"S": 9}"#);
    let stderr = engine(&["solve", "specs/money.ron", "--ask=count", "--start", &start, "--gap=1%"]).stderr;
    assert!(stderr.contains("--start has no effect") && stderr.contains("--gap has no effect"), "{stderr}");
    let stray = scratch("start.json", r#"{"Z": 9}"#);
    assert!(
        engine(&["solve", "specs/money.ron", "--ask=satisfy", "--start", &stray])
            .stderr
            .contains("`Z`, which is no variable")
    );
}

#[test]
fn a_failed_proposal_of_local_search_refutes_nothing() {
    // All ones are a solution. Local search sees only the rows.
    let rules = r#"vars: { "x": "[0..3; 41]" }, constraints: [
        (name: "row", each: { "i": "0..38" }, holds: "x[i] + x[i + 1] + x[i + 3] <= 4"),
        (name: "not", each: { "k": "0..1500" }, when: "k * k % 10007 % 27 != 13",
            holds: "x[k % 41] + 3 * x[k * k % 9973 % 41] + 9 * x[k * k * k % 7919 % 41] != k * k % 10007 % 27"),
    ]"#;
    let command = [
        "solve",
        "{}",
        "--threads=1",
        "--param=turn=1000",
        "--param=glance_conflicts=1",
        "--param=jump_share=8",
    ];
    let answer = engine_on(&spec(rules, "(ask: Satisfy)"), &command).stdout;
    assert!(answer.starts_with("possible"), "{answer}");
}

#[test]
fn too_few_staff_are_seen_at_once_and_told_as_a_sum() {
    let rules = r#"vars: { "on": "[[bool; 4]; 30]" }, constraints: [
        (name: "cover", each: { "w": "0..4" }, holds: "count(n in 0..30, on[n][w]) >= 16"),
        (name: "two weekends", each: { "n": "0..30" }, holds: "count(on[n]) <= 2"),
    ]"#;
    let reason = engine_on(&spec(rules, "(ask: Satisfy)"), &["why", "{}", "--work-limit=3000000000"]).stdout;
    // A minimal reason leaves out one of the limits, whose nurse may then work all 4.
    assert!(
        reason.contains("need a total of at least 64") && reason.contains("allow at most 62"),
        "{reason}"
    );
}

#[test]
fn only_the_chosen_variables_of_a_start_count_and_the_changes_are_listed() {
    let spec = r#"(problem: "constraints", ask: Minimize, cases: [()], rules: (
        vars: { "open": "bool", "stock": "[0..9; 2]" }, cost: "0",
        constraints: [(name: "stocked", holds: "if open { stock == [5, 5] } else { stock == [0, 0] }")],
    ))"#;
    let start = &scratch("start.json", r#"{"open": true, "stock": [0, 0]}"#);
    let solve = |more: &[&str]| {
        engine_on(
            spec,
            &[&["solve", "{}", "--format=pretty", "--fewest-changes", "--start", start], more].concat(),
        )
    };
    assert!(
        solve(&[])
            .stdout
            .contains("1 change, the fewest; with those, least cost 0, proved\n    open: true → false\n")
    );
    assert!(solve(&["--only=open"]).stdout.contains("0 changes"));
    assert!(solve(&["--only=opne"]).stderr.contains("has no variable `opne`"));
}

#[test]
fn routes_are_listed_stop_by_stop() {
    let solve = |format| engine(&["solve", "specs/jobs/routes/routes.ron", "--threads=1", format]);
    let (values, table) =
        (&solve("--format=json").json()[0]["answer"]["values"], solve("--format=csv").stdout);
    let (header, rows) = table.split("\n\n").next().unwrap().split_once('\n').unwrap();
    assert_eq!(header, "route,stop,sites,at,load");
    let (depot, rows) =
        (values["at"].as_object().unwrap().keys().next().unwrap(), Vec::from_iter(rows.lines()));
    assert_eq!(rows.len(), values["at"].as_object().unwrap().len() - 1);
    let (mut last, pretty) = (&**depot, solve("--format=pretty").stdout);
    for row in rows {
        let [_, stop, site, at, _] = Vec::from_iter(row.split(','))[..] else { panic!("{row}") };
        let from = if stop == "1" { depot } else { last };
        assert!(
            values["goes"][from][site] == true && values["at"][site] == at.parse::<i64>().unwrap(),
            "{row}"
        );
        assert!(pretty.contains(&format!("{from} → {site}")), "{pretty}");
        last = site;
    }
}

#[test]
fn a_conflict_with_very_many_instances_is_told_in_few_lines() {
    let spec = r#"(problem: "constraints", cases: [()], rules: (vars: { "x": "[0..50; 51]" },
        constraints: [(name: "rising", each: { "i": "0..50" }, holds: "x[i] < x[i + 1]")]))"#;
    let text = engine_on(spec, &["why", "{}"]).stdout;
    assert!(text.contains("because of 50 instances of rising\n") && text.contains("… and 47 more"), "{text}");
    assert_eq!(
        engine_on(spec, &["why", "{}", "--format=json"]).json()[0]["because"].as_array().unwrap().len(),
        50
    );
}
