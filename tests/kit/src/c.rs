//! Compiles the C libraries that stand in for NVIDIA's.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::{output, write};

/// The command that builds `source` into a shared library, to which a caller may add options.
pub fn shared_library(compiler: &str, source: &Path, library: &Path) -> Command {
    let mut command = Command::new(compiler);
    command.args(["-shared", "-fPIC", "-o"]).arg(library).arg(source);
    command
}

/// Builds `code` with gcc into the shared library `file`, and returns that.
#[track_caller]
pub fn library_of(code: &str, file: PathBuf, options: &[&str]) -> PathBuf {
    let source = file.with_extension("c");
    write(&source, code);
    output(shared_library("gcc", &source, &file).args(options));
    file
}
