//! Updates a single generated file in a folder that otherwise belongs to the user.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::folder;
use crate::common::files;

pub struct GeneratedFile {
    pub path: PathBuf,
    /// Empty if there is no file yet.
    pub text: String,
}

impl GeneratedFile {
    /// Reads the file, if it exists. Fails if it has text but none of its first three lines starts
    /// with `mark`, since codegen then did not write it.
    pub fn open(path: &Path, mark: &str) -> Result<Self> {
        let text = files::normalized(files::read(path)?.unwrap_or_default().as_bytes());
        ensure!(
            text.trim().is_empty() || text.lines().take(3).any(|line| line.starts_with(mark)),
            "{} is not a file that this command wrote; name another with --out, or delete it",
            path.display()
        );
        Ok(Self { path: path.to_owned(), text })
    }

    /// The canonical path of the file's folder, which need not exist yet.
    pub fn folder(&self) -> Result<PathBuf> {
        let path = std::path::absolute(&self.path)?;
        let real = |ancestor: &Path| {
            Some(fs::canonicalize(ancestor).ok()?.join(path.parent()?.strip_prefix(ancestor).ok()?))
        };
        let folder = path.ancestors().skip(1).find_map(real);
        let folder = folder.with_context(|| {
            format!("{} is not a file name; give --out the path of a file", self.path.display())
        })?;
        Ok(folder.components().collect())
    }

    /// Writes the text if it differs from the file's, and returns whether it did.
    pub fn replace(&self, text: &str) -> Result<bool> {
        if self.text == text {
            return Ok(false);
        }
        let _lock = folder::create_and_lock(&self.folder()?)?;
        files::replace(&self.path, text).map(|()| true)
    }
}
