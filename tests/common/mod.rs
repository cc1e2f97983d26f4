//! Ways to run the engine that the test suites share.

use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use engine::{Answer, Options, Registry, Spec};
use serde_json::Value;

/// Parses a spec and solves it, in this process.
pub fn answers(registry: &Registry, spec: &str, options: &Options) -> engine::Result<Vec<Answer>> {
    Spec::parse(registry, spec)?.solve(options)
}

/// The JSON answers to a spec, with witnesses, solved in this process.
pub fn solve(spec: &str) -> Vec<Value> {
    let mut options = Options::default();
    options.witness = true;
    let answers =
        answers(&Registry::builtin(), spec, &options).unwrap_or_else(|error| panic!("{error}\nin {spec}"));
    answers.into_iter().map(|answer| answer.json).collect()
}

#[derive(Debug, PartialEq)]
pub struct Output {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Output {
    pub fn json(&self) -> Vec<Value> {
        self.stdout
            .lines()
            .map(|line| serde_json::from_str(line).unwrap_or_else(|_| panic!("{self:?}")))
            .collect()
    }
}

/// The binary, set to run in the repository's root.
pub fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_engine"));
    command
        .args(args)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .env_remove("RUST_LOG")
        .env_remove("RUST_BACKTRACE");
    command
}

pub fn engine(args: &[&str]) -> Output {
    finish(command(args))
}

/// Runs a script in the repository's root, with the binary as `$0`.
pub fn shell(script: &str) -> Output {
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_engine")]).current_dir(env!("CARGO_MANIFEST_DIR"));
    finish(shell)
}

pub fn finish(mut command: Command) -> Output {
    let output = command.output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Output {
        code: output.status.code().unwrap_or(-1),
        stdout: text(output.stdout),
        stderr: text(output.stderr),
    }
}

/// Runs the binary on a spec's text. `{}` among the arguments stands for its path.
pub fn engine_on(spec: &str, args: &[&str]) -> Output {
    let path = scratch("spec.ron", spec);
    engine(&args.iter().map(|&arg| if arg == "{}" { &path } else { arg }).collect::<Vec<_>>())
}

/// Writes a file of this name into a new folder, and returns its path.
pub fn scratch(name: &str, bytes: impl AsRef<[u8]>) -> String {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let folder = format!(
        "{}/{}-{}",
        env!("CARGO_TARGET_TMPDIR"),
        std::process::id(),
        NEXT.fetch_add(1, Ordering::Relaxed)
    );
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    let path = format!("{folder}/{name}");
    std::fs::write(&path, bytes).unwrap();
    path
}

/// The public test data, which only the ignored tests need.
pub fn shared_data() -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../shared/data")
}
