//! How names and paths are written, for both the reader and the writer.

use std::borrow::Cow;

use crate::model::{Release, Scalar};

/// Starts a line that removes one of the base snapshot's items.
pub const REMOVED: &str = "removed";

/// Whether a name that contains `c` can go without quotes.
pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// A name as it is, or in quotes if the reader could take it for something else.
pub fn word(name: &str) -> Cow<'_, str> {
    let reserved = name.is_empty() || name == "c_void" || Scalar::from_rust_name(name).is_some();
    if reserved || !name.chars().all(is_name_char) { quoted(name).into() } else { name.into() }
}

/// Any text as a JSON string, which is one line.
pub fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// Where a snapshot is, below `generated/api`.
pub fn path(release: Release, library: &str) -> String {
    format!("{release}/{library}.txt")
}
