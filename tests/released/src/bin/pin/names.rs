//! Finds the names that a user can reach in a module, through re-exports and globs.

use std::collections::BTreeMap;

use rustdoc_types::{Crate, Item, ItemEnum, StructKind, Visibility};

/// A type and a value may have the same name.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Namespace {
    Type,
    Value,
}

pub type Names<'a> = BTreeMap<(Namespace, &'a str), &'a Item>;

pub fn public<'a>(docs: &'a Crate, module: &'a Item) -> Names<'a> {
    let ItemEnum::Module(module) = &module.inner else { panic!("{module:?} is no module") };
    let (mut names, mut own) = (Names::new(), Vec::new());
    for entry in module.items.iter().map(|id| &docs.index[id]) {
        let is_public = entry.visibility == Visibility::Public;
        match (&entry.inner, &entry.name) {
            (ItemEnum::Use(_), _) if !is_public => {}
            (ItemEnum::Use(import), _) => {
                let item = &docs.index[&import.id.unwrap()];
                if import.is_glob {
                    names.extend(public(docs, item));
                } else {
                    own.push((&import.name, item, true));
                }
            }
            (_, Some(name)) => own.push((name, entry, is_public)),
            (_, None) => {}
        }
    }
    for (name, item, is_public) in own {
        for &namespace in namespaces(item) {
            if is_public {
                names.insert((namespace, name), item);
            } else {
                names.remove(&(namespace, name));
            }
        }
    }
    names
}

fn namespaces(item: &Item) -> &'static [Namespace] {
    match &item.inner {
        ItemEnum::Struct(it) if matches!(it.kind, StructKind::Tuple(_)) => {
            &[Namespace::Type, Namespace::Value]
        }
        ItemEnum::Function(_) | ItemEnum::Constant { .. } | ItemEnum::Static(_) => {
            &[Namespace::Value]
        }
        ItemEnum::Macro(_) => &[],
        _ => &[Namespace::Type],
    }
}
