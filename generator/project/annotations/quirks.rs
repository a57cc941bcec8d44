//! `[resized_builds]`, `[ids]` and `[per_thread_flags]`: differences that no signature shows.

use std::collections::BTreeMap;

use anyhow::{Error, Result, ensure};
use serde::Deserialize;

use crate::model::Release;

/// Builds of a library in which a struct has another size than in the snapshot of their release.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ResizedBuilds {
    pub size: u64,
    /// A function that writes the build's version, as text, to a buffer of the size that it is given.
    pub told_by: String,
    pub versions: Vec<Span>,
    /// By symbol, the one that still takes the usual struct in those builds.
    #[serde(default)]
    pub instead: BTreeMap<String, String>,
    pub reason: String,
}

/// Written `535..535.104`, which leaves out its end.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Span {
    pub from: Release,
    pub before: Release,
}

impl TryFrom<String> for Span {
    type Error = Error;

    fn try_from(text: String) -> Result<Self> {
        let version = |text: &str| {
            let zeros = 2usize.checked_sub(text.matches('.').count())?;
            format!("{text}{}", ".0".repeat(zeros)).parse::<Release>().ok()
        };
        let ends = text.split_once("..").and_then(|(a, b)| version(a).zip(version(b)));
        let (from, before) = ends.ok_or_else(|| {
            Error::msg(format!("{text:?} is no range of versions; write one like \"2.1..2.4.1\""))
        })?;
        ensure!(from < before, "{text:?} holds no version, since a range leaves out its end");
        Ok(Self { from, before })
    }
}

/// Constants that tell a function what to work on, and whose numbers releases have not kept.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ids {
    /// The struct that carries one.
    #[serde(rename = "type")]
    pub ty: String,
    pub field: String,
    pub builds: Option<RenumberedBuilds>,
    pub reason: String,
}

/// Builds of a library whose numbers do not follow from the release that they report.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RenumberedBuilds {
    /// As in [`ResizedBuilds`].
    pub told_by: String,
    /// By the release whose numbers they have. Where ranges overlap, the oldest release wins.
    pub numbered_as: BTreeMap<Release, Vec<Span>>,
}

/// What the header's inline function adds to an argument in per-thread mode.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PerThreadFlag {
    pub param: String,
    /// A constant or an enumerator.
    pub flag: String,
    /// The flags with which a caller chooses another stream.
    #[serde(default)]
    pub unless: Vec<String>,
    pub reason: String,
}
