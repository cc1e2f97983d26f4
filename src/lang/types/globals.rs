//! Checks the calls of global constraints.

use super::axis::Axis;
use super::check::Checker;
use super::expr::{Dependence, Expr, Term};
use super::ty::{Scalar, Type};
use crate::base::Result;
use crate::lang::eval::predicate::Predicate;
use crate::lang::syntax::parser::Node;

/// An array of any length.
fn row(element: Type) -> Type {
    element.array(Type::RAGGED)
}

impl Checker<'_> {
    pub(super) fn predicate(&mut self, function: &str, node: &Node) -> Result<Term> {
        let (nodes, numbers, truths) = (&node.children[..], || row(Type::INT), || row(Type::BOOL));
        let (predicate, arguments) = match (function, nodes) {
            ("distinct", [array]) => (Predicate::Distinct, vec![self.values(array)?.0]),
            ("table", [values, rows]) => {
                let (values, element) = self.values(values)?;
                (Predicate::Table, vec![values, self.expect(rows, &row(row(element)))?])
            }
            ("lex_less", [first, second]) => {
                let (first, element) = self.values(first)?;
                (Predicate::LexLess, vec![first, self.expect(second, &row(element))?])
            }
            ("circuit" | "subcircuit", [node]) => {
                let next = self.check(node)?;
                let predicate =
                    if function == "circuit" { Predicate::Circuit } else { Predicate::Subcircuit };
                (predicate, vec![self.pointers(next.clone(), &next, node)?])
            }
            ("inverse", [first, second]) => {
                let (a, b) = (self.check(first)?, self.check(second)?);
                (
                    Predicate::Inverse,
                    vec![self.pointers(a.clone(), &b, first)?, self.pointers(b, &a, second)?],
                )
            }
            ("routes", [arcs, place]) => {
                let (goes, depot) = (self.expect(arcs, &row(truths()))?, self.check(place)?);
                let depot = self.position(depot, goes.ty.axes.first().unwrap_or(&Axis::Position), place)?;
                (Predicate::Routes, vec![goes, depot])
            }
            ("pack", [bins, sizes, loads]) => {
                let (bin, mut size, mut load) =
                    (self.check(bins)?, self.amounts(sizes, 1)?, self.amounts(loads, 1)?);
                self.align(vec![&mut size, &mut load])?;
                (Predicate::Pack, vec![self.pointers(bin, &load, bins)?, size, load])
            }
            ("no_overlap", [_, _, _, _]) => {
                let mut sides = nodes.iter().map(|it| self.amounts(it, 1)).collect::<Result<Vec<_>>>()?;
                self.align(sides.iter_mut().collect())?;
                (Predicate::NoOverlap, sides)
            }
            ("disjunctive", [start, length, more @ ..]) if more.len() <= 2 => {
                let mut arguments = vec![self.times(start)?, self.amounts(length, 1)?];
                arguments.extend(self.arguments(more, [truths()])?);
                arguments.extend(more.get(1).map(|setup| self.amounts(setup, 2)).transpose()?);
                self.align(arguments.iter_mut().filter(|it| it.ty.scalar != Scalar::Bool).collect())?;
                (Predicate::Disjunctive, arguments)
            }
            ("cumulative", [start, length, need, capacity, more @ ..]) if more.len() <= 1 => {
                let mut arguments = vec![
                    self.times(start)?,
                    self.amounts(length, 1)?,
                    self.amounts(need, 1)?,
                    self.amount(capacity)?,
                ];
                arguments
                    .chunks_mut(2)
                    .try_for_each(|pair| self.align(pair.iter_mut().collect()).map(drop))?;
                arguments.extend(self.arguments(more, [truths()])?);
                (Predicate::Cumulative, arguments)
            }
            ("connected", [_]) => (Predicate::Connected, self.arguments(nodes, [row(truths())])?),
            ("connected", [_, _]) => {
                (Predicate::Connected, self.arguments(nodes, [truths(), row(numbers())])?)
            }
            ("one_loop", [_, _]) => (Predicate::OneLoop, self.arguments(nodes, [truths(), row(numbers())])?),
            ("runs", [_, _]) => (Predicate::Runs, self.arguments(nodes, [truths(), numbers()])?),
            _ => return Err(self.misuse(function, &node.site)),
        };
        let (constant, ordinal) = match predicate {
            Predicate::Table
            | Predicate::Connected
            | Predicate::OneLoop
            | Predicate::Runs
            | Predicate::Routes
            | Predicate::Pack => (1, "second"),
            Predicate::Disjunctive => (3, "fourth"),
            _ => (usize::MAX, ""),
        };
        if arguments.get(constant).is_some_and(|it| it.dependence == Dependence::Variables) {
            let message = format!("the {ordinal} argument of `{function}` cannot depend on a variable");
            return Err(nodes[constant].start().error(message));
        }
        let parallel = match predicate {
            Predicate::Disjunctive | Predicate::Cumulative | Predicate::NoOverlap | Predicate::Routes => {
                arguments.len()
            }
            Predicate::Pack => 2,
            _ => 0,
        };
        self.check_parallel(&arguments[..parallel], nodes).map(|()| Term::Holds(predicate, arguments))
    }

    /// Arrays that describe the same things must not go by different names.
    fn check_parallel(&self, arrays: &[Expr], nodes: &[Node]) -> Result<()> {
        let axes = arrays
            .iter()
            .zip(nodes)
            .flat_map(|(array, node)| array.ty.axes.iter().map(move |axis| (axis, array, node)));
        let mut named = axes.filter(|it| *it.0 != Axis::Position);
        let Some((first, ..)) = named.next() else { return Ok(()) };
        named.find(|it| it.0 != first).map_or(Ok(()), |(_, array, node)| {
            Err(self.mismatch(&format!("an array by {}", first.title()), array, node))
        })
    }

    /// Checks arrays of integers or decimals that are nested so deep.
    fn amounts(&mut self, node: &Node, depth: usize) -> Result<Expr> {
        let array = self.check(node)?;
        let element = Type::of(Scalar::with_places(array.ty.scalar.places()));
        self.fitted(array, &(0..depth).fold(element, |inner, _| row(inner)), node)
    }

    /// Checks an array of integers, decimals or dates. The dates become their numbers.
    fn times(&mut self, node: &Node) -> Result<Expr> {
        let mut array = self.check(node)?;
        if array.ty.scalar == Scalar::Date {
            array.ty.scalar = Scalar::Int;
        }
        let element = Type::of(Scalar::with_places(array.ty.scalar.places()));
        self.fitted(array, &row(element), node)
    }

    /// Holds an array's values to be indexes of the `target`: its rows, or else positions.
    fn pointers(&self, array: Expr, target: &Expr, node: &Node) -> Result<Expr> {
        let index = match target.ty.axes.first() {
            Some(Axis::Rows(table)) => Type::of(Scalar::Row(table.clone())),
            _ => Type::INT,
        };
        self.fitted(array, &row(index), node)
    }
}
