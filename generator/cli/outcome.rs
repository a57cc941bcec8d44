//! How a command ends, and how it prints its result.

use std::io::{ErrorKind, Write};
use std::path::Path;

use anyhow::{Context, Result};

/// The result of a command that did not fail.
pub enum Outcome {
    Done,
    /// Exit status 1: something is stale or outdated, or a change is as severe as `--fail-on` says.
    Flagged,
}

/// Writes a result to stdout, in colour only on a terminal. A closed pipe, as `head` leaves behind,
/// is no error and does not change the exit status.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to stdout"),
    }
}

/// A number with its noun, in the singular or the plural.
pub fn count(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The path relative to the current folder if it is below that folder, and otherwise as it is.
pub fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let below = path.strip_prefix(here).ok().filter(|below| !below.as_os_str().is_empty());
    below.unwrap_or(path).display().to_string()
}
