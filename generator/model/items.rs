//! A library's items, in name order and quick to look up.

use std::ops::Deref;
use std::sync::Arc;

use indexmap::IndexMap;
use indexmap::map::{Entry, IntoIter, Iter};
use rustc_hash::FxBuildHasher;

use super::{Item, PerTarget};

/// An item's definition on each target. The `Arc` lets releases share unchanged items.
type Variants = Arc<PerTarget<Item>>;
type Map = IndexMap<String, Variants, FxBuildHasher>;

/// A map from name to item. It can be changed only through methods that keep the names sorted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Items(Map);

impl Items {
    /// The per-target definitions of the item `name`, empty if the name is new. Adding a name takes
    /// linear time.
    pub fn variants_mut(&mut self, name: String) -> &mut PerTarget<Item> {
        let index = self.0.get_index_of(&name);
        let index = index.unwrap_or_else(|| self.0.insert_sorted(name, Variants::default()).0);
        Arc::make_mut(&mut self.0[index])
    }

    /// Adds the items that the same library has on other targets.
    pub fn join(&mut self, other: Self) {
        for (name, variants) in other {
            match self.0.entry(name) {
                Entry::Occupied(ours) => {
                    Arc::make_mut(ours.into_mut()).extend(Arc::unwrap_or_clone(variants));
                }
                Entry::Vacant(place) => _ = place.insert(variants),
            }
        }
        self.0.sort_keys();
    }

    /// This takes linear time.
    pub fn remove(&mut self, name: &str) {
        self.0.shift_remove(name);
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&str, &PerTarget<Item>) -> bool) {
        self.0.retain(|name, variants| keep(name, variants));
    }
}

impl Deref for Items {
    type Target = Map;

    fn deref(&self) -> &Map {
        &self.0
    }
}

impl Extend<(String, Variants)> for Items {
    fn extend<I: IntoIterator<Item = (String, Variants)>>(&mut self, items: I) {
        let before = self.0.len();
        self.0.extend(items);
        if self.0.len() > before && !self.0.keys().skip(before.saturating_sub(1)).is_sorted() {
            // The stable sort is quicker here, because both halves are sorted already.
            self.0.sort_keys();
        }
    }
}

impl FromIterator<(String, Variants)> for Items {
    fn from_iter<I: IntoIterator<Item = (String, Variants)>>(items: I) -> Self {
        let mut all = Self::default();
        all.extend(items);
        all
    }
}

impl IntoIterator for Items {
    type Item = (String, Variants);
    type IntoIter = IntoIter<String, Variants>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl<'a> IntoIterator for &'a Items {
    type Item = (&'a String, &'a Variants);
    type IntoIter = Iter<'a, String, Variants>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}
