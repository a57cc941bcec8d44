//! One library's declarations in one release, and all the libraries of a release.

use std::collections::{BTreeMap, HashMap};

use indexmap::IndexMap;

use super::{Enumerator, Item, Items, PerTarget, Release, Target, TargetSet};

/// What one library declares in one release, on every target that has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Api {
    pub library: String,
    pub release: Release,
    pub targets: TargetSet,
    /// The declarations, by C name. A type is named by its first typedef, or else by its tag.
    pub items: Items,
}

impl Api {
    pub fn get(&self, name: &str, target: Target) -> Option<&Item> {
        self.items.get(name)?.get(target)
    }

    /// The items that `target` has, in name order.
    pub fn on(&self, target: Target) -> impl Iterator<Item = (&str, &Item)> {
        self.items.iter().filter_map(move |(name, item)| Some((name.as_str(), item.get(target)?)))
    }

    /// Each item, once for every definition that it has on some target.
    pub fn all(&self) -> impl Iterator<Item = &Item> {
        self.items.values().flat_map(|variants| variants.values())
    }

    /// The names of the functions that the library has on at least one target.
    pub fn function_names(&self) -> impl Iterator<Item = &String> {
        let is_function = |item: &Item| matches!(item, Item::Function(_));
        self.items
            .iter()
            .filter(move |(_, item)| item.values().any(is_function))
            .map(|(name, _)| name)
    }

    pub fn function_count(&self) -> usize {
        self.function_names().count()
    }

    /// Whether the function `name` has this symbol on any target.
    pub fn links(&self, name: &str, symbol: &str) -> bool {
        let links = |item: &Item| item.linking(symbol).is_some();
        self.items.get(name).is_some_and(|variants| variants.values().any(links))
    }

    /// The enumerators that an enum has on any target.
    pub fn enum_values(&self, name: &str) -> IndexMap<&str, PerTarget<i128>> {
        let mut values: IndexMap<&str, PerTarget<i128>> = IndexMap::new();
        for (targets, item) in self.items.get(name).into_iter().flat_map(|it| it.variants()) {
            let Item::Enum(enumeration) = item else { continue };
            for Enumerator { name, value, .. } in &enumeration.enumerators {
                values.entry(name).or_default().insert(targets, *value);
            }
        }
        values
    }
}

/// The first enumerator that a later release removes or renumbers. If there is none, the enum is
/// still the same type, since an enum may gain values.
pub fn first_lost<'a, 'b>(
    earlier: impl IntoIterator<Item = (&'a str, &'b PerTarget<i128>)>,
    later: impl Fn(&str) -> Option<&'b PerTarget<i128>>,
) -> Option<&'a str> {
    let is_kept = |old: &PerTarget<i128>, new: &PerTarget<i128>| {
        let both = old.targets() & new.targets();
        !both.is_empty() && both.into_iter().all(|target| old.get(target) == new.get(target))
    };
    let mut earlier = earlier.into_iter();
    earlier.find(|(name, old)| !later(name).is_some_and(|new| is_kept(old, new))).map(|it| it.0)
}

/// Every library of one release, in the manifest's order.
#[derive(Clone, Debug, PartialEq)]
pub struct Toolkit {
    pub release: Release,
    pub apis: Vec<Api>,
    /// The headers' comments, by library. Empty for a toolkit read from snapshots.
    pub comments: BTreeMap<String, Comments>,
}

impl Toolkit {
    pub fn empty(release: Release) -> Self {
        Self { release, apis: Vec::new(), comments: BTreeMap::new() }
    }

    pub fn api(&self, library: &str) -> Option<&Api> {
        self.apis.iter().find(|api| api.library == library)
    }

    pub fn targets(&self) -> TargetSet {
        self.apis.iter().flat_map(|api| api.targets).collect()
    }

    pub fn comment(&self, library: &str, name: &str) -> Option<&str> {
        self.comments.get(library)?.get(name).map(String::as_str)
    }
}

/// The headers' comments as written, delimiters included, with LF line ends.
///
/// The key is an item's or enumerator's name, or `Record.field`. They are never written to a
/// snapshot, because their text may not be republished.
pub type Comments = HashMap<String, String>;
