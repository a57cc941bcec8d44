//! Keeps the safe `checked` wrappers from running while `exit` runs their library's destructors.
//!
//! A toolkit library frees its state in destructors, and a call that overlaps them can crash.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::support::lock::{self, LoaderLock, LockError, SAFE_CALLS};
use crate::{Error, Symbol};

/// A call of a safe `checked` wrapper that is in progress. `exit` waits until this value is
/// dropped.
pub(crate) struct SafeCall {
    /// Whether an earlier call of the same function has returned.
    has_run: &'static AtomicBool,
}

impl SafeCall {
    pub(crate) fn begin(
        function: &'static Symbol,
        has_run: &'static AtomicBool,
    ) -> Result<Self, Error> {
        // The call is counted before the check, so either `exit` sees the call or the call sees
        // `exit`.
        SAFE_CALLS.fetch_add(1, SeqCst);
        if lock::another_thread_exits() {
            SAFE_CALLS.fetch_sub(1, SeqCst);
            return Err(Error::refused(function, LockError::Exiting.reason()));
        }
        Ok(Self { has_run })
    }
}

impl Drop for SafeCall {
    fn drop(&mut self) {
        if !self.has_run.load(Relaxed) {
            self.has_run.store(true, Relaxed);
            lock::register_hooks();
        }
        SAFE_CALLS.fetch_sub(1, SeqCst);
    }
}

impl Symbol {
    /// Runs `call`, which calls the C function of this symbol, and caches the result if it
    /// succeeds.
    ///
    /// `exit` waits for the call, and once `exit` has begun no call is made on any thread.
    #[cold]
    pub(crate) fn call_once<T: Copy>(
        &'static self,
        cache: &OnceLock<T>,
        call: fn() -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.load()?;
        let _lock = match LoaderLock::acquire() {
            Ok(lock) if !lock::is_exiting() => lock,
            Ok(_) => return Err(Error::refused(self, LockError::Exiting.reason())),
            Err(error) => return Err(Error::refused(self, error.reason())),
        };
        if let Some(&value) = cache.get() {
            return Ok(value);
        }
        let value = call()?;
        lock::register_hooks();
        let _ = cache.set(value);
        Ok(value)
    }
}
