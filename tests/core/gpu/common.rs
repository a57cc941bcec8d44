//! Holds the helpers of the cases that do not depend on a release.

use std::ffi::{CString, c_void};
use std::fmt::{Debug, Display};
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;

pub const KERNELS: &str = include_str!("kernels.cu");
pub const SAXPY_PTX: &str = concat!(include_str!("saxpy.ptx"), "\0");

/// Cases take turns, since a capture or a blocked stream in one would disturb the others.
pub fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The major release of the toolkit's libraries that a module of this `CUDA_VERSION` must get.
/// `scripts/gpu-test --on-12` and `--on-13` set the variable.
pub fn toolkit_major(cuda_version: i32) -> i32 {
    let chosen = std::env::var("GPU_TEST_MAJOR").ok().and_then(|major| major.parse().ok());
    chosen.unwrap_or_else(|| {
        let own = cuda_version / 1000;
        let is_installed = ctk_core::sys::nvrtc::LIBRARY.load_major(own as u16).is_ok();
        if is_installed { own } else { 12 + 13 - own }
    })
}

/// Fails a case that this machine cannot run, in words that `scripts/gpu-test` reports as "not run".
pub fn require(met: bool, need: impl Display) {
    assert!(met, "cannot run: needs {need}");
}

/// An entry of a kernel's argument array.
pub fn argument<T>(value: &T) -> *mut c_void {
    std::ptr::from_ref(value).cast_mut().cast()
}

pub fn c_string(text: impl Into<Vec<u8>>) -> CString {
    CString::new(text).expect("the text has no NUL")
}

/// Like `assert_eq!`, but shows only the first difference.
#[track_caller]
pub fn assert_same<T: PartialEq + Debug>(actual: &[T], expected: &[T]) {
    assert_eq!(actual.len(), expected.len());
    let wrong: Vec<_> = (0..actual.len()).filter(|&i| actual[i] != expected[i]).collect();
    if let [first, ..] = wrong[..] {
        let (count, actual, expected) = (wrong.len(), &actual[first], &expected[first]);
        panic!("{count} elements differ; [{first}] is {actual:?}, not {expected:?}");
    }
}

/// The ignored cases whose names contain `filter`, in a process of their own.
pub fn child(filter: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().expect("the suite has a path"));
    command.args(["--ignored", "--color=never", filter]);
    command
}

/// Whether the command succeeded, and all that it printed.
pub fn output(command: &mut Command) -> Outcome<(bool, String)> {
    let output = command.output()?;
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Ok((output.status.success(), text))
}
