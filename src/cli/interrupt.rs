//! Ctrl-C: the cases under way stop, every finished answer is printed, and the process dies by the signal.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};

use super::console;
use crate::base::budget::Cancel;

/// How long the workers may be silent after Ctrl-C. One may be waiting for input that never comes.
const GRACE: Duration = Duration::from_millis(700);

/// The last line on standard error. Ctrl-C may come between two cases, and then none is `unknown`.
pub const CUT_SHORT: &str = "interrupted: any later cases are not answered";

pub static CANCEL: LazyLock<Cancel> = LazyLock::new(Cancel::default);

/// The first signal that came.
static SIGNAL: AtomicI32 = AtomicI32::new(SIGINT);

/// Handles Ctrl-C and, if `also_termination`, SIGTERM. MiniZinc and competition scripts end a solver with either.
pub fn listen(also_termination: bool) {
    let wanted = [is_unclaimed().then_some(SIGINT), also_termination.then_some(SIGTERM)];
    let Ok(mut signals) = arrivals(Vec::from_iter(wanted.into_iter().flatten())) else { return };
    let _ = std::thread::Builder::new().spawn(move || {
        let (Some(first), since) = (signals.next(), Instant::now()) else { return };
        SIGNAL.store(first, SeqCst);
        CANCEL.cancel();
        let _ = std::thread::Builder::new().spawn(die_once_silent);
        // `timeout` sends each signal twice, to the process and to its group.
        if signals.any(|signal| signal == SIGINT && since.elapsed() >= GRACE) {
            die();
        }
    });
}

/// False if Ctrl-C is ignored, as in a background job, or the program has a handler of its own.
#[cfg(unix)]
#[allow(unsafe_code)]
fn is_unclaimed() -> bool {
    // SAFETY: zeros are a valid `sigaction`, and without a new action the call only writes the current one there.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(SIGINT, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_DFL
    }
}

#[cfg(not(unix))]
fn is_unclaimed() -> bool {
    true
}

/// The signals as they come.
#[cfg(unix)]
fn arrivals(wanted: Vec<i32>) -> std::io::Result<impl Iterator<Item = i32>> {
    let mut signals = signal_hook::iterator::Signals::new(wanted)?;
    Ok(std::iter::from_fn(move || signals.forever().next()))
}

/// Other systems have no pipe for signals, so a flag is polled.
#[cfg(not(unix))]
fn arrivals(wanted: Vec<i32>) -> std::io::Result<impl Iterator<Item = i32>> {
    let flag = std::sync::Arc::<std::sync::atomic::AtomicUsize>::default();
    for signal in wanted {
        signal_hook::flag::register_usize(signal, flag.clone(), signal as usize)?;
    }
    let poll = move || {
        std::thread::sleep(GRACE / 20);
        flag.swap(0, SeqCst) as i32
    };
    Ok(std::iter::repeat_with(poll).filter(|&signal| signal != 0))
}

/// A write holds the lock on standard output, so this waits for a slow reader and never cuts a line.
fn die_once_silent() {
    loop {
        let (printed, was_writing) = (console::times_printed(), CANCEL.is_writing());
        std::thread::sleep(GRACE);
        let _output = std::io::stdout().lock();
        if console::times_printed() == printed && !was_writing && !CANCEL.is_writing() {
            console::note(CUT_SHORT);
            die();
        }
    }
}

/// A shell ends its loop or script only if the command died by the signal. It shows that as 130.
pub fn die() -> ! {
    console::clear_progress();
    let _ = cfg!(unix).then(|| signal_hook::low_level::emulate_default_handler(SIGNAL.load(SeqCst)));
    std::process::exit(130)
}
