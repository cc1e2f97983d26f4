//! Making new cases, as a spec or as a native file.

use std::fmt::Write;
use std::sync::Mutex;

use super::options::Options;
use crate::answer::walkthrough::Grade;
use crate::base::guard::{guarded, on_deep_stack};
use crate::base::text::counted;
use crate::base::{Error, Random, Result};
use crate::input::Framing;
use crate::plugin::{Draft, Generator, Plugin, Registry};
use crate::session::load::spec::{NativeFile, Spec};
use crate::session::render::reply::Document;

/// What to generate.
#[derive(Default)]
pub(crate) struct GenerateRequest {
    pub seed: u64,
    pub size: Option<(usize, usize)>,
    pub grade: Option<Grade>,
    pub cases: Option<usize>,
    pub native: bool,
}

impl Registry {
    pub(crate) fn generate(
        &self,
        problem: &str,
        wanted: &GenerateRequest,
        options: &Options,
    ) -> Result<Document> {
        let plugin = &**self.find(problem)?;
        let head = format!("(\n    problem: {:?},\n", plugin.name());
        wanted.generate(plugin, &head, self, options, |generator| plugin.generate(generator))
    }
}

impl Spec {
    pub(crate) fn derive(&self, wanted: &GenerateRequest, options: &Options) -> Result<Document> {
        let (rules, registry) = (self.source.written("rules"), &Registry::of(self.plugin.clone()));
        let head = format!(
            "{}(\n    problem: {:?},\n{}",
            // It tells of the rules or, if there are none, of cases that are left behind.
            rules.map(|_| self.source.preamble()).unwrap_or_default(),
            self.problem(),
            rules.map(|rules| format!("    rules: {rules},\n")).unwrap_or_default()
        );
        let is_given = self.inputs.iter().any(|file| !matches!(file, NativeFile::Named(_)));
        let starts_from_case = options.case.is_some() || is_given || rules.is_none() && self.has_cases();
        wanted.generate(&*self.plugin, &head, registry, options, |generator| {
            let generator = Mutex::new(generator);
            let derive = |make: &dyn Fn(&mut Generator) -> Result<Draft>| {
                Ok(vec![make(&mut generator.lock().unwrap_or_else(std::sync::PoisonError::into_inner))?])
            };
            if starts_from_case {
                return self.about_one_case(options, |case| {
                    self.note_constants(case);
                    derive(&|generator| case.derive(generator))
                });
            }
            let drafts = on_deep_stack(|| derive(&|generator| self.loaded.derive(generator)))
                .map_err(|error| self.in_field("rules", error))?;
            // No case was taken, so the new one has to show which constants count.
            if self.idle_constants().next().is_some() {
                let made = Self::parse(registry, &format!("{head}cases: [{}])", drafts[0].ron))?;
                made.about_one_case(&Options::default(), |case| {
                    self.note_constants(case);
                    Ok(())
                })?;
            }
            Ok(drafts)
        })
    }
}

impl GenerateRequest {
    /// Calls `make` until there are enough cases, and writes them out. `head` is a spec up to its cases.
    fn generate(
        &self,
        plugin: &dyn Plugin,
        head: &str,
        registry: &Registry,
        options: &Options,
        make: impl Fn(&mut Generator) -> Result<Vec<Draft>>,
    ) -> Result<Document> {
        let &Self { seed, size, grade, cases, native: is_native } = self;
        let (has_read_size, has_read_grade, has_read_keep, budget) = Default::default();
        // A book often takes one seed for all its grades, which must not then share their solutions.
        let (random, keep) =
            (Random::stream(seed, grade.map_or(0, |it| it as u64 + 1)), options.keep.clone());
        let mut generator = Generator {
            random,
            size,
            has_read_size,
            grade,
            has_read_grade,
            keep,
            has_read_keep,
            symmetry: options.symmetry,
            has_read_symmetry: Default::default(),
            words: Default::default(),
            budget,
            used: Default::default(),
        };
        let (mut drafts, mut limit) = (Vec::<Draft>::new(), None);
        while drafts.len() < cases.unwrap_or(1) {
            generator.budget = options.budget();
            let made = match guarded(|| make(&mut generator)) {
                Err(error) if error.is_limit() && !drafts.is_empty() => {
                    limit = Some(
                        error.suffixed(format_args!("the output has only {}", counted(drafts.len(), "case"))),
                    );
                    break;
                }
                made => made?,
            };
            if made.is_empty() {
                return Err(Error::new(format_args!("the generator of `{}` made no case", plugin.name())));
            }
            drafts.extend(made);
        }
        drafts.truncate(cases.unwrap_or(usize::MAX));
        let text = match is_native {
            true => native(plugin, drafts)?,
            false => {
                spec(plugin, &format!("// Generated from seed {seed}.\n{head}"), &drafts, registry, options)?
            }
        };
        let unread = [
            ("--size", size.is_some(), generator.has_read_size),
            ("--grade", grade.is_some(), generator.has_read_grade),
            ("--keep", !options.keep.is_empty(), generator.has_read_keep),
            ("--symmetry", options.symmetry.is_some(), generator.has_read_symmetry),
        ];
        let idle = unread.into_iter().filter(|(_, is_given, was_read)| *is_given && !was_read.get());
        let warnings =
            idle.map(|it| Error::new(format_args!("{} has no effect on `{}` here", it.0, plugin.name())));
        Ok(Document { text, warnings: warnings.collect(), limit })
    }
}

fn native(plugin: &dyn Plugin, drafts: Vec<Draft>) -> Result<String> {
    let cases: Option<Vec<_>> = drafts.into_iter().map(|draft| draft.native).collect();
    let refusal = |cause| Error::new(cause).help("leave out --native");
    match (plugin.framing(), cases) {
        (Framing::Counted, Some(cases)) => Ok(format!("{}\n{}", cases.len(), cases.concat())),
        (Framing::Open { between, end }, Some(cases)) => Ok(cases.join(between) + end),
        (Framing::None, _) => Err(refusal(format!("`{}` cannot write a native format", plugin.name()))),
        _ => Err(refusal(format!("the native format of `{}` cannot hold all of this case", plugin.name()))),
    }
}

/// A spec with these cases, and their answers as its `expect`.
fn spec(
    plugin: &dyn Plugin,
    head: &str,
    drafts: &[Draft],
    registry: &Registry,
    options: &Options,
) -> Result<String> {
    let mut spec = format!("{head}    cases: [\n");
    for draft in drafts {
        let _ = writeln!(spec, "        {},", draft.ron.trim_end().replace('\n', "\n        "));
    }
    spec.push_str("    ],\n");

    let Options { time_limit, work_limit, max_memory, cancel, watcher, .. } = options.clone();
    let cancel = cancel.filter(|it| !it.is_cancelled());
    let limits = &Options { time_limit, work_limit, max_memory, cancel, watcher, ..Options::default() };
    let texts = Spec::parse(registry, &format!("{spec})"))?
        .solve(limits)?
        .into_iter()
        .map(|it| it.error.map_or(Ok(it.text), Err));
    let expect = texts.collect::<Result<Vec<_>>>()?.join(if plugin.is_spaced() { "\n" } else { "" });
    Ok(format!("{spec}    expect: \"\n{}\",\n)\n", expect.replace('\\', "\\\\").replace('"', "\\\"")))
}
