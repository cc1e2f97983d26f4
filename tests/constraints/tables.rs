//! Data by name: tables, rows, dates and decimals, from the files to the answers.

use serde_json::json;

use super::{count, spec};
use crate::common::{Output, engine, scratch};

const RULES: &str = r#"
    tables: {
        "staff": (file: "staff.csv", key: "name", columns: { "wage": "decimal", "senior": "bool" }),
        "leave": (file: "leave.csv", columns: { "who": "staff", "day": "date" }),
    },
    consts: { "days": "date(2027, 2, 28)..=date(2027, 3, 1)" },
    vars: { "chief": "[staff; days]" },
    constraints: [
        (name: "senior", each: { "d": "days" }, holds: "chief[d].senior"),
        (name: "leave", each: { "l": "leave" }, holds: "chief[l.day] != l.who"),
    ],
    cost: "sum(d in days, chief[d].wage)","#;
const STAFF: &str = "name,wage,senior\nAna,10.10,yes\nBo,0.05,no\n\"Cy, Jr\",20.20,yes\n";
const LEAVE: &str = "who,day\nAna,2027-03-01\n";

fn run(command: &str, [staff, leave]: [&str; 2], options: &[&str]) -> Output {
    let path = scratch("ward.ron", spec(RULES, "(ask: Minimize)"));
    for (name, text) in [("staff.csv", staff), ("leave.csv", leave)] {
        std::fs::write(path.replace("ward.ron", name), text).unwrap();
    }
    engine(&[&[command, &path], options].concat())
}

#[test]
fn names_and_exact_money_reach_each_format() {
    let solve = |format| run("solve", [STAFF, LEAVE], &["--format", format]);
    let values = json!({ "chief": { "2027-02-28": "Ana", "2027-03-01": "Cy, Jr" } });
    assert_eq!(solve("json").json()[0]["answer"], json!({ "cost": 30.3, "values": values }));
    assert_eq!(solve("text").stdout, "30.30\n");
    assert_eq!(
        solve("csv").stdout,
        "date,chief\n2027-02-28,Ana\n2027-03-01,\"Cy, Jr\"\n\ncase,rank,cost\n1,1,30.30\n"
    );
    assert!(solve("pretty").stdout.contains("2027-03-01  Cy, Jr\n"));
}

#[test]
fn tables_as_people_save_them_give_the_same_answer() {
    let staff = "\u{feff}Ward 3\r\n\r\nSenior;Name;Note;Wage\r\nYes;Ana;;10,10\r\nNo;Bo;new;0,05\r\nYes;Cy, Jr;;20,20\r\n;;;\r\n";
    for leave in
        ["Who\tDay\n ana \t1 March 2027\n", "day,who\n01.03.2027,Ana\n", "who,day\nAna,2027-03-01 00:00:00\n"]
    {
        assert_eq!(run("solve", [staff, leave], &[]).stdout, "30.30\n", "{leave}");
    }
}

#[test]
fn a_bad_cell_is_placed_and_explained() {
    for (files, place, cause) in [
        ([STAFF, "who,day\nAna,2027-03-01\nAnna,2027-03-01\n"], "leave.csv:3:1", "did you mean `Ana`"),
        ([STAFF, "who,day\nAna,2027-02-30\n"], "leave.csv:2:5", "2027-02-30"),
        ([STAFF, "who,day\nAna,01/03/2027\n"], "leave.csv:2:5", "its day or its month first"),
        ([STAFF, "who,day\nAna,\n"], "leave.csv:2:5", "no value"),
        ([STAFF, "who,day\nAna,2027-03-02\n"], "leave(l=line 2)", "2027-03-02 is out of range"),
        (["name,wage,senior\nAna,1,yes\nAna,2,no\n", LEAVE], "staff.csv:3:1", "also that of line 2"),
        (["name,wage,senior\nAna,ten,yes\n", LEAVE], "staff.csv:2:5", "ten"),
        (["name,senior\nAna,yes\n", LEAVE], "staff.csv", "wage"),
    ] {
        let Output { code, stderr, .. } = run("solve", files, &[]);
        assert!(code == 2 && stderr.contains(place) && stderr.contains(cause), "{stderr}");
    }
}

#[test]
fn a_table_is_replaced_by_an_option_or_by_data() {
    let empty = format!("leave={}", scratch("none.csv", "who,day\n"));
    assert_eq!(run("solve", [STAFF, LEAVE], &["--table", &empty]).stdout, "20.20\n");
    let data = scratch(
        "data.json",
        r#"{"leave": [{"who": "Ana", "day": "2027-02-28"}, {"who": "Ana", "day": "2027-03-01"}]}"#,
    );
    assert_eq!(run("solve", [STAFF, LEAVE], &["--input", &data, "--ask", "minimize"]).stdout, "40.40\n");
    assert!(
        run("solve", [STAFF, LEAVE], &["--table", "laeve=x.csv"]).stderr.contains("did you mean `leave`")
    );
}

#[test]
fn reasons_and_checks_go_by_names() {
    let reason = run("why", [STAFF, LEAVE], &["--var", "chief[2027-02-28]", "--state", "Bo"]).stdout;
    assert!(
        reason.starts_with("Bo at chief[2027-02-28] is impossible because of senior(d=2027-02-28)"),
        "{reason}"
    );
    let line = run("solve", [STAFF, LEAVE], &["--format", "json"]).stdout;
    let verify = |line: &str| run("verify", [STAFF, LEAVE], &["--answers", &scratch("answers.jsonl", line)]);
    assert_eq!(verify(&line).code, 0);
    assert!(verify(&line.replace("30.3", "30.31")).stderr.contains("costs 30.30, not 30.31"));
    assert!(verify(&line.replace("Cy, Jr", "Ana")).stderr.contains("leave(l=line 2)"));
}

#[test]
fn a_grid_may_have_its_headings_in_any_order() {
    let rules = r#"tables: {
        "sites": (file: "km.csv", key: "from"), "km": (file: "km.csv", rows: "sites", across: "sites", cells: "decimal"),
    }, vars: { "to": "sites" }, cost: "km['B'][to]""#;
    let path = scratch("spec.ron", spec(rules, "(ask: Maximize)"));
    for grid in ["from,B,A\nA,9,0\nB,0,1.25\n", "from;B;A;\nA;9;0;\nB;0;1,25;\n"] {
        std::fs::write(path.replace("spec.ron", "km.csv"), grid).unwrap();
        assert_eq!(
            engine(&["solve", &path, "--format=json"]).json()[0]["answer"],
            json!({ "cost": 1.25, "values": { "to": "A" } })
        );
    }
    std::fs::write(path.replace("spec.ron", "km.csv"), "from;A;\nA;B").unwrap();
    assert!(engine(&["solve", &path]).stderr.contains("km.csv:2:3"));
}

#[test]
fn dates_decimals_and_short_forms_mean_what_they_say() {
    let march = r#""d": "date(2027, 3, 1)..=date(2027, 3, 31)""#;
    for (vars, holds, solutions) in [
        (march, "weekday(d) == 1", "5"),
        (march, "d - date(2027, 2, 27) == 3 || d + 1 == date(2027, 4, 1)", "2"),
        (r#""x": "0..10""#, "0.1 * x + 0.2 == 0.5", "1"),
        (r#""x": "0..10""#, "x == round(2.5) + floor(-0.5) + ceil(0.01)", "1"),
        (r#""x": "{1, 5, 9}""#, "x != 5", "2"),
        (r#""a": "[bool; 3]""#, "a[0] => a[1] => a[2]", "7"),
        (r#""a": "[0..2; 4]""#, "sum(a[1..3]) == 2", "4"),
        (r#""a": "[0..3; 3]""#, "all(i in 0..3, j in 0..3 if i < j, a[i] < a[j])", "1"),
        (r#""a": "[bool; {red, green}]""#, "a[green]", "2"),
    ] {
        assert_eq!(count(vars, holds), solutions, "{holds}");
    }
    assert!(
        count(r#""a": "[bool; date(2027, 3, 1)..date(2027, 3, 3)]""#, "a[0]").contains("expected a date")
    );
}

#[test]
fn a_model_reads_tables_too() {
    let path = scratch(
        "spec.ron",
        r#"(problem: "model", ask: Minimize, rules: (
        tables: { "towns": (file: "towns.csv", key: "town", columns: { "toll": "decimal" }) },
        state: { "at": "towns" }, start: { "at": "'Ayr'" }, goal: "at == 'St Ives'",
        moves: [(name: "drive", each: { "to": "towns" }, when: "to > at", set: { "at": "to" }, cost: "to.toll")],
    ))"#,
    );
    std::fs::write(path.replace("spec.ron", "towns.csv"), "town,toll\nAyr,0\nBath,0.5\nSt Ives,2.25\n")
        .unwrap();
    let line = engine(&["solve", &path, "--format=json", "--witness"]);
    assert_eq!(line.json()[0]["answer"]["cost"], 2.25);
    assert_eq!(line.json()[0]["witness"]["moves"], json!(["drive(to=St Ives)"]));
    assert_eq!(engine(&["verify", &path, "--answers", &scratch("answers.jsonl", line.stdout)]).code, 0);
}
