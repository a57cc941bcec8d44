//! Loads each side of a diff from snapshots if there are any, and otherwise from headers.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Context, Result};

use crate::bindings::pipeline::Pipeline;
use crate::cli::Options;
use crate::common::progress::list;
use crate::fetch::{WheelPlanner, installed};
use crate::model::snapshot::Store;
use crate::model::{MinorRelease, ReleaseSpec, Target, Toolkit};
use crate::project::manifest::{Manifest, Selection, Version};

/// The wheel versions that `--lib NAME=VERSION` chose for one side of the diff, by component.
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

pub enum SideSource<'a> {
    Release(ReleaseSpec),
    Folder(&'a Path, Option<ReleaseSpec>),
}

impl<'a> SideSource<'a> {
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

pub struct SideLoader<'a> {
    pub pipeline: Pipeline<'a>,
    pub store: Store,
    pub options: &'a Options,
    /// Whether to read the snapshots' `note` lines. Only `--format notes` needs them, for the
    /// Doxygen group of each function.
    pub reads_notes: bool,
    /// The libraries whose headers are fetched where a release has no snapshot of them.
    pub required: &'a [String],
}

impl SideLoader<'_> {
    pub fn both(&mut self, [from, to]: [(&SideSource, &Versions); 2]) -> Result<[Toolkit; 2]> {
        // A folder is read first, because only the targets that it has need to be fetched for the
        // other side.
        if let (SideSource::Release(_), SideSource::Folder(..)) = (from.0, to.0) {
            return self.both([to, from]).map(|[new, old]| [old, new]);
        }
        Ok([self.toolkit(from)?, self.toolkit(to)?])
    }

    fn toolkit(&mut self, (source, versions): (&SideSource, &Versions)) -> Result<Toolkit> {
        self.pipeline.selection.versions.clone_from(versions);
        match *source {
            SideSource::Release(spec) => self.release(spec),
            SideSource::Folder(folder, spec) => {
                let toolkit = self.folder(folder, spec)?;
                self.pipeline.selection.targets = toolkit.targets();
                Ok(toolkit)
            }
        }
    }

    fn release(&self, spec: ReleaseSpec) -> Result<Toolkit> {
        let Pipeline { project, selection, .. } = &self.pipeline;
        // The patch release that the project lists takes precedence over a built-in one.
        let committed = project.snapshots()?.releases();

        if let Some(release) = committed.iter().copied().rfind(|&release| spec.admits(release)) {
            let read = if self.reads_notes { Store::toolkit } else { Store::declarations };
            let toolkit = read(&self.store, release, &selection.library_names())?;
            // The user may have named a library or a target of which the project has no snapshot.
            let uncommitted = project
                .manifest
                .targets
                .iter()
                .fold(selection.named_targets, |set, &target| set - target.into());
            let has = |library: &String| toolkit.api(library).is_some();
            if selection.named_libraries.iter().all(has)
                && selection.versions.is_empty()
                && (uncommitted - toolkit.targets()).is_empty()
            {
                return self.with_required(toolkit);
            }
        }
        let mut fetcher = self.options.fetcher(project)?;
        let release = fetcher.resolve(spec, &committed)?;
        Ok(self.pipeline.releases(&mut fetcher, &[release])?.remove(0))
    }

    /// Adds the required libraries that the release ships and the snapshots lack.
    fn with_required(&self, mut toolkit: Toolkit) -> Result<Toolkit> {
        let Pipeline { project, selection, .. } = &self.pipeline;
        let (manifest, release) = (&project.manifest, toolkit.release);
        let mut lacking = self.required.to_vec();
        lacking.retain(|library| toolkit.api(library).is_none());
        if !lacking.is_empty() {
            let plan =
                WheelPlanner { manifest, lock: &project.lock()?, release }.plan(selection)?;
            lacking.retain(|library| plan.units.iter().any(|unit| unit.library == *library));
        }
        if lacking.is_empty() {
            return Ok(toolkit);
        }
        let libraries = manifest.with_needs(&lacking).into_iter().map(String::from).collect();
        let part = Selection { libraries, ..selection.clone() };
        let fetched =
            self.pipeline.releases_of(&part, &mut self.options.fetcher(project)?, &[release]);
        let mut fetched = fetched
            .with_context(|| {
                format!(
                    "{release} has no snapshot of {}, and reading the headers instead failed; fix \
                     the error that follows, or choose other libraries with --lib",
                    list(&lacking)
                )
            })?
            .remove(0);
        toolkit.apis.extend(fetched.apis.into_iter().filter(|api| lacking.contains(&api.library)));
        toolkit.apis.sort_by_key(|api| manifest.libraries.get_index_of(&api.library));
        toolkit.comments.append(&mut fetched.comments);
        Ok(toolkit)
    }

    fn folder(&self, folder: &Path, spec: Option<ReleaseSpec>) -> Result<Toolkit> {
        // Only some libraries' headers state their toolkit release. A diff does not need the
        // release, so a placeholder is passed if the folder can be read with it.
        let Pipeline { project, selection, .. } = &self.pipeline;
        let unstated = ReleaseSpec::Minor(MinorRelease::default());
        let is_accepted = |&spec: &ReleaseSpec| {
            installed(&project.manifest, folder, Some(spec), selection).is_ok()
        };
        self.pipeline.installed(folder, spec.or_else(|| Some(unstated).filter(is_accepted)))
    }
}
