//! The search by bare name: left to the system's loader where that is safe, and otherwise made by
//! hand, in the loader's own order.

use std::path::{Path, PathBuf};

use super::super::search::{Search, Step};
use super::super::{Spec, places};
use super::handle::{Handle, defect};
use super::{LIBRARY_FOLDERS, cache};

const ORIGIN: &str = "system loader";

/// Where WSL and NixOS put the driver, which the system's loader does not always know.
const DRIVER_FOLDERS: &[&str] = &["/usr/lib/wsl/lib", "/run/opengl-driver/lib"];

pub(in super::super) fn search_system(search: &mut Search<'_>) -> Step {
    for name in search.spec.files {
        let files = candidates(name);
        if !misleads_loader(&files) {
            match Handle::by_name(name) {
                // A copy of another major release may hide the right one.
                Ok(handle) => search.accept(handle, ORIGIN)?,
                Err(reason) => {
                    search.blame(&reason);
                    search.line(format_args!("{ORIGIN}: {reason}"));
                    continue;
                }
            }
        }
        by_hand(search, name, &files)?;
    }
    if search.spec.major.is_none() {
        for folder in DRIVER_FOLDERS {
            search.folder(Path::new(folder), "usual folder")?;
        }
    }
    Ok(())
}

/// Whether code that opens the library by its bare name gets the file that our search would.
pub(in super::super) fn loader_finds(spec: &Spec) -> bool {
    let [name, ..] = spec.files else { return true };
    let files = candidates(name);
    if misleads_loader(&files) {
        return false;
    }
    for file in &files {
        if file.exists() {
            return true;
        }
    }
    for folder in DRIVER_FOLDERS {
        if Path::new(folder).join(Path::new(name)).exists() {
            return false;
        }
    }
    true
}

fn by_hand(search: &mut Search<'_>, name: &str, files: &[PathBuf]) -> Step {
    for file in files {
        if file.is_absolute() {
            search.file(file, ORIGIN)?;
        } else {
            search.folder(file.parent().unwrap_or(file), ORIGIN)?;
        }
    }
    for folder in LIBRARY_FOLDERS {
        search.file(&Path::new("/usr").join(Path::new(folder)).join(Path::new(name)), ORIGIN)?;
    }
    search.line(format_args!("{ORIGIN}: no usable {name} in its folders or its cache"));
    Ok(())
}

/// The paths that the loader tries, in order: `RPATH`, `LD_LIBRARY_PATH`, `RUNPATH`, the cache's
/// first entry, and its default folders. The cache's other entries follow, which it never tries.
fn candidates(name: &str) -> Vec<PathBuf> {
    let folders = loader_folders();
    let mut files = Vec::new();
    for folder in &folders {
        files.push(folder.join(Path::new(name)));
    }
    let cache = std::fs::read(Path::new("/etc/ld.so.cache")).unwrap_or_default();
    let mut at = first_default(&folders);
    for file in &cache::files(&cache, name) {
        files.insert(at, file.clone());
        at = files.len();
    }
    files
}

fn loader_folders() -> Vec<PathBuf> {
    #[cfg(target_env = "gnu")]
    if let Some(folders) = super::glibc::loader_folders() {
        return folders;
    }
    places::entries("LD_LIBRARY_PATH")
}

/// The loader lists its default folders last, each once, and does not mark them.
fn first_default(folders: &[PathBuf]) -> usize {
    let mut start = folders.len();
    while start > 0
        && is_default(&folders[start - 1])
        && !folders[start..].contains(&folders[start - 1])
    {
        start -= 1;
    }
    start
}

fn is_default(folder: &Path) -> bool {
    let (path @ [b'/', b'l', ..] | [b'/', b'u', b's', b'r', path @ ..]) = places::bytes(folder)
    else {
        return false;
    };
    let arch = std::env::consts::ARCH;
    path == b"/lib" || path == b"/lib64" || path == format!("/lib/{arch}-linux-gnu").as_bytes()
}

/// Whether the loader could take a file from the current folder, or crash on one that is cut off.
fn misleads_loader(files: &[PathBuf]) -> bool {
    for file in files {
        let is_absolute = file.is_absolute();
        if is_absolute && defect(file).is_some() || !is_absolute && has_variant(file, 4) {
            return true;
        }
    }
    false
}

/// glibc also looks in folders named for the processor's abilities, and before 2.37 nests them.
const VARIANTS: &[&str] = &[
    "glibc-hwcaps/x86-64-v2",
    "glibc-hwcaps/x86-64-v3",
    "glibc-hwcaps/x86-64-v4",
    "tls",
    "haswell",
    "xeon_phi",
    "avx512_1",
    "atomics",
    std::env::consts::ARCH,
];

fn has_variant(file: &Path, depth: u8) -> bool {
    let (Some(folder), Some(name)) = (file.parent(), file.file_name()) else { return false };
    for variant in VARIANTS {
        let inner = folder.join(Path::new(variant));
        if depth > 0 && inner.is_dir() && has_variant(&inner.join(Path::new(name)), depth - 1) {
            return true;
        }
    }
    file.exists()
}
