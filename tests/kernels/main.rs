//! `codegen kernels`: the command, and its output as NVRTC, nvcc and rustc judge it.

mod architectures;
mod cases;
mod command;
mod compiling;
mod corpus;
mod drift;
mod freshness;
mod gpu;
mod hand_written;
mod host_functions;
mod judge;
mod nvcc;
mod project;
mod random;
mod reading;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ctk_testkit::{Said, codegen, finish, root, write};

const FLAVORS: [&str; 2] = ["core", "cudarc"];

/// Other tests download this release's headers too.
const RELEASE: &str = "13.3.0";

/// The default with `--arch`. The tests of nvcc share it, so that they download one compiler.
const FIRST: &str = "13.0.2";

/// What golden.cu needs for each of its kernels to have a name.
#[rustfmt::skip]
const GOLDEN_NAMES: [&str; 8] = [
    "--instantiate", "scale_f32=scale(float *, float)", "--instantiate", "scale_i32=scale(int *, int)",
    "--instantiate", "sum_f32=sum<float, 3>", "--instantiate", "subtract=load",
];

fn here(path: &str) -> PathBuf {
    root().join("tests/kernels").join(path)
}

fn kernels(source: &Path, out: &Path) -> Command {
    let mut command = codegen();
    command.arg("kernels").arg(source).arg("--out").arg(out);
    command
}

/// A user's folder, with `k.cu` in it.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new(source: &str) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("k.cu", source);
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        write(&self.0.path().join(name), contents);
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// Runs `codegen kernels` there.
    fn run(&self, arguments: &[&str]) -> Said {
        finish(codegen().current_dir(self.0.path()).arg("kernels").args(arguments))
    }

    /// From `k.cu` to `k.rs`.
    fn generate(&self, options: &[&str]) -> Said {
        self.run(&[&["k.cu", "--out", "k.rs", "--ctk", RELEASE], options].concat())
    }

    /// Like [`Self::generate`], with nvcc.
    fn with_nvcc(&self, options: &[&str]) -> Said {
        self.run(
            &[&["k.cu", "--out", "k.rs", "--ctk", FIRST, "--compiler", "nvcc"], options].concat(),
        )
    }

    /// The launchers, which must come without a warning.
    #[track_caller]
    fn rust(&self, options: &[&str]) -> String {
        let said = self.generate(options).exited(0);
        assert!(!said.stderr.contains("warning"), "{}", said.stderr);
        self.read("k.rs")
    }
}
