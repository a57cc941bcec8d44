//! Compares a folder with the files that it should contain, and plans what to write and delete.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use walkdir::{FileType, WalkDir};

use super::file_list::{self, FileList};
use super::folder::STAGING;
use super::marks;
use crate::common::files::normalized;
use crate::common::{Files, parallel};

/// Which files codegen may replace or delete, besides those listed in the folder's
/// `.codegen-files`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ownership {
    /// A project's `generated/`, whose `.codegen-files` may be missing, or incomplete after a
    /// merge. A file with a `@generated` line may be replaced, and deleted too if that list is
    /// missing.
    Project,
    /// An `--out` folder, in which no other file is touched.
    Out,
}

/// The changes that bring a folder up to date. All paths are relative to the folder, and none
/// passes through a symbolic link.
pub struct UpdatePlan<'a> {
    pub changes: Vec<FileChange<'a>>,
    /// Files that codegen wrote earlier and no longer generates.
    pub obsolete: Vec<PathBuf>,
    /// Files in a generated subfolder that codegen did not write, and so must not delete.
    pub foreign: Vec<PathBuf>,
    /// The previous file list, if it differs from the new one and so has to be rewritten.
    pub outdated_list: Option<FileList>,
}

pub struct FileChange<'a> {
    pub path: &'a str,
    pub old: Option<String>,
    pub new: &'a str,
}

/// Every file and link that was found, and every folder that was not searched.
type FolderEntries = BTreeMap<PathBuf, FileType>;

impl<'a> UpdatePlan<'a> {
    pub fn new(root: &Path, files: &'a Files, ownership: Ownership) -> Result<Self> {
        if let Some(path) = files.keys().find(|path| !file_list::stays_inside(path)) {
            bail!("{path:?} is not a path inside {}; check the manifest's names", root.display());
        }
        let is_project = ownership == Ownership::Project;
        let stored = file_list::read(root)?;
        let is_list_current = stored.as_ref().is_some_and(|list| list.iter().eq(files.keys()));
        let list = stored.or_else(|| is_project.then(|| marks::adopt(root)));
        let wanted: BTreeSet<&Path> = files.keys().map(Path::new).collect();
        let listed: BTreeSet<&Path> = list.iter().flatten().map(Path::new).collect();
        let wanted_folders = folders(&wanted);
        let listed_folders = folders(&listed);
        let entries = scan(root, &|folder| {
            list.is_some() && (wanted_folders.contains(folder) || listed_folders.contains(folder))
        })?;
        if let (None, Some(found)) = (&list, entries.keys().next()) {
            bail!(
                "{} is not empty (it contains {}), and codegen did not write it; give --out a new \
                 or empty folder",
                root.display(),
                found.display()
            );
        }

        let (mut obsolete, mut foreign) = (Vec::new(), Vec::new());
        for (path, kind) in &entries {
            // codegen may take over a file that `.codegen-files` does not list, if the file already
            // has the right text or is marked as generated.
            let may_claim = |(path, text): (&String, &String)| {
                (is_project && marks::is_marked(root, path))
                    || fs::read(root.join(path)).is_ok_and(|old| normalized(&old) == *text)
            };
            let in_place = || files.get_key_value(&path.to_str()?.replace('\\', "/"));
            if (listed.contains(path.as_path()) && !kind.is_dir())
                || (kind.is_file() && in_place().is_some_and(may_claim))
            {
                obsolete.extend((!wanted.contains(path.as_path())).then(|| path.clone()));
                continue;
            }
            ensure!(
                !wanted_folders.contains(path.as_path())
                    && !path.ancestors().any(|path| wanted.contains(path)),
                "{} is in the way of a generated file, and {}; move it, then run again",
                root.join(path).display(),
                if kind.is_symlink() { "is a symbolic link" } else { "codegen did not write it" }
            );
            let name = path.file_name().unwrap_or_default();
            let hidden = name.as_encoded_bytes().starts_with(b".");
            // Files that codegen did not write are expected in a crate's root, such as
            // `Cargo.lock`.
            let is_wholly_generated = |folder: &Path| {
                wanted_folders.contains(folder) && !wanted.contains(&*folder.join("Cargo.toml"))
            };
            if !hidden && path.parent().is_some_and(is_wholly_generated) {
                foreign.push(path.clone());
            }
        }
        let changes = changes(root, files, &entries)?;
        let outdated_list = (!is_list_current).then(|| list.unwrap_or_default());
        Ok(Self { changes, obsolete, foreign, outdated_list })
    }
}

/// The subfolders that contain these files, at any depth.
fn folders<'a>(files: &BTreeSet<&'a Path>) -> BTreeSet<&'a Path> {
    let parents = files.iter().flat_map(|file| file.ancestors().skip(1));
    parents.filter(|folder| !folder.as_os_str().is_empty()).collect()
}

fn scan(root: &Path, enter: &dyn Fn(&Path) -> bool) -> Result<FolderEntries> {
    let mut entries = FolderEntries::new();
    let mut walk = WalkDir::new(root).min_depth(1).into_iter();
    ensure!(
        !root.is_file(),
        "cannot list {} as a folder; move that file, or choose another path",
        root.display()
    );
    while let Some(entry) = walk.next().filter(|_| root.exists()) {
        let entry = entry.with_context(|| format!("cannot list {} as a folder", root.display()))?;
        let (path, kind) = (entry.path().strip_prefix(root)?, entry.file_type());
        let is_internal =
            path == Path::new(STAGING) || (path == Path::new(file_list::NAME) && kind.is_file());
        if kind.is_dir() {
            if !is_internal && enter(path) {
                continue;
            }
            walk.skip_current_dir();
        }
        entries.extend((!is_internal).then(|| (path.to_owned(), kind)));
    }
    Ok(entries)
}

fn changes<'a>(
    root: &Path,
    files: &'a Files,
    entries: &FolderEntries,
) -> Result<Vec<FileChange<'a>>> {
    let compare = |path: &'a str, new: &'a str| {
        if !entries.get(Path::new(path)).is_some_and(FileType::is_file) {
            return Ok(Some(FileChange { path, old: None, new }));
        }
        let file = root.join(path);
        let old = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        let old = (old != new.as_bytes()).then(|| normalized(&old)).filter(|old| old != new);
        Ok(old.map(|old| FileChange { path, old: Some(old), new }))
    };
    let compared = parallel::map(files, |(path, new)| compare(path, new));
    compared.into_iter().filter_map(Result::transpose).collect()
}
