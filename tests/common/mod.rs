//! What several test binaries share: folders, processes, scratch packages and NVIDIA's libraries.

// Each binary uses a part.
#![allow(dead_code)]

pub mod exports;
pub mod package;
pub mod wheels;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use ctk_codegen::fetch::Fetcher;
use ctk_codegen::project::Project;
use ctk_codegen::source::Options;

pub static PROJECT: LazyLock<Project> = LazyLock::new(|| Project::find(Some(root())).unwrap());

pub fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn committed_crate() -> PathBuf {
    root().join("generated/ctk-bindings")
}

/// Uses the same cache as `codegen`.
pub fn fetcher() -> Fetcher<'static> {
    Options::default().fetcher(&PROJECT).unwrap()
}

/// A folder that lasts from run to run, so that what was built in it is not built again.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// Leaves a file that already has the text alone, so that Cargo sees no change.
pub fn write(path: &Path, text: &str) {
    if fs::read_to_string(path).ok().as_deref() != Some(text) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
}

/// What the command prints. It must succeed.
#[track_caller]
pub fn output(command: &mut Command) -> String {
    let done = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [out, err] = [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(done.status.success(), "{command:?}: {}\n{out}\n{err}", done.status);
    out.into_owned()
}

/// Runs `codegen --out` with these arguments, and returns the crate's folder.
pub fn standalone_crate(name: &str, arguments: &[&str]) -> PathBuf {
    let folder = scratch("standalone").join(name);
    let mut codegen = Command::new(env!("CARGO_BIN_EXE_codegen"));
    output(codegen.current_dir(root()).args(arguments).arg("--out").arg(&folder));
    folder
}

/// A standalone crate of 13.3.0's default libraries, for the host.
pub fn standalone_13_3() -> PathBuf {
    standalone_crate("13.3", &["--ctk", "13.3.0", "--target", &package::host()])
}
