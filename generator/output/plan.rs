//! Compares a folder with the files that it should hold, and plans what to write and delete.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;
use walkdir::{FileType, WalkDir};

use super::record::{self, Record};
use super::{Ownership, STAGING, marks, normalized};
use crate::common::Files;

/// All paths are relative to the folder, and none passes through a symbolic link.
pub struct Plan<'a> {
    pub changes: Vec<Change<'a>>,
    /// Ours, and no longer generated.
    pub obsolete: Vec<PathBuf>,
    /// Not ours to delete, though in a subfolder that we generate.
    pub foreign: Vec<PathBuf>,
    /// What was ours before, if the record must be written.
    pub outdated: Option<Record>,
}

pub struct Change<'a> {
    pub path: &'a str,
    pub old: Option<String>,
    pub new: &'a str,
}

/// Everything found, but for the folders that were entered.
type Entries = BTreeMap<PathBuf, FileType>;

impl<'a> Plan<'a> {
    pub fn new(root: &Path, files: &'a Files, ownership: Ownership) -> Result<Self> {
        if let Some(path) = files.keys().find(|path| !record::stays_inside(path)) {
            bail!("{path:?} is not a path inside {}; check the manifest's names", root.display());
        }
        let is_project = ownership == Ownership::Project;
        let stored = record::read(root)?;
        let is_recorded = stored.as_ref().is_some_and(|record| record.iter().eq(files.keys()));
        let record = stored.or_else(|| is_project.then(|| marks::adopt(root)));
        let wanted: BTreeSet<&Path> = files.keys().map(Path::new).collect();
        let listed: BTreeSet<&Path> = record.iter().flatten().map(Path::new).collect();
        let wanted_folders = folders(&wanted);
        let listed_folders = folders(&listed);
        let entries = scan(root, &|folder| {
            record.is_some() && (wanted_folders.contains(folder) || listed_folders.contains(folder))
        })?;
        if let (None, Some(found)) = (&record, entries.keys().next()) {
            bail!(
                "{} is not empty (it holds {}), and codegen did not write it; \
                 give --out a new or empty folder",
                root.display(),
                found.display()
            );
        }

        let (mut obsolete, mut foreign) = (Vec::new(), Vec::new());
        for (path, kind) in &entries {
            // Nothing is lost where the file is already right, or says that it is generated.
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
            let hidden = path.file_name().is_some_and(|n| n.as_encoded_bytes().starts_with(b"."));
            // A crate's root is where Cargo and the user keep things of their own.
            let is_wholly_generated = |folder: &Path| {
                wanted_folders.contains(folder) && !wanted.contains(&*folder.join("Cargo.toml"))
            };
            if !hidden && path.parent().is_some_and(is_wholly_generated) {
                foreign.push(path.clone());
            }
        }
        let changes = changes(root, files, &entries)?;
        let outdated = (!is_recorded).then(|| record.unwrap_or_default());
        Ok(Self { changes, obsolete, foreign, outdated })
    }
}

/// The subfolders that hold these files, at any depth.
fn folders<'a>(files: &BTreeSet<&'a Path>) -> BTreeSet<&'a Path> {
    let parents = files.iter().flat_map(|file| file.ancestors().skip(1));
    parents.filter(|folder| !folder.as_os_str().is_empty()).collect()
}

fn scan(root: &Path, enter: &dyn Fn(&Path) -> bool) -> Result<Entries> {
    let mut entries = Entries::new();
    let mut walk = WalkDir::new(root).min_depth(1).into_iter();
    ensure!(!root.is_file(), "cannot list {} as a folder", root.display());
    while let Some(entry) = walk.next().filter(|_| root.exists()) {
        let entry = entry.with_context(|| format!("cannot list {} as a folder", root.display()))?;
        let (path, kind) = (entry.path().strip_prefix(root)?, entry.file_type());
        let is_ours =
            path == Path::new(STAGING) || (path == Path::new(record::NAME) && kind.is_file());
        if kind.is_dir() {
            if !is_ours && enter(path) {
                continue;
            }
            walk.skip_current_dir();
        }
        entries.extend((!is_ours).then(|| (path.to_owned(), kind)));
    }
    Ok(entries)
}

fn changes<'a>(root: &Path, files: &'a Files, entries: &Entries) -> Result<Vec<Change<'a>>> {
    let compare = |path: &'a str, new: &'a str| {
        if !entries.get(Path::new(path)).is_some_and(FileType::is_file) {
            return Ok(Some(Change { path, old: None, new }));
        }
        let file = root.join(path);
        let old = fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        let old = (old != new.as_bytes()).then(|| normalized(&old)).filter(|old| old != new);
        Ok(old.map(|old| Change { path, old: Some(old), new }))
    };
    files.par_iter().filter_map(|(path, new)| compare(path, new).transpose()).collect()
}
