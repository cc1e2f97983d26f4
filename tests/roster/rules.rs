//! Rosters as the tests see them: rules by name, read literally, and brute force over them.

use engine::Random;
use serde_json::{Value, json};

const WEEKDAYS: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
/// A day off, then the shifts.
pub const NAMES: [&str; 4] = ["-", "D", "A", "N"];

#[derive(Clone, Debug)]
pub struct Roster {
    pub employees: usize,
    pub demands: Vec<[usize; 7]>,
    /// For a day off, then for each shift.
    pub blocks: Vec<[usize; 2]>,
    pub work: [usize; 2],
    pub forbidden: Vec<Vec<usize>>,
}

pub fn run_lengths(days: &[usize], inside: impl Fn(usize) -> bool) -> Vec<usize> {
    let Some(gap) = days.iter().position(|&day| !inside(day)) else { return vec![days.len()] };
    let turned: Vec<_> = days[gap..].iter().chain(&days[..gap]).collect();
    turned.split(|&&day| !inside(day)).map(<[_]>::len).filter(|&length| length > 0).collect()
}

pub fn occurs(days: &[usize], sequence: &[usize]) -> bool {
    (0..days.len()).any(|start| (start..).zip(sequence).all(|(day, &held)| days[day % days.len()] == held))
}

impl Roster {
    /// The tightest roster that a random cycle obeys, and so a feasible one.
    pub fn planted(random: &mut Random, employees: usize, shifts: usize) -> Self {
        let (mut days, shortest) = (Vec::new(), 1 + random.below(3));
        while days.len() < 7 * employees {
            let symbol = if days.last().is_some_and(|&day| day > 0) { random.below(2) } else { 1 };
            let symbol = symbol * (1 + random.below(shifts));
            days.extend(vec![symbol; shortest + random.below(3)]);
        }
        days.truncate(7 * employees);
        let span =
            |runs: Vec<usize>| [runs.iter().min(), runs.iter().max()].map(|length| *length.unwrap_or(&1));
        let demand = |shift| {
            std::array::from_fn(|weekday| days.chunks(7).filter(|week| week[weekday] == shift).count())
        };
        let sequence =
            |random: &mut Random| (0..2 + random.below(3)).map(|_| random.below(shifts + 1)).collect();
        Self {
            employees,
            demands: (1..=shifts).map(demand).collect(),
            blocks: (0..=shifts).map(|symbol| span(run_lengths(&days, |day| day == symbol))).collect(),
            work: span(run_lengths(&days, |day| day > 0)),
            forbidden: (0..4).map(|_| sequence(random)).filter(|it: &Vec<_>| !occurs(&days, it)).collect(),
        }
    }

    /// Changes one thing, which may or may not leave a solution.
    pub fn disturb(&mut self, random: &mut Random) {
        let (shift, least) = (random.below(self.demands.len()), random.below(5));
        let block = [least, least + [0, 1, 2, 12, 1000][random.below(5)]];
        match random.below(5) {
            0 => self.demands[shift][random.below(7)] = random.below(self.employees + 2),
            1 => self.demands[shift].swap(random.below(7), random.below(7)),
            2 => self.blocks[shift + random.below(2)] = block,
            3 => self.work = block,
            _ => self.forbidden.push((0..=random.below(9)).map(|_| random.below(shift + 2)).collect()),
        }
    }

    pub fn json(&self) -> Value {
        let shift = |(it, demand)| json!({ "name": NAMES[it], "demand": demand, "block": self.blocks[it] });
        let named = |sequence: &Vec<usize>| sequence.iter().map(|&day| NAMES[day]).collect::<Vec<_>>();
        json!({
            "employees": self.employees,
            "shifts": (1..).zip(&self.demands).map(shift).collect::<Vec<_>>(),
            "work_block": self.work,
            "off_block": self.blocks[0],
            "forbidden": self.forbidden.iter().map(named).collect::<Vec<_>>(),
        })
    }

    /// The same fields in RON.
    pub fn case(&self) -> String {
        let keys = ["employees", "shifts", "name", "demand", "block", "work_block", "off_block", "forbidden"];
        let text = self.json().to_string().replace('{', "(").replace('}', ")");
        keys.iter().fold(text, |text, key| text.replace(&format!("\"{key}\""), key))
    }

    pub fn spec(&self) -> String {
        format!("(problem: \"roster\", cases: [{}])", self.case())
    }

    /// The names of the rules that a cycle breaks.
    pub fn broken(&self, days: &[usize]) -> Vec<String> {
        let mut broken = Vec::new();
        let mut runs = |name: String, [least, most]: [usize; 2], lengths: Vec<usize>| {
            broken.extend(lengths.iter().any(|length| !(least..=most).contains(length)).then_some(name));
        };
        runs("work block".into(), self.work, run_lengths(days, |day| day > 0));
        for (symbol, &block) in self.blocks.iter().enumerate() {
            let name = if symbol == 0 { "off block".into() } else { format!("block of {}", NAMES[symbol]) };
            runs(name, block, run_lengths(days, |day| day == symbol));
        }
        for sequence in self.forbidden.iter().filter(|sequence| occurs(days, sequence)) {
            broken.push(format!(
                "no {}",
                sequence.iter().map(|&day| NAMES[day]).collect::<Vec<_>>().join(" then ")
            ));
        }
        for (shift, demand) in (1..).zip(&self.demands) {
            let missed =
                (0..7).filter(|&day| days.chunks(7).filter(|week| week[day] == shift).count() != demand[day]);
            broken.extend(missed.map(|day| format!("demand for {} on {}", NAMES[shift], WEEKDAYS[day])));
        }
        broken
    }

    /// Every cycle of the right length, whatever it breaks.
    pub fn all_cycles(&self) -> impl Iterator<Item = Vec<usize>> {
        let (base, length) = (self.blocks.len(), 7 * self.employees as u32);
        (0..base.pow(length)).map(move |code| (0..length).map(|day| code / base.pow(day) % base).collect())
    }

    /// Whether some cycle obeys all the rules. Only those that meet the demands are tried.
    pub fn is_feasible(&self) -> bool {
        self.completes(&mut Vec::new(), &mut self.demands.clone())
    }

    fn completes(&self, days: &mut Vec<usize>, wanted: &mut [[usize; 7]]) -> bool {
        if days.len() == 7 * self.employees {
            return self.broken(days).is_empty();
        }
        let (weekday, weeks_left) = (days.len() % 7, self.employees - days.len() / 7);
        (0..self.blocks.len()).any(|symbol| {
            let mut wanted = wanted.to_vec();
            match symbol.checked_sub(1) {
                None if wanted.iter().map(|it| it[weekday]).sum::<usize>() >= weeks_left => return false,
                None => {}
                Some(shift) if wanted[shift][weekday] == 0 => return false,
                Some(shift) => wanted[shift][weekday] -= 1,
            }
            days.push(symbol);
            let found = self.completes(days, &mut wanted);
            days.pop();
            found
        })
    }

    pub fn assert_obeyed_by(&self, rows: &Value) -> Vec<usize> {
        let rows: Vec<[String; 7]> = serde_json::from_value(rows.clone()).unwrap();
        let days: Vec<_> =
            rows.iter().flatten().map(|day| NAMES.iter().position(|it| it == day).unwrap()).collect();
        assert_eq!((rows.len(), self.broken(&days)), (self.employees, vec![]), "{}", self.json());
        days
    }
}
