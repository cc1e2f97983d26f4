//! A step as a sentence.

use std::fmt::Write;

use super::graph::ConstraintGraph;
use super::pencil::{Pencil, by_variable};
use crate::answer::walkthrough::Candidate;
use crate::base::printable;
use crate::network::explain::argument::Reasoning;

/// A list names no more than this. The step's fields have the rest.
const MOST_NAMED: usize = 12;
/// A longer argument leaves out the removals that one fact makes plain.
const SHORT_ARGUMENT: usize = 12;

/// The words for a step that has yet to be taken.
pub(super) struct Phrasing<'p> {
    pub graph: &'p ConstraintGraph,
    pub pencil: &'p Pencil,
    pub constraints: &'p [usize],
}

/// `a, b and c`, with semicolons if the items are lists themselves.
fn list(mut items: Vec<String>, joint: &str) -> String {
    if items.len() > MOST_NAMED + 1 {
        let more = items.split_off(MOST_NAMED).len();
        items.push(format!("{more} more"));
    }
    let outside_brackets = |item: &String| String::from_iter(item.split(['(', ')']).step_by(2));
    let is_list = |item: String| item.contains(", ") || item.contains(" and ");
    let (separator, last_separator) =
        if items.iter().map(outside_brackets).any(is_list) { ("; ", ";") } else { (", ", "") };
    match items.split_last() {
        Some((last, others @ [_, ..])) => {
            format!("{}{last_separator} {joint} {last}", others.join(separator))
        }
        _ => items.concat(),
    }
}

impl Phrasing<'_> {
    /// `supposed` is the first of the removals to be argued for, with that argument.
    pub fn deduction(
        &self,
        removes: &[Candidate],
        known: &[Candidate],
        supposed: Option<(Candidate, &Reasoning)>,
    ) -> String {
        let sentence = self.line(removes).unwrap_or_else(|| {
            format!(
                "By {}, {}{}.",
                self.cited(),
                self.statements(removes, true),
                self.reasons(known, supposed.is_some())
            )
        });
        let mut text = printable(&sentence).into_owned();
        if let Some((value, reasoning)) = supposed {
            let name = self.graph.network.variables[value.variable].mention();
            let _ =
                write!(text, "\n  Suppose {} is {}. Then:", printable(&name), printable(&self.label(value)));
            write_argument(reasoning, &mut text);
            if removes.len() > 1 {
                text.push_str("\n  The other values fail in the same constraints.");
            }
        }
        text
    }

    /// For constraints that cannot hold, and so leave this variable no value.
    pub fn breach(&self, variable: usize, known: &[Candidate], reasoning: Option<&Reasoning>) -> String {
        let (name, reasons) =
            (self.graph.network.variables[variable].mention(), self.reasons(known, reasoning.is_some()));
        let sentence = match self.constraints.len() {
            1 if self.graph.scopes[self.constraints[0]].is_empty() => {
                let (cited, wording) = (self.cited(), self.graph.network.describe(self.constraints[0]));
                format!("{cited} ({wording}) holds for no values at all, so none is left for {name}.")
            }
            0 => format!("No value is left for {name}, whatever the constraints."),
            1 => format!("No value is left for {name}: {} cannot hold{reasons}.", self.cited()),
            _ => format!("No value is left for {name}: {} cannot all hold{reasons}.", self.cited()),
        };
        let mut text = printable(&sentence).into_owned();
        reasoning.inspect(|reasoning| write_argument(reasoning, &mut text));
        text
    }

    fn cited(&self) -> String {
        let network = &self.graph.network;
        let cite = |&it: &usize| match &network.constraints[it].name {
            name if self.graph.is_clue(it) && self.graph.scopes[it].len() > 1 => {
                format!("{name} ({})", network.describe(it))
            }
            name => name.clone(),
        };
        list(self.constraints.iter().map(cite).collect(), "and")
    }

    /// An argument names its own.
    fn reasons(&self, known: &[Candidate], is_argued: bool) -> String {
        if known.is_empty() || is_argued {
            String::new()
        } else {
            format!(", as {}", self.statements(known, false))
        }
    }

    fn label(&self, Candidate { variable, state }: Candidate) -> String {
        let variable = &self.graph.network.variables[variable];
        variable.mention_value(variable.value(state))
    }

    /// What it means that these values are gone. Variables of which the same is said are named together.
    fn statements(&self, gone: &[Candidate], is_new: bool) -> String {
        let mut said = Vec::<(String, Vec<String>)>::new();
        for own in by_variable(gone) {
            let (variable, left) = (own[0].variable, &self.pencil.left[own[0].variable]);
            // A settled variable is cited by its value, even where less is needed of it.
            let others = (0..left.universe()).filter(|&it| !is_new && left.count() != 1 || left.contains(it));
            let allowed =
                others.map(|state| Candidate { variable, state }).filter(|it| own.binary_search(it).is_err());
            let (predicate, name) = (
                self.predicate(&Vec::from_iter(allowed), own),
                self.graph.network.variables[variable].mention(),
            );
            match said.iter_mut().take(MOST_NAMED + 1).find(|it| it.0 == predicate) {
                Some((_, names)) => names.push(name),
                None => said.push((predicate, vec![name])),
            }
        }
        said.sort_by_key(|it| it.0.starts_with("not "));
        let statement = |(predicate, names): (String, Vec<String>)| {
            format!(
                "{} {} {predicate}",
                list(names.clone(), "and"),
                if names.len() == 1 { "is" } else { "are" }
            )
        };
        list(said.into_iter().map(statement).collect(), "and")
    }

    fn predicate(&self, allowed: &[Candidate], gone: &[Candidate]) -> String {
        let labels = |values: &[Candidate]| list(values.iter().map(|&it| self.label(it)).collect(), "or");
        let is_number = self.graph.network.variables[gone[0].variable].labels.is_none();
        match (allowed, gone) {
            ([_], _) => labels(allowed),
            ([least, ..], [_, _, .., last]) if is_number && last < least => {
                format!("at least {}", self.label(*least))
            }
            ([.., most], [first, _, _, ..]) if is_number && most < first => {
                format!("at most {}", self.label(*most))
            }
            ([_, ..], _) if allowed.len() < gone.len() => labels(allowed),
            _ => format!("not {}", labels(gone)),
        }
    }

    /// For a rule on a line of marks: the line before and after.
    fn line(&self, removes: &[Candidate]) -> Option<String> {
        let (&[only], network) = (self.constraints, &self.graph.network) else { return None };
        let cells = self.graph.sequence(only)?;
        let spelt = |removes: &[Candidate]| -> Option<String> {
            let mark = |&variable: &usize| match Vec::from_iter(
                self.pencil.left_of(variable).filter(|it| removes.binary_search(it).is_err()),
            )[..]
            {
                [Candidate { state, .. }] => {
                    let variable = &network.variables[variable];
                    Some(variable.label(variable.value(state))).filter(|label| label.chars().count() == 1)
                }
                _ => Some("?".into()),
            };
            cells.iter().map(mark).collect()
        };
        let (name, before, after) = (&network.constraints[only].name, spelt(&[])?, spelt(removes)?);
        let is_shown = |own: &&[Candidate]| self.pencil.settled_by(own) == 1;
        let unshown = Vec::from_iter(by_variable(removes).filter(|own| !is_shown(own)).flatten().copied());
        let more = if unshown.is_empty() {
            String::new()
        } else {
            format!(", and {}", self.statements(&unshown, true))
        };
        (before != after)
            .then(|| format!("By {name} ({}), `{before}` becomes `{after}`{more}.", network.describe(only)))
    }
}

fn write_argument(reasoning: &Reasoning, text: &mut String) {
    let is_short = reasoning.sentences.len() <= SHORT_ARGUMENT;
    for sentence in reasoning.sentences.iter().filter(|it| is_short || !it.is_plain) {
        let _ = write!(text, "\n{}{}", "  ".repeat(2 + sentence.depth), printable(&sentence.text));
    }
}
