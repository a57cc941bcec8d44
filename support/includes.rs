//! Finds the headers that belong to a loaded compiler library.

use std::ffi::{CStr, CString, c_char, c_int, c_uint, c_void};
use std::fmt::Write;
use std::mem::transmute;
use std::path::{Path, PathBuf};

use super::library::Loaded;
use super::release::{self, Release};
use super::turn::Turn;
use super::{Error, LIBRARY_NOT_LOADED, Library, os, places, search};

/// What the manifest says of the headers that a library compiles against.
pub(crate) struct Includes {
    /// One file of each set of headers that is installed apart. Only the first must be there.
    pub files: &'static [&'static str],
    /// The folders that may hold them, under a toolkit's root or a wheel's. A name may have one `*`.
    pub folders: &'static [&'static str],
    /// The wheels that hold them, as folders under `nvidia/`.
    pub wheel_folders: &'static [&'static str],
    /// A header, and the text in it that `1000 * major + 10 * minor` follows.
    pub release: (&'static str, &'static str),
    /// A function that unpacks headers out of the library, which of `files` those are, and the
    /// folders that they land in.
    pub bundled: Option<(&'static str, &'static [&'static str], &'static [&'static str])>,
    pub hint: &'static str,
}

struct Finder<'a> {
    includes: &'static Includes,
    loaded: &'a Loaded,
    release: Option<Release>,
    found: Vec<PathBuf>,
    report: String,
}

impl Library {
    pub(crate) fn include_dirs(&'static self) -> Result<Vec<PathBuf>, Error> {
        let Some(loaded) = self.get() else { return Err(self.failure(LIBRARY_NOT_LOADED)) };
        let Some(includes) = loaded.spec.includes else { return Ok(Vec::new()) };
        let (release, found, report) = (self.release(), Vec::new(), String::new());
        let mut finder = Finder { includes, loaded, release, found, report };
        let mut turn = match Turn::take() {
            Ok(turn) => turn,
            Err(refusal) => return Err(Error::loader(self, LIBRARY_NOT_LOADED, refusal)),
        };
        for file in &[Some(loaded.path.clone()), places::behind_link(&loaded.path)] {
            if let Some(folder) = file.as_deref().and_then(Path::parent)
                && let Some(root) = places::same_toolkit(loaded.spec, loaded.spec, folder)
            {
                finder.installation(&root, true);
            }
        }
        if finder.lacks(includes.files) {
            for (root, _) in &search::roots(self, loaded.spec, &mut turn) {
                finder.installation(root, false);
            }
        }
        finder.unpack();
        let ([needed, ..], Finder { found, report, .. }) = (includes.files, finder) else {
            return Ok(Vec::new());
        };
        if holder(&found, needed).is_some() {
            return Ok(found);
        }
        let mut text = format!("found no {needed} for {self}");
        if let Some((major, minor)) = release {
            let _ = write!(text, ", which is of CUDA {major}.{minor}");
        }
        let _ = write!(text, ". Tried:{report}");
        // Errors borrow the text for ever, so a repeated failure must not leak it anew.
        let kept = &mut self.record(turn.records()).without_headers;
        if **kept != *text {
            *kept = text.leak();
        }
        Err(Error::no_headers(self, kept))
    }
}

impl Finder<'_> {
    /// Takes what is still lacking from a toolkit or a set of wheels. Headers that do not tell
    /// their release are trusted only where the library itself came from.
    fn installation(&mut self, root: &Path, is_own: bool) {
        if !root.is_absolute() || !self.lacks(self.includes.files) {
            return;
        }
        let (mut folders, mut shown) = (Vec::new(), root);
        match places::site_of(self.loaded.spec, root) {
            Some(site) => {
                for wheel in self.includes.wheel_folders {
                    expand(&places::in_site(site, wheel), self.includes.folders, &mut folders);
                }
                shown = site;
            }
            None => expand(root, self.includes.folders, &mut folders),
        }
        match (told(self.includes, &folders), self.release) {
            (Some(theirs @ (major, minor)), Some(ours)) if theirs != ours => {
                self.note(shown, &format!("its headers are of CUDA {major}.{minor}"));
            }
            (None, _) | (_, None) if !is_own => self.note(shown, "no headers of that release"),
            _ => self.take(shown, &folders),
        }
    }

    fn unpack(&mut self) {
        type Unpack = unsafe extern "C" fn(*const c_char, c_uint, *mut *const c_char) -> c_int;
        let Some((name, files, inner)) = self.includes.bundled else { return };
        // SAFETY: the manifest names a function of this signature.
        let unpack =
            unsafe { transmute::<*mut c_void, Option<Unpack>>(self.loaded.handle.symbol(name)) };
        let (Some(unpack), true) = (unpack, self.lacks(files)) else { return };
        let Some(root) = self.cache() else {
            return self.note(Path::new(os::CACHE.0), "not set, so its own cannot be unpacked");
        };
        let Ok(path) = CString::new(places::bytes(&root)) else { return };
        let mut log = std::ptr::null();
        // SAFETY: the path ends in a NUL, and so does the log, if the library gives one.
        let reason = unsafe {
            match unpack(path.as_ptr(), 0, &mut log) {
                0 => None,
                status if log.is_null() => Some(format!("status {status}")),
                _ => Some(String::from(CStr::from_ptr(log).to_string_lossy())),
            }
        };
        super::turn::precede_destructors();
        if let Some(reason) = reason {
            return self
                .note(&root, &format!("cannot unpack its own under {}: {reason}", os::CACHE.0));
        }
        let mut folders = vec![root.clone()];
        expand(&root, inner, &mut folders);
        self.take(&root, &folders);
    }

    /// The library takes a folder that any patch release filled for its own, so the name also has
    /// the size of its file.
    fn cache(&self) -> Option<PathBuf> {
        let (variable, under_home) = os::CACHE;
        let base = match places::variable(variable) {
            Some(base) if Path::new(&base).is_absolute() => PathBuf::from(base),
            _ if os::is_privileged() => return None,
            _ => std::env::home_dir()?.join(Path::new(under_home)),
        };
        let (Ok(file), true) = (self.loaded.path.metadata(), base.is_absolute()) else {
            return None;
        };
        let (major, minor) = self.release?;
        let name = format!("{}-{major}.{minor}-{}", self.loaded.spec.title, file.len());
        Some(base.join(Path::new("ctk-bindings")).join(Path::new(&name)))
    }

    fn take(&mut self, root: &Path, folders: &[PathBuf]) {
        for file in self.includes.files {
            if let (None, Some(folder)) = (holder(&self.found, file), holder(folders, file)) {
                self.found.push(folder.clone());
            }
        }
        self.note(root, "not found");
    }

    fn lacks(&self, files: &[&str]) -> bool {
        let [file, others @ ..] = files else { return false };
        holder(&self.found, file).is_none() || self.lacks(others)
    }

    fn note(&mut self, place: &Path, reason: &str) {
        let start = format!("\n  {}: ", place.display());
        if !self.report.contains(&start) {
            let _ = write!(self.report, "{start}{reason}");
        }
    }
}

fn expand(root: &Path, patterns: &[&str], folders: &mut Vec<PathBuf>) {
    for pattern in patterns {
        folders.append(&mut places::expand(root, Path::new(pattern)));
    }
}

fn holder<'a>(folders: &'a [PathBuf], file: &str) -> Option<&'a PathBuf> {
    let [folder, others @ ..] = folders else { return None };
    if folder.join(Path::new(file)).is_file() { Some(folder) } else { holder(others, file) }
}

/// The release that the headers in these folders say they are of.
fn told(includes: &Includes, folders: &[PathBuf]) -> Option<Release> {
    let (header, before) = includes.release;
    let Ok(text) = std::fs::read_to_string(holder(folders, header)?.join(Path::new(header))) else {
        return None;
    };
    let number = release::number(text.split_once(before)?.1.trim_start().as_bytes()).0?;
    Some((number / 1000, number % 1000 / 10))
}
