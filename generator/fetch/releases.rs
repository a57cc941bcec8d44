//! A release as the user named it in, the release and its contents out, from the toolkit's wheel.

use anyhow::{Context, Result, bail, ensure};

use super::cache::Writer;
use super::pip::{Outcome, Pip};
use super::{metadata, wheel};
use crate::lock::Contents;
use crate::manifest::{Manifest, Wanted};
use crate::model::{Release, Target};
use crate::progress;

pub fn look_up(
    pip: &Pip,
    cache: &Writer,
    manifest: &Manifest,
    wanted: Wanted,
) -> Result<(Release, Contents)> {
    let name = &manifest.toolkit.wheel;
    let requirement = match wanted {
        Wanted::Exact(release) => format!("{name}=={release}"),
        Wanted::Line(line) => format!("{name}=={line}.*"),
    };
    progress::step(format_args!("Looking up {requirement} with pip"));
    let folder = cache.scratch()?;
    if let Outcome::NotFound { versions, .. } =
        pip.download(&[requirement], Target::LinuxX64, folder.path(), &|_| {})?
    {
        let exist = versions.iter().filter_map(|version| version.parse::<Release>().ok());
        let exist = progress::list(exist.filter(|release| names_wheels(manifest, release.major)));
        ensure!(
            !exist.is_empty(),
            "pip finds no release of {name}, so {wanted} cannot be looked up. Check the network, \
             and the index that `pip config list` shows"
        );
        bail!("there is no release {wanted}; the releases are {exist}");
    }
    let (path, version) = wheel::find(folder.path(), name)?;
    let release: Release = version.parse().ok().with_context(|| {
        format!("{wanted} is only out as {version}; name its components under [prereleases] in the manifest")
    })?;
    let metadata =
        wheel::metadata(&path).with_context(|| format!("cannot use {name}=={version}"))?;
    let contents = metadata::contents(&metadata);
    ensure!(
        !contents.is_empty(),
        "{name}=={version} lists no components; name them under [prereleases] in the manifest"
    );
    Ok((release, contents))
}

pub fn names_wheels(manifest: &Manifest, major: u16) -> bool {
    manifest.components.values().any(|component| component.wheel.contains_key(&major))
}
