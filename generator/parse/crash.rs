//! Turns a crash inside libclang into an ordinary error.
//!
//! clang recurses on the shape of its input, so a header nested deeply enough overflows any stack.
//! Nothing has been written by then, and the process can only say so and leave.

use std::cell::Cell;

thread_local! {
    static PARSING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, which calls libclang on this thread.
pub fn guarded<T>(work: impl FnOnce() -> T) -> T {
    PARSING.set(true);
    let result = work();
    PARSING.set(false);
    result
}

#[cfg(not(unix))]
pub fn install() {}

#[cfg(unix)]
pub fn install() {
    const MESSAGE: &str = "error: libclang crashed on the headers, most likely on nesting thousands \
        of levels deep; run `clang -fsyntax-only` on them to find the place\n";

    extern "C" fn report(signal: libc::c_int) {
        // SAFETY: these calls are allowed in a signal handler.
        unsafe {
            if PARSING.get() {
                libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
                libc::_exit(2);
            }
            // The fault recurs on return, and then has its usual effect.
            libc::signal(signal, libc::SIG_DFL);
        }
    }

    // SAFETY: the action is fully initialized. Rust gives its threads the alternate stack.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        action.sa_sigaction = report as *const () as usize;
        action.sa_flags = libc::SA_ONSTACK;
        for signal in [libc::SIGSEGV, libc::SIGBUS] {
            libc::sigaction(signal, &action, std::ptr::null_mut());
        }
    }
}
