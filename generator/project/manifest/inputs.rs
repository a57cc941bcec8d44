//! Tells which parts of a manifest decide what is parsed for a library.

use std::path::Path;

use wildmatch::WildMatch;

use super::{Headers, Manifest};
use crate::model::Release;

impl Headers {
    /// Those that are parsed for their own sake.
    pub fn listed(&self) -> impl Iterator<Item = &String> {
        self.required.iter().chain(&self.optional).chain(&self.linux)
    }

    /// Whether the file declares this library, and does not only lend it types.
    pub fn is_owned(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        self.owns.is_empty() || self.owns.iter().any(|it| WildMatch::new(it).matches(&name))
    }
}

impl Manifest {
    /// The library, after those that it takes types from.
    pub fn library_and_needs<'a>(&'a self, library: &'a str) -> impl Iterator<Item = &'a str> {
        let needs = self.libraries.get(library).into_iter().flat_map(|it| &it.needs);
        needs.map(String::as_str).chain([library])
    }

    /// Whether both manifests read the library from the same wheels, in the same way.
    pub fn parses_same_as(&self, other: &Self, library: &str, release: Release) -> bool {
        let sources = |manifest: &Self, name: &str| {
            let library = manifest.libraries.get(name)?;
            let components = library.components.iter().map(|name| {
                let it = &manifest.components[name];
                let chosen = manifest.overrides.get(&release).and_then(|it| it.get(name));
                (&it.wheel, &it.version, &it.folder, chosen)
            });
            Some(format!("{:?}", (&library.headers, &library.needs, Vec::from_iter(components))))
        };
        self.own_libraries.iter().all(|own| own != library)
            && self
                .library_and_needs(library)
                .all(|name| sources(self, name) == sources(other, name))
    }
}
