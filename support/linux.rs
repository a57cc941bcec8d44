//! Linux: its dynamic loader, and where it keeps toolkits and drivers.

use std::ffi::{CStr, OsStr, c_char, c_int, c_ulong, c_void};
use std::fs::File;
use std::io::Read;
use std::mem::ManuallyDrop;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use super::places;
use super::search::{Search, Step};

pub(super) const HAS_CUDA: bool = true;
pub(super) const CONDA_FOLDER: Option<&str> = None;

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

/// Where WSL and NixOS put the driver, which the system's loader does not always know.
const DRIVER_FOLDERS: &[&str] = &["/usr/lib/wsl/lib", "/run/opengl-driver/lib"];

unsafe extern "C" {
    fn dlinfo(handle: *mut c_void, request: c_int, answer: *mut c_void) -> c_int;
    safe fn getauxval(key: c_ulong) -> c_ulong;
}
const AT_SECURE: c_ulong = 23;
const RTLD_DI_LINKMAP: c_int = 2;
const RTLD_NOLOAD: c_int = 4;

/// The start of `struct link_map`.
#[repr(C)]
struct LinkMap {
    base: usize,
    name: *const c_char,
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

pub(super) fn search_system(search: &mut Search<'_>) -> Step {
    let entries = places::entries("LD_LIBRARY_PATH");
    for name in search.spec.files {
        if misleads_loader(name, &entries) {
            return search_by_hand(search, &entries);
        }
        match Handle::with_flags(Path::new(name), 0) {
            // A copy of another major release may hide the right one.
            Ok(handle) => {
                search.accept(handle, "system loader")?;
                return search_by_hand(search, &entries);
            }
            Err(reason) => search.line(format_args!("system loader: {reason}")),
        }
    }
    search_driver_folders(search)
}

/// Whether a search by bare name could take a file from the current folder, or one that is cut off.
fn misleads_loader(name: &str, entries: &[PathBuf]) -> bool {
    for entry in entries {
        if entry.is_absolute() {
            if defect(&entry.join(Path::new(name))).is_some() {
                return true;
            }
            continue;
        }
        // glibc also looks in folders named for the processor's abilities.
        for inner in [name, "glibc-hwcaps", "tls", "haswell", std::env::consts::ARCH] {
            if entry.join(Path::new(inner)).exists() {
                return true;
            }
        }
    }
    false
}

/// Goes through the loader's folders and its cache, one file at a time.
fn search_by_hand(search: &mut Search<'_>, entries: &[PathBuf]) -> Step {
    for entry in entries {
        let folder = if entry.as_os_str().is_empty() { Path::new(".") } else { entry };
        search.folder(folder, "LD_LIBRARY_PATH")?;
    }
    // Every format of the cache holds its paths as C strings.
    let cache = std::fs::read(Path::new("/etc/ld.so.cache")).unwrap_or_default();
    let mut rest = cache.as_slice();
    while let Ok(text) = CStr::from_bytes_until_nul(rest) {
        rest = &rest[text.count_bytes() + 1..];
        let path = Path::new(OsStr::from_bytes(text.to_bytes()));
        for name in search.spec.files {
            if path.is_absolute() && path.ends_with(Path::new(name)) {
                search.file(path, "system loader")?;
            }
        }
    }
    for folder in LIBRARY_FOLDERS {
        search.files_in(&Path::new("/usr").join(Path::new(folder)), "system loader")?;
    }
    search_driver_folders(search)
}

fn search_driver_folders(search: &mut Search<'_>) -> Step {
    if search.spec.major.is_none() {
        for folder in DRIVER_FOLDERS {
            search.folder(Path::new(folder), "usual folder")?;
        }
    }
    Ok(())
}

/// What `dlopen` gets wrong: it crashes on a file that is cut off, and calls one for another
/// processor missing.
fn defect(path: &Path) -> Option<&'static str> {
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
pub(super) struct Handle(*mut c_void);

// SAFETY: the loader's functions take a handle from any thread.
unsafe impl Send for Handle {}
// SAFETY: as above.
unsafe impl Sync for Handle {}

impl Handle {
    pub(super) fn open(path: &Path) -> Result<Self, String> {
        match defect(path) {
            Some(defect) => Err(String::from(defect)),
            None => Self::with_flags(path, 0),
        }
    }

    pub(super) fn already_loaded(name: &str) -> Option<Self> {
        Self::with_flags(Path::new(name), RTLD_NOLOAD).ok()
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
    pub(super) fn symbol(&self, name: &str) -> *mut c_void {
        // SAFETY: the handle is open and stays so, and the symbol is taken only as an address.
        match unsafe { ManuallyDrop::new(Library::from_raw(self.0)).get::<*mut c_void>(name) } {
            Ok(symbol) => symbol.into_raw(),
            Err(_) => std::ptr::null_mut(),
        }
    }

    pub(super) fn path(&self) -> PathBuf {
        let mut map: *const LinkMap = std::ptr::null();
        // SAFETY: this request writes a pointer to a map that lives as long as the library.
        unsafe {
            if dlinfo(self.0, RTLD_DI_LINKMAP, (&raw mut map).cast()) != 0 {
                return PathBuf::new();
            }
            Path::new(OsStr::from_bytes(CStr::from_ptr((*map).name).to_bytes())).to_path_buf()
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle came from `into_raw`, and is not used again.
        drop(unsafe { Library::from_raw(self.0) });
    }
}
