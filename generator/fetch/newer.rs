//! Asks the index for releases, and for versions of components, that are newer than the manifest's.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use rayon::prelude::*;

use super::pip::{Outcome, Pip};
use super::{Fetcher, Network};
use crate::common::progress;
use crate::model::{Release, Target};
use crate::project::lock::Wheel;
use crate::project::manifest::{Version, WheelName};

/// pip has no stable command that lists versions, but it lists them when asked for one that is not there.
const NO_VERSION: &str = "0.0.0.dev0+none";

pub enum Newer {
    /// The newest patch of a minor release that comes after the committed release `after`.
    Release { after: Release, release: Release },
    /// A later patch of a committed release, or the same one if it is committed as a pre-release.
    Patch { pinned: Release, release: Release },
    /// A component that the toolkit does not version, as the newest release of a major has it.
    Component { name: String, release: Release, pinned: Wheel, version: Version },
}

impl Fetcher<'_> {
    /// Releases come first, oldest first. Yanked and declined versions are left out, and nothing is
    /// downloaded.
    pub fn newer(&self) -> Result<Vec<Newer>> {
        ensure!(self.network == Network::Allowed, "--offline forbids asking the index; drop it");
        let (toolkit, components) = (&self.manifest.toolkit.wheel, self.versioned_components()?);
        let wheels = components.iter().map(|(.., wheel)| &wheel.name);
        let wheels: BTreeSet<&WheelName> = wheels.chain([toolkit]).collect();
        progress::step(format_args!("Looking up {} with pip", progress::list(&wheels)));
        let pip = self.pip()?;
        let listed: Vec<_> = wheels.par_iter().map(|&it| Ok((it, versions(pip, it)?))).collect();
        let listed: BTreeMap<_, _> = listed.into_iter().collect::<Result<_>>()?;

        // For each thing to update, the versions that would do so, oldest first.
        let mut choices: Vec<Vec<(&WheelName, &Version, Newer)>> = Vec::new();
        let releases = listed[toolkit]
            .iter()
            .filter_map(|version| Some((version.to_string().parse::<Release>().ok()?, version)));
        let releases = Vec::from_iter(releases);
        for patches in releases.chunk_by(|a, b| a.0.minor_release() == b.0.minor_release()) {
            let offers = patches.iter().filter_map(|&(release, version)| {
                Some((toolkit, version, self.newer_release(release)?))
            });
            choices.push(offers.collect());
        }
        for (name, release, pinned) in &components {
            let excluded = &self.manifest.components[*name].exclude;
            let usable = listed[&pinned.name].iter().filter(|version| {
                rank(version) > rank(&pinned.version)
                    && !excluded.keys().any(|excluded| excluded.is_same(version))
            });
            let offers = usable.map(|version| {
                let newer = Newer::Component {
                    name: (*name).to_owned(),
                    release: *release,
                    pinned: pinned.clone(),
                    version: version.clone(),
                };
                (&pinned.name, version, newer)
            });
            choices.push(offers.collect());
        }
        let newest = choices.into_par_iter().map(|offers| {
            for (wheel, version, newer) in offers.into_iter().rev() {
                if !pip.is_yanked(wheel, version, Target::LinuxX64)? {
                    return Ok(Some(newer));
                }
            }
            Ok(None)
        });
        newest.filter_map(Result::transpose).collect()
    }

    /// What the release would be to the project. `None` if it has no reason to take it.
    fn newer_release(&self, release: Release) -> Option<Newer> {
        if self.manifest.declined.contains_key(&release) {
            return None;
        }
        let (committed, minor) = (&self.manifest.releases, release.minor_release());
        let (earlier, later) =
            committed.split_at(committed.partition_point(|other| other.minor_release() <= minor));
        let pinned = *earlier.last()?;
        if pinned.minor_release() == minor {
            let is_out = release == pinned && self.manifest.prereleases.contains_key(&pinned);
            return (release > pinned || is_out).then_some(Newer::Patch { pinned, release });
        }
        // A project that passed over a release chose to.
        let is_next = later
            .first()
            .is_none_or(|next| pinned.major == release.major && next.major != release.major);
        is_next.then_some(Newer::Release { after: pinned, release })
    }

    /// Those of the committed libraries, each with the last release of a major and its wheel there.
    fn versioned_components(&self) -> Result<Vec<(&str, Release, Wheel)>> {
        let manifest = self.manifest;
        let libraries = manifest.committed()?.libraries;
        let mut found = Vec::new();
        for (name, component) in &manifest.components {
            if !libraries.iter().any(|it| manifest.libraries[it].components.contains(name)) {
                continue;
            }
            for major in component.version.keys().filter(|_| component.folder.is_none()) {
                let last = manifest.releases.iter().rfind(|it| it.major == *major);
                found.extend(last.and_then(|&release| {
                    Some((name.as_str(), release, self.planner(release).wheel(name)?.0))
                }));
            }
        }
        Ok(found)
    }
}

/// The final versions that have a wheel for Linux x86-64, oldest first.
fn versions(pip: &Pip, name: &WheelName) -> Result<Vec<Version>> {
    let (folder, asked) = (tempfile::tempdir()?, [format!("{name}=={NO_VERSION}")]);
    let outcome =
        pip.download(&asked, Target::LinuxX64, folder.path(), &|line| progress::step(line));
    match outcome.map_err(|error| error.context(format!("cannot list the versions of {name}")))? {
        Outcome::NotFound { versions, .. } if !versions.is_empty() => {
            let versions = versions.into_iter().filter_map(|it| Version::try_from(it).ok());
            Ok(versions.filter(|version| rank(version).1.is_some()).collect())
        }
        _ => bail!(
            "pip finds no version of {name}, so nothing is known of newer ones. Check the network, \
             and the index that `pip config list` shows"
        ),
    }
}

/// Sorts versions: by their numbers, and then a pre-release before the release and its `.postN`.
fn rank(version: &Version) -> (Vec<u64>, Option<u64>) {
    let text = version.to_string();
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let mut numbers: Vec<u64> = text[..end].split('.').filter_map(|it| it.parse().ok()).collect();
    while numbers.pop_if(|number| *number == 0).is_some() {}
    let stage = match &text[end..] {
        "" => Some(0),
        rest => rest.strip_prefix("post").and_then(|it| it.parse::<u64>().ok()?.checked_add(1)),
    };
    (numbers, stage)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_sort_as_pip_sorts_them() {
        let of = |text: &str| rank(&text.to_owned().try_into().unwrap());
        let rising = ["2.9", "2.10.0rc1", "2.10", "2.10.0.post0", "2.10.post2", "2.10.1", "10.0"];
        assert!(rising.windows(2).all(|pair| of(pair[0]) < of(pair[1])));
        assert_eq!(of("2.10"), of("2.10.0.0"));
    }
}
