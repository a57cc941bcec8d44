//! This repository's data, built into the binary so that an installed `codegen` works anywhere.

use include_dir::{Dir, DirEntry, include_dir};

pub static SUPPORT: Dir = include_dir!("$CARGO_MANIFEST_DIR/support");

pub static SYSROOT: Dir = include_dir!("$CARGO_MANIFEST_DIR/sysroot");

/// Each file at any depth, with its path below the embedded folder.
pub fn files(folder: &Dir<'static>) -> impl Iterator<Item = (String, &'static str)> {
    folder.entries().iter().flat_map(|entry| match entry {
        DirEntry::Dir(folder) => files(folder).collect(),
        DirEntry::File(file) => {
            let path = file.path().to_string_lossy().into_owned();
            Vec::from_iter(file.contents_utf8().map(|text| (path, text)))
        }
    })
}

pub static MANIFEST: &str = include_str!("../headers-manifest.toml");

pub static LOCK: &str = include_str!("../headers-manifest.lock");

/// Each library's name and its annotations.
pub static ANNOTATIONS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/annotations.rs"));

/// Each snapshot's release, library and text.
pub static SNAPSHOTS: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/snapshots.rs"));
