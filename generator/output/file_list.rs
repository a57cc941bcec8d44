//! Reads and writes `.codegen-files`, which lists the files that codegen generated in a folder.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use crate::common::files::normalized;

pub const NAME: &str = ".codegen-files";
const MAGIC: &str = "ctk-codegen files ";
const VERSION: u32 = 1;

/// Relative paths, with `/` as the separator.
pub type FileList = BTreeSet<String>;

pub fn read(root: &Path) -> Result<Option<FileList>> {
    let path = root.join(NAME);
    if !path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) {
        return Ok(None);
    }
    let bytes = fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?;
    parse(&normalized(&bytes)).map(Some).with_context(|| format!("cannot use {}", path.display()))
}

/// The paths of the files that codegen generated in the folder `root`.
pub fn listed_files(root: &Path) -> Result<Vec<PathBuf>> {
    Ok(read(root)?.iter().flatten().map(|path| root.join(path)).collect())
}

fn parse(text: &str) -> Result<FileList> {
    const REMEDY: &str = "restore it, or generate into an empty folder";
    let mut lines = text.lines();
    match lines.next().and_then(|line| line.strip_prefix(MAGIC)?.parse::<u32>().ok()) {
        Some(VERSION) => {}
        Some(version) if version > VERSION => {
            bail!("it has format {version}, and this codegen reads {VERSION}; update ctk-codegen")
        }
        _ => bail!("line 1 is not `{MAGIC}{VERSION}`; {REMEDY}"),
    }
    let mut list = FileList::new();
    for (line, number) in lines.zip(2..) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        ensure!(!line.starts_with("<<<<<<<"), "line {number} starts a merge conflict; resolve it");
        ensure!(stays_inside(line), "line {number} is not a path inside the folder; {REMEDY}");
        list.insert(line.to_owned());
    }
    Ok(list)
}

pub fn text<'a>(paths: impl Iterator<Item = &'a String>) -> String {
    let head = format!("{MAGIC}{VERSION}\n# codegen replaces and deletes these files only.\n");
    paths.fold(head, |text, path| text + path + "\n")
}

/// Whether the path stays inside the folder that it is joined to, on every platform.
pub fn stays_inside(path: &str) -> bool {
    !path.contains(|c: char| c == '\\' || c == ':' || c.is_control())
        && path.split('/').all(|part| !matches!(part, "" | "." | ".."))
}
