//! Finds the constants in the annotation `[ids]` that have another number in another release, and
//! builds the tables that translate them.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};
use wildmatch::WildMatch;

use super::caller::Caller;
use super::catalog::Catalog;
use super::version::VersionBound;
use crate::model::{Api, MinorRelease};
use crate::project::annotations::Ids;

/// One entry of the `[ids]` annotation, with the translation tables that one release module needs.
pub struct IdSet<'a> {
    pub pattern: &'a str,
    pub entry: &'a Ids,
    /// The loader uses the first table that covers the loaded library's version.
    pub tables: Vec<IdTable>,
}

/// The constants that have one number in a release module, such as `v13_3`, and another number in a
/// range of library versions.
#[derive(Clone, PartialEq)]
pub struct IdTable {
    pub versions: Range<VersionBound>,
    /// If `versions` are driver build numbers, such as 580.82, the name of the C function that
    /// reports the build number.
    pub version_function: Option<String>,
    /// Sorted by `in_module`.
    pub ids: Vec<RenumberedId>,
}

#[derive(Clone, PartialEq)]
pub struct RenumberedId {
    pub name: String,
    pub in_module: i64,
    /// `None` if the library versions in the table's range lack the constant, and may use its
    /// number for something else.
    pub in_library: Option<i64>,
}

/// The numbers that the constants of one `[ids]` pattern have had.
pub struct Numbering<'a> {
    pub releases: BTreeMap<MinorRelease, IndexMap<&'a str, i64, FxBuildHasher>>,
    /// The constants that have had more than one number.
    pub renumbered: BTreeSet<&'a str>,
}

impl<'a> IdSet<'a> {
    /// The `[ids]` entries for which some known library version numbers a constant differently from
    /// the caller's release.
    pub fn all(caller: Caller<'a>) -> Vec<Self> {
        (caller.catalog.annotations_of(caller.library()).ids.iter())
            .map(|(pattern, entry)| Self { pattern, entry, tables: tables(caller, pattern, entry) })
            .filter(|set| set.tables.iter().any(|table| !table.ids.is_empty()))
            .collect()
    }
}

/// The tables for annotated build numbers (`builds.numbered_as`) come first, so that they override
/// the table for the CUDA release that the same library reports.
fn tables(caller: Caller, pattern: &str, entry: &Ids) -> Vec<IdTable> {
    let numbering = Numbering::new(caller.catalog, caller.library(), pattern);
    let own = caller.own.api.release.minor_release();
    let mut tables = Vec::new();
    if let Some(builds) = &entry.builds {
        for (release, spans) in &builds.numbered_as {
            if !numbering.releases.contains_key(&release.minor_release()) {
                continue;
            }
            tables.extend(spans.iter().map(|span| IdTable {
                versions: VersionBound::Build(span.from)..VersionBound::Build(span.before),
                version_function: Some(builds.told_by.clone()),
                ids: numbering.differences(own, release.minor_release()),
            }));
        }
    }
    for covered in caller.coverage(caller.catalog.releases(caller.library())) {
        let Some(versions) = covered.refusals else { continue };
        let ids = numbering.differences(own, covered.release.api.release.minor_release());
        match tables.last_mut() {
            _ if ids.is_empty() => {}
            Some(last) if last.versions.end == versions.start && last.ids == ids => {
                last.versions.end = versions.end;
            }
            _ => tables.push(IdTable { versions, version_function: None, ids }),
        }
    }
    tables
}

impl<'a> Numbering<'a> {
    pub fn new(catalog: &Catalog<'a>, library: &str, pattern: &str) -> Self {
        let pattern = WildMatch::new(pattern);
        let counters = &catalog.annotations_of(library).counters;
        let numbers = |api: &'a Api| {
            let numbers = api.items.iter().filter_map(|(name, item)| {
                let number = i64::try_from(item.first()?.integer()?).ok()?;
                (pattern.matches(name) && !counters.contains_key(name))
                    .then_some((name.as_str(), number))
            });
            (api.release.minor_release(), IndexMap::from_iter(numbers))
        };
        let releases: BTreeMap<_, _> =
            catalog.releases(library).map(|release| numbers(release.api)).collect();
        let mut first_numbers = FxHashMap::default();
        let renumbered = (releases.values().flatten())
            .filter(|&(name, number)| *first_numbers.entry(name).or_insert(number) != number)
            .map(|(name, _)| *name)
            .collect();
        Self { renumbered, releases }
    }

    fn differences(&self, own: MinorRelease, other: MinorRelease) -> Vec<RenumberedId> {
        let mut ids = BTreeMap::<i64, RenumberedId>::new();
        for (&name, &in_module) in &self.releases[&own] {
            let in_library = self.releases[&other].get(name).copied();
            // If several names share a number, a name that the release `other` has takes
            // precedence.
            if ids.get(&in_module).is_none_or(|id| id.in_library.is_none())
                && (in_library.is_some() || self.may_be_misread(name, own, other))
            {
                ids.insert(
                    in_module,
                    RenumberedId { name: name.to_owned(), in_module, in_library },
                );
            }
        }
        ids.into_values().filter(|id| id.in_library != Some(id.in_module)).collect()
    }

    /// Whether the release `other`, which lacks the constant `name`, may use its number for
    /// something else. If no renumbered constant has the number, it is unused or was only renamed.
    fn may_be_misread(&self, name: &str, own: MinorRelease, other: MinorRelease) -> bool {
        let number = &self.releases[&own][name];
        let in_newest_of_other_major = || {
            let (_, numbers) =
                self.releases.iter().rfind(|(release, _)| release.major == other.major)?;
            numbers.get(name)
        };
        self.renumbered.iter().any(|name| self.releases[&other].get(name) == Some(number))
            || (own.major != other.major
                && in_newest_of_other_major().is_some_and(|newest| newest != number))
    }
}
