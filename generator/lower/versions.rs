//! Reads a library's own version from its headers, and places things in time by it where the
//! toolkit does not version the library.

use std::fmt;

use super::Input;
use crate::model::{Api, Constant, Item, MinorRelease, Release, Toolkit, Value};

/// It has the form of a release.
pub type Version = Release;

/// A point in a library's history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    Release(MinorRelease),
    Version(Version),
}

impl Mark {
    /// As prose has it: "CUDA 13.3", or the library's title and its version.
    pub fn named(self, title: &str) -> String {
        match self {
            Self::Release(release) => format!("CUDA {release}"),
            Self::Version(version) => format!("{title} {version}"),
        }
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Release(release) => release.fmt(f),
            Self::Version(version) => version.fmt(f),
        }
    }
}

impl Input<'_> {
    /// Whether the library has a version that says more of it than any CUDA release does.
    pub fn is_independent(&self, library: &str) -> bool {
        self.manifest.own_versioned_component(library).is_some()
            && self.manifest.libraries[library].load.version_macros.is_some()
    }

    /// What the library's headers say, or those of a library that it needs.
    pub fn version(&self, toolkit: &Toolkit, library: &str) -> Option<Version> {
        let number = |name: &String| {
            let mut apis = self.manifest.lineage(library).filter_map(|it| toolkit.api(it));
            match apis.find_map(|api| api.items.get(name))?.first()? {
                Item::Constant(Constant { value: Value::Int(it), .. }) => u16::try_from(*it).ok(),
                _ => None,
            }
        };
        let macros = self.manifest.libraries.get(library)?.load.version_macros.as_ref()?;
        let [major, minor, patch] = macros.each_ref().map(number);
        Some(Version { major: major?, minor: minor?, patch: patch? })
    }

    /// The major version of an independent library in the modules of one major release, which
    /// share a loader. `None` unless they agree.
    pub fn own_major(&self, library: &str, major: u16) -> Option<u16> {
        let toolkits = self.toolkits.iter().filter(|it| it.release.major == major);
        let mut majors = toolkits.filter_map(|it| Some(self.version(it, library)?.major));
        let first = majors.next().filter(|_| self.is_independent(library))?;
        majors.all(|other| other == first).then_some(first)
    }

    /// The first release known to have the symbol of `api`'s function, or the first version.
    pub fn symbol_since(&self, api: &Api, function: &str, symbol: &str) -> Mark {
        let library = &api.library;
        if self.is_independent(library) {
            let links =
                |it: &Item| matches!(it, Item::Function(it) if it.symbols().any(|it| it == symbol));
            let having = (self.history.of(library)).filter(|(_, api)| {
                api.items.get(function).is_some_and(|it| it.values().any(links))
            });
            if let Some(first) = having.filter_map(|(it, _)| self.version(it, library)).min() {
                return Mark::Version(first);
            }
        }
        let known = self.history.symbol_since(library, symbol);
        Mark::Release(known.unwrap_or(api.release.minor_release()))
    }
}
