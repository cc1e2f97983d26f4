//! Tells why some constraints cannot hold: what follows, the cases to try, and where each breaks.

use std::collections::BTreeSet;

use super::narrator::{Grounds, Narrator};
use crate::base::set::ones;
use crate::base::{Budget, Result};
use crate::network::kernel::{Analysis, Antecedent, Lit, View};
use crate::network::model::{Literal, Network};

/// How many variables are tried for the one whose cases are the easiest.
const MOST_TRIED: usize = 300;

/// How long an argument may get. Plain sentences are not counted.
#[derive(Clone, Copy)]
pub(super) struct Length {
    pub sentences: usize,
    /// Of cases within cases.
    pub depth: usize,
}

pub(super) struct Sentence {
    pub depth: usize,
    pub text: String,
    /// It settles nothing, and follows from one fact.
    pub is_plain: bool,
}

pub(super) struct Reasoning {
    pub sentences: Vec<Sentence>,
    /// No case was left out for its length.
    pub is_whole: bool,
}

struct Argument<'a> {
    narrator: Narrator<'a>,
    length: Length,

    /// The parts of changes on the trail that have had their sentence.
    told: BTreeSet<(usize, Lit)>,
    reasoning: Reasoning,
}

impl Network {
    /// The deductions and cases by which the members refute the pins.
    pub(super) fn argue(
        &self,
        is_member: impl Fn(usize) -> bool,
        pins: &[Literal],
        length: Length,
        budget: &Budget,
    ) -> Result<Reasoning> {
        let reasoning = Reasoning { sentences: Vec::new(), is_whole: true };
        let (narrator, void) = Narrator::new(self, is_member, budget)?;
        let mut argument = Argument { narrator, length, told: BTreeSet::new(), reasoning };
        if let Some(void) = void {
            argument.say(0, format!("{} holds for no values at all", self.constraints[void].name), false);
            return Ok(argument.reasoning);
        }
        let Narrator { kernel, names, .. } = &mut argument.narrator;
        for &pin in pins {
            let lit = names.map.lit(pin, kernel);
            kernel.assume(lit);
        }
        argument.refute(0)?;
        argument.reasoning.is_whole &= argument.has_room();
        Ok(argument.reasoning)
    }
}

impl Argument<'_> {
    fn say(&mut self, depth: usize, text: String, is_plain: bool) {
        self.length.sentences = self.length.sentences.saturating_sub(usize::from(!is_plain));
        self.reasoning.sentences.push(Sentence { depth, text, is_plain });
    }

    fn has_room(&self) -> bool {
        self.length.sentences > 0
    }

    /// Tells why the present level fails, by cases if need be.
    fn refute(&mut self, depth: usize) -> Result<()> {
        if !self.narrator.kernel.propagate(self.narrator.budget)? {
            self.tell_conflict(depth)?;
            return Ok(());
        }
        let cases = if depth < self.length.depth { self.easiest_cases()? } else { None };
        let Some(cases) = cases else {
            self.reasoning.is_whole = false;
            let how = if depth < self.length.depth {
                "whatever the auxiliary variables are"
            } else {
                "in more cases than can be told"
            };
            self.say(depth, format!("every way to go on fails, {how}"), false);
            return Ok(());
        };
        let (level, changes) =
            (self.narrator.kernel.domains.level(), self.narrator.kernel.domains.trail.len());
        // The cases leave out the values that are gone, so that has to be told first.
        let var = cases[0].var();
        self.tell_cone(self.narrator.kernel.domains.facts(var).into(), depth)?;
        for case in cases {
            if !self.has_room() {
                break;
            }
            self.say(depth, format!("if {}:", self.narrator.tell(case)), false);
            self.narrator.kernel.open_level();
            self.narrator.kernel.assume(case);
            self.refute(depth + 1)?;
            self.narrator.kernel.backtrack(level);
            self.told.retain(|it| it.0 < changes);
        }
        Ok(())
    }

    /// The values of the variable that leaves the fewest cases open after propagation.
    fn easiest_cases(&mut self) -> Result<Option<Vec<Lit>>> {
        let Narrator { names, kernel, budget } = &mut self.narrator;
        let open: Vec<View> = names
            .network
            .variables
            .iter()
            .map(|it| names.map.view(it.var))
            .filter(|&var| !kernel.domains.is_fixed(var))
            .collect();
        let (level, mark, mut best) = (kernel.domains.level(), kernel.domains.trail.len(), None);
        for var in open.into_iter().take(MOST_TRIED) {
            let lower =
                var.at_most(kernel.domains.min(var).wrapping_add_unsigned(kernel.domains.spread(var) / 2));
            let cases = if var.is_wide() {
                vec![lower, !lower]
            } else {
                ones(kernel.domains.bits(var)).map(|bit| var.within(1 << bit)).collect()
            };
            let (mut surviving, mut least_progress) = (0, usize::MAX);
            for &case in &cases {
                if kernel.decide(case, budget)? {
                    (surviving, least_progress) =
                        (surviving + 1, least_progress.min(kernel.domains.trail.len() - mark));
                }
                kernel.backtrack(level);
            }
            let merit = (least_progress == 1, surviving, cases.len(), !least_progress);
            best = best.into_iter().chain([(merit, cases)]).min_by_key(|it| it.0);
        }
        Ok(best.map(|it| it.1))
    }

    fn reason(&self, facts: &[Lit]) -> String {
        if facts.is_empty() { String::new() } else { format!(", as {}", self.narrator.tell_all(facts)) }
    }

    fn tell_conflict(&mut self, depth: usize) -> Result<()> {
        let Grounds { constraints, facts } = self.narrator.grounds_of_conflict();
        let mut unabridged = Vec::new();
        self.narrator.kernel.conflict_facts(&mut unabridged);
        self.tell_cone(unabridged, depth)?;
        let broken = self.narrator.names.network.name_constraints(&constraints);
        self.say(depth, format!("so {broken} cannot hold{}", self.reason(&facts)), false);
        Ok(())
    }

    /// Tells the deductions that these facts rest on.
    fn tell_cone(&mut self, facts: Vec<Lit>, depth: usize) -> Result<()> {
        let network = self.narrator.names.network;
        for (change, wanted) in
            Analysis::default().cone_of(&mut self.narrator.kernel, facts, self.narrator.budget)?
        {
            let made = self.narrator.kernel.domains.trail[change];
            if made.antecedent != Antecedent::Decision
                && self.narrator.subject(change).is_some()
                && self.told.insert((change, wanted))
                && self.has_room()
            {
                let Grounds { constraints, facts } = self.narrator.grounds_of(change, wanted);
                let settles = self.narrator.kernel.domains.before(change + 1).is_fixed(wanted.var());
                let conclusion = self.narrator.tell(self.narrator.conclusion(change, wanted));
                let text = format!(
                    "by {}, {conclusion}{}",
                    network.name_constraints(&constraints),
                    self.reason(&facts)
                );
                self.say(depth, text, !settles && facts.len() == 1);
            }
        }
        Ok(())
    }
}
