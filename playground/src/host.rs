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
        Self::Answers { text, json: String::new(), csv: String::new() }
    }

    pub fn post(&self) {
        serde_json::to_string(self).iter().for_each(|json| post(json));
    }
}

/// The help without its clauses about the command's options, which the page does not have.
fn help_for_page(help: &str) -> Option<String> {
    let names_option = |clause: &&str| clause.split([' ', '`']).any(|word| word.starts_with("--"));
    let clauses = Vec::from_iter(help.split("; ").filter(|clause| !names_option(clause)));
    (!clauses.is_empty()).then(|| printable(&clauses.join("; ")).to_string())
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
