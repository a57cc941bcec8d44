//! Reads the user's code for `diff --used-by` and `min-version`, and finds its libraries.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::model::snapshot::Store;
use crate::output;
use crate::project::Project;
use crate::reports::usage::{self, Usage};

pub struct Code {
    pub usage: Usage,
    /// The libraries that the code uses, in the manifest's order.
    pub libraries: Vec<String>,
}

impl Code {
    pub fn read(
        paths: &[PathBuf],
        excluded: &[PathBuf],
        project: &Project,
        store: &Store,
    ) -> Result<Self> {
        let usage = usage::read(paths, excluded)?;
        require_snapshots(project)?;
        let libraries = usage::used_libraries(&usage, &project.manifest, store)?;
        Ok(Self { usage, libraries })
    }
}

/// Fails if a snapshot that the project generated is gone. The names that only this snapshot has
/// would not be recognized in the code.
fn require_snapshots(project: &Project) -> Result<()> {
    let Some(home) = &project.home else { return Ok(()) };
    let snapshots = home.generated().join("api");
    for file in output::listed_files(&home.generated())? {
        ensure!(
            !file.starts_with(&snapshots) || file.exists(),
            "{} is missing; restore it, or run `codegen --all`",
            file.strip_prefix(&home.root).unwrap_or(&file).display()
        );
    }
    Ok(())
}
