//! The first parse, which includes function bodies. It finds the user's files, the host code in
//! them, and syntax errors.

use anyhow::Result;
use clang::{EntityKind, Index};

use super::cursors::{self, Span};
use super::files::{self, Files};
use super::unit::{self, Pass, Setting};
use super::{Job, faults, host, syntax};

pub struct Survey {
    pub files: Files,
    /// The function bodies. An `#if` inside a body cannot change any declaration.
    pub bodies: Vec<Span>,
}

pub fn run(index: &Index, job: &Job, setting: Setting) -> Result<Survey> {
    let mut files = Files::new(job.source)?;
    let unit = loop {
        let unit = unit::parse(index, job, &files, setting, &Pass::Survey)?;
        // If a file had CRLF or a byte order mark, parse again, so that clang's offsets refer to
        // the normalized text.
        if !files.absorb(files::includes(&unit, job))? {
            break unit;
        }
    };
    let faults = faults::all(&unit, job, &files)?;
    let declarations = cursors::declarations(&unit, &files);

    let (mut bodies, mut on_device) = (Vec::new(), Vec::new());
    for function in declarations.iter().flat_map(|(entity, _)| cursors::functions(*entity)) {
        let body = function.get_children().pop();
        let body = body.filter(|last| last.get_kind() == EntityKind::CompoundStmt);
        bodies.extend(body.and_then(|body| Span::of(body, &files)));
        on_device.extend(Span::of(function, &files).filter(|_| cursors::is_for_device(function)));
    }
    if let Some(fault) = syntax::first_certain(&faults, &on_device, &files) {
        return Err(fault.report(&files));
    }

    let host_code = host::find(&declarations, &on_device, &faults, &files);
    for (index, file) in files.iter_mut().enumerate() {
        let own = host_code.iter().filter(|span| span.file == index);
        file.source.host_code = own.map(|span| span.range.clone()).collect();
        file.prepare_declarations();
    }
    Ok(Survey { files, bodies })
}
