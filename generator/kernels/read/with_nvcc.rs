//! Reads a source for nvcc. It is compiled first, since only nvcc knows which template instances the
//! host code launches. A second, shorter run checks our assertions.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Error, Result};
use rayon::prelude::*;

use super::{outcome, proof};
use crate::common::parallel;
use crate::kernels::compile::Log;
use crate::kernels::compile::nvcc::{self, Compiled, Nvcc};
use crate::kernels::model::{Architecture, Preprocessed, Program, describe};
use crate::kernels::parse::{self, Files, Input, Job, Setting, Survey, architectures};

/// The source as one architecture sees it, and the compiler's output.
struct Pass {
    source: Preprocessed,
    compiled: Compiled,
}

pub fn with_nvcc(job: &Job, nvcc: &Nvcc) -> Result<Program> {
    let reader = Reader { job, nvcc };
    if job.request.host_functions { reader.host_functions() } else { reader.kernels() }
}

#[derive(Clone, Copy)]
struct Reader<'a> {
    job: &'a Job<'a>,
    nvcc: &'a Nvcc,
}

impl<'a> Reader<'a> {
    fn kernels(self) -> Result<Program> {
        let requested = self.job.request.architectures;
        let (mut passes, refusal) = match requested {
            [] => self.first_that_compiles(|it| Ok(vec![self.pass(it, "")?]))?,
            _ => (self.passes(requested, &|_| String::new())?, None),
        };
        let mut program = self.parse(&passes)?;
        let architectures = Vec::from_iter(passes.iter().map(|it| it.compiled.image.architecture));
        let additions = |architecture| missing_instances(&program, architecture);
        if architectures.iter().any(|it| !additions(*it).is_empty()) {
            let declarations = program.variants.iter().flat_map(|it| &it.declarations);
            let missing = declarations.filter(|it| it.is_requested && it.compiled_symbol.is_none());
            let warnings = BTreeSet::from_iter(missing.filter(|_| requested.is_empty()).map(|it| {
                format!("the source does not instantiate `{}`, so your own build of it will lack that kernel", it.shown())
            }));
            passes = self.passes(&architectures, &additions)?;
            program = self.parse(&passes)?;
            program.warnings.extend(warnings);
        }

        program.warnings.extend(refusal);
        let mut sources = Vec::new();
        for Pass { source, compiled } in passes {
            // Without --arch the user builds the image, and may link it.
            if !requested.is_empty() {
                outcome::check_self_contained(self.job, &compiled.image)?;
            }
            program.warnings.extend(own_warnings(&compiled.log));
            sources.push((compiled.image.architecture, source));
            program.images.push(compiled.image);
        }
        outcome::settle(&mut program);
        let options = self.job.request.options.for_checks();
        proof::prove(&mut program, self.job.request, |_, checks| {
            let outcomes = parallel::map(&sources, |(architecture, source)| {
                let job = nvcc::Job { options: &options, ..self.nvcc_job(*architecture) };
                self.nvcc
                    .check(&job, source, checks)
                    .map_err(|it| self.explained(it, *architecture))
            });
            outcomes.into_iter().collect::<Result<()>>()
        })?;
        Ok(program)
    }

    fn host_functions(self) -> Result<Program> {
        let options = self.job.request.options.for_checks();
        let outcome = self.first_that_compiles(|architecture| {
            // The suffix would define macros that only device code has.
            let for_host = nvcc::Job {
                is_for_host: true,
                ..self.nvcc_job(Architecture { suffix: None, ..architecture })
            };
            let source =
                self.nvcc.preprocess(&for_host).map_err(|it| self.explained(it, architecture))?;
            let mut files = Files::new(self.job)?;
            files.add_preprocessed(&source)?;
            let setting =
                Setting { architectures: 0..u32::MAX, input: Input::Preprocessed(&source, &[]) };
            let variants = parse::variants(self.job, &mut files, &[setting])?;
            let mut program = Program { files: files.sources(), variants, ..Program::default() };

            let job = nvcc::Job { options: &options, ..self.nvcc_job(architecture) };
            let (defined, log) = proof::prove(&mut program, self.job.request, |_, checks| {
                self.nvcc
                    .compile_host(&job, &source, checks)
                    .map_err(|it| self.explained(it, architecture))
            })?;
            program.variants[0].declarations.retain(|it| defined.contains(&it.symbols[0]));
            program.warnings.extend(own_warnings(&log));
            Ok(program)
        });
        // The host functions are the same for every architecture.
        Ok(outcome?.0)
    }

    /// Also returns a warning if the first does not. If none does, the error is that of the first.
    fn first_that_compiles<T: Send>(
        self,
        attempt: impl Fn(Architecture) -> Result<T> + Sync,
    ) -> Result<(T, Option<String>)> {
        let mut candidates = outcome::candidates(self.job, []);
        candidates.retain(|it| self.nvcc.architectures.contains(&it.number));
        let first = candidates.first().copied().unwrap_or(Architecture::with_features(90));
        attempt(first).map(|output| (output, None)).or_else(|error| {
            let refusal = Some(outcome::refusal(first, &error));
            let others = candidates
                .par_iter()
                .skip(1)
                .filter(|_| outcome::may_depend_on_architecture(&error));
            others
                .find_map_first(|it| attempt(*it).ok())
                .map(|output| (output, refusal))
                .ok_or(error)
        })
    }

    fn passes(
        self,
        architectures: &[Architecture],
        appended: &(dyn Fn(Architecture) -> String + Sync),
    ) -> Result<Vec<Pass>> {
        parallel::map(architectures, |it| self.pass(*it, &appended(*it))).into_iter().collect()
    }

    fn pass(self, architecture: Architecture, appended: &str) -> Result<Pass> {
        let job = self.nvcc_job(architecture);
        let pass = self.nvcc.preprocess(&job).and_then(|source| {
            Ok(Pass { compiled: self.nvcc.compile(&job, &source, appended)?, source })
        });
        pass.map_err(|error| self.explained(error, architecture))
    }

    /// Parses what was compiled. Without `--arch`, each other range of architectures that the source
    /// distinguishes is preprocessed and parsed too, as the user may build for any of them.
    fn parse(self, passes: &[Pass]) -> Result<Program> {
        let mut files = Files::new(self.job)?;
        passes.iter().try_for_each(|pass| files.add_preprocessed(&pass.source))?;
        let mut survey = Survey::of_files(files);
        let known = Vec::from_iter(BTreeSet::from_iter(self.nvcc.architectures.iter().copied()));
        let ranges = architectures::ranges(self.job, &survey, &known);
        let pass_of = |range: &std::ops::Range<u32>| {
            passes.iter().find(|it| range.contains(&it.compiled.image.architecture.number))
        };
        let others = parallel::map(&ranges, |(range, architecture)| {
            pass_of(range).is_none().then(|| self.nvcc.preprocess(&self.nvcc_job(*architecture)))
        });

        let (mut settings, mut warnings) = (Vec::new(), Vec::new());
        for ((range, _), other) in ranges.iter().zip(&others) {
            let pass = pass_of(range).unwrap_or(&passes[0]);
            let source = match other {
                None => &pass.source,
                Some(Ok(source)) => survey.files.add_preprocessed(source).map(|()| source)?,
                Some(Err(error)) => {
                    warnings.push(outcome::refusal(describe(range), error));
                    continue;
                }
            };
            let input = Input::Preprocessed(source, &pass.compiled.registered);
            settings.push(Setting { architectures: range.clone(), input });
        }
        let variants = parse::variants(self.job, &mut survey.files, &settings)?;
        Ok(Program { files: survey.files.sources(), variants, warnings, ..Program::default() })
    }

    fn nvcc_job(self, architecture: Architecture) -> nvcc::Job<'a> {
        let Job { request, source, toolkit_dirs, .. } = *self.job;
        let (include_dirs, options) = (request.include_dirs, &request.options.all);
        nvcc::Job { source, include_dirs, toolkit_dirs, options, architecture, is_for_host: false }
    }

    fn explained(self, error: Error, architecture: Architecture) -> Error {
        outcome::explained(error, self.job, "nvcc", architecture, is_users)
    }
}

/// Code that makes nvcc compile each `--instantiate` that the source itself does not.
fn missing_instances(program: &Program, architecture: Architecture) -> String {
    let variants = program.variants.iter().filter(|it| it.covers(architecture));
    let declarations = variants.flat_map(|it| &it.declarations);
    let missing = declarations.filter(|it| it.is_requested && it.compiled_symbol.is_none());
    missing.map(|it| format!("auto *ctk_instance_{} = {};\n", it.name, it.expression)).collect()
}

fn own_warnings(log: &Log) -> impl Iterator<Item = String> {
    outcome::own_warnings(log, is_users).map(|warning| warning.text)
}

fn is_users(file: &str) -> bool {
    Path::new(file).is_relative() && file != crate::kernels::lower::CHECKS_FILE
}
