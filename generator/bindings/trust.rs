//! Decides which of a project's snapshots still hold, and parses the rest from their wheels.

use std::collections::BTreeMap;

use anyhow::{Error, Result};
use rayon::prelude::*;

use super::pipeline::Pipeline;
use crate::common::progress;
use crate::fetch::Fetcher;
use crate::model::snapshot::{NotWhole, Origin, Origins, Store};
use crate::model::{Release, Toolkit};
use crate::project::manifest::{DocSource, Selection};

/// What the project has committed so far.
pub struct Committed {
    pub store: Store,
    pub toolkits: Vec<Toolkit>,
    /// The snapshots that are not whole. The store and the toolkits are without them.
    damaged: Vec<((Release, String), Option<Origin>, Error)>,
}

impl Committed {
    pub fn read(mut store: Store, pipeline: &Pipeline) -> Result<Self> {
        let libraries =
            Vec::from_iter(pipeline.project.manifest.libraries.keys().map(String::as_str));
        let (mut toolkits, mut damaged) = (Vec::new(), Vec::new());
        for release in store.releases() {
            let each = libraries.par_iter().map(|library| store.toolkit(release, &[library]));
            let mut apis = Vec::new();
            for (library, read) in libraries.iter().zip(each.collect::<Vec<_>>()) {
                match read {
                    Err(error) if error.is::<NotWhole>() => {
                        let origin = store.origin(release, library).unwrap_or_default();
                        damaged.push(((release, (*library).to_owned()), origin, error));
                    }
                    read => apis.extend(read?.apis),
                }
            }
            toolkits.push(Toolkit { release, apis, comments: BTreeMap::new() });
        }
        damaged.iter().for_each(|(key, ..)| drop(store.files.remove(key)));
        Ok(Self { store, toolkits, damaged })
    }

    /// A damaged snapshot is simply made again, unless it was needed to tell what a move breaks.
    pub fn vet_damaged(self, origins: &Origins) -> Result<()> {
        for (key, old, error) in self.damaged {
            match origins.get(&key) {
                Some(new) if old.is_none_or(|old| old.wheels == new.wheels) => {
                    progress::warning(format_args!(
                        "the snapshot of {} {} is not whole, so it is not used",
                        key.1, key.0
                    ))
                }
                _ => return Err(error),
            }
        }
        Ok(())
    }

    pub fn release(&self, release: Release) -> Option<&Toolkit> {
        self.toolkits.iter().find(|toolkit| toolkit.release == release)
    }
}

/// The libraries to parse in one release. The others come from their snapshots.
pub struct Work {
    pub release: Release,
    pub parse: Vec<String>,
    /// Those of them that are extra or history, and whose snapshots no longer hold.
    pub no_longer_trusted: Vec<String>,
    /// All that is wanted of the release.
    pub selection: Selection,
    /// Snapshots that do not say what they were made from, and that cannot be made again now.
    pub unproven: Vec<String>,
    /// The libraries that the release has.
    planned: Vec<String>,
}

/// What a release is to this run.
#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// Its extra libraries are large downloads, so their snapshots are trusted even so.
    Asked,
    Committed,
    History,
}

pub fn plan(
    refresh: bool,
    pipeline: &Pipeline,
    fetcher: &mut Fetcher,
    before: &Committed,
    release: Release,
    standing: Standing,
) -> Result<Work> {
    let manifest = &pipeline.project.manifest;
    fetcher.load_release(release)?;
    let is_history = standing == Standing::History;
    let selection = if is_history { &manifest.select(&[], &[])? } else { &pipeline.selection };
    let plan = fetcher.planner(release).plan(selection)?;
    let origins = pipeline.origins(selection, fetcher, release)?;
    // Snapshots hold no comments, so the headers' words need all the headers.
    let everything = refresh || (pipeline.doc_source == DocSource::Header && !is_history);
    let planned = origins.keys().cloned().collect();
    let mut work = Work {
        release,
        parse: Vec::new(),
        no_longer_trusted: Vec::new(),
        selection: selection.clone(),
        unproven: Vec::new(),
        planned,
    };
    for library in &selection.libraries {
        let is_costly = is_history || manifest.is_extra(library);
        let is_trusted = standing != Standing::Asked || is_costly;
        // Only a wheel's pin proves that headers have not changed. A folder has no pin.
        let is_pinned = manifest.header_folders(library).is_empty();
        let units = || plan.units.iter().filter(|unit| unit.library == *library);
        let held = before.release(release).and_then(|toolkit| toolkit.api(library));
        let recorded = before.store.origin(release, library)?;
        if everything || !is_trusted {
            work.parse.push(library.clone());
        } else if recorded.is_none()
            && held.is_some_and(|api| api.targets == units().map(|unit| unit.target).collect())
            && !units().flat_map(|unit| &unit.files).all(|file| fetcher.can_get(file))
        {
            work.unproven.push(library.clone());
        } else if !is_pinned {
            work.parse.push(library.clone());
        } else if origins.get(library).is_some_and(|origin| recorded.as_ref() != Some(origin)) {
            work.parse.push(library.clone());
            work.no_longer_trusted.extend(is_costly.then(|| library.clone()));
        }
    }
    if !work.unproven.is_empty() {
        progress::warning(format_args!(
            "the snapshots of {release} have no checksum, and are taken as they are; run `codegen \
             --all` without --offline to make them again"
        ));
    }
    Ok(work)
}

/// The model of each release of `work`, in that order.
pub fn models(
    pipeline: &Pipeline,
    fetcher: &mut Fetcher,
    before: &Committed,
    work: &[Work],
) -> Result<Vec<Toolkit>> {
    // Releases that need the same libraries share their runs of pip.
    let mut batches: BTreeMap<Vec<&str>, Vec<Release>> = BTreeMap::new();
    for Work { release, parse, .. } in work.iter().filter(|work| !work.parse.is_empty()) {
        batches.entry(pipeline.project.manifest.with_needs(parse)).or_default().push(*release);
    }
    let mut parsed = BTreeMap::new();
    for (libraries, releases) in batches {
        let libraries = libraries.into_iter().map(str::to_owned).collect();
        let selection = Selection { libraries, ..pipeline.selection.clone() };
        let toolkits = pipeline.releases_of(&selection, fetcher, &releases)?;
        parsed.extend(toolkits.into_iter().map(|toolkit| (toolkit.release, toolkit)));
    }
    let order = |library: &String| pipeline.selection.libraries.iter().position(|it| it == library);
    let each = work.iter().map(|Work { release, parse, planned, .. }| {
        let empty = Toolkit { release: *release, apis: Vec::new(), comments: BTreeMap::new() };
        let mut toolkit = parsed.remove(release).unwrap_or(empty);
        for api in before.release(*release).into_iter().flat_map(|old| &old.apis) {
            let is_kept = planned.contains(&api.library) && !parse.contains(&api.library);
            if is_kept && toolkit.api(&api.library).is_none() {
                toolkit.apis.push(api.clone());
            }
        }
        toolkit.apis.sort_by_key(|api| order(&api.library));
        if pipeline.doc_source == DocSource::Own {
            // A parsed release must render as it will later from its snapshots.
            toolkit.comments.clear();
        }
        toolkit
    });
    Ok(each.collect())
}
