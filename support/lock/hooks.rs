//! Makes `fork` and `exit` wait while another thread is loading a library or calling a safe
//! `checked` wrapper.
//!
//! Only Linux needs this. Windows has no `fork`, and stops the other threads before it runs the
//! destructors of any DLL.

use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use super::state::{self, HAS_HOOKS, IS_EXITING, SAFE_CALLS, WAITING_HOOK};
use super::state::{LOCKED_TO_FORK, THIS_THREAD_EXITS};

/// How long a hook waits. `fork` and `exit` may hold a lock of the C library that the other
/// thread's `dlopen` needs, so waiting without a limit could deadlock.
const TIMEOUT: Duration = Duration::from_secs(5);

/// Registers the `fork` and `exit` hooks.
///
/// Call it again whenever a library has run code for the first time. That code may have registered
/// destructors, and `exit` runs the most recently registered handler first.
pub(crate) fn register_hooks() {
    #[cfg(target_os = "linux")]
    {
        type Hook = extern "C" fn();
        unsafe extern "C" {
            safe fn atexit(hook: Hook) -> std::ffi::c_int;
            safe fn pthread_atfork(before: Hook, parent: Hook, child: Hook) -> std::ffi::c_int;
        }
        if !HAS_HOOKS.swap(true, SeqCst) {
            pthread_atfork(before_fork, after_fork, after_fork_in_child);
        }
        atexit(before_exit);
    }
}

/// Takes the lock ahead of any waiting search. Fails if this thread has the lock, or on a timeout.
fn lock_with_priority() -> bool {
    if state::is_locked_by_this_thread() {
        return false;
    }
    let (process, start) = (std::process::id(), Instant::now());
    let is_locked = loop {
        WAITING_HOOK.store(process, SeqCst);
        match state::try_lock(process) {
            Ok(false) if start.elapsed() < TIMEOUT => state::pause(),
            outcome => break matches!(outcome, Ok(true)),
        }
    };
    WAITING_HOOK.store(0, SeqCst);
    is_locked
}

extern "C" fn before_fork() {
    if lock_with_priority() {
        LOCKED_TO_FORK.set(true);
    }
}

extern "C" fn after_fork() {
    if LOCKED_TO_FORK.replace(false) {
        state::unlock();
    }
}

extern "C" fn after_fork_in_child() {
    // The threads that were calling safe `checked` wrappers do not exist in the child.
    SAFE_CALLS.store(0, SeqCst);
    after_fork();
}

extern "C" fn before_exit() {
    // This hook is registered many times, and only its first run needs to wait.
    if THIS_THREAD_EXITS.replace(true) {
        return;
    }
    IS_EXITING.store(true, SeqCst);
    if lock_with_priority() {
        state::unlock();
    }
    let start = Instant::now();
    while SAFE_CALLS.load(SeqCst) != 0 && start.elapsed() < TIMEOUT {
        state::pause();
    }
}

/// A library registers its destructors while it loads, so an `exit` during the load would run them
/// before our `atexit` hook. Only the exiting thread's thread-local destructors run earlier. This
/// initialiser gives the main thread such a destructor before `main`, since that thread may never
/// call this crate.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[used]
#[unsafe(link_section = ".init_array")]
static HOOK_MAIN_THREAD: extern "C" fn() = {
    struct ExitHook;
    impl Drop for ExitHook {
        fn drop(&mut self) {
            before_exit();
        }
    }
    thread_local!(static HOOK: ExitHook = const { ExitHook });

    extern "C" fn hook_main_thread() {
        // `dlclose` cannot unload a shared library that has a thread-local destructor.
        if crate::support::os::glibc::is_in_main_program() {
            let _ = HOOK.try_with(|_| ());
        }
    }
    hook_main_thread
};
