//! A toolkit release, and the minor line that it belongs to.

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
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Line {
    pub major: u16,
    pub minor: u16,
}

impl Release {
    pub fn line(self) -> Line {
        Line { major: self.major, minor: self.minor }
    }
}

impl Line {
    /// The name of its module and its feature: `v13_3`.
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
        f.pad(&format!("{}.{}", self.line(), self.patch))
    }
}

impl fmt::Display for Line {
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
