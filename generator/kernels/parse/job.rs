//! The inputs for parsing a kernel source, and the virtual folders of our stub headers.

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
    /// The `-D`, `-U` and `-std` options for clang.
    pub options: &'a [String],
    pub instances: &'a [Instance],
    /// The GPU architectures to parse for, in ascending order. An empty list means all of them.
    pub architectures: &'a [Architecture],
    pub release: Release,
    pub device: &'a Device,
    /// Takes the name of a header that was not found, and returns whether parsing may continue.
    pub may_lack: &'a (dyn Fn(&str) -> bool + Sync),
}
