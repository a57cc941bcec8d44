//! The Cargo features of a generated crate.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use toml::Table;

/// Each feature, with those that it lists.
pub type Features = BTreeMap<String, Vec<String>>;

/// The `[features]` of a TOML file, in the file's order.
fn table(file: &Path) -> Table {
    let text = fs::read_to_string(file).unwrap_or_else(|error| panic!("{file:?}: {error}"));
    text.parse::<Table>().unwrap()["features"].as_table().unwrap().clone()
}

pub fn read(file: &Path) -> Features {
    table(file).try_into().unwrap()
}

/// Every feature of the crate in this folder but `default`.
pub fn names(bindings: &Path) -> Vec<String> {
    let table = table(&bindings.join("Cargo.toml"));
    table.into_iter().map(|(name, _)| name).filter(|name| name != "default").collect()
}

/// Names each pinned feature that is gone, or that turns on less than it did.
pub fn broken(pinned: &Features, present: &Features) -> Vec<String> {
    let mut broken = Vec::new();
    for (feature, listed) in pinned {
        if !present.contains_key(feature) {
            broken.push(format!("the feature `{feature}` is gone"));
            continue;
        }
        let lost = listed.iter().filter(|other| !turns_on(present, feature, other));
        broken.extend(lost.map(|other| format!("`{feature}` no longer turns on `{other}`")));
    }
    broken
}

fn turns_on(features: &Features, feature: &str, other: &str) -> bool {
    let mut listed = features.get(feature).into_iter().flatten();
    listed.any(|next| next == other || turns_on(features, next, other))
}
