//! `--follow`, on a pipe and on a file that grows.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use engine::{Options, Random, Registry, Spec};
use serde_json::{Value, json};

use super::learning::{HEATER, assert_near, chance_of, heater_log, heater_runs, spec};
use crate::common::{command, scratch};

fn following(log: &str) -> (Child, impl Iterator<Item = Value>) {
    let mut command = command(&[
        "solve",
        &scratch("spec.ron", spec(HEATER)),
        "--follow",
        "--format=json",
        "--time-limit=60",
        "--log",
        log,
    ]);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let lines = BufReader::new(child.stdout.take().unwrap()).lines();
    (child, lines.map(|line| serde_json::from_str(&line.unwrap()).unwrap()))
}

fn follower() -> engine::session::Follower {
    let mut spec = Spec::parse(&Registry::builtin(), &spec(HEATER)).unwrap();
    spec.await_log().unwrap();
    spec.follow("log", &Options::default()).unwrap()
}

#[test]
fn each_row_has_the_probabilities_of_the_log_so_far() {
    for seed in 0..10 {
        let ((rows, log), mut known) = (heater_log(&mut Random::new(seed), 10), Vec::new());
        follower().feed(&log, |row| known.push(json!(row))).unwrap();
        let mut likelihoods = [1.0; 2];
        for (at, row) in rows.iter().enumerate() {
            let own = Vec::from_iter(rows[..=at].iter().filter(|it| it.room == row.room));
            let runs = heater_runs(&own);
            let total: f64 = runs.iter().map(|it| it.1).sum();
            assert_near(
                &chance_of(&known[at], "on=true"),
                runs.iter().filter(|it| it.0[own.len() - 1]).map(|it| it.1 / total).sum(),
                1e-12,
            );
            let before = std::mem::replace(&mut likelihoods[row.room], total);
            match row.read {
                Some(_) => assert_near(&known[at]["surprise"], (before / total).ln(), 1e-10),
                None => assert!(known[at]["surprise"].is_null()),
            }
        }
    }
}

#[test]
fn it_makes_no_difference_where_the_text_is_cut() {
    let mut random = Random::new(1);
    let log = format!("Heaters, east wing\n\n{}", heater_log(&mut random, 200).1.replace("r1,", "\"r\n1\","))
        + "r0,9999,1,yes,warm\n";
    let followed = |most: usize| {
        let (mut follower, mut known, mut random, mut rest) = (follower(), Vec::new(), Random::new(2), &*log);
        loop {
            let text;
            (text, rest) = rest.split_at(rest.len().min(1 + random.below(most)));
            if let Err(error) = follower.feed(text, |row| known.push(row)) {
                return (known, error.line_and_column(), error.message().to_owned());
            }
        }
    };
    let whole = followed(1 << 30);
    assert_eq!((whole.0.len(), whole.1), (200, Some((log.lines().count() as u64, 15))));
    assert!(whole.2.starts_with("row 201, column `heat`"), "{}", whole.2);
    [3, 40, 500].into_iter().for_each(|most| assert_eq!(followed(most), whole));
}

#[test]
fn a_pipe_is_answered_row_by_row_until_it_ends() {
    let (mut child, mut lines) = following("-");
    let mut pipe = child.stdin.take().unwrap();
    pipe.write_all(b"room,t,cold,fan,heat\r\na,0,1,yes,2\r\na,1,1,no,-").unwrap();
    assert_eq!(lines.next().unwrap()["look"], 1);
    pipe.write_all(b"3").unwrap();
    drop(pipe);
    assert!(chance_of(&lines.next().unwrap(), "on=false").as_f64() > Some(0.9));
    assert!(lines.next().is_none() && child.wait().unwrap().success());
}

#[test]
fn a_file_is_waited_for_in_the_middle_of_a_row_and_refused_once_it_is_cut() {
    let path = scratch("growing.csv", "room,t,cold,fan,heat\na,0,1,yes,2\na,1");
    let (child, mut lines) = following(&path);
    assert_eq!(lines.next().unwrap()["time"], "0");
    std::fs::OpenOptions::new().append(true).open(&path).unwrap().write_all(b"5,1,no,0\n").unwrap();
    assert_eq!(lines.next().unwrap()["time"], "15");
    std::fs::write(&path, "").unwrap();
    let ended = child.wait_with_output().unwrap();
    assert!(
        ended.status.code() == Some(2) && String::from_utf8_lossy(&ended.stderr).contains("cut short"),
        "{ended:?}"
    );
}

#[test]
fn a_file_that_is_rotated_is_not_followed_in_silence() {
    let path = scratch("rotated.csv", "room,t,cold,fan,heat\na,0,1,yes,2\n");
    let (child, mut lines) = following(&path);
    assert_eq!(lines.next().unwrap()["time"], "0");
    std::fs::rename(scratch("next.csv", "room,t,cold,fan,heat\na,1,1,yes,2\na,2,1,yes,2\n"), &path).unwrap();
    let ended = child.wait_with_output().unwrap();
    assert!(String::from_utf8_lossy(&ended.stderr).contains("replaced"), "{ended:?}");
}
