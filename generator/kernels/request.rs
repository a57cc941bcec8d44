//! What one run of `codegen kernels` is asked to do.

use std::path::{Path, PathBuf};

use super::model::{Architecture, Family, Instance};
use super::options::CompilerOptions;
use crate::model::Release;

pub struct Request<'a> {
    /// The sources and the `-I` folders, as absolute paths.
    pub sources: &'a [PathBuf],
    pub include_dirs: &'a [PathBuf],
    /// The canonical path of the output's folder.
    pub folder: &'a Path,
    /// Messages show paths from this folder.
    pub current_dir: &'a Path,
    /// The crate that the launchers use, `core` or `cudarc`. It selects the template.
    pub flavor: &'a str,
    pub compiler: &'a CompilerChoice,
    pub release: Release,
    /// The GPU architectures whose images to embed, in ascending order.
    pub architectures: &'a [Architecture],
    pub instances: &'a [Instance],
    pub families: &'a [Family],
    /// Whether to declare the sources' host functions, in place of launchers.
    pub host_functions: bool,
    pub options: &'a CompilerOptions,
    /// The same command with `--compiler nvcc`, for an error to suggest.
    pub with_nvcc: &'a str,
}

#[derive(PartialEq)]
pub enum CompilerChoice {
    Nvrtc,
    /// nvcc from NVIDIA's wheels.
    Nvcc,
    /// An nvcc that the user has installed.
    Installed(PathBuf),
}

impl Request<'_> {
    /// Whether the launchers' `load` compiles the sources.
    pub fn compiles_at_load(&self) -> bool {
        self.flavor == "core"
            && self.architectures.is_empty()
            && *self.compiler == CompilerChoice::Nvrtc
    }
}
