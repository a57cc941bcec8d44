//! Lists the public API facts that can change when a union gains a field: its size, its alignment,
//! `Send` and `Sync`.

use std::collections::HashSet;

use super::text::has;
use crate::bindings::lower::definitions::Modules;
use crate::bindings::lower::{HandleKind, Module, Shape};
use crate::model::surface::Fact;
use crate::model::{Item, RecordKind, Target, TargetSet, Toolkit, Type};

pub fn facts(modules: &Modules, module: &Module, toolkit: &Toolkit) -> Vec<(TargetSet, Fact)> {
    let mut facts = Vec::new();
    let Some(api) = toolkit.api(&module.library) else { return facts };
    for (name, variants) in api.items.iter() {
        for (targets, item) in variants.variants() {
            let Item::Record(record) = item else { continue };
            if record.kind != RecordKind::Union {
                continue;
            }
            let path = module.rust_names.of(name);
            facts.push((
                targets,
                has(path, format!("size {}, align {}", record.size, record.align)),
            ));
            let is_send = |target: &Target| !contains_pointer(modules, module, name, *target);
            facts.push((targets.into_iter().filter(is_send).collect(), has(path, "Send + Sync")));
        }
    }
    facts
}

/// Whether the type contains a raw pointer at any depth. A handle does not count, since it is
/// `Send`.
fn contains_pointer(modules: &Modules, module: &Module, name: &str, target: Target) -> bool {
    let (mut pending, mut seen) = (vec![(module, name)], HashSet::new());
    while let Some((module, name)) = pending.pop() {
        if !seen.insert((module.release, &module.library, name)) {
            continue;
        }
        for defined in modules.resolve(module, name, target.into()) {
            let types: Vec<&Type> = match defined.shape {
                Shape::Record(record) => record.fields.iter().map(|field| &*field.ty).collect(),
                Shape::Alias(ty) | Shape::Handle { inner: ty, kind: HandleKind::Number } => {
                    vec![ty]
                }
                _ => Vec::new(),
            };
            for mut ty in types {
                while let Type::Array(element, _) = ty {
                    ty = element;
                }
                match ty {
                    Type::Pointer(..) => return true,
                    Type::Named(name) => pending.push((defined.module, name)),
                    _ => {}
                }
            }
        }
    }
    false
}
