//! Joins the changes to one declaration into a row of a report.

use std::collections::BTreeSet;

use serde::Serialize;

use super::wording::Markup;
use crate::model::is_reserved;
use crate::reports::diff::{Change, Kind, Property, Verb};

#[derive(Serialize)]
pub struct Row {
    verb: Verb,
    /// The form of the declaration, such as `struct`. In an enum's table it is the enumerator's
    /// value.
    label: String,
    name: String,
    summary: String,
    /// Further lines to print below the row.
    more: Vec<String>,
    fields: Vec<Row>,
    reaches: Vec<String>,
    /// The name in the user's code that leads to the declaration, and its location.
    used: Option<String>,
}

/// A row of plain text for each change, or for each record with its fields.
pub fn rows(changes: &[Change]) -> Vec<Row> {
    let each = changes.chunk_by(Change::has_same_owner).flat_map(|changes| {
        let (members, own): (Vec<_>, Vec<_>) =
            changes.iter().partition(|change| change.subject.parent.is_some());
        match changes[0].subject.owner() {
            (Kind::Record, name) if !members.is_empty() => {
                vec![record(name, &own, members, Markup::Plain)]
            }
            _ => changes.iter().map(|change| row(change, Markup::Plain)).collect(),
        }
    });
    each.collect()
}

pub fn row(change: &Change, markup: Markup) -> Row {
    let label = match (change.subject.get(Property::Form), change.subject.kind) {
        (Some(form), _) => form.to_string(),
        (None, Kind::Field) => "field".into(),
        (None, _) => "function".into(),
    };
    Row {
        verb: change.verb,
        label,
        name: markup.code(&change.subject.name),
        summary: markup.summary(change),
        more: markup.details(change),
        fields: Vec::new(),
        reaches: change.reaches.iter().map(|name| markup.code(name)).collect(),
        used: used(change, &change.subject.name, markup),
    }
}

fn used(change: &Change, shown: &str, markup: Markup) -> Option<String> {
    let mention = change.used_by.as_ref()?;
    let way = (mention.name != shown).then(|| format!(" through {}", markup.code(&mention.name)));
    Some(format!("used{} at {}", way.unwrap_or_default(), markup.code(mention)))
}

pub fn enumerator(change: &Change, markup: Markup) -> Row {
    let label = match change.differs.contains(&Property::Value) {
        true => markup.arrow(change, Property::Value),
        false => markup.datum(change.subject.get(Property::Value)),
    };
    let mut rest = change.clone();
    rest.differs.retain(|property| *property != Property::Value);
    rest.subject.properties.remove(&Property::Value);
    let mut row = Row { label, ..row(&rest, markup) };
    if let Some(explanation) = change.explanation.as_ref().filter(|_| change.comments.is_none()) {
        let separator = if row.summary.is_empty() { "" } else { ". " };
        row.summary = format!("{}{separator}{}", row.summary, markup.prose(explanation));
    }
    row
}

/// Combines the changes to a record and to its fields into one row.
pub fn record(name: &str, own: &[&Change], mut fields: Vec<&Change>, markup: Markup) -> Row {
    let summaries: Vec<_> = own.iter().map(|change| markup.summary(change)).collect();
    let reaches: BTreeSet<_> =
        own.iter().chain(&fields).flat_map(|change| &change.reaches).collect();
    let label = fields
        .iter()
        .find_map(|change| change.container)
        .map_or("", |kind| kind.keyword())
        .to_owned();
    // Reserved fields shrink whenever a new field takes their space. The new field's line already
    // says so.
    let is_only_reserved = |change: &Change| change.sides().all(|facts| is_reserved(&facts.name));
    if !fields.iter().all(|change| is_only_reserved(change)) {
        fields.retain(|change| !is_only_reserved(change));
    }
    fields.sort_by_key(|change| (change.verb != Verb::Removed, change.targets));
    let same_move = |a: &&Change, b: &&Change| {
        shift(a).is_some()
            && (shift(a), a.targets, a.is_accepted) == (shift(b), b.targets, b.is_accepted)
    };
    Row {
        verb: own.first().map_or(Verb::Changed, |change| change.verb),
        label,
        name: markup.code(name),
        summary: summaries.join("; "),
        more: Vec::new(),
        fields: fields.chunk_by(same_move).map(|run| field_run(run, markup)).collect(),
        reaches: reaches.into_iter().map(|name| markup.code(name)).collect(),
        used: fields.iter().find_map(|change| used(change, name, markup)),
    }
}

/// How many bytes a field's offset changed by, if nothing else about the field changed.
fn shift(change: &Change) -> Option<i128> {
    let only_moved = change.verb == Verb::Changed && change.differs == [Property::Offset];
    let old = change.old.as_ref().filter(|_| only_moved)?.integer(Property::Offset)?;
    Some(change.subject.integer(Property::Offset)? - old)
}

/// The row for one field, or for adjacent fields that all moved by the same distance.
fn field_run(run: &[&Change], markup: Markup) -> Row {
    let mut row = row(run[0], markup);
    let name = |change: &Change| markup.code(&change.subject.name);
    match run {
        [_, next] => row.summary += &format!("; {} moves with it", name(next)),
        [_, rest @ .., last] => {
            row.summary +=
                &format!("; the next {} fields, to {}, move with it", rest.len() + 1, name(last));
        }
        _ => {}
    }
    row
}
