//! Takes a library's files from its wheels for Linux and Windows.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use walkdir::WalkDir;

use super::{Distribution, Packaging, VersionedBy, WheelInfo, WheelSpec};
use crate::add_library::follow_ups::FollowUps;
use crate::fetch::Fetcher;
use crate::model::{Os, Release, Target};
use crate::project::lock::Shipped;
use crate::project::manifest::WheelName;

/// The one major release whose toolkits list the wheel, or whose number ends its name.
pub fn major_of(fetcher: &Fetcher, name: &WheelName) -> Option<u16> {
    let releases = &fetcher.lock.releases;
    let listing = releases.iter().filter(|(_, contents)| contents.contains_key(name));
    let mut majors = BTreeSet::from_iter(listing.map(|(release, _)| release.major));
    if majors.is_empty() {
        let (_, last) = name.as_str().rsplit_once('-')?;
        let number = last.trim_start_matches(char::is_alphabetic).parse::<u16>().ok();
        majors.extend(number.filter(|it| releases.keys().any(|release| release.major == *it)));
    }
    majors.pop_first().filter(|_| majors.is_empty())
}

pub fn distribution(
    fetcher: &mut Fetcher,
    WheelSpec { name, version }: &WheelSpec,
    release: Release,
    follow_ups: &mut FollowUps,
) -> Result<Distribution> {
    let shipped = fetcher.lock.releases.get(&release).and_then(|it| it.get(name)).cloned();
    let targets = shipped.iter().flat_map(|it| it.targets.clone());
    let target = targets.filter(|it| it.os() == Os::Linux).min().unwrap_or(Target::LinuxX64);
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
            "pip cannot find {name}{bound} for {}; check the name, and the index that `pip config list` shows",
            target.short_name()
        ),
        _ => anyhow!("pip cannot find {name}{bound}; its versions are {}", versions.join(", ")),
    })?;
    let origin = format!("{name}=={}", linux.version);
    if versioned_by == VersionedBy::Override {
        follow_ups.insert(format!(
            "{release} names {name}{bound}, which is not published; [overrides] takes {} there",
            linux.version
        ));
    }
    let windows = fetcher.examine(name, &format!("=={}", linux.version), Target::WindowsX64)?.ok();
    let facts = WheelInfo {
        name: name.clone(),
        version: linux.version,
        versioned_by,
        megabytes: linux.bytes / 1_000_000,
        summary: linux.summary,
        portable: windows.as_ref().is_some_and(|it| texts(&it.include) == texts(&linux.include)),
    };
    let binaries = linux.binaries.into_iter().chain(windows.into_iter().flat_map(|it| it.binaries));
    let (include, binaries) = (linux.include, binaries.collect());
    Ok(Distribution {
        origin,
        release,
        target,
        include,
        binaries,
        packaging: Packaging::Wheel(facts),
    })
}

/// Each file below the folder, by its name there, with LF line ends.
fn texts(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let read = |entry: walkdir::DirEntry| {
        let mut bytes = fs::read(entry.path()).ok()?;
        bytes.retain(|byte| *byte != b'\r');
        Some((entry.path().strip_prefix(folder).ok()?.to_owned(), bytes))
    };
    WalkDir::new(folder).into_iter().flatten().filter_map(read).collect()
}
