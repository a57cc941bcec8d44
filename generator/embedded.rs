//! This repository's data, built into the binary so that an installed `codegen` works anywhere.

pub static MANIFEST: &str = include_str!("../headers-manifest.toml");

pub static LOCK: &str = include_str!("../headers-manifest.lock");

/// Each library's name and its annotations.
pub static ANNOTATIONS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/annotations.rs"));

/// Each snapshot's release, library and text.
pub static SNAPSHOTS: &[(&str, &str, &str)] = include!(concat!(env!("OUT_DIR"), "/snapshots.rs"));
