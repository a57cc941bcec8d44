//! Reads a library's headers for one target. This is the only stage that knows libclang.
//!
//! Each job is parsed twice. The survey lists the macros and the per-thread symbols. The second
//! parse adds a probe for each macro, since libclang evaluates variables but not macros. A library
//! with constants that are structs takes a third.

mod constants;
mod cpp;
mod dates;
mod enums;
mod find_comment;
mod functions;
mod hidden_names;
mod initializers;
mod merge;
mod names;
mod not_found;
mod outline;
mod parts;
mod probes;
mod reader;
mod records;
mod registers;
mod signatures;
mod sources;
mod stand_ins;
mod survey;
mod types;
mod unit;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;

use anyhow::Result;

use crate::clang::{library, stack};
use crate::model::{Api, Comments, Item, PerTarget, Release, Scalar, Target};
use crate::project::annotations::Annotations;
use crate::project::manifest::{DocSource, Library};
pub use find_comment::find_comment;
use merge::Declarations;
pub use merge::merge;
pub use not_found::HeaderNotFound;
pub use outline::{Outline, outline, weights};
use registers::Quirks;

/// Raise this with any change that makes the same headers give another model. Snapshots record it,
/// and are parsed again when it changes.
const VERSION: u32 = 1;

/// All that decides a library's model apart from its headers, as text to take a digest of.
pub fn settings(library: &Library, annotations: &Annotations) -> String {
    let status = annotations.status.as_ref().map(|it| (&it.ty, &it.text_macro));
    let inlines = Vec::from_iter(annotations.exported_inlines.keys());
    let mut text = format!(
        "{:?}",
        (VERSION, &library.headers, &library.needs, status, inlines, &annotations.skipped)
    );
    // Only an entry that can name a struct tells the parser anything, or one that overrides it.
    let types = &annotations.constant_types;
    if types.values().any(|it| Scalar::from_rust_name(&it.ty).is_none()) {
        text.extend(types.iter().map(|(pattern, it)| format!("{:?}", (pattern, &it.ty))));
    }
    text
}

/// Like [`settings`], for what does not bear on the libraries that take types from this one.
pub fn own_settings(library: &Library, annotations: &Annotations) -> String {
    let dates = library.dates.iter().map(|dates| format!("{dates:?}"));
    dates.chain(annotations.exported_inlines.keys().map(|it| format!("{it} wraps"))).collect()
}

/// One library's headers, for one target of one release.
pub struct Job<'a> {
    pub release: Release,
    pub target: Target,
    pub name: &'a str,
    pub library: &'a Library,
    pub annotations: &'a Annotations,
    pub include_dirs: &'a [PathBuf],
    /// With [`DocSource::Own`], only the comments of status codes are kept.
    pub doc_source: DocSource,
}

/// What [`Declarations`] are made from.
#[derive(Default)]
struct Parsed {
    items: BTreeMap<String, Item>,
    borrowed: BTreeSet<String>,
    comments: Comments,
    quirks: HashMap<String, Quirks>,
    initializers: BTreeMap<String, initializers::Initializer>,
}

/// Parses the jobs in parallel. Of several errors, the first job's is reported.
pub fn all(jobs: &[Job]) -> Result<Vec<Declarations>> {
    let libclang = library::load()?;
    let parsed = stack::map(jobs, |job| {
        let index = libclang.index();
        let Parsed { items, borrowed, comments, quirks, initializers } = read(&index, job)?;
        let (target, targets) = (job.target, job.target.into());
        let items = items
            .into_iter()
            .map(|(name, item)| (name, PerTarget::from_iter([(targets, item)]).into()));
        let mut api = Api {
            library: job.name.to_owned(),
            release: job.release,
            targets,
            items: items.collect(),
        };
        parts::fill(&index, job, &initializers, &mut api)?;
        Ok(Declarations {
            api,
            target,
            needs: job.library.needs.clone(),
            borrowed,
            comments,
            quirks,
        })
    });
    parsed?.into_iter().collect()
}

fn read(index: &clang::Index, job: &Job) -> Result<Parsed> {
    let includes = unit::includes(job)?;
    let mut sources = sources::Sources::new(job);
    let survey = survey::run(index, job, &includes, &mut sources)?;

    let probes = probes::Probes::new(&survey.macros, &includes);
    let unit = unit::parse(index, job, &probes.source, unit::Pass::Probes)?;
    let failed_lines = unit::check(&unit, job, probes.first_line)?;

    let mut parsed =
        reader::Reader::new(job, &mut sources, &survey).read(&unit, &probes, &failed_lines)?;
    dates::fill(job, parsed.items.iter_mut())?;
    for (header, reason) in &job.library.headers.skipped {
        if unit::exists(job, header) {
            parsed.items.insert(header.clone(), Item::Skipped { reason: reason.clone() });
        }
    }
    Ok(parsed)
}
