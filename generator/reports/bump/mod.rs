//! Tells which kind of version bump a run calls for.
//!
//! It compares the crate's files before and after the run. Models would not do: annotations and the
//! manifest shape the crate too, and an `--out` folder keeps no snapshots.

mod items;
mod macros;
mod surface;
mod targets;

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use semver::Version;
use toml::Table;

use crate::project::annotations::AnnotationSet;
use macros::Macros;
use surface::{Reader, Surface};

/// A crate's text, by its path from the crate's root.
pub type Sources<'a> = BTreeMap<&'a str, &'a str>;

/// The constants whose value may move.
type Counters<'a> = HashSet<&'a str>;

#[derive(Clone, Copy)]
enum Kind {
    Patch,
    Minor,
    Major,
}

pub struct Bump {
    kind: Kind,
    reason: String,
    /// The crate's version before the run, and after it.
    versions: [Version; 2],
}

impl Bump {
    /// `None` if there is nothing to compare with, or only the version changed.
    pub fn between(old: &Sources, new: &Sources, annotations: &AnnotationSet) -> Option<Self> {
        let manifest = |sources: &Sources| sources.get("Cargo.toml")?.parse::<Table>().ok();
        let mut manifests = [manifest(old)?, manifest(new)?];
        let [from, to] = manifests.each_mut().map(|manifest| {
            let version = manifest.get_mut("package")?.as_table_mut()?.remove("version")?;
            Version::parse(version.as_str()?).ok()
        });
        let [was, is] = manifests.each_ref().map(|it| it.get("package")?.get("name"));
        let differs = |path: &&str| *path != "Cargo.toml" && old.get(path) != new.get(path);
        let changed = Vec::from_iter(old.keys().chain(new.keys()).copied().filter(differs));
        // Under another name it is another crate.
        if was != is || (changed.is_empty() && manifests[0] == manifests[1]) {
            return None;
        }
        let counters = annotations.values().flat_map(|it| it.counters.keys().map(String::as_str));
        let (kind, reason) = judge([old, new], &manifests, &changed, &counters.collect())?;
        Some(Self { kind, reason, versions: [from?, to?] })
    }

    /// Cargo takes the first number that is not 0 for the major one.
    fn least_version(&self) -> Version {
        let Version { major, minor, patch, .. } = self.versions[0];
        match (self.kind, major, minor) {
            (Kind::Major, 1.., _) => Version::new(major.saturating_add(1), 0, 0),
            (Kind::Major, 0, 1..) | (Kind::Minor, 1.., _) => {
                Version::new(major, minor.saturating_add(1), 0)
            }
            _ => Version::new(major, minor, patch.saturating_add(1)),
        }
    }
}

/// `None` if the old crate is not Rust any more, as after a merge with conflicts.
fn judge(
    sides: [&Sources; 2],
    manifests: &[Table; 2],
    changed: &[&str],
    counters: &Counters,
) -> Option<(Kind, String)> {
    let [old, new] = manifests.each_ref().map(features);
    let only_in = |these: &[String], those: &[String]| {
        Vec::from_iter(these.iter().filter(|it| !those.contains(it)).cloned())
    };
    let (mut lost, mut gained) = (only_in(&old, &new), only_in(&new, &old));
    let has_macros =
        |path: &str| sides.iter().filter_map(|it| it.get(path)).any(|it| Macros::are_in(it));
    if lost.is_empty() && changed.iter().any(|path| surface::is_read(path) || has_macros(path)) {
        let reader = Reader::new(sides, counters)?;
        let macros = sides.map(Macros::of);
        let surface = |side: usize| reader.surface(sides[side], &macros[side]);
        let (old, new): (Surface, Surface) = rayon::join(|| surface(0), || surface(1));
        lost = old.not_in(&new);
        if gained.is_empty() {
            gained = new.not_in(&old);
        }
    }
    let some = |names: &[String]| match names.len() {
        1 => names[0].clone(),
        count => format!("{} and {} more", names[0], count - 1),
    };
    Some(if !lost.is_empty() {
        (Kind::Major, format!("changes or removes {}", some(&lost)))
    } else if !gained.is_empty() {
        (Kind::Minor, format!("adds {}", some(&gained)))
    } else if changed.iter().any(|path| path.starts_with("src/support/")) {
        (Kind::Minor, "brings another codegen's loader, which may offer more".to_owned())
    } else {
        (Kind::Patch, "changes no name or signature".to_owned())
    })
}

fn features(manifest: &Table) -> Vec<String> {
    let all = manifest.get("features").and_then(|it| it.as_table());
    let defaults = all.and_then(|all| all.get("default")?.as_array()).into_iter().flatten();
    let names = all.into_iter().flat_map(Table::keys).map(|name| format!("the feature {name}"));
    let defaults = defaults.filter_map(|it| it.as_str());
    names.chain(defaults.map(|name| format!("the default feature {name}"))).collect()
}

impl fmt::Display for Bump {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            Kind::Patch => "patch",
            Kind::Minor => "minor",
            Kind::Major => "major",
        };
        let (Self { reason, versions: [from, to], .. }, least) = (self, self.least_version());
        write!(f, "Version bump: {kind}, since this run {reason}. ")?;
        match *to >= least {
            true => writeln!(f, "{from} to {to} is enough"),
            false => writeln!(f, "If {from} is published, the next is {least}"),
        }
    }
}
