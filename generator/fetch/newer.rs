//! Asks the package index for releases and component versions that are newer than the manifest's.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};

use super::pip::{self, PipResult};
use super::{Fetcher, Network};
use crate::common::{parallel, progress};
use crate::model::{Release, Target};
use crate::project::lock::Wheel;
use crate::project::manifest::{Version, WheelName};

/// pip has no stable command that lists versions, but its error lists them when the requested
/// version does not exist.
const NO_VERSION: &str = "0.0.0.dev0+none";

pub enum Newer {
    /// The newest patch of a minor release that the manifest lacks. `after` is the manifest's
    /// closest earlier release.
    Release { after: Release, release: Release },
    /// A later patch of a release in the manifest, or the final version of one of its pre-releases.
    Patch { pinned: Release, release: Release },
    /// A newer wheel of a component that is versioned separately from the toolkit, such as NCCL.
    /// `release` is the manifest's newest release in the major release that the wheel is for.
    Component { name: String, release: Release, pinned: Wheel, version: Version },
}

impl Fetcher<'_> {
    /// Lists the available updates: releases first, oldest first, and then components. Yanked and
    /// declined versions are left out. Nothing is downloaded.
    pub fn newer(&self) -> Result<Vec<Newer>> {
        ensure!(
            self.network == Network::Allowed,
            "looking for newer versions needs the package index; run without --offline"
        );
        let (toolkit, components) = (&self.manifest.toolkit.wheel, self.versioned_components()?);
        let wheels = components.iter().map(|(.., wheel)| &wheel.name);
        let wheels: BTreeSet<&WheelName> = wheels.chain([toolkit]).collect();
        progress::step(format_args!("Looking up {} with pip", progress::list(&wheels)));
        let listed = parallel::try_map(wheels, |name| Ok((name, versions(name)?)))?;
        let listed = BTreeMap::from_iter(listed);

        // For each release or component to update, the candidate versions, oldest first.
        let mut choices: Vec<Vec<(&WheelName, &Version, Newer)>> = Vec::new();
        let releases = listed[toolkit]
            .iter()
            .filter_map(|version| Some((version.to_string().parse::<Release>().ok()?, version)));
        let releases = Vec::from_iter(releases);
        for patches in releases.chunk_by(|a, b| a.0.minor_release() == b.0.minor_release()) {
            let candidates = patches.iter().filter_map(|&(release, version)| {
                Some((toolkit, version, self.newer_release(release)?))
            });
            choices.push(candidates.collect());
        }
        for (name, release, pinned) in &components {
            let excluded = &self.manifest.components[*name].exclude;
            let usable = listed[&pinned.name].iter().filter(|version| {
                version_rank(version) > version_rank(&pinned.version)
                    && !excluded.keys().any(|excluded| excluded.is_same(version))
            });
            let candidates = usable.map(|version| {
                let newer = Newer::Component {
                    name: (*name).to_owned(),
                    release: *release,
                    pinned: pinned.clone(),
                    version: version.clone(),
                };
                (&pinned.name, version, newer)
            });
            choices.push(candidates.collect());
        }
        let newest = parallel::try_map(choices, |candidates| {
            for (wheel, version, newer) in candidates.into_iter().rev() {
                if !pip::is_yanked(wheel, version, Target::LinuxX64)? {
                    return Ok(Some(newer));
                }
            }
            Ok(None)
        });
        Ok(newest?.into_iter().flatten().collect())
    }

    /// Classifies a published release as an update, or returns `None` if the project does not need
    /// it.
    fn newer_release(&self, release: Release) -> Option<Newer> {
        if self.manifest.declined.contains_key(&release) {
            return None;
        }
        let (committed, minor) = (&self.manifest.releases, release.minor_release());
        let (earlier, later) =
            committed.split_at(committed.partition_point(|other| other.minor_release() <= minor));
        let pinned = *earlier.last()?;
        if pinned.minor_release() == minor {
            let is_now_final = release == pinned && self.manifest.prereleases.contains_key(&pinned);
            return (release > pinned || is_now_final).then_some(Newer::Patch { pinned, release });
        }
        // A gap between two listed releases of one major release is deliberate, so it is not
        // reported.
        let is_next = later
            .first()
            .is_none_or(|next| pinned.major == release.major && next.major != release.major);
        is_next.then_some(Newer::Release { after: pinned, release })
    }

    /// The components in use that are versioned separately from the toolkit. Each is listed once
    /// per major release, with the manifest's newest release in that major release, and the wheel
    /// it uses.
    fn versioned_components(&self) -> Result<Vec<(&str, Release, Wheel)>> {
        let manifest = self.manifest;
        let libraries = manifest.committed()?.libraries;
        let mut found = Vec::new();
        for (name, component) in &manifest.components {
            if !libraries
                .iter()
                .any(|library| manifest.libraries[library].components.contains(name))
            {
                continue;
            }
            for major in component.version.keys().filter(|_| component.folder.is_none()) {
                let last = manifest.releases.iter().rfind(|release| release.major == *major);
                found.extend(last.and_then(|&release| {
                    Some((name.as_str(), release, self.planner(release).wheel(name)?.0))
                }));
            }
        }
        Ok(found)
    }
}

/// The versions that have a wheel for Linux x86-64, oldest first, without pre-releases.
fn versions(name: &WheelName) -> Result<Vec<Version>> {
    let (folder, asked) = (tempfile::tempdir()?, [format!("{name}=={NO_VERSION}")]);
    let outcome =
        pip::download(&asked, Target::LinuxX64, folder.path(), &|line| progress::step(line));
    match outcome.with_context(|| format!("cannot list the versions of {name}"))? {
        PipResult::NotFound { versions, .. } if !versions.is_empty() => {
            let versions = versions.into_iter().filter_map(|text| Version::try_from(text).ok());
            Ok(versions.filter(|version| version_rank(version).1.is_some()).collect())
        }
        _ => bail!(
            "pip finds no version of {name}, so codegen cannot check for newer ones. Check the \
             network, and the index that `pip config list` shows"
        ),
    }
}

/// A sort key for versions. Among equal numbers, a pre-release sorts first, then the final release,
/// and then its `.postN` releases.
pub fn version_rank(version: &Version) -> (Vec<u64>, Option<u64>) {
    let text = version.to_string();
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let mut numbers: Vec<u64> =
        text[..end].split('.').filter_map(|part| part.parse().ok()).collect();
    while numbers.pop_if(|number| *number == 0).is_some() {}
    let stage = match &text[end..] {
        "" => Some(0),
        rest => {
            rest.strip_prefix("post").and_then(|number| number.parse::<u64>().ok()?.checked_add(1))
        }
    };
    (numbers, stage)
}
