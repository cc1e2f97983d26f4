//! Keeps a plugin's panic or deep recursion from taking the process with it.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::thread::{self, Scope, ScopedJoinHandle};

use super::error::{Error, Result};

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    static IS_DEEP: Cell<bool> = const { Cell::new(false) };
    static PANIC_PLACE: RefCell<String> = const { RefCell::new(String::new()) };
}

/// Turns a panic into an error.
#[inline]
pub(crate) fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outer = GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(outer);
    result.unwrap_or_else(|payload| {
        let message =
            payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref::<&str>().copied());
        let error = Error::new(format_args!(
            "the plugin panicked{}: {}",
            PANIC_PLACE.take(),
            message.unwrap_or("no message")
        ));
        Err(error.help("this is a fault in the program, not in the input"))
    })
}

/// Records the place of a panic for its error. Tells whether [`guarded`] will catch it.
pub(crate) fn note_panic(info: &panic::PanicHookInfo) -> bool {
    PANIC_PLACE.set(info.location().map(|place| format!(" at {place}")).unwrap_or_default());
    GUARDED.get()
}

/// Starts a thread whose stack is deep enough for any call of the engine. On other threads, each call starts one.
///
/// # Errors
/// If the system refuses a thread.
pub fn spawn_deep<'s, T: Send + 's>(
    scope: &'s Scope<'s, '_>,
    work: impl FnOnce() -> T + Send + 's,
) -> std::io::Result<ScopedJoinHandle<'s, T>> {
    thread::Builder::new().stack_size(super::machine::stack_size()).spawn_scoped(scope, || {
        IS_DEEP.set(true);
        work()
    })
}

/// Runs the work on a deep stack, or on this one if the system refuses another thread.
pub(crate) fn on_deep_stack<T: Send>(mut work: impl FnMut() -> T + Send) -> T {
    let mut result = None;
    run_deep(&mut || result = Some(work()));
    result.expect("the work has run")
}

/// It is not generic, so that the code that starts a thread is compiled once.
fn run_deep(work: &mut (dyn FnMut() + Send)) {
    if IS_DEEP.get() {
        return work();
    }
    let joined = thread::scope(|scope| spawn_deep(scope, &mut *work).map(ScopedJoinHandle::join));
    joined.map_or_else(|_| work(), |ended| ended.unwrap_or_else(|payload| panic::resume_unwind(payload)))
}
