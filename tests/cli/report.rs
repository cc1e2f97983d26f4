//! Pages and pictures, as files.

use super::{files, read};
use crate::common::{engine, engine_on, scratch};

pub const HOSTILE: &str = r#"(
    problem: "model",
    rules: (state: {"x": "0..3"}, start: {"x": "0"}, moves: [(name: "</script><img src=x>", set: {"x": "x + 1"})]),
    cases: [(name: "</title><img src=x>", ask: Minimize, seen: [Gap(1, 2), Look("x<2")])],
)"#;

/// A plan comes at once, but the proof that 14 pigeons need 14 holes takes very long.
pub const PIGEONS: &str = r#"(
    problem: "constraints",
    rules: (
        vars: { "hole": "[0..20; 14]" },
        constraints: [(name: "apart", each: { "a": "0..14", "b": "0..a" }, holds: "hole[a] * hole[a] != hole[b] * hole[b]")],
        cost: "max(hole)",
    ),
    cases: [(ask: Minimize)],
)"#;

#[track_caller]
pub fn page(args: &[&str]) -> String {
    let output = engine(&[&["report", "-o-"], args].concat());
    assert_eq!((output.code, &*output.stderr), (0, ""), "{args:?}");
    output.stdout
}

/// What a page or a picture says, without its markup and its scripts.
pub fn words(page: &str) -> String {
    let body = page.split_once("<body>").map_or(page, |it| it.1);
    let outside = body.split("<script").map(|part| part.split_once("</script>").map_or(part, |it| it.1));
    let text =
        outside.flat_map(|part| part.split('<')).map(|part| part.split_once('>').map_or(part, |it| it.1));
    html_escape::decode_html_entities(&String::from_iter(text)).into()
}

#[track_caller]
fn assert_says(page: &str, parts: &[&str]) {
    let words = words(page);
    parts.iter().for_each(|part| assert!(words.contains(part), "`{part}` is not in\n{words}"));
}

fn picture(args: &[&str]) -> (crate::common::Output, String) {
    let file = scratch("picture.svg", "");
    (engine(&[&["report", "-o", &file], args].concat()), read(&file))
}

#[test]
fn every_spec_gives_a_page_that_needs_no_network() {
    for spec in files("specs", ".ron") {
        let page = page(&[&spec]);
        assert!(
            !["http:", "https:", "src=", "href=", "url("].iter().any(|link| page.contains(link)),
            "{spec}"
        );
    }
}

#[test]
fn names_from_a_spec_stay_text() {
    let page = engine_on(HOSTILE, &["report", "{}", "-o-"]).stdout;
    assert!(page.contains("&lt;img src=x&gt;") && !page.contains("<img"));
}

#[test]
fn a_character_that_turns_text_round_is_spelt_out_everywhere() {
    let spec = r#"(problem: "constraints", cases: [(name: "a\u{202e}b"), (name: "c\u{202e}d")],
        rules: (vars: { "x": "0..2" }, constraints: [(name: "e\u{202e}f", holds: "x == 1")]))"#;
    let page = page(&[&scratch("spec.ron", spec)]);
    assert!(!page.contains('\u{202e}') && page.contains(r"By e\\u{202e}f"), "{page}");
    assert_says(&page, &[r"a\u{202e}b", r"c\u{202e}d"]);
}

#[test]
fn a_page_shows_a_solution_whatever_the_question_and_says_if_it_is_the_best() {
    let route = "drive(to=0)  at=0 visited=127";
    for (args, parts) in [
        ("model-tour.ron", &["proved best", "least cost 233, proved", route][..]),
        ("model-tour.ron --best=3", &["rank 3, cost 252", route]),
        ("model-tour.ron --ask=candidates", &["One possible run", route]),
        ("flatzinc.ron", &["proved best", "greatest cost 33", "silver = 3"]),
        ("flatzinc.ron --ask=count", &["One possible solution", "silver = ", "need not be the best"]),
        ("model.ron --case=2", &["12458614443450030850341216655023236036 runs", "ride(d=1)"]),
        ("clock.ron --ask=count", &["5 timelines", "9:40 10:00 10:07"]),
        ("roster.ron --ask=candidates", &["week  Mon Tue"]),
        ("pump.ron", &["The likeliest run", "log probability -962.7409"]),
    ] {
        let page = page(&Vec::from_iter(format!("specs/{args}").split(' ')));
        assert_says(&page, parts);
        assert_eq!(words(&page).contains("proved best"), words(&page).contains("cost?"), "{args}");
    }
}

#[test]
fn a_picture_with_a_witness_always_has_a_solution() {
    let (blank, _) = picture(&["specs/model-tour.ron"]);
    assert!(blank.code == 2 && blank.stderr.contains("add --witness"), "{blank:?}");
    for (args, part) in [
        ("specs/model-tour.ron", "drive(to=0)  at=0 visited=127"),
        ("specs/clock.ron --ask=count", "one timeline: 9:40"),
        ("specs/clock-noisy.ron", "one timeline: 23:52"),
    ] {
        assert_says(&picture(&[&Vec::from_iter(args.split(' '))[..], &["--witness"]].concat()).1, &[part]);
    }
    let mixed = r#"(problem: "constraints", cases: [()],
        rules: (vars: { "row": "[0..2; 2]", "total": "0..99" }, constraints: [(name: "it", holds: "total == 77")]))"#;
    let spec = &scratch("spec.ron", mixed);
    assert_says(&picture(&[spec, "--witness"]).1, &["total = 77"]);
    assert!(!words(&picture(&[spec]).1).contains("77"));
}

#[test]
fn a_blank_board_of_polylines_has_its_targets_and_no_verdict() {
    assert_says(&picture(&["specs/polylines.ron"]).1, &["The sums wanted", "down -1"]);
}

#[test]
fn a_limit_leaves_the_page_and_the_picture_of_the_plan_that_solve_finds() {
    let (spec, limit) = (&scratch("pigeons.ron", PIGEONS), "--work-limit=3000000");
    let solved = engine(&["solve", spec, limit, "--witness"]);
    let plan = solved.stdout.lines().find(|line| line.starts_with("hole = ")).unwrap();
    let page = engine(&["report", spec, limit, "-o-"]);
    let (drawn, svg) = picture(&[spec, limit, "--witness"]);
    for output in [&page, &drawn] {
        assert!(output.code == 3 && output.stderr.contains("not proved"), "{}", output.stderr);
        assert_eq!(output.stderr.lines().next(), solved.stderr.lines().next());
    }
    assert_says(&page.stdout, &["not proved", "work limit", plan]);
    assert!(!words(&page.stdout).contains("proved best"));
    assert_says(&svg, &["Not proved", "the best so far costs"]);

    let mut options = engine::Options::default();
    options.work_limit = Some(3_000_000);
    assert_eq!(
        engine::Spec::open(&engine::Registry::builtin(), spec).unwrap().report(&options).unwrap(),
        page.stdout
    );
}

#[test]
fn the_least_work_that_solves_a_case_also_gives_its_page() {
    for spec in ["specs/puzzles/sudoku.ron", "specs/job-shop.ron"] {
        let limits = std::iter::successors(Some(1000u64), |work| Some(work + work / 4));
        let mut limits = limits.map(|work| format!("--work-limit={work}"));
        let least = limits.find(|limit| engine(&["solve", spec, "--witness", limit]).code == 0).unwrap();
        let solution = engine(&["solve", spec, "--format=pretty"]).stdout;
        assert_says(
            &page(&[spec, &least]),
            &[solution.lines().last().unwrap().trim(), "The page does not have the passes"],
        );
    }
}

#[test]
fn a_page_names_its_files_its_constants_and_the_other_cases() {
    assert_says(&page(&["specs/pump.ron"]), &["specs/pump.ron · log specs/pump.csv"]);
    let log = &scratch("monday.csv", read("specs/pump.csv"));
    assert_says(&page(&["specs/pump.ron", "--log", log]), &[&format!("log {log}")]);
    assert_says(
        &page(&["specs/model-tour.ron", "--const", "towns=3"]),
        &["case 1 of 2", "with towns = 3", "longest"],
    );

    let boards = &scratch("boards.txt", format!("90\n{}", "1 0 0 0 1\n1\n".repeat(90)));
    let origin = format!("case 50 of 90 · data {boards}, from line 100");
    assert_says(
        &page(&["specs/polylines.ron", "--input", boards, "--case=50"]),
        &[&origin, "30 of 90 cases", "case 65"],
    );
    let cut = &scratch("boards.txt", "9\n1 0 0 0 1\n1\n1 0 0 0 1\n1\n1 x");
    assert_says(&page(&["specs/polylines.ron", "--input", cut]), &["case 1 of at least 2"]);
}

#[test]
fn a_page_that_has_a_part_says_how_much_of_how_much() {
    let bus = format!("250\n{}", vec!["?".repeat(28); 250].join("\n0 2\n"));
    assert_says(
        &page(&["specs/clock.ron", "--input", &scratch("bus.txt", bus)]),
        &["first 200 of 250 looks"],
    );
    let planets = format!("1\n30 {}\n8 lis 2008", "2 ".repeat(30));
    assert_says(
        &page(&["specs/calendar.ron", "--input", &scratch("in.txt", planets)]),
        &["first 24 of 31 months"],
    );
    assert_says(&page(&["specs/calendar.ron", "--case=3"]), &["of its 6979 days are drawn"]);
    assert_says(
        &page(&["specs/clock.ron", "--ask=sample", "--samples=250"]),
        &["250 timelines", "first 100 of 250"],
    );

    let walk = r#"(problem: "model", cases: [(ask: Minimize, steps: 99)], rules: (state: { "x": "0..200" },
        start: { "x": "0" }, moves: [(name: "on", set: { "x": "x + 1" })], show: (grid: "[[x]]")))"#;
    assert_says(&page(&[&scratch("walk.ron", walk)]), &["48 of the 100 states are drawn", "x=99"]);
    let wide = r#"(problem: "constraints", cases: [(ask: Satisfy)],
        rules: (vars: { "x": "0..2" }, show: (grid: "[[x for c in 0..101] for r in 0..100]")))"#;
    assert_says(&page(&[&scratch("wide.ron", wide)]), &["The board is not drawn"]);
}

#[test]
fn the_largest_contest_bus_gives_a_small_page() {
    // The last digit's segment e is lit in every other minute or so, which makes for the most runs.
    let look = format!("{}|?????\n", "?".repeat(22));
    let input = scratch("bus.txt", format!("100\n{}", vec![look; 100].join("0 2\n")));
    let page = page(&["specs/clock.ron", "--input", &input]);
    assert!(page.len() < 5_000_000 && page.contains("look 100 observe"));
}
