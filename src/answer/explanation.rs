//! What `why` finds. It is data first, so that the text and the JSON cannot disagree.

use std::fmt::{self, Display};

use serde::Serialize;
use serde_json::{Value, json};

use super::conflict::Conflict;
use super::names::{Names, folded};
use super::outcome::Assignment;
use crate::base::set::StateSet;
use crate::base::text::{counted, listed};

/// Of a constraint with more instances in a conflict, the text has only their number and some examples.
const MOST_INSTANCES: usize = 40;
const EXAMPLES: usize = 3;

/// The constraint of which this is an instance.
pub(crate) fn family(name: &str) -> &str {
    name.split(['(', '[']).next().unwrap_or(name)
}

#[derive(Debug, Default)]
pub(crate) struct Explanation {
    pub possible: bool,
    /// Numbers of looks or names of constraints.
    pub because: Vec<Value>,
    /// Where no look is to blame: the conditions on a state that cannot hold together.
    pub conditions: Vec<String>,
    pub minimal: bool,
    /// The fewest looks, by number, without which the case is possible.
    pub distrust: Option<Vec<usize>>,
    pub story: Vec<Fact>,
    pub witness: Option<Assignment>,
}

impl Explanation {
    pub fn possible(witness: Assignment) -> Self {
        Self { possible: true, witness: Some(witness), ..Self::default() }
    }

    pub fn impossible<C: Into<Value>>(conflict: &Conflict, cite: impl Fn(usize) -> C) -> Self {
        let because = conflict.members.iter().map(|&member| cite(member).into()).collect();
        Self { because, minimal: conflict.minimal, ..Self::default() }
    }

    /// The verdict on the subject, then the story, indented.
    pub fn lines(&self, subject: &str) -> Vec<String> {
        const MOST_LOOKS: usize = 30;
        let looks = |mut numbers: Vec<String>| {
            if let Some(rest @ 2..) = numbers.len().checked_sub(MOST_LOOKS) {
                numbers.splice(MOST_LOOKS.., [format!("{rest} more")]);
            }
            format!("look{} {}", if numbers.len() == 1 { "" } else { "s" }, listed(numbers))
        };
        let cited = match &self.because[..] {
            [Value::Number(_), ..] => looks(self.because.iter().map(Value::to_string).collect()),
            [] => listed(&self.conditions),
            names => {
                let names = Vec::from_iter(names.iter().filter_map(Value::as_str));
                let told = |names: &[&str]| match names.len() {
                    ..=MOST_INSTANCES => Vec::from_iter(names.iter().map(|&it| it.to_owned())),
                    many => vec![format!("{many} instances of {}", family(names[0]))],
                };
                listed(names.chunk_by(|a, b| family(a) == family(b)).flat_map(told))
            }
        };
        let mut lines = vec![match (self.possible, self.because.is_empty() && self.conditions.is_empty()) {
            (true, _) => format!("{subject} is possible"),
            (false, true) => format!("{subject} is impossible"),
            (false, false) => format!("{subject} is impossible because of {cited}"),
        }];
        let are_alike = |a: &Fact, b: &Fact| match (a, b) {
            (Fact::Constraint { name: a, .. }, Fact::Constraint { name: b, .. }) => family(a) == family(b),
            _ => false,
        };
        for facts in self.story.chunk_by(are_alike) {
            let shown = if facts.len() > MOST_INSTANCES { &facts[..EXAMPLES] } else { facts };
            lines.extend(shown.iter().map(|fact| format!("  {fact}")));
            let more = facts.len() - shown.len();
            lines.extend(
                (more > 0).then(|| format!("  … and {more} more like these, which --format json lists")),
            );
        }
        if !self.possible && !self.minimal {
            lines.push("fewer of these may be enough: that was too hard to tell within the limits".into());
        }
        if let Some(distrust) = &self.distrust {
            lines.push(format!(
                "it is possible without {}",
                looks(distrust.iter().map(usize::to_string).collect())
            ));
        }
        lines
    }

    /// Adds all but the witness to an object.
    pub fn write_json(&self, object: &mut Value) {
        object["possible"] = json!(self.possible);
        if !self.possible {
            (object["because"], object["minimal"]) = (json!(self.because), json!(self.minimal));
        }
        if !self.conditions.is_empty() {
            object["conditions"] = json!(self.conditions);
        }
        if let Some(distrust) = &self.distrust {
            object["distrust"] = json!(distrust);
        }
        let told = self.story.iter().map(|fact| {
            let mut told = serde_json::to_value(fact).unwrap_or_default();
            told["text"] = json!(fact.to_string());
            told
        });
        object["story"] = told.collect();
    }
}

/// One sentence of a story.
#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub(crate) enum Fact {
    /// A look on its own.
    Allows {
        at: String,
        states: Summary,
    },
    /// What some states at one look need at another, and what that look says to it.
    Needs {
        states: Summary,
        at: String,
        needed: Summary,
        there: String,
        left: Summary,
        objections: Vec<String>,
    },
    RulesOut {
        states: Summary,
        at: String,
        objections: Vec<String>,
    },
    Unreachable {
        state: String,
        at: String,
        reachable: Summary,
    },
    NoGoal {
        states: Summary,
        at: String,
    },
    Share {
        through: String,
        total: String,
        share: f64,
    },
    Constraint {
        name: String,
        rule: String,
    },
    Totals {
        targets: i128,
        board: i64,
    },
    Closest {
        row: usize,
        column: usize,
        pinned: bool,
        ranges: Vec<CornerRange>,
        miss: i64,
    },
    Jump {
        cycle: String,
        text: String,
    },
    /// A step of an argument, within so many nested cases.
    Deduction {
        depth: usize,
        text: String,
    },
    Remark {
        text: String,
    },
}

/// What one corner's path allows for the part of the left region above the crossing.
#[derive(Debug, Serialize)]
pub(crate) struct CornerRange {
    pub corner: &'static str,
    pub low: i64,
    pub high: i64,
}

/// A set of states, cut down to what a sentence can hold.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Summary {
    count: usize,
    /// The first and last state of the first few runs.
    runs: Vec<(String, String)>,
    complete: bool,
}

impl Summary {
    pub fn new(names: &dyn Names, step: usize, states: &StateSet) -> Self {
        const MOST_RUNS: usize = 4;
        let runs = folded(names, states, MOST_RUNS + 1);
        let named = runs.iter().map(|&(first, last)| (names.name(step, first), names.name(step, last)));
        Self {
            count: states.count(),
            runs: named.take(MOST_RUNS).collect(),
            complete: runs.len() <= MOST_RUNS,
        }
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let run = |(first, last): &(String, String)| {
            if first == last { first.clone() } else { format!("{first} to {last}") }
        };
        let runs: Vec<_> = self.runs.iter().map(run).collect();
        match (self.count, self.complete) {
            (0, _) => f.write_str("nothing"),
            (_, true) => f.write_str(&runs.join(" or ")),
            (count, false) => write!(f, "one of {count} states ({}, …)", runs.join(", ")),
        }
    }
}

pub(crate) fn percent(share: f64) -> String {
    match share * 100.0 {
        tiny if tiny < 0.05 => "<0.1%".into(),
        percent => format!("{percent:.1}%"),
    }
}

impl Display for Fact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let against = |objections: &[String], otherwise: &str| match objections {
            [] => otherwise.into(),
            [only] => only.clone(),
            [others @ .., last] => format!("each fails because {} or {last}", others.join(", ")),
        };
        match self {
            Self::Allows { at, states } => write!(f, "{at} allows {states}"),
            Self::Needs { states, at, needed, there, left, objections } => {
                write!(f, "{states} at {at} needs {needed} at {there}, ")?;
                match left.count {
                    0 => write!(f, "and there {}", against(objections, "none of that fits")),
                    _ => write!(f, "which allows only {left} of that"),
                }
            }
            Self::RulesOut { states, at, objections } => {
                write!(f, "{at} rules out {states}: {}", against(objections, "it does not fit"))
            }
            Self::Unreachable { state, at, reachable } => {
                write!(f, "{at} can then be {reachable}, but not {state}")
            }
            Self::NoGoal { states, at } => {
                write!(f, "from {states} at {at}, no run goes on to its end and the goal")
            }
            Self::Share { through, total, share } => {
                write!(f, "it lies on {through} of {} ({})", counted(total, "timeline"), percent(*share))
            }
            Self::Constraint { name, rule } => write!(f, "{name}: {rule}"),
            Self::Totals { targets, board } => {
                write!(f, "the targets add up to {targets}, the board to {board}")
            }
            Self::Closest { row, column, pinned, ranges, miss } => {
                let ranges =
                    ranges.iter().map(|it| format!("{} to {} from the {}", it.low, it.high, it.corner));
                let point = if *pinned { "the crossing point" } else { "the closest crossing point" };
                write!(f, "{point} is ({row},{column}). There the left region's sum above ")?;
                write!(f, "the point must be {}", listed(ranges))?;
                match miss {
                    0 => f.write_str("; the ranges overlap, but no sum in them is reached by all four paths"),
                    _ => write!(f, "; the ranges miss by {miss}"),
                }
            }
            Self::Jump { cycle, text } => write!(f, "{cycle}: {text}"),
            Self::Deduction { depth, text } => write!(f, "{}{text}", "  ".repeat(*depth)),
            Self::Remark { text } => f.write_str(text),
        }
    }
}
