//! The rules under one case's constants, with their names resolved and their types checked.

use super::evidence::{Evidence, Reading};
use super::rules::{Case, MoveDeclaration, Preference, Setting, System};
use crate::answer::Ask;
use crate::base::{Budget, Result};
use crate::input::{LogClock, Logs};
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
        Logs::of_columns(readings.chain(self.clock.iter().flat_map(LogClock::columns)))
    }

    /// Resolves names and checks types under a case's constants, and reads the case's log.
    ///
    /// # Errors
    /// If the rules, the case or the log is bad, or a limit is reached.
    pub fn check(&self, case: &Case, logs: &Logs, budget: &Budget) -> Result<Checked> {
        let checked = Checked::new(self, case, budget)?;
        let columns = (&checked.readings[..], self.clock.as_ref());
        Ok(match Evidence::logged((logs, case.log.as_deref()), columns, &checked.scope, budget)? {
            Some((evidence, timeline)) => {
                let move_seconds = self.clock.as_ref().and_then(LogClock::move_seconds);
                Checked { evidence, move_seconds, timeline: Some(timeline), looks: Vec::new(), ..checked }
            }
            None => checked,
        })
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
            let checker = Checker::with_data((&dataset, all), (&rules.state, &inputs), &rules.defs, budget)?;
            Self::within(checker, rules, setting.take().map_or_else(|| case.parse(), Ok)?, None)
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
        (0..).zip(&self.readings).filter_map(move |(index, it)| Some((it, self.evidence.value(look, index)?)))
    }

    /// Checks the rules with this checker. An automaton gives an `input`, which is each move's first parameter.
    pub(crate) fn within(
        mut checker: Checker,
        rules: &System,
        setting: Setting,
        input: Option<(&str, &Type)>,
    ) -> Result<Self> {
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
        let readings =
            rules.readings.iter().map(|it| Reading::check(&mut checker, it)).collect::<Result<Vec<_>>>()?;
        let evidence = Evidence::seen(&mut checker, &readings, &setting.read)?;

        let chances = || rules.moves.iter().filter_map(|it| it.chance.as_ref());
        let (scope, Setting { timeline, optimal, .. }) = (checker.into_scope(), setting);
        Ok(Self {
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
