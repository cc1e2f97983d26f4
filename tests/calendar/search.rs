//! Date search under the conformance harness, in the first months of 2000.

use std::cell::RefCell;

use engine::{Conformance, Problem, Random};

use crate::problems::calendar::{Calendars, Case};

/// What a look saw, as its largest day of the month and two weekdays each on Earth and on planet 2,
/// with the gap before it.
struct Seen {
    last_day: i64,
    weekdays: [[i64; 2]; 2],
    gap: (i64, i64),
}

impl Seen {
    fn random(random: &mut Random) -> Self {
        let mut below = |bound| random.below(bound) as i64;
        let (last_day, weekdays) = (5 + below(27), [[below(7), below(7)], [below(7), below(7)]]);
        let least = below(10);
        Self { last_day, weekdays, gap: (least, least + below(30)) }
    }

    /// Day 0 is 1 January, a Saturday. Day 56 is planet 2's first doubled Sunday.
    fn fits(&self, day: i64) -> bool {
        let day_of_month = day + 1 - [60, 31, 0].into_iter().find(|&first| first <= day).unwrap();
        let weekdays = [(day + 5) % 7, (day - i64::from(day >= 56)) % 7];
        day_of_month <= self.last_day && (0..2).all(|on| self.weekdays[on].contains(&weekdays[on]))
    }

    fn text(&self, first: bool) -> String {
        let [earth, planet] = self.weekdays.map(|days| days.map(|day| day + 1));
        let gap = if first { String::new() } else { format!("Gap{:?}, ", self.gap) };
        let clues = format!("(day: \"1..={}\", weekday: {earth:?})", self.last_day);
        format!("{gap}Look([{clues}, (calendar: \"planet 2\", weekday: {planet:?})]),")
    }
}

#[test]
fn candidates_counts_samples_reasons_and_traces_conform() {
    // The harness hands the predicate the plugin's case, so the looks are kept beside it.
    let looks = RefCell::new(Vec::new());
    let generate = |random: &mut Random| {
        looks.replace((0..1 + random.below(3)).map(|_| Seen::random(random)).collect());
        let seen: String = looks.borrow().iter().zip(0..).map(|(look, at)| look.text(at == 0)).collect();
        let text = format!("Search(from: (2000, 1, 1), to: (2000, 3, 20), seen: [{seen}])");
        ron::from_str(&format!("#![enable(implicit_some)] {text}")).unwrap()
    };
    let viable = |_: &Case, days: &[i64]| {
        let (look, day) = (&looks.borrow()[days.len() - 1], days[days.len() - 1]);
        let passed = days.iter().rev().nth(1).map(|earlier| day - earlier);
        look.fits(day) && passed.is_none_or(|passed| (look.gap.0..=look.gap.1).contains(&passed))
    };
    Conformance::new(Calendars::new(Default::default()).unwrap(), generate, viable)
        .viable(viable)
        .cases(100)
        .run();
}
