//! Tells a listener what follows without guessing, one deduction at a time, and then what search adds.

use std::collections::BTreeSet;

use super::narrator::Narrator;
use crate::answer::event::{Context, Event};
use crate::answer::names::Names;
use crate::base::{Result, StateSet};
use crate::network::kernel::{Antecedent, Lit, Past};
use crate::network::model::{NamedVariable, Network, Rule};
use crate::network::search::Prober;

/// The most removals that one line of a trace names.
const MOST_IN_A_LINE: usize = 6;

/// The values of a variable, as the listener knows them.
#[derive(Clone)]
enum Known {
    States(StateSet),
    /// Those of a variable with too many to list. `None` if there is none.
    Bounds(Option<(i64, i64)>),
}

pub(crate) struct Tracer<'a> {
    narrator: Narrator<'a>,
    told: Vec<Known>,
    /// The changes before this one have been told.
    next: usize,
    contradiction: Option<String>,
}

impl<'a> Tracer<'a> {
    /// Propagates and probes.
    pub fn deduce(network: &'a Network, names: &dyn Names, cx: &mut Context<'a>) -> Result<Self> {
        let whole = |it: &NamedVariable| {
            it.states().map_or(Known::Bounds(Some((it.low, it.high))), |it| Known::States(StateSet::full(it)))
        };
        let (narrator, told) =
            (Narrator::new(network, |_| true, cx.budget)?.0, network.variables.iter().map(whole).collect());
        let mut tracer = Self { narrator, told, next: 0, contradiction: None };
        tracer.propagate(names, cx)?;
        let (mut prober, until, mut fruitless) =
            (Prober::default(), cx.budget.work().saturating_add(cx.budget.params().trace_probing), 0);
        for number in (0..network.variables.len()).cycle() {
            if fruitless == network.variables.len()
                || tracer.contradiction.is_some()
                || cx.budget.work() >= until
            {
                break;
            }
            fruitless = if tracer.probe(&mut prober, number, names, cx)? { 0 } else { fruitless + 1 };
        }
        Ok(tracer)
    }

    /// Narrows every variable to these values.
    pub fn conclude(
        mut self,
        answer: &[BTreeSet<i64>],
        cause: &str,
        names: &dyn Names,
        cx: &mut Context,
    ) -> Result<()> {
        let (pass, cause) =
            self.contradiction.take().map_or(("search", cause.into()), |it| ("propagate", it));
        for (number, (variable, values)) in
            self.narrator.names.network.variables.iter().zip(answer).enumerate()
        {
            let known = match variable.states() {
                Some(states) => Known::States(StateSet::of(
                    states,
                    values.iter().filter_map(|&value| variable.state(value)),
                )),
                None => Known::Bounds(values.first().copied().zip(values.last().copied())),
            };
            self.tell(number, known, (pass, &cause), names, cx)?;
        }
        Ok(())
    }

    fn propagate(&mut self, names: &dyn Names, cx: &mut Context) -> Result<()> {
        let (network, holds) = (self.narrator.names.network, self.narrator.kernel.propagate(cx.budget)?);
        let mut deduction: (BTreeSet<usize>, Option<Antecedent>, Vec<usize>) = Default::default();
        for change in self.next..self.narrator.kernel.domains.trail.len() {
            let made = self.narrator.kernel.domains.trail[change];
            if self.narrator.subject(change).is_none() {
                continue;
            } else if matches!(made.antecedent, Antecedent::Channel(_)) && !deduction.2.is_empty() {
                // A bound that follows a hole belongs to the deduction that made the hole.
                deduction.2.push(change);
                continue;
            }
            let author = match made.antecedent {
                Antecedent::Lazy { propagator, .. } | Antecedent::Stored { propagator, .. } => {
                    Antecedent::Lazy { propagator, hint: 0 }
                }
                other => other,
            };
            let is_line = self.line(&deduction.0).is_some();
            if !(is_line && deduction.1 == Some(author)) {
                let constraints = self.narrator.grounds_of(change, made.lit).constraints;
                if is_line || constraints != deduction.0 || deduction.2.len() == MOST_IN_A_LINE {
                    self.tell_deduction(&deduction.0, &deduction.2, names, cx)?;
                    deduction = (constraints, Some(author), Vec::new());
                }
            }
            deduction.2.push(change);
        }
        self.tell_deduction(&deduction.0, &deduction.2, names, cx)?;
        self.next = self.narrator.kernel.domains.trail.len();
        if !holds {
            let (grounds, now) =
                (self.narrator.grounds_of_conflict(), self.narrator.kernel.domains.before(self.next));
            self.contradiction = Some(match self.line(&grounds.constraints) {
                Some((head, scope)) => format!("{head}: {} cannot hold", self.spelled(&scope, now)),
                None if grounds.facts.is_empty() => {
                    format!("{} cannot hold", network.name_constraints(&grounds.constraints))
                }
                None => format!(
                    "{} cannot hold, as {}",
                    network.name_constraints(&grounds.constraints),
                    self.narrator.tell_all(&grounds.facts)
                ),
            });
        }
        Ok(())
    }

    fn tell_deduction(
        &mut self,
        constraints: &BTreeSet<usize>,
        changes: &[usize],
        names: &dyn Names,
        cx: &mut Context,
    ) -> Result<()> {
        let (Some(&first), Some(&last)) = (changes.first(), changes.last()) else { return Ok(()) };
        let (network, domains) = (self.narrator.names.network, &self.narrator.kernel.domains);
        let cause = match self.line(constraints) {
            Some((head, scope)) => format!(
                "{head}: {} -> {}",
                self.spelled(&scope, domains.before(first)),
                self.spelled(&scope, domains.before(last + 1))
            ),
            None => {
                let removal = |&change: &usize| {
                    let made = domains.trail[change];
                    let only_new = if made.lit.is_wide() {
                        made.lit
                    } else {
                        made.lit.var().within(made.lit.bits() | !made.before)
                    };
                    self.narrator.conclusion(change, only_new)
                };
                format!(
                    "{}: {}",
                    network.name_constraints(constraints),
                    self.narrator.tell_all(&Vec::from_iter(
                        changes
                            .iter()
                            .filter(|&&it| it == first
                                || !matches!(domains.trail[it].antecedent, Antecedent::Channel(_)))
                            .map(removal)
                    ))
                )
            }
        };
        changes.iter().try_for_each(|&change| self.tell_change(change, ("propagate", &cause), names, cx))
    }

    /// Whether probing the variable showed anything.
    fn probe(
        &mut self,
        prober: &mut Prober,
        number: usize,
        names: &dyn Names,
        cx: &mut Context,
    ) -> Result<bool> {
        let (var, Narrator { names: naming, kernel, .. }) = (self.narrator.view(number), &mut self.narrator);
        let (variable, mut failures) = (&naming.network.variables[number], Vec::new());
        if var.is_wide() || kernel.domains.is_fixed(var) {
            return Ok(false);
        }
        let holds = prober.probe(kernel, var, cx.budget, |kernel, tried: Lit| {
            let value = variable.label(variable.low + i64::from(tried.bits().trailing_zeros()));
            let broken = naming.network.name_constraints(&naming.grounds_of_conflict(kernel).constraints);
            failures.push(format!("trying `{value}` at {} breaks {broken}", variable.name));
        })?;
        let cause = if failures.is_empty() {
            format!("every value of {} has the same consequence", variable.name)
        } else {
            failures.join("; ")
        };
        let changes = self.next..kernel.domains.trail.len();
        if !holds {
            self.contradiction = Some(cause);
        } else if !changes.is_empty() {
            changes.clone().try_for_each(|change| self.tell_change(change, ("probe", &cause), names, cx))?;
            self.next = changes.end;
            self.propagate(names, cx)?;
        }
        Ok(!changes.is_empty())
    }

    /// The name and the variables of a constraint that reads a sequence.
    fn line(&self, constraints: &BTreeSet<usize>) -> Option<(String, Vec<usize>)> {
        let (network, &only) =
            (self.narrator.names.network, constraints.first().filter(|_| constraints.len() == 1)?);
        let (name, rule) = (&network.constraints[only].name, network.rule_of(only)?);
        let head = match rule {
            Rule::Runs { runs, .. } => format!("{name} ({runs})"),
            Rule::Regular { .. } => name.clone(),
            _ => return None,
        };
        Some((head, rule.scope().into_iter().map(|var| network.number_of(var)).collect::<Option<_>>()?))
    }

    fn known(&self, number: usize, then: Past) -> Known {
        let (variable, var) = (&self.narrator.names.network.variables[number], self.narrator.view(number));
        match variable.states() {
            Some(states) => Known::States(StateSet::of(
                states,
                (0..states).filter(|&it| then.contains(var, variable.value(it))),
            )),
            None => Known::Bounds(Some((then.min(var), then.max(var)))),
        }
    }

    /// The values of a sequence, with `?` for a variable that has lost none.
    fn spelled(&self, scope: &[usize], then: Past) -> String {
        let spell = |&number: &usize| {
            let (variable, var) =
                (&self.narrator.names.network.variables[number], self.narrator.view(number));
            match self.known(number, then) {
                _ if then.is_fixed(var) => variable.label(then.min(var)),
                Known::States(states) if states.count() == states.universe() => "?".into(),
                Known::States(states) => format!(
                    "{{{}}}",
                    Vec::from_iter(states.iter().map(|it| variable.label(variable.value(it)))).join(",")
                ),
                Known::Bounds(_) => format!("{}..={}", then.min(var), then.max(var)),
            }
        };
        let cells: Vec<String> = scope.iter().map(spell).collect();
        cells.join(if cells.iter().all(|cell| cell.chars().count() == 1) { "" } else { " " })
    }

    fn tell_change(
        &mut self,
        change: usize,
        why: (&'static str, &str),
        names: &dyn Names,
        cx: &mut Context,
    ) -> Result<()> {
        let domains = &self.narrator.kernel.domains;
        let Some(number) = self.narrator.subject(change) else {
            return Ok(());
        };
        self.tell(number, self.known(number, domains.before(change + 1)), why, names, cx)
    }

    fn tell(
        &mut self,
        step: usize,
        now: Known,
        (pass, cause): (&'static str, &str),
        names: &dyn Names,
        cx: &mut Context,
    ) -> Result<()> {
        let event = match (std::mem::replace(&mut self.told[step], now.clone()), now) {
            (Known::States(before), Known::States(after)) => {
                cx.event(names, (step, pass), (&before, &after), || cause.into())?
            }
            (Known::Bounds(before @ Some((low, high))), Known::Bounds(after)) if before != after => {
                let size = |bounds: Option<(i64, i64)>| {
                    bounds.map_or(0, |(low, high)| high.abs_diff(low).saturating_add(1))
                };
                let gone = after.map_or([Some((low, high)), None], |(min, max)| {
                    [(low < min).then(|| (low, min - 1)), (max < high).then(|| (max + 1, high))]
                });
                let removed_names = gone
                    .into_iter()
                    .flatten()
                    .map(|(from, to)| if from == to { from.to_string() } else { format!("{from}..={to}") })
                    .collect();
                let (step_name, before, after, cause) =
                    (names.step_name(step), size(before), size(after), cause.into());
                Some(Event {
                    step,
                    step_name,
                    pass,
                    before,
                    after,
                    removed: Vec::new(),
                    removed_names,
                    cause,
                    grouped: true,
                })
            }
            _ => None,
        };
        event.map_or(Ok(()), |event| cx.emit(Event { grouped: true, ..event }))
    }
}
