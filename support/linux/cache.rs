//! Reads `ld.so.cache`, in which the system's loader looks up a library by its name.

use std::ffi::{CStr, OsStr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const OLD: &[u8] = b"ld.so-1.7.0";
const NEW: &[u8] = b"glibc-ld.so.cache1.1";

/// The flags of an entry that suits this process, or 0 where they are not known.
const FLAGS: usize = if cfg!(target_arch = "x86_64") {
    0x0303
} else if cfg!(target_arch = "aarch64") {
    0x0a03
} else {
    0
};

/// The files listed under `name`, in the order of the entries, which is the loader's. The order
/// of their texts is another.
///
/// Builds for a particular kind of processor are left out, since this one may not run them.
pub(super) fn files(mut cache: &[u8], name: &str) -> Vec<PathBuf> {
    const ENTRY: usize = 24;
    let mut files = Vec::new();
    // Before 2.32, glibc put a table in an older format first.
    if cache.starts_with(OLD) {
        cache = from(cache, word(cache, 12).saturating_mul(12).saturating_add(16 + 7) & !7);
    }
    let mut left = if cache.starts_with(NEW) { word(cache, 20) } else { 0 };
    let mut entry = from(cache, 48);
    while left > 0 && entry.len() >= ENTRY {
        let suits = FLAGS == 0 || FLAGS == word(entry, 0);
        let is_plain = word(entry, 16) | word(entry, 20) == 0;
        let file = text(cache, word(entry, 8));
        if suits && is_plain && !file.is_empty() && text(cache, word(entry, 4)) == name.as_bytes() {
            files.push(Path::new(OsStr::from_bytes(file)).to_path_buf());
        }
        (left, entry) = (left - 1, from(entry, ENTRY));
    }
    files
}

// These give nothing, or zero, past the end of a damaged cache.

fn from(bytes: &[u8], at: usize) -> &[u8] {
    if at < bytes.len() { &bytes[at..] } else { &[] }
}

fn word(bytes: &[u8], at: usize) -> usize {
    let [a, b, c, d, ..] = *from(bytes, at) else { return 0 };
    u32::from_ne_bytes([a, b, c, d]) as usize
}

fn text(bytes: &[u8], at: usize) -> &[u8] {
    let Ok(text) = CStr::from_bytes_until_nul(from(bytes, at)) else { return &[] };
    text.to_bytes()
}
