//! A process that forks or exits while another thread is in a library.

use std::ffi::c_int;
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use super::{Folder, alone};
use crate::checked;
use crate::support::{Error, ErrorKind, Library, Spec, Symbol, VersionProbe};
use crate::unit::types::Outcome;
use crate::unit::{ABSENT, SPEC, assert_has};

/// Its destructor frees what its functions use. Like a C++ library, it registers that as it loads.
/// With `SLOW` set, it then goes on loading for that many milliseconds.
const SOURCE: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
static volatile int alive, ready;
static void destroy(void) { alive = 0; usleep(50000); }
__attribute__((constructor)) static void create(void) {
    alive = 1;
    atexit(destroy);
    fclose(fopen("loading", "w"));
    if (getenv("FORKS") && fork() == 0) _exit(0);
    for (int left = getenv("SLOW") ? atoi(getenv("SLOW")) : 0; left && access("done", F_OK); left--)
        usleep(1000);
    if (!alive) abort();
    ready = 1;
}
int version(int *out) { usleep(1000); if (!alive || !ready) abort(); *out = 13000; return 0; }"#;

static LIBRARY: Library = Library::new(Spec {
    major: None,
    variables: &["FRAGILE"],
    release_probe: Some(VersionProbe::Number("version", [1000, 10])),
    ..SPEC
});

mod symbols {
    #![allow(non_upper_case_globals)]
    pub(super) static version: super::Symbol =
        super::Symbol::new(&super::LIBRARY, "version", "", "");
}

mod raw {
    use super::{Outcome, c_int, symbols};

    pub(super) unsafe fn version(out: *mut c_int) -> Outcome {
        forward!(version(out))
    }
}

fn version() -> Result<c_int, Error> {
    constant!(version -> c_int { call!(version(&mut out) => out) })
}

fn fragile(variables: &[(&str, &str)]) -> impl FnOnce(&Folder, &mut Command) {
    move |folder, child| {
        child.env("FRAGILE", folder.library("libfragile.so", SOURCE, &[]));
        child.envs(variables.iter().copied());
    }
}

fn wait_until(condition: impl Fn() -> bool) {
    while !condition() {
        thread::sleep(Duration::from_millis(1));
    }
}

fn start_loading() {
    thread::spawn(|| LIBRARY.load().unwrap());
    wait_until(|| Path::new("loading").exists());
}

unsafe extern "C" {
    fn fork() -> c_int;
    safe fn alarm(seconds: u32) -> u32;
    safe fn atexit(handler: extern "C" fn()) -> c_int;
    safe fn waitpid(process: c_int, status: &mut c_int, options: c_int) -> c_int;
    safe fn _exit(status: c_int) -> !;
}

fn in_a_fork(body: fn()) {
    let (child, mut status) = (unsafe { fork() }, -1);
    if child == 0 {
        alarm(20);
        _exit(std::panic::catch_unwind(body).is_err().into());
    }
    waitpid(child, &mut status, 0);
    assert_eq!(status, 0);
}

#[test]
fn a_child_forked_during_a_load_has_the_whole_library_and_can_search() {
    alone(fragile(&[("SLOW", "200")]), |_| {
        start_loading();
        in_a_fork(|| {
            assert_eq!(version().unwrap(), 13000);
            assert_has(ABSENT.load().unwrap_err(), &["Tried:"]);
        });
        assert_has(ABSENT.load().unwrap_err(), &["Tried:"]);
    });
}

#[test]
fn a_thread_that_searches_without_end_does_not_keep_a_fork_waiting() {
    alone(fragile(&[]), |_| {
        ABSENT.load().unwrap_err();
        thread::spawn(|| while ABSENT.load().is_err() {});
        for _ in 0..10 {
            in_a_fork(|| assert_eq!(version().unwrap(), 13000));
        }
    });
}

#[test]
fn a_child_forked_during_a_load_that_hangs_gets_an_error() {
    alone(fragile(&[("SLOW", "60000")]), |_| {
        start_loading();
        in_a_fork(|| assert_has(version().unwrap_err(), &["forked while another thread"]));
        std::fs::write("done", "").unwrap();
        assert_eq!(version().unwrap(), 13000);
    });
}

#[test]
fn a_library_may_fork_as_it_loads() {
    alone(fragile(&[("FORKS", "1")]), |_| assert_eq!(version().unwrap(), 13000));
}

#[test]
fn an_exit_waits_for_a_load() {
    alone(fragile(&[("SLOW", "200")]), |_| {
        // This runs after the library's destructor, and lets the load go on to notice that.
        extern "C" fn linger() {
            thread::sleep(Duration::from_millis(400));
        }
        atexit(linger);
        start_loading();
    });
}

#[test]
fn a_thread_may_ask_for_constants_while_the_process_exits() {
    static HAS_ASKED: AtomicBool = AtomicBool::new(false);
    alone(fragile(&[]), |_| {
        thread::spawn(|| {
            while version().is_ok() && LIBRARY.release() == Some((13, 0)) {
                HAS_ASKED.store(true, Ordering::SeqCst);
            }
            _exit(1);
        });
        wait_until(|| HAS_ASKED.load(Ordering::SeqCst));
    });
}

#[test]
fn a_first_call_after_the_destructors_is_refused() {
    extern "C" fn late() {
        let (error, release) = thread::spawn(|| (version(), LIBRARY.release())).join().unwrap();
        for error in [error.unwrap_err(), version().unwrap_err()] {
            assert_eq!((error.kind(), release), (ErrorKind::LibraryNotLoaded, None));
            assert_has(error, &["version: ", "the process is exiting"]);
        }
        // The exiting thread may still search.
        assert_has(ABSENT.load().unwrap_err(), &["Tried:"]);
    }
    alone(fragile(&[]), |_| {
        atexit(late);
        LIBRARY.load().unwrap();
    });
}

#[test]
fn an_exit_waits_for_a_safe_function_and_refuses_the_next() {
    fn safe() -> Result<c_int, Error> {
        before_exit!(version);
        call!(version(&mut out) => out)
    }
    static REFUSED: AtomicBool = AtomicBool::new(false);
    extern "C" fn last() {
        _exit((!REFUSED.load(Ordering::SeqCst)).into());
    }
    alone(fragile(&[]), |_| {
        // It is registered first, so it runs after the library's slow destructor.
        atexit(last);
        assert_eq!(safe().unwrap(), 13000);
        thread::spawn(|| {
            while safe().is_ok() {}
            assert_has(safe().unwrap_err(), &["the process is exiting"]);
            REFUSED.store(true, Ordering::SeqCst);
        });
        thread::sleep(Duration::from_millis(5));
    });
}
