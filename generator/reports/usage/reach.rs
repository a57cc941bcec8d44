//! Follows declarations to the types that they lead to, through parameters, fields and typedefs.

use std::collections::VecDeque;

use indexmap::IndexMap;

use crate::model::{Item, Toolkit};

/// A library, and a name in it.
type Key<'a> = (&'a str, &'a str);

/// The starting items and all that they lead to, each with the label of the nearest start.
pub fn reachable<'a, T: Clone>(
    toolkit: &'a Toolkit,
    starts: impl IntoIterator<Item = (Key<'a>, T)>,
) -> IndexMap<Key<'a>, T> {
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
