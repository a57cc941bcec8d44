//! Spells which features need something that several libraries use.

use std::collections::BTreeSet;

use crate::project::manifest::Manifest;

/// The `cfg` predicate that holds where any of these libraries is on.
pub fn any_of<'a>(manifest: &Manifest, libraries: impl IntoIterator<Item = &'a str>) -> String {
    let all = BTreeSet::from_iter(libraries);
    // A library's feature turns on those that it needs.
    let is_implied =
        |name: &str| manifest.libraries[name].needs.iter().any(|it| all.contains(it.as_str()));
    let each = all.iter().filter(|name| !is_implied(name));
    match &Vec::from_iter(each.map(|name| format!("feature = {name:?}")))[..] {
        [one] => one.clone(),
        several => format!("any({})", several.join(", ")),
    }
}
