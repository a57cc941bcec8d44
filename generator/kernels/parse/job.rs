//! The inputs for parsing a kernel source.

use std::ops::Range;
use std::path::{Display, Path, PathBuf};

use crate::kernels::device::Device;
use crate::kernels::model::{Architecture, Preprocessed, Registered};
use crate::kernels::request::Request;

/// This folder exists only in clang's memory.
pub const OURS: &str = "/ctk-codegen";

#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub request: &'a Request<'a>,
    pub device: &'a Device,
    pub source: &'a Path,
    pub toolkit_dirs: &'a [PathBuf],
    /// Whether NVRTC is given what nvcc implies, such as `INFINITY` and `uint`.
    pub is_implied: bool,
}

/// One parse, which stands for a range of architectures.
pub struct Setting<'a> {
    pub architectures: Range<u32>,
    pub input: Input<'a>,
}

#[derive(Clone, Copy)]
pub enum Input<'a> {
    /// The user's files, for which clang imitates a compiler.
    Source(Architecture, Dialect),
    /// nvcc's text, and what nvcc has compiled from it.
    Preprocessed(&'a Preprocessed, &'a [Registered]),
}

/// The compiler and operating system to imitate. They differ in their own macros, and in whether
/// `size_t` and `int64_t` are `long` or `long long`, which changes mangled names.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Nvrtc,
    NvccOnLinux,
    NvccOnWindows,
}

impl Job<'_> {
    /// The source's path, as messages show it.
    pub fn shown_source(&self) -> Display<'_> {
        self.source.strip_prefix(self.request.current_dir).unwrap_or(self.source).display()
    }
}
