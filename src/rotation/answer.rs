//! The questions that a rotation answers.

use super::Rotation;
use super::rule::{Rule, first_broken};
use super::search::{Found, Search};
use crate::ask::Ask;
use crate::budget::Budget;
use crate::conflict::{Conflict, minimise};
use crate::error::{Kind, Result};
use crate::event::{Context, Event, Names, Order};
use crate::explanation::{Explanation, Fact};
use crate::set::StateSet;
use crate::solver::{Assignment, Finding, Outcome, Pin, Plain, Solver};
use crate::text::listed;

/// The flows to spend on whether a conflict survives the loss of some rules.
const EFFORT_TO_SHRINK: usize = 5_000;

/// The flows within which a proof counts as easy.
const EASY_PROOF: usize = 50;

/// A symbol held at a position.
type Held = Option<(usize, usize)>;

impl Rotation {
    /// The kept rules. Any lap can be turned to any place, so to hold a symbol at a position is only
    /// to ask that some lap has it at that phase.
    fn rules_with(&self, kept: impl Fn(usize) -> bool, held: Held) -> Vec<Rule> {
        let rules = (0..self.rules.len()).filter(|&rule| kept(rule)).map(|rule| self.rules[rule].clone());
        let count = |(step, symbol)| Rule::Count {
            phase: step % self.phases.len(),
            symbol,
            least: 1,
            most: self.laps,
        };
        rules.chain(held.map(count)).collect()
    }

    fn cycle(&self, held: Held, budget: &Budget) -> Result<Option<Vec<usize>>> {
        let rules = self.rules_with(|_| true, held);
        let Found::Cycle(mut cycle) = Search::new(self.shape(), budget).find(&rules, usize::MAX)? else {
            return Ok(None);
        };
        if let Some((step, symbol)) = held {
            let (period, length) = (self.phases.len(), cycle.len());
            let turn = (0..length).step_by(period).find(|turn| cycle[(step + turn) % length] == symbol);
            cycle.rotate_left(turn.unwrap_or(0));
        }
        Ok(Some(cycle))
    }

    /// Shrinks the rules, which are known to be impossible. That stays known if a limit cuts this short.
    fn conflict(&self, held: Held, budget: &Budget) -> Result<Conflict> {
        let mut search = Search::new(self.shape(), budget);
        // Dropping counts first gives shorter conflicts. But where the proof is hard, dropping the
        // narrowest other rules first shrinks the graph, and with it the cost of all later proofs.
        let easy = matches!(search.find(&self.rules_with(|_| true, held), EASY_PROOF), Ok(Found::Impossible));
        let mut suspects: Vec<usize> = (0..self.rules.len()).collect();
        if !easy {
            suspects.reverse();
        }
        suspects.sort_by_key(|&rule| matches!(self.rules[rule], Rule::Count { .. }) != easy);
        // A phase that asks for more than there are laps is the plainest reason, if it is one by itself.
        for overfull in self.overfull_phases() {
            let counts =
                |rule: usize| matches!(self.rules[rule], Rule::Count { phase, .. } if phase == overfull);
            if let Ok(Found::Impossible) = search.find(&self.rules_with(counts, held), EASY_PROOF) {
                suspects.retain(|&rule| counts(rule));
                break;
            }
        }
        minimise(self.rules.len(), &suspects, |kept| {
            match search.find(&self.rules_with(|rule| kept[rule], held), EFFORT_TO_SHRINK) {
                Ok(Found::Cycle(_)) => Ok(Some(true)),
                Ok(Found::Impossible) => Ok(Some(false)),
                Ok(Found::GaveUp) => Ok(None),
                Err(error) if matches!(error.kind(), Kind::Interrupted | Kind::Time) => Err(error),
                // Fewer rules can make a graph that is too large, while the next subset's fits again.
                Err(_) => Ok(None),
            }
        })
    }

    fn overfull_phases(&self) -> impl Iterator<Item = usize> {
        let mut asked = vec![0usize; self.phases.len()];
        for rule in &self.rules {
            if let Rule::Count { phase, least, .. } = *rule {
                asked[phase] = asked[phase].saturating_add(least);
            }
        }
        (0..asked.len()).filter(move |&phase| asked[phase] > self.laps)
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
        };
        note(&mut seen, first);
        for phase in 0..period {
            for symbol in 0..self.symbols.len() {
                if !seen[phase].contains(symbol) {
                    note(&mut seen, &self.cycle(Some((phase, symbol)), budget)?.unwrap_or_default());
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
        let phases = match &cycle {
            Some(cycle) => self.candidates(cycle, cx.budget)?,
            None => vec![StateSet::empty(symbols); period],
        };
        cx.budget.reserve(self.steps().saturating_mul(symbols / 8 + 48))?;
        let looks: Vec<_> = phases.into_iter().cycle().take(self.steps()).collect();
        let cause = |_| "symbols are removed where no connected flow that meets the counts has them".into();
        self.report(cx, "flow", |step| looks[step].clone(), cause)?;
        Ok(Outcome::Candidates { looks, shares: Vec::new(), witness: cycle.map(Assignment::of) })
    }
}

impl Names for Rotation {
    fn steps(&self) -> usize {
        self.shape().length()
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
        &["Solve", "Candidates"]
    }

    fn solve(&mut self, ask: Ask, cx: &mut Context) -> Result<Outcome> {
        match ask {
            Ask::Candidates => self.all_candidates(cx),
            _ => self.one_solution(cx).map(Outcome::Own),
        }
    }

    fn explain(&mut self, _: Ask, pin: Option<Pin>, budget: &Budget) -> Result<Explanation> {
        let held = pin.map(|pin| pin.resolve(self)).transpose()?;
        if let Some(cycle) = self.cycle(held, budget)? {
            return Ok(Explanation::possible(Assignment::of(cycle)));
        }
        let conflict = self.conflict(held, budget)?;
        let name = |rule: usize| self.rule_names[rule].clone();
        let fact =
            |&rule: &usize| Fact::Constraint { name: name(rule), rule: self.rules[rule].in_words(self) };
        Ok(Explanation {
            story: conflict.members.iter().map(fact).collect(),
            ..Explanation::impossible(&conflict, name)
        })
    }

    fn plain(&self) -> Option<&dyn Plain> {
        Some(self)
    }

    fn answer_is_witness(&self) -> bool {
        true
    }
}

impl Plain for Rotation {
    fn constraints(&self) -> Vec<serde_json::Value> {
        self.rule_names.iter().map(|name| name.as_str().into()).collect()
    }

    /// The rules are about the whole cycle, so only the value that closes it can break one.
    fn broken(&self, kept: &[bool], values: &[i64], budget: &Budget) -> Result<Option<String>> {
        if values.len() < self.steps() {
            return Ok(None);
        }
        let cycle: Vec<usize> = values.iter().map(|&value| value as usize).collect();
        let rules = self.rules.iter().enumerate().filter(|&(rule, _)| kept[rule]);
        Ok(first_broken(rules, &cycle, self.phases.len(), budget)?.map(|rule| self.rule_names[rule].clone()))
    }
}
