//! What lies below a library's module: `symbols`, `per_thread`, `checked`, `prelude`, and the lists of
//! inherited names for rustdoc.

use std::collections::BTreeMap;

use super::{CheckedFunction, Namespace, RustFunction};
use crate::model::{MinorRelease, TargetSet};

/// Item names, each with the targets on which the item exists.
pub type TargetsByName = BTreeMap<String, TargetSet>;

/// Collects names, joining the targets of a name that occurs more than once.
pub fn merge_targets<'a>(each: impl Iterator<Item = (&'a str, TargetSet)>) -> TargetsByName {
    let mut names = TargetsByName::new();
    for (name, targets) in each {
        let known = names.entry(name.to_owned()).or_default();
        *known = *known | targets;
    }
    names
}

/// Removes from each of `names` the targets on which `others` has the same name.
pub fn without(names: &TargetsByName, others: &TargetsByName) -> TargetsByName {
    let left = names.iter().map(|(name, &targets)| {
        (name.as_str(), targets - others.get(name).copied().unwrap_or_default())
    });
    merge_targets(left.filter(|(_, targets)| !targets.is_empty()))
}

pub struct Submodule {
    pub stream: DefaultStream,
    pub contents: SubmoduleItems,
    /// The types that it imports from the library's module.
    pub imports: TargetsByName,
    /// The functions that it re-exports from its parent, because they are the same for either
    /// default stream.
    pub reexports: TargetsByName,
    /// The functions that the previous release's submodule has and this one must hide.
    pub dropped: TargetsByName,
}

/// CUDA's two meanings of a null stream. A function may have a different symbol for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DefaultStream {
    Legacy,
    PerThread,
}

pub enum SubmoduleItems {
    /// The static that holds each function's address.
    Symbols(Vec<RawFunction>),
    Raw(Vec<RawFunction>),
    Checked(Vec<CheckedFunction>),
}

/// A function as `targets` declare it. Its symbol is the one for the submodule's default stream.
#[derive(Clone)]
pub struct RawFunction {
    pub name: String,
    pub targets: TargetSet,
    pub function: RustFunction,
    /// The documentation, as Markdown.
    pub docs: String,
}

impl SubmoduleItems {
    pub fn names(&self) -> TargetsByName {
        match self {
            Self::Symbols(all) | Self::Raw(all) => {
                merge_targets(all.iter().map(|raw| (&*raw.name, raw.targets)))
            }
            Self::Checked(all) => {
                merge_targets(all.iter().map(|checked| (&*checked.name, checked.targets)))
            }
        }
    }
}

impl Submodule {
    /// The submodule's path, relative to the library's module.
    pub fn path(&self) -> &'static str {
        match (&self.contents, self.stream) {
            (SubmoduleItems::Symbols(_), DefaultStream::Legacy) => "symbols",
            (SubmoduleItems::Symbols(_), DefaultStream::PerThread) => "symbols/per_thread",
            (SubmoduleItems::Raw(_), _) => "per_thread",
            (SubmoduleItems::Checked(_), DefaultStream::Legacy) => "checked",
            (SubmoduleItems::Checked(_), DefaultStream::PerThread) => "checked/per_thread",
        }
    }
}

pub struct Prelude {
    /// `prelude`, unless a header has a type of that name.
    pub name: String,
    /// The types and constants that are new or changed in this release.
    pub items: TargetsByName,
    /// The checked functions that are new or changed in this release.
    pub functions: TargetsByName,
    /// The names that the previous release's prelude has and this one must hide.
    pub dropped: Vec<(Namespace, TargetsByName)>,
}

/// The inherited names that rustdoc is given one by one, in place of a glob.
#[derive(Default)]
pub struct Inherited {
    /// The names that this module defines and that every later release inherits unchanged.
    pub stable: BTreeMap<NameList, TargetsByName>,
    /// The inherited names on each documentation page, by the page's path below the library's
    /// module.
    pub pages: BTreeMap<&'static str, InheritedPage>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum NameList {
    /// Types and constants.
    Items,
    Functions,
}

#[derive(Default)]
pub struct InheritedPage {
    /// The earlier releases whose [`Inherited::stable`] lists the page includes.
    pub lists: BTreeMap<NameList, Vec<MinorRelease>>,
    /// The inherited names that are in none of those lists.
    pub names: TargetsByName,
    /// The inherited submodules, and inherited items such as `LIBRARY` that no header declares.
    pub non_header_names: Vec<String>,
}
