//! Brings one generated file up to date, among files that are the user's.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::common::files;

pub struct GeneratedFile {
    pub path: PathBuf,
    /// Empty if there is no file yet.
    pub text: String,
}

impl GeneratedFile {
    /// Refuses a file that has text, and none that starts with `mark` in its first lines.
    pub fn open(path: &Path, mark: &str) -> Result<Self> {
        let text = super::normalized(files::read(path)?.unwrap_or_default().as_bytes());
        ensure!(
            text.trim().is_empty() || text.lines().take(3).any(|line| line.starts_with(mark)),
            "{} is not a file that this command wrote; name another with --out, or delete it",
            path.display()
        );
        Ok(Self { path: path.to_owned(), text })
    }

    /// Its folder as it is or will be, without links.
    pub fn folder(&self) -> Result<PathBuf> {
        let path = std::path::absolute(&self.path)?;
        let real = |it: &Path| {
            Some(fs::canonicalize(it).ok()?.join(path.parent()?.strip_prefix(it).ok()?))
        };
        let folder = path.ancestors().skip(1).find_map(real);
        let folder =
            folder.with_context(|| format!("{} is no file's name", self.path.display()))?;
        Ok(folder.components().collect())
    }

    /// Tells whether that changed anything.
    pub fn replace(&self, text: &str) -> Result<bool> {
        if self.text == text {
            return Ok(false);
        }
        let folder = self.folder()?;
        fs::create_dir_all(&folder).with_context(|| {
            format!(
                "cannot create the folder {}; choose a place you can write to",
                folder.display()
            )
        })?;
        let _lock = super::lock(&folder)?;
        files::replace(&self.path, text).map(|()| true)
    }
}
