//! Chooses the CUDA major release that a library comes from.

use std::ops::ControlFlow::Continue;
use std::path::Path;
use std::sync::atomic::AtomicU16;
use std::sync::atomic::Ordering::SeqCst;

use super::identify;
use super::search::{Search, Step};
use crate::support::library::{Library, Spec};
use crate::support::os::Handle;
use crate::support::version::Version;

/// The major release that a toolkit library has fallen back to, or 0. Later libraries try that
/// release first, because the libraries of one toolkit exchange handles and compiled code.
static FALLBACK_MAJOR: AtomicU16 = AtomicU16::new(0);

/// Must be called for each library that loads, with the spec of the file's major release.
pub(super) fn record_major(library: &Library, loaded: &Spec) {
    if let Some(major) = loaded.major
        && library.spec.major != Some(major)
        && !loaded.is_independent()
    {
        FALLBACK_MAJOR.store(major, SeqCst);
    }
}

impl Search<'_> {
    /// Searches each major release that the library may come from, the preferred one first.
    pub(super) fn each_major(&mut self) -> Step {
        let own = self.library;
        let Some(cross_major) = &own.spec.cross_major else {
            self.run()?;
            if let Some(reason) = own.spec.own_major_only {
                self.note(format_args!("other major releases: not searched, since {reason}"));
            }
            return Continue(());
        };
        let driver_release = (self.load_dependency(cross_major.driver, None))
            .and_then(|driver| identify::release(driver.spec, &driver.handle, &driver.path));
        let newest_runnable = driver_release.map_or(u16::MAX, |release| release.major);
        let fallback = if own.spec.is_independent() { 0 } else { FALLBACK_MAJOR.load(SeqCst) };
        // A library that is too new for the driver is still better than none, since a compiler
        // needs no driver.
        for wanted in [(true, true), (true, false), (false, true), (false, false)] {
            for &candidate in [own].iter().chain(cross_major.others) {
                let major = candidate.spec.major.unwrap_or(0);
                if (major <= newest_runnable, major == fallback) == wanted {
                    self.switch_to(candidate, major);
                    self.run()?;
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
    let Some([oldest, newest]) = cross_major.known else { return Ok(()) };
    let version = match (&spec.release_probe, &spec.version_probe) {
        (None, Some(probe)) => probe.read(handle, path),
        _ => release,
    };
    match version {
        None if cross_major.may_not_report => Ok(()),
        None => Err(String::from("belongs to another major release, and does not report which")),
        Some(Version { major, minor, .. }) if (oldest..=newest).contains(&[major, minor]) => Ok(()),
        Some(Version { major, minor, .. }) if release.is_some() => {
            Err(format!("belongs to CUDA {major}.{minor}, which this crate does not know"))
        }
        Some(version) => Err(format!(
            "is version {version} from another major release, which this crate does not know"
        )),
    }
}

/// Fails if the process has already loaded one of the library's dependencies from another major
/// release, under the same file name. The system would give the library that copy.
pub(super) fn check_dependencies(spec: &Spec) -> Result<(), String> {
    for dependency in spec.needs {
        let needed = &dependency.spec;
        for name in needed.files {
            if let (Some(major), true) = (needed.major, needed.other_files.contains(name))
                && let Some(handle) = Handle::already_loaded(name)
            {
                let path = handle.path();
                let release = identify::release(needed, &handle, &path);
                identify::check_cuda_major(needed, major, release, &handle, &path).map_err(
                    |why| format!("needs {name}, and the loaded one ({}) {why}", path.display()),
                )?;
            }
        }
    }
    Ok(())
}
