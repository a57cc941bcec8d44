//! Compares the public API and the Cargo features of two versions of a crate.

use std::collections::{BTreeSet, HashMap};

use toml::Table;

use crate::model::surface::{Availability, Fact, Facts, ItemProperty, Surface};
use crate::model::{MinorRelease, Target, TargetSet};

/// The names of the items or features that differ, for use in a message.
#[derive(Default)]
pub struct SurfaceChanges {
    pub breaking: Vec<String>,
    pub added: Vec<String>,
    /// The functions that became deprecated, or stopped being so.
    pub deprecations: Vec<String>,
}

/// A release, a library, and an item's path in that library's Rust module.
type ItemPath<'a> = (MinorRelease, &'a str, &'a str);

pub fn surfaces(old: &Surface, new: &Surface) -> SurfaceChanges {
    let (mut breaking, mut added, mut deprecations) = Default::default();
    collect_missing(old, new, &mut breaking, &mut deprecations);
    collect_missing(new, old, &mut added, &mut deprecations);
    breaking.extend(regrouped_types(old, new));
    let names = |paths: BTreeSet<ItemPath>| {
        let name =
            |(release, library, path): ItemPath| format!("{}::{library}::{path}", release.module());
        paths.into_iter().map(name).collect()
    };
    SurfaceChanges {
        breaking: names(breaking),
        added: names(added),
        deprecations: names(deprecations),
    }
}

/// Collects the items for which `left` lists a property, such as a signature or a value, that
/// `right` lacks, in some release on some target.
fn collect_missing<'a>(
    left: &'a Surface,
    right: &Surface,
    missing: &mut BTreeSet<ItemPath<'a>>,
    deprecations: &mut BTreeSet<ItemPath<'a>>,
) {
    let no_facts = Facts::new();
    for (library, facts) in &left.0 {
        let right_facts = right.0.get(library).unwrap_or(&no_facts);
        for (fact, availability) in facts {
            let (paths, replacement) = match fact.property {
                ItemProperty::Has(_) => (&mut *missing, None),
                // If a constant is now annotated in `[counters]`, its value was never part of the
                // API.
                ItemProperty::Value(_) => {
                    let counter = Fact { path: fact.path.clone(), property: ItemProperty::Counter };
                    (&mut *missing, right_facts.get(&counter))
                }
                ItemProperty::Deprecated => (&mut *deprecations, None),
                ItemProperty::Counter | ItemProperty::DefinedAs(_) => continue,
            };
            let kept = right_facts.get(fact);
            for (&release, &targets) in availability {
                if !(targets - targets_in(kept, release) - targets_in(replacement, release))
                    .is_empty()
                {
                    paths.insert((release, library, &fact.path));
                }
            }
        }
    }
}

fn targets_in(availability: Option<&Availability>, release: MinorRelease) -> TargetSet {
    availability.and_then(|releases| releases.get(&release)).copied().unwrap_or_default()
}

/// Finds the type paths whose aliasing changed. A type's definition may move, but two paths that
/// named the same type must still do so, or a program can no longer pass values between them. Two
/// paths that named different types must also still do so, or a program's `impl`s for both would
/// conflict.
fn regrouped_types<'a>(old: &'a Surface, new: &'a Surface) -> Vec<ItemPath<'a>> {
    let mut regrouped = Vec::new();
    for target in Target::ALL {
        let definitions_now: HashMap<ItemPath, &str> = definitions(new, target).collect();
        let mut definitions_before = Vec::from_iter(definitions(old, target));
        definitions_before.sort();
        let (mut moved_to, mut moved_from) = (HashMap::new(), HashMap::new());
        for (path, before) in definitions_before {
            let Some(&now) = definitions_now.get(&path) else { continue };
            let is_split = *moved_to.entry(before).or_insert(now) != now;
            let is_merged = *moved_from.entry(now).or_insert(before) != before;
            regrouped.extend((is_split || is_merged).then_some(path));
        }
    }
    regrouped
}

/// Each public path that names a type, with the path of that type's definition.
fn definitions(surface: &Surface, target: Target) -> impl Iterator<Item = (ItemPath<'_>, &str)> {
    let facts =
        surface.0.iter().flat_map(|(library, facts)| facts.iter().map(move |fact| (library, fact)));
    let types = facts.filter_map(|(library, (fact, availability))| match &fact.property {
        ItemProperty::DefinedAs(definition) => {
            Some((library, &fact.path, definition, availability))
        }
        _ => None,
    });
    types.flat_map(move |(library, path, definition, availability)| {
        let releases = availability.iter().filter(move |(_, targets)| targets.contains(target));
        releases.map(move |(&release, _)| {
            ((release, library.as_str(), path.as_str()), definition.as_str())
        })
    })
}

/// The arguments are the crate's `Cargo.toml` before and after.
pub fn features(old: &Table, new: &Table) -> SurfaceChanges {
    SurfaceChanges {
        breaking: missing_features(old, new),
        added: missing_features(new, old),
        deprecations: Vec::new(),
    }
}

/// Lists the features that `left` has and `right` lacks. If both have the same features, it lists
/// each case in which feature A enables feature B in `left`, but not in `right`.
fn missing_features(left: &Table, right: &Table) -> Vec<String> {
    let no_features = Table::new();
    let [left, right] = [left, right].map(|manifest| {
        manifest.get("features").and_then(|features| features.as_table()).unwrap_or(&no_features)
    });
    let gone = left.keys().filter(|name| !right.contains_key(*name));
    let mut missing = Vec::from_iter(gone.map(|name| format!("the feature {name}")));
    if missing.is_empty() {
        for name in left.keys() {
            let lost = &enabled_by(left, name) - &enabled_by(right, name);
            missing
                .extend(lost.iter().map(|lost| format!("the feature {lost} as a part of {name}")));
        }
    }
    missing
}

fn enabled_by<'a>(features: &'a Table, name: &'a str) -> BTreeSet<&'a str> {
    let (mut enabled, mut pending) = (BTreeSet::new(), vec![name]);
    while let Some(name) = pending.pop() {
        if enabled.insert(name) {
            let listed = features.get(name).and_then(|list| list.as_array());
            pending.extend(listed.into_iter().flatten().filter_map(|name| name.as_str()));
        }
    }
    enabled
}
