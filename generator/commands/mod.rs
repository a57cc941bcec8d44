//! One module for each command: its arguments in, results on stdout and an [`Outcome`] out.

pub mod diff;
pub mod explain;
pub mod generate;
pub mod list;

use std::io::{ErrorKind, Write};

use anyhow::{Context, Result};

/// How a command that met no error ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// Something is stale, or `--fail-on` was met.
    Flagged,
}

/// Writes a result to stdout, in colour only on a terminal. A reader that has left, as `head`
/// does, is no error and does not change the exit status.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = anstream::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        outcome => outcome.context("cannot write to stdout"),
    }
}
