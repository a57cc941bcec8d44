//! Summarises a diff as release notes that always fit on one screen. The available lines are
//! divided among the sections, and then among each section's libraries.

use std::cmp::Reverse;

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;

use super::outline;
use super::wording::Markup::Markdown;
use super::wording::platforms;
use crate::model::is_reserved;
use crate::reports::diff::{Change, Diff, Kind, Property, Severity, Verb};

/// The most bullets that fit on one screen, given that the template adds up to 17 other lines.
const MAX_BULLETS: usize = 40;
/// The most characters that a list of names may take.
const LIST_WIDTH: usize = 80;

#[derive(Serialize)]
struct ReleaseNotes {
    from: String,
    to: String,
    summary: String,
    gaps: Vec<String>,
    /// The ABI breaks, the source breaks, the new status codes and the new functions.
    sections: [Vec<String>; 4],
}

/// A line of the notes, which is printed if there is room.
struct Bullet {
    text: String,
    /// If the bullet does not fit, these names go into one line that summarises the library's
    /// remaining bullets.
    names: Vec<String>,
}

/// Selects a section's bullets from one library's changes.
type SelectBullets = fn(&[Change]) -> Vec<Bullet>;

pub fn render(diff: &Diff) -> Result<String> {
    let kinds: [SelectBullets; 4] = [
        |changes| breaking(changes, Severity::Abi),
        |changes| breaking(changes, Severity::Source),
        codes,
        functions,
    ];
    let sections = kinds.map(|bullets| {
        let libraries = diff.changes.chunk_by(|a, b| a.library == b.library);
        let libraries =
            libraries.map(|changes| (Markdown.prose(&changes[0].library), bullets(changes)));
        Vec::from_iter(libraries.filter(|(_, bullets)| !bullets.is_empty()))
    });
    let wants =
        sections.iter().map(|libraries| libraries.iter().map(|(_, bullets)| bullets.len()).sum());
    let room = distribute(wants.collect(), MAX_BULLETS);
    let notes = ReleaseNotes {
        from: Markdown.prose(&diff.from),
        to: Markdown.prose(&diff.to),
        summary: outline::summary(diff),
        gaps: outline::gaps(diff, Markdown),
        sections: std::array::from_fn(|index| section(&sections[index], room[index])),
    };
    crate::reports::text::render("notes.md", &notes)
}

/// Divides `total` lines evenly, giving no section or library more than its number in `wants`.
fn distribute(wants: Vec<usize>, total: usize) -> Vec<usize> {
    let mut distribute = vec![0; wants.len()];
    let wants = &wants;
    let turns =
        (0..total).flat_map(|round| (0..wants.len()).filter(move |&index| wants[index] > round));
    turns.take(total).for_each(|index| distribute[index] += 1);
    distribute
}

fn section(libraries: &[(String, Vec<Bullet>)], room: usize) -> Vec<String> {
    let fitting = if libraries.len() > room { room - 1 } else { libraries.len() };
    let (shown, others) = libraries.split_at(fitting);
    let wants = shown.iter().map(|(_, bullets)| bullets.len()).collect();
    let mut lines = Vec::new();
    for ((library, bullets), room) in
        shown.iter().zip(distribute(wants, room - others.len().min(1)))
    {
        let (own, rest) = bullets.split_at(if bullets.len() > room { room - 1 } else { room });
        lines.extend(own.iter().map(|bullet| format!("{library}: {}", bullet.text)));
        if !rest.is_empty() {
            let names = Vec::from_iter(rest.iter().flat_map(|bullet| bullet.names.clone()));
            let also = if own.is_empty() { "" } else { "also " };
            lines.push(format!("{library}: {also}{}", list(&names)));
        }
    }
    if !others.is_empty() {
        lines.push(format!(
            "also in {}",
            list(&Vec::from_iter(others.iter().map(|(library, _)| library.clone())))
        ));
    }
    lines
}

/// Lists as many names as fit on a line, and counts the rest.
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

/// Lists each name once, even if it changed differently on different targets.
fn names<'a>(changes: impl IntoIterator<Item = &'a Change>) -> Vec<String> {
    let mut names =
        Vec::from_iter(changes.into_iter().map(|change| Markdown.code(&change.subject.name)));
    names.dedup();
    names
}

/// All removed declarations share one bullet. Every other declaration gets its own bullet, in the
/// section of its most severe change.
fn breaking(changes: &[Change], severity: Severity) -> Vec<Bullet> {
    let (mut removed, mut bullets) = (Vec::new(), Vec::new());
    for changes in changes.chunk_by(Change::has_same_owner) {
        let (kind, owner) = changes[0].subject.owner();
        if kind == Kind::Record && changes.iter().any(|change| change.severity > severity) {
            continue;
        }
        let all = changes.iter().filter(|change| change.severity == severity);
        let (own, members): (Vec<_>, Vec<_>) =
            all.partition(|change| change.subject.parent.is_none());
        match own.first() {
            Some(&change) if change.verb == Verb::Removed => removed.push(change),
            Some(&change) => bullets.push((change.harmless.is_some(), single_change(change))),
            None if kind == Kind::Enum => {
                let (removed_values, rest): (Vec<_>, Vec<_>) =
                    members.into_iter().partition(|change| change.verb == Verb::Removed);
                removed.extend(removed_values);
                bullets.extend(rest.into_iter().map(|change| (false, single_change(change))));
            }
            None if members.is_empty() => {}
            None => bullets.push((false, fields(owner, members))),
        }
    }
    bullets.sort_by_key(|(is_harmless, _)| *is_harmless);
    removed.sort_by_key(|change| change.subject.kind != Kind::Function);
    let removed = Some(names(removed)).filter(|names| !names.is_empty());
    let removed = removed.map(|names| Bullet { text: format!("removed {}", list(&names)), names });
    removed.into_iter().chain(bullets.into_iter().map(|(_, bullet)| bullet)).collect()
}

fn single_change(change: &Change) -> Bullet {
    let summary = Markdown.summary(&Change { note: None, harmless: None, ..change.clone() });
    let harmless = if change.harmless.is_some() { ", annotated as harmless" } else { "" };
    let names = names([change]);
    Bullet { text: format!("{}, {summary}{harmless}", names[0]), names }
}

fn fields(record: &str, mut fields: Vec<&Change>) -> Bullet {
    if !fields.iter().all(|change| is_reserved(&change.subject.name)) {
        fields.retain(|change| !is_reserved(&change.subject.name));
    }
    let verb =
        if fields.iter().all(|field| field.verb == Verb::Added) { "gains" } else { "changes" };
    let record = Markdown.code(record);
    Bullet { text: format!("{record} {verb} {}", list(&names(fields))), names: vec![record] }
}

fn codes(changes: &[Change]) -> Vec<Bullet> {
    let new = changes.iter().filter(|change| change.is_status && change.verb == Verb::Added);
    let bullet = |change: &Change| {
        let value = change.subject.integer(Property::Value)?;
        let name = format!("{} ({value})", Markdown.code(&change.subject.name));
        let sentence =
            change.explanation.as_ref().map(|text| format!(". {}", Markdown.prose(text)));
        Some(Bullet { text: name.clone() + &sentence.unwrap_or_default(), names: vec![name] })
    };
    new.filter_map(bullet).collect()
}

/// One bullet for the new functions of each Doxygen group, largest first. Functions that only some
/// targets gain come last.
fn functions(changes: &[Change]) -> Vec<Bullet> {
    let mut groups: IndexMap<_, Vec<&Change>> = IndexMap::new();
    for change in changes
        .iter()
        .filter(|change| (change.verb, change.subject.kind) == (Verb::Added, Kind::Function))
    {
        groups.entry((change.group.as_deref(), change.targets)).or_default().push(change);
    }
    groups.sort_by_cached_key(|(group, targets), changes| {
        (targets.is_some(), group.is_none(), Reverse(changes.len()))
    });
    let bullets = groups.into_iter().map(|((group, targets), changes)| {
        let (mut names, group) = (names(changes), group.map(|group| Markdown.prose(group)));
        let only =
            targets.map(|targets| format!(" ({} only)", platforms(targets))).unwrap_or_default();
        let within = group.as_ref().map(|group| format!(" in {group}")).unwrap_or_default();
        let text = format!("{}{within}{only}", list(&names));
        names = group.map(|group| vec![format!("{group} ({})", names.len())]).unwrap_or(names);
        Bullet { text, names: names.into_iter().map(|name| name + &only).collect() }
    });
    bullets.collect()
}
