//! Reads and edits `headers-manifest.toml`, which lists a project's releases, targets and
//! libraries.

mod component;
mod edit;
mod identity;
mod inputs;
mod library;
mod load;
mod read;
mod select;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::model::{Release, Target};
pub use component::{Component, Prerelease, ToolkitFacts, Version, WheelName};
pub use edit::{with_library, with_releases};
pub use identity::{CrateMetadata, CrateName};
pub use library::{Headers, Library};
pub use load::{Bundled, Load, MajorProbe, ReleaseProbe, VersionProbe};
pub use select::Selection;

/// A project's file may leave out any key but `format`; see [`Manifest::parse`].
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Manifest {
    pub format: u32,
    pub text: DocSource,
    /// The releases to generate bindings for, oldest first.
    pub releases: Vec<Release>,
    /// Releases that get snapshots but no bindings, oldest first.
    pub history: Vec<Release>,
    /// The libraries that the `history` releases have, in addition to `default_libraries`.
    pub history_libraries: Vec<String>,
    pub targets: Vec<Target>,
    /// The libraries in the project's `generated/`, which are also the default for `--lib`.
    pub default_libraries: Vec<String>,
    /// Libraries that `generated/` has in addition to `default_libraries`. They are not parsed
    /// again while their wheels and settings stay the same.
    pub extra_libraries: Vec<String>,
    /// The libraries that the project defines, and that are not built in.
    #[serde(skip)]
    pub own_libraries: Vec<String>,
    #[serde(rename = "crate")]
    pub identity: CrateMetadata,
    pub toolkit: ToolkitFacts,
    pub components: IndexMap<String, Component>,
    /// The order matters: a type that several libraries declare is defined by the first.
    pub libraries: IndexMap<String, Library>,
    /// By release and component, a version to use instead of the one that the release lists.
    pub overrides: BTreeMap<Release, BTreeMap<String, Version>>,
    pub prereleases: BTreeMap<Release, Prerelease>,
    /// Releases that the project has decided to skip, each with the reason.
    pub declined: BTreeMap<Release, String>,
}

/// Where the text of documentation and status explanations comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum DocSource {
    /// The headers' comments, which NVIDIA's licence does not let you republish
    Header,
    /// codegen's text: facts from the headers, and descriptions from the annotations
    #[default]
    Own,
}

/// A value for each major release.
pub type PerMajor<T> = BTreeMap<u16, T>;
