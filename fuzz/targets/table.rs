//! Tables, with a column of each type and as a grid.

#![no_main]

const TABLES: [&str; 2] = [
    r#""t": (file: @, key: "name", columns: {"n": "int", "price": "decimal", "day": "date", "ok": "bool", "kind": "{a, b}", "next": "t"})"#,
    r#""t": (file: @, key: "name", columns: {}), "g": (file: @, rows: "t", across: "t", cells: "decimal")"#,
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = engine_fuzz::file_of(bytes);
    for tables in TABLES.map(|it| it.replace('@', &format!("{:?}", file.path()))) {
        engine_fuzz::solve(&format!(
            r#"(problem: "constraints", ask: Satisfy, rules: (tables: {{{tables}}}, vars: {{"x": "[t; t]"}}))"#
        ));
    }
});
