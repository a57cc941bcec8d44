//! Compiles a user's kernels ahead of time, with the NVRTC library from NVIDIA's wheel.
//!
//! The generator cannot depend on the crate that it generates, so `nvrtc.rs` declares the NVRTC
//! functions by hand.

mod nvrtc;

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use rayon::prelude::*;

use self::nvrtc::Nvrtc;
use super::model::{Architecture, Images};
use crate::common::paths;

pub struct Compilation<'a> {
    /// The shared libraries to load: those that NVRTC opens by name, and then NVRTC itself.
    pub libraries: &'a [PathBuf],
    /// The name and the text of the source, and then of each header.
    pub files: Vec<(&'a str, &'a str)>,
    pub toolkit_dirs: &'a [PathBuf],
    pub options: &'a [String],
    /// The name expressions whose symbols are wanted.
    pub expressions: &'a [String],
    pub architectures: &'a [Architecture],
}

pub fn images(job: &Compilation) -> Result<Images> {
    let nvrtc = Nvrtc::load(job.libraries)?;
    // An `assert` in a toolkit header puts that header's path into the cubin, and NVRTC searches
    // the current folder for headers. For reproducible output, NVRTC is therefore run in the folder
    // of its shared library, with relative include paths.
    let home = job.libraries.last().and_then(|it| it.parent()).unwrap_or(Path::new("."));
    let folders = job.toolkit_dirs.iter().map(|it| Ok(format!("-I{}", paths::relative(it, home)?)));
    let options = [folders.collect::<Result<_>>()?, job.options.to_vec()].concat();
    let compile = |architecture: &Architecture| {
        let options = [&[format!("-arch={architecture}")], &options[..]].concat();
        let compiled = nvrtc.compile(&job.files, &options, job.expressions);
        match compiled {
            Err(error) if error.to_string().contains("value for --gpu-architecture") => bail!(
                "this release's NVRTC does not know {architecture}; leave it out of --arch, or \
                 choose an older or newer release with --ctk"
            ),
            other => {
                other.with_context(|| format!("NVRTC cannot compile the source for {architecture}"))
            }
        }
    };
    let before = env::current_dir()?;
    env::set_current_dir(home)?;
    let outcomes: Vec<_> = job.architectures.par_iter().map(compile).collect();
    env::set_current_dir(before)?;

    let mut images = Images::default();
    for (architecture, compiled) in job.architectures.iter().zip(outcomes) {
        let compiled = compiled?;
        images.cubins.push((*architecture, compiled.cubin));
        images.ptx = compiled.ptx;
        for (expression, symbol) in job.expressions.iter().zip(compiled.symbols) {
            images.symbols.entry(expression.clone()).or_default().push(symbol);
        }
    }
    Ok(images)
}
