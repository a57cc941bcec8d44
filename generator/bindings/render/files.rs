//! Distributes printed items over files.

use std::collections::BTreeMap;

use crate::common::Files;
use crate::rust::names;

/// A module with more functions of its own is split as the header groups them.
pub const FUNCTIONS_PER_FILE: usize = 100;

/// File systems take 255 bytes, and Windows little more for a whole path.
const MAX_FILE_NAME: usize = 100;

/// Groups that come out with one name share the file.
pub fn group_file(group: Option<&str>) -> String {
    let mut name = group.map_or("other".into(), names::identifier).to_ascii_lowercase();
    name.truncate(MAX_FILE_NAME);
    // Windows keeps these names for devices, with any extension.
    let numbered = name.strip_suffix(|c: char| c.is_ascii_digit());
    if matches!(&*name, "aux" | "con" | "nul" | "prn") || matches!(numbered, Some("com" | "lpt")) {
        name.push('_');
    }
    format!("functions/{name}.rs")
}

/// Puts a blank line around each item that takes more than a line, or two with its comment.
pub fn join(items: &[String]) -> String {
    let is_tall =
        |item: &String| item.lines().nth(1 + usize::from(item.starts_with("///"))).is_some();
    let mut text = String::with_capacity(items.iter().map(|item| item.len() + 1).sum());
    for (index, item) in items.iter().enumerate() {
        if index > 0 && (is_tall(item) || is_tall(&items[index - 1])) {
            text.push('\n');
        }
        text += item;
    }
    text
}

/// Joins the items that have the same path.
pub fn by_file(items: impl Iterator<Item = (String, String)>) -> Files {
    let mut files: BTreeMap<String, Vec<String>> = BTreeMap::new();
    items.for_each(|(path, item)| files.entry(path).or_default().push(item));
    files.into_iter().map(|(path, items)| (path, join(&items))).collect()
}
