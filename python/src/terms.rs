//! A network's variables and literals as Python objects.

use engine::network::{self, Relation};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

#[pyclass(frozen, eq, hash, from_py_object, module = "engine_solver._native")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Var(pub network::Var);

#[pymethods]
impl Var {
    #[new]
    fn constant(value: i64) -> Self {
        Self(network::Var::constant(value))
    }
}

#[pyclass(frozen, eq, hash, from_py_object, module = "engine_solver._native")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Literal(pub network::Literal);

#[pymethods]
impl Literal {
    #[new]
    fn constant(truth: bool) -> Self {
        Self(if truth { network::Literal::TRUE } else { network::Literal::FALSE })
    }

    fn __invert__(&self) -> Self {
        Self(!self.0)
    }
}

pub fn vars(vars: Vec<Var>) -> impl Iterator<Item = network::Var> {
    vars.into_iter().map(|it| it.0)
}

pub fn literals(literals: Vec<Literal>) -> Vec<network::Literal> {
    literals.into_iter().map(|it| it.0).collect()
}

pub fn relation(symbol: &str) -> PyResult<Relation> {
    Ok(match symbol {
        "<" => Relation::Less,
        "<=" => Relation::AtMost,
        "==" => Relation::Equal,
        "!=" => Relation::Unequal,
        ">=" => Relation::AtLeast,
        ">" => Relation::Greater,
        _ => return Err(PyValueError::new_err(format!("`{symbol}` is no comparison"))),
    })
}
