//! Keeps the changes to the declarations that the `--used-by` code uses, directly or through a
//! type.

use std::collections::{HashMap, HashSet};

use super::{Diff, Facts, Kind};
use crate::model::{Toolkit, Type};
use crate::reports::usage::{ItemKey, Mention, Usage, reachable};

/// The declarations of either release that the user's code uses. Each comes with the name in that
/// code through which it is most directly used.
#[derive(Default)]
struct UsedItems<'a> {
    /// The items that are used with all their fields or enumerators.
    items: HashMap<ItemKey<'a>, Mention>,
    /// The enumerators that the code names, and their enums. An enum's other enumerators do not
    /// count as used.
    values: HashMap<ItemKey<'a>, Mention>,
}

impl Diff {
    pub fn keep_used(&mut self, usage: &Usage, toolkits: [&Toolkit; 2]) {
        let mut used_items = UsedItems::default();
        toolkits.into_iter().for_each(|toolkit| used_items.add(usage, toolkit));
        self.changes.retain_mut(|change| {
            let mention = change
                .sides()
                .find_map(|facts| used_items.mention(&change.library, facts, toolkits));
            change.used_by = mention;
            change.used_by.is_some()
        });
        let libraries = HashSet::<_>::from_iter(
            used_items.items.keys().chain(used_items.values.keys()).map(|(library, _)| *library),
        );
        self.not_compared.retain(|gap| libraries.contains(gap.library.as_str()));
    }
}

impl<'a> UsedItems<'a> {
    fn add(&mut self, usage: &Usage, toolkit: &'a Toolkit) {
        let mut named = Vec::new();
        for api in &toolkit.apis {
            for (used, mention) in usage.of(api) {
                let key = |name| (api.library.as_str(), name);
                if used.is_enumerator {
                    self.values
                        .extend([used.text, used.name].map(|name| (key(name), mention.clone())));
                } else {
                    named.push((key(used.name), mention));
                }
            }
        }
        for (key, mention) in reachable(toolkit, named) {
            self.items.entry(key).or_insert(mention);
        }
    }

    fn mention(&self, library: &str, facts: &Facts, toolkits: [&Toolkit; 2]) -> Option<Mention> {
        let (kind, owner) = facts.owner();
        let own = self.values.get(&(library, facts.name.as_str())).filter(|_| kind == Kind::Enum);
        // A struct `X_v1` is reported as `X`, but the code may use only `X_v1`.
        let behind_typedef = || {
            let mut scopes = toolkits
                .into_iter()
                .filter_map(|toolkit| Some((toolkit, toolkit.api(library)?)))
                .flat_map(|(toolkit, api)| {
                    api.targets.into_iter().map(move |on| toolkit.scope(api, on))
                });
            let ty = Type::named(owner);
            scopes.find_map(|scope| {
                self.items.get(&(library, scope.of(&ty).resolve().name()?)).cloned()
            })
        };
        let direct = own.or_else(|| self.items.get(&(library, owner))).cloned();
        direct.or_else(|| (kind == Kind::Record).then(behind_typedef).flatten())
    }
}
