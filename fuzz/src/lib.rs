//! What the fuzz targets share. Any answer and any error will do, but a panic will not.

use std::time::Duration;

use engine::{Options, Registry};

/// Lets the memory limit see every allocation.
#[global_allocator]
static METER: engine::Meter = engine::Meter;

/// Small limits, and every solution spelt out.
pub fn options() -> Options {
    let mut options = Options::default();
    options.witness = true;
    options.time_limit = Some(Duration::from_millis(20));
    options.max_memory = Some(32 << 20);
    options
}

/// Loads a spec and solves its cases.
pub fn solve(spec: &str) {
    solve_with(spec, &options());
}

/// The same under these options.
pub fn solve_with(spec: &str, options: &Options) {
    let errors = match engine::Spec::parse(&Registry::builtin(), spec).and_then(|it| it.solve(options)) {
        Ok(answers) => answers.into_iter().filter_map(|answer| answer.error).collect(),
        Err(error) => vec![error],
    };
    errors.iter().for_each(assert_no_panic);
}

/// The engine turns a plugin's panic into an error, which ends with this help.
pub fn assert_no_panic(error: &engine::Error) {
    assert!(
        !error.to_string().ends_with("help: this is a fault in the program, not in the input"),
        "{error}"
    );
}

/// Solves the bytes as a file in a problem's native format.
pub fn solve_native(problem: &str, bytes: &[u8]) {
    solve_native_under(problem, "", bytes);
}

/// The same, with these further fields in the spec.
pub fn solve_native_under(problem: &str, fields: &str, bytes: &[u8]) {
    let file = file_of(bytes);
    solve(&format!("(problem: {problem:?}, input: {:?}, {fields})", file.path()));
}

/// A temporary file with these bytes.
pub fn file_of(bytes: &[u8]) -> tempfile::NamedTempFile {
    let file = tempfile::NamedTempFile::new().expect("a temporary file can be made");
    std::fs::write(&file, bytes).expect("the temporary file can be written");
    file
}
