//! Reads a library's headers and shared libraries from its wheels for Linux and Windows.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Error, Result, anyhow, ensure};
use walkdir::WalkDir;

use super::distribution::{Distribution, Packaging, VersionedBy, WheelInfo};
use crate::add_library::follow_ups::FollowUps;
use crate::fetch::Fetcher;
use crate::model::{Os, Release, Target};
use crate::project::lock::Shipped;
use crate::project::manifest::{Version, WheelName};

/// The value of `--wheel`: `NAME` or `NAME==VERSION`.
#[derive(Clone, Debug)]
pub struct WheelSpec {
    pub(super) name: WheelName,
    version: Option<Version>,
}

impl FromStr for WheelSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, version) = text.split_once('=').map_or((text, None), |(a, b)| (a, Some(b)));
        ensure!(
            !name.ends_with(".whl"),
            "--wheel takes a package name, not a file; to use a .whl file, unzip it and pass \
             --folder"
        );
        let version = version.map(|version| version.trim_start_matches('=').to_owned().try_into());
        Ok(Self { name: name.to_owned().try_into()?, version: version.transpose()? })
    }
}

/// The major release of CUDA that a wheel is built for: the only one whose toolkits list the wheel,
/// or else the number that ends its name. `None` if the wheel may suit any major release.
pub fn major_of(fetcher: &Fetcher, name: &WheelName) -> Option<u16> {
    let releases = &fetcher.lock.releases;
    let listing = releases.iter().filter(|(_, contents)| contents.contains_key(name));
    let mut majors = BTreeSet::from_iter(listing.map(|(release, _)| release.major));
    if majors.is_empty() {
        let (_, last) = name.as_str().rsplit_once('-')?;
        let number = last.trim_start_matches(char::is_alphabetic).parse::<u16>().ok();
        majors
            .extend(number.filter(|major| releases.keys().any(|release| release.major == *major)));
    }
    majors.pop_first().filter(|_| majors.is_empty())
}

pub fn distribution(
    fetcher: &mut Fetcher,
    WheelSpec { name, version }: &WheelSpec,
    release: Release,
    follow_ups: &mut FollowUps,
) -> Result<Distribution> {
    let shipped =
        fetcher.lock.releases.get(&release).and_then(|contents| contents.get(name)).cloned();
    let targets = shipped.iter().flat_map(|shipped| shipped.targets.clone());
    let target =
        targets.filter(|target| target.os() == Os::Linux).min().unwrap_or(Target::LinuxX64);
    let (bound, mut versioned_by) = match (version, &shipped) {
        (Some(version), _) => (format!("=={version}"), VersionedBy::Itself),
        (None, Some(Shipped { version, .. })) => (format!("=={version}"), VersionedBy::Toolkit),
        (None, None) => (String::new(), VersionedBy::Itself),
    };
    let mut found = fetcher.examine(name, &bound, target)?;
    if versioned_by == VersionedBy::Toolkit && found.is_err() {
        found = fetcher.examine(name, &bound.replacen('=', "<", 1), target)?;
        versioned_by = VersionedBy::Override;
    }
    let linux = found.map_err(|versions| match &versions[..] {
        [] => anyhow!(
            "pip cannot find {name}{bound} for {}; check the name, and the index that `pip config \
             list` shows",
            target.short_name()
        ),
        _ => anyhow!(
            "pip cannot find {name}{bound}; choose one of its versions: {}",
            versions.join(", ")
        ),
    })?;
    let origin = format!("{name}=={}", linux.version);
    if versioned_by == VersionedBy::Override {
        follow_ups.insert(format!(
            "release {release} lists {name}{bound}, which was never published, so [overrides] in \
             the manifest selects {} instead",
            linux.version
        ));
    }
    let windows = fetcher.examine(name, &format!("=={}", linux.version), Target::WindowsX64)?.ok();
    let info = WheelInfo {
        name: name.clone(),
        version: linux.version,
        versioned_by,
        megabytes: linux.bytes / 1_000_000,
        summary: linux.summary,
        portable: windows
            .as_ref()
            .is_some_and(|wheel| texts(&wheel.include) == texts(&linux.include)),
    };
    let binaries =
        linux.binaries.into_iter().chain(windows.into_iter().flat_map(|wheel| wheel.binaries));
    let (include, binaries) = (linux.include, binaries.collect());
    let packaging = Packaging::Wheel(info);
    Ok(Distribution { origin, release, target, include, binaries, packaging })
}

/// The contents of each file under the folder, by relative path, without carriage returns.
fn texts(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let read = |entry: walkdir::DirEntry| {
        let mut bytes = fs::read(entry.path()).ok()?;
        bytes.retain(|byte| *byte != b'\r');
        Some((entry.path().strip_prefix(folder).ok()?.to_owned(), bytes))
    };
    WalkDir::new(folder).into_iter().flatten().filter_map(read).collect()
}
