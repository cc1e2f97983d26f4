//! Posts disjunctive and cumulative resources.

use super::rules::{Lowering, Sum};
use crate::base::Result;
use crate::network::kernel::{Lit, View};
use crate::network::model::{self, Relation};
use crate::network::propagators::Backoff;
use crate::network::propagators::scheduling::{EdgeFinding, Energy, Task, Timetable, fits_i64};

fn precedes(a: &Task, b: &Task, wait: i128) -> Sum {
    Sum::of([(1, a.start), (1, a.length), (-1, b.start)], wait)
}

impl Lowering<'_> {
    /// Those that can take up something, each with its index.
    fn numbered_tasks(&mut self, tasks: &[model::Task]) -> (Vec<usize>, Vec<Task>) {
        let lowered = |it: &model::Task| {
            let [start, length, need] = [it.start, it.length, it.need].map(|var| self.map.view(var));
            Task { start, length, need, present: self.lit(it.present) }
        };
        let (tasks, domains) = (Vec::from_iter(tasks.iter().map(lowered)), &self.kernel.domains);
        let is_solid = |(_, it): &(usize, Task)| {
            domains.max(it.length) > 0 && domains.max(it.need) > 0 && !domains.is_false(it.present)
        };
        tasks.into_iter().enumerate().filter(is_solid).unzip()
    }

    pub fn disjunctive(&mut self, stated: &[model::Task], guard: Lit) -> Result<()> {
        let tasks = self.numbered_tasks(stated).1;
        if tasks.len() > self.budget.params().most_ordered_tasks {
            return self.cumulative(stated, View::constant(1), guard);
        }
        self.order(tasks, &|_, _| 0, guard)
    }

    /// Any task waits after an earlier one for the shortest way between them. Where a setup is longer than that, it only
    /// holds between neighbours, and a circuit through the tasks tells who those are.
    pub fn setups(&mut self, stated: &[model::Task], setups: &[i64], guard: Lit) -> Result<()> {
        let (numbers, tasks) = self.numbered_tasks(stated);
        let (count, setup) = (tasks.len(), |a: usize, b: usize| {
            i128::from(setups[numbers[a] * stated.len() + numbers[b]].max(0))
        });
        self.make_room(count, 20 * count)?;
        let mut waits = Vec::from_iter((0..count * count).map(|pair| setup(pair / count, pair % count)));
        for (via, task) in tasks.iter().enumerate() {
            self.budget.tick(waits.len())?;
            let length = i128::from(self.bounds(task.length).0.max(1));
            for (a, b) in (0..count * count).map(|pair| (pair / count, pair % count)) {
                waits[a * count + b] =
                    waits[a * count + b].min(waits[a * count + via] + length + waits[via * count + b]);
            }
        }
        let pairs = (0..count * count).map(|pair| (pair / count, pair % count)).filter(|(a, b)| a != b);
        if pairs.clone().any(|(a, b)| waits[a * count + b] < setup(a, b)) {
            let next = Vec::from_iter((0..=count).map(|_| self.kernel.integer(0, count as i64)));
            self.circuit(&next, true, guard)?;
            for (node, &var) in (0..).zip(&next) {
                let is_left_out = self.kernel.equals(var, node);
                self.clause(!guard, [is_left_out])?;
                match tasks.get(node as usize) {
                    Some(task) => {
                        self.equate(is_left_out, vec![!task.present, task.length.at_most(0)], guard)?
                    }
                    None => tasks.iter().try_for_each(|it| {
                        self.clause(guard, [!is_left_out, !it.present, it.length.at_most(0)])
                    })?,
                }
            }
            for (a, b) in pairs {
                let is_next = self.kernel.equals(next[a], b as i64);
                self.linear(precedes(&tasks[a], &tasks[b], setup(a, b)), Relation::AtMost, is_next)?;
            }
        }
        self.order(tasks, &|a, b| waits[a * count + b], guard)
    }

    /// Each pair gets a literal for its order, on which a search can branch and learn.
    fn order(&mut self, tasks: Vec<Task>, wait: &dyn Fn(usize, usize) -> i128, guard: Lit) -> Result<()> {
        for (first, second) in (0..tasks.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
            let (a, b) = (&tasks[first], &tasks[second]);
            let mut excuses = vec![a.length.at_most(0), b.length.at_most(0), !a.present, !b.present, !guard];
            excuses.retain(|&it| !self.kernel.domains.is_false(it));
            let is_first = self.kernel.boolean();
            let is_second = if excuses.is_empty() { !is_first } else { self.kernel.boolean() };
            self.linear(precedes(a, b, wait(first, second)), Relation::AtMost, is_first)?;
            self.linear(precedes(b, a, wait(second, first)), Relation::AtMost, is_second)?;
            if !excuses.is_empty() {
                // With an excuse neither holds, so that both have just one value.
                for (order, &excuse) in excuses.iter().flat_map(|it| [(is_first, it), (is_second, it)]) {
                    self.clause(order, [!excuse])?;
                }
                self.clause(is_first, [!is_second])?;
                self.clause(Lit::TRUE, excuses.into_iter().chain([is_first, is_second]))?;
            }
        }
        match fits_i64(&tasks, View::constant(1), &self.kernel.domains) {
            _ if tasks.len() <= 2 => Ok(()),
            true => self.post(EdgeFinding::<i64>::new(tasks), guard),
            false => self.post(EdgeFinding::<i128>::new(tasks), guard),
        }
    }

    pub fn cumulative(&mut self, tasks: &[model::Task], capacity: View, guard: Lit) -> Result<()> {
        let (tasks, params) = (self.numbered_tasks(tasks).1, self.budget.params());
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
