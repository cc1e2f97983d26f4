//! Ctrl-C: the cases under way stop, every finished answer is printed, and the process dies by the signal.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

use super::console;
use crate::base::budget::Cancel;

/// How long the workers may be silent after Ctrl-C. One may be waiting for input that never comes.
const GRACE: Duration = Duration::from_millis(700);

pub static CANCEL: LazyLock<Cancel> = LazyLock::new(Cancel::default);

/// The signal that came was a request to terminate.
static IS_TERMINATED: AtomicBool = AtomicBool::new(false);

/// Handles Ctrl-C, unless it is ignored, as in a background job, or the program has its own handler.
pub fn listen() {
    let mut first = None::<Instant>;
    let _ = ctrlc::try_set_handler(move || match first {
        // `timeout` sends each signal twice, to the process and to its group.
        Some(first) if first.elapsed() < GRACE => {}
        Some(_) => die(),
        None => {
            first = Some(Instant::now());
            CANCEL.cancel();
            let _ = std::thread::Builder::new().spawn(die_once_silent);
        }
    });
}

/// Treats SIGTERM like Ctrl-C. MiniZinc and competition scripts end a solver with either.
pub fn also_on_termination() {
    #[cfg(unix)]
    if let Ok(mut signals) = signal_hook::iterator::Signals::new([signal_hook::consts::SIGTERM]) {
        let _ = std::thread::Builder::new().spawn(move || {
            signals.forever().next();
            IS_TERMINATED.store(true, SeqCst);
            CANCEL.cancel();
            die_once_silent();
        });
    }
}

/// A write holds the lock on standard output, so this waits for a slow reader and never cuts a line.
fn die_once_silent() {
    loop {
        let (printed, was_writing) = (console::times_printed(), CANCEL.is_writing());
        std::thread::sleep(GRACE);
        let _output = std::io::stdout().lock();
        if console::times_printed() == printed && !was_writing && !CANCEL.is_writing() {
            die();
        }
    }
}

/// A shell ends its loop or script only if the command died by the signal. It shows that as 130.
pub fn die() -> ! {
    console::clear_progress();
    #[cfg(unix)]
    {
        use signal_hook::consts::{SIGINT, SIGTERM};
        let _ = signal_hook::low_level::emulate_default_handler(if IS_TERMINATED.load(SeqCst) {
            SIGTERM
        } else {
            SIGINT
        });
    }
    std::process::exit(130)
}
