//! Finds the variables by which tasks have ended. What a resource is given to do must fit before each of those.

use std::collections::VecDeque;

use foldhash::HashMap;

use crate::network::model::{Domain, Formula, Literal, Relation, Rule, Sum, Task, Var};

const MOST_MAKESPANS: usize = 3;
/// Sums of smaller numbers along a path cannot overflow.
const MOST_LAG: i128 = 1 << 40;

/// The variable `to` is at least `lag` above the variable `from`, and more where some literals are true.
struct Precedence<'a> {
    from: usize,
    to: usize,
    lag: i128,
    weights: &'a [(i64, Literal)],
    sign: i64,
}

pub(super) struct Makespans<'a> {
    /// By the variable that they start from.
    precedences: HashMap<usize, Vec<Precedence<'a>>>,
    /// Each makespan, and by how much it is at least above other variables.
    tails: Vec<(Var, HashMap<usize, i128>)>,
}

/// Those in `sign × sum ≤ 0`.
fn precedences<'a>(sum: &'a Sum, sign: i64, domains: &[Domain]) -> Vec<Precedence<'a>> {
    let slope =
        |at: usize| i128::from(sign) * i128::from(sum.terms[at].0) * i128::from(sum.terms[at].1.scale());
    let pairs = (0..sum.terms.len().pow(2)).map(|pair| [pair / sum.terms.len(), pair % sum.terms.len()]);
    let precedence = |ends: [usize; 2]| {
        let [from, to] = ends.map(|at| sum.terms[at].1.index());
        let (low, high) = sum.bounds(|var| {
            let [a, b] =
                if [from, to].contains(&var.index()) { [0, 0] } else { domains[var.index()].bounds().into() }
                    .map(|it| var.value(it));
            (a.min(b), a.max(b))
        });
        let lag = if sign > 0 { low } else { high.saturating_neg() };
        let is_once = sum.terms.iter().filter(|it| [from, to].contains(&it.1.index())).count() == 2;
        (is_once && from > 0 && to > 0 && from != to && lag.unsigned_abs() < MOST_LAG as u128)
            .then_some(Precedence { from, to, lag, weights: &sum.weights, sign })
    };
    pairs.filter(|ends| ends.map(slope) == [1, -1]).filter_map(precedence).collect()
}

impl<'a> Makespans<'a> {
    pub fn new(formula: &'a Formula, domains: &[Domain]) -> Self {
        let (mut all, mut makespans) =
            (Vec::new(), Vec::from_iter(formula.cost.map(|cost| (usize::MAX, cost.base()))));
        for statement in formula.statements.iter().filter(|it| it.guard == Literal::TRUE) {
            match &statement.rule {
                Rule::Linear(sum, relation) if sum.terms.len() <= 4 => {
                    let signs: &[i64] = match relation {
                        Relation::Less | Relation::AtMost => &[1],
                        Relation::Greater | Relation::AtLeast => &[-1],
                        Relation::Equal => &[1, -1],
                        Relation::Unequal => &[],
                    };
                    all.extend(signs.iter().flat_map(|&sign| precedences(sum, sign, domains)));
                }
                Rule::Extremum { result, operands, is_least: false } if result.scale() == 1 => {
                    makespans.push((operands.len(), result.base()));
                    all.extend(operands.iter().filter(|it| it.scale() == 1 && it.index() > 0).map(|it| {
                        let lag = i128::from(it.offset()) - i128::from(result.offset());
                        Precedence { from: it.index(), to: result.index(), lag, weights: &[], sign: 1 }
                    }));
                }
                _ => {}
            }
        }
        makespans.sort_by_key(|it| std::cmp::Reverse(it.0));
        makespans.dedup_by_key(|it| it.1);
        let mut before = HashMap::<usize, Vec<(usize, i128)>>::default();
        all.iter().for_each(|it| before.entry(it.to).or_default().push((it.from, it.lag)));
        let makespans = makespans.into_iter().filter(|it| it.1.index() > 0).take(MOST_MAKESPANS);
        let tails =
            makespans.map(|(_, var)| (var, longest_paths(var.index(), &before, 20 * all.len()))).collect();
        let mut precedences = HashMap::<usize, Vec<_>>::default();
        all.into_iter().for_each(|it| precedences.entry(it.from).or_default().push(it));
        Self { precedences, tails }
    }

    /// By how much a makespan is at least above the start of a task that is present.
    fn reach(&self, task: &Task, tails: &HashMap<usize, i128>) -> Option<i128> {
        let through = |it: &Precedence| {
            let own = it.weights.iter().filter(|weight| weight.1 == task.present);
            Some(
                tails.get(&it.to)?
                    + it.lag
                    + own.map(|weight| (i128::from(it.sign) * i128::from(weight.0)).max(0)).sum::<i128>(),
            )
        };
        let reach = self
            .precedences
            .get(&task.start.index())
            .filter(|_| task.start.scale() == 1)?
            .iter()
            .filter_map(through)
            .max()?;
        Some(reach - i128::from(task.start.offset()))
    }

    /// For each makespan, a sum that is at most 0.
    pub fn energies(&self, tasks: &[Task], capacity: i64, bounds: impl Fn(Var) -> (i64, i64)) -> Vec<Sum> {
        let energy = |(makespan, tails): &(Var, HashMap<usize, i128>)| {
            let (mut weights, mut head, mut tail) = (Vec::new(), i64::MAX, MOST_LAG);
            for task in tasks {
                let (length, need) =
                    (bounds(task.length).0, Some(bounds(task.need).0).filter(|&it| it >= 0)?);
                if let Some(reach) =
                    self.reach(task, tails).filter(|&reach| length > 0 && reach >= length.into())
                {
                    weights.push((length.checked_mul(need)?, task.present));
                    (head, tail) = (head.min(bounds(task.start).0), tail.min(reach - i128::from(length)));
                }
            }
            // Without any task, the makespan may be less than their margins.
            let idle = (i128::from(head) + tail).min(bounds(*makespan).0.into());
            let sum = Sum { weights, ..Sum::of([(-capacity, *makespan)], idle * i128::from(capacity)) };
            (sum.weights.len() > 1).then_some(sum)
        };
        self.tails.iter().filter(|_| capacity > 0).filter_map(energy).collect()
    }
}

/// Stops after so many steps, since any path gives a bound.
fn longest_paths(
    end: usize,
    before: &HashMap<usize, Vec<(usize, i128)>>,
    mut steps: usize,
) -> HashMap<usize, i128> {
    let (mut tails, mut open) = (HashMap::from_iter([(end, 0)]), VecDeque::from([end]));
    while let Some(to) = open.pop_front().filter(|_| steps > 0) {
        for &(from, lag) in before.get(&to).into_iter().flatten() {
            let tail = tails[&to] + lag;
            steps = steps.saturating_sub(1);
            if from != end && tail.abs() < MOST_LAG && tails.get(&from).is_none_or(|&known| known < tail) {
                tails.insert(from, tail);
                open.push_back(from);
            }
        }
    }
    tails
}
