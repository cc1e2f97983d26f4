//! Answers cases on a pool of worker threads, and hands them over in order.
//!
//! Each worker reads a batch under a lock, answers it, and files the result under its ticket.
//! Whoever files the next ticket due passes on everything that is ready.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Condvar, Mutex, MutexGuard, OnceLock, PoisonError, RwLock};
use std::thread::{self, Scope};
use std::time::Duration;

use web_time::Instant;

use super::job::Job;
use crate::answer::event::{Listener, Verbosity};
use crate::base::guard::{on_deep_stack, spawn_deep};
use crate::base::{Budget, Params, Result, machine};
use crate::plugin::{Batch, Label};
use crate::session::load::cases::Cases;
use crate::session::render::collector::{Collector, Forms};

/// Hears the events of one case after another.
pub(crate) trait CaseListener: Listener + Send {
    fn start_case(&mut self, spec: &str, case: &Label);

    /// Ends a batch of cases. An error ends the run.
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }
}

/// Takes the next answers. An error ends the run.
pub(crate) type Sink<'a> = &'a mut (dyn FnMut(Collector) -> Result<()> + Send);

struct Shared<'a> {
    forms: Forms,
    job: &'a Job<'a>,
    /// How many other workers each one shares the memory with.
    rivals: usize,
    /// The cases, and the next ticket.
    source: Mutex<(Cases<'a>, u64)>,
    outbox: Mutex<Outbox<'a>>,
    drained: Condvar,
    /// Held for writing by a case that needs all of the memory.
    memory: RwLock<()>,
    stopped: AtomicBool,
    /// How many cases there are, as far as the first batch tells.
    cases: OnceLock<u64>,
}

struct Outbox<'a> {
    sink: Sink<'a>,
    due: u64,
    /// Answers, and the error that came after them.
    waiting: BTreeMap<u64, (Collector, Result<()>)>,
    waiting_bytes: usize,
    result: Result<()>,
}

/// Answers all the cases, each batch into a collector of its own. A listener hears events as they happen,
/// so it gets one thread.
pub(crate) fn run(
    job: &Job,
    mut listener: Option<&mut (dyn CaseListener + '_)>,
    forms: Forms,
    sink: Sink,
) -> Result<()> {
    let threads = job.options.threads.filter(|_| listener.is_none()).unwrap_or(1);
    let helpers = threads.clamp(1, machine::most_threads()) - 1;
    let shared = Shared {
        forms,
        job,
        rivals: helpers,
        source: Mutex::new((job.spec.cases(job.options)?, 0)),
        outbox: Mutex::new(Outbox {
            sink,
            due: 0,
            waiting: BTreeMap::new(),
            waiting_bytes: 0,
            result: Ok(()),
        }),
        drained: Condvar::new(),
        memory: RwLock::new(()),
        stopped: AtomicBool::new(false),
        cases: OnceLock::new(),
    };
    on_deep_stack(|| thread::scope(|scope| shared.work(scope, helpers, listener.as_deref_mut())));
    shared.outbox.into_inner().unwrap_or_else(PoisonError::into_inner).result
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Shared<'_> {
    fn work<'s>(
        &'s self,
        scope: &'s Scope<'s, '_>,
        mut helpers: usize,
        mut listener: Option<&mut (dyn CaseListener + '_)>,
    ) {
        let (mut batch, mut most) = (self.job.spec.loaded.batch(), 1);
        // People read each answer right after its trace.
        let is_read = listener.as_ref().is_some_and(|listener| listener.verbosity() != Verbosity::Silent);
        let budget = &mut self.job.options.shared_budget(self.rivals);
        let most_in_batch = if is_read { 1 } else { budget.params().batch_cases };
        while !self.stopped.load(Relaxed) && !self.job.options.is_cancelled() {
            let mut source = lock(&self.source);
            if source.0.is_finished() {
                return;
            }
            let (filled, ticket) = (source.0.fill(&mut *batch, most), source.1);
            source.1 += 1;
            let cases = *self.cases.get_or_init(|| source.0.count());
            if source.0.is_exhausted() {
                if ticket == 0 {
                    *budget = self.job.options.budget();
                }
            } else if helpers > 0 {
                // Each worker starts the next one, so a short spec starts few. Fewer is only slower.
                let others = std::mem::take(&mut helpers) - 1;
                let _ = spawn_deep(scope, move || self.work(scope, others, None));
            }
            drop(source);

            let (started, mut answers) = (Instant::now(), Collector::new(self.forms, self.job.options.style));
            let answered = self.answer(&*batch, (budget, cases), listener.as_deref_mut(), &mut answers);
            most = if started.elapsed() < Duration::from_micros(budget.params().batch_micros) {
                most_in_batch.min(most * 2)
            } else {
                most.div_ceil(2)
            };
            self.file(ticket, answers, answered.and(filled), budget.params());
        }
    }

    fn answer(
        &self,
        batch: &dyn Batch,
        (budget, cases): (&mut Budget, u64),
        mut listener: Option<&mut (dyn CaseListener + '_)>,
        out: &mut Collector,
    ) -> Result<()> {
        let mut share = Some(self.memory.read());
        for case in (0..batch.len()).map(|index| batch.get(index)) {
            if let Some(listener) = &mut listener {
                listener.start_case(self.job.spec.name(), case.label());
            }
            budget.restart();
            budget.number_case(case.label().number);
            let mut result =
                self.job.answer(case, (budget, cases), listener.as_deref_mut().map(|it| it as _), out);
            // Trying again alone makes the outcome independent of the number of threads.
            if budget.has_rivals() && result.as_ref().is_err_and(|failure| failure.lacked_memory()) {
                let time_left = budget.time_left();
                share.take();
                let alone = self.memory.write();
                result = self.job.answer(case, (&budget.alone(time_left), cases), None, out);
                drop(alone);
                share = Some(self.memory.read());
            }
            // An interrupted case is unknown like any other, so that the answers after it are printed too.
            if let Err(failure) = result {
                out.failed(self.job.spec, case.label(), *failure);
            }
        }
        listener.map_or(Ok(()), CaseListener::flush)
    }

    fn file(&self, ticket: u64, answers: Collector, end: Result<()>, params: &Params) {
        let mut outbox = lock(&self.outbox);
        outbox.waiting_bytes += answers.size();
        outbox.waiting.insert(ticket, (answers, end));
        let was_full = outbox.waiting_bytes > params.batch_waiting_bytes;
        loop {
            let due = outbox.due;
            let Some((answers, end)) = outbox.waiting.remove(&due) else { break };
            outbox.due += 1;
            outbox.waiting_bytes -= answers.size();
            if outbox.result.is_ok() {
                outbox.result = (outbox.sink)(answers).and(end);
                self.stopped.store(outbox.result.is_err(), Relaxed);
            }
        }
        if was_full {
            self.drained.notify_all();
            drop(self.drained.wait_while(outbox, |outbox| outbox.waiting_bytes > params.batch_waiting_bytes));
        }
    }
}
