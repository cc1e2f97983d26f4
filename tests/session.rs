//! The library's typed calls give what the commands print.

use std::path::Path;
use std::sync::{Arc, Mutex};

use crate::common::engine;
use engine::session::{Cancel, Cause, Pin, Reply, Watcher};
use engine::{Ask, Options, Registry, Spec, Status};

fn open(path: &str) -> Spec {
    Spec::open(&Registry::builtin(), path).unwrap()
}

#[test]
fn answers_equal_the_commands_on_any_number_of_threads() {
    for path in
        ["calendar", "clock", "model", "nonogram", "polylines", "roster"].map(|it| format!("specs/{it}.ron"))
    {
        let mut options = Options::default();
        (options.witness, options.shares, options.threads) = (true, true, Some(3));
        let answers = open(&path).solve(&options).unwrap();
        let printed = engine(&["solve", &path, "--format=json", "--witness", "--shares"]).json();
        assert_eq!(Vec::from_iter(answers.into_iter().map(|answer| answer.json)), printed);
    }
}

#[test]
fn replies_are_typed() {
    let (mut spec, mut options) = (open("specs/model.ron"), Options::default());
    (options.shares, options.witness) = (true, true);
    spec.define("top", "3").unwrap();
    let answers = spec.solve(&options).unwrap();
    let Some(Reply::Candidates(looks)) = &answers[0].reply else { panic!("{answers:?}") };
    assert_eq!(
        (&*looks[1].name, &looks[1].states[..], &looks[1].shares),
        ("look 2", &["floor=3 door=open".into()][..], &Some(vec![1.0]))
    );
    assert!(matches!(answers[2].reply, Some(Reply::Best { cost: 10, .. })));
    assert_eq!(answers[2].witness.as_ref().unwrap().run.as_ref().unwrap().moves.len(), 4);
}

#[test]
fn why_verify_trace_report_and_check() {
    let (spec, mut options) = (open("specs/clock.ron"), Options::default());
    let reason = spec.why(Some(Pin { step: 0, state: "9:46" }), &options).unwrap();
    assert_eq!((reason.possible, reason.because), (false, vec![Cause::Look(2)]));
    assert_eq!(reason.text, engine(&["why", "specs/clock.ron", "--step=1", "--state=9:46"]).stdout);

    let mut left = [1440; 3];
    options.witness = true;
    let mut line = spec.trace(&options, |_, event| left[event.step] = event.after).unwrap().remove(0).json;
    assert_eq!(left, [5, 1, 1]);
    assert_eq!(spec.verify("mine", line.to_string().as_bytes(), &options).unwrap().valid, 1);
    line["witness"]["states"][2] = "10:08".into();
    let broken = spec.verify("mine", line.to_string().as_bytes(), &options).unwrap().broken;
    assert_eq!((broken[0].file(), broken[0].line_and_column()), (Some("mine"), Some((1, 1))));

    assert_eq!(spec.report(&options).unwrap(), engine(&["report", "specs/clock.ron", "-o", "-"]).stdout);
    options.ask = Some(Ask::Minimize);
    assert!(spec.check(&options).errors[0].message().contains("cannot answer `Minimize`"));
}

#[test]
fn a_cancelled_search_keeps_its_bound_and_spares_other_calls() {
    let endless = r#"(problem: "model", ask: Minimize, cases: [(), ()], rules: (state: {"x": "0..1 << 60"},
        start: {"x": 0}, goal: "x < 0 || x * 0 == 1", moves: [(name: "on", each: {"i": "0..9999"}, when: "i * i == x * 0 + 4", set: {"x": "x + 1"})]))"#;
    let (cancel, mut options, heard) = (Cancel::default(), Options::default(), Arc::new(Mutex::new(None)));
    options.cancel = Some(cancel.clone());
    let note = heard.clone();
    options.watcher = Some(Watcher::new(move |progress| {
        *note.lock().unwrap() = progress.bound;
        cancel.cancel();
    }));
    let answers = crate::common::answers(&Registry::builtin(), endless, &options).unwrap();
    assert_eq!((answers.len(), answers[0].status), (1, Status::Unknown));
    assert!((1..=answers[0].bound.unwrap()).contains(&heard.lock().unwrap().unwrap()));
    assert_eq!(open("specs/clock.ron").solve(&Options::default()).unwrap()[0].status, Status::Solved);
}

#[test]
fn a_spec_that_was_given_its_files_needs_no_disk() {
    let (registry, options) = (Registry::builtin(), Options::default());
    let elsewhere = |path: &Path| {
        Ok(std::fs::read(Path::new("specs").join(path.strip_prefix("nowhere").unwrap()))?.into())
    };
    let held = Spec::open_with(&registry, "nowhere/pump.ron", elsewhere).unwrap();
    assert_eq!(
        held.solve(&options).unwrap()[0].reply,
        open("specs/pump.ron").solve(&options).unwrap()[0].reply
    );

    let only_itself = |path: &Path| match path.to_str() {
        Some("a.ron") => Ok(br#"(problem: "calendar", input: "Cargo.toml")"#[..].into()),
        _ => Err(std::io::Error::other("it is gone")),
    };
    let mut spec = Spec::open_with(&registry, "a.ron", only_itself).unwrap();
    assert_eq!(
        spec.solve(&options).unwrap_err().to_string(),
        "a.ron:1:30: cannot read Cargo.toml: it is gone"
    );
    spec.replace_cases_with("mine", *b"2\n1 2\n8 lis 2008\n1 2\n29 lut 2100\n").unwrap();
    assert!(spec.solve(&options).unwrap_err().to_string().starts_with("mine:5:1: "));
}

#[test]
fn a_log_in_memory_is_read_as_its_file_is() {
    let (mut spec, options) = (open("specs/pump.ron"), Options::default());
    let (expected, file) =
        (spec.solve(&options).unwrap(), std::fs::read_to_string("specs/pump.csv").unwrap());
    spec.replace_log_with("mine", file.as_bytes()).unwrap();
    assert_eq!(spec.solve(&options).unwrap()[0].json, expected[0].json);

    spec.replace_log_with("mine", file.replacen("6.5", "low", 1).as_bytes()).unwrap();
    let error = spec.solve(&options).unwrap().remove(0).error.unwrap();
    assert_eq!((error.file(), error.line_and_column()), (Some("mine"), Some((3, 21))));
}

#[test]
fn a_known_witness_is_drawn_as_a_fresh_one_is() {
    let mut options = Options::default();
    (options.witness, options.case) = (true, Some(1));
    for name in ["model", "model-jugs", "clock", "roster", "nonogram", "money"] {
        let spec = open(&format!("specs/{name}.ron"));
        let witness = spec.solve(&options).unwrap().remove(0).witness.unwrap();
        assert_eq!(spec.picture_of(&witness, &options).unwrap(), spec.picture(&options).unwrap(), "{name}");
    }
}

#[test]
fn an_eager_watcher_hears_the_incumbents_of_each_short_case() {
    let (mut options, heard) = (Options::default(), Arc::new(Mutex::new([None; 2])));
    let note = heard.clone();
    let watcher = Watcher::new(move |it| note.lock().unwrap()[it.case as usize - 1] = it.incumbent);
    options.watcher = Some(watcher.eager());
    let mut spec = open("specs/job-shop.ron");
    spec.replace_cases_with("two", *br#"{} {"time": [[1, 2, 3, 4]], "machine": [[0, 1, 2, 3]]}"#).unwrap();
    spec.solve(&options).unwrap();
    assert_eq!(*heard.lock().unwrap(), [Some(21), Some(10)]);
}

#[test]
fn a_changed_copy_keeps_the_case_that_tables_imply() {
    let spec = open("specs/jobs/routes/routes.ron");
    let mut copy = spec.try_clone().unwrap();
    copy.define("vans", "0").unwrap();
    assert_eq!(
        Vec::from_iter(copy.solve(&Options::default()).unwrap().iter().map(|it| it.status)),
        [Status::Impossible]
    );
}
