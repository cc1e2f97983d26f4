//! The `engine` command, with the built-in problems.

fn main() -> std::process::ExitCode {
    engine::main(Ok(engine::Registry::builtin()))
}
