//! Reads the device code's declarations, as one architecture sees them.

use std::ops::Range;

use anyhow::Result;
use clang::{Entity, EntityKind, Index};

use super::Job;
use super::cursors::{self, Span};
use super::faults::{self, Fault, Site};
use super::files::{self, Files, Include};
use super::probes::{self, Probes};
use super::types::Reader;
use super::unit::{self, Pass, Setting};
use crate::kernels::model::Variant;

/// Limits the repeated parses. Each one instantiates the templates that the previous parse found
/// only behind a pointer, which may reveal more of them.
const MAX_PARSES: usize = 8;

pub struct Reading {
    pub variant: Variant,
    pub includes: Vec<Include>,
    /// For each `--instantiate`, the error if it names no kernel on this architecture.
    pub refused_instances: Vec<Option<String>>,
    /// Whether some symbol is mangled from a typedef such as `size_t`.
    pub depends_on_dialect: bool,
}

pub fn read(
    index: &Index,
    job: &Job,
    files: &Files,
    architectures: Range<u32>,
    setting: Setting,
) -> Result<Reading> {
    let macros = probes::macros(job, files);
    let (mut completed, mut parses) = (Vec::new(), 0);
    loop {
        let probes = Probes::new(job, &macros, &completed);
        let pass = Pass::Declarations { probes: &probes.source };
        let unit = unit::parse(index, job, files, setting, &pass)?;
        let faults = faults::all(&unit, job, files)?;
        let declarations = cursors::declarations(&unit, files);
        if let Some(fault) = first_fatal(&faults, &declarations, files) {
            return Err(fault.report(files));
        }

        let answers = probes.answers(&unit, &faults);
        let mut reader = Reader::new(files, &declarations);
        let found = reader.kernels(job, &declarations, &answers);
        let constants = reader.constants(&declarations, &macros, &answers);
        let (types, mut incomplete) = reader.finish();
        incomplete.retain(|name| !completed.contains(name));
        parses += 1;
        if incomplete.is_empty() || parses == MAX_PARSES {
            let (kernels, templates) = (found.kernels, found.templates);
            return Ok(Reading {
                variant: Variant { architectures, kernels, types, constants, templates },
                includes: files::includes(&unit, job),
                refused_instances: found.refused_instances,
                depends_on_dialect: found.depends_on_dialect,
            });
        }
        completed.extend(incomplete);
    }
}

/// The first error that could make the bindings wrong, since clang continues with wrong types after
/// an error. Errors in a helper function or a `__device__` variable are ignored, because those may
/// use CUDA built-ins that clang lacks.
fn first_fatal<'a>(
    faults: &'a [Fault],
    declarations: &[(Entity, Span)],
    files: &Files,
) -> Option<&'a Fault> {
    let is_broken_kernel = |entity: Entity| {
        let params = entity.get_children().into_iter().filter(Entity::is_declaration);
        cursors::is_kernel(entity) && params.chain([entity]).any(|it| it.is_invalid_declaration())
    };
    faults.iter().find(|fault| {
        let Site::Source { at, .. } = fault.site else {
            return matches!(fault.site, Site::Options);
        };
        let around = declarations.iter().filter(|(_, span)| span.holds(at)).map(|it| it.0);
        let is_harmless = |entity: Entity| {
            let holds = |it: Entity| Span::of(it, files).is_some_and(|span| span.holds(at));
            let is_helper = |it: Entity| holds(it) && cursors::has_mark(it, "device");
            let has_body = |it: Entity| holds(it) && it.is_definition() && !cursors::is_kernel(it);
            (entity.get_kind() == EntityKind::VarDecl && is_helper(entity))
                || cursors::functions(entity).into_iter().any(|it| is_helper(it) || has_body(it))
        };
        around.clone().any(is_broken_kernel) || !around.clone().any(is_harmless)
    })
}
