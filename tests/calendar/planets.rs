//! The contest's question, against Earth and planets that live through every day.

use engine::Random;
use serde_json::json;

use super::{answers, on_native};

const MONTHS: [&str; 12] =
    ["sty", "lut", "mar", "kwi", "maj", "cze", "lip", "sie", "wrz", "paz", "lis", "gru"];
const WEEK: [&str; 7] = ["pon", "wto", "sro", "czw", "pia", "sob", "nie"];

fn is_prime(number: u64) -> bool {
    number > 1 && (2..number).all(|divisor| !number.is_multiple_of(divisor))
}

fn is_leap(p: u64, year: u64) -> bool {
    (year.is_multiple_of(p) && !year.is_multiple_of(p * p)) || year.is_multiple_of(p * p * p)
}

/// Every day from 1 January 2000, as its day, month and year.
fn earth() -> impl Iterator<Item = (u64, usize, u64)> {
    (2000u64..).flat_map(|year| {
        let leap = year.is_multiple_of(400) || (year.is_multiple_of(4) && !year.is_multiple_of(100));
        let months =
            [31, 28 + u64::from(leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31].into_iter().enumerate();
        months.flat_map(move |(month, days)| (1..=days).map(move |day| (day, month, year)))
    })
}

/// The weekday of every day on a planet.
fn planet(p: u64) -> impl Iterator<Item = usize> {
    let months = (1..).flat_map(move |year| (1..=p).map(move |month| is_leap(p, year) && is_prime(month)));
    months.flat_map(move |long| (0..p).flat_map(|_| 0..7).chain(long.then_some(6)))
}

#[test]
fn weekdays_equal_a_walk_over_a_thousand_years() {
    let primes: Vec<_> = (2..50).filter(|&number| is_prime(number)).collect();
    let mut planets: Vec<_> = primes.iter().map(|&p| planet(p)).collect();
    let (mut random, mut before, mut doubled) = (Random::new(1), Vec::new(), 0);
    let (mut cases, mut input, mut output) = (0, String::new(), String::new());
    let list = primes.iter().map(u64::to_string).collect::<Vec<_>>().join(" ");
    for (number, (day, month, year)) in earth().take_while(|date| date.2 <= 3000).enumerate() {
        let today: Vec<_> = planets.iter_mut().map(|days| days.next().unwrap()).collect();
        // The first 5000 days hold years p² and p³ of planets 2 and 3. Doubled Sundays of the others are rare.
        let second_sunday = today.iter().zip(&before).skip(2).any(|(today, before)| today == before);
        doubled += usize::from(second_sunday);
        if number < 5000 || second_sunday || random.chance(3) {
            cases += 1;
            input += &format!("{} {list}\n{day} {} {year}\n", primes.len(), MONTHS[month]);
            output += WEEK[(number + 5) % 7];
            today.iter().for_each(|&weekday| output += &format!(" {}", WEEK[weekday]));
            output += "\n";
        }
        before = today;
    }
    assert!(doubled > 1000);
    let run = on_native(&["solve"], format!("{cases}\n{input}").as_bytes());
    assert!(run.stdout == output, "{}", run.stderr);
}

#[test]
fn years_p_squared_and_p_cubed_of_large_planets_begin_and_end_where_a_sum_says() {
    for p in [47, 211, 997] {
        let extra = (1..=p).filter(|&month| is_prime(month)).count() as u64;
        for year in [p, p * p, p * p * p, 2 * p * p * p + p] {
            let leap_years = year / p - year / (p * p) + year / (p * p * p);
            let last_day = year * 7 * p * p + leap_years * extra - 1;
            let cases = [0, 1]
                .map(|later| format!("Date(day_number: {}, calendar: \"planet {p}\")", last_day + later));
            let found = answers("", &cases);
            let fields =
                |day: usize| json!(["year", "month", "day", "weekday"].map(|field| &found[day][field]));
            assert_eq!(fields(0), json!([year, p, 7 * p + u64::from(is_leap(p, year)), "nie"]));
            assert_eq!(fields(1), json!([year + 1, 1, 1, "pon"]));
        }
    }
}

#[test]
fn input_as_people_save_it_gives_the_same_answer() {
    let clean = on_native(&["solve"], b"1\n2 2 3\n8 paz 2008\n").stdout;
    assert!(clean.starts_with("sro "));
    let text = "\u{feff}1\r\n\r\n2\t2\u{a0}3\r\n08 PAŹ 2008";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let decomposed = "1 2 2 3 8 Paz\u{301} 2008".as_bytes();
    for bytes in [
        text.as_bytes(),
        &utf16,
        decomposed,
        b"1 2 2 3 8 pa\x9f 2008",
        b"1 2 2 3 8 pa\xbc 2008",
        b"1 2 2 3 8 PA\x8f 2008",
    ] {
        let run = on_native(&["solve"], bytes);
        assert_eq!(run.stdout, clean, "{}", run.stderr);
    }
}
