//! This repository's data, built into the binary so that an installed `codegen` works anywhere.

use include_dir::{Dir, DirEntry, File, include_dir};

pub static MANIFEST: &str = include_str!("../../headers-manifest.toml");
pub static LOCK: &str = include_str!("../../headers-manifest.lock");
pub static ANNOTATIONS: Dir = include_dir!("$CARGO_MANIFEST_DIR/annotations");
pub static DEVICE_HEADERS: Dir = include_dir!("$CTK_DEVICE_HEADERS");
pub static SNAPSHOTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/generated/api");
pub static SUPPORT: Dir = include_dir!("$CARGO_MANIFEST_DIR/support");
pub static SYSROOT: Dir = include_dir!("$CARGO_MANIFEST_DIR/sysroot");
pub static TEMPLATES: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates");
/// The generated crate's default name, which the embedded files use for it.
pub const CRATE: &str = "ctk-bindings";
pub const LICENCES: [(&str, &str); 2] = [
    ("LICENSE-APACHE", include_str!("../../LICENSE-APACHE")),
    ("LICENSE-MIT", include_str!("../../LICENSE-MIT")),
];

/// Unlike `Dir::get_file`, this looks only in the folders that lead to the file.
pub fn text(folder: &Dir<'static>, path: &str) -> Option<&'static str> {
    folder.entries().iter().find_map(|entry| {
        match (entry, path.strip_prefix(entry.path().to_str()?)?) {
            (DirEntry::File(file), "") => file.contents_utf8(),
            (DirEntry::Dir(inner), rest) if rest.starts_with('/') => text(inner, path),
            _ => None,
        }
    })
}

/// The files at any depth, except hidden ones, which an editor may have left there.
pub fn files(folder: &Dir<'static>) -> Vec<&'static File<'static>> {
    let is_hidden = |entry: &DirEntry| {
        entry.path().file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
    };
    let found = folder.entries().iter().filter(|entry| !is_hidden(entry));
    found
        .flat_map(|entry| entry.as_dir().map_or_else(|| Vec::from_iter(entry.as_file()), files))
        .collect()
}

/// The path and the text of each file that [`files`] lists.
pub fn texts(folder: &Dir<'static>) -> impl Iterator<Item = (&'static str, &'static str)> {
    files(folder).into_iter().filter_map(|file| file.path().to_str().zip(file.contents_utf8()))
}

/// Replaces the default crate name in an embedded text with `name`, in both its `-` and `_` forms.
pub fn for_crate(text: &str, name: &str) -> String {
    let [default, renamed] = [CRATE, name].map(|name| name.replace('-', "_"));
    let parts = text.split(CRATE).map(|part| part.replace(&default, &renamed));
    Vec::from_iter(parts).join(name)
}
