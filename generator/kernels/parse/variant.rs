//! Reads the declarations as one range of architectures sees them.

use std::sync::Arc;

use anyhow::Result;
use clang::{Entity, EntityKind, Index};

use super::cursors::{self, Span};
use super::declarations::Found;
use super::faults::{self, Fault};
use super::files::{self, Files, Include};
use super::job::{Input, Job, Setting};
use super::preprocessed::Expanded;
use super::probes::{self, Probes};
use super::types::Reader;
use super::unit::{self, Pass};
use crate::clang::{library, stack};
use crate::kernels::model::Variant;

/// Limits the repeated parses. Each one instantiates the templates that the previous parse found
/// only behind a pointer, which may reveal more of them.
const MAX_PARSES: usize = 8;

/// Parses once for each setting, in parallel. Adds to `files` any header that only some
/// architectures include.
pub fn variants(job: &Job, files: &mut Files, settings: &[Setting]) -> Result<Vec<Variant>> {
    let libclang = library::load()?;
    loop {
        let (mut variants, mut has_grown) = (Vec::new(), false);
        for outcome in stack::map(settings, |it| read(&libclang.index(), job, files.clone(), it))? {
            let (variant, includes) = outcome?;
            variants.push(variant);
            has_grown |= files.add_includes(includes)?;
        }
        if !has_grown {
            return Ok(variants);
        }
    }
}

fn read(
    index: &Index,
    job: &Job,
    mut files: Files,
    setting: &Setting,
) -> Result<(Variant, Vec<Include>)> {
    let mut registered = &[][..];
    if let Input::Preprocessed(source, compiled) = setting.input {
        (files.expanded, registered) = (Some(Arc::new(Expanded::new(source))), compiled);
    }
    let macros = probes::macros(job, &files);
    let (mut completed, mut parses) = (Vec::new(), 0);
    loop {
        let probes = Probes::new(job, setting.input, &macros, &completed);
        let pass = Pass::Declarations { probes: &probes.source };
        let unit = unit::parse(index, job, &files, setting.input, pass)?;
        let (faults, entities) = (faults::all(&unit, &files), cursors::declarations(&unit, &files));
        let answers = probes.answers(&unit, &faults);

        let mut reader = Reader::new(&files, &faults, &entities);
        let mut found = Found::default();
        if job.request.host_functions {
            found.declarations = reader.host_functions(&entities);
        } else {
            found = reader.kernels(job.request.instances, registered, &entities, &answers);
            found.declarations.extend(reader.variables(registered, &entities));
        }
        let constants = reader.constants(&entities, &macros, &answers);
        let (types, mut incomplete) = reader.finish();
        incomplete.retain(|name| !completed.contains(name));
        parses += 1;
        if incomplete.is_empty() || parses == MAX_PARSES {
            let Found { declarations, idle_templates, kernel_names, unresolved_instances } = found;
            let variant = Variant {
                architectures: setting.architectures.clone(),
                declarations,
                types,
                constants,
                idle_templates,
                kernel_names,
                unresolved_instances,
                errors: errors(&faults, &entities, &files),
            };
            return Ok((variant, files::includes(&unit, job)));
        }
        completed.extend(incomplete);
    }
}

/// The errors that suggest that the source does not compile. Those in a helper function or a
/// `__device__` variable do not, because these may use CUDA built-ins that clang lacks.
fn errors(faults: &[Fault], entities: &[(Entity, Span)], files: &Files) -> Vec<String> {
    let errors = faults.iter().filter_map(|fault| {
        let at = fault.at()?;
        let holds = |it: Entity| Span::of(it, files).is_some_and(|span| span.holds(at));
        let is_helper = |it: Entity| holds(it) && cursors::has_mark(it, "device");
        let has_body = |it: Entity| holds(it) && it.is_definition() && !cursors::is_kernel(it);
        let is_harmless = |entity: Entity| {
            (entity.get_kind() == EntityKind::VarDecl && is_helper(entity))
                || cursors::functions(entity).into_iter().any(|it| is_helper(it) || has_body(it))
        };
        let mut around = entities.iter().filter(|(_, span)| span.holds(at));
        (!around.any(|it| is_harmless(it.0)))
            .then(|| format!("{}: {}", files.place(at), fault.text))
    });
    errors.collect()
}
