//! Holds every answer to one case against the enumerated solutions.

use super::enumerate::{Next, walk};
use super::harness::Conformance;
use crate::answer::ask::Ask;
use crate::answer::event::{Context, Event, Listener};
use crate::answer::outcome::{Assignment, Finding, Outcome, Scored};
use crate::answer::solver::Solver;
use crate::base::budget::Budget;
use crate::base::error::{Error, Kind, Result};
use crate::base::random::Random;
use crate::base::set::StateSet;
use crate::plugin::{Claim, Problem, Solution};

const MOST_ASSIGNMENTS: usize = 20_000_000;
/// Up to this many solutions, samples are tested for uniformity.
const MOST_FOR_UNIFORMITY: usize = 12;
const RANKS: usize = 5;
const PROBES: usize = 4;

macro_rules! ensure {
    ($condition:expr, $($message:tt)*) => {
        $condition.then_some(()).ok_or_else(|| Error::new(format_args!($($message)*)))?
    };
}
pub(super) use ensure;

fn too_large() -> Error {
    Error::of_kind(Kind::Time, "the case is too large to enumerate: make it smaller, or add `viable`")
}

/// What is wanted besides the answer. Each may take another path through a solver.
#[derive(Clone, Copy, PartialEq)]
enum Manner {
    Traced,
    Witnessed,
    Silent,
    Ranked,
}

impl Manner {
    fn remark(self) -> &'static str {
        match self {
            Self::Traced => "",
            Self::Witnessed => ", without a trace",
            Self::Silent => ", without a trace or a witness",
            Self::Ranked => ", with ranks",
        }
    }
}

pub(super) struct Audit<'a, P: Problem> {
    pub harness: &'a Conformance<'a, P>,
    case: &'a P::Case,
    pub budget: &'a Budget,
    /// The value of each state of each step.
    pub domains: Vec<Vec<i64>>,
    /// In increasing order.
    pub solutions: Vec<Vec<i64>>,
}

impl Listener for Vec<Event> {
    fn wants_names(&self) -> bool {
        true
    }

    fn hear(&mut self, event: Event) -> Result<()> {
        self.push(event);
        Ok(())
    }
}

impl<'a, P: Problem> Audit<'a, P> {
    pub fn new(harness: &'a Conformance<'a, P>, case: &'a P::Case, budget: &'a Budget) -> Result<Self> {
        let solver = harness.problem.model(case, budget)?.0;
        let sizes = match &harness.domains {
            Some(domains) => domains(case),
            None => (0..solver.steps()).map(|step| solver.states(step)).collect(),
        };
        let is_listable = sizes.iter().all(|&size| size <= MOST_ASSIGNMENTS);
        let is_open_ended = harness.domains.is_none() && solver.has_variables() && sizes.contains(&0);
        ensure!(is_listable && !is_open_ended, "a step has too many values to enumerate");
        let is_space = harness.domains.is_none() && sizes.contains(&0);
        ensure!(!is_space, "its states are not known in advance: for a `Space`, add `runs`");
        let assignments = sizes.iter().copied().fold(1, usize::saturating_mul);
        if harness.viable.is_none() && assignments > MOST_ASSIGNMENTS {
            return Err(too_large());
        }
        let value =
            |step, state| if harness.domains.is_some() { state as i64 } else { solver.value_of(step, state) };
        let domains = Vec::from_iter(
            sizes
                .iter()
                .enumerate()
                .map(|(step, &size)| Vec::from_iter((0..size).map(|state| value(step, state)))),
        );
        let (mut solutions, mut tries) = (Vec::new(), 0..MOST_ASSIGNMENTS);
        solutions.extend((domains.is_empty() && (harness.is_solution)(case, &[])).then(Vec::new));
        walk(&domains, |values| {
            tries.next().ok_or_else(too_large)?;
            if !harness.is_viable(case, values) {
                return Ok(Next::Skip);
            }
            if values.len() == domains.len() && (harness.is_solution)(case, values) {
                solutions.push(values.to_vec());
            }
            Ok(Next::Extend)
        })?;
        solutions.sort_unstable();
        Ok(Self { harness, case, budget, domains, solutions })
    }

    fn state(&self, step: usize, value: i64) -> usize {
        self.domains[step].iter().position(|&known| known == value).unwrap_or(value as usize)
    }

    pub fn solver(&self) -> Result<Box<dyn Solver + 'a>> {
        Ok(self.harness.problem.model(self.case, self.budget)?.0)
    }

    pub fn run(&self) -> Result<()> {
        let total = self.solutions.len();
        let draws = if total <= MOST_FOR_UNIFORMITY { 50 * total.max(1) } else { 10 };
        let (sample, list) = (Ask::Sample { n: draws as u64, seed: 1 }, Ask::List { n: 50 });
        for ask in [Ask::Solve, Ask::Candidates, Ask::Count, sample, list, Ask::Minimize, Ask::Maximize] {
            let ranked = matches!(ask, Ask::Minimize | Ask::Maximize).then_some(Manner::Ranked);
            for manner in [Manner::Traced, Manner::Witnessed, Manner::Silent].into_iter().chain(ranked) {
                let mut solver = self.solver()?;
                let is_uneven = ask == sample && solver.has_chances();
                if !is_uneven && ask.check(solver.questions()).and_then(|()| solver.check(ask)).is_ok() {
                    let failed =
                        |error: Error| error.prefixed(format_args!("{}{}", ask.name(), manner.remark()));
                    self.check_answer(&mut *solver, ask, manner).map_err(failed)?;
                }
            }
        }
        self.check_reason(None).map_err(|error| error.prefixed("why"))?;
        let random = &mut Random::new(1);
        for _ in (0..PROBES).filter(|_| !self.domains.is_empty() && !self.domains.iter().any(Vec::is_empty)) {
            let step = random.below(self.domains.len());
            let state = random.below(self.domains[step].len());
            if self.harness.read_run.is_none() {
                self.check_checker(step, state, random).map_err(|error| error.prefixed("verify"))?;
            }
            if self.harness.domains.is_none() {
                let failed =
                    |error: Error| error.prefixed(format_args!("why, for state {state} at step {step}"));
                self.check_reason(Some((step, state))).map_err(failed)?;
            }
        }
        Ok(())
    }

    fn check_answer(&self, solver: &mut dyn Solver, ask: Ask, manner: Manner) -> Result<()> {
        let (total, mut events) = (self.solutions.len(), Vec::new());
        let listener = (manner == Manner::Traced).then_some(&mut events as _);
        let witness = manner != Manner::Silent;
        let ranks = (manner == Manner::Ranked).then_some(RANKS);
        let outcome = solver
            .solve(ask, &mut Context { listener, witness, ranks, ..Context::quiet(self.budget) })?
            .finished()?;
        ensure!(
            outcome.is_possible() == (total > 0),
            "possible is {}, but {total} solutions exist",
            outcome.is_possible()
        );
        match &outcome {
            Outcome::Own(Finding::One(_)) => {
                ensure!(total == 1, "one solution is claimed, but {total} exist")
            }
            Outcome::Own(Finding::Many(first, second)) => {
                ensure!(first != second, "the two solutions are the same");
                self.check_solution(solver, second)?;
            }
            Outcome::Candidates { looks, .. } if self.harness.read_run.is_none() => {
                for (step, found) in looks.iter().enumerate() {
                    let expected = StateSet::of(
                        self.domains[step].len(),
                        self.solutions.iter().map(|it| self.state(step, it[step])),
                    );
                    let [found, expected] = [found, &expected].map(|set| set.iter().collect::<Vec<_>>());
                    ensure!(
                        found == expected,
                        "step {step} has {found:?}, but the solutions have {expected:?}"
                    );
                }
                self.check_shares(solver, looks)?;
            }
            Outcome::Count { count, .. } => {
                ensure!(*count == total.into(), "the count is {count}, but {total} solutions exist")
            }
            Outcome::Samples(samples) => self.check_samples(solver, samples)?,
            Outcome::List { solutions, complete } => {
                let drawn = self.tally(solver, solutions)?;
                ensure!(drawn.iter().all(|&times| times <= 1), "a solution is listed twice");
                ensure!(*complete == (solutions.len() == total), "{} of {total} are listed", solutions.len());
            }
            Outcome::Best { optimum: Some(Scored { cost, witness, .. }), ranked } => {
                self.check_best(solver, ask, *cost, witness.as_ref())?;
                ranks.map_or(Ok(()), |_| self.check_ranks(solver, ask, ranked))?;
            }
            _ => {}
        }
        if let Some(witness) = outcome.witness() {
            self.check_solution(solver, witness)?;
        }
        if manner == Manner::Traced {
            self.check_trace(solver, &events, &outcome).map_err(|error| error.prefixed("the trace"))?;
        }
        Ok(())
    }

    fn check_shares(&self, solver: &mut dyn Solver, looks: &[StateSet]) -> Result<()> {
        for (step, shares) in solver.shares(looks, self.budget)?.into_iter().flatten().enumerate() {
            ensure!(shares.len() == looks[step].count(), "step {step} has {} shares", shares.len());
            for (state, share) in looks[step].iter().zip(shares) {
                let through =
                    self.solutions.iter().filter(|values| values[step] == self.domains[step][state]).count();
                let expected = through as f64 / self.solutions.len() as f64;
                ensure!(
                    (share - expected).abs() < 1e-9,
                    "state {state} at step {step} has the share {share}, not {expected}"
                );
            }
        }
        Ok(())
    }

    fn check_ranks(&self, solver: &dyn Solver, ask: Ask, ranked: &[Scored]) -> Result<()> {
        let witnesses: Vec<_> = ranked.iter().filter_map(|it| it.witness.clone()).collect();
        ensure!(
            witnesses.len() == RANKS.min(self.solutions.len()),
            "{} solutions are ranked",
            witnesses.len()
        );
        ensure!(
            self.tally(solver, &witnesses)?.iter().all(|&times| times <= 1),
            "a solution is ranked twice"
        );
        let Some(cost_of) = &self.harness.cost else { return Ok(()) };
        let mut costs: Vec<i64> = self.solutions.iter().map(|values| cost_of(self.case, values)).collect();
        costs.sort_by(|a, b| if ask == Ask::Minimize { a.cmp(b) } else { b.cmp(a) });
        for (rank, ((Scored { cost, .. }, witness), expected)) in
            ranked.iter().zip(&witnesses).zip(costs).enumerate()
        {
            let shown = cost_of(self.case, &self.values(solver, witness));
            ensure!(
                [*cost, shown] == [expected; 2],
                "rank {rank} claims {cost} and costs {shown}, not {expected}"
            );
        }
        Ok(())
    }

    fn check_best(
        &self,
        solver: &dyn Solver,
        ask: Ask,
        cost: i64,
        witness: Option<&Assignment>,
    ) -> Result<()> {
        if let Some(cost_of) = &self.harness.cost {
            let costs = self.solutions.iter().map(|values| cost_of(self.case, values));
            let best = if ask == Ask::Minimize { costs.min() } else { costs.max() }.unwrap_or(cost);
            ensure!(cost == best, "the cost is {cost}, but the best solution costs {best}");
            let shown = witness.map_or(cost, |witness| cost_of(self.case, &self.values(solver, witness)));
            ensure!(shown == cost, "the cost is {cost}, but its witness costs {shown}");
        }
        let Some(witness) = witness else { return Ok(()) };
        self.verify(solver, witness, Some(cost))
            .map_err(|error| error.prefixed(format_args!("verify rejects the cost {cost}")))?;
        // Moves may share a name, and then a run that is only named has several costs. None is better than the best.
        let better = if ask == Ask::Minimize { cost.checked_sub(1) } else { cost.checked_add(1) };
        let Some(better) = better else { return Ok(()) };
        ensure!(
            self.verify(solver, witness, Some(better)).is_err(),
            "verify accepts {better} for a cost of {cost}"
        );
        Ok(())
    }

    fn values(&self, solver: &dyn Solver, assignment: &Assignment) -> Vec<i64> {
        match &self.harness.read_run {
            Some(read) => read(self.case, Solution { assignment, names: solver }),
            None => assignment.values.clone(),
        }
    }

    /// How often each solution occurs among these.
    fn tally(&self, solver: &dyn Solver, found: &[Assignment]) -> Result<Vec<usize>> {
        let mut drawn = vec![0; self.solutions.len()];
        for values in found.iter().map(|assignment| self.values(solver, assignment)) {
            let index = self.solutions.binary_search(&values);
            drawn[index
                .map_err(|_| Error::new(format_args!("{values:?} is given, but is no solution")))?] += 1;
        }
        Ok(drawn)
    }

    fn check_samples(&self, solver: &dyn Solver, samples: &[Assignment]) -> Result<()> {
        let drawn = self.tally(solver, samples)?;
        if drawn.len() <= MOST_FOR_UNIFORMITY {
            let mean = samples.len() as f64 / drawn.len() as f64;
            let chi_squared: f64 = drawn.iter().map(|&times| (times as f64 - mean).powi(2) / mean).sum();
            // Chance exceeds this less than once in ten million.
            ensure!(
                chi_squared < 30.0 + 2.5 * drawn.len() as f64,
                "the solutions were drawn {drawn:?} times, which is not uniform"
            );
        }
        Ok(())
    }

    fn verify(&self, solver: &dyn Solver, assignment: &Assignment, cost: Option<i64>) -> Result<()> {
        let problem = &self.harness.problem;
        let witness = &problem.witness(self.case, Solution { assignment, names: solver });
        problem.verify(
            self.case,
            &Claim { witness, costs: cost.as_slice(), history: None, solver, budget: self.budget },
        )
    }

    pub fn check_solution(&self, solver: &dyn Solver, assignment: &Assignment) -> Result<()> {
        // A space's witness of its candidates is a state for each look, and no run.
        if self.harness.read_run.is_none() || assignment.run.is_some() {
            self.tally(solver, std::slice::from_ref(assignment))?;
        }
        self.verify(solver, assignment, None)
            .map_err(|error| error.prefixed(format_args!("verify rejects {:?}", assignment.values)))
    }

    /// The plugin's checker must agree with the predicate on a solution with one value changed.
    fn check_checker(&self, step: usize, state: usize, random: &mut Random) -> Result<()> {
        let Some(solution) = self.solutions.get(random.below(self.solutions.len())) else { return Ok(()) };
        let (solver, mut altered) = (self.solver()?, Assignment::new(solution.clone()));
        self.check_solution(&*solver, &altered)?;
        altered.values[step] = self.domains[step][state];
        let values = &altered.values;
        // What `viable` refuses may be too malformed to be written as a witness.
        let writable = self.harness.domains.is_none()
            || (1..=values.len()).all(|end| self.harness.is_viable(self.case, &values[..end]));
        if writable && self.solutions.binary_search(values).is_err() {
            ensure!(
                self.verify(&*solver, &altered, None).is_err(),
                "it accepts {values:?}, which is no solution"
            );
        }
        Ok(())
    }

    /// Replaying the events must account for every state and leave the answer.
    fn check_trace(&self, solver: &dyn Solver, events: &[Event], outcome: &Outcome) -> Result<()> {
        let mut left: Vec<_> = (0..solver.steps()).map(|step| StateSet::full(solver.states(step))).collect();
        for Event { step, pass, before, after, removed, .. } in events {
            let states = &mut left[*step];
            ensure!(
                states.count() as u64 == *before,
                "{pass} finds {before} states at step {step}, not {}",
                states.count()
            );
            states.retain(|state| !removed.iter().any(|run| run.contains(&state)));
            ensure!(states.count() as u64 == *after && after < before, "{pass} miscounts step {step}");
        }
        if let Outcome::Candidates { looks, .. } = outcome {
            ensure!(
                left.iter().zip(looks).all(|(left, look)| left.iter().eq(look.iter())),
                "it does not end in the answer"
            );
        }
        if let Some(Assignment { values, .. }) = outcome.witness().filter(|_| self.harness.domains.is_none())
        {
            ensure!(
                left.iter()
                    .zip(values)
                    .enumerate()
                    .all(|(step, (left, &value))| left.contains(self.state(step, value))),
                "it removes the witness"
            );
        }
        Ok(())
    }
}
