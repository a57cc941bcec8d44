//! Reads a library's own version from its headers, and places things in time by it where the
//! toolkit does not version the library.

use std::collections::HashMap;
use std::fmt;

use super::Input;
use crate::model::{Api, Constant, History, Item, MinorRelease, Release, Toolkit, Value};
use crate::project::manifest::Manifest;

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

/// What dates a library's items. Every page asks, so it is worked out once.
pub struct Timeline<'a> {
    pub is_extra: bool,
    /// Oldest first. What differs between two releases of an independent library is not CUDA's
    /// doing, so its marks are versions.
    pub marks: Vec<(Mark, &'a Api)>,
}

impl<'a> Timeline<'a> {
    pub fn of_each(manifest: &'a Manifest, history: &History<'a>) -> HashMap<&'a str, Self> {
        let each = manifest.libraries.keys().map(|library| {
            let mark = |toolkit: &Toolkit| match is_independent(manifest, library) {
                true => version(manifest, toolkit, library).map(Mark::Version),
                false => Some(Mark::Release(toolkit.release.minor_release())),
            };
            let marks = history.of(library).filter_map(|(it, api)| Some((mark(it)?, api)));
            let mut marks = Vec::from_iter(marks);
            marks.sort_by_key(|(mark, _)| *mark);
            (library.as_str(), Self { is_extra: manifest.is_extra(library), marks })
        });
        each.collect()
    }

    /// For an independent library, the first version of which `holds` is true.
    pub fn first_version(&self, holds: impl Fn(&Api) -> bool) -> Option<Mark> {
        let mut versions = self.marks.iter().take_while(|it| matches!(it.0, Mark::Version(_)));
        versions.find(|(_, api)| holds(api)).map(|(mark, _)| *mark)
    }
}

fn is_independent(manifest: &Manifest, library: &str) -> bool {
    manifest.own_versioned_component(library).is_some()
        && manifest.libraries[library].load.version_macros.is_some()
}

fn version(manifest: &Manifest, toolkit: &Toolkit, library: &str) -> Option<Version> {
    let number = |name: &String| {
        let mut apis = manifest.library_and_needs(library).filter_map(|it| toolkit.api(it));
        match apis.find_map(|api| api.items.get(name))?.first()? {
            Item::Constant(Constant { value: Value::Int(it), .. }) => u16::try_from(*it).ok(),
            _ => None,
        }
    };
    let macros = manifest.libraries.get(library)?.load.version_macros.as_ref()?;
    let [major, minor, patch] = macros.each_ref().map(number);
    Some(Version { major: major?, minor: minor?, patch: patch? })
}

impl<'a> Input<'a> {
    pub fn timeline(&self, library: &str) -> &Timeline<'a> {
        static NONE: Timeline = Timeline { is_extra: false, marks: Vec::new() };
        self.timelines.get(library).unwrap_or(&NONE)
    }

    /// Whether the library has a version that says more of it than any CUDA release does.
    pub fn is_independent(&self, library: &str) -> bool {
        is_independent(self.manifest, library)
    }

    /// What the library's headers say, or those of a library that it needs.
    pub fn version(&self, toolkit: &Toolkit, library: &str) -> Option<Version> {
        version(self.manifest, toolkit, library)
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
        let links =
            |it: &Item| matches!(it, Item::Function(it) if it.symbols().any(|it| it == symbol));
        let has = |api: &Api| api.items.get(function).is_some_and(|it| it.values().any(links));
        self.timeline(library).first_version(has).unwrap_or_else(|| {
            let known = self.history.symbol_since(library, symbol);
            Mark::Release(known.unwrap_or(api.release.minor_release()))
        })
    }
}
