//! The space of `docs/plugins.md`, a plugin with no optional hook. `kit.rs` holds the page to this code.

use engine::{
    Budget, Conformance, Gap, Model, Moment, Options, Problem, Random, Registry, Result, Space, Spec,
    Successors,
};

/// Two jugs of these sizes are filled, emptied and poured, until one holds a wanted amount.
struct Pours {
    sizes: [u64; 2],
    wanted: u64,
    timeline: Option<[Moment; 1]>,
}

impl Space for Pours {
    fn words(&self) -> usize {
        2
    }

    fn starts(&mut self, found: &mut Successors, budget: &Budget) -> Result<()> {
        found.push(&[0, 0], 0, budget)
    }

    fn moves(&mut self, state: &[u64], found: &mut Successors, budget: &Budget) -> Result<()> {
        let ([a, b], [most_a, most_b]) = ([state[0], state[1]], self.sizes);
        let (over, back) = (a.min(most_b - b), b.min(most_a - a));
        let next = [[most_a, b], [a, most_b], [0, b], [a, 0], [a - over, b + over], [a + back, b - back]];
        next.iter().try_for_each(|next| found.push(next, 1, budget))
    }

    fn is_goal(&mut self, state: &[u64], _: &Budget) -> Result<bool> {
        Ok(state.contains(&self.wanted))
    }

    fn name(&self, state: &[u64]) -> String {
        format!("{}/{}", state[0], state[1])
    }

    fn timeline(&self) -> Option<&[Moment]> {
        self.timeline.as_ref().map(|it| &it[..])
    }
}

struct Jugs;

#[derive(Debug, serde::Deserialize)]
struct Task {
    sizes: [u64; 2],
    wanted: u64,
    moves: Option<usize>,
}

impl Problem for Jugs {
    const NAME: &str = "jugs";
    const ABOUT: &str = "Measures an amount with two jugs.";
    const EXAMPLE: &str = r#"(problem: "jugs", ask: Minimize, cases: [(sizes: (3, 5), wanted: 4)])"#;
    type Rules = ();
    type Case = Task;

    fn new((): ()) -> Result<Self> {
        Ok(Self)
    }

    fn model<'a>(&'a self, &Task { sizes, wanted, moves }: &'a Task, _: &'a Budget) -> Result<Model<'a>> {
        let timeline = moves.map(|moves| [Moment::Gap(Gap::exactly(moves as u64))]);
        Model::space(Pours { sizes, wanted, timeline })
    }
}

fn task(random: &mut Random) -> Task {
    let [a, b, wanted, moves] = [4; 4].map(|most| 1 + random.below(most));
    Task { sizes: [a as u64, b as u64], wanted: wanted as u64, moves: Some(moves) }
}

fn reaches_the_amount(task: &Task, moves: &[i64]) -> bool {
    let mut held = [0, 0];
    for (kind, jug) in moves.iter().map(|&made| (made / 2, made as usize % 2)) {
        match kind {
            0 => held[jug] = task.sizes[jug],
            1 => held[jug] = 0,
            _ => {
                while held[jug] > 0 && held[1 - jug] < task.sizes[1 - jug] {
                    (held[jug], held[1 - jug]) = (held[jug] - 1, held[1 - jug] + 1);
                }
            }
        }
    }
    held.contains(&task.wanted)
}

#[test]
fn agrees_with_enumeration() {
    let number = |name: &String| name["move ".len()..].parse::<i64>().unwrap() - 1;
    Conformance::new(Jugs, task, reaches_the_amount)
        .runs(|task| vec![6; task.moves.unwrap()], |_, run| run.moves().iter().map(number).collect())
        .cases(20)
        .run();
}

#[test]
fn a_test_that_cannot_list_the_solutions_says_what_it_lacks() {
    let harness = || Conformance::new(Jugs, task, reaches_the_amount);
    assert!(harness().check().unwrap_err().message().contains("add `runs`"));
    let endless = harness().runs(|_| vec![6; 40], |_, _| Vec::new());
    assert!(endless.check().unwrap_err().message().contains("add `viable`"));
}

#[test]
fn a_run_is_verified_by_its_names() {
    let registry = Registry::default().with::<Jugs>().unwrap();
    let (spec, mut options) = (Spec::parse(&registry, Jugs::EXAMPLE).unwrap(), Options::default());
    options.witness = true;
    let line = crate::common::answers(&registry, Jugs::EXAMPLE, &options).unwrap()[0].json.to_string();
    let verified = |line: &str| spec.verify("answers", line.as_bytes(), &Options::default()).unwrap();
    assert_eq!((verified(&line).valid, verified(&line).broken), (1, vec![]));
    for (right, wrong, fault) in [
        ("\"0/0\"", "\"1/0\"", "`1/0` is no start state"),
        ("\"3/2\"", "\"2/3\"", "`2/3` does not follow from `0/5` by move 2"),
        ("\"move 2\"", "\"move 1\"", "`0/5` does not follow from `0/0` by move 1"),
        ("\"cost\":6", "\"cost\":5", "the run costs 6, not 5"),
    ] {
        let broken = verified(&line.replace(right, wrong)).broken;
        assert!(broken.len() == 1 && broken[0].message().contains(fault), "{wrong}: {broken:?}");
    }
}

#[test]
fn a_state_of_no_words_is_refused() {
    struct Wordless;
    impl Space for Wordless {
        fn words(&self) -> usize {
            0
        }

        fn starts(&mut self, found: &mut Successors, budget: &Budget) -> Result<()> {
            found.push(&[], 0, budget)
        }

        fn moves(&mut self, _: &[u64], found: &mut Successors, budget: &Budget) -> Result<()> {
            found.push(&[], 1, budget)
        }

        fn name(&self, _: &[u64]) -> String {
            String::new()
        }
    }
    assert!(Model::space(Wordless).is_err_and(|error| error.message().contains("at least one word")));
}
