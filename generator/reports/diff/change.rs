//! Describes what happened to one declaration. These types appear in the JSON output, whose format
//! docs/reference/commands.md documents as stable.

use std::collections::BTreeSet;

use serde::Serialize;

use super::facts::{Datum, Facts, Property};
use crate::model::{RecordKind, TargetSet};
use crate::reports::usage::Mention;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Nothing breaks.
    Additive,
    /// Old code may stop compiling, but old binaries are safe.
    Source,
    /// Old binaries may misbehave.
    Abi,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verb {
    Added,
    Removed,
    Changed,
    Renamed,
}

/// Everything that changed in one declaration.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub library: String,
    pub severity: Severity,
    pub old: Option<Facts>,
    /// The declaration in the new release or, if it was removed, in the old release.
    pub subject: Facts,
    pub verb: Verb,
    pub differs: Vec<Property>,
    /// For a field, whether it belongs to a struct or a union.
    pub container: Option<RecordKind>,
    /// The targets that have this change, or `None` if all compared targets do.
    pub targets: Option<TargetSet>,
    /// The targets on which both releases have the library.
    pub compared: TargetSet,
    /// Whether the change is to the library's status enum or to one of its codes.
    pub is_status: bool,
    /// For a function, its Doxygen group.
    pub group: Option<String>,
    /// With `--used-by`, the name in the user's code that leads to this declaration.
    pub used_by: Option<Mention>,
    /// Whether the `--accept` file lists this change.
    pub is_accepted: bool,
    /// A remark on any part of the change that `differs` does not show.
    pub note: Option<String>,
    /// The reason that the annotations give for why the change is harmless.
    pub harmless: Option<String>,
    /// If a type's layout changed, the functions that pass the type, directly or not.
    pub reaches: BTreeSet<String>,
    pub explanation: Option<String>,
    /// The old and the new comment on a status code. The text is NVIDIA's, so it is never
    /// committed.
    pub comments: Option<(String, String)>,
}

impl Change {
    fn new(verb: Verb, severity: Severity, old: Option<Facts>, subject: Facts) -> Self {
        Self {
            library: String::new(),
            severity,
            old,
            subject,
            verb,
            differs: Vec::new(),
            container: None,
            targets: None,
            compared: TargetSet::NONE,
            is_status: false,
            group: None,
            used_by: None,
            is_accepted: false,
            note: None,
            harmless: None,
            reaches: BTreeSet::new(),
            explanation: None,
            comments: None,
        }
    }

    pub fn added(new: Facts) -> Self {
        Self::new(Verb::Added, Severity::Additive, None, new)
    }

    pub fn removed(old: Facts) -> Self {
        Self::new(Verb::Removed, Severity::Source, Some(old.clone()), old)
    }

    /// `severity_of` is called for each property that differs, and returns `None` to ignore it.
    pub fn between(
        old: Facts,
        new: Facts,
        severity_of: &dyn Fn(Property) -> Option<Severity>,
    ) -> Option<Self> {
        let all: BTreeSet<_> = old.properties.keys().chain(new.properties.keys()).collect();
        let differing = all.into_iter().filter(|&&property| old.get(property) != new.get(property));
        let (differs, severities): (Vec<_>, Vec<_>) =
            differing.filter_map(|&property| Some((property, severity_of(property)?))).unzip();
        let rename = (old.name != new.name).then_some(Severity::Source);
        let severity = severities.into_iter().chain(rename).max()?;
        let verb = if rename.is_some() { Verb::Renamed } else { Verb::Changed };
        Some(Self { differs, ..Self::new(verb, severity, Some(old), new) })
    }

    pub fn has_same_owner(&self, other: &Self) -> bool {
        (&self.library, self.subject.owner()) == (&other.library, other.subject.owner())
    }

    pub fn new_facts(&self) -> Option<&Facts> {
        (self.verb != Verb::Removed).then_some(&self.subject)
    }

    /// The declaration in each of the two releases that has it.
    pub fn sides(&self) -> impl Iterator<Item = &Facts> {
        self.old.iter().chain(self.new_facts())
    }

    pub fn before(&self, property: Property) -> Option<&Datum> {
        self.old.as_ref()?.get(property)
    }

    pub fn after(&self, property: Property) -> Option<&Datum> {
        self.new_facts()?.get(property)
    }
}
