//! Indexes one side of a comparison, which is one library on one target.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use rustc_hash::FxHashMap;

use crate::model::{Api, Item, Scope, Target, TargetSet};

pub struct DiffSide<'a> {
    pub scope: Scope<'a>,
    /// Every item that has a binding, except the types of anonymous members, which C code cannot
    /// name.
    pub items: BTreeMap<&'a str, &'a Item>,
    /// For each item's name, the items whose definitions refer to it.
    users: FxHashMap<&'a str, Vec<&'a str>>,
}

impl<'a> DiffSide<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        let Scope { api, target, .. } = scope;
        let anonymous = scope.anonymous_records();
        let bound = (api.on(target)).filter(|(name, item)| {
            !matches!(item, Item::Skipped { .. }) && !anonymous.contains(name)
        });
        let mut side = Self { scope, items: bound.collect(), users: FxHashMap::default() };
        for (name, item) in api.on(target) {
            for used in item.references() {
                side.users.entry(used).or_default().push(name);
            }
        }
        side
    }

    /// Whether the type has no name in C, and is therefore called `<Parent>_<field>`.
    pub fn is_inner(&self, name: &str) -> bool {
        let is_parent = |parent: &&str| {
            let fields = self.scope.record(parent).map_or(&[][..], |record| &record.fields);
            fields.iter().any(|field| name == format!("{parent}_{}", field.name))
        };
        self.scope.record(name).is_some()
            && self.users.get(name).is_some_and(|users| users.iter().all(is_parent))
    }

    pub fn get(&self, name: &str) -> Option<&'a Item> {
        self.scope.item(name)
    }

    /// Whether `alias` is a typedef that resolves to the item `name`.
    pub fn is_alias(&self, alias: &str, name: &str) -> bool {
        matches!(self.get(alias), Some(Item::Typedef(ty)) if self.scope.of(ty).resolve().name() == Some(name))
    }

    /// The functions whose signatures refer to the type `name`, directly or not.
    pub fn functions_reaching(&self, name: &'a str) -> BTreeSet<String> {
        let (mut seen, mut pending) = (HashSet::new(), vec![name]);
        while let Some(name) = pending.pop() {
            let users = self.users.get(name).into_iter().flatten().copied();
            pending.extend(users.filter(|user| seen.insert(*user)));
        }
        let is_function = |name: &&str| matches!(self.get(name), Some(Item::Function(_)));
        seen.into_iter().filter(is_function).map(str::to_owned).collect()
    }
}

/// Groups the targets that have the same declarations. Each group comes with one target that
/// represents it.
pub fn distinct_targets(apis: &[&Api], among: TargetSet) -> Vec<(Target, TargetSet)> {
    let variants = apis.iter().flat_map(|api| api.items.values()).flat_map(|item| item.variants());
    // Linux and Windows always differ, because `long` has another size.
    let splits: BTreeSet<_> =
        variants.map(|(targets, _)| targets).chain([TargetSet::LINUX]).collect();
    let group = |target| {
        let narrow = |group, &split: &TargetSet| {
            if split.contains(target) { group & split } else { group - split }
        };
        (target, splits.iter().fold(among, narrow))
    };
    among.into_iter().map(group).filter(|(target, group)| group.first() == Some(*target)).collect()
}
