//! An optimum comes with duals and a failure with a ray, so each result of the simplex method can be checked by itself.

use super::simplex::{Effort, Simplex, Status};
use crate::base::{Budget, Random};

type Row = (Vec<(u32, i64)>, (i64, i64));

/// The least that `costs · x + Σ multiplier × (row − its end)` can be within the bounds.
fn lagrangian(costs: &[i64], bounds: &[(i64, i64)], rows: &[Row], multipliers: &[(u32, f64)]) -> f64 {
    let (mut reduced, mut constant) = (Vec::from_iter(costs.iter().map(|&it| it as f64)), 0.0);
    for &(row, times) in multipliers {
        let (terms, (low, high)) = &rows[row as usize];
        terms.iter().for_each(|&(column, it)| reduced[column as usize] += times * it as f64);
        constant -= times * *(if times > 0.0 { high } else { low }) as f64;
    }
    constant
        + reduced
            .iter()
            .zip(bounds)
            .map(|(it, &(low, high))| (it * low as f64).min(it * high as f64))
            .sum::<f64>()
}

#[test]
fn every_result_is_certified_while_bounds_and_rows_change() {
    let (mut optima, mut rays, budget) = (0, 0, &Budget::default());
    for seed in 0..150 {
        let (random, columns) = (&mut Random::new(seed), [4, 25, 120][seed as usize % 3]);
        let widest =
            Vec::from_iter((0..columns).map(|_| (random.range(-3..=0), [1, 1, 9, 5000][random.below(4)])));
        let costs = Vec::from_iter((0..columns).map(|_| random.range(-20..=20) * random.range(0..=1)));
        let mut simplex = Simplex::new(&Vec::from_iter(widest.iter().copied().zip(costs.iter().copied())));
        let (mut rows, mut bounds) = (Vec::<Row>::new(), widest.clone());
        for _ in 0..12 {
            for _ in 0..=random.below(columns / 4) {
                let (largest, density) = ([1, 1, 50][random.below(3)], 3 + 300 / columns);
                let term = |column| {
                    (column, random.range(1..=largest) * [1, -1][random.below(2)], random.chance(density))
                };
                let terms =
                    Vec::from_iter((0..columns as u32).map(term).filter(|it| it.2).map(|it| (it.0, it.1)));
                rows.push((terms, [(0, 0), (-99_999, 1), (-1, 7), (1, 99_999)][random.below(4)]));
                rows.last().inspect(|(terms, ends)| simplex.add_row(terms, *ends));
            }
            for column in Vec::from_iter((0..columns / 4).map(|_| random.below(columns))) {
                bounds[column] = [widest[column], widest[column], (0, 0), (0, 1), (1, 1)][random.below(5)];
                simplex.set_bounds(column, bounds[column]);
            }
            match simplex.solve(f64::INFINITY, Effort { steps: 5000, until: u64::MAX }, budget).unwrap() {
                Status::Optimal => {
                    let values = Vec::from_iter((0..columns).map(|column| simplex.value(column)));
                    let sums = rows
                        .iter()
                        .map(|row| (row.0.iter().map(|it| it.1 as f64 * values[it.0 as usize]).sum(), row.1));
                    let holds = |(value, (low, high)): (f64, (i64, i64))| {
                        (low as f64 - 0.01..high as f64 + 0.01).contains(&value)
                    };
                    assert!(
                        sums.chain(values.iter().copied().zip(bounds.iter().copied())).all(holds),
                        "seed {seed}"
                    );
                    let cost: f64 = costs.iter().zip(&values).map(|(&cost, value)| cost as f64 * value).sum();
                    let bound = lagrangian(&costs, &bounds, &rows, &simplex.dual_multipliers());
                    assert!(
                        (cost - bound).abs() < 0.1 + 1e-5 * cost.abs(),
                        "seed {seed}: {cost} and {bound}"
                    );
                    optima += 1;
                }
                Status::Infeasible => {
                    assert!(
                        lagrangian(&vec![0; columns], &bounds, &rows, &simplex.ray()) > 0.0,
                        "seed {seed}"
                    );
                    rays += 1;
                }
                other => panic!("seed {seed}: {other:?}"),
            }
            let is_kept =
                Vec::from_iter((0..rows.len()).map(|row| !simplex.is_loose(row) || random.chance(60)));
            simplex.retain_rows(&is_kept);
            rows = rows.into_iter().zip(is_kept).filter(|it| it.1).map(|it| it.0).collect();
        }
    }
    assert!(optima > 300 && rays > 300, "{optima} optima, {rays} rays");
}
