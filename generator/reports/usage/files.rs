//! Reads the files that the user names, and every file that they include by `mod` or `include!`.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::cargo::{self, Dependencies};
use super::code::Usage;
use super::inclusions::{Inclusion, InclusionKind};
use super::source::RustFile;
use super::walk::{is_excluded, rust_files, without_dot};
use crate::common::parallel;

/// Each of `paths` is a Rust file or a folder. A path that ends with one of `excluded` is skipped.
pub fn read(paths: &[PathBuf], excluded: &[PathBuf]) -> Result<Usage> {
    let mut pending = Vec::new();
    for path in paths {
        let shown = path.display();
        ensure!(
            path.exists(),
            "{shown} does not exist; name a Rust file, or a folder that contains one"
        );
        let found = rust_files(path, excluded)?;
        ensure!(
            !found.is_empty(),
            "{shown} has no Rust code; name a `.rs` file, or a folder that contains one"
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
        // The results are collected in order, so that every run reports the same error.
        for file in parallel::map(&unread, |path| RustFile::read(path)) {
            let file = file?;
            for inclusion in
                file.inclusions.iter().filter(|inclusion| inclusion.kind != InclusionKind::Data)
            {
                pending.extend(follow(&file.name, inclusion, paths, excluded)?);
            }
            files.push(file);
        }
    }
    let mut dependencies = Dependencies::default();
    manifests.iter().for_each(|manifest| dependencies.add(manifest));
    Ok(Usage::new(files, dependencies))
}

/// The files that a `mod` or `include!` in the file `from` refers to. `named` are the paths that
/// the user gave.
fn follow(
    from: &str,
    inclusion: &Inclusion,
    named: &[PathBuf],
    excluded: &[PathBuf],
) -> Result<Vec<PathBuf>> {
    // The folders that contain `from` are already being read, so `--exclude` does not apply to
    // their names.
    let is_left_out = |path: &PathBuf| {
        let parts = without_dot(path).ancestors();
        let mut below = parts.take_while(|part| !Path::new(from).starts_with(part));
        below.any(|part| is_excluded(part, excluded))
    };
    let (left_out, mut found): (Vec<_>, Vec<_>) =
        inclusion.candidates.iter().cloned().partition(is_left_out);
    found.retain(|path| path.is_file());
    let needs_no_file =
        !found.is_empty() || !left_out.is_empty() || inclusion.kind != InclusionKind::Code;
    let Some(wanted) = inclusion.candidates.first().filter(|_| !needs_no_file) else {
        return Ok(found);
    };

    let (place, name) =
        (format!("{from}:{}", inclusion.line), wanted.file_name().unwrap_or_default());
    let shown = without_dot(wanted).display();
    if !wanted.to_string_lossy().contains('$') {
        bail!(
            "{place} includes {shown}, which does not exist; create it, or leave it out with \
             `--exclude {shown}`"
        );
    }
    let is_that_file = |path: &Path| path.is_file() && path.file_name() == Some(name);
    ensure!(
        named.iter().any(|path| is_that_file(path)),
        "{place} includes {shown}, whose location is known only during a build; pass that file as \
         another path, or leave it out with `--exclude '{shown}'` if it only declares bindings or calls no CUDA"
    );
    Ok(found)
}
