//! Describes what happened to one declaration. docs/diff.md promises the JSON of a change.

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

/// All that happened to one declaration.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub library: String,
    pub severity: Severity,
    pub old: Option<Facts>,
    /// The new side's facts, unless the declaration was removed.
    pub subject: Facts,
    pub verb: Verb,
    pub differs: Vec<Property>,
    /// What a field's parent is.
    pub container: Option<RecordKind>,
    /// `None` if it holds on every target that was compared.
    pub targets: Option<TargetSet>,
    /// Those on which both sides have its library.
    pub compared: TargetSet,
    /// Whether it is to the library's status enum, or to one of its codes.
    pub is_status: bool,
    /// The header's group for a function.
    pub group: Option<String>,
    /// The name in the code of `--used-by` that leads to it.
    pub used_by: Option<Mention>,
    /// Whether the file of `--accept` lists it.
    pub is_accepted: bool,
    /// What the properties do not show, in our own words.
    pub note: Option<String>,
    /// The annotations' reason that it does no harm.
    pub harmless: Option<String>,
    /// The functions that pass a type whose layout changed, however indirectly.
    pub reaches: BTreeSet<String>,
    pub explanation: Option<String>,
    /// Both wordings of a status code's comment. They are NVIDIA's, and never committed.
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

    /// `judge` is asked about each property that differs, and answers `None` if it does not count.
    pub fn between(
        old: Facts,
        new: Facts,
        judge: impl Fn(Property) -> Option<Severity>,
    ) -> Option<Self> {
        let all: BTreeSet<_> = old.properties.keys().chain(new.properties.keys()).collect();
        let differing = all.into_iter().filter(|&&property| old.get(property) != new.get(property));
        let (differs, severities): (Vec<_>, Vec<_>) =
            differing.filter_map(|&property| Some((property, judge(property)?))).unzip();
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

    /// The declaration on each side that has it.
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
