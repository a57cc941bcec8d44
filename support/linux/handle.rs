//! A library that `dlopen` has opened.

use std::ffi::{CStr, OsStr, c_char, c_int, c_void};
use std::fs::File;
use std::io::Read;
use std::mem::ManuallyDrop;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use super::ARM;

unsafe extern "C" {
    pub(super) fn dlinfo(handle: *mut c_void, request: c_int, answer: *mut c_void) -> c_int;
}
const RTLD_DI_LINKMAP: c_int = 2;
const RTLD_NOLOAD: c_int = 4;

/// The start of `struct link_map`.
#[repr(C)]
pub(super) struct LinkMap {
    base: usize,
    pub name: *const c_char,
    dynamic_section: usize,
}

/// What `dlopen` gets wrong: it crashes on a file that is cut off, and calls one for another
/// processor missing.
pub(super) fn defect(path: &Path) -> Option<&'static str> {
    let Ok(mut file) = File::open(path) else { return None };
    let mut header = [0; 64];
    if file.read_exact(&mut header).is_err() || !header.starts_with(b"\x7fELF\x02\x01") {
        return None;
    }
    let [.., a, b, c, d, e, f, g, h] = header[..48] else { return None };
    let section_table = u64::from_le_bytes([a, b, c, d, e, f, g, h]);
    let sections = u16::from_le_bytes([header[60], header[61]]) as u64;
    let end = section_table.saturating_add(64 * sections);
    match (header[18], file.metadata()) {
        (62, _) if ARM => Some("it is built for x86-64"),
        (183, _) if !ARM => Some("it is built for aarch64"),
        (_, Ok(metadata)) if metadata.len() < end => Some("the file is cut off"),
        _ => None,
    }
}

/// An open library.
pub(in super::super) struct Handle(*mut c_void);

// SAFETY: the loader's functions take a handle from any thread.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Handle {
    pub(in super::super) fn open(path: &Path) -> Result<Self, String> {
        match defect(path) {
            Some(defect) => Err(String::from(defect)),
            None => Self::with_flags(path, 0),
        }
    }

    pub(in super::super) fn already_loaded(name: &str) -> Option<Self> {
        Self::with_flags(Path::new(name), RTLD_NOLOAD).ok()
    }

    pub(super) fn by_name(name: &str) -> Result<Self, String> {
        Self::with_flags(Path::new(name), 0)
    }

    fn with_flags(path: &Path, flags: c_int) -> Result<Self, String> {
        // Bound lazily, an unresolved import would end the process in the middle of a later call.
        // SAFETY: the file is NVIDIA's library, or one that the user chose in its place.
        match unsafe { Library::open(Some(path.as_os_str()), RTLD_NOW | RTLD_LOCAL | flags) } {
            Ok(library) => Ok(Self(library.into_raw())),
            Err(error) => Err(format!("{}", std::error::Error::source(&error).unwrap_or(&error))),
        }
    }

    /// Null if there is no such symbol.
    pub(in super::super) fn symbol(&self, name: &str) -> *mut c_void {
        // SAFETY: the handle is open and stays so, and the symbol is taken only as an address.
        match unsafe { ManuallyDrop::new(Library::from_raw(self.0)).get::<*mut c_void>(name) } {
            Ok(symbol) => symbol.into_raw(),
            Err(_) => std::ptr::null_mut(),
        }
    }

    pub(in super::super) fn path(&self) -> PathBuf {
        let mut map: *const LinkMap = std::ptr::null();
        // SAFETY: this request writes a pointer to a map that lives as long as the library.
        let (path, address) = unsafe {
            if dlinfo(self.0, RTLD_DI_LINKMAP, (&raw mut map).cast()) != 0 {
                return PathBuf::new();
            }
            (from_c((*map).name), (*map).dynamic_section)
        };
        // Other code opened it by a relative path, and the current folder may have changed since.
        let mapped = if path.is_absolute() { PathBuf::new() } else { mapped_at(address) };
        if mapped.is_absolute() { mapped } else { path }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle came from `into_raw`, and is not used again.
        drop(unsafe { Library::from_raw(self.0) });
    }
}

pub(super) unsafe fn from_c(path: *const c_char) -> PathBuf {
    PathBuf::from(OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes()))
}

/// The file that the kernel has mapped at an address. Empty if it does not tell.
fn mapped_at(address: usize) -> PathBuf {
    let maps = std::fs::read(Path::new("/proc/self/maps")).unwrap_or_default();
    // A line is `start-end` in hex, four fields without a slash, and the path. Addresses rise.
    let (mut rest, mut file): (&[u8], &[u8]) = (&maps, &[]);
    while !rest.is_empty() {
        let mut start = 0;
        while let [digit @ (b'0'..=b'9' | b'a'..=b'f'), later @ ..] = rest {
            (start, rest) = (start << 4 | (digit % 16 + digit / 64 * 9) as usize, later);
        }
        if start > address {
            break;
        }
        while let [byte, later @ ..] = rest
            && !matches!(byte, b'/' | b'\n')
        {
            rest = later;
        }
        let (path, mut length) = (rest, 0);
        while let [byte, later @ ..] = rest {
            rest = later;
            if *byte == b'\n' {
                break;
            }
            length += 1;
        }
        file = &path[..length];
    }
    Path::new(OsStr::from_bytes(file)).to_path_buf()
}
