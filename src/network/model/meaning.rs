//! What each kind of constraint means on plain values. Tests hold the propagators to this.

use super::rule::{Operator, Rule, Task};
use super::term::{Literal, Var};
use crate::base::predicates;

impl Operator {
    /// `None` if the result is undefined, or beyond 64 bits.
    pub fn apply(self, a: i64, b: i64) -> Option<i64> {
        match (self, a) {
            (Self::Product, _) => a.checked_mul(b),
            (Self::Quotient, _) => a.checked_div(b),
            (Self::Remainder, _) => (b != 0).then(|| a.wrapping_rem(b)),
            (Self::Power, -1 | 1) => Some(if b % 2 == 0 { 1 } else { a }),
            (Self::Power, 0) => (b >= 0).then_some((b == 0).into()),
            (Self::Power, _) if b < 0 => Some(0),
            (Self::Power, _) => a.checked_pow(b.try_into().ok()?),
            (Self::And, _) => Some(a & b),
            (Self::Or, _) => Some(a | b),
            (Self::Xor, _) => Some(a ^ b),
            (Self::ShiftRight, _) => Some(a >> b.clamp(0, 63)),
        }
    }
}

impl Rule {
    /// Whether it holds, given the value of each variable that is no view.
    pub fn holds(&self, of: &dyn Fn(Var) -> i64) -> bool {
        let value = |var: &Var| var.value(of(var.base()));
        let truth = |literal: &Literal| literal.holds_for(of(literal.var()));
        let values = |vars: &[Var]| Vec::from_iter(vars.iter().map(value));
        let truths = |literals: &[Literal]| Vec::from_iter(literals.iter().map(truth));
        let times = |vars: &[Var], counted: i64| vars.iter().filter(|var| value(var) == counted).count();
        let entry = |entries: &[Var], index: i64| Some(value(entries.get(usize::try_from(index).ok()?)?));
        let column = |tasks: &[Task], field: fn(&Task) -> &Var| {
            Vec::from_iter(tasks.iter().filter(|task| truth(&task.present)).map(field).map(value))
        };
        match self {
            Self::Clause(literals) => literals.iter().any(truth),
            Self::Odd(literals) => literals.iter().filter(|it| truth(it)).count() % 2 == 1,
            Self::Within(var, domain) => domain.contains(value(var)),
            Self::Linear(sum, relation) => relation.holds(sum.value(of)),
            Self::Count { vars, value, least, most } => (*least..=*most).contains(&times(vars, *value)),
            Self::Cardinality { vars, values, counts } => {
                values.iter().zip(counts).all(|(&counted, count)| times(vars, counted) as i64 == value(count))
            }
            Self::Distinct(vars) => predicates::distinct(&values(vars)),
            Self::Inverse([forward, backward]) => predicates::inverse(&values(forward), &values(backward)),
            Self::Element { index, entries, result } => entry(entries, value(index)) == Some(value(result)),
            Self::Extremum { result, operands, is_least } => {
                let operands = operands.iter().map(value);
                (if *is_least { operands.min() } else { operands.max() }) == Some(value(result))
            }
            Self::Operation { operator, operands: [a, b], result } => {
                operator.apply(value(a), value(b)) == Some(value(result))
            }
            Self::Table { vars, rows } => rows.contains(&values(vars)),
            Self::Regular { vars, automaton, origin } => {
                let letter = |var| {
                    let read = usize::try_from(value(var).checked_sub(*origin)?).ok()?;
                    automaton.alphabet().binary_search(&read).ok()
                };
                let starts = automaton.starts().to_vec();
                let ends = vars.iter().fold(starts, |states, var| automaton.after(&states, letter(var)));
                ends.into_iter().any(|state| automaton.accepts(state))
            }
            Self::Runs { filled, runs } => predicates::runs(&truths(filled), &runs.lengths),
            Self::Circuit { next, may_skip: false } => predicates::circuit(&values(next)),
            Self::Circuit { next, .. } => predicates::subcircuit(&values(next)),
            Self::Routes { goes, depot } => predicates::routes(&truths(goes), *depot),
            Self::Region { cells, width, at, size } => {
                predicates::region_size(&values(cells), *width, *at) as i64 == value(size)
            }
            Self::Pack { bins, sizes, loads } => predicates::pack(&values(bins), sizes, &values(loads)),
            Self::Setups { tasks, setups } => {
                let (starts, lengths): (Vec<_>, Vec<_>) = tasks
                    .iter()
                    .map(|it| (value(&it.start), value(&it.length) * i64::from(truth(&it.present))))
                    .unzip();
                predicates::setups(&starts, &lengths, setups)
            }
            Self::Disjunctive(tasks) => {
                predicates::disjunctive(&column(tasks, |it| &it.start), &column(tasks, |it| &it.length))
            }
            Self::Cumulative { tasks, capacity } => {
                let (starts, lengths) = (column(tasks, |it| &it.start), column(tasks, |it| &it.length));
                predicates::cumulative(&starts, &lengths, &column(tasks, |it| &it.need), value(capacity))
            }
            Self::NoOverlap { axes, is_strict } => {
                let sides = |axis: &Vec<[Var; 2]>| {
                    [0, 1].map(|side| axis.iter().map(|it| value(&it[side])).collect())
                };
                predicates::no_overlap(&Vec::from_iter(axes.iter().map(sides)), *is_strict)
            }
            Self::Connected { on, edges } => predicates::connected(&truths(on), edges),
            Self::OneLoop { used, edges } => predicates::one_loop(&truths(used), edges),
            Self::LexLess([first, second]) => values(first) < values(second),
            Self::Custom { vars, rule } => rule.holds(&values(vars)),
            Self::Not(rule) => !rule.holds(of),
        }
    }
}
