//! Builds the program under test, and gives it a temporary folder and an environment of its own.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};

use ctk_testkit::{c, prebuilt, root, scratch, write};

pub const SITE: &str = "lib/python3.12/site-packages";

/// What a command that succeeds prints, with Unix line ends and none at the end.
#[track_caller]
pub fn output(command: &mut Command) -> String {
    ctk_testkit::output(command).replace("\r\n", "\n").trim_end().to_owned()
}

/// Builds a source of the repository, so that a panic ends it at once.
pub fn build(source: &str) -> PathBuf {
    let program = scratch("loader").join(Path::new(source).file_stem().unwrap());
    // Test runners that start a process for each test get here many times at once.
    let folder = tempfile::tempdir_in(scratch("loader")).unwrap();
    let unfinished = folder.path().join("program");
    output(prebuilt::rustc(&root().join(source), &unfinished).arg("-Cpanic=abort"));
    fs::rename(unfinished, &program).unwrap();
    program
}

pub fn program() -> &'static Path {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| build("tests/bindings/loader/program.rs"));
    &PROGRAM
}

pub struct World {
    folder: tempfile::TempDir,
    variables: BTreeMap<String, OsString>,
    pub compiler: &'static str,
}

impl World {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("a wörld ").tempdir().unwrap();
        fs::create_dir(folder.path().join("current")).unwrap();
        Self { folder, variables: BTreeMap::new(), compiler: "gcc" }
    }

    pub fn path(&self, relative: &str) -> String {
        self.folder.path().canonicalize().unwrap().join(relative).display().to_string()
    }

    pub fn write(&self, relative: &str, bytes: impl AsRef<[u8]>) -> String {
        let path = self.path(relative);
        write(path.as_ref(), bytes);
        path
    }

    /// A library that claims `release`, or reports none if that is `0.0`.
    pub fn fake(&self, relative: &str, release: &str) -> String {
        self.fake_with(relative, release, &[])
    }

    pub fn fake_with(&self, relative: &str, release: &str, options: &[&str]) -> String {
        /// Each library that was built. Only those without options are used again, since an option
        /// may name a file.
        static BUILT: Mutex<BTreeMap<String, Vec<u8>>> = Mutex::new(BTreeMap::new());
        let (major, minor) = release.split_once('.').unwrap();
        let name = relative.rsplit('/').next().unwrap();
        let key = format!("{} {name} {release} {options:?}", self.compiler);
        if let Some(bytes) = BUILT.lock().unwrap().get(&key).filter(|_| options.is_empty()) {
            return self.write(relative, bytes);
        }
        let path = self.write(relative, "");
        let source = root().join("tests/bindings/loader/fake.c");
        let mut gcc = c::shared_library(self.compiler, &source, path.as_ref());
        gcc.args([format!("-DMAJOR={major}"), format!("-DMINOR={minor}")]);
        output(gcc.arg(format!("-Wl,-soname,{name}")).args(options));
        BUILT.lock().unwrap().insert(key, fs::read(&path).unwrap());
        path
    }

    pub fn set(&mut self, name: &str, value: impl AsRef<OsStr>) -> &mut Self {
        self.variables.insert(name.to_owned(), value.as_ref().to_owned());
        self
    }

    /// Sets a variable to a path in this world.
    pub fn point(&mut self, name: &str, relative: &str) -> &mut Self {
        self.set(name, self.path(relative))
    }

    /// A command that sees this world's variables and no others.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).current_dir(self.path("current"));
        command
    }

    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> String {
        output(self.command(program()).args(arguments))
    }

    /// Asserts that the library loads from nowhere in this world. The host may have one of its own.
    #[track_caller]
    pub fn assert_not_from_here(&self, library: &str) {
        let outcome = self.run(&[library]);
        let elsewhere = outcome.starts_with('/') && !outcome.starts_with(&self.path(""));
        assert!(outcome.starts_with("LibraryNotLoaded") || elsewhere, "{outcome}");
    }
}
