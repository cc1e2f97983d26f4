//! Random specs against enumeration with the plain evaluator, on every question.

use std::collections::BTreeSet;

use engine::lang::{Checker, Datum, Entries, Evaluator, Field, Origin, Scope};
use engine::{Budget, Options, Registry, Spec, Value, json};

use super::expression::{CONSTANTS, DEFS, Writer};
use crate::common::solve;

pub fn rounds(usual: u64) -> u64 {
    std::env::var("ENGINE_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

pub fn map<T: AsRef<str>>(entries: &[(&str, T)]) -> String {
    format!(
        "{{ {} }}",
        Vec::from_iter(entries.iter().map(|(key, text)| format!("{key:?}: {:?}", text.as_ref()))).join(", ")
    )
}

/// Each state, with the value of each expression unless it faults.
pub type Truths = Vec<(Vec<Datum>, Vec<Option<Datum>>)>;

pub fn enumerate(variables: &[(&str, String)], texts: &[&String]) -> (Scope, Truths) {
    let (budget, field) = (&Budget::default(), Field::top(Origin::Rules, "rules"));
    let entries = |text: String| ron::from_str::<Entries>(&text).unwrap();
    let [constants, variables] =
        [map(&CONSTANTS), map(variables)].map(|it| field.definitions(&entries(it)).unwrap());
    let defs = field.defs(&entries(map(&DEFS))).unwrap();
    let mut checker = Checker::new(&Vec::from_iter(&constants), &variables, &defs, budget).unwrap();
    let check = |text: &&String| {
        checker
            .check(&field.clone().expression(text).unwrap())
            .unwrap_or_else(|error| panic!("{error}\n{text}"))
    };
    let (exprs, scope) = (Vec::from_iter(texts.iter().map(check)), checker.into_scope());
    let mut states = vec![Vec::new()];
    for variable in (0..scope.slots()).map(|slot| scope.owner(slot)) {
        let longer = |state: &Vec<Datum>| {
            Vec::from_iter(
                (0..=variable.last_code()).map(|code| [&state[..], &[variable.value(code)]].concat()),
            )
        };
        states = states.iter().flat_map(longer).collect();
    }
    let values = |state: &[Datum]| {
        exprs.iter().map(|expr| Evaluator::new(&scope, state, budget).value(expr).ok()).collect()
    };
    let truths = states.into_iter().map(|state| (state.clone(), values(&state))).collect();
    (scope, truths)
}

fn values_of(state: &[Datum]) -> Value {
    let n = |slot: usize| state[slot].int();
    json!({ "x": n(0), "y": n(1), "a": [n(2), n(3)], "b": [n(4) == 1, n(5) == 1], "c": if n(6) == 0 { "red" } else { "blue" } })
}

#[test]
fn constraints_agree_with_enumeration() {
    let (mut solved, mut refused, mut impossible) = (0, 0, 0);
    for seed in 0..rounds(250) {
        let mut writer = Writer::new(seed, false);
        let (variables, depth) = (writer.variables(), 2 + seed as usize % 2);
        let [first, second, wish] = [depth, 2, 2].map(|depth| writer.condition(depth));
        let (cost, price) = (writer.integer(seed as usize % 3), writer.integer(0));
        let rules = format!(
            "consts: {}, defs: {}, vars: {}, cost: {cost:?}, constraints: [\n(name: \"first\", holds: {first:?}),\n(name: \"second\", holds: {second:?}),\n(name: \"wish\", holds: {wish:?}, soft: {price:?})]",
            map(&CONSTANTS),
            map(&DEFS),
            map(&variables)
        );
        let asks = [
            "Count",
            "Solve",
            "Satisfy",
            "Candidates",
            "Minimize",
            "Maximize",
            "List(n: 5000)",
            "Sample(n: 3, seed: 1)",
        ];
        let spec = super::spec(&rules, &asks.map(|ask| format!("(ask: {ask}),")).concat());
        let (answers, (scope, truths)) =
            (solve(&spec), enumerate(&variables, &[&first, &second, &wish, &cost, &price]));
        if let Some(message) = answers[0]["message"].as_str() {
            assert!(
                ["out of range", "division by zero", "of nothing"]
                    .iter()
                    .any(|fault| message.contains(fault)),
                "{message}\n{spec}"
            );
            refused += 1;
            continue;
        }
        let is_true = |value: &Option<Datum>| *value == Some(true.into());
        let solutions = Vec::from_iter(truths.iter().filter(|it| it.1[..2].iter().all(is_true)).filter_map(
            |(state, values)| {
                Some((
                    state,
                    values[3].as_ref()?.int()
                        + if is_true(&values[2]) { 0 } else { values[4].as_ref()?.int() },
                ))
            },
        ));
        let all = BTreeSet::from_iter(solutions.iter().map(|it| values_of(it.0).to_string()));
        let answer = |at: usize| &answers[at]["answer"];
        assert_eq!(answer(0)["count"], solutions.len().to_string(), "seed {seed}\n{spec}");
        assert_eq!(answer(1)["solutions"], ["none", "one", "many"][solutions.len().min(2)], "{spec}");
        assert_eq!(answer(4)["cost"].as_i64(), solutions.iter().map(|it| it.1).min(), "{spec}");
        // A spec that asks for it may have no positive price, but any spec may be asked for its worst solution.
        let mut options = engine::Options::default();
        (options.ask, options.case) = (Some(engine::Ask::Maximize), Some(5));
        let line = &crate::common::answers(&engine::Registry::builtin(), &spec, &options).unwrap()[0].json;
        let worst = &line["answer"];
        assert_eq!(worst["cost"].as_i64(), solutions.iter().map(|it| it.1).max(), "{spec}");
        assert!(
            answer(5)["cost"] == worst["cost"]
                || answers[5]["message"].to_string().contains("earn its price")
        );
        let listed = answer(6)["listed"].as_array().unwrap();
        assert_eq!(
            (listed.len(), BTreeSet::from_iter(listed.iter().map(Value::to_string))),
            (all.len(), all.clone()),
            "{spec}"
        );
        for (slot, look) in answer(3)["looks"].as_array().unwrap().iter().enumerate() {
            let (variable, values) =
                (scope.owner(slot), BTreeSet::from_iter(solutions.iter().map(|it| &it.0[slot])));
            let states = Vec::from_iter(values.iter().map(|value| scope.show(&variable.ty.scalar, value)));
            assert_eq!(
                *look,
                json!({ "name": variable.name_of(slot), "count": states.len(), "states": states }),
                "{spec}"
            );
        }

        let (registry, options) = (Registry::builtin(), &Options::default());
        let loaded = Spec::parse(&registry, &spec).unwrap();
        if solutions.is_empty() {
            impossible += 1;
            let because = loaded.why(None, options).unwrap().json["because"].as_array().unwrap().clone();
            let has_cost = |it: &[Option<Datum>]| it[3].is_some();
            let holds = |name: &Value, it: &[Option<Datum>]| {
                if name == "cost" { has_cost(it) } else { is_true(&it[usize::from(name == "second")]) }
            };
            let is_possible = |skipped: usize| {
                truths.iter().any(|it| {
                    because.iter().enumerate().all(|(at, name)| at == skipped || holds(name, &it.1))
                })
            };
            assert!(!is_possible(usize::MAX) && (0..because.len()).all(is_possible), "{because:?}\n{spec}");
            continue;
        }
        solved += 1;
        let shown = [answer(1), answer(2), answer(4), worst]
            .map(|it| &it["values"])
            .into_iter()
            .chain(answer(7)["samples"].as_array().unwrap());
        assert!(shown.map(Value::to_string).all(|values| all.contains(&values)), "{spec}");
        let stored = Vec::from_iter(
            [1, 2, 3, 4, 7].map(|at| &answers[at]).into_iter().chain([line]).map(Value::to_string),
        )
        .join("\n");
        let verification = loaded.verify("answers", stored.as_bytes(), options).unwrap();
        assert!(
            verification.valid >= 8 && verification.broken.is_empty() && verification.errors.is_empty(),
            "{verification:?}\n{spec}"
        );
    }
    assert!(
        solved > 2 * refused && impossible > 0,
        "{solved} solved, {refused} refused, {impossible} impossible"
    );
}

/// One move from every state, so that the count tells where `when` holds, and the cost what was computed.
#[test]
fn compiled_models_agree_with_the_evaluator() {
    let mut answered = 0;
    for seed in 0..rounds(400) {
        let mut writer = Writer::new(seed, true);
        let variables = writer.variables();
        let (when, set, cost) =
            (writer.condition(2 + seed as usize % 2), writer.set(seed as usize % 3), writer.integer(2));
        let spec = format!(
            "(problem: \"model\", rules: (consts: {}, defs: {}, state: {},\nmoves: [(name: \"go\", when: {when:?},\nset: {{ \"s\": {set:?} }},\ncost: {cost:?})]),\
             cases: [(ask: Count, steps: 1), (ask: Minimize, steps: 1), (ask: Maximize, steps: 1, goal: \"2 in s\")])",
            map(&CONSTANTS),
            map(&DEFS),
            map(&variables)
        );
        let (answers, (scope, truths)) = (solve(&spec), enumerate(&variables, &[&when, &set, &cost]));
        let made = |values: &[Option<Datum>]| match values[0].as_ref()?.int() == 1
            && scope.variables()[4].allows(values[1].as_ref()?)
        {
            true => Some(Some((values[1].as_ref()?.members().contains(&2), values[2].as_ref()?.int()))),
            false => Some(None),
        };
        let Some(moves) = truths.iter().map(|it| made(&it.1)).collect::<Option<Vec<_>>>() else {
            assert_eq!(answers[1]["status"], "error", "{spec}");
            continue;
        };
        answered += 1;
        let moves = || moves.iter().flatten();
        assert_eq!(answers[0]["answer"]["count"], moves().count().to_string(), "{}\n{spec}", answers[0]);
        assert_eq!(answers[1]["answer"]["cost"].as_i64(), moves().map(|it| it.1).min(), "{spec}");
        assert_eq!(
            answers[2]["answer"]["cost"].as_i64(),
            moves().filter(|it| it.0).map(|it| it.1).max(),
            "{spec}"
        );
    }
    assert!(answered > 40, "{answered}");
}
