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

/// The subfolders of a toolkit's `targets/`, in order of preference.
const TARGET_FOLDERS: [(&str, Target); 3] = [
    ("x86_64-linux", Target::LinuxX64),
    ("sbsa-linux", Target::LinuxArm64),
    ("aarch64-linux", Target::LinuxArm64),
];

/// How much of a header is searched for the version macro.
const VERSION_SEARCH_BYTES: u64 = 4 << 20;

/// The include folders of one toolkit. A Python environment can have a toolkit for each major
/// release.
#[derive(Default)]
struct Install {
    by_target: Vec<(Target, PathBuf)>,
    shared: Vec<PathBuf>,
}

/// Locates the selected libraries' headers under `root`. Headers do not state a patch number, so
/// the release takes the one in `spec`, or 0.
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

    let present: TargetSet = install.by_target.iter().map(|(target, _)| *target).collect();
    if let Some(target) =
        (selection.named_targets - present).first().filter(|_| !present.is_empty())
    {
        bail!("{shown} has no headers for {target}; its targets are {}", progress::list(present));
    }
    // Headers differ between platforms, so by default they are parsed only for the targets that the
    // installation has, or else for the host.
    let targets =
        [selection.named_targets, present].into_iter().find(|targets| !targets.is_empty());
    let targets = targets.unwrap_or(host().into());

    let mut set = HeaderSet::new(release, Some(root));
    for name in &selection.libraries {
        for target in targets {
            if manifest.libraries[name].exists_on(target.os()) {
                let include_dirs = install.include_dirs(Some(target));
                set.add_if_complete(
                    manifest,
                    Located { library: name.clone(), target, include_dirs },
                );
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
        "{shown} contains no toolkit headers, such as {headers}. Name a toolkit's root, a conda \
         prefix, a site-packages folder or an include folder"
    );
    let minors: Vec<Option<MinorRelease>> =
        installs.iter().map(|install| install.minor_release(manifest)).collect();
    let mut stated: Vec<MinorRelease> = minors.iter().flatten().copied().collect();
    stated.dedup();
    let minor = match (spec, &stated[..]) {
        (None, &[minor]) => minor,
        (None, []) => bail!(
            "cannot detect the release in {shown}: found no version macro in {headers}. Name the \
             release with --ctk"
        ),
        (None, _) => {
            bail!("{shown} contains releases {}; choose one with --ctk", progress::list(stated))
        }
        (Some(spec), _) if stated.is_empty() || stated.contains(&spec.minor_release()) => {
            spec.minor_release()
        }
        (Some(spec), _) => bail!(
            "--ctk says {spec}, but the headers in {shown} are from {}; remove --ctk, or name \
             another folder",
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
        // From 13.0, the wheels of a major release share a folder such as `cu13`. Before that, each
        // wheel had its own folder.
        let (majors, own): (Vec<_>, Vec<_>) = subfolders(&vendor).into_iter().partition(|folder| {
            let name = folder.file_name().unwrap_or_default().to_string_lossy();
            name.strip_prefix("cu").is_some_and(|major| major.parse::<u16>().is_ok())
        });
        // A library that is versioned separately from the toolkit, such as NCCL, has a separate
        // folder in every major release.
        let libraries = manifest.libraries.iter();
        let separate =
            libraries.filter(|(name, _)| manifest.own_versioned_component(name).is_some());
        let separate = separate.flat_map(|(_, library)| library.load.wheel_folder.values());
        let mut separate: Vec<_> = separate.map(|folder| vendor.join(folder)).collect();
        separate.dedup();
        for folders in majors.chunks(1).chain([&own[..]]) {
            let folders = folders.iter().chain(&separate);
            let shared = folders.flat_map(|folder| includes(manifest, folder)).collect();
            installs.push(Install { by_target: Vec::new(), shared });
        }
    }
    installs
}

/// The `include` folder under `base`, and those of libraries with their own subfolder, such as
/// `nvvm/include`.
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
    /// The include folders for one target, or for all targets if it is `None`.
    fn include_dirs(&self, target: Option<Target>) -> Vec<PathBuf> {
        let own = self
            .by_target
            .iter()
            .filter(|(present, _)| target.is_none_or(|target| target == *present));
        // A toolkit's `include` is a link to the host target's folder. Leave it out, so that the
        // host's headers are not used for another target.
        let real = |folder: &PathBuf| fs::canonicalize(folder).ok();
        let is_alias =
            |folder| self.by_target.iter().any(|(_, present)| real(present) == real(folder));
        let shared = self.shared.iter().filter(|folder| !is_alias(folder));
        own.map(|(_, folder)| folder).chain(shared).cloned().collect()
    }

    fn find(&self, header: &str) -> Option<PathBuf> {
        self.include_dirs(None).iter().map(|folder| folder.join(header)).find(|path| path.is_file())
    }

    fn minor_release(&self, manifest: &Manifest) -> Option<MinorRelease> {
        manifest.toolkit.version_macros.iter().find_map(|(header, name)| {
            let (file, mut bytes) = (fs::File::open(self.find(header)?).ok()?, Vec::new());
            file.take(VERSION_SEARCH_BYTES).read_to_end(&mut bytes).ok()?;
            let version =
                String::from_utf8_lossy(&bytes).lines().find_map(|line| defined(line, name))?;
            let major = u16::try_from(version / 1000).ok()?;
            Some(MinorRelease { major, minor: (version % 1000 / 10) as u16 })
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

/// This machine's target. A system that CUDA does not support, such as macOS, counts as Linux.
fn host() -> Target {
    match (std::env::consts::OS, std::env::consts::ARCH) {
        ("windows", "aarch64") => Target::WindowsArm64,
        ("windows", _) => Target::WindowsX64,
        ("linux", "aarch64") => Target::LinuxArm64,
        _ => Target::LinuxX64,
    }
}
