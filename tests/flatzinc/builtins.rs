//! Every predicate, plain, reified and half-reified, on random arguments, against its definition.

use std::collections::BTreeSet;

use engine::{Ask, Random, Value};

use super::answer;
use crate::common::{engine, scratch};

/// A scalar is an array of one, and a set is its members.
type Meaning = fn(&[Vec<i64>]) -> bool;

fn dot(it: &[Vec<i64>]) -> i64 {
    it[0].iter().zip(&it[1]).map(|(a, b)| a * b).sum()
}

fn entry(array: &[i64], index: i64) -> Option<i64> {
    array.get(usize::try_from(index - 1).ok()?).copied()
}

fn differ(values: &[i64]) -> bool {
    BTreeSet::from_iter(values).len() == values.len()
}

fn each_pair(count: usize, holds: impl Fn(usize, usize) -> bool) -> bool {
    (0..count).all(|a| (0..a).all(|b| holds(a, b)))
}

fn apart(starts: &[i64], lengths: &[i64], a: usize, b: usize) -> bool {
    starts[a] + lengths[a] <= starts[b] || starts[b] + lengths[b] <= starts[a]
}

/// The length of the cycle through each node, if the successors are a permutation.
fn cycles(next: &[i64]) -> Option<Vec<usize>> {
    let length = |node: i64| {
        std::iter::successors(entry(next, node), |&at| entry(next, at)).take(9).position(|at| at == node)
    };
    (1..=next.len() as i64).map(|node| Some(length(node)? + 1)).collect()
}

fn power(it: &[Vec<i64>]) -> bool {
    let whole = i128::from(it[0][0]).checked_pow(it[1][0].unsigned_abs() as u32);
    (if it[1][0] < 0 { whole.map_or(Some(0), |it| 1i128.checked_div(it)) } else { whole })
        == Some(it[2][0].into())
}

/// In a signature, `i` is an integer, `b` a bool, `c` a constant and `s` a set; a capital is an array.
/// `N` holds nodes, `T` the rows of a table and `D` transitions, and a digit stands for itself.
#[rustfmt::skip]
const PREDICATES: [(&str, &str, Meaning); 55] = [
    ("int_eq", "ii", |it| it[0] == it[1]),
    ("int_ne", "ii", |it| it[0] != it[1]),
    ("int_le", "ii", |it| it[0] <= it[1]),
    ("int_lt", "ii", |it| it[0] < it[1]),
    ("int_lin_eq", "CIc", |it| dot(it) == it[2][0]),
    ("int_lin_ne", "CIc", |it| dot(it) != it[2][0]),
    ("int_lin_le", "CIc", |it| dot(it) <= it[2][0]),
    ("int_plus", "iii", |it| it[0][0] + it[1][0] == it[2][0]),
    ("int_times", "iii", |it| it[0][0] * it[1][0] == it[2][0]),
    ("int_div", "iii", |it| it[0][0].checked_div(it[1][0]) == Some(it[2][0])),
    ("int_mod", "iii", |it| it[0][0].checked_rem(it[1][0]) == Some(it[2][0])),
    ("int_pow", "iii", power),
    ("int_pow_fixed", "ici", power),
    ("int_abs", "ii", |it| it[0][0].abs() == it[1][0]),
    ("int_min", "iii", |it| it[0][0].min(it[1][0]) == it[2][0]),
    ("int_max", "iii", |it| it[0][0].max(it[1][0]) == it[2][0]),
    ("array_int_minimum", "iI", |it| it[1].iter().min() == it[0].first()),
    ("array_int_maximum", "iI", |it| it[1].iter().max() == it[0].first()),
    ("array_int_element", "iCi", |it| entry(&it[1], it[0][0]) == Some(it[2][0])),
    ("array_var_int_element", "iIi", |it| entry(&it[1], it[0][0]) == Some(it[2][0])),
    ("array_var_bool_element", "iBb", |it| entry(&it[1], it[0][0]) == Some(it[2][0])),
    ("set_in", "is", |it| it[1].contains(&it[0][0])),
    ("bool2int", "bi", |it| it[0] == it[1]),
    ("bool_eq", "bb", |it| it[0] == it[1]),
    ("bool_not", "bb", |it| it[0] != it[1]),
    ("bool_xor", "bb", |it| it[0] != it[1]),
    ("bool_le", "bb", |it| it[0] <= it[1]),
    ("bool_lt", "bb", |it| it[0] < it[1]),
    ("bool_and", "bb", |it| it[0][0] + it[1][0] == 2),
    ("bool_or", "bb", |it| it[0][0] + it[1][0] > 0),
    ("bool_clause", "BB", |it| it[0].contains(&1) || it[1].contains(&0)),
    ("bool_lin_eq", "CBi", |it| dot(it) == it[2][0]),
    ("bool_lin_le", "CBc", |it| dot(it) <= it[2][0]),
    ("array_bool_and", "B", |it| !it[0].contains(&0)),
    ("array_bool_or", "B", |it| it[0].contains(&1)),
    ("array_bool_xor", "B", |it| it[0].iter().sum::<i64>() % 2 == 1),
    ("fzn_all_different_int", "I", |it| differ(&it[0])),
    ("fzn_cumulative", "IIIi", |it| {
        let load = |time| (0..it[0].len()).filter(|&task| it[0][task] <= time && time < it[0][task] + it[1][task]).map(|task| it[2][task]).sum::<i64>();
        it[1].iter().chain(&it[2]).all(|&size| size >= 0) && (-50..150).all(|time| load(time) <= it[3][0])
    }),
    ("fzn_disjunctive", "II", |it| it[1].iter().all(|&it| it >= 0) && each_pair(it[0].len(), |a, b| it[1][a] * it[1][b] == 0 || apart(&it[0], &it[1], a, b))),
    ("fzn_disjunctive_strict", "II", |it| it[1].iter().all(|&it| it >= 0) && each_pair(it[0].len(), |a, b| apart(&it[0], &it[1], a, b))),
    ("fzn_diffn", "IIII", |it| each_pair(it[0].len(), |a, b| apart(&it[0], &it[2], a, b) || apart(&it[1], &it[3], a, b))),
    ("fzn_diffn_nonstrict", "IIII", |it| each_pair(it[0].len(), |a, b| {
        it[2][a] * it[2][b] * it[3][a] * it[3][b] == 0 || apart(&it[0], &it[2], a, b) || apart(&it[1], &it[3], a, b)
    })),
    ("fzn_global_cardinality", "ICI", |it| it[1].iter().zip(&it[2]).all(|(value, &times)| it[0].iter().filter(|&it| it == value).count() as i64 == times)),
    ("fzn_lex_less_int", "II", |it| it[0] < it[1]),
    ("fzn_lex_lesseq_int", "II", |it| it[0] <= it[1]),
    ("fzn_lex_less_bool", "BB", |it| it[0] < it[1]),
    ("fzn_lex_lesseq_bool", "BB", |it| it[0] <= it[1]),
    ("engine_table", "IT", |it| it[1].chunks(it[0].len()).any(|row| row == it[0])),
    ("engine_regular", "N32D1s", |it| {
        let step = |state: i64, &letter: &i64| entry(&it[3], 2 * (state - 1) + letter).filter(|&to| to > 0 && (1..=2).contains(&letter));
        it[0].iter().try_fold(1, step).is_some_and(|end| it[5].contains(&end))
    }),
    ("engine_circuit", "N1", |it| cycles(&it[0]).is_some_and(|lengths| lengths[0] > 1 && lengths[0] == lengths.len())),
    ("engine_subcircuit", "N1", |it| cycles(&it[0]).is_some_and(|mut lengths| {
        lengths.retain(|&length| length > 1);
        lengths.first().is_none_or(|&length| length == lengths.len())
    })),
    ("engine_pack", "INC1", |it| it[1].iter().all(|&bin| entry(&it[0], bin).is_some()) && (1..).zip(&it[0]).all(|(bin, &load)| {
        it[1].iter().zip(&it[2]).filter(|item| *item.0 == bin).map(|item| item.1).sum::<i64>() == load
    })),
    ("engine_optional_disjunctive", "IIB", |it| it[1].iter().all(|&it| it >= 0) && each_pair(it[0].len(), |a, b| {
        it[1][a] * it[1][b] * it[2][a] * it[2][b] == 0 || apart(&it[0], &it[1], a, b)
    })),
    ("engine_optional_cumulative", "IIIBi", |it| {
        let load = |time| (0..it[0].len()).filter(|&task| it[0][task] <= time && time < it[0][task] + it[1][task]).map(|task| it[2][task] * it[3][task]).sum::<i64>();
        it[1].iter().chain(&it[2]).all(|&size| size >= 0) && (-50..150).all(|time| load(time) <= it[4][0])
    }),
    ("engine_inverse", "NN11", |it| (0..2).all(|side| (1..).zip(&it[side]).all(|(at, &to)| entry(&it[1 - side], to) == Some(at)))),
];

const MOST_ASSIGNMENTS: usize = 3000;

#[derive(Clone, Copy)]
enum Operand {
    Constant(i64),
    Variable(usize),
}

struct Sketch {
    random: Random,
    /// Each with whether it is a bool.
    domains: Vec<(Vec<i64>, bool)>,
}

impl Sketch {
    fn operand(&mut self, letter: char) -> Operand {
        let (is_bool, known) = (letter == 'b', self.domains.len());
        let mut values = Vec::from_iter(match letter {
            'b' => 0..=1,
            'n' => 1..=self.random.range(2..=4),
            _ if self.random.chance(10) => -30..=40,
            _ => self.random.range(-3..=1)..=self.random.range(2..=3),
        });
        if !is_bool && self.random.chance(25) {
            values.remove(self.random.below(values.len()));
        }
        let assignments = self.domains.iter().map(|it| it.0.len()).product::<usize>() * values.len();
        let old = self.random.below(known.max(1));
        if assignments <= MOST_ASSIGNMENTS && self.random.chance(80) {
            self.domains.push((values, is_bool));
            Operand::Variable(known)
        } else if self.domains.get(old).is_some_and(|it| it.1 == is_bool) && self.random.chance(50) {
            Operand::Variable(old)
        } else {
            Operand::Constant(values[self.random.below(values.len())].clamp(-1, 3))
        }
    }

    /// Its operands, and its text.
    fn argument(&mut self, letter: char, length: usize) -> (Vec<Operand>, String) {
        let mut constants = |count, range: std::ops::RangeInclusive<i64>| {
            Vec::from_iter((0..count).map(|_| Operand::Constant(self.random.range(range.clone()))))
        };
        let count = if letter.is_ascii_uppercase() { length } else { 1 };
        let operands = match letter {
            '0'..='9' => vec![Operand::Constant(i64::from(letter as u8 - b'0'))],
            'c' | 'C' => constants(count, -2..=3),
            's' => constants(3, -1..=3),
            'T' => constants(6 * length, 0..=2),
            'D' => constants(6, 0..=3),
            _ => (0..count).map(|_| self.operand(letter.to_ascii_lowercase())).collect(),
        };
        let text = operands.iter().map(|operand| match *operand {
            Operand::Variable(number) => format!("v{number}"),
            Operand::Constant(value) if matches!(letter, 'b' | 'B') => (value == 1).to_string(),
            Operand::Constant(value) => value.to_string(),
        });
        let text = Vec::from_iter(text).join(",");
        (
            operands,
            if letter == 's' {
                format!("{{{text}}}")
            } else if letter.is_ascii_uppercase() {
                format!("[{text}]")
            } else {
                text
            },
        )
    }
}

/// A model of a few constraints in which some variables are not shown, and the solutions on those that are.
fn example(seed: u64, predicates: &[usize]) -> (String, BTreeSet<Vec<i64>>) {
    let (mut sketch, mut constraints, mut calls) =
        (Sketch { random: Random::new(seed), domains: Vec::new() }, String::new(), Vec::new());
    for &(name, signature, meaning) in predicates.iter().map(|&number| &PREDICATES[number]) {
        let (suffix, length) = (["", "_reif", "_imp"][sketch.random.below(3)], 1 + sketch.random.below(4));
        let letters = signature.chars().chain((!suffix.is_empty()).then_some('b'));
        let (arguments, texts): (Vec<_>, Vec<_>) =
            letters.map(|letter| sketch.argument(letter, length)).unzip();
        constraints += &format!("constraint {name}{suffix}({});\n", texts.join(", "));
        calls.push((suffix, meaning, arguments));
    }
    let (mut model, mut shown, mut assignments) =
        ("var 7..7: seven :: output_var;\n".to_string(), Vec::new(), vec![Vec::new()]);
    for (number, (values, is_bool)) in sketch.domains.iter().enumerate() {
        let ty =
            if *is_bool { "bool".into() } else { format!("{values:?}").replace('[', "{").replace(']', "}") };
        let is_shown = sketch.random.chance(75);
        shown.extend(is_shown.then_some(number));
        model += &format!("var {ty}: v{number}{};\n", if is_shown { " :: output_var" } else { "" });
        assignments = assignments
            .iter()
            .flat_map(|start| values.iter().map(|&value| [&start[..], &[value]].concat()))
            .collect();
    }
    assignments.retain(|values| {
        calls.iter().all(|(suffix, meaning, arguments)| {
            let value = |operand: &Operand| match *operand {
                Operand::Constant(value) => value,
                Operand::Variable(number) => values[number],
            };
            let mut arguments =
                Vec::from_iter(arguments.iter().map(|it| Vec::from_iter(it.iter().map(value))));
            let is_asked = suffix.is_empty() || arguments.pop() == Some(vec![1]);
            is_asked == meaning(&arguments) || (*suffix == "_imp" && !is_asked)
        })
    });
    let project =
        |values: &Vec<i64>| [7].into_iter().chain(shown.iter().map(|&number| values[number])).collect();
    (format!("{model}{constraints}solve satisfy;\n"), assignments.iter().map(project).collect())
}

fn numbers(solutions: &Value) -> Vec<Vec<i64>> {
    let number = |value: &Value| value.as_i64().or(value.as_bool().map(Into::into)).unwrap();
    solutions
        .as_array()
        .into_iter()
        .flatten()
        .map(|it| it.as_object().unwrap().values().map(number).collect())
        .collect()
}

fn check(model: &str, solutions: &BTreeSet<Vec<i64>>) {
    let mut listed = numbers(&answer(model, Ask::List { n: 9999 }, 1)["answer"]["listed"]);
    listed.sort();
    assert!(listed.iter().eq(solutions), "{model}gives {listed:?}\nnot {solutions:?}");
    let count = answer(model, Ask::Count, 1);
    assert_eq!(count["answer"]["count"].as_str().unwrap_or("0"), solutions.len().to_string(), "{model}");
}

fn rounds(usual: u64) -> u64 {
    std::env::var("ENGINE_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

#[test]
fn each_has_the_solutions_of_its_definition() {
    for (number, (name, ..)) in PREDICATES.iter().enumerate() {
        let examples = (0..rounds(24)).map(|seed| example(100 * seed + number as u64, &[number]));
        let solutions: usize =
            examples.inspect(|(model, solutions)| check(model, solutions)).map(|it| it.1.len()).sum();
        assert!(solutions > 0, "{name} never holds");
    }
}

#[test]
fn so_have_several_together() {
    for seed in 0..10 * rounds(50) {
        let mut random = Random::new(seed);
        let (model, solutions) = example(seed, &[36, 36, PREDICATES.len()].map(|most| random.below(most)));
        check(&model, &solutions);
    }
}

#[test]
fn verify_accepts_exactly_those_solutions() {
    let (mut cases, mut answers, mut valid) = (String::new(), String::new(), 0);
    for (case, seed) in (1..).zip(0..8 * PREDICATES.len()) {
        let (model, solutions) = example(seed as u64, &[seed % PREDICATES.len()]);
        let unconstrained =
            Vec::from_iter(model.lines().filter(|line| !line.starts_with("constraint"))).join("\n");
        let guess =
            answer(&unconstrained, Ask::Sample { n: 1, seed: seed as u64 }, 1)["answer"]["samples"].take();
        valid += usize::from(solutions.contains(&numbers(&guess)[0]));
        cases += &format!("(model: {model:?}),");
        answers += &format!("{}\n", engine::json!({ "case": case, "status": "solved", "witness": guess[0] }));
    }
    let spec = scratch("spec.ron", format!(r#"(problem: "flatzinc", cases: [{cases}])"#));
    let output = engine(&["verify", &spec, "--answers", &scratch("answers.jsonl", answers)]);
    assert!(
        output
            .stdout
            .starts_with(&format!("witnesses: {valid} valid, {} broken", 8 * PREDICATES.len() - valid)),
        "{output:?}"
    );
}

#[test]
fn solutions_that_are_too_many_to_list_count_once_whatever_is_hidden() {
    let pair = |at| format!("var 1..9: x{at} :: output_var; var 1..99: h{at};\n");
    let rule = |at| format!("constraint int_lin_le([20, -1], [x{at}, h{at}], 0);\n");
    let model: String = (0..30).map(pair).chain((0..30).map(rule)).chain(["solve satisfy;".into()]).collect();
    assert_eq!(answer(&model, Ask::Count, 1)["answer"]["count"], 4u64.pow(30).to_string());
}
