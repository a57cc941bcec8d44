//! Reads and writes `headers-manifest.lock`, which lists the wheels of each release and the digest
//! of each wheel that was used.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::{Context, Error, Result, ensure};
use serde::Deserialize;

use crate::common::{embedded, files, progress};
use crate::model::{Release, Target};
use crate::project::document;
use crate::project::manifest::{Version, WheelName};

pub const FILE_NAME: &str = "headers-manifest.lock";
const FORMAT: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lock {
    /// Checked by [`document::parse`].
    #[serde(rename = "format")]
    _format: serde::de::IgnoredAny,
    pub releases: BTreeMap<Release, ReleaseWheels>,
    pub sha256: BTreeMap<Wheel, BTreeMap<Target, Pin>>,
}

/// The wheels of a release, as the toolkit's own wheel lists them. Empty for a pre-release.
pub type ReleaseWheels = BTreeMap<WheelName, Shipped>;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Shipped {
    pub version: Version,
    pub targets: Vec<Target>,
}

/// One version of a package, written `name==version`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Wheel {
    pub name: WheelName,
    pub version: Version,
}

/// A wheel's file for one platform.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WheelFile {
    pub wheel: Wheel,
    pub platform: Target,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub enum Pin {
    /// The wheel file's SHA-256 digest, in lower-case hexadecimal.
    Sha256(String),
    /// No file was published for the platform.
    Absent,
}

impl Lock {
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        document::parse(name, text, FORMAT)
    }

    /// Returns an empty lock if the file does not exist.
    pub fn read(path: &Path) -> Result<Self> {
        let parse = |text: String| Self::parse(&path.display().to_string(), &text);
        files::read(path)?.map_or_else(|| Ok(Self::default()), parse)
    }

    pub fn embedded() -> Result<Self> {
        Self::parse("the built-in lock", embedded::LOCK)
    }

    pub fn pin(&self, file: &WheelFile) -> Option<&Pin> {
        self.sha256.get(&file.wheel)?.get(&file.platform)
    }

    pub fn set_pin(&mut self, file: &WheelFile, pin: Pin) {
        self.sha256.entry(file.wheel.clone()).or_default().insert(file.platform, pin);
    }

    /// Adds the releases and pins of `other` that this lock does not have.
    pub fn fill_from(&mut self, other: Self) {
        for (release, contents) in other.releases {
            let own = self.releases.entry(release).or_default();
            if own.is_empty() {
                *own = contents;
            }
        }
        for (wheel, mut pins) in other.sha256 {
            let own = self.sha256.entry(wheel).or_default();
            pins.append(own);
            *own = pins;
        }
    }
}

impl fmt::Display for Lock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let about = "the wheels of each release, and their SHA-256 digests";
        writeln!(f, "# Written by codegen: {about}.")?;
        writeln!(f, "format = {FORMAT}")?;
        for (release, contents) in &self.releases {
            writeln!(f, "\n[releases.\"{release}\"]")?;
            for (name, Shipped { version, targets }) in contents {
                let targets = targets.iter().map(|target| format!("{:?}", target.short_name()));
                let targets = progress::list(targets);
                writeln!(f, "{name} = {{ version = \"{version}\", targets = [{targets}] }}")?;
            }
        }
        for (wheel, pins) in &self.sha256 {
            writeln!(f, "\n[sha256.\"{wheel}\"]")?;
            for (platform, pin) in pins {
                writeln!(f, "{} = \"{pin}\"", platform.short_name())?;
            }
        }
        Ok(())
    }
}

impl TryFrom<String> for Wheel {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let (name, version) = text.split_once("==").context("expected NAME==VERSION")?;
        Ok(Self { name: name.to_owned().try_into()?, version: version.to_owned().try_into()? })
    }
}

impl fmt::Display for Wheel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}=={}", self.name, self.version)
    }
}

impl fmt::Display for WheelFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} for {}", self.wheel, self.platform.short_name())
    }
}

impl TryFrom<String> for Pin {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        if text == "absent" {
            return Ok(Self::Absent);
        }
        let valid = text.len() == 64 && text.chars().all(|c| c.is_ascii_hexdigit());
        ensure!(
            valid,
            "not a SHA-256 digest; restore the line, or delete it to pin the wheel again"
        );
        Ok(Self::Sha256(text.to_ascii_lowercase()))
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sha256(digest) => f.write_str(digest),
            Self::Absent => f.write_str("absent"),
        }
    }
}
