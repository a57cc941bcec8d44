//! What `add-library` learns from a wheel or a folder before it parses anything.

use std::path::PathBuf;

use crate::fetch::Binary;
use crate::model::{Release, Target};
use crate::project::manifest::{Version, WheelName};

/// A library's headers and shared libraries for one major release.
pub struct Distribution {
    /// The name to use in messages: the wheel with its version, or the folder.
    pub origin: String,
    /// The release and the target that the headers are parsed for.
    pub release: Release,
    pub target: Target,
    pub include: PathBuf,
    pub binaries: Vec<Binary>,
    pub packaging: Packaging,
}

pub enum Packaging {
    Wheel(WheelInfo),
    /// The path to write into the manifest.
    Folder(String),
}

pub struct WheelInfo {
    pub name: WheelName,
    pub version: Version,
    pub versioned_by: VersionedBy,
    pub megabytes: u64,
    pub summary: String,
    /// Whether the Windows wheel has the same headers as the Linux one.
    pub portable: bool,
}

/// Where the wheel's version comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum VersionedBy {
    /// The manifest, because the toolkit does not list the wheel or the user gave a version.
    Itself,
    Toolkit,
    /// `[overrides]`, because this release of the toolkit lists a version that was never published.
    Override,
}
