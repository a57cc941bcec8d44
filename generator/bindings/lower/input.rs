//! The models and settings that the crate is generated from.

use crate::compat::Catalog;
use crate::model::Toolkit;
use crate::project::annotations::Annotations;
use crate::project::manifest::{DocSource, Manifest};

pub struct Input<'a> {
    pub manifest: &'a Manifest,
    /// The releases to generate, oldest first, with at most one patch release of each minor
    /// release.
    pub toolkits: &'a [Toolkit],
    /// The annotations, and every known release, including those that are not generated.
    pub catalog: &'a Catalog<'a>,
    pub doc_source: DocSource,
    pub flavor: Flavor,
    /// The comment in the first line of each file, which records the command that generates it.
    pub banner: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavor {
    /// A project's `generated/ctk-bindings`, whose users choose its Cargo features.
    Committed,
    /// A crate written by `--out`, with every Cargo feature on by default.
    Standalone,
}

impl<'a> Input<'a> {
    pub fn annotations_of(&self, library: &str) -> &'a Annotations {
        self.catalog.annotations_of(library)
    }

    /// The library's name as documentation writes it, such as "cuBLAS".
    pub fn title(&self, library: &'a str) -> &'a str {
        let title = self.manifest.libraries.get(library).map(|entry| entry.title.as_str());
        title.filter(|title| !title.is_empty()).unwrap_or(library)
    }

    /// The libraries that any release has, in the manifest's order.
    pub fn libraries(&self) -> impl Iterator<Item = &'a str> {
        let toolkits = self.toolkits;
        let names = self.manifest.libraries.keys().map(String::as_str);
        names.filter(move |name| toolkits.iter().any(|toolkit| toolkit.api(name).is_some()))
    }
}
