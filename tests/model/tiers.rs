//! Bytecode and machine code against the plain evaluator, on random models.

use engine::Random;

use super::answers::{cases, models};
use super::spec;
use crate::common::{command, scratch};

/// Sets within a word, across words and in an array; rows of different lengths; a variable of many bits.
const DECLARATIONS: &str = r#"
    consts: { "rows": "[[1, 4], [], [0, 2, 66], [3]]", "weight": "[i * i % 17 - 5 for i in 0..70]",
        "table": "[[3, 0, 1, 2], [9, -4, 0, 1], [2, 2, 5, 7], [0, 1, 68, 3]]", "groups": "[set(0..3), set([1, 65]), set([]), set(2..9)]" },
    defs: { "load": "sum(i in wide, weight[i])", "clipped(v)": "max(0, min(3, v))" },
    state: { "x": "0..4", "far": "-5_000_000_000..=5_000_000_000", "few": "set(-2..5)", "wide": "set(0..70)",
        "pair": "[set(0..6); 2]", "cell": "[-1..=6; 4]", "on": "bool" },
    start: { "far": "3", "few": "set([-2, 1, 3])", "wide": "set([0, 2, 5, 63, 64, 69])", "pair": "[set([1]), set(0..4)]",
        "cell": "[0, 3, -1, 5]", "on": "false" },"#;

/// The forms of each kind of expression, with the leaves first. `#` is an integer, `?` a bool, `$` a set and `@` an
/// index that is mostly in range. `~` is a parameter; a form binds it by naming it before a `;`.
const INTEGERS: &[&str] = &[
    "x",
    "0",
    "1",
    "3",
    "~",
    "~",
    "far",
    "load",
    "(# + #)",
    "(# - #)",
    "(# * #)",
    "(# / 3)",
    "(# % 5)",
    "(# / -2)",
    "(# / #)",
    "(# >> 1)",
    "(# & #)",
    "min(#, #)",
    "max(#, #)",
    "abs(#)",
    "int(?)",
    "len($)",
    "cell[@]",
    "weight[@]",
    "table[@][@]",
    "len(rows[@])",
    "sum(rows[@])",
    "(if ? { # } else { # })",
    "sum(~; in $, #)",
    "sum(~; in wide, weight[~])",
    "sum(~; in few, table[x][~ % 4])",
    "count(~; in $, ?)",
    "sum(~; in rows[@], #)",
    "max(~; in insert($, 1), #)",
    "min(~; in 0..=@, #)",
    "sum([~ * 2 for ~; in $ if ?])",
    "max(cell)",
];
const BOOLS: &[&str] = &[
    "on",
    "true",
    "(x == ~)",
    "(1 in few)",
    "(# < #)",
    "(# >= #)",
    "(# != #)",
    "(? && ?)",
    "(? || ?)",
    "!?",
    "(# in $)",
    "(# in rows[@])",
    "(# in 0..#)",
    "($ == $)",
    "subset($, $)",
    "(len($) == 0)",
    "all(~; in $, ?)",
    "any(~; in $, ?)",
    "any(~; in rows[@], ~ in wide)",
    "all(~; in 0..4, cell[~] != #)",
    "(cell == table[@])",
    "(if ? { ? } else { ? })",
    "distinct(cell)",
];
const SETS: &[&str] = &[
    "few",
    "wide",
    "wide",
    "pair[0]",
    "set([])",
    "set(1..5)",
    "($ | $)",
    "($ & $)",
    "($ - $)",
    "insert($, @)",
    "insert($, # % 70)",
    "remove($, #)",
    "pair[@ % 2]",
    "groups[@]",
    "set(rows[@])",
    "set(0..@)",
    "set([@, @])",
    "(set(0..70) - $)",
    "(if ? { $ } else { $ })",
];
const ASSIGNMENTS: &[&str] = &[
    r#""x": "@""#,
    r##""far": "#""##,
    r#""few": "$ & set(-2..5)""#,
    r#""wide": "$""#,
    r#""pair[@ % 2]": "$ & set(0..6)""#,
    r##""cell[@]": "# % 7""##,
    r#""on": "?""#,
];

/// Fills the form's holes, to this depth. So many parameters are bound.
fn expand(form: &str, depth: usize, bound: usize, random: &mut Random) -> String {
    let (mut text, binds) = (String::new(), form.contains(';'));
    let mut is_in_domain = false;
    for mark in form.chars() {
        let visible = bound + usize::from(binds && !is_in_domain);
        let mut write = |forms: &[&str], leaves: usize| {
            let form = forms[random.below(if depth == 0 { leaves } else { forms.len() })];
            expand(form, depth.saturating_sub(1), visible, random)
        };
        text += &match mark {
            '#' => write(INTEGERS, 8),
            '?' => write(BOOLS, 4),
            '$' => write(SETS, 6),
            '@' => write(&["x", "(# % 4)", "clipped(#)", "2", "(# % 4)", "x", "(# % 5)"], 1),
            '~' if binds => format!("p{bound}"),
            '~' if bound > 0 => format!("p{}", random.below(bound)),
            '~' => "2".into(),
            ';' => String::new(),
            other => other.into(),
        };
        is_in_domain = mark == ';' || is_in_domain && mark != ',';
    }
    text
}

fn model_with_sets(random: &mut Random) -> String {
    let mut moves = String::new();
    for name in 0..=random.below(2) {
        let (each, bound) = [("", 0), (r#""p0": "$""#, 1), (r#""p0": "rows[@]""#, 1)][random.below(3)];
        let set = Vec::from_iter(ASSIGNMENTS.iter().copied().filter(|_| random.chance(35))).join(", ");
        let rest = expand(&format!(r##"when: "? || ?", set: {{ {set} }}, cost: "#""##), 3, bound, random);
        moves += &format!("(name: \"m{name}\", each: {{ {} }}, {rest}),\n", expand(each, 2, 0, random));
    }
    let conditions = expand(r##"always: ["? || ? || ?"], goal: "? || ?", end_cost: "#""##, 3, 0, random);
    let cases = "(steps: 1), (ask: Minimize, steps: 1), (ask: Maximize, steps: 2)";
    spec(&format!("{DECLARATIONS} moves: [{moves}], {conditions}"), cases)
}

/// Gives the share of the cases that are solved.
fn compare_tiers(specs: impl Iterator<Item = String>) -> f64 {
    let paths = Vec::from_iter(specs.map(|text| scratch("spec.ron", text)));
    let answers = |tier: &str| {
        let mut solve = command(&["solve", "--format=json", "--witness"]);
        String::from_utf8(solve.args(&paths).env("ENGINE_CODE", tier).output().unwrap().stdout).unwrap()
    };
    let plain = answers("plain");
    for tier in
        ["bytecode", "native"].into_iter().filter(|&tier| tier != "native" || cfg!(feature = "native"))
    {
        let compiled = answers(tier);
        compiled.lines().zip(plain.lines()).for_each(|(theirs, plain)| assert_eq!(theirs, plain, "{tier}"));
        assert_eq!(compiled.lines().count(), 3 * paths.len());
    }
    plain.matches(r#""status":"solved""#).count() as f64 / plain.lines().count() as f64
}

#[test]
fn compiled_sets_and_tables_agree_with_the_plain_evaluator() {
    let random = &mut Random::new(1);
    let solved = compare_tiers((0..120).map(|_| model_with_sets(random)));
    assert!(solved > 0.4, "{solved}");
}

#[test]
fn compiled_arithmetic_agrees_with_the_plain_evaluator() {
    let solved = compare_tiers(models(7, 120).map(|it| cases(&it, &["Candidates", "Count", "Minimize"])));
    assert!(solved > 0.3, "{solved}");
}
