//! The model: what a release's headers declare, as plain data.
//!
//! `parse` and `merge` build it, `snapshot` is its text form, and `lower` and `diff` read it. It
//! holds facts only: no paths, no line numbers and none of the headers' prose.

mod item;
mod layout;
mod release;
mod target;
mod ty;

use std::collections::{BTreeMap, HashMap};

pub use item::*;
pub use layout::*;
pub use release::*;
pub use target::*;
pub use ty::*;

/// What one library declares in one release, on every target that has it.
#[derive(Clone, Debug, PartialEq)]
pub struct Api {
    pub library: String,
    pub release: Release,
    pub targets: TargetSet,
    /// By C name. A type goes by its first typedef, or by its tag where it has none.
    pub items: BTreeMap<String, PerTarget<Item>>,
}

impl Api {
    pub fn get(&self, name: &str, target: Target) -> Option<&Item> {
        self.items.get(name)?.get(target)
    }

    /// The items that `target` has, in name order.
    pub fn on(&self, target: Target) -> impl Iterator<Item = (&str, &Item)> {
        self.items.iter().filter_map(move |(name, item)| Some((name.as_str(), item.get(target)?)))
    }
}

/// Every library of one release, in the manifest's order.
#[derive(Clone, Debug, PartialEq)]
pub struct Toolkit {
    pub release: Release,
    pub apis: Vec<Api>,
    /// By library. Empty for a toolkit read from snapshots.
    pub comments: BTreeMap<String, Comments>,
}

impl Toolkit {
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
/// The key is an item's or enumerator's name, or `Record.field`. They travel beside the model and
/// never enter a snapshot, because their text may not be republished.
pub type Comments = HashMap<String, String>;
