//! Sizes the output arrays for a C function that returns a list, from the counts that it reports.
//!
//! A full array does not prove that the list is complete: some functions clamp the count to the
//! capacity, and some never write it. So after a call fills its arrays, the count is queried again.

use std::cmp::Ordering;
use std::ptr;

use crate::{Error, Symbol};

/// The limit on retries. The arrays at least double when they are too small, so this is enough for
/// a list tens of thousands of times longer than the first guess.
const MAX_CALLS: u32 = 16;

/// No real list comes near this size. A larger allocation could succeed through overcommit, and the
/// system would then kill the process while the array was being filled.
const MAX_BYTES: usize = 1 << 30;

#[cold]
pub(super) fn too_large(function: &'static Symbol) -> Error {
    Error::invalid_argument(function, "the library reported a size that is too large to allocate")
}

/// Allocates an array of the length that a library reported.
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

/// Chooses the arrays' length for each call, until a call returns the whole list.
pub(crate) struct ListSizer {
    /// The length of the arrays.
    length: usize,
    /// Whether the next call passes null arrays, to query the count.
    is_query: bool,
    can_query: bool,
    calls: u32,
}

impl ListSizer {
    /// `first` is the length to try first. If it is zero, the count is queried with null arrays
    /// instead. Otherwise null arrays are never passed.
    pub(crate) fn new(first: usize) -> Self {
        Self { length: first, is_query: first == 0, can_query: first == 0, calls: 0 }
    }

    /// The count to pass to the next call.
    pub(crate) fn capacity<N: TryFrom<usize>>(
        &self,
        function: &'static Symbol,
    ) -> Result<N, Error> {
        match N::try_from(if self.is_query { 0 } else { self.length }) {
            Ok(count) if self.calls <= MAX_CALLS => Ok(count),
            _ => {
                Err(Error::invalid_argument(function, "the list kept outgrowing the array for it"))
            }
        }
    }

    /// The array to pass to the next call.
    pub(crate) fn prepare<T: Copy>(
        &self,
        array: &mut Vec<T>,
        blank: T,
        function: &'static Symbol,
    ) -> Result<*mut T, Error> {
        if self.is_query {
            return Ok(ptr::null_mut());
        }
        refill(array, self.length, blank, function)?;
        Ok(array.as_mut_ptr())
    }

    /// Whether no more calls may follow the current one.
    pub(crate) fn is_out_of_attempts(&self) -> bool {
        self.calls >= MAX_CALLS
    }

    /// Takes the count of a call that succeeded or found the arrays too small. Returns the list's
    /// length once the arrays hold all of it.
    pub(crate) fn update(&mut self, count: usize, succeeded: bool) -> Option<usize> {
        self.calls += 1;
        // A count of zero means an empty list only if the call succeeded.
        let has_count = succeeded || count > 0;
        match (self.is_query, count.cmp(&self.length)) {
            (true, _) if has_count && (count == 0 || count == self.length) => return Some(count),
            // The list is shorter than the arrays, so they hold an outdated list or unused
            // elements.
            (true, Ordering::Less) if has_count => self.length = count,
            (false, Ordering::Less) if succeeded => return Some(count),
            (false, Ordering::Equal) if succeeded && self.can_query => {
                self.is_query = true;
                return None;
            }
            _ => self.length = count.max(self.length.saturating_mul(2)).max(1),
        }
        self.is_query = false;
        None
    }
}
