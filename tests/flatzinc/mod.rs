//! FlatZinc: its builtins against brute force, its command, and MiniZinc itself.

mod builtins;
mod command;
mod compilers;
mod minizinc;
mod optimising;

use engine::{Ask, Options, Registry, Value};

/// The JSON answer, with a witness.
fn answer(model: &str, ask: Ask, portfolio: usize) -> Value {
    let mut options = Options::default();
    (options.ask, options.witness, options.portfolio) = (Some(ask), true, Some(portfolio));
    let spec = format!(r#"(problem: "flatzinc", cases: [(model: {model:?})])"#);
    crate::common::answers(&Registry::builtin(), &spec, &options)
        .unwrap_or_else(|error| panic!("{error}\n{model}"))
        .remove(0)
        .json
}

fn flatzinc(model: &str, options: &[&str]) -> crate::common::Output {
    crate::common::engine(&[&["flatzinc", &crate::common::scratch("model.fzn", model)], options].concat())
}
