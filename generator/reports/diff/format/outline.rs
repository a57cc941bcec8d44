//! Sorts a diff into the sections and tables of a report. The templates only lay them out.

use indexmap::IndexMap;
use serde::Serialize;

use super::rows::{Row, enumerator, record, row};
use super::wording::{Markup, platforms};
use crate::reports::diff::{Change, Diff, End, Kind, Severity, Verb};

#[derive(Default, Serialize)]
pub struct ReportSections {
    from: String,
    to: String,
    pub summary: String,
    gaps: Vec<String>,
    abi: Vec<Group>,
    source: Vec<Group>,
    enums: Vec<Group>,
    additive: Vec<Group>,
}

/// The rows of one library, or of one enum.
#[derive(Serialize)]
struct Group {
    library: String,
    title: String,
    rows: Vec<Row>,
}

impl ReportSections {
    pub fn new(diff: &Diff, markup: Markup) -> Self {
        let mut outline = Self {
            from: markup.prose(&diff.from),
            to: markup.prose(&diff.to),
            summary: summary(diff),
            gaps: gaps(diff, markup),
            ..Self::default()
        };
        for changes in diff.changes.chunk_by(Change::has_same_owner) {
            let library = markup.prose(&changes[0].library);
            let (kind, name) = changes[0].subject.owner();
            let (members, own): (Vec<_>, Vec<_>) =
                changes.iter().partition(|change| change.subject.parent.is_some());
            if members.is_empty() {
                own.iter().for_each(|change| {
                    outline.list(&library, change.severity, row(change, markup))
                });
            } else if kind == Kind::Record {
                let worst =
                    changes.iter().map(|change| change.severity).fold(Severity::Additive, Ord::max);
                outline.list(&library, worst, record(name, &own, members, markup));
            } else {
                outline.enumeration(library, name, &own, &members, markup);
            }
        }
        outline
    }

    fn list(&mut self, library: &str, severity: Severity, row: Row) {
        let groups = match severity {
            Severity::Abi => &mut self.abi,
            Severity::Source => &mut self.source,
            Severity::Additive => &mut self.additive,
        };
        match groups.last_mut().filter(|group| group.library == library) {
            Some(group) => group.rows.push(row),
            None => groups.push(Group {
                library: library.into(),
                title: String::new(),
                rows: vec![row],
            }),
        }
    }

    /// Puts every changed value in the enum's table, and also lists the breaking ones under their
    /// severity.
    fn enumeration(
        &mut self,
        library: String,
        name: &str,
        own: &[&Change],
        members: &[&Change],
        markup: Markup,
    ) {
        let is = |verb| own.iter().any(|change| change.verb == verb);
        let (is_new, is_removed) = (is(Verb::Added), is(Verb::Removed));
        let breaking = members.iter().filter(|change| {
            change.severity > Severity::Additive && !(is_removed && change.verb == Verb::Removed)
        });
        for change in own.iter().filter(|change| change.verb != Verb::Added).chain(breaking) {
            self.list(&library, change.severity, row(change, markup));
        }
        let state = match (is_new, is_removed) {
            (true, _) => " (new)",
            (_, true) => " (removed)",
            _ => "",
        };
        let rows = members.iter().map(|change| enumerator(change, markup.in_table())).collect();
        self.enums.push(Group { library, title: markup.code(name) + state, rows });
    }
}

pub fn summary(diff: &Diff) -> String {
    let count = |severity| diff.changes.iter().filter(|change| change.severity == severity).count();
    let [abi, source, additive] = [Severity::Abi, Severity::Source, Severity::Additive].map(count);
    let mut counts = format!("({abi} abi, {source} source, {additive} additive)");
    if let accepted @ 1.. = diff.changes.len() - diff.open().count() {
        counts += &format!(", {accepted} accepted");
    }
    match diff.changes.len() {
        0 => "no changes".into(),
        1 => format!("1 change {counts}"),
        all => format!("{all} changes {counts}"),
    }
}

pub fn gaps(diff: &Diff, markup: Markup) -> Vec<String> {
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
