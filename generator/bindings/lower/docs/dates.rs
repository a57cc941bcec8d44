//! Says when an item first appeared, as far as the history tells.

use rustc_hash::FxHashMap;

use crate::bindings::lower::{Input, Symbol};
use crate::compat::{Effect, LibraryVersion, SymbolRule};
use crate::doxygen;
use crate::model::{Api, Item};

pub struct FirstReleases<'a> {
    pub input: &'a Input<'a>,
    pub library: &'a str,
}

impl<'a> FirstReleases<'a> {
    pub fn named(&self, mark: LibraryVersion) -> String {
        doxygen::escape(&mark.named(self.input.title(self.library)))
    }

    /// Nothing for what the oldest snapshot has, since that may be older still.
    pub fn added(&self, mark: Option<LibraryVersion>) -> Option<String> {
        mark.filter(|&mark| self.is_new(mark)).map(|it| format!("Added in {}.", self.first(it)))
    }

    pub fn of_item(&self, name: &str) -> Option<LibraryVersion> {
        if !self.input.catalog.is_independent(self.library) {
            return self.input.history.since(self.library, name).map(LibraryVersion::Cuda);
        }
        self.input.catalog.first_own_version(self.library, |api| api.items.contains_key(name))
    }

    /// The first release of each name in an enum, whatever number it had there.
    pub fn of_values(&self, enumeration: &str) -> FxHashMap<&'a str, LibraryVersion> {
        let mut first = FxHashMap::default();
        for (mark, api) in self.marks() {
            for item in api.items.get(enumeration).into_iter().flat_map(|it| it.values()) {
                let Item::Enum(it) = item else { continue };
                it.enumerators.iter().for_each(|it| _ = first.entry(&*it.name).or_insert(mark));
            }
        }
        first
    }

    /// When the name appeared, and which symbol it calls since when.
    pub fn function(&self, name: &str, symbol: &Symbol) -> String {
        let first = self.of_item(name).map_or(symbol.since, |it| it.min(symbol.since));
        // An extra library's oldest snapshot is its oldest module, which is not worth a line on
        // thousands of pages.
        let shows_oldest = !self.input.manifest.is_extra(self.library);
        let or_earlier =
            shows_oldest.then(|| format!("Added in {} or earlier.", self.named(first)));
        let Symbol { name: called, since, rules, .. } = symbol;
        let is_other = |it: &SymbolRule| {
            matches!(it.effect, Effect::Fallback(_) | Effect::FallbackWithoutVersion(_))
        };
        let instead =
            if rules.iter().any(is_other) { ", or an equivalent where that is absent" } else { "" };
        let date = (first < *since).then(|| format!(", added in {}", self.first(*since)));
        let more = date.unwrap_or_default() + instead;
        let calls = (called != name || !more.is_empty())
            .then(|| format!("Calls the symbol `{called}`{more}."));
        super::joined([self.added(Some(first)).or(or_earlier), calls], " ")
    }

    /// What an item is at least as old as, if it has no date.
    pub fn oldest(&self) -> Option<String> {
        self.marks().next().map(|(mark, _)| self.named(mark))
    }

    /// The snapshots skip most versions of an independent library.
    fn first(&self, mark: LibraryVersion) -> String {
        self.named(mark) + if matches!(mark, LibraryVersion::Own(_)) { " or earlier" } else { "" }
    }

    fn is_new(&self, mark: LibraryVersion) -> bool {
        match mark {
            LibraryVersion::Cuda(release) => {
                self.input.history.reaches_before(self.library, release)
            }
            LibraryVersion::Own(_) => self.marks().any(|(other, _)| other < mark),
        }
    }

    fn marks(&self) -> impl Iterator<Item = (LibraryVersion, &'a Api)> {
        self.input.catalog.timeline(self.library).iter().copied()
    }
}
