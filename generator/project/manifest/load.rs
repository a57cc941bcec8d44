//! A library's `load` table: what the generated crate looks for at run time.

use std::collections::BTreeMap;
use std::num::NonZeroU16;

use serde::Deserialize;

use super::PerMajor;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Load {
    /// Whether the display driver installs the library, so that it never comes from a wheel or toolkit.
    pub system: bool,
    /// The shared library's file names on Linux, in order of preference.
    pub linux: PerMajor<Vec<String>>,
    pub windows: PerMajor<Vec<String>>,
    /// The wheel's folder, relative to `nvidia/` in site-packages. It may start with `../`.
    pub wheel_folder: PerMajor<String>,
    /// The library's folder under a toolkit's root, if it is not with the other libraries.
    pub toolkit_folder: Option<String>,
    /// Files next to the library that it opens by bare file name, such as `nvrtc-builtins`. A name
    /// may contain one `*`.
    pub companions: PerMajor<Vec<String>>,
    /// Like `companions`, for files that the library looks for next to the path it was opened by.
    pub parts: PerMajor<Vec<String>>,
    /// For a library that is split into several files, the other files that export its functions.
    /// One list has both the Linux and the Windows names.
    pub pieces: PerMajor<Vec<String>>,
    /// Environment variables that may point to a standalone installation of this library.
    pub homes: Vec<String>,
    /// More folders to search under a toolkit or a standalone installation. A name may contain one
    /// `*`.
    pub folders: PerMajor<Vec<String>>,
    /// The libraries that this library opens by file name alone, such as the driver. They need no
    /// bindings. The default is the `system` libraries among those whose types it uses.
    pub opens: Option<Vec<String>>,
    /// The libraries to load first. The default is the libraries whose types this library uses.
    pub needs: Option<Vec<String>>,
    /// Why the library must come from its module's major release. Without a reason, the loader may
    /// take it from another one.
    pub own_major_only: Option<String>,
    pub release: Option<ReleaseProbe>,
    pub major: Option<MajorProbe>,
    pub version: Option<VersionProbe>,
    /// The macros that define the library's own major, minor and patch version.
    pub version_macros: Option<[String; 3]>,
    /// The text that precedes the library's major version in each of its file names, such as
    /// `.so.`.
    pub version_in_names: Vec<String>,
    pub includes: Option<Includes>,
}

/// The toolkit headers that code compiled at run time includes, as with NVRTC. The generated
/// `include_dirs` function searches for them.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Includes {
    /// One file from each separately installed set of headers. Only the first set is required.
    pub files: Vec<String>,
    /// The folders to search under the root of a toolkit or wheel. A name may contain one `*`.
    pub folders: Vec<String>,
    /// The folders of the headers' wheels, written like [`Load::wheel_folder`].
    #[serde(default)]
    pub wheel_folders: PerMajor<Vec<String>>,
    /// The pip extras of the toolkit's wheel (as in `PACKAGE[extra]`) that install the headers.
    #[serde(default)]
    pub extras: PerMajor<Vec<String>>,
    /// A header, and a macro in it whose value is `1000 * major + 10 * minor`.
    pub release: (String, String),
    pub bundled: Option<Bundled>,
}

/// Headers that are embedded in the library's file in some releases.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bundled {
    /// `function(path, 0, &log)` unpacks the headers if they are not there yet, and returns 0 on success.
    pub function: String,
    /// The entries of [`Includes::files`] that are among the embedded headers.
    pub files: Vec<String>,
    /// The subfolders of `path` that the function unpacks headers into.
    #[serde(default)]
    pub folders: Vec<String>,
}

/// The `load.version` key: how a library reports its own version, before it is initialised.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum VersionProbe {
    /// A function that writes the major number to an `int *` when given 0, the minor for 1 and the
    /// patch for 2. It returns 0 on success.
    Property(String),
    /// A function that writes one number to an `int *`, and returns 0 on success. `weights` are
    /// what the major and the minor number are multiplied by.
    Number { function: String, weights: [NonZeroU16; 2] },
    /// A function that returns the version as one `size_t`, with `weights` as for `Number`.
    Returned { function: String, weights: [NonZeroU16; 2] },
    /// A function that writes the major, minor and patch numbers to three `int *`.
    Triple(String),
    /// A function that returns a pointer to three `int`s: the major, minor and patch numbers.
    Pointed(String),
    /// A function that fills in a struct, and returns 0 on success. The version is at `offset`,
    /// with `weights` as for `Number`. Before the call, the struct is zeroed, and the 32-bit values
    /// in `preset` are written at their offsets.
    Filled {
        function: String,
        weights: [NonZeroU16; 2],
        offset: u8,
        #[serde(default)]
        preset: BTreeMap<u8, u32>,
    },
}

/// The `load.major` key: how to detect the CUDA major release of a library that reports no release.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum MajorProbe {
    /// A function that writes the library's major version to an `int *` when given 0, and its minor
    /// version when given 1. `first` has the lowest library version in each CUDA major release.
    Property { function: String, first: PerMajor<(i32, i32)> },
    /// Text that is followed by `major.minor`, in one of these files in the library's folder, or in
    /// the library itself if the list is empty.
    Banner {
        text: String,
        #[serde(default)]
        files: Vec<String>,
    },
}

/// The `load.release` key: how a library reports the CUDA release that it belongs to. A function named
/// here must return 0 on success, and work before the library is initialised.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum ReleaseProbe {
    /// A function that writes the major and the minor number to two `int *`.
    Pair(String),
    /// A function that writes `1000 * major + 10 * minor` to an `int *`.
    Number(String),
    /// A function that writes a library-specific version number, which grows by ten with each CUDA
    /// minor release. `first` has that number for the first release of each CUDA major release.
    OwnNumber { function: String, first: PerMajor<i32> },
    /// Text in the library's binary that is followed by the CUDA release, as `major.minor`.
    Banner(String),
}
