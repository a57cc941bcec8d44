//! A `[libraries.NAME]` table of the manifest.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Load;
use crate::model::Os;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Library {
    /// How prose refers to it.
    pub title: String,
    /// The web address that its module links to.
    pub manual: Option<String>,
    /// Other names that `--lib` takes.
    pub aliases: Vec<String>,
    /// Whether the committed crate turns it on by default.
    pub default_feature: bool,
    /// Whether a project's own library of this name replaces it whole. Projects may have taken the
    /// name before it was built in.
    pub replaceable: bool,
    /// Libraries whose types it uses, with those that they need. They are always generated with it.
    pub needs: Vec<String>,
    /// The components that hold its headers and all that they include, its own first.
    pub components: Vec<String>,
    pub headers: Headers,
    pub dates: Option<DateHeaders>,
    pub load: Load,
}

/// Headers that have a name for each revision of each function, with the release that brought it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DateHeaders {
    /// Read where they exist.
    pub headers: Vec<String>,
    /// What stands before a function's name there.
    pub prefix: String,
}

impl Library {
    /// The libraries that the loader opens before this one.
    pub fn loads_first(&self) -> &[String] {
        self.load.needs.as_ref().unwrap_or(&self.needs)
    }

    /// A library that names files for only one operating system does not exist on the other.
    pub fn exists_on(&self, os: Os) -> bool {
        let Load { linux, windows, .. } = &self.load;
        match os {
            Os::Linux => !linux.is_empty() || windows.is_empty(),
            Os::Windows => !windows.is_empty() || linux.is_empty(),
        }
    }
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
    /// C++ classes, each with the C type of the same layout. The prototypes that the listed headers
    /// keep from C for their sake are bound too.
    pub cpp_types: BTreeMap<String, String>,
    /// The macro that selects the per-thread default stream.
    pub per_thread_macro: Option<String>,
    /// Headers left unbound, each with the reason.
    pub skipped: BTreeMap<String, String>,
}
