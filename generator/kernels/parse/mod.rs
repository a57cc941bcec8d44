//! Reads a user's CUDA source, as plain C++ after a prelude that declares what NVRTC has built in.
//!
//! A first parse, the survey, finds the included headers, the host code and syntax errors. The
//! device code's declarations are then parsed once for each range of GPU architectures that the
//! source's `#if`s distinguish.

mod architectures;
mod constants;
mod cursors;
mod faults;
mod files;
mod functions;
mod host;
mod job;
mod probes;
mod records;
mod refusals;
mod survey;
mod syntax;
mod text;
mod types;
mod unit;
mod variant;

use std::ops::Range;

use anyhow::{Result, anyhow};

pub use self::job::Job;
use self::unit::{Dialect, Setting};
use super::model::{Program, Variant};
use crate::clang::{library, stack};

pub fn read(job: &Job) -> Result<Program> {
    let libclang = library::load()?;
    let newest =
        Setting::of(job.architectures.last().copied().unwrap_or(architectures::newest(job)));
    let mut surveys = stack::map(&[newest], |&it| survey::run(&libclang.index(), job, it))?;
    let mut survey = surveys.remove(0)?;

    let parse = |(run, setting): &(Range<u32>, Setting)| {
        variant::read(&libclang.index(), job, &survey.files, run.clone(), *setting)
    };
    let runs = architectures::runs(job, &survey);
    let (mut readings, mut refused) = (Vec::new(), Vec::new());
    for (run, outcome) in runs.iter().zip(stack::map(&runs, parse)?) {
        match outcome {
            Ok(reading) => readings.push((reading, run)),
            Err(error) if job.architectures.is_empty() => refused.push((run.0.clone(), error)),
            Err(error) if runs.len() == 1 => return Err(error),
            Err(error) => return Err(refusals::only_for(&run.0, &error)),
        }
    }
    let Some((last, (run, setting))) = readings.last() else {
        return Err(refused.pop().map_or_else(|| anyhow!("no architecture"), |(_, error)| error));
    };
    let warnings = refusals::warnings(refused)?;
    for (index, instance) in job.instances.iter().enumerate() {
        if let Some(cause) = &last.refused_instances[index]
            && readings.iter().all(|(it, _)| it.refused_instances[index].is_some())
        {
            return Err(anyhow!("--instantiate '{instance}': {cause}"));
        }
    }

    let dialects = [Dialect::NvccOnLinux, Dialect::Windows]
        .map(|dialect| (run.clone(), Setting { dialect, ..*setting }));
    let others = stack::map(if last.depends_on_dialect { &dialects } else { &[] }, parse)?;
    let mut variants = Vec::new();
    for (reading, _) in readings {
        survey.files.absorb(reading.includes)?;
        variants.push(reading.variant);
    }
    others.into_iter().flatten().for_each(|other| add_symbols(&mut variants, &other.variant));
    let (files, host_headers) = survey.files.finish();
    Ok(Program { files, host_headers, variants, warnings })
}

/// Adds to each kernel the symbol that another compiler or system mangles its name to.
fn add_symbols(variants: &mut [Variant], other: &Variant) {
    for kernel in variants.iter_mut().flat_map(|variant| &mut variant.kernels) {
        let same = other.kernels.iter().filter(|it| it.name == kernel.name);
        for symbol in same.flat_map(|it| &it.symbols) {
            if !kernel.symbols.contains(symbol) {
                kernel.symbols.push(symbol.clone());
            }
        }
    }
}
