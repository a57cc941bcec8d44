//! Prints progress, notes, warnings and errors on stderr. A failure to write them is ignored.

use std::fmt::Display;
use std::io::Write;

use anstyle::{AnsiColor, Style};

pub fn step(message: impl Display) {
    let _ = writeln!(anstream::stderr(), "{message}");
}

pub fn note(message: impl Display) {
    labelled("note", AnsiColor::Cyan, message);
}

pub fn warning(message: impl Display) {
    labelled("warning", AnsiColor::Yellow, message);
}

pub fn error(message: impl Display) {
    labelled("error", AnsiColor::Red, message);
}

fn labelled(label: &str, color: AnsiColor, message: impl Display) {
    let style = Style::new().bold().fg_color(Some(color.into()));
    step(format_args!("{style}{label}:{style:#} {message}"));
}

/// The items with commas between them.
pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    let (mut text, mut separator) = (String::new(), "");
    for item in items {
        text += &format!("{separator}{item}");
        separator = ", ";
    }
    text
}
