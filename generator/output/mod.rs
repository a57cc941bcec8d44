//! Writes generated files to disk, or checks that the files on disk are up to date.
//!
//! Writing and checking start from the same [`UpdatePlan`], so they cannot disagree.

mod apply;
pub mod command_line;
mod file_list;
mod folder;
mod generated_file;
mod marks;
mod plan;
mod staleness;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

pub use self::file_list::listed_files;
pub use self::generated_file::GeneratedFile;
pub use self::plan::Ownership;
use self::plan::UpdatePlan;
pub use self::staleness::Staleness;
use crate::common::{Files, files};

/// What [`write()`] changed in the folder.
#[derive(Debug, Default, PartialEq)]
pub struct Written {
    /// How many files were created or replaced.
    pub changed: usize,
    pub unchanged: usize,
    pub removed: usize,
    /// The previous text of each changed or removed file, or `None` for a new file.
    pub before: BTreeMap<String, Option<String>>,
}

/// Updates `root` to contain `files`. A file that already has the right text is not touched.
pub fn write(root: &Path, files: &Files, ownership: Ownership) -> Result<Written> {
    let _lock = folder::create_and_lock(root)?;
    let plan = UpdatePlan::new(root, files, ownership)?;
    let removed = plan.obsolete.iter().map(|path| {
        let text = files::read(&root.join(path)).ok().flatten();
        (
            path.to_string_lossy().replace('\\', "/"),
            text.map(|text| files::normalized(text.as_bytes())),
        )
    });
    let mut before: BTreeMap<_, _> = removed.collect();
    apply::apply(root, files, &plan)?;
    let (changed, removed) = (plan.changes.len(), plan.obsolete.len());
    before.extend(plan.changes.into_iter().map(|change| (change.path.to_owned(), change.old)));
    Ok(Written { changed, unchanged: files.len() - changed, removed, before })
}

/// Whether the folder's `.codegen-files` lists the file.
pub fn is_recorded(root: &Path, path: &str) -> Result<bool> {
    Ok(file_list::read(root)?.is_some_and(|list| list.contains(path)))
}

/// Compares `root` with `files`, and writes nothing.
pub fn check(root: &Path, files: &Files, ownership: Ownership) -> Result<Staleness> {
    let _lock = root.exists().then(|| folder::lock(root)).transpose()?;
    Ok(Staleness::new(root, &UpdatePlan::new(root, files, ownership)?))
}

/// Fails if [`write`] would refuse `root` as an `--out` folder, so that a run can stop before it
/// downloads anything.
pub fn ensure_usable(root: &Path) -> Result<()> {
    check(root, &Files::new(), Ownership::Out).map(drop)
}
