//! Random nested cycles against the same items in a plain list.

use engine::{Budget, Cycle, Filter, Random, StateSet};

#[derive(Clone, Copy)]
struct Listed {
    length: i64,
    label: i64,
    counted: bool,
}

fn nested(random: &mut Random, depth: usize) -> (Cycle, Vec<Listed>) {
    if depth == 0 || random.chance(20) {
        let (length, label, counted) = (random.below(4) as u32, random.below(2) as i64, random.chance(75));
        let cycle = if counted { Cycle::item(length, label) } else { Cycle::filler(length, label) };
        return (cycle, vec![Listed { length: length.into(), label, counted }]);
    }
    let parts: Vec<_> = (0..2).map(|_| nested(random, depth - 1)).collect();
    let runs: Vec<_> = (0..1 + random.below(6)).map(|_| (&parts[random.below(2)], random.below(3))).collect();
    let cycle = Cycle::runs(runs.iter().map(|&((part, _), times)| (part, times as u64))).unwrap();
    (cycle, runs.iter().flat_map(|((_, items), times)| items.repeat(*times)).collect())
}

#[test]
fn jumps_and_selections_equal_a_walk_over_the_items() {
    let mut random = Random::new(1);
    for _ in 0..1500 {
        let (cycle, items) = nested(&mut random, 3);
        let cycle = if random.chance(50) { cycle.tabulated() } else { cycle };
        let length: i64 = items.iter().map(|item| item.length).sum();
        let count = items.iter().filter(|item| item.counted).count() as i64;
        assert_eq!((cycle.locate(0).is_ok(), cycle.find(0).is_ok()), (length > 0, count > 0));

        let [label, low, width, modulus, within] = [3, 9, 4, 7, 4].map(|below| random.below(below) as i64);
        let indexes = low - 4..=low - 4 + width;
        let filter =
            Filter::default().labels([label - 1..=label]).indexes([indexes.clone()]).modulo(modulus as u32);
        let filter = filter.within_item([within - 1..=within + 1]);
        let is_chosen = |index: i64| {
            indexes
                .clone()
                .any(|other| (other - index).checked_rem(modulus).map_or(other == index, |rest| rest == 0))
        };

        let (mut start, mut index, mut chosen) = (-2 * length, -2 * count - 1, Vec::new());
        for item in items.repeat(4) {
            index += i64::from(item.counted);
            let by_offset = (start..start + item.length).map(|offset| cycle.locate(offset));
            for found in by_offset.chain(item.counted.then(|| cycle.find(index))).map(Result::unwrap) {
                assert_eq!(
                    (found.index, found.start, found.length, found.label),
                    (index, start, item.length, item.label)
                );
            }
            if (label - 1..=label).contains(&item.label) && is_chosen(index) {
                chosen.extend(
                    (0..item.length)
                        .filter(|offset| offset.abs_diff(within) <= 1)
                        .map(|offset| start + offset),
                );
            }
            start += item.length;
        }
        if length > 0 {
            let origin = -(random.below(2 * length as usize) as i64);
            let mut states = StateSet::empty(random.below(2 * length as usize));
            cycle.select(&filter, origin, &mut states, &Budget::default()).unwrap();
            chosen.retain(|offset| (origin..origin + states.universe() as i64).contains(offset));
            assert_eq!(states.iter().map(|state| origin + state as i64).collect::<Vec<_>>(), chosen);
        }
    }
}

#[test]
fn sizes_and_positions_past_the_limit_are_errors() {
    let (day, year) = (Cycle::item(1, 0), Cycle::item(u32::MAX, 0));
    let mut nested = day.clone();
    let too_deep = (0..300).try_for_each(|_| {
        Cycle::runs([(&nested, 1), (&year, 1), (&day, 1), (&year, 1), (&day, 1)])
            .map(|deeper| nested = deeper)
    });
    let errors = [
        too_deep.err(),
        Cycle::runs([(&year, u64::MAX)]).err(),
        year.find(i64::MAX).err(),
        year.find(-1 << 40).err(),
        year.locate(i64::MIN).err(),
        day.select(&Filter::default(), i64::MAX, &mut StateSet::empty(9), &Budget::default()).err(),
    ];
    assert!(
        errors.iter().all(|error| error.as_ref().is_some_and(|error| error.message().contains("limit"))),
        "{errors:?}"
    );
}

#[test]
fn a_table_that_holds_only_the_start_changes_no_jump() {
    let (short, long, filler) = (Cycle::item(1, 0), Cycle::item(5, 1), Cycle::filler(2, 2));
    let block = Cycle::runs([(&short, 3), (&filler, 1), (&long, 2)]).unwrap();
    let cycle = Cycle::runs([(&block, 700), (&long, 9)]).unwrap();
    let tabulated = cycle.clone().tabulated();
    for position in -12_000..12_000 {
        assert_eq!(tabulated.locate(position), cycle.locate(position));
        assert_eq!(tabulated.find(position), cycle.find(position));
    }
}
