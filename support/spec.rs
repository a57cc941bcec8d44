//! The description of a library that the generator writes into `libraries.rs`.

use super::{Clue, Crossing, Includes, Library, Probe, Teller};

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
    /// Like `companions`, for files that it finds by itself in the folder that it was opened from.
    pub parts: &'static [&'static str],
    /// The files beside it that hold the rest of its functions, on this platform.
    pub pieces: &'static [&'static str],
    /// Variables that may name an installation of this library alone.
    pub homes: &'static [&'static str],
    /// Other folders that hold it, under a toolkit's root or a home. A name may have one `*`.
    pub folders: &'static [&'static str],
    /// The libraries that it imports, or opens by bare name.
    pub needs: &'static [&'static Library],
    pub probe: Probe,
    pub clue: Clue,
    pub teller: Teller,
    /// For a library that the toolkit does not version: the major version that the crate was made
    /// from, and how those of its file names start in which that number comes next.
    pub own_major: Option<(u16, &'static [&'static str])>,
    /// `None` if no other major can stand in for it.
    pub crossing: Option<Crossing>,
    pub includes: Option<&'static Includes>,
    pub hint: &'static str,
}
