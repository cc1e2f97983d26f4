//! An answer as a table, in CSV that a spreadsheet takes for text and numbers only.

use std::borrow::Cow;

use serde_json::Value;
use smallvec::SmallVec;

use super::rendering::Rendering;
use crate::answer::chances::{Forecast, History, Posterior};
use crate::answer::names::NamedArray;
use crate::answer::outcome::{Assignment, Outcome, Scored};
use crate::base::big::decimal;
use crate::base::predicates::stops;
use crate::base::text::printable;
use crate::base::{Decimal, Error, Result};
use crate::plugin::{Style, Verdict};

/// A spreadsheet has no room for more states than this in a row, so they then get a row each.
const MOST_COLUMNS: usize = 16_000;

/// A text as a cell that no spreadsheet takes for a formula.
pub(super) fn inert(text: &str) -> Cow<'_, str> {
    let text = printable(text);
    // Where semicolons part the fields, each in the text would begin a cell.
    if !text.split(';').any(is_formula) {
        return text;
    }
    let parts = text.split(';').map(|part| format!("{}{part}", if is_formula(part) { "'" } else { "" }));
    Vec::from_iter(parts).join(";").into()
}

/// A number, a bool or a symbol, as a cell.
pub(super) fn plain(value: &Value) -> String {
    value
        .as_str()
        .map_or_else(|| if value.is_null() { String::new() } else { value.to_string() }, String::from)
}

/// The first of the likeliest states, with its probability.
pub(super) fn likeliest<'a>(states: &'a [String], probabilities: &[f64]) -> Option<(&'a String, f64)> {
    states.iter().zip(probabilities.iter().copied()).rev().max_by(|a, b| a.1.total_cmp(&b.1))
}

/// Tables, each a header and rows that begin with the case's number.
pub(super) struct Sheet<'a> {
    rendering: Rendering<'a>,
    writer: csv::Writer<Vec<u8>>,
    tables: Vec<String>,
    case: Option<String>,
    is_alone: bool,
    is_header: bool,
    is_fresh: bool,
}

impl<'a> Sheet<'a> {
    /// An impossible case may have no table. `is_alone` if there is no other case.
    pub fn of(rendering: Rendering<'a>, is_alone: bool) -> Result<Vec<String>> {
        let (writer, case) =
            (csv::Writer::from_writer(Vec::new()), Some(rendering.case.label().number.to_string()));
        let mut sheet =
            Self { rendering, writer, tables: Vec::new(), case, is_alone, is_header: true, is_fresh: true };
        sheet.fill().and_then(|()| sheet.end_table()).map(|()| sheet.tables)
    }

    fn end_table(&mut self) -> Result<()> {
        let bytes = std::mem::replace(&mut self.writer, csv::Writer::from_writer(Vec::new())).into_inner();
        let table = String::from_utf8(bytes.map_err(Error::new)?).map_err(Error::new)?;
        self.tables.extend(Some(table).filter(|table| table.lines().nth(1).is_some()));
        self.is_header = true;
        Ok(())
    }

    fn text(&mut self, text: &str) -> Result<()> {
        if std::mem::take(&mut self.is_fresh)
            && let Some(case) = &self.case
        {
            self.writer.write_field(if self.is_header { "case" } else { case }).map_err(Error::new)?;
        }
        self.rendering.budget.tick(10 + text.len())?;
        self.writer.write_field(&*inert(text)).map_err(Error::new)
    }

    fn texts<T: AsRef<str>>(&mut self, texts: impl IntoIterator<Item = T>) -> Result<()> {
        texts.into_iter().try_for_each(|text| self.text(text.as_ref()))
    }

    fn real(&mut self, real: Option<f64>) -> Result<()> {
        let mut digits = SmallVec::<[u8; 32]>::new();
        real.iter().try_for_each(|real| serde_json::to_writer(&mut digits, real)).map_err(Error::new)?;
        self.rendering.budget.tick(30)?;
        self.writer.write_field(digits).map_err(Error::new)
    }

    /// Ends a row with these cells.
    fn row<T: AsRef<str>>(&mut self, texts: impl IntoIterator<Item = T>) -> Result<()> {
        self.texts(texts)?;
        (self.is_header, self.is_fresh) = (false, true);
        self.writer.write_record(None::<&str>).map_err(Error::new)
    }

    fn fill(&mut self) -> Result<()> {
        let rendering @ Rendering { outcome, solver: names, budget, .. } = self.rendering;
        let numbered =
            |solutions: &'a [Assignment]| (1..).zip(solutions).map(|(at, it)| (vec![at.to_string()], it));
        match outcome {
            Outcome::Probabilities(posterior) => posterior
                .iter()
                .try_for_each(|it| self.probabilities(it).and_then(|()| self.forecast(&it.forecast))),
            Outcome::Fit(fitted) => {
                self.row(["constant", "value", "error"])?;
                fitted.iter().flat_map(|it| it.entries()).try_for_each(|entry| {
                    self.text(&entry.name)?;
                    [Some(entry.value), entry.error].into_iter().try_for_each(|real| self.real(real))?;
                    self.row(None::<&str>)
                })
            }
            Outcome::Likeliest { histories, .. } if rendering.witness => {
                let head = |rank: usize, it: &History| vec![rank.to_string(), it.log_probability.to_string()];
                let runs =
                    (1..).zip(histories).filter_map(|(rank, it)| Some((head(rank, it), it.run.as_ref()?)));
                self.solutions(&["rank", "log_probability"], runs)
            }
            Outcome::Likeliest { histories, ranked } => self.histories(histories, *ranked),
            Outcome::Count { count, .. } => {
                self.row(["count"]).and_then(|()| self.row([decimal(count, budget)?]))
            }
            Outcome::Candidates { looks, .. } => {
                self.texts(if names.has_variables() { ["variable", "value"] } else { ["look", "state"] })?;
                self.row(rendering.shares.map(|_| "share"))?;
                for (step, set) in looks.iter().enumerate() {
                    let name =
                        if names.has_variables() { names.step_name(step) } else { (step + 1).to_string() };
                    let candidates = rendering.candidates(step, set)?;
                    for (at, state) in candidates.states.iter().enumerate() {
                        self.texts([&name, state])?;
                        self.row(candidates.shares.as_ref().map(|shares| shares[at].to_string()))?;
                    }
                }
                Ok(())
            }
            Outcome::Samples(solutions) | Outcome::List { solutions, .. } => {
                self.solutions(&["solution"], numbered(solutions))
            }
            Outcome::Best { optimum, ranked } => {
                let scored = if ranked.is_empty() { optimum.as_slice() } else { ranked };
                let cells = |it: &Scored| {
                    let cost = rendering.cost(it);
                    Vec::from_iter(
                        cost.changes.map(Into::into).iter().chain(&cost.parts).map(Decimal::to_string),
                    )
                };
                let heads =
                    (1..).zip(scored).map(|(rank, it)| ([vec![rank.to_string()], cells(it)].concat(), it));
                let form = names.cost_form();
                let costs = Vec::from_iter(
                    (1..=form.places.len())
                        .map(|at| if form.is_list { format!("cost {at}") } else { "cost".into() }),
                );
                let header = Vec::from_iter(
                    ["rank"]
                        .into_iter()
                        .chain(form.has_changes.then_some("changes"))
                        .chain(costs.iter().map(String::as_str)),
                );
                if rendering.witness || names.has_variables() {
                    return self.solutions(
                        &header,
                        heads.filter_map(|(head, it)| Some((head, it.witness.as_ref()?))),
                    );
                }
                self.row(header)?;
                heads.into_iter().try_for_each(|(head, _)| self.row(head))
            }
            Outcome::Own(finding) => {
                let verdict = Verdict { finding, names, style: Style::default() };
                match finding.first().filter(|_| names.answer_is_witness()) {
                    Some(first) => {
                        self.solutions(&["solutions"], [(vec![verdict.solutions().into()], first)])
                    }
                    None => self.fields(&rendering.case.verdict_json(verdict)),
                }
            }
            Outcome::Stopped(unfinished) => Err(unfinished.limit.clone()),
        }
    }

    fn look(&mut self, look: usize) -> Result<()> {
        let names = self.rendering.solver;
        self.text(itoa::Buffer::new().format(look + 1))
            .and_then(|()| self.texts(names.sequence(look).into_iter().chain(names.time(look))))
    }

    fn look_header(&mut self) -> Result<()> {
        let names = self.rendering.solver;
        self.texts(
            ["look"]
                .into_iter()
                .chain(names.sequence(0).map(|_| "sequence"))
                .chain(names.time(0).map(|_| "time")),
        )
    }

    /// A table of its own, with the likeliest state and each reading's expected value and band.
    fn forecast(&mut self, forecast: &[Forecast]) -> Result<()> {
        let Some(first) = forecast.first() else { return Ok(()) };
        self.end_table()?;
        self.texts(
            ["ahead"]
                .into_iter()
                .chain(first.sequence.as_ref().map(|_| "sequence"))
                .chain(["state", "probability"]),
        )?;
        self.row(
            first
                .expected
                .keys()
                .flat_map(|name| [name.clone(), format!("{name} low"), format!("{name} high")]),
        )?;
        for Forecast { sequence, ahead, states, probabilities, expected, band, .. } in forecast {
            let likeliest = likeliest(states, probabilities);
            self.texts([&ahead.to_string()].into_iter().chain(sequence).chain(likeliest.map(|it| it.0)))?;
            self.real(likeliest.map(|it| it.1))?;
            let ends = |name: &str| [0, 1].map(|end| band.get(name).map_or(&Value::Null, |it| &it[end]));
            self.row(
                expected.iter().flat_map(|(name, value)| [value].into_iter().chain(ends(name))).map(plain),
            )?;
        }
        Ok(())
    }

    fn probabilities(&mut self, posterior: &Posterior) -> Result<()> {
        let (states, is_long) = (&posterior.names.0[..], posterior.names.0.len() > MOST_COLUMNS);
        self.look_header()?;
        self.texts(["state", "probability", "surprise"])?;
        self.row(if is_long { &[] } else { states })?;
        for look in 0..posterior.looks() {
            let surprise = posterior.marginals.surprise(look);
            if is_long {
                for (state, probability) in posterior.at(look) {
                    self.look(look)?;
                    self.text(state)?;
                    [Some(probability), surprise].into_iter().try_for_each(|real| self.real(real))?;
                    self.row(None::<&str>)?;
                }
                continue;
            }
            let ((likeliest, probability), mut listed) =
                (posterior.likeliest_at(look), posterior.listed_at(look).peekable());
            self.look(look)?;
            self.text(posterior.names.get(likeliest))?;
            [Some(probability), surprise].into_iter().try_for_each(|real| self.real(real))?;
            for state in 0..states.len() as u32 {
                self.real(Some(listed.next_if(|it| it.0 == state).map_or(0.0, |it| it.1)))?;
            }
            self.row(None::<&str>)?;
        }
        Ok(())
    }

    fn histories(&mut self, histories: &[History], is_ranked: bool) -> Result<()> {
        self.texts(is_ranked.then_some(["rank", "log_probability"]).into_iter().flatten())?;
        self.look_header()?;
        self.row(["state"])?;
        for (rank, history) in (1..).zip(histories) {
            let head = [rank.to_string(), history.log_probability.to_string()];
            for (look, state) in history.states().enumerate() {
                self.texts(head.iter().filter(|_| is_ranked))?;
                self.look(look)?;
                self.row([state])?;
            }
        }
        Ok(())
    }

    /// After the cells of its head, a run has a row for each state, and any other solution a cell for each value.
    /// The arrays that go by names come first, in tables of their own.
    fn solutions(
        &mut self,
        header: &[&str],
        solutions: impl IntoIterator<Item = (Vec<String>, &'a Assignment)>,
    ) -> Result<()> {
        let names = self.rendering.solver;
        let (solutions, mut others) = (Vec::from_iter(solutions), Vec::from_iter(0..names.steps()));
        for array in names.arrays().iter().rev() {
            others.drain(array.steps.clone());
        }
        for array in names.arrays() {
            let stops = |(_, it): &(_, &Assignment)| {
                stops(&Vec::from_iter(it.values[array.steps.clone()].iter().map(|&it| it != 0)), array.depot?)
            };
            match solutions.iter().map(stops).collect::<Option<Vec<_>>>() {
                Some(routes) => self.routes(array, header[0], &solutions, &routes)?,
                None => self.array(array, header[0], &solutions)?,
            }
        }
        for (head, solution) in solutions {
            if self.is_header {
                self.texts(header)?;
                match solution.run {
                    Some(ref run) => self.row(
                        ["step", "move", "state"].into_iter().chain(run.looks.first().map(|_| "looks")),
                    )?,
                    None => self.row(others.iter().map(|&step| names.step_name(step)))?,
                }
            }
            let Some(run) = &solution.run else {
                let words = self.rendering.solution(solution).names();
                self.row(head.iter().chain(others.iter().filter_map(|&step| words.get(step))))?;
                continue;
            };
            for (step, state) in run.states.iter().enumerate() {
                self.texts(&head)?;
                let made = step.checked_sub(1).map_or("", |before| &run.moves[before]);
                self.texts([&*step.to_string(), made, state])?;
                let [first, end] =
                    [step, step + 1].map(|step| run.looks.partition_point(|&at| at < step as u64));
                self.row(
                    run.looks
                        .first()
                        .map(|_| Vec::from_iter((first + 1..=end).map(|look| look.to_string())).join(" ")),
                )?;
            }
        }
        Ok(())
    }

    /// A row for each stop of each route, with that place's entry of each array that goes by the places.
    fn routes(
        &mut self,
        arcs: &NamedArray,
        number: &str,
        solutions: &[(Vec<String>, &Assignment)],
        routes: &[Vec<Vec<usize>>],
    ) -> Result<()> {
        let (names, is_one, (title, places)) = (self.rendering.solver, solutions.len() == 1, &arcs.axes[0]);
        let columns = Vec::from_iter(names.arrays().iter().filter(|it| it.axes == arcs.axes[..1]));
        let case = self.case.take_if(|_| self.is_alone);
        self.texts((!is_one).then_some(number))?;
        self.row(["route", "stop", title].into_iter().chain(columns.iter().map(|it| &*it.name)))?;
        for ((head, solution), routes) in solutions.iter().zip(routes) {
            for (route, stops) in (1..).zip(routes) {
                for (stop, &place) in (1..).zip(stops) {
                    self.texts(head.first().filter(|_| !is_one))?;
                    self.texts([&route.to_string(), &stop.to_string(), &places[place]])?;
                    let steps = columns.iter().map(|it| it.steps.start + place);
                    self.row(steps.map(|step| names.value_name(step, solution.values[step])))?;
                }
            }
        }
        self.case = self.case.take().or(case);
        self.end_table()
    }

    /// A column for each value of the last index, if there are several indexes, and a row for each of the others'.
    fn array(
        &mut self,
        array: &NamedArray,
        number: &str,
        solutions: &[(Vec<String>, &Assignment)],
    ) -> Result<()> {
        let (NamedArray { name, steps, axes, .. }, names, is_one) =
            (array, self.rendering.solver, solutions.len() == 1);
        let (down, across) = match axes.split_last() {
            Some(((_, labels), down @ [_, ..])) if labels.len() <= MOST_COLUMNS => (down, &labels[..]),
            _ => (&axes[..], std::slice::from_ref(name)),
        };
        let case = self.case.take_if(|_| self.is_alone);
        // The corner tells which variable it is, where no column does.
        let corner = if down.len() < axes.len() { name } else { &down[0].0 };
        self.texts((!is_one).then_some(number))?;
        self.row([corner].into_iter().chain(down[1..].iter().map(|axis| &axis.0)).chain(across))?;
        for (head, solution) in solutions {
            for first in steps.clone().step_by(across.len().max(1)) {
                self.texts(head.first().filter(|_| !is_one))?;
                let mut stride = steps.len();
                for (_, labels) in down {
                    stride /= labels.len();
                    self.text(&labels[(first - steps.start) / stride % labels.len()])?;
                }
                self.row(
                    (first..first + across.len()).map(|step| names.value_name(step, solution.values[step])),
                )?;
            }
        }
        self.case = self.case.take().or(case);
        self.end_table()
    }

    /// A problem's own answer, as one row.
    fn fields(&mut self, answer: &Value) -> Result<()> {
        let no_table = || Error::new("this answer is no table").help("use --format json");
        let fields = answer.as_object().ok_or_else(no_table)?;
        let cell = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
        self.row(fields.keys())?;
        self.row(fields.values().map(|value| match value {
            Value::Array(items) => Vec::from_iter(items.iter().map(cell)).join(" "),
            value => cell(value),
        }))
    }
}

fn is_formula(text: &str) -> bool {
    text.trim_start_matches(|c: char| c == '"' || c.is_whitespace())
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        && !text.parse::<f64>().is_ok_and(f64::is_finite)
}
