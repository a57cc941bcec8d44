//! Reads a source for NVRTC. It is parsed first, so that one compile can check the source, check our
//! assertions and make the image.

use anyhow::{Error, Result, bail};

use super::{dialects, outcome, proof};
use crate::common::parallel;
use crate::kernels::compile::nvrtc::{self, Compiled, Nvrtc};
use crate::kernels::compile::{Failure, ptx};
use crate::kernels::model::{Architecture, Declaration, Program};
use crate::kernels::parse::{self, Dialect, Input, Job, Setting, Survey, architectures};
use crate::kernels::{device, lower};

/// Signs in an error that the source uses something that only nvcc declares unasked.
const LACKS_IMPLIED: [&str; 3] = ["is undefined", "128-bit", "\"std\" has no member"];

pub fn with_nvrtc(job: &Job, nvrtc: &Nvrtc) -> Result<Program> {
    let error = match attempt(job, nvrtc, 1) {
        Ok(program) => return Ok(program),
        Err(error) => error,
    };
    let mut errors = vec![error];
    // This is only the second choice, since a source for NVRTC may define those names in its own way.
    if errors[0]
        .downcast_ref()
        .is_some_and(|it: &Failure| LACKS_IMPLIED.iter().any(|sign| it.mentions(sign)))
    {
        match attempt(&Job { is_implied: true, ..*job }, nvrtc, usize::MAX) {
            Ok(program) => return Ok(program),
            Err(error) => errors.insert(0, error),
        }
    }
    if job.request.architectures.is_empty()
        && errors.iter().all(outcome::may_depend_on_architecture)
        && let Ok(program) = attempt(job, nvrtc, usize::MAX)
    {
        return Ok(program);
    }
    // A missing header comes first, so that it is fetched.
    let count = |it: &Failure| if it.missing_header().is_some() { 0 } else { it.log.errors.len() };
    errors.sort_by_key(|error| error.downcast_ref().map(count));
    Err(errors.swap_remove(0))
}

/// Without `--arch`, this tries up to `most` architectures.
fn attempt(job: &Job, nvrtc: &Nvrtc, most: usize) -> Result<Program> {
    let (requested, known) = (job.request.architectures, &job.device.architectures);
    let newest = Architecture::with_features(known.last().copied().unwrap_or_default());
    let mut survey = Survey::new(job, requested.last().copied().unwrap_or(newest))?;
    let ranges = architectures::ranges(job, &survey, known);
    let settings = ranges.iter().map(|(range, architecture)| Setting {
        architectures: range.clone(),
        input: Input::Source(*architecture, Dialect::Nvrtc),
    });
    let variants = parse::variants(job, &mut survey.files, &Vec::from_iter(settings))?;
    for file in survey.files.iter() {
        if let Some(line) = file.first_undecodable_line() {
            bail!("{}:{line}: not UTF-8, and not in a comment; save the file as UTF-8", file.shown);
        }
    }
    let implied = job.device.nvrtc.implied_options.iter().filter(|_| job.is_implied);
    let options = job.device.nvrtc.options.iter().chain(implied).chain(&job.request.options.all);
    let mut program = Program {
        files: survey.files.sources(),
        toolkit_headers: survey.files.toolkit_headers.iter().cloned().collect(),
        options: options.cloned().collect(),
        variants,
        ..Program::default()
    };

    let compiled = match requested {
        [] => {
            let mut candidates = outcome::candidates(job, ranges.iter().rev().map(|it| it.1));
            let variant = |it: &Architecture| program.variants.iter().find(|own| own.covers(*it));
            candidates.sort_by_key(|it| variant(it).map(|variant| variant.errors.len()));
            candidates.truncate(most);
            prove(job, nvrtc, &survey, &mut program, &candidates[..1]).or_else(|error| {
                program.warnings.push(outcome::refusal(candidates[0], &error));
                let mut others =
                    candidates[1..].iter().filter(|_| outcome::may_depend_on_architecture(&error));
                others
                    .find_map(|it| prove(job, nvrtc, &survey, &mut program, &[*it]).ok())
                    .ok_or(error)
            })?
        }
        _ => prove(job, nvrtc, &survey, &mut program, requested)?,
    };
    for (compiled, expressions) in compiled {
        outcome::check_self_contained(job, &compiled.image)?;
        take_symbols(&mut program, &compiled, &expressions);
        let warnings = outcome::own_warnings(&compiled.log, |it| is_users(&survey, it));
        program.warnings.extend(warnings.map(|it| it.text));
        program.images.push(compiled.image);
    }
    let newest = program.images.last().map_or(newest, |image| image.architecture);
    dialects::compare_with_nvcc(job, &survey.files, &mut program, newest)?;
    outcome::settle(&mut program);
    Ok(program)
}

/// Compiles for each architecture, with the assertions.
fn prove(
    job: &Job,
    nvrtc: &Nvrtc,
    survey: &Survey,
    program: &mut Program,
    architectures: &[Architecture],
) -> Result<Vec<(Compiled, Vec<String>)>> {
    proof::prove(program, job.request, |program, checks| {
        let each = parallel::map(architectures, |it| {
            compile(job, nvrtc, program, checks, *it)
                .map_err(|error| explained(error, job, survey, *it))
        });
        // The error is that of the first architecture, whichever thread fails first.
        each.into_iter().collect()
    })
}

/// Gives each declaration that the image defines its symbol.
fn take_symbols(program: &mut Program, compiled: &Compiled, expressions: &[String]) {
    let defined = ptx::symbols(&compiled.image.ptx);
    let variants = program.variants.iter_mut().filter(|it| it.covers(compiled.image.architecture));
    for declaration in variants.flat_map(|it| &mut it.declarations) {
        let expression = lower::name_expression(declaration);
        let index = expressions.iter().position(|it| *it == expression);
        let symbol = index.and_then(|it| compiled.symbols.get(it)).or(declaration.symbols.first());
        let is_defined = |it: &str| defined.kernels.contains(it) || defined.variables.contains(it);
        // What is skipped has no reliable symbol, and stays for the sake of its warning.
        let is_unknown = declaration.needs_lowering() && index.is_none();
        declaration.compiled_symbol = symbol.filter(|it| is_unknown || is_defined(it)).cloned();
    }
}

/// Compiles the same files, with the same options, as the generated `load` would. Also returns the
/// name expressions.
fn compile(
    job: &Job,
    nvrtc: &Nvrtc,
    program: &Program,
    checks: &str,
    architecture: Architecture,
) -> Result<(Compiled, Vec<String>)> {
    let (source, aliases) =
        (format!("{}\n\n{checks}", program.files[0].text), lower::header_aliases(program));
    let mut files = vec![(program.name(), source.as_str())];
    files.extend(program.files[1..].iter().map(|it| (it.names[0].as_str(), it.text.as_str())));
    files.extend(aliases.iter().map(|(name, text)| (name.as_str(), text.as_str())));
    let stubs = device::stub_headers().filter(|stub| files.iter().all(|own| own.0 != stub.0));
    files.extend(Vec::from_iter(stubs));

    let variants = program.variants.iter().filter(|it| it.covers(architecture));
    let is_asked = |it: &&Declaration| it.needs_lowering() && it.signature.is_ok();
    let expressions =
        variants.flat_map(|it| &it.declarations).filter(is_asked).map(lower::name_expression);
    let expressions = Vec::from_iter(expressions);
    let (toolkit_dirs, options) = (job.toolkit_dirs, &program.options);
    let job = nvrtc::Job {
        files: &files,
        toolkit_dirs,
        options,
        expressions: &expressions,
        architecture,
    };
    Ok((nvrtc.compile(&job)?, expressions))
}

fn is_users(survey: &Survey, name: &str) -> bool {
    survey.files.iter().any(|file| file.source.names.iter().any(|own| own == name))
}

fn explained(error: Error, job: &Job, survey: &Survey, architecture: Architecture) -> Error {
    let mut error =
        outcome::explained(error, job, "NVRTC", architecture, |it| is_users(survey, it));
    if let Some(failure) = error.downcast_mut::<Failure>()
        && looks_like_host_code(failure, job, survey)
    {
        let (source, command) = (job.shown_source(), job.request.with_nvcc);
        failure.heading = format!(
            "NVRTC compiles only device code, and {source} seems to need more; run `codegen {command}`"
        );
        if failure.missing_header().is_some() {
            failure.heading +=
                "\nIf the missing header is one of yours, name its folder with -I instead";
        }
        failure.log.warnings.clear();
    }
    error
}

/// This only chooses the wording of an error.
fn looks_like_host_code(failure: &Failure, job: &Job, survey: &Survey) -> bool {
    if let Some(header) = failure.missing_header() {
        // A header of the system's is included in angle brackets.
        let is_quoted = |file: &parse::File| file.code.contains(&format!("\"{header}\""));
        return !survey.files.iter().any(is_quoted);
    }
    let mut words = survey.files.iter().flat_map(|file| parse::words(&file.code));
    let mut places = failure.log.errors.iter().filter_map(|error| error.place());
    ["__host__", "host function", "\"std\" has no member", "compiling with NVRTC"]
        .iter()
        .any(|it| failure.mentions(it))
        || (failure.mentions("#error") && words.any(|(_, word)| job.device.is_compiler_macro(word)))
        || places.any(|(file, line)| survey.is_in_host_function(file, line))
}
