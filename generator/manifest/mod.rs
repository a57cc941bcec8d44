//! `headers-manifest.toml`: the releases, targets and libraries of a project.

mod library;
mod load;

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Deserialize;

use crate::model::{Release, Target};
pub use library::{Headers, Library};
pub use load::{Load, ReleaseProbe};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    pub format: u32,
    pub text: Text,
    pub releases: Vec<Release>,
    pub targets: Vec<Target>,
    pub components: IndexMap<String, Component>,
    /// The order decides which library names a type that several declare.
    pub libraries: IndexMap<String, Library>,
}

/// Whose words go into documentation and explanations.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Text {
    /// The headers' comments, which NVIDIA's licence does not let you republish
    Header,
    /// Facts from the headers, and sentences from the annotations only
    Own,
}

/// A value for each major release.
pub type PerMajor<T> = BTreeMap<u16, T>;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Component {
    pub wheel: PerMajor<String>,
    #[serde(default)]
    pub portable: bool,
}
