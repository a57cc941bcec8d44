//! The report that `--check` prints.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::TextDiff;

use super::file_list;
use super::plan::UpdatePlan;

const MAX_DIFFS: usize = 5;
const MAX_DIFF_LINES: usize = 24;
const MAX_LINE_CHARS: usize = 200;
const MAX_LISTED: usize = 40;

/// How a folder differs from what would be generated now. It displays as whole lines, or as nothing
/// if the folder is up to date.
#[derive(Debug, Default)]
pub struct Staleness {
    pub changed: Vec<PathBuf>,
    pub missing: Vec<PathBuf>,
    /// Files that are no longer generated, which the next run deletes.
    pub obsolete: Vec<PathBuf>,
    /// Files that codegen did not write, which only the user may delete.
    pub foreign: Vec<PathBuf>,
    diffs: Vec<String>,
}

impl Staleness {
    pub(super) fn new(root: &Path, plan: &UpdatePlan) -> Self {
        let here = std::env::current_dir().unwrap_or_default();
        let root = root.strip_prefix(here).unwrap_or(root);
        let rooted = |paths: &[PathBuf]| paths.iter().map(|path| root.join(path)).collect();
        let mut report = Self {
            obsolete: rooted(&plan.obsolete),
            foreign: rooted(&plan.foreign),
            ..Self::default()
        };
        for change in &plan.changes {
            let path = root.join(change.path);
            let Some(old) = &change.old else {
                report.missing.push(path);
                continue;
            };
            if report.diffs.len() < MAX_DIFFS {
                report.diffs.push(short_diff(&path, old, change.new));
            }
            report.changed.push(path);
        }
        report
    }

    pub fn is_fresh(&self) -> bool {
        self.count() == 0
    }

    /// The number of changed, missing, obsolete and foreign files.
    pub fn count(&self) -> usize {
        self.changed.len() + self.missing.len() + self.obsolete.len() + self.foreign.len()
    }
}

fn short_diff(path: &Path, old: &str, new: &str) -> String {
    // After the timeout the diff is still correct, but may not be the shortest.
    let diff = TextDiff::configure().timeout(Duration::from_millis(200)).diff_lines(old, new);
    let hunks = diff.unified_diff().context_radius(2).to_string();
    let mut text = format!("--- {0}\n+++ {0} (generated)\n", path.display());
    let mut lines = hunks.lines();
    for line in lines.by_ref().take(MAX_DIFF_LINES) {
        // Replace control characters, so that no escape sequence in a file reaches the terminal.
        let mut chars = line.chars().map(|c| if c.is_control() && c != '\t' { '?' } else { c });
        text.extend(chars.by_ref().take(MAX_LINE_CHARS));
        text += if chars.next().is_some() { "...\n" } else { "\n" };
    }
    match lines.count() {
        0 => text,
        more => format!("{text}... and {more} more lines\n"),
    }
}

impl fmt::Display for Staleness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for diff in &self.diffs {
            writeln!(f, "{diff}")?;
        }
        let by_hand = format!(" (not in {}, so remove it yourself)", file_list::NAME);
        for (label, paths, advice) in [
            ("stale", &self.changed, ""),
            ("missing", &self.missing, ""),
            ("should not be there", &self.obsolete, ""),
            ("should not be there", &self.foreign, by_hand.as_str()),
        ] {
            for path in paths.iter().take(MAX_LISTED) {
                writeln!(f, "{label}: {}{advice}", path.display())?;
            }
            if paths.len() > MAX_LISTED {
                writeln!(f, "{label}: {} more files", paths.len() - MAX_LISTED)?;
            }
        }
        Ok(())
    }
}
