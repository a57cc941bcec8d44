//! A library's description in, the loaded file out: searched for once, and never unloaded.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock};

use super::os::Handle;
use super::{Error, LIBRARY_NOT_LOADED, Probe, release, search};

/// One of NVIDIA's shared libraries. Each module has its own as `LIBRARY`.
///
/// The first call of a function loads it, so most programs never name it. The modules of one major
/// release share it, and all modules share the driver and NVML. The search goes in this order:
///
/// 1. the path given to [`set_path`](Self::set_path), or in `CTK_<LIBRARY>_<MAJOR>_PATH` or
///    `CTK_<LIBRARY>_PATH`, after which nothing else is tried;
/// 2. a copy that the process has already loaded;
/// 3. the toolkit that supplied another library;
/// 4. wheels under `VIRTUAL_ENV`, `CONDA_PREFIX` and `PYTHONPATH`;
/// 5. the conda prefix;
/// 6. the system's loader;
/// 7. `CUDA_PATH` and `CUDA_HOME`;
/// 8. the usual install folders.
///
/// The driver and NVML come only from steps 1, 2 and 6.
pub struct Library {
    pub(super) spec: Spec,
    pub(super) loaded: OnceLock<Loaded>,
}

/// What the manifest says of a library, for one major release.
pub(crate) struct Spec {
    pub title: &'static str,
    /// `None` for a part of the display driver, which serves every release.
    pub major: Option<u16>,
    /// The variables that may give its path, the most specific first.
    pub variables: &'static [&'static str],
    /// Its file names on this platform, best first.
    pub files: &'static [&'static str],
    /// Its file names in the other major releases.
    pub other_files: &'static [&'static str],
    pub wheel_folder: Option<&'static str>,
    pub toolkit_folder: Option<&'static str>,
    /// Patterns, with at most one `*`, for files beside it that it opens by bare name.
    pub companions: &'static [&'static str],
    pub needs: &'static [&'static Library],
    pub probe: Probe,
    pub hint: &'static str,
}

pub(super) struct Loaded {
    pub handle: Handle,
    pub path: PathBuf,
}

/// What happened in a search, or is to happen in the next.
pub(super) struct Record {
    pub library: &'static Library,
    /// The path that the program set.
    pub chosen: Option<PathBuf>,
    /// The places tried by the last search, if it failed.
    pub tried: Option<&'static str>,
}

/// Holding the lock makes searches take turns, so that each sees what the earlier ones chose.
static RECORDS: Mutex<Vec<Record>> = Mutex::new(Vec::new());

fn records() -> MutexGuard<'static, Vec<Record>> {
    match RECORDS.lock() {
        Ok(records) => records,
        Err(poisoned) => poisoned.into_inner(),
    }
}

impl Library {
    pub(crate) const fn new(spec: Spec) -> Self {
        Self { spec, loaded: OnceLock::new() }
    }

    /// Whether the library is there. Loads it if need be.
    pub fn is_available(&'static self) -> bool {
        self.get().is_some()
    }

    /// Loads the library if need be, and gives the path of its file.
    ///
    /// Calls remember that a search failed; this method searches again.
    ///
    /// # Errors
    ///
    /// If no place has a file that loads. The error lists each place, with the reason.
    pub fn load(&'static self) -> Result<&'static Path, Error> {
        self.load_with(&mut records())
    }

    /// Loads the library from a file, or from a folder that holds it. The path must be absolute.
    ///
    /// This comes before the environment, and nothing else is tried afterwards.
    ///
    /// # Errors
    ///
    /// If the file does not load, is of another major release, or comes too late because another
    /// file is loaded.
    ///
    /// # Safety
    ///
    /// Loading runs the file's code, and calls trust its signatures: it must be this library.
    pub unsafe fn set_path(&'static self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.choose(path.as_ref())
    }

    /// The path of the loaded file, or `None` if none is loaded yet.
    pub fn path(&self) -> Option<&Path> {
        Some(&self.loaded.get()?.path)
    }

    /// The CUDA release of the loaded file, such as `(13, 3)`, as the library itself tells it.
    ///
    /// For the driver and NVML it is the newest release that they support. `None` if no file is
    /// loaded yet, or it does not tell.
    pub fn release(&self) -> Option<(u16, u16)> {
        let loaded = self.loaded.get()?;
        release::ask(&self.spec.probe, &loaded.handle, &loaded.path)
    }

    fn choose(&'static self, path: &Path) -> Result<(), Error> {
        let mut records = records();
        let Some(loaded) = self.path() else {
            self.record(&mut records).chosen = Some(path.to_path_buf());
            return self.load_with(&mut records).and(Ok(()));
        };
        if search::same_file(path, loaded) || loaded.parent() == Some(path) {
            return Ok(());
        }
        Err(Error::misuse("another file is already loaded; call `set_path` before any function"))
    }

    fn load_with(&'static self, records: &mut Vec<Record>) -> Result<&'static Path, Error> {
        let earlier = self.record(records).tried;
        match search::load(self, records) {
            Ok(loaded) => Ok(&loaded.path),
            Err(report) => {
                // Errors borrow the report for ever, so a repeated failure must not leak it anew.
                let tried = match earlier {
                    Some(earlier) if earlier == report => earlier,
                    _ => report.leak(),
                };
                self.record(records).tried = Some(tried);
                Err(Error::loader(self, LIBRARY_NOT_LOADED, tried))
            }
        }
    }

    pub(super) fn get(&'static self) -> Option<&'static Loaded> {
        if self.loaded.get().is_none() {
            let mut records = records();
            if self.record(&mut records).tried.is_none() {
                self.load_with(&mut records).ok()?;
            }
        }
        self.loaded.get()
    }

    pub(super) fn failure(&'static self, code: u32) -> Error {
        let tried = match code {
            LIBRARY_NOT_LOADED => self.record(&mut records()).tried,
            _ => None,
        };
        Error::loader(self, code, tried.unwrap_or(""))
    }

    pub(super) fn record<'a>(&'static self, records: &'a mut Vec<Record>) -> &'a mut Record {
        let mut index = 0;
        while index < records.len() && !std::ptr::eq(records[index].library, self) {
            index += 1;
        }
        if index == records.len() {
            records.push(Record { library: self, chosen: None, tried: None });
        }
        &mut records[index]
    }
}

/// Its title, and the loaded file or else the name looked for: `NVRTC 13 (libnvrtc.so.13)`.
impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spec.title)?;
        if let Some(major) = self.spec.major {
            write!(f, " {major}")?;
        }
        match (self.path(), self.spec.files) {
            (Some(path), _) => write!(f, " ({})", path.display()),
            (None, [file, ..]) => write!(f, " ({file})"),
            (None, []) => Ok(()),
        }
    }
}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
