//! `codegen outdated` lists the releases and wheels on the package index that are newer than the
//! project's, and how to upgrade to each.

use anyhow::{Result, ensure};

use super::list::table;
use super::options::Options;
use super::outcome::{Outcome, print};
use crate::common::progress;
use crate::fetch::Newer;
use crate::model::Release;
use crate::project::manifest::Manifest;

pub fn run(options: &Options) -> Result<Outcome> {
    let project = options.project()?;
    let manifest = &project.manifest;
    ensure!(
        !manifest.releases.is_empty(),
        "the manifest lists no release; add one with `codegen --ctk 13.3.0`"
    );
    let newer = options.fetcher(&project)?.newer()?;
    if newer.is_empty() {
        let is_pending = |release: &&Release| !is_superseded(manifest, **release);
        match progress::list(manifest.declined.keys().filter(is_pending)).as_str() {
            "" => print("The index has nothing newer\n")?,
            declined => print(&format!(
                "The index has nothing newer, apart from the declined {declined}\n"
            ))?,
        }
        return Ok(Outcome::Done);
    }
    let rows = newer.iter().map(|newer| row(manifest, newer));
    print(&table(["WHAT", "PINNED", "NEWEST", "TO TAKE IT"], rows))?;
    if newer.iter().any(|newer| !matches!(newer, Newer::Component { .. })) {
        progress::note(
            "to stop a release from being offered, list it with a reason under [declined] in the \
             manifest",
        );
    }
    Ok(Outcome::Flagged)
}

/// Whether the manifest lists this release, or a later patch of the same minor release.
fn is_superseded(manifest: &Manifest, release: Release) -> bool {
    let mut committed = manifest.releases.iter();
    committed.any(|other| other.minor_release() == release.minor_release() && *other >= release)
}

/// One row of the table. Scripts split it at spaces, so the first three cells contain none.
fn row(manifest: &Manifest, newer: &Newer) -> [String; 4] {
    let (what, pinned, release) = match newer {
        Newer::Release { after, release } => ("release", after, release),
        Newer::Patch { pinned, release } => ("patch", pinned, release),
        Newer::Component { name, release, pinned, version } => {
            let key = match manifest.overrides.get(release).is_some_and(|it| it.contains_key(name))
            {
                true => format!("overrides.\"{release}\".{name}"),
                false => format!("components.{name}.version.{}", release.major),
            };
            let step = format!("set {key}, then codegen --all");
            return [
                pinned.name.to_string(),
                pinned.version.to_string(),
                version.to_string(),
                step,
            ];
        }
    };
    let major = release.major;
    let first = if manifest.prereleases.contains_key(release) {
        format!("delete [prereleases.\"{release}\"], then ")
    } else if manifest.components.values().all(|it| !it.wheel.contains_key(&major)) {
        format!("add {major} to the `wheel` and `load` tables, then ")
    } else {
        String::new()
    };
    let step = format!("{first}codegen --ctk {release}");
    [what.to_owned(), pinned.to_string(), release.to_string(), step]
}
