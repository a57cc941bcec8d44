//! Finds the headers of an installed toolkit. The folder may be a toolkit's root, a conda prefix, a
//! Python environment, a site-packages folder or a bare include folder.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::located::{HeaderSet, Located, no_build_for};
use crate::common::progress;
use crate::model::{MinorRelease, Release, ReleaseSpec, Target, TargetSet};
use crate::project::manifest::{Manifest, Selection};

/// The folders under `targets/`, best first for each target.
const TARGET_FOLDERS: [(&str, Target); 3] = [
    ("x86_64-linux", Target::LinuxX64),
    ("sbsa-linux", Target::LinuxArm64),
    ("aarch64-linux", Target::LinuxArm64),
];

/// A version macro is defined within this many bytes of its header's start.
const VERSION_SEARCH_BYTES: u64 = 4 << 20;

/// The include folders of one toolkit. A Python environment can hold one for each major release.
#[derive(Default)]
struct Install {
    by_target: Vec<(Target, PathBuf)>,
    shared: Vec<PathBuf>,
}

/// Headers tell no patch number, so the release has that of `spec`, or 0.
pub fn installed(
    manifest: &Manifest,
    root: &Path,
    spec: Option<ReleaseSpec>,
    selection: &Selection,
) -> Result<HeaderSet> {
    let shown = root.display();
    ensure!(root.is_dir(), "{shown} is not a folder; name a toolkit's root or its include folder");
    let (install, named) = choose(manifest, root, spec)?;
    let release = match spec {
        Some(ReleaseSpec::Exact(release)) => release,
        _ => Release { major: named.major, minor: named.minor, patch: 0 },
    };

    let held: TargetSet = install.by_target.iter().map(|(target, _)| *target).collect();
    if let Some(target) = (selection.named_targets - held).first().filter(|_| !held.is_empty()) {
        bail!("{shown} has no headers for {target}; its targets are {}", progress::list(held));
    }
    // Headers differ between platforms, so they serve another one only when the user says so.
    let targets = [selection.named_targets, held].into_iter().find(|targets| !targets.is_empty());
    let targets = targets.unwrap_or(host().into());

    let mut set = HeaderSet::new(release, Some(root));
    for name in &selection.libraries {
        for target in targets {
            if manifest.libraries[name].exists_on(target.os()) {
                let include_dirs = install.include_dirs(Some(target));
                set.offer(manifest, Located { library: name.clone(), target, include_dirs });
            } else {
                set.left_out.add(name, &no_build_for(target), target);
            }
        }
    }
    Ok(set)
}

fn choose(
    manifest: &Manifest,
    root: &Path,
    spec: Option<ReleaseSpec>,
) -> Result<(Install, MinorRelease)> {
    let shown = root.display();
    let mut installs = installs(manifest, &std::path::absolute(root)?);
    let required = || manifest.libraries.values().flat_map(|library| &library.headers.required);
    installs.retain(|install| required().any(|header| install.find(header).is_some()));
    let headers = progress::list(manifest.toolkit.version_macros.keys());
    ensure!(
        !installs.is_empty(),
        "{shown} holds no toolkit headers, such as {headers}. Name a toolkit's root, a conda \
         prefix, a site-packages folder or an include folder"
    );
    let minors: Vec<Option<MinorRelease>> =
        installs.iter().map(|install| install.minor_release(manifest)).collect();
    let mut stated: Vec<MinorRelease> = minors.iter().flatten().copied().collect();
    stated.dedup();
    let minor = match (spec, &stated[..]) {
        (None, &[minor]) => minor,
        (None, []) => bail!("none of {headers} in {shown} states the release; name it with --ctk"),
        (None, _) => {
            bail!("{shown} holds releases {}; choose one with --ctk", progress::list(stated))
        }
        (Some(spec), _) if stated.is_empty() || stated.contains(&spec.minor_release()) => {
            spec.minor_release()
        }
        (Some(spec), _) => bail!(
            "--ctk says {spec}, but the headers in {shown} are of {}; drop --ctk, or name another folder",
            progress::list(stated)
        ),
    };
    let index = minors.iter().position(|stated| *stated == Some(minor)).unwrap_or(0);
    Ok((installs.swap_remove(index), minor))
}

fn installs(manifest: &Manifest, root: &Path) -> Vec<Install> {
    let mut toolkit = Install::default();
    for (folder, target) in TARGET_FOLDERS {
        let include = root.join("targets").join(folder).join("include");
        toolkit.by_target.extend(include.is_dir().then_some((target, include)));
    }
    // Conda on Windows installs under `Library`.
    toolkit.shared = [root.to_owned(), root.join("Library")]
        .iter()
        .flat_map(|base| includes(manifest, base))
        .collect();
    toolkit.shared.push(root.to_owned());
    let mut installs = vec![toolkit];

    let pythons = subfolders(&root.join("lib")).into_iter().chain([root.join("Lib")]);
    let sites = pythons.map(|python| python.join("site-packages")).chain([root.to_owned()]);
    let vendors = sites
        .map(|site| site.join("nvidia"))
        .chain(root.ends_with("nvidia").then(|| root.to_owned()));
    for vendor in vendors {
        // From 13 on, a major's wheels share a folder such as `cu13`. Before, each had its own.
        let (majors, own): (Vec<_>, Vec<_>) = subfolders(&vendor).into_iter().partition(|folder| {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            name.strip_prefix("cu").is_some_and(|major| major.parse::<u16>().is_ok())
        });
        // A library with versions of its own keeps its folder in every major.
        let libraries = manifest.libraries.iter();
        let apart = libraries.filter(|(name, _)| manifest.own_versioned_component(name).is_some());
        let apart = apart.flat_map(|(_, library)| library.load.wheel_folder.values());
        let mut apart: Vec<_> = apart.map(|folder| vendor.join(folder)).collect();
        apart.dedup();
        for folders in majors.chunks(1).chain([&own[..]]) {
            let folders = folders.iter().chain(&apart);
            let shared = folders.flat_map(|folder| includes(manifest, folder)).collect();
            installs.push(Install { by_target: Vec::new(), shared });
        }
    }
    installs
}

/// `include`, and those of the parts that have a folder to themselves, such as `nvvm/include`.
fn includes(manifest: &Manifest, base: &Path) -> Vec<PathBuf> {
    let parts =
        manifest.libraries.values().filter_map(|library| library.load.toolkit_folder.as_ref());
    let bases = [base.to_owned()].into_iter().chain(parts.map(|part| base.join(part)));
    bases.map(|base| base.join("include")).filter(|folder| folder.is_dir()).collect()
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut folders: Vec<_> =
        entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    folders.sort();
    folders
}

impl Install {
    /// The folders for the target, or for all targets.
    fn include_dirs(&self, target: Option<Target>) -> Vec<PathBuf> {
        let own =
            self.by_target.iter().filter(|(held, _)| target.is_none_or(|target| target == *held));
        // A toolkit's `include` is a link to its host's folder, which must not fill in for another.
        let real = |folder: &PathBuf| fs::canonicalize(folder).ok();
        let is_alias = |folder| self.by_target.iter().any(|(_, held)| real(held) == real(folder));
        let shared = self.shared.iter().filter(|folder| !is_alias(folder));
        own.map(|(_, folder)| folder).chain(shared).cloned().collect()
    }

    fn find(&self, header: &str) -> Option<PathBuf> {
        self.include_dirs(None).iter().map(|folder| folder.join(header)).find(|path| path.is_file())
    }

    fn minor_release(&self, manifest: &Manifest) -> Option<MinorRelease> {
        manifest.toolkit.version_macros.iter().find_map(|(header, name)| {
            let mut bytes = Vec::new();
            fs::File::open(self.find(header)?)
                .ok()?
                .take(VERSION_SEARCH_BYTES)
                .read_to_end(&mut bytes)
                .ok()?;
            let version =
                String::from_utf8_lossy(&bytes).lines().find_map(|line| defined(line, name))?;
            Some(MinorRelease {
                major: u16::try_from(version / 1000).ok()?,
                minor: (version % 1000 / 10) as u16,
            })
        })
    }
}

/// The number, if the line is `#define <name> <number>`.
fn defined(line: &str, name: &str) -> Option<u32> {
    let mut words =
        line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix('#')?.split_whitespace();
    if (words.next()?, words.next()?) != ("define", name) {
        return None;
    }
    words.next()?.trim_start_matches('(').split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()
}

/// A host without CUDA, such as macOS, gets the Linux API.
fn host() -> Target {
    match (std::env::consts::OS, std::env::consts::ARCH) {
        ("windows", "aarch64") => Target::WindowsArm64,
        ("windows", _) => Target::WindowsX64,
        ("linux", "aarch64") => Target::LinuxArm64,
        _ => Target::LinuxX64,
    }
}
