//! Describes the submodules of a library's module (`symbols`, `per_thread`, `checked` and
//! `prelude`), and the lists of re-exported names for rustdoc.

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

/// Subtracts `others` from `names`, target by target. A name with no targets left is removed.
pub fn without(names: &TargetsByName, others: &TargetsByName) -> TargetsByName {
    let left = names.iter().map(|(name, &targets)| {
        (name.as_str(), targets - others.get(name).copied().unwrap_or_default())
    });
    merge_targets(left.filter(|(_, targets)| !targets.is_empty()))
}

pub struct Submodule {
    pub stream: DefaultStream,
    pub contents: SubmoduleItems,
    /// The types that the submodule imports from the library's module.
    pub imports: TargetsByName,
    /// The functions that the submodule re-exports from its parent, because they are the same for
    /// either default stream.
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

/// A raw function as it is declared on `targets`. Its symbol is the one for the submodule's default
/// stream.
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
    /// The submodule's name: `prelude`, with underscores appended if a header declares that name.
    pub name: String,
    /// The types and constants that are new or changed in this release.
    pub items: TargetsByName,
    /// The `checked` wrappers that are new or changed in this release.
    pub functions: TargetsByName,
    /// The names that the previous release's prelude has and this one must hide.
    pub dropped: Vec<(Namespace, TargetsByName)>,
}

/// The items that a library's module re-exports from earlier releases. Rustdoc is given them by
/// name, in place of a glob import.
#[derive(Default)]
pub struct Inherited {
    /// The names that this module defines and that every later release re-exports unchanged.
    pub stable: BTreeMap<NameList, TargetsByName>,
    /// The re-exported names on each submodule's rustdoc page, keyed by the submodule's path. The
    /// empty path is the library's module.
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
    /// For each kind of item, the earlier releases whose unchanged items ([`Inherited::stable`])
    /// are all shown on this rustdoc page.
    pub lists: BTreeMap<NameList, Vec<MinorRelease>>,
    /// The re-exported names that `lists` does not cover.
    pub names: TargetsByName,
    /// The re-exported names that no header declares, such as submodules and `LIBRARY`.
    pub non_header_names: Vec<String>,
}
