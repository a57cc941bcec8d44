//! Gets the headers and shared libraries named by `--wheel` or `--folder`, for each major release.

mod distribution;
mod folder;
mod wheel;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};

use crate::add_library::follow_ups::{FollowUps, first_few};
use crate::fetch::Fetcher;
use crate::model::Release;
use crate::project::Home;
use crate::project::manifest::Manifest;
pub use distribution::{Distribution, Packaging, VersionedBy, WheelInfo};
pub use wheel::WheelSpec;

pub enum LibrarySource {
    Wheels(Vec<WheelSpec>),
    Folder(PathBuf),
}

/// Returns one distribution for each major release of the project, newest first.
pub fn distributions(
    manifest: &Manifest,
    home: &Home,
    fetcher: &mut Fetcher,
    source: &LibrarySource,
    follow_ups: &mut FollowUps,
) -> Result<Vec<Distribution>> {
    let newest =
        BTreeMap::from_iter(manifest.releases.iter().map(|release| (release.major, *release)));
    ensure!(
        !newest.is_empty(),
        "the manifest lists no release to parse the headers with; add one first, for example with \
         `codegen --ctk 13.3.0`"
    );
    newest.values().try_for_each(|release| fetcher.load_release(*release))?;
    let newest_first = newest.values().rev().copied();
    let wheels = match source {
        LibrarySource::Folder(path) => {
            return newest_first.map(|release| folder::distribution(home, path, release)).collect();
        }
        LibrarySource::Wheels(wheels) => wheels,
    };
    let is_for =
        |spec: &WheelSpec, major| wheel::major_of(fetcher, &spec.name).is_none_or(|of| of == major);
    if let Some(unused) =
        wheels.iter().find(|spec| !newest.keys().any(|major| is_for(spec, *major)))
    {
        let majors = first_few(newest.keys().map(|major| format!("{major}.x")));
        bail!(
            "{} is built for a major release of CUDA that this project does not have; give \
             --wheel a wheel for {majors}",
            unused.name
        );
    }
    let mut chosen = Vec::new();
    for release @ Release { major, .. } in newest_first {
        match Vec::from_iter(wheels.iter().filter(|spec| is_for(spec, major)))[..] {
            [] => {
                follow_ups.insert(format!(
                    "no wheel was given for CUDA {major}.x, so the library is left out of those \
                     releases; repeat --wheel to give one for each major release"
                ));
            }
            [wheel] => chosen.push((wheel, release)),
            [first, second, ..] => bail!(
                "{} and {} are both wheels for CUDA {major}.x; give --wheel only one of them",
                first.name,
                second.name
            ),
        }
    }
    chosen
        .into_iter()
        .map(|(spec, release)| wheel::distribution(fetcher, spec, release, follow_ups))
        .collect()
}
