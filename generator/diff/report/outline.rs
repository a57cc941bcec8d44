//! A diff in, the sections, rows and tables of a report out. The templates only lay them out.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::Serialize;

use super::wording::{Markup, platforms};
use crate::diff::{Change, Diff, End, Kind, Property, Severity, Verb};

#[derive(Serialize)]
pub struct Outline {
    from: String,
    to: String,
    summary: String,
    gaps: Vec<String>,
    abi: Vec<Group>,
    source: Vec<Group>,
    enums: Vec<Group>,
    additive: Vec<Group>,
}

/// A library's rows, or an enum's.
#[derive(Serialize)]
struct Group {
    library: String,
    title: String,
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    verb: Verb,
    /// The form of the declaration; in an enum's table, the value.
    label: String,
    name: String,
    summary: String,
    /// Lines that go under it.
    more: Vec<String>,
    fields: Vec<Row>,
    reaches: Vec<String>,
}

impl Outline {
    pub fn new(diff: &Diff, markup: Markup) -> Self {
        let [mut abi, mut source, mut additive, mut enums] = [const { Vec::new() }; 4];
        let same_owner = |a: &Change, b: &Change| a.library == b.library && owner(a) == owner(b);
        for changes in diff.changes.chunk_by(same_owner) {
            let library = markup.prose(&changes[0].library);
            let mut place = |severity, row| {
                let groups: &mut Vec<Group> = match severity {
                    Severity::Abi => &mut abi,
                    Severity::Source => &mut source,
                    Severity::Additive => &mut additive,
                };
                match groups.last_mut().filter(|group| group.library == library) {
                    Some(group) => group.rows.push(row),
                    None => groups.push(Group {
                        library: library.clone(),
                        title: String::new(),
                        rows: vec![row],
                    }),
                }
            };
            let (kind, name) = owner(&changes[0]);
            if kind == Kind::Record {
                let worst = changes.iter().map(|change| change.severity).max();
                place(worst.unwrap_or(Severity::Additive), record(changes, markup));
                continue;
            }
            let (members, own): (Vec<_>, Vec<_>) =
                changes.iter().partition(|c| c.subject.parent.is_some());
            let whole = own
                .iter()
                .map(|change| change.verb)
                .find(|verb| matches!(verb, Verb::Added | Verb::Removed));
            let listed =
                members.iter().filter(|c| c.severity > Severity::Additive && Some(c.verb) != whole);
            // The title of its table says that an enum is new.
            let own = own.iter().filter(|change| members.is_empty() || change.verb != Verb::Added);
            own.chain(listed).for_each(|change| place(change.severity, row(change, markup)));
            if !members.is_empty() {
                let state = whole
                    .map_or("", |verb| if verb == Verb::Added { " (new)" } else { " (removed)" });
                let rows =
                    members.iter().map(|change| enumerator(change, markup.in_table())).collect();
                enums.push(Group { library, title: markup.code(name) + state, rows });
            }
        }
        let (from, to) = (markup.prose(&diff.from), markup.prose(&diff.to));
        let (summary, gaps) = (summary(diff), gaps(diff, markup));
        Self { from, to, summary, gaps, abi, source, enums, additive }
    }
}

/// The declaration that a change is shown under.
fn owner(change: &Change) -> (Kind, &str) {
    let kind = match change.subject.kind {
        Kind::Enumerator => Kind::Enum,
        Kind::Field => Kind::Record,
        kind => kind,
    };
    (kind, change.subject.parent.as_ref().unwrap_or(&change.subject.name))
}

fn summary(diff: &Diff) -> String {
    let count = |severity| diff.changes.iter().filter(|change| change.severity == severity).count();
    let [abi, source, additive] = [Severity::Abi, Severity::Source, Severity::Additive].map(count);
    let counts = format!("({abi} abi, {source} source, {additive} additive)");
    match diff.changes.len() {
        0 => "no changes".into(),
        1 => format!("1 change {counts}"),
        all => format!("{all} changes {counts}"),
    }
}

fn gaps(diff: &Diff, markup: Markup) -> Vec<String> {
    let mut libraries: IndexMap<_, Vec<&str>> = IndexMap::new();
    for gap in &diff.not_compared {
        libraries.entry((gap.only_in, gap.targets)).or_default().push(&gap.library);
    }
    let sentences = libraries.into_iter().map(|((end, targets), libraries)| {
        let side = if end == End::From { &diff.from } else { &diff.to };
        markup.prose(&format!("only {side} has {} on {}", libraries.join(", "), platforms(targets)))
    });
    sentences.collect()
}

fn row(change: &Change, markup: Markup) -> Row {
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
        more: markup.versions(change),
        fields: Vec::new(),
        reaches: change.reaches.iter().map(|name| markup.code(name)).collect(),
    }
}

fn enumerator(change: &Change, markup: Markup) -> Row {
    let label = match change.differs.contains(&Property::Value) {
        true => markup.arrow(change, Property::Value),
        false => markup.datum(change.subject.get(Property::Value)),
    };
    let mut rest = change.clone();
    rest.differs.retain(|property| *property != Property::Value);
    rest.subject.properties.remove(&Property::Value);
    let mut row = Row { verb: change.verb, label, ..row(&rest, markup) };
    if let Some(explanation) = change.explanation.as_ref().filter(|_| change.comments.is_none()) {
        let separator = if row.summary.is_empty() { "" } else { ". " };
        row.summary = format!("{}{separator}{}", row.summary, markup.prose(explanation));
    }
    row
}

/// A record's own changes and its fields', as one row.
fn record(changes: &[Change], markup: Markup) -> Row {
    let (mut fields, own): (Vec<_>, Vec<_>) =
        changes.iter().partition(|c| c.subject.parent.is_some());
    fields.sort_by_key(|change| change.targets);
    let summaries: Vec<_> = own.iter().map(|change| markup.summary(change)).collect();
    let reaches: BTreeSet<_> = changes.iter().flat_map(|change| &change.reaches).collect();
    let same_move = |a: &&Change, b: &&Change| {
        shift(a).is_some() && (shift(a), a.targets) == (shift(b), b.targets)
    };
    Row {
        verb: own.first().map_or(Verb::Changed, |change| change.verb),
        label: own.first().map_or("record".into(), |change| row(change, markup).label),
        name: markup.code(owner(&changes[0]).1),
        summary: summaries.join("; "),
        more: Vec::new(),
        fields: fields.chunk_by(same_move).map(|run| field_run(run, markup)).collect(),
        reaches: reaches.into_iter().map(|name| markup.code(name)).collect(),
    }
}

/// How far a field moved, if nothing else happened to it.
fn shift(change: &Change) -> Option<i128> {
    let only_moved = change.verb == Verb::Changed && change.differs == [Property::Offset];
    let old = change.old.as_ref().filter(|_| only_moved)?.integer(Property::Offset)?;
    Some(change.subject.integer(Property::Offset)? - old)
}

/// One field, or neighbours that all moved as far.
fn field_run(run: &[&Change], markup: Markup) -> Row {
    let mut row = row(run[0], markup);
    if let [_, .., last] = run {
        let (others, last) = (run.len() - 1, markup.code(&last.subject.name));
        let fields = if others == 1 { last } else { format!("the {others} fields up to {last}") };
        row.summary += &format!(", and {fields} as far");
    }
    row
}
