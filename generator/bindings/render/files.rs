//! Distributes printed items over files.

use std::collections::BTreeMap;

use crate::common::Files;
use crate::rust::names;

/// A library's module that defines more functions than this gets one file for each Doxygen group.
pub const FUNCTIONS_PER_FILE: usize = 100;

/// File systems allow 255 bytes in a name, and Windows allows little more in a whole path.
const MAX_FILE_NAME: usize = 100;

/// The file for a Doxygen group's functions. Groups whose names give the same file name share the
/// file.
pub fn group_file(group: Option<&str>) -> String {
    let mut name = group.map_or("other".into(), names::identifier).to_ascii_lowercase();
    name.truncate(MAX_FILE_NAME);
    // Windows reserves these names for devices, whatever the extension.
    let numbered = name.strip_suffix(|c: char| c.is_ascii_digit());
    if matches!(&*name, "aux" | "con" | "nul" | "prn") || matches!(numbered, Some("com" | "lpt")) {
        name.push('_');
    }
    format!("functions/{name}.rs")
}

/// Joins items, with a blank line around each one that is longer than a line of code and a line of
/// comment.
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

/// Takes pairs of a path and an item, and joins the items of each path into a file.
pub fn by_file(items: impl Iterator<Item = (String, String)>) -> Files {
    let mut files: BTreeMap<String, Vec<String>> = BTreeMap::new();
    items.for_each(|(path, item)| files.entry(path).or_default().push(item));
    files.into_iter().map(|(path, items)| (path, join(&items))).collect()
}
