//! Answers one case.

use std::time::Duration;

use web_time::Instant;

use super::failure::Failure;
use super::options::Options;
use super::usage::Usage;
use crate::answer::ask::Ask;
use crate::answer::cost::{Cost, CostForm};
use crate::answer::event::{Context, Listener};
use crate::answer::names::Names;
use crate::answer::outcome::{Assignment, Incumbent, Outcome, Shares, Unfinished};
use crate::answer::solver::Solver;
use crate::base::error::{Kind, unless_faulty, unless_limited};
use crate::base::guard::guarded;
use crate::base::progress::Aim;
use crate::base::{Budget, Error, Result};
use crate::plugin::{AnyCase, Label, Solution};
use crate::session::load::spec::Spec;
use crate::session::render::collector::Collector;
use crate::session::render::rendering::{Rendering, witness_of};

pub(crate) const MOST_RANKS: u64 = 10_000;
/// With more looks than this, a reader needs to be told where an impossible log goes wrong.
const FEW_LOOKS: usize = 10;

/// A spec, with what is asked of it.
pub(crate) struct Job<'a> {
    pub spec: &'a Spec,
    pub options: &'a Options,
    pub usage: &'a Usage,
}

impl Job<'_> {
    #[inline]
    fn question(&self, label: &Label) -> Ask {
        let Options { ask, samples, seed, .. } = *self.options;
        match self.spec.question(ask, label) {
            Ask::Sample { n, seed: own } => {
                Ask::Sample { n: samples.unwrap_or(n), seed: seed.unwrap_or(own) }
            }
            Ask::List { n } => Ask::List { n: samples.unwrap_or(n) },
            ask => ask,
        }
    }

    /// The case's model and its question, which the model is known to answer.
    pub fn model<'c>(
        &self,
        case: &'c dyn AnyCase,
        budget: &'c Budget,
    ) -> Result<(Box<dyn Solver + 'c>, Ask)> {
        self.model_of((case, case.label()), budget)
    }

    #[inline(always)]
    fn model_of<'c>(
        &self,
        (case, label): (&'c dyn AnyCase, &Label),
        budget: &'c Budget,
    ) -> Result<(Box<dyn Solver + 'c>, Ask)> {
        self.spec.note_constants(case);
        // No limit may lose a start that is a solution.
        let patience = self.options.start.is_some().then(|| budget.patience());
        self.spec.charge_case(label, budget)?;
        let (mut solver, mut ask) = (case.model(budget)?.0, self.question(label));
        if ask == Ask::Solve {
            ask = solver.own_question();
        }
        if self.options.start.is_some() || self.options.fewest_changes {
            self.start(label, &mut *solver, &mut ask, budget)?;
        }
        drop(patience);
        if ask != Ask::Solve {
            ask.check(solver.questions()).map_err(|error| error.within("ask"))?;
        }
        solver.check(ask)?;
        if matches!(ask, Ask::Minimize | Ask::Maximize) {
            solver.expect_objective(ask, self.spec.question(None, label))?;
        }
        if let Some(k) = self.options.best.or(label.best()).filter(|k| !(1..=MOST_RANKS).contains(k)) {
            let error =
                Error::new(format_args!("`best` is {k}, outside the limit of 1 to {MOST_RANKS} solutions"));
            return Err(error.within("best"));
        }
        self.usage.note(match ask {
            Ask::Probabilities if solver.analysis().is_some() => Usage::AHEAD,
            Ask::Count | Ask::Probabilities => 0,
            Ask::Fit => Usage::RESTARTS | Usage::SEED,
            Ask::Sample { .. } => Usage::WITNESS | Usage::SAMPLES | Usage::SEED,
            Ask::List { .. } => Usage::WITNESS | Usage::SAMPLES,
            Ask::Minimize | Ask::Maximize => Usage::WITNESS | Usage::BEST | Usage::GAP,
            Ask::Likeliest => Usage::WITNESS | Usage::BEST,
            _ => Usage::WITNESS,
        });
        if matches!(ask, Ask::Satisfy | Ask::Minimize | Ask::Maximize) && solver.has_variables() {
            self.usage.note(Usage::PORTFOLIO | Usage::SEED);
        }
        if matches!(ask, Ask::Minimize | Ask::Maximize)
            && solver.follows_strategy()
            && self.ranks(label).is_none()
        {
            self.usage.note(Usage::SEARCH);
        }
        Ok((solver, ask))
    }

    /// Gives the solver the start, if that suits the question. The fewest changes make any search an optimisation.
    #[cold]
    fn start(&self, label: &Label, solver: &mut dyn Solver, ask: &mut Ask, budget: &Budget) -> Result<()> {
        let Options { ref start, fewest_changes, .. } = *self.options;
        let start =
            start.as_ref().ok_or_else(|| Error::new("the fewest changes need a start to differ from"))?;
        if fewest_changes && solver.has_variables() && matches!(ask, Ask::Solve | Ask::Satisfy) {
            *ask = Ask::Minimize;
        }
        if solver.has_variables() && matches!(ask, Ask::Satisfy | Ask::Minimize | Ask::Maximize) {
            self.usage.note(Usage::START);
            solver.start_from(start.fitted(label.number, solver)?, fewest_changes, budget)?;
        }
        Ok(())
    }

    /// Asks the question.
    #[inline(always)]
    pub fn solve(
        &self,
        case: &dyn AnyCase,
        solver: &mut dyn Solver,
        ask: Ask,
        cx: &mut Context,
    ) -> Result<Outcome> {
        if !matches!(ask, Ask::Minimize | Ask::Maximize) {
            cx.ahead = self.options.moves_ahead()?;
            return solver.solve(ask, cx);
        }
        self.optimise(case, solver, ask, cx)
    }

    /// Keeps to the gap, and tells the watcher of each solution.
    fn optimise(
        &self,
        case: &dyn AnyCase,
        solver: &mut dyn Solver,
        ask: Ask,
        cx: &mut Context,
    ) -> Result<Outcome> {
        let (budget, places) = (cx.budget, solver.cost_form().places[0]);
        let watcher = self.options.watcher.as_ref();
        let wants_solutions = watcher.is_some_and(|it| it.wants_solutions) && solver.has_variables();
        let wants_plans = watcher.is_some_and(|it| it.wants_plans);
        let attach = |names: Option<&dyn Names>, incumbent: &Incumbent| {
            let solution = names.filter(|_| wants_solutions).zip(incumbent.best.witness.as_ref());
            let solution = solution.map(|(names, assignment)| case.witness(Solution { assignment, names }));
            budget.attach(solution, wants_plans.then(|| serde_json::to_string(incumbent).ok()).flatten())
        };
        let found = (wants_solutions || wants_plans).then_some(&attach as _);
        budget.take_aim(Aim { places, gap: self.options.gap, ..Aim::default() }, None);
        let outcome = solver.solve(
            ask,
            &mut Context { found, listener: cx.listener.as_deref_mut().map(|it| it as _), ..*cx },
        );
        if let Ok(Outcome::Best { optimum: Some(best), .. }) = &outcome {
            budget.improved(Some(best.cost), Some(best.cost));
        }
        budget.take_aim(Aim::default(), None);
        outcome
    }

    pub fn ranks(&self, label: &Label) -> Option<usize> {
        self.options.best.or(label.best()).map(|k| k as usize)
    }

    /// The warning for a case whose own `best` does not suit its own question.
    #[inline]
    pub fn idle_best(&self, label: &Label, ask: Ask) -> Option<Error> {
        let is_idle = label.best().is_some()
            && self.options.ask.is_none()
            && !matches!(ask, Ask::Minimize | Ask::Maximize | Ask::Likeliest);
        is_idle.then(|| {
            Error::new("`best` has no effect")
                .help("it is for `Minimize`, `Maximize` and `Likeliest`")
                .within("best")
        })
    }

    /// Solves one of so many cases, and hands the answer to the collector.
    #[inline]
    pub fn answer(
        &self,
        case: &dyn AnyCase,
        (budget, cases): (&Budget, u64),
        listener: Option<&mut dyn Listener>,
        out: &mut Collector,
    ) -> Result<(), Box<Failure>> {
        let (mut bound, label) = (None, case.label());
        out.is_alone = cases == 1 && label.number == 1;
        let answered = guarded(|| {
            let (mut solver, ask) = self.model_of((case, label), budget)?;
            let (is_pretty, ranks) = (self.options.style.pretty, self.ranks(label));
            let witness = self.options.witness
                || is_pretty
                    && matches!(ask.among(solver.questions()), Ask::Solve | Ask::Minimize | Ask::Maximize);
            let (listener, tactics) = (listener.map(|it| it as _), self.options.tactics(cases));
            let cx = &mut Context { listener, witness, ranks, tactics, ..Context::quiet(budget) };
            // The outcome is read where it was written, since a copy of it costs a tiny case a twentieth of its time.
            let solved = self.solve(case, &mut *solver, ask, cx);
            let outcome = match solved {
                Err(error) => return Err(error),
                Ok(Outcome::Stopped(unfinished)) => {
                    bound = unfinished.exact_bound(&solver.cost_form());
                    return self.keep(
                        case,
                        (&*solver, ask, witness),
                        (unfinished.limit, unfinished.found, &bound),
                        budget,
                        out,
                    );
                }
                Ok(ref outcome) => outcome,
            };
            if self.options.witness {
                solver.check_witness(outcome)?;
            }
            let mut warnings = solver.doubts();
            outcome.add_doubts(&mut warnings);
            if let Some(idle) = self.idle_best(label, ask) {
                warnings.push(idle);
            }
            if !outcome.is_possible() && solver.steps() > FEW_LOOKS {
                warnings.extend(first_break(&mut *solver, budget)?);
            }
            let shares = if self.options.shares {
                self.shares(&mut *solver, outcome, budget, &mut warnings)?
            } else {
                None
            };
            let rendering = Rendering {
                case,
                solver: &*solver,
                outcome,
                shares: shares.as_ref(),
                budget,
                witness,
                ask,
                stop: None,
            };
            if self.options.style.grid && (!outcome.is_possible() || rendering.grid().is_some()) {
                self.usage.note(Usage::GRID);
            }
            let Err(limit) = out.answered(self.spec, &rendering, &warnings) else { return Ok(()) };
            out.discard();
            let outcome = solved?;
            let found = match outcome {
                Outcome::List { solutions, .. } => Outcome::List { solutions, complete: false },
                Outcome::Best { optimum: Some(ref best), .. } => {
                    bound = Some(best.exact(&solver.cost_form()));
                    outcome
                }
                Outcome::Samples(_) => outcome,
                _ => return Err(limit),
            };
            let found = Some(found).filter(|it| limit.is_limit() && it.is_possible());
            self.keep(case, (&*solver, ask, witness), (limit, found, &bound), budget, out)
        });
        answered
            .inspect_err(|_| out.discard())
            .map_err(|error| self.failure(label, error, (None, &CostForm::default()), bound))
    }

    /// Hands the collector what a stopped case has found. Of many solutions, it gets as many as can be
    /// written in the time and the memory that the limits leave for that.
    #[cold]
    pub fn keep(
        &self,
        case: &dyn AnyCase,
        (solver, ask, witness): (&dyn Solver, Ask, bool),
        (limit, found, bound): (Error, Option<Outcome>, &Option<Cost>),
        budget: &Budget,
        out: &mut Collector,
    ) -> Result<()> {
        let will_try_alone = limit.kind() == Kind::Memory && budget.has_rivals();
        let Some(mut found) = found.filter(|_| !will_try_alone) else { return Err(limit) };
        // What is left out is not freed yet, since the holes that it would leave are of no use to a long text.
        let mut left_out = Vec::from_iter(
            budget.grace().map(|grace| found.split_off(self.writable(case, solver, &found.several(), grace))),
        );
        budget.write_out(|budget| {
            loop {
                // One solution is always written, whatever the solver holds.
                let alone = (found.several().len() < 2).then(|| budget.for_salvage(u64::MAX));
                let budget = alone.as_ref().unwrap_or(budget);
                let stop = self.failure(
                    case.label(),
                    limit.clone(),
                    (Some(&found), &solver.cost_form()),
                    bound.clone(),
                );

                let rendering = Rendering {
                    witness,
                    stop: Some(&stop),
                    ..Rendering::of(case, solver, ask, &found, budget)
                };
                match (
                    guarded(|| out.answered(self.spec, &rendering, &solver.doubts())),
                    found.several().len(),
                ) {
                    (Err(error), solutions @ 2..) if error.is_limit() => {
                        out.discard();
                        left_out.push(found.split_off(solutions / 2));
                    }
                    (Err(error), _) if error.is_limit() => return Err(limit),
                    (written, _) => return written,
                }
            }
        })
    }

    /// About how many of the solutions can be written in this time, by how long the first few take.
    fn writable(
        &self,
        case: &dyn AnyCase,
        solver: &dyn Solver,
        all: &[&Assignment],
        time: Duration,
    ) -> usize {
        const MOST_TIMED: usize = 200;
        let started = Instant::now();
        let timed = all.iter().take(MOST_TIMED).take_while(|_| started.elapsed() < time / 4);
        let timed = timed.inspect(|it| drop(witness_of(case, solver, it, self.options.style))).count();
        ((timed as f64 * time.div_duration_f64(started.elapsed())) as usize).max(1)
    }

    fn shares(
        &self,
        solver: &mut dyn Solver,
        outcome: &Outcome,
        budget: &Budget,
        warnings: &mut Vec<Error>,
    ) -> Result<Option<Shares>> {
        let Outcome::Candidates { looks, .. } = outcome else { return Ok(None) };
        self.usage.note(Usage::SHARES);
        let shares = solver.shares(looks, budget)?;
        if shares.is_none() {
            warnings.push(Error::new("--shares has no effect, as this case has no `Count`"));
        } else if solver.has_chances() {
            warnings.push(
                Error::new("shares count every solution alike")
                    .help("`Probabilities` weighs them by their chances"),
            );
        }
        Ok(shares)
    }

    #[cold]
    fn failure(
        &self,
        label: &Label,
        error: Error,
        (found, form): (Option<&Outcome>, &CostForm),
        bound: Option<Cost>,
    ) -> Box<Failure> {
        // Nobody can tell which options it would have used.
        self.usage.note(u16::MAX);
        let bound =
            bound.or_else(|| Unfinished::vacuous_bound(self.question(label)).filter(|_| error.is_limit()));
        Box::new(Failure {
            error: self.spec.place(label, Unfinished::tell(error, found, bound.as_ref(), form)),
            bound,
        })
    }
}

#[cold]
fn first_break(solver: &mut dyn Solver, budget: &Budget) -> Result<Option<Error>> {
    let found = unless_limited(unless_faulty(solver.first_break(&budget.for_extras())).map(Option::flatten))?;
    Ok(found.flatten().map(|step| {
        let error = Error::new(format_args!("what was seen first breaks at {}", solver.step_name(step)));
        match solver.analysis().is_none_or(|it| it.is_plain()) {
            true => error.help("`engine why` names the looks that conflict, and those to distrust"),
            false => error,
        }
    }))
}
