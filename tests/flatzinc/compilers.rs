//! Our library under Debian's MiniZinc and under the current one, which npm's package `minizinc` holds.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::common::{engine, finish, scratch};

/// The FlatZinc file of each model: first by the `minizinc` on `PATH`, then by the package in `MINIZINC_JS`.
fn compiled(models: &[String]) -> [Vec<String>; 2] {
    let package =
        std::env::var("MINIZINC_JS").expect("MINIZINC_JS names the folder of npm's package `minizinc`");
    [false, true].map(|is_current| {
        let marker = scratch("models", "");
        let folder = Path::new(&marker).parent().unwrap().to_str().unwrap();
        assert_eq!(engine(&["minizinc", &format!("{folder}/solver")]).code, 0);
        let run = |program: &str, args: &[&str]| {
            let mut command = Command::new(program);
            command.args(args).current_dir(folder);
            let output = finish(command);
            assert_eq!(output.code, 0, "{output:?}");
        };
        for (number, model) in models.iter().enumerate() {
            std::fs::write(format!("{folder}/{number}.mzn"), model).unwrap();
            if !is_current {
                run("minizinc", &["-c", "--solver", "solver/engine.msc", &format!("{number}.mzn")]);
            }
        }
        if is_current {
            run(
                "node",
                &[concat!(env!("CARGO_MANIFEST_DIR"), "/tests/flatzinc/compile.cjs"), &package, folder],
            );
        }
        (0..models.len()).map(|number| format!("{folder}/{number}.fzn")).collect()
    })
}

fn answer(file: &str, ask: &str) -> Value {
    let output = engine(&["solve", file, "--format=json", "--ask", ask]);
    assert_eq!(output.code, 0, "{output:?}");
    output.json().remove(0)["answer"].take()
}

type Set = BTreeSet<usize>;
type Holds = fn(&Set, &Set) -> bool;

#[test]
#[ignore = "needs MiniZinc, Node and npm's package `minizinc`"]
fn sets_compare_as_they_should_also_where_one_is_empty_or_fixed() {
    let relations: [(&str, Holds); 8] = [
        ("s <= t", |s, t| s <= t),
        ("s < t", |s, t| s < t),
        ("s >= t", |s, t| s >= t),
        ("s > t", |s, t| s > t),
        ("s = t", |s, t| s == t),
        ("s != t", |s, t| s != t),
        ("s subset t", Set::is_subset),
        ("s superset t", Set::is_superset),
    ];
    let all =
        Vec::from_iter((0..8).map(|bits| Set::from_iter((1..=3).filter(|it| bits >> (it - 1) & 1 == 1))));
    let free = ("var set of 1..3: @;", &all[..]);
    let fixed = [
        ("set of int: @ = {};", &all[..1]),
        ("var set of 1..0: @;", &all[..1]),
        ("set of int: @ = {1, 3};", &all[5..6]),
        free,
    ];
    let (mut models, mut counts) = (Vec::new(), Vec::new());
    for (declaration, sets) in fixed {
        for form in ["p[#] <-> (@)", "p[#] -> (@)", "p[#] -> not (@)", "p[#] <-> not (@)"] {
            let mut model = format!(
                "{} {} array[0..7] of var bool: p;\n",
                declaration.replace('@', "s"),
                free.0.replace('@', "t")
            );
            for (at, (relation, _)) in relations.iter().enumerate() {
                model +=
                    &format!("constraint {};\n", form.replace('#', &at.to_string()).replace('@', relation));
            }
            let pairs = sets.iter().flat_map(|s| all.iter().map(move |t| relations.map(|it| it.1(s, t))));
            let count: usize = match form {
                _ if form.contains("<->") => {
                    model += "constraint p[0] xor p[1] xor p[3] xor p[6];";
                    pairs.filter(|holds| holds[0] ^ holds[1] ^ holds[3] ^ holds[6]).count()
                }
                _ => pairs
                    .map(|holds| 1 << holds.iter().filter(|&&it| it != form.contains("not")).count())
                    .sum(),
            };
            models.push(model);
            counts.push(count.to_string());
        }
    }
    models.push("var set of 1..2: b; var bool: p; constraint p <-> ({} <= b); constraint not p;".into());
    counts.push("0".into());
    for (compiler, files) in compiled(&models).iter().enumerate() {
        for ((file, model), count) in files.iter().zip(&models).zip(&counts) {
            // MiniZinc 2.6 itself turns some of these into `bool_not(p, p)`.
            if compiler > 0 || !model.contains("<-> not") {
                assert_eq!(answer(file, "count")["count"], **count, "compiler {compiler}: {model}");
            }
        }
    }
}

#[test]
#[ignore = "needs MiniZinc, Node and npm's package `minizinc`"]
fn globals_have_the_same_solutions_under_both() {
    let model = |it: &(&str, &str)| {
        format!("include \"globals.mzn\"; array[0..3] of var 0..3: x; constraint {};", it.0)
    };
    let models = Vec::from_iter(super::minizinc::GLOBALS.iter().map(model));
    let [old, new] = compiled(&models);
    for ((old, new), model) in old.iter().zip(&new).zip(&models) {
        assert_eq!(
            [answer(old, "count"), answer(old, "candidates")],
            [answer(new, "count"), answer(new, "candidates")],
            "{model}"
        );
    }
}

#[test]
#[ignore = "needs MiniZinc, Node and npm's package `minizinc`"]
fn sets_and_arrays_keep_the_names_of_the_model() {
    let model =
        "array[2..3, 0..0] of var 1..2: cell; var set of 2..3: chosen; array[1..1] of var set of 1..1: teams;
        constraint cell[2, 0] != cell[3, 0] /\\ card(chosen) = 1 /\\ (1 in teams[1] <-> cell[3, 0] = 2);";
    for files in compiled(&[model.into()]) {
        let looks = answer(&files[0], "candidates")["looks"].take();
        let names =
            BTreeSet::from_iter(looks.as_array().unwrap().iter().filter_map(|it| it["name"].as_str()));
        assert_eq!(json!(names), json!(["cell[2,0]", "cell[3,0]", "chosen[2]", "chosen[3]", "teams[1][1]"]));
    }
}
