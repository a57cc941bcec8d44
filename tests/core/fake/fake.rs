//! Builds and loads the fake driver, and asks it what it saw.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::PathBuf;
use std::process::Command;
use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, thread};

use ctk_core::sys::driver::{self, CUevent, CUstream};
use ctk_core::{Arguments, Device, Event, Kernel, LaunchConfig, Module, Result, Stream};
use ctk_testkit::{c, finish, output, root, scratch};

/// The fake's `-D` options, for a test that [`in_process`] started.
const MACHINE: &str = "FAKE_MACHINE";

static LIBRARY: LazyLock<libloading::Library> = LazyLock::new(|| {
    let machine = env::var(MACHINE).unwrap_or_default();
    let folder = tempfile::tempdir_in(scratch("core")).unwrap();
    let file: PathBuf = folder.path().join("libcuda.so.1");
    let mut gcc = c::shared_library("gcc", &root().join("tests/core/fake/driver/driver.c"), &file);
    for (name, usual) in
        [("VERSION", "13000"), ("DEVICES", "3"), ("MAJORS", "{9,9,9}"), ("UNIFIED", "1")]
    {
        let own = machine.split(' ').find(|it| it.starts_with(name));
        gcc.arg(own.map_or(format!("-D{name}={usual}"), |own| format!("-D{own}")));
    }
    // Only the usual machine's tests make many calls.
    output(gcc.args(["-Wall", "-Werror", if machine.is_empty() { "-O1" } else { "-O0" }]));
    unsafe {
        driver::LIBRARY.set_path(&file).unwrap();
        libloading::Library::new(&file).unwrap()
    }
});

macro_rules! call {
    ($name:ident($($value:expr => $type:ty),*) -> $result:ty) => {
        unsafe {
            let function = LIBRARY.get::<unsafe extern "C" fn($($type),*) -> $result>(stringify!($name));
            function.unwrap()($($value),*)
        }
    };
}

/// One test's turn with the driver. Declare it first: its drop requires that the driver has no
/// complaint, and that everything was freed.
pub struct Fake {
    pub gpus: Vec<Device>,
    pub leaks: c_int,
    _turn: MutexGuard<'static, ()>,
}

/// Makes the fake this process's driver, and opens no device.
pub fn load_fake() {
    LazyLock::force(&LIBRARY);
}

pub fn fake() -> Fake {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    call!(fake_reset() -> ());
    let gpus = (0..Device::count().unwrap()).map(|it| Device::new(it).unwrap()).collect();
    call!(fake_reset() -> ());
    let fake = Fake { gpus, leaks: 0, _turn: turn };
    let _ = (fake.calls(), fake.complaints());
    fake
}

impl Fake {
    pub fn streams<const N: usize>(&self) -> [Stream; N] {
        [(); N].map(|()| self.gpus[0].stream().unwrap())
    }

    pub fn module(&self, gpu: usize) -> Result<Module> {
        unsafe { Module::load(&self.gpus[gpu], b"image") }
    }

    /// A kernel of device 0. See `driver/driver.c` for the names.
    pub fn kernel(&self, name: &str) -> Kernel {
        self.module(0).unwrap().kernel(name).unwrap()
    }

    /// The calls since the last time.
    pub fn calls(&self) -> Vec<String> {
        lines(call!(fake_calls() -> *mut c_char))
    }

    pub fn complaints(&self) -> Vec<String> {
        lines(call!(fake_complaints() -> *mut c_char))
    }

    pub fn host_uses<T>(&self, memory: &[T], writes: bool) {
        call!(fake_host_uses(memory.as_ptr().cast() => *const c_void, writes.into() => c_int) -> ());
    }

    pub fn slices_are_free(&self) -> bool {
        call!(fake_slices_are_free() -> c_int) != 0
    }

    /// Whether `later` has waited for all the work of `earlier`.
    pub fn follows(&self, later: &Stream, earlier: &Stream) -> bool {
        call!(fake_follows(later.raw() => CUstream, earlier.raw() => CUstream) -> c_int) != 0
    }

    pub fn follows_event(&self, later: &Stream, earlier: &Event) -> bool {
        call!(fake_follows_event(later.raw() => CUstream, earlier.raw() => CUevent) -> c_int) != 0
    }

    /// The streams, events, allocations, modules and graphs that exist.
    pub fn objects(&self) -> c_int {
        call!(fake_objects() -> c_int)
    }

    /// The bytes that have been allocated from pools, and not yet given to a free.
    pub fn pooled_bytes(&self) -> usize {
        call!(fake_pooled_bytes() -> usize)
    }

    /// The release threshold of device 0's pool.
    pub fn threshold(&self) -> usize {
        call!(fake_threshold() -> usize)
    }

    pub fn set_capacity(&self, bytes: usize) {
        call!(fake_set_capacity(bytes => usize) -> ());
    }

    /// Keeps each thread that waits for a stream or an event inside that call.
    pub fn hold_waits(&self, hold: bool) {
        call!(fake_hold_waits(hold.into() => c_int) -> ());
    }

    pub fn held_waits(&self) -> c_int {
        call!(fake_held_waits() -> c_int)
    }

    /// Of the calls that can run out of memory, lets this many pass and fails the next.
    pub fn fail_in(&self, count: c_int) {
        call!(fake_fail_in(count => c_int) -> c_int);
    }
}

impl Drop for Fake {
    fn drop(&mut self) {
        let are_slices_free = self.slices_are_free();
        self.fail_in(-1);
        self.hold_waits(false);
        // This frees what was dropped while it was busy.
        self.gpus.iter().for_each(|gpu| drop(gpu.trim_pool().and_then(|()| gpu.synchronize())));
        if !thread::panicking() {
            assert_eq!(self.complaints(), [""; 0]);
            assert!(are_slices_free, "a copy still writes a slice");
            assert_eq!(self.objects(), self.leaks, "objects that were not freed");
        }
    }
}

/// Also waits for the thread's own destructors.
pub fn on_another_thread<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(work).join().unwrap())
}

/// Waits for other threads, and fails the test where they would hang it.
#[track_caller]
pub fn eventually(condition: impl Fn() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(60), "a thread is stuck");
        thread::sleep(Duration::from_micros(100));
    }
}

fn lines(text: *mut c_char) -> Vec<String> {
    let text = if text.is_null() {
        CString::default()
    } else {
        unsafe { std::ffi::CStr::from_ptr(text) }.to_owned()
    };
    text.to_str().unwrap().lines().map(str::to_owned).collect()
}

pub fn launch(kernel: &Kernel, stream: &Stream, arguments: impl Arguments) -> Result<()> {
    unsafe { kernel.launch(stream, LaunchConfig::new(1, 1), arguments) }
}

/// A process has one driver and one NVRTC. This runs the calling test again in a process of its
/// own, with these `-D` options for the fake, and returns whether the caller is that process.
pub fn in_process(machine: &str, prepare: impl FnOnce(&mut Command)) -> bool {
    if env::var(MACHINE).is_ok() {
        return true;
    }
    let mut child = Command::new(env::current_exe().unwrap());
    child.args(["--include-ignored", "--exact", thread::current().name().unwrap()]);
    child.env_clear().env("PATH", env::var("PATH").unwrap()).env(MACHINE, machine);
    prepare(&mut child);
    finish(&mut child).exited(0).prints("1 passed");
    false
}
