//! Loads a library on first use, and remembers the outcome.

use std::ops::ControlFlow::{Break, Continue};
use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::Ordering;

use super::search::Search;
use crate::support::library::{Failure, Library, Loaded};
use crate::support::lock::{self, LoaderLock};
use crate::support::os;
use crate::support::probe::VersionProbe;
use crate::support::version::Version;

type Outcome<T> = Result<T, &'static Failure>;

impl Library {
    /// Whether the library can be loaded. Loads it if it is not loaded yet.
    pub fn is_available(&'static self) -> bool {
        self.get().is_some()
    }

    /// The CUDA release that the loaded file reports, such as `(13, 3)`.
    ///
    /// The driver and NVML report the newest release that they support. Returns `None` if no file
    /// is loaded yet, or if the file does not report a release. A library with version numbers of its
    /// own, such as cuBLAS, has only a [`version`](Self::version).
    pub fn release(&self) -> Option<(u16, u16)> {
        let loaded = self.loaded.get()?;
        let release = read_once(&loaded.release, &self.spec.release_probe, loaded)?;
        Some((release.major, release.minor))
    }

    /// The version that the library reports for itself, such as NCCL's 2.32.7.
    ///
    /// Loads the library if it is not loaded yet. Returns `None` if it does not load, or does not
    /// report a version. A library whose version is the CUDA release, such as NVRTC, has only a
    /// [`release`](Self::release).
    pub fn version(&'static self) -> Option<Version> {
        let loaded = self.get()?;
        read_once(&loaded.version, &self.spec.version_probe, loaded)
    }

    /// Returns the loaded library. Searches for it first, unless an earlier search failed.
    pub(in crate::support) fn get(&'static self) -> Option<&'static Loaded> {
        if self.loaded.get().is_none()
            && self.last_failure().is_none()
            && let Ok(mut lock) = self.lock()
            // Another thread may have searched while this thread waited for the lock.
            && self.last_failure().is_none()
        {
            let _ = self.search(&mut lock);
        }
        self.loaded.get()
    }

    /// Like `get`, but searches again after an earlier failure.
    pub(in crate::support) fn get_or_retry(&'static self) -> Outcome<&'static Loaded> {
        match self.loaded.get() {
            Some(loaded) => Ok(loaded),
            None => self.search(&mut self.lock()?),
        }
    }

    /// Loads the library from this path only. Returns `false` if it was already loaded.
    pub(in crate::support) fn load_from(&'static self, path: &Path) -> Outcome<bool> {
        if self.loaded.get().is_none() {
            let mut lock = self.lock()?;
            // Another thread may have loaded the library while this thread waited for the lock.
            if self.loaded.get().is_none() {
                lock.record(self).explicit_path = Some(path.to_path_buf());
                return self.search(&mut lock).and(Ok(true));
            }
        }
        Ok(false)
    }

    /// Searches only this library's own major release. A failure is not remembered, because the
    /// library's functions may still use another major release.
    pub(in crate::support) fn load_own_major(&'static self) -> Result<(), &'static str> {
        let mut lock = self.lock().map_err(|failure| failure.reason)?;
        let mut search = Search::new(self, &mut lock);
        match search.run() {
            Break(loaded) if loaded.spec.major == self.spec.major => Ok(()),
            Break(_) => Err(" from its own major release: another one is already loaded for it"),
            Continue(()) => {
                let report = search.report;
                Err(lock.record(self).keep_message(report))
            }
        }
    }

    fn lock(&'static self) -> Outcome<LoaderLock> {
        if !os::HAS_CUDA || self.spec.files.is_empty() {
            return Err(self.fail(": it does not exist for this operating system", self.spec.hint));
        }
        LoaderLock::acquire().map_err(|error| self.fail(error.reason(), self.spec.hint))
    }

    fn search(&'static self, lock: &mut LoaderLock) -> Outcome<&'static Loaded> {
        lock.record(self);
        let mut search = Search::new(self, lock);
        match search.each_major() {
            Break(loaded) => Ok(loaded),
            Continue(()) => {
                let hint = search.missing_dependency.unwrap_or(self).spec.hint;
                Err(self.fail(&search.report, hint))
            }
        }
    }

    /// Errors borrow the failure for the rest of the process, so it is leaked. A failure that
    /// repeats is leaked only once.
    fn fail(&self, reason: &str, hint: &'static str) -> &'static Failure {
        let failure = match self.last_failure() {
            Some(last) if last.reason == reason && last.hint == hint => last,
            _ => Box::leak(Box::new(Failure { reason: String::from(reason).leak(), hint })),
        };
        self.failure.store(std::ptr::from_ref(failure).cast_mut(), Ordering::Release);
        failure
    }

    pub(in crate::support) fn last_failure(&self) -> Option<&'static Failure> {
        // SAFETY: the pointer is null, or `fail` leaked what it points to.
        unsafe { self.failure.load(Ordering::Acquire).as_ref() }
    }
}

/// Reads a version with `probe`. The first result is cached, because a library may crash once
/// `exit` has run its destructors.
fn read_once(
    cache: &OnceLock<Version>,
    probe: &Option<VersionProbe>,
    loaded: &Loaded,
) -> Option<Version> {
    if let Some(&version) = cache.get() {
        return Some(version);
    }
    let probe = probe.as_ref()?;
    let _lock = LoaderLock::acquire().ok()?;
    let version = probe.read(&loaded.handle, &loaded.path)?;
    lock::register_hooks();
    let _ = cache.set(version);
    Some(version)
}
