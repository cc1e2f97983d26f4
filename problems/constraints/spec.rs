//! The rules and cases as they are written, and with their strings parsed.

use engine::compile::{LastChecked, MachineRules, Machines};
use engine::input::{Data, TableRules, Tables};
use engine::lang::{Constants, Def, Definition, Entries, Field, Node, Origin, Written};
use engine::network::{Pick, Prefer};
use engine::{Error, Result, Technique};
use serde::de::value::SeqAccessDeserializer;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::board::{Show, Shown};
use super::charts::Charts;
use super::voice::{self, Template};

const MOST_PARAMETERS: usize = 100;
const MOST_COSTS: usize = 100;

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Rules {
    tables: Entries<TableRules>,
    consts: Entries,
    data: Vec<String>,
    defs: Entries,
    vars: Entries,
    constraints: Vec<Constraint>,
    cost: Option<Costs>,
    clues: Entries,
    secret: Entries,
    automata: Entries<MachineRules>,
    search: Vec<Hint>,
    show: Option<Show>,
    names: Entries,
    words: Entries<Vec<String>>,
    helpers: Vec<String>,
    techniques: Vec<Technique>,
}

#[derive(Debug)]
enum Costs {
    Ranked(Vec<Written>),
    One(Written),
}

impl<'de> Deserialize<'de> for Costs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::Ranked(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Costs {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("an expression in double quotes, or a list of them")
    }

    fn visit_str<E: serde::de::Error>(self, text: &str) -> Result<Self, E> {
        Written::default().visit_str(text).map(Self::One)
    }

    fn visit_i64<E: serde::de::Error>(self, number: i64) -> Result<Self, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_u64<E: serde::de::Error>(self, number: u64) -> Result<Self, E> {
        self.visit_str(&number.to_string())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<Self, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(list)).map(Self::Ranked)
    }
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Constraint {
    name: String,
    #[serde(default)]
    each: Entries,
    when: Option<Written>,
    holds: Written,
    soft: Option<Written>,
    priority: Option<usize>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
struct Hint {
    vars: Written,
    #[serde(default)]
    pick: Pick,
    #[serde(default)]
    prefer: Prefer,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    consts: Entries,
    clues: Entries,
    constraints: Vec<Constraint>,
    #[serde(skip)]
    pub data: Data,
    #[serde(skip)]
    pub checked: LastChecked,
}

pub struct Declarations {
    pub tables: Tables,
    pub consts: Constants,
    pub defs: Vec<Def>,
    pub vars: Vec<Definition>,
    pub constraints: Vec<ConstraintDeclaration>,
    /// The most important first. There is at least one.
    pub costs: Vec<Node>,
    pub has_cost_list: bool,
    pub clues: Vec<Definition>,
    pub secret: Vec<Definition>,
    pub automata: Machines,
    pub search: Vec<(Node, Pick, Prefer)>,
    pub board: Option<Shown>,
    pub charts: Charts<Node>,
    pub names: Vec<Template<Node>>,
    pub words: Vec<(String, Vec<String>)>,
    pub helpers: Vec<String>,
    pub techniques: Vec<Technique>,
}

pub struct ConstraintDeclaration {
    pub name: String,
    pub each: Vec<Definition>,
    pub when: Option<Node>,
    pub holds: Node,
    pub soft: Option<Node>,
    /// The number, from 1, of the cost that its price adds to.
    pub priority: Option<usize>,
}

pub struct Setting {
    pub consts: Vec<Definition>,
    pub clues: Vec<Definition>,
    pub constraints: Vec<ConstraintDeclaration>,
}

impl Rules {
    pub fn parse(self) -> Result<Declarations> {
        let field = |name| Field::top(Origin::Rules, name);
        let vars = field("vars").definitions(&self.vars)?;
        if vars.is_empty() {
            return Err(
                Error::new("the rules need `vars`").help("`engine describe constraints` shows an example")
            );
        }
        let hint = |(index, it): (usize, &Hint)| {
            Ok((field("search").inner(index).inner("vars").expression(&it.vars)?, it.pick, it.prefer))
        };
        let costs = match &self.cost {
            Some(Costs::Ranked(costs)) if !(1..=MOST_COSTS).contains(&costs.len()) => {
                return Err(Error::new(format_args!("a list of costs has 1 to {MOST_COSTS}")).within("cost"));
            }
            Some(Costs::Ranked(costs)) => costs
                .iter()
                .enumerate()
                .map(|(at, it)| field("cost").inner(at).expression(it))
                .collect::<Result<_>>()?,
            Some(Costs::One(cost)) => vec![field("cost").expression(cost)?],
            None => vec![field("cost").expression("0")?],
        };
        let (board, charts) =
            self.show.map(|show| show.parse(&field("show"))).transpose()?.unwrap_or_default();
        Ok(Declarations {
            tables: Tables::new(&field("tables"), self.tables)?,
            consts: Constants::new(&field("consts"), &self.consts)?.with_data(self.data)?,
            defs: field("defs").defs(&self.defs)?,
            vars,
            constraints: parse_all(&self.constraints, &field("constraints"))?,
            costs,
            has_cost_list: matches!(self.cost, Some(Costs::Ranked(_))),
            clues: field("clues").definitions(&self.clues)?,
            secret: field("secret").definitions(&self.secret)?,
            automata: Machines::parse(self.automata, &field("automata"))?,
            search: self.search.iter().enumerate().map(hint).collect::<Result<_>>()?,
            board,
            charts,
            names: voice::parse(&self.names, &field("names"))?,
            words: self.words.into_iter().collect(),
            helpers: self.helpers,
            techniques: self.techniques,
        })
    }
}

fn parse_all(constraints: &[Constraint], field: &Field) -> Result<Vec<ConstraintDeclaration>> {
    constraints.iter().enumerate().map(|(index, it)| it.parse(&field.inner(index))).collect()
}

impl Constraint {
    fn parse(&self, field: &Field) -> Result<ConstraintDeclaration> {
        let each = field.inner("each").definitions(&self.each)?;
        if let Some(extra) = each.get(MOST_PARAMETERS) {
            return Err(extra.blame(Error::new(format_args!(
                "a constraint is over the limit of {MOST_PARAMETERS} parameters"
            ))));
        }
        let optional = |name, text: &Option<Written>| {
            text.as_ref().map(|text| field.inner(name).expression(text)).transpose()
        };
        Ok(ConstraintDeclaration {
            name: self.name.clone(),
            each,
            when: optional("when", &self.when)?,
            holds: field.inner("holds").expression(&self.holds)?,
            soft: optional("soft", &self.soft)?,
            priority: self.priority,
        })
    }
}

impl Case {
    pub fn of(data: Data) -> Self {
        Self { data, ..Self::default() }
    }

    pub fn constants(&self) -> impl Iterator<Item = &str> {
        self.consts.iter().map(|(name, _)| name).chain(self.data.constants.iter().map(|it| &*it.name))
    }

    /// The constants of the case's data file, or else those written in the case.
    pub fn own_constants<'a>(&'a self, setting: &'a Setting) -> &'a [Definition] {
        if self.data.constants.is_empty() { &setting.consts } else { &self.data.constants }
    }

    /// Its own constraints as a spec writes them.
    pub fn written_constraints(&self) -> Vec<String> {
        let written = |Constraint { name, each, when, holds, soft, priority }: &Constraint| {
            let each = Vec::from_iter(each.iter().map(|(name, over)| format!("{name:?}: {over:?}")));
            let each = (!each.is_empty()).then(|| format!(", each: {{ {} }}", each.join(", ")));
            let texts = [("when", when.as_ref()), ("holds", Some(holds)), ("soft", soft.as_ref())];
            let texts =
                texts.into_iter().filter_map(|(field, text)| Some(format!(", {field}: {:?}", &**text?)));
            let priority = priority.map(|it| format!(", priority: {it}"));
            format!("(name: {name:?}{})", String::from_iter(each.into_iter().chain(texts).chain(priority)))
        };
        self.constraints.iter().map(written).collect()
    }

    pub fn parse(&self) -> Result<Setting> {
        let field = |name| Field::top(Origin::Case, name);
        Ok(Setting {
            consts: field("consts").definitions(&self.consts)?,
            clues: field("clues").definitions(&self.clues)?,
            constraints: parse_all(&self.constraints, &field("constraints"))?,
        })
    }
}
