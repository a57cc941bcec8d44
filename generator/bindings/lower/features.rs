//! Writes the `cfg` predicate for code that several libraries use.

use std::collections::BTreeSet;

use crate::project::manifest::Manifest;

/// The `cfg` predicate that is true if the Cargo feature of any of these libraries is enabled.
pub fn any_of<'a>(manifest: &Manifest, libraries: impl IntoIterator<Item = &'a str>) -> String {
    let all = BTreeSet::from_iter(libraries);
    // A library's feature enables the features of its dependencies, so the library is left out if
    // one of its dependencies is listed.
    let is_implied = |name: &str| {
        manifest.libraries[name].needs.iter().any(|needed| all.contains(needed.as_str()))
    };
    let each = all.iter().filter(|name| !is_implied(name));
    match &Vec::from_iter(each.map(|name| format!("feature = {name:?}")))[..] {
        [one] => one.clone(),
        several => format!("any({})", several.join(", ")),
    }
}
