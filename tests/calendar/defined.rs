//! Random calendars from a spec's rules, against a list of their days.

use engine::Random;
use serde_json::json;

use super::answers;

const YEARS: std::ops::RangeInclusive<i64> = -13..=14;

#[derive(Clone, Debug)]
struct Day {
    date: (i64, i64, i64),
    day_of_year: i64,
    leap: bool,
    weekday: String,
}

/// A definition, the days of `YEARS` in it, and the index of 1-1-1 among them.
struct Sample {
    definition: String,
    days: Vec<Day>,
    first: usize,
}

fn leap_rule(random: &mut Random) -> (String, Box<dyn Fn(i64) -> bool>) {
    if random.chance(50) {
        let cycle = 1 + random.below(7) as i64;
        let leap: Vec<_> = (0..cycle).rev().filter(|_| random.chance(40)).collect();
        return (
            format!("Remainders(cycle: {cycle}, leap: {leap:?})"),
            Box::new(move |year| leap.contains(&year.rem_euclid(cycle))),
        );
    }
    let (mut by, offset) = (vec![1 + random.below(3) as i64], random.below(41) as i64 - 20);
    for level in 0..random.below(4) {
        by.push(by[level] * (2 + random.below(2) as i64));
    }
    let text = format!("Divisible(by: {by:?}, offset: {offset})");
    (text, Box::new(move |year| by.iter().filter(|&divisor| (year + offset) % divisor == 0).count() % 2 == 1))
}

fn sample(random: &mut Random, epoch: i64) -> Sample {
    let (rule, is_leap) = leap_rule(random);
    // For each month, its days in a common year, and for each day of a leap year, `r`epeats, `o`utside or `-`.
    let mut months = vec![(3, vec!['r', '-', 'o'])];
    for _ in 0..random.below(4) {
        let kinds: Vec<_> =
            (0..1 + random.below(5)).map(|_| ['r', 'o', '-', '-', '-', '-'][random.below(6)]).collect();
        months.insert(random.below(months.len() + 1), (kinds.len().saturating_sub(random.below(3)), kinds));
    }
    let (week, first_weekday) = (2 + random.below(4) as i64, random.below(2) as i64);

    let mut listed = Vec::new();
    for year in YEARS {
        let dates = months.iter().zip(1..).flat_map(|((days, kinds), month)| {
            let days = if is_leap(year) { &kinds[..] } else { &kinds[..*days] };
            days.iter().zip(1..).map(move |(&kind, day)| ((year, month, day), kind))
        });
        listed.extend(dates.zip(1..));
    }
    let first = listed.iter().position(|((date, _), _)| date.0 == 1).unwrap();
    let mut weekday =
        first_weekday - 1 - listed[..first].iter().filter(|((_, kind), _)| *kind == '-').count() as i64;
    let days = listed.iter().map(|&((date, kind), day_of_year)| {
        weekday += i64::from(kind == '-');
        let weekday = if kind == 'o' { "feast".into() } else { format!("w{}", weekday.rem_euclid(week)) };
        Day { date, day_of_year, leap: is_leap(date.0), weekday }
    });

    let months = months.iter().map(|(days, kinds)| {
        let of = |wanted| (1..).zip(kinds).filter(move |&(_, &kind)| kind == wanted).map(|(day, _)| day);
        let (repeats, outside): (Vec<_>, String) =
            (of('r').collect(), of('o').map(|day| format!("{day}: \"feast\",")).collect());
        format!(
            "(days: {days}, leap_days: {}, repeats: {repeats:?}, outside: {{{outside}}}),",
            kinds.len() - days
        )
    });
    let (months, names): (String, Vec<_>) =
        (months.collect(), (0..week).map(|day| format!("w{day}")).collect());
    let week = format!("(days: {names:?}, first: \"w{first_weekday}\")");
    Sample {
        definition: format!("(months: [{months}], leap: {rule}, week: {week}, epoch: Jdn({epoch}))"),
        days: days.collect(),
        first,
    }
}

#[test]
fn dates_day_numbers_and_weekdays_equal_the_list() {
    let mut random = Random::new(1);
    for _ in 0..60 {
        let Sample { definition, days, first } = sample(&mut random, 50);
        let (mut cases, mut expected) = (Vec::new(), Vec::new());
        for (Day { date, weekday, .. }, number) in days.iter().zip(-(first as i64)..) {
            cases.push(match random.below(3) {
                0 => format!("DayNumber(date: {date:?}, calendar: \"a\")"),
                1 => format!("Date(day_number: {number}, calendar: \"a\")"),
                _ => format!("Date(jdn: {}, calendar: \"a\")", number + 50),
            });
            expected.push(json!({
                "year": date.0, "month": date.1, "day": date.2, "day_number": number, "jdn": number + 50, "weekday": weekday,
            }));
        }
        assert_eq!(answers(&format!("calendars: {{\"a\": {definition}}}"), &cases), expected, "{definition}");
    }
}

/// A clue that some day of the calendar fits, and for each day whether it does.
fn clue(random: &mut Random, name: &str, days: &[Day]) -> (String, Vec<bool>) {
    let [a, b] = [0; 2].map(|_| days[random.below(days.len())].clone());
    let years = a.date.0.min(b.date.0)..=a.date.0.max(b.date.0);
    let (field, fits): (_, &dyn Fn(&Day) -> bool) = match random.below(6) {
        0 => (format!("year: \"{years:?}\""), &|day| years.contains(&day.date.0)),
        1 => (format!("leap: {}", a.leap), &|day| day.leap == a.leap),
        2 => (format!("month: {}, day: {}", a.date.1, a.date.2), &|day| {
            (day.date.1, day.date.2) == (a.date.1, a.date.2)
        }),
        3 => (format!("day: \"1..={}\"", a.date.2), &|day| day.date.2 <= a.date.2),
        4 => (format!("day_of_year: [{}, {}]", a.day_of_year, b.day_of_year), &|day| {
            [a.day_of_year, b.day_of_year].contains(&day.day_of_year)
        }),
        _ => (format!("weekday: {:?}", [&a.weekday, &b.weekday]), &|day| {
            [&a.weekday, &b.weekday].contains(&&day.weekday)
        }),
    };
    (format!("(calendar: \"{name}\", {field})"), days.iter().map(fits).collect())
}

#[test]
fn searches_in_two_calendars_equal_every_triple_of_days() {
    const DAYS: usize = 50;
    let (mut random, mut possible) = (Random::new(2), 0);
    for _ in 0..300 {
        let (a, b) = (sample(&mut random, 0), sample(&mut random, 3));
        let start = random.below(20);
        let ranges =
            [("a", &a.days[a.first + start - 30..][..DAYS]), ("b", &b.days[b.first + start - 33..][..DAYS])];
        let looks = [0; 3].map(|_| ranges.map(|(name, days)| clue(&mut random, name, days)));
        let gaps = [0; 2].map(|_| random.below(9)).map(|least| least..=least + random.below(12));

        let fits = |look: usize| {
            (0..DAYS).filter(|&day| looks[look].iter().all(|(_, fits)| fits[day])).collect::<Vec<_>>()
        };
        let mut timelines: Vec<_> = fits(0).into_iter().map(|day| vec![day]).collect();
        for (look, gap) in (1..).zip(&gaps) {
            let longer = timelines
                .iter()
                .flat_map(|days| fits(look).into_iter().map(move |day| [days, &[day][..]].concat()));
            timelines = longer
                .filter(|days| {
                    days[look].checked_sub(days[look - 1]).is_some_and(|passed| gap.contains(&passed))
                })
                .collect();
        }
        let days = ranges[0].1;
        let candidates = [0, 1, 2].map(|look| {
            let dates = (0..DAYS)
                .filter(|&day| timelines.iter().any(|days| days[look] == day))
                .map(|day| days[day].date);
            let name = |(year, month, day): (i64, _, _)| {
                format!("{}{:04}-{month:02}-{day:02}", if year < 0 { "-" } else { "" }, year.abs())
            };
            let states: Vec<_> = dates.map(name).collect();
            json!({ "count": states.len(), "states": states })
        });
        possible += usize::from(!timelines.is_empty());

        let [x, y, z] = looks.map(|[(first, _), (second, _)]| format!("Look([{first}, {second}])"));
        let [g, h] = gaps.map(|gap| format!("Gap{:?}", gap.into_inner()));
        let (from, to) = (days[0].date, days[DAYS - 1].date);
        let search = |ask| {
            format!(
                "Search(calendar: \"a\", from: {from:?}, to: {to:?}, ask: {ask}, seen: [{x}, {g}, {y}, {h}, {z}])"
            )
        };
        let (rules, cases) = (
            format!("calendars: {{\"a\": {}, \"b\": {}}}", a.definition, b.definition),
            ["Candidates", "Count"].map(search),
        );
        let expected = [json!({ "looks": candidates }), json!({ "count": timelines.len().to_string() })];
        assert_eq!(answers(&rules, &cases), expected, "{rules} {}", cases[0]);
    }
    assert!((50..290).contains(&possible), "{possible}");
}
