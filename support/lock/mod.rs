//! The loader's only lock, and the hooks that make `fork` and `exit` wait for it.
//!
//! A `Mutex` would not do, because a forked child could inherit it locked and then wait forever.

mod hooks;
mod state;

use std::cell::UnsafeCell;
use std::path::PathBuf;
use std::sync::atomic::Ordering::SeqCst;

use super::library::Library;
pub(super) use hooks::register_hooks;
use state::{HAS_HOOKS, LOCKED_TO_LOAD, WAITING_HOOK};
pub(super) use state::{LockError, SAFE_CALLS, another_thread_exits, is_exiting};

/// What the loader remembers about a library that it has searched for.
pub(super) struct Record {
    pub library: &'static Library,
    /// The path that the program passed to `set_path`.
    pub explicit_path: Option<PathBuf>,
    last_message: &'static str,
}

impl Record {
    /// Leaks an error message, since errors borrow it for the rest of the process. A message that
    /// repeats is leaked only once.
    pub(super) fn keep_message(&mut self, message: String) -> &'static str {
        if self.last_message != message {
            self.last_message = message.leak();
        }
        self.last_message
    }
}

struct Records(UnsafeCell<Vec<Record>>);
// SAFETY: the records are only accessed through a `LoaderLock`.
unsafe impl Sync for Records {}
static RECORDS: Records = Records(UnsafeCell::new(Vec::new()));

/// A guard that must be held to search for a library, or to ask a library for its version.
pub(super) struct LoaderLock(());

impl LoaderLock {
    pub(super) fn acquire() -> Result<Self, LockError> {
        if state::is_locked_by_this_thread() {
            return Err(LockError::Reentered);
        }
        if !HAS_HOOKS.load(SeqCst) {
            register_hooks();
        }
        let process = std::process::id();
        while WAITING_HOOK.load(SeqCst) == process || !state::try_lock(process)? {
            state::pause();
        }
        LOCKED_TO_LOAD.set(true);
        let lock = Self(());
        if another_thread_exits() { Err(LockError::Exiting) } else { Ok(lock) }
    }

    /// The records, in the order in which their libraries were first searched for.
    pub(super) fn records(&mut self) -> &mut Vec<Record> {
        // SAFETY: only one `LoaderLock` exists at a time.
        unsafe { &mut *RECORDS.0.get() }
    }

    /// Returns the library's record, which is added if there is none yet.
    pub(super) fn record(&mut self, library: &'static Library) -> &mut Record {
        let records = self.records();
        let index = records.iter().position(|record| record.library == library);
        let index = index.unwrap_or_else(|| {
            records.push(Record { library, explicit_path: None, last_message: "" });
            records.len() - 1
        });
        &mut records[index]
    }
}

impl Drop for LoaderLock {
    fn drop(&mut self) {
        LOCKED_TO_LOAD.set(false);
        state::unlock();
    }
}
