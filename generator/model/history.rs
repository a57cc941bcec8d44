//! Every library in every known release, and the release in which each name and symbol first
//! appeared.
//!
//! Some headers state the release that added each function. That is trusted only in the oldest
//! snapshot, because later headers claim releases in which the function was not yet declared.

use std::collections::HashSet;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::{Api, Function, Item, MinorRelease, Release, Toolkit};

pub struct History<'a> {
    /// The known releases, oldest first.
    toolkits: Vec<&'a Toolkit>,
    /// The first release to export each symbol, by library and symbol.
    first_exports: FxHashMap<(&'a str, &'a str), MinorRelease>,
}

impl<'a> History<'a> {
    pub fn new(toolkits: impl IntoIterator<Item = &'a Toolkit>) -> Self {
        let mut toolkits = Vec::from_iter(toolkits);
        toolkits.sort_by_key(|toolkit| toolkit.release);
        let mut first_exports = FxHashMap::default();
        let mut seen = HashSet::new();
        for api in toolkits.iter().flat_map(|toolkit| &toolkit.apis) {
            let is_oldest = seen.insert(&api.library);
            for item in api.all() {
                let Item::Function(function) = item else { continue };
                let dates = function.dates.filter(|_| is_oldest);
                let dates = [dates.map(|it| it.symbol), dates.and_then(|it| it.per_thread_symbol)];
                for (symbol, date) in function.symbols().zip(dates) {
                    let key = (api.library.as_str(), symbol);
                    first_exports.entry(key).or_insert(date.unwrap_or(api.release.minor_release()));
                }
            }
        }
        Self { toolkits, first_exports }
    }

    /// The library in each release that has it, oldest first.
    pub fn of(&self, library: &str) -> impl Iterator<Item = (&'a Toolkit, &'a Api)> {
        self.toolkits.iter().filter_map(move |&toolkit| Some((toolkit, toolkit.api(library)?)))
    }

    /// Whether `release`, a result of [`Self::since`] or [`Self::symbol_since`], is certainly the
    /// first release with the name. If it is the release of the oldest snapshot, the name may be
    /// older.
    pub fn reaches_before(&self, library: &str, release: MinorRelease) -> bool {
        self.of(library).next().is_some_and(|(_, oldest)| oldest.release.minor_release() != release)
    }

    /// The first release to declare the name, on any target.
    pub fn since(&self, library: &str, name: &str) -> Option<MinorRelease> {
        let mut apis = self.of(library).map(|(_, api)| api).enumerate();
        let (index, first) = apis.find(|(_, api)| api.items.contains_key(name))?;
        match first.items[name].first() {
            Some(Item::Function(Function { dates: Some(it), .. })) if index == 0 => Some(it.name),
            _ => Some(first.release.minor_release()),
        }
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
