//! Opens shared libraries on Linux, with `dlopen`.
//!
//! It declares the C functions itself, because a dependency would have to compile before this crate
//! could start, and that is a twentieth of a small program's clean build.

use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_ulong, c_void};
use std::fs::File;
use std::io::Read;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const IS_ARM: bool = cfg!(target_arch = "aarch64");

pub(crate) const HAS_CUDA: bool = true;
/// The folder under a conda prefix that is laid out like a toolkit, if it is not the prefix itself.
pub(crate) const CONDA_FOLDER: Option<&str> = None;
/// The environment variable that names the user's cache folder.
pub(crate) const CACHE_VARIABLE: &str = "XDG_CACHE_HOME";
pub(crate) const CACHE_UNDER_HOME: &str = ".cache";

/// The folders under a toolkit's root that may contain libraries.
pub(crate) const LIBRARY_FOLDERS: &[&str] = if IS_ARM {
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
    fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    fn dlclose(handle: *mut c_void) -> c_int;
    fn dlerror() -> *mut c_char;
    pub(super) fn dlinfo(handle: *mut c_void, request: c_int, answer: *mut c_void) -> c_int;
    safe fn getauxval(key: c_ulong) -> c_ulong;
}
const RTLD_DI_LINKMAP: c_int = 2;
const RTLD_NOW: c_int = 2;
const RTLD_NOLOAD: c_int = 4;
const AT_SECURE: c_ulong = 23;

/// The first fields of C's `struct link_map`.
#[repr(C)]
pub(super) struct LinkMap {
    base: usize,
    pub name: *const c_char,
    dynamic_section: usize,
}

/// Whether the program runs setuid, setgid or with added capabilities.
pub(crate) fn is_privileged() -> bool {
    getauxval(AT_SECURE) != 0
}

/// A fault in a library's file that `dlopen` handles badly.
pub(crate) enum Defect {
    /// `dlopen` would crash the process.
    Truncated,
    /// `dlopen` would report that the file does not exist. The text names the file's architecture.
    OtherArchitecture(&'static str),
}

/// Checks the header of a 64-bit little-endian ELF file. `dlopen` rejects other files properly.
pub(crate) fn find_defect(path: &Path) -> Option<Defect> {
    const EM_X86_64: u8 = 62;
    const EM_AARCH64: u8 = 183;
    const SECTION_HEADER_SIZE: u64 = 64;

    let (mut file, mut header) = (File::open(path).ok()?, [0; 64]);
    file.read_exact(&mut header).ok()?;
    if !header.starts_with(b"\x7fELF\x02\x01") {
        return None;
    }
    let e_machine = header[18];
    let e_shoff = u64::from_le_bytes(*header[40..].first_chunk()?);
    let e_shnum = u16::from_le_bytes([header[60], header[61]]);
    // Linkers put the section headers at the end of the file.
    let full_length = e_shoff.saturating_add(SECTION_HEADER_SIZE * u64::from(e_shnum));
    match e_machine {
        EM_X86_64 if IS_ARM => Some(Defect::OtherArchitecture("x86-64")),
        EM_AARCH64 if !IS_ARM => Some(Defect::OtherArchitecture("aarch64")),
        _ if file.metadata().ok()?.len() < full_length => Some(Defect::Truncated),
        _ => None,
    }
}

/// An open library.
pub(crate) struct Handle(*mut c_void);

// SAFETY: `dlsym`, `dlinfo` and `dlclose` accept a handle on any thread.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Handle {
    pub(crate) fn open(path: &Path) -> Result<Self, String> {
        match find_defect(path) {
            Some(Defect::Truncated) => Err(String::from("the file is truncated")),
            Some(Defect::OtherArchitecture(name)) => Err(format!("it is built for {name}")),
            None => Self::with_flags(path, 0),
        }
    }

    pub(crate) fn already_loaded(name: &str) -> Option<Self> {
        Self::with_flags(Path::new(name), RTLD_NOLOAD).ok()
    }

    /// Lets the system's loader search for a file with this name.
    pub(crate) fn by_name(name: &str) -> Result<Self, String> {
        Self::with_flags(Path::new(name), 0)
    }

    fn with_flags(path: &Path, flags: c_int) -> Result<Self, String> {
        let Ok(path) = CString::new(path.as_os_str().as_bytes()) else {
            return Err(String::from("the path contains a NUL"));
        };
        // Without `RTLD_NOW`, an unresolved import would end the process during a later call.
        // SAFETY: the file is NVIDIA's library, or one that the user chose in its place.
        let handle = unsafe { dlopen(path.as_ptr(), RTLD_NOW | flags) };
        if handle.is_null() { Err(take_error()) } else { Ok(Self(handle)) }
    }

    /// Returns null if there is no such symbol.
    pub(crate) fn symbol(&self, name: &str) -> *mut c_void {
        let Ok(name) = CString::new(name.as_bytes()) else { return std::ptr::null_mut() };
        // SAFETY: the handle is open.
        let address = unsafe { dlsym(self.0, name.as_ptr()) };
        if address.is_null() {
            // Other code on this thread must not take our error for its own.
            take_error();
        }
        address
    }

    pub(crate) fn path(&self) -> PathBuf {
        let mut map: *const LinkMap = std::ptr::null();
        // SAFETY: `RTLD_DI_LINKMAP` writes a pointer to a link map that lives as long as the
        // library.
        let (path, address) = unsafe {
            if dlinfo(self.0, RTLD_DI_LINKMAP, (&raw mut map).cast()) != 0 {
                return PathBuf::new();
            }
            (path_from_c((*map).name), (*map).dynamic_section)
        };
        // Other code may have opened the library by a relative path, and then changed the current
        // folder.
        if path.is_absolute() { path } else { file_mapped_at(address).unwrap_or(path) }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle is open, and is not used again.
        unsafe { dlclose(self.0) };
    }
}

/// The message of this thread's last failed call, which is then forgotten.
fn take_error() -> String {
    // SAFETY: the result is null or a C string, which lasts until this thread's next such call.
    unsafe {
        let message = dlerror();
        let message =
            if message.is_null() { c"no reason was given" } else { CStr::from_ptr(message) };
        message.to_string_lossy().into_owned()
    }
}

pub(super) unsafe fn path_from_c(path: *const c_char) -> PathBuf {
    PathBuf::from(OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes()))
}

fn file_mapped_at(address: usize) -> Option<PathBuf> {
    let maps = std::fs::read(Path::new("/proc/self/maps")).ok()?;
    // Each line has `start-end` in hex, four fields without a slash, and the path. The addresses
    // ascend, so the first mapping that ends after the address contains it.
    for line in maps.split(|&byte| byte == b'\n') {
        let text = String::from_utf8_lossy(line);
        let end = text.split_once('-')?.1.split_once(' ')?.0;
        if address < usize::from_str_radix(end, 16).ok()? {
            return Some(PathBuf::from(OsStr::from_bytes(&line[text.find('/')?..])));
        }
    }
    None
}
