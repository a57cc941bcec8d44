//! Changes a folder to match a plan.
//!
//! All new text is staged before anything old is touched, so a full disk changes nothing. What
//! follows is only renames and deletions, in an order that the next run can finish from any point.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result};
use rayon::prelude::*;

use super::STAGING;
use super::plan::Plan;
use super::record::{self, Record};
use crate::common::Files;

/// The record while files are moving, which claims both the old and the new ones.
const INTERIM_RECORD: &str = "interim";

pub fn apply(root: &Path, files: &Files, plan: &Plan) -> Result<()> {
    let staging = root.join(STAGING);
    let clear = || remove(&staging).with_context(|| cannot("remove", &staging));
    clear()?;
    let outdated = plan.outdated.as_ref();
    if plan.changes.is_empty() && plan.obsolete.is_empty() && outdated.is_none() {
        return Ok(());
    }
    let outcome = stage(&staging, files, plan, outdated)
        .with_context(|| {
            format!(
                "cannot write to {}, so nothing in it was changed; \
                 check its free space and permissions",
                root.display()
            )
        })
        .and_then(|()| commit(root, plan, outdated.is_some()));
    outcome.and(clear())
}

fn stage(staging: &Path, files: &Files, plan: &Plan, outdated: Option<&Record>) -> io::Result<()> {
    fs::create_dir(staging)?;
    if let Some(old) = outdated {
        let both: Record = old.iter().chain(files.keys()).cloned().collect();
        fs::write(staging.join(INTERIM_RECORD), record::text(both.iter()))?;
        fs::write(staging.join(record::NAME), record::text(files.keys()))?;
    }
    let changes = plan.changes.par_iter().enumerate();
    changes.try_for_each(|(index, change)| fs::write(staging.join(index.to_string()), change.new))
}

fn commit(root: &Path, plan: &Plan, new_record: bool) -> Result<()> {
    let install = |staged: &str, path: &str| {
        let path = root.join(path);
        replace(&root.join(STAGING).join(staged), &path).with_context(|| cannot("write", &path))
    };
    if new_record {
        install(INTERIM_RECORD, record::NAME)?;
    }
    for path in &plan.obsolete {
        let file = root.join(path);
        remove(&file).with_context(|| cannot("remove", &file))?;
        // Only an empty folder can be removed this way.
        for folder in path.ancestors().skip(1) {
            if folder.as_os_str().is_empty() || fs::remove_dir(root.join(folder)).is_err() {
                break;
            }
        }
    }
    for (index, change) in plan.changes.iter().enumerate() {
        install(&index.to_string(), change.path)?;
    }
    if new_record {
        install(record::NAME, record::NAME)?;
    }
    Ok(())
}

/// A rename replaces a symbolic or hard link, where a write would go through it.
fn replace(staged: &Path, path: &Path) -> io::Result<()> {
    match (fs::rename(staged, path), path.parent()) {
        (Err(error), Some(parent)) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(parent)?;
        }
        // The plan has emptied it of files, or would have refused it.
        (Err(error), _) if error.kind() == ErrorKind::IsADirectory => remove(path)?,
        (outcome, _) => return outcome,
    }
    fs::rename(staged, path)
}

/// Removes whatever is there, without following links.
fn remove(path: &Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        Err(error) => Err(error),
    }
}

fn cannot(verb: &str, path: &Path) -> String {
    format!("cannot {verb} {}; check free space and permissions, then run again", path.display())
}
