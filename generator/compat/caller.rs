//! Works out which versions of a loaded library each snapshot describes, for the calls from one
//! release module such as `v13_3`.
//!
//! Most versions of a library have no snapshot. A snapshot therefore also describes the unknown
//! versions that follow it, up to the next snapshot. The calls that the oldest snapshot of a major
//! release refuses are also refused back to the start of that major release. Its fallback symbols
//! are not extended in that way.

use std::ops::Range;

use super::catalog::{Catalog, LibraryRelease};
use super::version::{LibraryVersion, VersionBound};
use crate::model::MinorRelease;

/// The side that makes the calls: one library's bindings in one release module, such as `v13_3`.
#[derive(Clone, Copy)]
pub struct Caller<'a> {
    pub catalog: &'a Catalog<'a>,
    /// The headers that the release module is generated from.
    pub own: LibraryRelease<'a>,
}

/// A snapshot, and the ranges of library versions in which its fallback symbols and its refused
/// calls apply.
pub(super) struct Coverage<'a> {
    pub release: LibraryRelease<'a>,
    pub fallbacks: Range<VersionBound>,
    /// `None` if the snapshot reports the same version as the library that the caller was generated
    /// for.
    pub refusals: Option<Range<VersionBound>>,
}

impl<'a> Caller<'a> {
    pub(super) fn library(self) -> &'a str {
        &self.own.api.library
    }

    /// Whether the display driver installs the library.
    pub(super) fn is_system(self) -> bool {
        self.catalog.load(self.library()).system
    }

    /// The releases whose library the release module may load, oldest first.
    pub(super) fn loadable(self) -> Vec<LibraryRelease<'a>> {
        match self.catalog.crosses_apis(self.library()) {
            true => self.catalog.releases(self.library()).collect(),
            false => self.catalog.interchangeable(self.own),
        }
    }

    /// The version of the library in `release`, as a bound that the loader can compare. `None` if
    /// the loader knows neither the library's version nor its major release.
    pub(super) fn position(self, release: LibraryRelease) -> Option<VersionBound> {
        match self.catalog.reported_version(release) {
            Some(version) => Some(self.bound(version, release)),
            None => (self.catalog.crosses_apis(self.library()))
                .then_some(VersionBound::At(release.api.release.major, None)),
        }
    }

    pub(super) fn bound(self, version: LibraryVersion, release: LibraryRelease) -> VersionBound {
        let major = match version {
            LibraryVersion::Cuda(cuda) => cuda.major,
            LibraryVersion::Own(_) if self.is_system() => 0,
            LibraryVersion::Own(_) if self.catalog.is_independent(self.library()) => {
                self.own.api.release.major
            }
            LibraryVersion::Own(_) => release.api.release.major,
        };
        VersionBound::At(major, Some(version))
    }

    /// The widest range of versions that a snapshot at `position` can describe. That is its major
    /// release of CUDA, or all versions for the driver, which has one file for every major release.
    pub(super) fn widest_range(self, position: VersionBound) -> Range<VersionBound> {
        match position {
            VersionBound::At(major, _) if !self.is_system() => {
                VersionBound::At(major, None)..VersionBound::At(major.saturating_add(1), None)
            }
            _ => VersionBound::Oldest..VersionBound::Newest,
        }
    }

    /// The ranges of library versions that the loader may meet, and whose release `differs` accepts.
    /// `None` if there is such a release, and the loader cannot tell it from the caller's own.
    pub fn versions_where(
        self,
        differs: impl Fn(MinorRelease) -> bool,
    ) -> Option<Vec<Range<VersionBound>>> {
        let differs = |other: &LibraryRelease| differs(other.api.release.minor_release());
        let coverage = self.coverage(self.loadable());
        let ranges = self.loadable().into_iter().filter(differs).map(|other| {
            let covered =
                coverage.iter().find(|covered| covered.release.api.release == other.api.release);
            covered?.refusals.clone()
        });
        ranges.collect()
    }

    /// The coverage of each of `releases` that reports a version, in the order of those versions.
    pub(super) fn coverage(
        self,
        releases: impl IntoIterator<Item = LibraryRelease<'a>>,
    ) -> Vec<Coverage<'a>> {
        let mut placed: Vec<_> = (releases.into_iter())
            .filter_map(|release| Some((self.position(release)?, release)))
            .collect();
        placed.sort_by_key(|(position, _)| *position);
        let positions = || placed.iter().map(|(position, _)| *position);
        let own_position = self.position(self.own);

        let coverage = |&(position, release): &(VersionBound, LibraryRelease<'a>)| {
            let widest = self.widest_range(position);
            let next = positions().find(|other| *other > position).unwrap_or(widest.end);
            let next = next.min(widest.end);
            let previous = positions().rfind(|other| (widest.start..position).contains(other));
            let start = match previous {
                None => widest.start,
                // A change may have come in any version since the previous snapshot. Across major
                // releases no promise covers those versions, so they are refused too.
                Some(VersionBound::At(major, Some(LibraryVersion::Own(version))))
                    if own_position.is_some_and(|own| widest != self.widest_range(own)) =>
                {
                    VersionBound::At(major, Some(LibraryVersion::after(version)))
                }
                Some(_) => position,
            };
            let refusals = own_position.filter(|own| *own != position).map(|own| match position {
                // An unknown version between this snapshot and the caller's own version is not
                // refused. The struct size guards in `guards.rs` do the same.
                VersionBound::At(major, Some(LibraryVersion::Own(version)))
                    if next == own && widest == self.widest_range(own) =>
                {
                    start..VersionBound::At(major, Some(LibraryVersion::after(version)))
                }
                _ => start..next,
            });
            Coverage { release, fallbacks: position..next, refusals }
        };
        placed.iter().map(coverage).collect()
    }
}
