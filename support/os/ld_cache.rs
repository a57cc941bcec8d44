//! Lists the files that `ld.so.cache` has for a library.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

/// Every format of the cache stores its paths as C strings, so the cache is only scanned for
/// strings, and not parsed. The files are therefore not in the loader's order, and may be built for
/// other architectures.
pub(crate) fn files(cache: &[u8], name: &str) -> Vec<PathBuf> {
    let (suffix, mut files) = (format!("/{name}"), Vec::new());
    for text in cache.split(|&byte| byte == 0) {
        if text.ends_with(suffix.as_bytes()) && text.starts_with(b"/") {
            // A library that is compiled for a particular kind of CPU may not run on this machine.
            if !String::from_utf8_lossy(text).contains("/glibc-hwcaps/") {
                files.push(Path::new(OsStr::from_bytes(text)).to_path_buf());
            }
        }
    }
    files
}
