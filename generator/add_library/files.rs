//! Finds the files that export a library's functions, where its wheel puts them, and what they import.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use indexmap::IndexSet;
use wildmatch::WildMatch;

use super::follow_ups::{FollowUps, first_few};
use super::source::{Distribution, Packaging};
use crate::fetch::Binary;
use crate::model::Os;
use crate::project::manifest::Manifest;

/// The folders in which the loader looks under a wheel's own.
const LIBRARY_FOLDERS: [&str; 5] = ["/lib", "/lib64", "/bin", "/bin/x86_64", "/bin/x64"];

/// What any Linux or Windows has, in lower case.
const SYSTEM: &str = "ld-linux* libc.so* libdl.so* libgcc_s.so* libm.so* libpthread.so* librt.so* \
    libstdc++.so* libutil.so* api-ms-* msvc*.dll vcruntime*.dll *32.dll bcrypt.dll dbghelp.dll \
    ntdll.dll setupapi.dll shlwapi.dll version.dll";

#[derive(Default)]
pub struct LibraryFiles {
    pub linux: Option<PlatformFiles>,
    pub windows: Option<PlatformFiles>,
    pub wheel_folder: Option<String>,
    /// The manifest's libraries that they import.
    pub imports: BTreeSet<String>,
}

/// The files of one operating system.
pub struct PlatformFiles {
    pub main: Binary,
    /// The others beside it that hold part of the API, each after those that it imports.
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

    /// The name that an installation has it under, and then the wheel's own if that is another.
    pub fn names(&self) -> Vec<String> {
        let own =
            Some(self.main.name().to_owned()).filter(|it| Some(it) != self.main.soname.as_ref());
        self.main.soname.iter().cloned().chain(own).collect()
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
        linux: cover(distribution, Os::Linux, functions, follow_ups),
        windows: cover(distribution, Os::Windows, functions, follow_ups),
        ..LibraryFiles::default()
    };
    for (os, key) in [(Os::Linux, "linux"), (Os::Windows, "windows")] {
        if files.on(os).is_none() {
            follow_ups.insert(format!(
                "cannot tell its file on {os:?}, which {origin} lacks; it does not load there \
                 until `load.{key}` names one"
            ));
        }
    }
    // Naming the other system's file alone would leave out the one that it is read for.
    if distribution.target.os() == Os::Linux && files.linux.is_none() {
        files.windows = None;
    }

    let sets = || files.linux.iter().chain(&files.windows);
    for import in sets().flat_map(PlatformFiles::all).flat_map(|it| &it.imports) {
        let is_it = |file: &str| file.eq_ignore_ascii_case(import);
        let known = manifest.libraries.iter().find(|(_, library)| {
            let names = [&library.load.linux, &library.load.windows];
            names.into_iter().filter_map(|it| it.get(&release.major)).flatten().any(|it| is_it(it))
        });
        let is_system = |it| WildMatch::new(it).matches(&import.to_ascii_lowercase());
        let is_beside = |it: &Binary| is_it(it.name()) || it.soname.as_deref().is_some_and(is_it);
        if sets().flat_map(PlatformFiles::all).any(is_beside) {
            continue;
        } else if let Some((library, _)) = known {
            files.imports.insert(library.clone());
        } else if !SYSTEM.split(' ').any(is_system) && !distribution.binaries.iter().any(is_beside)
        {
            follow_ups.insert(format!(
                "cannot tell where {import} comes from, which it imports. The system must find that file, \
                 unless you add its library and name it in `load.needs`"
            ));
        }
    }

    match (&distribution.packaging, &files.linux) {
        (Packaging::Wheel(_), Some(linux)) => {
            files.wheel_folder = wheel_folder(&linux.main);
            let astray = sets().map(|it| &it.main);
            let astray = astray
                .filter(|it| wheel_folder(it).is_none_or(|it| Some(it) != files.wheel_folder));
            follow_ups.extend(astray.map(|file| {
                let (path, variable) = (file.path.escape_debug(), name.to_ascii_uppercase());
                format!("no `load.wheel_folder` leads to {path}; set CTK_{variable}_PATH to it")
            }));
        }
        (Packaging::Folder(_), _) => drop(follow_ups.insert(format!(
            "cannot tell where it will be installed; if the system does not find it, set CTK_{}_PATH",
            name.to_ascii_uppercase()
        ))),
        (Packaging::Wheel(_), None) => {}
    }
    files
}

/// The fewest files of one folder that export the functions.
fn cover(
    distribution: &Distribution,
    os: Os,
    functions: &BTreeSet<String>,
    follow_ups: &mut FollowUps,
) -> Option<PlatformFiles> {
    let all = Vec::from_iter(distribution.binaries.iter().filter(|it| it.os == os));
    let (mut left, mut taken) = (functions.clone(), Vec::<&Binary>::new());
    loop {
        let gain = |file: &Binary| left.intersection(&file.exports).count();
        let beside =
            all.iter().filter(|it| taken.first().is_none_or(|a| a.folder() == it.folder()));
        // Of the names of one file, the one that programs link it by.
        let rank = |it: &&&Binary| {
            (Reverse(gain(it)), it.soname.as_deref() != Some(it.name()), it.path.len())
        };
        let Some(&best) = beside.min_by_key(rank).filter(|it| gain(it) > 0) else { break };
        let is_rival = |it: &&&Binary| {
            (it.name() != best.name() && (it.soname.is_none() || it.soname != best.soname))
                && gain(it) == gain(best)
                && left.intersection(&best.exports).all(|symbol| it.exports.contains(symbol))
        };
        let rivals = Vec::from_iter(all.iter().filter(is_rival).map(|it| it.name()));
        if !rivals.is_empty() {
            let (best, rivals) = (best.name().escape_debug(), first_few(rivals));
            follow_ups.insert(format!(
                "cannot tell whether {best} is the file to load; {rivals} export the same"
            ));
        }
        left.retain(|symbol| !best.exports.contains(symbol));
        taken.push(best);
    }
    let mut ordered = taken.clone();
    ordered.sort_by_key(|it| (Reverse(importers(it, &taken)), it.name().len(), it.name()));
    let mut ordered = ordered.into_iter().cloned();
    Some(PlatformFiles { main: ordered.next()?, pieces: ordered.collect() })
}

/// How many of the files import this one, at any remove. So it has more than any of those has.
fn importers(file: &Binary, among: &[&Binary]) -> usize {
    let (mut reached, mut next) = (IndexSet::from([file.linked_name()]), 0);
    while let Some(&name) = reached.get_index(next) {
        let imports = |it: &&&Binary| it.imports.iter().any(|it| it.eq_ignore_ascii_case(name));
        reached.extend(among.iter().filter(imports).map(|it| it.linked_name()));
        next += 1;
    }
    reached.len() - 1
}

/// The manifest's spelling of the package folder that holds the file, itself or in a `lib` or `bin`.
fn wheel_folder(file: &Binary) -> Option<String> {
    let folder = match file.folder().split_once(".data/") {
        // Of this part of a wheel, only these two go into site-packages.
        Some((_, rest)) => rest.strip_prefix("platlib/").or(rest.strip_prefix("purelib/"))?,
        None => file.folder(),
    };
    let root = LIBRARY_FOLDERS.iter().find_map(|it| folder.strip_suffix(it)).unwrap_or(folder);
    Some(root.strip_prefix("nvidia/").map_or_else(|| format!("../{root}"), str::to_owned))
}
