//! Networks through the public API, against enumeration.

use engine::{
    Ask, Automaton, Budget, Conformance, Model, Network, Options, Problem, Random, Registry, Result, Value,
};
use serde::Deserialize;

/// A plugin whose cases are networks, written out.
struct Raw;

#[derive(Clone, Debug, Deserialize)]
struct Case {
    sizes: Vec<usize>,
    rules: Vec<(Vec<usize>, Rule)>,
}

#[derive(Clone, Debug, Deserialize)]
enum Rule {
    Fix(usize),
    Differ,
    Count(usize, usize, usize),
    Runs(Vec<usize>),
    Accept(Vec<usize>, Vec<usize>, Vec<(usize, usize, usize)>),
}

impl Problem for Raw {
    const NAME: &str = "raw";
    const ABOUT: &str = "a network";
    const EXAMPLE: &str = r#"(problem: "raw", cases: [(sizes: [2], rules: [])])"#;
    type Rules = ();
    type Case = Case;

    fn new((): ()) -> Result<Self> {
        Ok(Self)
    }

    fn model<'a>(&'a self, case: &'a Case, _: &'a Budget) -> Result<Model<'a>> {
        let mut network = Network::new();
        for (variable, &size) in case.sizes.iter().enumerate() {
            network.variable(format!("v{variable}"), 0..size);
        }
        for (number, (scope, rule)) in case.rules.iter().cloned().enumerate() {
            let name = format!("c{number}");
            match rule {
                Rule::Fix(value) => network.fix(name, scope[0], value),
                Rule::Differ => network.all_different(name, scope),
                Rule::Count(value, least, most) => network.count(name, scope, value, least..=most),
                Rule::Runs(lengths) => network.runs(name, scope, lengths),
                Rule::Accept(starts, ends, edges) => {
                    network.automaton(name, scope, Automaton::new(starts, ends, edges))
                }
            };
        }
        Model::network(network)
    }
}

fn holds(rule: &Rule, word: &[usize]) -> bool {
    match rule {
        Rule::Fix(value) => word[0] == *value,
        Rule::Differ => (0..word.len()).all(|at| !word[..at].contains(&word[at])),
        Rule::Count(value, least, most) => {
            (*least..=*most).contains(&word.iter().filter(|it| *it == value).count())
        }
        Rule::Runs(lengths) => {
            word.split(|&it| it == 0).map(<[_]>::len).filter(|&it| it > 0).eq(lengths.clone())
        }
        Rule::Accept(starts, ends, edges) => starts.iter().any(|&start| leads(start, word, ends, edges)),
    }
}

fn leads(state: usize, word: &[usize], ends: &[usize], edges: &[(usize, usize, usize)]) -> bool {
    let [first, rest @ ..] = word else { return ends.contains(&state) };
    edges.iter().any(|&(from, value, to)| (from, value) == (state, *first) && leads(to, rest, ends, edges))
}

fn is_solution(case: &Case, values: &[i64]) -> bool {
    let word = |scope: &[usize]| scope.iter().map(|&variable| values[variable] as usize).collect::<Vec<_>>();
    case.rules.iter().all(|(scope, rule)| holds(rule, &word(scope)))
}

/// Scopes may be empty, have one variable, or have one twice.
fn random_case(random: &mut Random) -> Case {
    let sizes: Vec<usize> = (0..1 + random.below(7)).map(|_| [2, 2, 3, 4, 1][random.below(5)]).collect();
    let rule = |_| {
        let mut scope: Vec<usize> = (0..sizes.len()).filter(|_| random.chance(65)).collect();
        scope.extend(random.chance(15).then(|| random.below(sizes.len())));
        random.shuffle(&mut scope);
        let (values, least) = (scope.iter().map(|&it| sizes[it]).max().unwrap_or(1), random.below(3));
        let rule = match random.below(6) {
            0 if !scope.is_empty() => Rule::Fix(random.below(sizes[scope[0]])),
            0 | 1 => {
                scope.truncate(3);
                Rule::Differ
            }
            2 => Rule::Count(random.below(values), least, least + random.below(3)),
            3 => {
                scope.retain(|&variable| sizes[variable] == 2);
                Rule::Runs((0..least).map(|_| 1 + random.below(2)).collect())
            }
            _ => {
                let edges =
                    (0..random.below(16)).map(|_| (random.below(3), random.below(values), random.below(3)));
                Rule::Accept(vec![0, least], vec![1, least], edges.collect())
            }
        };
        (scope, rule)
    };
    let rules: Vec<_> = (0..4).map(rule).collect();
    Case { rules: rules[..random.below(5)].to_vec(), sizes }
}

fn ask(case: &str, question: Ask) -> Value {
    let mut options = Options::default();
    options.ask = Some(question);
    let spec = format!(r#"(problem: "raw", cases: [{case}])"#);
    let answer = crate::common::answers(&Registry::builtin().with::<Raw>().unwrap(), &spec, &options)
        .unwrap()
        .remove(0);
    answer.error.map_or(answer.json["answer"].clone(), |error| error.message().into())
}

fn written(case: &Case) -> String {
    format!("(sizes: {:?}, rules: {:?})", case.sizes, case.rules)
}

fn count(case: &Case) -> Value {
    ask(&written(case), Ask::Count)["count"].clone()
}

#[test]
fn every_answer_equals_enumeration() {
    Conformance::new(Raw, random_case, is_solution).cases(600).run();
}

#[test]
fn the_order_of_the_constraints_changes_nothing() {
    let mut random = Random::new(3);
    for _ in 0..60 {
        let case = random_case(&mut random);
        let answers =
            |case: &Case| [Ask::Count, Ask::Candidates].map(|question| ask(&written(case), question));
        let (expected, rules) = (answers(&case), case.rules.len());
        for mut order in 0..(1..=rules).product() {
            let mut reordered = case.clone();
            for last in 1..rules {
                reordered.rules.swap(last, order % (last + 1));
                order /= last + 1;
            }
            assert_eq!(answers(&reordered), expected, "{reordered:?}");
        }
    }
}

#[test]
fn huge_counts_come_from_pieces_and_single_constraints() {
    let line = |size, rule| Case { sizes: vec![2; size], rules: vec![((0..size).collect(), rule)] };
    // Some 1 occurs. The automaton guesses which, so most words have many paths.
    let some = Rule::Accept(vec![0], vec![1], vec![(0, 0, 0), (0, 1, 0), (0, 1, 1), (1, 0, 1), (1, 1, 1)]);
    assert_eq!(count(&line(100, some)), ((1u128 << 100) - 1).to_string());
    assert_eq!(count(&line(100, Rule::Count(1, 50, 50))), "100891344545564193334812497256");
    assert_eq!(count(&line(1100, Rule::Runs(vec![500, 500]))), "5050");
    let pairs = (0..40).map(|pair| (vec![2 * pair, 2 * pair + 1], Rule::Differ)).collect();
    assert_eq!(count(&Case { sizes: vec![3; 80], rules: pairs }), 6u128.pow(40).to_string());
}

#[test]
fn too_few_values_for_some_of_the_variables_needs_no_search() {
    let sizes = [vec![29; 30], vec![64; 5]].concat();
    assert_eq!(count(&Case { sizes, rules: vec![((0..35).collect(), Rule::Differ)] }), "0");
}

#[test]
fn samples_are_uniform() {
    // Unequal branches, a lone constraint and a free variable: 8 × 3 × 2 solutions.
    let case = "(sizes: [2, 2, 2, 2, 2, 2, 2, 2], rules: [([0, 1], Count(1, 0, 1)), ([1, 2], Count(1, 0, 1)),
        ([2, 3], Count(1, 0, 1)), ([4, 5, 6], Runs([1]))])";
    let mut times = std::collections::BTreeMap::<_, usize>::new();
    for sample in ask(case, Ask::Sample { n: 24_000, seed: 1 })["samples"].as_array().unwrap() {
        *times.entry(sample.to_string()).or_default() += 1;
    }
    assert_eq!(times.len(), 48);
    assert!(times.values().all(|times| (420..580).contains(times)), "{times:?}");
}

#[test]
fn misuse_is_an_error() {
    for (sizes, rule, message) in [
        ("[]", "", "at least one variable"),
        ("[0]", "", "`v0`: the number of values is outside the limit of 1 to 1048576"),
        ("[1048577]", "", "limit of 1 to 1048576"),
        ("[2]", "([1], Differ)", "`c0`: there is no variable 1"),
        ("[2]", "([0], Fix(2))", "there is no value 2"),
        ("[2]", "([0], Count(1, 2, 1))", "the range 2..=1 is empty"),
        ("[3]", "([0], Runs([1]))", "runs need two values"),
        ("[2]", "([0], Runs([0]))", "a run has length 0"),
        ("[2]", "([0], Accept([0], [0], [(0, 64, 0)]))", "there is no value 64"),
        ("[2]", "([0], Accept([18446744073709551615], [0], []))", "beyond the limit"),
    ] {
        let answer = ask(&format!("(sizes: {sizes}, rules: [{rule}])"), Ask::Solve);
        assert!(answer.as_str().is_some_and(|it| it.contains(message)), "{answer} lacks {message}");
    }
}

#[test]
fn mismatched_names_and_false_totals_are_errors() {
    let refusal = |misuse: fn(&mut Network)| {
        let mut network = Network::new();
        network.variable("a", [1, 2]);
        network.variable("b", [2, 3]);
        network.runs("first", [0], [1]);
        network.runs("second", [1], []);
        misuse(&mut network);
        Model::network(network).unwrap_err().message().to_owned()
    };
    assert_eq!(refusal(|it| _ = it.variable("c", [1, 1])), "`c`: two values are named `1`");
    assert_eq!(
        refusal(|it| _ = it.all_different("d", [0, 1])),
        "`d`: `a` and `b` number their values differently"
    );
    assert_eq!(refusal(|it| it.same_total(("x", &[0]), ("y", &[1]))), "`x`: `y` cover other variables");
    assert_eq!(
        refusal(|it| it.same_total(("x", &[0]), ("y", &[2]))),
        "`x`: there is no runs constraint with number 2"
    );
}

/// Coins of 2 and 5, and a refund, that make up a price.
struct Change;

impl Problem for Change {
    const NAME: &str = "change";
    const ABOUT: &str = "coins for a price";
    const EXAMPLE: &str = r#"(problem: "change", ask: Minimize, cases: [17])"#;
    type Rules = ();
    type Case = i64;

    fn new((): ()) -> Result<Self> {
        Ok(Self)
    }

    fn model<'a>(&'a self, price: &'a i64, _: &'a Budget) -> Result<Model<'a>> {
        let mut network = Network::new();
        let [twos, fives] = ["twos", "fives"].map(|name| network.integer(name, 1..=6));
        let refund = network.integer("refund", -2..=0);
        network.linear(
            "the price",
            [(2, twos), (5, fives), (1, refund)],
            engine::network::Relation::Equal,
            *price,
        );
        network.cost([(1, twos), (1, fives)]);
        Model::network(network)
    }
}

#[test]
fn integers_conform_by_their_values() {
    Conformance::new(
        Change,
        |random| random.range(0..=45),
        |&price, it| 2 * it[0] + 5 * it[1] + it[2] == price,
    )
    .cost(|_, it| it[0] + it[1])
    .cases(30)
    .run();
}

#[test]
fn verify_checks_a_networks_cost() -> Result<()> {
    let registry = Registry::builtin().with::<Change>()?;
    let spec = engine::Spec::parse(&registry, Change::EXAMPLE)?;
    for (cost, broken) in [(4, 0), (3, 1)] {
        let mut line = spec.solve(&Options::default())?.remove(0).json;
        line["answer"]["cost"] = cost.into();
        assert_eq!(
            spec.verify("answers", line.to_string().as_bytes(), &Options::default())?.broken.len(),
            broken
        );
    }
    Ok(())
}
