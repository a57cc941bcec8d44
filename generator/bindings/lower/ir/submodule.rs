//! What lies below a library's module: `symbols`, `per_thread`, `checked`, `prelude`, and the lists of
//! inherited names for rustdoc.

use std::collections::BTreeMap;

use super::{CheckedFunction, Namespace, RustFunction};
use crate::model::{MinorRelease, TargetSet};

/// Names, each with the targets on which it applies.
pub type TargetsByName = BTreeMap<String, TargetSet>;

pub fn merge_targets<'a>(each: impl Iterator<Item = (&'a str, TargetSet)>) -> TargetsByName {
    let mut names = TargetsByName::new();
    for (name, targets) in each {
        let known = names.entry(name.to_owned()).or_default();
        *known = *known | targets;
    }
    names
}

/// Each of `names` on the targets where `others` lacks it.
pub fn without(names: &TargetsByName, others: &TargetsByName) -> TargetsByName {
    let left = names.iter().map(|(name, &targets)| {
        (name.as_str(), targets - others.get(name).copied().unwrap_or_default())
    });
    merge_targets(left.filter(|(_, targets)| !targets.is_empty()))
}

pub struct Submodule {
    pub stream: DefaultStream,
    pub contents: SubmoduleItems,
    /// What its items name of the library's module.
    pub imports: TargetsByName,
    /// The functions that it shares with its parent, since the stream makes no difference to them.
    pub reexports: TargetsByName,
    /// What it must hide of the earlier release's.
    pub dropped: TargetsByName,
}

/// Which stream a null stream means, and so which symbol a function calls.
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

/// A function as some of the targets declare it, with the symbol of the submodule's stream.
#[derive(Clone)]
pub struct RawFunction {
    pub name: String,
    pub targets: TargetSet,
    pub function: RustFunction,
    /// Markdown.
    pub docs: String,
}

impl SubmoduleItems {
    pub fn names(&self) -> TargetsByName {
        match self {
            Self::Symbols(all) | Self::Raw(all) => {
                merge_targets(all.iter().map(|it| (&*it.name, it.targets)))
            }
            Self::Checked(all) => merge_targets(all.iter().map(|it| (&*it.name, it.targets))),
        }
    }
}

impl Submodule {
    /// Below the library's module.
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
    /// The types and constants that its module defines.
    pub items: TargetsByName,
    /// The checked functions that its module defines.
    pub functions: TargetsByName,
    /// What it must hide of the earlier release's.
    pub dropped: Vec<(Namespace, TargetsByName)>,
}

#[derive(Default)]
pub struct Inherited {
    /// What this module defines, and each later one inherits.
    pub stable: BTreeMap<NameList, TargetsByName>,
    /// What each of its pages shows of the earlier releases, by its path below the library.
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
    /// The releases whose [`Inherited::lasting`] it takes.
    pub lists: BTreeMap<NameList, Vec<MinorRelease>>,
    /// The names that those lack.
    pub names: TargetsByName,
    /// The submodules, and the items that are not from a header.
    pub non_header_names: Vec<String>,
}
