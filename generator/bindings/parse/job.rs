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
    /// With [`DocSource::Own`], the only header comments that are kept are those of status codes.
    pub doc_source: DocSource,
}

impl Job<'_> {
    /// The path of `header` in the first include folder that has it.
    pub fn find_header(&self, header: &str) -> Option<PathBuf> {
        self.include_dirs.iter().map(|folder| folder.join(header)).find(|path| path.is_file())
    }
}

/// Raise this with any change that makes the same headers give a different model. Snapshots record
/// the number, and the headers are parsed again when it changes.
const VERSION: u32 = 1;

/// Describes everything besides the headers that affects a library's model. Snapshots store a
/// digest of this text, so it must not change for the same settings.
pub fn settings(library: &Library, annotations: &Annotations) -> String {
    let status = annotations.status.as_ref().map(|status| (&status.ty, &status.text_macro));
    let inlines = Vec::from_iter(annotations.exported_inlines.keys());
    let mut text = format!(
        "{:?}",
        (VERSION, &library.headers, &library.needs, status, inlines, &annotations.skipped)
    );
    // `constant_types` affects parsing only if one of its entries may name a struct. All its
    // entries are then recorded, since one pattern can override another.
    let types = &annotations.constant_types;
    if types.values().any(|entry| Scalar::from_rust_name(&entry.ty).is_none()) {
        text.extend(types.iter().map(|(pattern, entry)| format!("{:?}", (pattern, &entry.ty))));
    }
    text
}

/// Like [`settings`], for the settings that do not affect the libraries which import types from
/// this one.
pub fn own_settings(library: &Library, annotations: &Annotations) -> String {
    let dates = library.dates.iter().map(|dates| format!("{dates:?}"));
    dates.chain(annotations.exported_inlines.keys().map(|name| format!("{name} wraps"))).collect()
}
