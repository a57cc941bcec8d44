//! Merges the declarations of every library and target into the model of one release.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::by_value::{ByValueCheck, PassingDetails};
use crate::common::parallel;
use crate::model::{Api, Comments, Item, Release, Scope, Target, Toolkit};
use crate::rust::layout::Layout;

/// What one library's headers declare for one target.
pub struct TargetDeclarations {
    /// The items, each of which has a variant for `target` only.
    pub api: Api,
    pub target: Target,
    /// The libraries that this one imports types from, in order of preference.
    pub needs: Vec<String>,
    /// The items that other libraries' headers declare, and that are kept because this library
    /// refers to them.
    pub foreign: BTreeSet<String>,
    pub comments: Comments,
    /// What affects passing a record by value, apart from its layout, keyed by the record's name.
    /// Most records have no entry.
    pub passing: HashMap<String, PassingDetails>,
}

/// The result lists the libraries in the same order as `all`.
pub fn merge(release: Release, mut all: Vec<TargetDeclarations>) -> Toolkit {
    parallel::for_each(&mut all, TargetDeclarations::skip_unbindable);
    let imports: Vec<_> = all.iter().map(|parsed| parsed.imports(&all)).collect();
    parallel::for_each(all.iter_mut().zip(imports), |(parsed, imports)| parsed.import(imports));

    let mut toolkit = Toolkit::empty(release);
    for TargetDeclarations { api, target, comments, .. } in all {
        // If a comment differs between targets, the first target's is kept.
        let known = toolkit.comments.entry(api.library.clone()).or_default();
        for (key, comment) in comments {
            known.entry(key).or_insert(comment);
        }
        let Some(all) = toolkit.apis.iter_mut().find(|all| all.library == api.library) else {
            toolkit.apis.push(api);
            continue;
        };
        all.targets = all.targets | target.into();
        all.items.join(api.items);
    }
    toolkit
}

impl TargetDeclarations {
    fn replace(&mut self, name: String, item: Item) {
        self.api.items.variants_mut(name).insert(self.target.into(), item);
    }

    /// Skips what Rust cannot lay out or call, and whatever depends on something skipped.
    fn skip_unbindable(&mut self) {
        let scope = Scope { apis: &[], api: &self.api, target: self.target };
        let mut reasons: BTreeMap<String, String> = BTreeMap::new();
        let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
        let mut queue: Vec<&str> = Vec::new();
        let mut abi_problems = Vec::new();
        let mut by_value = ByValueCheck::new(scope, &self.passing);
        for (name, item) in self.api.on(self.target) {
            for used in item.references() {
                users.entry(used).or_default().push(name);
            }
            match item {
                Item::Skipped { .. } => queue.push(name),
                Item::Record(record) if Layout::of(record, scope).is_none() => {
                    reasons.insert(name.to_owned(), "Rust cannot express its layout".to_owned());
                    queue.push(name);
                }
                _ => {
                    if let Some(problem) = by_value.reason_to_skip(item) {
                        abi_problems.push((name, problem));
                    }
                }
            }
        }
        let (mut next, mut abi_problems) = (0, abi_problems.into_iter());
        // A skipped struct is a clearer reason than a calling convention, so all items that refer
        // to skipped items are marked before the next ABI problem is taken.
        loop {
            while let Some(&skipped) = queue.get(next) {
                for &user in users.get(skipped).into_iter().flatten() {
                    if !reasons.contains_key(user) {
                        reasons.insert(
                            user.to_owned(),
                            format!("needs `{skipped}`, which is skipped"),
                        );
                        queue.push(user);
                    }
                }
                next += 1;
            }
            let Some((name, problem)) = abi_problems.next() else { break };
            reasons.entry(name.to_owned()).or_insert(problem);
            queue.push(name);
        }
        reasons.into_iter().for_each(|(name, reason)| self.replace(name, Item::Skipped { reason }));
    }

    /// Pairs each type from another library's headers with the first of this library's dependencies
    /// that declares it.
    fn imports(&self, all: &[Self]) -> Vec<(String, String)> {
        let needed = self.needs.iter().filter_map(|library| {
            all.iter().find(|declarations| {
                declarations.api.library == *library && declarations.target == self.target
            })
        });
        let provider = |name: &String| {
            let has = |declarations: &&Self| {
                declarations.api.get(name, self.target).is_some_and(Item::is_type)
            };
            Some((name.clone(), needed.clone().find(has)?.api.library.clone()))
        };
        self.foreign.iter().filter_map(provider).collect()
    }

    /// Replaces the types from other libraries' headers with imports, and removes those headers'
    /// items that nothing refers to any more.
    fn import(&mut self, imports: Vec<(String, String)>) {
        for (name, library) in imports {
            self.replace(name, Item::Import { library });
        }
        let mut unused = std::mem::take(&mut self.foreign);
        let own = self.api.on(self.target).filter(|(name, _)| !unused.contains(*name));
        let mut queue: Vec<&Item> = own.map(|(_, item)| item).collect();
        while let Some(item) = queue.pop() {
            let used = item.references().into_iter().filter(|name| unused.remove(*name));
            queue.extend(used.filter_map(|name| self.api.get(name, self.target)));
        }
        // A skipped item stays, because it may be named in the reason why another item is skipped.
        self.api.items.retain(|name, item| {
            !unused.contains(name) || matches!(item.first(), Some(Item::Skipped { .. }))
        });
    }
}
