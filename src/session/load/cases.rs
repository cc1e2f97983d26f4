//! Streams a spec's cases, from its own list or from native files.

use std::io::{Cursor, Read};

use super::spec::{NativeFile, Spec};
use crate::base::budget::{Cancel, Limits};
use crate::base::error::{Error, Result};
use crate::base::guard::{guarded, on_deep_stack};
use crate::base::text::counted;
use crate::input::{Framing, Input, Position, open, open_regular};
use crate::plugin::{AnyCase, Batch, NativePlace};
use crate::session::run::options::Options;

/// Which cases to take. Numbers count from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Selection {
    pub case: Option<u64>,
    pub shard: Option<(u64, u64)>,
}

impl Selection {
    #[inline]
    fn takes(self, number: u64) -> bool {
        self.case.is_none_or(|case| case == number)
            && self.shard.is_none_or(|(k, n)| (number - 1) % n == k - 1)
    }
}

pub(crate) struct Cases<'s> {
    spec: &'s Spec,
    selection: Selection,
    limits: Limits,
    cancel: Option<Cancel>,
    /// Cases passed so far, taken or not.
    passed: u64,
    next_file: usize,
    file: Option<OpenFile>,
    finished: bool,
}

struct OpenFile {
    input: Input<'static>,
    /// Whether reading on never has to wait for a writer.
    is_regular: bool,
    /// The cases that the header promises, and those read.
    promised: Option<u64>,
    read: u64,
}

impl Spec {
    /// What `work` makes of the one case that the options choose, which is the first by default.
    pub(crate) fn about_one_case<T: Send>(
        &self,
        options: &Options,
        work: impl Fn(&dyn AnyCase) -> Result<T> + Sync,
    ) -> Result<T> {
        on_deep_stack(|| {
            let (one, mut result) =
                (Options { case: options.case.or(Some(1)), shard: None, ..options.clone() }, None);
            self.cases(&one)?.for_each(|case| {
                result = Some(guarded(|| work(case)).map_err(|error| self.place(case.label(), error))?);
                Ok(())
            })?;
            result.ok_or_else(|| Error::new(format_args!("{} has no such case", self.name())))
        })
    }

    pub(crate) fn cases(&self, options: &Options) -> Result<Cases<'_>> {
        let (selection, limits) = (Selection { case: options.case, shard: options.shard }, options.limits());
        if let Some((k, n)) = selection.shard.filter(|&(k, n)| !(1..=n).contains(&k)) {
            return Err(Error::new(format_args!("there is no shard {k} of {n}")));
        }
        if !self.has_cases() {
            let error =
                Error::new("the spec has no cases").help("add `cases` or `input`, or pass --input FILE");
            return Err(self.source.in_field("problem", error));
        }
        Ok(Cases {
            spec: self,
            selection,
            limits,
            cancel: options.cancel.clone(),
            passed: 0,
            next_file: 0,
            file: None,
            finished: false,
        })
    }
}

impl Cases<'_> {
    pub fn is_finished(&self) -> bool {
        self.finished
    }

    /// Whether it is known, without waiting for input, that no case is left.
    pub fn is_exhausted(&mut self) -> bool {
        let is_read = |file: &mut OpenFile| file.is_regular && file.input.at_end() == Ok(true);
        match self.spec.header.listed {
            _ if self.finished => true,
            Some(listed) => self.passed == listed as u64,
            None => self.next_file == self.spec.inputs.len() && self.file.as_mut().is_none_or(is_read),
        }
    }

    /// Once the first case has been read: how many there are to take. It is `u64::MAX` for a stream that goes on.
    pub fn count(&mut self) -> u64 {
        match self.spec.header.listed {
            Some(listed) => (1..=listed as u64).filter(|&number| self.selection.takes(number)).count() as u64,
            None => {
                Some(1).filter(|_| self.selection.case.is_some() || self.is_exhausted()).unwrap_or(u64::MAX)
            }
        }
    }

    /// Replaces the batch's cases by up to `most` more. It stops early rather than wait for input,
    /// which also bounds a batch's memory. After an error the batch holds the cases before it.
    pub fn fill(&mut self, batch: &mut dyn Batch, most: usize) -> Result<()> {
        batch.truncate(0);
        let result = guarded(|| {
            while !self.finished && batch.len() < most && (batch.len() == 0 || self.is_ready()) {
                self.next(batch)?;
            }
            Ok(())
        });
        self.finished |= result.is_err();
        result.map_err(|error| match &self.file {
            Some(OpenFile { input, .. }) => input.place_in_last(error),
            None => error,
        })
    }

    pub fn for_each(mut self, mut visit: impl FnMut(&dyn AnyCase) -> Result<()>) -> Result<()> {
        let mut batch = self.spec.loaded.batch();
        while !self.finished {
            let filled = self.fill(&mut *batch, 256);
            (0..batch.len()).try_for_each(|index| visit(batch.get(index)))?;
            filled?;
        }
        Ok(())
    }

    #[inline]
    fn is_ready(&self) -> bool {
        self.file.as_ref().is_none_or(|file| file.input.holds_more())
    }

    #[inline]
    fn next(&mut self, batch: &mut dyn Batch) -> Result<()> {
        let (number, before) = (self.passed + 1, batch.len());
        let found = match self.spec.header.listed {
            Some(_) if batch.push_listed(number) => true,
            Some(_) => return self.finish(),
            None if self.file.is_some() => self.read(batch)?,
            None if self.next_file == self.spec.inputs.len() => return self.finish(),
            None => return self.open(),
        };
        if found {
            self.passed = number;
            self.finished = self.selection.case == Some(number);
            if !self.selection.takes(number) {
                batch.truncate(before);
            }
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.finished = true;
        self.selection.case.map_or(Ok(()), |case| {
            let error = Error::new(format_args!("{} has no case {case}", self.spec.source.name));
            Err(error.help(format_args!("it has {}", counted(self.passed, "case"))))
        })
    }

    fn open(&mut self) -> Result<()> {
        let file = &self.spec.inputs[self.next_file];
        self.next_file += 1;
        let name = file.name().into();
        let (source, is_regular): (Box<dyn Read + Send>, _) = match (file, &self.spec.own_input) {
            (NativeFile::StandardInput, _) => (Box::new(std::io::stdin()), false),
            (NativeFile::Given(path), _) => (Box::new(open(path)?), path.is_file()),
            (NativeFile::Held(_, content), _) => (Box::new(Cursor::new(content.clone())), true),
            (NativeFile::Named(_), Some(content)) => (Box::new(Cursor::new(content.clone()?)), true),
            (NativeFile::Named(path), None) => {
                let opened = open_regular(path, "--input");
                (Box::new(opened.map_err(|error| self.spec.source.in_field("input", error))?), true)
            }
        };
        let mut input = Input::new(source, name, self.limits);
        input.surroundings.cancel.clone_from(&self.cancel);
        if let (NativeFile::Given(path) | NativeFile::Named(path), false) = (file, self.spec.is_alone) {
            input.surroundings.path = Some(path.clone());
        }
        self.spec.attached.iter().for_each(|arrays| input.keep(arrays.clone()));
        if input.at_end()? {
            return Err(input.cut_short("the first case").help("the file is empty"));
        }
        let counted = self.spec.plugin.framing() == Framing::Counted;
        let promised = counted.then(|| input.int("the number of cases", 0..=i64::MAX)).transpose()?;
        self.file = Some(OpenFile { input, is_regular, promised: promised.map(i64::unsigned_abs), read: 0 });
        Ok(())
    }

    /// Reads a case into the batch, or closes the file.
    #[inline]
    fn read(&mut self, batch: &mut dyn Batch) -> Result<bool> {
        let Some(OpenFile { input, promised, read, .. }) = &mut self.file else { return Ok(false) };
        if *promised != Some(*read) {
            if !input.at_end()? {
                let Position { line, column, .. } = input.start_case();
                if batch.read(
                    input,
                    self.passed + 1,
                    &NativePlace { file: self.next_file as u32 - 1, line, column },
                )? {
                    *read += 1;
                    return Ok(true);
                }
            } else if let Some(promised) = promised {
                return Err(input.cut_short(&format!("case {} of {promised}", *read + 1)));
            }
        }
        input.end_after("the last case").map_err(|error| match promised {
            Some(promised) => error.help(format_args!(
                "the file promises {}; correct that, or remove the rest",
                counted(promised, "case")
            )),
            None => error.help("remove it, or the mark before it that ends the cases"),
        })?;
        self.file = None;
        Ok(false)
    }
}
