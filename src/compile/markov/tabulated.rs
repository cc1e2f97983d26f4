//! All the states that a run can reach, with their moves, and the logarithm of each chance as a node of a tape.

use std::sync::Arc;

use foldhash::HashMap;

use super::coordinates::Coordinates;
use super::formulas::binary;
use super::trace::{Traced, Tracer};
use crate::base::chance::NEVER;
use crate::base::{Budget, Error, Result};
use crate::compile::space::emission::MOST_MEASURED;
use crate::compile::system::checked::{Chance, Checked};
use crate::compile::system::evidence::Evidence;
use crate::compile::system::interpreter::{Interpreter, State};
use crate::compile::system::totals::{check_moves, check_reading, dead_end};
use crate::hmm::dense::{Move, Table};
use crate::hmm::ln_sum;
use crate::hmm::tape::Binary::{Add, IfRead, LnSum, Subtract};
use crate::hmm::tape::{Node, Op, Tape};
use crate::lang::{Datum, Site};

const MOST_STATES: usize = 1 << 16;

/// Which of the rules' moves it is, and its parameters.
pub(super) type Origin = (usize, Vec<Datum>);

pub(super) struct Tabulated {
    pub checked: Arc<Checked>,
    /// In the order of their values.
    pub states: Vec<State>,
    pub names: Vec<String>,
    pub table: Table,
    pub origins: Vec<Origin>,
    pub tape: Tape,
    /// By state, by move, and by state again. Those of the starts, and those of each state's moves, sum to 1.
    pub chances: [Vec<Node>; 3],
    pub is_start: Vec<bool>,
    /// For each state, 0 or minus infinity.
    pub goals: Vec<f64>,
    /// Empty unless it is for a fit.
    pub coordinates: Coordinates,
    /// An expression that only the plain evaluator can take.
    pub opaque: Option<Site>,
}

struct Tabulator<'a> {
    interpreter: Interpreter<'a>,
    tape: Tape,
    givens: Vec<Traced>,
    opaque: Option<Site>,
}

fn too_many() -> Error {
    Error::new(format_args!("the model is over the limit of {MOST_STATES} states for this question"))
        .help("fitting, following, forecasts, inputs and sequences list every state that can be reached")
}

impl Tabulator<'_> {
    fn ln_chance(
        &mut self,
        chance: &crate::lang::Expr,
        state: &[Datum],
        parameters: Vec<Traced>,
    ) -> Result<Node> {
        self.interpreter.budget.reserve(self.tape.len() * 64)?;
        Tracer::new(&mut self.tape, self.interpreter.evaluator(state), &self.givens, &mut self.opaque)
            .ln_chance(chance, parameters)
    }

    fn constant(&self, node: Node) -> Option<f64> {
        if let &Op::Constant(bits) = self.tape.op(node) { Some(f64::from_bits(bits)) } else { None }
    }

    fn is_possible(&self, node: Node) -> bool {
        self.constant(node) != Some(NEVER)
    }

    /// Divides the chances by their sum.
    fn normalise<'n>(&mut self, nodes: impl Iterator<Item = &'n mut Node>) {
        let nodes = Vec::from_iter(nodes);
        if let Some(known) = nodes.iter().map(|it| self.constant(**it)).collect::<Option<Vec<_>>>() {
            let total = ln_sum(known.iter().copied());
            return nodes
                .into_iter()
                .zip(known)
                .for_each(|(node, ln)| *node = self.tape.constant(ln - total));
        }
        let total = nodes
            .iter()
            .map(|it| **it)
            .reduce(|a, b| binary(&mut self.tape, LnSum, a, b))
            .unwrap_or_default();
        nodes.into_iter().for_each(|node| *node = binary(&mut self.tape, Subtract, *node, total));
    }

    fn starts(&mut self) -> Result<Vec<(State, Node)>> {
        let (Interpreter { checked, budget, .. }, mut starts) = (self.interpreter, Vec::new());
        Interpreter::new(checked, budget).starts_where(|state| {
            let ln = checked
                .start_chance
                .as_ref()
                .map(|it| self.ln_chance(it, state, Vec::new()))
                .transpose()?
                .unwrap_or_else(|| self.tape.constant(0.0));
            starts.extend(self.is_possible(ln).then(|| (state.into(), ln)));
            if starts.len() > MOST_STATES { Err(too_many()) } else { Ok(false) }
        })?;
        self.normalise(starts.iter_mut().map(|it| &mut it.1));
        Ok(starts)
    }

    fn moves(&mut self, state: &[Datum]) -> Result<Vec<(State, Node, Origin)>> {
        let (Interpreter { checked, budget, .. }, mut moves) = (self.interpreter, Vec::new());
        let interpreter = Interpreter::new(checked, budget);
        for (index, declared) in checked.moves.iter().enumerate() {
            interpreter.evaluator(state).each_choice(&declared.each, &mut |evaluator| {
                let Some(next) = interpreter.outcome(index, evaluator, state)? else { return Ok(()) };
                let ln = match &declared.chance {
                    Some(Chance::Varying(chance)) => self.ln_chance(
                        chance,
                        state,
                        evaluator.locals().iter().cloned().map(Traced::Known).collect(),
                    )?,
                    &Some(Chance::Fixed(ln)) => self.tape.constant(ln),
                    None => self.tape.constant(0.0),
                };
                moves.extend(self.is_possible(ln).then(|| (next, ln, (index, evaluator.locals().into()))));
                Ok(())
            })?;
        }
        if moves.is_empty() && !checked.dead_ends && checked.has_chances() {
            return Err(dead_end(&interpreter.name(state)));
        }
        self.normalise(moves.iter_mut().map(|it| &mut it.1));
        Ok(moves)
    }

    fn emission(&mut self, state: &[Datum]) -> Result<Node> {
        let mut terms = Vec::new();
        for (place, reading) in
            self.interpreter.checked.readings.iter().enumerate().filter(|it| !it.1.is_input)
        {
            let (ln, column) = (
                self.ln_chance(&reading.chance, state, vec![self.givens[place].clone()])?,
                self.tape.add(Op::Column(place)),
            );
            terms.push(binary(&mut self.tape, IfRead, column, ln));
        }
        Ok(terms
            .into_iter()
            .reduce(|a, b| binary(&mut self.tape, Add, a, b))
            .unwrap_or_else(|| self.tape.constant(0.0)))
    }
}

impl Tabulated {
    /// For a fit, the constants of the rules' `fit` are formulas too.
    pub fn new(checked: &Arc<Checked>, is_for_fit: bool, budget: &Budget) -> Result<Self> {
        let (mut tape, mut coordinates) = (Tape::default(), Coordinates::default());
        let mut givens = Vec::from_iter(
            (0..checked.readings.len()).map(|place| Traced::Node(tape.add(Op::Column(place)))),
        );
        givens
            .extend(checked.unknowns.iter().filter(|_| is_for_fit).map(|it| coordinates.add(it, &mut tape)));
        let mut tabulator =
            Tabulator { interpreter: Interpreter::new(checked, budget), tape, givens, opaque: None };

        let starts = tabulator.starts()?;
        let mut found = Vec::from_iter(starts.iter().map(|it| it.0.clone()));
        let (mut numbers, mut moves) =
            (HashMap::<State, usize>::from_iter(found.iter().cloned().zip(0..)), Vec::new());
        for from in 0.. {
            let Some(state) = found.get(from).cloned() else { break };
            for (next, ln, origin) in tabulator.moves(&state)? {
                let to = *numbers.entry(next).or_insert_with_key(|next| {
                    found.push(next.clone());
                    found.len() - 1
                });
                moves.push(([from, to], ln, origin));
            }
            budget.reserve(moves.len() * 64)?;
            if found.len() > MOST_STATES {
                return Err(too_many());
            }
        }
        let (mut states, mut ranks) = (found.clone(), vec![0; found.len()]);
        states.sort_unstable();
        states.iter().zip(0..).for_each(|(state, rank)| ranks[numbers[state]] = rank);
        moves.sort_by_key(|it| it.0.map(|number| ranks[number]));
        let listed = moves
            .iter()
            .map(|&([from, to], ..)| Move { from: ranks[from], to: ranks[to], label: 0 })
            .collect();

        let (mut ln_starts, mut is_start) =
            (vec![tabulator.tape.constant(NEVER); states.len()], vec![false; states.len()]);
        starts
            .iter()
            .zip(&ranks)
            .for_each(|(start, &rank)| (ln_starts[rank as usize], is_start[rank as usize]) = (start.1, true));
        let emissions = states.iter().map(|state| tabulator.emission(state)).collect::<Result<_>>()?;
        let Tabulator { interpreter, tape, opaque, .. } = tabulator;
        let goals = states
            .iter()
            .map(|state| Ok(if interpreter.is_goal(state)? { 0.0 } else { NEVER }))
            .collect::<Result<_>>()?;
        Ok(Self {
            checked: checked.clone(),
            names: states.iter().map(|state| interpreter.name(state)).collect(),
            table: Table::new(states.len(), listed, checked.is_steered()),
            states,
            chances: [ln_starts, moves.iter().map(|it| it.1).collect(), emissions],
            origins: moves.into_iter().map(|it| it.2).collect(),
            tape,
            is_start,
            goals,
            coordinates,
            opaque,
        })
    }

    /// Refuses chances whose totals show a slip, at the first of these looks that has each. With the values of a fit,
    /// the moves are passed over, since their chances are divided by their sum.
    pub fn audit(
        &self,
        (evidence, looks): (&Evidence, std::ops::Range<usize>),
        fitted: &[Datum],
        budget: &Budget,
    ) -> Result<()> {
        let checked = &*self.checked;
        let givens = |look: usize| [checked.row(evidence, look), fitted.into()].concat();
        let has = |look: usize, places: &[usize]| places.iter().all(|&it| evidence.value(look, it).is_some());
        let states = &self.states[..self.states.len().min(MOST_MEASURED)];
        if let Some(look) =
            looks.clone().find(|&look| has(look, &checked.steering[1])).filter(|_| fitted.is_empty())
        {
            let interpreter = &Interpreter { givens: &givens(look), ..Interpreter::new(checked, budget) };
            for state in states {
                let moves = interpreter.successors(state, None)?;
                check_moves(
                    interpreter,
                    || state.clone(),
                    moves.iter().map(|it| (it.ln_chance, it.state == *state)),
                )?;
            }
        }
        for (place, reading) in checked.readings.iter().enumerate().filter(|it| !it.1.is_input) {
            let Some((look, value)) =
                looks.clone().find_map(|look| Some((look, evidence.value(look, place)?)))
            else {
                continue;
            };
            let interpreter = &Interpreter { givens: &givens(look), ..Interpreter::new(checked, budget) };
            states.iter().try_for_each(|state| check_reading(interpreter, (reading, value), state))?;
        }
        Ok(())
    }
}
