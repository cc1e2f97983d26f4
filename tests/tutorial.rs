//! The networks of `docs/plugins.md`. `kit.rs` holds the page to this code.

use engine::{Budget, Network};

fn solutions(network: &Network) -> usize {
    let mut count = 0;
    let counted = network.each_solution(&Budget::default(), |_| {
        count += 1;
        Ok(true)
    });
    counted.map(|()| count).unwrap()
}

#[test]
fn a_sum() {
    let mut network = Network::new();
    use engine::network::Relation;

    let [twos, fives] = ["twos", "fives"].map(|name| network.integer(name, 0..=1000));
    network.linear("the price", [(2, twos), (5, fives)], Relation::Equal, 999);
    network.cost([(1, twos), (1, fives)]);
    assert_eq!(solutions(&network), 100);
}

#[test]
fn an_automaton() {
    let mut network = Network::new();
    let week: Vec<_> = (1..=7).map(|day| network.variable(format!("day {day}"), ["off", "work"])).collect();
    let edges = (0..=3).map(|worked| (worked, 0, 0)).chain((0..3).map(|worked| (worked, 1, worked + 1)));
    network.automaton("three days at most", week, engine::Automaton::new([0], 0..=3, edges));
    assert_eq!(solutions(&network), 108);
}

#[test]
fn a_propagator() {
    let mut network = Network::new();
    use engine::network::{Because, Halt, Propagation, Propagator, Var};

    /// The second is at least the square of the first, which is not negative.
    struct AboveSquare(Var, Var);

    impl Propagator for AboveSquare {
        fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
            let least = cx.min(self.0);
            cx.set(self.1.at_least(least * least), Because::Of(&[self.0.at_least(least)]))
        }
    }

    let pair = [network.integer("x", 0..=999), network.integer("y", 0..=50)];
    network.custom("square", pair, |it| it[1] >= it[0] * it[0], |it| AboveSquare(it[0], it[1]));
    assert_eq!(solutions(&network), 268);
}

#[test]
fn a_solver() -> engine::Result<()> {
    use engine::network::{Relation, Solver};

    let (mut network, budget) = (engine::Network::new(), &engine::Budget::default());
    let [load, drive] = ["load", "drive"].map(|name| network.integer(name, 0..=24));
    network.compare("load first", load, Relation::Less, drive);
    let mut solver = Solver::new(&network, budget)?;
    let [load, drive] = [load, drive].map(|number| network.var(number));
    assert_eq!(solver.minimize(drive, &[load.at_least(6)], budget)?, Some(7));
    assert!(!solver.solve(&[load.at_least(6), drive.at_most(5)], budget)?);
    assert_eq!(solver.core().len(), 2);
    Ok(())
}
