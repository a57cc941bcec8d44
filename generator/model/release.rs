//! Toolkit releases: exact, minor, and as a user names them.

use std::fmt;
use std::str::FromStr;

use anyhow::{Error, Result, anyhow};

/// A release such as 13.3.0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Release {
    pub major: u16,
    pub minor: u16,
    pub patch: u16,
}

/// A minor release such as 13.3. The crate has one module for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MinorRelease {
    pub major: u16,
    pub minor: u16,
}

impl Release {
    pub fn minor_release(self) -> MinorRelease {
        MinorRelease { major: self.major, minor: self.minor }
    }
}

impl MinorRelease {
    /// The name of the release's Rust module and Cargo feature, such as `v13_3`.
    pub fn module(self) -> String {
        format!("v{}_{}", self.major, self.minor)
    }
}

impl FromStr for Release {
    type Err = Error;

    /// Takes `13.3.0`, `v13.3.0`, and `13.3.0.0` as some wheels spell it.
    fn from_str(text: &str) -> Result<Self> {
        let digits = text.trim().trim_start_matches(['v', 'V']);
        let parts: Result<Vec<u16>, _> = digits.split('.').map(str::parse).collect();
        match parts.as_deref() {
            Ok(&[major, minor, patch] | &[major, minor, patch, 0]) => {
                Ok(Self { major, minor, patch })
            }
            _ => Err(anyhow!("`{text}` is not a release; write one like 13.3.0")),
        }
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{}.{}", self.minor_release(), self.patch))
    }
}

impl fmt::Display for MinorRelease {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}

impl serde::Serialize for Release {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> serde::Deserialize<'de> for Release {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// A release as `--ctk` names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReleaseSpec {
    Exact(Release),
    /// A minor release such as 13.3, which means its pinned patch release, or else its newest.
    Minor(MinorRelease),
}

impl ReleaseSpec {
    pub fn admits(self, release: Release) -> bool {
        self == Self::Exact(release) || self == Self::Minor(release.minor_release())
    }

    pub fn minor_release(self) -> MinorRelease {
        match self {
            Self::Exact(release) => release.minor_release(),
            Self::Minor(minor) => minor,
        }
    }
}

impl FromStr for ReleaseSpec {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let minor =
            || format!("{}.0", text.trim()).parse().map(Release::minor_release).map(Self::Minor);
        text.parse().map(Self::Exact).or_else(|_| minor()).map_err(|_| {
            anyhow!(
                "`{text}` is not a release; write one like 13.3.0, or 13.3 for any of its patches"
            )
        })
    }
}

impl fmt::Display for ReleaseSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Exact(release) => release.fmt(f),
            Self::Minor(minor) => minor.fmt(f),
        }
    }
}
