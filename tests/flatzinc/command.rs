//! `engine flatzinc`, and FlatZinc files under the other commands.

use super::flatzinc;
use crate::common::{engine, scratch};

const PAIR: &str = "var 1..3: x :: output_var;\nvar 1..3: y :: output_var;\nconstraint int_lt(x, y);\n";

fn pair(solve: &str, options: &[&str]) -> String {
    let output = flatzinc(&format!("{PAIR}solve {solve};"), options);
    assert_eq!((output.code, &*output.stderr), (0, ""));
    output.stdout.replace(";\n", " ").replace(" = ", "").replace("----------\n", "| ")
}

/// There are more pigeons than holes, which takes clause learning exponential time to see.
fn pigeons(solve: &str) -> String {
    let pairs = (0..40).flat_map(|a| (0..a).map(move |b| format!("constraint int_ne(p{a}, p{b});\n")));
    let variables =
        (0..40).map(|it| format!("var 1..60: p{it};\n")).chain(["var 1..60: holes :: output_var;\n".into()]);
    let fits = (0..40).map(|it| format!("constraint int_le(p{it}, holes);\n"));
    variables.chain(pairs).chain(fits).chain([solve.into()]).collect()
}

#[test]
fn options_choose_the_solutions_and_the_status_says_whether_that_is_all() {
    let ordered = ":: int_search([x, y], input_order, indomain_min, complete)";
    let [satisfy, maximize] = ["satisfy", "maximize y"].map(|goal| format!("{ordered} {goal}"));
    assert_eq!(pair(&satisfy, &[]), "x1 y2 | ");
    assert_eq!(pair(&satisfy, &["-a"]), "x1 y2 | x1 y3 | x2 y3 | ==========\n");
    assert_eq!(pair(&satisfy, &["-n", "2"]), "x1 y2 | x1 y3 | ");
    assert_eq!(pair(&satisfy, &["-n", "9"]), pair(&satisfy, &["-a"]));
    assert_eq!(pair(&maximize, &[]), "x1 y3 | ==========\n");
    assert_eq!(pair(&maximize, &["-i"]), "x1 y2 | x1 y3 | ==========\n");
    assert_eq!(pair(&maximize, &["-a"]), pair(&maximize, &["-i"]));
    assert!(pair(&maximize, &["-f", "-p", "4", "-r", "-5"]).ends_with(" y3 | ==========\n"));
    let statistics = pair("minimize y", &["-s"]);
    assert!(
        statistics.contains("%%%mzn-stat: objectiveBound=2\n") && statistics.ends_with("%%%mzn-stat-end\n")
    );
    assert_eq!(
        flatzinc(&format!("{PAIR}constraint int_lt(y, x); solve satisfy;"), &[]).stdout,
        "=====UNSATISFIABLE=====\n"
    );
    assert_eq!(flatzinc("var int: x :: output_var; solve maximize x;", &[]).stdout, "=====UNBOUNDED=====\n");
    let doubled = "var int: x; var int: y; constraint int_lin_eq([2, -1], [x, y], 0); solve minimize y;";
    assert_eq!(flatzinc(doubled, &[]).stdout, "=====UNBOUNDED=====\n");
    assert_eq!(
        flatzinc("var 0..9223372036854775807: x; solve maximize x;", &[]).stdout,
        "----------\n==========\n"
    );
}

#[test]
fn search_annotations_decide_the_first_solution() {
    let first = |choices: &str| {
        let variables =
            "var {1,2,3,4,99}: x :: output_var; var {2,3,4,5}: y :: output_var; constraint int_ne(x, y);";
        let model =
            format!("{variables} solve :: seq_search([int_search([x, y], {choices}, complete)]) satisfy;");
        flatzinc(&model.replace("99", "9"), &[]).stdout.replace(|it: char| !it.is_ascii_digit(), "")
    };
    assert_eq!(first("input_order, indomain_min"), "12");
    assert_eq!(first("input_order, indomain_max"), "95");
    assert_eq!(first("input_order, indomain_median"), "34");
    assert_eq!(first("first_fail, indomain_median"), "23");
    assert_eq!(first("input_order, indomain_middle"), "43");
    assert_eq!(first("largest, indomain_reverse_split"), "95");
}

#[test]
fn arrays_and_bools_are_written_as_the_specification_says() {
    let model = "var bool: b :: output_var = true; var 5..5: x;
        array [1..4] of var int: grid :: output_array([0..1, 1..2]) = [x, 0x10, -3, x];
        array [1..0] of var bool: none :: output_array([1..0]) = []; solve satisfy;";
    let expected =
        "b = true;\ngrid = array2d(0..1, 1..2, [5, 16, -3, 5]);\nnone = array1d(1..0, []);\n----------\n";
    assert_eq!(flatzinc(model, &[]).stdout, expected);
}

#[test]
fn a_time_limit_keeps_the_best_solution() {
    for workers in ["1", "2"] {
        let output = flatzinc(&pigeons("solve minimize holes;"), &["-t", "1500", "-p", workers]);
        assert!(
            output.code == 0
                && output.stdout.starts_with("holes = ")
                && output.stdout.ends_with(";\n----------\n"),
            "{output:?}"
        );
        let output =
            flatzinc(&pigeons("constraint int_lt(holes, 40); solve satisfy;"), &["-t", "50", "-p", workers]);
        assert_eq!((output.code, &*output.stdout), (0, "=====UNKNOWN=====\n"));
    }
}

#[test]
#[cfg(unix)]
fn so_does_a_request_to_terminate() {
    use std::io::BufRead;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Command, Stdio};

    let mut command =
        crate::common::command(&["flatzinc", "-v", &scratch("model.fzn", pigeons("solve minimize holes;"))]);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut log = std::io::BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(log.any(|line| line.unwrap().starts_with("% solution 1 ")));
    Command::new("sh").args(["-c", &format!("kill -TERM {}", child.id())]).status().unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.stdout.ends_with(b";\n----------\n") && output.status.signal() == Some(15), "{output:?}");
}

#[test]
fn a_bad_file_gets_its_line_and_cause() {
    for (item, cause) in [
        ("var float: f;", "`f` is a float variable, and floats are not supported"),
        ("var set of 1..3: s;", "`s` is a set variable"),
        ("constraint float_le(1.0, 2.0);", "`float_le` is on floats"),
        ("constraint gecode_sort([x]);", "the predicate `gecode_sort` is not supported"),
        ("constraint int_le(x, z);", "`z` is not declared"),
        ("constraint int_le(x);", "takes 2 arguments, not 1"),
        ("constraint int_le(x, true);", "argument 2 of `int_le` must be an integer"),
        ("constraint int_lin_le([1], [x, y], 3);", "arrays of different lengths"),
        ("constraint int_le(x, 9223372036854775808);", "is no 64-bit integer"),
        ("var 1..2: x;", "`x` is declared twice"),
        ("include \"globals.mzn\";", "compiles a MiniZinc model to FlatZinc"),
    ] {
        let output = flatzinc(&format!("{PAIR}{item}\nsolve satisfy;"), &[]);
        assert_eq!((output.code, &*output.stdout), (2, "=====ERROR=====\n"));
        assert!(output.stderr.contains("model.fzn:4:") && output.stderr.contains(cause), "{output:?}");
    }
    assert!(flatzinc(PAIR, &[]).stderr.contains("the file ends where"));
}

#[test]
fn the_other_commands_take_a_file_without_a_spec() {
    let file = &scratch("model.fzn", format!("{PAIR}solve satisfy;"));
    assert_eq!(engine(&["solve", "--input", file, "--ask", "count"]).stdout, "3\n");
    assert_eq!(engine(&["solve", file, "--ask", "count"]).stdout, "3\n");
    assert_eq!(engine(&["check", file]).code, 0);
    assert!(engine(&["report", "--input", file, "-o", "-"]).stdout.contains("</html>"));
    let reason = engine(&["why", "--input", file, "--var", "x", "--state", "3"]).stdout;
    assert!(reason.contains("line 3") && reason.contains("int_lt(x, y)"), "{reason}");
    let answers = scratch("answers.jsonl", engine(&["solve", file, "--format=json", "--witness"]).stdout);
    assert!(engine(&["verify", file, "--answers", &answers]).stdout.starts_with("witnesses: 1 valid"));
    assert_eq!(engine(&["solve", "--input", &scratch("cases.txt", "1")]).code, 2);

    let named = format!("{PAIR}constraint int_lt(y, x) :: mzn_constraint_name(\"y first\");\nsolve satisfy;");
    let reason = engine(&["why", &scratch("model.fzn", named), "--format=json"]).json().remove(0);
    assert_eq!(reason["because"], engine::json!(["line 3", "y first"]));
}
