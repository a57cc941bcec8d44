//! One shared library, which is searched for once and never unloaded.

use std::ffi::c_void;
use std::fmt;
use std::path::{Path, PathBuf};
use std::ptr::{NonNull, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};

use super::os::Handle;
use super::release::Release;
use super::turn::Turn;
use super::{Error, LIBRARY_NOT_LOADED, Spec, Version, release};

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
/// 8. the usual install folders;
/// 9. the library's own variable, if it has one, such as `CUDNN_PATH`;
/// 10. the toolkit of each `nvcc` on `PATH`;
/// 11. as step 3, where the other library's file is a symbolic link;
/// 12. the library's own folders under each of those toolkits, such as CUPTI's on Windows.
///
/// The driver and NVML come only from steps 1, 2 and 6. Any other library is of the module's major
/// release, unless the program has called [`allow_any_major`](crate::allow_any_major).
pub struct Library {
    pub(super) spec: Spec,
    /// Like every `OnceLock` of this crate, it is set only in a [`Turn`], so nobody waits for it.
    pub(super) loaded: OnceLock<Loaded>,
    /// Why the last search failed. Null, or else a `&'static &'static str`.
    pub(super) tried: AtomicPtr<&'static str>,
    /// The library for lack of which the last search failed. Null, or else a `&'static Library`.
    pub(super) lacking: AtomicPtr<Library>,
}

pub(super) struct Loaded {
    /// The library's own, or that of the major release which the file came from in its place.
    pub spec: &'static Spec,
    pub handle: Handle,
    pub path: PathBuf,
    /// As [`pack`] writes it.
    pub release: AtomicU32,
    pub version: OnceLock<Version>,
    /// A function that reports the file's build version, and its answer.
    pub build: OnceLock<(&'static str, [u16; 3])>,
    /// Each of the spec's, or why it did not load.
    pub pieces: &'static [Result<Handle, String>],
}

impl Loaded {
    /// Null if none of its files has the symbol.
    #[allow(clippy::let_and_return)]
    pub(super) fn symbol(&self, name: &str) -> *mut c_void {
        let address = self.handle.symbol(name);
        if_pieces! {
            if address.is_null() {
                return super::pieces::symbol(self, name);
            }
        }
        address
    }
}

/// Zero stands for a release that is not known yet.
pub(super) fn pack(release: Option<Release>) -> u32 {
    let Some((major, minor)) = release else { return 0 };
    (major as u32) << 16 | minor as u32
}

impl Library {
    pub(crate) const fn new(spec: Spec) -> Self {
        let (tried, lacking) = (AtomicPtr::new(null_mut()), AtomicPtr::new(null_mut()));
        Self { spec, loaded: OnceLock::new(), tried, lacking }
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
        match self.loaded.get() {
            Some(loaded) => Ok(&loaded.path),
            None => self.search(&mut self.turn()?),
        }
    }

    /// Loads the library from a file, or from a folder that holds it. The path must be absolute.
    ///
    /// This comes before the environment, and nothing else is tried afterwards. Call it before any
    /// function of this library, or of one that uses it, as the runtime uses the driver.
    ///
    /// # Errors
    ///
    /// If the file does not load, is of another major release or version, or comes too late
    /// because another file is loaded.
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
        let packed = loaded.release.load(Ordering::Acquire);
        if packed != 0 {
            return Some(((packed >> 16) as u16, packed as u16));
        }
        let Ok(_turn) = Turn::take() else { return None };
        let told = Some(release::ask(&self.spec.probe, &loaded.handle, &loaded.path)?);
        super::turn::precede_destructors();
        loaded.release.store(pack(told), Ordering::Release);
        told
    }

    /// The loaded file's own version, such as NCCL's 2.32.7, as the library itself tells it.
    ///
    /// Loads the library if need be. `None` if it does not load, or does not tell. A library whose
    /// version is the CUDA release, as NVRTC's is, has only a [`release`](Self::release).
    pub fn version(&'static self) -> Option<Version> {
        if_own_version! {
            if let Some(loaded) = self.get() {
                return super::telling::version(&self.spec, loaded);
            }
        }
        None
    }

    /// The address of a variable that the library exports, such as one of cuTENSOR's compute
    /// descriptors. Loads the library if need be. Cast the address to a pointer to the variable's
    /// type, and read that.
    ///
    /// # Errors
    ///
    /// If the library does not load, or lacks the name.
    pub fn variable(&'static self, name: &str) -> Result<NonNull<c_void>, Error> {
        let Some(loaded) = self.get() else { return Err(self.failure(LIBRARY_NOT_LOADED)) };
        NonNull::new(loaded.symbol(name)).ok_or(self.failure(super::SYMBOL_NOT_FOUND))
    }
}

/// Its title, and the loaded file or else the name looked for: `NVRTC 13 (libnvrtc.so.13)`.
impl fmt::Display for Library {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.spec.title)?;
        if_own_version! {
            if let Some((own, _)) = self.spec.own_major {
                write!(f, " {own} for CUDA")?;
            }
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
