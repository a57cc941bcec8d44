//! The tables of the manifest that say which wheels contain the headers.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use anyhow::{Error, Result, ensure};
use indexmap::IndexMap;
use serde::Deserialize;

use super::PerMajor;
use crate::model::{Release, Target};

/// The `[toolkit]` table: how to find a release's components, and how to detect a release.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ToolkitFacts {
    /// The wheel whose requirements are the components of a release.
    pub wheel: WheelName,
    /// The driver library, whose version limits the major releases that a machine can run.
    pub driver: String,
    /// By header, a macro whose value is 1000 times the major release plus 10 times the minor.
    pub version_macros: IndexMap<String, String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Component {
    pub wheel: PerMajor<WheelName>,
    /// The version to use, for a wheel that is versioned separately from the toolkit.
    pub version: PerMajor<Version>,
    /// The approximate size of one platform's wheel, which is shown before a download.
    pub megabytes: PerMajor<u32>,
    /// A folder of headers in place of a wheel, relative to the manifest.
    pub folder: Option<PathBuf>,
    /// Whether the headers are the same on every platform, so that one platform's wheel is enough.
    pub portable: bool,
    /// Whether a library that lists this component can be generated when the component is missing.
    pub optional: bool,
    /// Whether a project's component of the same name replaces this built-in table, instead of
    /// being merged with it.
    pub replaceable: bool,
    /// The first release that has this component, if it was added partway through a major release.
    pub since: Option<Release>,
    /// Versions never to use, each with the reason.
    pub exclude: BTreeMap<Version, String>,
}

/// A release whose toolkit wheel is not published yet, so the manifest lists its components.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prerelease {
    /// Defaults to the manifest's `targets`.
    pub targets: Option<Vec<Target>>,
    pub components: BTreeMap<String, Version>,
}

/// A package name in pip's normalized form. It is validated, so pip cannot mistake it for a path or
/// an option.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct WheelName(String);

/// One exact version of a wheel.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub struct Version(String);

impl WheelName {
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Version {
    /// Whether pip treats the two as the same version, as it does 3.7 and 3.07.0.
    pub fn is_same(&self, other: &Self) -> bool {
        fn parts(version: &Version) -> Vec<&str> {
            let mut parts: Vec<_> =
                version.0.split('.').map(|part| part.trim_start_matches('0')).collect();
            while parts.pop_if(|part| part.is_empty()).is_some() {}
            parts
        }
        parts(self) == parts(other)
    }
}

impl TryFrom<String> for WheelName {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let name = text.to_ascii_lowercase().replace(['_', '.'], "-");
        let is_word =
            |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric());
        ensure!(
            name.split('-').all(is_word),
            "`{text}` is not a valid wheel name; use the package name that `pip install` takes"
        );
        Ok(Self(name))
    }
}

impl TryFrom<String> for Version {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let valid = text.starts_with(|c: char| c.is_ascii_digit())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || ".+!".contains(c));
        ensure!(valid, "`{text}` is not an exact version; write one like 13.3.29");
        Ok(Self(text))
    }
}

impl fmt::Display for WheelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
