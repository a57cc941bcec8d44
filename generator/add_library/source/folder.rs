//! Takes a library's files from a folder.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Distribution, Packaging};
use crate::common::paths::relative;
use crate::fetch;
use crate::model::{Os, Release, Target};
use crate::project::Home;

/// The folder is an installation that has an `include`, or that `include` itself, or a flat one.
pub fn distribution(home: &Home, typed: &Path, release: Release) -> Result<Distribution> {
    let origin = typed.display().to_string();
    ensure!(typed.is_dir(), "{origin} is not a folder; check --folder");
    let folder = typed.canonicalize()?;
    let (root, include) = match folder.parent() {
        _ if folder.join("include").is_dir() => (&*folder, folder.join("include")),
        Some(parent) if folder.ends_with("include") => (parent, folder.clone()),
        _ => (&*folder, folder.clone()),
    };
    let project = home.root.canonicalize()?;
    let spelled = match typed.is_relative() || include.starts_with(&project) {
        true => relative(&include, &project)?,
        false => {
            let mut path = std::path::absolute(typed)?;
            path.extend((folder != include).then_some("include"));
            path.to_str().with_context(|| format!("{origin} is not Unicode; rename it"))?.to_owned()
        }
    };
    let (binaries, packaging) = (fetch::binaries_under(root), Packaging::Folder(spelled));
    let is_windows = binaries.iter().any(|it| it.os == Os::Windows)
        && binaries.iter().all(|it| it.os == Os::Windows);
    let target = if is_windows { Target::WindowsX64 } else { Target::LinuxX64 };
    Ok(Distribution { origin, release, target, include, binaries, packaging })
}
