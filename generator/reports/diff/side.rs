//! One library on one target, and what a comparison needs to ask about its types.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use crate::model::*;

pub struct Side<'a> {
    pub scope: Scope<'a>,
    /// Everything that is bound, less the types of anonymous members, which C code cannot name.
    pub items: BTreeMap<&'a str, &'a Item>,
    /// For each name, the items that mention it.
    users: HashMap<&'a str, Vec<&'a str>>,
}

/// A field as C code sees it, through any anonymous members.
pub struct Member<'a> {
    pub field: &'a Field,
    /// From the start of the outermost record.
    pub offset: u64,
    /// The anonymous members around it, outermost first.
    pub within: Vec<RecordKind>,
}

impl<'a> Side<'a> {
    pub fn new(scope: Scope<'a>) -> Self {
        let Scope { api, target, .. } = scope;
        let bound = api.on(target).filter(|(_, item)| !matches!(item, Item::Skipped { .. }));
        let mut side = Self { scope, items: bound.collect(), users: HashMap::new() };
        for (name, item) in api.on(target) {
            for used in item.references() {
                side.users.entry(used).or_default().push(name);
            }
            let Item::Record(record) = item else { continue };
            for field in &record.fields {
                if let Some((inner, _)) = side.anonymous(name, field) {
                    side.items.remove(inner);
                }
            }
        }
        side
    }

    fn anonymous(&self, parent: &str, field: &'a Field) -> Option<(&'a str, &'a Record)> {
        match &field.ty {
            Type::Named(name) if field.anonymous && *name == format!("{parent}_{}", field.name) => {
                Some((name, self.record(name)?))
            }
            _ => None,
        }
    }

    /// Whether the type has no name in C, and so goes by `<Parent>_<field>`.
    pub fn is_inner(&self, name: &str) -> bool {
        let is_parent = |parent: &&str| {
            let fields = self.record(parent).map_or(&[][..], |record| &record.fields);
            fields.iter().any(|field| name == format!("{parent}_{}", field.name))
        };
        self.record(name).is_some()
            && self.users.get(name).is_some_and(|users| users.iter().all(is_parent))
    }

    pub fn get(&self, name: &str) -> Option<&'a Item> {
        self.scope.item(name)
    }

    pub fn record(&self, name: &str) -> Option<&'a Record> {
        match self.get(name)? {
            Item::Record(record) => Some(record),
            _ => None,
        }
    }

    /// Whether `alias` is a typedef that ends at the item `name`.
    pub fn is_alias(&self, alias: &str, name: &str) -> bool {
        matches!(self.get(alias), Some(Item::Typedef(ty)) if self.scope.of(ty).resolve().name() == Some(name))
    }

    /// The fields of the record `name`.
    pub fn members(&self, name: &'a str) -> Vec<Member<'a>> {
        let (mut members, mut seen) = (Vec::new(), HashSet::new());
        let mut records = Vec::from_iter(self.record(name).map(|record| (name, record, 0, vec![])));
        while let Some((name, record, base, within)) = records.pop() {
            for field in &record.fields {
                let offset = field.offset.saturating_add(base);
                match self.anonymous(name, field).filter(|(inner, _)| seen.insert(*inner)) {
                    Some((name, inner)) => {
                        records.push((name, inner, offset, [&within[..], &[inner.kind]].concat()));
                    }
                    None => members.push(Member { field, offset, within: within.clone() }),
                }
            }
        }
        members
    }

    /// The functions whose signatures lead to the type `name`.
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

/// Groups the targets that see the same declarations, each with one that can stand for the rest.
pub fn distinct_targets(apis: &[&Api], among: TargetSet) -> Vec<(Target, TargetSet)> {
    let variants = apis.iter().flat_map(|api| api.items.values()).flat_map(PerTarget::variants);
    // The system decides the size of `long`.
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
