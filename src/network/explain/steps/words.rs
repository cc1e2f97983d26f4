//! A step as a sentence.

use std::fmt::Write;

use super::graph::ConstraintGraph;
use super::lead::Load;
use super::oracle::Oracle;
use super::pencil::{Pencil, by_variable, sorted};
use crate::answer::explanation;
use crate::answer::phrasebook::Technique;
use crate::answer::walkthrough::{Candidate, Inference};
use crate::base::error::unless_limited;
use crate::base::{Budget, Result, printable};
use crate::network::explain::argument::{Length, Reasoning};

/// A list names no more than this. The step's fields have the rest.
const MOST_NAMED: usize = 12;
/// A longer argument leaves out the removals that one fact makes plain.
const SHORT_ARGUMENT: usize = 12;
/// A step of up to so many constraints may be told by where its values can go.
pub(super) const FEW_NAMES: usize = 4;
/// The second is for an argument that is too long at the first: it names the cases, and does not go into theirs.
const LENGTHS: [Length; 2] =
    [Length { sentences: 150, depth: 6 }, Length { sentences: usize::MAX, depth: 1 }];

/// A step before it is put into words.
pub(super) struct Draft {
    pub constraints: Vec<usize>,
    /// Those among them that do more than rule out values at a glance.
    pub core: Vec<usize>,
    pub given: Vec<Candidate>,
    /// The removals of the printed clues that it is the first to use.
    pub of_clues: Vec<Candidate>,
    pub removes: Vec<Candidate>,
    pub load: Load,
    pub score: f64,
}

impl Draft {
    pub fn all_removes(&self) -> Vec<Candidate> {
        sorted(self.removes.iter().chain(&self.of_clues).copied())
    }

    fn known(&self) -> Vec<Candidate> {
        sorted(self.given.iter().chain(&self.of_clues).copied())
    }

    /// Whether it leaves its first variable no value.
    pub fn empties(&self, pencil: &Pencil) -> bool {
        let all = self.all_removes();
        pencil.left_of(self.removes[0].variable).all(|it| all.binary_search(&it).is_ok())
    }
}

/// The words for a step that has yet to be taken.
pub(super) struct Phrasing<'a, 'p> {
    pub graph: &'a ConstraintGraph,
    pub pencil: &'p Pencil,
    pub budget: &'a Budget,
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

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

impl<'a> Phrasing<'a, '_> {
    /// `oracle` is that of the draft's core, if there is one at hand.
    pub fn step(&self, draft: &Draft, oracle: Option<&mut Oracle<'a>>) -> Result<Inference> {
        let clues = by_variable(&draft.of_clues)
            .filter_map(|own| Some(self.graph.printed[own[0].variable].as_ref()?.clue));
        let uses = sorted(draft.constraints.iter().copied().chain(clues))
            .into_iter()
            .map(|it| self.graph.names[it].clone())
            .collect();
        let technique =
            self.graph.techniques.iter().find(|it| self.fits(it, draft)).map(|it| it.name.clone());
        let mut text = self.text(draft, oracle)?;
        if let Some(name) = &technique {
            text = format!("{}: {text}", capitalised(&printable(name)));
        }
        let (reads, given) = (
            self.graph.scope(if draft.core.is_empty() { &draft.constraints } else { &draft.core }),
            draft.given.clone(),
        );
        Ok(Inference {
            uses,
            score: draft.score,
            technique,
            reads,
            given,
            removes: draft.all_removes(),
            text,
        })
    }

    /// The step of some printed clues.
    pub fn clues(&self, clues: Vec<usize>, removes: Vec<Candidate>) -> Inference {
        let text = printable(&format!("The page already shows that {}.", self.statements(&removes, true)))
            .into_owned();
        let (uses, reads) = (
            sorted(clues.iter().copied()).into_iter().map(|it| self.graph.names[it].clone()).collect(),
            self.graph.scope(&clues),
        );
        Inference { uses, score: 1.0, technique: None, reads, given: Vec::new(), removes, text }
    }

    fn fits(&self, technique: &Technique, draft: &Draft) -> bool {
        let family = |&it: &usize| explanation::family(&self.graph.names[it]);
        let (variables, values) = match &draft.load {
            Load::Variables(count) => (*count, 0),
            Load::Values(values) => (0, values.len()),
        };
        let counts = [
            (technique.constraints, draft.core.len()),
            (technique.variables, variables),
            (technique.values, values),
        ];
        counts.into_iter().all(|(wanted, count)| wanted.is_none_or(|it| it == count))
            && technique.settles.is_none_or(|it| it == (self.pencil.settled_by(&draft.removes) > 0))
            && (technique.uses.is_empty()
                || !draft.core.is_empty()
                    && draft.core.iter().all(|it| technique.uses.iter().any(|name| name == family(it))))
            && !draft.empties(self.pencil)
    }

    fn text(&self, draft: &Draft, oracle: Option<&mut Oracle<'a>>) -> Result<String> {
        let Draft { constraints, core, removes, .. } = draft;
        let (cited, said) = (self.cited(constraints), self.statements(removes, true));
        let is_argued = self.graph.units_of(core).len() > 1;
        let sentence = match () {
            () if draft.empties(self.pencil) => self.breach(draft, is_argued),
            () if constraints.is_empty() => format!("By its type alone, {said}."),
            () if core.is_empty() && constraints.len() > 1 && draft.load == Load::Variables(1) => {
                match self.pencil.settled_by(removes) {
                    0 => format!("By {cited}, {said}."),
                    _ => format!("{said}, the only value that {cited} leave it."),
                }
            }
            () => match self
                .line(constraints, removes)
                .map_or_else(|| self.by_places(draft, oracle), |it| Ok(Some(it)))?
            {
                Some(sentence) => return Ok(printable(&sentence).into_owned()),
                None if is_argued => format!("By {cited}, {said}."),
                None if self.is_last_value(draft) => {
                    format!("{said}, the only value that {cited} leaves it.")
                }
                None => format!("By {cited}, {said}{}.", self.reasons(&draft.known())),
            },
        };
        let mut text = printable(&sentence).into_owned();
        if is_argued {
            self.argue(draft, &mut text)?;
        }
        Ok(text)
    }

    /// Whether one constraint settles a variable because it has settled all its many others, which need no naming.
    fn is_last_value(&self, draft: &Draft) -> bool {
        let ([only], Some(first)) = (&draft.constraints[..], draft.removes.first()) else { return false };
        let others = Vec::from_iter(self.graph.scopes[*only].iter().filter(|&&it| it != first.variable));
        others.len() > FEW_NAMES
            && by_variable(&draft.known()).count() == others.len()
            && self.pencil.settled_by(&draft.removes) == 1
            && others.iter().all(|&&it| !self.pencil.is_open(it))
    }

    /// Tells a step by the only places for some values, where its constraints demand those values.
    fn by_places(&self, draft: &Draft, oracle: Option<&mut Oracle<'a>>) -> Result<Option<String>> {
        let (Draft { core, removes, load: Load::Values(values), .. }, ..=FEW_NAMES) =
            (draft, draft.core.len())
        else {
            return Ok(None);
        };
        let (graph, mut fresh, mut sources) = (self.graph, None, Vec::new());
        let oracle = match oracle {
            Some(oracle) => oracle,
            None => fresh.insert(Oracle::new(core, &[], graph, self.budget)?),
        };
        let is_outside = |constraint: &usize| {
            removes.iter().all(|it| graph.scopes[*constraint].binary_search(&it.variable).is_err())
        };
        for &constraint in core.iter().filter(|it| core.len() == 1 || is_outside(it)) {
            let demands = values
                .iter()
                .map(|&value| oracle.demands(&[constraint], value, graph))
                .collect::<Result<Vec<_>>>()?;
            sources.extend((!demands.contains(&false)).then_some(constraint));
        }
        let Some(named) = graph
            .network
            .variables
            .get(removes[0].variable)
            .filter(|_| !sources.is_empty() && !values.is_empty())
        else {
            return Ok(None);
        };
        let (said, spelt) = (
            self.statements(removes, true),
            list(values.iter().map(|&it| named.mention_value(it)).collect(), "and"),
        );
        let spelt = match values[..] {
            [8 | 11 | 18 | 80..=89] if named.labels.is_none() => format!("an {spelt}"),
            [_] if named.labels.is_none() => format!("a {spelt}"),
            _ => spelt,
        };
        let is_placed = |own: &[Candidate]| {
            self.pencil
                .left_of(own[0].variable)
                .all(|it| own.contains(&it) != values.contains(&graph.value(it)))
        };
        if let ([source], 1, true) =
            (&core[..], by_variable(removes).count(), values.len() == 1 && is_placed(removes))
        {
            return Ok(Some(format!("{said}, the only place for {spelt} in {}.", self.cited(&[*source]))));
        }
        let (known, others) = (
            draft.known(),
            Vec::from_iter(draft.constraints.iter().copied().filter(|it| !sources.contains(it))),
        );
        let places = |&source: &usize| {
            let may_have = |&&variable: &&usize| {
                self.pencil
                    .left_of(variable)
                    .any(|it| values.contains(&graph.value(it)) && known.binary_search(&it).is_err())
            };
            let places =
                graph.scopes[source].iter().filter(may_have).map(|&it| graph.network.variables[it].mention());
            format!(
                "in {}, {spelt} can only be at {}",
                self.cited(&[source]),
                list(places.collect(), if values.len() == 1 { "or" } else { "and" })
            )
        };
        let has_helpers = graph.scope(&sources).iter().any(|&it| graph.is_helper[it]);
        let by = if others.is_empty() { String::new() } else { format!(" by {},", self.cited(&others)) };
        Ok((!has_helpers && (core.len() == 1 || sources.len() <= others.len())).then(|| {
            format!("{}. So{by} {said}.", capitalised(&Vec::from_iter(sources.iter().map(places)).join("; ")))
        }))
    }

    /// Adds the supposition of the step's first value, and how that fails.
    fn argue(&self, draft: &Draft, text: &mut String) -> Result<()> {
        let Some(&value) = draft.removes.iter().find(|it| !self.graph.is_helper[it.variable]) else {
            return Ok(());
        };
        let mut extract = self.graph.extract(draft.constraints.clone(), &[value.variable], self.budget)?;
        let (known, supposed) = (
            draft.known(),
            Some(value).filter(|_| !draft.empties(self.pencil) || self.pencil.is_open(value.variable)),
        );
        let pins =
            known.iter().filter_map(|&it| extract.literal(it)).map(|it| !it).chain(extract.literal(value));
        let (pins, mut helpers) =
            (Vec::from_iter(pins), extract.variables.iter().map(|&it| self.graph.is_helper[it]));
        extract.network.variables.retain(|_| helpers.next() == Some(false));
        let brief = &self.budget.for_extras().capped(self.budget.params().step_argument_work);
        let full = unless_limited(extract.network.argue(|_| true, &pins, LENGTHS[0], brief))?
            .filter(|it| it.is_whole);
        self.budget.tick(brief.work() as usize)?;
        let reasoning =
            full.map_or_else(|| extract.network.argue(|_| true, &pins, LENGTHS[1], self.budget), Ok)?;
        if supposed.is_some() {
            let name = self.graph.network.variables[value.variable].mention();
            let _ =
                write!(text, "\n  Suppose {} is {}. Then:", printable(&name), printable(&self.label(value)));
        }
        write_argument(&reasoning, text);
        if draft.removes.iter().filter(|it| !self.graph.is_helper[it.variable]).count() > 1 {
            text.push_str("\n  The other values fail in the same constraints.");
        }
        Ok(())
    }

    /// For constraints that leave a variable no value. An argument names its own reasons.
    fn breach(&self, draft: &Draft, is_argued: bool) -> String {
        let (name, cited) = (
            self.graph.network.variables[draft.removes[0].variable].mention(),
            self.cited(&draft.constraints),
        );
        let reasons = if is_argued { String::new() } else { self.reasons(&draft.known()) };
        match draft.constraints[..] {
            [only] if self.graph.scopes[only].is_empty() => format!(
                "{cited} ({}) holds for no values at all, so none is left for {name}.",
                self.graph.network.describe(only)
            ),
            [] => format!("No value is left for {name}, whatever the constraints."),
            [_] => format!("No value is left for {name}: {cited} cannot hold{reasons}."),
            _ => format!("No value is left for {name}: {cited} cannot all hold{reasons}."),
        }
    }

    fn cited(&self, constraints: &[usize]) -> String {
        let network = &self.graph.network;
        let cite = |&it: &usize| match &network.constraints[it].name {
            name if self.graph.is_clue(it) && self.graph.scopes[it].len() > 1 => {
                format!("{name} ({})", network.describe(it))
            }
            name => name.clone(),
        };
        list(constraints.iter().map(cite).collect(), "and")
    }

    fn reasons(&self, known: &[Candidate]) -> String {
        Some(self.statements(known, false))
            .filter(|it| !it.is_empty())
            .map(|it| format!(", as {it}"))
            .unwrap_or_default()
    }

    fn label(&self, Candidate { variable, state }: Candidate) -> String {
        let variable = &self.graph.network.variables[variable];
        variable.mention_value(variable.value(state))
    }

    /// What it means that these values are gone. Variables of which the same is said are named together.
    fn statements(&self, gone: &[Candidate], is_new: bool) -> String {
        let mut said = Vec::<(String, Vec<String>)>::new();
        for own in by_variable(gone).filter(|own| !self.graph.is_helper[own[0].variable]) {
            let (variable, left) = (own[0].variable, &self.pencil.left[own[0].variable]);
            // A settled variable is cited by its value, even where less is needed of it.
            let others =
                if is_new || left.count() == 1 { left } else { &self.graph.blank.left[variable] }.iter();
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
    fn line(&self, constraints: &[usize], removes: &[Candidate]) -> Option<String> {
        let (cells, only, network) = (self.graph.sequence(constraints)?, constraints[0], &self.graph.network);
        let spelt = |removes: &[Candidate]| -> Option<String> {
            let mark = |&variable: &usize| match Vec::from_iter(self.pencil.left_of(variable).filter(|it| {
                removes.binary_search(it).is_err()
                    && self.graph.printed[variable]
                        .as_ref()
                        .is_none_or(|printed| !printed.removes.contains(it))
            }))[..]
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
