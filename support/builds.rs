//! Detects the known bad builds of a library: versions in which a struct has another size than in
//! the rest of their CUDA release. The NVML of some R535 drivers is an example.

use std::ffi::{c_int, c_uint, c_void};
use std::mem::transmute;

use super::library::Loaded;
use super::lock::{self, LoaderLock};
use super::rule::{Effect, Rule};
use super::version::{Version, split_number};

/// The loaded library is a known bad build, or may be one.
pub(super) struct KnownBadBuild {
    /// The address of another symbol that takes the struct at its usual size even in the bad build.
    /// Null if there is none.
    pub replacement: *mut c_void,
    /// The build number, such as 535.54.03. `None` if the library cannot report it yet, because it
    /// is not initialised.
    pub build: Option<Version>,
}

pub(super) fn detect(rules: &[Rule], loaded: &Loaded) -> Option<KnownBadBuild> {
    for rule in rules {
        let Effect::ResizedBuild { build_function, replacement } = rule.effect else { continue };
        let build = build_number(loaded, build_function);
        if build.is_none_or(|build| rule.covers([build.major, build.minor, build.patch, 0])) {
            return Some(KnownBadBuild { replacement: loaded.handle.symbol(replacement), build });
        }
    }
    None
}

/// Calls a function that writes a build number as text, such as "535.54.03". Missing parts are
/// zero. Returns `None` if the library cannot answer yet.
pub(super) fn build_number(loaded: &Loaded, function: &'static str) -> Option<Version> {
    type WriteText = unsafe extern "C" fn(*mut u8, c_uint) -> c_int;
    if let Some(&(cached_function, build)) = loaded.build.get()
        && cached_function == function
    {
        return Some(build);
    }
    // SAFETY: the annotation's `told_by` must name a function with this signature.
    let write =
        unsafe { transmute::<*mut c_void, Option<WriteText>>(loaded.handle.symbol(function)) };
    let Some(write) = write else { return Some(Version::new(0, 0, 0)) };
    let _lock = LoaderLock::acquire().ok()?;
    let mut buffer = [0; 256];
    // SAFETY: the size is that of the buffer.
    if unsafe { write(buffer.as_mut_ptr(), buffer.len() as c_uint) } != 0 {
        return None;
    }
    lock::register_hooks();
    let mut parts = buffer.split(|&byte| byte == b'.');
    let mut next = || parts.next().and_then(split_number).map_or(0, |(number, _)| number);
    let build = Version::new(next(), next(), next());
    let _ = loaded.build.set((function, build));
    Some(build)
}
