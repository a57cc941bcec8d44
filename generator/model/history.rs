//! The libraries through every release that is known: what each was in a release, and since when it
//! has had a name or a symbol.

use std::collections::HashMap;

use indexmap::IndexMap;

use super::{Api, Item, MinorRelease, Release, Toolkit};

pub struct History<'a> {
    /// Oldest first.
    toolkits: Vec<&'a Toolkit>,
    /// By library and symbol.
    first_exports: HashMap<(&'a str, &'a str), MinorRelease>,
}

impl<'a> History<'a> {
    pub fn new(toolkits: impl IntoIterator<Item = &'a Toolkit>) -> Self {
        let mut toolkits = Vec::from_iter(toolkits);
        toolkits.sort_by_key(|toolkit| toolkit.release);
        let mut first_exports = HashMap::new();
        for api in toolkits.iter().flat_map(|toolkit| &toolkit.apis) {
            for item in api.items.values().flat_map(|variants| variants.values()) {
                let Item::Function(function) = item else { continue };
                for symbol in function.symbols() {
                    let key = (api.library.as_str(), symbol);
                    first_exports.entry(key).or_insert(api.release.minor_release());
                }
            }
        }
        Self { toolkits, first_exports }
    }

    /// The library in each release that has it, oldest first.
    pub fn of(&self, library: &str) -> impl Iterator<Item = (&'a Toolkit, &'a Api)> {
        self.toolkits.iter().filter_map(move |&toolkit| Some((toolkit, toolkit.api(library)?)))
    }

    /// Whether the library is known before `release`, so that what it gained there is known to be new.
    pub fn reaches_before(&self, library: &str, release: MinorRelease) -> bool {
        self.of(library).any(|(_, api)| api.release.minor_release() < release)
    }

    /// The first release to declare the name, on any target.
    pub fn since(&self, library: &str, name: &str) -> Option<MinorRelease> {
        let (_, first) = self.of(library).find(|(_, api)| api.items.contains_key(name))?;
        Some(first.release.minor_release())
    }

    /// The first release in which some function links the symbol.
    pub fn symbol_since(&self, library: &str, symbol: &str) -> Option<MinorRelease> {
        self.first_exports.get(&(library, symbol)).copied()
    }

    /// Each name and value that an enum has had, with the releases that have it, oldest first.
    pub fn enumerators(
        &self,
        library: &str,
        name: &str,
    ) -> IndexMap<(&'a str, i128), Vec<Release>> {
        let mut all: IndexMap<_, Vec<Release>> = IndexMap::new();
        for (_, api) in self.of(library) {
            for (name, numbers) in api.enum_values(name) {
                for &number in numbers.values() {
                    all.entry((name, number)).or_default().push(api.release);
                }
            }
        }
        all
    }
}
