//! The input of one parse, and the settings that snapshots record about it.

use std::path::PathBuf;

use crate::model::{Release, Scalar, Target};
use crate::project::annotations::Annotations;
use crate::project::manifest::{DocSource, Library};

/// One library's headers, for one target of one release.
pub struct Job<'a> {
    pub release: Release,
    pub target: Target,
    pub name: &'a str,
    pub library: &'a Library,
    pub annotations: &'a Annotations,
    pub include_dirs: &'a [PathBuf],
    /// With [`DocSource::Own`], only the comments of status codes are kept.
    pub doc_source: DocSource,
}

impl Job<'_> {
    /// The path of `header` in the first include folder that has it.
    pub fn find_header(&self, header: &str) -> Option<PathBuf> {
        self.include_dirs.iter().map(|folder| folder.join(header)).find(|path| path.is_file())
    }
}

/// Raise this with any change that makes the same headers give another model. Snapshots record it,
/// and are parsed again when it changes.
const VERSION: u32 = 1;

/// All that decides a library's model apart from its headers, as text to take a digest of.
pub fn settings(library: &Library, annotations: &Annotations) -> String {
    let status = annotations.status.as_ref().map(|it| (&it.ty, &it.text_macro));
    let inlines = Vec::from_iter(annotations.exported_inlines.keys());
    let mut text = format!(
        "{:?}",
        (VERSION, &library.headers, &library.needs, status, inlines, &annotations.skipped)
    );
    // Only an entry that can name a struct tells the parser anything, or one that overrides it.
    let types = &annotations.constant_types;
    if types.values().any(|it| Scalar::from_rust_name(&it.ty).is_none()) {
        text.extend(types.iter().map(|(pattern, it)| format!("{:?}", (pattern, &it.ty))));
    }
    text
}

/// Like [`settings`], for what does not bear on the libraries that take types from this one.
pub fn own_settings(library: &Library, annotations: &Annotations) -> String {
    let dates = library.dates.iter().map(|dates| format!("{dates:?}"));
    dates.chain(annotations.exported_inlines.keys().map(|it| format!("{it} wraps"))).collect()
}
