//! Decides which libraries the loader may take from another major release of CUDA, and which of
//! their versions.

use std::collections::BTreeSet;

use super::catalog::{Catalog, LibraryRelease};
use super::values::unexplained_values;
use super::version::LibraryVersion;
use crate::project::manifest::ReleaseProbe;

impl Catalog<'_> {
    /// The major releases of CUDA in which the library can stand in for each other. Empty if the
    /// library must come from its module's major release.
    pub fn crossable_majors(&self, library: &str) -> BTreeSet<u16> {
        let load = self.load(library);
        let mut majors = BTreeSet::from_iter(load.linux.keys().chain(load.windows.keys()).copied());
        // Only a snapshot shows which calls to refuse. An independently versioned library has one
        // API in every major release, so it needs none.
        if !self.is_independent(library) {
            majors.retain(|&major| self.in_major(library, major).next().is_some());
        }
        let is_fixed = load.system || load.own_major_only.is_some() || majors.len() < 2;
        let has_unexplained_value = || {
            let find = || unexplained_values(self, library).is_some();
            *self.has_unexplained_value[library].get_or_init(find)
        };
        if is_fixed || has_unexplained_value() { BTreeSet::new() } else { majors }
    }

    /// Whether the loader may call the library of a major release whose API differs.
    pub fn crosses_apis(&self, library: &str) -> bool {
        !self.is_independent(library) && !self.crossable_majors(library).is_empty()
    }

    /// The first two numbers of the oldest and the newest version that the library's snapshots in
    /// `major` would report. `None` if its version does not show which API it has.
    pub fn known_versions(&self, library: &str, major: u16) -> Option<[[u16; 2]; 2]> {
        let releases = self.in_major(library, major).filter(|_| !self.is_independent(library));
        let versions = releases.filter_map(|release| match self.reported_version(release)? {
            LibraryVersion::Cuda(cuda) => Some([cuda.major, cuda.minor]),
            LibraryVersion::Own(own) => Some([own.major, own.minor]),
        });
        let versions = BTreeSet::from_iter(versions);
        Some([*versions.first()?, *versions.last()?])
    }

    /// Whether some release of the library in `major` cannot report its release.
    pub fn may_not_report(&self, library: &str, major: u16) -> bool {
        self.in_major(library, major).any(|release| self.lacks_version_function(release))
    }

    pub(super) fn lacks_version_function(&self, release: LibraryRelease) -> bool {
        match &self.load(&release.api.library).release {
            Some(
                ReleaseProbe::Pair(function)
                | ReleaseProbe::Number(function)
                | ReleaseProbe::OwnNumber { function, .. },
            ) => !release.api.items.contains_key(function),
            Some(ReleaseProbe::Banner(_)) | None => false,
        }
    }

    fn in_major(&self, library: &str, major: u16) -> impl Iterator<Item = LibraryRelease<'_>> {
        self.releases(library).filter(move |release| release.api.release.major == major)
    }
}
