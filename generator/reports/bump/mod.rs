//! Works out the SemVer bump that regenerating a crate requires, by comparing the list of the
//! crate's public API with the list from the previous run. If the lists cannot be compared, the
//! bump is unknown.

mod compare;
pub mod listing;

use std::fmt;

use semver::Version;
use toml::Table;

use crate::model::surface::Surface;
use compare::SurfaceChanges;
pub use listing::Sources;
use listing::{FILE_NAME, Unusable};

const MANIFEST: &str = "Cargo.toml";

#[derive(Clone, Copy)]
enum BumpLevel {
    Patch,
    Minor,
    Major,
    Unknown,
}

pub struct Bump {
    level: BumpLevel,
    /// The text that completes the sentence "Version bump: LEVEL, since ...".
    reason: String,
    /// The crate's version before the run, and after it.
    versions: Option<[Version; 2]>,
}

impl Bump {
    /// Returns `None` if the crate is new or renamed, or if nothing but its version changed.
    pub fn between(old: &Sources, new: &Sources) -> Option<Self> {
        if old.is_empty() {
            return None;
        }
        let (Some((old_manifest, from)), Some((new_manifest, to))) = (manifest(old), manifest(new))
        else {
            return Some(Self::unknown("the crate's Cargo.toml was missing or damaged"));
        };
        let is_same =
            |path: &&str| [MANIFEST, FILE_NAME].contains(path) || old.get(path) == new.get(path);
        let is_unchanged =
            old_manifest == new_manifest && old.keys().chain(new.keys()).all(is_same);
        if is_unchanged || package_key(&old_manifest, "name") != package_key(&new_manifest, "name")
        {
            return None;
        }
        let (level, reason) = classify(old, new, [&old_manifest, &new_manifest]);
        Some(Self { level, reason, versions: Some([from, to]) })
    }

    pub fn unknown(reason: &str) -> Self {
        Self { level: BumpLevel::Unknown, reason: reason.to_owned(), versions: None }
    }

    /// Cargo treats the first number that is not 0 as the major version.
    fn least_version_after(&self, &Version { major, minor, patch, .. }: &Version) -> Version {
        match (self.level, major, minor) {
            (BumpLevel::Major | BumpLevel::Unknown, 1.., _) => {
                Version::new(major.saturating_add(1), 0, 0)
            }
            (BumpLevel::Major | BumpLevel::Unknown, 0, 1..) | (BumpLevel::Minor, 1.., _) => {
                Version::new(major, minor.saturating_add(1), 0)
            }
            _ => Version::new(major, minor, patch.saturating_add(1)),
        }
    }
}

/// The crate's `Cargo.toml` without its version, and that version.
fn manifest(sources: &Sources) -> Option<(Table, Version)> {
    let mut manifest: Table = sources.get(MANIFEST)?.parse().ok()?;
    let version = manifest.get_mut("package")?.as_table_mut()?.remove("version")?;
    Some((manifest, Version::parse(version.as_str()?).ok()?))
}

fn package_key<'a>(manifest: &'a Table, key: &str) -> Option<&'a toml::Value> {
    manifest.get("package")?.get(key)
}

fn classify(
    old: &Sources,
    new: &Sources,
    [old_manifest, new_manifest]: [&Table; 2],
) -> (BumpLevel, String) {
    let major =
        |names| (BumpLevel::Major, format!("this run changes or removes {}", first_of(names)));
    let features = compare::features(old_manifest, new_manifest);
    if !features.breaking.is_empty() {
        return major(&features.breaking);
    }
    let another_codegen = "another version of codegen wrote the crate";
    let items = match changed_items(old, new) {
        Ok(items) => items,
        Err(unusable) => {
            let reason = match unusable {
                Unusable::Missing => format!("the crate had no {FILE_NAME} to compare with"),
                Unusable::OtherFormat => another_codegen.to_owned(),
                Unusable::Mismatch => format!("the crate did not match its {FILE_NAME}"),
            };
            return (BumpLevel::Unknown, reason);
        }
    };
    // The public API list does not cover the loader's own API or the methods that its macros
    // generate, so any change to the loader makes the bump unknown.
    let [old_loader, new_loader] =
        [(old, old_manifest), (new, new_manifest)].map(|(sources, manifest)| {
            let requirements =
                (manifest.get("dependencies"), package_key(manifest, "rust-version"));
            (listing::code_checksum(sources, "src/support/"), requirements)
        });
    let added = if features.added.is_empty() { &items.added } else { &features.added };
    if !items.breaking.is_empty() {
        major(&items.breaking)
    } else if old_loader != new_loader {
        (BumpLevel::Unknown, another_codegen.to_owned())
    } else if !added.is_empty() {
        (BumpLevel::Minor, format!("this run adds {}", first_of(added)))
    } else if !items.deprecations.is_empty() {
        (
            BumpLevel::Minor,
            format!("this run changes the deprecation of {}", first_of(&items.deprecations)),
        )
    } else {
        (BumpLevel::Patch, "this run changes no name, signature or layout".to_owned())
    }
}

fn changed_items(old: &Sources, new: &Sources) -> Result<SurfaceChanges, Unusable> {
    let (old, (_, new)) = (listing::verified(old)?, listing::split(new).ok_or(Unusable::Missing)?);
    if old == new {
        return Ok(SurfaceChanges::default());
    }
    match rayon::join(|| Surface::parse(old), || Surface::parse(new)) {
        (Some(old), Some(new)) => Ok(compare::surfaces(&old, &new)),
        _ => Err(Unusable::Mismatch),
    }
}

fn first_of(names: &[String]) -> String {
    match names.len() {
        1 => names[0].clone(),
        count => format!("{} and {} more", names[0], count - 1),
    }
}

impl fmt::Display for Bump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (level, advice) = match self.level {
            BumpLevel::Patch => ("patch", ""),
            BumpLevel::Minor => ("minor", ""),
            BumpLevel::Major => ("major", ""),
            BumpLevel::Unknown => ("unknown", ". Treat it as major"),
        };
        write!(f, "Version bump: {level}, since {}{advice}", self.reason)?;
        let Some([from, to]) = &self.versions else { return writeln!(f) };
        match self.least_version_after(from) {
            least if *to >= least => writeln!(f, ". The bump from {from} to {to} is enough"),
            least => writeln!(f, ". If {from} is published, the next version is {least}"),
        }
    }
}
