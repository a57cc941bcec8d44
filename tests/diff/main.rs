//! Snapshots, `codegen diff` and `codegen explain`.

mod command;
mod explain;
mod folders;
mod models;
mod properties;
mod releases;
mod rules;
mod snapshots;

use std::path::Path;
use std::process::Command;

use ctk_codegen::model::{Api, Toolkit};
use serde_json::Value;

fn toolkit(api: Api) -> Toolkit {
    Toolkit { release: api.release, apis: vec![api], comments: Default::default() }
}

struct Run {
    status: i32,
    stdout: String,
    stderr: String,
}

/// `codegen` in `folder`, offline and with an empty cache.
fn command(folder: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_codegen"));
    command.current_dir(folder).arg("--offline").env("CTK_CODEGEN_CACHE", folder.join("cache"));
    command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    command
}

fn finish(command: &mut Command) -> Run {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    Run { status: output.status.code().unwrap(), stdout, stderr }
}

fn run_in(folder: &Path, line: &str) -> Run {
    finish(command(folder).args(line.split(' ')))
}

/// As an installed binary runs: outside any project, with no programs and no libclang to find.
fn run(line: &str) -> Run {
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(folder.path());
    let run =
        finish(command.args(line.split(' ')).env("PATH", "").env("LIBCLANG_PATH", folder.path()));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0, "`{line}` wrote a file");
    run
}

impl Run {
    #[track_caller]
    fn output(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    fn changes(self) -> Vec<Value> {
        let mut document: Value = serde_json::from_str(&self.output()).unwrap();
        serde_json::from_value(document["changes"].take()).unwrap()
    }

    #[track_caller]
    fn refuses(self, message: &str) {
        assert_eq!((self.status, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        assert!(self.stderr.contains(message), "{}", self.stderr);
    }
}
