//! A network that Python builds rule by rule, and the questions about it. Each rule holds where its `guard` does.

use engine::Automaton;
use engine::network::Rules;
use engine::session::Incremental;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::settings::Settings;
use crate::terms::{Literal, Var, literals, relation, vars};
use crate::waiting::{listen_to, wait_for};

/// The solver is never shared: only `&mut self` reaches it. The lock tells the compiler so.
#[pyclass(module = "engine_solver._native")]
pub struct Model {
    model: std::sync::Mutex<Incremental>,
    /// The last question's last solution, and how many it found. They outlast a limit or an exception.
    #[pyo3(get)]
    solution: Option<Vec<i64>>,
    #[pyo3(get)]
    found: u64,
}

impl Model {
    fn model(&mut self) -> &mut Incremental {
        self.model.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    fn when(&mut self, guard: Literal) -> Rules<'_> {
        self.model().network.when(guard.0)
    }

    /// Runs a question whose solutions are noted, and shown to `display` if there is one.
    fn search<T: Send>(
        &mut self,
        py: Python,
        (settings, display): (Settings, Option<Py<PyAny>>),
        ask: impl FnOnce(&mut Incremental, &engine::Options, &mut dyn FnMut(&[i64]) -> u64) -> engine::Result<T>
        + Send,
    ) -> PyResult<T> {
        let (mut solution, mut found, is_shown) = (None::<Vec<i64>>, 0, display.is_some());
        let model = self.model();
        let result = listen_to(
            py,
            &settings,
            |options, tell| {
                ask(model, options, &mut |values| {
                    values.clone_into(solution.get_or_insert_default());
                    is_shown.then(|| tell(values.to_vec()));
                    found += 1;
                    found
                })
            },
            |values| display.as_ref().map_or(Ok(()), |it| it.call1(py, (values,)).map(drop)),
        );
        (self.solution, self.found) = (solution, found);
        result
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new() -> Self {
        let mut model = Incremental::default();
        model.network.constraint("the model", "its constraints hold");
        Self { model: model.into(), solution: None, found: 0 }
    }

    fn integer(&mut self, name: &str, low: i64, high: i64) -> Var {
        let network = &mut self.model().network;
        let number = network.integer(name, low..=high);
        Var(network.var(number))
    }

    fn auxiliary(&mut self, low: i64, high: i64) -> Var {
        Var(self.model().network.auxiliary(low..=high))
    }

    fn determined(&mut self, low: i64, high: i64) -> Var {
        Var(self.model().network.determined(low..=high))
    }

    fn bounds(&mut self, var: Var) -> (i64, i64) {
        self.model().network.bounds(var.0)
    }

    fn affine(&mut self, var: Var, scale: i64, offset: i64) -> Option<Var> {
        self.model().network.affine(var.0, scale, offset).map(Var)
    }

    fn comparison(&mut self, var: Var, symbol: &str, number: i64) -> PyResult<Literal> {
        Ok(Literal(self.model().network.comparison(var.0, relation(symbol)?, number)))
    }

    fn membership(&mut self, var: Var, intervals: Vec<(i64, i64)>) -> Literal {
        Literal(self.model().network.membership(var.0, &intervals))
    }

    fn indicator(&mut self, literal: Literal) -> Var {
        Var(self.model().network.indicator(literal.0))
    }

    fn clause(&mut self, guard: Literal, options: Vec<Literal>) {
        self.when(guard).clause(literals(options));
    }

    fn odd(&mut self, guard: Literal, parts: Vec<Literal>) {
        self.when(guard).odd(literals(parts));
    }

    fn within(&mut self, guard: Literal, var: Var, intervals: Vec<(i64, i64)>) {
        self.when(guard).within(var.0, &intervals);
    }

    fn linear(
        &mut self,
        guard: Literal,
        terms: Vec<(i64, Var)>,
        weights: Vec<(i64, Literal)>,
        symbol: &str,
        number: i64,
    ) -> PyResult<()> {
        let terms = terms.into_iter().map(|(coefficient, var)| (coefficient, var.0));
        let weights = weights.into_iter().map(|(weight, literal)| (weight, literal.0));
        self.when(guard).weighted(terms, weights, relation(symbol)?, number);
        Ok(())
    }

    /// An element's index is its first operand.
    fn function(&mut self, guard: Literal, name: &str, operands: Vec<Var>, result: Var) -> PyResult<()> {
        let (mut rules, operands, result) = (self.when(guard), Vec::from_iter(vars(operands)), result.0);
        match (name, &operands[..]) {
            ("min", _) => rules.minimum(operands, result),
            ("max", _) => rules.maximum(operands, result),
            ("abs", &[var]) => rules.absolute(var, result),
            ("mul", &[a, b]) => rules.product([a, b], result),
            ("div", &[a, b]) => rules.quotient([a, b], result),
            ("mod", &[a, b]) => rules.remainder([a, b], result),
            ("pow", &[a, b]) => rules.power([a, b], result),
            ("element", [index, entries @ ..]) => rules.element(*index, entries.iter().copied(), result),
            _ => return Err(PyValueError::new_err(format!("there is no such `{name}`"))),
        }
        Ok(())
    }

    fn all_different(&mut self, guard: Literal, all: Vec<Var>) {
        self.when(guard).all_different(vars(all));
    }

    fn cardinality(&mut self, guard: Literal, all: Vec<Var>, values: Vec<i64>, counts: Vec<Var>) {
        self.when(guard).cardinality(vars(all), values.into_iter().zip(vars(counts)));
    }

    fn inverse(&mut self, guard: Literal, forward: Vec<Var>, backward: Vec<Var>) {
        self.when(guard).inverse(vars(forward), vars(backward));
    }

    fn circuit(&mut self, guard: Literal, next: Vec<Var>) {
        self.when(guard).circuit(vars(next));
    }

    fn lex_less(&mut self, guard: Literal, first: Vec<Var>, second: Vec<Var>) {
        self.when(guard).lex_less(vars(first), vars(second));
    }

    fn table(&mut self, guard: Literal, all: Vec<Var>, rows: Vec<Vec<i64>>) {
        self.when(guard).table(vars(all), rows);
    }

    /// It starts in state 0.
    fn automaton(
        &mut self,
        guard: Literal,
        word: Vec<Var>,
        accepting: Vec<usize>,
        edges: Vec<(usize, usize, usize)>,
    ) {
        self.when(guard).automaton(vars(word), Automaton::new([0], accepting, edges));
    }

    fn disjunctive(&mut self, guard: Literal, tasks: Vec<(Var, Var, Literal)>) {
        self.when(guard).optional_disjunctive(tasks.into_iter().map(|it| ([it.0.0, it.1.0], it.2.0)));
    }

    fn cumulative(&mut self, guard: Literal, tasks: Vec<(Var, Var, Var, Literal)>, capacity: Var) {
        let tasks = tasks.into_iter().map(|it| ([it.0.0, it.1.0, it.2.0], it.3.0));
        self.when(guard).optional_cumulative(tasks, capacity.0);
    }

    fn aim(&mut self, cost: Var, is_least: bool) {
        if is_least { self.model().minimize(cost.0) } else { self.model().maximize(cost.0) }
    }

    fn hint(&mut self, hints: Vec<(Var, i64)>) {
        self.model().hints = hints.into_iter().map(|(var, value)| (var.0, value)).collect();
    }

    /// A core, if there is no solution.
    fn solve(
        &mut self,
        py: Python,
        settings: Settings,
        assumptions: Vec<Literal>,
        display: Option<Py<PyAny>>,
    ) -> PyResult<Option<Vec<usize>>> {
        self.search(py, (settings, display), |model, options, note| {
            model.solve(&literals(assumptions), options, |values| _ = note(values))
        })
    }

    fn each_solution(
        &mut self,
        py: Python,
        settings: Settings,
        assumptions: Vec<Literal>,
        display: Option<Py<PyAny>>,
        most: Option<u64>,
    ) -> PyResult<()> {
        self.search(py, (settings, display), |model, options, note| {
            model.each_solution(&literals(assumptions), options, |values| Some(note(values)) != most)
        })
    }

    fn count(&mut self, py: Python, settings: Settings, assumptions: Vec<Literal>) -> PyResult<String> {
        let model = self.model();
        wait_for(py, &settings, move |options| model.count(&literals(assumptions), options))
    }

    fn sample(
        &mut self,
        py: Python,
        settings: Settings,
        assumptions: Vec<Literal>,
    ) -> PyResult<Vec<Vec<i64>>> {
        let model = self.model();
        wait_for(py, &settings, move |options| model.sample(&literals(assumptions), options))
    }

    fn candidates(
        &mut self,
        py: Python,
        settings: Settings,
        assumptions: Vec<Literal>,
    ) -> PyResult<Vec<Vec<i64>>> {
        let model = self.model();
        wait_for(py, &settings, move |options| model.candidates(&literals(assumptions), options))
    }
}
