//! Small models through MiniZinc. Each global constraint must reach the engine whole, and mean what
//! MiniZinc's own decomposition of it does.

use std::collections::BTreeSet;
use std::process::Command;

use crate::common::{engine, scratch};

fn minizinc(model: &str, options: &[&str]) -> String {
    let file = scratch("model.mzn", format!("include \"globals.mzn\";\n{model}"));
    let folder = file.replace("model.mzn", "solver");
    assert_eq!(engine(&["minizinc", &folder]).code, 0);
    let mut command = Command::new("minizinc");
    let output = command
        .env("MZN_SOLVER_PATH", folder)
        .args(["--solver", "engine", &file])
        .args(options)
        .output()
        .unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

/// Each with the predicate that it should become.
pub const GLOBALS: [(&str, &str); 23] = [
    ("all_different(x)", "fzn_all_different_int"),
    ("table([it | it in x], [| 0, 1, 2, 3 | 3, 3, 1, 0 | 9, 1, 1, 1 |])", "engine_table"),
    ("regular([it | it in x], 2, 3, [| 1, 2, 0 | 2, 1, 1 |], 1, {2})", "engine_regular"),
    ("circuit(x)", "engine_circuit"),
    ("subcircuit(x)", "engine_subcircuit"),
    ("inverse(x, array1d(0..3, [x[1], x[0], x[3], x[2]]))", "engine_inverse"),
    ("cumulative([it | it in x], [1, 2, 2, 1], [2, 1, 2, 1], 3)", "fzn_cumulative"),
    ("disjunctive([x[0], x[1], x[2]], [1, x[3], 1])", "fzn_disjunctive"),
    ("bin_packing_load(array1d(0..1, [x[0], x[1]]), [x[2], x[3]], [1, 2])", "engine_pack"),
    ("bin_packing_capa([3, 2, 4], [it | it in x], [2, 1, 2, 3])", "engine_pack"),
    ("bin_packing(4, [it | it in x], [2, 1, 2, 3])", "engine_pack"),
    (
        "disjunctive([x[0], if x[3] > 1 then x[1] else <> endif, x[2]], [1, 2, x[3]])",
        "engine_optional_disjunctive",
    ),
    (
        "disjunctive_strict([x[0], if x[3] > 1 then x[1] else <> endif, x[2]], [2, 2, x[3]])",
        "engine_optional_disjunctive",
    ),
    (
        "cumulative([x[0], if x[3] > 1 then x[1] else <> endif, x[2]], [2, 2, 2], [2, 1, 2], 3)",
        "engine_optional_cumulative",
    ),
    ("diffn([x[0], x[1]], [x[2], x[3]], [2, 1], [2, 3])", "fzn_diffn"),
    ("global_cardinality([x[0], x[1], x[2]], [1, 2], [x[3], 1])", "fzn_global_cardinality"),
    ("global_cardinality(x, [1, 2], [1, 0], [2, 1])", "fzn_global_cardinality"),
    ("lex_less([x[0], x[1]], [x[2], x[3]])", "fzn_lex_less_int"),
    ("lex_lesseq([x[0], x[1]], [x[2], x[3]])", "fzn_lex_lesseq_int"),
    ("min([x[0], x[1], x[2]]) = x[3]", "array_int_minimum"),
    ("max([x[0], x[1], x[2]]) = x[3]", "array_int_maximum"),
    ("x[0] = 1 <-> all_different(x)", "int_lin_ne_reif"),
    ("let { var set of 0..3: s } in card(s) = 2 /\\ forall(it in x)(it in s)", "bool_lin_eq"),
];

#[test]
#[ignore = "needs MiniZinc"]
fn globals_are_native_and_agree_with_their_decompositions() {
    for (constraint, native) in GLOBALS {
        let model = format!("array[0..3] of var 0..3: x;\nconstraint {constraint};");
        let compiled = minizinc(&model, &["-c", "--output-fzn-to-stdout"]);
        assert!(compiled.contains(&format!("constraint {native}(")), "{constraint} became {compiled}");
        let [own, decomposed] = [&["-a"][..], &["-a", "-G", "std"]].map(|options| minizinc(&model, options));
        assert!(own.ends_with("----------\n==========\n"), "{constraint}: {own}");
        if !constraint.contains("set") {
            assert_eq!(
                BTreeSet::from_iter(own.lines()),
                BTreeSet::from_iter(decomposed.lines()),
                "{constraint}"
            );
        }
    }
}

#[test]
#[ignore = "needs MiniZinc"]
fn models_are_solved_with_the_standard_options() {
    let queens = "array[1..8] of var 1..8: q; constraint forall(k in -1..1)(all_different([q[i] + k * i | i in 1..8]));";
    assert_eq!(minizinc(queens, &["-a"]).matches("----------").count(), 92);
    for (constraint, solutions) in
        [("circuit(x)", 2), ("subcircuit(x)", 6), ("regular(x, 1, 3, [| 1, 1, 0 |], 1, {1})", 8)]
    {
        let negated = format!("array[1..3] of var 1..3: x; constraint not {constraint};");
        assert_eq!(minizinc(&negated, &["-a"]).matches("----------").count(), 27 - solutions, "{constraint}");
    }
    let ruler = "array[1..7] of var 0..49: m; constraint m[1] = 0 /\\ strictly_increasing(m);
        constraint all_different([m[j] - m[i] | i, j in 1..7 where i < j]); solve minimize m[7]; output [\"length \\(m[7])\"];";
    let solved = minizinc(ruler, &["-f", "-p", "2", "-r", "3", "-s", "--time-limit", "600000"]);
    assert!(
        solved.contains("length 25\n----------\n==========\n") && solved.contains("failures="),
        "{solved}"
    );
    assert!(
        minizinc("var 0.0..1.0: share; solve maximize share;", &[]).contains("`share` is a float variable")
    );
}
