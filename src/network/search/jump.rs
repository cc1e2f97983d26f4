//! Local search on the relaxation's rows, in the manner of feasibility jump and ViolationLS.
//!
//! A move takes one column to the value that just mends a broken row, or switches a choice of one among several. Where no
//! move helps, the broken rows get heavier. Once there is a solution, the cost is one more row, which asks for a better one.

use crate::base::{Budget, Random, Result};
use crate::network::kernel::Lit;
use crate::network::lp::{Column, Link, Relaxation, Row};

const NONE: u32 = u32::MAX;

/// Some of the numbers below a bound, from which one can be drawn.
struct Bag {
    members: Vec<u32>,
    places: Vec<u32>,
}

impl Bag {
    fn new(bound: usize) -> Self {
        Self { members: Vec::new(), places: vec![NONE; bound] }
    }

    #[inline]
    fn set(&mut self, number: u32, is_member: bool) {
        match (self.places[number as usize], is_member) {
            (NONE, true) => {
                self.places[number as usize] = self.members.len() as u32;
                self.members.push(number);
            }
            (place, false) if place != NONE => {
                self.members.swap_remove(place as usize);
                self.members.get(place as usize).inspect(|&&moved| self.places[moved as usize] = place);
                self.places[number as usize] = NONE;
            }
            _ => {}
        }
    }
}

struct Line {
    low: i64,
    high: i64,
    activity: i64,
    /// What a unit of violation weighs, and by how much that grows.
    weight: f64,
    growth: f64,
}

impl Line {
    /// By how much its activity should change, had it changed by `step`.
    #[inline]
    fn lack(&self, step: i64) -> i64 {
        let activity = self.activity + step;
        activity.max(self.low).min(self.high) - activity
    }
}

struct Unit {
    column: Column,
    link: Link,
    value: i64,
    /// Its lines, in order.
    entries: Vec<(u32, i64)>,
    choice: u32,
    /// The step of the search until which it should keep its value.
    tabu: u64,
}

/// Exactly one of some columns is 1.
struct Choice {
    /// The cheapest first.
    members: Vec<u32>,
    chosen: u32,
}

#[derive(Clone, Copy)]
struct Move {
    unit: u32,
    step: i64,
    /// The member of the same choice that becomes 0.
    replaced: u32,
}

pub(super) struct LocalSearch {
    units: Vec<Unit>,
    choices: Vec<Choice>,
    terms: Vec<Vec<(u32, i64)>>,
    lines: Vec<Line>,
    broken: Bag,
    /// The units that could be cheaper.
    dear: Bag,
    cost: i128,
    /// The most that a solution may cost, what a unit beyond that weighs, and by how much that grows.
    room: i128,
    cost_weight: (f64, f64),
    steps: u64,
    random: Random,
    moves: Vec<Move>,
    work: usize,
}

fn is_choice(row: &Row, units: &[Unit]) -> bool {
    let is_free = |&(unit, it): &(u32, i64)| {
        let Unit { column: Column { bounds: (low, high), .. }, choice, .. } = units[unit as usize];
        it == 1 && low >= 0 && high <= 1 && choice == NONE
    };
    (row.low, row.high) == (1, 1) && row.terms.iter().all(is_free)
}

impl LocalSearch {
    pub fn new(relaxation: &Relaxation, seed: u64, budget: &Budget) -> Result<Self> {
        let size =
            relaxation.rows().map(|row| 4 + row.terms.len()).sum::<usize>() + 4 * relaxation.columns().len();
        budget.reserve(40 * size).and_then(|()| budget.tick(15 * size))?;
        let unit = |(column, link): (Column, Link)| {
            let value = if column.cost < 0 { column.bounds.1 } else { column.bounds.0 };
            Unit { column, link, value, entries: Vec::new(), choice: NONE, tabu: 0 }
        };
        let mut units = Vec::from_iter(relaxation.columns().map(unit));
        let (mut choices, mut terms, mut lines) = (Vec::new(), Vec::new(), Vec::new());
        for row in relaxation.rows() {
            let mut members = Vec::from_iter(
                row.terms.iter().map(|it| it.0).filter(|&it| units[it as usize].column.bounds == (0, 1)),
            );
            if is_choice(row, &units)
                && !members.is_empty()
                && row.terms.iter().all(|it| units[it.0 as usize].column.bounds.0 == 0)
            {
                members.sort_by_key(|&it| units[it as usize].column.cost);
                for &member in &members {
                    let unit = &mut units[member as usize];
                    (unit.choice, unit.value) = (choices.len() as u32, (member == members[0]).into());
                }
                choices.push(Choice { chosen: members[0], members });
                continue;
            }
            row.terms
                .iter()
                .for_each(|&(unit, it)| units[unit as usize].entries.push((lines.len() as u32, it)));
            let mut sizes = Vec::from_iter(row.terms.iter().map(|it| it.1.unsigned_abs()));
            sizes.sort_unstable();
            let growth = sizes.get(sizes.len() / 2).map_or(1.0, |&median| 1.0 / median as f64);
            lines.push(Line { low: row.low, high: row.high, activity: 0, weight: growth, growth });
            terms.push(row.terms.clone());
        }
        let (broken, dear, random) = (Bag::new(lines.len()), Bag::new(units.len()), Random::new(seed));
        let (cost, room, cost_weight, steps, moves, work) = Default::default();
        let mut it = Self {
            units,
            choices,
            terms,
            lines,
            broken,
            dear,
            cost,
            room,
            cost_weight,
            steps,
            random,
            moves,
            work,
        };
        it.recount();
        Ok(it)
    }

    /// Goes to the solution in which the kernel's variables have these values.
    pub fn adopt(&mut self, phases: &[i64]) {
        self.go_to(|_, unit| unit.link.value_in(phases).unwrap_or(unit.value));
    }

    /// Goes to a rounding of the relaxation's optimum.
    pub fn round(&mut self, optimum: &[f64]) {
        let is_greatest = |number: usize, choice: &Choice| {
            choice.members.iter().all(|&it| optimum[it as usize] <= optimum[number])
        };
        let rounded =
            |(number, (unit, &value)): (usize, (&Unit, &f64))| match self.choices.get(unit.choice as usize) {
                Some(choice) => (value > 0.0 && is_greatest(number, choice)).into(),
                None => (value + self.random.fraction()).floor() as i64,
            };
        let values = Vec::from_iter(self.units.iter().zip(optimum).enumerate().map(rounded));
        self.go_to(|number, _| values[number as usize]);
    }

    fn go_to(&mut self, value: impl Fn(u32, &Unit) -> i64) {
        for (number, unit) in (0..).zip(&mut self.units) {
            let value = value(number, unit).clamp(unit.column.bounds.0, unit.column.bounds.1);
            match self.choices.get_mut(unit.choice as usize) {
                Some(choice) => choice.chosen = if value == 1 { number } else { choice.chosen },
                None => unit.value = value,
            }
        }
        for Choice { members, chosen } in &self.choices {
            members.iter().for_each(|&it| self.units[it as usize].value = (it == *chosen).into());
        }
        self.recount();
    }

    fn recount(&mut self) {
        for (number, (line, terms)) in (0..).zip(self.lines.iter_mut().zip(&self.terms)) {
            line.activity = terms.iter().map(|&(unit, it)| it * self.units[unit as usize].value).sum();
            line.weight = line.growth;
            self.broken.set(number, line.lack(0) != 0);
            self.work += 10 + 3 * terms.len();
        }
        self.cost = self.units.iter().map(|it| i128::from(it.column.cost) * i128::from(it.value)).sum();
        (0..self.units.len() as u32).for_each(|unit| self.review(unit));
        let prices =
            self.dear.members.iter().map(|&it| self.units[it as usize].column.cost.unsigned_abs() as f64);
        let all = self.units.iter().map(|it| it.column.cost.unsigned_abs() as f64).filter(|&it| it > 0.0);
        let usual = match self.dear.members.len() {
            0 => all.clone().sum::<f64>() / all.count().max(1) as f64,
            count => prices.sum::<f64>() / count as f64,
        };
        self.cost_weight = (usual.max(1.0).recip(), usual.max(1.0).recip());
    }

    #[inline]
    fn review(&mut self, number: u32) {
        let Unit { column: Column { cost, bounds, .. }, value, choice, .. } = self.units[number as usize];
        let is_dear = match self.choices.get(choice as usize) {
            Some(choice) => value == 1 && cost > self.units[choice.members[0] as usize].column.cost,
            None => cost > 0 && value > bounds.0 || cost < 0 && value < bounds.1,
        };
        self.dear.set(number, is_dear);
    }

    /// Searches until the work reaches `until`, for solutions that cost at most `room` and then ever less. Returns the
    /// literals that fix the last one.
    pub fn run(&mut self, room: Option<i128>, until: u64, budget: &Budget) -> Result<Option<Vec<Lit>>> {
        let (mut best, params) = (None::<Vec<i64>>, budget.params());
        self.room = room.unwrap_or(i128::MAX / 2);
        while budget.work() < until {
            budget.tick(100 + std::mem::take(&mut self.work))?;
            if self.broken.members.is_empty() && self.cost <= self.room {
                (best, self.room) = (Some(self.units.iter().map(|it| it.value).collect()), self.cost - 1);
                self.work += self.units.len();
            }
            if self.broken.members.is_empty() && self.dear.members.is_empty() {
                break;
            }
            self.step(params.jump_samples, params.jump_forced);
        }
        let fixed = |(unit, value): (&Unit, i64)| [unit.link.at_least(value), !unit.link.at_least(value + 1)];
        let linked = |values| self.units.iter().zip(values).filter(|it| it.0.link.var().is_some());
        Ok(best
            .map(|values: Vec<i64>| linked(values).flat_map(fixed).filter(|&it| it != Lit::TRUE).collect()))
    }

    fn step(&mut self, samples: usize, forced: usize) {
        self.steps += 1;
        self.moves.clear();
        let mut mending = 0;
        for _ in 0..self.broken.members.len().min(3) {
            let line = self.broken.members[self.random.below(self.broken.members.len())];
            self.propose_mending(line as usize, samples);
            mending = if mending == 0 { self.moves.len() } else { mending };
        }
        if self.cost > self.room {
            self.propose_savings(samples);
        }
        let (mut best, mut first_best) = (None::<(f64, Move)>, None);
        for at in 0..self.moves.len() {
            let (gain, it) = (self.gain(self.moves[at]), self.moves[at]);
            let age = |it: Move| self.units[it.unit as usize].tabu;
            best = best.filter(|best| (best.0, age(it)) >= (gain, age(best.1))).or(Some((gain, it)));
            first_best = if at < mending || mending == 0 { best } else { first_best };
        }
        if let Some((_, it)) = best.filter(|it| it.0 > 1e-9) {
            return self.make(it);
        }
        for &line in &self.broken.members {
            self.lines[line as usize].weight += self.lines[line as usize].growth;
        }
        self.cost_weight.0 +=
            if self.cost > self.room && self.broken.members.is_empty() { self.cost_weight.1 } else { 0.0 };
        self.work += 3 * self.broken.members.len();
        if let Some((_, it)) = first_best.filter(|_| self.random.chance(forced)) {
            self.make(it);
        }
    }

    /// Adds a move that changes a unit by about this much, if it may. A member of a choice that is to become 0 gives way
    /// to one of the first so many, with the cheaper ones more likely.
    fn propose(&mut self, number: u32, step: i64, rivals: usize) {
        let unit = &self.units[number as usize];
        let step = step.clamp(unit.column.bounds.0 - unit.value, unit.column.bounds.1 - unit.value);
        let it = match self.choices.get(unit.choice as usize) {
            _ if step == 0 || unit.tabu > self.steps => return,
            None => Move { unit: number, step, replaced: NONE },
            Some(choice) if step > 0 => Move { unit: number, step, replaced: choice.chosen },
            Some(choice) => {
                let reach = 1 + self.random.below(rivals.min(choice.members.len()));
                Move { unit: choice.members[self.random.below(reach)], step: 1, replaced: number }
            }
        };
        let is_free = |unit: u32| self.units.get(unit as usize).is_none_or(|it| it.tabu <= self.steps);
        self.moves.extend((it.unit != it.replaced && is_free(it.unit) && is_free(it.replaced)).then_some(it));
    }

    fn propose_mending(&mut self, line: usize, samples: usize) {
        let (lack, count, most) =
            (self.lines[line].lack(0), self.terms[line].len(), self.moves.len() + samples);
        let start = self.random.below(count.max(1));
        for at in (start..count).chain(0..start).take(50 * samples) {
            let (unit, coefficient) = self.terms[line][at];
            let (Unit { value, column, choice, .. }, sign) =
                (&self.units[unit as usize], lack.signum() * coefficient.signum());
            self.work += 4;
            if *value != if sign > 0 { column.bounds.1 } else { column.bounds.0 } {
                let step = sign * lack.unsigned_abs().div_ceil(coefficient.unsigned_abs()) as i64;
                let tries = if *choice != NONE && sign < 0 { 4 } else { 1 };
                (0..tries).for_each(|_| self.propose(unit, step, usize::MAX));
                if self.moves.len() >= most {
                    break;
                }
            }
        }
    }

    fn propose_savings(&mut self, samples: usize) {
        let count = self.dear.members.len();
        for at in 0..count.min(samples) {
            let number = self.dear.members[if count > samples { self.random.below(count) } else { at }];
            let Unit { column: Column { cost, .. }, choice, .. } = self.units[number as usize];
            let cheaper =
                |it: &Choice| it.members.partition_point(|&it| self.units[it as usize].column.cost < cost);
            let step =
                (((self.cost - self.room).min(1 << 60) as u64).div_ceil(cost.unsigned_abs().max(1))) as i64;
            let sign = if choice == NONE { -cost.signum() } else { -1 };
            self.propose(number, sign * step, self.choices.get(choice as usize).map_or(0, cheaper));
        }
    }

    /// How much lighter the violations get.
    fn gain(&mut self, Move { unit, step, replaced }: Move) -> f64 {
        let (own, other) = (&self.units[unit as usize], self.units.get(replaced as usize));
        let (mut gain, mut leaving) = (0.0, other.map_or(&[][..], |it| &it.entries));
        self.work += 40 + 6 * (own.entries.len() + leaving.len());
        let mut weigh = |line: u32, step: i64| {
            let line = &self.lines[line as usize];
            gain += line.weight * (line.lack(0).abs() - line.lack(step).abs()) as f64;
        };
        for &(line, coefficient) in &own.entries {
            let mut change = coefficient * step;
            while let [(earlier, lost), rest @ ..] = leaving
                && *earlier <= line
            {
                if *earlier == line {
                    change -= lost
                } else {
                    weigh(*earlier, -lost)
                }
                leaving = rest;
            }
            weigh(line, change);
        }
        leaving.iter().for_each(|&(line, lost)| weigh(line, -lost));
        let rise = own.column.cost as f64 * step as f64 - other.map_or(0.0, |it| it.column.cost as f64);
        let excess = (self.cost - self.room).clamp(-1 << 62, 1 << 62) as i64 as f64;
        // Among equals, the cheaper move is the better.
        gain + self.cost_weight.0 * (excess.max(0.0) - (excess + rise).max(0.0))
            - 1e-10 * self.cost_weight.1 * rise
    }

    fn make(&mut self, Move { unit, step, replaced }: Move) {
        if replaced != NONE {
            self.choices[self.units[unit as usize].choice as usize].chosen = unit;
            self.shift(replaced, -1);
        }
        self.shift(unit, step);
    }

    fn shift(&mut self, number: u32, step: i64) {
        let unit = &mut self.units[number as usize];
        (unit.value, unit.tabu) = (unit.value + step, self.steps + 2 + self.random.below(4) as u64);
        self.cost += i128::from(unit.column.cost) * i128::from(step);
        for &(number, coefficient) in &unit.entries {
            let line = &mut self.lines[number as usize];
            line.activity += coefficient * step;
            self.broken.set(number, line.lack(0) != 0);
        }
        self.work += 20 + 8 * unit.entries.len();
        self.review(number);
    }
}
