//! Keeps what the driver logs about a failing call, for that call's [`Error`](crate::Error).

use std::cell::Cell;
use std::ffi::{c_char, c_void};
use std::{ptr, slice};

use crate::sys::driver::CUlogLevel;
use crate::sys::driver::checked::cuLogsRegisterCallback;

/// Other users of the driver may fail on a thread without end, and never take their lines.
const MOST_BYTES: usize = 4096;

thread_local! {
    static LINES: Cell<String> = const { Cell::new(String::new()) };
    static HAS_LINES: Cell<bool> = const { Cell::new(false) };
}

/// A driver before 12.9 has no log, and its errors then have none.
pub(crate) fn listen() {
    // SAFETY: the callback takes no data, and may run on any thread at any time.
    let _ = unsafe { cuLogsRegisterCallback(Some(keep), ptr::null_mut()) };
}

/// Forgets the lines that this thread has caused. Every call does so, and there are rarely any.
#[inline]
pub(crate) fn clear() {
    if HAS_LINES.get() {
        take();
    }
}

/// The lines that this thread has caused since the last `take`.
pub(crate) fn take() -> String {
    HAS_LINES.set(false);
    LINES.try_with(Cell::take).unwrap_or_default()
}

unsafe extern "C" fn keep(_: *mut c_void, _: CUlogLevel, message: *mut c_char, length: usize) {
    if message.is_null() {
        return;
    }
    // SAFETY: the driver passes that many bytes, which last for the call.
    let line = String::from_utf8_lossy(unsafe { slice::from_raw_parts(message.cast(), length) });
    let line = line.trim_end_matches(['\0', '\n']);
    let lines = match take() {
        lines if lines.is_empty() || lines.len() > MOST_BYTES => line.to_owned(),
        lines => lines + "\n" + line,
    };
    HAS_LINES.set(true);
    let _ = LINES.try_with(|kept| kept.set(lines));
}
