//! Hidden variables, each made once, and the conditions under which an expression is reached.

use std::rc::Rc;

use foldhash::HashMap;
use num_integer::Integer;

use super::form::{Affine, Flat};
use crate::lang::{Arithmetic, Datum};
use crate::network::model::{Rule, Sum};
use crate::network::{Literal, Network, Relation, Var};

/// What a hidden variable stands for.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Meaning {
    Any(Vec<Literal>),
    Holds(Sum, Relation),
    Total(Sum),
    Element(Var, Vec<Var>),
    Operation(Arithmetic, Vec<Var>),
}

#[derive(Default)]
pub(super) struct Gates {
    pub network: Network,
    known: HashMap<Meaning, Var>,
    /// What holds wherever the current expression is evaluated. Each may come with a literal for itself
    /// and all before it.
    path: Vec<(Literal, Option<Literal>)>,
    /// Clauses that hold unless evaluation divides by zero or indexes out of range.
    pub hazards: Vec<Vec<Literal>>,
}

impl Gates {
    /// The variable with this meaning. If it is new, `define` states its rules.
    pub fn shared(
        &mut self,
        meaning: Meaning,
        (low, high): (i64, i64),
        define: impl FnOnce(&mut Self, Var),
    ) -> Var {
        if low == high {
            return Var::constant(low);
        }
        self.known.get(&meaning).copied().unwrap_or_else(|| {
            let var = self.network.formula.hidden(low, high);
            define(self, var);
            self.known.insert(meaning, var);
            var
        })
    }

    pub fn any(&mut self, mut literals: Vec<Literal>) -> Literal {
        self.network.formula.simplify_clause(&mut literals).unwrap_or_else(|| {
            let meaning = Meaning::Any(literals.clone());
            self.shared(meaning, (0, 1), |gates, var| {
                gates.network.formula.define_any(var.at_least(1), literals)
            })
            .at_least(1)
        })
    }

    pub fn all(&mut self, literals: impl IntoIterator<Item = Literal>) -> Literal {
        !self.any(literals.into_iter().map(|literal| !literal).collect())
    }

    /// The literal that says how a sum compares with 0, if that needs no rule.
    pub fn plain_comparison(&mut self, sum: &Sum, relation: Relation) -> Option<Literal> {
        let (low, high) = sum.bounds(|var| self.network.bounds(var));
        let outcomes = [low, 0.clamp(low, high), high].map(|value| relation.holds(value));
        if outcomes == [outcomes[0]; 3] {
            return Some(Literal::of(outcomes[0]));
        } else if let Some(var) = self.only_small_var(sum) {
            return Some(
                self.among(var, |value| relation.holds(sum.value(|_| value.wrapping_sub(var.offset())))),
            );
        }
        let (coefficient, var) = match (&sum.terms[..], &sum.weights[..]) {
            ([], &[(_, literal)]) => {
                return Some(if relation.holds(sum.constant) { !literal } else { literal });
            }
            (&[(coefficient, var)], []) => (i128::from(coefficient), var),
            _ => return None,
        };
        let at_most = |bound: i128| match coefficient > 0 {
            true => var.at_most(Integer::div_floor(&(bound - sum.constant), &coefficient)),
            false => var.at_least(Integer::div_ceil(&(bound - sum.constant), &coefficient)),
        };
        Some(match relation {
            Relation::Less => at_most(-1),
            Relation::AtMost => at_most(0),
            Relation::AtLeast => !at_most(-1),
            Relation::Greater => !at_most(0),
            Relation::Equal | Relation::Unequal => {
                let root = i64::try_from(-sum.constant / coefficient)
                    .ok()
                    .filter(|_| sum.constant % coefficient == 0);
                let is_equal =
                    root.map_or(Literal::FALSE, |root| self.network.formula.canonical(var.equals(root)));
                if relation == Relation::Equal { is_equal } else { !is_equal }
            }
        })
    }

    /// The literal that a small variable, which counts from 0, has one of the values that pass a test.
    pub fn among(&self, var: Var, passes: impl Fn(i64) -> bool) -> Literal {
        let last = self.network.bounds(var).1;
        let bits = (0..=last).filter(|&value| passes(value)).fold(0u64, |bits, value| bits | 1 << value);
        self.network.formula.canonical(Literal::new(
            var.index() as u32,
            (false, bits, false),
            var.offset().wrapping_neg(),
        ))
    }

    /// The view of a variable's base that counts from 0, if that is small.
    pub fn counter(&self, var: Var) -> Option<Var> {
        var.base().affine(1, self.network.formula.small_origin(var)?.checked_neg()?)
    }

    /// The same for the one variable that a sum reads, if there is just one.
    pub fn only_small_var(&self, sum: &Sum) -> Option<Var> {
        let mut vars = sum.terms.iter().map(|it| it.1.base()).chain(sum.weights.iter().map(|it| it.1.var()));
        vars.next().filter(|&first| vars.all(|var| var == first)).and_then(|var| self.counter(var))
    }

    pub fn comparison(&mut self, mut sum: Sum, relation: Relation) -> Literal {
        if let Some(literal) = self.plain_comparison(&sum, relation) {
            return literal;
        } else if matches!(relation, Relation::Unequal | Relation::AtLeast | Relation::Greater) {
            return !self.comparison(sum, relation.negated());
        }
        sum.terms.sort_by_key(|it| it.1.index());
        let define = |gates: &mut Self, var: Var| {
            gates.network.formula.define_where(var.at_least(1), Rule::Linear(sum.clone(), relation));
            gates.network.formula.define_where(var.at_most(0), Rule::Linear(sum.clone(), relation.negated()));
        };
        self.shared(Meaning::Holds(sum.clone(), relation), (0, 1), define).at_least(1)
    }

    /// A scalar as a table over a small variable that counts from 0.
    pub fn tabulated(&self, scalar: &Flat) -> Option<(Var, Rc<[i64]>)> {
        let table = |var: Var, at_base: &dyn Fn(i64) -> i64| {
            let (counter, (low, high)) = (self.counter(var)?, self.network.bounds(var.base()));
            Some((counter, (low..=high).map(at_base).collect()))
        };
        match scalar {
            Flat::Truth(literal) => table(literal.var(), &|base| literal.holds_for(base).into()),
            Flat::Var(var) => table(*var, &|base| var.value(base)),
            Flat::Sum(form) => {
                table(self.only_small_var(&form.sum)?, &|base| form.sum.value(|_| base) as i64)
            }
            Flat::Lookup(var, values) => Some((*var, values.clone())),
            _ => None,
        }
    }

    pub fn bounds(&self, scalar: &Flat) -> (i64, i64) {
        match scalar {
            Flat::Fixed(value) => (value.int(), value.int()),
            Flat::Truth(_) => (0, 1),
            Flat::Var(var) => self.network.bounds(*var),
            Flat::Sum(form) => (form.low, form.high),
            Flat::Lookup(_, values) => {
                values.iter().fold((i64::MAX, i64::MIN), |(low, high), &it| (low.min(it), high.max(it)))
            }
            Flat::Row(_) | Flat::Choice(..) => (0, 0),
        }
    }

    pub fn affine(&mut self, scalar: Flat) -> Affine {
        let (low, high) = self.bounds(&scalar);
        match scalar {
            _ if low == high => Affine::constant(low),
            Flat::Sum(form) => Rc::unwrap_or_clone(form),
            Flat::Truth(literal) => {
                Affine { sum: Sum { weights: vec![(1, literal)], ..Sum::default() }, low, high }
            }
            Flat::Lookup(var, ref values)
                if values.iter().all(|&it| it == low || it == high) && high.checked_sub(low).is_some() =>
            {
                let weights = vec![(high - low, self.among(var, |value| values[value as usize] == high))];
                Affine { sum: Sum { weights, terms: Vec::new(), constant: low.into() }, low, high }
            }
            _ => Affine { sum: Sum::of([(1, self.var(&scalar))], 0), low, high },
        }
    }

    pub fn truth(&mut self, scalar: &Flat) -> Literal {
        match scalar {
            Flat::Truth(literal) => *literal,
            Flat::Fixed(value) => Literal::of(*value != Datum::Int(0)),
            _ => self.compare([scalar.clone(), 0.into()], Relation::Unequal),
        }
    }

    /// The difference of two scalars, which may be beyond 64 bits.
    pub fn difference(&mut self, [a, b]: [Flat; 2]) -> Sum {
        let (mut sum, other) = (self.affine(a).sum, self.affine(b).sum);
        sum.terms.extend(other.terms.into_iter().map(|(it, var)| (-it, var)));
        sum.weights.extend(other.weights.into_iter().map(|(it, literal)| (-it, literal)));
        sum.constant = sum.constant.wrapping_sub(other.constant);
        sum
    }

    /// Two scalars as tables over one small variable. Either may be a constant.
    pub fn tabulated_pair(&self, [a, b]: [&Flat; 2]) -> Option<(Var, Vec<[i64; 2]>)> {
        match (a.constant(), b.constant()) {
            (_, Some(b)) => {
                self.tabulated(a).map(|(var, values)| (var, values.iter().map(|&a| [a, b]).collect()))
            }
            (Some(a), _) => {
                self.tabulated(b).map(|(var, values)| (var, values.iter().map(|&b| [a, b]).collect()))
            }
            _ => {
                let ((var, a), (other, b)) = (self.tabulated(a)?, self.tabulated(b)?);
                (var == other).then(|| (var, a.iter().zip(&*b).map(|(&a, &b)| [a, b]).collect()))
            }
        }
    }

    /// The comparison of two scalars, if they are tables over one small variable.
    pub fn tabulated_comparison(&self, [a, b]: &[Flat; 2], relation: Relation) -> Option<Literal> {
        let (var, pairs) =
            [a, b].iter().any(|it| matches!(it, Flat::Lookup(..))).then(|| self.tabulated_pair([a, b]))??;
        Some(self.among(var, |value| {
            relation.holds(pairs[value as usize][0].cmp(&pairs[value as usize][1]) as i128)
        }))
    }

    pub fn compare(&mut self, scalars: [Flat; 2], relation: Relation) -> Literal {
        self.tabulated_comparison(&scalars, relation).unwrap_or_else(|| {
            let difference = self.difference(scalars);
            self.comparison(difference, relation)
        })
    }

    pub fn var(&mut self, scalar: &Flat) -> Var {
        let bounds = self.bounds(scalar);
        if let Flat::Var(var) = scalar {
            return *var;
        } else if bounds.0 == bounds.1 {
            return Var::constant(bounds.0);
        } else if let Some((var, values)) = self.tabulated(scalar) {
            let is_shift = values.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
            let shifted = var.affine(1, values[0]).filter(|_| is_shift);
            return shifted.unwrap_or_else(|| {
                self.element(var, values.iter().map(|&value| Var::constant(value)).collect())
            });
        }
        let mut sum = self.affine(scalar.clone()).sum;
        if let (&[(scale, var)], [], Ok(offset)) = (&sum.terms[..], &sum.weights[..], sum.constant.try_into())
            && let Some(view) = self.network.affine(var, scale, offset)
        {
            return view;
        }
        self.shared(Meaning::Total(sum.clone()), bounds, |gates, total| {
            sum.terms.push((-1, total));
            gates.network.formula.define(Rule::Linear(sum, Relation::Equal));
        })
    }

    /// The entry at an index that is never out of range.
    pub fn element(&mut self, index: Var, entries: Vec<Var>) -> Var {
        let ranges = entries.iter().map(|&entry| self.network.bounds(entry));
        let bounds = ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        self.shared(Meaning::Element(index, entries.clone()), bounds, |gates, result| {
            gates.network.formula.define(Rule::Element { index, entries, result })
        })
    }

    /// The length of the path, to come back to with [`leave`](Self::leave).
    pub fn depth(&self) -> usize {
        self.path.len()
    }

    /// Goes on only where this holds. Tells whether it can.
    pub fn enter(&mut self, literal: Literal) -> bool {
        if literal != Literal::TRUE && literal != Literal::FALSE {
            self.path.push((literal, None));
        }
        literal != Literal::FALSE
    }

    pub fn leave(&mut self, depth: usize) {
        self.path.truncate(depth);
    }

    /// The literal that the current expression is reached.
    pub fn reached(&mut self) -> Literal {
        let reached = !self.any(self.unless_reached(Literal::FALSE));
        self.path.last_mut().into_iter().for_each(|last| last.1 = Some(reached));
        reached
    }

    /// Keeps the clauses short that each repeat the path.
    pub fn shorten_path(&mut self) {
        const MOST_REPEATED: usize = 4;
        if self.path.iter().rev().take_while(|it| it.1.is_none()).nth(MOST_REPEATED).is_some() {
            self.reached();
        }
    }

    /// The clause that says that the literal holds wherever the current expression is reached.
    pub fn unless_reached(&self, literal: Literal) -> Vec<Literal> {
        let mut clause = vec![literal];
        for &(step, so_far) in self.path.iter().rev() {
            clause.push(!so_far.unwrap_or(step));
            if so_far.is_some() {
                break;
            }
        }
        clause
    }

    /// Notes that the current expression has a value only where this holds.
    pub fn needs(&mut self, literal: Literal) {
        if literal != Literal::TRUE {
            self.shorten_path();
            self.hazards.push(self.unless_reached(literal));
        }
    }

    /// The literal that nothing since the last call has faulted.
    pub fn take_defined(&mut self) -> Literal {
        let clauses =
            Vec::from_iter(std::mem::take(&mut self.hazards).into_iter().map(|clause| self.any(clause)));
        self.all(clauses)
    }
}
