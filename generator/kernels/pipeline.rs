//! From a user's CUDA source to the text of its launchers:
//!
//! ```text
//! fetch -> parse -> model -> lower -> render
//!                              \-> compile -/
//! ```

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Result, ensure};

use super::compile;
use super::device::{self, Device};
use super::lower::{self, Launchers};
use super::model::{Architecture, Images, Instance, Program};
use super::{parse, render};
use crate::clang::library;
use crate::common::progress;
use crate::fetch::Fetcher;
use crate::model::Release;

pub struct Request<'a> {
    /// The source, the output's folder and the `-I` folders, all as canonical paths.
    pub source: &'a Path,
    pub folder: &'a Path,
    pub include_dirs: &'a [PathBuf],
    /// The crate that the launchers use, `core` or `cudarc`. It selects the template.
    pub flavor: &'a str,
    pub release: Release,
    /// The GPU architectures to compile for now, in ascending order. If empty, nothing is compiled.
    pub architectures: &'a [Architecture],
    pub instances: &'a [Instance],
    /// The options for NVRTC.
    pub options: &'a [String],
    /// The options that change what the source declares, in clang's syntax.
    pub clang_options: &'a [String],
}

pub struct Generated {
    pub text: String,
    pub kernels: usize,
}

pub fn generate(request: &Request, fetcher: &mut Fetcher) -> Result<Generated> {
    let device = Device::embedded()?;
    let (program, toolkit_dirs) = read(request, &device, fetcher)?;
    let mut launchers =
        lower::launchers(&program, request.release, request.folder, request.options)?;
    launchers.warnings.iter().for_each(progress::warning);
    ensure!(
        !launchers.kernels.is_empty(),
        "{} has no kernel to launch; define a `__global__` function in it, or fix any kernel that \
         a warning above reports as skipped",
        launchers.source.name
    );
    let mut images = None;
    if !request.architectures.is_empty() {
        let libraries = fetcher.library_files(request.release, &device.compiler)?;
        let compiled = compile(request, &launchers, &libraries, &toolkit_dirs)?;
        launchers.take_symbols(&compiled);
        images = Some(compiled);
    }
    let text = render::rust(&launchers, request.flavor, images.as_ref())?;
    Ok(Generated { text, kernels: launchers.kernels.len() })
}

/// Parses the source, and also returns the toolkit's include folders. Toolkit headers are fetched
/// only if the source includes them. A large wheel whose headers usually only function bodies need
/// is fetched only with `--arch`, or if the parse was incomplete without that wheel.
fn read(
    request: &Request,
    device: &Device,
    fetcher: &mut Fetcher,
) -> Result<(Program, Vec<PathBuf>)> {
    library::load()?;
    let text = std::fs::read(request.source).unwrap_or_default();
    let has_includes = memchr::memmem::find(&text, b"include").is_some();
    let mut components = if has_includes { device.components.clone() } else { Vec::new() };
    let mut toolkit_dirs = fetcher.component_headers(request.release, &components)?;
    loop {
        let wanted = OnceLock::new();
        let may_lack = |header: &str| {
            let component = device.component_of(header).filter(|it| !components.contains(it));
            component.map(|it| wanted.get_or_init(|| it.clone())).is_some()
        };
        let outcome = parse::read(&parse::Job {
            source: request.source,
            include_dirs: request.include_dirs,
            toolkit_dirs: &toolkit_dirs,
            options: request.clang_options,
            instances: request.instances,
            architectures: request.architectures,
            release: request.release,
            device,
            may_lack: &may_lack,
        });
        let is_enough =
            request.architectures.is_empty() && outcome.as_ref().is_ok_and(Program::is_complete);
        let Some(component) = wanted.into_inner().filter(|_| !is_enough) else {
            return Ok((outcome?, toolkit_dirs));
        };
        toolkit_dirs
            .extend(fetcher.component_headers(request.release, std::slice::from_ref(&component))?);
        components.push(component);
    }
}

/// Compiles the same files, with the same options, as the generated `load` would.
fn compile(
    request: &Request,
    launchers: &Launchers,
    libraries: &[PathBuf],
    toolkit_dirs: &[PathBuf],
) -> Result<Images> {
    let source = &launchers.source;
    let mut files = Vec::from_iter(source.files.iter().map(|it| (&*it.name, &*it.device_code)));
    let checked = format!("{}\n{}", files[0].1, render::checks(launchers)?);
    files[0].1 = &checked;
    files.extend(source.made_up_headers.iter().map(|(name, text)| (&**name, &**text)));
    let stub_headers = device::stub_headers().filter(|it| files.iter().all(|own| own.0 != it.0));
    files.extend(Vec::from_iter(stub_headers));
    let expressions = launchers.kernels.iter().filter_map(|it| it.expression.clone());
    compile::images(&compile::Compilation {
        libraries,
        files,
        toolkit_dirs,
        options: &source.options,
        expressions: &Vec::from_iter(expressions),
        architectures: request.architectures,
    })
}
