//! Reads and writes the `--accept` file, in which a team lists the changes that it has reviewed.
//!
//! A line is built from the stable names of the JSON output, and never from the wording of a
//! report, so that it still matches in later versions of codegen. docs/reference/commands.md describes the
//! format.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use indexmap::IndexSet;
use serde::Serialize;

use super::{Change, Datum, Diff, Facts, Kind, Property, Severity, Verb};
use crate::common::files::{self, BOM};
use crate::model::{Target, TargetSet};
use crate::reports::text::printable;

/// An accept file's first line consists of these words and the format's version.
const MAGIC: &str = "ctk-codegen accepted";
const FORMAT: u32 = 1;

pub struct Accepted {
    file: String,
    entries: Vec<AcceptedChange>,
}

struct AcceptedChange {
    line: usize,
    severity: Severity,
    /// The declaration's library, kind and name, separated by spaces.
    subject: String,
    targets: TargetSet,
    description: String,
}

impl Accepted {
    pub fn read(path: &Path) -> Result<Self> {
        let file = path.display().to_string();
        let text = files::read(path)?.with_context(|| {
            format!("{file} does not exist; to create it, run the same command with `--format accept` in place of --accept, and save the output")
        })?;
        let (mut entries, mut has_format) = (Vec::new(), false);
        // Users append the output of several runs, so the `MAGIC` line may appear again.
        let lines = text.lines().flat_map(|line| line.split('\r'));
        for (line, text) in (1..).zip(lines.map(|line| line.trim_start_matches(BOM).trim())) {
            let place = || format!("{file}:{line}");
            if let Some(format) = text.strip_prefix(MAGIC) {
                check_format(format.trim()).with_context(place)?;
                has_format = true;
            } else if !text.is_empty() && !text.starts_with('#') {
                ensure!(has_format, "{}: the file must begin with `{MAGIC} {FORMAT}`", place());
                // If the file lacked a final newline, the next run's `MAGIC` line was appended to
                // this line.
                let text = text.strip_suffix(&format!("{MAGIC} {FORMAT}")).unwrap_or(text);
                entries.push(AcceptedChange::read(line, text).with_context(place)?);
            }
        }
        Ok(Self { file, entries })
    }

    /// Marks the changes that the accept file lists. Returns a note for each line of the file whose
    /// declaration has now changed in another way.
    pub fn mark(&self, diff: &mut Diff) -> IndexSet<String> {
        let mut remarks = IndexSet::new();
        for change in &mut diff.changes {
            let (subject, description) = (subject(change), description(change));
            let on = change.targets.unwrap_or(change.compared);
            let about = self.entries.iter().filter(|entry| entry.subject == subject);
            let covering = about.clone().filter(|entry| {
                entry.description == description && entry.severity >= change.severity
            });
            change.is_accepted = covering.fold(on, |rest, entry| rest - entry.targets).is_empty();
            let other = about.rev().find(|entry| !(entry.targets & on).is_empty());
            if let Some(AcceptedChange { line, .. }) = other
                && !change.is_accepted
                && change.severity > Severity::Additive
            {
                remarks.insert(format!(
                    "{}:{line} accepts a different change to {subject}, so review it again",
                    self.file
                ));
            }
        }
        remarks
    }
}

fn check_format(stated: &str) -> Result<()> {
    match stated.parse::<u32>() {
        Ok(FORMAT) => Ok(()),
        Ok(newer) if newer > FORMAT => {
            bail!(
                "the file has format {newer}, and this codegen reads format {FORMAT}; update codegen"
            )
        }
        _ => bail!("the format version is unknown; change this line to `{MAGIC} {FORMAT}`"),
    }
}

impl AcceptedChange {
    fn read(line: usize, text: &str) -> Result<Self> {
        ensure!(
            !text.starts_with("<<<<<<<"),
            "a merge conflict is unresolved; keep the lines of both sides"
        );
        let (head, description) = text.split_once(':').unwrap_or_default();
        let (head, targets) = head.split_once('@').unwrap_or((head, ""));
        let targets =
            targets.split_whitespace().map(str::parse).collect::<Result<Vec<Target>>>()?;
        let targets =
            if targets.is_empty() { TargetSet::ALL } else { targets.into_iter().collect() };
        let (severity, subject) = match &Vec::from_iter(head.split_whitespace())[..] {
            ["abi", subject @ ..] if subject.len() == 3 => (Severity::Abi, subject.join(" ")),
            ["source", subject @ ..] if subject.len() == 3 => (Severity::Source, subject.join(" ")),
            _ => bail!(
                "expected `SEVERITY LIBRARY KIND NAME: CHANGE`, as `--format accept` prints it; \
                 begin a comment with `#`"
            ),
        };
        Ok(Self { line, severity, subject, targets, description: description.trim().to_owned() })
    }
}

/// Lists each breaking change that is not accepted yet. The text can be saved as a new accept file,
/// or be appended to one.
pub fn write(diff: &Diff) -> String {
    let line = |change: &Change| {
        let targets =
            change.targets.into_iter().flatten().flat_map(|target| [" ", target.short_name()]);
        let targets = change.targets.map(|_| format!(" @{}", String::from_iter(targets)));
        let (severity, targets) = (key(change.severity), targets.unwrap_or_default());
        format!("{severity} {}{targets}: {}\n", subject(change), description(change))
    };
    let lines: String =
        diff.open().filter(|change| change.severity > Severity::Additive).map(line).collect();
    format!("{MAGIC} {FORMAT}\n# {} -> {}\n{lines}", printable(&diff.from), printable(&diff.to))
}

/// The name that the JSON uses for a severity, a kind, a verb or a property.
fn key(value: impl Serialize) -> String {
    serde_json::to_string(&value).unwrap_or_default().replace('"', "")
}

fn subject(change: &Change) -> String {
    let Facts { kind, name, parent, .. } = &change.subject;
    let record = parent.iter().filter(|_| *kind == Kind::Field).flat_map(|record| [record, "."]);
    printable(&format!("{} {} {}{name}", change.library, key(kind), String::from_iter(record)))
}

fn description(change: &Change) -> String {
    let show = |datum: Option<&Datum>| datum.map_or("none".into(), Datum::to_string);
    let step = |&property: &Property| {
        format!(
            "{} {} -> {}",
            key(property),
            show(change.before(property)),
            show(change.after(property))
        )
    };
    let mut parts = match (change.verb, &change.old) {
        (Verb::Renamed, Some(old)) => vec![format!("was {}", old.name)],
        (Verb::Changed, _) => Vec::new(),
        (verb, _) => vec![key(verb)],
    };
    if change.verb == Verb::Added {
        parts.extend(
            change
                .subject
                .properties
                .iter()
                .map(|(property, to)| format!("{} {to}", key(property))),
        );
    }
    parts.extend(change.differs.iter().map(step));
    printable(&parts.join("; "))
}
