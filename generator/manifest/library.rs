//! A `[libraries.NAME]` table of the manifest.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Load;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Library {
    /// How prose refers to it.
    pub title: String,
    /// Other names that `--lib` takes.
    pub aliases: Vec<String>,
    /// Whether the committed crate turns it on by default.
    pub default_feature: bool,
    /// Libraries whose types it uses. They are always generated with it.
    pub needs: Vec<String>,
    /// The components that hold its headers and all that they include, its own first.
    pub components: Vec<String>,
    pub headers: Headers,
    pub load: Load,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Headers {
    pub required: Vec<String>,
    /// Parsed where they exist.
    pub optional: Vec<String>,
    /// Parsed for Linux, where they exist.
    pub linux: Vec<String>,
    /// System headers that the others expect their user to have included.
    pub first: Vec<String>,
    /// Patterns for the names of the files that declare this library. Empty means every file.
    pub owns: Vec<String>,
    /// Macros to define, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// The macro that selects the per-thread default stream.
    pub per_thread_macro: Option<String>,
    /// Headers left unbound, each with the reason.
    pub skipped: BTreeMap<String, String>,
}
