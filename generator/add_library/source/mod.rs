//! Gets the headers and the shared libraries that the user pointed to, for each major release.

mod folder;
mod wheel;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::{Error, Result, bail, ensure};

use crate::add_library::follow_ups::{FollowUps, first_few};
use crate::fetch::{Binary, Fetcher};
use crate::model::{Release, Target};
use crate::project::Home;
use crate::project::manifest::{Manifest, Version, WheelName};

pub enum Source {
    Wheels(Vec<WheelSpec>),
    Folder(PathBuf),
}

/// `NAME` or `NAME==VERSION`.
#[derive(Clone, Debug)]
pub struct WheelSpec {
    name: WheelName,
    version: Option<Version>,
}

impl FromStr for WheelSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, version) = text.split_once('=').map_or((text, None), |(a, b)| (a, Some(b)));
        ensure!(!name.ends_with(".whl"), "give a package's name; or unzip the file for --folder");
        let version = version.map(|it| it.trim_start_matches('=').to_owned().try_into());
        Ok(Self { name: name.to_owned().try_into()?, version: version.transpose()? })
    }
}

/// The library's files for one major release.
#[derive(Clone)]
pub struct Distribution {
    /// How the user knows them.
    pub origin: String,
    /// The release and the target that they are tried with.
    pub release: Release,
    pub target: Target,
    pub include: PathBuf,
    pub binaries: Vec<Binary>,
    pub packaging: Packaging,
}

#[derive(Clone)]
pub enum Packaging {
    Wheel(WheelInfo),
    /// As the manifest spells it.
    Folder(String),
}

#[derive(Clone)]
pub struct WheelInfo {
    pub name: WheelName,
    pub version: Version,
    pub versioned_by: VersionedBy,
    pub megabytes: u64,
    pub summary: String,
    /// Whether Windows has the same headers.
    pub portable: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum VersionedBy {
    Itself,
    Toolkit,
    /// The toolkit, which in this release names a version that was never published.
    Override,
}

/// The newest major release comes first.
pub fn distributions(
    manifest: &Manifest,
    home: &Home,
    fetcher: &mut Fetcher,
    source: &Source,
    follow_ups: &mut FollowUps,
) -> Result<Vec<Distribution>> {
    let newest = BTreeMap::from_iter(manifest.releases.iter().map(|it| (it.major, *it)));
    ensure!(
        !newest.is_empty(),
        "the manifest commits no release to try the headers with; add one with `codegen --ctk 13.3.0`"
    );
    newest.values().try_for_each(|release| fetcher.load_release(*release))?;
    let newest_first = newest.values().rev().copied();
    let wheels = match source {
        Source::Folder(it) => {
            return newest_first.map(|of| folder::distribution(home, it, of)).collect();
        }
        Source::Wheels(wheels) => wheels,
    };
    let serves =
        |it: &WheelSpec, major| wheel::major_of(fetcher, &it.name).is_none_or(|of| of == major);
    if let Some(unused) = wheels.iter().find(|it| !newest.keys().any(|major| serves(it, *major))) {
        let majors = first_few(newest.keys().map(|major| format!("{major}.x")));
        bail!(
            "{} is for another major release than the project's; name a wheel for {majors}",
            unused.name
        );
    }
    let mut chosen = Vec::new();
    for release @ Release { major, .. } in newest_first {
        match Vec::from_iter(wheels.iter().filter(|it| serves(it, major)))[..] {
            [] => drop(follow_ups.insert(format!(
                "cannot tell its wheel for {major}.x, where it is left out; --wheel takes one for each major release"
            ))),
            [wheel] => chosen.push((wheel, release)),
            [a, b, ..] => bail!("{} and {} both serve {major}.x; name one of them", a.name, b.name),
        }
    }
    chosen
        .into_iter()
        .map(|(it, release)| wheel::distribution(fetcher, it, release, follow_ups))
        .collect()
}
