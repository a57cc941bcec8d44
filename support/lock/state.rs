//! The state that the loader's lock shares with the `fork` and `exit` hooks.

use std::cell::Cell;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::Duration;

/// The id of the process that took the lock, or 0 while the lock is free.
static OWNER: AtomicU32 = AtomicU32::new(0);
/// The id of the process in which a `fork` or `exit` hook is waiting for the lock, or 0. Library
/// searches let the hook go first.
pub(super) static WAITING_HOOK: AtomicU32 = AtomicU32::new(0);
pub(super) static HAS_HOOKS: AtomicBool = AtomicBool::new(false);
pub(super) static IS_EXITING: AtomicBool = AtomicBool::new(false);
/// The number of calls of safe `checked` wrappers that are in progress, which `exit` waits for.
pub(crate) static SAFE_CALLS: AtomicU32 = AtomicU32::new(0);

thread_local! {
    pub(super) static LOCKED_TO_LOAD: Cell<bool> = const { Cell::new(false) };
    pub(super) static LOCKED_TO_FORK: Cell<bool> = const { Cell::new(false) };
    pub(super) static THIS_THREAD_EXITS: Cell<bool> = const { Cell::new(false) };
}

/// Why the lock cannot be taken.
#[derive(Clone, Copy)]
pub(crate) enum LockError {
    Exiting,
    Reentered,
    Forked,
}

impl LockError {
    /// The text that follows "cannot load NAME" in the error.
    pub(crate) fn reason(self) -> &'static str {
        match self {
            Self::Exiting => ": the process is exiting",
            Self::Reentered => ": it was requested by code that runs while another library loads",
            Self::Forked => {
                ": this process was forked while another thread was loading a library, which is \
                 left half loaded. Load libraries before forking"
            }
        }
    }
}

/// Takes the lock if it is free, and returns whether it did. A lock that a forked child inherited
/// is an error, because the thread that would release it does not exist in the child.
pub(super) fn try_lock(process: u32) -> Result<bool, LockError> {
    match OWNER.compare_exchange(0, process, SeqCst, SeqCst) {
        Ok(_) => Ok(true),
        Err(owner) if owner == process => Ok(false),
        Err(_) => Err(LockError::Forked),
    }
}

pub(super) fn unlock() {
    OWNER.store(0, SeqCst);
}

pub(super) fn is_locked_by_this_thread() -> bool {
    LOCKED_TO_LOAD.get() || LOCKED_TO_FORK.get()
}

pub(super) fn pause() {
    std::thread::sleep(Duration::from_micros(200));
}

/// Whether `exit` has begun, so that the libraries' destructors may have run.
pub(crate) fn is_exiting() -> bool {
    IS_EXITING.load(SeqCst)
}

/// Whether another thread has begun `exit`. The exiting thread itself is not refused: it cannot
/// race with the destructors, and its exit handlers may need a library.
pub(crate) fn another_thread_exits() -> bool {
    is_exiting() && !THIS_THREAD_EXITS.get()
}
