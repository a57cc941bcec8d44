//! Lets a library come from another major release than its module's, once the program allows it.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU16};

use super::library::Loaded;
use super::os::Handle;
use super::release::{self, Release};
use super::search::{Search, Step};
use super::turn::Turn;
use super::{Library, Probe, Version};

/// What a library needs in order to stand in for, or be replaced by, that of another major.
pub(crate) struct Crossing {
    /// The same library in the other majors, newest first.
    pub others: &'static [&'static Library],
    /// Those of this major that the crate has the facts of: releases, or the library's own
    /// versions if it tells no release.
    pub known: &'static [[u16; 3]],
    /// Its release tells which majors can run.
    pub driver: &'static Library,
}

static ALLOWED: AtomicBool = AtomicBool::new(false);
/// The major of the first library that was loaded from a toolkit, or 0.
static FIRST: AtomicU16 = AtomicU16::new(0);
/// The major that some library came from in place of its own, or 0.
static TAKEN: AtomicU16 = AtomicU16::new(0);

/// Lets the libraries of a toolkit come from another major release of CUDA than their module's, so
/// that one program runs on machines with either.
///
/// A library that is not loaded yet is then taken from another major if the module's own is absent
/// or too new for the installed driver, and if it tells a release that this crate knows. The first
/// library to load fixes the major for the rest. A function whose signature or structs differ in
/// the loaded release fails, and is never called wrongly; `LIBRARY.release()` tells which that is.
///
/// Call it at the start of `main`, and leave it to the program: a library crate should not decide
/// this for its users. It cannot be undone. Searches that failed earlier are made again.
pub fn allow_any_major() {
    ALLOWED.store(true, SeqCst);
    if let Ok(mut turn) = Turn::take() {
        for record in turn.records() {
            record.library.forget_failure();
        }
    }
}

/// To be called for each library that loads.
pub(super) fn note_loaded(library: &Library, loaded: &Loaded) {
    let Some(major) = loaded.spec.major else { return };
    let _ = FIRST.compare_exchange(0, major, SeqCst, SeqCst);
    if library.spec.major != Some(major) {
        TAKEN.store(major, SeqCst);
    }
}

impl Search<'_> {
    /// Searches each major that the library may come from. Those that the driver can run are first.
    pub(super) fn each_major(&mut self) -> Step {
        let own = self.library;
        let (Some(crossing), true) = (&own.spec.crossing, ALLOWED.load(SeqCst)) else {
            return self.run();
        };
        let (first, taken) = (FIRST.load(SeqCst), TAKEN.load(SeqCst));
        let newest = match self.load_other(crossing.driver, None) {
            Some(it) => release::ask(&it.spec.probe, &it.handle, &it.path),
            None => None,
        };
        let mut candidates = vec![own];
        candidates.extend_from_slice(crossing.others);
        for can_run in [true, false] {
            for &candidate in &candidates {
                let Some(major) = candidate.spec.major else { continue };
                if can_run != (major <= newest.unwrap_or((u16::MAX, 0)).0) {
                    continue;
                }
                // A program that uses the modules of two majors still gets each its own.
                let fixed = if taken != 0 || candidate == own { taken } else { first };
                if fixed == 0 || fixed == major {
                    self.start(candidate, major);
                    self.run()?;
                } else {
                    self.line(format_args!(
                        "CUDA {major}: not searched, since a library of CUDA {fixed} is loaded"
                    ));
                }
            }
        }
        Ok(())
    }

    /// Why a file of another major than the module's will not do. `told` is its own word.
    #[allow(unused_mut, unused_variables, reason = "with no library that has its own version")]
    pub(super) fn objection_across(
        &self,
        told: Option<Release>,
        handle: &Handle,
    ) -> Option<String> {
        let (Some(crossing), false) = (&self.spec.crossing, self.is_own_major()) else {
            return None;
        };
        let mut version = told.map(|(major, minor)| Version::new(major, minor, 0));
        if_own_version! {
            if matches!(self.spec.probe, Probe::None) {
                version = super::telling::ask(&self.spec.teller, handle);
            }
        }
        let Some(it) = version else {
            return Some(String::from("of another major, and does not tell its release"));
        };
        for &[major, minor, patch] in crossing.known {
            if (major, minor) == (it.major, it.minor) && patch <= it.patch {
                return None;
            }
        }
        Some(match told {
            Some((major, minor)) => {
                format!("of CUDA {major}.{minor}, which this crate does not know")
            }
            None => format!("of another major, in version {it}, which this crate does not know"),
        })
    }
}
