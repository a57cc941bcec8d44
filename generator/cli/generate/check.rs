//! Prints the result of `--check`.

use std::path::Path;

use anyhow::Result;

use crate::cli::outcome::{Outcome, count, print, shown};
use crate::output::command_line;

/// `stale` counts the stale files, and `details` has a line for each. The suggested fix is the
/// current command line without `--check`, and with `--all` if `needs_all`.
pub fn report(folder: &Path, stale: usize, details: &str, needs_all: bool) -> Result<Outcome> {
    if stale == 0 {
        print(&format!("{} is up to date\n", shown(folder)))?;
        return Ok(Outcome::Done);
    }
    let typed = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let words = typed.filter(|word| word != "--check").chain(needs_all.then(|| "--all".into()));
    let command = command_line::join(&Vec::from_iter(words))?;
    let stale = count(stale, "stale file", "stale files");
    print(&format!("{details}{stale}; to fix, run `codegen {command}`\n"))?;
    Ok(Outcome::Flagged)
}
