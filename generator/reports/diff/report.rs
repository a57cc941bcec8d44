//! Compares each library on each target, and merges the changes that several targets share.

use std::cell::OnceCell;

use indexmap::{IndexMap, IndexSet};

use super::change::{Change, Severity};
use super::compare::Comparison;
use super::facts::{Facts, Kind, Property};
use super::side::{self, DiffSide};
use super::types;
use crate::common::parallel;
use crate::model::{Api, Scope, TargetSet, Toolkit};
use crate::project::annotations::{AnnotationSet, Annotations};

pub struct Diff {
    /// The labels of the old and the new side. Each side is a release or a folder.
    pub from: String,
    pub to: String,
    pub changes: Vec<Change>,
    pub not_compared: Vec<Uncompared>,
}

/// Targets on which only one of the two compared releases has a library.
pub struct Uncompared {
    pub library: String,
    pub targets: TargetSet,
    pub only_in: End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum End {
    From,
    To,
}

impl Diff {
    pub fn new(old: &Toolkit, new: &Toolkit, on: TargetSet, annotations: &AnnotationSet) -> Self {
        Self::of(old, new, &[], on, annotations)
    }

    /// Compares the libraries in `only`, or all libraries if it is empty. The other libraries are
    /// still used to resolve imported types.
    pub fn of(
        old: &Toolkit,
        new: &Toolkit,
        only: &[String],
        on: TargetSet,
        annotations: &AnnotationSet,
    ) -> Self {
        let none = Annotations::default();
        let is_chosen = |api: &&Api| only.is_empty() || only.contains(&api.library);
        let changes = parallel::map(&Vec::from_iter(new.apis.iter().filter(is_chosen)), |&api| {
            let annotations = annotations.get(&api.library).unwrap_or(&none);
            let sides = old.api(&api.library).map(|before| [(old, before), (new, api)]);
            sides.map_or_else(Vec::new, |sides| library(sides, on, annotations))
        });
        let libraries: IndexSet<_> =
            old.apis.iter().chain(&new.apis).filter(is_chosen).map(|api| &api.library).collect();
        let gaps =
            libraries.into_iter().flat_map(|library| {
                let [old, new] = [old, new]
                    .map(|side| side.api(library).map(|api| api.targets & on).unwrap_or_default());
                [(old - new, End::From), (new - old, End::To)].map(|(targets, only_in)| {
                    Uncompared { library: library.clone(), targets, only_in }
                })
            });
        Self {
            from: old.release.to_string(),
            to: new.release.to_string(),
            changes: changes.into_iter().flatten().collect(),
            not_compared: gaps.filter(|gap| !gap.targets.is_empty()).collect(),
        }
    }

    /// The changes that the `--accept` file does not list.
    pub fn open(&self) -> impl Iterator<Item = &Change> {
        self.changes.iter().filter(|change| !change.is_accepted)
    }

    pub fn worst(&self) -> Option<Severity> {
        self.open().map(|change| change.severity).max()
    }
}

fn library(sides: [(&Toolkit, &Api); 2], on: TargetSet, annotations: &Annotations) -> Vec<Change> {
    let [old, new] = sides.map(|(_, api)| api);
    let shared = old.targets & new.targets & on;
    let mut by_name: IndexMap<_, Vec<(TargetSet, Change)>> = IndexMap::new();
    for (target, similar_targets) in side::distinct_targets(&[old, new], shared) {
        let scopes = sides.map(|(toolkit, api)| toolkit.scope(api, target));
        for mut change in on_target(scopes, annotations) {
            let Facts { kind, parent, name, .. } = change.subject.clone();
            let variants = by_name.entry((kind, parent, name)).or_default();
            let same = |existing: &Change| {
                (existing.severity, &existing.old, existing.new_facts())
                    == (change.severity, &change.old, change.new_facts())
            };
            match variants.iter_mut().find(|(_, existing)| same(existing)) {
                Some((targets, existing)) => {
                    *targets = *targets | similar_targets;
                    existing.reaches.append(&mut change.reaches);
                }
                None => variants.push((similar_targets, change)),
            }
        }
    }

    let status = annotations.status_type().map(|name| (Kind::Enum, name));
    let is_status = |change: &Change| change.sides().any(|facts| Some(facts.owner()) == status);
    let finish = |(targets, change): (TargetSet, Change)| Change {
        library: new.library.clone(),
        targets: (targets != shared).then_some(targets),
        compared: shared,
        is_status: is_status(&change),
        explanation: annotations
            .codes
            .get(&change.subject.name)
            .map(|code| code.explanation.clone()),
        ..change
    };
    let mut changes: Vec<Change> = by_name.into_values().flatten().map(finish).collect();
    changes.sort_by_cached_key(|change| reading_order(&change.subject));
    changes
}

fn on_target(scopes: [Scope; 2], annotations: &Annotations) -> Vec<Change> {
    let [old, new] = scopes.map(DiffSide::new);
    let types = types::pair(&old, &new);
    let comparison =
        Comparison { old, new, annotations, absorbers: OnceCell::new(), renames: types.renames() };
    [comparison.types(types), comparison.values(), comparison.functions()].concat()
}

/// Sorts enumerators by value and fields by offset, directly after their enum or record.
fn reading_order(facts: &Facts) -> (Kind, String, Option<i128>, String) {
    let position = match facts.kind {
        Kind::Enumerator => facts.integer(Property::Value),
        Kind::Field => facts.integer(Property::Offset),
        _ => None,
    };
    let (kind, owner) = facts.owner();
    (kind, owner.to_owned(), position, facts.name.clone())
}
