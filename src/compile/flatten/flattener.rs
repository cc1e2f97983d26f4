//! What a plugin calls to state expressions as a network.

use std::sync::Arc;

use super::form::Flat;
use super::translate::{Translator, varying_length};
use crate::answer::names::NamedArray;
use crate::base::{Budget, Error, Result};
use crate::lang::{
    Axis, Datum, Evaluator, Expr, Partial, Scalar, Scope, Site, Variable, excerpt, wrong_length,
};
use crate::network::model::{Caption, Domain, Hint, Labels, Rule};
use crate::network::{Literal, Network, Pick, Prefer};

/// Builds a [`Network`] from checked expressions. It has a variable for each scalar of the scope, in order.
///
/// An expression comes with the values of its parameters, outermost first. Where it divides by zero or
/// indexes out of range because of a variable's value, it does not hold.
///
/// Each method fails on such a fault among constants, on a possible overflow, and at a limit.
///
/// ```
/// use engine::flatten::Flattener;
/// use engine::lang::{Checker, Field, Origin, Type};
///
/// let (budget, field) = (&engine::Budget::default(), Field::top(Origin::Rules, "rules"));
/// let mut checker = Checker::new(&[], &[field.definition("side", "[1..=20; 3]")?], &[], budget)?;
/// let right = field.expression("side[0] * side[0] + side[1] * side[1] == side[2] * side[2] && sum(side) == 30")?;
/// let right = checker.expect(&right, &Type::BOOL)?;
///
/// let mut flattener = Flattener::new(checker.scope(), &[], budget)?;
/// flattener.require("a right triangle".into(), &right, &[])?;
/// let mut found = Vec::new();
/// flattener.finish().each_solution(budget, |sides| Ok({ found.push(sides.to_vec()); true }))?;
/// found.sort();
/// assert_eq!(found, [[5, 12, 13], [12, 5, 13]]);
/// # Ok::<(), engine::Error>(())
/// ```
pub struct Flattener<'a> {
    pub(super) translator: Translator<'a>,
    scope: &'a Scope,
    /// The text last used as a caption, by its address. The instances of one constraint share it.
    caption: (*const u8, Caption),
    /// How many expressions have been revealed.
    kinds_of_clue: u32,
}

impl<'a> Flattener<'a> {
    /// The first slots may have `given` values.
    ///
    /// # Errors
    /// If a variable is a set, and at a limit.
    pub fn new(scope: &'a Scope, given: &[Option<i64>], budget: &'a Budget) -> Result<Self> {
        let (gates, variables, unfoldings, locals) = Default::default();
        let mut translator = Translator {
            gates,
            budget,
            evaluator: Evaluator::new(scope, &[], budget),
            variables,
            unfoldings,
            locals,
            rounds: 0,
        };
        for variable in scope.variables() {
            budget.reserve(200 * variable.slots.len())?;
            let (labels, bounds) = (labels(variable, scope, budget)?, variable.universe.bounds());
            let all = labels.as_ref().map_or(Domain::range(bounds.low, bounds.high), |labels| {
                Domain::of_values(labels.iter().map(|label| label.0))
            });
            translator.gates.network.arrays.extend(named_array(variable));
            let mut scalars = variable.slots.clone().map(|slot| {
                let value = given.get(slot).copied().flatten();
                let domain = value.map_or_else(|| all.clone(), |value| Domain::range(value, value));
                let var = translator.gates.network.named(
                    variable.name_of(slot),
                    domain,
                    labels.clone().filter(|_| value.is_none()),
                );
                match translator.gates.scalar(var) {
                    Flat::Var(var) if variable.ty.scalar == Scalar::Bool => var.at_least(1).into(),
                    scalar => scalar,
                }
            });
            let value = shaped(&variable.ty.lengths, &mut scalars);
            translator.variables.push(value);
            budget.tick(100 * variable.slots.len())?;
        }
        Ok(Self { translator, scope, caption: (std::ptr::null(), Caption(Arc::new(""))), kinds_of_clue: 0 })
    }

    fn begin(&mut self, name: String, condition: &Expr) -> Result<()> {
        let text = condition.site.text();
        if self.caption.0 != text.as_ptr() {
            self.caption = (text.as_ptr(), Caption(Arc::new(excerpt(text).to_string())));
        }
        self.translator.gates.network.begin(name, Some(self.caption.1.clone()));
        self.translator.gates.network.check_size().map_err(|error| condition.site.place(error))
    }

    pub(super) fn with<T>(&mut self, parameters: &[Datum], work: impl FnOnce(&mut Translator<'a>) -> T) -> T {
        self.translator.with_locals(parameters.iter().cloned().map(Flat::Fixed), work)
    }

    /// Requires that nothing since the last call has faulted, and tells whether something can.
    pub(super) fn require_defined(&mut self) -> bool {
        let gates = &mut self.translator.gates;
        let may_fault = !gates.hazards.is_empty();
        gates.hazards.drain(..).for_each(|clause| gates.network.require(Literal::TRUE, Rule::Clause(clause)));
        may_fault
    }

    /// Names a family of constraints, which `engine repair` may drop. It need not have an instance.
    pub fn family(&mut self, name: &str) {
        self.translator.gates.network.families.push(name.into());
    }

    /// Adds a constraint, and tells whether some values of the variables may make it fault.
    pub fn require(&mut self, name: String, condition: &Expr, parameters: &[Datum]) -> Result<bool> {
        self.begin(name, condition)?;
        self.with(parameters, |translator| translator.post(condition, true))?;
        Ok(self.require_defined())
    }

    /// Adds a constraint that also counts as holding where it faults.
    pub fn require_unless_faulty(&mut self, name: String, condition: &Expr) -> Result<()> {
        self.begin(name, condition)?;
        let clause = vec![self.translator.truth(condition)?, !self.translator.gates.take_defined()];
        self.translator.gates.network.require(Literal::TRUE, Rule::Clause(clause));
        Ok(())
    }

    /// Adds a [clue](Network::as_clue), such as `name[0][2]`, for each scalar of the expression that is revealed.
    /// Explanations call the values from 0 by the `words`, as far as there are any.
    pub fn reveal(&mut self, name: &str, expr: &Expr, revealed: &Partial, words: &[String]) -> Result<()> {
        self.kinds_of_clue += 1;
        self.family(name);
        self.reveal_entries(&mut name.into(), expr, revealed, words)
    }

    /// Where the expression can fault, each entry is computed by itself, since a hidden one says nothing.
    fn reveal_entries(
        &mut self,
        name: &mut String,
        expr: &Expr,
        revealed: &Partial,
        words: &[String],
    ) -> Result<()> {
        if let Partial::Hidden = revealed {
            return Ok(());
        }
        let value = self.translator.value(expr)?;
        if let Partial::Row(parts, site) = revealed
            && !self.translator.gates.hazards.is_empty()
            && let Some(entries) = self.translator.evaluator.entries(expr)?
        {
            self.translator.gates.hazards.clear();
            return each_part((name, &expr.ty.axes), entries, (parts, site), |name, entry, part| {
                self.reveal_entries(name, &entry, part, words)
            });
        }
        let is_defined = self.translator.gates.take_defined();
        self.reveal_part(name, (value, is_defined), revealed, (expr, &expr.ty.axes, words))
    }

    fn reveal_part(
        &mut self,
        name: &mut String,
        (value, is_defined): (Flat, Literal),
        revealed: &Partial,
        (expr, axes, words): (&Expr, &[Axis], &[String]),
    ) -> Result<()> {
        self.translator.budget.tick(100)?;
        match revealed {
            Partial::Hidden => {}
            Partial::Known(known) => {
                let word = usize::try_from(known.int())
                    .ok()
                    .and_then(|it| words.get(it))
                    .filter(|it| !it.is_empty());
                let wording = format!(
                    "it is {}",
                    word.cloned().unwrap_or_else(|| self.scope.show(&expr.ty.scalar, known))
                );
                let network = &mut self.translator.gates.network;
                let clue = network.begin(name.clone(), Some(Caption(Arc::new(wording))));
                network.constraints[clue].clue = Some(self.kinds_of_clue);
                self.translator.post_literal(is_defined);
                self.translator.post_equal([value, Flat::Fixed(known.clone())]);
            }
            Partial::Row(parts, site) => {
                let items = self.translator.gates.items(&value).ok_or_else(|| varying_length(&expr.site))?;
                each_part((name, axes), items, (parts, site), |name, item, part| {
                    self.reveal_part(
                        name,
                        (item, is_defined),
                        part,
                        (expr, axes.get(1..).unwrap_or_default(), words),
                    )
                })?;
            }
        }
        Ok(())
    }

    /// Suggests how to branch on the scalars of an expression. See [`Network::hint`].
    pub fn hint(&mut self, expr: &Expr, pick: Pick, prefer: Prefer) -> Result<()> {
        let (value, gates, mut scalars) =
            (self.translator.value(expr)?, &mut self.translator.gates, Vec::new());
        gates.append_scalars(value, &mut scalars).ok_or_else(|| varying_length(&expr.site))?;
        let vars = scalars.iter().map(|scalar| gates.var(scalar)).collect();
        gates.network.formula.hints.push(Hint { vars, pick, prefer });
        gates.hazards.clear();
        Ok(())
    }

    /// For each scalar of an expression, the slot of the variable that alone decides it, where that is plain to see.
    pub fn deciders(&mut self, expr: &Expr) -> Result<Vec<Option<usize>>> {
        let (value, gates, mut scalars) =
            (self.translator.value(expr)?, &mut self.translator.gates, Vec::new());
        gates.append_scalars(value, &mut scalars).ok_or_else(|| varying_length(&expr.site))?;
        gates.hazards.clear();
        let var = |scalar: &Flat| match scalar {
            Flat::Var(var) | Flat::Lookup(var, _) => Some(*var),
            Flat::Truth(literal) => Some(literal.var()),
            Flat::Sum(form) => gates.only_small_var(&form.sum),
            _ => None,
        };
        Ok(scalars.iter().map(|scalar| gates.network.number_of(var(scalar)?)).collect())
    }

    /// The network, without a cost.
    pub fn finish(self) -> Network {
        self.translator.gates.network
    }
}

/// Shows each item of an array with what is revealed of it, and with its index added to the name.
fn each_part<T>(
    (name, axes): (&mut String, &[Axis]),
    items: Vec<T>,
    (parts, site): (&[Partial], &Site),
    mut visit: impl FnMut(&mut String, T, &Partial) -> Result<()>,
) -> Result<()> {
    if items.len() != parts.len() {
        return Err(wrong_length(site, parts.len(), items.len()));
    }
    for (at, (item, part)) in items.into_iter().zip(parts).enumerate() {
        let stem = name.len();
        axes.first().unwrap_or(&Axis::Position).append(at, name);
        visit(name, item, part)?;
        name.truncate(stem);
    }
    Ok(())
}

fn named_array(Variable { name, ty, slots, .. }: &Variable) -> Option<NamedArray> {
    let axis = |(axis, &length): (&Axis, &usize)| {
        (axis.title().into(), (0..length).map(|at| axis.label(at).into_owned()).collect())
    };
    ty.has_named_axis().then(|| NamedArray {
        name: name.clone(),
        steps: slots.clone(),
        axes: ty.axes.iter().zip(&ty.lengths).map(axis).collect(),
        depot: None,
    })
}

/// `None` for a range of integers.
fn labels(variable: &Variable, scope: &Scope, budget: &Budget) -> Result<Option<Labels>> {
    let (label, bounds) =
        (|value: Datum| (value.int(), scope.show(&variable.ty.scalar, &value)), variable.universe.bounds());
    match variable.ty.scalar {
        Scalar::Int if bounds.high.abs_diff(bounds.low) == variable.last_code() => Ok(None),
        Scalar::Set => {
            Err(Error::new(format_args!("`{}` is a set, which only a `model` can have", variable.name))
                .help("use an array of bools"))
        }
        _ => {
            let count = usize::try_from(variable.last_code()).unwrap_or(usize::MAX);
            budget.reserve(count.saturating_mul(64)).and_then(|()| budget.tick(count.saturating_mul(20)))?;
            Ok(Some((0..=variable.last_code()).map(|code| label(variable.value(code))).collect()))
        }
    }
}

fn shaped(lengths: &[usize], scalars: &mut dyn Iterator<Item = Flat>) -> Flat {
    match lengths.split_first() {
        Some((&length, inner)) => Flat::Row((0..length).map(|_| shaped(inner, scalars)).collect()),
        None => scalars.next().unwrap_or(0.into()),
    }
}
