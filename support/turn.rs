//! The loader's one lock, which a `fork` and an `exit` on another thread wait for.
//!
//! It is no `Mutex`, since a child process would inherit that locked, with no thread to unlock it.

use std::cell::{Cell, UnsafeCell};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::time::{Duration, Instant};
use std::{process, thread};

use super::attempts::Record;
use super::{calls, os};

/// The id of the process in which the turn was taken, or 0 while it is free.
static HOLDER: AtomicU32 = AtomicU32::new(0);
/// The id of the process in which a `fork` or an `exit` waits for the turn.
static URGENT: AtomicU32 = AtomicU32::new(0);
static EXITING: AtomicBool = AtomicBool::new(false);
static WATCHING: AtomicBool = AtomicBool::new(false);

struct Records(UnsafeCell<Vec<Record>>);
// SAFETY: only the holder of the turn reaches them.
unsafe impl Sync for Records {}
static RECORDS: Records = Records(UnsafeCell::new(Vec::new()));

thread_local! {
    /// What this thread is in the middle of, as a set of the bits below.
    static DOING: Cell<u8> = const { Cell::new(0) };
}
const TURN: u8 = 1;
const FORK: u8 = 2;
const EXIT: u8 = 4;

/// How long a `fork` or an `exit` waits. Either may hold a lock of the C library's that the
/// holder's `dlopen` needs, so waiting for ever could be a deadlock.
const PATIENCE: Duration = Duration::from_secs(5);

/// Why there is no turn to be had, in words that follow "cannot load X".
pub(super) type Refusal = &'static &'static str;
pub(super) const EXITS: Refusal = &": the process is exiting";
const NESTED: Refusal = &": it was asked for by the code that another library runs as it loads";
const FORKED: Refusal = &": this process was forked while another thread was loading a library, \
                          which is left half loaded. Load libraries before forking";

/// The right to search, and to run the code of a library on behalf of a safe function.
pub(super) struct Turn(());

impl Turn {
    pub(super) fn take() -> Result<Self, Refusal> {
        if DOING.get() & (TURN | FORK) != 0 {
            return Err(NESTED);
        }
        if !WATCHING.swap(true, SeqCst) {
            os::at_fork(before_fork, after_fork, in_child);
            os::at_exit(before_exit);
        }
        let process = process::id();
        while URGENT.load(SeqCst) == process || !seize(process)? {
            pause();
        }
        DOING.set(DOING.get() | TURN);
        let turn = Self(());
        if another_thread_exits() { Err(EXITS) } else { Ok(turn) }
    }

    pub(super) fn records(&mut self) -> &mut Vec<Record> {
        // SAFETY: there is one `Turn` at a time.
        unsafe { &mut *RECORDS.0.get() }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        DOING.set(DOING.get() & !TURN);
        HOLDER.store(0, SeqCst);
    }
}

/// To be called when a library has run new code, which may have registered destructors. The last
/// handler to be registered runs first, and ours must run before them.
pub(super) fn precede_destructors() {
    os::at_exit(before_exit);
}

/// Whether the destructors of the libraries may have run.
pub(super) fn is_exiting() -> bool {
    EXITING.load(SeqCst)
}

/// The exiting thread itself races with nobody, and its handlers may still need a library.
pub(super) fn another_thread_exits() -> bool {
    is_exiting() && DOING.get() & EXIT == 0
}

/// Takes the turn if it is free.
fn seize(process: u32) -> Result<bool, Refusal> {
    match HOLDER.compare_exchange(0, process, SeqCst, SeqCst) {
        Ok(_) => Ok(true),
        Err(holder) if holder == process => Ok(false),
        Err(_) => Err(FORKED),
    }
}

fn pause() {
    thread::sleep(Duration::from_micros(200));
}

/// Takes the turn ahead of any search, unless this thread has it or the wait is too long.
fn seize_ahead() -> bool {
    if DOING.get() & (TURN | FORK) != 0 {
        return false;
    }
    let (process, start) = (process::id(), Instant::now());
    let seized = loop {
        URGENT.store(process, SeqCst);
        match seize(process) {
            Ok(false) if start.elapsed() < PATIENCE => pause(),
            outcome => break matches!(outcome, Ok(true)),
        }
    };
    URGENT.store(0, SeqCst);
    seized
}

extern "C" fn before_fork() {
    if seize_ahead() {
        DOING.set(DOING.get() | FORK);
    }
}

extern "C" fn after_fork() {
    if DOING.get() & FORK != 0 {
        DOING.set(DOING.get() & !FORK);
        HOLDER.store(0, SeqCst);
    }
}

extern "C" fn in_child() {
    calls::forget();
    after_fork();
}

/// Waits until no other thread of this process has the turn, or is in a safe function.
pub(super) extern "C" fn before_exit() {
    // There is a handler for each library, and only the first waits.
    if DOING.replace(DOING.get() | EXIT) & EXIT != 0 {
        return;
    }
    EXITING.store(true, SeqCst);
    if HOLDER.load(SeqCst) != 0 && seize_ahead() {
        HOLDER.store(0, SeqCst);
    }
    let start = Instant::now();
    while calls::are_under_way() && start.elapsed() < PATIENCE {
        pause();
    }
}
