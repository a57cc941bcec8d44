//! Finds the shared libraries that export a new library's functions, their folder in the wheel, and
//! the other libraries that they link.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use indexmap::IndexSet;
use wildmatch::WildMatch;

use super::follow_ups::{FollowUps, first_few};
use super::source::{Distribution, Packaging};
use crate::fetch::Binary;
use crate::model::Os;
use crate::project::manifest::Manifest;

/// The subfolders of a `load.wheel_folder` that the loader searches.
const LIBRARY_FOLDERS: [&str; 5] = ["/lib", "/lib64", "/bin", "/bin/x86_64", "/bin/x64"];

/// Patterns, in lower case, for the libraries that come with every Linux or Windows system.
const SYSTEM_LIBRARIES: &str = "ld-linux* libc.so* libdl.so* libgcc_s.so* libm.so* \
    libpthread.so* librt.so* libstdc++.so* libutil.so* api-ms-* msvc*.dll vcruntime*.dll *32.dll \
    bcrypt.dll dbghelp.dll ntdll.dll setupapi.dll shlwapi.dll version.dll";

#[derive(Default)]
pub struct LibraryFiles {
    pub linux: Option<PlatformFiles>,
    pub windows: Option<PlatformFiles>,
    pub wheel_folder: Option<String>,
    /// The libraries of the manifest that these files link.
    pub imports: BTreeSet<String>,
}

/// The shared libraries for one operating system.
pub struct PlatformFiles {
    pub main: Binary,
    /// The other files in the same folder that export part of the API, dependencies first.
    pub pieces: Vec<Binary>,
}

impl LibraryFiles {
    pub fn platforms(&self) -> impl Iterator<Item = &PlatformFiles> {
        self.linux.iter().chain(&self.windows)
    }

    pub fn on(&self, os: Os) -> Option<&PlatformFiles> {
        match os {
            Os::Linux => self.linux.as_ref(),
            Os::Windows => self.windows.as_ref(),
        }
    }
}

impl PlatformFiles {
    pub fn all(&self) -> impl Iterator<Item = &Binary> {
        [&self.main].into_iter().chain(&self.pieces)
    }

    /// The names to search for: the main file's soname, and then its file name if that differs.
    pub fn names(&self) -> Vec<String> {
        let soname = self.main.soname.as_deref();
        let file_name = Some(self.main.name()).filter(|name| Some(*name) != soname);
        soname.into_iter().chain(file_name).map(str::to_owned).collect()
    }
}

pub fn choose(
    manifest: &Manifest,
    name: &str,
    distribution: &Distribution,
    functions: &BTreeSet<String>,
    follow_ups: &mut FollowUps,
) -> LibraryFiles {
    let Distribution { origin, release, .. } = distribution;
    let mut files = LibraryFiles {
        linux: exporting_files(distribution, Os::Linux, functions, follow_ups),
        windows: exporting_files(distribution, Os::Windows, functions, follow_ups),
        ..LibraryFiles::default()
    };
    for (os, key) in [(Os::Linux, "linux"), (Os::Windows, "windows")] {
        if files.on(os).is_none() {
            follow_ups.insert(format!(
                "found no {os:?} library in {origin}; to load {name} on {os:?}, set `load.{key}` \
                 in the manifest"
            ));
        }
    }
    // A manifest entry with only `load.windows` makes the library Windows-only. That would drop
    // Linux, which is the target that these headers were parsed for.
    if distribution.target.os() == Os::Linux && files.linux.is_none() {
        files.windows = None;
    }

    let platforms = || files.linux.iter().chain(&files.windows);
    for import in platforms().flat_map(PlatformFiles::all).flat_map(|file| &file.imports) {
        let is_import = |file_name: &str| file_name.eq_ignore_ascii_case(import);
        let known = manifest.libraries.iter().find(|(_, library)| {
            let names = [&library.load.linux, &library.load.windows];
            let names = names.into_iter().filter_map(|by_major| by_major.get(&release.major));
            names.flatten().any(|file_name| is_import(file_name))
        });
        let is_system = |pattern| WildMatch::new(pattern).matches(&import.to_ascii_lowercase());
        let provides = |file: &Binary| is_import(file.name()) || is_import(file.linked_name());
        if platforms().flat_map(PlatformFiles::all).any(provides) {
            continue;
        } else if let Some((library, _)) = known {
            files.imports.insert(library.clone());
        } else if !SYSTEM_LIBRARIES.split(' ').any(is_system)
            && !distribution.binaries.iter().any(provides)
        {
            follow_ups.insert(format!(
                "{name} links {import}, which belongs to no library of the manifest. Install that \
                 file where the system's loader finds it, or add its library and list it in \
                 `load.needs`"
            ));
        }
    }

    let variable = format!("CTK_{}_PATH", name.to_ascii_uppercase());
    match (&distribution.packaging, &files.linux) {
        (Packaging::Wheel(_), Some(linux)) => {
            files.wheel_folder = wheel_folder(&linux.main);
            for file in platforms().map(|platform| &platform.main) {
                if wheel_folder(file).is_none_or(|folder| Some(folder) != files.wheel_folder) {
                    let path = file.path.escape_debug();
                    follow_ups.insert(format!(
                        "the wheel installs {path} outside `load.wheel_folder`, so the loader \
                         will not find it; set {variable} to that file when you run your program"
                    ));
                }
            }
        }
        (Packaging::Folder(_), _) => {
            follow_ups.insert(format!(
                "the manifest does not record where {name} is installed; if your program cannot \
                 load it, set {variable} to its file or folder"
            ));
        }
        (Packaging::Wheel(_), None) => {}
    }
    files
}

/// Picks a small set of files from one folder that together export the functions. Each round takes
/// the file that exports the most of the remaining functions.
fn exporting_files(
    distribution: &Distribution,
    os: Os,
    functions: &BTreeSet<String>,
    follow_ups: &mut FollowUps,
) -> Option<PlatformFiles> {
    let all = Vec::from_iter(distribution.binaries.iter().filter(|file| file.os == os));
    let (mut remaining, mut taken) = (functions.clone(), Vec::<&Binary>::new());
    loop {
        let gain = |file: &Binary| remaining.intersection(&file.exports).count();
        let folder = taken.first().map(|first| first.folder());
        let candidates =
            all.iter().filter(|file| folder.is_none_or(|folder| folder == file.folder()));
        // A library often has several file names. Prefer its soname, which programs link.
        let best = candidates.min_by_key(|file| {
            (Reverse(gain(file)), file.soname.as_deref() != Some(file.name()), file.path.len())
        });
        let Some(&best) = best.filter(|file| gain(file) > 0) else { break };
        let equivalents = all.iter().filter(|file| {
            (file.name() != best.name() && (file.soname.is_none() || file.soname != best.soname))
                && gain(file) == gain(best)
                && remaining.intersection(&best.exports).all(|symbol| file.exports.contains(symbol))
        });
        let equivalents = Vec::from_iter(equivalents.map(|file| file.name()));
        if !equivalents.is_empty() {
            let (best, others) = (best.name().escape_debug(), first_few(equivalents));
            follow_ups.insert(format!(
                "chose to load {best}, but the same functions are exported by {others}; if that \
                 choice is wrong, correct the file name in the manifest"
            ));
        }
        remaining.retain(|symbol| !best.exports.contains(symbol));
        taken.push(best);
    }
    let mut ordered = taken.clone();
    ordered.sort_by_key(|file| (Reverse(importers(file, &taken)), file.name().len(), file.name()));
    let mut ordered = ordered.into_iter().cloned();
    Some(PlatformFiles { main: ordered.next()?, pieces: ordered.collect() })
}

/// Counts the files that link `file`, directly or indirectly. A dependency has a higher count than
/// the files that link it, so sorting by the count gives a load order.
fn importers(file: &Binary, among: &[&Binary]) -> usize {
    let (mut found, mut next) = (IndexSet::from([file.linked_name()]), 0);
    while let Some(&name) = found.get_index(next) {
        let links =
            |other: &&&Binary| other.imports.iter().any(|import| import.eq_ignore_ascii_case(name));
        found.extend(among.iter().filter(links).map(|other| other.linked_name()));
        next += 1;
    }
    found.len() - 1
}

/// The `load.wheel_folder` under which the loader would find the file, relative to `nvidia/`.
fn wheel_folder(file: &Binary) -> Option<String> {
    let folder = match file.folder().split_once(".data/") {
        // pip installs only these two subfolders of a wheel's `.data/` into site-packages.
        Some((_, rest)) => rest.strip_prefix("platlib/").or(rest.strip_prefix("purelib/"))?,
        None => file.folder(),
    };
    let root =
        LIBRARY_FOLDERS.iter().find_map(|suffix| folder.strip_suffix(suffix)).unwrap_or(folder);
    Some(root.strip_prefix("nvidia/").map_or_else(|| format!("../{root}"), str::to_owned))
}
