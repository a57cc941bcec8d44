//! Linux: where it keeps toolkits, and what its C library tells of the process.

mod cache;
#[cfg(target_env = "gnu")]
mod glibc;
mod handle;
mod system;

use std::ffi::{c_int, c_ulong};
use std::path::{Path, PathBuf};

use super::places;
pub(super) use handle::Handle;
pub(super) use system::{loader_finds, search_system};

pub(super) const HAS_CUDA: bool = true;
pub(super) const CONDA_FOLDER: Option<&str> = None;
/// The variable that names the user's cache folder, and where that is under the home folder.
pub(super) const CACHE: (&str, &str) = ("XDG_CACHE_HOME", ".cache");

const ARM: bool = cfg!(target_arch = "aarch64");
pub(super) const LIBRARY_FOLDERS: &[&str] = if ARM {
    &[
        "lib64",
        "lib",
        "targets/sbsa-linux/lib",
        "targets/aarch64-linux/lib",
        "lib/aarch64-linux-gnu",
    ]
} else {
    &["lib64", "lib", "targets/x86_64-linux/lib", "lib/x86_64-linux-gnu"]
};

unsafe extern "C" {
    safe fn getauxval(key: c_ulong) -> c_ulong;
    safe fn atexit(handler: extern "C" fn()) -> c_int;
    safe fn pthread_atfork(
        before: extern "C" fn(),
        in_parent: extern "C" fn(),
        in_child: extern "C" fn(),
    ) -> c_int;
}
const AT_SECURE: c_ulong = 23;

pub(super) fn at_exit(handler: extern "C" fn()) {
    atexit(handler);
}

pub(super) fn at_fork(before: extern "C" fn(), parent: extern "C" fn(), child: extern "C" fn()) {
    pthread_atfork(before, parent, child);
}

/// Whether the program runs setuid, setgid or with added capabilities.
pub(super) fn is_privileged() -> bool {
    getauxval(AT_SECURE) != 0
}

pub(super) fn usual_toolkits(major: u16) -> Vec<PathBuf> {
    let mut roots = places::matching(Path::new("/usr/local"), &format!("cuda-{major}*"));
    roots.insert(0, PathBuf::from("/usr/local/cuda"));
    roots.push(PathBuf::from("/opt/cuda"));
    roots
}
