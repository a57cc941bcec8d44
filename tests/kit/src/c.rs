//! Compiles the C libraries that stand in for NVIDIA's.

use std::path::{Path, PathBuf};
use std::process::Command;

use ctk_codegen::common::digest::sha256;

use crate::{output, scratch, write};

/// The command that builds `source` into a shared library, to which a caller may add options.
pub fn shared_library(compiler: &str, source: &Path, library: &Path) -> Command {
    let mut command = Command::new(compiler);
    command.args(["-shared", "-fPIC", "-o"]).arg(library).arg(source);
    command
}

/// Compiles `code`, which includes none of our files, for a shared library. Each text is compiled once.
#[track_caller]
pub fn object_of(code: &str) -> PathBuf {
    let folder = scratch("objects");
    let object = folder.join(sha256(code.as_bytes())).with_extension("o");
    if !object.exists() {
        let own = tempfile::tempdir_in(folder).unwrap();
        write(&own.path().join("code.c"), code);
        output(Command::new("gcc").args(["-c", "-fPIC", "code.c"]).current_dir(&own));
        std::fs::rename(own.path().join("code.o"), &object).unwrap();
    }
    object
}

/// Builds `code` with gcc into the shared library `file`, and returns that.
#[track_caller]
pub fn library_of(code: &str, file: PathBuf, options: &[&str]) -> PathBuf {
    let source = file.with_extension("c");
    write(&source, code);
    output(shared_library("gcc", &source, &file).args(options));
    file
}
