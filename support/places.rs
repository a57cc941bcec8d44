//! Works out the folders where a library may be, from the environment and the known layouts.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::release::number;
use super::{Spec, os};

/// The value of a variable, unless it is empty or the process must not trust its environment.
pub(super) fn variable(name: &str) -> Option<OsString> {
    match std::env::var_os(name) {
        Some(value) if !value.is_empty() && !os::is_privileged() => Some(value),
        _ => None,
    }
}

/// The entries of a variable such as `PATH`, relative and empty ones included.
pub(super) fn entries(name: &str) -> Vec<PathBuf> {
    let mut entries = Vec::new();
    if let Some(value) = variable(name) {
        for entry in std::env::split_paths(&value) {
            entries.push(entry);
        }
    }
    entries
}

/// The entries of `folder` whose names fit `pattern`, those with the highest numbers first.
pub(super) fn matching(folder: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut found: Vec<PathBuf> = Vec::new();
    let Ok(listing) = folder.read_dir() else { return found };
    for entry in listing {
        let Ok(entry) = entry else { break };
        if fits(entry.file_name().as_encoded_bytes(), pattern.as_bytes()) {
            // An insertion, since `sort` would double the time that this module takes to compile.
            let path = entry.path();
            let mut index = 0;
            while index < found.len() && is_later(bytes(&found[index]), bytes(&path)) {
                index += 1;
            }
            found.insert(index, path);
        }
    }
    found
}

pub(super) fn bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

fn fits(name: &[u8], pattern: &[u8]) -> bool {
    match (name, pattern) {
        (_, [b'*', end @ ..]) => name.ends_with(end),
        ([a, name @ ..], [b, pattern @ ..]) => a == b && fits(name, pattern),
        _ => name.is_empty() && pattern.is_empty(),
    }
}

/// Compares digits as numbers, so that 13.10 is later than 13.9.
fn is_later(mut a: &[u8], mut b: &[u8]) -> bool {
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        (a, b) = match (number(a), number(b)) {
            ((Some(m), _), (Some(n), _)) if m != n => return m > n,
            ((Some(_), a_rest), (Some(_), b_rest)) => (a_rest, b_rest),
            _ if x != y => return x > y,
            _ => (a_rest, b_rest),
        };
    }
    !a.is_empty()
}

/// Joins a path written with `/`, in the platform's own spelling.
fn join(base: &Path, relative: &str) -> PathBuf {
    let mut path = base.to_path_buf();
    for part in Path::new(relative) {
        path.push(Path::new(part));
    }
    path
}

/// The paths under `root` that fit a relative pattern, each of whose names may have one `*`.
pub(super) fn expand(root: &Path, pattern: &Path) -> Vec<PathBuf> {
    let (Some(above), Some(name)) = (pattern.parent(), pattern.file_name()) else {
        return vec![root.to_path_buf()];
    };
    let (name, mut found) = (name.to_str().unwrap_or(""), Vec::new());
    for folder in &expand(root, above) {
        if name.as_bytes().contains(&b'*') {
            found.append(&mut matching(folder, name));
        } else {
            found.push(folder.join(Path::new(name)));
        }
    }
    found
}

pub(super) fn same_file(a: &Path, b: &Path) -> bool {
    matches!((a.canonicalize(), b.canonicalize()), (Ok(a), Ok(b)) if a == b)
}

/// Where a file really is, if links on the way to it make that another path.
pub(super) fn behind_link(file: &Path) -> Option<PathBuf> {
    // On Windows every real path has another spelling.
    match file.canonicalize() {
        Ok(real) if file.is_symlink() || !cfg!(windows) && real != file => Some(real),
        _ => None,
    }
}

/// The site-packages folders of a Python environment.
pub(super) fn site_packages(prefix: &Path) -> Vec<PathBuf> {
    let mut sites = Vec::new();
    if cfg!(windows) {
        sites.push(join(prefix, "Lib/site-packages"));
    } else {
        for python in &matching(&join(prefix, "lib"), "python3*") {
            sites.push(join(python, "site-packages"));
        }
    }
    sites
}

/// The root of the library's wheel, which is laid out as a toolkit is.
pub(super) fn wheel(spec: &Spec, site: &Path) -> Option<PathBuf> {
    Some(in_site(site, spec.wheel_folder?))
}

pub(super) fn in_site(site: &Path, wheel_folder: &str) -> PathBuf {
    let (vendor, own) = under_site(wheel_folder);
    join(&join(site, vendor), own)
}

/// The site-packages folder, if `root` is that of the library's wheel.
pub(super) fn site_of<'a>(spec: &Spec, root: &'a Path) -> Option<&'a Path> {
    let (vendor, own) = under_site(spec.wheel_folder?);
    strip(strip(root, own)?, vendor)
}

/// A wheel's folder is in `nvidia`, or beside it after `../`. Then `nvidia` need not exist.
fn under_site(wheel_folder: &str) -> (&str, &str) {
    match wheel_folder.strip_prefix("../") {
        Some(own) => ("", own),
        None => ("nvidia", wheel_folder),
    }
}

/// The folders under a toolkit's root that may hold the library.
pub(super) fn folders(spec: &Spec, root: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for folder in os::LIBRARY_FOLDERS {
        if let Some(own) = spec.toolkit_folder {
            folders.push(join(&join(root, own), folder));
        }
        folders.push(join(root, folder));
    }
    folders
}

/// The root under which `spec`'s library would be, in the toolkit or the set of wheels that has
/// `supplier`'s library in `folder`.
pub(super) fn same_toolkit(spec: &Spec, supplier: &Spec, folder: &Path) -> Option<PathBuf> {
    let mut root = folder;
    for known in os::LIBRARY_FOLDERS {
        if let Some(above) = strip(folder, known)
            && bytes(above).len() < bytes(root).len()
        {
            root = above;
        }
    }
    if let Some(site) = site_of(supplier, root) {
        return wheel(spec, site);
    }
    Some(strip(root, supplier.toolkit_folder.unwrap_or("")).unwrap_or(root).to_path_buf())
}

pub(super) fn strip<'a>(mut path: &'a Path, end: &str) -> Option<&'a Path> {
    if !path.ends_with(Path::new(end)) {
        return None;
    }
    for _ in Path::new(end) {
        path = path.parent()?;
    }
    Some(path)
}
