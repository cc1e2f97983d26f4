//! `engine flatzinc`: the interface that the FlatZinc specification lays down for solvers.

use std::time::{Duration, Instant};

use super::args::Flatzinc;
use super::console::{Console, Exit};
use super::interrupt::CANCEL;
use crate::Registry;
use crate::base::Result;
use crate::session::{Options, SearchListener, Spec, Statistics, Tactics};

struct Printer<'a> {
    args: &'a Flatzinc,
    console: &'a mut Console,
    started: Instant,
    /// How long it took to read and model the file.
    ready_after: Option<Duration>,
    optimises: bool,
    solutions: u64,
    /// The best solution, where only the last is printed.
    held: Option<String>,
    statistics: Statistics,
}

pub fn solve(args: &Flatzinc, registry: &Registry, console: &mut Console) -> Result<()> {
    let options = Options {
        time_limit: args.time_limit.filter(|&limit| limit > 0).map(Duration::from_millis),
        max_memory: args.max_memory,
        params: args.tuning.params(),
        cancel: Some(CANCEL.clone()),
        ..Options::default()
    };
    let tactics = Tactics {
        workers: args.parallel.map_or(1, Into::into),
        seed: args.random_seed.unwrap_or(0) as u64,
        obeys_hints: !args.free_search,
        ..Tactics::default()
    };
    let (started, (ready_after, optimises, solutions, held, statistics)) =
        (Instant::now(), Default::default());
    let mut printer = Printer { args, console, started, ready_after, optimises, solutions, held, statistics };
    let result = registry.minizinc_solver().and_then(|(problem, _)| {
        let mut spec = Spec::native(registry, problem, &args.file)?;
        // MiniZinc reads the output by the names in this file.
        spec.is_alone = true;
        spec.stream(&options, tactics, &mut printer)
    });
    printer.conclude(&result)?;
    match result {
        Ok(_) => Ok(()),
        // The status line has told of it, and MiniZinc takes any other exit code for a crash.
        Err(limit) if limit.is_limit() => {
            if limit.kind() == crate::base::error::Kind::Memory {
                console.complain("unknown", &limit, Exit::Answered);
            }
            Ok(())
        }
        Err(error) => Err(error),
    }
}

impl Printer<'_> {
    fn wants_several(&self) -> bool {
        self.args.num_solutions.map_or(self.args.all_solutions, |most| most != 1)
    }

    fn conclude(&mut self, is_complete: &Result<bool>) -> Result<()> {
        let is_unbounded = self.statistics.is_runaway;
        let status = match (is_complete, self.solutions) {
            (Ok(true), _) if is_unbounded => "=====UNBOUNDED=====\n",
            (Ok(true), 0) => "=====UNSATISFIABLE=====\n",
            (Ok(true), _) => "==========\n",
            (Err(error), _) if !error.is_limit() => "=====ERROR=====\n",
            (_, 0) => "=====UNKNOWN=====\n",
            _ => "",
        };
        let best = self.held.take().filter(|_| !is_unbounded).unwrap_or_default();
        let statistics = if self.args.statistics { self.figures() } else { String::new() };
        self.console.print(&format!("{best}{status}{statistics}"))
    }

    fn figures(&self) -> String {
        let (it, total) = (self.statistics, self.started.elapsed());
        let ready = self.ready_after.unwrap_or(total);
        let figures = [
            ("initTime", Some(format!("{:.3}", ready.as_secs_f64()))),
            ("solveTime", Some(format!("{:.3}", (total - ready).as_secs_f64()))),
            ("solutions", Some(self.solutions.to_string())),
            ("variables", Some(it.variables.to_string())),
            ("propagators", Some(it.propagators.to_string())),
            ("nodes", Some(it.decisions.to_string())),
            ("failures", Some(it.conflicts.to_string())),
            ("restarts", Some(it.restarts.to_string())),
            ("objective", it.cost.map(|cost| cost.to_string())),
            ("objectiveBound", it.bound.map(|bound| bound.to_string())),
        ];
        let lines =
            figures.into_iter().filter_map(|(name, value)| Some(format!("%%%mzn-stat: {name}={}\n", value?)));
        lines.chain(["%%%mzn-stat-end\n".into()]).collect()
    }
}

impl SearchListener for Printer<'_> {
    fn begin(&mut self, optimises: bool) -> bool {
        (self.optimises, self.ready_after) = (optimises, Some(self.started.elapsed()));
        log::debug!("% read in {:.3} s", self.started.elapsed().as_secs_f64());
        if !optimises && self.wants_several() && self.args.parallel.is_some_and(|workers| workers.get() > 1) {
            self.console.idle("-p", "finding one solution or the best");
        }
        self.wants_several()
    }

    fn found(&mut self, solution: String, statistics: &Statistics) -> Result<bool> {
        self.solutions += 1;
        let cost = statistics
            .cost
            .zip(statistics.bound)
            .map(|(cost, bound)| format!(", objective {cost}, bound {bound}"));
        log::debug!(
            "% solution {} after {:.3} s and {} failures{}",
            self.solutions,
            self.started.elapsed().as_secs_f64(),
            statistics.conflicts,
            cost.unwrap_or_default()
        );
        let text = format!("{solution}{}----------\n", if solution.is_empty() { "" } else { "\n" });
        let Flatzinc { all_solutions, intermediate, num_solutions, .. } = *self.args;
        if self.optimises && !all_solutions && !intermediate && num_solutions.is_none() {
            self.held = Some(text);
        } else {
            self.console.print(&text)?;
        }
        Ok(num_solutions != Some(self.solutions))
    }

    fn end(&mut self, statistics: &Statistics) {
        self.statistics = *statistics;
    }
}
