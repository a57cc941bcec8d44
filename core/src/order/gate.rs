//! Keeps calls and graph captures apart, without ever blocking a call.

use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::Duration;

/// Calls pass an open gate, and fail at a closed one. A capture closes it, and then waits for the
/// calls that are still inside.
///
/// The low half of the word counts those calls, and the high half counts who has closed the gate.
#[derive(Debug, Default)]
pub(crate) struct Gate(AtomicU64);

const CLOSED: u64 = 1 << 32;

/// One call that is inside a gate.
pub(crate) struct Pass<'a>(&'a Gate);

impl Gate {
    #[inline]
    pub(crate) fn enter(&self) -> Option<Pass<'_>> {
        let one_more = |word| (word < CLOSED).then_some(word + 1);
        self.0.fetch_update(Ordering::Acquire, Ordering::Relaxed, one_more).ok()?;
        Some(Pass(self))
    }

    /// Ends a call whose [`Pass`] was forgotten.
    #[inline]
    pub(crate) fn leave(&self) {
        self.0.fetch_sub(1, Ordering::Release);
    }

    /// Closes the gate, and waits until no call is inside. Each close needs one [`open`](Self::open).
    pub(crate) fn close(&self) {
        self.0.fetch_add(CLOSED, Ordering::AcqRel);
        self.drain();
    }

    /// The same, unless the gate is closed already.
    pub(crate) fn try_close(&self) -> bool {
        let close = |word| (word < CLOSED).then_some(word + CLOSED);
        let was_open = self.0.fetch_update(Ordering::AcqRel, Ordering::Relaxed, close).is_ok();
        if was_open {
            self.drain();
        }
        was_open
    }

    pub(crate) fn open(&self) {
        self.0.fetch_sub(CLOSED, Ordering::Release);
    }

    /// Polling here spares every call the cost of waking a waiter.
    fn drain(&self) {
        while !self.0.load(Ordering::Acquire).is_multiple_of(CLOSED) {
            thread::sleep(Duration::from_micros(20));
        }
    }
}

impl Drop for Pass<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.leave();
    }
}
