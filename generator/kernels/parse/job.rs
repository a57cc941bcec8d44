//! What to read, and where clang finds the files that we supply.

use std::path::{Path, PathBuf};

use crate::kernels::device::Device;
use crate::kernels::model::{Architecture, Instance};
use crate::model::Release;

/// These paths exist only in clang's memory.
pub const OURS: &str = "/ctk-codegen";
pub const HOST_FOLDER: &str = "/ctk-codegen/host";

pub struct Job<'a> {
    pub source: &'a Path,
    pub include_dirs: &'a [PathBuf],
    pub toolkit_dirs: &'a [PathBuf],
    /// For clang: `-D`, `-U` and `-std`.
    pub options: &'a [String],
    pub instances: &'a [Instance],
    /// In ascending order. An empty list means every architecture.
    pub architectures: &'a [Architecture],
    pub release: Release,
    pub device: &'a Device,
    /// Is called with each header that is not found, and returns whether to carry on without it.
    pub may_lack: &'a (dyn Fn(&str) -> bool + Sync),
}
