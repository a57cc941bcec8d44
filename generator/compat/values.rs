//! Finds the constants, enumerators and status codes whose value differs between major releases, and
//! says what keeps each of them from giving a wrong result.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashSet};
use wildmatch::WildMatch;

use super::catalog::Catalog;
use crate::model::{Api, Item, MinorRelease, Value};

/// A name that two major releases of a library define with different values.
pub struct ChangedValue<'a> {
    pub name: &'a str,
    /// Each value, with the first release of the run of releases that have it.
    pub values: Vec<(MinorRelease, Value)>,
    pub treatment: Treatment<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Treatment<'a> {
    /// The library is never loaded from another major release.
    NeverMixed,
    /// The functions that take the value's enum are refused.
    Refused,
    /// The functions translate the value for the loaded library.
    Translated,
    /// An annotation says why the difference does no harm.
    Harmless(&'a str),
    /// Nothing covers the value, so a toolkit's library is not loaded from another major release.
    Unexplained,
}

/// The values that one name has had.
struct Timeline<'a> {
    /// The enums that the name has been an enumerator of. `None` stands for a macro.
    owners: Vec<Option<&'a str>>,
    values: Vec<(MinorRelease, Value)>,
    newest_major: u16,
}

pub fn changed_values<'a>(catalog: &Catalog<'a>, library: &str) -> Vec<ChangedValue<'a>> {
    // Such a library has one API in all major releases.
    if catalog.is_independent(library) {
        return Vec::new();
    }
    let mut timelines = IndexMap::<&str, Timeline, FxBuildHasher>::default();
    for (_, api) in catalog.history.of(library) {
        let release = api.release.minor_release();
        for (name, owner, value) in values(api) {
            let new = || Timeline { owners: vec![], values: vec![], newest_major: 0 };
            let timeline = timelines.entry(name).or_insert_with(new);
            timeline.newest_major = release.major;
            if !timeline.owners.contains(&owner) {
                timeline.owners.push(owner);
            }
            if timeline.values.last().is_none_or(|(_, last)| *last != value) {
                timeline.values.push((release, value));
            }
        }
    }
    timelines.retain(|_, timeline| {
        matches!(&timeline.values[..], [(first, _), _, ..] if first.major != timeline.newest_major)
    });
    timelines.sort_keys();
    let changed = timelines.into_iter().map(|(name, Timeline { owners, values, .. })| {
        ChangedValue { name, values, treatment: treatment(catalog, library, name, &owners) }
    });
    changed.collect()
}

fn treatment<'a>(
    catalog: &Catalog<'a>,
    library: &str,
    name: &str,
    owners: &[Option<&str>],
) -> Treatment<'a> {
    let (load, annotations) = (catalog.load(library), catalog.annotations_of(library));
    let reason = annotations.counters.get(name).or(annotations.harmless_values.get(name));
    let is_refused = || match owners {
        // The driver's libraries are only refused for another signature.
        [Some(owner)] if !load.system => {
            catalog.history.of(library).any(|(_, api)| passed_types(api).contains(owner))
        }
        _ => false,
    };
    match (&load.own_major_only, reason) {
        (Some(_), _) => Treatment::NeverMixed,
        (_, Some(reason)) => Treatment::Harmless(reason),
        _ if load.version_macros.iter().flatten().any(|part| part == name) => {
            Treatment::Harmless("A part of the library's own version.")
        }
        _ if annotations.ids.keys().any(|ids| WildMatch::new(ids).matches(name)) => {
            Treatment::Translated
        }
        _ if is_refused() => Treatment::Refused,
        _ => Treatment::Unexplained,
    }
}

/// A warning, if the library has a value that nothing covers.
pub fn unexplained_values(catalog: &Catalog, library: &str) -> Option<String> {
    let names = changed_values(catalog, library).into_iter();
    let names = names.filter(|value| value.treatment == Treatment::Unexplained);
    let names = BTreeSet::from_iter(names.map(|value| value.name));
    let effect = match catalog.load(library).system {
        true => "a driver of another major release may misread them",
        false => "the crate will not load this library from another major release",
    };
    (!names.is_empty()).then(|| {
        format!(
            "{library}: the values of {} differ between major releases, so {effect}. List each \
             under [harmless_values], [counters] or [ids] in annotations/{library}.toml",
            Vec::from_iter(names).join(", ")
        )
    })
}

/// Each constant and enumerator on the library's first target, with the enumerator's enum.
fn values(api: &Api) -> impl Iterator<Item = (&str, Option<&str>, Value)> {
    api.targets.first().into_iter().flat_map(|target| api.on(target)).flat_map(|(name, item)| {
        let (constant, enumerators) = match item {
            Item::Constant(constant) => (Some((name, None, constant.value.clone())), &[][..]),
            Item::Enum(enumeration) => (None, &enumeration.enumerators[..]),
            _ => (None, &[][..]),
        };
        let enumerators = enumerators.iter().map(move |enumerator| {
            (enumerator.name.as_str(), Some(name), Value::Int(enumerator.value))
        });
        constant.into_iter().chain(enumerators)
    })
}

/// The types that the library's functions take or return, directly or inside other types.
fn passed_types(api: &Api) -> FxHashSet<&str> {
    let functions = api.all().filter(|item| matches!(item, Item::Function(_)));
    let mut pending = Vec::from_iter(functions.flat_map(Item::references));
    let mut reached = FxHashSet::default();
    while let Some(name) = pending.pop() {
        if let (true, Some(variants)) = (reached.insert(name), api.items.get(name)) {
            pending.extend(variants.values().flat_map(Item::references));
        }
    }
    reached
}
