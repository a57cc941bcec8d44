//! The methods of `Library`, `Symbol` and `StatusTable` that produce an `Error`.
//!
//! They are in a file of their own because `Error` refers to those three types, and the files would
//! otherwise import each other.

use std::ffi::c_void;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

use super::lock::LoaderLock;
use super::status::loader_code;
use super::{Error, LIBRARY_NOT_LOADED, Library, SYMBOL_NOT_FOUND, StatusTable, Symbol, loader};

impl Library {
    /// Loads the library if it is not loaded yet, and returns the path of its file.
    ///
    /// Function calls do not repeat a search that failed, but this method does.
    ///
    /// # Errors
    ///
    /// Fails if no searched location has a file that loads. The error lists each location, with the
    /// reason.
    pub fn load(&'static self) -> Result<&'static Path, Error> {
        match self.get_or_retry() {
            Ok(loaded) => Ok(&loaded.path),
            Err(failure) => Err(Error::not_loaded(self, failure.reason)),
        }
    }

    /// Loads this library from the given CUDA major release, and from no other.
    ///
    /// The result is the library that the release modules of that major release call, whether or
    /// not their features are on. So a program can use NVRTC 12 beside NVRTC 13, through
    /// [`variable`](Self::variable), for a GPU that CUDA 13 has dropped. With this module's own major
    /// release, success means that the module's functions call that file. A failure, or another major
    /// release, does not stop them from searching as usual.
    ///
    /// # Errors
    ///
    /// Fails if no file of that major release loads, or if the crate does not know the release.
    pub fn load_major(&'static self, major: u16) -> Result<&'static Self, Error> {
        let others = self.spec.cross_major.as_ref().map_or(&[][..], |cross| cross.others);
        for &library in [self].iter().chain(others) {
            if library.spec.major.is_none_or(|own| own == major) {
                library.load_own_major().map_err(|reason| Error::not_loaded(library, reason))?;
                return Ok(library);
            }
        }
        Err(Error::misuse("the crate cannot load this library from that major release"))
    }

    /// Loads the library from a file, or from a folder that contains it. The path must be absolute.
    ///
    /// The path overrides the environment variables, and no other location is tried if it fails.
    /// Call this before any function of this library, or of a library that uses it, as the runtime
    /// uses the driver.
    ///
    /// # Errors
    ///
    /// Fails if the file does not load, if it belongs to a release or version that the crate
    /// cannot call, or if another file is already loaded.
    ///
    /// # Safety
    ///
    /// The file must really be this library. Loading runs its code, and calls trust its signatures.
    pub unsafe fn set_path(&'static self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let is_same = |file: &Path| file.parent() == Some(path) || loader::same_file(path, file);
        match self.load_from(path) {
            Ok(false) if !self.path().is_some_and(is_same) => Err(Error::misuse(
                "another file is already loaded; call `set_path` before any function",
            )),
            Ok(_) => Ok(()),
            Err(failure) => Err(Error::not_loaded(self, failure.reason)),
        }
    }

    /// The address of a variable or function that the library exports, such as one of cuTENSOR's
    /// compute descriptors. Loads the library if it is not loaded yet. To read the variable, cast the
    /// address to a pointer to the variable's type.
    ///
    /// # Errors
    ///
    /// Fails if the library does not load, or does not export the name.
    pub fn variable(&'static self, name: &str) -> Result<NonNull<c_void>, Error> {
        let Some(loaded) = self.get() else { return Err(Error::loader(self, LIBRARY_NOT_LOADED)) };
        NonNull::new(loaded.symbol(name)).ok_or(Error::loader(self, SYMBOL_NOT_FOUND))
    }

    /// For a compiler such as NVRTC, the folders with the headers of the loaded file's release. For any
    /// other library the list is empty.
    ///
    /// # Errors
    ///
    /// Fails if the library does not load, or if its headers are not installed.
    pub fn include_dirs(&'static self) -> Result<Vec<PathBuf>, Error> {
        let Some(loaded) = self.get() else { return Err(Error::loader(self, LIBRARY_NOT_LOADED)) };
        // `release` takes the loader's lock too, so it must be called before the lock is taken
        // here.
        let release = self.release();
        let mut lock =
            LoaderLock::acquire().map_err(|error| Error::not_loaded(self, error.reason()))?;
        loader::find_headers(self, loaded, release, &mut lock)
            .map_err(|report| Error::no_headers(self, report))
    }
}

impl Symbol {
    /// Like [`is_available`](Self::is_available), but returns the reason for a failure.
    ///
    /// # Errors
    ///
    /// Fails if the library cannot be loaded, lacks the symbol, or expects other arguments.
    pub fn load(&'static self) -> Result<(), Error> {
        match self.resolve() {
            Ok(_) => Ok(()),
            Err(code) => Err(self.failure(code)),
        }
    }

    /// Records in an error that this function returned it.
    #[inline]
    pub(crate) fn named<T>(&'static self, result: Result<T, Error>) -> Result<T, Error> {
        result.map_err(|error| error.in_function(self))
    }

    /// The error for a status code that the loader adds, such as `SYMBOL_NOT_FOUND`.
    #[cold]
    pub(crate) fn failure(&'static self, code: u32) -> Error {
        Error::loader(self.library, code).in_function(self)
    }
}

impl StatusTable {
    #[cold]
    pub(crate) fn error(&'static self, value: i64) -> Error {
        match loader_code(value) {
            Some(_) => Error::loader(self.library, value as u32),
            None => Error::new(self, value),
        }
    }
}
