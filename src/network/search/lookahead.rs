//! Depth-first search that probes at each node and learns nothing. It suits networks of a few strong constraints, whose
//! nogoods are long.

use super::beliefs::Beliefs;
use super::hints::toward;
use super::probing::{EVERY_VALUE, Prober};
use crate::answer::conflict::Feasibility::{self, Feasible, Infeasible, Undecided};
use crate::base::{Budget, Random, Result};
use crate::network::kernel::{Kernel, Lit, View};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Method {
    /// Probes every value of every variable, and does not branch.
    Probe,
    /// Branches on the likeliest values, for the shortest way to a solution.
    Guess,
    /// Branches on the variable that decides most, for the smallest proof.
    Prove,
}

pub(super) struct Lookahead {
    prober: Prober,
    /// The bases of the variables that were open at the start.
    vars: Vec<View>,
    beliefs: Beliefs,
    random: Random,
    guesses: u32,
}

impl Lookahead {
    /// `None` unless something is open, and most of the propagators can give marginals.
    pub fn new(kernel: &Kernel) -> Option<Self> {
        let mut open = kernel.domains.vars().iter().filter(|&&var| !kernel.domains.is_fixed(var)).peekable();
        let beliefs = open.peek().and_then(|_| Beliefs::new(kernel))?;
        let vars =
            open.filter(|&&var| kernel.domains.as_block(var).is_none()).map(|var| var.base()).collect();
        Some(Self { prober: Prober::fast(kernel), vars, beliefs, random: Random::new(0), guesses: 0 })
    }

    pub fn reseed(&mut self, seed: u64) {
        self.random = Random::new(seed);
    }

    /// Takes a turn of about so much work. A guess that is cut short is wasted, so one may go on for longer, up to `most`.
    pub fn run(
        &mut self,
        method: Method,
        kernel: &mut Kernel,
        [turn, most]: [u64; 2],
        budget: &Budget,
    ) -> Result<Feasibility> {
        let (params, after) = (budget.params(), |work: u64| budget.work().saturating_add(work.min(most)));
        let (until, latest, mut found) =
            (after(turn), after(turn.saturating_mul(params.guess_overrun)), Undecided);
        match method {
            Method::Probe if !self.prober.exhaust(kernel, &self.vars, EVERY_VALUE, until, budget)? => {
                found = Infeasible
            }
            Method::Prove => found = self.descend(method, kernel, usize::MAX, until, budget)?,
            _ => {}
        }
        while method == Method::Guess && found == Undecided && budget.work() < until {
            self.beliefs.reset(kernel, &mut self.random, budget)?;
            self.guesses += 1;
            // Every second guess may fail twice as often, every fourth four times, and so on.
            found = self.descend(
                method,
                kernel,
                params.guess_failures << self.guesses.trailing_zeros(),
                latest,
                budget,
            )?;
        }
        Ok(found)
    }

    /// Searches until so many dead ends or so much work. When it gives up, the values that it has refuted outright stay
    /// removed, so the next attempt starts further on.
    fn descend(
        &mut self,
        method: Method,
        kernel: &mut Kernel,
        mut failures: usize,
        until: u64,
        budget: &Budget,
    ) -> Result<Feasibility> {
        let (base, mut path) = (kernel.domains.level(), Vec::<Lit>::new());
        loop {
            if !self.prober.settle(kernel, &self.vars, budget)? {
                let Some(refuted) = path.pop() else { return Ok(Infeasible) };
                kernel.backtrack_touching(base + path.len());
                kernel.assume(!refuted);
                failures = failures.saturating_sub(1);
                continue;
            }
            let Some(decision) = self.choose(method, kernel, budget)? else { return Ok(Feasible) };
            if failures == 0 || budget.work() >= until {
                kernel.backtrack_touching(base);
                return Ok(Undecided);
            }
            path.push(decision);
            kernel.open_level();
            kernel.assume(decision);
        }
    }

    fn choose(&mut self, method: Method, kernel: &mut Kernel, budget: &Budget) -> Result<Option<Lit>> {
        budget.tick(50 + self.vars.len())?;
        let highest = |var: View, kernel: &Kernel| var.at_least(kernel.domains.max(var));
        if method != Method::Guess {
            return Ok(self.prober.best(kernel, &self.vars).map(|var| highest(var, kernel)));
        }
        self.beliefs.sweep(kernel, budget)?;
        // Caution is added to each chance of being wrong. More favours choices that decide much, and less favours safe
        // ones. No one amount suits every problem, so guesses take several in turn.
        let caution = budget.params().guess_caution * [1.0, 10.0, 3.0, 30.0, 0.25][self.guesses as usize % 5];
        let risk_for_impact =
            |var| (self.beliefs.guess(var).1 + caution) / (self.prober.impact(var) as f64 + 1.0);
        let open = self
            .vars
            .iter()
            .filter(|&&var| !kernel.domains.is_fixed(var))
            .map(|&var| (risk_for_impact(var), var));
        Ok(open.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, var)| {
            if var.is_wide() || kernel.domains.bits(var) != 0b11 {
                return highest(var, kernel);
            }
            // After the first guess, values are drawn by their odds, so that mistakes do not repeat.
            let (likelier, risk) = self.beliefs.guess(var);
            let dares = self.guesses > 1 && (self.random.below(1000) as f64) < 1000.0 * risk;
            var.within(1 << (likelier ^ usize::from(dares)))
        }))
    }

    /// Few decisions that lead to a solution, picked by probing, so that the opposite of each is soon searched.
    pub fn telling_decisions(
        &mut self,
        kernel: &mut Kernel,
        solution: &[i64],
        budget: &Budget,
    ) -> Result<Vec<Lit>> {
        let mut decisions = Vec::new();
        while self.prober.settle(kernel, &self.vars, budget)?
            && let Some(var) = self.prober.best(kernel, &self.vars)
        {
            decisions.push(toward(var, solution[var.index()], &kernel.domains));
            kernel.open_level();
            kernel.assume(decisions[decisions.len() - 1]);
        }
        Ok(decisions)
    }
}
