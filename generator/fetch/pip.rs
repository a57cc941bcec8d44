//! Runs `pip download`. The user's mirror, proxy and credentials therefore apply, and this project
//! names no package host.

use std::io::{BufRead, BufReader, Read, Seek};
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Error, Result, anyhow};

use crate::model::Target;

/// The ways to start pip, best first.
const COMMANDS: [&[&str]; 4] =
    [&["python3", "-m", "pip"], &["python", "-m", "pip"], &["pip"], &["pip3"]];

/// What pip prints when it cannot reach, or may not read, the index.
const NETWORK_SIGNS: [&str; 7] = [
    "Retrying (",
    "ConnectionError",
    "ConnectionPool",
    "ProxyError",
    "SSLError",
    "HTTP error",
    "Could not fetch URL",
];

pub struct Pip(&'static [&'static str]);

pub enum Outcome {
    Saved,
    /// Nothing was saved, because the index has no file for one requirement.
    NotFound {
        requirement: String,
        versions: Vec<String>,
    },
}

impl Pip {
    pub fn find() -> Result<Self> {
        let works = |pip: &Self| {
            pip.command().arg("--version").output().is_ok_and(|run| run.status.success())
        };
        COMMANDS.into_iter().map(Self).find(works).context(
            "pip was not found, and codegen downloads the headers with it. Install it (on Debian \
             or Ubuntu: `sudo apt-get install python3-pip`; elsewhere: `python3 -m ensurepip`), or \
             read an installed toolkit with --cuda-home",
        )
    }

    fn command(&self) -> Command {
        let mut command = Command::new(self.0[0]);
        // Without the safe path, Python would run a `pip.py` in the current folder.
        command.args(&self.0[1..]).env("PYTHONSAFEPATH", "1").stdin(Stdio::null());
        command
    }

    /// Saves the wheels for `platform` in `folder`. `on_download` gets each file's name and size.
    pub fn download(
        &self,
        requirements: &[String],
        platform: Target,
        folder: &Path,
        on_download: &dyn Fn(&str),
    ) -> Result<Outcome> {
        // A file, unlike a second pipe, cannot fill up while the first is being read.
        let mut errors = tempfile::tempfile_in(folder)?;
        let mut child = self
            .command()
            .args(["download", "--no-deps", "--only-binary=:all:", "--no-input", "--no-color"])
            .args(["--disable-pip-version-check", "--progress-bar=off"])
            .args(platform_tags(platform).iter().map(|tag| format!("--platform={tag}")))
            .arg("--dest")
            .arg(folder)
            .args(requirements)
            .env("PYTHONUNBUFFERED", "1")
            .stdout(Stdio::piped())
            .stderr(errors.try_clone()?)
            .spawn()
            .context("cannot start pip")?;
        let lines =
            child.stdout.take().into_iter().flat_map(|out| BufReader::new(out).split(b'\n'));
        for line in lines.map_while(Result::ok) {
            if let Some(file) = downloaded_file(&String::from_utf8_lossy(&line)) {
                on_download(file);
            }
        }
        if child.wait()?.success() {
            return Ok(Outcome::Saved);
        }
        let mut said = Vec::new();
        errors.rewind()?;
        errors.read_to_end(&mut said)?;
        failure(&String::from_utf8_lossy(&said), requirements)
    }
}

/// `name.whl (2.3 MB)` from pip's `Downloading https://host/name.whl (2.3 MB)`.
fn downloaded_file(line: &str) -> Option<&str> {
    let file = line.trim().strip_prefix("Downloading ")?.rsplit('/').next()?;
    (!file.contains(".metadata")).then_some(file)
}

fn failure(said: &str, requirements: &[String]) -> Result<Outcome> {
    let between =
        |start: &str, end: char| Some(said.split_once(start)?.1.split(end).next()?.trim());
    let explained = |next_step: &str| -> Error {
        let lines: Vec<&str> = said.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = lines[lines.len().saturating_sub(4)..].join("\n    ");
        anyhow!(
            "pip could not download {}. {next_step}. It said:\n    {last}",
            requirements.join(", ")
        )
    };
    if NETWORK_SIGNS.iter().any(|sign| said.contains(sign)) {
        return Err(explained(
            "It cannot reach its index: check the network, and the proxy and index that `pip config \
             list` shows, or read an installed toolkit with --cuda-home",
        ));
    }
    if let Some(requirement) = between("No matching distribution found for ", '\n') {
        let versions = between("(from versions: ", ')').filter(|versions| *versions != "none");
        let versions = versions.into_iter().flat_map(|list| list.split(", ")).map(str::to_owned);
        return Ok(Outcome::NotFound {
            requirement: requirement.to_owned(),
            versions: versions.collect(),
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
fn platform_tags(platform: Target) -> Vec<String> {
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
