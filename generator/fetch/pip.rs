//! Runs `pip download`. The user's mirror, proxy and credentials therefore apply, and this project
//! names no package host.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Error, Result, anyhow};

use super::pip_log::Log;
use super::pip_process::{self, Finished};
use crate::common::progress;
use crate::model::Target;
use crate::project::manifest::{Version, WheelName};

/// `python -m pip`, which before Python 3.11 would run a `pip.py` in the current folder. That folder
/// stays current, since the user's settings may name paths from it.
const RUN_PIP: &str = "import os, sys; real = os.path.realpath; \
    sys.path[:] = [path for path in sys.path if real(path) != real('')]; \
    import runpy; runpy.run_module('pip', run_name='__main__', alter_sys=True)";

/// The ways to start pip, best first.
const COMMANDS: [&[&str]; 4] =
    [&["python3", "-c", RUN_PIP], &["python", "-c", RUN_PIP], &["pip"], &["pip3"]];

const EMPTY_FILE: &str = if cfg!(windows) { "nul" } else { "/dev/null" };

/// The user's rules for what may be installed, and for what pip prints. We install nothing, and check
/// digests ourselves. A variable overrides pip's config files, unless it is empty.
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

/// What pip prints when it cannot reach, or may not read, the index.
const NETWORK_SIGNS: [&str; 5] =
    ["ConnectionError", "ConnectionPool", "ProxyError", "SSLError", "HTTP error"];

pub struct Pip(&'static [&'static str]);

pub enum Outcome {
    Saved,
    /// Nothing was saved, because every index answered, and pip took no file for one requirement.
    NotFound {
        requirement: String,
        versions: Vec<String>,
        log: Log,
    },
}

impl Pip {
    pub fn find() -> Result<Self> {
        let works = |pip: &Self| {
            pip.command().arg("--version").output().is_ok_and(|run| run.status.success())
        };
        COMMANDS.into_iter().map(Self).find(works).context(
            "pip was not found, and codegen downloads the headers with it. Install it (on Debian \
             or Ubuntu: `sudo apt-get install python3-pip`; elsewhere: `python3 -m ensurepip`; \
             with only uv: `uv tool install pip`, then `uv tool update-shell`), or read an installed toolkit with --cuda-home",
        )
    }

    fn command(&self) -> Command {
        let mut command = Command::new(self.0[0]);
        command.args(&self.0[1..]).envs(OVERRIDES).stdin(Stdio::null());
        command
    }

    /// Saves the wheels for `platform` in `folder`. `report` gets each line of progress.
    pub fn download(
        &self,
        requirements: &[String],
        platform: Target,
        folder: &Path,
        report: &dyn Fn(&str),
    ) -> Result<Outcome> {
        let (run, log) = self.run_download(&[], requirements, platform, folder, report)?;
        if !run.is_success {
            return failure(&run.stderr, log, requirements);
        }
        // pip takes a yanked version only when asked for exactly that one, and warns of it.
        let yanked = run.stderr.lines().filter(|line| line.contains("yanked"));
        yanked.for_each(|line| report(&format!("  pip: {line}")));
        Ok(Outcome::Saved)
    }

    /// Whether the publisher has withdrawn the version's wheels for `platform`.
    ///
    /// Before 23.3, pip lists such versions like any other, but no pip takes one for a range. With
    /// `--require-hashes` it then rejects the range itself, before it downloads anything.
    pub fn is_yanked(&self, name: &WheelName, version: &Version, platform: Target) -> Result<bool> {
        let (folder, range) = (tempfile::tempdir()?, [format!("{name}>={version},<={version}")]);
        let options = ["--require-hashes"];
        let (run, log) = self.run_download(&options, &range, platform, folder.path(), &|line| {
            progress::step(line)
        })?;
        if run.is_success || run.stderr.contains("--require-hashes mode") {
            return Ok(false);
        }
        failure(&run.stderr, log, &range).map(|_| true)
    }

    fn run_download(
        &self,
        options: &[&str],
        requirements: &[String],
        platform: Target,
        folder: &Path,
        report: &dyn Fn(&str),
    ) -> Result<(Finished, Log)> {
        let log = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
        let tags = platform_tags(platform);
        let mut command = self.command();
        command
            .args(["download", "--no-deps", "--only-binary=:all:", "--no-color"])
            .args(["--disable-pip-version-check", "--progress-bar=off"])
            .args(options)
            .args(tags.iter().map(|tag| format!("--platform={tag}")))
            // The options would only add to a platform that the user has set.
            .env("PIP_PLATFORM", &tags[0])
            .arg("--log")
            .arg(&log)
            .arg("--dest")
            .arg(folder)
            .args(requirements);
        let run = pip_process::run(&mut command, folder, report)?;
        Ok((run, Log::parse(&String::from_utf8_lossy(&std::fs::read(log)?))))
    }
}

fn failure(said: &str, log: Log, requirements: &[String]) -> Result<Outcome> {
    let between =
        |start: &str, end: char| Some(said.split_once(start)?.1.split(end).next()?.trim());
    let explained = |next_step: &str| -> Error {
        let lines = said.lines().chain(log.unread.first().map(String::as_str));
        let lines: Vec<&str> = lines.filter(|line| !line.trim().is_empty()).collect();
        let last = lines[lines.len().saturating_sub(4)..].join("\n    ");
        anyhow!(
            "pip could not download {}. {next_step}. It said:\n    {last}",
            requirements.join(", ")
        )
    };
    let unmatched = between("No matching distribution found for ", '\n');
    let is_cut_off = || unmatched.is_none() && NETWORK_SIGNS.iter().any(|sign| said.contains(sign));
    if !log.unread.is_empty() || is_cut_off() {
        return Err(explained(
            "It cannot reach its index, or may not read it: check the network, and the proxy, index \
             and credentials that `pip config list` shows, or read an installed toolkit with --cuda-home",
        ));
    }
    if let Some(requirement) = unmatched {
        let versions = between("(from versions: ", ')').filter(|versions| *versions != "none");
        let versions = versions.into_iter().flat_map(|list| list.split(", ")).map(str::to_owned);
        return Ok(Outcome::NotFound {
            requirement: requirement.to_owned(),
            versions: versions.collect(),
            log,
        });
    }
    Err(explained(if said.contains("is invalid") || said.contains("BadZipFile") {
        "A wheel is damaged or cut off: run `pip cache purge` and try again, or check the mirror"
    } else {
        "Fix what it reports, and run the command again"
    }))
}

/// Every tag that a wheel for the platform may have. pip matches them literally, and prefers the
/// earlier ones, so a fixed list gives the same file on every host.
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
