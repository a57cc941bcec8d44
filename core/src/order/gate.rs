//! Keeps calls and graph captures apart, without ever blocking a call.

use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

/// Calls pass an open gate, and fail at a closed one. A capture closes it, and then waits for the
/// calls that are still inside. It cannot wait for a user's closure, which may be waiting for the
/// capturing thread, so a gate with such a scope inside refuses to close.
///
/// From its low bits up, the word counts the calls, the scopes, and who has closed the gate.
#[derive(Default)]
pub(crate) struct Gate(AtomicU64);

const CALL: u64 = 1;
const SCOPE: u64 = 1 << 22;
const CLOSED: u64 = 1 << 44;

/// One call or scope that is inside a gate.
pub(crate) struct Pass<'a>(&'a Gate, u64);

impl Gate {
    #[inline]
    pub(crate) fn enter(&self) -> Option<Pass<'_>> {
        self.add_if(CALL, |word| word < CLOSED).then(|| Pass(self, CALL))
    }

    /// Enters for the length of a user's closure.
    #[inline]
    pub(crate) fn enter_scope(&self) -> Option<Pass<'_>> {
        self.add_if(SCOPE, |word| word < CLOSED).then(|| Pass(self, SCOPE))
    }

    /// Ends a call whose [`Pass`] was forgotten.
    pub(crate) fn leave(&self) {
        drop(Pass(self, CALL));
    }

    /// Closes a gate that never has scopes, and waits until no call is inside. Each close needs one
    /// [`open`](Self::open).
    #[inline]
    pub(crate) fn close(&self) {
        self.0.fetch_add(CLOSED, Ordering::AcqRel);
        self.drain();
    }

    /// The same for any gate, unless a scope is inside. If `is_exclusive`, it must also be open.
    #[inline]
    pub(crate) fn try_close(&self, is_exclusive: bool) -> bool {
        let can_close = |word| if is_exclusive { word < SCOPE } else { word % CLOSED < SCOPE };
        self.add_if(CLOSED, can_close).then(|| self.drain()).is_some()
    }

    #[inline]
    fn add_if(&self, amount: u64, condition: impl Fn(u64) -> bool) -> bool {
        let add = |word| condition(word).then_some(word + amount);
        self.0.fetch_update(Ordering::AcqRel, Ordering::Relaxed, add).is_ok()
    }

    #[inline]
    pub(crate) fn open(&self) {
        self.0.fetch_sub(CLOSED, Ordering::Release);
    }

    /// Polling here spares every call the cost of waking a waiter.
    #[inline]
    fn drain(&self) {
        while !self.0.load(Ordering::Acquire).is_multiple_of(CLOSED) {
            thread::sleep(Duration::from_micros(20));
        }
    }
}

impl Drop for Pass<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.0.fetch_sub(self.1, Ordering::Release);
    }
}
