//! Data files, which give a declared problem its constants.

use serde_json::{Map, Value};

use super::Input;
use crate::base::error::{Error, Result};
use crate::lang::{Definition, Field, Origin};

/// One case of a data file.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Data {
    /// Every key but `name` and `clues`.
    pub constants: Vec<Definition>,
    /// The entries of `clues`.
    pub clues: Vec<Definition>,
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
        if self.at_end()? {
            return Ok(None);
        } else if !matches!(self.unread()[0], b'{' | b'[' | b']') {
            let entries = self.dzn()?;
            return self.case_of(entries).map(Some);
        }
        let Some(entries) = self.json()? else { return Ok(None) };
        self.case_of(entries).map(Some).map_err(|error| self.place_in_line(error))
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
        Ok(Data { constants: field.given(&entries)?, clues: field.given(&clues)? })
    }
}
