//! Converts strings for a library, and converts the text and bytes that it returns.

use std::alloc::{Layout, alloc_zeroed};
use std::borrow::Cow;
use std::ffi::{CStr, c_char};
use std::ptr;

use super::lists::too_large;
use crate::{Error, Symbol};

/// Arrays of more strings than this are built on the heap.
const ON_STACK: usize = 256;

#[inline]
pub(crate) fn optional_str(text: Option<&CStr>) -> *mut c_char {
    text.map_or(ptr::null(), CStr::as_ptr).cast_mut()
}

/// Appends a NUL to a copy of the bytes if they contain none, so that a library that reads up to a
/// NUL stays in bounds. A binary kernel image, such as a cubin, has a NUL in its header, and so is
/// not copied.
pub(crate) fn terminated(bytes: &[u8]) -> Cow<'_, [u8]> {
    if bytes.is_empty() || bytes.contains(&0) {
        return Cow::Borrowed(bytes);
    }
    Cow::Owned([bytes, &[0]].concat())
}

/// A C array of strings. The caller's slice cannot be passed, because `&CStr` is a wide pointer.
pub(crate) struct Strings {
    length: usize,
    stack: [*const c_char; ON_STACK],
    heap: Vec<*const c_char>,
}

impl Strings {
    pub(crate) fn new(strings: &[&CStr]) -> Self {
        let (mut stack, mut heap) = ([ptr::null(); ON_STACK], Vec::new());
        if strings.len() > ON_STACK {
            heap.resize(strings.len(), ptr::null());
        }
        let slots = if heap.is_empty() { &mut stack[..] } else { &mut heap[..] };
        for (slot, string) in slots.iter_mut().zip(strings) {
            *slot = string.as_ptr();
        }
        Self { length: strings.len(), stack, heap }
    }

    pub(crate) fn pointer(&mut self) -> *mut *const c_char {
        match self.length {
            0 => ptr::null_mut(),
            1..=ON_STACK => self.stack.as_mut_ptr(),
            _ => self.heap.as_mut_ptr(),
        }
    }
}

/// A zeroed buffer with one extra byte, because a library may write a NUL that it did not count.
pub(crate) fn buffer(size: usize) -> Vec<u8> {
    vec![0; size.saturating_add(1)]
}

/// A [`buffer`] of a size that a library reported. Unlike the arrays in `lists.rs`, it needs no
/// size limit, because zeroed memory pages take no memory until the library writes to them.
pub(crate) fn sized_buffer(size: usize, function: &'static Symbol) -> Result<Vec<u8>, Error> {
    let size = size.saturating_add(1);
    let Ok(layout) = Layout::from_size_align(size, 1) else { return Err(too_large(function)) };
    // SAFETY: the size is not zero, and the block has the layout of a vector of that capacity.
    unsafe {
        let block = alloc_zeroed(layout);
        if block.is_null() {
            return Err(too_large(function));
        }
        Ok(Vec::from_raw_parts(block, size, size))
    }
}

/// The contents of a [`buffer`], without the extra byte.
pub(crate) fn bytes(mut buffer: Vec<u8>) -> Vec<u8> {
    buffer.pop();
    buffer
}

/// The contents of a [`buffer`] up to its first NUL.
///
/// A NUL follows the string in memory, so its address can be passed to a function that expects
/// NUL-terminated PTX.
pub(crate) fn text(mut buffer: Vec<u8>) -> String {
    buffer.truncate(CStr::from_bytes_until_nul(&buffer).map_or(buffer.len(), CStr::count_bytes));
    let mut text = match String::from_utf8(buffer) {
        Ok(text) => text,
        Err(error) => String::from_utf8_lossy(error.as_bytes()).into_owned(),
    };
    text.push('\0');
    text.shrink_to_fit();
    text.pop();
    text
}

/// Copies a string that the library owns. A null pointer gives an empty string.
pub(crate) unsafe fn copy_text(text: *const c_char) -> String {
    if text.is_null() {
        return String::new();
    }
    // SAFETY: the caller got `text` from a function that is documented to return a C string.
    unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned()
}
