//! The JSON form of a diff. Keys may be added, but none may change or go.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use crate::model::Target;
use crate::reports::diff::{Change, Datum, Diff, End, Facts, Kind, Property, Severity, Verb};
use crate::reports::usage::Mention;

#[derive(Serialize)]
struct Document<'a> {
    format: u32,
    from: &'a str,
    to: &'a str,
    changes: Vec<Entry<'a>>,
    not_compared: Vec<Gap<'a>>,
}

#[derive(Serialize)]
struct Gap<'a> {
    library: &'a str,
    targets: Vec<Target>,
    only_in: End,
}

#[derive(Serialize)]
struct Entry<'a> {
    library: &'a str,
    kind: Kind,
    name: &'a str,
    parent: Option<&'a str>,
    change: Verb,
    severity: Severity,
    old: Option<State<'a>>,
    new: Option<State<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    old_name: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    details: Vec<Detail<'a>>,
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
enum State<'a> {
    Value(&'a Datum),
    Properties(&'a BTreeMap<Property, Datum>),
}

#[derive(Serialize)]
struct Detail<'a> {
    property: Property,
    old: Option<&'a Datum>,
    new: Option<&'a Datum>,
}

pub fn render(diff: &Diff) -> Result<String> {
    let gaps = diff.not_compared.iter().map(|gap| Gap {
        library: &gap.library,
        targets: gap.targets.into_iter().collect(),
        only_in: gap.only_in,
    });
    let document = Document {
        format: 1,
        from: &diff.from,
        to: &diff.to,
        changes: diff.changes.iter().map(entry).collect(),
        not_compared: gaps.collect(),
    };
    Ok(serde_json::to_string_pretty(&document)? + "\n")
}

fn state(facts: &Facts) -> State<'_> {
    facts.get(Property::Value).map_or(State::Properties(&facts.properties), State::Value)
}

fn entry(change: &Change) -> Entry<'_> {
    let detail =
        |&property| Detail { property, old: change.before(property), new: change.after(property) };
    let renamed = change.old.as_ref().filter(|_| change.verb == Verb::Renamed);
    Entry {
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
