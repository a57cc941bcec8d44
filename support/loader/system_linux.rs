//! The places that Linux itself provides: the dynamic loader's search, and the usual install
//! folders.
//!
//! The search is left to `dlopen`, unless `dlopen` could load a file from the current folder or
//! crash on a truncated file. In that case the files in its search path and its cache are tried by
//! absolute path.

use std::ffi::OsStr;
use std::ops::ControlFlow::Continue;
use std::path::{Path, PathBuf};

use super::paths::{self, join};
use super::search::{Search, Step};
use crate::support::library::Spec;
use crate::support::os::{self, Defect, Handle};

const ORIGIN: &str = "system loader";

/// Where WSL and NixOS put the driver. The system's loader does not always search there.
const DRIVER_FOLDERS: &[&str] = &["/usr/lib/wsl/lib", "/run/opengl-driver/lib"];

pub(super) fn usual_toolkits(major: u16) -> Vec<PathBuf> {
    paths::expand(
        Path::new("/"),
        &["usr/local/cuda", &format!("usr/local/cuda-{major}*"), "opt/cuda"],
    )
}

pub(super) fn search(search: &mut Search<'_>) -> Step {
    for name in search.spec.files {
        let files = known_files(name);
        let mut dlopen_failed = false;
        if let Some(hazard) = find_hazard(&files) {
            search.note(format_args!("{ORIGIN}: skipped for {name}, because {hazard}"));
        } else {
            match Handle::by_name(name) {
                // If this file belongs to another major release, the loop below may find a better
                // one.
                Ok(handle) => search.accept(handle, ORIGIN)?,
                Err(reason) => {
                    search.detect_missing_dependency(&reason);
                    search.note(format_args!("{ORIGIN}: {reason}"));
                    dlopen_failed = true;
                }
            }
        }
        for file in &files {
            // If `dlopen` failed, this loop only reports the files that it skipped without saying
            // why.
            if file.is_absolute() && (!dlopen_failed || os::find_defect(file).is_some()) {
                search.try_file(file, ORIGIN)?;
            }
        }
    }
    if search.spec.major.is_none() {
        for folder in DRIVER_FOLDERS {
            search.folder(Path::new(folder), "usual folder")?;
        }
    }
    Continue(())
}

/// Whether a library that opens the driver by name gets the file that `search` would load.
pub(super) fn picks_same_file(driver: &Spec) -> bool {
    let [name, ..] = driver.files else { return true };
    let files = known_files(name);
    find_hazard(&files).is_none()
        && (files.iter().any(|file| file.exists())
            || !DRIVER_FOLDERS.iter().any(|folder| join(Path::new(folder), name).exists()))
}

/// The paths at which `dlopen` may find `name`: in the folders of its search path, or in its cache.
fn known_files(name: &str) -> Vec<PathBuf> {
    #[cfg(target_env = "gnu")]
    let folders = os::glibc::search_path();
    #[cfg(not(target_env = "gnu"))]
    let folders = None;
    let mut files = folders.unwrap_or_else(|| paths::path_list("LD_LIBRARY_PATH"));
    for folder in &mut files {
        folder.push(Path::new(name));
    }
    let cache = std::fs::read(Path::new("/etc/ld.so.cache")).unwrap_or_default();
    files.append(&mut os::ld_cache::files(&cache, name));
    files
}

/// Explains why it is not safe to let `dlopen` choose among these files.
fn find_hazard(files: &[PathBuf]) -> Option<String> {
    for file in files {
        if file.is_absolute() {
            if let Some(Defect::Truncated) = os::find_defect(file) {
                return Some(format!("{} is truncated", file.display()));
            }
        } else if let Some(local) = find_in_or_below(file.parent()?, file.file_name()?, 4) {
            return Some(format!(
                "it could load {} from the current folder; remove the empty or relative entry \
                 from LD_LIBRARY_PATH or from the program's run path",
                local.display()
            ));
        }
    }
    None
}

/// glibc also searches these subfolders of each folder, nested up to four deep before version 2.37,
/// and has no function that lists them. They are only checked for hazards, never loaded from.
const SUBFOLDERS: &[&str] = &[
    "glibc-hwcaps/*",
    "tls",
    "haswell",
    "xeon_phi",
    "avx512_1",
    "atomics",
    std::env::consts::ARCH,
];

fn find_in_or_below(folder: &Path, name: &OsStr, depth: u8) -> Option<PathBuf> {
    let file = folder.join(Path::new(name));
    if file.exists() {
        return Some(file);
    }
    for subfolder in &paths::expand(folder, SUBFOLDERS) {
        if depth > 0
            && subfolder.is_dir()
            && let Some(file) = find_in_or_below(subfolder, name, depth - 1)
        {
            return Some(file);
        }
    }
    None
}
