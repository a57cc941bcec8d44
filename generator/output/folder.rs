//! Creates and locks an output folder.

use std::fs::{self, File};
use std::path::Path;

use anyhow::{Context, Result};

use crate::common::files;

/// The subfolder in which new files are written before they are moved into place. It remains only
/// if a run was killed.
pub const STAGING: &str = ".codegen-staging";

pub fn create_and_lock(root: &Path) -> Result<File> {
    fs::create_dir_all(root).with_context(|| {
        format!("cannot create the folder {}; choose a place you can write to", root.display())
    })?;
    lock(root)
}

pub fn lock(root: &Path) -> Result<File> {
    files::lock(root)
        .with_context(|| format!("cannot open {}; check its permissions", root.display()))
}
