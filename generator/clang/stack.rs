//! Runs libclang on stacks of a known size, and turns a crash there into an ordinary error.
//!
//! clang's parser is recursive, so a header that is nested deeply enough overflows any stack. No
//! file has been written at that point, so the process prints an error and exits.

use std::cell::Cell;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::common::parallel;

/// clang is designed for a stack of 8 MiB, and its versions differ in how much of that they use.
const STACK_BYTES: usize = 32 << 20;

thread_local! {
    static PARSING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` for each job in parallel, always on the threads with large stacks.
pub fn map<J: Sync, T: Send>(jobs: &[J], work: impl Fn(&J) -> T + Sync) -> Result<Vec<T>> {
    let mut results = Vec::new();
    on_large_stacks(&mut || results = parallel::map(jobs, &work))?;
    Ok(results)
}

fn on_large_stacks(work: &mut (dyn FnMut() + Send)) -> Result<()> {
    // These threads outlive the call, so that each release reuses the memory of the one before.
    static THREADS: OnceLock<ThreadPool> = OnceLock::new();
    let threads = match THREADS.get() {
        Some(threads) => threads,
        None => {
            let builder = ThreadPoolBuilder::new().stack_size(STACK_BYTES);
            let built = builder.start_handler(|_| PARSING.set(true)).build();
            let built =
                built.context("cannot start the parser; set RAYON_NUM_THREADS to fewer threads")?;
            THREADS.get_or_init(|| built)
        }
    };
    threads.install(work);
    Ok(())
}

#[cfg(not(unix))]
pub fn report_crashes() {}

#[cfg(unix)]
pub fn report_crashes() {
    const MESSAGE: &str = "error: libclang crashed on the headers, most likely on nesting thousands \
        of levels deep; run `clang -fsyntax-only` on them to find the place\n";

    extern "C" fn report(signal: libc::c_int) {
        // SAFETY: these calls are allowed in a signal handler.
        unsafe {
            if PARSING.get() {
                libc::write(libc::STDERR_FILENO, MESSAGE.as_ptr().cast(), MESSAGE.len());
                libc::_exit(2);
            }
            // This is not a parser thread, so restore the default handler. The fault recurs on
            // return, and then ends the process as usual.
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
