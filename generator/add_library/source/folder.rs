//! Reads a library's headers and shared libraries from the folder given to `--folder`.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::distribution::{Distribution, Packaging};
use crate::common::paths::relative;
use crate::fetch;
use crate::model::{Os, Release, Target};
use crate::project::Home;

/// The folder may be an installation with an `include` subfolder, that subfolder itself, or any
/// folder of headers.
pub fn distribution(home: &Home, given: &Path, release: Release) -> Result<Distribution> {
    let origin = given.display().to_string();
    ensure!(given.is_dir(), "{origin} is not a folder; check --folder");
    let folder = given.canonicalize()?;
    let (root, include) = match folder.parent() {
        _ if folder.join("include").is_dir() => (&*folder, folder.join("include")),
        Some(parent) if folder.ends_with("include") => (parent, folder.clone()),
        _ => (&*folder, folder.clone()),
    };
    let project = home.root.canonicalize()?;
    let manifest_path = match given.is_relative() || include.starts_with(&project) {
        true => relative(&include, &project)?,
        false => {
            let mut path = std::path::absolute(given)?;
            path.extend((folder != include).then_some("include"));
            let invalid = || format!("the path {origin} is not valid Unicode; rename the folder");
            path.to_str().with_context(invalid)?.to_owned()
        }
    };
    let (binaries, packaging) = (fetch::binaries_under(root), Packaging::Folder(manifest_path));
    let is_windows = !binaries.is_empty() && binaries.iter().all(|file| file.os == Os::Windows);
    let target = if is_windows { Target::WindowsX64 } else { Target::LinuxX64 };
    Ok(Distribution { origin, release, target, include, binaries, packaging })
}
