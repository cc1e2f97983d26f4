//! A loaded spec.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::answer::ask::Ask;
use crate::base::error::{Error, Kind, Place, Result};
use crate::base::guard::{guarded, on_deep_stack};
use crate::base::{Budget, Buffer};
use crate::input::ron::{Header, SpecText};
use crate::input::{Attached, FrameColumn, Framing, LogFiles, Logs, Tables, folded, open};
use crate::lang::PackedArray;
use crate::plugin::{AnyCase, Label, Loaded, Plugin, Registry};

/// A problem with its rules and its cases. Cases in a native file are read afresh by each call.
pub struct Spec {
    pub(crate) source: Arc<SpecText>,
    pub(crate) plugin: Arc<dyn Plugin>,
    pub(crate) header: Header,
    pub(crate) loaded: Arc<dyn Loaded>,
    pub(crate) inputs: Vec<NativeFile>,
    /// The content of its `input`, if that was read with the spec.
    pub(super) own_input: Option<Result<Arc<[u8]>>>,
    /// The files that its cases may read as logs or tables.
    logs: Vec<PathBuf>,
    log_files: LogFiles,
    /// The folded headings of the columns that its rules read in a log, if they are known.
    columns: Option<Vec<String>>,
    /// The name of the log that stands in for each case's own.
    pub(super) given_log: Option<String>,
    /// Each table that is replaced, as `name = file`.
    pub(crate) given_tables: Vec<String>,
    /// Each overridden constant, as `name = expression`.
    pub(crate) overrides: Vec<String>,
    /// The constants that have been overridden, and whether some case that was taken has each.
    defined: Vec<(String, AtomicBool)>,
    /// Arrays that stand in for values of its native file.
    pub(crate) attached: Option<Attached>,
    /// What a caller spent on converting each case's data. The last holds for all later cases too.
    pub(crate) spent: Vec<Spent>,
    /// Its one case was not written, and so is missing whenever it is parsed again.
    has_blank_case: bool,
    /// No file beside a native one is to be read.
    pub(crate) is_alone: bool,
}

/// Time and memory that went into a case before the engine had it.
#[derive(Clone, Copy, Debug)]
pub struct Spent {
    /// The time.
    pub time: Duration,
    /// The memory that is still held.
    pub bytes: u64,
    /// A limit stopped the conversion, so the case does not have its data.
    pub is_cut: bool,
}

#[derive(Clone)]
pub(crate) enum NativeFile {
    StandardInput,
    /// From the command line, where a named pipe is welcome.
    Given(PathBuf),
    /// From the spec's `input`, which must not make the engine wait on a device.
    Named(PathBuf),
    /// A name and a content, from the caller.
    Held(String, Arc<[u8]>),
}

impl NativeFile {
    /// Whether reading it may have to wait for a writer.
    pub fn may_wait(&self) -> bool {
        matches!(self, Self::StandardInput) || matches!(self, Self::Given(path) if !path.is_file())
    }

    pub fn name(&self) -> String {
        match self {
            Self::StandardInput => "<stdin>".into(),
            Self::Given(path) | Self::Named(path) => path.display().to_string(),
            Self::Held(name, _) => name.clone(),
        }
    }
}

impl Spec {
    /// Loads a file. Its `input` is relative to the file's folder. A native file whose name tells its
    /// problem, as `model.fzn` does, is a spec with those cases.
    ///
    /// # Errors
    /// If it cannot be read, is no spec, or has bad rules.
    pub fn open(registry: &Registry, path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if let Some(problem) = registry.problem_of(path) {
            return Self::native(registry, problem, path);
        }
        let (name, file) = (path.display().to_string(), open(path)?);
        SpecText::check_size(&name, file.metadata().map_or(0, |metadata| metadata.len()))?;
        on_deep_stack(|| {
            Self::load(registry, SpecText::read(&name, &file)?, path.parent().unwrap_or(Path::new("")))
        })
    }

    /// As [`open`](Self::open), but `read` supplies the file and, at once, each one that it names. The spec
    /// then needs no disk. A named file that `read` cannot supply is an error only for a call that needs it.
    ///
    /// # Errors
    /// As for [`open`](Self::open).
    pub fn open_with(
        registry: &Registry,
        path: impl AsRef<Path>,
        mut read: impl FnMut(&Path) -> io::Result<Arc<[u8]>>,
    ) -> Result<Self> {
        let path = path.as_ref();
        let mut read = |path: &Path| read(path).map_err(|cause| Error::io("read", path.display(), &cause));
        let (name, content) = (path.display().to_string(), read(path)?);
        if let Some(problem) = registry.problem_of(path) {
            let mut spec = Self::native(registry, problem, path)?;
            return spec.replace_cases_with(&name, content).map(|()| spec);
        }
        let folder = path.parent().unwrap_or(Path::new(""));
        let mut spec = on_deep_stack(|| Self::load(registry, SpecText::read(&name, &*content)?, folder))?;
        if let [NativeFile::Named(input)] = &spec.inputs[..] {
            spec.own_input = Some(read(input).map_err(|error| spec.in_field("input", error)));
        }
        let named = BTreeSet::from_iter(&spec.logs).into_iter();
        spec.log_files.held = named.map(|log| (log.clone(), read(log))).collect();
        spec.lend_log_files();
        Ok(spec)
    }

    /// The cases of a native file, under a problem's default rules.
    pub(crate) fn native(registry: &Registry, problem: &str, path: &Path) -> Result<Self> {
        let source =
            SpecText::read(&path.display().to_string(), format!("(problem: {problem:?})").as_bytes())?;
        let mut spec = Self::load(registry, source, Path::new(""))?;
        spec.replace_cases(&[path.into()]).map(|()| spec)
    }

    /// Loads a text. Its `input` is relative to the working directory.
    ///
    /// # Errors
    /// If it is no spec, or has bad rules.
    pub fn parse(registry: &Registry, text: &str) -> Result<Self> {
        on_deep_stack(|| Self::load(registry, SpecText::read("<spec>", text.as_bytes())?, Path::new("")))
    }

    /// The path that it was opened by, or `<spec>`.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// The name of its problem.
    pub fn problem(&self) -> &'static str {
        self.plugin.name()
    }

    fn load(registry: &Registry, source: SpecText, folder: &Path) -> Result<Self> {
        let plugin =
            registry.find(&source.problem()?).map_err(|error| source.in_field("problem", error))?.clone();
        let (header, loaded) =
            guarded(|| plugin.load(&source)).map_err(|error| source.in_field("rules", error))?;
        let tables = loaded.tables().into_iter().flat_map(Tables::files);
        let logs = loaded.named_logs().into_iter().chain(tables).map(|name| folder.join(name)).collect();
        let (inputs, own_input, defined, attached, spent, given_log, overrides) = Default::default();
        let log_files = LogFiles { folder: folder.into(), ..LogFiles::default() };
        let (source, loaded) = (source.into(), loaded.into());
        let mut spec = Self {
            source,
            plugin,
            header,
            loaded,
            inputs,
            own_input,
            logs,
            log_files,
            columns: None,
            given_log,
            given_tables: Vec::new(),
            overrides,
            defined,
            attached,
            spent,
            has_blank_case: false,
            is_alone: false,
        };
        spec.lend_log_files();
        if let Some(input) = &spec.header.input {
            let both = Error::new("a spec cannot have both `cases` and `input`").help("remove one of them");
            let allowed = if spec.header.listed.is_some() { Err(both) } else { spec.check_native() };
            allowed.map_err(|error| spec.source.in_field("input", error))?;
            spec.inputs.push(NativeFile::Named(folder.join(input)));
        } else if spec.header.listed.is_none() && spec.loaded.tables().is_some() {
            spec.list_blank_case()?;
        }
        Ok(spec)
    }

    fn list_blank_case(&mut self) -> Result<()> {
        if self.own_loaded()?.list_blank_case() {
            (self.header.listed, self.has_blank_case) = (Some(1), true);
        }
        Ok(())
    }

    fn lend_log_files(&mut self) {
        self.loaded.tables().inspect(|tables| tables.lend_files(&self.log_files));
        if let Some(logs) = Arc::get_mut(&mut self.loaded).and_then(Loaded::logs) {
            logs.files = self.log_files.clone();
            self.columns.clone_from(&logs.columns);
        }
    }

    /// A copy to change for one call. The two share what was parsed, until one gets a log or a constant.
    ///
    /// # Errors
    /// If this one has been given a log or a constant already.
    pub fn try_clone(&self) -> Result<Self> {
        if self.given_log.is_some() || !self.overrides.is_empty() || !self.given_tables.is_empty() {
            return Err(Error::new(
                "a spec cannot be cloned once it has been given a log, a table or a constant",
            ));
        }
        Ok(Self {
            source: self.source.clone(),
            plugin: self.plugin.clone(),
            header: self.header.clone(),
            loaded: self.loaded.clone(),
            inputs: self.inputs.clone(),
            own_input: self.own_input.clone(),
            logs: self.logs.clone(),
            log_files: self.log_files.clone(),
            columns: self.columns.clone(),
            given_log: None,
            given_tables: Vec::new(),
            overrides: Vec::new(),
            defined: Vec::new(),
            attached: self.attached.clone(),
            spent: self.spent.clone(),
            has_blank_case: self.has_blank_case,
            is_alone: false,
        })
    }

    /// A problem cannot be cloned, so one that a copy shares is parsed again.
    fn own_loaded(&mut self) -> Result<&mut (dyn Loaded + 'static)> {
        if Arc::strong_count(&self.loaded) > 1 {
            let (_, mut loaded) = on_deep_stack(|| guarded(|| self.plugin.load(&self.source)))?;
            self.has_blank_case = self.has_blank_case && loaded.list_blank_case();
            self.loaded = loaded.into();
            self.lend_log_files();
        }
        Ok(Arc::get_mut(&mut self.loaded).expect("no copy shares it"))
    }

    fn check_native(&self) -> Result<()> {
        if self.plugin.framing() != Framing::None {
            return Ok(());
        }
        Err(Error::new(format_args!("`{}` has no native format", self.plugin.name()))
            .help("write the cases in `cases`"))
    }

    /// Replaces the spec's cases, and so its `expect`, by those of native files. `-` is standard input.
    ///
    /// # Errors
    /// If the problem has no native format.
    pub fn replace_cases(&mut self, paths: &[PathBuf]) -> Result<()> {
        self.check_native().map_err(|error| self.source.in_field("problem", error))?;
        let file = |path: &PathBuf| {
            if path == Path::new("-") { NativeFile::StandardInput } else { NativeFile::Given(path.clone()) }
        };
        self.inputs = paths.iter().map(file).collect();
        (self.header.listed, self.header.expect) = (None, None);
        Ok(())
    }

    /// As [`replace_cases`](Self::replace_cases), with a file's content. Errors in it are placed in `name`.
    ///
    /// # Errors
    /// If the problem has no native format.
    pub fn replace_cases_with(&mut self, name: &str, content: impl Into<Arc<[u8]>>) -> Result<()> {
        self.replace_cases(&[])?;
        self.inputs.push(NativeFile::Held(name.into(), content.into()));
        Ok(())
    }

    /// The same, but after the files of cases that it has.
    ///
    /// # Errors
    /// If the problem has no native format.
    pub fn add_cases_with(&mut self, name: &str, content: impl Into<Arc<[u8]>>) -> Result<()> {
        let earlier = std::mem::take(&mut self.inputs);
        self.replace_cases_with(name, content).map(|()| drop(self.inputs.splice(0..0, earlier)))
    }

    /// Makes this log the timeline of every case, and so drops the spec's `expect`. `-` is standard input.
    /// A spec without cases gets one.
    ///
    /// # Errors
    /// If the problem has no logs, or the file cannot be read.
    pub fn replace_log(&mut self, path: &Path) -> Result<()> {
        self.forget_logs()?;
        self.add_log(path)
    }

    /// The same, but after the logs that it has been given. Each is then a sequence of its own.
    ///
    /// # Errors
    /// As for [`replace_log`](Self::replace_log), and if it has that file already.
    pub fn add_log(&mut self, path: &Path) -> Result<()> {
        let earlier = self.given_log.clone();
        self.change_logs(|logs| logs.replace(path))?;
        self.logs.push(path.into());
        let name = if path == Path::new("-") { "<stdin>".into() } else { path.display().to_string() };
        self.given_log = Some(earlier.map_or(name.clone(), |earlier| format!("{earlier}, {name}")));
        Ok(())
    }

    fn forget_logs(&mut self) -> Result<()> {
        self.own_loaded()?.logs().into_iter().for_each(Logs::clear);
        self.given_log = None;
        Ok(())
    }

    /// Leaves its cases without a log, for [`follow`](Self::follow).
    ///
    /// # Errors
    /// If the problem has no logs.
    pub fn await_log(&mut self) -> Result<()> {
        self.change_logs(|logs| {
            logs.await_rows();
            Ok(())
        })
    }

    /// As [`replace_log`](Self::replace_log), with a file's content. Errors in it are placed in `name`.
    ///
    /// # Errors
    /// If the problem has no logs.
    pub fn replace_log_with(&mut self, name: &str, content: &[u8]) -> Result<()> {
        self.forget_logs()?;
        self.lend_log(name, Arc::new(content.to_vec()))
    }

    /// As [`add_log`](Self::add_log), with a content that is not copied.
    ///
    /// # Errors
    /// If the problem has no logs.
    pub fn lend_log(&mut self, name: &str, content: Buffer) -> Result<()> {
        self.change_logs(|logs| {
            logs.replace_with(name, content);
            Ok(())
        })?;
        self.given_log = Some(name.into());
        Ok(())
    }

    /// As [`add_log`](Self::add_log), with columns in memory. `index` serves the clock where no column does.
    /// A later error is placed at its cell's row and column.
    ///
    /// # Errors
    /// If the problem has no logs, or the columns differ in length.
    pub fn lend_frame(
        &mut self,
        name: &str,
        columns: Vec<FrameColumn>,
        index: Option<FrameColumn>,
    ) -> Result<()> {
        self.change_logs(|logs| logs.replace_with_frame(name, columns, index))
    }

    /// The names of the rules' `tables`.
    pub fn table_names(&self) -> Vec<&str> {
        self.loaded.tables().into_iter().flat_map(Tables::names).collect()
    }

    /// Has one of the rules' `tables` read from this file, and so drops the spec's `expect`. `-` is standard input. With
    /// a `content`, the file is only its name.
    ///
    /// # Errors
    /// If the rules have no such table, or the file cannot be read.
    pub fn replace_table(&mut self, name: &str, file: &Path, content: Option<Buffer>) -> Result<()> {
        self.own_loaded()?.tables().unwrap_or(&Tables::default()).replace(name, file, content)?;
        self.given_tables.push(format!("{name} = {}", file.display()));
        self.logs.push(file.into());
        self.header.expect = None;
        Ok(())
    }

    /// Whether its rules may read the column with this heading in a log. A frame needs no cells for the others.
    pub fn reads_column(&self, heading: &str) -> bool {
        self.columns.as_ref().is_none_or(|names| names.contains(&folded(heading)))
    }

    /// Has arrays stand in for values of its JSON data, each by the line of its case and its key.
    pub fn lend_arrays(&mut self, arrays: impl IntoIterator<Item = ((u64, String), PackedArray)>) {
        self.attached = Some(Arc::new(arrays.into_iter().collect())).filter(|it: &Attached| !it.is_empty());
    }

    /// Counts against each case's limits what the caller spent on its data. The last entry holds for all later cases.
    pub fn charge(&mut self, spent: Vec<Spent>) {
        self.spent = spent;
    }

    fn change_logs(&mut self, change: impl FnOnce(&mut Logs) -> Result<()>) -> Result<()> {
        let Some(logs) = self.own_loaded()?.logs() else {
            let error = Error::new(format_args!("`{}` reads no logs", self.plugin.name()));
            return Err(self.source.in_field("problem", error.help("a `model` does")));
        };
        change(logs)?;
        self.given_log = Some("<log>".into());
        if self.header.listed.unwrap_or(0) == 0 && self.inputs.is_empty() {
            self.list_blank_case()?;
        }
        self.header.expect = None;
        Ok(())
    }

    /// Overrides a constant, in the cases that have it.
    ///
    /// # Errors
    /// If the expression is bad, or no case has the constant.
    pub fn define(&mut self, name: &str, expression: &str) -> Result<()> {
        self.header.expect = None;
        let (has_listed_cases, loaded) = (self.header.listed.is_some(), self.own_loaded()?);
        on_deep_stack(|| guarded(|| loaded.define(name, expression, has_listed_cases)))
            .map_err(|error| error.prefixed(format_args!("--const {name}")))?;
        self.overrides.push(format!("{name} = {expression}"));
        self.defined.push((name.into(), AtomicBool::new(false)));
        Ok(())
    }

    #[inline]
    pub(crate) fn note_constants(&self, case: &dyn AnyCase) {
        self.defined
            .iter()
            .filter(|(name, _)| !case.lacks_constant(name))
            .for_each(|it| it.1.store(true, Relaxed));
    }

    /// Counts against a case's limits what the caller, or the reading of its file, spent on it.
    #[inline]
    pub(crate) fn charge_case(&self, label: &Label, budget: &Budget) -> Result<()> {
        let Some(last) = self.spent.last() else {
            return label.spent.as_deref().map_or(Ok(()), |&(time, bytes)| budget.charge(time, bytes));
        };
        let &Spent { time, bytes, is_cut } = self.spent.get(label.number as usize - 1).unwrap_or(last);
        budget.charge(time, bytes)?;
        if is_cut {
            Err(Error::of_kind(Kind::Time, "a limit stopped the conversion of the data"))
        } else {
            Ok(())
        }
    }

    /// The constants that [`define`](Self::define) has overridden, and that none of the cases taken so far has.
    pub fn idle_constants(&self) -> impl Iterator<Item = &str> {
        self.defined.iter().filter(|(_, is_used)| !is_used.load(Relaxed)).map(|(name, _)| &**name)
    }

    /// The text that the spec's own cases and questions should give.
    pub(crate) fn expected(&self) -> Option<&str> {
        self.header.expect.as_deref()
    }

    /// Places an error at one of the spec's fields.
    pub(crate) fn in_field(&self, field: &str, error: Error) -> Error {
        self.source.in_field(field, error)
    }

    pub(crate) fn input_paths(&self) -> impl Iterator<Item = &Path> {
        let inputs = self.inputs.iter().filter_map(|file| match file {
            NativeFile::StandardInput | NativeFile::Held(..) => None,
            NativeFile::Given(path) | NativeFile::Named(path) => Some(path.as_path()),
        });
        inputs.chain(self.logs.iter().map(PathBuf::as_path))
    }

    pub(crate) fn log_name(&self, case: &dyn AnyCase) -> Option<String> {
        let own = || Some(self.log_files.folder.join(case.log()?).display().to_string());
        self.given_log.clone().or_else(own)
    }

    pub(crate) fn has_cases(&self) -> bool {
        self.header.listed.is_some() || !self.inputs.is_empty()
    }

    /// The question for a case: the command line's, else its own, else the spec's.
    #[inline]
    pub(crate) fn question(&self, asked: Option<Ask>, label: &Label) -> Ask {
        asked.or(label.ask()).or(self.header.ask).unwrap_or_default()
    }

    /// Gives an error about a case its place and the case's number.
    pub(crate) fn place(&self, label: &Label, error: Error) -> Error {
        // A fault in the rules may come of the data, so that is named too.
        let data = label.native.filter(|_| error.route().from_rules);
        let data = data.map(|at| format!(" ({}:{})", self.inputs[at.file as usize].name(), at.line));
        let error = error.prefixed(format_args!("case {}{}", label.number, data.unwrap_or_default()));
        match label.native {
            _ if error.route().from_rules => self.source.in_field("rules", error),
            None => self.source.in_case(label.number as usize - 1, error),
            Some(at) => {
                error.placed(|_| Place::new(self.inputs[at.file as usize].name(), at.line, at.column))
            }
        }
    }
}

impl std::fmt::Debug for Spec {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Spec")
            .field("name", &self.name())
            .field("problem", &self.problem())
            .finish_non_exhaustive()
    }
}
