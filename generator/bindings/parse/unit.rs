//! Runs clang on a job's headers, and checks its diagnostics.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail};
use clang::diagnostic::Severity;
use clang::{Entity, Index, TranslationUnit, Unsaved};

use super::{HeaderNotFound, Job, cpp, hidden_names, system_headers};
use crate::model::Os;

/// This path exists only in clang's memory.
pub const MAIN_FILE: &str = "/ctk-codegen/main.c";

/// The largest real header, cuda.h, is a little over 1 MiB.
const MAX_HEADER_MIB: u64 = 64;

/// The limit on nested brackets is set explicitly, because versions of clang differ in their
/// default.
const MAX_BRACKETS: u32 = 256;

/// The text that marks a record with gcc's `scalar_storage_order` attribute.
pub const BYTE_ORDER: &str = "ctk-codegen byte order";

/// The error messages of the probes that did not compile, by line number.
pub type FailedLines = HashMap<u32, String>;

#[derive(Clone, Copy, PartialEq)]
pub enum ParsePurpose {
    /// Records the macro definitions, and enables the per-thread default stream if the library has
    /// one.
    Survey,
    MacroProbes,
    /// Silences warnings in a way that still lets a pragma turn one into an error.
    StructValues,
}

/// The `#include` lines for the library's headers.
pub fn includes(job: &Job) -> Result<String> {
    let headers = &job.library.headers;
    if let Some(missing) = headers.required.iter().find(|header| job.find_header(header).is_none())
    {
        bail!(
            "{} {} has no {missing}; check the library's `headers` and `components` in the manifest",
            job.name,
            job.release
        );
    }
    let linux = headers.linux.iter().filter(|_| job.target.os() == Os::Linux);
    let present =
        headers.optional.iter().chain(linux).filter(|header| job.find_header(header).is_some());
    let all: Vec<_> = headers.first.iter().chain(&headers.required).chain(present).collect();
    for path in
        job.include_dirs.iter().flat_map(|folder| all.iter().map(|header| folder.join(header)))
    {
        if path.metadata().is_ok_and(|file| file.len() > MAX_HEADER_MIB << 20) {
            bail!(
                "{} is over the limit of {MAX_HEADER_MIB} MiB; check that it is a header",
                path.display()
            );
        }
    }
    let mut lines: Vec<_> = all.iter().map(|header| format!("#include <{header}>\n")).collect();
    lines.insert(headers.first.len(), cpp::typedefs(job));
    Ok(lines.concat())
}

pub fn parse<'i>(
    index: &'i Index,
    job: &Job,
    source: &str,
    pass: ParsePurpose,
) -> Result<TranslationUnit<'i>> {
    let quiet = if pass == ParsePurpose::StructValues { "-Wno-everything" } else { "-w" };
    let mut arguments =
        ["-xc", "-std=c11", "-nostdinc", quiet, "-ferror-limit=0", "-fno-spell-checking"]
            .map(String::from)
            .to_vec();
    arguments.push(format!("-fbracket-depth={MAX_BRACKETS}"));
    // clang would ignore this gcc attribute, which changes the byte order of a record's fields.
    arguments.push(format!("-Dscalar_storage_order(order)=annotate({BYTE_ORDER:?})"));
    arguments.push(format!("-D__scalar_storage_order__(order)=annotate({BYTE_ORDER:?})"));
    arguments.push(format!("--target={}", job.target));
    arguments.push(format!("-I{}", system_headers::FOLDER));
    for folder in job.include_dirs {
        let text = folder.to_str().with_context(|| {
            format!(
                "libclang cannot use the folder {}, because its path is not valid Unicode; rename it",
                folder.display()
            )
        })?;
        arguments.push(format!("-I{text}"));
    }
    arguments.push(format!("-I{}", system_headers::FALLBACK_FOLDER));
    let headers = &job.library.headers;
    let per_thread = headers.per_thread_macro.iter().filter(|_| pass == ParsePurpose::Survey);
    arguments.extend(headers.defines.iter().chain(per_thread).map(|define| format!("-D{define}")));
    if source.contains('\0') || arguments.iter().any(|argument| argument.contains('\0')) {
        bail!("the manifest's `headers` of {} contain a NUL character; remove it", job.name);
    }

    let mut files = system_headers::files(job);
    files.extend(cpp::patched_headers(job).iter().map(|(path, text)| Unsaved::new(path, text)));
    files.push(Unsaved::new(MAIN_FILE, source));
    index
        .parser(MAIN_FILE)
        .arguments(&arguments)
        .unsaved(&files)
        .skip_function_bodies(true)
        .detailed_preprocessing_record(pass == ParsePurpose::Survey)
        .parse()
        .with_context(|| {
            format!(
                "libclang could not parse the headers of {}; check that a C compiler accepts them",
                job.name
            )
        })
}

/// Fails on any compile error in the headers, because clang would otherwise continue with wrong
/// types. Errors from line `first_probe` of the main file onward are expected, and their lines are
/// returned.
pub fn check(unit: &TranslationUnit, job: &Job, first_probe: u32) -> Result<FailedLines> {
    let mut failed_lines = FailedLines::new();
    for diagnostic in unit.get_diagnostics() {
        if diagnostic.get_severity() < Severity::Error {
            continue;
        }
        let at = diagnostic.get_location().get_expansion_location();
        let path = at.file.map(|file| file.get_path());
        let place = match path.as_deref() {
            Some(path) if path != Path::new(MAIN_FILE) => {
                format!("{}:{}: ", path.display(), at.line)
            }
            Some(_) if at.line >= first_probe && diagnostic.get_severity() == Severity::Error => {
                *failed_lines.entry(at.line).or_default() += &diagnostic.get_text();
                continue;
            }
            _ => String::new(),
        };
        let text = diagnostic.get_text();
        if let Some(header) =
            text.strip_prefix('\'').and_then(|rest| rest.strip_suffix("' file not found"))
        {
            bail!(HeaderNotFound {
                library: job.name.to_owned(),
                header: header.to_owned(),
                place
            });
        }
        if hidden_names::is_hidden(unit, diagnostic.get_location()) {
            bail!("{place}{text}\n{}", hidden_names::ADVICE);
        }
        bail!(
            "{place}{text}\nthe headers of {} must compile as C11 for {}; fix that line, or supply the file that it needs",
            job.name,
            job.target
        );
    }
    Ok(failed_lines)
}

/// Whether the entity is a probe, that is, a declaration in codegen's main file and not in a
/// header.
pub fn is_probe(entity: Entity) -> bool {
    // The file is checked and not the name, because a macro that is not an expression can declare
    // any name.
    let file = entity.get_location().and_then(|location| location.get_expansion_location().file);
    file.is_some_and(|file| file.get_id().1 == 0 && file.get_path().ends_with(MAIN_FILE))
}
