//! The questions that a rotation answers.

use super::constraint::{CyclicConstraint, first_broken};
use super::decision::Decision;
use super::definition::Rotation;
use super::search::FlowSearch;
use super::turns::find_cycle;
use super::unrolled;
use crate::answer::ask::Ask;
use crate::answer::conflict::{Conflict, Feasibility, minimise};
use crate::answer::event::{Context, Event};
use crate::answer::explanation::{Explanation, Fact};
use crate::answer::names::{Names, Order};
use crate::answer::outcome::{Assignment, Finding, Outcome, Shares};
use crate::answer::solver::{Model, Pin, Predicates, Solver};
use crate::base::budget::Budget;
use crate::base::error::{Error, Kind, Result, unless_limited};
use crate::base::set::StateSet;
use crate::base::text::{counted, listed};

const MOST_POSITIONS: usize = 10_000_000;

/// The flows to spend on whether a conflict survives the loss of some rules.
const EFFORT_TO_SHRINK: usize = 5_000;

/// The flows within which a proof counts as easy.
const EASY_PROOF: usize = 50;

/// A symbol held at a position.
type Placement = (usize, usize);

impl Model<'_> {
    /// The model of a [`Rotation`]. A solution's values are its symbols, lap after lap.
    ///
    /// # Errors
    /// If it has no symbol, no position or too many, or if a rule names a symbol or phase that it
    /// does not have, or forbids the empty sequence.
    pub fn rotation(rotation: Rotation) -> Result<Self> {
        let size = rotation.dimensions();
        if size.symbols == 0 || size.length() == 0 {
            return Err(Error::new("a rotation needs at least one symbol, one phase and one lap"));
        }
        if size.length() > MOST_POSITIONS {
            return Err(Error::new(format_args!("the cycle is longer than the limit of {MOST_POSITIONS}")));
        }
        for (rule, name) in rotation.rules.iter().zip(&rotation.rule_names) {
            rule.check(size).map_err(|error| error.prefixed(format_args!("the rule `{name}`")))?;
        }
        Ok(Self(Box::new(rotation)))
    }
}

impl Rotation {
    /// The kept rules. Any lap can be turned to any place, so to hold a symbol at a position is only
    /// to ask that some lap has it at that phase.
    fn rules_with(
        &self,
        kept: impl Fn(usize) -> bool,
        held: Option<Placement>,
        budget: &Budget,
    ) -> Result<Vec<CyclicConstraint>> {
        budget.tick(self.rules.len())?;
        budget.reserve(size_of_val(&self.rules[..]))?;
        let rules =
            (0..self.rules.len()).filter(|&rule| kept(rule)).map(|rule| self.rules[rule].copied(budget));
        let count = |(step, symbol)| CyclicConstraint::Count {
            phase: step % self.phases.len(),
            symbol,
            least: 1,
            most: self.laps,
        };
        rules.chain(held.map(count).map(Ok)).collect()
    }

    fn cycle(&self, held: Option<Placement>, budget: &Budget) -> Result<Option<Vec<usize>>> {
        let rules = self.rules_with(|_| true, held, budget)?;
        let Some(mut cycle) = find_cycle(&rules, self.dimensions(), budget)? else { return Ok(None) };
        if let Some((step, symbol)) = held {
            let (period, length) = (self.phases.len(), cycle.len());
            let turn = (0..length).step_by(period).find(|turn| cycle[(step + turn) % length] == symbol);
            cycle.rotate_left(turn.unwrap_or(0));
        }
        Ok(Some(cycle))
    }

    /// Shrinks the rules, which are known to be impossible. That stays known if a limit cuts this short.
    fn conflict(&self, held: Option<Placement>, budget: &Budget) -> Result<Conflict> {
        let mut search = FlowSearch::new(self.dimensions(), budget);
        let mut decide = |kept: &dyn Fn(usize) -> bool, effort| {
            match self.rules_with(kept, held, budget).and_then(|rules| search.find(&rules, effort)) {
                // Fewer rules can make a graph that is too large, while the next subset's fits again.
                Err(error) if !matches!(error.kind(), Kind::Interrupted | Kind::Time) => {
                    Ok(Decision::Undecided)
                }
                decision => decision,
            }
        };
        // Dropping counts first gives shorter conflicts. But where the proof is hard, dropping the
        // narrowest other rules first shrinks the graph, and with it the cost of all later proofs.
        let easy = unless_limited(decide(&|_| true, EASY_PROOF))? == Some(Decision::Infeasible);
        let mut suspects: Vec<usize> = (0..self.rules.len()).collect();
        if !easy {
            suspects.reverse();
        }
        suspects.sort_by_key(|&rule| matches!(self.rules[rule], CyclicConstraint::Count { .. }) != easy);
        // A phase that asks for more than there are laps is the plainest reason, if it is one by itself.
        for overfull in self.overfull_phases() {
            let counts = |rule: usize| matches!(self.rules[rule], CyclicConstraint::Count { phase, .. } if phase == overfull);
            match unless_limited(decide(&counts, EASY_PROOF))? {
                Some(Decision::Feasible(_) | Decision::Undecided) => continue,
                Some(Decision::Infeasible) => suspects.retain(|&rule| counts(rule)),
                None => {}
            }
            break;
        }
        minimise(self.rules.len(), &suspects, |kept, _| {
            Ok(match decide(&|rule| kept[rule], EFFORT_TO_SHRINK)? {
                Decision::Feasible(_) => Feasibility::Feasible,
                Decision::Infeasible => Feasibility::Infeasible,
                Decision::Undecided => Feasibility::Undecided,
            })
        })
    }

    fn overfull_phases(&self) -> impl Iterator<Item = usize> {
        let mut asked = std::collections::BTreeMap::<usize, usize>::new();
        for rule in &self.rules {
            if let CyclicConstraint::Count { phase, least, .. } = *rule {
                let sum = asked.entry(phase).or_default();
                *sum = sum.saturating_add(least);
            }
        }
        asked.into_iter().filter(|&(_, sum)| sum > self.laps).map(|(phase, _)| phase)
    }

    fn in_words(&self, rule: &CyclicConstraint) -> String {
        let named = |symbols: &[usize], joint: &str| {
            symbols.iter().map(|&symbol| &self.symbols[symbol][..]).collect::<Vec<_>>().join(joint)
        };
        let from = |least, most| if least == most { "exactly".into() } else { format!("{least} to") };
        match rule {
            CyclicConstraint::Runs { symbols, least, most } => {
                format!("every run of {} is {} {most} long", named(symbols, " or "), from(least, most))
            }
            CyclicConstraint::Forbid { sequence } => format!("{} never occurs", named(sequence, " then ")),
            CyclicConstraint::Count { phase, symbol, least, most } => format!(
                "{} holds {} in {} {} of {}",
                self.phases[*phase],
                self.symbols[*symbol],
                from(least, most),
                most,
                counted(self.laps, &self.lap)
            ),
        }
    }

    fn reason(&self, conflict: &Conflict) -> String {
        let names = listed(conflict.members.iter().map(|&rule| format!("`{}`", self.rule_names[rule])));
        let doubt = if conflict.minimal { "" } else { " (perhaps fewer of them conflict)" };
        format!(
            "{names} cannot {}{doubt}",
            if conflict.members.len() == 1 { "hold" } else { "hold together" }
        )
    }

    /// The symbols that some solution has at each phase, given one solution.
    fn candidates(&self, first: &[usize], budget: &Budget) -> Result<Vec<StateSet>> {
        let period = self.phases.len();
        let mut seen = vec![StateSet::empty(self.symbols.len()); period];
        let note = |seen: &mut [StateSet], cycle: &[usize]| {
            cycle.iter().enumerate().for_each(|(step, &symbol)| seen[step % period].insert(symbol));
            budget.tick(cycle.len())
        };
        note(&mut seen, first)?;
        for phase in 0..period {
            for symbol in 0..self.symbols.len() {
                budget.tick(1)?;
                if !seen[phase].contains(symbol) {
                    note(&mut seen, &self.cycle(Some((phase, symbol)), budget)?.unwrap_or_default())?;
                }
            }
        }
        Ok(seen)
    }

    /// Tells the listener what is left at each step. The flow decides all steps at once.
    fn report(
        &self,
        cx: &mut Context,
        pass: &'static str,
        left: impl Fn(usize) -> StateSet,
        cause: impl Fn(usize) -> String,
    ) -> Result<()> {
        let all = StateSet::full(self.symbols.len());
        for step in 0..if cx.listening() { self.steps() } else { 0 } {
            cx.budget.tick(10 + self.symbols.len() / 64)?;
            if let Some(event) = cx.event(self, (step, pass), (&all, &left(step)), || cause(step))? {
                cx.emit(Event { grouped: true, ..event })?;
            }
        }
        Ok(())
    }

    fn one_solution(&self, cx: &mut Context) -> Result<Finding> {
        let (symbols, period) = (self.symbols.len(), self.phases.len());
        let Some(cycle) = self.cycle(None, cx.budget)? else {
            let reason = self.reason(&self.conflict(None, cx.budget)?);
            self.report(cx, "flow", |_| StateSet::empty(symbols), |_| reason.clone())?;
            return Ok(Finding::None(Some(reason)));
        };
        let lap_of = |step: usize| {
            let names =
                cycle[step - step % period..][..period].iter().map(|&symbol| &self.symbols[symbol][..]);
            format!(
                "the tour gives {} {}: {}",
                self.lap,
                step / period + 1,
                names.collect::<Vec<_>>().join(" ")
            )
        };
        self.report(cx, "tour", |step| StateSet::of(symbols, [cycle[step]]), lap_of)?;
        Ok(Finding::Some(Some(Assignment::of(cycle))))
    }

    fn all_candidates(&self, cx: &mut Context) -> Result<Outcome> {
        let (symbols, period) = (self.symbols.len(), self.phases.len());
        let cycle = self.cycle(None, cx.budget)?;
        let set_bytes = symbols / 8 + 48;
        cx.budget.reserve(period.saturating_mul(set_bytes))?;
        let phases = match &cycle {
            Some(cycle) => self.candidates(cycle, cx.budget)?,
            None => vec![StateSet::empty(symbols); period],
        };
        cx.budget.reserve(self.steps().saturating_mul(set_bytes))?;
        let mut looks = Vec::with_capacity(self.steps());
        for set in phases.iter().cycle().take(self.steps()) {
            cx.budget.tick(set_bytes / 8)?;
            looks.push(set.clone());
        }
        let cause = |_| "symbols are removed where no connected flow that meets the counts has them".into();
        self.report(cx, "flow", |step| looks[step].clone(), cause)?;
        Ok(Outcome::Candidates { looks, witness: cycle.map(Assignment::of) })
    }
}

impl Names for Rotation {
    fn steps(&self) -> usize {
        self.dimensions().length()
    }

    fn states(&self, _: usize) -> usize {
        self.symbols.len()
    }

    fn step_name(&self, step: usize) -> String {
        let period = self.phases.len();
        format!("{} of {} {}", self.phases[step % period], self.lap, step / period + 1)
    }

    fn name(&self, _: usize, state: usize) -> String {
        self.symbols[state].clone()
    }

    fn order(&self) -> Order {
        Order::Arbitrary
    }
}

impl Solver for Rotation {
    fn questions(&self) -> &'static [&'static str] {
        &["Solve", "Satisfy", "Candidates", "Count", "Sample", "List"]
    }

    fn solve(&mut self, ask: Ask, cx: &mut Context) -> Result<Outcome> {
        let (budget, network) = (cx.budget, || unrolled::network(&self.rules, self.dimensions(), cx.budget));
        // The flow refutes at once much that the network would struggle with.
        let is_possible = || self.cycle(None, budget).map(|cycle| cycle.is_some());
        match ask {
            Ask::Count => Ok(Outcome::count(if is_possible()? {
                network()?.count_solutions(budget)?
            } else {
                0u8.into()
            })),
            Ask::Sample { n, seed } if is_possible()? => network()?.sample(n, seed, budget),
            Ask::Sample { .. } => Ok(Outcome::Samples(Vec::new())),
            Ask::List { n } if is_possible()? => network()?.list(n as usize, budget),
            Ask::List { .. } => Ok(Outcome::List { solutions: Vec::new(), complete: true }),
            Ask::Candidates => self.all_candidates(cx),
            _ => self.one_solution(cx).map(Outcome::Own),
        }
    }

    fn shares(&mut self, candidates: &[StateSet], budget: &Budget) -> Result<Option<Shares>> {
        let values =
            Vec::from_iter(candidates.iter().map(|set| set.iter().map(|symbol| symbol as i64).collect()));
        unrolled::network(&self.rules, self.dimensions(), budget)?.shares(&values, budget).map(Some)
    }

    fn explain(&mut self, _: Ask, pin: Option<Pin>, budget: &Budget) -> Result<Explanation> {
        let held = pin.map(|pin| pin.resolve(self)).transpose()?;
        if let Some(cycle) = self.cycle(held, budget)? {
            return Ok(Explanation::possible(Assignment::of(cycle)));
        }
        let conflict = self.conflict(held, budget)?;
        let name = |rule: usize| self.rule_names[rule].clone();
        let fact =
            |&rule: &usize| Fact::Constraint { name: name(rule), rule: self.in_words(&self.rules[rule]) };
        Ok(Explanation {
            story: conflict.members.iter().map(fact).collect(),
            ..Explanation::impossible(&conflict, name)
        })
    }

    fn predicates(&self) -> Option<&dyn Predicates> {
        Some(self)
    }

    fn answer_is_witness(&self) -> bool {
        true
    }
}

impl Predicates for Rotation {
    fn constraints(&self) -> Vec<serde_json::Value> {
        self.rule_names.iter().map(|name| name.as_str().into()).collect()
    }

    /// The rules are about the whole cycle, so only the value that closes it can break one.
    fn broken(&self, kept: &[bool], values: &[i64], budget: &Budget) -> Result<Option<String>> {
        if values.len() < self.steps() {
            return Ok(None);
        }
        budget.reserve(size_of_val(values))?;
        let cycle: Vec<usize> = values.iter().map(|&value| value as usize).collect();
        let rules = self.rules.iter().enumerate().filter(|&(rule, _)| kept[rule]);
        Ok(first_broken(rules, &cycle, self.phases.len(), budget)?.map(|rule| self.rule_names[rule].clone()))
    }
}
