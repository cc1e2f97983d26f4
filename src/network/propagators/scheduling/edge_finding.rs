//! Tasks that take turns, by edge finding: a task that cannot fit among some others comes after them all.

use super::task::{Task, Time, TimeWindow};
use crate::network::propagators::prelude::*;

/// It adds strength to the literals that order each pair.
pub(crate) struct EdgeFinding<T> {
    tasks: Vec<Task>,
    windows: Vec<TimeWindow<T>>,
    /// Those of the tasks that may yet be absent.
    options: Vec<TimeWindow<T>>,
    deadlines: Vec<T>,
    /// For the due tasks from each position on: their total length, and the earliest end of some of
    /// them with the position from which those are taken.
    suffixes: Vec<(T, T, usize)>,
}

impl<T: Time> EdgeFinding<T> {
    pub fn new(tasks: Vec<Task>) -> Self {
        Self { tasks, windows: Vec::new(), options: Vec::new(), deadlines: Vec::new(), suffixes: Vec::new() }
    }

    fn push_starts(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        let Self { tasks, windows, options, deadlines, suffixes } = self;
        windows.sort_unstable_by_key(|task| task.earliest);
        deadlines.clear();
        deadlines.extend(windows.iter().map(|task| task.latest + task.length));
        deadlines.sort_unstable();
        deadlines.dedup();
        cx.spend(2 * windows.len() * deadlines.len());
        suffixes.clear();
        suffixes.resize(windows.len() + 1, (T::zero(), T::min_value(), 0));
        let longest = windows.iter().map(|task| task.length).max().unwrap_or_default();
        for &deadline in &*deadlines {
            let is_due = |task: &TimeWindow<T>| task.latest + task.length <= deadline;
            // The due tasks from `first` on lie between `from` and the deadline, and those from `tight` on start later still.
            let facts = |first: usize, from: T, tight: usize| {
                let mut facts = Vec::new();
                for (at, task) in windows.iter().enumerate().skip(first).filter(|(_, task)| is_due(task)) {
                    let floor = if at >= tight { windows[tight].earliest } else { from };
                    task.cite((floor, Some(deadline - task.length)), tasks, &mut facts);
                }
                facts
            };
            for (at, task) in windows.iter().enumerate().rev() {
                let (mut total, mut end, mut tight) = suffixes[at + 1];
                if is_due(task) {
                    total += task.length;
                    (end, tight) = (end, tight).max((task.earliest + total, at));
                    if end > deadline {
                        return cx.fail(Because::Of(&facts(at, task.earliest, at)));
                    }
                }
                suffixes[at] = (total, end, tight);
            }
            // A task that would overload the due ones is absent.
            for option in options.iter().filter(|it| is_due(it) && suffixes[0].1 + it.length > deadline) {
                let later = windows.partition_point(|task| task.earliest < option.earliest);
                let earlier =
                    (0..later).filter(|&at| is_due(&windows[at])).map(|at| (windows[at].earliest, at));
                let is_overloaded =
                    |&(from, first): &(T, usize)| from + suffixes[first].0 + option.length > deadline;
                cx.spend(later);
                if let Some((from, first)) = earlier.chain([(option.earliest, later)]).rfind(is_overloaded) {
                    let mut facts = facts(first, from, windows.len());
                    option.cite_bounds((from, Some(deadline - option.length)), tasks, &mut facts);
                    cx.set(!tasks[option.task as usize].present, Because::Of(&facts))?;
                }
            }
            if suffixes[0].1 + longest <= deadline {
                continue;
            }
            // The due task so far from which the others end latest.
            let mut fullest = None::<(T, usize)>;
            for (at, task) in windows.iter().enumerate() {
                let from_here = (task.earliest + suffixes[at].0, at);
                if is_due(task) {
                    fullest = fullest.max(Some(from_here));
                    continue;
                }
                let Some((_, first)) =
                    fullest.into_iter().chain([from_here]).find(|it| it.0 + task.length > deadline)
                else {
                    continue;
                };
                let (_, end, tight) = suffixes[first];
                if end > task.earliest && !cx.is_true(task.starts_from(end, tasks)) {
                    let from = deadline + T::one() - suffixes[first].0 - task.length;
                    let mut facts = facts(first, from, tight);
                    task.cite((from, None), tasks, &mut facts);
                    cx.set(task.starts_from(end, tasks), Because::Of(&facts))?;
                }
            }
        }
        Ok(())
    }
}

impl<T: Time> Propagator for EdgeFinding<T> {
    fn propagate(&mut self, cx: &mut Propagation) -> Result<(), Halt> {
        self.windows.clear();
        let present = (0..self.tasks.len()).filter(|&task| cx.is_true(self.tasks[task].present));
        self.windows
            .extend(present.map(|task| TimeWindow::of(task, &self.tasks, cx)).filter(TimeWindow::is_solid));
        self.options.clear();
        let open = (0..self.tasks.len())
            .filter(|&it| !cx.is_true(self.tasks[it].present) && !cx.is_false(self.tasks[it].present));
        self.options
            .extend(open.map(|task| TimeWindow::of(task, &self.tasks, cx)).filter(TimeWindow::is_solid));
        self.push_starts(cx)?;
        self.windows.iter_mut().chain(&mut self.options).for_each(|window| *window = window.mirrored());
        self.push_starts(cx)
    }

    fn wakes(&self) -> Vec<Wake> {
        self.tasks
            .iter()
            .flat_map(|task| [Wake::Bounds(task.start), Wake::Min(task.length), Wake::Toward(task.present)])
            .collect()
    }

    fn priority(&self) -> Priority {
        Priority::Dear
    }

    fn residue(&mut self, _: &Domains, _: bool, _: &mut Residue) -> bool {
        true
    }
}
