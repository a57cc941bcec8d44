//! Reuses the options that a generated file records, when a command writes that file again.

use clap::{Args, Command};

/// Parses recorded command-line arguments. Returns `None` if they are not valid for `A`.
pub fn parse<A: Args>(words: &[String]) -> Option<A> {
    let command = A::augment_args(Command::new("codegen").no_binary_name(true));
    A::from_arg_matches(&command.try_get_matches_from(words).ok()?).ok()
}

/// Gives a repeatable option its recorded values, unless it is on the command line.
pub fn fill<T: Clone>(typed: &mut Vec<T>, recorded: &[T]) {
    if typed.is_empty() {
        typed.extend_from_slice(recorded);
    }
}
