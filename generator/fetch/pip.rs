//! Runs `pip download`. Going through pip means that the user's mirror, proxy and credentials
//! apply, and that codegen needs to know no package host.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Error, Result, anyhow, bail};

use super::pip_log::PipLog;
use super::pip_process::{self, PipOutput};
use crate::common::progress;
use crate::model::Target;
use crate::project::manifest::{Version, WheelName};

/// Does what `python -m pip` does, but never runs a `pip.py` from the current folder. Python has an
/// option for that only from 3.11. Changing folder is no solution, because pip's settings may
/// contain relative paths.
///
/// Python's garbage collector would take a quarter of a short run, during the imports and at exit.
/// `gc.freeze` came in CPython 3.7.
const RUN_PIP: &str = "import os, sys; real = os.path.realpath; \
    sys.path[:] = [path for path in sys.path if real(path) != real('')]; \
    import atexit, gc; \
    hasattr(gc, 'freeze') and (gc.set_threshold(200000), atexit.register(gc.freeze)); \
    import runpy; runpy.run_module('pip', run_name='__main__', alter_sys=True)";

/// The ways to start pip, in order of preference.
const COMMANDS: [&[&str]; 4] =
    [&["python3", "-c", RUN_PIP], &["python", "-c", RUN_PIP], &["pip"], &["pip3"]];

const EMPTY_FILE: &str = if cfg!(windows) { "nul" } else { "/dev/null" };

/// Turns off the user's pip settings that restrict what may be installed or change what pip prints.
/// codegen installs nothing, and checks digests itself. An environment variable overrides pip's
/// config files only if it is not empty.
const OVERRIDES: [(&str, &str); 9] = [
    ("PIP_REQUIRE_VIRTUALENV", "0"),
    ("PIP_REQUIRE_VENV", "0"),
    ("PIP_REQUIRE_HASHES", "0"),
    ("PIP_CONSTRAINT", EMPTY_FILE),
    ("PIP_REQUIREMENT", EMPTY_FILE),
    ("PIP_PRE", "0"),
    ("PIP_IGNORE_REQUIRES_PYTHON", "1"),
    ("PIP_QUIET", "0"),
    ("PIP_VERBOSE", "0"),
];

/// Text in pip's output that shows a network or permission error.
const NETWORK_ERRORS: [&str; 5] =
    ["ConnectionError", "ConnectionPool", "ProxyError", "SSLError", "HTTP error"];

pub enum PipResult {
    Saved,
    /// Nothing was saved: every index answered, but none had a matching file for this requirement.
    NotFound {
        requirement: String,
        versions: Vec<String>,
        log: PipLog,
    },
}

/// Saves the wheels for `platform` in `folder`. `report` gets each line of progress.
pub fn download(
    requirements: &[String],
    platform: Target,
    folder: &Path,
    report: &dyn Fn(&str),
) -> Result<PipResult> {
    let (run, log) = run_download(&[], requirements, platform, folder, report)?;
    if !run.is_success {
        return failure(&run.stderr, log, requirements);
    }
    // pip accepts a yanked version if it is requested exactly, and warns. Pass that warning on.
    let yanked = run.stderr.lines().filter(|line| line.contains("yanked"));
    yanked.for_each(|line| report(&format!("  pip: {line}")));
    Ok(PipResult::Saved)
}

/// Whether the publisher has withdrawn the version's wheels for `platform`.
///
/// Before 23.3, pip lists yanked versions like any other, but no pip selects one for a version
/// range. So this asks for a range that contains only this version. If pip finds a match,
/// `--require-hashes` makes it stop before downloading.
pub fn is_yanked(name: &WheelName, version: &Version, platform: Target) -> Result<bool> {
    let (folder, range) = (tempfile::tempdir()?, [format!("{name}>={version},<={version}")]);
    let (options, report) = (["--require-hashes"], |line: &str| progress::step(line));
    let (run, log) = run_download(&options, &range, platform, folder.path(), &report)?;
    if run.is_success || run.stderr.contains("--require-hashes mode") {
        return Ok(false);
    }
    failure(&run.stderr, log, &range).map(|_| true)
}

/// Runs the first of [`COMMANDS`] that starts pip.
fn run_download(
    options: &[&str],
    requirements: &[String],
    platform: Target,
    folder: &Path,
    report: &dyn Fn(&str),
) -> Result<(PipOutput, PipLog)> {
    let log = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    let tags = platform_tags(platform);
    for start in COMMANDS {
        let mut command = command(start);
        command
            .args(["download", "--no-deps", "--only-binary=:all:", "--no-color"])
            .args(["--disable-pip-version-check", "--progress-bar=off"])
            .args(options)
            .args(tags.iter().map(|tag| format!("--platform={tag}")))
            // `--platform` adds to a platform in the user's settings, so override that too.
            .env("PIP_PLATFORM", &tags[0])
            .arg("--log")
            .arg(&log)
            .arg("--dest")
            .arg(folder)
            .args(requirements);
        let run = pip_process::run(&mut command, folder, report);
        let logged = std::fs::read(&log)?;
        // pip takes half a second to start, so it is asked for its version only as a last resort.
        if run.as_ref().is_ok_and(|run| run.is_success) || !logged.is_empty() || is_pip(start) {
            return Ok((run?, PipLog::parse(&String::from_utf8_lossy(&logged))));
        }
    }
    bail!(
        "pip was not found, and codegen downloads the headers with it. Install it (on Debian or \
         Ubuntu: `sudo apt-get install python3-pip`; elsewhere: `python3 -m ensurepip`; with only \
         uv: `uv tool install pip`, then `uv tool update-shell`), or read an installed toolkit \
         with --cuda-home"
    )
}

fn command(start: &[&str]) -> Command {
    let mut command = Command::new(start[0]);
    command.args(&start[1..]).envs(OVERRIDES).stdin(Stdio::null());
    command
}

fn is_pip(start: &[&str]) -> bool {
    command(start).arg("--version").output().is_ok_and(|run| run.status.success())
}

/// Interprets a failed run of pip: either a requirement has no matching file, or it is an error.
fn failure(stderr: &str, log: PipLog, requirements: &[String]) -> Result<PipResult> {
    let between =
        |start: &str, end: char| Some(stderr.split_once(start)?.1.split(end).next()?.trim());
    let explained = |next_step: &str| -> Error {
        let lines = stderr.lines().chain(log.failed_pages.first().map(String::as_str));
        let lines: Vec<&str> = lines.filter(|line| !line.trim().is_empty()).collect();
        let last = lines[lines.len().saturating_sub(4)..].join("\n    ");
        anyhow!(
            "pip could not download {}. {next_step}. pip reported:\n    {last}",
            requirements.join(", ")
        )
    };
    let unmatched = between("No matching distribution found for ", '\n');
    let is_network_error =
        || unmatched.is_none() && NETWORK_ERRORS.iter().any(|sign| stderr.contains(sign));
    if !log.failed_pages.is_empty() || is_network_error() {
        return Err(explained(
            "It cannot reach its index, or was denied access: check the network, and the proxy, \
             index and credentials that `pip config list` shows, or read an installed toolkit \
             with --cuda-home",
        ));
    }
    if let Some(requirement) = unmatched {
        let versions = between("(from versions: ", ')').filter(|versions| *versions != "none");
        let versions = versions.into_iter().flat_map(|list| list.split(", ")).map(str::to_owned);
        let (requirement, versions) = (requirement.to_owned(), versions.collect());
        return Ok(PipResult::NotFound { requirement, versions, log });
    }
    Err(explained(if stderr.contains("is invalid") || stderr.contains("BadZipFile") {
        "A wheel is damaged or cut off: run `pip cache purge` and try again, or check the mirror"
    } else {
        "Fix the error below, and run the command again"
    }))
}

/// Every platform tag that a wheel for the target may have. pip matches tags literally and prefers
/// earlier ones, so a fixed list selects the same file on every host.
pub fn platform_tags(platform: Target) -> Vec<String> {
    let linux = |machine: &str| {
        let by_glibc = (5..=50).rev().map(|minor| format!("manylinux_2_{minor}"));
        let older = ["manylinux2014", "manylinux2010", "manylinux1", "linux"].map(str::to_owned);
        by_glibc.chain(older).map(|tag| format!("{tag}_{machine}")).collect()
    };
    match platform {
        Target::LinuxX64 => linux("x86_64"),
        Target::LinuxArm64 => linux("aarch64"),
        Target::WindowsX64 => vec!["win_amd64".to_owned()],
        Target::WindowsArm64 => vec!["win_arm64".to_owned()],
    }
}
