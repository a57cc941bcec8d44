//! Boils a diff down to release notes. However much changed, they fit on a screen: the sections
//! share the lines, and then each section's libraries do.

use std::cmp::Reverse;

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;

use super::outline;
use super::wording::Markup::Markdown;
use super::wording::platforms;
use crate::model::is_reserved;
use crate::reports::diff::{Change, Diff, Kind, Property, Severity, Verb};

/// The template adds up to 17 other lines.
const BULLETS: usize = 40;
/// How much of a line a list of names may take.
const LIST_WIDTH: usize = 80;

#[derive(Serialize)]
struct Notes {
    from: String,
    to: String,
    summary: String,
    gaps: Vec<String>,
    /// What breaks binaries, what breaks code, new status codes and new functions.
    sections: [Vec<String>; 4],
}

/// What would get a line, if there were room.
struct Entry {
    text: String,
    /// What stands for it in the line that takes a library's remaining entries.
    names: Vec<String>,
}

/// Picks a section's entries from one library's changes.
type Entries = fn(&[Change]) -> Vec<Entry>;

pub fn render(diff: &Diff) -> Result<String> {
    let kinds: [Entries; 4] =
        [|it| breaks(it, Severity::Abi), |it| breaks(it, Severity::Source), codes, functions];
    let sections = kinds.map(|entries| {
        let libraries = diff.changes.chunk_by(|a, b| a.library == b.library);
        let libraries = libraries.map(|it| (Markdown.prose(&it[0].library), entries(it)));
        Vec::from_iter(libraries.filter(|(_, entries)| !entries.is_empty()))
    });
    let wants = sections.iter().map(|libraries| libraries.iter().map(|it| it.1.len()).sum());
    let room = shares(wants.collect(), BULLETS);
    let notes = Notes {
        from: Markdown.prose(&diff.from),
        to: Markdown.prose(&diff.to),
        summary: outline::summary(diff),
        gaps: outline::gaps(diff, Markdown),
        sections: std::array::from_fn(|index| section(&sections[index], room[index])),
    };
    crate::reports::text::render("notes.md", &notes)
}

/// Deals out `total` one at a time, to each in turn that still wants any.
fn shares(wants: Vec<usize>, total: usize) -> Vec<usize> {
    let mut shares = vec![0; wants.len()];
    let wants = &wants;
    let turns = (0..total).flat_map(|round| (0..wants.len()).filter(move |&it| wants[it] > round));
    turns.take(total).for_each(|index| shares[index] += 1);
    shares
}

fn section(libraries: &[(String, Vec<Entry>)], room: usize) -> Vec<String> {
    let fitting = if libraries.len() > room { room - 1 } else { libraries.len() };
    let (shown, others) = libraries.split_at(fitting);
    let wants = shown.iter().map(|(_, entries)| entries.len()).collect();
    let mut lines = Vec::new();
    for ((library, entries), room) in shown.iter().zip(shares(wants, room - others.len().min(1))) {
        let (own, rest) = entries.split_at(if entries.len() > room { room - 1 } else { room });
        lines.extend(own.iter().map(|entry| format!("{library}: {}", entry.text)));
        if !rest.is_empty() {
            let names = Vec::from_iter(rest.iter().flat_map(|entry| entry.names.clone()));
            let also = if own.is_empty() { "" } else { "also " };
            lines.push(format!("{library}: {also}{}", list(&names)));
        }
    }
    if !others.is_empty() {
        lines.push(format!(
            "also in {}",
            list(&Vec::from_iter(others.iter().map(|it| it.0.clone())))
        ));
    }
    lines
}

/// As many as fit, and the number of the others.
fn list(names: &[String]) -> String {
    let mut width = 0;
    let fits = |name: &&String| {
        width += name.len() + 2;
        width <= LIST_WIDTH
    };
    let (shown, rest) = names.split_at(names.iter().take_while(fits).count().max(1));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    shown.join(", ") + &more
}

/// Each name once, though it may change in several ways on several targets.
fn names<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Vec<String> {
    let mut names = Vec::from_iter(changes.into_iter().map(|it| Markdown.code(&it.subject.name)));
    names.dedup();
    names
}

/// What is gone shares an entry. Any other declaration has its own, under its worst change.
fn breaks(changes: &[Change], severity: Severity) -> Vec<Entry> {
    let (mut gone, mut entries) = (Vec::new(), Vec::new());
    for changes in changes.chunk_by(Change::has_same_owner) {
        let (kind, owner) = changes[0].subject.owner();
        if kind == Kind::Record && changes.iter().any(|change| change.severity > severity) {
            continue;
        }
        let all = changes.iter().filter(|change| change.severity == severity);
        let (own, members): (Vec<_>, Vec<_>) = all.partition(|it| it.subject.parent.is_none());
        match own.first() {
            Some(&change) if change.verb == Verb::Removed => gone.push(change),
            Some(&change) => entries.push((change.harmless.is_some(), alone(change))),
            None if kind == Kind::Enum => {
                let (removed, rest): (Vec<_>, Vec<_>) =
                    members.into_iter().partition(|change| change.verb == Verb::Removed);
                gone.extend(removed);
                entries.extend(rest.into_iter().map(|change| (false, alone(change))));
            }
            None if members.is_empty() => {}
            None => entries.push((false, fields(owner, members))),
        }
    }
    entries.sort_by_key(|(is_harmless, _)| *is_harmless);
    gone.sort_by_key(|change| change.subject.kind != Kind::Function);
    let gone = Some(names(gone)).filter(|names| !names.is_empty());
    let gone = gone.map(|names| Entry { text: format!("removed {}", list(&names)), names });
    gone.into_iter().chain(entries.into_iter().map(|(_, entry)| entry)).collect()
}

fn alone(change: &Change) -> Entry {
    let summary = Markdown.summary(&Change { note: None, harmless: None, ..change.clone() });
    let harmless = if change.harmless.is_some() { ", annotated as harmless" } else { "" };
    let names = names([change]);
    Entry { text: format!("{}, {summary}{harmless}", names[0]), names }
}

fn fields(record: &str, mut fields: Vec<&Change>) -> Entry {
    if !fields.iter().all(|change| is_reserved(&change.subject.name)) {
        fields.retain(|change| !is_reserved(&change.subject.name));
    }
    let verb = if fields.iter().all(|it| it.verb == Verb::Added) { "gains" } else { "changes" };
    let record = Markdown.code(record);
    Entry { text: format!("{record} {verb} {}", list(&names(fields))), names: vec![record] }
}

fn codes(changes: &[Change]) -> Vec<Entry> {
    let new = changes.iter().filter(|it| it.is_status && it.verb == Verb::Added);
    let entry = |change: &Change| {
        let value = change.subject.integer(Property::Value)?;
        let name = format!("{} ({value})", Markdown.code(&change.subject.name));
        let sentence = change.explanation.as_ref().map(|it| format!(". {}", Markdown.prose(it)));
        Some(Entry { text: name.clone() + &sentence.unwrap_or_default(), names: vec![name] })
    };
    new.filter_map(entry).collect()
}

/// An entry for each of the header's groups, largest first. What only some targets gain comes last.
fn functions(changes: &[Change]) -> Vec<Entry> {
    let mut groups: IndexMap<_, Vec<&Change>> = IndexMap::new();
    for change in
        changes.iter().filter(|it| (it.verb, it.subject.kind) == (Verb::Added, Kind::Function))
    {
        groups.entry((change.group.as_deref(), change.targets)).or_default().push(change);
    }
    groups.sort_by_cached_key(|(group, targets), changes| {
        (targets.is_some(), group.is_none(), Reverse(changes.len()))
    });
    let entries = groups.into_iter().map(|((group, targets), changes)| {
        let (mut names, group) = (names(changes), group.map(|it| Markdown.prose(it)));
        let only = targets.map(|it| format!(" ({} only)", platforms(it))).unwrap_or_default();
        let within = group.as_ref().map(|it| format!(" in {it}")).unwrap_or_default();
        let text = format!("{}{within}{only}", list(&names));
        names = group.map(|it| vec![format!("{it} ({})", names.len())]).unwrap_or(names);
        Entry { text, names: names.into_iter().map(|it| it + &only).collect() }
    });
    entries.collect()
}
