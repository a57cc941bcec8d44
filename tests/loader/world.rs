//! A temporary folder and an environment for the program under test, and what goes into them.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");
pub const SITE: &str = "lib/python3.12/site-packages";

/// Kept between runs, since it holds builds and downloads.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("loader").join(name);
    fs::create_dir_all(&folder).unwrap();
    folder
}

/// The command's output, which must be a success.
#[track_caller]
pub fn output(command: &mut Command) -> String {
    let done = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [out, err] = [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(done.status.success(), "{command:?}: {}\n{out}\n{err}", done.status);
    out.replace("\r\n", "\n").trim_end().to_owned()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    let mut rest = text;
    for part in parts {
        let found = rest.split_once(part);
        rest = found.unwrap_or_else(|| panic!("`{part}` is missing or out of order in:\n{text}")).1;
    }
}

/// The `cargo build` of `program.rs`, whose results go to `scratch("program/target")`.
pub fn cargo_build() -> Command {
    static PACKAGE: LazyLock<PathBuf> = LazyLock::new(|| {
        let manifest = format!(
            r#"package = {{ name = "program", edition = "2024" }}
            bin = [{{ name = "program", path = '{ROOT}/tests/loader/program.rs' }}]
            workspace = {{}}
            profile.dev = {{ panic = "abort", debug = false }}
            [dependencies]
            libloading = "0.9"
            [dependencies.ctk-bindings]
            path = '{ROOT}/generated/ctk-bindings'
            features = ["v12_9", "v13_4", "nvjitlink", "nvfatbin", "nvvm", "nvml", "cufile"]"#
        );
        let folder = scratch("program");
        let lock = fs::read(Path::new(ROOT).join("Cargo.lock")).unwrap();
        // Test runners that start a process for each test get here many times at once.
        for (name, bytes) in [("Cargo.toml", manifest.as_bytes()), ("Cargo.lock", &lock)] {
            let file = tempfile::NamedTempFile::new_in(&folder).unwrap();
            fs::write(&file, bytes).unwrap();
            file.persist(folder.join(name)).unwrap();
        }
        folder
    });
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(&*PACKAGE).args(["build", "--quiet", "--target-dir", "target"]);
    cargo
}

pub fn program() -> &'static Path {
    static PROGRAM: LazyLock<PathBuf> = LazyLock::new(|| {
        output(&mut cargo_build());
        scratch("program").join("target/debug/program")
    });
    &PROGRAM
}

/// A site-packages folder with parts of a release, as in `wheels("nvrtc,nvvm", "13.3.0", None)`.
pub fn wheels(parts: &str, release: &str, platform: Option<&str>) -> PathBuf {
    pip(&format!("cuda-toolkit[{parts}]=={release}"), platform)
}

pub fn pip(requirement: &str, platform: Option<&str>) -> PathBuf {
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let site = scratch("wheels").join(format!("{requirement}-{}", platform.unwrap_or("host")));
    if !site.exists() {
        let partial = tempfile::tempdir_in(scratch("wheels")).unwrap();
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "install", "--quiet", "--only-binary", ":all:", requirement]);
        pip.args(platform.map(|platform| format!("--platform={platform}")));
        output(pip.arg("--target").arg(partial.path()));
        assert!(fs::rename(partial.path(), &site).is_ok() || site.exists());
    }
    site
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
        fs::create_dir_all(Path::new(&path).parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    /// A library that claims `release`, or tells none if that is `0.0`.
    pub fn fake(&self, relative: &str, release: &str) -> String {
        self.fake_with(relative, release, &[])
    }

    pub fn fake_with(&self, relative: &str, release: &str, options: &[&str]) -> String {
        let path = self.write(relative, "");
        let (major, minor) = release.split_once('.').unwrap();
        let name = relative.rsplit('/').next().unwrap();
        let mut gcc = Command::new(self.compiler);
        gcc.args(["-shared", "-fPIC", "-o", &path, &format!("{ROOT}/tests/loader/fake.c")]);
        gcc.args([format!("-DMAJOR={major}"), format!("-DMINOR={minor}")]);
        output(gcc.arg(format!("-Wl,-soname,{name}")).args(options));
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
