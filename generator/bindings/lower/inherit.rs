//! Decides which definitions each release re-exports from the release before. A definition is
//! re-exported, or "inherited", if neither it nor anything that it refers to has changed on any
//! target.

use std::collections::{HashMap, HashSet};

use super::{
    Definition, Dropped, EnumValue, Module, Namespace, ReleaseModule, RustEnum, SHARED, Shape,
};
use crate::model::{TargetSet, first_lost};

/// `releases` share one major version, and come oldest first.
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
                add_new_values(module, earlier);
            }
        }
    }
}

fn inherit(module: &mut Module, base: &Module, siblings: &[Module]) {
    let is_inherited = |library: &str, name: &str| {
        siblings.iter().any(|sibling| sibling.library == library && sibling.inherits(name))
    };
    let mut users: HashMap<&str, Vec<&str>> = HashMap::new();
    let mut queue: Vec<&str> = Vec::new();
    for (name, definition) in &module.definitions {
        let mut same = base.definitions.get(name).is_some_and(|old| is_same(old, definition));
        for shape in definition.shapes.values() {
            for used in shape.references() {
                users.entry(used).or_default().push(name);
            }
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
    module.base = Some(base.release);
}

fn is_same(old: &Definition, new: &Definition) -> bool {
    let is_same_on = |target| match (old.shapes.get(target), new.shapes.get(target)) {
        (Some(Shape::Enum(old)), Some(Shape::Enum(new))) => {
            let kept: HashMap<_, _> =
                new.values.iter().map(|value| (&*value.name, &value.value)).collect();
            let values = old.values.iter().map(|value| (&*value.name, &value.value));
            (old.repr, &old.kind) == (new.repr, &new.kind)
                && first_lost(values, |name| kept.get(name).copied()).is_none()
        }
        // `guard` is not compared, because equal structs give equal guards. `group` is not
        // compared, because it only chooses the output file.
        (Some(Shape::Function(old)), Some(Shape::Function(new))) => {
            (&old.symbol, &old.per_thread_symbol) == (&new.symbol, &new.per_thread_symbol)
                && (old.deprecated, old.returns_status) == (new.deprecated, new.returns_status)
                && old.signature == new.signature
        }
        // All pointer handles wrap the same Rust type, so only the C struct tag distinguishes them.
        (Some(Shape::Handle { .. }), _) if old.declaration.tag != new.declaration.tag => false,
        (old, new) => old == new,
    };
    let groups = |definition: &Definition| {
        Vec::from_iter(definition.shapes.variants().map(|(targets, _)| targets))
    };
    groups(old) == groups(new)
        && groups(old).into_iter().filter_map(TargetSet::first).all(is_same_on)
}

fn dropped(module: &Module, base: &Module) -> Vec<Dropped> {
    let mut dropped = Vec::new();
    for (name, old) in &base.definitions {
        for namespace in [Namespace::Type, Namespace::Value] {
            let occupied = |of: &Definition| of.targets_where(|shape| shape.occupies(namespace));
            let targets = (occupied(old) & module.targets)
                - module.definitions.get(name).map_or(TargetSet::NONE, occupied);
            if !targets.is_empty() {
                let was_function = old.functions().next().is_some();
                dropped.push(Dropped { name: name.clone(), targets, namespace, was_function });
            }
        }
    }
    dropped
}

/// For each enum that `module` re-exports from an earlier release, adds the new enumerators to that
/// earlier release's definition.
fn add_new_values(module: &Module, earlier: &mut [ReleaseModule]) {
    for (name, definition) in &module.definitions {
        let Some(enumeration) = definition.enumeration() else { continue };
        let defining =
            earlier.iter_mut().flat_map(|release| &mut release.modules).find(|defining| {
                defining.release == definition.origin && defining.library == module.library
            });
        let original = defining.and_then(|defining| defining.definitions.get_mut(name));
        for RustEnum { values, .. } in original.into_iter().flat_map(Definition::enums_mut) {
            let known: HashSet<String> = values.iter().map(|value| value.name.clone()).collect();
            let added = enumeration.values.iter().filter(|value| !known.contains(&value.name));
            values.extend(
                added.map(|value| EnumValue { added: Some(module.release), ..value.clone() }),
            );
            // The sort is stable, so of two names for one value the older comes first, and `Debug`
            // prints it.
            values.sort_by_key(|value| value.value.first().copied());
        }
    }
}

/// Groups each library's modules into chains, oldest release first, in which every module
/// re-exports from the one before.
pub fn chains(releases: &mut [ReleaseModule]) -> Vec<Vec<&mut Module>> {
    let modules = releases.iter_mut().flat_map(|release| &mut release.modules);
    let mut chains: Vec<Vec<&mut Module>> = Vec::new();
    for module in modules.filter(|module| module.library != SHARED) {
        let is_base = |last: &&mut Module| {
            last.library == module.library && Some(last.release) == module.base
        };
        match chains.iter_mut().find(|chain| chain.last().is_some_and(is_base)) {
            Some(chain) => chain.push(module),
            None => chains.push(vec![module]),
        }
    }
    chains
}
