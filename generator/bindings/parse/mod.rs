//! Reads a library's headers for one target with libclang, and gives their declarations as a model.
//!
//! The headers are parsed twice. The first parse, called the survey, lists the macros and the
//! per-thread symbols. libclang can evaluate variables but not macros, so the second parse adds a
//! probe for each macro: a variable that is initialized with it. A library with struct constants
//! needs a third parse, which probes their members.

mod by_value;
mod constants;
pub mod cpp;
mod dates;
mod enums;
mod find_comment;
mod functions;
mod hidden_names;
mod job;
mod macro_text;
mod merge;
mod names;
mod not_found;
mod outline;
mod probes;
mod reader;
mod records;
mod sources;
mod struct_constants;
mod struct_values;
mod survey;
mod system_headers;
mod typedefs;
mod types;
mod unit;
mod walk;

use anyhow::Result;

use crate::clang::{library, stack};
use crate::model::{Api, Item, PerTarget};
pub use find_comment::find_comment;
pub use job::{Job, own_settings, settings};
use merge::TargetDeclarations;
pub use merge::merge;
pub use not_found::HeaderNotFound;
pub use outline::{Outline, outline, weights};
use reader::{HeaderReader, Parsed};

/// Parses the jobs in parallel. If several fail, the first job's error is returned.
pub fn all(jobs: &[Job]) -> Result<Vec<TargetDeclarations>> {
    let libclang = library::load()?;
    let parsed = stack::map(jobs, |job| {
        let index = libclang.index();
        let Parsed { items, foreign, comments, passing, initializers } = read(&index, job)?;
        let (target, targets) = (job.target, job.target.into());
        let on_target = |(name, item)| (name, PerTarget::from_iter([(targets, item)]).into());
        let items = items.into_iter().map(on_target).collect();
        let mut api = Api { library: job.name.to_owned(), release: job.release, targets, items };
        struct_values::fill(&index, job, &initializers, &mut api)?;
        let needs = job.library.needs.clone();
        Ok(TargetDeclarations { api, target, needs, foreign, comments, passing })
    });
    parsed?.into_iter().collect()
}

fn read(index: &clang::Index, job: &Job) -> Result<Parsed> {
    let includes = unit::includes(job)?;
    let mut sources = sources::OwnedHeaders::new(job);
    let survey = survey::run(index, job, &includes, &mut sources)?;

    let probes = probes::MacroProbes::new(&survey.macros, &includes);
    let unit = unit::parse(index, job, &probes.source, unit::ParsePurpose::MacroProbes)?;
    let failed_lines = unit::check(&unit, job, probes.first_line)?;

    let mut parsed =
        HeaderReader::new(job, &mut sources, &survey).read(&unit, &probes, &failed_lines)?;
    dates::fill(job, parsed.items.iter_mut())?;
    for (header, reason) in &job.library.headers.skipped {
        if job.find_header(header).is_some() {
            parsed.items.insert(header.clone(), Item::Skipped { reason: reason.clone() });
        }
    }
    Ok(parsed)
}
