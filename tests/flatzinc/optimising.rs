//! Optima against dynamic programming, at sizes where cores, neighbourhoods, tour bounds and helpers all get a turn.

use engine::{Ask, Random};

use super::answer;

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.map(|item| item.to_string())).join(",")
}

fn assert_optimum(model: &str, optimum: i64) {
    for portfolio in [1, 3] {
        assert_eq!(
            answer(model, Ask::Solve, portfolio)["answer"]["cost"],
            optimum,
            "{portfolio} searches on {model}"
        );
    }
}

#[test]
fn the_shortest_tour() {
    for seed in 0..24 {
        let (mut random, nodes) = (Random::new(seed), 6 + seed as usize % 7);
        let drawn = Vec::from_iter((0..nodes * nodes).map(|_| random.range(0..=200)));
        let length = |from: usize, to: usize| {
            drawn[if seed % 2 == 0 { from * nodes + to } else { from.min(to) * nodes + from.max(to) }]
        };
        let mut shortest = vec![vec![i64::MAX / 2; nodes]; 1 << nodes];
        shortest[1][0] = 0;
        for (visited, from, to) in (1..1usize << nodes)
            .flat_map(|set| (0..nodes * nodes).map(move |it| (set, it / nodes, it % nodes)))
        {
            if visited >> to & 1 == 0 {
                shortest[visited | 1 << to][to] =
                    shortest[visited | 1 << to][to].min(shortest[visited][from] + length(from, to));
            }
        }
        let optimum =
            (1..nodes).map(|last| shortest[(1 << nodes) - 1][last] + length(last, 0)).min().unwrap();

        let mut model = String::from_iter(
            (0..nodes).map(|it| format!("var 1..{nodes}: n{it} :: output_var; var 0..200: d{it};\n")),
        );
        model += &format!(
            "var 0..9999: total;\nconstraint engine_circuit([{}], 1);\n",
            list((0..nodes).map(|it| format!("n{it}")))
        );
        model.extend((0..nodes).map(|it| {
            format!(
                "constraint array_int_element(n{it}, [{}], d{it});\n",
                list((0..nodes).map(|to| length(it, to)))
            )
        }));
        let legs = list((0..nodes).map(|it| format!("d{it}")));
        model += &format!(
            "constraint int_lin_eq([{},-1], [{legs},total], 0);\nsolve minimize total;",
            list((0..nodes).map(|_| 1))
        );
        assert_optimum(&model, optimum);
    }
}

/// Plain branch and bound is hopeless on a long chain, since each stretch of it has its own loss.
#[test]
fn the_heaviest_levels_on_a_chain() {
    for seed in 0..6 {
        let (mut random, length) = (Random::new(seed), 150);
        let weights = Vec::from_iter((0..length).map(|_| random.range(-2..=9)));
        let limits = Vec::from_iter((0..length).map(|_| random.range(1..=3)));
        let mut heaviest = [0; 3];
        for (weight, limit) in weights.iter().zip(&limits) {
            let before = |level: i64| {
                (0..3).filter(|other| other + level <= *limit).map(|other| heaviest[other as usize]).max()
            };
            heaviest =
                [0, 1, 2].map(|level| before(level).map_or(i64::MIN / 2, |best| best + weight * level));
        }
        let mut model = String::from_iter((0..=length).map(|it| format!("var 0..2: x{it} :: output_var;\n")))
            + "var int: total;\n";
        model.extend(
            (0..length)
                .map(|it| format!("constraint int_lin_le([1,1], [x{it},x{}], {});\n", it + 1, limits[it])),
        );
        let levels = list((1..=length).map(|it| format!("x{it}")));
        model +=
            "var bool: b; var 0..1: idle; constraint int_le_reif(x0, 1, b); constraint bool2int(b, idle);";
        model += &format!(
            "constraint int_lin_eq([{},0,-1], [{levels},idle,total], 0);\nsolve maximize total;",
            list(weights.iter())
        );
        assert_optimum(&model, heaviest.into_iter().max().unwrap());
    }
}
