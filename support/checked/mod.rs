//! Helpers with which the `checked` wrappers convert Rust values to C arguments, and back.
//!
//! Every pointer made here is `*mut`, which coerces to `*const` where a parameter needs that.

#[macro_use]
mod macros;
mod exit;
mod lists;
mod text;

use std::ptr;

pub(crate) use crate::forward::Status;
use crate::support::StatusTable;
use crate::{Error, Symbol};
pub(crate) use exit::SafeCall;
pub(crate) use lists::{ListSizer, filled};
pub(crate) use text::{
    Strings, buffer, bytes, copy_text, optional_str, sized_buffer, terminated, text,
};

/// The largest `errno` that Linux can return.
const MAX_ERRNO: i32 = 4095;

/// Converts a status to a `Result`. `function` must point to a static. It is a pointer because
/// borrow-checking a reference in every caller slows compilation.
#[inline]
pub(crate) unsafe fn status<S: Status>(status: S, function: *const Symbol) -> Result<(), Error> {
    unsafe { output(status, function, &()) }
}

/// Like [`status`], but returns `value`, which is read only on success.
#[inline]
pub(crate) unsafe fn output<S: Status, T: Copy>(
    status: S,
    function: *const Symbol,
    value: *const T,
) -> Result<T, Error> {
    unsafe { if status.succeeded() { Ok(*value) } else { Err(status.failure(&*function)) } }
}

#[inline]
pub(crate) fn ready<S: Status + PartialEq>(
    status: S,
    function: &'static Symbol,
    pending: S,
) -> Result<bool, Error> {
    if status.succeeded() || status == pending {
        Ok(status.succeeded())
    } else {
        Err(status.failure(function))
    }
}

/// For a parameter that is only read, though the header does not say `const`.
#[inline]
pub(crate) fn shared<T>(value: &T) -> *mut T {
    ptr::from_ref(value).cast_mut()
}

/// For a parameter that is written, though the header says `const`.
#[inline]
pub(crate) fn writable<T>(value: &mut T) -> *mut T {
    value
}

#[inline]
pub(crate) fn optional<T>(value: Option<&T>) -> *mut T {
    value.map_or(ptr::null_mut(), shared)
}

#[inline]
pub(crate) fn optional_mut<T>(value: Option<&mut T>) -> *mut T {
    value.map_or(ptr::null_mut(), writable)
}

#[inline]
pub(crate) fn array<T, const N: usize>(values: &mut [T; N]) -> *mut T {
    values.as_mut_ptr()
}

/// Returns null for an empty slice, because some functions refuse other pointers with a zero count.
#[inline]
pub(crate) fn slice<T>(values: &[T]) -> *mut T {
    if values.is_empty() { ptr::null_mut() } else { values.as_ptr().cast_mut() }
}

#[inline]
pub(crate) fn slice_mut<T>(values: &mut [T]) -> *mut T {
    if values.is_empty() { ptr::null_mut() } else { values.as_mut_ptr() }
}

/// A slice, or an optional one.
pub(crate) trait Length {
    fn length(&self) -> Option<usize>;
}

impl<T> Length for &[T] {
    #[inline]
    fn length(&self) -> Option<usize> {
        Some(self.len())
    }
}

impl<T> Length for &mut [T] {
    #[inline]
    fn length(&self) -> Option<usize> {
        Some(self.len())
    }
}

impl<S: Length> Length for Option<S> {
    #[inline]
    fn length(&self) -> Option<usize> {
        self.as_ref()?.length()
    }
}

/// The common length of the slices that are present, or zero if none is present.
#[inline]
pub(crate) fn length<N: TryFrom<usize>>(
    lengths: &[Option<usize>],
    unequal: &'static str,
    too_long: &'static str,
    function: &'static Symbol,
) -> Result<N, Error> {
    let mut common = None;
    for &length in lengths {
        if common.is_none() {
            common = length;
        } else if length.is_some() && length != common {
            return Err(Error::invalid_argument(function, unequal));
        }
    }
    match N::try_from(common.unwrap_or(0)) {
        Ok(count) => Ok(count),
        Err(_) => Err(Error::invalid_argument(function, too_long)),
    }
}

/// Converts a count that a library returned. A negative count becomes zero.
#[inline]
pub(crate) fn to_length<N: TryInto<usize>>(count: N) -> usize {
    count.try_into().unwrap_or(0)
}

/// The error for a negative count: -1 means that the error is in `errno`, and other values are
/// negated statuses.
#[cold]
pub(crate) fn negative(
    count: i64,
    table: &'static StatusTable,
    function: &'static Symbol,
) -> Error {
    let errno = std::io::Error::last_os_error().raw_os_error().unwrap_or(0);
    match count {
        -1 if errno <= MAX_ERRNO => Error::os(function, errno),
        // A library may leave its own status in `errno`.
        -1 => table.error(errno.into()).in_function(function),
        _ => table.error(count.saturating_neg()).in_function(function),
    }
}
