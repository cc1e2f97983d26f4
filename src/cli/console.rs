//! Standard output, standard error and the exit code.

use std::io::{self, ErrorKind, IsTerminal, Write};
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::terminal;
pub use super::terminal::{clear_progress, progress};
use crate::Style;
use crate::base::error::{Error, Kind, Result};
use crate::base::text::printable;

/// A bad rule fails every case in the same words. Past this many, they are only counted.
const MOST_ERRORS_SHOWN: usize = 50;

static TIMES_PRINTED: AtomicU64 = AtomicU64::new(0);

/// How a command ended. Of several, the greatest wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    #[default]
    Answered,
    Unknown,
    Failed,
    BadInput,
}

impl Exit {
    pub fn code(self) -> u8 {
        match self {
            Self::Answered => 0,
            Self::Failed => 1,
            Self::BadInput => 2,
            Self::Unknown => 3,
        }
    }
}

#[derive(Default)]
pub struct Console {
    pub exit: Exit,
    /// Standard output is gone, so further work would be wasted.
    pub closed: bool,
    case_errors: usize,
    case_warnings: usize,
}

impl Console {
    pub fn print(&mut self, text: &str) -> Result<()> {
        clear_progress();
        let mut out = io::stdout().lock();
        let written = out.write_all(text.as_bytes()).and_then(|()| out.flush());
        TIMES_PRINTED.fetch_add(1, Relaxed);
        written.map_err(|cause| {
            self.closed = true;
            match cause.kind() {
                ErrorKind::BrokenPipe => Error::of_kind(Kind::Closed, cause),
                _ => Error::io("write", "standard output", &cause),
            }
        })
    }

    pub fn report(&mut self, error: &Error) {
        match error.kind() {
            Kind::Closed => {}
            Kind::Time | Kind::Memory | Kind::Interrupted | Kind::Gap | Kind::Turn => {
                self.complain("unknown", error, Exit::Unknown)
            }
            Kind::Input => self.complain("error", error, Exit::BadInput),
        }
    }

    /// Reports one of what may be thousands of errors.
    pub fn report_case(&mut self, error: &Error) {
        self.case_errors += 1;
        if self.case_errors <= MOST_ERRORS_SHOWN {
            return self.report(error);
        }
        self.exit = self.exit.max(if error.is_limit() { Exit::Unknown } else { Exit::BadInput });
    }

    /// Ends a series of `report_case`.
    pub fn end_cases(&mut self) {
        if let Some(hidden @ 1..) = std::mem::take(&mut self.case_errors).checked_sub(MOST_ERRORS_SHOWN) {
            note(&format!("and {hidden} more cases without an answer"));
        }
        if let Some(hidden @ 1..) = std::mem::take(&mut self.case_warnings).checked_sub(MOST_ERRORS_SHOWN) {
            note(&format!("and {hidden} more warnings"));
        }
    }

    pub fn complain(&mut self, label: &str, error: &Error, exit: Exit) {
        self.exit = self.exit.max(exit);
        clear_progress();
        let _ = terminal::complain(label, error);
    }

    pub fn warn(&mut self, warning: &Error) {
        self.complain("warning", warning, Exit::Answered);
    }

    /// Warns of one of what may be thousands of cases.
    pub fn warn_of_case(&mut self, warning: &Error) {
        self.case_warnings += 1;
        if self.case_warnings <= MOST_ERRORS_SHOWN {
            self.warn(warning);
        }
    }

    /// Tells of an option that was given in vain. Scripts may pass one, so it is no error.
    pub fn idle(&mut self, option: &str, purpose: &str) {
        self.warn(
            &Error::new(format_args!("{option} has no effect here"))
                .help(format_args!("it is for {purpose}")),
        );
    }
}

pub fn times_printed() -> u64 {
    TIMES_PRINTED.load(Relaxed)
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn note(line: &str) {
    clear_progress();
    let _ = writeln!(io::stderr(), "{}", printable(line));
}

pub fn style() -> Style {
    let terminal = io::stdout().is_terminal();
    Style { terminal, color: terminal && terminal::has_color(), ..Style::default() }
}
