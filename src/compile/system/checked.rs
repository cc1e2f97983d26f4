//! The rules under one case's constants, with their names resolved and their types checked.

use std::ops::RangeInclusive;

use super::evidence::{Evidence, Reading};
use super::fit::Unknown;
use super::rules::{Case, MoveDeclaration, Preference, Setting, System};
use crate::answer::Ask;
use crate::base::error::Place;
use crate::base::{Budget, Error, Result};
use crate::input::{Column, Log, LogClock, Logs};
use crate::lang::{
    Checker, Datum, Definition, Evaluator, Expr, Node, Qualifier, Scalar, Scope, Signature, Term, Type,
    Variable,
};
use crate::space::Moment;

/// A [`System`] under one case's constants, with its names resolved and its types checked.
#[derive(Debug)]
pub struct Checked {
    pub(crate) scope: Scope,
    /// The first state to try as a start, and the slots that may have any other value too.
    pub(crate) first_start: Vec<Datum>,
    pub(crate) free_slots: Vec<usize>,
    pub(crate) moves: Vec<Move>,
    pub(crate) always: Vec<Expr>,
    pub(crate) goal: Option<Expr>,
    /// The looks of a log have no conditions.
    pub(crate) looks: Vec<Expr>,
    pub(crate) readings: Vec<Reading>,
    pub(crate) evidence: Evidence,
    /// What to read of a log: the readings' columns, and then perhaps that of its sequences.
    pub(crate) columns: Vec<Column>,
    pub(crate) clock: Option<LogClock>,
    /// The inputs that the chances of starts use, and those that the chances of moves do.
    pub(crate) steering: [Vec<usize>; 2],
    pub(crate) unknowns: Vec<Unknown>,
    /// By the clock of its log.
    pub(crate) move_seconds: Option<f64>,
    pub(crate) start_chance: Option<Expr>,
    /// A state without a move may end its runs, although there are chances.
    pub(crate) dead_ends: bool,
    /// The chances of its moves may have been meant as probabilities, and not as weights.
    pub(crate) has_probabilities: bool,
    pub(crate) timeline: Option<Vec<Moment>>,
    pub(crate) modulo: Option<u64>,
    /// The question whose best runs `Count` counts.
    pub(crate) optimal: Option<Ask>,
    /// The decimal places of all its costs and bounds.
    pub(crate) places: u8,
    pub(crate) end_cost: Option<Expr>,
    pub(crate) bounds: Vec<Expr>,
    pub(crate) prefer: Vec<(Variable, Preference)>,
    pub(crate) grid: Option<Expr>,
}

#[derive(Debug)]
pub struct Move {
    pub signature: Signature,
    pub each: Vec<Qualifier>,
    pub when: Expr,
    pub set: Vec<(Expr, Expr)>,
    pub cost: Expr,
    pub is_forced: bool,
    pub chance: Option<Chance>,
}

#[derive(Debug)]
pub enum Chance {
    /// Its logarithm.
    Fixed(f64),
    Varying(Expr),
}

impl System {
    /// A reader of logs for the columns that its readings and its clock use.
    pub fn logs(&self) -> Logs {
        let readings = self.readings.iter().map(|it| &*it.column);
        Logs::of_columns(
            readings.chain(self.sequence.as_deref()).chain(self.clock.iter().flat_map(LogClock::columns)),
        )
    }

    /// Resolves names and checks types under a case's constants, and reads the case's log.
    ///
    /// # Errors
    /// If the rules, the case or the log is bad, or a limit is reached.
    pub fn check(&self, case: &Case, logs: &Logs, budget: &Budget) -> Result<Checked> {
        let checked = Checked::new(self, case, budget)?;
        let columns = (&checked.columns[..], self.clock.as_ref());
        let checked = match Evidence::logged((logs, case.log.as_deref()), columns, budget)? {
            Some(_) if checked.readings.iter().all(|it| it.is_input) => {
                let error = Error::new("a log is of no use without `readings` in the rules");
                return Err(error
                    .help("say how each column that matters depends on the state")
                    .within("log"));
            }
            Some((evidence, timeline)) => {
                let move_seconds = self.clock.as_ref().and_then(LogClock::move_seconds);
                Checked { evidence, move_seconds, timeline: Some(timeline), looks: Vec::new(), ..checked }
            }
            None => checked,
        };
        if checked.uses_columns() {
            let mut is_met = vec![false; checked.evidence.log().map_or(0, |it| it.sequences().len()).max(1)];
            for look in 0..checked.looks() {
                budget.tick(10 * checked.readings.len())?;
                let is_first = !std::mem::replace(
                    &mut is_met[checked.evidence.log().map_or(0, |it| it.sequence(look))],
                    true,
                );
                checked.check_row(&checked.evidence, look, is_first).map_err(|error| {
                    match checked.evidence.log().and_then(|log| log.source(look)) {
                        Some((file, line)) => error.placed(|_| Place::new(file, line, 1)),
                        None => error.prefixed(format_args!("look {}", look + 1)).within("seen"),
                    }
                })?;
            }
        }
        Ok(checked)
    }
}

impl AsRef<Scope> for Checked {
    fn as_ref(&self) -> &Scope {
        &self.scope
    }
}

impl Checked {
    /// Its variables, constants and symbols.
    pub fn scope(&self) -> &Scope {
        &self.scope
    }

    /// The expression by which the rules show a state, if they have one.
    pub fn grid(&self) -> Option<&Expr> {
        self.grid.as_ref()
    }

    pub(crate) fn new(rules: &System, case: &Case, budget: &Budget) -> Result<Self> {
        let mut setting = case.parse()?;
        let (written, mut setting) = (std::mem::take(&mut setting.consts), Some(setting));
        let constants = if case.data.constants.is_empty() { &written } else { &case.data.constants };
        let inputs = Vec::from_iter(rules.readings.iter().map(|reading| &reading.ty));
        let dataset = rules.tables.read(&case.data, budget)?;
        let checked = rules.consts.checked(constants, |all| {
            let mut checker =
                Checker::with_data((&dataset, all), (&rules.state, &inputs), &rules.defs, budget)?;
            let unknowns = Unknown::check_all(&mut checker, &rules.fit, rules.readings.len())?;
            checker.give_dependents(if unknowns.is_empty() { &[] } else { all })?;
            let checked =
                Self::within(checker, rules, setting.take().map_or_else(|| case.parse(), Ok)?, None)?;
            Ok(Self { unknowns, ..checked })
        })?;
        let checked = Self { modulo: case.modulo, ..checked };
        rules.consts.refuse_leftovers(constants, &checked.scope)?;
        rules.consts.refuse_strays(constants, &checked.scope).map(|()| checked)
    }

    pub(crate) fn has_chances(&self) -> bool {
        self.start_chance.is_some()
            || !self.readings.is_empty()
            || self.moves.iter().any(|it| it.chance.is_some())
    }

    /// The readings that a look has, and their values.
    #[inline]
    pub(crate) fn read_at(&self, look: usize) -> impl Iterator<Item = (&Reading, i64)> {
        let explained = (0..).zip(&self.readings).filter(|it| !it.1.is_input);
        explained.filter_map(move |(index, it)| Some((it, self.evidence.value(look, index)?)))
    }

    pub(crate) fn looks(&self) -> usize {
        let listed = || self.timeline.iter().flatten().filter(|moment| **moment == Moment::Look).count();
        self.evidence.log().map_or_else(listed, Log::rows)
    }

    /// From the least to the greatest value that a real reading has at any look.
    pub(crate) fn span_of(&self, reading: &Reading) -> RangeInclusive<f64> {
        let read = (0..self.looks()).flat_map(|look| self.read_at(look));
        let own = read.filter(|it| std::ptr::eq(it.0, reading)).map(|it| reading.datum(it.1).real());
        let (low, high) = own.fold((f64::MAX, f64::MIN), |(low, high), x| (low.min(x), high.max(x)));
        low..=high
    }

    /// Whether the chances of starts or moves depend on inputs.
    pub(crate) fn is_steered(&self) -> bool {
        self.steering.iter().any(|it| !it.is_empty())
    }

    /// Whether any chance depends on a column other than its own.
    pub(crate) fn uses_columns(&self) -> bool {
        self.is_steered() || self.readings.iter().any(|it| !it.needs.is_empty())
    }

    /// A look's columns, as chances are given them.
    pub(crate) fn row(&self, evidence: &Evidence, look: usize) -> Vec<Datum> {
        (0..)
            .zip(&self.readings)
            .map(|(index, it)| it.datum(evidence.value(look, index).unwrap_or(0)))
            .collect()
    }

    /// Refuses a look that lacks a column which one of its chances uses.
    pub(crate) fn check_row(&self, evidence: &Evidence, look: usize, is_first: bool) -> Result<()> {
        let lacks = |&&index: &&usize| evidence.value(look, index).is_none();
        let name = |index: usize| &self.readings[index].variable.name;
        if let Some(&input) = self.steering[usize::from(!is_first)].iter().find(lacks) {
            let error = Error::new(format_args!(
                "the row has no `{}`, on which its {} depends",
                name(input),
                if is_first { "start" } else { "move" }
            ));
            return Err(error
                .help("an input is not explained, so it must be given; fill it in, or make it a reading"));
        }
        let mut read = (0..self.readings.len()).filter(|index| !lacks(&index));
        read.find_map(|index| Some((index, *self.readings[index].needs.iter().find(lacks)?))).map_or(
            Ok(()),
            |(own, other)| {
                Err(Error::new(format_args!(
                    "the row has `{}`, whose chance depends on `{}`, but lacks that",
                    name(own),
                    name(other)
                ))
                .help("fill in the one, or clear the other"))
            },
        )
    }

    /// Checks the rules with this checker. An automaton gives an `input`, which is each move's first parameter.
    pub(crate) fn within(
        mut checker: Checker,
        rules: &System,
        setting: Setting,
        input: Option<(&str, &Type)>,
    ) -> Result<Self> {
        let mut columns = rules.readings.iter().enumerate().peekable();
        let mut readings = Vec::new();
        while let Some((place, input)) = columns.next_if(|it| it.1.is_input) {
            readings.push(Reading::check(&mut checker, place, input)?);
        }
        let (first_start, free_slots) =
            start(&mut checker, &Definition::merged(rules.start.iter().chain(&setting.start)))?;
        let mut moves: Vec<Move> =
            rules.moves.iter().map(|it| check_move(&mut checker, it, input)).collect::<Result<_>>()?;
        let mut condition = |node: &Node| checker.expect(node, &Type::BOOL);
        let always = rules.always.iter().map(&mut condition).collect::<Result<_>>()?;
        let goal = setting.goal.as_ref().or(rules.goal.as_ref()).map(&mut condition).transpose()?;
        let looks = setting.looks.iter().map(condition).collect::<Result<_>>()?;
        let mut number = |node: &Node| checker.amount(node);
        let mut end_cost = rules.end_cost.as_ref().map(&mut number).transpose()?;
        let mut bounds = rules.bounds.iter().map(number).collect::<Result<Vec<_>>>()?;
        let places = checker.align(
            moves.iter_mut().map(|it| &mut it.cost).chain(&mut end_cost).chain(&mut bounds).collect(),
        )?;
        let prefer = preferences(&mut checker, &rules.prefer)?;
        let grid = rules.grid.as_ref().map(|node| checker.check(node)?.into_grid(node)).transpose()?;
        let start_chance = rules.start_chance.as_ref().map(|node| checker.chance(node)).transpose()?;
        let varying = moves.iter().filter_map(|it| {
            if let Some(Chance::Varying(chance)) = &it.chance { Some(chance) } else { None }
        });
        let steering = [start_chance.iter().collect::<Vec<_>>(), varying.collect()].map(|chances| {
            chances.into_iter().flat_map(Expr::givens).filter(|&it| it < readings.len()).collect()
        });
        for (place, reading) in columns {
            readings.push(Reading::check(&mut checker, place, reading)?);
        }
        let evidence = Evidence::seen(&mut checker, &readings, &setting.read)?;

        let chances = || rules.moves.iter().filter_map(|it| it.chance.as_ref());
        let (scope, Setting { timeline, optimal, .. }) = (checker.into_scope(), setting);
        Ok(Self {
            columns: readings
                .iter()
                .map(|it| it.column(&scope))
                .chain(rules.sequence.as_deref().map(Column::of_sequences))
                .collect(),
            clock: rules.clock.clone(),
            steering,
            unknowns: Vec::new(),
            scope,
            first_start,
            free_slots,
            moves,
            always,
            goal,
            looks,
            readings,
            evidence,
            move_seconds: None,
            start_chance,
            dead_ends: rules.dead_ends,
            has_probabilities: !rules.weights && chances().next().is_some() && !chances().any(Node::is_curve),
            timeline,
            modulo: None,
            optimal,
            places,
            end_cost,
            bounds,
            prefer,
            grid,
        })
    }
}

fn preferences(checker: &mut Checker, written: &[(Node, Preference)]) -> Result<Vec<(Variable, Preference)>> {
    let mut preferences = Vec::<(Variable, _)>::new();
    for (node, preference) in written {
        let Term::Variable(index) = checker.place(node)?.term else {
            return Err(node.start().error("expected the name of a whole variable"));
        };
        let variable = &checker.scope().variables()[index];
        if preferences.iter().any(|earlier| earlier.0.name == variable.name) {
            return Err(node.start().error(format_args!("`{}` is listed twice", variable.name)));
        }
        preferences.push((variable.clone(), *preference));
    }
    Ok(preferences)
}

fn start(checker: &mut Checker, given: &[&Definition]) -> Result<(Vec<Datum>, Vec<usize>)> {
    let mut state = checker.scope().first_state();
    let mut is_free = vec![true; state.len()];
    for definition in given {
        let (name, node) = (&definition.name, &definition.value);
        let variable = checker.scope().variable(name).map_err(|error| definition.blame(error))?.clone();
        let scalars = checker.constant(node, &variable.ty)?.scalars();
        if let Some(outside) = scalars.iter().find(|scalar| !variable.allows(scalar)) {
            let (found, bounds) =
                (checker.scope().show(&variable.ty.scalar, outside), variable.universe.bounds());
            let range = matches!(variable.ty.scalar, Scalar::Int | Scalar::Set)
                .then(|| format!(", {}..={}", bounds.low, bounds.high));
            let range = range.unwrap_or_default();
            return Err(node
                .start()
                .error(format_args!("the start value {found} is outside the type of `{name}`{range}")));
        }
        state[variable.slots.clone()].clone_from_slice(&scalars);
        is_free[variable.slots].fill(false);
    }
    Ok((state, (0..is_free.len()).filter(|&slot| is_free[slot]).collect()))
}

fn check_move(
    checker: &mut Checker,
    declaration: &MoveDeclaration,
    input: Option<(&str, &Type)>,
) -> Result<Move> {
    input.into_iter().for_each(|(name, ty)| checker.bind_input(name, ty.clone()));
    let each = declaration
        .each
        .iter()
        .map(|it| checker.bind(&it.name, &it.value).map(Qualifier::For))
        .collect::<Result<_>>()?;
    let when = checker.expect(&declaration.when, &Type::BOOL)?;
    let assignment = |(place, value): &(Node, Node)| {
        let place = checker.place(place)?;
        checker.expect(value, &place.ty).map(|value| (place, value))
    };
    let set = declaration.set.iter().map(assignment).collect::<Result<_>>()?;
    let cost = checker.amount(&declaration.cost)?;
    let chance = match declaration.chance.as_ref().map(|node| checker.chance(node)).transpose()? {
        Some(fixed) if fixed.is_constant() => {
            Some(Chance::Fixed(Evaluator::new(checker.scope(), &[], checker.budget()).ln_chance(&fixed)?))
        }
        chance => chance.map(Chance::Varying),
    };
    let signature = Signature { name: declaration.name.clone(), parameters: checker.unbind() };
    Ok(Move { signature, each, when, set, cost, is_forced: declaration.is_forced, chance })
}
