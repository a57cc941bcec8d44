//! The `[resized_builds]`, `[ids]` and `[per_thread_flags]` tables, which describe differences
//! between libraries that function signatures do not show.

use std::collections::BTreeMap;

use anyhow::{Context, Error, Result, ensure};
use serde::Deserialize;

use crate::model::Release;

/// Builds of a library in which a struct's size differs from that in their release's headers.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResizedBuilds {
    pub size: u64,
    /// The function that reports the build's version. It takes a text buffer and the buffer's size.
    pub told_by: String,
    pub versions: Vec<VersionRange>,
    /// Maps a function's symbol to the symbol to call instead in the affected builds, which still
    /// takes the struct at the size that the headers declare.
    #[serde(default)]
    pub instead: BTreeMap<String, String>,
    pub reason: String,
}

/// A range of versions, written `535..535.104`. The end is exclusive.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct VersionRange {
    pub from: Release,
    pub before: Release,
}

impl TryFrom<String> for VersionRange {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let version = |text: &str| {
            let zeros = 2usize.checked_sub(text.matches('.').count())?;
            format!("{text}{}", ".0".repeat(zeros)).parse::<Release>().ok()
        };
        let ends = text.split_once("..").and_then(|(a, b)| version(a).zip(version(b)));
        let (from, before) = ends.with_context(|| {
            format!("{text:?} is not a range of versions; write one like \"2.1..2.4.1\"")
        })?;
        ensure!(
            from < before,
            "the range {text:?} is empty; its end is exclusive, and must be above its start"
        );
        Ok(Self { from, before })
    }
}

/// ID constants that select what a function works on, and whose values changed between releases.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ids {
    /// The struct in whose `field` such a constant is passed.
    #[serde(rename = "type")]
    pub ty: String,
    pub field: String,
    pub builds: Option<RenumberedBuilds>,
    pub reason: String,
}

/// Builds of a library that number the constants differently from the release that they report.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RenumberedBuilds {
    /// The function that reports the build's version, as in [`ResizedBuilds`].
    pub told_by: String,
    /// Maps a release to the builds that use its numbering. Where ranges overlap, the oldest
    /// release wins.
    pub numbered_as: BTreeMap<Release, Vec<VersionRange>>,
}

/// A flag that the header's inline wrapper adds to an argument in per-thread default stream mode.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PerThreadFlag {
    pub param: String,
    /// The name of the constant or enumerator that is added.
    pub flag: String,
    /// The flag is not added if the caller passes one of these, which choose another stream mode.
    #[serde(default)]
    pub unless: Vec<String>,
    pub reason: String,
}
