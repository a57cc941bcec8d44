//! Compares two lists of a crate's public surface, and two sets of its features.

use std::collections::{BTreeSet, HashMap};

use toml::Table;

use crate::model::surface::{Availability, Fact, Facts, ItemProperty, Surface};
use crate::model::{MinorRelease, Target, TargetSet};

/// The names of what differs, for a message.
#[derive(Default)]
pub struct Changes {
    pub breaking: Vec<String>,
    pub added: Vec<String>,
    /// The functions that became deprecated, or stopped being so.
    pub deprecations: Vec<String>,
}

/// A release, a library, and a path in that module.
type ItemPath<'a> = (MinorRelease, &'a str, &'a str);

pub fn surfaces(old: &Surface, new: &Surface) -> Changes {
    let (mut breaking, mut added, mut deprecations) = Default::default();
    collect_missing(old, new, &mut breaking, &mut deprecations);
    collect_missing(new, old, &mut added, &mut deprecations);
    breaking.extend(regrouped_types(old, new));
    let names = |paths: BTreeSet<ItemPath>| {
        let name =
            |(release, library, path): ItemPath| format!("{}::{library}::{path}", release.module());
        paths.into_iter().map(name).collect()
    };
    Changes { breaking: names(breaking), added: names(added), deprecations: names(deprecations) }
}

/// Finds the items of which `ours` has a fact that `theirs` lacks, in some release on some target.
fn collect_missing<'a>(
    ours: &'a Surface,
    theirs: &Surface,
    missing: &mut BTreeSet<ItemPath<'a>>,
    deprecations: &mut BTreeSet<ItemPath<'a>>,
) {
    let no_facts = Facts::new();
    for (library, facts) in &ours.0 {
        let their_facts = theirs.0.get(library).unwrap_or(&no_facts);
        for (fact, availability) in facts {
            let (paths, replacement) = match fact.property {
                ItemProperty::Has(_) => (&mut *missing, None),
                // Calling a constant a counter says that its value was never promised.
                ItemProperty::Value(_) => {
                    let counter = Fact { path: fact.path.clone(), property: ItemProperty::Counter };
                    (&mut *missing, their_facts.get(&counter))
                }
                ItemProperty::Deprecated => (&mut *deprecations, None),
                ItemProperty::Counter | ItemProperty::DefinedAs(_) => continue,
            };
            let kept = their_facts.get(fact);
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

/// A definition may move, but paths that named one type must still do so, or values no longer pass
/// between them. Paths that named two types must too, or a program's two `impl`s would conflict.
fn regrouped_types<'a>(old: &'a Surface, new: &'a Surface) -> Vec<ItemPath<'a>> {
    let mut regrouped = Vec::new();
    for target in Target::ALL {
        let homes_now: HashMap<ItemPath, &str> = definitions(new, target).collect();
        let mut homes_before = Vec::from_iter(definitions(old, target));
        homes_before.sort();
        let (mut moved_to, mut moved_from) = (HashMap::new(), HashMap::new());
        for (path, before) in homes_before {
            let Some(&now) = homes_now.get(&path) else { continue };
            let is_split = *moved_to.entry(before).or_insert(now) != now;
            let is_merged = *moved_from.entry(now).or_insert(before) != before;
            regrouped.extend((is_split || is_merged).then_some(path));
        }
    }
    regrouped
}

/// Each path of a type, with the path of its definition.
fn definitions(surface: &Surface, target: Target) -> impl Iterator<Item = (ItemPath<'_>, &str)> {
    let facts =
        surface.0.iter().flat_map(|(library, facts)| facts.iter().map(move |fact| (library, fact)));
    let types = facts.filter_map(|(library, (fact, availability))| match &fact.property {
        ItemProperty::DefinedAs(home) => Some((library, &fact.path, home, availability)),
        _ => None,
    });
    types.flat_map(move |(library, path, home, availability)| {
        let releases = availability.iter().filter(move |(_, targets)| targets.contains(target));
        releases
            .map(move |(&release, _)| ((release, library.as_str(), path.as_str()), home.as_str()))
    })
}

/// The arguments are the crate's `Cargo.toml` before and after.
pub fn features(old: &Table, new: &Table) -> Changes {
    Changes {
        breaking: missing_features(old, new),
        added: missing_features(new, old),
        deprecations: Vec::new(),
    }
}

/// The features that only `ours` has, or else those that only there are turned on by another.
fn missing_features(ours: &Table, theirs: &Table) -> Vec<String> {
    let no_features = Table::new();
    let [ours, theirs] = [ours, theirs].map(|manifest| {
        manifest.get("features").and_then(|features| features.as_table()).unwrap_or(&no_features)
    });
    let gone = ours.keys().filter(|name| !theirs.contains_key(*name));
    let mut missing = Vec::from_iter(gone.map(|name| format!("the feature {name}")));
    if missing.is_empty() {
        for name in ours.keys() {
            let lost = &enabled_by(ours, name) - &enabled_by(theirs, name);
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
