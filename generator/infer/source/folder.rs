//! Takes a library's files from a folder.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::{Kind, Supply};
use crate::fetch;
use crate::model::{Os, Release, Target};
use crate::project::Home;

/// The folder is an installation that has an `include`, or that `include` itself, or a flat one.
pub fn supply(home: &Home, typed: &Path, release: Release) -> Result<Supply> {
    let origin = typed.display().to_string();
    ensure!(typed.is_dir(), "{origin} is not a folder; check --folder");
    let folder = typed.canonicalize()?;
    let (root, include) = match folder.parent() {
        _ if folder.join("include").is_dir() => (&*folder, folder.join("include")),
        Some(parent) if folder.ends_with("include") => (parent, folder.clone()),
        _ => (&*folder, folder.clone()),
    };
    let project = home.root.canonicalize()?;
    let shared = project.ancestors().enumerate().find(|(_, it)| include.starts_with(it));
    let spelled = match shared.filter(|(above, _)| *above == 0 || typed.is_relative()) {
        Some((above, shared)) => {
            let below = include.strip_prefix(shared)?.iter().map(|it| it.to_str());
            let parts = std::iter::repeat_n(Some(".."), above).chain(below);
            parts.collect::<Option<Vec<_>>>().map(|parts| parts.join("/"))
        }
        None => std::path::absolute(typed)?.to_str().map(|typed| match folder == include {
            true => typed.to_owned(),
            false => format!("{}/include", typed.trim_end_matches('/')),
        }),
    };
    let spelled = spelled.with_context(|| format!("{origin} is not Unicode; rename it"))?;
    let (binaries, kind) = (fetch::binaries_under(root), Kind::Folder(spelled));
    let is_windows = binaries.iter().any(|it| it.os == Os::Windows)
        && binaries.iter().all(|it| it.os == Os::Windows);
    let target = if is_windows { Target::WindowsX64 } else { Target::LinuxX64 };
    Ok(Supply { origin, release, target, include, binaries, kind })
}
