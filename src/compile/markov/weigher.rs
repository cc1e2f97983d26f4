//! Runs a table's tape on blocks of rows. What that leaves without a value goes to the plain evaluator.

use super::tabulated::Tabulated;
use crate::base::chance::NEVER;
use crate::base::simd::vectorised;
use crate::base::{Budget, Error, Result};
use crate::compile::system::evidence::Evidence;
use crate::compile::system::interpreter::{Interpreter, ln_chance};
use crate::compile::system::totals::dead_end;
use crate::hmm::dense::{Chances, Counts, Entry, Sight, Stage, Weights, by_state};
use crate::hmm::ln_sum;
use crate::hmm::tape::{Registers, Run};

/// A float holds every integer up to this.
const MOST_EXACT: u64 = 1 << 53;

#[derive(Clone)]
pub(super) struct Weigher<'a> {
    pub model: &'a Tabulated,
    pub evidence: &'a Evidence,
    pub registers: Registers,
}

fn lacks_value(logarithms: &[f64]) -> bool {
    // Without an early exit, this is a vector loop.
    vectorised!(logarithms.iter().fold(false, |any, ln| any | ln.is_nan() | (*ln == f64::INFINITY)))
}

/// An integer that a float cannot hold has no value there.
#[inline]
fn on_tape(value: i64, is_real: bool) -> f64 {
    match value.unsigned_abs() {
        _ if is_real => f64::from_bits(value as u64),
        ..=MOST_EXACT => value as f64,
        _ => f64::INFINITY,
    }
}

fn normalise(logarithms: &mut [f64]) {
    let total = ln_sum(logarithms.iter().copied());
    logarithms.iter_mut().for_each(|ln| *ln = if total > NEVER { *ln - total } else { NEVER });
}

impl<'a> Weigher<'a> {
    /// At this point of the model's coordinates, and for so many stages in all.
    pub fn new(model: &'a Tabulated, evidence: &'a Evidence, (point, stages): (&[f64], usize)) -> Self {
        let numbers = model.coordinates.numbers.iter().flatten().map(|it| it.0);
        let mut registers = Registers::new(
            &model.tape,
            model.chances.iter().flatten().copied().chain(numbers),
            if stages > 1 { model.table.block() } else { 1 },
        );
        registers.set_parameters(&model.tape, point);
        Self { model, evidence, registers }
    }

    pub fn run(&mut self, stages: &[Stage], run: Run, budget: &Budget) -> Result<()> {
        let Self { model, evidence, registers } = self;
        registers.run(&model.tape, (stages.len(), run), |place, out| {
            let reading = &model.checked.readings[place];
            let (is_input, is_real) = (reading.is_input, reading.is_real());
            let number = |stage: &Stage, value: Option<i64>| {
                value
                    .filter(|_| is_input || stage.sight == Sight::Look)
                    .map_or(f64::NAN, |it| on_tape(it, is_real))
            };
            let cells = out.iter_mut().zip(stages);
            match evidence.log().map(|log| log.column(place)) {
                Some(column) => cells.for_each(|(out, it)| *out = number(it, column(it.look as usize))),
                None => {
                    cells.for_each(|(out, it)| *out = number(it, evidence.value(it.look as usize, place)))
                }
            }
        });
        budget.tick(registers.work(stages.len()))
    }

    /// Adds to the sum that is differentiated each chance of the last run's stages, times what its count gives.
    pub fn seed(&mut self, stages: usize, counts: &Counts, mut factor: impl FnMut(f64) -> f64) {
        let Self { model, registers, .. } = self;
        let [starts, moves, emissions] = &model.chances;
        for (nodes, counts) in [(starts, &counts.starts), (moves, &counts.moves)] {
            for (at, &node) in nodes.iter().enumerate().take(counts.len()) {
                registers.seed(
                    &model.tape,
                    node,
                    counts[at..].iter().step_by(nodes.len()).map(|&it| factor(it)),
                );
            }
        }
        for (&node, visits) in emissions.iter().zip(counts.visits.chunks_exact(stages.max(1))) {
            registers.seed(&model.tape, node, visits.iter().map(|&it| factor(it)));
        }
        registers.reverse(&model.tape, stages);
    }

    /// The chances of the last run's stages.
    fn read(&self, stages: &[Stage], out: &mut Weights, budget: &Budget) -> Result<()> {
        let Tabulated { checked, table, tape, chances, states, goals, .. } = self.model;
        let steered = if table.varies { stages.len() } else { usize::from(out.starts.is_empty()) };
        let mut is_whole = true;
        for ((nodes, out), rows) in chances
            .iter()
            .zip([&mut out.starts, &mut out.moves, &mut out.emissions])
            .zip([steered, steered, stages.len()])
            .filter(|it| it.1 > 0)
        {
            out.resize(nodes.len() * rows, 0.0);
            for (at, &node) in nodes.iter().enumerate() {
                out[at..]
                    .iter_mut()
                    .step_by(nodes.len())
                    .zip(self.registers.lanes(tape, node))
                    .for_each(|(out, ln)| *out = ln);
            }
            is_whole &= !lacks_value(out);
        }
        for (at, &stage) in stages.iter().enumerate() {
            if !is_whole {
                self.mend((at, stage), out, budget)?;
            }
            match (stage.sight, checked.looks.get(stage.look as usize)) {
                (Sight::Goal, _) => out.emissions[at * table.states..][..table.states].copy_from_slice(goals),
                (Sight::Look, Some(condition)) => {
                    for (ln, state) in out.emissions[at * table.states..].iter_mut().zip(states) {
                        *ln = if Interpreter::new(checked, budget).holds(condition, state)? {
                            *ln
                        } else {
                            NEVER
                        };
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Works out anew whichever of a stage's chances lack a value.
    #[cold]
    fn mend(&self, (at, stage): (usize, Stage), out: &mut Weights, budget: &Budget) -> Result<()> {
        let Tabulated { checked, table, states, origins, is_start, coordinates, .. } = self.model;
        let (starts, moves) = (
            &mut out.starts[table.part(at, table.states)],
            &mut out.moves[table.part(at, table.moves.len())],
        );
        let emissions = &mut out.emissions[at * table.states..][..table.states];
        for (own, entry) in [(&mut *starts, Entry::Start), (&mut *moves, Entry::Move)] {
            if table.varies && stage.entry != entry {
                own.fill(0.0);
            }
        }
        if !coordinates.start.is_empty() && [&*starts, &*moves, &*emissions].into_iter().any(lacks_value) {
            return Err(Error::new("a chance has no value"));
        }
        let interpreter = Interpreter {
            givens: &checked.row(self.evidence, stage.look as usize),
            ..Interpreter::new(checked, budget)
        };
        if lacks_value(starts) {
            for ((ln, state), &is_start) in starts.iter_mut().zip(states).zip(is_start) {
                *ln = if is_start { interpreter.ln_start_chance(state)? } else { NEVER };
            }
            normalise(starts);
        }
        let mut end = 0;
        for own in table.moves.chunk_by(|a, b| a.from == b.from) {
            let (range, state) = (end..end + own.len(), &states[own[0].from as usize]);
            end = range.end;
            if lacks_value(&moves[range.clone()]) {
                for (ln, (index, parameters)) in moves[range.clone()].iter_mut().zip(&origins[range.clone()])
                {
                    *ln = ln_chance(
                        &checked.moves[*index].chance,
                        &mut interpreter.evaluator(state).with_locals(parameters.clone()),
                    )?;
                }
                if moves[range.clone()].iter().all(|&ln| ln == NEVER) && !checked.dead_ends {
                    return Err(dead_end(&interpreter.name(state)));
                }
                normalise(&mut moves[range]);
            }
        }
        for (ln, state) in emissions.iter_mut().zip(states).filter(|it| lacks_value(&[*it.0])) {
            let read = (0..)
                .zip(&checked.readings)
                .filter_map(|(place, it)| Some((it, self.evidence.value(stage.look as usize, place)?)));
            *ln = read
                .map(|(reading, value)| interpreter.ln_likelihood(reading, value, state))
                .sum::<Result<_>>()?;
        }
        Ok(())
    }
}

impl Chances for Weigher<'_> {
    fn weigh(&mut self, stages: &[Stage], out: &mut Weights, budget: &Budget) -> Result<()> {
        self.run(stages, Run::ForResults, budget)?;
        self.read(stages, out, budget)
    }

    fn weigh_by_state(
        &mut self,
        stages: &[Stage],
        weights: &mut Weights,
        out: &mut Vec<f64>,
        budget: &Budget,
    ) -> Result<()> {
        let Tabulated { checked, tape, chances: [.., emissions], goals, .. } = self.model;
        self.run(stages, Run::ForResults, budget)?;
        out.clear();
        emissions.iter().for_each(|&node| self.registers.append(tape, (node, stages.len()), out));
        if lacks_value(out) || !checked.looks.is_empty() {
            return self
                .read(stages, weights, budget)
                .map(|()| by_state(&weights.emissions, stages.len(), out));
        }
        for (at, _) in stages.iter().enumerate().filter(|it| it.1.sight == Sight::Goal) {
            out[at..].iter_mut().step_by(stages.len()).zip(goals).for_each(|(ln, goal)| *ln = *goal);
        }
        Ok(())
    }
}
