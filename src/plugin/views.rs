//! What a plugin sees of an answer when it puts it into words.

use std::fmt::{self, Display};

use serde_json::{Value, json};

use crate::answer::names::{Names, Order, folded};
use crate::answer::outcome::{Assignment, Finding};
use crate::base::set::StateSet;
use crate::base::text::{counted, printable};

/// Where the text of a solution is going.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Style {
    /// To a terminal, where a drawing is welcome.
    pub terminal: bool,
    /// ANSI colours may be used.
    pub color: bool,
    /// Candidates are wanted as a grid, where the problem has one.
    pub grid: bool,
    /// The answer is for people and not for a judge, so it is told in words.
    pub pretty: bool,
}

/// One solution. Its `Display` is the engine's own text for it.
#[derive(Clone, Copy)]
pub struct Solution<'a> {
    pub(crate) assignment: &'a Assignment,
    pub(crate) names: &'a dyn Names,
}

impl<'a> Solution<'a> {
    /// The state at each look of a chain, or the value of each variable of a network. The other
    /// constructors of [`Model`](crate::Model) say what theirs are.
    #[inline]
    pub fn values(self) -> &'a [i64] {
        &self.assignment.values
    }

    /// The name of each state or value.
    pub fn names(self) -> Vec<String> {
        match &self.assignment.run {
            Some(run) => run.states.clone(),
            None => {
                (0..).zip(self.values()).map(|(step, &state)| self.names.value_name(step, state)).collect()
            }
        }
    }

    /// The name of each move of a space's run. Other solutions have none.
    pub fn moves(self) -> &'a [String] {
        self.assignment.run.as_ref().map_or(&[], |run| &run.moves)
    }

    /// The engine's own JSON for it: its `states` by name, and a run's `moves` and `gaps`.
    pub fn to_json(self) -> Value {
        match &self.assignment.run {
            Some(run) => json!(run),
            None => json!({ "states": self.names() }),
        }
    }
}

impl Display for Solution<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(run) = &self.assignment.run else {
            let joint = if self.names.order() == Order::Arbitrary { " | " } else { " " };
            return f.write_str(&printable(&self.names().join(joint)));
        };
        let width = run.moves.iter().map(|name| name.chars().count()).max().unwrap_or(0).clamp(5, 40);
        let moves = std::iter::once("start").chain(run.moves.iter().map(String::as_str));
        for (index, (name, state)) in moves.zip(&run.states).enumerate() {
            write!(
                f,
                "{}{:width$}  {}",
                if index == 0 { "" } else { "\n" },
                printable(name),
                printable(state)
            )?;
        }
        Ok(())
    }
}

/// The answer to a problem's own question. Its `Display` is a line such as `one solution`.
#[derive(Clone, Copy)]
pub struct Verdict<'a> {
    pub(crate) finding: &'a Finding,
    pub(crate) names: &'a dyn Names,
    pub(crate) style: Style,
}

impl<'a> Verdict<'a> {
    /// Where its text is going.
    #[inline]
    pub fn style(self) -> Style {
        self.style
    }

    /// Whether there is a solution.
    #[inline]
    pub fn is_possible(self) -> bool {
        !matches!(self.finding, Finding::None(_))
    }

    /// `none`, `one` or `many`; or `some` from a model that does not look for a second solution.
    pub fn solutions(self) -> &'static str {
        match self.finding {
            Finding::None(_) => "none",
            Finding::Some(_) => "some",
            Finding::One(_) => "one",
            Finding::Many(..) => "many",
        }
    }

    /// A solution, if there is one. A crossing gives it only when a witness was asked for.
    #[inline]
    pub fn solution(self) -> Option<Solution<'a>> {
        self.finding.first().map(|assignment| Solution { assignment, names: self.names })
    }

    /// A second solution, if there are many.
    pub fn other(self) -> Option<Solution<'a>> {
        match self.finding {
            Finding::Many(_, assignment) => Some(Solution { assignment, names: self.names }),
            _ => None,
        }
    }

    /// The JSON answer of a problem with variables: `solutions` if it is known how many, and their `values`.
    pub fn with_values(self, values: impl FnOnce(Solution) -> Value) -> Value {
        match (self.solutions(), self.solution().map(values)) {
            ("some", Some(values)) => json!({ "values": values }),
            (solutions, Some(values)) => json!({ "solutions": solutions, "values": values }),
            (solutions, None) => json!({ "solutions": solutions }),
        }
    }

    /// Why there is no solution, where that is known without asking `why`.
    pub fn reason(self) -> Option<&'a str> {
        match self.finding {
            Finding::None(reason) => reason.as_deref(),
            _ => None,
        }
    }
}

impl Display for Verdict<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.finding {
            Finding::None(None) => f.write_str("impossible"),
            Finding::None(Some(reason)) => write!(f, "impossible: {}", printable(reason)),
            Finding::Some(_) => f.write_str("possible"),
            Finding::One(_) => f.write_str("one solution"),
            Finding::Many(first, second) => {
                f.write_str("many solutions")?;
                let mut pairs = first.values.iter().zip(&second.values).enumerate();
                let Some((step, (&a, &b))) = pairs.find(|(_, (a, b))| a != b) else { return Ok(()) };
                let [a, b] = [a, b].map(|value| self.names.value_name(step, value));
                f.write_str(&printable(&format!(": {} can be `{a}` or `{b}`", self.names.step_name(step))))
            }
        }
    }
}

/// The candidates of one step. Its `Display` is the engine's own text for them.
#[derive(Clone, Copy)]
pub struct Look<'a> {
    pub(crate) step: usize,
    pub(crate) states: &'a StateSet,
    pub(crate) names: &'a dyn Names,
}

impl<'a> Look<'a> {
    /// The states that lie on some solution.
    #[inline]
    pub fn states(self) -> &'a StateSet {
        self.states
    }
}

impl Display for Look<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: ", printable(&self.names.step_name(self.step)))?;
        let runs = folded(self.names, self.states, usize::MAX);
        let name = |state| printable(&self.names.name(self.step, state)).into_owned();
        if let [(only, last)] = runs[..]
            && only == last
        {
            return f.write_str(&name(only));
        }
        f.write_str(&counted(self.states.count(), "state"))?;
        for &(first, last) in &runs {
            write!(f, "\n  {}", name(first))?;
            if first != last {
                write!(f, "..={}", name(last))?;
            }
        }
        Ok(())
    }
}
