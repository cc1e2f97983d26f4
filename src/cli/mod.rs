//! The command line.

mod args;
mod catalog;
mod check;
mod console;
mod expect;
mod files;
mod flatzinc;
mod generate;
mod inspect;
mod interrupt;
mod minizinc;
mod new;
mod progress;
mod setup;
mod solve;
#[cfg_attr(not(feature = "terminal"), path = "plain.rs")]
mod terminal;
mod trace;
mod verify;

use std::io::Write;
use std::process::ExitCode;

use clap::Parser;
use log::LevelFilter;

use crate::Registry;
use crate::base::error::Result;
use crate::base::guard::{note_panic, on_deep_stack};
use args::{Cli, Command};
use console::Console;

#[cfg(feature = "meter")]
#[global_allocator]
static METER: crate::Meter = crate::Meter;

/// Runs the whole command line with these problems, and gives the process's exit code.
///
/// It takes what [`Registry::with`] returns, so that a clash of names is reported like any other
/// error. It sets up logging, a panic hook and a Ctrl-C handler, so call it once, from `main`.
/// After Ctrl-C it does not return: the process dies by the signal, as shells expect.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     engine::main(Ok(engine::Registry::builtin()))
/// }
/// ```
pub fn main(registry: Result<Registry>) -> ExitCode {
    let cli = Cli::parse();
    start_logging(cli.verbose);
    silence_guarded_panics();
    interrupt::listen(matches!(cli.command, Command::Flatzinc(_)));
    let exit = on_deep_stack(|| {
        open_heap();
        let mut console = Console::default();
        if cli.verbose > 0
            && !matches!(
                cli.command,
                Command::Solve(_) | Command::Repair(_) | Command::Report(_) | Command::Flatzinc(_)
            )
        {
            console.idle("-v", "`engine solve`");
        }
        let registry = registry.as_ref().map_err(Clone::clone);
        if let Err(error) = registry.and_then(|registry| run(&cli.command, registry, &mut console)) {
            console.report(&error);
        }
        console::clear_progress();
        console.exit
    });
    if interrupt::CANCEL.is_cancelled() {
        interrupt::die();
    }
    exit.code().into()
}

fn run(command: &Command, registry: &Registry, console: &mut Console) -> Result<()> {
    match command {
        Command::Solve(args) => solve::solve(args, registry, console),
        Command::Check(args) => check::check(args, registry, console),
        Command::Why(args) => inspect::why(args, registry, console),
        Command::Repair(args) => inspect::repair(args, registry, console),
        Command::Explain(args) => inspect::explain(args, registry, console),
        Command::Verify(args) => verify::verify(args, registry, console),
        Command::Report(args) => inspect::report(args, registry, console),
        Command::Generate(args) => generate::generate(args, registry, console),
        Command::New(args) => new::new(args, console),
        Command::Flatzinc(args) => flatzinc::solve(args, registry, console),
        Command::Minizinc { dir } => minizinc::install(dir, registry, console),
        Command::List => console.print(&registry.list()),
        Command::Describe { problem } => console.print(&registry.describe(problem)?),
        Command::Examples { dir } => catalog::examples(dir.as_deref(), console),
        Command::Params => console.print(&catalog::params()),
        Command::Completions { shell } => console.print(&catalog::completions(*shell)),
    }
}

/// glibc grows a thread's heap by a system call for each page, which costs a small problem a tenth of its time. A heap
/// stays open as far as it has once grown. A block of 128 KiB would be mapped apart, and would change where later ones go.
fn open_heap() {
    std::hint::black_box([(); 12].map(|()| Vec::<u8>::with_capacity(120 << 10)));
}

/// Leaves it to the error to tell of a panic that the engine catches, unless a backtrace was asked for.
fn silence_guarded_panics() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |info| {
        if !note_panic(info) || std::env::var_os("RUST_BACKTRACE").is_some_and(|value| value != "0") {
            usual(info);
        }
    }));
}

fn start_logging(verbose: u8) {
    let mut logger = env_logger::Builder::from_env(env_logger::Env::new().default_filter_or("engine=warn"));
    match verbose {
        0 => &mut logger,
        1 => logger.filter_module("engine", LevelFilter::Debug),
        _ => logger.filter_module("engine", LevelFilter::Trace),
    };
    // A program that has its own logger keeps it.
    let _ = logger.format(|out, record| writeln!(out, "{}", record.args())).try_init();
}
