//! Opens DLLs on Windows, with `LoadLibraryExW`.

use std::ffi::{OsString, c_void};
use std::mem::ManuallyDrop;
use std::os::windows::ffi::OsStringExt;
use std::path::{Path, PathBuf};

use libloading::os::windows::{
    LOAD_LIBRARY_SEARCH_DEFAULT_DIRS, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR,
    LOAD_LIBRARY_SEARCH_SYSTEM32, Library,
};

pub(crate) const HAS_CUDA: bool = true;
/// The folder under a conda prefix that is laid out like a toolkit.
pub(crate) const CONDA_FOLDER: Option<&str> = Some("Library");
/// The environment variable that names the user's cache folder.
pub(crate) const CACHE_VARIABLE: &str = "LOCALAPPDATA";
pub(crate) const CACHE_UNDER_HOME: &str = r"AppData\Local";

/// The folders under a toolkit's root that may contain DLLs. They depend on the architecture of the
/// process and not of the machine, because an Arm machine also runs x86-64 programs.
pub(crate) const LIBRARY_FOLDERS: &[&str] = if cfg!(target_arch = "aarch64") {
    &["bin/arm64", "bin"]
} else {
    &["bin/x86_64", "bin/x64", "bin"]
};

#[link(name = "kernel32")]
unsafe extern "system" {
    fn GetModuleFileNameW(module: isize, name: *mut u16, capacity: u32) -> u32;
}

/// Windows has no setuid: a process inherits its environment from a parent with the same rights.
pub(crate) fn is_privileged() -> bool {
    false
}

/// An open library.
pub(crate) struct Handle(isize);

impl Handle {
    pub(crate) fn open(path: &Path) -> Result<Self, String> {
        // `LoadLibraryExW` requires backslashes, and does not accept `..`.
        let path = std::path::absolute(path).unwrap_or(path.to_path_buf());
        Self::with_flags(&path, LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
    }

    pub(crate) fn already_loaded(name: &str) -> Option<Self> {
        Some(Self(Library::open_already_loaded(name).ok()?.into_raw()))
    }

    /// Lets Windows search for a DLL with this name. Its default order includes the current folder,
    /// and these flags leave that out.
    pub(crate) fn by_name(name: &str, system32_only: bool) -> Result<Self, String> {
        let flags = match system32_only {
            true => LOAD_LIBRARY_SEARCH_SYSTEM32,
            false => LOAD_LIBRARY_SEARCH_DEFAULT_DIRS,
        };
        Self::with_flags(Path::new(name), flags)
    }

    fn with_flags(path: &Path, flags: u32) -> Result<Self, String> {
        // SAFETY: the file is NVIDIA's library, or one that the user chose in its place.
        match unsafe { Library::load_with_flags(path.as_os_str(), flags) } {
            Ok(library) => Ok(Self(library.into_raw())),
            Err(error) => Err(format!("{}", std::error::Error::source(&error).unwrap_or(&error))),
        }
    }

    /// Returns null if there is no such symbol.
    pub(crate) fn symbol(&self, name: &str) -> *mut c_void {
        // SAFETY: the handle is open and stays open, and the symbol is used only as an address.
        match unsafe { ManuallyDrop::new(Library::from_raw(self.0)).get::<*mut c_void>(name) } {
            Ok(symbol) => symbol.as_raw_ptr(),
            Err(_) => std::ptr::null_mut(),
        }
    }

    pub(crate) fn path(&self) -> PathBuf {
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
