//! Variables that others stand for.

use foldhash::HashMap;

use crate::base::{Budget, Result};
use crate::network::model::{Domain, Formula, Literal, Relation, Rule, Statement, Sum, Var};

/// A variable is replaced only by a view whose offset is smaller, so that views of it do not overflow.
const MOST_SHIFT: u64 = 1 << 24;

/// A forest in which each variable is a view of its parent.
struct Aliases {
    parents: Vec<Var>,
    /// Those that a plugin's propagator reads, or a view with a huge offset. They stay.
    is_pinned: Vec<bool>,
    count: usize,
}

/// Returns whether anything was replaced. With `keeps_all`, a Boolean that is read no more still gets its value.
pub(super) fn substitute(
    formula: &mut Formula,
    images: &mut [Var],
    keeps_all: bool,
    budget: &Budget,
) -> Result<bool> {
    budget.tick(8 * formula.statements.len())?;
    let equations = Vec::from_iter(formula.statements.iter().filter_map(as_equation));
    let equivalences = equivalences(formula, budget)?;
    if equations.is_empty() && equivalences.is_empty() {
        return Ok(false);
    }
    let (mut aliases, mut meanings) = (Aliases::new(formula, budget)?, HashMap::default());
    equations.into_iter().for_each(|(a, b)| aliases.unite(a, b, formula));
    for &(a, b) in &equivalences {
        if let Some((a, b)) = as_bit(a, formula).zip(as_bit(b, formula)) {
            aliases.unite(a, b, formula);
        }
    }
    if aliases.count > 0 {
        aliases.apply(formula, images);
        return Ok(true);
    }
    for (a, b) in equivalences.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]) {
        if is_boolean(a.var(), formula) && !is_boolean(b.var(), formula) {
            meanings.entry(a.var().index()).or_insert(b.if_else_not(a.holds_for(1)));
        }
    }
    Ok(!meanings.is_empty() && replace_booleans(formula, &meanings, keeps_all))
}

/// Two views that a statement makes equal.
fn as_equation(statement: &Statement) -> Option<(Var, Var)> {
    let Rule::Linear(Sum { terms, weights, constant }, Relation::Equal) = &statement.rule else {
        return None;
    };
    match (&terms[..], &weights[..], statement.guard) {
        (&[(sign @ (1 | -1), a), (other @ (1 | -1), b)], [], Literal::TRUE) if a.index() != b.index() => {
            Some((a, b.affine(-sign * other, i64::try_from(*constant).ok()?.checked_mul(-sign)?)?))
        }
        _ => None,
    }
}

fn is_boolean(var: Var, formula: &Formula) -> bool {
    formula.bounds(var) == (0, 1)
}

/// For a literal on a variable with two neighbouring values, the view that is 1 where it is true.
fn as_bit(literal: Literal, formula: &Formula) -> Option<Var> {
    let (low, high) = Some(formula.bounds(literal.var())).filter(|it| it.1.abs_diff(it.0) == 1)?;
    match (literal.holds_for(low), literal.holds_for(high)) {
        (false, true) => literal.var().affine(1, low.checked_neg()?),
        (true, false) => literal.var().affine(-1, high),
        _ => None,
    }
}

/// The pairs of open literals that two clauses make equivalent, of which at least one is on a Boolean.
fn equivalences(formula: &Formula, budget: &Budget) -> Result<Vec<(Literal, Literal)>> {
    let is_open = |literal: Literal| formula.canonical(literal).var().index() > 0;
    let mut pairs = Vec::new();
    for statement in formula.statements.iter().filter(|it| it.guard == Literal::TRUE) {
        if let Rule::Clause(literals) = &statement.rule
            && let [a, b] = literals[..]
            && (is_boolean(a.var(), formula) || is_boolean(b.var(), formula))
        {
            pairs.push(([a.var().index() as u32, b.var().index() as u32], &literals[..]));
        }
    }
    budget.tick(40 * pairs.len())?;
    pairs.sort_by_key(|pair| pair.0);
    let mut found = Vec::new();
    for group in pairs.chunk_by(|a, b| a.0 == b.0).filter(|it| it[0].0[0] != it[0].0[1]) {
        for (at, (_, own)) in group.iter().enumerate().take(4) {
            let is_converse = |other: &(_, &[Literal])| other.1 == [!own[0], !own[1]];
            let is_found =
                group[at + 1..].iter().take(4).any(is_converse) && is_open(own[0]) && is_open(own[1]);
            found.extend(is_found.then(|| (own[0], !own[1])));
        }
    }
    Ok(found)
}

impl Aliases {
    fn new(formula: &Formula, budget: &Budget) -> Result<Self> {
        let mut is_pinned = vec![false; formula.domains.len()];
        let (mut work, stated) =
            (0, formula.outputs.iter().chain(&formula.cost).chain(&formula.earlier_costs));
        let mut note = |var: &Var, is_custom: bool| {
            is_pinned[var.index()] |= is_custom || var.offset().unsigned_abs() >> 60 != 0;
            work += 12;
        };
        stated.chain(formula.hints.iter().flat_map(|hint| &hint.vars)).for_each(|var| note(var, false));
        for Statement { rule, .. } in &formula.statements {
            rule.visit(&mut |var| note(var, matches!(rule, Rule::Custom { .. } | Rule::Not(_))), &mut |_| {});
        }
        budget.tick(work + 30 * formula.statements.len())?;
        Ok(Self { parents: (0..formula.domains.len()).map(Var::at).collect(), is_pinned, count: 0 })
    }

    /// The same view, of the root of its tree. It shortens the way there.
    fn find(&mut self, var: Var) -> Option<Var> {
        let mut index = var.index();
        let mut path = smallvec::SmallVec::<[usize; 4]>::new();
        while self.parents[index].index() != index {
            path.push(std::mem::replace(&mut index, 0));
            index = self.parents[path[path.len() - 1]].index();
        }
        for &index in path.iter().rev() {
            self.parents[index] = self.parents[index].through(self.parents[self.parents[index].index()])?;
        }
        var.through(self.parents[var.index()])
    }

    /// Makes the later of two equal views' variables a view of the other, unless that would weaken some propagator.
    fn unite(&mut self, a: Var, b: Var, formula: &mut Formula) {
        let Some((a, b)) = self.find(a).zip(self.find(b)) else { return };
        let (kept, gone) =
            if (!self.is_pinned[a.index()], a.index()) < (!self.is_pinned[b.index()], b.index()) {
                (a, b)
            } else {
                (b, a)
            };
        let is_small =
            [kept, gone].iter().all(|it| it.scale().abs() == 1 && it.offset().unsigned_abs() < MOST_SHIFT);
        let image = kept.affine(gone.scale(), gone.offset().wrapping_mul(-gone.scale())).filter(|_| is_small);
        let Some(image) = image.filter(|it| it.index() != gone.index() && it.index() > 0 && gone.index() > 0)
        else {
            return;
        };
        let values =
            formula.domains[kept.index()].intersection(&image.preimage(&formula.domains[gone.index()]));
        // A mirrored word no longer lines up with others, bit for bit.
        if !self.is_pinned[gone.index()] && !values.is_empty() && (image.scale() == 1 || values.size() <= 2) {
            (formula.domains[kept.index()], self.parents[gone.index()]) = (values, image);
            self.count += 1;
        }
    }

    fn apply(mut self, formula: &mut Formula, images: &mut [Var]) {
        for index in 0..self.parents.len() {
            if self.find(Var::at(index)).is_some_and(|root| root.index() != index) {
                formula.domains[index] = Domain::range(0, 0);
            }
        }
        let image = |index: usize| self.parents[index];
        formula.statements.retain_mut(|statement| {
            statement.substitute(image);
            !is_identity(statement)
        });
        let hinted = formula.hints.iter_mut().flat_map(|hint| &mut hint.vars);
        for var in formula
            .outputs
            .iter_mut()
            .chain(&mut formula.cost)
            .chain(&mut formula.earlier_costs)
            .chain(hinted)
            .chain(images)
        {
            *var = var.through(image(var.index())).unwrap_or(*var);
        }
        formula.forget_indicators();
    }
}

/// Whether it says that a view equals itself.
fn is_identity(statement: &Statement) -> bool {
    let Rule::Linear(sum, Relation::Equal) = &statement.rule else { return false };
    let (&[(p, a), (q, b)], []) = (&sum.terms[..], &sum.weights[..]) else { return false };
    let slope = i128::from(p) * i128::from(a.scale()) + i128::from(q) * i128::from(b.scale());
    a.index() == b.index() && slope == 0 && sum.value(|_| 0) == 0
}

/// Puts for each of these Booleans the literal that it means, wherever a literal can stand. Returns whether that was
/// anywhere but in its definition.
fn replace_booleans(formula: &mut Formula, meanings: &HashMap<usize, Literal>, keeps_all: bool) -> bool {
    let (mut is_read, mut reads) = (vec![keeps_all; formula.domains.len()], 0);
    let meaning = |literal: Literal| match (
        meanings.get(&literal.var().index()),
        [0, 1].map(|it| literal.holds_for(it)),
    ) {
        (None, _) => literal,
        (Some(_), [when_0, when_1]) if when_0 == when_1 => Literal::of(when_0),
        (Some(meant), [_, when_1]) => meant.if_else_not(when_1),
    };
    for Statement { rule, guard, .. } in &mut formula.statements {
        if let Rule::Linear(Sum { terms, weights, constant }, _) = rule {
            terms.retain(|&(coefficient, var)| {
                let weight =
                    coefficient.checked_mul(var.scale()).filter(|_| meanings.contains_key(&var.index()));
                let moved =
                    weight.zip(constant.checked_add(i128::from(coefficient) * i128::from(var.offset())));
                moved.map(|it| (weights.push((it.0, var.base().at_least(1))), *constant = it.1)).is_none()
            });
        }
        let mut replace = |literal: &mut Literal| {
            reads += usize::from(meaning(*literal) != *literal);
            *literal = meaning(*literal);
        };
        replace(guard);
        rule.rewrite(&mut |var| is_read[var.index()] = true, &mut replace);
    }
    let hinted = formula.hints.iter().flat_map(|hint| &hint.vars);
    formula
        .outputs
        .iter()
        .chain(&formula.cost)
        .chain(&formula.earlier_costs)
        .chain(hinted)
        .for_each(|var| is_read[var.index()] = true);
    let mut meanings = Vec::from_iter(meanings);
    meanings.sort_unstable();
    for &(&index, &meant) in &meanings {
        match is_read[index] {
            true => formula.define_any(Var::at(index).at_least(1), vec![meant]),
            false => formula.domains[index] = Domain::range(0, 0),
        }
    }
    formula.forget_indicators();
    reads > 2 * meanings.len()
}
