//! Runs `codegen`, Cargo and other programs, and checks what they say.

use std::env;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::LazyLock;

use serde_json::Value;

use crate::folders::{profile_folder, root};

/// Cargo builds a binary only for the tests of its own package. Any other test has it built here.
static CODEGEN: LazyLock<PathBuf> = LazyLock::new(|| {
    if !env::var("CARGO_PKG_NAME").is_ok_and(|package| package == "ctk-codegen") {
        let mut cargo = workspace_build();
        cargo.args(["--package", "ctk-codegen", "--bin", "codegen"]);
        // There are none. The flag brings in the features of the dev-dependencies, so that this is
        // the binary that the generator's own tests run, and not a second build in its place.
        output(cargo.arg("--examples"));
    }
    profile_folder().join("codegen").with_extension(env::consts::EXE_EXTENSION)
});

/// `cargo build` in the repository, with the profile and the folder of the running test.
pub(crate) fn workspace_build() -> Command {
    let folder = profile_folder();
    let profile = folder.file_name().unwrap().to_str().unwrap();
    let mut cargo = cargo(root(), folder.parent().unwrap());
    cargo.args([
        "build",
        "--locked",
        "--profile",
        if profile == "debug" { "test" } else { profile },
    ]);
    cargo
}

/// The `codegen` command, built from the present source.
pub fn codegen() -> Command {
    Command::new(&*CODEGEN)
}

/// `codegen` in `folder`, with arguments that are split at spaces.
pub fn codegen_in(folder: &Path, arguments: &str) -> Command {
    let mut command = codegen();
    command.current_dir(folder).args(arguments.split_whitespace());
    command
}

/// The Cargo that built the tests, in `folder`, building into `target`.
pub fn cargo(folder: &Path, target: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(folder).env("CARGO_TARGET_DIR", target);
    cargo
}

/// How a program ended, and what it wrote.
pub struct Said {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Runs the command to its end, whatever that is. All that it writes must be UTF-8.
#[track_caller]
pub fn finish(command: &mut Command) -> Said {
    let done = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [stdout, stderr] = [done.stdout, done.stderr].map(|it| String::from_utf8(it).unwrap());
    Said { status: done.status, stdout, stderr }
}

/// Runs a command that must end with this status.
#[track_caller]
pub fn exits(status: i32, command: &mut Command) -> Said {
    finish(command).exited(status)
}

/// What the command prints. It must succeed. Other people's tools may write any encoding.
#[track_caller]
pub fn output(command: &mut Command) -> String {
    let done = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [out, err] = [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(done.status.success(), "{command:?}: {}\n{out}\n{err}", done.status);
    out.into_owned()
}

impl Said {
    #[track_caller]
    pub fn exited(self, status: i32) -> Self {
        let Self { stdout, stderr, .. } = &self;
        assert_eq!(self.status.code(), Some(status), "stdout:\n{stdout}\nstderr:\n{stderr}");
        self
    }

    /// Requires the text on standard output.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "stdout lacks {text:?}:\n{}", self.stdout);
        self
    }

    /// Requires the text on standard error.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "stderr lacks {text:?}:\n{}", self.stderr);
        self
    }

    /// What a run that succeeded printed.
    #[track_caller]
    pub fn output(self) -> String {
        self.exited(0).stdout
    }

    /// The changes that `diff --format json` printed.
    #[track_caller]
    pub fn changes(self) -> Vec<Value> {
        let mut document: Value = serde_json::from_str(&self.output()).unwrap();
        serde_json::from_value(document["changes"].take()).unwrap()
    }

    /// Requires exit status 2, this message, and nothing on standard output.
    #[track_caller]
    pub fn refuses(self, message: &str) {
        assert_eq!(self.exited(2).says(message).stdout, "");
    }
}
