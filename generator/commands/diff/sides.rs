//! A side of a diff as the user typed it in, its model out: from snapshots where there are any.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::diff::Wording;
use crate::fetch::{Fetcher, installed};
use crate::lock::Pin;
use crate::manifest::{Manifest, Selection, Version, Wanted};
use crate::model::{Line, Release, Target, Toolkit};
use crate::snapshot::Store;
use crate::source::{Options, Source};

/// The versions that the user chose for one side, by component.
type Versions = BTreeMap<String, Version>;

/// What `--lib` selects on the old side and on the new. A library that is named with two versions
/// has the first on the old side, and the last on the new.
pub fn selections(
    manifest: &Manifest,
    typed: &[String],
    targets: &[Target],
) -> Result<[Selection; 2]> {
    let side = |typed: &mut dyn Iterator<Item = &String>| {
        let mut seen = HashSet::new();
        let is_first = |typed: &&String| {
            typed.split_once('=').is_none_or(|(name, _)| {
                manifest.library_name(name).map_or(true, |name| seen.insert(name))
            })
        };
        manifest.select(&typed.filter(is_first).cloned().collect::<Vec<_>>(), targets)
    };
    Ok([side(&mut typed.iter())?, side(&mut typed.iter().rev())?])
}

pub enum Origin<'a> {
    Release(Wanted),
    Folder(&'a Path, Option<Wanted>),
}

impl<'a> Origin<'a> {
    pub fn new(typed: &'a Path) -> Result<Self> {
        let release = typed.to_str().and_then(|text| text.parse().ok()).map(Self::Release);
        release.or(typed.is_dir().then_some(Self::Folder(typed, None))).with_context(|| {
            let typed = typed.display();
            format!(
                "`{typed}` is neither a release such as 13.3.0 nor a folder; see `codegen list`"
            )
        })
    }

    pub fn label(&self, toolkit: &Toolkit, versions: &Versions) -> String {
        match self {
            Self::Release(_) => {
                let chosen = versions.iter().map(|(name, version)| format!(" {name}={version}"));
                toolkit.release.to_string() + &chosen.collect::<String>()
            }
            Self::Folder(folder, _) => folder.display().to_string(),
        }
    }
}

pub struct Loader<'a> {
    pub source: Source<'a>,
    pub store: Store,
    pub options: &'a Options,
}

impl Loader<'_> {
    pub fn both(&mut self, [from, to]: [(&Origin, &Versions); 2]) -> Result<[Toolkit; 2]> {
        // A folder goes first, since it decides which targets are worth fetching.
        if let (Origin::Release(_), Origin::Folder(..)) = (from.0, to.0) {
            return self.both([to, from]).map(|[new, old]| [old, new]);
        }
        Ok([self.toolkit(from)?, self.toolkit(to)?])
    }

    fn toolkit(&mut self, (origin, versions): (&Origin, &Versions)) -> Result<Toolkit> {
        self.source.selection.versions.clone_from(versions);
        let mut toolkit = match *origin {
            Origin::Release(wanted) => self.release(wanted)?,
            Origin::Folder(folder, wanted) => {
                let toolkit = self.folder(folder, wanted)?;
                self.source.selection.targets = toolkit.targets();
                toolkit
            }
        };
        let named = &self.source.selection.named_libraries;
        toolkit.apis.retain(|api| named.is_empty() || named.contains(&api.library));
        Ok(toolkit)
    }

    fn release(&self, wanted: Wanted) -> Result<Toolkit> {
        let Source { project, selection, .. } = &self.source;
        let committed = self.store.releases();

        if let Some(release) = committed.iter().copied().rfind(|&release| wanted.admits(release)) {
            let toolkit = self.store.toolkit(release, &selection.library_names())?;
            // What the user names may be a library or a target that the project does not commit.
            let uncommitted = project
                .manifest
                .targets
                .iter()
                .fold(selection.named_targets, |set, &it| set - it.into());
            let has = |library: &String| toolkit.api(library).is_some();
            if selection.named_libraries.iter().all(has)
                && selection.versions.is_empty()
                && (uncommitted - toolkit.targets()).is_empty()
            {
                return Ok(toolkit);
            }
        }
        let mut fetcher = self.options.fetcher(project)?;
        let release = fetcher.resolve(wanted, &committed)?;
        Ok(self.source.releases(&mut fetcher, &[release])?.remove(0))
    }

    fn folder(&self, folder: &Path, wanted: Option<Wanted>) -> Result<Toolkit> {
        // Only some libraries' headers state the release, and a diff can do without it.
        let Source { project, selection, .. } = &self.source;
        let unstated = Wanted::Line(Line { major: 0, minor: 0 });
        let fits = |&wanted: &Wanted| {
            installed(&project.manifest, folder, Some(wanted), selection).is_ok()
        };
        self.source.folder(folder, wanted.or_else(|| Some(unstated).filter(fits)))
    }
}

/// Where the cache keeps the library's headers, if it has them. Nothing is downloaded.
pub fn cached_headers(
    source: &Source,
    fetcher: &Fetcher,
    release: Release,
    versions: &Versions,
    wording: &Wording,
) -> Option<PathBuf> {
    let manifest = &source.project.manifest;
    let selection = manifest.select(&[wording.library.to_owned()], &[wording.target]).ok()?;
    let selection = Selection { versions: versions.clone(), ..selection };
    let units = fetcher.planner(release).plan(&selection).ok()?.units;
    let own_wheel = units.iter().find(|unit| unit.library == wording.library)?.files.first()?;
    match fetcher.lock.pin(own_wheel)? {
        Pin::Sha256(sha256) => Some(fetcher.cache.unverified_headers(sha256)),
        Pin::Absent => None,
    }
}
