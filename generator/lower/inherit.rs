//! Decides what each release takes from the one before: every definition that is the same on all
//! targets, along with all that it names.

use std::collections::{HashMap, HashSet};

use super::{Definition, Dropped, EnumValue, Module, Namespace, ReleaseModule, Shape};
use crate::model::TargetSet;

/// `releases` are those of one major, oldest first.
pub fn link(releases: &mut [ReleaseModule]) {
    for index in 1..releases.len() {
        let (earlier, later) = releases.split_at_mut(index);
        let modules = &mut later[0].modules;
        for position in 0..modules.len() {
            let (siblings, rest) = modules.split_at_mut(position);
            let module = &mut rest[0];
            let base =
                earlier[index - 1].modules.iter().find(|base| base.library == module.library);
            if let Some(base) = base.filter(|base| (module.targets - base.targets).is_empty()) {
                inherit(module, base, siblings);
                add_gained_values(module, earlier);
            }
        }
    }
}

fn inherit(module: &mut Module, base: &Module, siblings: &[Module]) {
    let is_inherited = |library: &str, name: &str| {
        let sibling = siblings.iter().find(|sibling| sibling.library == library);
        sibling
            .and_then(|sibling| sibling.definitions.get(name))
            .is_some_and(|definition| definition.origin != module.line)
    };
    let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
    let mut queue: Vec<&str> = Vec::new();
    for (name, definition) in &module.definitions {
        let mut same = base.definitions.get(name).is_some_and(|old| is_same(old, definition));
        for shape in definition.shapes.values() {
            shape
                .references()
                .into_iter()
                .for_each(|used| users.entry(used).or_default().push(name));
            if let Shape::Reexport { module: Some(library), name, .. } = shape {
                same &= is_inherited(library, name);
            }
        }
        if !same {
            queue.push(name);
        }
    }
    let mut changed: HashSet<String> = HashSet::new();
    while let Some(name) = queue.pop() {
        if changed.insert(name.to_owned()) {
            queue.extend(users.get(name).into_iter().flatten());
        }
    }

    for (name, definition) in &mut module.definitions {
        if let Some(old) = base.definitions.get(name).filter(|_| !changed.contains(name)) {
            definition.origin = old.origin;
        }
    }
    module.dropped = dropped(module, base);
    module.base = Some(base.line);
}

/// An enum may gain values and stay the same type.
fn is_same(old: &Definition, new: &Definition) -> bool {
    let values: HashMap<&str, &EnumValue> =
        new.values.iter().map(|value| (value.name.as_str(), value)).collect();
    let is_kept = |old: &EnumValue| {
        values.get(old.name.as_str()).is_some_and(|new| {
            let both = old.value.targets() & new.value.targets();
            !both.is_empty()
                && both.into_iter().all(|target| old.value.get(target) == new.value.get(target))
        })
    };
    // A handle's tag is all that tells it from another.
    let same_handle =
        old.tag == new.tag || !matches!(new.shapes.first(), Some(Shape::Handle { .. }));
    old.shapes == new.shapes && same_handle && old.values.iter().all(is_kept)
}

fn dropped(module: &Module, base: &Module) -> Vec<Dropped> {
    let mut dropped = Vec::new();
    for (name, old) in &base.definitions {
        for namespace in [Namespace::Type, Namespace::Value] {
            let occupied = |definition: &Definition| -> TargetSet {
                definition
                    .shapes
                    .variants()
                    .filter(|(_, shape)| shape.occupies(namespace))
                    .flat_map(|(targets, _)| targets)
                    .collect()
            };
            let targets = (occupied(old) & module.targets)
                - module.definitions.get(name).map_or(TargetSet::NONE, occupied);
            if !targets.is_empty() {
                dropped.push(Dropped {
                    name: name.clone(),
                    targets,
                    namespace,
                    was_function: old.functions().next().is_some(),
                });
            }
        }
    }
    dropped
}

/// Gives each inherited enum, where it is defined, the values that this release adds.
fn add_gained_values(module: &Module, earlier: &mut [ReleaseModule]) {
    for (name, definition) in
        module.definitions.iter().filter(|(_, definition)| !definition.values.is_empty())
    {
        let home = earlier
            .iter_mut()
            .flat_map(|release| &mut release.modules)
            .find(|home| home.line == definition.origin && home.library == module.library);
        let Some(original) = home.and_then(|home| home.definitions.get_mut(name)) else { continue };
        let known: HashSet<String> =
            original.values.iter().map(|value| value.name.clone()).collect();
        let gained = definition.values.iter().filter(|value| !known.contains(&value.name));
        original
            .values
            .extend(gained.map(|value| EnumValue { added: Some(module.line), ..value.clone() }));
        // The sort is stable, so a value keeps the name that it had first.
        original.values.sort_by_key(|value| value.value.first().copied());
    }
}
