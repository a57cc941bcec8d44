//! Brings a folder up to date with the rendered files, or lists what is stale in it.
//!
//! Writing and checking start from the same [`Plan`], so they cannot disagree.

mod apply;
pub mod command_line;
mod generated_file;
mod marks;
mod plan;
mod record;
mod staleness;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

pub use self::generated_file::GeneratedFile;
use self::plan::Plan;
pub use self::staleness::Staleness;
use crate::common::{Files, files};

/// Where new text waits until all of it is on disk. It outlives only a run that was killed.
const STAGING: &str = ".codegen-staging";

/// The files that a folder's record lists are ours to replace and delete. This says what else is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ownership {
    /// A project's `generated/`, which may be older than its record, or merged from two branches.
    /// A file that bears our mark may be replaced, and without a record, deleted too.
    Project,
    /// An `--out` folder: nothing else.
    Out,
}

/// The files that a run touched.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Written {
    /// Created or replaced.
    pub changed: usize,
    pub unchanged: usize,
    pub removed: usize,
    /// What each of the changed and removed files held before, if it was there.
    pub before: BTreeMap<String, Option<String>>,
}

/// Makes `root` hold `files`, and leaves alone each file that is already right.
pub fn write(root: &Path, files: &Files, ownership: Ownership) -> Result<Written> {
    fs::create_dir_all(root).with_context(|| {
        format!("cannot create the folder {}; choose a place you can write to", root.display())
    })?;
    let _lock = lock(root)?;
    let plan = Plan::new(root, files, ownership)?;
    let removed = plan.obsolete.iter().map(|path| {
        let text = files::read(&root.join(path)).ok().flatten();
        (path.to_string_lossy().replace('\\', "/"), text.map(|it| normalized(it.as_bytes())))
    });
    let mut before: BTreeMap<_, _> = removed.collect();
    apply::apply(root, files, &plan)?;
    let (changed, removed) = (plan.changes.len(), plan.obsolete.len());
    before.extend(plan.changes.into_iter().map(|change| (change.path.to_owned(), change.old)));
    Ok(Written { changed, unchanged: files.len() - changed, removed, before })
}

/// Whether the folder's record lists the file.
pub fn is_recorded(root: &Path, path: &str) -> Result<bool> {
    Ok(record::read(root)?.is_some_and(|record| record.contains(path)))
}

/// Compares `root` with `files`, and writes nothing.
pub fn check(root: &Path, files: &Files, ownership: Ownership) -> Result<Staleness> {
    let _lock = root.exists().then(|| lock(root)).transpose()?;
    Ok(Staleness::new(root, &Plan::new(root, files, ownership)?))
}

/// Fails if [`write`] would refuse `root` as an `--out` folder, so that a run can stop before it
/// downloads anything.
pub fn ensure_usable(root: &Path) -> Result<()> {
    check(root, &Files::new(), Ownership::Out).map(drop)
}

fn lock(root: &Path) -> Result<fs::File> {
    files::lock(root)
        .with_context(|| format!("cannot open {}; check its permissions", root.display()))
}

/// Undoes what Git's `core.autocrlf` or a Windows editor did to a file.
fn normalized(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n")
}
