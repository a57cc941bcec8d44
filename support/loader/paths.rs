//! Helpers for paths, wildcards and environment variables.

use std::path::{Path, PathBuf};

use crate::support::os;
use crate::support::version::split_number;

/// The value of an environment variable, unless it is empty or the process is privileged and so
/// must not trust its environment.
pub(super) fn variable(name: &str) -> Option<PathBuf> {
    match std::env::var_os(name) {
        Some(value) if !value.is_empty() && !os::is_privileged() => Some(PathBuf::from(value)),
        _ => None,
    }
}

/// The folders in an environment variable such as `PATH`, including the relative and empty ones.
pub(super) fn path_list(name: &str) -> Vec<PathBuf> {
    let mut entries = Vec::new();
    if let Some(value) = variable(name) {
        for entry in std::env::split_paths(&value) {
            entries.push(entry);
        }
    }
    entries
}

/// Appends a relative path that is written with `/`, using the platform's own separator.
pub(super) fn join(base: &Path, relative: &str) -> PathBuf {
    let mut path = base.to_path_buf();
    for component in Path::new(relative) {
        path.push(Path::new(component));
    }
    path
}

/// Removes `suffix` from the end of the path, or returns `None` if the path does not end with it.
pub(super) fn strip_suffix<'a>(mut path: &'a Path, suffix: &str) -> Option<&'a Path> {
    if !path.ends_with(Path::new(suffix)) {
        return None;
    }
    for _ in Path::new(suffix) {
        path = path.parent()?;
    }
    Some(path)
}

/// The files and folders in `folder` whose names match a pattern with at most one `*`, highest
/// version first.
pub(super) fn matching(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    let Ok(mut entries) = folder.read_dir() else { return found };
    while let Some(Ok(entry)) = entries.next() {
        let name = entry.file_name();
        let is_match = match pattern.split_once('*') {
            Some((start, end)) => (name.as_encoded_bytes().strip_prefix(start.as_bytes()))
                .is_some_and(|rest| rest.ends_with(end.as_bytes())),
            None => name == pattern,
        };
        if is_match {
            found.push(entry.path());
        }
    }
    found.sort_unstable_by(|a, b| numbers_in(b).cmp(&numbers_in(a)).then(b.cmp(a)));
    found
}

/// The numbers in a path, by which `cuda-13.10` sorts after `cuda-13.9`.
fn numbers_in(path: &Path) -> Vec<u16> {
    let mut numbers = Vec::new();
    for digits in path.as_os_str().as_encoded_bytes().split(|byte| !byte.is_ascii_digit()) {
        if let Some((number, _)) = split_number(digits) {
            numbers.push(number);
        }
    }
    numbers
}

/// Expands relative patterns, in which each component may contain one `*`, into paths under `root`.
pub(super) fn expand(root: &Path, patterns: &[&str]) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for pattern in patterns {
        let mut paths = vec![root.to_path_buf()];
        for name in pattern.split('/') {
            for parent in &std::mem::take(&mut paths) {
                match name.contains('*') {
                    true => paths.append(&mut matching(parent, name)),
                    false => paths.push(join(parent, name)),
                }
            }
        }
        found.append(&mut paths);
    }
    found
}

pub(crate) fn same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

/// The file's real path, if the file or one of its folders is a symbolic link.
pub(super) fn link_target(file: &Path) -> Option<PathBuf> {
    // On Windows a canonical path always differs from the original, by its `\\?\` prefix.
    match file.canonicalize() {
        Ok(real) if file.is_symlink() || !cfg!(windows) && real != file => Some(real),
        _ => None,
    }
}
