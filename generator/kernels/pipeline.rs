//! From a user's CUDA sources to the text of their launchers:
//!
//! ```text
//! fetch -> read (parse <-> compile) -> model -> lower -> render
//! ```

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use indexmap::IndexSet;

use super::compile::nvcc::Nvcc;
use super::compile::nvrtc::Nvrtc;
use super::compile::{Failure, ResultCache};
use super::device::{self, Device};
use super::inputs::Inputs;
use super::model::Program;
use super::request::{CompilerChoice, Request};
use super::{lower, parse, read, render};
use crate::clang::library;
use crate::common::{parallel, progress};
use crate::fetch::Fetcher;

pub struct Generated {
    pub text: String,
    /// The number of launchers or host functions.
    pub count: usize,
    /// Whether the digest of the inputs includes every file that the compiler read.
    pub is_covered: bool,
}

enum Compiler {
    Nvrtc(Nvrtc),
    Nvcc(Nvcc),
}

pub fn generate(request: &Request, inputs: &Inputs, fetcher: &mut Fetcher) -> Result<Generated> {
    let device = Device::embedded()?;
    library::load()?;
    let compiler = compiler(request, &device, fetcher)?;
    let programs = read_all(request, inputs, &device, &compiler, fetcher)?;
    check_instances(request, &programs)?;
    report_architectures(request, &programs);

    let (launchers, warnings) = lower::launchers(&programs, request, &device);
    IndexSet::<String>::from_iter(warnings).iter().for_each(progress::warning);
    let launchers = launchers?;
    let mut files = programs.iter().flat_map(|program| &program.files);
    Ok(Generated {
        text: render::rust(&launchers, request)?,
        count: launchers.kernels.len() + launchers.functions.len(),
        is_covered: files.all(|file| inputs.covers(&file.path)),
    })
}

fn compiler(request: &Request, device: &Device, fetcher: &mut Fetcher) -> Result<Compiler> {
    let (release, cache) = (request.release, ResultCache(fetcher.cache.compiled()));
    if *request.compiler == CompilerChoice::Nvrtc {
        let libraries = fetcher.library_files(release, &device.nvrtc.library)?;
        return Ok(Compiler::Nvrtc(Nvrtc::load(&libraries, cache)?));
    }
    ensure!(
        cfg!(target_os = "linux"),
        "codegen can run nvcc only on Linux, with GCC or clang; generate there, as under WSL, and \
         commit the output"
    );
    let program = match request.compiler {
        CompilerChoice::Installed(program) => program.clone(),
        _ if release.major < 13 => bail!(
            "NVIDIA's wheels have nvcc only from CUDA 13.0; for CUDA {release}, give --compiler the \
             path of an installed nvcc"
        ),
        _ => {
            fetcher.lock.fill_from(device::compiler_pins()?);
            fetcher.programs(release, &device.nvcc.programs)?.join("bin/nvcc")
        }
    };
    Ok(Compiler::Nvcc(Nvcc::new(&program, cache)?))
}

/// Reads the sources in parallel. A large wheel of headers is fetched only when the compiler reports
/// that one of them is missing, and that source is then read again.
fn read_all(
    request: &Request,
    inputs: &Inputs,
    device: &Device,
    compiler: &Compiler,
    fetcher: &mut Fetcher,
) -> Result<Vec<Program>> {
    let has_own_headers = matches!(request.compiler, CompilerChoice::Installed(_));
    let mut components: IndexSet<&String> = match compiler {
        _ if has_own_headers => IndexSet::new(),
        Compiler::Nvcc(_) => device.nvcc.components.iter().collect(),
        Compiler::Nvrtc(_) => {
            device.components.iter().filter(|_| !inputs.other_headers.is_empty()).collect()
        }
    };
    let likely = inputs.other_headers.iter().filter_map(|header| device.component_of(header));
    components
        .extend(likely.filter(|it| !has_own_headers && fetcher.has_component(request.release, it)));

    let mut outcomes = Vec::from_iter(request.sources.iter().map(|_| None));
    loop {
        let names = Vec::from_iter(components.iter().copied().cloned());
        let toolkit_dirs = fetcher.component_headers(request.release, &names)?;
        read_missing(request, device, compiler, &toolkit_dirs, &mut outcomes)?;
        let before = components.len();
        for outcome in outcomes.iter_mut().filter(|_| !has_own_headers) {
            let failure =
                outcome.as_ref().and_then(|it| it.as_ref().err()?.downcast_ref::<Failure>());
            let component = failure.and_then(|it| device.component_of(it.missing_header()?));
            if let Some(component) = component.filter(|it| !names.contains(it)) {
                components.insert(component);
                *outcome = None;
            }
        }
        if components.len() == before {
            return outcomes.into_iter().flatten().collect();
        }
    }
}

/// Reads each source that has no outcome yet.
fn read_missing(
    request: &Request,
    device: &Device,
    compiler: &Compiler,
    toolkit_dirs: &[PathBuf],
    outcomes: &mut [Option<Result<Program>>],
) -> Result<()> {
    let missing = Vec::from_iter((0..outcomes.len()).filter(|&index| outcomes[index].is_none()));
    let read_each = || {
        parallel::map(&missing, |&index| {
            let source = &request.sources[index];
            let job = parse::Job { request, device, source, toolkit_dirs, is_implied: false };
            match compiler {
                Compiler::Nvrtc(nvrtc) => read::with_nvrtc(&job, nvrtc),
                Compiler::Nvcc(nvcc) => read::with_nvcc(&job, nvcc),
            }
        })
    };
    let programs = match compiler {
        Compiler::Nvrtc(nvrtc) => nvrtc.at_home(request.current_dir, read_each)?,
        Compiler::Nvcc(_) => read_each(),
    };
    for (&index, program) in missing.iter().zip(programs) {
        outcomes[index] = Some(program);
    }
    Ok(())
}

/// Each `--instantiate` must name a kernel in some source, for some architecture.
fn check_instances(request: &Request, programs: &[Program]) -> Result<()> {
    for (index, instance) in request.instances.iter().enumerate() {
        let variants = programs.iter().flat_map(|program| program.variants.iter().rev());
        let causes: Option<Vec<_>> =
            variants.map(|it| it.unresolved_instances.get(index)?.as_ref()).collect();
        if let Some(cause) = causes.as_ref().and_then(|causes| causes.first()) {
            bail!("--instantiate '{instance}': {cause}");
        }
    }
    Ok(())
}

fn report_architectures(request: &Request, programs: &[Program]) {
    let compiler = if *request.compiler == CompilerChoice::Nvrtc { "NVRTC" } else { "nvcc" };
    let release = request.release.minor_release();
    for program in programs.iter().filter(|it| !it.images.is_empty()) {
        let architectures = progress::list(program.images.iter().map(|it| it.architecture));
        progress::step(format_args!(
            "Compiled {} for {architectures}, with {compiler} {release}",
            program.name()
        ));
    }
}
