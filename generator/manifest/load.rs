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
    /// Patterns for files beside it that it opens by name, and so must be loaded with it.
    pub companions: Vec<String>,
}
