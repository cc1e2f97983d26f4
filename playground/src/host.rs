//! What the worker's script provides, and what it is told.

use engine::{Error, printable};
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = host)]
extern "C" {
    fn post(message: &str);
    /// Whether the user has pressed Stop.
    #[wasm_bindgen(js_name = isStopped)]
    pub fn is_stopped() -> bool;
}

/// An optimisation's best solution so far, and its bound. Both are text, since JavaScript would round their numbers.
#[derive(Deserialize, Serialize)]
pub struct Plan {
    pub case: u64,
    pub best: String,
    pub bound: Option<String>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Message<'a> {
    Answers {
        text: String,
        json: String,
        csv: String,
        #[serde(rename = "csvHeader")]
        csv_header: String,
    },
    Picture {
        case: u64,
        svg: String,
    },
    /// The best plan so far, where it has no picture.
    Draft {
        text: String,
    },
    Page {
        html: String,
    },
    Spec {
        text: String,
    },
    Tables {
        names: Vec<&'a str>,
    },
    /// The problem that one of the files is for, if that is not the spec's.
    Foreign {
        problem: &'static str,
    },
    Progress {
        case: u64,
        text: String,
    },
    Plan(&'a Plan),
    /// A later bound. Quick cases are answered together, so the last plan may be of an earlier case.
    Bound {
        case: u64,
        bound: String,
    },
    Remark {
        level: &'static str,
        message: &'a str,
        help: Option<&'a str>,
        file: Option<&'a str>,
        place: Option<(u64, u64)>,
    },
    Panic {
        cause: String,
    },
}

impl Message<'_> {
    pub fn text(text: String) -> Self {
        Self::Answers { text, json: String::new(), csv: String::new(), csv_header: String::new() }
    }

    pub fn post(&self) {
        serde_json::to_string(self).iter().for_each(|json| post(json));
    }
}

/// The page has none of the command's options. It has a menu for those that take a file, and advice on the others goes.
fn help_for_page(help: &str) -> Option<String> {
    let uses = [("--input", "as the cases"), ("--log", "as a log"), ("--table", "as a table")];
    let names_option = |clause: &&str| clause.split([' ', '`']).any(|word| word.starts_with("--"));
    let clauses = help.split("; ").filter_map(|clause| {
        let others = Vec::from_iter(clause.split(", or ").filter(|it| !names_option(it)));
        let uses = Vec::from_iter(uses.iter().filter(|it| clause.contains(it.0)).map(|it| it.1));
        let file = (!uses.is_empty()).then(|| format!("add a file to the page {}", uses.join(" or ")));
        let ways = Vec::from_iter(others.into_iter().chain(file.as_deref()));
        (!ways.is_empty()).then(|| ways.join(", or "))
    });
    let help = Vec::from_iter(clauses).join("; ");
    (!help.is_empty()).then(|| printable(&help).to_string())
}

fn remark(level: &'static str, error: &Error) {
    let (message, help) = (&printable(error.message()), error.fix().and_then(help_for_page));
    Message::Remark {
        level,
        message,
        help: help.as_deref(),
        file: error.file(),
        place: error.line_and_column(),
    }
    .post();
}

pub fn report(error: &Error) {
    remark(if error.is_limit() { "unknown" } else { "error" }, error);
}

pub fn warn(warning: &Error) {
    remark("warning", warning);
}
