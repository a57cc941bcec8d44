//! A `[libraries.NAME]` table of the manifest.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Load;
use crate::model::Os;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Library {
    /// The library's name in documentation and messages.
    pub title: String,
    /// The URL of the library's manual, which the generated documentation links to.
    pub manual: Option<String>,
    /// Other names that `--lib` takes.
    pub aliases: Vec<String>,
    /// Whether the library is a default feature of the project's crate.
    pub default_feature: bool,
    /// Whether a project's library of the same name replaces this built-in table, instead of being
    /// merged with it. It is set for libraries that projects may have added before they were built
    /// in.
    pub replaceable: bool,
    /// The libraries whose types this library uses, directly or indirectly. They are always
    /// generated together with this library.
    pub needs: Vec<String>,
    /// The components that contain the library's headers and the headers that they include. The
    /// component with the library itself comes first.
    pub components: Vec<String>,
    pub headers: Headers,
    pub dates: Option<DateHeaders>,
    pub load: Load,
}

/// Headers that show which release introduced each version of a function, through typedef names
/// such as `PFN_cuCtxCreate_v3020`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DateHeaders {
    /// The headers with these typedefs, which are parsed if they exist.
    pub headers: Vec<String>,
    /// The text before the function's name in each typedef name, such as `PFN_`.
    pub prefix: String,
}

impl Library {
    /// The libraries that the loader opens before this one.
    pub fn loads_first(&self) -> &[String] {
        self.load.needs.as_ref().unwrap_or(&self.needs)
    }

    /// Whether the library exists on `os`. If `load` lists file names for only one operating
    /// system, the library does not exist on the other.
    pub fn exists_on(&self, os: Os) -> bool {
        let Load { linux, windows, .. } = &self.load;
        match os {
            Os::Linux => !linux.is_empty() || windows.is_empty(),
            Os::Windows => !windows.is_empty() || linux.is_empty(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Headers {
    pub required: Vec<String>,
    /// Headers that are parsed if they exist.
    pub optional: Vec<String>,
    /// Headers that are parsed only for Linux, if they exist.
    pub linux: Vec<String>,
    /// Headers to include first, because the library's headers use them without including them.
    pub first: Vec<String>,
    /// Patterns for the file names of the headers that belong to this library. Empty means all.
    pub owns: Vec<String>,
    /// Macros to define, as `NAME` or `NAME=VALUE`.
    pub defines: Vec<String>,
    /// Maps a C++ class to a C type with the same layout. Prototypes that the headers hide from C
    /// because they use such a class are then bound too.
    pub cpp_types: BTreeMap<String, String>,
    /// The macro that selects the per-thread default stream.
    pub per_thread_macro: Option<String>,
    /// Headers left unbound, each with the reason.
    pub skipped: BTreeMap<String, String>,
}
