//! The versions that a loaded library can report, and the bounds of a range of them.

use std::fmt;

use crate::model::{MinorRelease, Release};

/// A version of a library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LibraryVersion {
    /// The CUDA release that the library shipped with.
    Cuda(MinorRelease),
    /// The library's own version number.
    Own(Release),
}

/// One end of the range of library versions that a rule applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum VersionBound {
    Oldest,
    /// A major release of CUDA and a version within it. `None` is the start of that major release.
    At(u16, Option<LibraryVersion>),
    Newest,
    /// A library's build number, such as driver 535.54.03. It cannot be compared with the other
    /// variants.
    Build(Release),
}

impl LibraryVersion {
    /// Formats the version for use in a sentence: "CUDA 13.3", or `title` and the library's own
    /// version.
    pub fn named(self, title: &str) -> String {
        match self {
            Self::Cuda(release) => format!("CUDA {release}"),
            Self::Own(version) => format!("{title} {version}"),
        }
    }

    /// The lowest version of a library that is newer than `version`.
    pub(super) fn after(version: Release) -> Self {
        Self::Own(Release { patch: version.patch.saturating_add(1), ..version })
    }
}

impl fmt::Display for LibraryVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cuda(release) => release.fmt(f),
            Self::Own(version) => version.fmt(f),
        }
    }
}
