//! Loads a library from a CUDA major release other than that of its bindings, if the program allows
//! that.

use std::ops::ControlFlow::Continue;
use std::path::Path;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU16};

use super::identify;
use super::search::{Search, Step};
use crate::support::library::{Library, Spec};
use crate::support::lock::LoaderLock;
use crate::support::os::Handle;
use crate::support::version::Version;

static IS_ALLOWED: AtomicBool = AtomicBool::new(false);
/// The major release of the first toolkit library that was loaded, or 0. No library falls back to
/// any other major release.
static FIRST_MAJOR: AtomicU16 = AtomicU16::new(0);
/// The major release that a library has fallen back to, or 0. After one library loads from another
/// major release than that of its bindings, every later library must come from that release too.
static FALLBACK_MAJOR: AtomicU16 = AtomicU16::new(0);

/// Lets toolkit libraries load from a CUDA major release other than that of their release module
/// (13 for `v13_3`), so that one program runs on machines with either release.
///
/// A library that is not loaded yet then falls back to another major release if the release
/// module's is not installed, or is too new for the installed driver. The file must report a
/// release that this crate knows. The first library to load decides which major release the others
/// may fall back to. A function whose signature or structs differ in the loaded release returns an
/// error and is not called. `LIBRARY.release()` returns the loaded release.
///
/// Call this at the start of `main`. A library crate should not make this decision for its users.
/// The call cannot be undone. Searches that failed earlier are repeated on the next use.
pub fn allow_any_major() {
    IS_ALLOWED.store(true, SeqCst);
    if let Ok(mut lock) = LoaderLock::acquire() {
        for record in lock.records() {
            record.library.forget_failure();
        }
    }
}

/// Must be called for each library that loads, with the spec of the file's major release.
pub(super) fn record_major(library: &Library, loaded: &Spec) {
    let Some(major) = loaded.major else { return };
    let _ = FIRST_MAJOR.compare_exchange(0, major, SeqCst, SeqCst);
    if library.spec.major != Some(major) {
        FALLBACK_MAJOR.store(major, SeqCst);
    }
}

impl Search<'_> {
    /// Searches each major release that the library may come from, starting with the releases that
    /// the driver can run.
    pub(super) fn each_major(&mut self) -> Step {
        let own = self.library;
        let (Some(cross_major), true) = (&own.spec.cross_major, IS_ALLOWED.load(SeqCst)) else {
            return self.run();
        };
        let (first, fallback) = (FIRST_MAJOR.load(SeqCst), FALLBACK_MAJOR.load(SeqCst));
        let driver_release = (self.load_dependency(cross_major.driver, None))
            .and_then(|driver| identify::release(driver.spec, &driver.handle, &driver.path));
        let newest_runnable = driver_release.map_or(u16::MAX, |release| release.major);
        let mut candidates = vec![own];
        candidates.extend_from_slice(cross_major.others);
        for &runnable in &[true, false] {
            for &candidate in &candidates {
                let Some(major) = candidate.spec.major else { continue };
                if runnable != (major <= newest_runnable) {
                    continue;
                }
                // Until a library falls back, each release module may load its own major release,
                // so a program can use two major releases side by side.
                let required = if fallback != 0 || candidate == own { fallback } else { first };
                if required == 0 || required == major {
                    self.switch_to(candidate, major);
                    self.run()?;
                } else {
                    self.note(format_args!(
                        "CUDA {major}: not searched, since a library of CUDA {required} is loaded"
                    ));
                }
            }
        }
        Continue(())
    }
}

/// Fails unless the crate knows the release or version of a file from another major release.
/// Otherwise the crate could not know which calls to refuse.
pub(super) fn check_is_known(
    spec: &Spec,
    release: Option<Version>,
    handle: &Handle,
    path: &Path,
) -> Result<(), String> {
    let Some(cross_major) = &spec.cross_major else { return Ok(()) };
    let version = match (&spec.release_probe, &spec.version_probe) {
        (None, Some(probe)) => probe.read(handle, path),
        _ => release,
    };
    let Some(version @ Version { major, minor, patch }) = version else {
        return Err(String::from("belongs to another major release, and does not report which"));
    };
    let is_same_or_older =
        |known: &[u16; 3]| (known[0], known[1]) == (major, minor) && known[2] <= patch;
    match release {
        _ if cross_major.known.iter().any(is_same_or_older) => Ok(()),
        Some(_) => Err(format!("belongs to CUDA {major}.{minor}, which this crate does not know")),
        None => Err(format!(
            "is version {version} from another major release, which this crate does not know"
        )),
    }
}
