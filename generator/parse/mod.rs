//! Headers in, one target's declarations out. The only stage that knows libclang.
//!
//! Each job is parsed twice. The survey lists the macros and the per-thread symbols. The second
//! parse adds a probe for each macro, since libclang evaluates variables but not macros.

mod comments;
mod constants;
mod cpp;
mod crash;
mod enums;
mod functions;
mod libclang;
mod names;
mod reader;
mod recall;
mod records;
mod sources;
mod survey;
mod types;
mod unit;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

use crate::annotations::Annotations;
use crate::manifest::{Library, Text};
use crate::model::{Comments, Item, Release, Target};
pub use libclang::load as load_libclang;
pub use recall::recall_comment;

/// One library's headers, for one target of one release.
pub struct Job<'a> {
    pub release: Release,
    pub target: Target,
    pub name: &'a str,
    pub library: &'a Library,
    pub annotations: &'a Annotations,
    pub include_dirs: Vec<PathBuf>,
    /// With [`Text::Own`], only the comments of status codes are kept.
    pub text: Text,
}

#[derive(Default)]
pub struct Parsed {
    pub items: BTreeMap<String, Item>,
    /// The items that other libraries' headers declare, kept because this one's refer to them.
    pub borrowed: BTreeSet<String>,
    pub comments: Comments,
}

pub fn parse(job: &Job) -> Result<Parsed> {
    let index = libclang::load()?.index();
    crash::guarded(|| read(&index, job))
}

fn read(index: &clang::Index, job: &Job) -> Result<Parsed> {
    let includes = unit::includes(job)?;
    let mut sources = sources::Sources::new(job);
    let survey = survey::run(index, job, &includes, &mut sources)?;

    let probes = constants::Probes::new(&survey.macros, &includes);
    let unit = unit::parse(index, job, &probes.source, unit::Pass::Probes)?;
    let failed_lines = unit::check(&unit, job, probes.first_line)?;

    let mut parsed = reader::Reader::new(job, &mut sources, &survey).read(&unit, &failed_lines)?;
    for (header, reason) in &job.library.headers.skipped {
        if unit::exists(job, header) {
            parsed.items.insert(header.clone(), Item::Skipped { reason: reason.clone() });
        }
    }
    Ok(parsed)
}
