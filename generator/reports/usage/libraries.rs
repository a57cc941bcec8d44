//! Finds which libraries some code uses.

use anyhow::Result;
use rustc_hash::FxHashSet;

use super::code::Usage;
use super::paths::module_release;
use crate::common::parallel;
use crate::model::snapshot::Store;
use crate::model::{Api, Item};
use crate::project::manifest::Manifest;

/// The libraries that the code uses, in the manifest's order. Every release is searched, since a
/// name may exist in only one.
pub fn used_libraries(usage: &Usage, manifest: &Manifest, store: &Store) -> Result<Vec<String>> {
    let in_paths = FxHashSet::<&String>::from_iter(usage.paths().flat_map(|(_, path)| {
        let pairs = path.segments.windows(2);
        pairs.filter(|pair| module_release(&pair[0]).is_some()).map(|pair| &pair[1])
    }));
    // A project may read a built-in library from other wheels, and have no snapshot of that library
    // itself.
    let built_in = Store::built_in();

    let is_used = |library: &String| -> Result<bool> {
        if in_paths.contains(library) {
            return Ok(true);
        }
        let is_built_in = built_in.has(library) && !manifest.own_libraries.contains(library);
        if !store.has(library) && !is_built_in {
            // There is no snapshot to search, but most C libraries prefix their names with the
            // library's name.
            return Ok(usage.words().any(|word| word.to_lowercase().starts_with(library)));
        }
        let store = if store.has(library) { store } else { &built_in };
        store.any_declarations(library, |name| usage.may_use(name), |api| uses_library(usage, api))
    };
    let all = Vec::from_iter(manifest.libraries.keys());
    let answers = parallel::map(&all, |library| is_used(library));
    let mut used = Vec::new();
    for (library, is_used) in all.into_iter().zip(answers) {
        used.extend(is_used?.then(|| library.clone()));
    }
    Ok(used)
}

/// Ignores types with plain names such as `flags` or `FILE`, which code may use for something else.
fn uses_library(usage: &Usage, api: &Api) -> bool {
    usage.of(api).any(|(c_name, mention)| {
        let is_all = |case: fn(&u8) -> bool| mention.name.as_bytes().iter().all(case);
        let is_word = is_all(u8::is_ascii_lowercase) || is_all(u8::is_ascii_uppercase);
        matches!(c_name.item, Item::Function(_)) || !is_word
    })
}
