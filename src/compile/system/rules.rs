//! The rules and cases as they are written, and with their strings parsed.

use std::any::Any;
use std::sync::{Arc, Mutex};

use serde::Deserialize;

use super::fit::Range;
use crate::answer::Ask;
use crate::base::{Error, Result};
use crate::input::{Data, DecimalMark, LogClock, TableRules, Tables};
use crate::lang::{Constants, Def, Definition, Entries, Field, Node, Origin, Written};
use crate::space::Moment;
use crate::sweep::Gap;

const MOST_PARAMETERS: usize = 100;

/// A transition system as it is written: the `rules` of a `model` spec.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    pub(crate) tables: Entries<TableRules>,
    pub(crate) consts: Entries,
    pub(crate) data: Vec<String>,
    pub(crate) defs: Entries,
    pub(crate) state: Option<Entries>,
    pub(crate) start: Entries,
    pub(crate) moves: Option<Vec<Move>>,
    pub(crate) always: Vec<Written>,
    pub(crate) goal: Option<Written>,
    pub(crate) end_cost: Option<Written>,
    pub(crate) bounds: Vec<Written>,
    pub(crate) prefer: Entries<Preference>,
    pub(crate) show: Option<Show>,
    pub(crate) start_chance: Option<Written>,
    pub(crate) dead_ends: bool,
    pub(crate) weights: bool,
    pub(crate) readings: Entries<Reading>,
    pub(crate) inputs: Entries<Input>,
    pub(crate) clock: Option<Clock>,
    pub(crate) sequence: Option<String>,
    pub(crate) fit: Entries<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reading {
    r#type: Written,
    chance: Written,
    column: Option<String>,
    missing: Option<OneOrMore>,
    decimal_mark: Option<DecimalMark>,
}

#[derive(Debug, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = r#"expected a type such as "real", or (type: "real", column: "Outside")"#
)]
pub enum Input {
    Type(String),
    Column {
        r#type: String,
        column: Option<String>,
        missing: Option<OneOrMore>,
        decimal_mark: Option<DecimalMark>,
    },
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clock {
    column: OneOrMore,
    r#move: Written,
    format: Option<String>,
    zone: Option<String>,
    decimal_mark: Option<DecimalMark>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "expected a string in double quotes, or a list of them")]
pub enum OneOrMore {
    More(Vec<Written>),
    One(Written),
}

impl OneOrMore {
    fn texts(&self) -> Vec<String> {
        match self {
            Self::More(all) => all.iter().map(|it| it.to_string()).collect(),
            Self::One(one) => vec![one.to_string()],
        }
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Show {
    grid: Written,
}

#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq)]
pub enum Preference {
    Less,
    More,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Move {
    name: String,
    #[serde(default)]
    each: Entries,
    when: Option<Written>,
    #[serde(default)]
    set: Entries,
    cost: Option<Written>,
    #[serde(default)]
    pub forced: bool,
    pub chance: Option<Written>,
}

/// What one case adds to the [`Rules`]: constants, a start, a goal, and a timeline or a log.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    consts: Entries,
    start: Entries,
    goal: Option<Written>,
    steps: Option<u64>,
    seen: Option<Vec<Seen>>,
    /// The file that is its timeline.
    pub log: Option<String>,
    pub(crate) modulo: Option<u64>,
    optimal: Option<Written>,
    #[serde(skip)]
    pub(crate) data: Data,
    /// A place for the plugin to keep what [`System::check`] gave.
    #[serde(skip)]
    pub checked: LastChecked,
}

/// The rules as they were last checked for a case, by which its solutions are shown.
#[derive(Debug, Default)]
pub struct LastChecked(Mutex<Option<Arc<dyn Any + Send + Sync>>>);

impl LastChecked {
    /// Replaces what it holds.
    pub fn keep<T: Any + Send + Sync>(&self, checked: T) -> Arc<T> {
        let checked = Arc::new(checked);
        self.0.lock().into_iter().for_each(|mut last| *last = Some(checked.clone()));
        checked
    }

    /// What it holds, if that has this type.
    pub fn get<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.0.lock().ok()?.clone()?.downcast().ok()
    }
}

#[derive(Debug, Deserialize)]
enum Seen {
    Look(Written),
    Read(Entries),
    Gap(u64, u64),
}

/// [`Rules`] with their expressions parsed.
pub struct System {
    /// Its tables, which `--table` may replace.
    pub tables: Tables,
    /// Its constants, which `--const` may override.
    pub consts: Constants,
    pub(crate) defs: Vec<Def>,
    pub(crate) state: Vec<Definition>,
    pub(crate) start: Vec<Definition>,
    pub(crate) moves: Vec<MoveDeclaration>,
    pub(crate) always: Vec<Node>,
    pub(crate) goal: Option<Node>,
    pub(crate) end_cost: Option<Node>,
    pub(crate) bounds: Vec<Node>,
    pub(crate) prefer: Vec<(Node, Preference)>,
    pub(crate) grid: Option<Node>,
    pub(crate) start_chance: Option<Node>,
    pub(crate) dead_ends: bool,
    pub(crate) weights: bool,
    /// The inputs come first.
    pub(crate) readings: Vec<ReadingDeclaration>,
    pub(crate) clock: Option<LogClock>,
    pub(crate) sequence: Option<String>,
    pub(crate) fit: Vec<(Definition, Range)>,
}

pub struct ReadingDeclaration {
    /// Its name and its type.
    pub ty: Definition,
    pub chance: Node,
    pub is_input: bool,
    pub column: String,
    pub missing: Vec<String>,
    pub decimal_mark: Option<DecimalMark>,
}

pub struct MoveDeclaration {
    pub name: String,
    pub each: Vec<Definition>,
    pub when: Node,
    /// Places and their new values.
    pub set: Vec<(Node, Node)>,
    pub cost: Node,
    pub is_forced: bool,
    pub chance: Option<Node>,
}

#[derive(Default)]
pub struct Setting {
    pub consts: Vec<Definition>,
    pub start: Vec<Definition>,
    pub goal: Option<Node>,
    pub timeline: Option<Vec<Moment>>,
    /// For each look, its condition and what it has read.
    pub looks: Vec<Node>,
    pub read: Vec<Vec<Definition>>,
    pub optimal: Option<Ask>,
}

impl Rules {
    /// Parses every expression. `field` gives the place of each of the rules' fields in the spec.
    ///
    /// # Errors
    /// If one is bad, or `state` or `moves` is missing.
    pub fn parse(self, field: impl Fn(&str) -> Field) -> Result<System> {
        let missing = |name: &str| {
            Error::new(format_args!("a model's rules need `{name}`"))
                .help("`engine describe model` shows an example")
        };
        let (state, moves) =
            (self.state.ok_or_else(|| missing("state"))?, self.moves.ok_or_else(|| missing("moves"))?);
        let moves = moves.into_iter().enumerate().map(|(index, it)| it.parse(&field("moves").inner(index)));
        let list = |name: &str, texts: &[Written]| {
            texts
                .iter()
                .enumerate()
                .map(|(index, text)| field(name).inner(index).expression(text))
                .collect::<Result<_>>()
        };
        let prefer =
            self.prefer.into_iter().map(|(name, preference)| Ok((field("prefer").key(&name)?, preference)));
        let inputs = self.inputs.into_iter().map(|(name, it)| it.parse(name, &field("inputs")));
        let fit = self.fit.into_iter().map(|(name, range)| {
            Ok((
                field("fit").definition(&name, "0")?,
                Range::named(&range).map_err(|it| it.within(&name).within("fit"))?,
            ))
        });
        let readings = self.readings.into_iter().map(|(name, it)| it.parse(name, &field("readings")));
        Ok(System {
            tables: Tables::new(&field("tables"), self.tables)?,
            dead_ends: self.dead_ends,
            weights: self.weights,
            start_chance: self
                .start_chance
                .map(|text| field("start_chance").expression(&text))
                .transpose()?,
            readings: inputs.chain(readings).collect::<Result<_>>()?,
            sequence: self.sequence,
            fit: fit.collect::<Result<_>>()?,
            clock: self.clock.map(Clock::parse).transpose().map_err(|error| error.within("clock"))?,
            consts: Constants::new(&field("consts"), &self.consts)?.with_data(self.data)?,
            defs: field("defs").defs(&self.defs)?,
            state: field("state").definitions(&state)?,
            start: field("start").definitions(&self.start)?,
            moves: moves.collect::<Result<_>>()?,
            always: list("always", &self.always)?,
            goal: self.goal.map(|text| field("goal").expression(&text)).transpose()?,
            end_cost: self.end_cost.map(|text| field("end_cost").expression(&text)).transpose()?,
            bounds: list("bounds", &self.bounds)?,
            prefer: prefer.collect::<Result<_>>()?,
            grid: self.show.map(|show| field("show").inner("grid").expression(&show.grid)).transpose()?,
        })
    }
}

impl Reading {
    fn parse(self, name: String, readings: &Field) -> Result<ReadingDeclaration> {
        let (field, mut ty) = (readings.inner(&name), readings.definition(&name, "0")?);
        ty.value = field.inner("type").expression(&self.r#type)?;
        let chance = field.inner("chance").expression(&self.chance)?;
        Ok(ReadingDeclaration {
            ty,
            chance,
            is_input: false,
            column: self.column.unwrap_or(name),
            missing: self.missing.iter().flat_map(OneOrMore::texts).collect(),
            decimal_mark: self.decimal_mark,
        })
    }
}

impl Input {
    fn parse(self, name: String, inputs: &Field) -> Result<ReadingDeclaration> {
        let (field, mut ty) = (inputs.inner(&name), inputs.definition(&name, "0")?);
        let (column, missing, decimal_mark);
        (ty.value, column, missing, decimal_mark) = match self {
            Self::Type(text) => (field.expression(&text)?, None, None, None),
            Self::Column { r#type, column, missing, decimal_mark } => {
                (field.inner("type").expression(&r#type)?, column, missing, decimal_mark)
            }
        };
        let missing = missing.iter().flat_map(OneOrMore::texts).collect();
        Ok(ReadingDeclaration {
            ty,
            chance: inputs.inner(&name).expression("1")?,
            is_input: true,
            column: column.unwrap_or(name),
            missing,
            decimal_mark,
        })
    }
}

impl Clock {
    fn parse(self) -> Result<LogClock> {
        let columns = self.column.texts();
        let (first, others) =
            columns.split_first().ok_or_else(|| Error::new("the clock needs a column").within("column"))?;
        let mut clock = LogClock::new(first, &self.r#move).map_err(|error| error.within("move"))?;
        for column in others {
            clock = clock.with_column(column).map_err(|error| error.within("column"))?;
        }
        if let Some(format) = self.format {
            clock = clock.with_format(&format).map_err(|error| error.within("format"))?;
        }
        if let Some(zone) = self.zone {
            clock = clock.with_zone(&zone).map_err(|error| error.within("zone"))?;
        }
        if let Some(mark) = self.decimal_mark {
            clock = clock.with_decimal_mark(mark).map_err(|error| error.within("decimal_mark"))?;
        }
        Ok(clock)
    }
}

impl Move {
    fn parse(self, field: &Field) -> Result<MoveDeclaration> {
        let each = field.inner("each").definitions(&self.each)?;
        if let Some(extra) = each.get(MOST_PARAMETERS) {
            return Err(extra.blame(Error::new(format_args!(
                "a move is over the limit of {MOST_PARAMETERS} parameters"
            ))));
        }
        let assignment = |(place, value): (&str, &str)| {
            let set = field.inner("set");
            Ok((set.key(place)?, set.inner(place).expression(value)?))
        };
        Ok(MoveDeclaration {
            name: self.name,
            each,
            when: field.inner("when").expression(self.when.as_deref().unwrap_or("true"))?,
            set: self.set.iter().map(assignment).collect::<Result<_>>()?,
            cost: field.inner("cost").expression(self.cost.as_deref().unwrap_or("1"))?,
            is_forced: self.forced,
            chance: self.chance.map(|text| field.inner("chance").expression(&text)).transpose()?,
        })
    }
}

impl Case {
    /// The case whose constants are those of a data file.
    ///
    /// # Errors
    /// If the file has clues.
    pub fn of(data: Data) -> Result<Self> {
        match data.clues.first() {
            Some(clue) => {
                Err(clue.blame(Error::new("a model has no clues").help("they are for `constraints`")))
            }
            None => Ok(Self { data, ..Self::default() }),
        }
    }

    /// The names of the constants that it gives.
    pub fn constants(&self) -> impl Iterator<Item = &str> {
        self.consts.iter().map(|(name, _)| name).chain(self.data.constants.iter().map(|it| &*it.name))
    }

    pub(crate) fn parse(&self) -> Result<Setting> {
        let field = |name| Field::top(Origin::Case, name);
        let (mut looks, mut read) = (Vec::new(), Vec::new());
        let moment = |(index, seen): (usize, &Seen)| match *seen {
            Seen::Gap(min, max) => {
                Gap::new(min, max).map(Moment::Gap).map_err(|error| error.within(index).within("seen"))
            }
            Seen::Look(ref text) => {
                looks.push(field("seen").inner(index).expression(text)?);
                read.push(Vec::new());
                Ok(Moment::Look)
            }
            Seen::Read(ref values) => {
                looks.push(field("seen").inner(index).expression("true")?);
                read.push(field("seen").inner(index).definitions(values)?);
                Ok(Moment::Look)
            }
        };
        if self.log.is_some() && (self.steps.is_some() || self.seen.is_some()) {
            let error = Error::new("a case with a `log` cannot also have `steps` or `seen`");
            return Err(error.help("the log is its timeline").within("log").on_key());
        }
        let timeline = match (self.steps, &self.seen) {
            (Some(_), Some(_)) => {
                let help = "`steps: n` is short for `seen: [Gap(n, n)]`; keep one of them";
                return Err(Error::new("a case cannot have both `steps` and `seen`")
                    .help(help)
                    .within("steps")
                    .on_key());
            }
            (Some(steps), None) => Some(vec![Moment::Gap(Gap::exactly(steps))]),
            (None, Some(seen)) => Some(seen.iter().enumerate().map(moment).collect::<Result<_>>()?),
            (None, None) => None,
        };
        let optimal = match self.optimal.as_deref().map(str::to_lowercase).as_deref() {
            None | Some("false") => None,
            Some("true" | "least") => Some(Ask::Minimize),
            Some("greatest") => Some(Ask::Maximize),
            Some(_) => {
                return Err(
                    Error::new("expected `true`, `false`, `\"least\"` or `\"greatest\"`").within("optimal")
                );
            }
        };
        Ok(Setting {
            optimal,
            consts: field("consts").definitions(&self.consts)?,
            start: field("start").definitions(&self.start)?,
            goal: self.goal.as_ref().map(|text| field("goal").expression(text)).transpose()?,
            timeline,
            looks,
            read,
        })
    }
}
