//! Finds the functions that kept their symbol while a struct that they take changed size.
//!
//! A program may load the library of any release in which it has the same file name. If that
//! library expects a struct of another size, a call would overrun memory, so the crate refuses the
//! call.

use std::collections::{BTreeMap, BTreeSet};

use super::catalog::{Catalog, LibraryRelease};
use super::uses::{ResizedStruct, StructUses};
use super::version::LibraryVersion;
use crate::common::parallel;
use crate::model::{Api, Release, Toolkit};

/// The range of library versions in which a function may be called. A bound is `None` if no
/// snapshot beyond it has a struct of another size.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Guard {
    pub from: Option<LibraryVersion>,
    pub before: Option<LibraryVersion>,
    /// The structs that have another size outside `from..before`.
    pub structs: BTreeSet<String>,
}

#[derive(Debug, Default)]
pub struct Guards {
    /// The guards, keyed by library and release, and then by function name.
    pub by_api: BTreeMap<(String, Release), BTreeMap<String, Guard>>,
    pub warnings: Vec<String>,
}

impl Guards {
    /// The guards of a crate that has a release module for each of `toolkits`.
    pub fn derive(catalog: &Catalog, toolkits: &[Toolkit]) -> Self {
        let modules: Vec<_> = (catalog.manifest.libraries.keys())
            .flat_map(|library| {
                let release =
                    |toolkit| Some(LibraryRelease { toolkit, api: toolkit.api(library)? });
                toolkits.iter().filter_map(release)
            })
            .collect();
        let results = parallel::map(&modules, |&own| guard_library(catalog, own));
        let mut all = Self::default();
        for (own, (guards, unguarded)) in modules.iter().zip(results) {
            let Api { library, release, .. } = own.api;
            all.by_api.insert((library.clone(), *release), guards);
            if !unguarded.is_empty() {
                all.warnings.push(format!(
                    "{library} {release}: calls to {} are not guarded, although their structs have \
                     another size in another release, because the loader cannot detect which \
                     release it has loaded; set `load.release` in the manifest, or `load.version` \
                     and `load.version_macros` if the library's own version differs between releases",
                    Vec::from_iter(unguarded).join(", ")
                ));
            }
            if catalog.is_independent(library)
                && catalog.own_major(toolkits, library, release.major).is_none()
            {
                all.warnings.push(format!(
                    "{library} {release}: the loader will accept a file of any major version, \
                     because the headers do not give one major version for all of CUDA {}; check \
                     that they define the macros in `load.version_macros`, and that every release \
                     uses the same major version of the library",
                    release.major
                ));
            }
        }
        all
    }

    pub fn of(&self, api: &Api, function: &str) -> Option<&Guard> {
        self.by_api.get(&(api.library.clone(), api.release))?.get(function)
    }
}

/// Returns each function's guard, and the functions that need a guard but cannot have one because
/// the loader cannot distinguish the library's versions.
pub(super) fn guard_library<'a>(
    catalog: &Catalog<'a>,
    own: LibraryRelease<'a>,
) -> (BTreeMap<String, Guard>, BTreeSet<&'a str>) {
    let (mut guards, mut unguarded) = (BTreeMap::<String, Guard>::new(), BTreeSet::new());
    let (releases, own_version) = (catalog.interchangeable(own), catalog.reported_version(own));
    for (index, &other) in releases.iter().enumerate() {
        let versions = own_version.zip(catalog.reported_version(other));
        let is_same_file = catalog.is_independent(&own.api.library)
            && versions.is_some_and(|(own, other)| own == other);
        if other.toolkit.release == own.toolkit.release || is_same_file {
            continue;
        }
        for (function, structs) in overruns(catalog, own, other) {
            let Some((own_version, version)) = versions.filter(|(own, other)| own != other) else {
                unguarded.insert(function);
                continue;
            };
            let guard = guards.entry(function.to_owned()).or_default();
            guard.structs.extend(structs.into_iter().map(str::to_owned));
            match version {
                _ if version > own_version => {
                    guard.before = Some(guard.before.unwrap_or(version).min(version));
                }
                LibraryVersion::Cuda(_) => {
                    guard.from = catalog.reported_version(releases[index + 1])
                }
                // Most versions have no snapshot, and only those known to differ are refused.
                LibraryVersion::Own(version) => {
                    guard.from = guard.from.max(Some(LibraryVersion::after(version)));
                }
            }
        }
    }
    (guards, unguarded)
}

/// The functions of `own` that would pass `other` a struct of the wrong size, with those structs.
fn overruns<'a>(
    catalog: &Catalog,
    own: LibraryRelease<'a>,
    other: LibraryRelease<'a>,
) -> BTreeMap<&'a str, Vec<&'a str>> {
    let library = &own.api.library;
    let mut functions: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for target in own.api.targets & other.api.targets {
        let uses = StructUses::between(own.scope(target), other.scope(target));
        for ResizedStruct { names, overruns, .. } in uses.resized() {
            // The version of an independently versioned library does not determine the size of the
            // structs that it imports from the toolkit.
            let is_foreign = names.library != library && catalog.is_independent(library);
            if !is_foreign && !names.is_resizable(catalog, library) {
                for function in overruns {
                    functions.entry(function).or_default().push(names.left);
                }
            }
        }
    }
    functions
}
