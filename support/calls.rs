//! Counts the calls that safe functions are making, so that `exit` can wait for them.
//!
//! A toolkit's library frees its state in destructors, and a call that overlaps those crashes.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};

use super::{Error, Symbol, turn};

static UNDER_WAY: AtomicU32 = AtomicU32::new(0);

/// One call of a safe function. The flag tells whether that function has returned before.
pub(crate) struct SafeCall(&'static AtomicBool);

impl SafeCall {
    pub(crate) fn begin(
        function: &'static Symbol,
        has_run: &'static AtomicBool,
    ) -> Result<Self, Error> {
        // Counted before the check, so either `exit` sees this call or this call sees `exit`.
        UNDER_WAY.fetch_add(1, SeqCst);
        if turn::another_thread_exits() {
            UNDER_WAY.fetch_sub(1, SeqCst);
            return Err(Error::refused(function, turn::EXITS));
        }
        Ok(Self(has_run))
    }
}

impl Drop for SafeCall {
    fn drop(&mut self) {
        if !self.0.load(Relaxed) {
            self.0.store(true, Relaxed);
            turn::precede_destructors();
        }
        UNDER_WAY.fetch_sub(1, SeqCst);
    }
}

pub(super) fn are_under_way() -> bool {
    UNDER_WAY.load(SeqCst) != 0
}

/// For the child of a `fork`, which has none of the threads that were calling.
pub(super) fn forget() {
    UNDER_WAY.store(0, SeqCst);
}
