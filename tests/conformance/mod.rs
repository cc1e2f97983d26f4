//! The harness must catch a plugin that is wrong, in each of the ways that it can be.

mod costs;

use engine::{
    Budget, Claim, Conformance, Error, Gap, Model, Problem, Result, StateSet, Timeline, Transition,
};

#[derive(Clone, Copy, Default, PartialEq, serde::Deserialize)]
enum Fault {
    #[default]
    None,
    WideGap,
    BlindToFive,
    LaxChecker,
    Panics,
}

/// A dial of eight positions, turned by one between looks that each exclude one position.
struct Dial(Fault, Transition);
struct Turns<'a>(&'a Dial, &'a [usize]);

impl Timeline for Turns<'_> {
    fn transition(&self) -> &Transition {
        &self.0.1
    }

    fn looks(&self) -> usize {
        self.1.len()
    }

    fn observe(&self, look: usize, states: &mut StateSet) {
        assert!(self.0.0 != Fault::Panics || look < 2, "no third look");
        states.retain(|at| at != self.1[look] || (self.0.0 == Fault::BlindToFive && at >= 5));
    }

    fn gap(&self, _: usize) -> Gap {
        Gap::new(1, if self.0.0 == Fault::WideGap { 2 } else { 1 }).unwrap()
    }

    fn name(&self, at: usize) -> String {
        at.to_string()
    }
}

fn is_solution(excluded: &[usize], at: &[i64]) -> bool {
    at.iter().zip(excluded).all(|(&at, &excluded)| at as usize != excluded)
        && at.windows(2).all(|it| (it[0] + 1) % 8 == it[1])
}

impl Problem for Dial {
    const NAME: &str = "dial";
    const ABOUT: &str = "a dial";
    const EXAMPLE: &str = r#"(problem: "dial", cases: [[0]])"#;
    type Rules = Fault;
    type Case = Vec<usize>;

    fn new(fault: Fault) -> Result<Self> {
        Ok(Self(fault, Transition::ring(8)))
    }

    fn model<'a>(&'a self, excluded: &'a Vec<usize>, _: &Budget) -> Result<Model<'a>> {
        Ok(Model::chain(Turns(self, excluded)))
    }

    fn verify(&self, excluded: &Vec<usize>, claim: &Claim) -> Result<()> {
        let at: Vec<i64> =
            claim.field::<Vec<String>>("states")?.iter().map(|at| at.parse().unwrap()).collect();
        if self.0 == Fault::LaxChecker || is_solution(excluded, &at) {
            Ok(())
        } else {
            Err(Error::new("no solution"))
        }
    }
}

fn check(fault: Fault) -> Result<()> {
    let generate = |random: &mut engine::Random| (0..1 + random.below(4)).map(|_| random.below(8)).collect();
    Conformance::new(Dial::new(fault)?, generate, |excluded, at| is_solution(excluded, at)).check()
}

#[test]
fn a_right_plugin_passes() {
    assert_eq!(check(Fault::None), Ok(()));
}

#[test]
fn wrong_plugins_fail_with_a_seed_and_the_smallest_case() {
    for (fault, symptom, smallest) in [
        (Fault::WideGap, "but the solutions have", "[0, 0]"),
        (Fault::BlindToFive, "but the solutions have", "[5]"),
        (Fault::LaxChecker, "verify: it accepts", "[0"),
        (Fault::Panics, "no third look", "[0, 0, 0]"),
    ] {
        let failure = check(fault).unwrap_err().to_string();
        assert!(
            failure.contains(symptom) && failure.contains(&format!("in the case {smallest}")),
            "{failure}"
        );
        assert!(failure.contains("repeat it with .seed("), "{failure}");
    }
}

#[test]
fn a_panic_fails_only_its_own_case() {
    let spec = r#"(problem: "dial", rules: Panics, cases: [[1], [1, 2, 3], [4]])"#;
    let answers = crate::common::answers(
        &engine::Registry::default().with::<Dial>().unwrap(),
        spec,
        &Default::default(),
    )
    .unwrap();
    let statuses: Vec<_> = answers.iter().map(|answer| answer.json["status"].as_str().unwrap()).collect();
    assert_eq!(statuses, ["solved", "error", "solved"]);
    assert_eq!(answers[1].json["message"], "<spec>:1:47: case 2: the plugin panicked: no third look");
}

#[test]
fn two_plugins_cannot_share_a_name() {
    let clash = engine::Registry::builtin().with::<Dial>().unwrap().with::<Dial>().unwrap_err();
    assert_eq!(clash.message(), "two plugins are named `dial`");
}
