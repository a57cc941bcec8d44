//! Finds the components whose headers a new library includes, and the libraries that they declare.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::{IndexMap, IndexSet};

use super::source::Distribution;
use crate::fetch::Fetcher;
use crate::project::manifest::{Library, Manifest};

/// The headers' folder of each component.
pub type ComponentFolders = IndexMap<String, PathBuf>;

/// The component that has the header. Only a library that lists it is worth a large download.
pub fn find(
    manifest: &Manifest,
    fetcher: &mut Fetcher,
    distribution: &Distribution,
    header: &str,
) -> Result<Option<(String, PathBuf)>> {
    let libraries = || manifest.libraries.values();
    let listing = libraries().filter(|it| it.headers.listed().any(|name| name == header));
    let shared = libraries().flat_map(|it| it.components.iter().skip(1));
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

/// The libraries that some of the `borrowed` files belong to. Parsing tells which of them lend a type.
pub fn libraries(
    manifest: &Manifest,
    lenders: &ComponentFolders,
    borrowed: &BTreeSet<&Path>,
) -> Vec<String> {
    let lends = |library: &Library, file: &Path| {
        let folder = lenders.get(&library.components[0]);
        library.headers.listed().any(|name| file.ends_with(name))
            || (folder.is_some_and(|it| file.starts_with(it)) && library.headers.is_owned(file))
    };
    let lending = manifest.libraries.iter().filter(|(_, it)| borrowed.iter().any(|f| lends(it, f)));
    lending.map(|(name, _)| name.clone()).collect()
}
