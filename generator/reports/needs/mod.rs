//! Tells the oldest driver and toolkit that some code runs on, and which of its names say so.

mod limits;

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::usage::{Mention, Spelling, Usage};
use crate::model::{Api, Floor, Floors, History, Item, MinorRelease, Toolkit};
use crate::project::annotations::AnnotationSet;
use crate::project::manifest::Manifest;
pub use limits::Report;

/// What one name in the code asks of one library.
#[derive(Clone)]
struct Need<'a> {
    library: &'a str,
    kind: &'static str,
    floor: Floor,
    mention: Mention,
}

/// A module that the code is written for.
pub struct Module {
    pub mention: Mention,
    /// By library.
    pub floors: BTreeMap<String, Floors>,
}

pub struct Needs<'a> {
    pub usage: &'a Usage,
    pub manifest: &'a Manifest,
    pub annotations: &'a AnnotationSet,
    pub history: &'a History<'a>,
    pub modules: &'a [Module],
}

/// The release with only the functions that the code names, on the targets that it takes to have
/// them all. That spares most of the work of judging it.
pub fn used_part(toolkit: &Toolkit, usage: &Usage) -> Toolkit {
    let mut part = toolkit.clone();
    for api in &mut part.apis {
        let is_function = |item: &Item| matches!(item, Item::Function(_));
        api.items.retain(|name, it| usage.has(name) || !it.values().any(is_function));
        let functions = api.items.values().filter(|it| it.values().any(is_function));
        api.targets = functions.filter_map(|it| it.targets().first()).collect();
    }
    part
}

impl<'a> Needs<'a> {
    /// Whether the library has versions of its own, of which a toolkit's release says nothing.
    fn is_unversioned(&self, library: &str) -> bool {
        self.manifest.own_versioned_component(library).is_some()
    }

    /// Those of its names, and of the modules that load it.
    fn of_library(&self, library: &'a str) -> Vec<Need<'a>> {
        let mut by_name = IndexMap::new();
        for (_, api) in self.history.of(library).filter(|_| !self.is_unversioned(library)) {
            for (used, mention) in self.usage.of(api) {
                let need = by_name.entry(used.text).or_insert(None);
                if need.is_none() {
                    let judged = self.judge(api, used);
                    *need = judged.map(|(kind, floor)| Need { library, kind, floor, mention });
                }
            }
        }
        let loaded = self.modules.iter().filter_map(|module| {
            let floor = Floor { release: module.floors.get(library)?.library?, is_exact: true };
            Some(Need { library, kind: "module", floor, mention: module.mention.clone() })
        });
        let mut needs = Vec::from_iter(loaded.chain(by_name.into_values().flatten()));
        // The manifest knows when a library itself is new.
        let component = self.manifest.libraries[library].components.first();
        let first = component.and_then(|it| self.manifest.components[it].since);
        for Need { floor, .. } in &mut needs {
            floor.is_exact |= first.is_some_and(|it| it.minor_release() == floor.release);
        }
        needs
    }

    /// `api` is the first release to have the name. A type asks nothing of a library by itself, and
    /// neither does a status code or a counter, which the code only compares with.
    fn judge(&self, api: &Api, used: Spelling) -> Option<(&'static str, Floor)> {
        let (library, annotations) = (&*api.library, &self.annotations[&api.library]);
        if annotations.counters.contains_key(used.text) {
            return None;
        }
        match used.item {
            Item::Function(_) => Some(("function", self.function(library, used.text)?)),
            Item::Constant(_) => {
                Some(("constant", self.dated(library, api.release.minor_release())))
            }
            Item::Enum(it)
                if used.is_enumerator && annotations.status_type() != Some(used.name) =>
            {
                // A new name for an old number asks for nothing new.
                let value = it.enumerators.iter().find(|it| it.name == used.text)?.value;
                let all = self.history.enumerators(library, used.name).into_iter();
                let same = all.filter(|((name, number), _)| {
                    *number == value && !annotations.counters.contains_key(*name)
                });
                let first = same.filter_map(|(_, releases)| releases.first().copied()).min()?;
                Some(("enumerator", self.dated(library, first.minor_release())))
            }
            _ => None,
        }
    }

    /// A module's function goes by the loader's rule. Any other name is a symbol, as in cudarc, or
    /// else stands for the symbol that it has in the newest release.
    fn function(&self, library: &str, name: &str) -> Option<Floor> {
        let symbols = if self.usage.has("per_thread") { 2 } else { 1 };
        let ruled =
            self.modules.iter().filter_map(|it| it.floors.get(library)?.functions.get(name));
        ruled.flat_map(|floors| floors.iter().take(symbols)).copied().max().or_else(|| {
            let newest =
                self.history.of(library).filter_map(|(_, api)| api.items.get(name)?.first());
            let linked = newest.filter_map(|item| match item {
                Item::Function(function) => self.history.symbol_since(library, &function.symbol),
                _ => None,
            });
            let release = self.history.symbol_since(library, name).or_else(|| linked.last())?;
            Some(self.dated(library, release))
        })
    }

    fn dated(&self, library: &str, release: MinorRelease) -> Floor {
        Floor { release, is_exact: self.history.reaches_before(library, release) }
    }
}
