//! Holds the plugin's answers, counts, samples and reasons to plain enumeration.

use engine::{Conformance, Random};
use plugin::{Coloring, Map};

fn small_map(random: &mut Random) -> Map {
    let colors = (0..=random.below(3)).map(|it| format!("c{it}")).collect();
    let regions: Vec<_> = (0..=random.below(5)).map(|it| format!("r{it}")).collect();
    let mut borders = Vec::new();
    for (index, a) in regions.iter().enumerate() {
        let neighbours = regions[..index].iter().filter(|_| random.chance(50));
        borders.extend(neighbours.map(|b| (a.clone(), b.clone())));
    }
    Map {
        colors,
        regions,
        borders,
    }
}

/// The rules, written without the engine. `values` has a colour's number for each region.
fn is_solution(map: &Map, values: &[i64]) -> bool {
    let color = |name| values[map.regions.iter().position(|it| it == name).unwrap()];
    map.borders.iter().all(|(a, b)| color(a) != color(b))
}

#[test]
fn agrees_with_enumeration() {
    Conformance::new(Coloring, small_map, is_solution).run();
}
