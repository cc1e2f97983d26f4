//! The files beside a spec, and the spec that they make together.

use std::io;
use std::path::Path;
use std::sync::Arc;

use engine::{Registry, Result, Spec};
use wasm_bindgen::prelude::*;

struct File {
    name: String,
    /// `data`, `log` or `table NAME`. With any other, it serves where the spec names it.
    role: String,
    content: Arc<[u8]>,
}

#[wasm_bindgen]
#[derive(Default)]
pub struct Files(Vec<File>);

#[wasm_bindgen]
impl Files {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub fn add(&mut self, name: String, role: String, content: Vec<u8>) {
        self.0.push(File { name, role, content: content.into() });
    }
}

impl Files {
    /// The problems whose native files have such names as these.
    pub fn problems(&self) -> impl Iterator<Item = &'static str> {
        let registry = Registry::builtin();
        self.0.iter().filter_map(move |file| registry.problem_of(file.name.as_ref()))
    }

    /// A dropped file has no folder, so files go by their names alone.
    pub fn open(&self, name: &str, text: &str) -> Result<Spec> {
        let mut spec = Spec::open_with(&Registry::builtin(), name, |path| {
            let file = self.0.iter().find(|file| path.file_name() == Some(file.name.as_ref()));
            let content = if path == Path::new(name) {
                Some(text.as_bytes().into())
            } else {
                file.map(|it| it.content.clone())
            };
            content.ok_or_else(|| io::Error::other("add a file of that name to the page"))
        })?;
        let playing = |role: &'static str| self.0.iter().filter(move |file| file.role.starts_with(role));
        for (earlier, file) in playing("data").enumerate() {
            let take = if earlier == 0 { Spec::replace_cases_with } else { Spec::add_cases_with };
            take(&mut spec, &file.name, file.content.clone())?;
        }
        for file in playing("log") {
            spec.lend_log(&file.name, Arc::new(file.content.clone()))?;
        }
        for file in playing("table ") {
            spec.replace_table(
                &file.role["table ".len()..],
                file.name.as_ref(),
                Some(Arc::new(file.content.clone())),
            )?;
        }
        Ok(spec)
    }
}
