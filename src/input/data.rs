//! Data files, which give a declared problem its constants.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use serde_json::{Map, Value};

use super::Input;
use super::dzn::{self, Assigned};
use crate::base::error::{Error, Result};
use crate::lang::{Definition, Field, Origin, PackedArray};

/// Arrays that stand in for values of a JSON file, by the line of their case and their key.
pub(crate) type Attached = Arc<HashMap<(u64, String), PackedArray>>;

/// One case of a data file.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Data {
    /// Every key but `name` and `clues`.
    pub constants: Vec<Definition>,
    /// The entries of `clues`.
    pub clues: Vec<Definition>,
    /// The rows that stand in for tables.
    pub(crate) tables: Vec<(String, Value)>,
}

impl Data {
    /// A case that keeps the rules' constants.
    pub fn of_clues(clues: Vec<Definition>) -> Self {
        Self { clues, ..Self::default() }
    }
}

impl Input<'_> {
    /// The next case of a data file: a JSON object, as [`json`](Self::json) reads it, or all of a
    /// MiniZinc `.dzn` file. A `name` names the case.
    ///
    /// ```
    /// let data = engine::Input::from_text("n = 2; cost = [| 0, 4 | 5, 0 |];").data()?.unwrap_or_default();
    /// assert_eq!(data.constants[1].name, "cost");
    /// # Ok::<(), engine::Error>(())
    /// ```
    ///
    /// # Errors
    /// If it is neither, or holds what is no value.
    pub fn data(&mut self) -> Result<Option<Data>> {
        self.data_with(&|_| false)
    }

    pub(super) fn data_with(&mut self, is_table: &dyn Fn(&str) -> bool) -> Result<Option<Data>> {
        if self.at_end()? {
            return Ok(None);
        } else if !matches!(self.unread()[0], b'{' | b'[' | b']') {
            return self.assignments().map(Some);
        }
        let Some(entries) = self.json::<Map<String, Value>>()? else { return Ok(None) };
        // The answer to a `Fit` gives its constants.
        let fitted = ["answer", "best"]
            .iter()
            .find_map(|it| entries.get(*it)?.get("consts")?.as_object())
            .filter(|_| entries.contains_key("status"));
        let entries = fitted.cloned().unwrap_or(entries);
        let (tables, entries): (Map<_, _>, _) = entries.into_iter().partition(|it| is_table(&it.0));
        let has_rows = |value: &Value| match value {
            Value::Array(rows) => rows.iter().all(Value::is_object),
            _ => value.as_object().is_some_and(|rows| rows.values().all(Value::is_object)),
        };
        if let Some((name, _)) = tables.iter().find(|it| !has_rows(it.1)) {
            let error = Error::new(format_args!("`{name}` is a table, so it needs an object for each row"));
            return Err(self.place_in_line(error.help("a file takes its place through --table").within(name)));
        }
        let mut data = self.case_of(entries).map_err(|error| self.place_in_line(error))?;
        data.tables.extend(tables);
        if let Some(attached) = self.take_kept::<Attached>() {
            let line = self.line_number();
            data.constants.iter_mut().for_each(|it| {
                attached.get(&(line, it.name.clone())).cloned().into_iter().for_each(|array| it.pack(array))
            });
            self.keep(attached);
        }
        Ok(Some(data))
    }

    fn assignments(&mut self) -> Result<Data> {
        let extension = self.extension();
        let start = self.peek(1 << 16)?;
        let is_commented = start.starts_with('%') || start.starts_with("/*");
        if !is_commented && !dzn::is_likely(start) && (extension.as_deref() != Some("dzn") || is_table(start))
        {
            let error = other_format(start, extension.as_deref());
            return Err(self.place(self.mark(), error));
        }
        self.scan(|_| None)?;
        let Assigned { entries, helpers, unshaped } = self.dzn()?;
        let (helpers, unshaped) = (HashSet::from_iter(helpers), HashMap::from_iter(unshaped));
        let mut data = self.case_of(entries)?;
        for constant in &mut data.constants {
            constant.is_helper = helpers.contains(&constant.name);
            unshaped.get(&constant.name).map_or(Ok(()), |index_sets| constant.reshape(index_sets))?;
        }
        Ok(data)
    }

    fn case_of(&mut self, mut entries: Map<String, Value>) -> Result<Data> {
        match entries.shift_remove("name") {
            Some(Value::String(name)) => self.name_case(name),
            Some(Value::Number(number)) => self.name_case(number.to_string()),
            None | Some(Value::Null) => {}
            Some(_) => {
                let help = "leave a list of names out, and give a constant another key";
                return Err(Error::new("`name` is the case's, and must be a string")
                    .help(help)
                    .within("name"));
            }
        }
        let clues = match entries.shift_remove("clues") {
            Some(Value::Object(clues)) => clues,
            None | Some(Value::Null) => Map::new(),
            Some(_) => {
                let help = r#"name the clue, as in "clues": {"given": [1, null, 3]}"#;
                return Err(Error::new("`clues` must be an object").help(help).within("clues"));
            }
        };
        let field = Field::top(Origin::Data, "data");
        Ok(Data { constants: field.given(&entries)?, clues: field.given(&clues)?, tables: Vec::new() })
    }
}

/// Whether some line near the top has as many of one delimiter as the next.
fn is_table(text: &str) -> bool {
    let lines = Vec::from_iter(text.lines().take(8).take_while(|line| !line.contains(['=', '{', '['])));
    let is_parted = |pair: &[&str], by: char| {
        pair[0].contains(by) && pair[0].matches(by).count() == pair[1].matches(by).count()
    };
    lines.windows(2).any(|pair| [',', ';', '\t'].into_iter().any(|by| is_parted(pair, by)))
}

/// The error for a file that begins neither as JSON nor with an assignment.
fn other_format(start: &str, extension: Option<&str>) -> Error {
    const FORMATS: &str = "a data file is JSON, or MiniZinc's `name = value;`";
    if start.starts_with("```") {
        Error::new("this is the fence of a code block").help("remove both fences")
    } else if start.starts_with("//") || start.starts_with('#') && !is_table(start) {
        Error::new("a data file cannot begin with this comment")
            .help("JSON has no comments, and MiniZinc's start with `%`")
    } else if is_table(start) || matches!(extension, Some("csv" | "tsv")) {
        Error::new("this file is a table, which cannot give a case its constants").help(format_args!(
            "{FORMATS}, with an array for each column; a table of readings goes with --log, and one of the rules' `tables` with --table"
        ))
    } else {
        Error::new("this file begins neither as JSON nor with an assignment").help(FORMATS)
    }
}
