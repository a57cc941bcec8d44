//! Changes a folder to match a plan.
//!
//! All new files are written to a staging folder before any old file is touched, so a full disk
//! changes nothing. After that there are only renames and deletions, ordered so that the next run
//! can finish the job if this one is killed at any point.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use anyhow::{Context, Result};

use super::file_list::{self, FileList};
use super::folder::STAGING;
use super::plan::UpdatePlan;
use crate::common::{Files, parallel};

/// The file list that is in force while files are being moved. It has both the old and the new
/// files.
const INTERIM_LIST: &str = "interim";

pub fn apply(root: &Path, files: &Files, plan: &UpdatePlan) -> Result<()> {
    let staging = root.join(STAGING);
    let clear = || remove(&staging).with_context(|| cannot("remove", &staging));
    clear()?;
    let outdated_list = plan.outdated_list.as_ref();
    if plan.changes.is_empty() && plan.obsolete.is_empty() && outdated_list.is_none() {
        return Ok(());
    }
    let outcome = stage(&staging, files, plan, outdated_list)
        .with_context(|| {
            format!(
                "cannot write to {}, so nothing in it was changed; check its free space and \
                 permissions",
                root.display()
            )
        })
        .and_then(|()| commit(root, plan, outdated_list.is_some()));
    outcome.and(clear())
}

fn stage(
    staging: &Path,
    files: &Files,
    plan: &UpdatePlan,
    outdated_list: Option<&FileList>,
) -> io::Result<()> {
    fs::create_dir(staging)?;
    if let Some(old) = outdated_list {
        let both: FileList = old.iter().chain(files.keys()).cloned().collect();
        fs::write(staging.join(INTERIM_LIST), file_list::text(both.iter()))?;
        fs::write(staging.join(file_list::NAME), file_list::text(files.keys()))?;
    }
    let written = parallel::map(plan.changes.iter().enumerate(), |(index, change)| {
        fs::write(staging.join(index.to_string()), change.new)
    });
    written.into_iter().collect()
}

fn commit(root: &Path, plan: &UpdatePlan, new_list: bool) -> Result<()> {
    let install = |staged: &str, path: &str| {
        let path = root.join(path);
        replace(&root.join(STAGING).join(staged), &path).with_context(|| cannot("write", &path))
    };
    if new_list {
        install(INTERIM_LIST, file_list::NAME)?;
    }
    for path in &plan.obsolete {
        let file = root.join(path);
        remove(&file).with_context(|| cannot("remove", &file))?;
        // Remove the parent folders that are now empty. `remove_dir` fails on the first that is
        // not.
        for folder in path.ancestors().skip(1) {
            if folder.as_os_str().is_empty() || fs::remove_dir(root.join(folder)).is_err() {
                break;
            }
        }
    }
    for (index, change) in plan.changes.iter().enumerate() {
        install(&index.to_string(), change.path)?;
    }
    if new_list {
        install(file_list::NAME, file_list::NAME)?;
    }
    Ok(())
}

/// Moves a staged file into place. Renaming replaces a symbolic or hard link, whereas writing would
/// change the link's target.
fn replace(staged: &Path, path: &Path) -> io::Result<()> {
    match (fs::rename(staged, path), path.parent()) {
        (Err(error), Some(parent)) if error.kind() == ErrorKind::NotFound => {
            fs::create_dir_all(parent)?;
        }
        // A folder is in the way. It has no files: ours were deleted above, and a file of the user's
        // would have stopped the run before anything was written.
        (Err(error), _) if error.kind() == ErrorKind::IsADirectory => remove(path)?,
        (outcome, _) => return outcome,
    }
    fs::rename(staged, path)
}

/// Removes a file, link or folder, if it exists, without following links.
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
