//! Each step of an explanation against brute force.

use std::collections::BTreeSet;

use engine::session::{Removal, Request, Walkthrough};
use engine::{Grade, Options, Random, Registry, Spec};

use super::expression::{CONSTANTS, DEFS, Writer};
use super::random::{enumerate, map, rounds};

/// A variable and a value, both by name.
type Pair = (String, String);

type Test<'t> = &'t dyn Fn(&[usize]) -> bool;

struct Rule {
    name: String,

    /// For each assignment.
    holds: Vec<bool>,
}

struct Truth {
    assignments: Vec<Vec<Pair>>,
    rules: Vec<Rule>,
}

fn pairs(removals: &[Removal]) -> BTreeSet<Pair> {
    removals.iter().map(|it| (it.var.clone(), it.value.clone())).collect()
}

impl Truth {
    /// The values of the assignments that keep these rules and have none of those that are gone.
    fn supported(&self, rules: &[&Rule], gone: &BTreeSet<Pair>) -> BTreeSet<&Pair> {
        let kept = self.assignments.iter().enumerate().filter(|it| rules.iter().all(|rule| rule.holds[it.0]));
        kept.map(|it| it.1).filter(|it| it.iter().all(|pair| !gone.contains(pair))).flatten().collect()
    }

    fn rules_out(&self, rules: &[&Rule], gone: &BTreeSet<Pair>, removes: &BTreeSet<Pair>) -> bool {
        self.supported(rules, gone).iter().all(|it| !removes.contains(it))
    }

    fn audit(&self, spec: &str, told: &Walkthrough) {
        let (mut gone, mut most, text) = (BTreeSet::new(), 1.0, &told.text);
        let all = self.supported(&[], &gone);
        for (number, step) in (1..).zip(&told.steps) {
            let (given, removes) = (pairs(&step.given), pairs(&step.removes));
            let fail = |what: &str| format!("step {number} {what}: {step:?}\n{text}\n{spec}");
            let uses = Vec::from_iter(
                step.uses.iter().map(|name| self.rules.iter().find(|it| it.name == *name).unwrap()),
            );
            assert!(given.is_subset(&gone), "{}", fail("is given what is not known"));
            assert!(!removes.is_empty() && removes.is_disjoint(&gone), "{}", fail("removes nothing new"));
            assert!(self.rules_out(&uses, &given, &removes), "{}", fail("does not follow"));
            for dropped in 0..uses.len() {
                let fewer = [&uses[..dropped], &uses[dropped + 1..]].concat();
                assert!(!self.rules_out(&fewer, &given, &removes), "{}", fail("has a spare name"));
            }
            most = step.score.max(most);
            gone.extend(removes);
        }
        let exact = self.supported(&Vec::from_iter(&self.rules), &BTreeSet::new());
        let left = BTreeSet::from_iter(all.iter().copied().filter(|it| !gone.contains(it)));
        let variables = |pairs: &BTreeSet<&Pair>| BTreeSet::from_iter(pairs.iter().map(|it| it.0.clone()));
        assert!(told.complete, "{text}\n{spec}");
        assert!(
            if exact.is_empty() { variables(&left) != variables(&all) } else { left == exact },
            "{text}\n{spec}"
        );
        assert_eq!(told.score.is_some(), exact.len() == variables(&all).len(), "{text}\n{spec}");
        assert!(told.score.is_none_or(|it| it >= most), "{text}\n{spec}");
        let band = |score| {
            [Grade::Easy, Grade::Medium, Grade::Hard][usize::from(score >= 2.0) + usize::from(score >= 4.0)]
        };
        assert_eq!(told.grade, told.score.map(band), "{text}\n{spec}");
    }
}

fn explain(spec: &str, request: &Request) -> engine::Result<Walkthrough> {
    Spec::parse(&Registry::builtin(), spec)?.explain(request, &Options::default())
}

#[test]
fn steps_on_random_expressions_hold() {
    let mut audited = 0;
    for seed in 0..rounds(120) {
        let mut writer = Writer::new(seed, false);
        let (variables, conditions) = (writer.variables(), [2, 2, 1].map(|depth| writer.condition(depth)));
        let constraints =
            conditions.iter().enumerate().map(|(at, it)| format!("(name: \"c{at}\", holds: {it:?}),\n"));
        let rules = format!(
            "consts: {}, defs: {}, vars: {}, constraints: [{}]",
            map(&CONSTANTS),
            map(&DEFS),
            map(&variables),
            String::from_iter(constraints)
        );
        let spec = super::spec(&rules, "()");
        // Some have a fault among their constants.
        let Ok(told) = explain(&spec, &Request::default()) else { continue };
        let (scope, truths) = enumerate(&variables, &conditions.each_ref());
        let pair = |(slot, value)| {
            (scope.owner(slot).name_of(slot), scope.show(&scope.owner(slot).ty.scalar, value))
        };
        let assignments = truths.iter().map(|it| it.0.iter().enumerate().map(pair).collect()).collect();
        let holds = |at: usize| truths.iter().map(|it| it.1[at] == Some(true.into())).collect();
        let rules = (0..3).map(|at| Rule { name: format!("c{at}"), holds: holds(at) }).collect();
        Truth { assignments, rules }.audit(&spec, &told);
        audited += 1;
    }
    assert!(audited > 60, "{audited}");
}

/// Six variables of three values under many loose constraints, with some values and sums revealed.
fn tangle(seed: u64) -> (String, Truth) {
    let (mut random, digit) = (Random::new(seed), |code: usize, at: usize| code / 3usize.pow(at as u32) % 3);
    let states = Vec::from_iter((0..729).map(|code| Vec::from_iter((0..6).map(|at| digit(code, at)))));
    let (mut rules, mut written) = (Vec::new(), String::new());
    let mut add = |name: String, holds: Test| {
        rules.push(Rule { name, holds: states.iter().map(|it| holds(it)).collect() });
    };
    for number in 0..5 + random.below(7) {
        let (mut order, k) = ([0, 1, 2, 3, 4, 5], random.below(3));
        random.shuffle(&mut order);
        let [a, b, c, ..] = order;
        let (text, holds): (_, Test) = match random.below(6) {
            0 => (format!("distinct([x[{a}], x[{b}], x[{c}]])"), &|x| {
                x[a] != x[b] && x[b] != x[c] && x[a] != x[c]
            }),
            1 => (format!("(x[{a}] + x[{b}]) % 3 != {k}"), &|x| (x[a] + x[b]) % 3 != k),
            2 => (format!("x[{a}] + x[{b}] >= x[{c}] + {k}"), &|x| x[a] + x[b] >= x[c] + k),
            3 => (format!("x[{a}] == {k} || x[{b}] < x[{c}]"), &|x| x[a] == k || x[b] < x[c]),
            _ => (format!("x[{a}] != x[{b}]"), &|x| x[a] != x[b]),
        };
        written += &format!("(name: \"c{number}\", holds: {text:?}),\n");
        add(format!("c{number}"), holds);
    }
    let (mut given, mut sums) = (vec!["_".to_owned(); 6], vec!["_".to_owned(); 5]);
    for at in 0..5 {
        let (value, sum) = (random.below(3), 1 + random.below(3));
        if random.chance(12) {
            given[at] = value.to_string();
            add(format!("given[{at}]"), &|x| x[at] == value);
        }
        if random.chance(12) {
            sums[at] = sum.to_string();
            add(format!("sums[{at}]"), &|x| x[at] + x[at + 1] == sum);
        }
    }
    let spec = super::spec(
        &format!(
            r#"vars: {{ "x": "[0..3; 6]" }}, constraints: [{written}],
            clues: {{ "given": "x", "sums": "[x[i] + x[i + 1] for i in 0..5]" }}"#
        ),
        &format!(r#"(clues: {{ "given": "[{}]", "sums": "[{}]" }})"#, given.join(", "), sums.join(", ")),
    );
    let pairs = |state: &Vec<usize>| {
        state.iter().enumerate().map(|(at, it)| (format!("x[{at}]"), it.to_string())).collect()
    };
    (spec, Truth { assignments: states.iter().map(pairs).collect(), rules })
}

#[test]
fn steps_of_every_grade_hold_and_a_shorter_explanation_is_their_beginning() {
    let mut seen = BTreeSet::new();
    for seed in 0..rounds(150) {
        let (spec, truth) = tangle(seed);
        let told = explain(&spec, &Request::default()).unwrap();
        truth.audit(&spec, &told);
        seen.insert((told.grade, told.text.contains("Impossible")));

        let mut request = Request::default();
        request.steps = Some(2);
        let first = explain(&spec, &request).unwrap();
        assert_eq!(first.steps, told.steps[..told.steps.len().min(2)], "{spec}");
        assert_eq!(first.complete, told.steps.len() <= 2, "{spec}");
    }
    let grades = [Some(Grade::Easy), Some(Grade::Medium), Some(Grade::Hard), None];
    assert_eq!(seen, grades.map(|it| (it, false)).into_iter().chain([(None, true)]).collect());
}

#[test]
fn a_hint_rests_only_on_its_own_steps() {
    let mut request = Request::default();
    request.hint = true;
    for seed in 0..rounds(60) {
        let (spec, truth) = tangle(seed);
        let mut gone = BTreeSet::new();
        for step in explain(&spec, &request).unwrap().steps {
            let uses = Vec::from_iter(truth.rules.iter().filter(|it| step.uses.contains(&it.name)));
            assert!(pairs(&step.given).is_subset(&gone), "{step:?}\n{spec}");
            assert!(truth.rules_out(&uses, &gone, &pairs(&step.removes)), "{step:?}\n{spec}");
            gone.extend(pairs(&step.removes));
        }
    }
}
