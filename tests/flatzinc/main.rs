//! FlatZinc: its builtins against brute force, its command, and MiniZinc itself.

mod builtins;
mod command;
#[path = "../common/mod.rs"]
mod common;
mod compilers;
mod minizinc;
mod optimising;

use engine::{Ask, Options, Registry, Value};

/// The JSON answer, with a witness.
fn answer(model: &str, ask: Ask, portfolio: usize) -> Value {
    let mut options = Options::default();
    (options.ask, options.witness, options.portfolio) = (Some(ask), true, Some(portfolio));
    let spec = format!(r#"(problem: "flatzinc", cases: [(model: {model:?})])"#);
    Registry::builtin()
        .solve(&spec, &options)
        .unwrap_or_else(|error| panic!("{error}\n{model}"))
        .remove(0)
        .json
}

fn flatzinc(model: &str, options: &[&str]) -> common::Output {
    common::engine(&[&["flatzinc", &common::scratch("model.fzn", model)], options].concat())
}
