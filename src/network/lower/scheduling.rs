//! Posts disjunctive and cumulative resources.

use super::rules::{Lowering, Sum};
use crate::base::Result;
use crate::network::kernel::{Lit, View};
use crate::network::model::{self, Relation};
use crate::network::propagators::Backoff;
use crate::network::propagators::scheduling::{EdgeFinding, Energy, Task, Timetable, fits_i64};

impl Lowering<'_> {
    /// Those that can take up something.
    fn tasks(&mut self, tasks: &[model::Task]) -> Vec<Task> {
        let lowered = |it: &model::Task| {
            let [start, length, need] = [it.start, it.length, it.need].map(|var| self.map.view(var));
            Task { start, length, need, present: self.lit(it.present) }
        };
        let (mut tasks, domains) = (Vec::from_iter(tasks.iter().map(lowered)), &self.kernel.domains);
        tasks.retain(|it| {
            domains.max(it.length) > 0 && domains.max(it.need) > 0 && !domains.is_false(it.present)
        });
        tasks
    }

    /// Each pair gets a literal for its order, on which a search can branch and learn.
    pub fn disjunctive(&mut self, stated: &[model::Task], guard: Lit) -> Result<()> {
        let tasks = self.tasks(stated);
        if tasks.len() > self.budget.params().most_ordered_tasks {
            return self.cumulative(stated, View::constant(1), guard);
        }
        let precedes = |a: &Task, b: &Task| Sum::of([(1, a.start), (1, a.length), (-1, b.start)], 0);
        for (a, b) in
            (0..tasks.len()).flat_map(|b| (0..b).map(move |a| (a, b))).map(|(a, b)| (&tasks[a], &tasks[b]))
        {
            let excuses = [a.length.at_most(0), b.length.at_most(0), !a.present, !b.present, !guard];
            if excuses.iter().all(|&it| self.kernel.domains.is_false(it)) {
                let is_first = self.kernel.boolean();
                self.linear(precedes(a, b), Relation::AtMost, is_first)?;
                self.linear(precedes(b, a), Relation::AtMost, !is_first)?;
            } else {
                let orders = [self.reified(precedes(a, b))?, self.reified(precedes(b, a))?];
                self.clause(guard, orders.into_iter().chain(excuses))?;
            }
        }
        match fits_i64(&tasks, View::constant(1), &self.kernel.domains) {
            _ if tasks.len() <= 2 => Ok(()),
            true => self.post(EdgeFinding::<i64>::new(tasks), guard),
            false => self.post(EdgeFinding::<i128>::new(tasks), guard),
        }
    }

    pub fn cumulative(&mut self, tasks: &[model::Task], capacity: View, guard: Lit) -> Result<()> {
        let (tasks, params) = (self.tasks(tasks), self.budget.params());
        if self.is_for_search
            && (4..=params.most_energetic_tasks).contains(&tasks.len())
            && let Some(energy) =
                Energy::new(&tasks, capacity, Backoff::new(params.energy_patience), &self.kernel.domains)
        {
            self.post(energy, guard)?;
        }
        let domains = &mut self.kernel.domains;
        if fits_i64(&tasks, capacity, domains) {
            let timetable = Timetable::<i64>::new(tasks, capacity, domains);
            self.post(timetable, guard)
        } else {
            let timetable = Timetable::<i128>::new(tasks, capacity, domains);
            self.post(timetable, guard)
        }
    }
}
