//! Variables and rules without their names, and the hidden variables that stand for expressions.

use foldhash::HashMap;

use super::domain::Domain;
use super::hint::Hint;
use super::rule::Rule;
use super::sum::{Relation, Sum};
use super::term::{Literal, Var};

/// A variable is *small* if its values lie within a window of this many, so that any set of them is one literal.
const SMALL: u64 = 64;

/// A rule, and where it applies.
#[derive(Clone, Debug)]
pub(crate) struct Statement {
    pub rule: Rule,
    /// The rule must hold where this does: it is half-reified.
    pub guard: Literal,
    /// The number of the user's constraint that it is part of. Without one, it defines hidden variables.
    pub owner: Option<u32>,
}

/// A solution is a value for each *output*. The other variables are *hidden*. Each of those has exactly one value
/// for any values of the outputs, unless there are auxiliaries.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    /// By the variables' indexes. None is empty.
    pub domains: Vec<Domain>,
    pub statements: Vec<Statement>,
    pub outputs: Vec<Var>,
    /// Some hidden variables may have several values in one solution.
    pub has_auxiliaries: bool,
    pub cost: Option<Var>,
    /// The costs that matter more than that one, the most important first.
    pub earlier_costs: Vec<Var>,
    pub hints: Vec<Hint>,
    /// The variables that are 1 where a literal is true.
    pub(super) indicators: HashMap<Literal, Var>,
}

impl Default for Formula {
    fn default() -> Self {
        let (statements, outputs, has_auxiliaries, cost, hints, indicators) = Default::default();
        Self {
            domains: vec![Domain::range(0, 0)],
            statements,
            outputs,
            has_auxiliaries,
            cost,
            earlier_costs: Vec::new(),
            hints,
            indicators,
        }
    }
}

impl Statement {
    pub fn holds(&self, of: &dyn Fn(Var) -> i64) -> bool {
        !self.guard.holds_for(of(self.guard.var())) || self.rule.holds(of)
    }

    /// Shows the index of each variable that it reads, some perhaps more than once. Constants are left out.
    pub fn each_index(&self, mut visit: impl FnMut(usize)) {
        let visit = std::cell::RefCell::new(|var: Var| {
            if var.index() > 0 {
                visit(var.index());
            }
        });
        self.rule
            .visit(&mut |&var| visit.borrow_mut()(var), &mut |literal| visit.borrow_mut()(literal.var()));
        visit.borrow_mut()(self.guard.var());
    }

    /// Puts a view in place of each of its variables. Views of those views must not overflow.
    pub fn substitute(&mut self, image: impl Fn(usize) -> Var) {
        self.guard = self.guard.about(image(self.guard.var().index()));
        self.rule
            .rewrite(&mut |var| *var = var.through(image(var.index())).unwrap_or(*var), &mut |literal| {
                *literal = literal.about(image(literal.var().index()))
            });
    }
}

impl Formula {
    /// For when variables have been replaced.
    pub fn forget_indicators(&mut self) {
        self.indicators.clear();
    }

    /// Adds a variable. With no value, the formula has no solution.
    pub fn variable(&mut self, domain: Domain) -> Var {
        if domain.is_empty() {
            self.define(Rule::Clause(Vec::new()));
        }
        self.domains.push(if domain.is_empty() { Domain::range(0, 0) } else { domain });
        Var::at(self.domains.len() - 1)
    }

    pub fn hidden(&mut self, low: i64, high: i64) -> Var {
        self.variable(Domain::range(low, high))
    }

    /// A hidden variable that need not have just one value.
    pub fn auxiliary(&mut self, low: i64, high: i64) -> Var {
        self.has_auxiliaries = true;
        self.hidden(low, high)
    }

    pub fn boolean(&mut self) -> Literal {
        self.hidden(0, 1).at_least(1)
    }

    #[inline]
    pub fn bounds(&self, var: Var) -> (i64, i64) {
        let (low, high) = self.domains.get(var.index()).map_or((0, 0), Domain::bounds);
        if var.scale() > 0 { (var.value(low), var.value(high)) } else { (var.value(high), var.value(low)) }
    }

    /// `scale × var + offset` as a view. `None` if a value would overflow.
    pub fn affine(&self, var: Var, scale: i64, offset: i64) -> Option<Var> {
        let (low, high) = self.bounds(var);
        let fits = |end: i64| i64::try_from(i128::from(end) * i128::from(scale) + i128::from(offset)).is_ok();
        var.affine(scale, offset).filter(|_| fits(low) && fits(high))
    }

    /// The least value of a variable's base, if that is small.
    #[inline]
    pub fn small_origin(&self, var: Var) -> Option<i64> {
        let (low, high) = self.bounds(var.base());
        (high.abs_diff(low) < SMALL).then_some(low)
    }

    /// See [`Literal::canonical`].
    #[inline]
    pub fn canonical(&self, literal: Literal) -> Literal {
        self.domains.get(literal.var().index()).map_or(literal, |domain| literal.canonical(domain))
    }

    /// Shortens a clause, and gives the one literal that it comes to, if it does.
    pub fn simplify_clause(&self, literals: &mut Vec<Literal>) -> Option<Literal> {
        literals.iter_mut().for_each(|literal| *literal = self.canonical(*literal));
        literals.retain(|&literal| literal != Literal::FALSE);
        literals.sort_unstable();
        literals.dedup_by(|next, kept| {
            let merged = match self.small_origin(next.var()) {
                _ if *kept == Literal::TRUE || next == kept => Some(*kept),
                _ if next.var() != kept.var() => None,
                Some(origin) => Some(kept.or(*next, origin)),
                None => Literal::membership(next.var(), &kept.values().union(&next.values())).filter(|it| {
                    it.as_bound().is_some() || it.as_equality().is_some() || it.var().index() == 0
                }),
            };
            merged.inspect(|&merged| *kept = self.canonical(merged)).is_some()
        });
        match literals[..] {
            _ if literals.contains(&Literal::TRUE) => Some(Literal::TRUE),
            [] => Some(Literal::FALSE),
            [only] => Some(only),
            _ => None,
        }
    }

    pub fn define(&mut self, rule: Rule) {
        self.define_where(Literal::TRUE, rule);
    }

    pub fn define_where(&mut self, guard: Literal, rule: Rule) {
        self.statements.push(Statement { rule, guard, owner: None });
    }

    /// The literal that one of these holds.
    pub fn any(&mut self, mut literals: Vec<Literal>) -> Literal {
        self.simplify_clause(&mut literals).unwrap_or_else(|| {
            let any = self.boolean();
            self.define_any(any, literals);
            any
        })
    }

    pub fn define_any(&mut self, any: Literal, mut literals: Vec<Literal>) {
        literals.iter().for_each(|&literal| self.define(Rule::Clause(vec![!literal, any])));
        literals.push(!any);
        self.define(Rule::Clause(literals));
    }

    /// The literal that a variable lies in a set.
    pub fn membership(&mut self, var: Var, values: &Domain) -> Literal {
        let (base, values) = (var.base(), var.preimage(values));
        if let Some(origin) = self.small_origin(base) {
            return self.canonical(Literal::new(
                base.index() as u32,
                (false, values.window(origin), false),
                origin,
            ));
        }
        let inside = |&(first, last): &(i64, i64)| match first == last {
            true => base.equals(first),
            false => !self.any(vec![!base.at_least(first), !base.at_most(last)]),
        };
        let ways = values.intervals().iter().map(inside).collect();
        self.any(ways)
    }

    /// The literal that a sum stands in a relation to 0.
    pub fn reified(&mut self, sum: Sum, relation: Relation) -> Literal {
        let holds = self.boolean();
        self.define_where(holds, Rule::Linear(sum.clone(), relation));
        self.define_where(!holds, Rule::Linear(sum, relation.negated()));
        holds
    }

    /// A variable that is 1 where the literal is true, and otherwise 0.
    pub fn indicator(&mut self, literal: Literal) -> Var {
        let (literal, var) = (self.canonical(literal), literal.var());
        let (low, high) = self.bounds(var);
        let view = match literal.holds_for(high) {
            holds if literal.var().index() == 0 => Some(Var::constant(holds.into())),
            _ if high.abs_diff(low) > 1 => self.indicators.get(&literal).copied(),
            true => low.checked_neg().and_then(|shift| var.affine(1, shift)),
            false => var.affine(-1, high),
        };
        view.unwrap_or_else(|| {
            let copy = self.boolean();
            self.define_any(copy, vec![literal]);
            self.indicators.insert(literal, copy.var());
            copy.var()
        })
    }

    /// A hidden variable that equals a sum. `None` if that may not fit in 64 bits.
    pub fn total(&mut self, mut sum: Sum) -> Option<Var> {
        let (low, high) = sum.bounds(|var| self.bounds(var));
        let total = self.hidden(low.try_into().ok()?, high.try_into().ok()?);
        sum.terms.push((-1, total));
        self.define(Rule::Linear(sum, Relation::Equal));
        Some(total)
    }
}
