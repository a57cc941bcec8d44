//! Sizes the arrays for a list by the counts that a library reports.
//!
//! A full array proves nothing: some functions clamp their count to the capacity given, and some
//! never write it back. So a call that fills its arrays is followed by one that asks again.

use std::cmp::Ordering;
use std::ptr;

use crate::{Error, Symbol};

/// Enough for a list tens of thousands of times longer than the first guess.
const MAX_CALLS: u32 = 16;

/// No real list comes near this. The system would grant more than it has, and end the process
/// once the array was filled.
const MAX_BYTES: usize = 1 << 30;

#[cold]
pub(super) fn too_large(function: &'static Symbol) -> Error {
    Error::invalid_argument(function, "the library reported a size that is too large to allocate")
}

/// An array of a length that a library reported.
pub(crate) fn filled<T: Copy>(
    length: usize,
    blank: T,
    function: &'static Symbol,
) -> Result<Vec<T>, Error> {
    let mut array = Vec::new();
    refill(&mut array, length, blank, function)?;
    Ok(array)
}

fn refill<T: Copy>(
    array: &mut Vec<T>,
    length: usize,
    blank: T,
    function: &'static Symbol,
) -> Result<(), Error> {
    array.clear();
    if length.saturating_mul(size_of::<T>()) > MAX_BYTES || array.try_reserve_exact(length).is_err()
    {
        return Err(too_large(function));
    }
    array.resize(length, blank);
    Ok(())
}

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
    pub(crate) fn prepare<T: Copy>(
        &self,
        array: &mut Vec<T>,
        blank: T,
        function: &'static Symbol,
    ) -> Result<*mut T, Error> {
        if self.asking {
            return Ok(ptr::null_mut());
        }
        refill(array, self.length, blank, function)?;
        Ok(array.as_mut_ptr())
    }

    /// Whether the call just made was the last.
    pub(crate) fn is_spent(&self) -> bool {
        self.calls >= MAX_CALLS
    }

    /// Takes the count of a call that succeeded or found the arrays too small. Returns the list's
    /// length once the arrays hold all of it.
    pub(crate) fn settle(&mut self, count: usize, succeeded: bool) -> Option<usize> {
        self.calls += 1;
        // Only success can say that the list is empty.
        let is_told = succeeded || count > 0;
        match (self.asking, count.cmp(&self.length)) {
            (true, _) if is_told && (count == 0 || count == self.length) => return Some(count),
            // The arrays hold an older list, or blanks at their end.
            (true, Ordering::Less) if is_told => self.length = count,
            (false, Ordering::Less) if succeeded => return Some(count),
            (false, Ordering::Equal) if succeeded && self.may_ask => {
                self.asking = true;
                return None;
            }
            _ => self.length = count.max(self.length.saturating_mul(2)).max(1),
        }
        self.asking = false;
        None
    }
}
