//! How the times, numbers and rows of a log file are read, and which files are refused as ambiguous.

use engine::input::{Column, DecimalMark, Log, LogClock, Logs, Quantity};
use engine::{Budget, Error, Result};
use proptest::prelude::*;

use crate::common::{engine_on, scratch, shell};

fn read(text: impl AsRef<[u8]>, columns: &[Column], clock: Option<&LogClock>) -> Result<Log> {
    let log = Logs::default().read(Some(&scratch("log.csv", text)), (columns, clock), &Budget::default())?;
    Ok(log.unwrap())
}

fn reals(log: &Log, column: usize) -> Vec<Option<f64>> {
    (0..log.rows()).map(|row| log.value(row, column).map(|bits| f64::from_bits(bits as u64))).collect()
}

fn real(name: &str) -> Column {
    Column::new(name, Quantity::Real)
}

/// The values of the column `v`, with -1 where nothing was read.
fn values(text: &str, clock: Option<&LogClock>) -> Result<Vec<f64>> {
    Ok(reals(&read(text, &[real("v")], clock)?, 0).into_iter().map(|it| it.unwrap_or(-1.0)).collect())
}

/// A clock from its move, and perhaps `|` and its format, and `|` and its zone.
fn clock(written: &str) -> Result<LogClock> {
    let mut parts = written.split('|');
    let mut clock = LogClock::new("t", parts.next().unwrap())?;
    if let Some(format) = parts.next().filter(|it| !it.is_empty()) {
        clock = clock.with_format(format)?;
    }
    parts.try_fold(clock, LogClock::with_zone)
}

/// The move at which each of some times lies. They are written with `|` between them.
fn moves(written_clock: &str, times: &str) -> Result<Vec<u64>> {
    let rows = String::from_iter(times.split('|').map(|time| format!("{time};1\n")));
    let log = read(format!("t;v\n{rows}"), &[real("v")], Some(&clock(written_clock)?))?;
    let total = |sum: &mut u64, row| {
        *sum += log.moves_before(row);
        Some(*sum)
    };
    Ok((0..log.rows()).scan(0, total).collect())
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Error>, words: &str) {
    let message = result.expect_err(words).to_string();
    assert!(message.contains(words), "{message}\nlacks: {words}");
}

#[test]
fn times_in_one_clear_form_need_no_format() {
    for times in [
        "20260131230000.000|20260201000000.000|20260201010000.000",
        "20260131230000000|20260201000000000|20260201010000000",
        "202601312300|202602010000|202602010100",
        "20260131 2300|20260201_000000|20260201T0100",
        "2026-03-29T01:00:00[Europe/Berlin]|2026-03-29T03:00:00[Europe/Berlin]|2026-03-29 04:00 Europe/Berlin",
        "02.03.2026, 06:00:00|2.3.2026, 7:00:00|02.03.2026 - 08:00",
        "12/03/2026 23:00|13/03/2026 00:00|13/03/2026 01:00",
        "3/12/2026 11:00 PM|3/13/2026 12:00\u{202f}AM|3/13/2026, 1:00:00 am",
        "2 Mar 2026 06:00|02-MAR-2026 07:00:00|March 2, 2026 8:00 AM",
        "Mon, 02 Mar 2026 06:00:00 GMT|02/Mar/2026:08:00:00 +0100|2026-03-02 08:00:00 +0000 UTC",
        "2026-03-02 23:00|2026-03-02 24:00|2026-03-03 01:00",
        "2026-03-02 06:00:00,250|2026-03-02 06:59:60.000|2026–03–02 08:00",
        "06:00:00.5|07:00:00.5|08:00:00.5",
        "1772431200|1772434800|1772438400",
        "1772431200000000000|1772434800000000000|1772438400000000000",
        "0|3600,5|7200",
    ] {
        assert_eq!(moves("1 h", times), Ok(vec![0, 1, 2]), "{times}");
    }
}

#[test]
fn times_that_could_be_read_in_two_ways_are_refused_until_a_format_settles_them() {
    for (times, words, format, expected) in [
        ("2026013122|2026013123|2026020100", "`format: \"%Y%m%d%H\"`", "%Y%m%d%H", [0, 1, 2]),
        ("2026013122|2026013123|2026020100", "`format: \"unix\"`", "unix", [0, 0, 2]),
        ("20260131|20260201|20260202", "%Y%m%d", "%Y%m%d", [0, 24, 48]),
        ("2601312300|2602010000|2602010100", "%y%m%d%H%M", "%y%m%d%H%M", [0, 1, 2]),
        ("260131230000|260201000000|260201010000", "%y%m%d%H%M%S", "%y%m%d%H%M%S", [0, 1, 2]),
        ("060000|070000|080000", "%H%M%S", "%H%M%S", [0, 1, 2]),
        ("2026031|2026032|2026033", "%Y%j", "%Y%j", [0, 24, 48]),
        ("202601|202602|202603", "may be a time in the form", "%Y%m", [0, 744, 1416]),
        (
            "2026-03-02 06-00|2026-03-02 06-10|2026-03-02 06-20",
            "minutes or in an offset",
            "%F %H-%M",
            [0, 0, 0],
        ),
        (
            "03/04/2026 23:00|04/04/2026 0:00|04/04/2026 1:00",
            "\"%m/%d/%Y %H:%M\"",
            "%d/%m/%Y %H:%M",
            [0, 1, 2],
        ),
        ("03/04/26|03/05/26|03/06/26", "a year of two digits", "%m/%d/%y", [0, 24, 48]),
        ("46083,25|46083,2916667|46083,3333333", "`format: \"spreadsheet\"`", "spreadsheet", [0, 1, 2]),
        ("18.00.00|19.00.00|21.00.00", "a time of day with dots", "%H.%M.%S", [0, 1, 3]),
        ("10.03.04|11.03.04|12.03.04", "may be a time of day, or a date", "%d.%m.%y", [0, 24, 48]),
        (
            "2026-03-02 06:00-07:00|2026-03-02 07:00-08:00|2026-03-02 08:00-09:00",
            "a stretch",
            "%F %R%z",
            [0, 2, 4],
        ),
    ] {
        assert_refused(moves("1 h", times), words);
        assert_eq!(moves(&format!("1 h|{format}"), times), Ok(expected.into()), "{times}");
    }
    assert_refused(moves("1 h", "2026013122|2026013123|2026013124|2026020101"), "%Y%m%d%H");
    assert_refused(moves("10 s", "2026-03-02 06:00|2026-03-02 06:00|2026-03-02 06:01"), "too coarse");
    assert_refused(moves("10 s", "1.77243E+12|1.77243E+12|1.77244E+12"), "too coarse");
    assert_refused(moves("1 s", "980|1.250|1.310"), "may be a decimal or be in thousands");
}

#[test]
fn times_that_repeat_for_being_coarser_than_a_move_are_refused_in_any_format() {
    for (clock, times) in [
        ("1 h", "2026-03-02|2026-03-02|2026-03-03"),
        ("1 h", "2 Mar 2026|2 Mar 2026|3 Mar 2026"),
        ("1 h", "2026-03-02 00:00:00|2026-03-02 00:00:00|2026-03-03 00:00:00"),
        ("1 min", "2026-03-02 06|2026-03-02 06|2026-03-02 07"),
        ("1 h|%d/%m/%Y", "02/03/2026|02/03/2026"),
        ("10 s|%H.%M", "06.00|06.00|06.01"),
        ("1 h|spreadsheet", "46083|46083|46084"),
        ("1 h|unix", "1.77243E+12|1.77243E+12|1.77243E+12"),
    ] {
        assert_refused(moves(clock, times), "too coarse");
    }
    assert_eq!(moves("1 day|%d/%m/%Y", "02/03/2026|02/03/2026|03/03/2026"), Ok(vec![0, 0, 1]));
    assert_eq!(moves("1 h|%d/%m/%Y", "02/03/2026|03/03/2026"), Ok(vec![0, 24]));
    assert_eq!(moves("1 min", "2026-03-02 06:00:00|2026-03-02 06:00:00"), Ok(vec![0, 0]));
}

#[test]
fn a_time_may_be_spread_over_several_columns() {
    let gap = |written: &str, log: &str| {
        read(log, &[real("v")], Some(&clock(written)?.with_column("u")?)).map(|log| log.moves_before(1))
    };
    for (written, log) in [
        ("1 h", "t,u,v\n2026-03-02,23:00,1\n2026-03-03,2:00,1\n"),
        ("1 h", "u;v;t\n23.00.00;1;13/03/2026\n02.00.00;1;14/03/2026\n"),
        ("1 h", "t,u,v\n2026-03-02 00:00:00,11:00 PM,1\n2026-03-03 00:00:00,2:00 AM,1\n"),
        ("1 h", "t,u,v\n13/03/2026,23,1\n14/03/2026,2,1\n"),
        ("1 h|%d/%m/%Y %H", "t,v,u\n01/03/2026,1,23\n02/03/2026,1,2\n"),
        (
            "1 h|%F %H",
            "{\"t\": \"2026-03-02\", \"u\": 23, \"v\": 1}\n{\"t\": \"2026-03-03\", \"u\": 2, \"v\": 1}\n",
        ),
    ] {
        assert_eq!(gap(written, log), Ok(3), "{log}");
    }
    assert_refused(
        gap("1 h", "t,u,v\n2026-03-02,23:00,1\n2026-03-03,,1\n"),
        "column `u`: the row has no time",
    );
    assert_refused(gap("1 h", "t,u,v\n01/03/2026,23.00.00,1\n"), "%d/%m/%Y %H.%M.%S");
    assert_refused(gap("1 h", "t,u,v\n13/03/2026,25:00,1\n"), "is no valid date and time");
    assert_refused(gap("1", "t,u,v\n1,2,3\n"), "has no unit");
}

#[test]
fn a_code_for_a_missing_value_is_no_reading_however_it_is_written() {
    let columns =
        [real("v"), Column::new("n", Quantity::Int(0..=9))].map(|it| it.with_missing(&["-200", "ERR"]));
    let log = read("v;n\nERR;err\n-200;-200\n-200,0;3\n2,5;-200,00\n-200,5;0\n", &columns, None).unwrap();
    assert_eq!(reals(&log, 0), [None, None, None, Some(2.5), Some(-200.5)]);
    assert_eq!(Vec::from_iter((0..5).map(|row| log.value(row, 1))), [None, None, Some(3), None, Some(0)]);
}

#[test]
fn a_spec_states_the_columns_of_its_clock_and_its_codes() {
    let log = scratch("log.csv", "d;t;v\n29/03/2026;01:00;-200\n29/03/2026;04:00;1250\n");
    for codes in ["-200", "\"-200\"", "[-200.0, \"ERR\"]"] {
        let spec = COUNTER
            .replace("column: \"t\"", "column: [\"d\", \"t\"]")
            .replace("decimal_mark", &format!("missing: {codes}, decimal_mark"));
        let solved = engine_on(&spec, &["solve", "{}", "--log", &log, "--format=json"]);
        assert_eq!(
            solved.json()[0]["answer"]["states"],
            serde_json::json!(["moves=0", "moves=2"]),
            "{solved:?}"
        );
    }
}

#[test]
fn a_format_is_that_of_strftime() {
    for (format, times) in [
        ("%d/%m/%Y %H:%M", "01/02/2026 06:00|1/2/2026 7:00"),
        ("%Y-%m-%d %H:%M:%S.%f", "2026-02-01 06:00:00.25|2026-02-01 07:00:00.5"),
        ("%FT%T%z", "2026-02-01T06:00:00Z|2026-02-01T08:00:00+01:00"),
        ("%F %T %z", "2026-02-01 06:00:00 +0000|2026-02-01 02:00:00 -05"),
        ("%a %b %e %T %Z %Y", "Sun Feb  1 06:00:00 UTC 2026|Sun Feb  1 07:00:00 GMT 2026"),
        ("%b %d %H:%M:%S", "Feb 28 23:30:00|Feb 29 00:30:00"),
        ("%I.%M %p", "11.30 AM|12.30 PM"),
        ("%s", "0|3600"),
        ("%s%.f", "0.4|1800.5"),
    ] {
        assert_eq!(moves(&format!("1 h|{format}"), times), Ok(vec![0, 1]), "{format}");
    }
    assert_refused(
        moves("1 h|%d/%m/%Y", "01/02/2026|02/13/2026"),
        "3:1: row 2, column `t`: `02/13/2026` does not fit",
    );
    assert_refused(moves("1 h|%d/%m/%Y", "01/02/26"), "`%y`");
    assert_refused(moves("1 h|%b %d", "Feb 28|Mar 01"), "whether February had 29 days");
    assert_refused(moves("1 h|unix", "2026-02-01"), "is no number");
    for (written, words) in [
        ("1 h|dd/MM/yyyy", "no part of a time"),
        ("1 h|%Y-%M-%d", "lacks the month"),
        ("1 h|%F %I:%M", "no %p"),
        ("1 h|%K", "cannot be read"),
        ("5|%F", "has no unit"),
        ("1 h|unix|UTC", "the same in every zone"),
        ("1 h||Europe/Berlim", "did you mean `Europe/Berlin`?"),
    ] {
        assert_refused(clock(written), words);
    }
}

#[test]
fn a_zone_serves_times_without_an_offset() {
    let in_berlin = |day: &str, times: &str| {
        moves(
            "30 min||Europe/Berlin",
            &Vec::from_iter(times.split('|').map(|it| format!("2026-{day} {it}"))).join("|"),
        )
    };
    assert_eq!(in_berlin("03-29", "01:30|03:00|02:30+01:00"), Ok(vec![0, 1, 2]));
    assert_eq!(in_berlin("10-25", "01:30|02:00|02:30|02:00|02:30|03:00"), Ok(vec![0, 1, 2, 3, 4, 5]));
    assert_eq!(in_berlin("10-25", "01:00|02:00|02:00|03:00"), Ok(vec![0, 2, 4, 6]));
    assert_eq!(in_berlin("10-25", "01:30|02:30 CET|03:00 CET"), Ok(vec![0, 4, 5]));
    assert_eq!(in_berlin("10-25", "02:00|02:30"), Ok(vec![0, 1]));
    assert_eq!(
        moves("1 day||Europe/Berlin", "2026-10-24 02:30|2026-10-25 02:30|2026-10-26 02:30"),
        Ok(vec![0, 1, 2])
    );
    assert_refused(
        in_berlin("10-25", "01:30|02:30|03:30"),
        "3:1: row 2, column `t`: `2026-10-25 02:30` came twice",
    );
    assert_refused(in_berlin("03-29", "01:30|02:30"), "does not exist in Europe/Berlin");
    assert_refused(in_berlin("03-02", "01:30 EST"), "is not how Europe/Berlin writes");
    assert_refused(moves("1 h", "2026-03-02 01:30 CET"), "give the clock a `zone`");
    assert_refused(moves("1 h", "2026-10-25 02:30|2026-10-25 02:00"), "give the clock a `zone`");
}

#[test]
fn a_leap_second_is_a_second() {
    let times = "2016-12-31T23:59:59.5Z|2016-12-31T23:59:60.0Z|2016-12-31T23:59:60.5Z|2017-01-01T00:00:00.0Z";
    assert_eq!(moves("500 ms", times), Ok(vec![0, 1, 2, 3]));
}

#[test]
fn each_column_shows_its_own_decimal_mark() {
    for (text, expected) in [
        ("row,v\n1,\"980,5\"\n2,1.250\n3,\"1.310,5\"\n", &[980.5, 1250.0, 1310.5][..]),
        ("row\tv\n1\t980\n2\t1.250\n3\t1.250.000\n", &[980.0, 1250.0, 1_250_000.0]),
        ("row,v\n1,\"1,250\"\n2,\"1,310.5\"\n3,\"1,25,000\"\n", &[1250.0, 1310.5, 125_000.0]),
        ("t;v\n06:00:00.5;1,250\n07:00:00.5;1,375\n08:00:00.5;2\n", &[1.25, 1.375, 2.0]),
        ("row;v\n1;1.250\n2;0.125\n", &[1.25, 0.125]),
        ("row,v\n1,1.250\n2,980\n", &[1.25, 980.0]),
        ("row\tv\n1\t1.250\n2\t20.500\n", &[1.25, 20.5]),
        ("row;v\n1;1\u{a0}250,5\n2;1'250\n3;−1,5E+03\n4;,5\n", &[1250.5, 1250.0, -1500.0, 0.5]),
        ("{\"v\": 1.125}\n{\"v\": \"2,5\"}\n", &[1.125, 2.5]),
    ] {
        assert_eq!(values(text, None).as_deref(), Ok(expected), "{text}");
    }
    let both = |text| {
        read(text, &[real("v"), real("w")], None).map(|log| [0, 1].map(|it| reals(&log, it)[0].unwrap()))
    };
    assert_eq!(both("v;w\n1.250;1.250\n2.5;1.310,5\n"), Ok([1.25, 1250.0]));
    assert_eq!(both("v;w\n0.418;234.840\n"), Ok([0.418, 234.84]));
    assert_refused(both("v;w\n0.418;980\n0.5;1.250\n"), "row 2, column `w`: `1.250` may be");
    assert_refused(both("v,w\n\"2,5\",1.250\n"), "`1.250` may be");
    let count = [Column::new("v", Quantity::Int(0..=2_000_000))];
    assert_eq!(read("v;w\n1.250;\n1.250.000;\n1,2E+01;\n", &count, None).unwrap().value(0, 0), Some(1250));
    assert_refused(
        read("v,w\n1.250,\n", &count, None),
        "2:1: row 1, column `v`: `1.250` is not a whole number",
    );
}

#[test]
fn a_number_that_may_be_in_thousands_is_refused_until_its_mark_is_stated() {
    for (text, with_point, with_comma) in [
        ("t;v\n06:00:00.5;980\n07:00:00.5;1.250\n", 1.25, 1250.0),
        ("t;v\n1;1.310\n2;1.250\n", 1.25, 1250.0),
        ("t\tv\n1\t980\n2\t1.250\n", 1.25, 1250.0),
        ("t\tv\n2.3.2026\t1.310\n3.3.2026\t1.250\n", 1.25, 1250.0),
        ("v\n980\n1,250\n", 1250.0, 1.25),
        ("t,v\n1,980\n2,\"1,250\"\n", 1250.0, 1.25),
    ] {
        assert_refused(values(text, None), "`decimal_mark: \",\"`");
        let stated = |mark| {
            reals(&read(text, &[real("v").with_decimal_mark(Some(mark))], None).unwrap(), 0)[1].unwrap()
        };
        assert_eq!([DecimalMark::Point, DecimalMark::Comma].map(stated), [with_point, with_comma], "{text}");
    }
    assert_refused(values("t;v\n1;1.250\n2;2,5\n", None), "2:3: row 1, column `v`: `1.250` may be");
    let with_comma = [real("v").with_decimal_mark(Some(DecimalMark::Comma))];
    assert_refused(read("v\n2.5\n", &with_comma, None), "`2.5` is not a number with `,` as its decimal mark");
}

#[test]
fn tables_are_read_as_loggers_and_programs_lay_them_out() {
    let hourly = clock("1 h").unwrap();
    for text in [
        "\"TOA5\",\"site\"\n\"t\",\"RECORD\",\"v\"\n\"TS\",\"RN\",\"degC\"\n\"\",\"\",\"Avg\"\n\"06:00\",0,1.5\n\"07:00\",1,2\n",
        "t,v\n,W\n06:00,1.5\n07:00,2\n",
        "t,v\nyyyy-mm-dd,W\n06:00,1.5\n07:00,2\n",
        "t,v\nUTC+1,1/min\n06:00,1.5\n07:00,2\n",
        "\"t\",\"v\"\n\"1\",\"06:00\",1.5\n\"7\",\"07:00\",2\n",
        "\"t\" \"v\"\n\"1\" \"06:00\" 1.5\n\"2\" \"07:00\" 2\n",
        "t\tv\n1\t06:00\t1.5\n2\t07:00\t2\n",
        "t,v,Stopped\n06:00,1.5,\n07:00,2",
        "t,v,note\n06:00,1.5,fine\n07:00,2\n",
        "# t,v\n06:00,1.5\n07:00,2\n\u{1a}",
        "t | v\n06:00 | 1.5\n07:00 | 2\n",
        "Channel:,v\nUnit:,W\nt,w,v\n06:00,7,1.5\n07:00,8,2\n",
        "\"a\nb\",t,v\n\"x, y, z\nx, y, z\",06:00,1.5\n,07:00,2\n",
    ] {
        for clock in [Some(&hourly), None] {
            assert_eq!(values(text, clock), Ok(vec![1.5, 2.0]), "{text}");
        }
    }
    assert_eq!(values("t,v\n,-\n06:00,1.5\n", Some(&hourly)), Ok(vec![1.5]));
    assert_eq!(values("{\"v\": NaN, \"w\": [NaN, \"NaN\"]}\n{\"v\": 2}", None), Ok(vec![-1.0, 2.0]));
    assert_eq!(values("v\n[kW]\n1.5\n\"\"\n2\n\n", None), Ok(vec![1.5, -1.0, 2.0]));
    assert_eq!(values("v\n\n1.5\n\n2\n\n", None), Ok(vec![1.5, 2.0]));
}

#[test]
fn no_row_is_lost_or_shifted_in_silence() {
    for (text, words) in [
        ("v\nERR\n1.5\n", "2:1: row 1, column `v`: `ERR` is not a number"),
        ("w,v\nERR,ERR\n20,1.5\n", "`ERR` is not a number"),
        ("t,v\n06:00,W\n07:00,2\n", "`W` is not a number"),
        ("t,v\n1,1,5\n2,2,5\n", "row 1 has 3 fields, but the header has 2"),
        ("\"t\",\"v\"\n\"06:00\",1.5,7\n", "row 1 has 3 fields"),
        ("t,v,note\n1,1.5,a\n2\n", "row 2 has 1 field"),
        ("t,v,note\n1,1.5,a\n2,2.", "cut short"),
        ("t,v\n1,1.5\n2,2\nTotal,3.5\n", "4:1: the last row, `Total`, sums up the others"),
        ("v\n1.5\n\n2\n", "3:1: in a table of one column, a blank line may be a row"),
        ("v,note\n1,\"valve\n2,ok\n3,\"fine\"\n", "2:1: quotes make one row"),
        ("t\0,\0v\0\n\x001\0,\x002\x005\0", "UTF-16 without a byte-order mark"),
        ("PK\x03\x04\x14\0", "a workbook"),
    ] {
        assert_refused(values(text, None), words);
    }
}

#[test]
fn a_heading_matches_however_it_was_typed_or_saved() {
    let is_found = |heading: &[u8], name: &str| {
        let table = [b"t,", heading, b"\n1,2\n"].concat();
        let object = [b"{\"", heading, b"\": 2}"].concat();
        [table, object]
            .iter()
            .all(|text| read(text, &[real(name)], None).is_ok_and(|log| reals(&log, 0) == [Some(2.0)]))
    };
    for heading in ["Temp – out", "temp - out", "Temp\u{a0}—  OUT"] {
        assert!(is_found(heading.as_bytes(), "Temp – out"), "{heading}");
    }
    assert!(is_found("De\u{301}bit d’eau".as_bytes(), "Débit d'eau"));
    assert!(
        is_found(b"\xb5g/m\xb3", "µg/m³")
            && is_found(b"Preis (\x80)", "Preis (€)")
            && is_found(b"przep\xb3yw", "przepływ")
    );
}

const COUNTER: &str = r#"(problem: "model", ask: Likeliest, rules: (
    state: { "moves": "0..=1000" }, start: { "moves": "0" }, moves: [(name: "tick", set: { "moves": "moves + 1" })],
    readings: { "v": (type: "real", chance: "real(int(v == 1250))", decimal_mark: ",") },
    clock: (column: "t", move: "1 h", format: "%d/%m/%Y %H:%M", zone: "Europe/Berlin"),
))"#;

#[test]
fn a_spec_states_the_format_the_zone_and_the_mark() {
    let log = scratch("log.csv", "t;v\n29/03/2026 01:00;1.250\n29/03/2026 03:00;1250\n");
    let solved = |spec: &str| engine_on(spec, &["solve", "{}", "--log", &log, "--format=json"]);
    assert_eq!(solved(COUNTER).json()[0]["answer"]["states"], serde_json::json!(["moves=0", "moves=1"]));
    for (own, other, words) in [
        ("Europe/Berlin", "Berlin", ":4:71: `Berlin` is no known time zone"),
        ("\",\"", "\";\"", "a decimal mark is"),
        (
            "\"real\", chance: \"real(int(v == 1250))\"",
            "\"bool\", chance: \"1\"",
            "only a reading that is a number",
        ),
    ] {
        let output = solved(&COUNTER.replace(own, other));
        assert!(output.code == 2 && format!("{output:?}").contains(words), "{output:?}");
    }
}

#[test]
fn reading_a_log_keeps_the_limits() {
    let log = scratch("log.csv", String::from("time,watts,flow\n") + &"06:00,1,no\n".repeat(400_000));
    for (script, words) in [
        (format!("\"$0\" solve specs/pump.ron --log {log} --max-memory 2M"), "memory limit"),
        (format!("\"$0\" solve specs/pump.ron --log {log} --work-limit 1000"), "work limit"),
        // Neither of these pipes ever ends by itself.
        ("yes 1,2,no | \"$0\" solve specs/pump.ron --log - --max-memory 8M".into(), "memory limit"),
        (
            "while echo; do sleep 0.1; done | \"$0\" solve specs/pump.ron --log - --time-limit 0.05".into(),
            "time limit",
        ),
    ] {
        let output = shell(&script);
        assert!(output.code == 3 && output.stderr.contains(words), "{script}: {output:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn each_row_lies_at_the_move_nearest_to_its_time(steps in prop::collection::vec(0..150u64, 1..40)) {
        let seconds = Vec::from_iter(steps.iter().scan(0, |sum, step| { *sum += step; Some(*sum) }));
        let times = Vec::from_iter(seconds.iter().map(|it| format!("2026-01-01 {:02}:{:02}:{:02}", it / 3600, it / 60 % 60, it % 60)));
        let nearest = seconds.iter().map(|it| ((it - seconds[0]) as f64 / 60.0).round() as u64);
        prop_assert_eq!(moves("1 min", &times.join("|")), Ok(nearest.collect()));
    }

    #[test]
    fn numbers_in_any_notation_are_read_rightly_or_refused(
        numbers in prop::collection::vec((prop_oneof![0..999u32, 0..99_999u32, 0..9_999_999u32], 0..4usize), 1..5),
        (decimal, thousands) in prop::sample::select(&[(",", "."), (",", " "), (",", ""), (".", "'"), (".", "")][..]),
    ) {
        let written = |&(whole, places): &(u32, usize), decimal: &str, thousands: &str| {
            let digits = whole.to_string();
            let groups = Vec::from_iter(digits.as_bytes().rchunks(3).rev().map(|it| str::from_utf8(it).unwrap()));
            groups.join(thousands) + if places > 0 { decimal } else { "" } + &"125"[..places]
        };
        let rows = String::from_iter(numbers.iter().map(|it| format!("1;{}\n", written(it, decimal, thousands))));
        match values(&format!("t;v\n{rows}"), None) {
            Ok(read) => prop_assert_eq!(read, Vec::from_iter(numbers.iter().map(|it| written(it, ".", "").parse::<f64>().unwrap()))),
            Err(error) => prop_assert!(error.message().contains("may be a decimal or be in thousands"), "{error}"),
        }
    }
}
