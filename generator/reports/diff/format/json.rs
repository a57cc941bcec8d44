//! Prints a diff as JSON. Keys may be added, but none may be changed or removed.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use crate::model::Target;
use crate::reports::diff::{Change, Datum, Diff, End, Facts, Kind, Property, Severity, Verb};
use crate::reports::usage::Mention;

#[derive(Serialize)]
struct JsonDiff<'a> {
    format: u32,
    from: &'a str,
    to: &'a str,
    changes: Vec<JsonChange<'a>>,
    not_compared: Vec<JsonUncompared<'a>>,
}

#[derive(Serialize)]
struct JsonUncompared<'a> {
    library: &'a str,
    targets: Vec<Target>,
    only_in: End,
}

#[derive(Serialize)]
struct JsonChange<'a> {
    library: &'a str,
    kind: Kind,
    name: &'a str,
    parent: Option<&'a str>,
    change: Verb,
    severity: Severity,
    old: Option<JsonState<'a>>,
    new: Option<JsonState<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_name: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    details: Vec<JsonDetail<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    targets: Option<Vec<Target>>,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    reaches: &'a BTreeSet<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    note: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    harmless: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    explanation: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_comment: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    new_comment: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    used_by: Option<&'a Mention>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum JsonState<'a> {
    Value(&'a Datum),
    Properties(&'a BTreeMap<Property, Datum>),
}

#[derive(Serialize)]
struct JsonDetail<'a> {
    property: Property,
    old: Option<&'a Datum>,
    new: Option<&'a Datum>,
}

pub fn render(diff: &Diff) -> Result<String> {
    let gaps = diff.not_compared.iter().map(|gap| JsonUncompared {
        library: &gap.library,
        targets: gap.targets.into_iter().collect(),
        only_in: gap.only_in,
    });
    let document = JsonDiff {
        format: 1,
        from: &diff.from,
        to: &diff.to,
        changes: diff.changes.iter().map(entry).collect(),
        not_compared: gaps.collect(),
    };
    Ok(serde_json::to_string_pretty(&document)? + "\n")
}

fn state(facts: &Facts) -> JsonState<'_> {
    facts.get(Property::Value).map_or(JsonState::Properties(&facts.properties), JsonState::Value)
}

fn entry(change: &Change) -> JsonChange<'_> {
    let detail = |&property| JsonDetail {
        property,
        old: change.before(property),
        new: change.after(property),
    };
    let renamed = change.old.as_ref().filter(|_| change.verb == Verb::Renamed);
    JsonChange {
        library: &change.library,
        kind: change.subject.kind,
        name: &change.subject.name,
        parent: change.subject.parent.as_deref(),
        change: change.verb,
        severity: change.severity,
        old: change.old.as_ref().map(state),
        new: change.new_facts().map(state),
        old_name: renamed.map(|old| old.name.as_str()),
        details: change.differs.iter().map(detail).collect(),
        targets: change.targets.map(|targets| targets.into_iter().collect()),
        reaches: &change.reaches,
        note: change.note.as_deref(),
        harmless: change.harmless.as_deref(),
        explanation: change.explanation.as_deref(),
        old_comment: change.comments.as_ref().map(|(old, _)| old.as_str()),
        new_comment: change.comments.as_ref().map(|(_, new)| new.as_str()),
        accepted: change.is_accepted.then_some(true),
        used_by: change.used_by.as_ref(),
    }
}
