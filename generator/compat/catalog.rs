//! What is known about every library: its manifest entry, its annotations and its snapshots.

use std::collections::HashMap;
use std::sync::{LazyLock, OnceLock};

use super::version::LibraryVersion;
use crate::model::{Api, History, Release, Scope, Target, Toolkit};
use crate::project::annotations::{AnnotationSet, Annotations};
use crate::project::manifest::{Load, Manifest};

/// The input of every compatibility decision.
pub struct Catalog<'a> {
    pub manifest: &'a Manifest,
    pub annotations: &'a AnnotationSet,
    pub history: &'a History<'a>,
    // The next two fields are read to render every item's documentation, so they are computed once.
    extra_libraries: Vec<&'a str>,
    /// The result of [`Self::timeline`] for each library.
    timelines: HashMap<&'a str, Vec<(LibraryVersion, &'a Api)>>,
    /// For each library, the cached answer of a search through all its constants.
    pub(super) has_unexplained_value: HashMap<&'a str, OnceLock<bool>>,
}

/// One library in one release.
#[derive(Clone, Copy)]
pub struct LibraryRelease<'a> {
    pub toolkit: &'a Toolkit,
    pub api: &'a Api,
}

impl<'a> LibraryRelease<'a> {
    pub fn scope(self, target: Target) -> Scope<'a> {
        self.toolkit.scope(self.api, target)
    }
}

impl<'a> Catalog<'a> {
    pub fn new(
        manifest: &'a Manifest,
        annotations: &'a AnnotationSet,
        history: &'a History<'a>,
    ) -> Self {
        let libraries = manifest.libraries.keys().map(String::as_str);
        let mut catalog = Self {
            manifest,
            annotations,
            history,
            extra_libraries: manifest.extras().into_iter().collect(),
            timelines: HashMap::new(),
            has_unexplained_value: libraries.map(|name| (name, OnceLock::new())).collect(),
        };
        for library in manifest.libraries.keys() {
            let version = |toolkit: &Toolkit| match catalog.is_independent(library) {
                true => catalog.own_version(toolkit, library).map(LibraryVersion::Own),
                false => Some(LibraryVersion::Cuda(toolkit.release.minor_release())),
            };
            let mut timeline: Vec<_> = (history.of(library))
                .filter_map(|(toolkit, api)| Some((version(toolkit)?, api)))
                .collect();
            timeline.sort_by_key(|(version, _)| *version);
            catalog.timelines.insert(library, timeline);
        }
        catalog
    }

    pub fn annotations_of(&self, library: &str) -> &'a Annotations {
        static NONE: LazyLock<Annotations> = LazyLock::new(Annotations::default);
        self.annotations.get(library).unwrap_or(&NONE)
    }

    pub(super) fn load(&self, library: &str) -> &'a Load {
        &self.manifest.libraries[library].load
    }

    /// The library in each release that has it, oldest first.
    pub(super) fn releases(&self, library: &str) -> impl Iterator<Item = LibraryRelease<'a>> {
        self.history.of(library).map(|(toolkit, api)| LibraryRelease { toolkit, api })
    }

    /// Whether the library is generated only because the manifest's `extra_libraries` lists it.
    /// This caches [`Manifest::is_extra`].
    pub fn is_extra(&self, library: &str) -> bool {
        self.extra_libraries.contains(&library)
    }

    /// Whether the library is released apart from the toolkit, with version numbers of its own.
    pub fn is_independent(&self, library: &str) -> bool {
        self.manifest.own_versioned_component(library).is_some()
            && self.load(library).version_macros.is_some()
    }

    /// The library's own version, from its `load.version_macros`. Those macros may be in the
    /// headers of a library that it depends on.
    fn own_version(&self, toolkit: &Toolkit, library: &str) -> Option<Release> {
        let number = |name: &String| {
            let mut apis =
                self.manifest.library_and_needs(library).filter_map(|name| toolkit.api(name));
            u16::try_from(apis.find_map(|api| api.items.get(name))?.first()?.integer()?).ok()
        };
        let macros = self.manifest.libraries.get(library)?.load.version_macros.as_ref()?;
        let [major, minor, patch] = macros.each_ref().map(number);
        Some(Release { major: major?, minor: minor?, patch: patch? })
    }

    /// The version that this library reports when it is loaded, if the loader has a way to ask.
    pub(super) fn reported_version(&self, release: LibraryRelease) -> Option<LibraryVersion> {
        let LibraryRelease { toolkit, api } = release;
        let load = self.load(&api.library);
        match (&load.release, &load.version) {
            (Some(_), _) => Some(LibraryVersion::Cuda(api.release.minor_release())),
            (None, Some(_)) => self.own_version(toolkit, &api.library).map(LibraryVersion::Own),
            (None, None) => None,
        }
    }

    /// The major version that an independently versioned library, such as cuDNN, has in the
    /// `toolkits` of CUDA `major`. The release modules of one CUDA major release share one loaded
    /// file, so this is `None` unless those toolkits agree.
    pub fn own_major(&self, toolkits: &[Toolkit], library: &str, major: u16) -> Option<u16> {
        let mut majors = (toolkits.iter().filter(|toolkit| toolkit.release.major == major))
            .filter_map(|toolkit| Some(self.own_version(toolkit, library)?.major));
        let first = majors.next().filter(|_| self.is_independent(library))?;
        majors.all(|other| other == first).then_some(first)
    }

    /// The releases whose shared library is meant to have the same ABI as that of `own`, oldest
    /// first. They include `own`.
    pub(super) fn interchangeable(&self, own: LibraryRelease) -> Vec<LibraryRelease<'a>> {
        let library = &own.api.library;
        let major = |toolkit| self.own_version(toolkit, library).map(|version| version.major);
        let is_accepted = |other: &LibraryRelease<'a>| match self.is_independent(library) {
            true => major(other.toolkit) == major(own.toolkit),
            // A toolkit library has one file for each major release, but one driver serves all.
            false => self.load(library).system || other.api.release.major == own.api.release.major,
        };
        self.releases(library).filter(is_accepted).collect()
    }

    /// The library's snapshots, oldest first, each with the library's own version if it is
    /// versioned independently of CUDA, and otherwise with its CUDA release.
    pub fn timeline(&self, library: &str) -> &[(LibraryVersion, &'a Api)] {
        self.timelines.get(library).map_or(&[], Vec::as_slice)
    }

    /// The first version of an independently versioned library whose snapshot satisfies
    /// `predicate`.
    pub fn first_own_version(
        &self,
        library: &str,
        predicate: impl Fn(&Api) -> bool,
    ) -> Option<LibraryVersion> {
        (self.timeline(library).iter())
            .take_while(|(version, _)| matches!(version, LibraryVersion::Own(_)))
            .find_map(|(version, api)| predicate(api).then_some(*version))
    }

    /// The first version of `api`'s library in which `function` is known to be exported as
    /// `symbol`.
    pub fn symbol_since(&self, api: &Api, function: &str, symbol: &str) -> LibraryVersion {
        let has_symbol = |api: &Api| api.links(function, symbol);
        self.first_own_version(&api.library, has_symbol).unwrap_or_else(|| {
            let known = self.history.symbol_since(&api.library, symbol);
            LibraryVersion::Cuda(known.unwrap_or(api.release.minor_release()))
        })
    }
}
