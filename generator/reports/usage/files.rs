//! Reads the files that the user names, and every file that those bring in.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use rayon::prelude::*;

use super::cargo::{self, Dependencies};
use super::code::Usage;
use super::links::{Link, LinkKind};
use super::source::SourceFile;
use super::walk::{is_excluded, rust_files, without_dot};

/// Each of `paths` is a Rust file or a folder. `excluded` are the ends of paths to leave out.
pub fn read(paths: &[PathBuf], excluded: &[PathBuf]) -> Result<Usage> {
    let mut pending = Vec::new();
    for path in paths {
        let shown = path.display();
        ensure!(path.exists(), "{shown} does not exist; name a Rust file, or a folder with some");
        let found = rust_files(path, excluded)?;
        ensure!(
            !found.is_empty(),
            "{shown} has no Rust code; name a `.rs` file, or a folder with some"
        );
        pending.extend(found);
    }
    let (mut files, mut seen, mut manifests) = (Vec::new(), HashSet::new(), BTreeSet::new());
    while !pending.is_empty() {
        let mut unread = Vec::new();
        for path in pending.drain(..) {
            let real = path.canonicalize();
            if seen.insert(real.with_context(|| format!("cannot read {}", path.display()))?) {
                manifests.extend(cargo::manifests_above(&path));
                unread.push(path);
            }
        }
        // Collected in order, so that the same error is reported on every run.
        for file in unread.par_iter().map(|path| SourceFile::read(path)).collect::<Vec<_>>() {
            let file = file?;
            for link in file.links.iter().filter(|link| link.kind != LinkKind::Data) {
                pending.extend(follow(&file.name, link, paths, excluded)?);
            }
            files.push(file);
        }
    }
    let mut dependencies = Dependencies::default();
    manifests.iter().for_each(|manifest| dependencies.add(manifest));
    Ok(Usage::new(files, dependencies))
}

/// The files that a link in the file `from` leads to. `named` are the paths that the user gave.
fn follow(
    from: &str,
    link: &Link,
    named: &[PathBuf],
    excluded: &[PathBuf],
) -> Result<Vec<PathBuf>> {
    // The folders above the file that has the link are being read, whatever they are called.
    let is_left_out = |path: &PathBuf| {
        let parts = without_dot(path).ancestors();
        let mut below = parts.take_while(|part| !Path::new(from).starts_with(part));
        below.any(|part| is_excluded(part, excluded))
    };
    let (left_out, mut found): (Vec<_>, Vec<_>) =
        link.candidates.iter().cloned().partition(is_left_out);
    found.retain(|path| path.is_file());
    let is_settled = !found.is_empty() || !left_out.is_empty() || link.kind != LinkKind::Code;
    let Some(wanted) = link.candidates.first().filter(|_| !is_settled) else { return Ok(found) };

    let (place, name) = (format!("{from}:{}", link.line), wanted.file_name().unwrap_or_default());
    let shown = without_dot(wanted).display();
    if !wanted.to_string_lossy().contains('$') {
        bail!(
            "{place} brings in {shown}, which does not exist; create it, or leave it out with \
             `--exclude {shown}`"
        );
    }
    let stands_for_it = |path: &Path| path.is_file() && path.file_name() == Some(name);
    ensure!(
        named.iter().any(|path| stands_for_it(path)),
        "{place} includes {shown}, which only the build can find; give that file as another path, \
         or leave it out with `--exclude '{shown}'` if it only declares bindings or calls no CUDA"
    );
    Ok(found)
}
