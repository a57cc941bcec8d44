//! The folder layouts of toolkits, Python environments and NVIDIA's wheels.

use std::path::{Path, PathBuf};

use super::paths::{self, join, strip_suffix};
use crate::support::library::Spec;
use crate::support::os;

/// The site-packages folders of a Python environment, newest Python first.
pub(super) fn site_packages(prefix: &Path) -> Vec<PathBuf> {
    let pattern = if cfg!(windows) { "Lib/site-packages" } else { "lib/python3*/site-packages" };
    paths::expand(prefix, &[pattern])
}

/// The folder that a wheel installs into, which is laid out like a toolkit.
pub(super) fn wheel_root(site: &Path, wheel_folder: &str) -> PathBuf {
    join(site, &relative_to_site(wheel_folder))
}

/// The site-packages folder, if `root` is the folder of the library's wheel.
pub(super) fn site_of<'a>(spec: &Spec, root: &'a Path) -> Option<&'a Path> {
    strip_suffix(root, &relative_to_site(spec.wheel_folder?))
}

/// `wheel_folder` is relative to `nvidia/`. A leading `../` is resolved here, because `nvidia/` may
/// not exist.
fn relative_to_site(wheel_folder: &str) -> String {
    match wheel_folder.strip_prefix("../") {
        Some(folder) => String::from(folder),
        None => format!("nvidia/{wheel_folder}"),
    }
}

/// The folders under a toolkit's root that may contain the library.
pub(super) fn library_folders(spec: &Spec, root: &Path) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    for folder in os::LIBRARY_FOLDERS {
        if let Some(own_folder) = spec.toolkit_folder {
            folders.push(join(&join(root, own_folder), folder));
        }
        folders.push(join(root, folder));
    }
    folders
}

/// Given that the library `other` is in `folder`, returns the root under which the same toolkit or
/// set of wheels would have the library `spec`.
pub(super) fn root_in_same_toolkit(spec: &Spec, other: &Spec, folder: &Path) -> Option<PathBuf> {
    // The longest match wins, since `targets/x86_64-linux/lib` also ends with `lib`.
    let mut root = folder;
    for suffix in os::LIBRARY_FOLDERS {
        if let Some(above) = strip_suffix(folder, suffix) {
            root = root.min(above);
        }
    }
    if let Some(site) = site_of(other, root) {
        return Some(wheel_root(site, spec.wheel_folder?));
    }
    Some(strip_suffix(root, other.toolkit_folder.unwrap_or("")).unwrap_or(root).to_path_buf())
}
