//! The parts of a manifest that determine what is parsed for a library.

use std::path::Path;

use wildmatch::WildMatch;

use super::{Headers, Manifest};
use crate::model::Release;

impl Headers {
    /// The headers that the manifest lists for parsing, as opposed to those that they include.
    pub fn listed(&self) -> impl Iterator<Item = &String> {
        self.required.iter().chain(&self.optional).chain(&self.linux)
    }

    /// Whether the header belongs to this library. Other headers only provide types that it uses.
    pub fn is_owned(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        self.owns.is_empty()
            || self.owns.iter().any(|pattern| WildMatch::new(pattern).matches(&name))
    }
}

impl Manifest {
    /// The libraries whose types `library` uses, followed by `library` itself.
    pub fn library_and_needs<'a>(&'a self, library: &'a str) -> impl Iterator<Item = &'a str> {
        let needs = self.libraries.get(library).into_iter().flat_map(|entry| &entry.needs);
        needs.map(String::as_str).chain([library])
    }

    /// Whether both manifests parse the library from the same wheels, with the same settings. The
    /// result answers for each release.
    pub fn parses_same_as<'a>(
        &'a self,
        other: &'a Self,
        library: &'a str,
    ) -> impl Fn(Release) -> bool {
        let libraries = || self.library_and_needs(library);
        let has_same_sources = self.own_libraries.iter().all(|own| own != library)
            && libraries().all(|name| self.sources(name) == other.sources(name));
        let entries = libraries().filter_map(|name| self.libraries.get(name));
        let components = Vec::from_iter(entries.flat_map(|entry| &entry.components));
        move |release| {
            let [ours, theirs] = [self, other].map(|manifest| manifest.overrides.get(&release));
            let is_same = |name: &&String| {
                ours.and_then(|versions| versions.get(*name))
                    == theirs.and_then(|versions| versions.get(*name))
            };
            has_same_sources && (ours == theirs || components.iter().all(is_same))
        }
    }

    fn sources<'a>(&'a self, name: &str) -> Option<impl PartialEq + use<'a>> {
        let library = self.libraries.get(name)?;
        let components = library.components.iter().map(|name| {
            let component = &self.components[name];
            (&component.wheel, &component.version, &component.folder)
        });
        Some((&library.headers, &library.needs, Vec::from_iter(components)))
    }
}
