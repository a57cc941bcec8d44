//! Finds the dependencies of a new library: the components whose headers it includes, and the
//! libraries that those headers belong to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};

use super::source::Distribution;
use crate::fetch::Fetcher;
use crate::project::manifest::{Library, Manifest};

/// The include folder of each component, by the component's name.
pub type ComponentFolders = IndexMap<String, PathBuf>;

/// Finds the component that contains `header`, and its include folder.
///
/// Searching a component downloads its wheel, so the large wheel of a non-default library such as
/// cuBLAS is searched only if the manifest lists this header for that library.
pub fn find(
    manifest: &Manifest,
    fetcher: &mut Fetcher,
    distribution: &Distribution,
    header: &str,
) -> Result<Option<(String, PathBuf)>> {
    let libraries = || manifest.libraries.values();
    let listing = libraries().filter(|library| library.headers.listed().any(|name| name == header));
    let shared = libraries().flat_map(|library| library.components.iter().skip(1));
    let defaults = manifest.default_libraries.iter().map(|name| &manifest.libraries[name]);
    let first = |library: &'_ Library| library.components[0].clone();
    let candidates = listing.map(first).chain(shared.cloned()).chain(defaults.map(first));
    for component in IndexSet::<_>::from_iter(candidates) {
        if let Some(folder) =
            fetcher.component(distribution.release, &component, distribution.target)?
            && folder.join(header).is_file()
        {
            return Ok(Some((component, folder)));
        }
    }
    Ok(None)
}

/// The libraries that the `foreign` headers belong to, which are the included headers from outside
/// the new library. A later parse shows which libraries define a type that the new one really uses.
pub fn libraries(
    manifest: &Manifest,
    components: &ComponentFolders,
    foreign: &BTreeSet<&Path>,
) -> Vec<String> {
    let owns = |library: &Library, file: &Path| {
        let folder = components.get(&library.components[0]);
        library.headers.listed().any(|name| file.ends_with(name))
            || (folder.is_some_and(|folder| file.starts_with(folder))
                && library.headers.is_owned(file))
    };
    let owners = manifest.libraries.iter();
    let owners = owners.filter(|(_, library)| foreign.iter().any(|file| owns(library, file)));
    owners.map(|(name, _)| name.clone()).collect()
}
