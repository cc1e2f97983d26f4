//! `Fit`: the log likelihood of a table, with its gradient, and what is made of its maximum.

use std::sync::Mutex;

use smallvec::SmallVec;

use super::stages::Stages;
use super::tabulated::Tabulated;
use super::weigher::Weigher;
use crate::answer::fitted::{Entry, Estimate, Fitted};
use crate::answer::outcome::Outcome;
use crate::answer::tactics::Tactics;
use crate::base::error::unless_faulty;
use crate::base::{Budget, Random, Result};
use crate::hmm::dense::{Alphabet, Counts, Detail, Sight, Slab, Stage, expect};
use crate::hmm::fit::{Coordinate, Likelihood, Slope, maximise};
use crate::hmm::tape::Run;
use crate::lang::Datum;

/// The information is estimated from so many draws. The blocks of a log share theirs, but each has at least one.
const DRAWS: usize = 64;

struct LogLikelihood<'a> {
    model: &'a Tabulated,
    stages: &'a Stages,
    workers: usize,
    /// For each coordinate.
    is_emitted: Vec<bool>,
    /// For each part.
    alphabets: Vec<Option<Alphabet>>,
    /// The memory of the last passes, for the next.
    spare: Mutex<Vec<Slab>>,
}

impl<'a> LogLikelihood<'a> {
    fn new(model: &'a Tabulated, stages: &'a Stages, workers: usize) -> Self {
        let checked = &model.checked;
        let row = |stage: Stage| {
            let places = 0..if stage.sight == Sight::Look { checked.readings.len() } else { 0 };
            let values = places.map(|place| checked.evidence.value(stage.look as usize, place));
            (stage.sight, SmallVec::<[_; 2]>::from_iter(values))
        };
        let alphabet =
            |part: &Vec<Stage>| Alphabet::of(&model.table, part, row).filter(|_| checked.looks.is_empty());
        let mut is_emitted = vec![false; model.coordinates.start.len()];
        model.tape.parameters_of(&model.chances[2]).for_each(|place| is_emitted[place] = true);
        Self {
            model,
            stages,
            workers,
            is_emitted,
            alphabets: stages.parts.iter().map(alphabet).collect(),
            spare: Mutex::default(),
        }
    }
    /// The gradient is an expectation under the posterior (Fisher's identity), so one pass forward and back gives it.
    /// With random signs on the roots of the counts, the square of the same sum estimates the information.
    fn slope_of(
        &self,
        weigher: &mut Weigher,
        (number, part): (usize, &[Stage]),
        (point, detail, draws): (&[f64], Detail, usize),
        budget: &Budget,
    ) -> Result<Option<Slope>> {
        let (Tabulated { table, tape, coordinates, .. }, mut random) =
            (self.model, Random::new(part[0].look.into()));
        let (size, alphabet) = (coordinates.start.len(), self.alphabets[number].as_ref());
        let (mut gradient, mut information) = (vec![0.0; size], vec![0.0; size]);
        let mut gather = |weigher: &mut Weigher| {
            gradient.iter_mut().zip(weigher.registers.gradient(tape, size)).for_each(|(sum, it)| *sum += it)
        };
        let learn = |weigher: &mut Weigher, stages: &[Stage], counts: &Counts| {
            let draws = if counts.is_whole && draws > 0 { DRAWS } else { draws };
            weigher.run(stages, Run::ForReverse, budget)?;
            weigher.seed(stages.len(), counts, |count| count);
            if draws > 0 {
                gather(weigher);
            }
            for _ in 0..draws {
                let mut signs = 0;
                weigher.seed(stages.len(), counts, |count| {
                    signs = if signs > 1 { signs >> 1 } else { random.range(1 << 61..=i64::MAX) };
                    if signs & 1 == 0 { count.sqrt() } else { -count.sqrt() }
                });
                information
                    .iter_mut()
                    .zip(weigher.registers.gradient(tape, size))
                    .for_each(|(sum, it)| *sum += it * it / draws as f64);
            }
            budget.tick((1 + draws) * weigher.registers.work(stages.len()))
        };
        let mut slab = self.spare.lock().ok().and_then(|mut it| it.pop()).unwrap_or_default();
        let emitted = point.iter().zip(&self.is_emitted).filter(|it| *it.1).map(|it| it.0.to_bits());
        slab.set_key(emitted.chain([number as u64]).collect());
        let ln =
            unless_faulty(expect((table, part), (weigher, alphabet), (&mut slab, detail), learn, budget))?
                .and_then(Result::ok);
        self.spare.lock().into_iter().for_each(|mut it| it.push(std::mem::take(&mut slab)));
        gather(weigher);
        Ok(ln.map(|ln| Slope { ln, gradient, information }))
    }
}

impl Likelihood for LogLikelihood<'_> {
    fn coordinates(&self) -> &[Coordinate] {
        &self.model.coordinates.kinds
    }

    fn looks(&self) -> usize {
        self.model.checked.looks()
    }

    fn is_emitted(&self, at: usize) -> bool {
        self.is_emitted[at]
    }

    fn slope(&self, point: &[f64], detail: Detail, budget: &Budget) -> Result<Option<Slope>> {
        let Self { model, stages, workers, .. } = *self;

        let length: usize = stages.parts.iter().map(Vec::len).sum();
        let draws = if detail == Detail::Information {
            DRAWS.div_ceil(length.div_ceil(model.table.block()))
        } else {
            0
        };
        let weigher = || Weigher::new(model, &model.checked.evidence, (point, length));
        let parts = stages.map(
            workers,
            weigher,
            |weigher, part, budget| self.slope_of(weigher, part, (point, detail, draws), budget),
            budget,
        )?;
        let add =
            |sums: &mut [f64], more: Vec<f64>| sums.iter_mut().zip(more).for_each(|(sum, it)| *sum += it);
        let total = parts.into_iter().reduce(|total, part| {
            let (mut total, part) = total.zip(part)?;
            add(&mut total.gradient, part.gradient);
            add(&mut total.information, part.information);
            Some(Slope { ln: total.ln + part.ln, ..total })
        });
        Ok(total
            .flatten()
            .filter(|it| it.gradient.iter().chain(&it.information).chain([&it.ln]).all(|it| it.is_finite())))
    }
}

/// `None` if the start has no likelihood, or no gradient.
pub(super) fn fit(
    model: &Tabulated,
    stages: &Stages,
    tactics: Tactics,
    budget: &Budget,
) -> Result<Option<Outcome>> {
    let Tabulated { checked, tape, coordinates, .. } = model;
    let likelihood = LogLikelihood::new(model, stages, tactics.workers);
    let Some(maximum) = maximise(&likelihood, &coordinates.start, (tactics.restarts, tactics.seed), budget)?
    else {
        return Ok(None);
    };
    let (summit, mut numbers) = (&maximum.summit, coordinates.numbers.iter());
    let mut registers = Weigher::new(model, &checked.evidence, (&summit.point, 1)).registers;
    let (consts, undetermined, at_end, collapsed, held) = Default::default();
    let mut fitted = Fitted {
        consts,
        log_likelihood: summit.slope.ln,
        converged: summit.is_converged,
        undetermined,
        at_end,
        collapsed,
        held,
    };
    for unknown in &checked.unknowns {
        let mut entries = Vec::new();
        for (at, (&start, number)) in unknown.start.iter().zip(&mut numbers).enumerate() {
            let mut entry = Entry { name: unknown.name_of(at), value: start, error: None };
            if let &Some((node, place)) = number {
                entry.value = registers.lanes(tape, node).next().unwrap_or(start);
                registers.seed(tape, node, [1.0].into_iter());
                let gradient = registers.gradient(tape, summit.point.len());
                match &maximum.curvature {
                    Some(curvature) if curvature.is_at_end[place] => fitted.at_end.push(entry.name.clone()),
                    Some(curvature) => {
                        entry.error = curvature.error(&gradient);
                        fitted.undetermined.extend(entry.error.is_none().then(|| entry.name.clone()));
                    }
                    None => {}
                }
                fitted.collapsed.extend(summit.collapsed.contains(&place).then(|| entry.name.clone()));
            } else {
                fitted.held.push(entry.name.clone());
            }
            entries.push(entry);
        }
        fitted.consts.push(Estimate {
            name: unknown.name.clone(),
            lengths: unknown.ty.lengths.to_vec(),
            entries,
        });
    }
    let datum = |it: &Estimate| {
        Datum::shaped(&it.lengths, &mut it.entries.iter().map(|it| Datum::Real((it.value + 0.0).to_bits())))
    };
    let values = Vec::from_iter(fitted.consts.iter().map(datum));
    model.audit((&checked.evidence, 0..checked.looks()), &values, &budget.for_salvage(u64::MAX)).map_err(|error| {
        let help = "a fit raises each chance as far as it may; write the last of them as 1 less the others, or give them the range `shares`";
        if error.is_limit() { error } else { error.prefixed("with the fitted constants").help(help) }
    })?;
    let outcome = Outcome::Fit(Some(fitted.into()));
    match maximum.limit {
        Some(limit) => Outcome::stopped(limit, outcome, None).map(Some),
        None => Ok(Some(outcome)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compile::{Case, Rules};
    use crate::lang::{Field, Origin};

    /// Each takes `x`, an input `u`, a count `k`, the state `s` and the constants `a`, `b`, `p` and `w`.
    const CHANCES: [&str; 9] = [
        "normal(x, a[s] + a[2] * u, b[s])",
        "p * normal(x, a[s], b[0]) + (1 - p) * normal(x, 0, 3 * b[1])",
        "gamma(x, b[s], b[2] + k)",
        "lognormal(x, a[s] * u, sqrt(b[s]))",
        "exponential(x, if u > 0.5 && k in 1..3 { b[s] } else { exp(a[k % 3]) })",
        "exp(-abs(x - a[s]) / b[s]) / (2 * b[s])",
        "sum(i in 0..3, w[i] * normal(x, a[i] * s, twice[i]))",
        "normal(x, max([a[i] * u for i in 0..3]), min(b[s], 1 + ln(1 + b[2])))",
        "normal(x, [[a[0], a[1]], [a[2], 0]][k / 3][s], 1)",
    ];

    #[test]
    fn the_gradient_is_that_of_finite_differences() {
        for (seed, chance) in (0..).zip(CHANCES.iter().flat_map(|&it| [it; 3])) {
            let (mut random, budget) = (Random::new(seed), &Budget::default());
            // Moves that vary take the general pass, and the others the striped one. Coarse rows make an alphabet.
            let (flip, levels) = [("p * exp(a[s] * u)", 100), ("p", 100), ("p", 2)][seed as usize % 3];
            let rules = format!(
                r#"#![enable(implicit_some)] (
                consts: {{ "a": "[0.3, 1.2, -0.4]", "b": "[0.8, 1.7, 1.1]", "p": "0.3", "w": "[0.2, 0.3, 0.5]", "twice": "[2 * it for it in b]" }},
                fit: {{ "a": "real", "b": "positive", "p": "chance", "w": "shares" }},
                state: {{ "s": "0..2" }}, start_chance: "w[s]", inputs: {{ "u": "real" }}, sequence: "run",
                clock: (column: "t", move: "1"),
                moves: [(name: "stay", chance: "1 - p"), (name: "flip", set: {{ "s": "1 - s" }}, chance: "{flip}")],
                readings: {{
                    "k": (type: "0..6", chance: "if s == 0 {{ binomial(k, 5, p) }} else {{ poisson(k, b[2]) }}"),
                    "x": (type: "real", chance: "{chance}"),
                }},
            )"#
            );
            let row = |at: usize| {
                let x = if random.chance(15) {
                    String::new()
                } else {
                    format!("{:.2}", 0.1 + 3.0 * random.below(levels) as f64 / levels as f64)
                };
                format!(
                    "{},{},{:.2},{},{x}\n",
                    at % 3,
                    at * 2 / 3 + at / 100 * 5,
                    (0.5 + random.below(levels) as f64) / levels as f64,
                    random.below(6)
                )
            };
            let log = format!("run,t,u,k,x\n{}", String::from_iter((0..600).map(row)));
            let system = ron::from_str::<Rules>(&rules)
                .unwrap()
                .parse(|name| Field::top(Origin::Rules, name))
                .unwrap();
            let mut logs = system.logs();
            logs.replace_with("log", std::sync::Arc::new(log.into_bytes()));
            let checked = &system.check(&Case::default(), &logs, budget).unwrap().into();
            let (model, stages) =
                (&Tabulated::new(checked, true, budget).unwrap(), &Stages::of(checked, budget).unwrap());
            let at = |point: &[f64]| {
                LogLikelihood::new(model, stages, 1)
                    .slope(point, Detail::Emissions, budget)
                    .unwrap()
                    .expect(chance)
            };
            let start = &model.coordinates.start;
            for (place, slope) in at(start).gradient.into_iter().enumerate() {
                let [up, down] = [1e-5, -1e-5].map(|step| {
                    at(&[&start[..place], &[start[place] + step], &start[place + 1..]].concat()).ln
                });
                assert!(
                    ((up - down) / 2e-5 - slope).abs() < 1e-5 * (1.0 + slope.abs()),
                    "{chance}, by {place}: {slope} and {}",
                    (up - down) / 2e-5
                );
            }
        }
    }
}
