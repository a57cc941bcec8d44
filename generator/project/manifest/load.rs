//! A library's `load` table: what the generated crate looks for at run time.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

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
    /// Its package's folder under `nvidia/` in site-packages. One beside `nvidia/` starts with `../`.
    pub wheel_folder: PerMajor<String>,
    /// Its folder under a toolkit's root, if it is not with the other libraries.
    pub toolkit_folder: Option<String>,
    /// Patterns, with at most one `*`, for files beside it that it opens by bare name.
    pub companions: PerMajor<Vec<String>>,
    /// Like `companions`, for files that it finds by itself in the folder that it was opened from.
    pub parts: PerMajor<Vec<String>>,
    /// The files beside it that hold the rest of its functions, for both systems.
    pub pieces: PerMajor<Vec<String>>,
    /// Variables that may name an installation of this library alone.
    pub homes: Vec<String>,
    /// Other folders that hold it, under a toolkit's root or a home. A name may have one `*`.
    pub folders: PerMajor<Vec<String>>,
    /// The libraries that it opens by bare name, such as the driver, which need not be generated
    /// with it. Absent means the `system` ones among those whose types it needs.
    pub opens: Option<Vec<String>>,
    /// The libraries to load before it. Absent means those whose types it needs.
    pub needs: Option<Vec<String>>,
    pub release: Option<ReleaseProbe>,
    pub major: Option<MajorClue>,
    pub version: Option<VersionProbe>,
    /// The macros that hold its own major, minor and patch number.
    pub version_macros: Option<[String; 3]>,
    /// The texts that its own major number follows in the names of its files.
    pub version_in_names: Vec<String>,
    pub includes: Option<Includes>,
}

/// The headers that a compiler library's users include, which `include_dirs` finds at run time.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Includes {
    /// One file of each set of headers that is installed apart. Only the first must be there.
    pub files: Vec<String>,
    /// The folders that may hold them, under a toolkit's root or a wheel's. A name may have one `*`.
    pub folders: Vec<String>,
    /// The folders of their wheels, as `wheel_folder` has the library's.
    #[serde(default)]
    pub wheel_folders: PerMajor<Vec<String>>,
    /// The extras of the toolkit's wheel that install them.
    #[serde(default)]
    pub extras: PerMajor<Vec<String>>,
    /// A header, and a macro in it whose value is `1000 * major + 10 * minor`.
    pub release: (String, String),
    pub bundled: Option<Bundled>,
}

/// Headers that some releases of the library carry in themselves.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bundled {
    /// `function(path, 0, &log)` unpacks them unless that is done, and returns 0 on success.
    pub function: String,
    /// Those of the files that are among them.
    pub files: Vec<String>,
    /// The folders under the path that are searched besides it.
    #[serde(default)]
    pub folders: Vec<String>,
}

/// How a loaded library tells a version of its own, before it is initialised.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum VersionProbe {
    /// A function that writes the major number to an `int *` when given 0, the minor for 1 and the
    /// patch for 2. It returns 0 on success.
    Property(String),
    /// A function that writes one number to an `int *`, and returns 0 on success. `weights` are
    /// what the major and the minor number are multiplied by.
    Number { function: String, weights: [NonZeroU16; 2] },
    /// A function that returns such a number as a `size_t`.
    Returned { function: String, weights: [NonZeroU16; 2] },
    /// A function that writes the three numbers to three `int *`.
    Triple(String),
    /// A function that returns a pointer to the three numbers, as `int`.
    Pointed(String),
    /// A function that fills in a struct, and returns 0 on success. The struct has a weighted number
    /// at `offset`. It starts as zeros, but for the 32-bit values that `preset` has by offset.
    Filled {
        function: String,
        weights: [NonZeroU16; 2],
        offset: u8,
        #[serde(default)]
        preset: BTreeMap<u8, u32>,
    },
}

/// What shows the major release of a library that does not tell its release.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum MajorClue {
    /// A function that writes the library's own major number to an `int *` when given 0, and its
    /// minor when given 1. `first` has the first such version of each major release.
    Property { function: String, first: PerMajor<(i32, i32)> },
    /// Text that is followed by `major.minor`, in one of these files beside it, or else in its own.
    Banner {
        text: String,
        #[serde(default)]
        files: Vec<String>,
    },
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
