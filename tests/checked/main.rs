//! The `checked` layer: its functions against fake and real libraries, and the roles behind them.

#[cfg(target_os = "linux")]
mod fake;
mod generator;
mod peer;
#[cfg(target_os = "linux")]
mod real;
mod tables;

use std::path::{Path, PathBuf};
use std::process::Command;

/// Kept between runs, since it holds downloads.
fn scratch() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("checked");
    std::fs::create_dir_all(&folder).unwrap();
    folder
}

/// The command's output, which must be a success.
#[track_caller]
fn output(command: &mut Command) -> String {
    let done = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let [out, err] = [&done.stdout, &done.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(done.status.success(), "{command:?}: {}\n{out}\n{err}", done.status);
    out.into_owned()
}

/// A folder that `pip install --target` has filled, given these arguments.
fn installed(name: &str, arguments: &[&str]) -> PathBuf {
    let site = scratch().join(name);
    if !site.exists() {
        let partial = tempfile::tempdir_in(scratch()).unwrap();
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "install", "--quiet", "--only-binary", ":all:"]).args(arguments);
        output(pip.arg("--target").arg(partial.path()));
        assert!(std::fs::rename(partial.path(), &site).is_ok() || site.exists());
    }
    site
}
