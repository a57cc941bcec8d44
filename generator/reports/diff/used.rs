//! Keeps the part of a diff that touches what some code names, directly or through a type.

use std::collections::{HashMap, HashSet};

use super::{Diff, Facts, Kind};
use crate::model::{Toolkit, Type};
use crate::reports::usage::{Mention, Usage, reachable};

/// A library, and a name in it.
type Key<'a> = (&'a str, &'a str);

/// What the code leads to on either side, each with the nearest name of the code's that does.
#[derive(Default)]
struct Reach<'a> {
    /// Items, with all that is in them.
    items: HashMap<Key<'a>, Mention>,
    /// Enumerators, and their enums as wholes.
    values: HashMap<Key<'a>, Mention>,
}

impl Diff {
    pub fn keep_used(&mut self, usage: &Usage, toolkits: [&Toolkit; 2]) {
        let mut reach = Reach::default();
        toolkits.into_iter().for_each(|toolkit| reach.add(usage, toolkit));
        self.changes.retain_mut(|change| {
            let mention =
                change.sides().find_map(|it| reach.mention(&change.library, it, toolkits));
            change.used_by = mention;
            change.used_by.is_some()
        });
        let libraries =
            HashSet::<_>::from_iter(reach.items.keys().chain(reach.values.keys()).map(|it| it.0));
        self.not_compared.retain(|gap| libraries.contains(gap.library.as_str()));
    }
}

impl<'a> Reach<'a> {
    fn add(&mut self, usage: &Usage, toolkit: &'a Toolkit) {
        let mut named = Vec::new();
        for api in &toolkit.apis {
            for (used, mention) in usage.of(api) {
                let key = |name| (api.library.as_str(), name);
                if used.is_enumerator {
                    self.values.extend([used.text, used.name].map(|it| (key(it), mention.clone())));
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
        // A struct `X_v1` is reported as `X`, which the code need not lead to.
        let behind_typedef = || {
            let mut scopes =
                toolkits.into_iter().filter_map(|it| Some((it, it.api(library)?))).flat_map(
                    |(toolkit, api)| api.targets.into_iter().map(move |on| toolkit.scope(api, on)),
                );
            let ty = Type::named(owner);
            scopes.find_map(|it| self.items.get(&(library, it.of(&ty).resolve().name()?)).cloned())
        };
        let direct = own.or_else(|| self.items.get(&(library, owner))).cloned();
        direct.or_else(|| (kind == Kind::Record).then(behind_typedef).flatten())
    }
}
