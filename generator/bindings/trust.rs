//! Decides which of a project's snapshots can be reused, and parses the headers of the other
//! libraries again.
//!
//! A snapshot is reused ("trusted") while its checksum is right and its inputs are unchanged. In a
//! release that the user asks for, the manifest's `default_libraries` are always parsed, since
//! their wheels are small.

use std::collections::BTreeMap;

use anyhow::{Error, Result};

use super::pipeline::Pipeline;
use crate::common::{parallel, progress};
use crate::fetch::Fetcher;
use crate::model::snapshot::{Damaged, Origin, Origins};
use crate::model::{Release, Toolkit};
use crate::project::Home;
use crate::project::manifest::{DocSource, Selection};

/// The snapshots that the project had before this run.
pub struct StoredSnapshots {
    /// The model of each release, without the libraries whose snapshots are damaged.
    pub toolkits: Vec<Toolkit>,
    pub origins: Origins,
    /// Each damaged snapshot's release and library, its recorded wheels and inputs if those can be
    /// read, and its error.
    damaged: Vec<((Release, String), Option<Origin>, Error)>,
}

impl StoredSnapshots {
    pub fn read(home: &Home, pipeline: &Pipeline) -> Result<Self> {
        let (store, libraries) = (home.snapshots(), &pipeline.project.manifest.libraries);
        // A snapshot that was migrated from format 1 does not record what it was made from. Its
        // inputs are unknown, and its wheels are among those in the lock file.
        let wheels = home.lock()?.sha256.keys().map(ToString::to_string).collect();
        let unknown = Origin { wheels, inputs: String::new() };
        let mut stored =
            Self { toolkits: Vec::new(), origins: Origins::new(), damaged: Vec::new() };
        for release in store.releases() {
            let read = parallel::map(libraries.keys(), |library| {
                let origin = store.origin(release, library).unwrap_or_default();
                ((release, library.clone()), origin, store.toolkit(release, &[library]))
            });
            let mut toolkit = Toolkit::empty(release);
            for (key, origin, read) in read {
                match read {
                    Err(error) if error.is::<Damaged>() => {
                        stored.damaged.push((key, origin, error))
                    }
                    Err(error) => return Err(error),
                    Ok(read) if read.apis.is_empty() => {}
                    Ok(read) => {
                        toolkit.apis.extend(read.apis);
                        stored.origins.insert(key, origin.unwrap_or_else(|| unknown.clone()));
                    }
                }
            }
            stored.toolkits.push(toolkit);
        }
        Ok(stored)
    }

    /// A damaged snapshot is regenerated with a warning. The damage is an error if the snapshot's
    /// release or wheels are being replaced, because the old snapshot is needed to show what that
    /// change breaks.
    pub fn check_damaged(self, new_origins: &Origins) -> Result<()> {
        for (key, old, error) in self.damaged {
            let Some(new) = new_origins.get(&key) else { return Err(error) };
            if old.is_some_and(|old| old.wheels != new.wheels) {
                return Err(error);
            }
            let (release, library) = key;
            progress::warning(format_args!(
                "the snapshot of {library} {release} is damaged, so its headers are parsed again"
            ));
        }
        Ok(())
    }

    pub fn release(&self, release: Release) -> Option<&Toolkit> {
        self.toolkits.iter().find(|toolkit| toolkit.release == release)
    }
}

/// Why a CUDA release is part of this run.
#[derive(Clone, Copy, PartialEq)]
pub enum ReleaseRole {
    /// The user asked for the release, with `--ctk` or `--all`.
    Requested,
    /// The release has bindings in the project, and the user did not ask for it.
    Committed,
    /// The release is in the manifest's `history`, so it has snapshots but no bindings.
    History,
}

/// Which libraries of one release are parsed, and which come from their snapshots.
pub struct ReleasePlan {
    pub release: Release,
    /// The libraries with large wheels whose snapshots are missing or out of date. `--check` reports
    /// these without downloading them.
    pub outdated: Vec<String>,
    to_parse: Vec<String>,
    /// The libraries whose snapshots record no inputs, and whose wheels are not available offline.
    unverified: Vec<String>,
    /// The libraries that the release has.
    present: Vec<String>,
    selection: Selection,
}

impl ReleasePlan {
    /// With `refresh`, no snapshot is reused.
    pub fn new(
        pipeline: &Pipeline,
        fetcher: &mut Fetcher,
        stored: &StoredSnapshots,
        (release, role): (Release, ReleaseRole),
        refresh: bool,
    ) -> Result<Self> {
        let (manifest, is_history) = (&pipeline.project.manifest, role == ReleaseRole::History);
        fetcher.load_release(release)?;
        let selection =
            if is_history { manifest.historical()? } else { pipeline.selection.clone() };
        let units = fetcher.planner(release).plan(&selection)?.units;
        let origins = pipeline.origins(&selection, fetcher, release)?;
        // Snapshots have no comments, so `--text header` needs every library to be parsed.
        let parses_all = refresh || (pipeline.doc_source == DocSource::Header && !is_history);
        let (mut outdated, mut to_parse, mut unverified) = (Vec::new(), Vec::new(), Vec::new());
        for library in &selection.libraries {
            let is_large = is_history || manifest.is_extra(library);
            let units = || units.iter().filter(|unit| unit.library == *library);
            let api = stored.release(release).and_then(|toolkit| toolkit.api(library));
            let recorded = stored.origins.get(&(release, library.clone()));
            if parses_all || (role == ReleaseRole::Requested && !is_large) {
                to_parse.push(library.clone());
            } else if recorded.is_some_and(|origin| origin.inputs.is_empty())
                && api.is_some_and(|api| api.targets == units().map(|unit| unit.target).collect())
                && !units().flat_map(|unit| &unit.files).all(|file| fetcher.can_get(file))
            {
                unverified.push(library.clone());
            } else if !manifest.header_folders(library).is_empty() {
                // Only a wheel's hash in the lock file proves that headers are unchanged, and a
                // local folder has no such hash.
                to_parse.push(library.clone());
            } else if origins.get(library).is_some_and(|origin| recorded != Some(origin)) {
                to_parse.push(library.clone());
                outdated.extend(is_large.then(|| library.clone()));
            }
        }
        if !unverified.is_empty() {
            progress::warning(format_args!(
                "the snapshots of {release} do not record their inputs, so they may be out of \
                 date; run `codegen --all` without --offline to regenerate them"
            ));
        }
        let present = origins.into_keys().collect();
        Ok(Self { release, outdated, to_parse, unverified, present, selection })
    }
}

/// The model of each release, in the order of `plans`.
pub fn models(
    pipeline: &Pipeline,
    fetcher: &mut Fetcher,
    stored: &StoredSnapshots,
    plans: &[ReleasePlan],
) -> Result<Vec<Toolkit>> {
    // Releases that need the same libraries are fetched together, with fewer runs of pip.
    let mut batches: BTreeMap<Vec<&str>, Vec<Release>> = BTreeMap::new();
    for plan in plans.iter().filter(|plan| !plan.to_parse.is_empty()) {
        let libraries = pipeline.project.manifest.with_needs(&plan.to_parse);
        batches.entry(libraries).or_default().push(plan.release);
    }
    let mut parsed = BTreeMap::new();
    for (libraries, releases) in batches {
        let libraries = libraries.into_iter().map(str::to_owned).collect();
        let selection = Selection { libraries, ..pipeline.selection.clone() };
        let toolkits = pipeline.releases_of(&selection, fetcher, &releases)?;
        parsed.extend(toolkits.into_iter().map(|toolkit| (toolkit.release, toolkit)));
    }
    let order = &pipeline.selection.libraries;
    let toolkits = plans.iter().map(|ReleasePlan { release, to_parse, present, .. }| {
        let mut toolkit = parsed.remove(release).unwrap_or_else(|| Toolkit::empty(*release));
        for api in stored.release(*release).into_iter().flat_map(|old| &old.apis) {
            let is_trusted = present.contains(&api.library) && !to_parse.contains(&api.library);
            if is_trusted && toolkit.api(&api.library).is_none() {
                toolkit.apis.push(api.clone());
            }
        }
        toolkit.apis.sort_by_key(|api| order.iter().position(|library| *library == api.library));
        if pipeline.doc_source == DocSource::Own {
            // Snapshots have no comments, and a release must render the same whether it was just
            // parsed or is read from its snapshots.
            toolkit.comments.clear();
        }
        toolkit
    });
    Ok(toolkits.collect())
}

/// The wheels and inputs that each new snapshot records. Call this after [`models`], whose
/// downloads add new wheels to the lock.
pub fn origins(pipeline: &Pipeline, fetcher: &Fetcher, plans: &[ReleasePlan]) -> Result<Origins> {
    let mut all = Origins::new();
    for ReleasePlan { release, selection, unverified, .. } in plans {
        let mut origins = pipeline.origins(selection, fetcher, *release)?;
        origins.retain(|library, _| !unverified.contains(library));
        all.extend(origins.into_iter().map(|(library, origin)| ((*release, library), origin)));
    }
    Ok(all)
}
