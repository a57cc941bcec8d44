//! Follows declarations to the types that they refer to, through parameters, fields and typedefs.

use std::collections::VecDeque;

use indexmap::IndexMap;

use crate::model::{Item, Toolkit};

/// The name of a library, and the name of an item in it.
pub type ItemKey<'a> = (&'a str, &'a str);

/// Returns the starting items and every item that they refer to, directly or not. Each comes with
/// the `T` that `starts` gives for the nearest starting item.
pub fn reachable<'a, T: Clone>(
    toolkit: &'a Toolkit,
    starts: impl IntoIterator<Item = (ItemKey<'a>, T)>,
) -> IndexMap<ItemKey<'a>, T> {
    let (mut pending, mut reached) = (VecDeque::from_iter(starts), IndexMap::new());
    while let Some((key @ (library, name), label)) = pending.pop_front() {
        if reached.contains_key(&key) {
            continue;
        }
        let variants = toolkit.api(library).and_then(|api| api.items.get(name));
        for item in variants.into_iter().flat_map(|variants| variants.values()) {
            let next = match item {
                Item::Import { library } => vec![(library.as_str(), name)],
                _ => item.references().into_iter().map(|name| (library, name)).collect(),
            };
            pending.extend(next.into_iter().map(|key| (key, label.clone())));
        }
        reached.insert(key, label);
    }
    reached
}
