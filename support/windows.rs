//! Windows: its DLL loader, and where it keeps toolkits and drivers.

use std::ffi::{OsString, c_void};
use std::mem::ManuallyDrop;
use std::os::windows::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use libloading::os::windows::{
    LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR,
    LOAD_LIBRARY_SEARCH_SYSTEM32, Library,
};

use super::search::{Search, Step};
use super::{Spec, places};

pub(super) const HAS_CUDA: bool = true;
pub(super) const CONDA_FOLDER: Option<&str> = Some("Library");
/// The variable that names the user's cache folder, and where that is under the home folder.
pub(super) const CACHE: (&str, &str) = ("LOCALAPPDATA", r"AppData\Local");

/// The process's architecture decides, not the machine's: an Arm machine also runs x86-64 programs.
pub(super) const LIBRARY_FOLDERS: &[&str] = if cfg!(target_arch = "aarch64") {
    &["bin/arm64", "bin"]
} else {
    &["bin/x86_64", "bin/x64", "bin"]
};

#[link(name = "kernel32")]
unsafe extern "system" {
    fn GetModuleFileNameW(module: isize, name: *mut u16, capacity: u32) -> u32;
}

/// Windows has no setuid: a process gets its environment from one with the same rights.
pub(super) fn is_privileged() -> bool {
    false
}

/// Windows ends the other threads before it runs any DLL's destructors.
pub(super) fn at_exit(_handler: extern "C" fn()) {}

pub(super) fn at_fork(_: extern "C" fn(), _: extern "C" fn(), _: extern "C" fn()) {}

/// Whether code that opens a part of the driver gets the file that our search would.
pub(super) fn loader_finds(_spec: &Spec) -> bool {
    true
}

pub(super) fn usual_toolkits(major: u16) -> Vec<PathBuf> {
    let programs = places::variable("ProgramFiles").unwrap_or(OsString::from(r"C:\Program Files"));
    let folder = Path::new(&programs).join(Path::new(r"NVIDIA GPU Computing Toolkit\CUDA"));
    let mut roots = places::matching(&folder, &format!("v{major}.*"));
    if roots.is_empty() {
        roots.push(folder);
    }
    roots
}

/// The default search order of Windows includes the current folder, so it is never used.
pub(super) fn search_system(search: &mut Search<'_>) -> Step {
    let (flags, origin) = match search.spec.major {
        None => (LOAD_LIBRARY_SEARCH_SYSTEM32, "System32"),
        Some(_) => (LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, "system loader"),
    };
    for name in search.spec.files {
        match Handle::with_flags(Path::new(name), flags) {
            Ok(handle) => search.accept(handle, origin)?,
            Err(reason) => {
                search.line(format_args!("{origin}: {name}: {reason}"));
                // Windows gives one error for a missing DLL and for a missing import of it.
                if let Some(windows) = places::variable("SystemRoot") {
                    let system = Path::new(&windows).join(Path::new("System32"));
                    note_if_present(search, &system.join(Path::new(name)), origin);
                }
            }
        }
    }
    if search.spec.major.is_some() {
        let mut seen = false;
        for entry in &places::entries("PATH") {
            seen |= entry.is_absolute() && search.files_in(entry, "PATH")?;
        }
        if !seen {
            search.line(format_args!("PATH: not found"));
        }
    }
    Ok(())
}

fn note_if_present(search: &mut Search<'_>, path: &Path, origin: &str) {
    if path.is_file() {
        search.note(path, origin, "exists, but it or a DLL that it imports does not load");
    }
}

/// An open library.
pub(super) struct Handle(isize);

impl Handle {
    pub(super) fn open(path: &Path) -> Result<Self, String> {
        // The loader wants backslashes, and no `..`.
        let path = std::path::absolute(path).unwrap_or(path.to_path_buf());
        Self::with_flags(&path, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
    }

    pub(super) fn already_loaded(name: &str) -> Option<Self> {
        Some(Self(Library::open_already_loaded(name).ok()?.into_raw()))
    }

    fn with_flags(path: &Path, flags: u32) -> Result<Self, String> {
        // SAFETY: the file is NVIDIA's library, or one that the user chose in its place.
        match unsafe { Library::load_with_flags(path.as_os_str(), flags) } {
            Ok(library) => Ok(Self(library.into_raw())),
            Err(error) => Err(format!("{}", std::error::Error::source(&error).unwrap_or(&error))),
        }
    }

    /// Null if there is no such symbol.
    pub(super) fn symbol(&self, name: &str) -> *mut c_void {
        // SAFETY: the handle is open and stays so, and the symbol is taken only as an address.
        match unsafe { ManuallyDrop::new(Library::from_raw(self.0)).get::<*mut c_void>(name) } {
            Ok(symbol) => symbol.as_raw_ptr(),
            Err(_) => std::ptr::null_mut(),
        }
    }

    pub(super) fn path(&self) -> PathBuf {
        const LONGEST_PATH: u32 = 32_768;
        let mut name = vec![0; LONGEST_PATH as usize];
        // SAFETY: the buffer has the capacity given.
        let length = unsafe { GetModuleFileNameW(self.0, name.as_mut_ptr(), LONGEST_PATH) };
        name.truncate(length as usize);
        PathBuf::from(OsString::from_wide(&name))
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        // SAFETY: the handle came from `into_raw`, and is not used again.
        drop(unsafe { Library::from_raw(self.0) });
    }
}
