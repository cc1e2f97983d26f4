//! The linear relaxation: a fractional flow round the graph that meets the counts.

use std::time::Duration;

use microlp::{ComparisonOp, OptimizationDirection, Problem, Solution, SolveOutcome, Variable};

use super::Shape;
use super::graph::{Graph, grouped};
use super::rule::Rule;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::random::Random;

/// How long the simplex method runs between two looks at the budget. It resumes where it stopped.
const SLICE: Duration = Duration::from_millis(100);
/// A generous estimate of what the simplex method holds for each arc.
const BYTES_PER_ARC: usize = 1000;

/// A bound on the total flow over some arcs.
pub(super) struct Cut {
    arcs: Vec<usize>,
    comparison: ComparisonOp,
    total: f64,
}

impl Cut {
    pub fn at_least(arcs: Vec<usize>, total: f64) -> Self {
        Self { arcs, comparison: ComparisonOp::Ge, total }
    }

    pub fn at_most(arcs: Vec<usize>, total: f64) -> Self {
        Self { arcs, comparison: ComparisonOp::Le, total }
    }
}

#[derive(Clone)]
pub(super) struct Flow {
    solution: Solution,
    variables: std::rc::Rc<[Variable]>,
}

impl Flow {
    /// The cheapest flow under random costs, or `None` if there is no flow. The costs mean nothing:
    /// they keep the simplex method from stalling on ties, and send each restart somewhere else.
    pub fn new(
        graph: &Graph,
        rules: &[Rule],
        shape: Shape,
        random: &mut Random,
        budget: &Budget,
    ) -> Result<Option<Self>> {
        budget.reserve(graph.arcs.len() * BYTES_PER_ARC)?;
        let mut problem = Problem::new(OptimizationDirection::Minimize);
        problem.set_time_limit(SLICE);
        let mut variable =
            |_| problem.add_var(1.0 + random.below(1024) as f64 / 1024.0, (0.0, f64::INFINITY));
        let variables: Vec<_> = graph.arcs.iter().map(&mut variable).collect();
        let arcs = || graph.arcs.iter().zip(variables.iter().copied());

        let moving = arcs().filter(|(arc, _)| arc.from != arc.to);
        let ends = moving.flat_map(|(arc, flow)| [(arc.from, (flow, -1.0)), (arc.to, (flow, 1.0))]);
        for balance in grouped(ends).values() {
            problem.add_constraint(balance, ComparisonOp::Eq, 0.0);
        }
        let first_phase = arcs().filter(|(arc, _)| arc.phase == 0).map(|(_, flow)| (flow, 1.0));
        problem.add_constraint(first_phase, ComparisonOp::Eq, shape.laps as f64);

        let holding = grouped(arcs().map(|(arc, flow)| ((arc.phase, arc.edge.symbol), (flow, 1.0))));
        for rule in rules {
            let Rule::Count { phase, symbol, least, most } = *rule else { continue };
            match holding.get(&(phase, symbol)) {
                _ if least > most.min(shape.laps) => return Ok(None),
                None if least > 0 => return Ok(None),
                None => {}
                Some(terms) if least == most => {
                    _ = problem.add_constraint(terms, ComparisonOp::Eq, least as f64)
                }
                Some(terms) => {
                    problem.add_constraint(terms, ComparisonOp::Ge, least as f64);
                    problem.add_constraint(terms, ComparisonOp::Le, most.min(shape.laps) as f64);
                }
            }
        }
        Ok(finish(problem.solve(), budget)?.map(|solution| Self { solution, variables: variables.into() }))
    }

    /// The flow under one more bound, or `None` if there is none.
    pub fn cut(&self, cut: &Cut, budget: &Budget) -> Result<Option<Self>> {
        let Self { solution, variables } = self.clone();
        let terms = cut.arcs.iter().map(|&arc| (variables[arc], 1.0));
        let outcome = solution.add_constraint(terms, cut.comparison, cut.total).map(|(outcome, _)| outcome);
        Ok(finish(outcome, budget)?.map(|solution| Self { solution, variables }))
    }

    pub fn values(&self) -> Vec<f64> {
        self.variables.iter().map(|&variable| self.solution.var_value(variable)).collect()
    }
}

fn finish(mut outcome: Result<SolveOutcome, microlp::Error>, budget: &Budget) -> Result<Option<Solution>> {
    loop {
        budget.poll()?;
        outcome = match outcome {
            Ok(SolveOutcome::Solution(solution)) => return Ok(Some(solution)),
            Ok(interrupted) => interrupted.resume(),
            Err(microlp::Error::Infeasible) => return Ok(None),
            Err(cause) => return Err(numerical(cause)),
        };
    }
}

/// Floating point has failed, which says nothing about whether there is a solution.
pub(super) fn numerical(cause: impl std::fmt::Display) -> Error {
    Error::new(format_args!("the flow could not be computed accurately: {cause}"))
}
