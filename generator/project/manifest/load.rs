//! A library's `load` table: what the generated crate looks for at run time.

use serde::Deserialize;

use super::PerMajor;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Load {
    /// Whether the display driver installs it, so that no wheel or toolkit may supply it.
    pub system: bool,
    /// File names, best first.
    pub linux: PerMajor<Vec<String>>,
    pub windows: PerMajor<Vec<String>>,
    /// Its folder under `nvidia/` in site-packages.
    pub wheel_folder: PerMajor<String>,
    /// Its folder under a toolkit's root, if it is not with the other libraries.
    pub toolkit_folder: Option<String>,
    /// Patterns, with at most one `*`, for files beside it that it opens by bare name.
    pub companions: PerMajor<Vec<String>>,
    /// The libraries to load before it. Absent means those whose types it needs.
    pub needs: Option<Vec<String>>,
    pub release: Option<ReleaseProbe>,
}

/// How a loaded library tells which toolkit release it belongs to. A function named here must
/// return 0 on success, and work before the library is initialised.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum ReleaseProbe {
    /// A function that writes the major and the minor number to two `int *`.
    Pair(String),
    /// A function that writes `1000 * major + 10 * minor` to an `int *`.
    Number(String),
    /// A function that writes a version of the library's own, which grows by ten with each minor
    /// release. `first` has its value in the first release of each major.
    OwnNumber { function: String, first: PerMajor<i32> },
    /// Text in the file that is followed by `major.minor`.
    Banner(String),
}
