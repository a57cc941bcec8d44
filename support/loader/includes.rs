//! Finds the headers that belong to a loaded compiler library, such as NVRTC.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::fmt::Write;
use std::mem::transmute;
use std::path::{Path, PathBuf};

use super::search::Search;
use super::{layout, paths};
use crate::support::library::{Includes, Library, Loaded};
use crate::support::lock::{self, LoaderLock};
use crate::support::os;
use crate::support::version::split_number;

/// The major and minor number of a CUDA release.
type Release = (u16, u16);

struct HeaderSearch<'a> {
    includes: &'static Includes,
    loaded: &'a Loaded,
    /// The release of the loaded library, which the headers must match.
    release: Option<Release>,
    found: Vec<PathBuf>,
    report: String,
}

/// Returns the include folders, or an error message that lists the places tried.
pub(in crate::support) fn find_headers(
    library: &'static Library,
    loaded: &Loaded,
    release: Option<Release>,
    lock: &mut LoaderLock,
) -> Result<Vec<PathBuf>, &'static str> {
    let Some(includes @ Includes { files: [required, ..], .. }) = loaded.spec.includes else {
        return Ok(Vec::new());
    };
    let (found, report) = (Vec::new(), String::new());
    let mut headers = HeaderSearch { includes, loaded, release, found, report };
    for file in &[Some(loaded.path.clone()), paths::link_target(&loaded.path)] {
        if let Some(folder) = file.as_deref().and_then(Path::parent)
            && let Some(root) = layout::root_in_same_toolkit(loaded.spec, loaded.spec, folder)
        {
            headers.search_installation(&root, true);
        }
    }
    if headers.lacks_any(includes.files) {
        // A search without file names loads nothing, and only lists the installations.
        let mut search = Search::new(library, lock);
        (search.spec, search.files) = (loaded.spec, &[]);
        let _ = (search.python_environments(), search.installed_toolkits());
        for (root, _) in &search.roots {
            headers.search_installation(root, false);
        }
    }
    headers.unpack_bundled();
    if folder_with(&headers.found, required).is_some() {
        return Ok(headers.found);
    }
    let mut message = format!("found no {required} for {library}");
    if let Some((major, minor)) = release {
        let _ = write!(message, ", which belongs to CUDA {major}.{minor}");
    }
    let _ = write!(message, ". Tried:{}", headers.report);
    Err(lock.record(library).keep_message(message))
}

impl HeaderSearch<'_> {
    /// Takes the headers that are still missing from a toolkit or a set of wheels. Headers of an
    /// unknown release are accepted only from the installation that the library itself came from.
    fn search_installation(&mut self, root: &Path, has_library: bool) {
        if !root.is_absolute() || !self.lacks_any(self.includes.files) {
            return;
        }
        let (place, folders) = match layout::site_of(self.loaded.spec, root) {
            Some(site) => {
                let mut folders = Vec::new();
                for wheel in self.includes.wheel_folders {
                    let root = layout::wheel_root(site, wheel);
                    folders.append(&mut paths::expand(&root, self.includes.folders));
                }
                (site, folders)
            }
            None => (root, paths::expand(root, self.includes.folders)),
        };
        match (release_of_headers(self.includes, &folders), self.release) {
            (Some((major, minor)), Some(wanted)) if (major, minor) != wanted => {
                self.note(place, &format!("its headers belong to CUDA {major}.{minor}"));
            }
            (None, _) | (_, None) if !has_library => self.note(place, "no headers of that release"),
            _ => self.take_missing(place, &folders),
        }
    }

    fn unpack_bundled(&mut self) {
        type Unpack = unsafe extern "C" fn(*const c_char, c_uint, *mut *const c_char) -> c_int;
        let Some(bundled) = &self.includes.bundled else { return };
        let address = self.loaded.handle.symbol(bundled.function);
        // SAFETY: the manifest must name a function with this signature.
        let unpack = unsafe { transmute::<*mut c_void, Option<Unpack>>(address) };
        let (Some(unpack), true) = (unpack, self.lacks_any(bundled.files)) else { return };
        let variable = os::CACHE_VARIABLE;
        let Some(root) = self.cache_folder() else {
            let reason = "not set, so the library's bundled headers cannot be unpacked";
            return self.note(Path::new(variable), reason);
        };
        let Ok(path) = CString::new(root.as_os_str().as_encoded_bytes()) else { return };
        let mut log = std::ptr::null();
        // SAFETY: the path is a C string, and so is the log if the library returns one.
        let error = unsafe {
            match unpack(path.as_ptr(), 0, &mut log) {
                0 => None,
                status if log.is_null() => Some(format!("status {status}")),
                _ => Some(String::from(CStr::from_ptr(log).to_string_lossy())),
            }
        };
        lock::register_hooks();
        if let Some(error) = error {
            let reason = format!("cannot unpack the bundled headers under {variable}: {error}");
            return self.note(&root, &reason);
        }
        let mut folders = vec![root.clone()];
        folders.append(&mut paths::expand(&root, bundled.folders));
        self.take_missing(&root, &folders);
    }

    /// The library would reuse headers that another patch release unpacked, so the folder's name
    /// includes the size of the library's file.
    fn cache_folder(&self) -> Option<PathBuf> {
        let base = match paths::variable(os::CACHE_VARIABLE) {
            Some(base) if base.is_absolute() => base,
            _ if os::is_privileged() => return None,
            _ => paths::join(&std::env::home_dir()?, os::CACHE_UNDER_HOME),
        };
        let size = self.loaded.path.metadata().ok()?.len();
        let (title, (major, minor)) = (self.loaded.spec.title, self.release?);
        let folder = format!("ctk-bindings/{title}-{major}.{minor}-{size}");
        base.is_absolute().then_some(paths::join(&base, &folder))
    }

    fn take_missing(&mut self, place: &Path, folders: &[PathBuf]) {
        for file in self.includes.files {
            if folder_with(&self.found, file).is_none()
                && let Some(folder) = folder_with(folders, file)
            {
                self.found.push(folder.clone());
            }
        }
        // This note is shown only if no location had the required header.
        self.note(place, "not found");
    }

    fn lacks_any(&self, files: &[&str]) -> bool {
        files.iter().any(|file| folder_with(&self.found, file).is_none())
    }

    fn note(&mut self, place: &Path, reason: &str) {
        let start = format!("\n  {}: ", place.display());
        if !self.report.contains(&start) {
            let _ = write!(self.report, "{start}{reason}");
        }
    }
}

fn folder_with<'a>(folders: &'a [PathBuf], file: &str) -> Option<&'a PathBuf> {
    folders.iter().find(|folder| paths::join(folder, file).is_file())
}

fn release_of_headers(includes: &Includes, folders: &[PathBuf]) -> Option<Release> {
    let (header, before_number) = includes.release;
    let text = std::fs::read_to_string(paths::join(folder_with(folders, header)?, header)).ok()?;
    let (number, _) = split_number(text.split_once(before_number)?.1.trim_start().as_bytes())?;
    Some((number / 1000, number % 1000 / 10))
}
