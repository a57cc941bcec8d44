//! Writes the sentences that say in which release an item first appeared.

use rustc_hash::FxHashMap;

use super::sentences::joined;
use crate::bindings::lower::{Input, Symbol};
use crate::compat::{LibraryVersion, OtherMajor};
use crate::doxygen;
use crate::model::{Api, Item};

pub struct FirstReleases<'a> {
    pub input: &'a Input<'a>,
    pub library: &'a str,
}

impl<'a> FirstReleases<'a> {
    pub fn named(&self, version: LibraryVersion) -> String {
        doxygen::escape(&version.named(self.input.title(self.library)))
    }

    /// `None` for an item that is in the oldest snapshot, since it may be older than that.
    pub fn added(&self, version: Option<LibraryVersion>) -> Option<String> {
        let version = version.filter(|&version| self.is_new(version))?;
        Some(format!("Added in {}.", self.first(version)))
    }

    pub fn of_item(&self, name: &str) -> Option<LibraryVersion> {
        if !self.input.catalog.is_independent(self.library) {
            return self.input.catalog.history.since(self.library, name).map(LibraryVersion::Cuda);
        }
        self.input.catalog.first_own_version(self.library, |api| api.items.contains_key(name))
    }

    /// The version in which each enumerator's name first appeared, even if its value was different
    /// then.
    pub fn of_values(&self, enumeration: &str) -> FxHashMap<&'a str, LibraryVersion> {
        let mut first = FxHashMap::default();
        for (version, api) in self.timeline() {
            for item in api.items.get(enumeration).into_iter().flat_map(|item| item.values()) {
                let Item::Enum(enumeration) = item else { continue };
                for value in &enumeration.enumerators {
                    first.entry(&*value.name).or_insert(version);
                }
            }
        }
        first
    }

    /// Says when the function appeared, which symbol it calls, when that symbol appeared, and which
    /// other major releases cannot serve it.
    pub fn function(&self, name: &str, symbol: &Symbol) -> String {
        let first = self.of_item(name).map_or(symbol.since, |version| version.min(symbol.since));
        // In the large libraries of `extra_libraries`, "or earlier" would appear on thousands of
        // functions. Their module's page names the oldest release instead.
        let shows_oldest = !self.input.catalog.is_extra(self.library);
        let or_earlier =
            shows_oldest.then(|| format!("Added in {} or earlier.", self.named(first)));
        let Symbol { name: called, since, rules, unreachable_in, .. } = symbol;
        let has_fallback = rules.iter().any(|rule| rule.effect.is_fallback());
        let instead = if has_fallback { ", or an equivalent where that is absent" } else { "" };
        let date = (first < *since).then(|| format!(", added in {}", self.first(*since)));
        let more = date.unwrap_or_default() + instead;
        let calls = (called != name || !more.is_empty())
            .then(|| format!("Calls the symbol `{called}`{more}."));
        let fails = unreachable_in.iter().map(|other| match other {
            OtherMajor::All(major) => format!("CUDA {major}"),
            OtherMajor::Releases(first, last) if first == last => format!("CUDA {first}"),
            OtherMajor::Releases(first, last) => format!("CUDA {first} to {last}"),
        });
        let fails = fails.map(|releases| Some(format!("**Fails with a library of {releases}.**")));
        joined([self.added(Some(first)).or(or_earlier), calls].into_iter().chain(fails), " ")
    }

    /// The name of the library's oldest known version. Items without an "Added in" sentence already
    /// exist in that version.
    pub fn oldest(&self) -> Option<String> {
        self.timeline().next().map(|(version, _)| self.named(version))
    }

    /// The version's name, followed by "or earlier" if the library is versioned apart from the
    /// toolkit, since the snapshots skip most versions of such a library.
    fn first(&self, version: LibraryVersion) -> String {
        self.named(version)
            + if matches!(version, LibraryVersion::Own(_)) { " or earlier" } else { "" }
    }

    fn is_new(&self, version: LibraryVersion) -> bool {
        match version {
            LibraryVersion::Cuda(release) => {
                self.input.catalog.history.reaches_before(self.library, release)
            }
            LibraryVersion::Own(_) => self.timeline().any(|(other, _)| other < version),
        }
    }

    fn timeline(&self) -> impl Iterator<Item = (LibraryVersion, &'a Api)> {
        self.input.catalog.timeline(self.library).iter().copied()
    }
}
