//! An earlier solution, from which an optimisation starts.

use foldhash::HashMap;
use serde_json::{Map, Value};

use super::names::Names;
use crate::base::text::{counted, shortened};
use crate::base::{Error, Result};

/// Values to start from. They may be only some, and may break rules.
#[derive(Clone, Debug)]
pub struct Start {
    name: String,
    /// Each with the number of its case, if it tells one.
    solutions: Vec<(Option<u64>, Map<String, Value>)>,
}

/// A start as it fits one case.
#[derive(Default)]
pub(crate) struct StartValues {
    /// For each variable, by its number.
    pub values: Vec<Option<i64>>,
    /// How many are for a variable that cannot have them any more, and so must change.
    pub impossible: usize,
    pub warning: Option<Error>,
}

impl Start {
    /// Reads what `engine solve --format json` has printed, or an object like an answer's `values`. `name` is for errors.
    ///
    /// # Errors
    /// If the text is no JSON, or has no values.
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let help = "give a line of `engine solve --format json`, or an object with a value for each variable";
        let bad = |cause: &dyn std::fmt::Display| {
            Error::new(format_args!("{name} is no start: {cause}")).help(help)
        };
        let mut solutions = Vec::new();
        for line in serde_json::Deserializer::from_str(text).into_iter::<Value>() {
            let line = line.map_err(|cause| bad(&cause))?;
            let is_line =
                ["spec", "problem", "case", "status"].iter().filter(|&key| line.get(key).is_some()).count()
                    >= 3;
            let within = ["/answer/values", "/best/values", "/values", "/witness", "/answer", "/best"];
            let values = match is_line {
                true => within.iter().find_map(|path| line.pointer(path)?.as_object()),
                false => line.as_object(),
            };
            let values = values.filter(|_| line["status"] != "impossible" || !is_line);
            solutions.extend(values.map(|it| (line["case"].as_u64().filter(|_| is_line), it.clone())));
        }
        if solutions.is_empty() {
            Err(bad(&"it has no solution"))
        } else {
            Ok(Self { name: name.into(), solutions })
        }
    }

    /// Keeps only the values of these variables, so that only their changes count.
    ///
    /// # Errors
    /// If it has none for one of them.
    pub fn only(mut self, variables: &[String]) -> Result<Self> {
        for (_, solution) in &mut self.solutions {
            if let Some(Value::Object(inner)) =
                solution.get("values").filter(|_| !variables.contains(&"values".into()))
            {
                *solution = inner.clone();
            }
            if let Some(stray) = variables.iter().find(|&it| solution.keys().all(|name| stem(name) != *it)) {
                let error = Error::new(format_args!("{} has no variable `{}`", self.name, shortened(stray)));
                return Err(error.suggest(stray, solution.keys()));
            }
            solution.retain(|name, _| variables.contains(&stem(name)));
        }
        Ok(self)
    }

    /// A single solution serves every case.
    pub(crate) fn fitted(&self, case: u64, names: &dyn Names) -> Result<StartValues> {
        let own = self.solutions.iter().rfind(|it| it.0 == Some(case) || self.solutions.len() == 1);
        let (_, solution) =
            own.ok_or_else(|| Error::new(format_args!("{} has no start for this case", self.name)))?;
        let steps = HashMap::from_iter((0..names.steps()).map(|step| (names.step_name(step), step)));
        let (stems, mut entries) =
            (std::collections::BTreeSet::from_iter(steps.keys().map(|it| stem(it))), Vec::new());
        let inner = solution.get("values").and_then(Value::as_object).filter(|_| !stems.contains("values"));
        for (name, value) in inner.unwrap_or(solution) {
            match (value.as_array().filter(|it| it.len() == names.steps()), &**name) {
                _ if stems.contains(&stem(name)) => gather(name.clone(), value, &mut entries),
                (Some(states), "states") => {
                    entries.extend((0..).map(|step| names.step_name(step)).zip(states))
                }
                (_, "cost" | "solutions") => {}
                _ => {
                    let error = Error::new(format_args!(
                        "{} has `{}`, which is no variable",
                        self.name,
                        shortened(name)
                    ));
                    return Err(error.help("remove it").suggest(name, &stems));
                }
            }
        }
        let (mut start, mut strays) =
            (StartValues { values: vec![None; names.steps()], ..StartValues::default() }, Vec::new());
        for (name, value) in &entries {
            let text = value.as_str().map_or_else(|| value.to_string(), String::from);
            match steps.get(name).map(|&step| {
                (
                    step,
                    names.value(step, text.strip_suffix(".0").filter(|_| value.is_number()).unwrap_or(&text)),
                )
            }) {
                Some((step, Some(value))) => start.values[step] = Some(value),
                found => {
                    start.impossible += usize::from(found.is_some());
                    strays.push(format!("{name} = {text}"));
                }
            }
        }
        let Some(first) = strays.first().map(|it| shortened(it)) else { return Ok(start) };
        if strays.len() == entries.len() && start.impossible == 0 {
            let error =
                Error::new(format_args!("no value of {} fits this case, such as `{first}`", self.name));
            return Err(error.help("give each array as an answer's `values` has it, with this case's names"));
        }
        let warning = format!(
            "this case cannot have {} of {}, such as `{first}`",
            counted(strays.len(), "value"),
            self.name
        );
        Ok(StartValues { warning: Some(Error::new(warning).help("the start goes on without them")), ..start })
    }
}

/// The variable of a scalar's name.
fn stem(name: &str) -> String {
    name.split('[').next().unwrap_or_default().into()
}

/// Lists the scalars of a value by their names, such as `shift[Ana][0]`.
fn gather<'v>(name: String, value: &'v Value, entries: &mut Vec<(String, &'v Value)>) {
    match value {
        Value::Null => {}
        Value::Array(items) => {
            (0..).zip(items).for_each(|(at, it)| gather(format!("{name}[{at}]"), it, entries))
        }
        Value::Object(items) => {
            items.iter().for_each(|(key, it)| gather(format!("{name}[{key}]"), it, entries))
        }
        scalar => entries.push((name, scalar)),
    }
}
