//! The counts that a library answers in, the length of the arrays for the next call out.
//!
//! A full array proves nothing: some functions clamp their count to the capacity given, and some
//! never write it back. So a call that fills its arrays is followed by one that asks again.

use std::ptr;

use crate::{Error, Symbol};

/// Each call at least doubles the room, or follows a list that really grew.
const MAX_CALLS: u32 = 20;

pub(crate) struct Room {
    /// The length of the arrays.
    length: usize,
    /// Whether the next call passes null arrays, to ask for the count.
    asking: bool,
    may_ask: bool,
    calls: u32,
}

impl Room {
    /// With `first` at zero it starts by asking. Otherwise it never asks.
    pub(crate) fn new(first: usize) -> Self {
        Self { length: first, asking: first == 0, may_ask: first == 0, calls: 0 }
    }

    /// The count to pass to the next call.
    pub(crate) fn count<N: TryFrom<usize>>(&self, function: &'static Symbol) -> Result<N, Error> {
        match N::try_from(if self.asking { 0 } else { self.length }) {
            Ok(count) if self.calls <= MAX_CALLS => Ok(count),
            _ => Err(Error::invalid_argument(function, "the list outgrows every array given")),
        }
    }

    /// The array to pass to the next call.
    pub(crate) fn prepare<T: Copy>(&self, array: &mut Vec<T>, blank: T) -> *mut T {
        if self.asking {
            return ptr::null_mut();
        }
        array.clear();
        array.resize(self.length, blank);
        array.as_mut_ptr()
    }

    /// Whether the call just made was the last.
    pub(crate) fn is_spent(&self) -> bool {
        self.calls >= MAX_CALLS
    }

    /// Takes the count of a call that succeeded or found the arrays too small. Returns the list's
    /// length once the arrays hold all of it.
    pub(crate) fn settle(&mut self, count: usize, succeeded: bool) -> Option<usize> {
        self.calls += 1;
        if self.asking {
            // Only success can say that the list is empty.
            if count <= self.length && (succeeded || count > 0) {
                return Some(count);
            }
        } else if succeeded && count < self.length {
            return Some(count);
        } else if succeeded && count == self.length && self.may_ask {
            self.asking = true;
            return None;
        }
        self.asking = false;
        self.length = count.max(self.length.saturating_mul(2)).max(1);
        None
    }
}
