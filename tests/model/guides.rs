//! Bounds, preferences, forced moves and end costs, on random road maps whose best runs are found by relaxation.

use engine::{Options, Random, Registry, Strategy};
use serde_json::{Value, json};

use super::spec;
use crate::common::{engine_on, scratch, solve};

const TANK: usize = 4;
const ROADS: usize = 3;

#[derive(Clone, Copy)]
struct Road {
    to: usize,
    price: i64,
    /// The fuel that it takes, or gives if negative.
    burn: i64,
}

/// Each place has roads, and some have a fee for stopping there. More fuel is never worse.
struct Map {
    roads: Vec<[Road; ROADS]>,
    fees: Vec<Option<i64>>,
    /// 1 to minimise, and -1 to maximise.
    sign: i64,
}

/// By place and fuel: the least value of a run from there, and how many runs have it.
type Values = Vec<[Option<(i64, u64)>; TANK + 1]>;

impl Map {
    fn random(random: &mut Random) -> Self {
        let (places, is_cyclic) = (random.range(3..=14) as usize, random.chance(50));
        let road = |random: &mut Random, from: usize| Road {
            // A road that leaves the map is closed.
            to: if is_cyclic { random.below(places) } else { from + 1 + random.below(3) },
            price: random.range(if is_cyclic { 1..=4 } else { -2..=4 }),
            burn: random.range(-2..=3),
        };
        Self {
            roads: (0..places).map(|from| std::array::from_fn(|_| road(random, from))).collect(),
            fees: (0..places).map(|at| (at > 1 && random.chance(30)).then(|| random.range(-3..=5))).collect(),
            sign: if is_cyclic || random.chance(50) { 1 } else { -1 },
        }
    }

    fn through(&self, values: &Values, road: Road, fuel: usize) -> Option<(i64, u64)> {
        let left = usize::try_from(fuel as i64 - road.burn).ok()?;
        values.get(road.to)?[left.min(TANK)].map(|(value, runs)| (value + self.sign * road.price, runs))
    }

    /// Of the runs of exactly so many moves, or of any length.
    fn values(&self, steps: Option<usize>) -> Values {
        let stops = Vec::from_iter(self.fees.iter().map(|fee| [fee.map(|it| (self.sign * it, 1)); TANK + 1]));
        let best = |at: usize, fuel: usize, values: &Values| {
            let onward = self.roads[at].iter().filter_map(|&road| self.through(values, road, fuel));
            let ways = Vec::from_iter(onward.chain(stops[at][fuel].filter(|_| steps.is_none())));
            let least = ways.iter().map(|way| way.0).min()?;
            Some((least, ways.iter().filter(|way| way.0 == least).map(|way| way.1).sum()))
        };
        (0..steps.unwrap_or(self.roads.len() * (TANK + 1))).fold(stops.clone(), |values, _| {
            (0..stops.len()).map(|at| std::array::from_fn(|fuel| best(at, fuel, &values))).collect()
        })
    }

    fn table(&self, mut entry: impl FnMut(usize, usize) -> i64) -> Value {
        (0..self.roads.len()).map(|at| Value::from_iter((0..=TANK).map(|fuel| entry(at, fuel)))).collect()
    }

    /// A bound that is true, but jumps about.
    fn bound(&self, random: &mut Random) -> Value {
        let values = self.values(None);
        self.table(|at, fuel| self.sign * (values[at][fuel].map_or(40, |it| it.0) - random.range(0..=5)))
    }

    /// For some states, a road with which a best run begins.
    fn advice(&self, random: &mut Random) -> Value {
        let values = self.values(None);
        self.table(|at, fuel| {
            let value = |&road: &usize| self.through(&values, self.roads[at][road], fuel).map(|it| it.0);
            let best = (0..ROADS).filter(|road| value(road).is_some()).min_by_key(value);
            best.filter(|_| random.chance(50)).map_or(-1, |road| road as i64)
        })
    }

    fn rules(&self, bounds: &[Value], prefer: &str, advice: Option<Value>) -> String {
        let of_roads = |field: fn(&Road) -> i64| {
            Value::from_iter(self.roads.iter().map(|roads| Value::from_iter(roads.iter().map(field))))
        };
        let (to, price, burn) =
            (of_roads(|it| it.to as i64), of_roads(|it| it.price), of_roads(|it| it.burn));
        let fee = Value::from_iter(self.fees.iter().map(|fee| fee.unwrap_or(99)));
        let drive = |more: &str, when: &str| {
            format!(
                r#"(name: "drive", {more} each: {{ "k": "0..{ROADS}" }}, when: "{when}", cost: "price[at][k]",
                set: {{ "at": "to[at][k]", "fuel": "min({TANK}, fuel - burn[at][k])" }}),"#
            )
        };
        let moves = match advice {
            Some(advice) => {
                drive("", &format!("k != {advice}[at][fuel]"))
                    + &drive("forced: true,", &format!("k == {advice}[at][fuel]"))
            }
            None => drive("", "true"),
        };
        let bounds = Value::from_iter(bounds.iter().map(|table| format!("{table}[at][fuel]")));
        format!(
            r#"consts: {{ "to": "{to}", "price": "{price}", "burn": "{burn}", "fee": "{fee}" }},
            state: {{ "at": "0..len(to)", "fuel": "0..={TANK}" }}, start: {{ "at": 0, "fuel": 3 }},
            moves: [{moves}], goal: "fee[at] != 99", end_cost: "fee[at]", bounds: {bounds}, prefer: {{ {prefer} }}"#
        )
    }

    /// With some true promises.
    fn guided(&self, random: &mut Random, may_force: bool) -> String {
        let bounds = Vec::from_iter((0..random.below(3)).map(|_| self.bound(random)));
        let prefer = if random.chance(60) { r#""fuel": More"# } else { "" };
        self.rules(&bounds, prefer, (may_force && random.chance(50)).then(|| self.advice(random)))
    }

    fn ask(&self) -> &str {
        if self.sign > 0 { "ask: Minimize" } else { "ask: Maximize" }
    }

    fn best(&self, steps: Option<usize>) -> Option<(i64, u64)> {
        self.values(steps)[0][3].map(|(value, runs)| (self.sign * value, runs))
    }
}

fn maps(seed: u64, count: usize, mut test: impl FnMut(Map, &mut Random)) {
    let random = &mut Random::new(seed);
    (0..count).for_each(|_| test(Map::random(random), random));
}

fn steps_field(steps: Option<usize>) -> String {
    steps.map(|steps| format!("steps: {steps}")).unwrap_or_default()
}

#[test]
fn every_search_finds_the_optimum_under_true_promises() {
    let (registry, mut solved) = (Registry::builtin(), 0);
    maps(1, 600, |map, random| {
        let steps = random.chance(30).then(|| random.below(6));
        let case = format!("({}, {})", map.ask(), steps_field(steps));
        let text = spec(&map.guided(random, steps.is_none()), &case);
        let (parsed, best) = (engine::Spec::parse(&registry, &text).unwrap(), map.best(steps));
        for strategy in [Strategy::Auto, Strategy::AStar, Strategy::Beam] {
            let mut options = Options::default();
            (options.search, options.witness) = (Some(strategy), true);
            let answer = parsed.solve(&options).unwrap().remove(0).json;
            assert_eq!(answer["status"], if best.is_some() { "solved" } else { "impossible" }, "{text}");
            assert_eq!(answer["answer"]["cost"].as_i64(), best.map(|it| it.0), "{strategy:?} {text}");
            let found = parsed.verify("answers", answer.to_string().as_bytes(), &Options::default()).unwrap();
            assert_eq!((found.valid, found.broken), (usize::from(best.is_some()), Vec::new()), "{text}");
        }
        solved += usize::from(best.is_some());
    });
    assert!(solved > 300, "{solved}");
}

#[test]
fn the_best_runs_are_counted() {
    let mut several = 0;
    maps(2, 400, |map, random| {
        let (steps, which) = (random.chance(40).then(|| random.below(6)), ["\"greatest\"", "true"]);
        let case =
            format!("(ask: Count, optimal: {}, {})", which[usize::from(map.sign > 0)], steps_field(steps));
        let (text, runs) = (spec(&map.guided(random, true), &case), map.best(steps).map_or(0, |it| it.1));
        assert_eq!(solve(&text)[0]["answer"]["count"], runs.to_string(), "{text}");
        several += usize::from(runs > 1);
    });
    assert!(several > 30, "{several}");
}

#[test]
fn even_false_promises_change_no_other_answer() {
    maps(3, 100, |map, _| {
        let cases = format!(
            "(), (ask: Count, steps: 4), (ask: Candidates, steps: 3), ({0}, best: 3), ({0}, best: 2, steps: 3)",
            map.ask()
        );
        let lies =
            map.rules(&[map.table(|_, _| 99 * map.sign)], r#""fuel": Less"#, Some(map.table(|_, _| 0)));
        let honest = lies.replace("forced: true,", "");
        let answers = |rules: &str| solve(&spec(rules, &cases));
        assert_eq!(answers(&lies), answers(honest.split_once(", bounds:").unwrap().0), "{lies}");
    });
}

#[test]
fn check_warns_of_each_promise_that_hides_the_optimum_and_of_no_true_one() {
    let mut caught = [0; 3];
    maps(4, 150, |map, random| {
        let (case, best) = (format!("({})", map.ask()), map.best(None).map(|it| it.0));
        let complaints = |rules: &str| engine_on(&spec(rules, &case), &["check", "{}"]).stderr;
        let honest = map.guided(random, true);
        assert!(!complaints(&honest).contains("false promise"), "{honest}");
        let lies = [
            (
                "this bound is false",
                map.rules(&[map.table(|_, _| map.sign * random.range(-9..=9))], "", None),
            ),
            ("this preference is false", map.rules(&[], r#""fuel": Less"#, None)),
            ("a forced move is wrong", map.rules(&[], "", Some(map.table(|_, _| random.range(-1..=2))))),
        ];
        for ((warning, rules), caught) in lies.iter().zip(&mut caught) {
            if solve(&spec(rules, &case))[0]["answer"]["cost"].as_i64() != best {
                assert!(complaints(rules).contains(warning), "{rules}");
                *caught += 1;
            }
        }
    });
    assert!(caught.iter().all(|&count| count > 3), "{caught:?}");
}

#[test]
fn a_false_promise_is_shown_once_with_its_place_and_a_state() {
    let rules = r#"state: { "x": "0..=3" }, start: { "x": 0 }, moves: [(name: "up", set: { "x": "x + 1" })],
        goal: "x == 3", bounds: ["3 - x", "2 * (3 - x)"]"#;
    let output = engine_on(&spec(rules, "(ask: Minimize), (ask: Minimize)"), &["check", "{}"]);
    let warning =
        "spec.ron:3:43: case 1: this bound is false: in `x=2` it is 2, but a run from there costs 1";
    assert!(output.stderr.contains(warning) && !output.stderr.contains("case 2"), "{output:?}");
}

#[test]
fn a_bound_is_tried_along_the_whole_run_that_solving_found() {
    for (place, steps) in [(5, ""), (60_000, ""), (5, ", steps: 60000")] {
        let run = |command, excess| {
            let rules = format!(
                r#"state: {{ "x": "0..=60000" }}, start: {{ "x": 0 }}, moves: [(name: "up", set: {{ "x": "x + 1" }})],
                goal: "x == 60000", bounds: ["60000 - x + {excess} * int(x == {place})"]"#
            );
            engine_on(&spec(&rules, &format!("(ask: Minimize{steps})")), &[command, "{}"])
        };
        assert_eq!(run("solve", 0).stdout, "60000\n");
        let refused = run("solve", 1);
        let cause = format!("it is {}, but a run from there costs {}", 60_001 - place, 60_000 - place);
        assert!(refused.code == 2 && refused.stderr.contains(&cause), "{refused:?}");
    }
}

#[test]
fn a_sliding_puzzle_whose_bound_counts_the_hole_is_refused() {
    let honest = include_str!("../../specs/model-fifteen.ron");
    let (rules, _) = honest.split_once("bounds: [").unwrap();
    let bold = format!(
        r#"{rules}bounds: ["sum(at in 0..n * n, apart[at][tile[at]])"]), ask: Minimize, cases: [()])"#
    );
    for command in ["solve", "check"] {
        let output = engine_on(&bold, &[command, "{}"]);
        assert!(
            output.code == 2 && output.stdout.is_empty() && output.stderr.contains("bound is false"),
            "{output:?}"
        );
    }
}

#[test]
fn a_front_of_many_trades_between_cost_and_a_resource_is_kept_whole() {
    // Each step is paid for in time or in money, so no way to a place dominates another.
    let rules = r#"state: { "at": "0..=9", "time": "0..512" }, start: { "at": 0, "time": 0 }, goal: "at == 9",
        moves: [(name: "walk", set: { "at": "at + 1", "time": "time + (1 << at)" }, cost: 0),
            (name: "ride", set: { "at": "at + 1" }, cost: "1 << at")], prefer: { "time": Less }"#;
    let deadlines = [0, 1, 77, 300, 511];
    let cases = deadlines.map(|it| format!(r#"(ask: Minimize, goal: "at == 9 && time <= {it}")"#));
    let costs = Value::from_iter(solve(&spec(rules, &cases.join(","))).iter().map(|it| it["answer"].clone()));
    assert_eq!(costs, json!(deadlines.map(|deadline| json!({ "cost": 511 - deadline }))));
}

#[test]
fn a_preferred_set_is_a_subset_whatever_its_members() {
    for (member, preference, price) in
        [0, 62, 63, 64, 127, 129].into_iter().flat_map(|it| [(it, "Less", 10), (it, "More", -10)])
    {
        let [with, without] = if price > 0 { [1, 2] } else { [2, 1] };
        let rules = format!(
            r#"state: {{ "i": "0..=1", "s": "set(0..130)" }}, start: {{ "i": 0, "s": "set([])" }}, goal: "i == 1",
            moves: [(name: "a", set: {{ "i": "i + 1", "s": "set([{member}])" }}, cost: {with}), (name: "b", set: {{ "i": "i + 1" }}, cost: {without})],
            end_cost: "{price} * len(s)", prefer: {{ "s": {preference} }}"#
        );
        assert_eq!(
            solve(&spec(&rules, "(ask: Minimize)"))[0]["answer"]["cost"],
            without.min(with + price),
            "{rules}"
        );
    }
}

#[test]
fn promises_do_not_outlast_their_question_and_warnings_their_constants() {
    let rules = r#"consts: { "far": 0 }, state: { "x": "0..=2" }, start: { "x": 0 }, goal: "x == 2", bounds: [0],
        moves: [(name: "step", each: { "d": "[1, 2]" }, set: { "x": "x + d" }), (name: "fly", when: "far == 1")]"#;
    let text = spec(rules, "(ask: Minimize)");
    assert_eq!(engine_on(&text, &["solve", "{}", "--ask=maximize"]).stdout, "2\n");
    assert!(engine_on(&text, &["why", "{}", "--ask=maximize"]).stdout.contains("the best run costs 2"));
    assert!(engine_on(&text, &["check", "{}"]).stderr.contains("never available"));
    assert_eq!(
        engine_on(&text, &["check", "{}", "--input", &scratch("far.json", r#"{"far": 1}"#)]).stderr,
        ""
    );
}
