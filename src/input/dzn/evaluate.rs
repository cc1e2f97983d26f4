//! Evaluates each assignment of a data file when it is first needed.

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::syntax::{DznAssignment, DznExpr, DznForm, DznGenerator};
use super::value::{DznResult, DznValue, IndexSet, unassigned};
use super::{calls, operators};
use crate::base::text::shortened;
use crate::base::{Budget, Error, Result};
use crate::lang::MOST_ELEMENTS;

/// Beyond what the file's own length allows, so that a short file is done with in about a second.
const MOST_STEPS: usize = 1 << 25;
/// Expressions within each other, through the names that they use.
const MOST_DEPTH: usize = 256;

/// What a data file assigns. A set becomes the array of its members, and every array counts from 0.
#[derive(Default)]
pub(in crate::input) struct Assigned {
    pub entries: Map<String, Value>,
    /// The names that other assignments use.
    pub helpers: Vec<String>,
    /// The arrays that are left flat, since the file does not assign their index sets. Each comes with its index
    /// sets, in the language of specs.
    pub unshaped: Vec<(String, Vec<String>)>,
}

enum Evaluation<'t> {
    Waiting,
    UnderWay,
    Done(DznValue<'t>),
}

pub(super) struct DznEvaluator<'a, 't> {
    assignments: &'a [DznAssignment<'t>],
    numbers: HashMap<&'t str, usize>,
    /// For each assignment, how far it has got, and whether another uses it.
    evaluations: Vec<(Evaluation<'t>, bool)>,
    /// The variables of comprehensions. Those before `hidden` belong to an assignment that waits for this one.
    locals: Vec<(&'t str, DznValue<'t>)>,
    hidden: usize,
    depth: usize,
    /// The steps, and the values to spell out, that are left.
    steps: usize,
    room: usize,
    budget: &'a Budget,
}

impl<'a, 't> DznEvaluator<'a, 't> {
    /// Prepares to evaluate the assignments of a file of `length` bytes.
    pub fn new(assignments: &'a [DznAssignment<'t>], length: usize, budget: &'a Budget) -> DznResult<Self> {
        let mut numbers = HashMap::default();
        for (number, &DznAssignment { at, name, .. }) in assignments.iter().enumerate() {
            if numbers.insert(name, number).is_some() {
                return Err((at, Error::new(format_args!("`{}` is assigned twice", shortened(name)))));
            }
        }
        let evaluations = assignments.iter().map(|_| (Evaluation::Waiting, false)).collect();
        let (steps, room) = (MOST_STEPS + 8 * length, MOST_ELEMENTS + length);
        Ok(Self {
            assignments,
            numbers,
            evaluations,
            locals: Vec::new(),
            hidden: 0,
            depth: 0,
            steps,
            room,
            budget,
        })
    }

    pub fn all(mut self) -> DznResult<Assigned> {
        let mut assigned = Assigned::default();
        for (number, DznAssignment { name, value: expr, .. }) in self.assignments.iter().enumerate() {
            let mut value = self.assigned(number, expr.at)?;
            if let DznValue::Array(array) = &value
                && array.axes.iter().any(|axis| matches!(axis, IndexSet::Named { .. }))
            {
                assigned.unshaped.push(((*name).into(), array.axes.iter().map(in_spec).collect()));
                value = DznValue::list(array.cells.clone());
            }
            assigned.entries.insert((*name).into(), self.json(&value, 0).map_err(|error| (expr.at, error))?);
        }
        let used = self.assignments.iter().zip(&self.evaluations).filter(|it| it.1.1);
        Ok(Assigned { helpers: used.map(|it| it.0.name.into()).collect(), ..assigned })
    }

    fn assigned(&mut self, number: usize, at: usize) -> DznResult<DznValue<'t>> {
        let DznAssignment { name, value, .. } = &self.assignments[number];
        match &self.evaluations[number].0 {
            Evaluation::Done(value) => return Ok(value.clone()),
            Evaluation::UnderWay => {
                return Err((at, Error::new(format_args!("`{}` depends on itself", shortened(name)))));
            }
            Evaluation::Waiting => self.evaluations[number].0 = Evaluation::UnderWay,
        }
        let hidden = std::mem::replace(&mut self.hidden, self.locals.len());
        let value = self.value(value)?;
        (self.hidden, self.evaluations[number].0) = (hidden, Evaluation::Done(value.clone()));
        Ok(value)
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps = self.steps.checked_sub(steps).ok_or_else(|| {
            Error::new(format_args!("the expressions of a data file are limited to {MOST_STEPS} steps"))
                .help("write the values out")
        })?;
        self.budget.tick(10 * steps)
    }

    /// Pays for making an array of so many values.
    fn spend_on_array(&mut self, length: usize) -> Result<()> {
        if length > self.room {
            return Err(too_many());
        }
        self.budget.reserve(length * size_of::<DznValue>())?;
        self.spend(length)
    }

    fn value(&mut self, expr: &DznExpr<'t>) -> DznResult<DznValue<'t>> {
        self.depth += 1;
        if self.depth > MOST_DEPTH {
            return Err((
                expr.at,
                Error::new(format_args!(
                    "with the names that it uses, the value is over the nesting limit of {MOST_DEPTH}"
                )),
            ));
        }
        let value = self.spend(1).map_err(|error| (expr.at, error)).and_then(|()| self.evaluate(expr));
        self.depth -= 1;
        value
    }

    fn values(&mut self, exprs: &[DznExpr<'t>]) -> DznResult<Vec<DznValue<'t>>> {
        exprs.iter().map(|expr| self.value(expr)).collect()
    }

    fn truth(&mut self, expr: &DznExpr<'t>) -> DznResult<bool> {
        self.value(expr)?.truth().map_err(|error| (expr.at, error))
    }

    fn evaluate(&mut self, expr: &DznExpr<'t>) -> DznResult<DznValue<'t>> {
        let here = |error| (expr.at, error);
        Ok(match &expr.form {
            DznForm::Literal(value) => value.clone(),
            DznForm::Name(name) => {
                match (self.locals[self.hidden..].iter().rfind(|it| it.0 == *name), self.numbers.get(name)) {
                    (Some((_, value)), _) => value.clone(),
                    (None, Some(&number)) => {
                        self.evaluations[number].1 = true;
                        self.assigned(number, expr.at)?
                    }
                    (None, None) => DznValue::Symbol(name),
                }
            }
            DznForm::List(items) => DznValue::list(self.values(items)?),
            DznForm::Rows(rows) => calls::stacked(self.values(rows)?),
            DznForm::Keyed(parts) => calls::keyed(&self.values(parts)?).map_err(here)?,
            DznForm::Set(list) => {
                let members = Vec::from_iter(self.value(list)?.items().map_err(here)?);
                match members.iter().find(|it| it.count().is_ok()) {
                    Some(nested) => return Err(here(nested.mismatch("a single value as a set's member"))),
                    None => self
                        .spend(members.iter().map(DznValue::weight).sum())
                        .map(|()| DznValue::set(members))
                        .map_err(here)?,
                }
            }
            DznForm::Comprehension(element, generators) => {
                let mut cells = Vec::new();
                self.generate(element, generators, 0, &mut cells)?;
                DznValue::list(cells)
            }
            DznForm::Chain(first, rest) => self.chain(first, rest)?,
            DznForm::Index(parts) => {
                let parts = self.values(parts)?;
                calls::element(&parts[0], &parts[1..]).map_err(here)?
            }
            DznForm::If(parts) => {
                let mut parts = &parts[..];
                while let [condition, value, rest @ ..] = parts {
                    parts = if self.truth(condition)? { std::slice::from_ref(value) } else { rest };
                }
                self.value(&parts[0])?
            }
            DznForm::Call(function, arguments) => match arguments.split_last() {
                Some((values, sets))
                    if !sets.is_empty()
                        && function.starts_with("array")
                        && *function == format!("array{}d", sets.len()) =>
                {
                    let axes = sets.iter().map(|set| self.index_set(set)).collect::<DznResult<_>>()?;
                    let values = self.value(values)?;
                    values.count().and_then(|count| self.spend_on_array(count)).map_err(here)?;
                    values.items().and_then(|cells| calls::reshaped(axes, cells.collect())).map_err(here)?
                }
                _ => {
                    let arguments = self.values(arguments)?;
                    for argument in &arguments {
                        match argument.count() {
                            Ok(_) if *function == "length" => Ok(()),
                            Ok(count) if calls::spells_out(function) => self.spend_on_array(count),
                            _ => self.spend(argument.weight()),
                        }
                        .map_err(here)?;
                    }
                    calls::call(function, &arguments).map_err(here)?
                }
            },
        })
    }

    fn chain(&mut self, first: &DznExpr<'t>, rest: &[(&str, usize, DznExpr<'t>)]) -> DznResult<DznValue<'t>> {
        let mut left = self.value(first)?;
        for (sign, at, right) in rest {
            // The right side of `i > 1 /\ a[i - 1] > 0` has no value where the left one decides.
            if let ("/\\", DznValue::Bool(false)) | ("\\/", DznValue::Bool(true)) = (*sign, &left) {
                continue;
            } else if let ("->", DznValue::Bool(false)) = (*sign, &left) {
                left = DznValue::Bool(true);
                continue;
            }
            let right = self.value(right)?;
            let paid = self.spend_on_array(left.weight() + right.weight() - 2);
            left = paid.and_then(|()| operators::apply(sign, &left, &right)).map_err(|error| (*at, error))?;
        }
        Ok(left)
    }

    /// `bound` counts the names of the first generator that have their values.
    fn generate(
        &mut self,
        element: &DznExpr<'t>,
        generators: &[DznGenerator<'t>],
        bound: usize,
        cells: &mut Vec<DznValue<'t>>,
    ) -> DznResult<()> {
        match generators.split_first() {
            None if cells.len() == MOST_ELEMENTS => return Err((element.at, too_many())),
            None => cells.push(self.value(element)?),
            Some((DznGenerator::Where(condition), _)) if !self.truth(condition)? => {}
            Some((DznGenerator::Over(names, source), _)) if bound < names.len() => {
                for item in self.value(source)?.items().map_err(|error| (source.at, error))? {
                    self.spend(1).map_err(|error| (source.at, error))?;
                    self.locals.push((names[bound], item));
                    self.depth += 1;
                    self.generate(element, generators, bound + 1, cells)?;
                    self.depth -= 1;
                    self.locals.pop();
                }
            }
            Some((_, rest)) => self.generate(element, rest, 0, cells)?,
        }
        Ok(())
    }

    fn index_set(&mut self, set: &DznExpr<'t>) -> DznResult<IndexSet<'t>> {
        if let DznForm::Chain(low, rest) = &set.form
            && let [("..", _, high)] = &rest[..]
            && let (DznValue::Int(first), DznValue::Symbol(name)) = (self.value(low)?, self.value(high)?)
        {
            return Ok(IndexSet::Named { first: Some(first), name });
        }
        calls::index_set(&self.value(set)?).map_err(|error| (set.at, error))
    }

    fn json(&mut self, value: &DznValue, depth: usize) -> Result<Value> {
        Ok(match value {
            DznValue::Int(number) => (*number).into(),
            DznValue::Real(number) => (*number).into(),
            DznValue::Bool(truth) => (*truth).into(),
            DznValue::Text(text) => self.spend(text.len()).map(|()| (&**text).into())?,
            DznValue::Symbol(name) => (*name).into(),
            DznValue::Absent => Value::Null,
            DznValue::Array(array) => self.nested(&array.axes, &mut array.cells.iter().cloned(), depth)?,
            set => self.nested(&[IndexSet::from_1(set.count()?)], &mut set.items()?, depth)?,
        })
    }

    fn nested<'v>(
        &mut self,
        axes: &[IndexSet],
        cells: &mut dyn Iterator<Item = DznValue<'v>>,
        depth: usize,
    ) -> Result<Value> {
        match axes {
            _ if depth > MOST_DEPTH => {
                Err(Error::new(format_args!("the value is over the nesting limit of {MOST_DEPTH}")))
            }
            [] => self.json(&cells.next().unwrap_or(DznValue::Absent), depth),
            [IndexSet::Named { name, .. }, ..] => Err(unassigned(name)),
            [IndexSet::Sized { length, .. }, inner @ ..] => {
                self.room = self.room.checked_sub(*length).ok_or_else(too_many)?;
                self.budget
                    .reserve(length * size_of::<Value>())
                    .and_then(|()| self.budget.tick(10 * length))?;
                (0..*length).map(|_| self.nested(inner, cells, depth + 1)).collect()
            }
        }
    }
}

fn too_many() -> Error {
    Error::new(format_args!(
        "the values that a data file does not write out are limited to {MOST_ELEMENTS} in all"
    ))
}

/// An index set as a spec would give it: by its size, or as a constant.
fn in_spec(axis: &IndexSet) -> String {
    match *axis {
        IndexSet::Sized { length, .. } => length.to_string(),
        IndexSet::Named { first: None | Some(1), name } => name.into(),
        IndexSet::Named { first: Some(first), name } => format!("{name} + 1 - ({first})"),
    }
}
