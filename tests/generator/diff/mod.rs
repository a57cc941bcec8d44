//! Tests snapshots, `codegen diff` and `codegen explain`.

mod accept;
mod command;
mod explain;
mod folders;
mod gate;
mod guesses;
mod min_version;
mod models;
mod notes;
mod passing;
mod properties;
mod reading;
mod releases;
mod rules;
mod snapshots;
mod used;

use std::path::Path;
use std::process::Command;

use ctk_testkit::{Said, codegen_in, finish, write};
use tempfile::TempDir;

/// `codegen` in `folder`, offline and with an empty cache.
fn command(folder: &Path) -> Command {
    let mut command = codegen_in(folder, "--offline");
    command.env("CTK_CODEGEN_CACHE", folder.join("cache"));
    command.env_remove("NO_COLOR").env_remove("CLICOLOR_FORCE");
    command
}

fn run_in(folder: &Path, line: &str) -> Said {
    finish(command(folder).args(line.split(' ')))
}

/// A folder with these files, each given by its path and its text.
fn folder_with(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(path, text)| write(&folder.path().join(path), text));
    folder
}

/// In a folder whose `src/main.rs` is `code`.
fn run_on(code: &str, line: &str) -> Said {
    run_in(folder_with(&[("src/main.rs", code)]).path(), line)
}

/// As an installed binary runs: outside any project, with no programs and no libclang to find.
fn run(line: &str) -> Said {
    let folder = tempfile::tempdir().unwrap();
    let mut command = command(folder.path());
    let run =
        finish(command.args(line.split(' ')).env("PATH", "").env("LIBCLANG_PATH", folder.path()));
    assert_eq!(folder.path().read_dir().unwrap().count(), 0, "`{line}` wrote a file");
    run
}
