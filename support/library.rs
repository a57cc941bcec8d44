//! The description of a shared library, and its state once it is loaded.

use std::ffi::c_void;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::AtomicPtr;

use super::os::Handle;
use super::probe::VersionProbe;
use super::version::Version;

/// One of NVIDIA's shared libraries. The Rust module of each library, such as `v13_3::driver`,
/// exposes it as `LIBRARY`.
///
/// The first call of a function loads the library, so most programs never use this type. The
/// release modules of one major release share a library, and all release modules share the driver
/// and NVML. A library is never unloaded. These places are searched, in order:
///
/// 1. the path given to [`set_path`](Self::set_path), or in `CTK_<LIBRARY>_<MAJOR>_PATH` or
///    `CTK_<LIBRARY>_PATH`, after which nothing else is tried;
/// 2. a copy that the process has already loaded;
/// 3. the toolkit that supplied another library;
/// 4. an `nvidia` folder beside the program, as `pip install --target` makes it;
/// 5. wheels under `VIRTUAL_ENV`, `CONDA_PREFIX` and `PYTHONPATH`;
/// 6. the conda prefix;
/// 7. the system's loader;
/// 8. `CUDA_PATH` and `CUDA_HOME`;
/// 9. the usual install folders;
/// 10. the library's own variable, if it has one, such as `CUDNN_PATH`;
/// 11. the toolkit of each `nvcc` on `PATH`;
/// 12. as step 3, where the other library's file is a symbolic link;
/// 13. the library's own folders under each of those toolkits, such as CUPTI's on Windows.
///
/// The driver and NVML come only from steps 1, 2 and 7. Any other library comes from the module's
/// major release if that is installed and the driver can run it, and otherwise from another major
/// release. A function that differs there returns an error, and is not called.
pub struct Library {
    pub(super) spec: Spec,
    /// Every `OnceLock` in this crate is set only while the loader's lock is held, so a forked
    /// child never waits for an initialisation that cannot finish.
    pub(super) loaded: OnceLock<Loaded>,
    /// Null, or a leaked description of the last failed search.
    pub(super) failure: AtomicPtr<Failure>,
}

/// What the generator's manifest says about a library in one major release. The generator writes
/// these into `libraries.rs`.
pub(crate) struct Spec {
    pub title: &'static str,
    /// The CUDA major release. `None` for a part of the display driver, which works with every
    /// release.
    pub major: Option<u16>,
    /// The environment variables that may give the library's path, the most specific first.
    pub variables: &'static [&'static str],
    /// The library's file names on this platform, in order of preference.
    pub files: &'static [&'static str],
    /// The library's file names in the other major releases.
    pub other_files: &'static [&'static str],
    pub wheel_folder: Option<&'static str>,
    pub toolkit_folder: Option<&'static str>,
    /// Files in the library's folder that the library opens by file name alone. A name may contain
    /// one `*`.
    pub companions: &'static [&'static str],
    /// Like `companions`, for files that the library looks for next to the path it was opened by.
    pub parts: &'static [&'static str],
    /// For a library that is split into several files, as NPP is: the other files in its folder
    /// that export its functions.
    pub pieces: &'static [&'static str],
    /// Environment variables that may name a separate installation of this library, such as
    /// `CUDNN_PATH`.
    pub homes: &'static [&'static str],
    /// More folders to search under a toolkit or an installation from `homes`. A name may contain
    /// one `*`.
    pub folders: &'static [&'static str],
    /// The libraries that this library imports, or opens by file name alone.
    pub needs: &'static [&'static Library],
    /// Reads the CUDA release that a file belongs to.
    pub release_probe: Option<VersionProbe>,
    /// Reads only the CUDA major release, for a library without a reliable minor release.
    pub major_probe: Option<VersionProbe>,
    /// Reads the library's own version.
    pub version_probe: Option<VersionProbe>,
    /// For a library that is versioned apart from the toolkit, such as cuDNN: the major version of
    /// its headers, and the file name prefixes that this number follows.
    pub own_major: Option<(u16, &'static [&'static str])>,
    /// `None` if the library can never be loaded from another major release.
    pub cross_major: Option<CrossMajor>,
    /// Why the library is never loaded from another major release, if the manifest gives a reason.
    pub own_major_only: Option<&'static str>,
    pub includes: Option<&'static Includes>,
    pub hint: &'static str,
}

/// What the loader needs to know to load a library from another CUDA major release.
pub(crate) struct CrossMajor {
    /// The same library in the other major releases, newest first.
    pub others: &'static [&'static Library],
    /// The oldest and the newest release of this CUDA major release whose headers the generator has
    /// compared. For a library that reports no release, these are its own versions. `None` if any
    /// file is accepted.
    pub known: Option<[[u16; 2]; 2]>,
    /// Whether some known release of the library has no function that reports its release.
    pub may_not_report: bool,
    /// The crate's newest release module of this major release, if it has one.
    pub module: Option<&'static str>,
    /// The driver, whose release decides which major releases can run.
    pub driver: &'static Library,
}

/// Where to find the headers that a compiler library, such as NVRTC, compiles against.
pub(crate) struct Includes {
    /// One file from each separately installed set of headers. Only the first set is required.
    pub files: &'static [&'static str],
    /// The folders to search under the root of a toolkit or wheel. A name may contain one `*`.
    pub folders: &'static [&'static str],
    /// The folders under `nvidia/` of the wheels that contain the headers.
    pub wheel_folders: &'static [&'static str],
    /// A header, and the text in it that precedes the CUDA release, which is written as
    /// `1000 * major + 10 * minor`.
    pub release: (&'static str, &'static str),
    pub bundled: Option<BundledHeaders>,
    pub hint: &'static str,
}

/// Headers that are embedded in the library's file.
pub(crate) struct BundledHeaders {
    /// The name of the C function that unpacks the headers into a given folder.
    pub function: &'static str,
    /// The files in [`Includes::files`] that are among the embedded headers.
    pub files: &'static [&'static str],
    /// The subfolders that `function` unpacks headers into.
    pub folders: &'static [&'static str],
}

pub(super) struct Loaded {
    /// The spec of the major release that the file belongs to, which may differ from the release
    /// module's.
    pub spec: &'static Spec,
    pub handle: Handle,
    pub path: PathBuf,
    pub release: OnceLock<Version>,
    pub version: OnceLock<Version>,
    /// The name of a function that reports the library's build number, such as 535.54.03, and the
    /// number.
    pub build: OnceLock<(&'static str, Version)>,
    /// For each file in [`Spec::pieces`], its handle or the reason that it did not load.
    pub pieces: Vec<Result<Handle, String>>,
}

/// Why a library could not be loaded.
pub(super) struct Failure {
    /// The text that follows "cannot load NAME" in the error.
    pub reason: &'static str,
    /// How to install the library, or the dependency that it was missing.
    pub hint: &'static str,
}

impl Spec {
    /// Whether the library has one API for every CUDA release, so that only its own version matters.
    pub(super) fn is_independent(&self) -> bool {
        self.own_major.is_some()
    }
}

impl Loaded {
    /// Returns null if neither the main file nor a file in [`Spec::pieces`] exports the symbol.
    pub(super) fn symbol(&self, name: &str) -> *mut c_void {
        let mut address = self.handle.symbol(name);
        for piece in &self.pieces {
            if let (true, Ok(piece)) = (address.is_null(), piece) {
                address = piece.symbol(name);
            }
        }
        address
    }
}

impl Library {
    pub(crate) const fn new(spec: Spec) -> Self {
        Self { spec, loaded: OnceLock::new(), failure: AtomicPtr::new(std::ptr::null_mut()) }
    }

    /// The path of the loaded file, or `None` if no file is loaded yet.
    pub fn path(&self) -> Option<&Path> {
        Some(&self.loaded.get()?.path)
    }

    /// The spec of the loaded file's major release or, before loading, of the release module's
    /// major release.
    pub(super) fn spec_in_use(&self) -> &Spec {
        self.loaded.get().map_or(&self.spec, |loaded| loaded.spec)
    }

    /// The CUDA major release whose API the loaded file has.
    pub(super) fn api_major(&self) -> Option<u16> {
        if self.spec.is_independent() { self.spec.major } else { self.spec_in_use().major }
    }

    /// If the file has the API of another major release than the release module's, writes what the
    /// user can do about a call that failed.
    pub(super) fn explain_other_major(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Some(own), Some(loaded)) = (self.spec.major, self.api_major()) else { return Ok(()) };
        let (Some(other), true) = (&self.spec_in_use().cross_major, own != loaded) else {
            return Ok(());
        };
        write!(
            f,
            ".\nThese bindings are for CUDA {own}, and a library of CUDA {loaded} was loaded. "
        )?;
        if let Some(module) = other.module {
            write!(f, "Call the functions of the module `{module}` instead, or do this: ")?;
        }
        f.write_str(self.spec.hint)
    }
}

/// Writes the title, and then the loaded file or the name to search for:
/// `NVRTC 13 (libnvrtc.so.13)`.
impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spec.title)?;
        if let Some((own_major, _)) = self.spec.own_major {
            write!(f, " {own_major} for CUDA")?;
        }
        if let Some(major) = self.spec_in_use().major {
            write!(f, " {major}")?;
        }
        match (self.path(), self.spec.files) {
            (Some(path), _) => write!(f, " ({})", path.display()),
            (None, [file, ..]) => write!(f, " ({file})"),
            (None, []) => Ok(()),
        }
    }
}

/// A library equals only itself, as in `error.library() == Some(&LIBRARY)`.
impl PartialEq for Library {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Library {}

impl fmt::Debug for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
